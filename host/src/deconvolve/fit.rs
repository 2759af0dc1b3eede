//! A fitted population, and the questions that it answers.

use std::ops::Range;

use super::error::check_level;
use super::{Error, Method, Posterior, Saved, Units, flags};
use crate::mixture::{Bins, Engine, Likelihoods, Npmle, NpmleOptions, Population};
use crate::{Flag, Summary};

/// The result of [`Options::fit`](super::Options::fit), or of [`Saved::score`].
#[derive(Clone, Debug)]
pub struct Fit {
    pub(super) units: Units,
    pub(super) estimate: Estimate,
    /// The likelihoods' bins, with any atom.
    axis: Bins,
    /// The weights of the plain bins.
    weights: Vec<f64>,
    flags: Vec<Flag>,
}

#[derive(Clone, Debug)]
pub(super) enum Estimate {
    Npmle(Npmle, Engine),
    Posterior(Box<Posterior>),
    Saved(Box<Saved>),
}

impl Estimate {
    fn weights(&self) -> &[f64] {
        match self {
            Self::Npmle(npmle, _) => &npmle.weights,
            Self::Posterior(posterior) => &posterior.mean,
            Self::Saved(saved) => saved.population().weights(),
        }
    }
}

impl Fit {
    /// The most draws that a unit's results are averaged over.
    const UNIT_DRAWS: usize = 1024;

    pub(super) fn new(units: Units, estimate: Estimate) -> Self {
        let (axis, flags) = (units.likelihoods.axis(), flags::of(&units, &estimate));
        Self { weights: axis.fold(estimate.weights()), units, estimate, axis, flags }
    }

    /// The method that ran, which is never [`Method::Auto`].
    pub fn method(&self) -> Method {
        match &self.estimate {
            Estimate::Npmle(..) => Method::Npmle,
            Estimate::Posterior(posterior) => posterior.route.method(),
            Estimate::Saved(saved) => saved.method(),
        }
    }

    /// Why that method ran.
    pub fn reason(&self) -> String {
        match &self.estimate {
            Estimate::Npmle(_, Engine::Host) => "asked for".into(),
            Estimate::Npmle(_, Engine::Core) => "the core engine computes the NPMLE".into(),
            Estimate::Posterior(posterior) => posterior.route.to_string(),
            Estimate::Saved(saved) => {
                format!("the population was saved from a fit to {} units", saved.fitted_units())
            }
        }
    }

    /// Whether the solver or the sampler passed its checks. If not, a flag says more.
    pub fn converged(&self) -> bool {
        match &self.estimate {
            Estimate::Npmle(npmle, _) => npmle.converged(),
            Estimate::Posterior(posterior) => posterior.converged(),
            Estimate::Saved(_) => true,
        }
    }

    /// Reasons to doubt the fit.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// The data, with a column for any atom at zero.
    pub fn likelihoods(&self) -> &Likelihoods {
        &self.units.likelihoods
    }

    /// The bins, without any atom, unless the data are a matrix.
    pub fn bins(&self) -> Option<&Bins> {
        self.likelihoods().origin().map(|_| self.axis.plain())
    }

    /// The middle of each bin, or the columns of a matrix numbered from 1.
    pub fn centers(&self) -> Vec<f64> {
        self.axis.plain().centers()
    }

    /// The share of the population in each bin: the NPMLE, or the posterior mean. An atom at zero
    /// counts in the bin that holds it.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The posterior, unless the method is the NPMLE or the population was saved.
    pub fn posterior(&self) -> Option<&Posterior> {
        match &self.estimate {
            Estimate::Posterior(posterior) => Some(posterior),
            _ => None,
        }
    }

    /// The saved population, if the units were scored under one.
    pub fn saved(&self) -> Option<&Saved> {
        match &self.estimate {
            Estimate::Saved(saved) => Some(saved),
            _ => None,
        }
    }

