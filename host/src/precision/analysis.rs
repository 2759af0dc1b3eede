//! The answer.

use bayeslet_core::precision as core;
use serde::Serialize;

use super::{Anova, Estimate, Name, Plots};
use crate::mcmc::Diagnostics;
use crate::{Flag, Summary};

/// What the readings say of the device. It serialises to the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// How many readings there are, the censored ones included.
    pub n: usize,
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

    /// False only if NUTS ran and did not converge.
    pub fn converged(&self) -> bool {
        self.diagnostics.is_none_or(|diagnostics| diagnostics.converged())
    }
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
    /// When undecided, about how many more readings would decide it; `None` if over a million.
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

impl From<core::Assessment> for Assessment {
    fn from(core::Assessment { verdict, probability, more_readings }: core::Assessment) -> Self {
        let verdict = match verdict {
            core::Verdict::Pass => Verdict::Pass,
            core::Verdict::Fail => Verdict::Fail,
            core::Verdict::Undecided => Verdict::Undecided,
        };
        Self { p_within_limit: probability.into(), verdict, more_readings }
    }
}
