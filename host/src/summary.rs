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
        let mean = draws.iter().sum::<f64>() / draws.len() as f64;
        // Only the two draws beside a quantile need be in their sorted places.
        let of_unsorted = |p: f64| {
            let below = (p * (draws.len() - 1) as f64) as usize;
            let (.., above) = draws.select_nth_unstable_by(below, f64::total_cmp);
            if !above.is_empty() {
                above.select_nth_unstable_by(0, f64::total_cmp);
            }
            quantile(&draws, p)
        };
        Self::of_quantiles(Some(mean), of_unsorted, level)
    }

    /// The summary of a distribution with this mean and quantile function.
    pub(crate) fn of_quantiles(
        mean: Option<f64>,
        mut quantile: impl FnMut(f64) -> f64,
        level: f64,
    ) -> Self {
        let tail = (1.0 - level) / 2.0;
        Self { mean, median: quantile(0.5), lower: quantile(tail), upper: quantile(1.0 - tail) }
    }

    /// The summary after a change of unit or offset, or of scale if there is no mean.
    pub(crate) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        let Self { mean, median, lower, upper } = self;
        Self {
            mean: mean.map(&change),
            median: change(median),
            lower: change(lower),
            upper: change(upper),
        }
    }
}

impl From<bayeslet_core::precision::Summary> for Summary {
    fn from(summary: bayeslet_core::precision::Summary) -> Self {
        let bayeslet_core::precision::Summary { mean, median, lower, upper } = summary;
        Self {
            mean: mean.map(f64::from),
            median: median.into(),
            lower: lower.into(),
            upper: upper.into(),
        }
    }
}

/// The `p` quantile of sorted draws, interpolated between neighbours.
pub(crate) fn quantile(sorted: &[f64], p: f64) -> f64 {
    let place = p * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + place.fract() * (above - below)
}
