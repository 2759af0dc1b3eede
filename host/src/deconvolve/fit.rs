//! A fitted population, and the questions that it answers.

use std::ops::Range;

use rand_core::Rng;

use super::error::check_level;
use super::{Error, Method, Posterior, flags, units};
use crate::mixture::{Bins, Engine, Likelihoods, Npmle, NpmleOptions, Population, UnitSummary};
use crate::{Flag, Summary};

/// The result of [`Options::fit`](super::Options::fit).
#[derive(Clone, Debug)]
pub struct Fit {
    likelihoods: Likelihoods,
    axis: Bins,
    pub(super) estimate: Estimate,
    flags: Vec<Flag>,
}

#[derive(Clone, Debug)]
pub(super) enum Estimate {
    Npmle(Npmle, Engine),
    Posterior(Posterior),
}

impl Fit {
    /// The most draws that a unit's results are averaged over.
    const UNIT_DRAWS: usize = 1024;

    pub(super) fn of_npmle(likelihoods: Likelihoods, npmle: Npmle, engine: Engine) -> Self {
        let flags = flags::of_npmle(&likelihoods, &npmle);
        Self {
            axis: likelihoods.axis(),
            likelihoods,
            estimate: Estimate::Npmle(npmle, engine),
            flags,
        }
    }

    pub(super) fn of_posterior(likelihoods: Likelihoods, posterior: Posterior) -> Self {
        let flags = flags::of_posterior(&likelihoods, &posterior);
        Self {
            axis: likelihoods.axis(),
            likelihoods,
            estimate: Estimate::Posterior(posterior),
            flags,
        }
    }

    /// The method that ran, which is never [`Method::Auto`].
    pub fn method(&self) -> Method {
        self.posterior().map_or(Method::Npmle, |posterior| posterior.route.method())
    }

    /// Why that method ran.
    pub fn reason(&self) -> String {
        match &self.estimate {
            Estimate::Npmle(_, Engine::Host) => "asked for".into(),
            Estimate::Npmle(_, Engine::Core) => "the core engine computes the NPMLE".into(),
            Estimate::Posterior(posterior) => posterior.route.to_string(),
        }
    }

    /// Whether the solver or the sampler passed its checks. If not, a flag says more.
    pub fn converged(&self) -> bool {
        match &self.estimate {
            Estimate::Npmle(npmle, _) => npmle.converged(),
            Estimate::Posterior(posterior) => posterior.converged(),
        }
    }

    /// Reasons to doubt the fit.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// The data.
    pub fn likelihoods(&self) -> &Likelihoods {
        &self.likelihoods
    }

    /// The bins, unless the data are a matrix.
    pub fn bins(&self) -> Option<&Bins> {
        self.likelihoods.measurements().map(|data| &data.bins)
    }

    /// The middle of each bin, or the columns of a matrix numbered from 1.
    pub fn centers(&self) -> Vec<f64> {
        self.axis.centers()
    }

    /// The share of the population in each bin: the NPMLE, or the posterior mean.
    pub fn weights(&self) -> &[f64] {
        match &self.estimate {
            Estimate::Npmle(npmle, _) => &npmle.weights,
            Estimate::Posterior(posterior) => &posterior.mean,
        }
    }

    /// The posterior, unless the method is the NPMLE.
    pub fn posterior(&self) -> Option<&Posterior> {
        match &self.estimate {
            Estimate::Npmle(..) => None,
            Estimate::Posterior(posterior) => Some(posterior),
        }
    }

    /// The NPMLE. Beside a posterior it is solved now, on the same bins.
    pub fn npmle(&self) -> Result<Npmle, Error> {
        match &self.estimate {
            Estimate::Npmle(npmle, _) => Ok(npmle.clone()),
            Estimate::Posterior(_) => Ok(self.likelihoods.npmle(&NpmleOptions::default())?),
        }
    }

    /// The share of the population from `low` to `high`. A bin counts by the part of it in that
    /// range, and a matrix's column if its number is. The NPMLE's interval has no width.
    pub fn mass(&self, low: f64, high: f64, level: f64) -> Result<Summary, Error> {
        if low.partial_cmp(&high).is_none_or(|order| order.is_gt()) {
            return Err(Error::Range(low, high));
        }
        // A column is a bin about its number, and counts wholly or not at all.
        let (low, high) = match self.bins() {
            Some(_) => (low, high),
            None => (low.ceil() - 0.5, high.floor() + 0.5),
        };
        self.summary(|population| population.share(low, high), level)
    }

    /// The NPMLE or the posterior mean. The columns of a matrix are bins about their numbers.
    pub fn population(&self) -> Population<'_> {
        Population::over(&self.axis, self.weights())
    }

    /// Any function of the population, over the draws. The NPMLE's interval has no width.
    pub fn summary(
        &self,
        of: impl Fn(&Population<'_>) -> f64,
        level: f64,
    ) -> Result<Summary, Error> {
        check_level(level)?;
        let of_weights = |weights: &[f64]| of(&Population::over(&self.axis, weights));
        Ok(match self.posterior() {
            Some(posterior) => posterior.draws.map(of_weights).summary(level),
            None => Summary::of_draws(vec![of_weights(self.weights())], level),
        })
    }

    /// The sets of bin weights that a unit's results average over, one after another: up to
    /// 1,024 evenly spaced draws, or the NPMLE alone.
    pub fn populations(&self) -> Vec<f64> {
        match self.posterior() {
            Some(posterior) => posterior.draws.thinned(Self::UNIT_DRAWS),
            None => self.weights().to_vec(),
        }
    }

    /// Each unit's mean, SD, central interval and local false sign rate.
    pub fn units(&self, level: f64) -> Result<Vec<UnitSummary>, Error> {
        Ok(match self.posterior() {
            Some(posterior) => {
                units::summaries(&self.likelihoods, posterior, &self.populations(), level)?
            }
            None => self.likelihoods.unit_summaries(self.weights(), level)?,
        })
    }

    /// The probability that each of these units lies in each bin, a row for each unit.
    ///
    /// # Panics
    /// If `units` run past the last one.
    pub fn bin_probabilities(&self, units: Range<usize>) -> Result<Vec<f64>, Error> {
        Ok(self.likelihoods.bin_probabilities(&self.populations(), units)?)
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
        let populations = match self.posterior() {
            Some(posterior) => posterior.draws.thinned(count.max(1)),
            None => self.weights().to_vec(),
        };
        let columns = self.likelihoods.columns();
        let populations: Vec<f64> =
            populations.iter().copied().cycle().take(count * columns).collect();
        Ok(self.likelihoods.unit_draws(&populations, unit, rng)?)
    }
}
