//! A normal likelihood averaged over each of many equal bins, with few exponentials.
//!
//! From one bin to the next a normal density changes by a ratio, and that ratio by a constant.
//! Below, h is the bin width and z the distance from the estimate, both in standard errors.

use super::bins::Placed;
use super::likelihood::Row;
use crate::math::slices::{part_mut, set};
use crate::math::{Real, normal};

/// Bins whose likelihood is below e⁻²⁸ of the greatest are left out.
const NEGLIGIBLE: f32 = 28.0;
/// The recurrence starts afresh this often, since its rounding error grows with the square.
const RUN: usize = 36;

/// Writes the likelihoods, per bin width, that are not negligible.
#[inline(never)]
pub(super) fn fill<F: Real>(unit: Placed<F>, row: &mut [F]) -> Row<F> {
    let (h, anchor) = (F::ONE / unit.se, unit.anchor(row.len()));
    let z = (anchor - unit.estimate) * h;
    if h * (z.abs() + F::of(5.0)) <= F::of(1.25) {
        fill_narrow(anchor, z, h, row)
    } else {
        fill_wide(anchor, z.abs(), h, row)
    }
}

/// For bins much narrower than the standard error. To a few parts in a million, the average over
/// a bin is the density at its middle, slightly widened, times 1 - (h z)⁴ / 2880.
fn fill_narrow<F: Real>(anchor: F, anchor_z: F, h: F, row: &mut [F]) -> Row<F> {
    let (half, h2) = (F::of(0.5), h * h);
    let precision = F::ONE - h2 * (F::of(1.0 / 12.0) - h2 * F::of(1.0 / 360.0));
    let reach = (F::of(NEGLIGIBLE) / anchor_z.abs()).at_most(F::of(7.5)) / h;
    let first = (anchor - reach).to_count();
    let end = (anchor + reach).to_count().saturating_add(1).min(row.len());

    // exp(-x) for x ≤ 1/16, with one rounding at the end, since that error is the one that grows.
    let x = precision * h2;
    let higher = F::of(1.0 / 6.0) - x * (F::of(1.0 / 24.0) - x * F::of(1.0 / 120.0));
    let ratio_step = F::ONE - (x - x * x * (half - x * higher));
    let tilt_per_z = h * F::of(0.136_506_2); // 2880^(-1/4)
    let tilt_step = tilt_per_z * h;
    let mut offset = (F::of_count(first) + half - anchor) * h;
    for run in part_mut(row, first, end.saturating_sub(first)).chunks_mut(RUN) {
        let z = anchor_z + offset;
        let mut density = (-precision * offset * (anchor_z + half * offset)).exp();
        let mut ratio = (-precision * h * (z + half * h)).exp();
        let mut tilt = tilt_per_z * z;
        let mut next = || {
            let square = tilt * tilt;
            let value = density - density * (square * square);
            (density, ratio, tilt) = (density * ratio, ratio * ratio_step, tilt + tilt_step);
            value
        };
        let (fours, rest) = run.as_chunks_mut();
        fours.iter_mut().for_each(|four| *four = [next(), next(), next(), next()]);
        rest.iter_mut().for_each(|value| *value = next());
        offset += F::of_count(RUN) * h;
    }
    let peak = h * (F::ONE - h2 * (F::of(1.0 / 24.0) - h2 * F::of(1.0 / 640.0)));
    let ln_scale = peak.ln() - half * precision * anchor_z * anchor_z - F::LN_SQRT_TAU;
    Row { first, end, ln_scale }
}

/// Differences of tail probabilities, walking out from the anchor on either side.
fn fill_wide<F: Real>(anchor: F, anchor_z: F, h: F, row: &mut [F]) -> Row<F> {
    let home = anchor.to_count().min(row.len().saturating_sub(1));
    let into_home = anchor - F::of_count(home);
    let (anchor_tail, ratio_step) = (anchor_z.mills(), (-h * h).exp());
    let (mut home_mass, mut ends) = (F::ZERO, [home; 2]);
    for (end, (direction, part)) in ends.iter_mut().zip([(-1, into_home), (1, F::ONE - into_home)])
    {
        let offset = part * h;
        let mut z = anchor_z + offset;
        let mut density = (-offset * (anchor_z + F::of(0.5) * offset)).exp() / anchor_tail;
        let mut ratio = (-h * (z + F::of(0.5) * h)).exp();
        let mut tail = density * z.mills();
        home_mass += F::ONE - tail;
        while let Some(value) = row.get_mut(end.wrapping_add_signed(direction))
            && tail > F::of(7e-13)
        {
            density *= ratio;
            ratio *= ratio_step;
            z += h;
            let beyond = density * z.mills();
            *value = tail - beyond;
            tail = beyond;
            *end = end.wrapping_add_signed(direction);
        }
    }
    set(row, home, home_mass);
    Row { first: ends[0], end: ends[1] + 1, ln_scale: normal::ln_pdf(anchor_z) + anchor_tail.ln() }
}
