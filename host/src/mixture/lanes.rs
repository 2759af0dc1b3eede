//! A vector of `f64` with operators, and the two special functions that rows need, to full precision.

use std::f64::consts::LOG2_E;
use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;
use pulp::bytemuck::cast;

/// As many `f64` as the processor's vectors hold.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd>(pub S, pub S::f64s);

macro_rules! operator {
    ($trait:ident, $name:ident, $call:ident) => {
        impl<S: Simd> $trait for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(self.0, self.0.$call(self.1, other.1))
            }
        }

        impl<S: Simd> $trait<f64> for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $name(self, other: f64) -> Self {
                self.$name(self.all(other))
            }
        }
    };
}
operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

impl<S: Simd> Lanes<S> {
    /// Vector number `index` of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[f64], index: usize) -> Self {
        Self(simd, S::as_simd_f64s(values).0[index])
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64], index: usize) {
        S::as_mut_simd_f64s(values).0[index] = self.1;
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn all(self, value: f64) -> Self {
        Self(self.0, self.0.splat_f64s(value))
    }

    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f64s(self.1, factor.1, term.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.abs_f64s(self.1))
    }

    /// `then` in the lanes that are below `bound`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_below(self, bound: f64, then: Self, otherwise: Self) -> Self {
        let below = self.0.less_than_f64s(self.1, self.all(bound).1);
        Self(self.0, self.0.select_f64s(below, then.1, otherwise.1))
    }

    /// The polynomial with an even number of `coefficients`, highest power first.
    #[inline(always)]
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        // Odd and even powers apart, which halves the chain of dependent operations.
        let square = self * self;
        let (mut odd, mut even) = (self.all(coefficients[0]), self.all(coefficients[1]));
        for &[high, low] in coefficients[2..].as_chunks().0 {
            (odd, even) =
                (odd.mul_add(square, self.all(high)), even.mul_add(square, self.all(low)));
        }
        odd.mul_add(self, even)
    }

    /// eˣ; 0 below e⁻³⁰⁰, which keeps products clear of subnormals, and at most e³⁰⁰.
    #[inline(always)]
    pub fn exp(self) -> Self {
        const ROUNDER: f64 = 6_755_399_441_055_744.0; // 1.5 × 2⁵²
        const TAYLOR: [f64; 14] = {
            let (mut terms, mut power) = ([1.0; 14], 1);
            while power < 14 {
                terms[13 - power] = terms[14 - power] / power as f64;
                power += 1;
            }
            terms
        };
        let simd = self.0;
        let x = Self(simd, simd.min_f64s(self.1, self.all(300.0).1));
        let twos = x.mul_add(self.all(LOG2_E), self.all(ROUNDER)) - ROUNDER;
        let rest = twos.mul_add(self.all(-0.693_147_180_369_123_8), x);
        let rest = twos.mul_add(self.all(-1.908_214_929_270_587_7e-10), rest);
        // Beside 2²⁰, an integer lands in the low bits of the high word, one shift from the exponent.
        let biased = twos + (1_048_576.0 + 1023.0);
        let power = if S::IS_SCALAR {
            cast(cast::<_, u64>(biased.1) << 20)
        } else {
            let words = cast(biased.1);
            cast(simd.wrapping_dyn_shl_u32s(words, simd.splat_u32s(20)))
        };
        x.if_below(-300.0, self.all(0.0), rest.polynomial(&TAYLOR) * Self(simd, power))
    }

    /// Mills' ratio, for lanes that are not negative.
    #[inline(always)]
    pub fn mills(self) -> Self {
        // A Chebyshev fit of mills / t in 2 t - 1, for t = 4 / (4 + z); relative error 3e-15.
        const FIT: [f64; 22] = [
            7.815921935891407e-10,
            4.235261124032121e-09,
            -1.2163602555085282e-08,
            -3.548068601773611e-08,
            1.0143607630067937e-07,
            1.472034104939739e-07,
            -6.432761919355238e-07,
            -3.7600521451316527e-07,
            3.711395242714276e-06,
            4.3941557167193946e-07,
            -2.202412696883275e-05,
            -1.1925612853426664e-06,
            0.0001448173663253688,
            8.356046750218937e-05,
            -0.0010219639249809934,
            -0.0021805737336675515,
            0.004725112715682262,
            0.03784794057270599,
            0.11688524074957977,
            0.24260238871703174,
            0.3809427277049958,
            0.4733047658271208,
        ];
        let t = self.all(4.0) / (self + 4.0);
        t * (t + t - 1.0).polynomial(&FIT)
    }
}