    /// The NPMLE. Beside any other population it is solved now, on the same bins.
    pub fn npmle(&self) -> Result<Npmle, Error> {
        let options = NpmleOptions::default();
        Ok(match (&self.estimate, self.axis.null()) {
            (Estimate::Npmle(npmle, _), _) => npmle.clone(),
            (_, Some(_)) => self.likelihoods().on(self.axis.plain().clone())?.npmle(&options)?,
            (_, None) => self.likelihoods().npmle(&options)?,
        })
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
        Population::over(&self.axis, self.estimate.weights())
    }

    /// The distribution of a new unit's true value: the posterior mean, or the NPMLE with its
    /// atoms blurred.
    pub fn predictive(&self) -> Result<Population<'_>, Error> {
        match &self.estimate {
            Estimate::Npmle(npmle, _) => Ok(self.likelihoods().blurred(&npmle.weights)?),
            _ => Ok(self.population()),
        }
    }

    /// The distance from zero within which the data cannot tell values from exact nulls. It is 0
    /// where the prior rules those out.
    pub fn near_zero(&self) -> f64 {
        match &self.estimate {
            Estimate::Saved(saved) => saved.near_zero,
            Estimate::Posterior(_)
                if self.population().null_share().is_none_or(|share| share == 0.0) =>
            {
                0.0
            }
            _ => self.likelihoods().near_zero(),
        }
    }

    /// Any function of the population, over the draws. Without them, the interval has no width.
    pub fn summary(
        &self,
        of: impl Fn(&Population<'_>) -> f64,
        level: f64,
    ) -> Result<Summary, Error> {
        check_level(level)?;
        let of_weights = |weights: &[f64]| of(&Population::over(&self.axis, weights));
        Ok(match self.posterior() {
            Some(posterior) => posterior.all_draws().map(of_weights).summary(level),
            None => Summary::of_draws(vec![of(&self.population())], level),
        })
    }

    /// Each bin's weight, leaving out the units that are exactly zero.
    pub fn bands_without_null(&self, level: f64) -> Result<Vec<Summary>, Error> {
        let band = |bin: &[f64]| {
            let is_null = |population: &Population<'_>| {
                population.null_share().filter(|_| (bin[0]..=bin[1]).contains(&0.0))
            };
            let share = |population: &Population<'_>| {
                population.share(bin[0], bin[1]) - is_null(population).unwrap_or(0.0)
            };
            self.summary(|population| share(population).max(0.0), level)
        };
        match (self.posterior(), self.axis.null()) {
            (Some(posterior), None) => posterior.bands(level),
            _ => self.axis.plain().edges().windows(2).map(band).collect(),
        }
    }

    /// Sets of weights on the columns of the [`likelihoods`](Self::likelihoods), one after
    /// another: up to 1,024 evenly spaced draws, or the one population.
    pub fn populations(&self) -> Vec<f64> {
        match self.posterior() {
            Some(posterior) => posterior.all_draws().thinned(Self::UNIT_DRAWS),
            None => self.estimate.weights().to_vec(),
        }
    }

    /// The probability that each of these units lies in each bin, a row for each unit. A far unit
    /// counts in the end bin on its side.
    ///
    /// # Panics
    /// If `units` run past the last one.
    pub fn bin_probabilities(&self, units: Range<usize>) -> Result<Vec<f64>, Error> {
        let mut rows = self
            .axis
            .fold(&self.likelihoods().bin_probabilities(&self.populations(), units.clone())?);
        let Some(apart) = &self.units.apart else { return Ok(rows) };
        for (unit, row) in units.zip(rows.chunks_mut(self.weights.len())) {
            if apart.silent.binary_search(&unit).is_ok() {
                row.copy_from_slice(&self.weights);
            } else if apart.far.binary_search(&unit).is_ok() {
                row.fill(0.0);
                row[self.axis.plain().nearest(apart.family.estimate(unit))] = 1.0;
            }
        }
        Ok(rows)
    }
}
