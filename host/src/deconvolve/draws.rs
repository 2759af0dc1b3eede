//! Draws of the units' true values.

use std::borrow::Cow;

use rand::RngExt;
use rand_core::Rng;

use super::units::Apart;
use super::{Error, Fit};
use crate::mixture::{self, Likelihoods, Population};

/// Draws of any unit's true value. The nth of every unit is under the same draw of the population.
#[derive(Clone, Debug)]
pub struct UnitDraws<'a> {
    likelihoods: Cow<'a, Likelihoods>,
    apart: Option<&'a Apart>,
    predictive: Population<'a>,
    /// One for each draw.
    populations: Vec<f64>,
}

impl Fit {
    /// Prepares `count` draws of each unit, at least one.
    pub fn draws(&self, count: usize) -> Result<UnitDraws<'_>, Error> {
        self.bins().ok_or(mixture::Error::NeedsMeasurements)?;
        let (predictive, count) = (self.predictive()?, count.max(1));
        let likelihoods = self.likelihoods_under(&predictive)?;
        let distinct = match self.posterior() {
            Some(posterior) => posterior.all_draws().thinned(count),
            None => predictive.weights().to_vec(),
        };
        let populations =
            distinct.into_iter().cycle().take(count * likelihoods.columns()).collect();
        Ok(UnitDraws { likelihoods, apart: self.units.apart.as_ref(), predictive, populations })
    }

    /// `count` draws of one unit's true value, each under its own draw of the population.
    ///
    /// # Panics
    /// If there is no such unit.
    pub fn unit_draws(
        &self,
        unit: usize,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<Vec<f64>, Error> {
        Ok(self.draws(count)?.of(unit, rng))
    }
}

impl UnitDraws<'_> {
    /// The draws of one unit.
    ///
    /// # Panics
    /// If there is no such unit.
    pub fn of(&self, unit: usize, rng: &mut impl Rng) -> Vec<f64> {
        let count = self.populations.len() / self.likelihoods.columns();
        let apart = self.apart.and_then(|apart| {
            apart.ask(unit, &self.predictive, |belief| {
                (0..count).map(|_| belief.quantile(rng.random())).collect()
            })
        });
        apart.unwrap_or_else(|| {
            self.likelihoods
                .unit_draws(&self.populations, unit, rng)
                .expect("a fit's populations suit its bins")
        })
    }
}
