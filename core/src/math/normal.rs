//! The standard normal distribution, accurate far into its tails.

use super::Real;

/// The density φ(z).
#[inline]
pub fn pdf<F: Real>(z: F) -> F {
    ln_pdf(z).exp()
}

/// ln φ(z).
#[inline]
pub fn ln_pdf<F: Real>(z: F) -> F {
    F::of(-0.5) * z * z - F::LN_SQRT_TAU
}

/// Φ(z) and φ(z), which share one exponential.
#[inline]
pub fn cdf_and_pdf<F: Real>(z: F) -> (F, F) {
    let density = pdf(z);
    let tail = density * z.abs().mills();
    (if z < F::ZERO { tail } else { F::ONE - tail }, density)
}

/// Φ(z).
#[inline]
pub fn cdf<F: Real>(z: F) -> F {
    cdf_and_pdf(z).0
}

/// The z with Φ(z) = `p`, for 0 < `p` < 1.
pub fn quantile<F: Real>(p: F) -> F {
    let ln_tail = p.at_most(F::ONE - p).ln();
    let mut z = rough_tail_quantile(ln_tail);
    // Newton on ln P(Z > z), whose slope is -1 / mills; each step doubles the digits.
    for _ in 0..if F::EPSILON < F::of(1e-10) { 3 } else { 1 } {
        let mills = z.mills();
        z += (ln_pdf(z) + mills.ln() - ln_tail) * mills;
    }
    if p < F::of(0.5) { -z } else { z }
}

/// Abramowitz and Stegun 26.2.23, good to 4.5e-4.
fn rough_tail_quantile<F: Real>(ln_tail: F) -> F {
    let t = (F::of(-2.0) * ln_tail).sqrt();
    let above = F::of(2.515_517) + t * (F::of(0.802_853) + t * F::of(0.010_328));
    let below = F::ONE + t * (F::of(1.432_788) + t * (F::of(0.189_269) + t * F::of(0.001_308)));
    t - above / below
}
