//! The answers, as plain data.

use serde::{Deserialize, Serialize};

use super::error::in_range;
use super::{Error, Value};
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
    /// The summary after a rising change of variable, if its quantiles stay within `f32`.
    #[inline(never)]
    pub(super) fn map(&self, change: &dyn Fn(f32) -> f32) -> Result<Self, Error> {
        let median = change(self.median);
        // Rounding must not put the ends of a very narrow interval out of order.
        let (lower, upper) =
            (change(self.lower).at_most(median), change(self.upper).at_least(median));
        let mean = self.mean.map(change).filter(|mean| mean.is_finite());
        in_range(lower).and(in_range(upper)).map(|_| Self { mean, median, lower, upper })
    }

    /// The same for a change to values with more digits than an `f32`. The ends are rounded outwards,
    /// so that the interval holds what it did, and is never empty.
    pub(super) fn map_to_floats(&self, change: &dyn Fn(f32) -> Value) -> Result<Self, Error> {
        self.map(&|x| {
            let (nearest, rest) = change(x).parts();
            if x == self.lower && rest < 0.0 {
                nearest.next_down()
            } else if x == self.upper && rest > 0.0 {
                nearest.next_up()
            } else {
                nearest
            }
        })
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
    /// The next reading before rounding, in the readings' unit. For runs, in a new run.
    pub next: Option<Summary>,
}
