//! Count, mean and scatter, kept to full precision at any scale and length.

use serde::{Deserialize, Serialize};

use crate::math::{CompensatedSum, Real};
use crate::precision::Error;
use crate::precision::error::in_range;
use crate::precision::float::sqrt;

/// A sum of squares, in a unit that follows its terms so that it cannot leave `f32`'s range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Squares {
    per_unit: f32,
    sum: CompensatedSum<f32>,
}

impl Squares {
    /// The unit starts tiny, so that the first real term sets it.
    pub const ZERO: Self = Self { per_unit: 1e30, sum: CompensatedSum::ZERO };

    /// Whether `root` is finite and needs no change of unit.
    #[inline]
    pub fn fits(&self, root: f32) -> bool {
        (root * self.per_unit).abs() < 1e6
    }

    /// Adds weight × root², for a finite `root`.
    #[inline]
    pub fn add(&mut self, root: f32, weight: f32) {
        if !self.fits(root) {
            self.change_unit(1.0 / root.abs());
        }
        let scaled = root * self.per_unit;
        self.sum.add(scaled * scaled * weight);
    }

    pub fn merge(&mut self, mut other: Self) {
        let per_unit = self.per_unit.at_most(other.per_unit);
        self.change_unit(per_unit);
        other.change_unit(per_unit);
        self.sum.add(other.sum.total());
    }

    /// √(sum / divisor).
    pub fn root_mean(&self, divisor: f32) -> f32 {
        sqrt(self.sum.total() / divisor) / self.per_unit
    }

    /// The sum, with the roots measured in `unit`s.
    pub fn total_in(&self, unit: f32) -> f32 {
        let ratio = self.per_unit * unit;
        self.sum.total() / ratio / ratio
    }

    #[inline]
    fn change_unit(&mut self, per_unit: f32) {
        let ratio = per_unit / self.per_unit;
        self.sum = CompensatedSum::new(self.sum.total() * ratio * ratio);
        self.per_unit = per_unit;
    }
}

/// Welford's running mean and sum of squared deviations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Moments {
    pub count: u32,
    mean: CompensatedSum<f32>,
    pub squares: Squares,
}

impl Moments {
    pub const EMPTY: Self = Self::repeated(0.0, 0);

    /// The moments of `count` copies of one value.
    pub const fn repeated(value: f32, count: u32) -> Self {
        Self { count, mean: CompensatedSum::new(value), squares: Squares::ZERO }
    }

    pub fn mean(&self) -> f32 {
        self.mean.total()
    }

    /// The sample SD; zero below two values.
    pub fn sd(&self) -> f32 {
        self.squares.root_mean((self.count as f32 - 1.0).at_least(1.0))
    }

    /// How far `value` lies from the mean.
    #[inline]
    pub fn deviation(&self, value: f32) -> f32 {
        (value - self.mean.total()) - self.mean.remainder()
    }

    /// Adds one value by its finite deviation. The count must be above zero, and have room.
    ///
    /// Gives the weight of the deviation's square.
    #[inline]
    pub fn push_deviation(&mut self, deviation: f32) -> f32 {
        self.count = self.count.wrapping_add(1);
        let share = 1.0 / self.count as f32;
        self.mean.add(deviation * share);
        self.squares.add(deviation, 1.0 - share);
        1.0 - share
    }

    /// The moments of both sets of values (Chan, Golub and LeVeque).
    pub fn merged(&self, other: &Self) -> Result<Self, Error> {
        let (mut many, few) =
            if self.count >= other.count { (*self, other) } else { (*other, self) };
        if few.count > 0 {
            many.count = many.count.checked_add(few.count).ok_or(Error::CountFull)?;
            let gap = in_range(many.deviation(few.mean()))?;
            let share = few.count as f32 / many.count as f32;
            many.mean.add(gap * share);
            many.squares.merge(few.squares);
            many.squares.add(gap, few.count as f32 * (1.0 - share));
        }
        Ok(many)
    }

    /// The moments after `shift` is added to every value.
    pub fn shifted(mut self, shift: f32) -> Result<Self, Error> {
        self.shift(shift);
        in_range(self.mean()).map(|_| self)
    }

    pub fn shift(&mut self, shift: f32) {
        self.mean = CompensatedSum::new(self.mean() + shift + self.mean.remainder());
    }
}
