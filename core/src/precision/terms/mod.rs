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

use rand_core::Rng;

use super::conditional::Conditional;
use super::data::{Frame, Value};
use super::draw::standard_normal;
use super::marginal::Marginal;
use super::prior::LogPrior;

/// The posterior, row by row.
pub trait Terms: Sized {
    /// How the distribution of mu within a row is held.
    #[doc(hidden)]
    type Conditional: Conditional + Copy + Default;

    /// What is gathered of mu over all the rows.
    #[doc(hidden)]
    type Marginal: Marginal;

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

    /// Whether each row takes an integral, and their density is smooth enough to interpolate.
    #[doc(hidden)]
    #[inline]
    fn has_dear_rows(&self) -> bool {
        false
    }

    /// Whether a row's distribution of mu is dear, and may be interpolated from its neighbours'.
    #[doc(hidden)]
    #[inline]
    fn interpolates_mu(&self) -> bool {
        false
    }

    /// The log posterior density of t, up to a constant. `sigma` is eᵗ.
    #[doc(hidden)]
    fn ln_marginal(&self, t: f32, sigma: f32) -> f32;

    /// The distribution of mu, given t.
    #[doc(hidden)]
    fn mu_given(&self, t: f32, sigma: f32) -> Self::Conditional;

    /// The same, while the row is added to the marginal.
    #[doc(hidden)]
    #[inline]
    fn gather_mu(&self, node: &Node, _: &mut Self::Marginal) -> Self::Conditional {
        self.mu_given(node.t, node.sigma)
    }

    /// A draw of mu, given t.
    #[doc(hidden)]
    #[inline]
    fn draw_mu(&self, t: f32, sigma: f32, rng: &mut impl Rng) -> f32 {
        self.mu_given(t, sigma).at(standard_normal(rng))
    }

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

/// A row's place on the grid.
pub struct Node {
    pub t: f32,
    pub sigma: f32,
    pub probability: f32,
    /// As [`Terms::ln_marginal`] gives it.
    pub ln_density: f32,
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
