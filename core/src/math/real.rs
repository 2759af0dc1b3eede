//! The float that the numerics are generic over.

use core::fmt::Debug;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// `f32` or `f64`, with the functions that `core` lacks.
pub trait Real:
    Copy
    + Debug
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The gap between one and the next float.
    const EPSILON: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// ln √(2π), the normal density's constant.
    const LN_SQRT_TAU: Self;

    /// Widens a constant.
    fn of(value: f32) -> Self;
    /// The nearest float to a count.
    fn of_count(count: usize) -> Self;
    /// The whole part as a count, saturating; 0 for NaN.
    fn to_count(self) -> usize;
    /// The nearest `f32`.
    fn to_f32(self) -> f32;
    /// Whether this is neither infinite nor NaN.
    fn is_finite(self) -> bool;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// e to this power.
    fn exp(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// Mills' ratio P(Z > z) / φ(z), for z ≥ 0. It stays in range where both underflow.
    fn mills(self) -> Self;

    /// The greater of the two, or `floor` if this is NaN.
    #[inline]
    fn at_least(self, floor: Self) -> Self {
        if self > floor { self } else { floor }
    }

    /// The lesser of the two, or `ceiling` if this is NaN.
    #[inline]
    fn at_most(self, ceiling: Self) -> Self {
        if self < ceiling { self } else { ceiling }
    }
}

impl Real for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const EPSILON: Self = f32::EPSILON;
    const INFINITY: Self = f32::INFINITY;
    const LN_SQRT_TAU: Self = 0.918_938_5;

    #[inline]
    fn of(value: f32) -> Self {
        value
    }

    #[inline]
    fn of_count(count: usize) -> Self {
        count as f32
    }

    #[inline]
    fn to_count(self) -> usize {
        self as usize
    }

    #[inline]
    fn to_f32(self) -> f32 {
        self
    }

    #[inline]
    fn is_finite(self) -> bool {
        f32::is_finite(self)
    }

    #[inline]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline]
    fn sqrt(self) -> Self {
        super::elementary::sqrt(self)
    }

    #[inline]
    fn exp(self) -> Self {
        super::elementary::exp(self)
    }

    #[inline]
    fn ln(self) -> Self {
        super::elementary::ln(self)
    }

    fn mills(self) -> Self {
        // A least-squares fit in t = 4 / (4 + z); relative error 4e-7. Written out, since firmware that
        // is built for size does not unroll loops.
        let t = 4.0 / (4.0 + self);
        let high = ((0.050_289_817 * t - 0.205_603_14) * t + 0.244_468_58) * t - 0.083_854_1;
        let middle = ((high * t + 0.161_917_67) * t + 0.147_157_04) * t + 0.204_659_39;
        t * (((middle * t + 0.234_276_46) * t + 0.250_002_44) * t + 0.249_999_99)
    }
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const EPSILON: Self = f64::EPSILON;
    const INFINITY: Self = f64::INFINITY;
    const LN_SQRT_TAU: Self = 0.918_938_533_204_672_8;

    #[inline]
    fn of(value: f32) -> Self {
        value.into()
    }

    #[inline]
    fn of_count(count: usize) -> Self {
        count as f64
    }

    #[inline]
    fn to_count(self) -> usize {
        self as usize
    }

    #[inline]
    fn to_f32(self) -> f32 {
        self as f32
    }

    #[inline]
    fn is_finite(self) -> bool {
        f64::is_finite(self)
    }

    #[inline]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline]
    fn sqrt(self) -> Self {
        libm::sqrt(self)
    }

    #[inline]
    fn exp(self) -> Self {
        libm::exp(self)
    }

    #[inline]
    fn ln(self) -> Self {
        libm::log(self)
    }

    #[inline]
    fn mills(self) -> Self {
        if self < 8.0 {
            let tail = 0.5 * libm::erfc(self * core::f64::consts::FRAC_1_SQRT_2);
            return tail * libm::exp(0.5 * self * self + Self::LN_SQRT_TAU);
        }
        // Laplace's continued fraction 1 / (z + 1 / (z + 2 / (z + ...))).
        1.0 / (1..=16).rev().fold(self, |below, depth| self + f64::from(depth) / below)
    }
}
