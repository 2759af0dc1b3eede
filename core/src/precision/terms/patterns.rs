//! The likelihood of one specimen's rounded readings, when its mean may lie anywhere. All is in steps.

use super::between::ln_between;
use crate::math::{Real, normal};
use crate::precision::data::{Pattern, step_variance};
use crate::precision::float::{exp, ln, ln_1p, sqrt};
use crate::precision::grid::Lattice;

/// Below this sigma, the chance that a specimen's readings differ is in proportion to sigma.
const SMALL: f32 = 0.1;

/// The log of the readings' probability, integrated over their mean.
pub fn ln_pattern(pattern: &Pattern, sigma: f32) -> f32 {
    if pattern.span() == 0 && sigma < SMALL {
        return ln_1p((exp(ln_pattern(pattern, SMALL)) - 1.0) * (sigma / SMALL));
    }
    // Means are counted from the top of the lowest value's step, where they gather as sigma falls.
    let (values, per_sigma) = (pattern.values(), 1.0 / sigma);
    let density = |mean: f32| {
        let shown = values.iter().filter(|&&(_, readings)| readings > 0.0);
        let ln_chance = |top: f32| {
            ln_between((top - 1.0 - mean) * per_sigma, (top - mean) * per_sigma, per_sigma, 1.0)
        };
        shown.map(|&(top, readings)| readings * ln_chance(top)).sum()
    };
    let [(_, lowest), _, (span, highest)] = values;
    let start = if span == 0.0 { -0.5 } else { (span - 1.0) * highest / (lowest + highest) };
    // The log density never bends more than that of exact readings, so this step is always safe.
    let step = sigma / sqrt(pattern.size() as f32);
    Lattice { density: &density, step, widest: step, negligible: 1e-7, kinked: false }
        .ln_mass([start, f32::NAN], None)
}

/// The log probability that two rounded readings are `k` steps apart, if before rounding their
/// difference has an SD of `sd` steps and their mean may lie anywhere.
///
/// It is sd × the second difference of the normal loss function φ(z) − z P(Z > z), at z = k / sd.
pub fn ln_steps_apart(k: f32, sd: f32) -> f32 {
    if sd > 2.0 {
        let variance = sd * sd + 2.0 * step_variance(1.0);
        return -0.5 * (k * k / variance + ln(variance)) - f32::LN_SQRT_TAU;
    }
    // The loss at `steps`, over φ at `from`.
    let loss = |steps: f32, from: f32| {
        let z = steps / sd;
        exp(0.5 * (from * from - steps * steps) / (sd * sd)) * (1.0 - z * z.mills()).at_least(1e-12)
    };
    if k == 0.0 {
        return ln_1p(-2.0 * sd * normal::pdf(0.0) * (1.0 - loss(1.0, 0.0)));
    }
    let near = k - 1.0;
    normal::ln_pdf(near / sd)
        + ln(sd * (loss(near, near) - 2.0 * loss(k, near) + loss(k + 1.0, near)))
}
