//! The answer.

use bayeslet_core::precision as core;
use serde::Serialize;

use super::{Anova, Estimate, Name, NoiseChange, Outlier, Plots, WithoutOutliers};
use crate::mcmc::Diagnostics;
use crate::{Flag, Summary};

/// What the readings say of the device. It serialises to the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// How many readings there are, the censored ones included.
    pub n: usize,
    /// For repeats, how many independent readings would give as good a mean.
    pub effective_n: Option<f64>,
    /// What computed the posterior.
    pub engine: Method,
    /// Why that is not the engine that was asked for, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The SD of one reading, on the model's scale. For runs, the repeatability.
    pub sigma: Summary,
    /// The mean, on the model's scale. Specimens have none in common.
    pub mu: Option<Summary>,
    /// The coefficient of variation in percent, where it means something.
    pub cv: Option<Summary>,
    /// The next reading before rounding, in the readings' unit. For runs, in a new run.
    pub next: Option<Summary>,
    /// The range that holds 95% of all future readings, with 95% probability.
    pub tolerance_range: Option<Range>,
    /// The verdict on the limit, if one was given.
    #[serde(flatten)]
    pub assessment: Option<Assessment>,
    /// For runs, the other SDs.
    #[serde(flatten)]
    pub runs: Option<Components>,
    /// The sample's own mean and SD, by the `f32` core, if no reading is censored.
    pub classical: Option<Classical>,
    /// The readings that lie too far from the others. All of them are counted above.
    pub outliers: Vec<Outlier>,
    /// The answer without them, if there are any.
    pub without_outliers: Option<WithoutOutliers>,
    /// Where the scatter of repeats changes, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise_change: Option<NoiseChange>,
    /// The checks on the draws, if NUTS ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<Diagnostics>,
    /// Reasons to doubt the answer.
    pub flags: Vec<Flag>,
    /// The curves to plot, if they were asked for.
    #[serde(skip)]
    pub plots: Option<Plots>,
    /// Every quantity that the model reports, sigma first. The summaries above are taken from it.
    #[serde(skip)]
    pub estimates: Vec<Estimate>,
}

impl Analysis {
    /// The answer that holds these estimates, of which sigma is the first.
    pub(crate) fn new(n: usize, engine: Method, estimates: Vec<Estimate>) -> Self {
        let find = |name: Name| estimates.iter().find(|estimate| estimate.name == name);
        let innermost = estimates.iter().rfind(|one| matches!(one.name, Name::Between(_)));
        let runs = innermost.zip(find(Name::WithinLab)).map(|(run, within_lab)| Components {
            between_run: run.summary,
            within_lab: within_lab.summary,
            within_lab_cv: within_lab.cv,
            within_lab_assessment: within_lab.assessment,
            anova: None,
        });
        Self {
            n,
            effective_n: None,
            engine,
            reason: None,
            sigma: estimates[0].summary,
            mu: find(Name::Mu).map(|mu| mu.summary),
            cv: estimates[0].cv,
            next: find(Name::Next).map(|next| next.summary),
            tolerance_range: None,
            assessment: estimates[0].assessment,
            runs,
            classical: None,
            outliers: Vec::new(),
            without_outliers: None,
            noise_change: None,
            diagnostics: None,
            flags: Vec::new(),
            plots: None,
            estimates,
        }
    }

    /// The estimate of this name, if the model has it.
    pub fn estimate(&self, name: &Name) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.name == *name)
    }

    /// Gives the outliers and any change in the noise their lines in a file, from their places in the
    /// sample, counted from zero.
    pub fn set_lines(&mut self, line_of: impl Fn(usize) -> u64) {
        self.outliers.iter_mut().for_each(|outlier| outlier.line = line_of(outlier.index));
        self.noise_change.iter_mut().for_each(|change| change.line = line_of(change.reading - 1));
    }

    pub(super) fn has_pass(&self) -> bool {
        self.estimates.iter().any(|estimate| is_pass(estimate.assessment))
    }

    /// Puts the other answer's assessments in the place of those that pass.
    pub(super) fn overrule_passes(&mut self, other: &Self) {
        for estimate in self.estimates.iter_mut().filter(|estimate| is_pass(estimate.assessment)) {
            estimate.assessment = other.estimate(&estimate.name).and_then(|other| other.assessment);
        }
        self.assessment = self.estimates[0].assessment;
        let within_lab = self.estimate(&Name::WithinLab).and_then(|total| total.assessment);
        self.runs.iter_mut().for_each(|runs| runs.within_lab_assessment = within_lab);
    }

    /// False only if NUTS ran and did not converge.
    pub fn converged(&self) -> bool {
        self.diagnostics.is_none_or(|diagnostics| diagnostics.converged())
    }
}

fn is_pass(assessment: Option<Assessment>) -> bool {
    assessment.is_some_and(|assessment| assessment.verdict == Verdict::Pass)
}

/// What computed a posterior.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The device's own `f32` grid.
    Core,
    /// NUTS in `f64`.
    Nuts,
    /// Importance sampling in `f64`, for a study with several factors.
    Importance,
}

/// Two ends, in the readings' unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Range {
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

/// The sample's own figures, on the model's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Classical {
    /// The mean, for repeats of one quantity.
    pub mean: Option<f64>,
    /// The SD; within specimens or runs if there are any.
    pub sd: f64,
    /// The SD's degrees of freedom.
    pub degrees_of_freedom: u32,
}

/// What runs add to the repeatability.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Components {
    /// The SD of the run effect; of nested factors, the innermost.
    pub between_run: Summary,
    /// The SD of one reading in a new run.
    pub within_lab: Summary,
    /// The same as a CV in percent, where that means something.
    pub within_lab_cv: Option<Summary>,
    /// The verdict on the within-laboratory limit, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_lab_assessment: Option<Assessment>,
    /// The classical figures, if no reading is censored.
    pub anova: Option<Anova>,
}

/// A verdict, and what it rests on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Assessment {
    /// The probability that the limit is met.
    pub p_within_limit: f64,
    /// The verdict.
    pub verdict: Verdict,
    /// When undecided, how many more readings give an even chance of a verdict; `None` if over a million.
    pub more_readings: Option<u32>,
}

/// The answer to "does it meet the limit?".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It does, with a probability of at least the level.
    Pass,
    /// It does not, with a probability of at least the level.
    Fail,
    /// The readings cannot tell yet.
    Undecided,
}

impl From<core::Verdict> for Verdict {
    fn from(verdict: core::Verdict) -> Self {
        match verdict {
            core::Verdict::Pass => Self::Pass,
            core::Verdict::Fail => Self::Fail,
            core::Verdict::Undecided => Self::Undecided,
        }
    }
}

impl From<core::Assessment> for Assessment {
    fn from(core::Assessment { verdict, probability, more_readings }: core::Assessment) -> Self {
        Self { p_within_limit: probability.into(), verdict: verdict.into(), more_readings }
    }
}
