//! `exp` and `ln` in `f32`, to an ulp or two, in half the instructions of a general library.
//!
//! They are most of a posterior's cost. Every target gets the same bits.

/// 2^(j / 32), in 30 fraction bits.
#[rustfmt::skip]
static POWERS: [u32; 32] = [
    0x4000_0000, 0x4166_c34c, 0x42d5_61b4, 0x444c_0740, 0x45ca_e0f2, 0x4752_1cc6, 0x48e1_e9ba,
    0x4a7a_77d4, 0x4c1b_f829, 0x4dc6_9cdd, 0x4f7a_9930, 0x5138_2182, 0x52ff_6b55, 0x54d0_ad5a,
    0x56ac_1f75, 0x5891_fac1, 0x5a82_799a, 0x5c7d_d7a4, 0x5e84_51d0, 0x6096_2665, 0x62b3_9509,
    0x64dc_dec3, 0x6712_460b, 0x6954_0ec9, 0x6ba2_7e65, 0x6dfd_dbcc, 0x7066_6f76, 0x72dc_8374,
    0x7560_6374, 0x77f2_5cce, 0x7a92_be8b, 0x7d41_d96e,
];
/// 2^(u / 32) − 1 is u times the first, in 32 fraction bits, plus u² times the second, in 28.
const BETWEEN: [u32; 2] = [93_028_973, 63_660];
/// log₂ e in 30 fraction bits.
const LOG2_E: i64 = 1_549_082_005;

/// eˣ. It works in integers, so that a chip with no FPU is spared a dozen calls.
#[inline(never)]
pub fn exp(x: f32) -> f32 {
    if x.to_bits() & 0x7fff_ffff >= 87_f32.to_bits() {
        return exp_near_the_limits(x);
    }
    // x log₂ e, with 54 fraction bits.
    let power = i64::from((x * 16_777_216.0) as i32) * LOG2_E;
    let (whole, fraction) = ((power >> 54) as i32, (power >> 22) as u32);
    let (coarse, fine) = (POWERS[(fraction >> 27) as usize], fraction << 5);
    let times = |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    let growth = times(fine, BETWEEN[0] + (((fine >> 16) * BETWEEN[1]) >> 12));
    // The mantissa's leading one adds the last unit to the exponent.
    f32::from_bits((((whole + 126) as u32) << 23) + ((coarse + times(coarse, growth) + 64) >> 7))
}

#[cold]
#[inline(never)]
fn exp_near_the_limits(x: f32) -> f32 {
    if x.abs() < 104.0 {
        let root = exp(0.5 * x);
        root * root
    } else if x < 0.0 {
        0.0
    } else {
        // Infinity, or NaN.
        x * f32::MAX
    }
}

/// The natural logarithm. Near 1 its relative error is as small as elsewhere.
#[inline(never)]
pub fn ln(x: f32) -> f32 {
    const ROOT_HALF: u32 = core::f32::consts::FRAC_1_SQRT_2.to_bits();
    if !(f32::MIN_POSITIVE.to_bits()..=f32::MAX.to_bits()).contains(&x.to_bits()) {
        return ln_of_the_rest(x);
    }
    // x = 2ᵏ (1 + f), and ln(1 + f) = 2 atanh s = f − s f + s z R(z), for s = f / (2 + f) and z = s².
    let k = x.to_bits().wrapping_sub(ROOT_HALF) as i32 >> 23;
    let f = f32::from_bits(x.to_bits().wrapping_sub((k << 23) as u32)) - 1.0;
    let s = f / (2.0 + f);
    let z = s * s;
    let near_one = f - s * (f - z * (0.666_667_76 + z * (0.399_775_36 + z * 0.298_719_1)));
    k as f32 * core::f32::consts::LN_2 + near_one
}

#[cold]
fn ln_of_the_rest(x: f32) -> f32 {
    if x == 0.0 {
        f32::NEG_INFINITY
    } else if x < 0.0 {
        f32::NAN
    } else if x < 1.0 {
        ln(x * 16_777_216.0) - 24.0 * core::f32::consts::LN_2
    } else {
        x
    }
}

#[cfg(test)]
mod tests {
    use super::{exp, ln};

    #[test]
    fn both_agree_with_f64_on_a_million_floats_and_at_the_edges() {
        let edges = [0.0, -0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY, 88.7, 88.8, -103.0, -104.0];
        for x in (0..=u32::MAX).step_by(4093).map(f32::from_bits).chain(edges) {
            for (found, expected) in [(exp(x), libm::exp(x.into())), (ln(x), libm::log(x.into()))] {
                let (nearest, miss) = (expected as f32, (f64::from(found) - expected).abs());
                let ulps = if x.abs() < 87.0 { 2.2 } else { 4.5 };
                let is_close = miss <= ulps * f64::from(f32::EPSILON) * expected.abs() + 2e-45;
                assert!(
                    is_close || found == nearest || found.is_nan() && nearest.is_nan(),
                    "{x}: {found}"
                );
            }
        }
    }
}
