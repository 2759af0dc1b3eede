//! The device's own `exp`, `ln` and `sqrt`.
//!
//! As methods, std's would take their place wherever std is linked, and a host's answers would differ
//! from a device's in the last bits.

use crate::math::Real;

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

/// ln x to 7e-5, and near 1 to a part in 5,000, in a third of the time. For a positive normal x.
#[inline]
pub fn rough_ln(x: f32) -> f32 {
    // x = 2ᵉ m, with m from √½ to √2.
    let exponent = (x.to_bits().wrapping_sub(0x3f35_04f3) as i32) >> 23;
    let m = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32));
    let s = (m - 1.0) / (m + 1.0);
    exponent as f32 * core::f32::consts::LN_2 + s * (2.0 + s * s * (2.0 / 3.0))
}
