//! Status codes, and their messages.

use bayeslet_core::{mixture, precision, wire};
use core::ffi::c_char;

/// Success, or why a call was refused. `bayeslet_message` puts it in words.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum BayesletStatus {
    /// Success.
    Ok = 0,
    /// A pointer is null.
    NullPointer = 1,
    /// A state has not been through its `_init` or `_restore` function.
    NotInitialised = 2,
    /// A constant is unknown, an array is impossible, or a state is merged with itself.
    InvalidArgument = 3,
    /// A value is NaN or infinite.
    NotFinite = 16,
    /// A value is zero or negative, on the log scale.
    NotPositive = 17,
    /// A difference or an answer is too large or too small for f32.
    OutOfRange = 18,
    /// The count has reached UINT32_MAX.
    CountFull = 19,
    /// There is no room for another censoring limit or run size.
    NoRoom = 20,
    /// The summaries differ in scale or in display step.
    Mismatch = 21,
    /// The display step is not a positive number.
    InvalidStep = 22,
    /// The prior's parameters are impossible.
    InvalidPrior = 23,
    /// This kind of data does not take this prior on mu.
    UnsupportedPrior = 24,
    /// The explicit grid is impossible.
    InvalidGrid = 25,
    /// A probability is not between 0 and 0.9999.
    InvalidLevel = 26,
    /// The limit is not a positive number.
    InvalidLimit = 27,
    /// The readings are too few to bound sigma.
    TooFewReadings = 28,
    /// There are fewer than two runs.
    TooFewRuns = 29,
    /// The readings are identical, and no display step was given.
    IdenticalReadings = 30,
    /// Too few readings are uncensored to bound the answer.
    AllCensored = 31,
    /// The step is so coarse that pooled readings have lost what sigma depends on.
    StepTooCoarse = 32,
    /// The log density is too large for f32 to resolve the posterior.
    BeyondF32 = 33,
    /// The question is about mu, and each specimen has its own.
    NoCommonMean = 34,
    /// The question is about mu or future readings of runs, which need the within-lab posterior.
    NeedsWithinLab = 35,
    /// The question is about the CV, and mu may be zero or less.
    NoCv = 36,
    /// A specimen or a run has a censored reading.
    CensoredInGroup = 37,
    /// A self-test's floor, rails or greatest number of readings are impossible.
    InvalidTest = 38,
    /// The bins' edges are not finite and increasing, or their number is not 1 to 65,535.
    InvalidBins = 64,
    /// There are no units.
    NoUnits = 65,
    /// Slices that belong together differ in length.
    LengthMismatch = 66,
    /// A unit's estimate is not finite.
    InvalidEstimate = 67,
    /// A unit's standard error is not positive and finite.
    InvalidStandardError = 68,
    /// A unit's standard error is beyond 1e15 times the bin width, either way, or its estimate is
    /// as many standard errors from the bins.
    OutOfScale = 69,
    /// One of a unit's likelihoods is negative or not finite, or their log scale is beyond 1e30.
    InvalidLikelihood = 70,
    /// All of a unit's likelihoods are zero.
    ZeroRow = 71,
    /// A unit's weight is negative or not finite.
    InvalidWeight = 72,
    /// The units' weights are all zero, or their sum overflows.
    InvalidWeightSum = 73,
    /// A population's weights or SDs are negative or not finite, or its weights are all zero.
    InvalidPopulation = 74,
    /// The level of an interval is not between 0 and 1.
    InvalidShrinkLevel = 75,
    /// The tolerance is negative or not finite, or no iterations are allowed.
    InvalidSettings = 76,
    /// The solver's memory is too small for the bins.
    WorkspaceTooSmall = 77,
    /// The solver has not been started on data of this shape.
    NotStarted = 78,
    /// The streams are on different bins.
    OtherBins = 79,
    /// A stream would hold more than 16,777,216 units.
    StreamFull = 80,
    /// The buffer is too small for the record.
    BufferTooSmall = 96,
    /// The bytes end before the record does.
    Truncated = 97,
    /// The checksum is wrong, or the bytes are no record at all, such as erased flash.
    Corrupt = 98,
    /// The record is whole, and of a later version of the format.
    LaterVersion = 99,
    /// The record is whole, and holds another kind of value.
    WrongKind = 100,
    /// The values are impossible, or more than this type has room for.
    InvalidRecord = 101,
}

pub type Result<T = ()> = core::result::Result<T, BayesletStatus>;

