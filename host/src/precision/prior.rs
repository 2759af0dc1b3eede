//! Priors for mu and sigma, in `f64`.

use std::fmt;

use bayeslet_core::precision::{self as core, Value};

use crate::prior_table::PriorTable;

/// A prior for mu or for sigma, on the model's scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Prior {
    /// Flat for mu, and 1 / sigma for sigma, which give the textbook t and chi-square intervals.
    #[default]
    Reference,
    /// Normal; for sigma, cut off at zero.
    Normal {
        /// The mean.
        mean: f64,
        /// The SD.
        sd: f64,
    },
    /// Gamma, with mean `shape` × `scale`.
    Gamma {
        /// The shape.
        shape: f64,
        /// The scale, not the rate.
        scale: f64,
    },
    /// Lognormal.
    LogNormal {
        /// The median.
        median: f64,
        /// The SD of the natural logarithm.
        log_sd: f64,
    },
    /// The absolute value of a normal with mean zero.
    HalfNormal {
        /// The normal's SD.
        scale: f64,
    },
    /// A table, such as a fleet gives.
    Table(PriorTable),
}

impl Prior {
    /// The core's form, for values from which `shift` has been taken.
    pub(super) fn narrowed(&self, shift: f64) -> core::Prior<'_> {
        match *self {
            Self::Reference => core::Prior::Reference,
            Self::Normal { mean, sd } => {
                core::Prior::Normal { mean: Value::from_f64(mean - shift), sd: sd as f32 }
            }
            Self::Gamma { shape, scale } => core::Prior::gamma(shape as f32, scale as f32),
            Self::LogNormal { median, log_sd } => {
                core::Prior::log_normal(median as f32, log_sd as f32)
            }
            Self::HalfNormal { scale } => core::Prior::half_normal(scale as f32),
            Self::Table(ref table) => core::Prior::Table(table.table()),
        }
    }
}

impl fmt::Display for Prior {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference => write!(formatter, "default"),
            Self::Normal { mean, sd } => write!(formatter, "normal:{mean},{sd}"),
            Self::Gamma { shape, scale } => write!(formatter, "gamma:{shape},{scale}"),
            Self::LogNormal { median, log_sd } => write!(formatter, "lognormal:{median},{log_sd}"),
            Self::HalfNormal { scale } => write!(formatter, "half-normal:{scale}"),
            Self::Table(table) => {
                write!(formatter, "a table of {} values", table.table().ln_density.len())
            }
        }
    }
}
