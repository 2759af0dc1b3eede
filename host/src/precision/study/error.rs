//! Why a study has no answer.

use super::design::MOST_FACTORS;
use super::gauge::MOST_OPERATORS;
use crate::{input, precision};

/// Why a study has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The readings or the options allow no posterior.
    #[error(transparent)]
    Precision(#[from] precision::Error),
    /// A label that is no part of the design explains the scatter.
    #[error("the column {name:?} was not named, but it explains {:.0}% of the scatter that it divides", 100.0 * share)]
    Forgotten {
        /// The label's name.
        name: String,
        /// The share of that variance which it explains.
        share: f64,
        /// How many of the design's factors seem to lie outside it.
        depth: usize,
    },
    /// A factor has one level.
    #[error("{0:?} is the same in every row, so its effect cannot be estimated")]
    OneLevel(String),
    /// A factor does not divide the levels of another.
    #[error("each {outer:?} has only one {inner:?}, so the design cannot separate the two")]
    Inseparable {
        /// The factor that is not divided.
        outer: String,
        /// The one that fails to divide it.
        inner: String,
    },
    /// No level of the innermost factor has two readings.
    #[error(
        "each {0:?} has only one reading, so the design cannot separate it from the repeatability"
    )]
    NoReplicates(String),
    /// Operators do not share enough parts.
    #[error(
        "the design cannot separate {part:?}, {operator:?} and their interaction: too few parts \
         were measured by more than one operator"
    )]
    NotCrossed {
        /// The name of the parts' factor.
        part: String,
        /// That of the operators'.
        operator: String,
    },
    /// The design is larger than the limits.
    #[error(
        "a study takes at most {MOST_FACTORS} factors, and a gauge study {MOST_OPERATORS} operators"
    )]
    TooLarge,
    /// Readings known by a bound, in a design with several factors.
    #[error("readings known only by a bound can be analysed with one factor, not with several")]
    Censored,
    /// The rounding hides the scatter, in a design with several factors.
    #[error(
        "the display step is over twice the scatter of replicates, too coarse to take out of a \
         design with several factors"
    )]
    CoarseStep,
    /// Replicates are identical, in a design with several factors.
    #[error("replicates never differ, so the display is too coarse to show the repeatability")]
    NoScatter,
    /// The options do not go together, or not with this design.
    #[error("{0}")]
    Options(&'static str),
}

/// Why a table holds no study, or no claims.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The table could not be read.
    #[error(transparent)]
    Input(#[from] input::Error),
    /// Rows of n, mean and SD stand for too many readings.
    #[error("the column n adds up to more than {} readings", input::MAX_ROWS)]
    TooManyReadings,
    /// Columns side by side differ in unit.
    #[error("the columns of readings are in {0:?} and in {1:?}, so they cannot be one study")]
    MixedUnits(String, String),
    /// A table of claims has no column that is known.
    #[error(
        "no column holds claims: name them limit, limit_cv, within_lab_limit, within_lab_limit_cv, \
         reproducibility_limit or reproducibility_limit_cv"
    )]
    NoClaims,
    /// A column of SDs is in percent.
    #[error("the claims in {0:?} could be SDs or CVs: end the name in _cv, or leave out the %")]
    SdInPercent(String),
    /// One quantity of one group has two claims.
    #[error("line {0} gives a second claim on the same quantity of its group")]
    SecondClaim(u64),
    /// A claim is for a group that the readings do not have.
    #[error("line {line} has claims for {id:?}, and no readings are labelled so")]
    UnknownGroup {
        /// The claim's line.
        line: u64,
        /// Its label.
        id: String,
    },
}
