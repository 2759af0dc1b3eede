//! Why a reading or a question was refused.

/// Why a reading or a question was refused. The state is as it was before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
// A whole word, so that a `Result` is moved by words and not through `memcpy`.
#[repr(u32)]
pub enum Error {
    /// A value is NaN or infinite.
    NotFinite,
    /// A value is zero or negative, on the log scale.
    NotPositive,
    /// A difference or an answer is too large or too small for `f32`.
    OutOfRange,
    /// The count has reached `u32::MAX`.
    CountFull,
    /// There is no room for another censoring limit or run size.
    NoRoom,
    /// The summaries differ in scale or in display step.
    Mismatch,
    /// The display step is not a positive number.
    InvalidStep,
    /// The prior's parameters are impossible.
    InvalidPrior,
    /// This kind of data does not take this prior on mu.
    UnsupportedPrior,
    /// The explicit grid is impossible.
    InvalidGrid,
    /// A probability is not between 0 and 0.9999.
    InvalidLevel,
    /// The limit is not a positive number.
    InvalidLimit,
    /// The readings are too few to bound sigma.
    TooFewReadings,
    /// There are fewer than two runs.
    TooFewRuns,
    /// The readings are identical, and no display step was given.
    IdenticalReadings,
    /// Too few readings are uncensored to bound the answer.
    AllCensored,
    /// The step is so coarse that pooled readings have lost what sigma depends on.
    StepTooCoarse,
    /// The log density is too large for `f32` to resolve the posterior.
    BeyondF32,
    /// The question is about mu, and each specimen has its own.
    NoCommonMean,
    /// The question is about mu or future readings of runs, which need the within-lab posterior.
    NeedsWithinLab,
    /// The question is about the CV, and mu may be zero or less.
    NoCv,
    /// A specimen or a run has a censored reading.
    CensoredInGroup,
    /// A self-test's floor, rails or greatest number of readings are impossible.
    InvalidTest,
}

impl Error {
    /// The cause, in plain words.
    pub const fn message(self) -> &'static str {
        match self {
            Self::NotFinite => "a value is not a finite number",
            Self::NotPositive => "the log scale needs values above zero",
            Self::OutOfRange => "the values or the prior are out of the range of f32",
            Self::CountFull => "the summary holds as many readings as it can count",
            Self::NoRoom => "there is no room for another censoring limit or run size",
            Self::Mismatch => "the summaries differ in scale or in display step",
            Self::InvalidStep => "the display step must be above zero",
            Self::InvalidPrior => "the prior's parameters are impossible",
            Self::UnsupportedPrior => "this kind of data does not take this prior on mu",
            Self::InvalidGrid => "a grid needs rising ends, two points, sigma above zero, and room",
            Self::InvalidLevel => "a level must be above 0 and at most 0.9999",
            Self::InvalidLimit => "the limit must be above zero",
            Self::TooFewReadings => "too few readings: sigma needs two repeats, or one and a prior",
            Self::TooFewRuns => "too few runs: the between-run SD needs at least two",
            Self::IdenticalReadings => "the readings are identical: give the display's step",
            Self::AllCensored => "too many readings are censored to bound the answer",
            Self::StepTooCoarse => "the display step is too coarse for this kind of summary",
            Self::BeyondF32 => {
                "f32 cannot resolve this posterior: too many readings, or a far prior"
            }
            Self::NoCommonMean => "the specimens have no common mean",
            Self::NeedsWithinLab => {
                "for runs, ask the within-lab posterior about mu and future readings"
            }
            Self::CensoredInGroup => "specimens and runs take no censored readings",
            Self::InvalidTest => {
                "a self-test needs a floor under its limit, rising rails, and 1 to 100,000 readings"
            }
            Self::NoCv => "the CV means nothing here: there is no one mean clearly above zero",
        }
    }
}

impl core::fmt::Display for Error {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(self.message())
    }
}

impl core::error::Error for Error {}

/// Passes on a value that is finite and above zero.
pub(super) fn positive(value: f32, otherwise: Error) -> Result<f32, Error> {
    // Such floats have the bit patterns from 1 to that of `MAX`; comparing them so is a quarter the code.
    if (1..=f32::MAX.to_bits()).contains(&value.to_bits()) { Ok(value) } else { Err(otherwise) }
}

/// Passes on a finite answer.
pub(super) fn in_range(value: f32) -> Result<f32, Error> {
    if value.is_finite() { Ok(value) } else { Err(Error::OutOfRange) }
}

/// Passes on a probability that the grid's tails reach far enough to resolve.
pub(super) fn valid_level(level: f32) -> Result<f32, Error> {
    if level > 0.0 && level <= 0.9999 { Ok(level) } else { Err(Error::InvalidLevel) }
}
