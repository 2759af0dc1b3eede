//! The device's own `exp`, `ln` and `sqrt`.
//!
//! As methods, std's would take their place wherever std is linked, and a host's answers would differ
//! from a device's in the last bits.

use crate::math::Real;
pub use crate::math::elementary::{fixed_ln, rough_ln};

#[inline]
pub fn exp(x: f32) -> f32 {
    Real::exp(x)
}

#[inline]
pub fn ln(x: f32) -> f32 {
    Real::ln(x)
}

/// ln(1 + x), with the rounding of 1 + x undone.
pub fn ln_1p(x: f32) -> f32 {
    let sum = 1.0 + x;
    if sum == 1.0 {
        x
    } else if sum > 2.0 {
        ln(sum)
    } else {
        ln(sum) * (x / (sum - 1.0))
    }
}

#[inline]
pub fn sqrt(x: f32) -> f32 {
    Real::sqrt(x)
}
