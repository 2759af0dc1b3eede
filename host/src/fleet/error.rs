//! Why a fleet has no answer.

use super::{Fleet, TableError};
use crate::{deconvolve, mixture};

/// Why a fleet has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error("the readings are not all labelled with their devices and specimens")]
    NoLabels,
    #[error("device {0:?} is listed twice: give one row for each device")]
    Repeated(String),
    #[error("device {id:?}: {problem}")]
    Device { id: String, problem: &'static str },
    #[error("no device has two uncensored readings, so nothing shows the scatter")]
    NoRepeats,
    #[error("every device's readings are identical: give the display's step")]
    Identical,
    #[error(
        "the capture holds no frame that can be read: {damaged} stretches are damaged, and \
         {later_version} frames come from a later version of bayeslet"
    )]
    NoFrames { damaged: u64, later_version: u64 },
    #[error(
        "{linear} series of frames are on the linear scale and {log} on the log scale: their \
         sigmas are in different units, so analyse each scale by itself"
    )]
    MixedScales { linear: usize, log: usize },
    #[error("the display step must be above zero, not {0}")]
    Resolution(f64),
    #[error("the limit must be above zero, not {0}")]
    Limit(f64),
    #[error("the level must lie between 0 and 1, not {0}")]
    Level(f64),
    #[error(
        "the fleet is too small to learn a prior from: that takes {least} devices with two \
         readings or more, and it has {0}",
        least = Fleet::FEWEST_FOR_PRIOR
    )]
    TooSmall(usize),
    #[error(transparent)]
    Prior(#[from] TableError),
    #[error(transparent)]
    Fit(#[from] deconvolve::Error),
}

impl From<mixture::Error> for Error {
    fn from(error: mixture::Error) -> Self {
        Self::Fit(error.into())
    }
}
