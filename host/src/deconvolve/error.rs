//! Why a deconvolution is refused.

use super::{Method, Posterior, Prior};
use crate::mixture::Link;
use crate::{mcmc, mixture};

/// Bad input, or options that do not go together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data or the bins are bad.
    #[error(transparent)]
    Mixture(#[from] mixture::Error),
    /// The sampler refused its settings, or failed.
    #[error(transparent)]
    Sampler(#[from] mcmc::Error),
    /// The text names no method.
    #[error("'{0}' is not a method; use auto, npmle, laplace or nuts")]
    UnknownMethod(String),
    /// The text names no prior.
    #[error("'{0}' is not a prior; use auto, gp, or dirichlet:ALPHA such as dirichlet:1")]
    UnknownPrior(String),
    /// The Dirichlet's alpha is outside its limits.
    #[error(
        "the Dirichlet's alpha must be from {min:e} to {max:e}, not {0}",
        min = Prior::ALPHA.start(),
        max = Prior::ALPHA.end()
    )]
    Alpha(f64),
    /// The core engine was asked for a posterior.
    #[error("the core engine computes only the NPMLE, not {0}")]
    CoreEngine(Method),
    /// There are too many bins for a posterior.
    #[error("a posterior takes at most {max} bins, not {0}: use fewer, or the method npmle", max = Posterior::MAX_BINS)]
    TooManyBins(usize),
    /// The Laplace approximation was asked for, and there is none.
    #[error("the posterior has no single peak for a Laplace approximation: use the method nuts")]
    NoPeak,
    /// A range's ends are in the wrong order, or not numbers.
    #[error("a range must run from low to high, not from {0} to {1}")]
    Range(f64, f64),
    /// New units are not of the kind that a saved population was fitted to.
    #[error("the population is of {}, and these units are {}", kind(*saved), kind(*data))]
    OtherScale {
        /// The population's scale.
        saved: Link,
        /// The units'.
        data: Link,
    },
    /// The units to score were not laid on the saved population's bins.
    #[error("the units do not lie on the bins of the saved population")]
    OtherBins,
    /// A population cannot be given to a device, for this reason.
    #[error("the population can be saved only as JSON, since {0}")]
    NotForDevice(&'static str),
}

fn kind(link: Link) -> &'static str {
    match link {
        Link::Linear => "estimates on the linear scale",
        Link::Log => "rates, or estimates on the log scale",
        Link::Logit => "proportions",
    }
}

pub(super) fn check_level(level: f64) -> Result<(), Error> {
    if level > 0.0 && level < 1.0 { Ok(()) } else { Err(mixture::Error::Level { level }.into()) }
}
