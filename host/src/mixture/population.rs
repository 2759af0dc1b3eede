//! One population of true values.

use std::borrow::Cow;

use super::belief::{quantile_of, split_of};
use super::likelihoods::{check_length, is_weight};
use super::{Belief, Bins, Error};

/// Weights on bins, spread evenly within each.
#[derive(Clone, Debug, PartialEq)]
pub struct Population<'a> {
    bins: Cow<'a, Bins>,
    weights: Cow<'a, [f64]>,
}

impl<'a> Population<'a> {
    /// A population with weights in proportion to these, one for each bin.
    pub fn new(bins: Bins, mut weights: Vec<f64>) -> Result<Self, Error> {
        check_length("weights of bins", bins.count(), weights.len())?;
        normalise(&mut weights)?;
        Ok(Self { bins: Cow::Owned(bins), weights: weights.into() })
    }

    /// The same population, with nothing borrowed.
    pub fn into_owned(self) -> Population<'static> {
        Population {
            bins: Cow::Owned(self.bins.into_owned()),
            weights: self.weights.into_owned().into(),
        }
    }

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

    /// The share that is exactly zero, if the bins have an atom there.
    pub fn null_share(&self) -> Option<f64> {
        self.bins.null().map(|bin| self.weights[bin])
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
    pub fn quantile(&self, share: f64) -> f64 {
        let blocks = self.blocks().map(|(low, high, weight)| (weight, (low, high)));
        quantile_of(blocks, share, |(low, high), way| low + way * (high - low))
    }

    /// The share from `from` to `to`. A bin counts by the part of it in that range.
    pub fn share(&self, from: f64, to: f64) -> f64 {
        let within = |(low, high, weight): (f64, f64, f64)| {
            let overlap = to.min(high) - from.max(low);
            weight
                * if low < high {
                    overlap.max(0.0) / (high - low)
                } else {
                    f64::from(overlap == 0.0)
                }
        };
        self.blocks().map(within).sum::<f64>().min(1.0)
    }

    /// The same population, with each run of empty bins as one.
    pub(crate) fn compact(&self) -> Result<Population<'static>, Error> {
        let mut blocks: Vec<(f64, f64, f64)> = self.blocks().collect();
        blocks.dedup_by(|next, last| next.2 == 0.0 && last.2 == 0.0);
        let edges = blocks.iter().map(|block| block.0).chain([self.bins.high()]).collect();
        Population::new(Bins::from_edges(edges)?, blocks.iter().map(|block| block.2).collect())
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

/// What is believed of a unit with no data.
impl Belief for Population<'_> {
    fn moments(&self) -> (f64, f64) {
        (self.mean(), self.sd())
    }

    fn quantile(&self, p: f64) -> f64 {
        Population::quantile(self, p)
    }

    fn split(&self, value: f64) -> [f64; 3] {
        let blocks = self.blocks().map(|(low, high, weight)| (low, high, weight, (low, high)));
        split_of(blocks, value, |(low, high)| (value - low) / (high - low))
    }
}

/// Scales weights to sum to 1.
pub(super) fn normalise(weights: &mut [f64]) -> Result<(), Error> {
    let total: f64 = weights.iter().sum();
    if !(weights.iter().all(|&weight| is_weight(weight)) && total > 0.0 && total.is_finite()) {
        return Err(Error::Population);
    }
    weights.iter_mut().for_each(|weight| *weight /= total);
    Ok(())
}
