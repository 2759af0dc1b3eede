//! The classical figures of runs, and the verification of claims about them.

use serde::Serialize;

use super::distributions::mean_square_quantile;
use super::nuts::{exact_groups, origin};
use super::{Effect, Limit, Name, Options, Sample, Squares, Structure, cv};

/// The classical figures of runs, on the model's scale. They ignore rounding and the priors.
///
/// A claim is verified, in the sense of CLSI EP15, if the observed figure is at most its upper
/// verification limit. That fails to refute the claim, and does not show that it holds.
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
    /// The degrees of freedom of its verification limit, by Satterthwaite and to the nearest whole:
    /// at the ratio of the two claims if both were given, and otherwise at the observed ratio.
    pub within_lab_df: f64,
    /// The observed repeatability that a device just meeting its claim stays under, in the claim's
    /// unit, but for a chance of 5% shared among the samples.
    pub repeatability_verification_limit: Option<f64>,
    /// The same for the within-laboratory claim.
    pub within_lab_verification_limit: Option<f64>,
    /// Whether the claim of repeatability is verified.
    pub repeatability_verified: Option<bool>,
    /// Whether the within-laboratory claim is.
    pub within_lab_verified: Option<bool>,
    /// How many samples the limits allow for.
    pub samples: usize,
}

impl Anova {
    /// Whether the claim about this quantity is verified, if there is one.
    pub fn verifies(&self, name: &Name) -> Option<bool> {
        match name {
            Name::Sigma => self.repeatability_verified,
            Name::WithinLab => self.within_lab_verified,
            _ => None,
        }
    }

    /// The figures of one sample in runs, if no reading is censored.
    pub(super) fn of_runs(sample: &Sample, options: &Options) -> Option<Self> {
        let cells = exact_groups(sample, options.log)?;
        let effects = vec![Effect::new("run", (0..cells.len() as u32).collect())];
        let origin = origin(sample, options.log);
        let structure = Structure { origin, cells, effects, is_crossed: false };
        Some(Self::new(&Squares::of(&structure), 0, 1, options))
    }

    /// The figures where the effects from `first` on are those within a laboratory.
    pub(crate) fn new(squares: &Squares, first: usize, samples: usize, options: &Options) -> Self {
        let (mut variances, last) = (squares.variances(), squares.rows.len() - 1);
        let (within, between) = (variances[last], variances[first..last].iter().sum::<f64>());
        let between_run = variances[last - 1].sqrt();
        if let (Some(Limit::Sd(part)), Some(Limit::Sd(whole)))
        | (Some(Limit::Cv(part)), Some(Limit::Cv(whole))) =
            (options.limit, options.within_lab_limit)
        {
            // The claims' excess is shared as the observed one is, or else goes to the outermost.
            let excess = (whole * whole - part * part).max(0.0);
            for (at, variance) in variances[first..last].iter_mut().enumerate() {
                *variance =
                    excess * if between > 0.0 { *variance / between } else { f64::from(at == 0) };
            }
            variances[last] = part * part;
        }
        let (repeatability, within_lab) = (within.sqrt(), (within + between).sqrt());
        let repeatability_df = squares.rows[last].df;
        let within_lab_df = squares.df(first..last + 1, &variances).round().max(1.0);

        // The limit is claim × √(χ²(1 − 0.05 / samples, df) / df).
        let verify = |claim: Option<Limit>, sd: f64, df: f64| {
            let factor = mean_square_quantile(1.0 - 0.05 / samples as f64, df).sqrt();
            let (claim, observed) = match claim? {
                Limit::Sd(claim) => (claim, sd),
                Limit::Cv(claim) => (claim, cv(sd, squares.mean, options.log)),
            };
            Some((claim * factor, observed <= claim * factor))
        };
        let (repeatability_verification_limit, repeatability_verified) =
            verify(options.limit, repeatability, repeatability_df).unzip();
        let (within_lab_verification_limit, within_lab_verified) =
            verify(options.within_lab_limit, within_lab, within_lab_df).unzip();
        Self {
            runs: (squares.count - repeatability_df) as usize,
            mean: squares.mean,
            repeatability,
            repeatability_df,
            between_run,
            within_lab,
            within_lab_df,
            repeatability_verification_limit,
            within_lab_verification_limit,
            repeatability_verified,
            within_lab_verified,
            samples,
        }
    }
}
