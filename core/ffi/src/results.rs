//! The answers about precision, as C structs. A figure that is absent is zero.

use crate::model::BayesletValue;
use bayeslet_core::precision::{Assessment, Conflict, Doubts, Readings, Report, Summary, Verdict};

/// A posterior's median, central interval and mean.
#[repr(C)]
#[derive(Default)]
pub struct BayesletSummary {
    pub median: f32,
    pub lower: f32,
    pub upper: f32,
    mean: f32,
    /// A posterior from very few readings has no mean.
    has_mean: bool,
}

impl From<Summary> for BayesletSummary {
    fn from(Summary { mean, median, lower, upper }: Summary) -> Self {
        Self { median, lower, upper, mean: mean.unwrap_or(0.0), has_mean: mean.is_some() }
    }
}

/// What a device says of itself.
#[repr(C)]
pub struct BayesletReport {
    /// How many readings there are.
    count: u32,
    /// The probability in each interval.
    pub level: f32,
    /// The SD of one reading, on the model's scale.
    pub sigma: BayesletSummary,
    /// The mean, on the model's scale.
    pub mu: BayesletSummary,
    /// The next reading before rounding, in the readings' unit.
    next: BayesletSummary,
    /// Specimens have no common mean, and so no next reading.
    pub has_mu: bool,
    has_next: bool,
}

impl BayesletReport {
    pub fn new(report: &Report, level: f32) -> Self {
        let or_zeros = |summary: Option<Summary>| summary.map(Into::into).unwrap_or_default();
        Self {
            count: report.count,
            level,
            sigma: report.sigma.into(),
            mu: or_zeros(report.mu),
            next: or_zeros(report.next),
            has_mu: report.mu.is_some(),
            has_next: report.next.is_some(),
        }
    }
}

/// Mu and the next reading, less an origin. On the log scale these are differences of logarithms.
#[repr(C)]
pub struct BayesletOffsets {
    /// A value near the readings, in their unit.
    pub origin: BayesletValue,
    pub mu: BayesletSummary,
    pub next: BayesletSummary,
}

/// The classical figures, on the model's scale.
#[repr(C)]
pub struct BayesletStatistics {
    count: u32,
    mean: BayesletValue,
    /// With divisor n - 1.
    sd: f32,
    has_mean: bool,
    has_sd: bool,
}

impl From<&Readings> for BayesletStatistics {
    fn from(readings: &Readings) -> Self {
        let (mean, sd) = (readings.mean(), readings.sd());
        Self {
            count: readings.count(),
            mean: mean.map(Into::into).unwrap_or_default(),
            sd: sd.unwrap_or(0.0),
            has_mean: mean.is_some(),
            has_sd: sd.is_some(),
        }
    }
}

/// The answer to "does it meet the limit?".
#[repr(u32)]
pub enum BayesletVerdict {
    Undecided,
    Pass,
    Fail,
}

impl From<Verdict> for BayesletVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Fail,
            Verdict::Undecided => Self::Undecided,
        }
    }
}

/// A verdict, and what it rests on.
#[repr(C)]
pub struct BayesletAssessment {
    verdict: BayesletVerdict,
    /// The probability that the limit is met.
    probability: f32,
    /// How many more readings give an even chance of a verdict; 0 if there is one, or over a million.
    more_readings: u32,
}

impl From<Assessment> for BayesletAssessment {
    fn from(Assessment { verdict, probability, more_readings }: Assessment) -> Self {
        Self { verdict: verdict.into(), probability, more_readings: more_readings.unwrap_or(0) }
    }
}

/// A range of readings.
#[repr(C)]
pub struct BayesletRange {
    pub low: BayesletValue,
    pub high: BayesletValue,
}

/// One possible device, and a reading that it might give.
#[repr(C)]
pub struct BayesletDraw {
    pub mu: BayesletValue,
    pub sigma: f32,
    pub reading: BayesletValue,
}

/// Which priors the readings contradict.
#[repr(C)]
pub struct BayesletConflict {
    mu: bool,
    sigma: bool,
}

impl From<Conflict> for BayesletConflict {
    fn from(Conflict { mu, sigma }: Conflict) -> Self {
        Self { mu, sigma }
    }
}

/// Reasons to doubt that the readings are independent draws from one normal.
#[repr(C)]
pub struct BayesletDoubts {
    /// A reading lies too far from the others. It is not dropped.
    has_outlier: bool,
    /// The readings follow a trend, or wander for as long as they were watched.
    drift: bool,
    /// No step was given, and the readings take only a few values.
    coarse_resolution: bool,
    outlier: BayesletValue,
    /// With a coarse resolution, about how far apart those values are.
    spacing: f32,
    /// Neighbours are alike, as behind a filter. The posterior allows for that.
    correlated: bool,
    /// All the readings are the same, as those of a dead input would be.
    constant: bool,
}

impl From<Doubts> for BayesletDoubts {
    fn from(
        Doubts { outlier, drift, coarse_resolution, correlated, constant, .. }: Doubts,
    ) -> Self {
        Self {
            has_outlier: outlier.is_some(),
            drift,
            correlated,
            constant,
            coarse_resolution: coarse_resolution.is_some(),
            outlier: outlier.map(Into::into).unwrap_or_default(),
            spacing: coarse_resolution.unwrap_or(0.0),
        }
    }
}
