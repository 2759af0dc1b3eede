//! Arithmetic without branches or calls, which a loop inside [`dispatch`] turns into vector
//! code. Relative errors are below 1e-11.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding 1.5 × 2⁵² rounds to an integer, and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// Runs `work`, which must be `#[inline(always)]`, compiled for the processor's widest vectors.
#[inline(always)]
pub(crate) fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    // Without the `FnOnce` bound, a closure is called through a shim that may not be inlined.
    pulp::Arch::new().dispatch(work)
}

/// eˣ, with x held to ±700.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let x = x.clamp(-700.0, 700.0);
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let taylor = [362_880.0, 40_320.0, 5_040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0];
    let near_one = reciprocal_series(r, taylor);
    near_one * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// ln x, for a positive, normal x.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    let exponent = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let near_one = f64::from_bits(x.to_bits().wrapping_sub(exponent.wrapping_sub(1023) << 52));
    let z = (near_one - 1.0) / (near_one + 1.0);
    let exponent = f64::from_bits(ROUNDER.to_bits() + exponent) - (ROUNDER + 1023.0);
    exponent * LN_2
        + 2.0 * z * reciprocal_series(z * z, [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0])
}

/// ln(1 + x), for x from 0 to 1.
#[inline(always)]
pub(crate) fn ln_1p(x: f64) -> f64 {
    let z = x / (2.0 + x);
    2.0 * z
        * reciprocal_series(
            z * z,
            [23.0, 21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0],
        )
}

/// The polynomial whose coefficients are the reciprocals of `divisors`, highest power first.
/// Their number is even.
#[inline(always)]
fn reciprocal_series<const TERMS: usize>(x: f64, divisors: [f64; TERMS]) -> f64 {
    // Horner's rule in x², on pairs of terms, halves the chain of dependent operations.
    let pair = |[high, low]: [f64; 2]| x * (1.0 / high) + 1.0 / low;
    let pairs = divisors.as_chunks::<2>().0;
    pairs[1..].iter().fold(pair(pairs[0]), |sum, &next| sum * (x * x) + pair(next))
}

/// Folds in four lanes, since the compiler may not reorder float arithmetic by itself.
#[inline(always)]
fn fold_lanes(values: &[f64], start: f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<4>();
    let mut lanes = [start; 4];
    for group in groups {
        lanes = std::array::from_fn(|lane| join(lanes[lane], group[lane]));
    }
    lanes.iter().chain(rest).fold(start, |all, &value| join(all, value))
}

#[inline(always)]
pub(crate) fn sum(values: &[f64]) -> f64 {
    fold_lanes(values, 0.0, |sum, value| sum + value)
}

/// Turns logarithms of weights into weights that sum to 1.
#[inline(always)]
pub(crate) fn softmax(values: &mut [f64]) {
    let top = fold_lanes(values, f64::MIN, |top, value| if value > top { value } else { top });
    // The floor keeps products of weights clear of subnormals, which are slow.
    values.iter_mut().for_each(|value| *value = exp((*value - top).max(-300.0)));
    normalise(values);
}

#[inline(always)]
pub(crate) fn normalise(values: &mut [f64]) {
    let total = sum(values);
    values.iter_mut().for_each(|value| *value /= total);
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn functions_agree_with_the_standard_library() {
        for step in -7000..=7000 {
            let x = f64::from(step) * 0.099_9;
            assert_relative_eq!(exp(x), x.exp(), epsilon = 0.0, max_relative = 1e-11);
            assert_relative_eq!(ln(x.exp()), x.exp().ln(), max_relative = 1e-11);
            let small = (-x.abs()).exp();
            assert_relative_eq!(ln_1p(small), small.ln_1p(), epsilon = 0.0, max_relative = 1e-11);
        }
    }
}
