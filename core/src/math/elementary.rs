//! `exp`, `ln` and `sqrt` in `f32`, to an ulp or two, in half the instructions of a general library.
//!
//! They are most of a posterior's cost. Where they can they work in integers, since a chip with no FPU
//! takes a hundred instructions for each operation on floats. Every target gets the same bits.

use core::f64::consts::LN_2;

/// Whether a conversion to an integer is one instruction.
const HAS_FPU: bool = cfg!(any(target_abi = "eabihf", not(target_os = "none")));
/// The bits of a float that is normal and above zero.
const ORDINARY: core::ops::RangeInclusive<u32> = f32::MIN_POSITIVE.to_bits()..=f32::MAX.to_bits();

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

/// eˣ.
#[inline(never)]
pub fn exp(x: f32) -> f32 {
    if x.abs().to_bits() >= 87_f32.to_bits() {
        return exp_near_the_limits(x);
    }
    keep_the_branch();
    // x with 24 fraction bits, and x log₂ e with 54.
    let power = i64::from(if HAS_FPU { (x * 16_777_216.0) as i32 } else { shifted(x) }) * LOG2_E;
    let (whole, fraction) = ((power >> 54) as i32, (power >> 22) as u32);
    let (coarse, fine) = (POWERS[(fraction >> 27) as usize], fraction << 5);
    let times = |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    let growth = times(fine, BETWEEN[0] + (((fine >> 16) * BETWEEN[1]) >> 12));
    // The mantissa's leading one adds the last unit to the exponent.
    f32::from_bits((((whole + 126) as u32) << 23) + ((coarse + times(coarse, growth) + 64) >> 7))
}

/// x × 2²⁴ as an integer, for |x| under 128.
#[inline]
fn shifted(x: f32) -> i32 {
    let bits = x.abs().to_bits();
    let size = (bits << 8 | 1 << 31).unbounded_shr(134 - (bits >> 23)) as i32;
    if x.is_sign_negative() { -size } else { size }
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
    if !ORDINARY.contains(&x.to_bits()) {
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

/// ln(1 + j / 32), in 30 fraction bits.
static LOGARITHMS: [i32; 33] = {
    let (mut table, mut j) = ([0; 33], 0);
    while j < table.len() {
        // It is 2 atanh s.
        let (s, mut series, mut order) = (j as f64 / (64.0 + j as f64), 0.0, 25.0);
        while order > 0.0 {
            (series, order) = (1.0 / order + s * s * series, order - 2.0);
        }
        table[j] = fixed(2.0 * s * series, 30);
        j += 1;
    }
    table
};

/// ln x in 24 fraction bits, to 6e-7, for a normal x above zero.
#[inline]
pub fn fixed_ln(x: f32) -> i32 {
    let bits = x.to_bits();
    let (doublings, j) = ((bits >> 23 & 255) as i32 - 127, (bits >> 18 & 31) as usize);
    // A share u of the way between two entries, the chord falls short by u (1 − u) rise² / 2.
    let (u, rise) = ((bits & 0x3ffff) as i32, LOGARITHMS[j + 1] - LOGARITHMS[j]);
    let half_square = ((rise >> 10) * (rise >> 10)) >> 17;
    let bent = rise + ((half_square * (0x40000 - u)) >> 12);
    let between = (i64::from(u << 8) * i64::from(bent)) >> 32;
    (doublings * const { fixed(LN_2, 24) }).wrapping_add((LOGARITHMS[j] >> 6) + between as i32)
}

/// The same as a float. Without an FPU it takes a tenth of the time of [`ln`].
#[inline(never)]
pub fn rough_ln(x: f32) -> f32 {
    let scaled = fixed_ln(x) as f32;
    if HAS_FPU {
        scaled * (1.0 / 16_777_216.0)
    } else {
        f32::from_bits(scaled.to_bits().saturating_sub(24 << 23))
    }
}

/// micromath's root is the mean of a float's bits and those of 1, which is up to 6% high. This is by how
/// many 16s, at 32 steps from 2 to 8.
static EXCESSES: [u16; 33] = {
    let (mut table, mut j) = ([0; 33], 0);
    while j < table.len() {
        let x = f32::from_bits(2_f32.to_bits() + ((j as u32) << 19));
        let (mut root, mut rounds) = (2.0, 0);
        while rounds < 6 {
            (root, rounds) = (0.5 * (root + x / root), rounds + 1);
        }
        table[j] = ((x.to_bits().midpoint(1_f32.to_bits()) - root.to_bits()) / 16) as u16;
        j += 1;
    }
    table
};

/// The square root: micromath's guess, mended from a table, and one of Heron's steps.
#[inline(never)]
pub fn sqrt(x: f32) -> f32 {
    let bits = x.to_bits();
    if !ORDINARY.contains(&bits) {
        return sqrt_of_the_rest(x);
    }
    keep_the_branch();
    let (j, beyond) = ((bits >> 19 & 31) as usize, bits >> 9 & 1023);
    let excess = u32::from(EXCESSES[j]) * (1024 - beyond) + u32::from(EXCESSES[j + 1]) * beyond;
    let guess = f32::from_bits(micromath::F32(x).sqrt().0.to_bits() - excess / 64);
    0.5 * (guess + x / guess)
}

#[cold]
fn sqrt_of_the_rest(x: f32) -> f32 {
    if (1..*ORDINARY.start()).contains(&x.to_bits()) {
        sqrt(x * 16_777_216.0) / 4096.0
    } else if x < 0.0 {
        f32::NAN
    } else {
        x
    }
}

/// Built for size, Arm code would trade a branch for a condition on each later instruction.
#[inline(always)]
fn keep_the_branch() {
    core::hint::black_box(());
}

/// The nearest fixed-point number to one above zero.
const fn fixed(value: f64, fraction_bits: u32) -> i32 {
    (value * (1_u64 << fraction_bits) as f64 + 0.5) as i32
}

#[cfg(test)]
mod tests {
    use super::{exp, ln, rough_ln, shifted, sqrt};

    #[test]
    fn the_rough_logarithm_keeps_its_bound() {
        for x in super::ORDINARY.step_by(4093).map(f32::from_bits).chain([1.0]) {
            let exact = libm::log(x.into());
            assert!((f64::from(rough_ln(x)) - exact).abs() < 6e-7 + 1e-7 * exact.abs(), "{x}");
        }
    }

    #[test]
    fn a_chip_with_no_fpu_converts_to_the_same_integer() {
        for x in (0..=u32::MAX).step_by(4093).map(f32::from_bits).filter(|x| x.abs() < 128.0) {
            assert_eq!(shifted(x), (x * 16_777_216.0) as i32);
        }
    }

    #[test]
    fn whole_roots_are_exact() {
        for root in (0..4096).map(|root| root as f32) {
            assert_eq!(sqrt(root * root), root);
        }
    }

    #[test]
    fn all_agree_with_f64_on_a_million_floats_and_at_the_edges() {
        let edges = [0.0, -0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY, 88.7, 88.8, -103.0, -104.0];
        for x in (0..=u32::MAX).step_by(4093).map(f32::from_bits).chain(edges) {
            let exact = [libm::exp, libm::log, libm::sqrt].map(|function| function(x.into()));
            for (found, expected) in [exp(x), ln(x), sqrt(x)].into_iter().zip(exact) {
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
