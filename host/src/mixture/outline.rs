//! A few robust figures of all units' sketches, which set the scales of priors and bins.

use super::Sketch;
use crate::summary::quantile;

/// On the scale of the link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outline {
    /// The median standard error.
    pub se: f64,
    /// The median estimate.
    pub median: f64,
    /// The estimates' interquartile range, scaled to the SD of a normal.
    pub robust_sd: f64,
}

impl Outline {
    /// Of at least one sketch.
    pub fn of(sketches: impl Iterator<Item = Sketch>) -> Self {
        let (mut centres, mut scales): (Vec<f64>, Vec<f64>) =
            sketches.map(|one| (one.centre, one.scale)).unzip();
        let [low, median, high] = [0.25, 0.5, 0.75].map(|p| select(&mut centres, p));
        Self { se: select(&mut scales, 0.5), median, robust_sd: (high - low) / 1.349 }
    }
}

/// The `p` quantile, without a full sort unless the values are few.
fn select(values: &mut [f64], p: f64) -> f64 {
    if values.len() > 1000 {
        return *values
            .select_nth_unstable_by((p * values.len() as f64) as usize, f64::total_cmp)
            .1;
    }
    values.sort_unstable_by(f64::total_cmp);
    quantile(values, p)
}
