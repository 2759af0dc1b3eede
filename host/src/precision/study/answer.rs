//! The answer to a study.

use std::ops::Range;

use serde::Serialize;

use super::{Gauge, Level, Plan, ProfilePoint};
use crate::precision::distributions::mean_square_quantile;
use crate::precision::{Analysis, Assessment, Name, Squares};
use crate::{FlagKind, Summary};

pub(super) const REPEATABILITY: &str = "repeatability";

/// What a study says. It serialises to the command line's JSON, without the parts that are empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The estimates, the verdicts and the flags.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// Each factor's effect, outermost first, and then the repeatability.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<Component>,
    /// With sites, the precision across them.
    #[serde(flatten)]
    pub sites: Option<Sites>,
    /// The classical analysis of variance: the components, and then their sums.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variance_table: Vec<Source>,
    /// The mean of all readings of one material, on the model's scale, for the table's CVs.
    #[serde(skip)]
    pub mean: Option<f64>,
    /// Each level of the outermost nested factor, set against the others. Of more than 200, only
    /// those that stand out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Level>,
    /// What a larger study would need.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    /// The figures of a gauge study.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gauge: Option<Gauge>,
    /// The precision across the specimens' range, if it depends on the level or a question needs it.
    /// The verdict is then on its worst point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub profile: Vec<ProfilePoint>,
    /// The lowest level at which the CV falls to its target. The upper end is infinite if it may not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantitation_limit: Option<Summary>,
}

impl Answer {
    pub(super) fn new(analysis: Analysis) -> Self {
        Self {
            components: components(&analysis),
            analysis,
            sites: None,
            variance_table: Vec::new(),
            mean: None,
            levels: Vec::new(),
            plan: None,
            gauge: None,
            profile: Vec::new(),
            quantitation_limit: None,
        }
    }

    /// False only if a sampler stopped short.
    pub fn converged(&self) -> bool {
        let mut flags = self.analysis.flags.iter();
        self.analysis.converged() && flags.all(|flag| flag.kind != FlagKind::NotConverged)
    }
}

/// One source of scatter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Component {
    /// The factor's name, or `repeatability`.
    pub name: String,
    /// Its SD. What the readings would put below zero counts as zero.
    pub sd: Summary,
    /// Its share of the variance, at the medians. The shares sum to 1.
    pub share: f64,
}

fn components(analysis: &Analysis) -> Vec<Component> {
    let effects = analysis.estimates.iter().filter_map(|estimate| match &estimate.name {
        Name::Between(factor) => Some((factor.clone(), estimate.summary)),
        _ => None,
    });
    let sds: Vec<_> = effects.chain([(REPEATABILITY.into(), analysis.sigma)]).collect();
    let total: f64 = sds.iter().map(|(_, sd)| sd.median.powi(2)).sum();
    let component =
        |(name, sd): (_, Summary)| Component { name, sd, share: sd.median.powi(2) / total };
    if sds.len() > 1 { sds.into_iter().map(component).collect() } else { Vec::new() }
}

/// The precision across sites or laboratories.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sites {
    /// The SD of one reading at a new site.
    pub reproducibility: Summary,
    /// The same as a CV in percent, where that means something.
    pub reproducibility_cv: Option<Summary>,
    /// The verdict on its limit, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproducibility_assessment: Option<Assessment>,
    /// The classical limits r and R, if no reading is censored.
    pub limits: Option<Limits>,
}

/// What two results differ by at most, 95% of the time: 2.8 times the classical SD.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    /// r, for two results in one run.
    #[serde(rename = "r")]
    pub repeatability: f64,
    /// R, for results from two sites.
    #[serde(rename = "R")]
    pub reproducibility: f64,
}

/// A row of the classical table. Such figures ignore rounding and priors.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// A component's name, or that of a sum: `within_lab`, `reproducibility`, `gauge` or `total`.
    pub name: String,
    /// Its degrees of freedom. For a sum, Satterthwaite's.
    pub df: f64,
    /// A component's mean square, from sequential sums of squares.
    pub mean_square: Option<f64>,
    /// Its SD. A component whose variance comes out negative counts as zero.
    pub sd: f64,
    /// Its share of the total variance.
    pub share: f64,
    /// For the repeatability and the sums, the lower end of the chi-square interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
}

/// The table of the effects `names`, the repeatability, and these sums of them.
pub(super) fn variance_table<'a>(
    squares: &Squares,
    names: impl IntoIterator<Item = &'a str>,
    sums: impl IntoIterator<Item = (String, Range<usize>)>,
    level: f64,
) -> Vec<Source> {
    let (variances, count) = (squares.variances(), squares.rows.len());
    let components = (0..).zip(names.into_iter().chain([REPEATABILITY]));
    let components = components.map(|(at, name)| (name.to_owned(), at..at + 1));
    let source = |(at, (name, summed)): (usize, (String, Range<usize>))| {
        let variance: f64 = variances[summed.clone()].iter().sum();
        let row = squares.rows.get(at);
        let df = row.map_or_else(|| squares.df(summed, &variances), |row| row.df);
        let end =
            |p: f64| (at + 1 >= count).then(|| (variance / mean_square_quantile(p, df)).sqrt());
        Source {
            name,
            df,
            mean_square: row.map(|row| row.mean_square()),
            sd: variance.sqrt(),
            share: variance / variances.iter().sum::<f64>().max(f64::MIN_POSITIVE),
            lower: end(0.5 + 0.5 * level),
            upper: end(0.5 - 0.5 * level),
        }
    };
    components.chain(sums).enumerate().map(source).collect()
}
