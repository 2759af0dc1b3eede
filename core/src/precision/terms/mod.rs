//! The likelihood terms, as the grid needs them: one row at a time.
//!
//! A row is a value of t = ln sigma. Everything here is standardised by [`Axes`], so that the
//! data's mean is near 0 and their SD near 1.

mod any;
mod between;
mod exact;
mod expansion;
mod gaussian;
mod inexact;
mod mu_prior;
mod nested;
mod outline;
mod patterns;
mod pooled;
mod tiling;

pub use any::AnyTerms;
pub use exact::Exact;
pub use inexact::Inexact;
pub use nested::Nested;
pub use pooled::Pooled;

use super::conditional::Conditional;
use super::data::{Frame, Value};
use super::prior::LogPrior;

/// The posterior, row by row.
pub trait Terms: Sized {
    /// How the distribution of mu within a row is held.
    #[doc(hidden)]
    type Conditional: Conditional + Copy;

    /// Whether the readings have one mean.
    #[doc(hidden)]
    #[inline]
    fn has_mu(&self) -> bool {
        true
    }

    /// Whether mu can move by many of its own SDs from one row to the next.
    #[doc(hidden)]
    #[inline]
    fn mu_follows_sigma(&self) -> bool {
        true
    }

    /// The log posterior density of t, up to a constant. `sigma` is eᵗ.
    #[doc(hidden)]
    fn ln_marginal(&self, t: f32, sigma: f32) -> f32;

    /// The distribution of mu, given t.
    #[doc(hidden)]
    fn mu_given(&self, t: f32, sigma: f32) -> Self::Conditional;

    /// Points in the basins of the modes that t may have. NaN stands for none.
    #[doc(hidden)]
    fn landmarks(&self) -> [f32; 3];

    /// The same terms under the default prior of sigma, and the prior that they had.
    #[doc(hidden)]
    fn without_prior(&self) -> (Self, LogPrior<'_>);

    #[doc(hidden)]
    fn setting(&self) -> &Setting;

    /// The same terms in rows of the whole SD of a new reading, if these rows are of a part of it.
    #[doc(hidden)]
    #[inline]
    fn whole(&self) -> Option<Self> {
        None
    }
}

/// What a posterior needs to know of its data and priors, beyond their density.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub axes: Axes,
    pub count: u32,
    /// About how many degrees of freedom sigma has.
    pub degrees_of_freedom: f32,
    /// Under a flat prior, mu's tails are as heavy as sigma's.
    pub mu_is_proper: bool,
}

/// Standardises: x = (offset − centre) / unit.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub frame: Frame,
    pub centre: f32,
    pub unit: f32,
}

impl Axes {
    pub fn standardise(&self, offset: f32) -> f32 {
        (offset - self.centre) / self.unit
    }

    /// Standardises a value on the model's scale.
    pub fn place(&self, value: Value) -> f32 {
        self.standardise(value.minus(self.frame.anchor()))
    }

    pub fn offset(&self, x: f32) -> f32 {
        self.centre + self.unit * x
    }
}
