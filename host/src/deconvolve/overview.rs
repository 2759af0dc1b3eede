//! A fit as plain data, under the names that the command line's JSON has.

use std::collections::BTreeMap;

use serde::Serialize;

use super::error::check_level;
use super::fit::Estimate;
use super::{Error, Fit, Method, Prior, Shape};
use crate::mcmc::Diagnostics;
use crate::{Flag, Summary};

/// What a [`Fit`] says of the population.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The method that ran.
    pub method: Method,
    /// Why it did.
    pub reason: String,
    /// Whether it passed its checks.
    pub converged: bool,
    /// The number of units.
    pub units: usize,
    /// The probability that each interval holds.
    pub level: f64,
    /// The edges of the bins, unless the data are a matrix.
    pub edges: Option<Vec<f64>>,
    /// The middle of each bin, or the columns of a matrix numbered from 1.
    pub centers: Vec<f64>,
    /// The NPMLE, or the posterior mean.
    pub weights: Vec<f64>,
    /// The true values' distribution, unless the data are a matrix.
    pub population: Option<Spread>,
    /// The share of units that are zero, or too near it to tell, if the prior allows for any.
    pub null_share: Option<Summary>,
    /// About how near that is.
    pub near_zero: f64,
    /// The share of the population above a value, for the caller to fill in if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_above: Option<Summary>,
    /// The share of the population in each range that was asked for.
    pub mass: Vec<Summary>,
    /// What is particular to the method.
    #[serde(flatten)]
    pub detail: Detail,
    /// Reasons to doubt the fit.
    pub flags: Vec<Flag>,
}

/// Where the true values lie.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// Their mean.
    pub mean: Summary,
    /// Their standard deviation.
    pub sd: Summary,
    /// A new unit's true value.
    pub next: Summary,
    /// Their 5th, 10th, 25th, 50th, 75th, 90th and 95th percentiles.
    pub percentiles: Vec<Percentile>,
}

/// The value below which some share of the population lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percentile {
    /// The share.
    pub percent: u8,
    /// The value.
    #[serde(flatten)]
    pub value: Summary,
}

/// The part of an [`Overview`] that depends on the method.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Detail {
    /// Of the NPMLE.
    Npmle {
        /// The KKT gap over all bins.
        kkt_gap: f64,
        /// The log-likelihood at the weights.
        log_likelihood: f64,
    },
    /// Of units under a saved population.
    Saved {
        /// The sum of their log densities.
        log_predictive_density: f64,
    },
    /// Of a posterior.
    Posterior {
        /// The prior.
        prior: Prior,
        /// Under the default prior, each shape's posterior probability.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        shapes: BTreeMap<Shape, f64>,
        /// The standard deviation of each bin's weight.
        sd: Vec<f64>,
        /// The lower end of each bin's interval.
        lower: Vec<f64>,
        /// The upper end of each bin's interval.
        upper: Vec<f64>,
        /// See [`Posterior::prior_information_ratio`](super::Posterior::prior_information_ratio).
        prior_information_ratio: Option<f64>,
        /// The checks on the draws.
        diagnostics: Diagnostics,
    },
}

impl Fit {
    /// The mean, the SD and the percentiles of the true values, and the value of a new unit.
    pub fn spread(&self, level: f64) -> Result<Spread, Error> {
        let percentile = |percent: u8| {
            let value =
                self.summary(|population| population.quantile(f64::from(percent) / 100.0), level);
            value.map(|value| Percentile { percent, value })
        };
        let next = self.predictive()?;
        Ok(Spread {
            mean: self.summary(|population| population.mean(), level)?,
            sd: self.summary(|population| population.sd(), level)?,
            next: Summary::of_quantiles(Some(next.mean()), |p| next.quantile(p), level),
            percentiles: [5, 10, 25, 50, 75, 90, 95]
                .into_iter()
                .map(percentile)
                .collect::<Result<_, _>>()?,
        })
    }

    /// The share of units that are zero, or [too near it](Self::near_zero) to tell, if the population
    /// has an atom there.
    pub fn null_share(&self, level: f64) -> Result<Option<Summary>, Error> {
        let share = |_| self.summary(|population| population.null_share().unwrap_or(0.0), level);
        self.population().null_share().map(share).transpose()
    }

    /// The fit as plain data, with intervals at `level` and the mass in each `(low, high)`.
    pub fn overview(&self, level: f64, ranges: &[(f64, f64)]) -> Result<Overview, Error> {
        check_level(level)?;
        let detail = match &self.estimate {
            Estimate::Npmle(npmle, _) => {
                Detail::Npmle { kkt_gap: npmle.kkt_gap, log_likelihood: npmle.log_likelihood }
            }
            Estimate::Saved(_) => {
                Detail::Saved { log_predictive_density: self.ln_densities()?.iter().sum() }
            }
            Estimate::Posterior(posterior) => {
                let bands = posterior.bands(level)?;
                Detail::Posterior {
                    prior: posterior.prior,
                    shapes: posterior.shapes.iter().copied().collect(),
                    sd: posterior.sd(),
                    lower: bands.iter().map(|band| band.lower).collect(),
                    upper: bands.iter().map(|band| band.upper).collect(),
                    prior_information_ratio: posterior.prior_information_ratio,
                    diagnostics: posterior.diagnostics,
                }
            }
        };
        let mass = ranges.iter().map(|&(low, high)| self.mass(low, high, level));
        Ok(Overview {
            method: self.method(),
            reason: self.reason(),
            converged: self.converged(),
            units: self.likelihoods().units(),
            level,
            edges: self.bins().map(|bins| bins.edges().to_vec()),
            centers: self.centers(),
            weights: self.weights().to_vec(),
            population: self.bins().map(|_| self.spread(level)).transpose()?,
            null_share: self.null_share(level)?,
            near_zero: self.near_zero(),
            share_above: None,
            mass: mass.collect::<Result<_, _>>()?,
            detail,
            flags: self.flags().to_vec(),
        })
    }
}
