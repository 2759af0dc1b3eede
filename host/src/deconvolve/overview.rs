//! A fit as plain data, under the names that the command line's JSON has.

use serde::Serialize;

use super::error::check_level;
use super::fit::Estimate;
use super::{Error, Fit, Method, Prior};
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
    /// The share of the population in each range that was asked for.
    pub mass: Vec<Summary>,
    /// What is particular to the method.
    #[serde(flatten)]
    pub detail: Detail,
    /// Reasons to doubt the fit.
    pub flags: Vec<Flag>,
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
    /// Of a posterior.
    Posterior {
        /// The prior.
        prior: Prior,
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
    /// The fit as plain data, with intervals at `level` and the mass in each `(low, high)`.
    pub fn overview(&self, level: f64, ranges: &[(f64, f64)]) -> Result<Overview, Error> {
        check_level(level)?;
        let detail = match &self.estimate {
            Estimate::Npmle(npmle, _) => {
                Detail::Npmle { kkt_gap: npmle.kkt_gap, log_likelihood: npmle.log_likelihood }
            }
            Estimate::Posterior(posterior) => {
                let bands = posterior.bands(level)?;
                Detail::Posterior {
                    prior: posterior.prior,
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
            mass: mass.collect::<Result<_, _>>()?,
            detail,
            flags: self.flags().to_vec(),
        })
    }
}
