//! The probability of an interval under a normal, however narrow it is or far in the tail.

use crate::math::{Real, normal};
use crate::precision::float::{exp, ln};

/// ln(factor × P(low < Z < high)). `width` is high − low, free of their rounding.
pub fn ln_between(low: f32, high: f32, width: f32, factor: f32) -> f32 {
    // By symmetry, let the interval lean to the right.
    let (near, far) = if low > -high { (low, high) } else { (-high, -low) };
    let tail = |z: f32| if z < -6.0 { 1.0 } else { normal::cdf(-z) };
    if width * (1.0 + far) < 0.2 {
        let middle = near + 0.5 * width;
        let bend = width * width * (middle * middle - 1.0) / 24.0;
        normal::ln_pdf(middle) + ln(factor * width * (1.0 + bend))
    } else if near < 10.0 {
        // A tail that is e⁻¹⁸ of the other is lost in its rounding.
        let matters = far * far < near.at_least(0.0) * near + 36.0;
        ln(factor * (tail(near) - if matters { tail(far) } else { 0.0 }))
    } else {
        let beyond = exp(-width * (near + 0.5 * width)) * far.mills();
        normal::ln_pdf(near) + ln(factor * (near.mills() - beyond))
    }
}
