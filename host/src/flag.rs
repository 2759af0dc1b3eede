//! Reasons to doubt an answer.

use serde::Serialize;

/// A reason to doubt an answer, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flag {
    /// What is in doubt.
    pub kind: FlagKind,
    /// What was seen and what to do, in plain words.
    pub message: String,
}

impl Flag {
    pub(crate) fn new(kind: FlagKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

/// What a [`Flag`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FlagKind {
    /// A reading lies too far from the others for a normal distribution.
    Outlier,
    /// The readings follow a trend, or wander.
    Drift,
    /// Neighbouring readings are alike, as behind a filter. The intervals allow for it.
    Correlated,
    /// The scatter changes within the series.
    NoiseChange,
    /// All the readings are the same.
    Constant,
    /// The readings are sorted, so their order says nothing.
    Sorted,
    /// A device sent a failed verdict or an alarm.
    DeviceFault,
    /// The readings take only a few values, and no display step was given.
    CoarseResolution,
    /// The data contradict the prior.
    PriorConflict,
    /// Specimens with only censored readings say nothing about sigma.
    CensoredSpecimens,
    /// Posterior mass lies at the edge of an explicit grid.
    GridEdge,
    /// An explicit grid is too coarse for the posterior.
    CoarseGrid,
    /// Units lie outside the bins.
    OutsideBins,
    /// The prior weighs more than the data.
    PriorDominates,
    /// A solver or a sampler stopped short.
    NotConverged,
    /// The sampler met divergent transitions.
    Divergences,
    /// Empty cells were skipped.
    SkippedCells,
    /// Part of a capture could not be read.
    LostFrames,
    /// Devices were left out of the analysis.
    LeftOut,
    /// A fleet is too small to learn from.
    SmallFleet,
    /// Devices are probably over the limit.
    OverLimit,
    /// Different devices send frames under one ID.
    SharedId,
    /// Lines of the input were not read as data.
    PassedOver,
    /// Standard errors rise with the estimates, so logarithms may suit them better.
    LogScale,
    /// A unit lies far from all the others.
    FarUnit,
    /// A laboratory, a site or a run stands out in mean or in scatter.
    OutlyingGroup,
    /// The scatter depends on the level.
    LevelDependence,
    /// A factor that explains the scatter was pooled on request.
    Pooled,
    /// One group of several has no answer.
    GroupFailed,
}
