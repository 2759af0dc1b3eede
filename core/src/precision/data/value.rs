//! A reading with more digits than one `f32`, and its offset from an origin.

use serde::{Deserialize, Serialize};

use crate::math::Real;
use crate::precision::Error;
use crate::precision::error::in_range;
use crate::precision::float::{exp, ln, ln_1p};

/// A reading held as the sum of two floats, so that a large offset does not swallow the scatter.
///
/// An `f32` or an `i32` count converts exactly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Value {
    coarse: f32,
    fine: f32,
}

impl Value {
    /// The exact sum of two floats, such as a nominal value and a small deviation from it.
    pub const fn new(coarse: f32, fine: f32) -> Self {
        // Knuth's two-sum, which leaves the nearest float in `coarse`.
        let sum = coarse + fine;
        let fine_part = sum - coarse;
        Self { coarse: sum, fine: (coarse - (sum - fine_part)) + (fine - fine_part) }
    }

    /// Keeps 48 bits of a double. For hosts: it links double-precision routines.
    #[inline]
    pub const fn from_f64(value: f64) -> Self {
        let coarse = value as f32;
        Self { coarse, fine: (value - coarse as f64) as f32 }
    }

    /// The value as a double. For hosts: it links double-precision routines.
    #[inline]
    pub const fn to_f64(self) -> f64 {
        self.coarse as f64 + self.fine as f64
    }

    /// The nearest `f32`, and the rest.
    pub const fn parts(self) -> (f32, f32) {
        (self.coarse, self.fine)
    }

    /// The nearest `f32`.
    pub const fn to_f32(self) -> f32 {
        self.coarse
    }

    pub(in crate::precision) fn is_finite(self) -> bool {
        (self.coarse + self.fine).is_finite()
    }

    #[inline]
    pub(in crate::precision) fn minus(self, other: Self) -> f32 {
        (self.coarse - other.coarse) + (self.fine - other.fine)
    }

    pub(in crate::precision) fn plus(self, term: f32) -> Self {
        let sum = Self::new(self.coarse, term);
        Self::new(sum.coarse, sum.fine + self.fine)
    }
}

impl From<f32> for Value {
    #[inline]
    fn from(value: f32) -> Self {
        Self { coarse: value, fine: 0.0 }
    }
}

impl From<i32> for Value {
    #[inline]
    fn from(count: i32) -> Self {
        // Each part has at most 24 bits.
        Self::new((count & !0xff) as f32, (count & 0xff) as f32)
    }
}

/// What is normally distributed: the readings, or their logarithms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u32)]
pub enum Scale {
    /// The readings are normal.
    Linear,
    /// The readings are lognormal; mu and sigma are those of the natural logarithm.
    Log,
}

/// An origin near the readings. Summaries hold offsets from it, on the model's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Frame {
    pub origin: Value,
    pub scale: Scale,
}

impl Frame {
    pub const fn new(scale: Scale) -> Self {
        Self { origin: Value::new(1.0, 0.0), scale }
    }

    /// The frame with `origin` as its origin.
    pub fn at(self, origin: Value) -> Result<Self, Error> {
        self.check(origin)?;
        Ok(Self { origin, ..self })
    }

    /// value − origin, or ln(value / origin).
    pub fn offset(&self, value: Value) -> Result<f32, Error> {
        self.check(value)?;
        let difference = value.minus(self.origin);
        in_range(match self.scale {
            Scale::Linear => difference,
            Scale::Log if difference.abs() < 0.5 * self.origin.coarse => {
                ln_1p(difference / self.origin.coarse)
            }
            Scale::Log => ln(value.coarse) - ln(self.origin.coarse),
        })
    }

    /// The reading at this offset.
    pub fn reading(&self, offset: f32) -> Value {
        match self.scale {
            Scale::Linear => self.origin.plus(offset),
            Scale::Log => (self.origin.coarse * exp(offset)).at_most(f32::MAX).into(),
        }
    }

    /// The origin on the model's scale.
    pub fn anchor(&self) -> Value {
        match self.scale {
            Scale::Linear => self.origin,
            Scale::Log => Value::new(ln(self.origin.coarse), self.origin.fine / self.origin.coarse),
        }
    }

    /// The width, on the model's scale, of a display step at this offset.
    pub fn step_at(&self, step: f32, offset: f32) -> f32 {
        match self.scale {
            Scale::Linear => step,
            Scale::Log => step / self.reading(offset).coarse,
        }
    }

    fn check(&self, value: Value) -> Result<(), Error> {
        if !value.is_finite() {
            Err(Error::NotFinite)
        } else if self.scale == Scale::Log && value.coarse <= 0.0 {
            Err(Error::NotPositive)
        } else {
            Ok(())
        }
    }
}
