//! Priors for mu and sigma.

use super::error::positive;
use super::float::{exp, ln, rough_ln};
use super::{Error, Value};
use crate::math::Real;

/// A prior for mu or for sigma, on the model's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Prior<'a> {
    /// Flat for mu, and 1 / sigma for sigma, which give the textbook t and chi-square intervals.
    /// With a display step r it is sigma / (sigma² + r² / 12).
    #[default]
    Reference,
    /// Normal; for sigma, cut off at zero.
    Normal {
        /// The mean.
        mean: Value,
        /// The SD.
        sd: f32,
    },
    /// Gamma, with mean `shape` × `scale`.
    Gamma {
        /// The shape.
        shape: f32,
        /// The scale, not the rate.
        scale: f32,
    },
    /// Lognormal.
    LogNormal {
        /// The median.
        median: f32,
        /// The SD of the natural logarithm.
        log_sd: f32,
    },
    /// The absolute value of a normal with mean zero.
    HalfNormal {
        /// The normal's SD.
        scale: f32,
    },
    /// Any smooth density, such as a fleet's.
    Table(Table<'a>),
}

impl<'a> Prior<'a> {
    /// A normal prior.
    pub const fn normal(mean: f32, sd: f32) -> Self {
        Self::Normal { mean: Value::new(mean, 0.0), sd }
    }

    /// A gamma prior, with mean `shape` × `scale`.
    pub const fn gamma(shape: f32, scale: f32) -> Self {
        Self::Gamma { shape, scale }
    }

    /// A lognormal prior.
    pub const fn log_normal(median: f32, log_sd: f32) -> Self {
        Self::LogNormal { median, log_sd }
    }

    /// A half-normal prior.
    pub const fn half_normal(scale: f32) -> Self {
        Self::HalfNormal { scale }
    }

    /// Checks the parameters. Every posterior does this itself.
    pub fn check(&self) -> Result<(), Error> {
        self.typical().map(drop)
    }

    /// A positive value near the mode of the logarithm, if the prior is proper.
    pub(super) fn typical(&self) -> Result<Option<f32>, Error> {
        let (typical, parameter) = match *self {
            Self::Reference => return Ok(None),
            // The sum is NaN or infinite if the mean is.
            Self::Normal { mean, sd } => (mean.to_f32().at_least(sd), sd + 0.0 * mean.to_f32()),
            Self::Gamma { shape, scale } => (shape * scale, shape),
            Self::LogNormal { median, log_sd } => (median, log_sd),
            Self::HalfNormal { scale } => (scale, scale),
            Self::Table(table) => (exp(table.mode()?), table.step),
        };
        positive(parameter, Error::InvalidPrior)
            .and(positive(typical, Error::InvalidPrior))
            .map(Some)
    }

    /// The prior of a positive quantity, measured in `unit`s. `blur` is r² / 12 in those units.
    pub(super) fn on_log_axis(&self, unit: f32, blur: f32) -> Result<LogPrior<'a>, Error> {
        let Some(typical) = self.typical()? else {
            return Ok(LogPrior { mode: f32::NAN, blur, family: Family::Reference });
        };
        let ratio = positive(typical / unit, Error::OutOfRange)?;
        let family = match *self {
            Self::Reference => Family::Reference,
            Self::Normal { mean, sd } => {
                Family::Normal { mean: mean.to_f32() / unit, per_sd: unit / sd }
            }
            Self::HalfNormal { scale } => Family::Normal { mean: 0.0, per_sd: unit / scale },
            Self::Gamma { shape, .. } => Family::Gamma { shape, per_mean: 1.0 / ratio },
            Self::LogNormal { log_sd, .. } => Family::LogNormal { per_sd: 1.0 / log_sd },
            Self::Table(table) => Family::Table(Table { first: table.first - ln(unit), ..table }),
        };
        Ok(LogPrior { mode: ln(ratio), blur, family })
    }
}

/// A prior as a table: the log density of ln x, up to a constant, at equal steps of ln x.
///
/// A cubic spline joins the values, and stays between each two but for at most 1/8 at a rounded peak.
/// Beyond the ends the log density goes on in a straight line, so it must fall at both.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Table<'a> {
    /// ln x at the first value.
    pub first: f32,
    /// The distance between values, in ln x.
    pub step: f32,
    /// The values; at least three.
    pub ln_density: &'a [f32],
}

