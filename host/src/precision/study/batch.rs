//! Many analytes or channels at once.

use rayon::prelude::*;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Answer, Claims, Error, Options, Study};
use crate::precision::distributions::{f_above, mean_square_quantile, ratio_where};
use crate::{Flag, FlagKind, Summary};

/// The answers to several studies. It serialises to the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Batch {
    /// Each study's answer or error, in their order.
    pub groups: Vec<Group>,
    /// Each sigma over that of the first group which has an answer.
    pub ratios: Vec<Ratio>,
    /// The groups that failed, and other reasons for doubt that belong to no one answer.
    pub flags: Vec<Flag>,
}

impl Batch {
    /// Whether every group has an answer, and it converged.
    pub fn is_complete(&self) -> bool {
        self.groups.iter().all(|group| group.answer.as_ref().is_ok_and(Answer::converged))
    }
}

/// One study of a batch.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The study's name.
    pub id: String,
    /// The options that it was analysed under, with its own claims.
    #[serde(skip)]
    pub options: Options,
    /// Its answer, or why it has none.
    #[serde(flatten, serialize_with = "answer_or_error")]
    pub answer: Result<Answer, Error>,
}

fn answer_or_error<S: Serializer>(
    answer: &Result<Answer, Error>,
    to: S,
) -> Result<S::Ok, S::Error> {
    match answer {
        Ok(answer) => answer.serialize(to),
        Err(error) => {
            let mut map = to.serialize_map(Some(1))?;
            map.serialize_entry("error", &error.to_string())?;
            map.end()
        }
    }
}

/// How the scatter of two groups compares, if they are independent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ratio {
    /// The group above the line.
    pub of: String,
    /// The group below it.
    pub to: String,
    /// The ratio of their sigmas.
    pub sigma: Summary,
}

/// Analyses each study, in parallel. A study's claims take the place of the limits in `options`.
pub fn analyse_each(studies: &[Study], options: &Options, claims: &Claims) -> Batch {
    let mut samples = std::collections::HashMap::new();
    studies.iter().for_each(|study| *samples.entry(&*study.analyte).or_insert(0) += 1);
    let group = |study: &Study| {
        let model = claims.applied(&study.id, &options.model);
        let options = Options {
            model,
            samples: options.samples.or(Some(samples[&*study.analyte])),
            ..*options
        };
        Group { id: study.id.clone(), answer: super::analyse(study, &options), options }
    };
    let groups: Vec<Group> = studies.par_iter().with_max_len(1).map(group).collect();

    let level = options.model.level;
    let answered = groups.par_iter().filter_map(|group| {
        Some((&group.id, InverseChi::like(&group.answer.as_ref().ok()?.analysis.sigma, level)))
    });
    let answered: Vec<_> = answered.collect();
    let ratio = |(id, sigma): &(&String, InverseChi)| Ratio {
        of: id.to_string(),
        to: answered[0].0.clone(),
        sigma: sigma.over(&answered[0].1, level),
    };
    let ratios = answered.par_iter().skip(1).map(ratio).collect();
    let failure = |Group { id, answer, .. }: &Group| {
        let message = format!("{id:?} has no answer: {}.", answer.as_ref().err()?);
        Some(Flag::new(FlagKind::GroupFailed, message))
    };
    Batch { flags: groups.iter().filter_map(failure).collect(), ratios, groups }
}

/// The distribution of `scale` / √(χ² / df). It is sigma's under the default prior, and near it
/// under others.
struct InverseChi {
    scale: f64,
    df: f64,
}

impl InverseChi {
    /// The one with this median, and this ratio between the ends of its interval.
    fn like(sigma: &Summary, level: f64) -> Self {
        let (tail, width) = (0.5 - 0.5 * level, (sigma.upper / sigma.lower).powi(2));
        let is_narrower =
            |df| mean_square_quantile(1.0 - tail, df) < width * mean_square_quantile(tail, df);
        let df = ratio_where(|df| df > 1e8 || (df > 0.3 && is_narrower(df)));
        Self { scale: sigma.median * mean_square_quantile(0.5, df).sqrt(), df }
    }

    fn over(&self, other: &Self, level: f64) -> Summary {
        let quantile = |p: f64| {
            let f = ratio_where(|f| f_above(f, other.df, self.df) < 1.0 - p);
            self.scale / other.scale * f.sqrt()
        };
        let [lower, median, upper] = [0.5 - 0.5 * level, 0.5, 0.5 + 0.5 * level].map(quantile);
        Summary { mean: None, median, lower, upper }
    }
}
