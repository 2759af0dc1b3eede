//! What to fit, and how.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use super::default_bins::{self, Purpose};
use super::fit::Estimate;
use super::posterior::Job;
use super::{Error, Fit, Posterior, Units};
use crate::mcmc::{Progress, Sampling};
use crate::mixture::{Bins, Engine, Likelihoods, Link, Normal, NpmleOptions};

/// More units than this outweigh either prior. About a spike away from zero they also make the
/// Gaussian process too rough to sample, where the Dirichlet's coordinates still serve.
const MANY_UNITS: usize = 10_000;

/// The choices of a deconvolution.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// How to fit.
    pub method: Method,
    /// The prior of a posterior. `None` is [`Prior::Auto`].
    pub prior: Option<Prior>,
    /// Whether the default prior may have an atom at zero.
    pub null: Null,
    /// The arithmetic of the NPMLE. The core's makes [`Method::Auto`] choose the NPMLE.
    pub engine: Engine,
    /// How much to sample for a posterior.
    pub sampling: Sampling,
}

impl Options {
    /// Bins that suit these data and this method. A posterior's are finest where precise units
    /// crowd. The NPMLE's are much finer, and equal unless that would take over 1,000.
    pub fn default_bins(&self, estimates: &[f64], standard_errors: &[f64]) -> Result<Bins, Error> {
        Likelihoods::check_measurements(estimates, standard_errors)?;
        Ok(default_bins::choose(&Normal::new(estimates, standard_errors)?, self.purpose()?)?)
    }

    /// Fits the population of [`Likelihoods`] or [`Units`], on the current rayon pool.
    ///
    /// A fit that stops short of convergence is still returned: ask [`Fit::converged`].
    pub fn fit(&self, units: impl Into<Units>) -> Result<Fit, Error> {
        self.fit_with_progress(units, &|_| {})
    }

    /// As [`fit`](Self::fit), calling `progress` after each draw of NUTS.
    pub fn fit_with_progress(
        &self,
        units: impl Into<Units>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Fit, Error> {
        let mut units = units.into();
        let estimate = self.estimate(&mut units.likelihoods, progress)?;
        Ok(Fit::new(units, estimate))
    }

    /// Gives the likelihoods an atom at zero if they need one.
    fn estimate(
        &self,
        likelihoods: &mut Likelihoods,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Estimate, Error> {
        if self.wants_npmle()? {
            let npmle =
                likelihoods.npmle(&NpmleOptions { engine: self.engine, ..Default::default() })?;
            return Ok(Estimate::Npmle(npmle, self.engine));
        }
        if let Some((family, bins)) = likelihoods.origin()
            && self.wants_null()
            && family.link() == Link::Linear
            && bins.null().is_none()
            && let Some(bins) = bins.with_null()
        {
            *likelihoods = likelihoods.on(bins)?;
        }
        let Self { method, sampling, .. } = *self;
        let prior = self.prior.unwrap_or(Prior::Auto).checked()?;
        let job =
            Job { prior, method, sampling, share: 1.0, worth: 1.0, may_give_up: false, progress };
        let flat = || Posterior::find(likelihoods, &Job { prior: Prior::Dirichlet(1.0), ..job });
        let posterior = match prior {
            Prior::Auto if likelihoods.origin().is_none() => flat()?,
            Prior::Auto if likelihoods.units() > MANY_UNITS && method != Method::Laplace => {
                let first = Posterior::find(likelihoods, &Job { may_give_up: true, ..job })?;
                if first.was_first_try && !first.converged() { flat()? } else { first }
            }
            _ => Posterior::find(likelihoods, &job)?,
        };
        Ok(Estimate::Posterior(Box::new(posterior)))
    }

    pub(super) fn purpose(&self) -> Result<Purpose, Error> {
        Ok(if self.wants_npmle()? { Purpose::Npmle } else { Purpose::Posterior })
    }

    pub(super) fn wants_null(&self) -> bool {
        let is_default = self.prior.is_none_or(|prior| prior == Prior::Auto);
        self.null == Null::Auto && is_default && self.wants_npmle() == Ok(false)
    }

    fn wants_npmle(&self) -> Result<bool, Error> {
        match (self.method, self.engine) {
            (Method::Npmle, _) | (Method::Auto, Engine::Core) => Ok(true),
            (_, Engine::Host) => Ok(false),
            (method, Engine::Core) => Err(Error::CoreEngine(method)),
        }
    }
}

/// Whether some true values may be exactly zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Null {
    /// They may, if zero lies within the bins. The data decide how many are.
    #[default]
    Auto,
    /// None is.
    None,
}

/// How to fit the population.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// [`Laplace`](Self::Laplace) if it passes its importance check, else [`Nuts`](Self::Nuts).
    #[default]
    Auto,
    /// The single most likely population, with no error bars.
    Npmle,
    /// The posterior, by importance sampling around its mode.
    Laplace,
    /// The posterior, by the No-U-Turn sampler.
    Nuts,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Npmle => "npmle",
            Self::Laplace => "laplace",
            Self::Nuts => "nuts",
        })
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        [Self::Auto, Self::Npmle, Self::Laplace, Self::Nuts]
            .into_iter()
            .find(|method| text.trim().eq_ignore_ascii_case(&method.to_string()))
            .ok_or_else(|| Error::UnknownMethod(text.into()))
    }
}

/// What is believed of the population's weights before the data. As text it is
/// `auto`, `dirichlet:ALPHA` or `gp`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prior {
    /// Each [`Shape`](super::Shape), weighed by the data. It is the flat Dirichlet for a matrix,
    /// whose columns need have no order, and for over 10,000 units on which a smooth shape
    /// without nulls does not converge at the first try.
    Auto,
    /// As if each bin had held this many units already. 1 is flat; well below 1 expects spikes.
    Dirichlet(f64),
    /// Log weights that are smooth from bin to bin, to a degree learnt from the data.
    GaussianProcess,
}

impl Prior {
    /// The limits of the Dirichlet's alpha.
    pub const ALPHA: RangeInclusive<f64> = 1e-6..=1e9;

    fn checked(self) -> Result<Self, Error> {
        match self {
            Self::Dirichlet(alpha) if !Self::ALPHA.contains(&alpha) => Err(Error::Alpha(alpha)),
            _ => Ok(self),
        }
    }
}

impl fmt::Display for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dirichlet(alpha) => f.pad(&format!("dirichlet:{alpha}")),
            Self::Auto => f.pad("auto"),
            Self::GaussianProcess => f.pad("gp"),
        }
    }
}

impl FromStr for Prior {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let prior = match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "gp" => Some(Self::GaussianProcess),
            "dirichlet" => Some(Self::Dirichlet(1.0)),
            other => other
                .strip_prefix("dirichlet:")
                .and_then(|alpha| alpha.trim().parse().ok())
                .map(Self::Dirichlet),
        };
        prior.ok_or_else(|| Error::UnknownPrior(text.into()))?.checked()
    }
}

impl Serialize for Prior {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
