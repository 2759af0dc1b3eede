//! A sum that keeps what rounding would lose.

use super::Real;

/// A running sum held in two floats (Kahan), so that its error does not grow with its length.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct CompensatedSum<F> {
    rounded: F,
    lost: F,
}

impl<F: Real> CompensatedSum<F> {
    /// The empty sum.
    pub const ZERO: Self = Self::new(F::ZERO);

    /// A sum of one term.
    pub const fn new(term: F) -> Self {
        Self { rounded: term, lost: F::ZERO }
    }

    /// Adds a term.
    #[inline]
    pub fn add(&mut self, term: F) {
        let carried = term + self.lost;
        let rounded = self.rounded + carried;
        self.lost = carried - (rounded - self.rounded);
        self.rounded = rounded;
    }

    /// The sum, to the nearest float.
    #[inline]
    pub fn total(&self) -> F {
        self.rounded
    }

    /// What [`total`](Self::total) leaves out.
    #[inline]
    pub fn remainder(&self) -> F {
        self.lost
    }
}
