//! The priors' densities, with their derivatives.

use bayeslet_core::precision::Table;

use super::dual::Dual;
use crate::precision::Prior;

/// The log density of t = ln x, for a prior on x > 0. `blur` is the variance of rounding.
pub(super) fn ln_density_of_log(prior: &Prior, t: Dual, blur: f64) -> Dual {
    let x = t.exp();
    match *prior {
        Prior::Reference => t * 2.0 - (x.squared() + blur).ln(),
        Prior::Normal { mean, sd } => t - ((x - mean) / sd).squared() * 0.5,
        Prior::HalfNormal { scale } => t - (x / scale).squared() * 0.5,
        Prior::Gamma { shape, scale } => t * shape - x / scale,
        Prior::LogNormal { median, log_sd } => ((t - median.ln()) / log_sd).squared() * -0.5,
        Prior::Table(ref table) => {
            let (value, slope) = table_ln_density(&table.table(), t.value);
            t.chain(value, slope)
        }
    }
}

/// The same without its derivative.
pub(in crate::precision) fn ln_prior(prior: &Prior, t: f64, blur: f64) -> f64 {
    ln_density_of_log(prior, t.into(), blur).value
}

/// A rough centre and SD of ln x, for a proper prior on x > 0.
pub(super) fn rough_log_moments(prior: &Prior) -> Option<(f64, f64)> {
    Some(match *prior {
        Prior::Reference => return None,
        Prior::Normal { mean, sd } => (mean.max(sd).ln(), sd / mean.max(sd)),
        Prior::HalfNormal { scale } => (scale.ln(), 2.0),
        Prior::Gamma { shape, scale } => {
            ((shape * scale).ln(), shape.powf(-0.5).max(shape.recip()))
        }
        Prior::LogNormal { median, log_sd } => (median.ln(), log_sd),
        Prior::Table(ref table) => {
            let Table { first, step, ln_density } = table.table();
            let highest =
                (0..ln_density.len()).max_by(|&a, &b| ln_density[a].total_cmp(&ln_density[b]))?;
            (
                f64::from(first) + f64::from(step) * highest as f64,
                f64::from(step) * ln_density.len() as f64 / 4.0,
            )
        }
    })
}

/// The power at which the prior's density of ln x falls for large x.
pub(super) fn tail_order(prior: &Prior) -> f64 {
    match prior {
        Prior::Reference => 0.0,
        Prior::Table(table) => -table_ln_density(&table.table(), 1e3).1,
        _ => f64::INFINITY,
    }
}

/// A table's log density at ln x, and its slope: cubic Hermite pieces with central slopes,
/// whose bends are limited so that a step in the table does not overshoot.
pub(in crate::precision) fn table_ln_density(table: &Table, ln_x: f64) -> (f64, f64) {
    let (last, step) = (table.ln_density.len() - 1, f64::from(table.step));
    let value = |index: usize| f64::from(table.ln_density[index]);
    let slope = |index: usize| {
        let (before, after) = (index.saturating_sub(1), (index + 1).min(last));
        (value(after) - value(before)) / (after - before) as f64
    };
    let place = (ln_x - f64::from(table.first)) / step;
    if place <= 0.0 || place >= last as f64 {
        let end = if place <= 0.0 { 0 } else { last };
        return (value(end) + (place - end as f64) * slope(end), slope(end) / step);
    }
    let (index, u) = (place as usize, place.fract());
    let (rise, start, end) = (value(index + 1) - value(index), slope(index), slope(index + 1));
    let bends = [2.0 * (start - rise), 2.0 * (rise - end)];
    let most = 2.0 * rise.abs() + bends[0].min(bends[1]).clamp(0.0, 1.0);
    let [first, second] = bends.map(|bend| bend.clamp(-most, most));
    let (start, end) = (rise + 0.5 * first, rise - 0.5 * second);
    let (square, cube) = (3.0 * rise - 2.0 * start - end, start + end - 2.0 * rise);
    (
        value(index) + u * (start + u * (square + u * cube)),
        (start + u * (2.0 * square + 3.0 * u * cube)) / step,
    )
}
