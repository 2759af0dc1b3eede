//! Why a mixture problem is refused.

use super::{Bins, Likelihoods};

/// Bad input. Rows and columns are counted from 0 in the fields, and from 1 in the messages.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error("there are {count} bins; the number must be from 1 to {}", Bins::LIMIT)]
    BinCount { count: usize },
    #[error("the edges of the bins must be finite and increasing, and edge {} is not", edge + 1)]
    BinEdge { edge: usize },
    #[error("there are no units")]
    NoUnits,
    #[error("there are {count} units; the limit is {}", Likelihoods::UNIT_LIMIT)]
    TooManyUnits { count: usize },
    #[error("there are {found} {what}, where {expected} are needed")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("row {}: the estimate {value} is not a finite number", row + 1)]
    Estimate { row: usize, value: f64 },
    #[error("row {}: the standard error {value} is not a positive, finite number", row + 1)]
    StandardError { row: usize, value: f64 },
    #[error(
        "row {}: the estimate or its standard error is too far out of scale with the bins",
        row + 1
    )]
    OutOfScale { row: usize },
    #[error(
        "row {}, column {}: the likelihood {value} is negative or not finite",
        row + 1,
        column + 1
    )]
    Likelihood { row: usize, column: usize, value: f64 },
    #[error("row {}: every likelihood is zero, so no population can explain it", row + 1)]
    ZeroRow { row: usize },
    #[error("row {}: the weight {value} is negative or not finite", row + 1)]
    Weight { row: usize, value: f64 },
    #[error("the weights of the rows must have a positive, finite sum")]
    WeightSum,
    #[error("the weights of the bins must be finite, not negative, and not all zero")]
    Population,
    #[error("the level {level} is not between 0 and 1")]
    Level { level: f64 },
    #[error("this needs estimates with standard errors, not a matrix of likelihoods")]
    NeedsMeasurements,
    #[error("row {}: {problem}", row + 1)]
    Unit { row: usize, problem: &'static str },
    #[error("the bins must lie from {low} to {high}, where the true values do")]
    BinRange { low: f64, high: f64 },
    #[error(
        "{units} units on {bins} bins make more than the {} likelihoods that can be held: use fewer bins",
        Likelihoods::CELL_LIMIT
    )]
    TooManyCells { units: usize, bins: usize },
    #[error("no unit has two readings, so nothing shows the scatter")]
    NoRepeats,
    #[error("every unit's readings are identical, so nothing shows the scatter")]
    Identical,
    #[error("no unit says anything of its true value")]
    NoInformation,
}

impl Error {
    /// The row at fault, if it is one. The message then begins with `row N`.
    pub fn row(&self) -> Option<usize> {
        match *self {
            Self::Estimate { row, .. }
            | Self::StandardError { row, .. }
            | Self::OutOfScale { row }
            | Self::Likelihood { row, .. }
            | Self::ZeroRow { row }
            | Self::Weight { row, .. }
            | Self::Unit { row, .. } => Some(row),
            _ => None,
        }
    }
}
