//! One population of true values.

use std::borrow::Cow;

use super::Bins;

/// Weights on bins, spread evenly within each.
#[derive(Clone, Debug, PartialEq)]
pub struct Population<'a> {
    bins: Cow<'a, Bins>,
    weights: Cow<'a, [f64]>,
}

impl<'a> Population<'a> {
    /// Borrows a weight for each bin. They sum to 1.
    pub(crate) fn over(bins: &'a Bins, weights: &'a [f64]) -> Self {
        Self { bins: Cow::Borrowed(bins), weights: weights.into() }
    }

    /// The bins.
    pub fn bins(&self) -> &Bins {
        &self.bins
    }

    /// The share of the population in each bin.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.blocks().map(|(low, high, weight)| weight * low.midpoint(high)).sum()
    }

    /// The standard deviation.
    pub fn sd(&self) -> f64 {
        // Squares are taken in this unit, so that they neither overflow nor vanish.
        let (mean, unit) = (self.mean(), self.bins.high() - self.bins.low());
        let square = |(low, high, weight): (f64, f64, f64)| {
            let (offset, width) = ((low.midpoint(high) - mean) / unit, (high - low) / unit);
            weight * (offset * offset + width * width / 12.0)
        };
        unit * self.blocks().map(square).sum::<f64>().sqrt()
    }

    /// The value below which `share` of the population lies.
    pub fn quantile(&self, mut share: f64) -> f64 {
        for (low, high, weight) in self.blocks() {
            if weight > share {
                return low + share / weight * (high - low);
            }
            share -= weight;
        }
        self.bins.high()
    }

    /// The share from `from` to `to`. A bin counts by the part of it in that range.
    pub fn share(&self, from: f64, to: f64) -> f64 {
        let within = |(low, high, weight): (f64, f64, f64)| {
            weight * ((to.min(high) - from.max(low)).max(0.0) / (high - low))
        };
        self.blocks().map(within).sum::<f64>().min(1.0)
    }

    /// Each bin's edges and weight.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.bins
            .edges()
            .windows(2)
            .zip(&*self.weights)
            .map(|(bin, &weight)| (bin[0], bin[1], weight))
    }
}
