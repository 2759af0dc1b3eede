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
