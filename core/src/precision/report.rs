//! The answers, as plain data.

use serde::{Deserialize, Serialize};

use super::Error;
use crate::math::Real;

/// A posterior's mean, median and central interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Summary {
    /// The mean, if the posterior has one.
    pub mean: Option<f32>,
    /// The median.
    pub median: f32,
    /// The lower end of the central interval.
    pub lower: f32,
    /// The upper end of the central interval.
    pub upper: f32,
}

impl Summary {
    pub(super) fn new(mean: Option<f32>, median: f32, lower: f32, upper: f32) -> Self {
        // Rounding must not put the ends of a very narrow interval out of order.
        Self { mean, median, lower: lower.at_most(median), upper: upper.at_least(median) }
    }

    pub(super) fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self::new(
            self.mean.map(&change),
            change(self.median),
            change(self.lower),
            change(self.upper),
        )
    }

    pub(super) fn finite(self) -> Result<Self, Error> {
        let quantiles_finite = self.lower.is_finite() && self.upper.is_finite();
        let mean = self.mean.filter(|mean| mean.is_finite());
        if quantiles_finite { Ok(Self { mean, ..self }) } else { Err(Error::OutOfRange) }
    }
}

/// What a device says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Report {
    /// How many readings there are.
    pub count: u32,
    /// The SD of one reading, on the model's scale. For runs, the repeatability.
    pub sigma: Summary,
    /// The mean, on the model's scale. Specimens have none in common.
    pub mu: Option<Summary>,
    /// The coefficient of variation in percent, where it means something.
    pub cv: Option<Summary>,
    /// The next reading before rounding, in the readings' unit. For runs, in a new run.
    pub next: Option<Summary>,
}
