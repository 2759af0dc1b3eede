//! The table of draws.

use std::slice::ChunksExact;

use super::Trace;

/// Draws of some quantities, in chains of equal length.
#[derive(Clone, Debug, PartialEq)]
pub struct Draws {
    /// By chain, then by draw, then by quantity.
    values: Vec<f64>,
    chains: usize,
    width: usize,
}

impl Draws {
    pub(crate) fn new(values: Vec<f64>, chains: usize, width: usize) -> Self {
        debug_assert!(values.len().is_multiple_of(chains * width));
        Self { values, chains, width }
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains
    }

    /// The number of draws in each chain.
    pub fn per_chain(&self) -> usize {
        self.iter().len() / self.chains
    }

    /// The number of quantities in a draw.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every draw, chain after chain.
    pub fn iter(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    /// Every number, draw after draw.
    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// At most `count` evenly spaced draws, one after another.
    pub(crate) fn thinned(&self, count: usize) -> Vec<f64> {
        let all = self.iter().len();
        let count = count.min(all);
        let draw = |kept: usize| &self.values[kept * all / count * self.width..][..self.width];
        (0..count).flat_map(draw).copied().collect()
    }

    /// The same draws of the first `width` quantities.
    pub(crate) fn narrowed(self, width: usize) -> Self {
        if width == self.width {
            return self;
        }
        Self::new(
            self.iter().flat_map(|draw| &draw[..width]).copied().collect(),
            self.chains,
            width,
        )
    }

    /// The same draws with one more quantity, which is always zero.
    pub(crate) fn with_zeros_at(&self, quantity: usize) -> Self {
        let mut values = Vec::with_capacity(self.values.len() + self.iter().len());
        for (before, after) in self.iter().map(|draw| draw.split_at(quantity)) {
            [before, &[0.0], after].iter().for_each(|part| values.extend_from_slice(part));
        }
        Self::new(values, self.chains, self.width + 1)
    }

    /// The mean of a function of each quantity.
    pub(crate) fn means(&self, function: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for draw in self.iter() {
            sums.iter_mut().zip(draw).for_each(|(sum, &value)| *sum += function(value));
        }
        sums.iter().map(|sum| sum / self.iter().len() as f64).collect()
    }

    /// The draws of one quantity.
    ///
    /// # Panics
    /// If `quantity` is not below [`Self::width`].
    pub fn trace(&self, quantity: usize) -> Trace {
        self.map(|draw| draw[quantity])
    }

    /// The draws of any function of the quantities.
    pub fn map(&self, function: impl FnMut(&[f64]) -> f64) -> Trace {
        Trace::of_equal_chains(self.iter().map(function).collect(), self.chains)
    }
}