impl Table<'_> {
    /// The ln x of the greatest value.
    fn mode(&self) -> Result<f32, Error> {
        let &[first, second, .., last] = self.ln_density else { return Err(Error::InvalidPrior) };
        let (mut place, mut highest, mut before_last, mut latest) =
            (0.0, (0.0, first), first, first);
        for &value in self.ln_density {
            if !value.is_finite() {
                return Err(Error::InvalidPrior);
            } else if value > highest.1 {
                highest = (place, value);
            }
            (place, before_last, latest) = (place + 1.0, latest, value);
        }
        let falls_at_both_ends = first < second && last < before_last;
        if falls_at_both_ends {
            Ok(self.first + self.step * highest.0)
        } else {
            Err(Error::InvalidPrior)
        }
    }

    /// The Catmull–Rom spline at ln x, kept from swinging out beside a cliff.
    fn at(&self, ln_x: f32) -> f32 {
        let place = (ln_x - self.first) / self.step;
        let index = (place as usize).min(self.ln_density.len().saturating_sub(2));
        let Some(&[left, right]) = self.ln_density.get(index..index + 2) else { return f32::NAN };
        let (u, rise) = (place - index as f32, right - left);
        let straight = left + u * rise;
        if !(0.0..=1.0).contains(&u) {
            return straight;
        }
        let before = self.ln_density.get(index.wrapping_sub(1)).map_or(rise, |value| left - value);
        let after = self.ln_density.get(index + 2).map_or(rise, |value| value - right);
        // Bends up to twice the rise keep the piece monotone. Only a rounded peak, which bends down
        // at both ends, gets more.
        let (first, second) = (before - rise, rise - after);
        let most = 2.0 * rise.abs() + first.at_most(second).at_most(1.0).at_least(0.0);
        let held = |bend: f32| bend.abs().at_most(most).copysign(bend);
        straight + 0.5 * u * (1.0 - u) * ((1.0 - u) * held(first) + u * held(second))
    }
}

/// A checked prior, as a density of t = ln(x / unit).
#[derive(Clone, Copy, Debug)]
pub struct LogPrior<'a> {
    /// A point near the mode; NaN if there is none.
    pub mode: f32,
    /// What the default prior takes of the display step.
    blur: f32,
    family: Family<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Family<'a> {
    Reference,
    Normal { mean: f32, per_sd: f32 },
    Gamma { shape: f32, per_mean: f32 },
    LogNormal { per_sd: f32 },
    Table(Table<'a>),
}

impl LogPrior<'_> {
    /// The default prior, on the same axis.
    pub fn forgotten(&self) -> Self {
        Self { mode: f32::NAN, blur: self.blur, family: Family::Reference }
    }

    /// Whether this is the default prior.
    pub fn is_reference(&self) -> bool {
        matches!(self.family, Family::Reference)
    }

    /// Whether it has no narrow peak that could hide between two rows, as a table may.
    pub fn is_smooth(&self) -> bool {
        !matches!(self.family, Family::Table(_))
    }

    /// The landmarks of a posterior, given those of its data and of a conflict with the prior of mu.
    pub fn landmarks(&self, data: f32, conflict: f32) -> [f32; 3] {
        if self.is_smooth() { [data, self.mode, conflict] } else { [self.mode, data, conflict] }
    }

    /// The log density at `t`, up to a constant. `x` is eᵗ.
    #[inline]
    pub fn ln_density(&self, t: f32, x: f32) -> f32 {
        let half_square = |z: f32| 0.5 * z * z;
        match self.family {
            Family::Reference if self.blur == 0.0 => 0.0,
            Family::Reference => -rough_ln(1.0 + self.blur / (x * x)),
            Family::Normal { mean, per_sd } => t - half_square((x - mean) * per_sd),
            Family::Gamma { shape, per_mean } => shape * ((t - self.mode) - (x * per_mean - 1.0)),
            Family::LogNormal { per_sd } => -half_square((t - self.mode) * per_sd),
            Family::Table(table) => table.at(t),
        }
    }
}