impl BayesletStatus {
    #[inline(always)]
    pub fn of(work: impl FnOnce() -> Result) -> Self {
        work().err().unwrap_or(Self::Ok)
    }
}

type Messages = &'static [(BayesletStatus, &'static str)];

const OWN: Messages = &[
    (BayesletStatus::Ok, "success"),
    (BayesletStatus::NullPointer, "a pointer is null"),
    (BayesletStatus::NotInitialised, "a state has not been initialised"),
    (
        BayesletStatus::InvalidArgument,
        "an unknown constant, an impossible array, or a merge with itself",
    ),
];

/// Pairs each of the core's errors with a status, which takes over its message.
macro_rules! causes {
    ($table:ident, $error:ty, $words:ident, { $($variant:ident $(($unit:literal))? => $status:ident,)* }) => {
        impl From<$error> for BayesletStatus {
            fn from(error: $error) -> Self {
                type Error = $error;
                match error { $(Error::$variant { .. } => Self::$status,)* }
            }
        }

        const $table: Messages = &[$((BayesletStatus::$status, <$error>::$variant$(($unit))?.$words()),)*];
    };
}

causes!(PRECISION, precision::Error, message, {
    NotFinite => NotFinite,
    NotPositive => NotPositive,
    OutOfRange => OutOfRange,
    CountFull => CountFull,
    NoRoom => NoRoom,
    Mismatch => Mismatch,
    InvalidStep => InvalidStep,
    InvalidPrior => InvalidPrior,
    UnsupportedPrior => UnsupportedPrior,
    InvalidGrid => InvalidGrid,
    InvalidLevel => InvalidLevel,
    InvalidLimit => InvalidLimit,
    TooFewReadings => TooFewReadings,
    TooFewRuns => TooFewRuns,
    IdenticalReadings => IdenticalReadings,
    AllCensored => AllCensored,
    StepTooCoarse => StepTooCoarse,
    BeyondF32 => BeyondF32,
    NoCommonMean => NoCommonMean,
    NeedsWithinLab => NeedsWithinLab,
    NoCv => NoCv,
    CensoredInGroup => CensoredInGroup,
    InvalidTest => InvalidTest,
});

causes!(MIXTURE, mixture::Error, cause, {
    Bins => InvalidBins,
    NoUnits => NoUnits,
    Length => LengthMismatch,
    Estimate(0) => InvalidEstimate,
    StandardError(0) => InvalidStandardError,
    OutOfScale(0) => OutOfScale,
    Likelihood(0) => InvalidLikelihood,
    ZeroRow(0) => ZeroRow,
    Weight(0) => InvalidWeight,
    WeightSum => InvalidWeightSum,
    Population => InvalidPopulation,
    Level => InvalidShrinkLevel,
    Settings => InvalidSettings,
    Memory => WorkspaceTooSmall,
    NotStarted => NotStarted,
    OtherBins => OtherBins,
    StreamFull => StreamFull,
});

causes!(WIRE, wire::Error, message, {
    NoRoom => BufferTooSmall,
    Truncated => Truncated,
    Corrupt => Corrupt,
    LaterVersion => LaterVersion,
    WrongKind => WrongKind,
    Invalid => InvalidRecord,
});

/// Writes each status as a byte, then its message and a zero. Returns the length of the whole.
const fn pack(packed: &mut [u8]) -> usize {
    let (mut tables, mut length): (&[Messages], _) = (&[OWN, PRECISION, MIXTURE, WIRE], 0);
    while let &[mut table, ref later_tables @ ..] = tables {
        while let [(status, message), later @ ..] = table {
            if let Some((_, [code, rest @ ..])) = packed.split_at_mut_checked(length) {
                *code = *status as u8;
                rest.split_at_mut(message.len()).0.copy_from_slice(message.as_bytes());
            }
            length += message.len() + 2;
            table = later;
        }
        tables = later_tables;
    }
    length
}

/// The core's messages, ended with zeros at compile time.
static PACKED: [u8; pack(&mut [])] = {
    let mut packed = [0; pack(&mut [])];
    pack(&mut packed);
    packed
};

/// A status in plain words, as a constant string.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_message(status: i32) -> *const c_char {
    let mut rest = PACKED.as_slice();
    while let [code, message @ ..] = rest {
        if i32::from(*code) == status {
            return message.as_ptr().cast();
        }
        let end = message.iter().position(|&byte| byte == 0);
        rest = end.and_then(|end| message.get(end + 1..)).unwrap_or_default();
    }
    c"an unknown status".as_ptr()
}
