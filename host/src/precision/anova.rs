//! The classical analysis of runs: one-way ANOVA, and upper verification limits.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::nuts::{Moments, exact_groups, origin};
use super::{Limit, Options, Sample};

/// The classical figures of runs, on the model's scale. They ignore rounding and the priors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Anova {
    /// How many runs there are.
    pub runs: usize,
    /// The mean of all readings.
    pub mean: f64,
    /// The within-run SD.
    pub repeatability: f64,
    /// Its degrees of freedom.
    pub repeatability_df: f64,
    /// The between-run SD; zero if its variance comes out negative.
    pub between_run: f64,
    /// The within-laboratory SD.
    pub within_lab: f64,
    /// Its degrees of freedom by Satterthwaite, to the nearest whole: at the ratio of the two claims
    /// if both were given, and otherwise at the observed ratio.
    pub within_lab_df: f64,
    /// The observed repeatability that a device just meeting its claim stays under 95% of the time,
    /// in the claim's unit.
    pub repeatability_verification_limit: Option<f64>,
    /// The same for the within-laboratory claim.
    pub within_lab_verification_limit: Option<f64>,
}

impl Anova {
    /// The figures, if no reading is censored.
    pub(super) fn of(sample: &Sample, options: &Options) -> Option<Self> {
        let runs = exact_groups(sample, options.log)?;
        let all = runs.iter().fold(Moments::default(), |all, run| all.merged(run));
        let (between_df, within_df) = (runs.len() as f64 - 1.0, all.count - runs.len() as f64);
        let within_squares: f64 = runs.iter().map(|run| run.squares).sum();
        let within = within_squares / within_df;
        // The size of a run, or what stands for it when sizes differ.
        let size = (all.count
            - runs.iter().map(|run| run.count * run.count).sum::<f64>() / all.count)
            / between_df;
        let between = (((all.squares - within_squares) / between_df - within) / size).max(0.0);

        let between_share = match (options.limit, options.within_lab_limit) {
            (Some(Limit::Sd(part)), Some(Limit::Sd(whole)))
            | (Some(Limit::Cv(part)), Some(Limit::Cv(whole))) => {
                (1.0 - (part / whole).powi(2)).max(0.0)
            }
            _ => between / (between + within).max(f64::MIN_POSITIVE),
        };
        let of_means = between_share + (1.0 - between_share) / size;
        let within_lab_df =
            (of_means.powi(2) / between_df + (1.0 - of_means).powi(2) / within_df).recip().round();
        Some(Self {
            runs: runs.len(),
            mean: origin(sample, options.log) + all.mean,
            repeatability: within.sqrt(),
            repeatability_df: within_df,
            between_run: between.sqrt(),
            within_lab: (within + between).sqrt(),
            within_lab_df,
            repeatability_verification_limit: verification_limit(options.limit, within_df),
            within_lab_verification_limit: verification_limit(
                options.within_lab_limit,
                within_lab_df,
            ),
        })
    }
}

/// claim × √(χ²(0.95, df) / df).
fn verification_limit(claim: Option<Limit>, df: f64) -> Option<f64> {
    Some(claim?.bound() * (ChiSquared::new(df).ok()?.inverse_cdf(0.95) / df).sqrt())
}
