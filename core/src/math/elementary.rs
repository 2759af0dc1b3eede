//! `exp` and `ln` in `f32`, to an ulp or two, in half the instructions of a general library.
//!
//! They are most of a posterior's cost. Every target gets the same bits.

/// 2ᶠ − 1 on [0, 1] in 31 fraction bits, from the fifth power down: minimax, with both ends exact.
const POWER: [u32; 5] = [4_035_806, 19_308_015, 119_869_694, 515_738_108, 1_488_532_025];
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
    let times = |sum: u32| ((u64::from(sum) * u64::from(fraction)) >> 32) as u32;
    let [a, b, c, d, e] = POWER;
    let mantissa = times(times(times(times(times(a) + b) + c) + d) + e);
    f32::from_bits((((whole + 127) as u32) << 23) + ((mantissa + 128) >> 8))
}

#[cold]
fn exp_near_the_limits(x: f32) -> f32 {
    if x < -104.0 {
        0.0
    } else if x < 104.0 {
        let root = exp(0.5 * x);
        root * root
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
