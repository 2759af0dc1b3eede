//! Readings whose display step is small beside their scatter.
//!
//! Such a reading is normal with variance sigma² + width² / 12, up to terms in (width / sigma)⁴,
//! so any number of them pool into a few moments.

use serde::{Deserialize, Serialize};

use super::{Cell, Moments, Scale, Squares};
use crate::math::{CompensatedSum, Real};
use crate::precision::Error;

/// The variance that rounding to this step adds.
pub fn step_variance(step: f32) -> f32 {
    step * step * (1.0 / 12.0)
}

/// The pooled midpoints of narrow intervals, and their widths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Blurred {
    pub midpoints: Moments,
    widths: Squares,
    /// Σ width² × midpoint and Σ width² × midpoint². Only on the log scale, where widths vary.
    tilt: [CompensatedSum<f32>; 2],
}

impl Blurred {
    pub const fn exact(midpoints: Moments) -> Self {
        Self { midpoints, widths: Squares::ZERO, tilt: [CompensatedSum::ZERO; 2] }
    }

    /// The pool with a bounded cell's readings added.
    pub fn with(mut self, cell: &Cell, scale: Scale) -> Result<Self, Error> {
        let (midpoint, width, count) = (cell.midpoint(), cell.width(), cell.count as f32);
        self.midpoints = self.midpoints.merged(&Moments::repeated(midpoint, cell.count))?;
        self.widths.add(width, count);
        if scale == Scale::Log {
            let weighted = count * width * width * midpoint;
            self.tilt[0].add(weighted);
            self.tilt[1].add(weighted * midpoint);
        }
        Ok(self)
    }

    /// Both pools, after `shift` is added to the other's midpoints.
    pub fn merged(mut self, other: &Self, shift: f32, scale: Scale) -> Result<Self, Error> {
        self.midpoints = self.midpoints.merged(&other.midpoints.shifted(shift)?)?;
        self.widths.merge(other.widths);
        if scale == Scale::Log {
            let [zeroth, first, second] = other.weighted_powers();
            self.tilt[0].add(first + shift * zeroth);
            self.tilt[1].add(second + shift * (2.0 * first + shift * zeroth));
        }
        Ok(self)
    }

    /// The root mean square of the widths.
    pub fn width(&self) -> f32 {
        self.widths.root_mean((self.midpoints.count as f32).at_least(1.0))
    }

    /// Σ (blur − mean blur) × (midpoint − mean midpoint)ᵏ for k = 1, 2, with all measured in `unit`s.
    /// To first order, this is all that uneven widths add to the likelihood.
    pub fn unevenness(&self, scale: Scale, unit: f32) -> [f32; 2] {
        if scale == Scale::Linear || self.midpoints.count == 0 {
            return [0.0; 2];
        }
        let (mean, count) = (self.midpoints.mean(), self.midpoints.count as f32);
        let [zeroth, first, second] = self.weighted_powers();
        let linear = first - mean * zeroth;
        let square = second
            - mean * (first + linear)
            - zeroth * self.midpoints.squares.total_in(1.0) / count;
        [linear, square / unit].map(|sum| sum / unit / unit / unit / 12.0)
    }

    /// Σ width² × midpointᵏ, for k = 0, 1, 2.
    fn weighted_powers(&self) -> [f32; 3] {
        let root = self.widths.root_mean(1.0);
        [root * root, self.tilt[0].total(), self.tilt[1].total()]
    }
}
