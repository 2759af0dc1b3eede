//! Whether a series goes somewhere: the tests of drift.

use serde::{Deserialize, Serialize};

use super::data::Squares;
use super::error::in_range;
use super::float::sqrt;
use super::outliers::chance_of_explaining;
use super::{Error, Plain, Scale, Value};
use crate::math::{CompensatedSum, Real};

/// The share of clean samples in which each test fires.
const DRIFT_RATE: f32 = 0.01;

/// The sums that show a trend, and how alike neighbours are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Course {
    /// Of the differences between neighbours.
    successive: Squares,
    /// Σ (place − mean place) × (reading − mean).
    trend: CompensatedSum<f32>,
}

impl Course {
    pub const EMPTY: Self = Self { successive: Squares::ZERO, trend: CompensatedSum::ZERO };

    /// The course after one more reading. `last` is the latest of those `before` it.
    #[inline]
    pub fn with(mut self, reading: Value, before: &Plain, last: Value) -> Result<Self, Error> {
        if before.count() > 0 {
            let offset = before.frame.offset(reading)?;
            self.successive.add(in_range(offset - before.frame.offset(last)?)?, 1.0);
            self.trend.add(0.5 * before.count() as f32 * before.moments.deviation(offset));
        }
        Ok(self)
    }

    /// Whether readings that should be independent follow a trend, or neighbours are correlated (von
    /// Neumann's ratio). Both statistics are divided by `damping`.
    pub fn is_ordered(&self, readings: &Plain, damping: f32) -> bool {
        let Some((n, trend, serial)) = self.correlations(readings) else { return false };
        let (trend, serial) = (trend / damping, serial / damping);
        chance_of_explaining(trend * trend, n - 2.0) < DRIFT_RATE
            || chance_of_explaining(serial * serial, (n * n - 1.0) / (n - 2.0) - 1.0) < DRIFT_RATE
    }

    /// Whether there is a trend beyond what the correlation of the scatter about it would give.
    pub fn has_trend(&self, readings: &Plain, damping: f32) -> bool {
        let Some((n, trend, serial)) = self.correlations(readings) else { return false };
        let explained = (trend * trend).at_most(0.999_999);
        let steps = (1.0 - serial - 6.0 * explained / (n * n)).at_least(0.0);
        // The lag-1 correlation about the line, less the bias of having fitted it.
        let about = 1.0 - steps / (1.0 - explained);
        let about = (about + (2.0 + 4.0 * about) / n).at_least(0.0).at_most(1.0);
        let degrees = (n * (1.0 - about) / (1.0 + about) - 2.0).at_least(1.0);
        chance_of_explaining(explained / (damping * damping), degrees) < DRIFT_RATE
    }

    /// The count, and the correlations with time and with the next reading.
    fn correlations(&self, readings: &Plain) -> Option<(f32, f32, f32)> {
        let (n, sd) = (readings.count() as f32, readings.sd()?);
        let trend = self.trend.total() / sd / (n - 1.0) / sqrt(n * (n + 1.0) / 12.0);
        // The mean square successive difference is twice the variance, if neighbours are independent.
        let serial = 1.0 - 0.5 * self.successive.total_in(sd) / (n - 1.0);
        (n >= 5.0 && sd > 0.0).then_some((n, trend, serial))
    }
}

/// The means of runs, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RunMeans {
    means: Plain,
    last: Value,
    course: Course,
}

impl RunMeans {
    pub const EMPTY: Self =
        Self { means: Plain::on(Scale::Linear), last: Value::new(0.0, 0.0), course: Course::EMPTY };

    pub fn with(mut self, mean: Value) -> Result<Self, Error> {
        let course = self.course.with(mean, &self.means, self.last)?;
        self.means.push(mean)?;
        Ok(Self { last: mean, course, ..self })
    }

    pub fn drift(&self) -> bool {
        self.course.is_ordered(&self.means, 1.0)
    }
}
