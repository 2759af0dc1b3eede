//! The four numbers that describe a posterior.

use serde::Serialize;

/// A posterior's mean, median and central interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The mean, if the posterior has one.
    pub mean: Option<f64>,
    /// The median.
    pub median: f64,
    /// The lower end of the central interval.
    pub lower: f64,
    /// The upper end of the central interval.
    pub upper: f64,
}

impl Summary {
    /// Summarises at least one draw, with a central interval that holds `level` of them.
    pub(crate) fn of_draws(mut draws: Vec<f64>, level: f64) -> Self {
        draws.sort_unstable_by(f64::total_cmp);
        let tail = (1.0 - level) / 2.0;
        Self {
            mean: Some(draws.iter().sum::<f64>() / draws.len() as f64),
            median: quantile(&draws, 0.5),
            lower: quantile(&draws, tail),
            upper: quantile(&draws, 1.0 - tail),
        }
    }
}

/// The `p` quantile of sorted draws, interpolated between neighbours.
pub(crate) fn quantile(sorted: &[f64], p: f64) -> f64 {
    let place = p * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + place.fract() * (above - below)
}
