//! A population that owns its parts.

use heapless::Vec;
use serde::{Deserialize, Serialize};

use super::{Error, Part, Population};

/// A [`Population`] that owns its parts: what a fit gives, and what travels in a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct FittedPopulation {
    near_zero: f32,
    parts: Vec<Part, { FittedPopulation::MAX_PARTS }>,
}

impl FittedPopulation {
    /// The most parts that it may have.
    pub const MAX_PARTS: usize = 32;

    /// Copies a population. Too many parts give [`Error::Length`].
    pub fn new(population: Population<'_>) -> Result<Self, Error> {
        Self::collect(&mut population.parts.iter().copied(), population.near_zero)
    }

    pub(super) fn collect(
        parts: &mut dyn Iterator<Item = Part>,
        near_zero: f32,
    ) -> Result<Self, Error> {
        let mut fitted = Self { near_zero, parts: Vec::new() };
        for part in parts {
            fitted.parts.push(part).map_err(|_| Error::Length)?;
        }
        fitted.population().check().map(|()| fitted)
    }

    /// The population, which shrinks results.
    pub fn population(&self) -> Population<'_> {
        Population { parts: &self.parts, near_zero: self.near_zero }
    }
}
