//! Draws from the posterior, and the readings that they would give.

use rand_core::Rng;

use super::data::Frame;
use super::error::in_range;
use super::{Error, Value};
use crate::math::normal;

/// One possible device: a draw of (mu, sigma).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Draw {
    frame: Frame,
    mu_offset: f32,
    sigma: f32,
}

impl Draw {
    pub(super) fn new(frame: Frame, mu_offset: f32, sigma: f32) -> Result<Self, Error> {
        in_range(frame.anchor().to_f32().abs() + mu_offset.abs() + 6.0 * sigma)?;
        Ok(Self { frame, mu_offset, sigma })
    }

    /// The mean, on the model's scale.
    pub fn mu(&self) -> Value {
        self.frame.anchor().plus(self.mu_offset)
    }

    /// The SD, on the model's scale.
    pub fn sigma(&self) -> f32 {
        self.sigma
    }

    /// A reading that this device might give, before rounding.
    pub fn reading(&self, rng: &mut impl Rng) -> Value {
        self.frame.reading(self.mu_offset + self.sigma * standard_normal(rng))
    }
}

/// A uniform draw strictly between 0 and 1.
pub(super) fn uniform(rng: &mut impl Rng) -> f32 {
    ((rng.next_u32() >> 9) as f32 + 0.5) * f32::EPSILON
}

pub(super) fn standard_normal(rng: &mut impl Rng) -> f32 {
    normal::quantile(uniform(rng))
}
