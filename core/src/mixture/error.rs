//! Why a mixture problem is refused.

use core::fmt;

/// Bad input. Units are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Error {
    /// The bins' edges are not finite and increasing, or their number is not 1 to 65,535.
    Bins,
    /// There are no units.
    NoUnits,
    /// Slices that belong together differ in length.
    Length,
    /// This unit's estimate is not finite.
    Estimate(usize),
    /// This unit's standard error is not positive and finite.
    StandardError(usize),
    /// This unit's standard error is beyond 10¹⁵ times the bin width, either way, or its estimate
    /// is as many standard errors from the bins.
    OutOfScale(usize),
    /// One of this unit's likelihoods is negative or not finite, or their log scale is beyond 10³⁰.
    Likelihood(usize),
    /// All of this unit's likelihoods are zero.
    ZeroRow(usize),
    /// This unit's weight is negative or not finite.
    Weight(usize),
    /// The units' weights are all zero, or their sum overflows.
    WeightSum,
    /// A population's weights or SDs are negative or not finite, or its weights are all zero.
    Population,
    /// The level of an interval is not between 0 and 1.
    Level,
    /// The tolerance is negative or not finite, or no iterations are allowed.
    Settings,
    /// The solver's memory is too small for the bins.
    Memory,
    /// The solver has not been started on data of this shape.
    NotStarted,
    /// The streams are on different bins.
    OtherBins,
    /// A stream would hold more than 16,777,216 units.
    StreamFull,
}

impl Error {
    /// The cause, in words.
    pub const fn cause(self) -> &'static str {
        match self {
            Self::Bins => "the bins need finite, increasing edges and a count from 1 to 65535",
            Self::NoUnits => "there are no units",
            Self::Length => "the lengths of the inputs do not match",
            Self::Estimate(_) => "an estimate is not finite",
            Self::StandardError(_) => "a standard error is not positive and finite",
            Self::OutOfScale(_) => "an estimate or a standard error is out of scale with the bins",
            Self::Likelihood(_) => "a likelihood is negative or not finite",
            Self::ZeroRow(_) => "all likelihoods of a unit are zero",
            Self::Weight(_) => "a unit's weight is negative or not finite",
            Self::WeightSum => "the units' weights need a positive, finite sum",
            Self::Population => "the population's weights or SDs are impossible",
            Self::Level => "the level is not between 0 and 1",
            Self::Settings => "the tolerance or the limit on iterations is impossible",
            Self::Memory => "the solver's memory is too small",
            Self::NotStarted => "the solver has not been started on these data",
            Self::OtherBins => "the streams are on different bins",
            Self::StreamFull => "a stream holds at most 16777216 units",
        }
    }

    /// The unit at fault, if it is one.
    pub const fn unit(self) -> Option<usize> {
        match self {
            Self::Estimate(unit)
            | Self::StandardError(unit)
            | Self::OutOfScale(unit)
            | Self::Likelihood(unit)
            | Self::ZeroRow(unit)
            | Self::Weight(unit) => Some(unit),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.cause())?;
        self.unit().map_or(Ok(()), |unit| write!(f, " (at index {unit})"))
    }
}

impl core::error::Error for Error {}
