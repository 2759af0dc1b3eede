//! The next device's prior: the population, smoothed, with wide tails mixed in.

use bayeslet_core::math::normal;
use bayeslet_core::precision::Table;
use bayeslet_core::wire::SigmaPrior;

use super::{PriorTable, Scale, TableError};
use crate::mixture::Population;

/// The chance that the next device is unlike the fleet, as when it is broken.
const WIDE_SHARE: f64 = 0.03;
/// The scale of such a device's logistic distribution of ln sigma.
const WIDE_SCALE: f64 = 1.25;
/// This share of the population at each end is left to the wide tails, to keep the steps fine.
const TRIMMED: f64 = 0.002;
/// However alike the devices are, the table's steps are at least 5% of sigma.
const LEAST_STEP: f64 = 0.05;
/// The smoothing's SD, in steps. A spline through the values follows a normal this wide.
const BANDWIDTH: f64 = 0.75;
/// The steps beyond the population at each end. The last lies in the wide tails alone.
const MARGIN: f64 = 5.0;

/// A density of t = ln sigma.
pub(super) struct SmoothPrior {
    /// Each bin's ends and the population's density between them.
    blocks: Vec<(f64, f64, f64)>,
    centre: f64,
    first: f64,
    step: f64,
    count: usize,
}

impl SmoothPrior {
    pub fn new(population: &Population<'_>) -> Self {
        let [low, centre, high] = [TRIMMED, 0.5, 1.0 - TRIMMED].map(|p| population.quantile(p));
        let block = |(from, to, weight): (f64, f64, f64)| {
            let density = weight / (to - from) / (1.0 - 2.0 * TRIMMED);
            (from.clamp(low, high), to.clamp(low, high), density)
        };
        let most_steps = (SigmaPrior::MAX_VALUES - 1) as f64 - 2.0 * MARGIN;
        let step = ((high - low) / most_steps).max(LEAST_STEP);
        let steps = ((high - low) / step).ceil().min(most_steps) + 2.0 * MARGIN;
        Self {
            blocks: population.blocks().map(block).collect(),
            centre,
            first: low - MARGIN * step,
            step,
            count: steps as usize + 1,
        }
    }

    pub fn density(&self, t: f64) -> f64 {
        let below = |edge: f64| {
            let z = (edge - t) / (BANDWIDTH * self.step);
            normal::cdf(z.clamp(-5.0, 5.0))
        };
        let fleet: f64 = self
            .blocks
            .iter()
            .map(|&(low, high, density)| density * (below(high) - below(low)))
            .sum();
        let wide = 0.25 / WIDE_SCALE / (0.5 * (t - self.centre) / WIDE_SCALE).cosh().powi(2);
        (1.0 - WIDE_SHARE) * fleet + WIDE_SHARE * wide
    }

    pub fn table(&self, scale: Scale) -> Result<PriorTable, TableError> {
        // Four decimals are far finer than the fleet knows, and read well in source code.
        let rounded = |value: f64| (value * 1e4).round() / 1e4;
        let (first, step) = (rounded(self.first), rounded(self.step));
        let value = |k: usize| rounded(self.density(first + k as f64 * step).ln()) as f32;
        let ln_density: Vec<f32> = (0..self.count).map(value).collect();
        PriorTable::new(
            scale,
            Table { first: first as f32, step: step as f32, ln_density: &ln_density },
        )
    }
}
