//! Equal bins, and where a measurement lies on them.

use super::Error;
use crate::math::Real;

/// Equal, adjoining bins. A population is uniform within each.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Bins<F = f32> {
    low: F,
    width: F,
    count: u16,
}

/// A measurement in bin widths, counted from the first edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placed<F> {
    pub estimate: F,
    pub se: F,
}

/// Squares of ratios up to this, and their sums, stay within `f32`.
const SCALE_LIMIT: f32 = 1e15;

impl<F: Real> Bins<F> {
    /// `count` bins between the outer edges `low` and `high`.
    pub fn new(low: F, high: F, count: usize) -> Result<Self, Error> {
        let width = (high - low) / F::of_count(count);
        let bins = Self { low, width, count: u16::try_from(count).map_err(|_| Error::Bins)? };
        if bins.is_possible() { Ok(bins) } else { Err(Error::Bins) }
    }

    pub(super) fn is_possible(&self) -> bool {
        self.count > 0
            && self.width > F::ZERO
            && self.value_at(F::of_count(self.count())).is_finite()
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.count.into()
    }

    /// The width of a bin.
    pub fn width(&self) -> F {
        self.width
    }

    /// The middle of bin `bin`, counted from 0.
    pub fn center(&self, bin: usize) -> F {
        self.value_at(F::of_count(bin) + F::of(0.5))
    }

    pub(super) fn value_at(&self, place: F) -> F {
        self.low + place * self.width
    }

    pub(super) fn place(&self, estimate: F, se: F) -> Placed<F> {
        Placed { estimate: (estimate - self.low) / self.width, se: se / self.width }
    }

    #[inline(never)]
    pub(super) fn place_checked(
        &self,
        unit: usize,
        estimate: F,
        se: F,
    ) -> Result<Placed<F>, Error> {
        if !estimate.is_finite() {
            return Err(Error::Estimate(unit));
        }
        if !(se > F::ZERO && se.is_finite()) {
            return Err(Error::StandardError(unit));
        }
        let placed = self.place(estimate, se);
        let distance = (placed.estimate - placed.anchor(self.count())).abs() / placed.se;
        let limit = F::of(SCALE_LIMIT);
        let in_scale = placed.se <= limit && placed.se * limit >= F::ONE && distance <= limit;
        if in_scale { Ok(placed) } else { Err(Error::OutOfScale(unit)) }
    }
}

impl<F: Real> Placed<F> {
    /// The nearest point of `count` bins to the estimate.
    pub fn anchor(&self, count: usize) -> F {
        self.estimate.at_least(F::ZERO).at_most(F::of_count(count))
    }
}
