//! Likelihoods of one true value for each unit.

mod chi_square;
mod counts;
mod normal;
mod student;
mod views;

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

pub(crate) use chi_square::{ChiSquare, ChiSquares};
pub use counts::{Binomial, Poisson};
pub use normal::Normal;
pub use student::{Replicates, Student};
pub(crate) use views::Chosen;
pub use views::Logged;

use super::Population;

/// What each unit's data say of its true value.
///
/// [`Likelihoods::of`](super::Likelihoods::of) averages it over bins, and all else follows.
pub trait Family: Debug + Send + Sync {
    /// The model of one unit's data, in words.
    fn describe(&self) -> String;

    /// The number of units.
    fn units(&self) -> usize;

    /// The log density of a unit's data, if its true value is `value`.
    fn ln_at(&self, unit: usize, value: f64) -> f64;

    /// Roughly where the likelihood peaks and how wide it is there, on the scale of the link.
    fn sketch(&self, unit: usize) -> Sketch;

    /// The values beyond which `ln_at` is at least `fall` below its peak. An end may be infinite.
    fn window(&self, unit: usize, fall: f64) -> (f64, f64);

    /// The scale on which true values are unbounded.
    fn link(&self) -> Link {
        Link::Linear
    }

    /// The unit's raw estimate.
    fn estimate(&self, unit: usize) -> f64 {
        self.link().back(self.sketch(unit).centre)
    }

    /// Whether the sketches are the likelihoods themselves, which then take a faster path.
    fn is_normal(&self) -> bool {
        false
    }

    /// The population of ln sigma that the likelihoods rest on, to be saved with a fit, and whether
    /// that sigma is of one reading and not of an estimate.
    fn sigmas(&self) -> Option<(&Population<'static>, bool)> {
        None
    }
}

/// A normal likelihood that resembles a unit's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sketch {
    /// The value that the data point to.
    pub centre: f64,
    /// Its standard error. It is infinite if the data say nothing.
    pub scale: f64,
}

/// A scale on which true values are unbounded. Default bins and priors are laid out on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Link {
    /// The values themselves.
    Linear,
    /// The logarithms of positive values.
    Log,
    /// The log odds of proportions.
    Logit,
}

impl Link {
    /// A value's place on the scale.
    pub fn place(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.ln(),
            Self::Logit => value.ln() - (-value).ln_1p(),
        }
    }

    /// The value at a place.
    pub fn back(self, place: f64) -> f64 {
        match self {
            Self::Linear => place,
            Self::Log => place.exp(),
            Self::Logit => 1.0 / (1.0 + (-place).exp()),
        }
    }

    /// The least and the greatest value.
    pub fn range(self) -> (f64, f64) {
        (self.back(f64::NEG_INFINITY), self.back(f64::INFINITY))
    }
}
