//! Why a sample has no answer.

use bayeslet_core::precision::Error as CoreError;

use crate::mcmc;

/// Why a sample has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data or the priors allow no posterior, for the core's reason.
    #[error(transparent)]
    Model(#[from] CoreError),
    /// One reading was refused.
    #[error("reading {}, {value}: {cause}", index + 1)]
    Reading {
        /// Its place in the sample, from zero.
        index: usize,
        /// Its number.
        value: f64,
        /// What is wrong with it.
        cause: CoreError,
    },
    /// The readings are too large or too small.
    #[error("readings must be from 1e-30 to 1e30 in size, not {0:e}: change their unit")]
    Magnitude(f64),
    /// The groups do not label each reading once.
    #[error("there are {readings} readings and {labels} group labels")]
    Labels {
        /// How many readings there are.
        readings: usize,
        /// How many labels there are.
        labels: usize,
    },
    /// No specimen or run has two uncensored readings.
    #[error("no specimen or run has two readings, so nothing shows the repeatability")]
    NoRepeats,
    /// The core has no term for censored readings within specimens or runs.
    #[error("the core takes censored readings only as repeats of one quantity")]
    CensoredGroups,
    /// The options do not go together, or not with this design.
    #[error("{0}")]
    Options(&'static str),
    /// NUTS could not run.
    #[error(transparent)]
    Sampler(#[from] mcmc::Error),
}

impl Error {
    /// Whether the posterior exists, and only the `f32` core cannot compute it.
    pub(super) fn is_limit_of_core(&self) -> bool {
        use CoreError::{BeyondF32, NoRoom, StepTooCoarse, UnsupportedPrior};
        matches!(
            self,
            Self::CensoredGroups
                | Self::Model(BeyondF32 | NoRoom | StepTooCoarse | UnsupportedPrior)
        )
    }
}
