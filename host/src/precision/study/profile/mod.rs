//! Specimens, and precision that depends on their level.

mod curve;
mod scatter;

use serde::Serialize;

use super::importance::Resampled;
use super::{Answer, Error, Options, Study};
use crate::mcmc::Draws;
use crate::precision::distributions::{chi_square_above, ratio_where};
use crate::precision::model::{assess, cv};
use crate::precision::{self, Assessment, Limit, Verdict};
use crate::{Flag, FlagKind, Summary};
use curve::{curves, quantitation_limit};
use scatter::{Scatter, blur, depends_on_level, specimens};

/// The most levels that a profile lists.
const POINTS: usize = 21;
/// A specimen with this many degrees of freedom is also judged by itself.
const OWN_DF: f64 = 9.0;

/// The precision at one level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProfilePoint {
    /// The size of a specimen's mean, in the readings' unit.
    pub level: f64,
    /// The SD there, on the model's scale.
    pub sigma: Summary,
    /// The CV there, in percent.
    pub cv: Summary,
}

pub(super) fn analyse(study: &Study, options: &Options) -> Result<Answer, Error> {
    let model = &options.model;
    // On the linear scale each level has its own CV, which only a profile can judge.
    let pooled_limit = model.limit.filter(|limit| model.log || matches!(limit, Limit::Sd(_)));
    let pooled = precision::Options { limit: pooled_limit, ..model.clone() };
    let mut answer = Answer::new(precision::analyse(&study.sample(), &pooled)?);
    let (specimens, is_asked) = (
        specimens(study, model.log),
        pooled_limit != model.limit || options.quantitation_cv.is_some(),
    );
    let depends = depends_on_level(&specimens, model);
    if !(depends || is_asked) {
        return Ok(answer);
    } else if !specimens.iter().any(|one| one.squares > 0.0 && one.level > 0.0) {
        return Err(Error::Options(
            "a profile needs a specimen whose replicates differ, and are not censored",
        ));
    }

    let levels = levels(&specimens);
    let (lowest, highest) = (levels[0], levels[levels.len() - 1]);
    let Resampled { draws: curves, flag } = curves(&specimens, [lowest, highest], model);
    let values = curves.iter().flat_map(|curve| levels.iter().map(|&level| curve.sd(level)));
    let sds = Draws::new(values.collect(), 1, levels.len());
    let point = |(at, &level): (usize, &f64)| {
        let sigma = Summary { mean: None, ..sds.trace(at).summary(model.level) };
        ProfilePoint { level, sigma, cv: sigma.map(|sd| cv(sd, level, model.log)) }
    };
    answer.profile = levels.iter().enumerate().map(point).collect();

    let analysis = &mut answer.analysis;
    let widest = specimens.iter().map(|one| one.squares).fold(0.0, f64::max);
    let others: Vec<Scatter> =
        specimens.iter().copied().filter(|one| one.squares < widest).collect();
    if depends && depends_on_level(&others, model) {
        // Under one SD for all, the widest specimens look like outliers. They are judged at their level.
        analysis.flags.retain(|flag| flag.kind != FlagKind::Outlier);
        (analysis.outliers, analysis.without_outliers) = Default::default();
        analysis.flags.extend(outlier(&specimens, &answer.profile, model));
    }
    analysis.flags.extend(flag);
    if depends {
        let message = "The scatter depends on the level, so no one figure describes it. Use the \
                       profile, not the pooled sigma. A limit passes only if it holds across the range.";
        analysis.flags.push(Flag::new(FlagKind::LevelDependence, message));
    }
    if let Some(limit) = model.limit {
        let (assessment, flag) = verdict(limit, &sds, &levels, &specimens, model)?;
        analysis.flags.extend(flag);
        (analysis.assessment, analysis.estimates[0].assessment) =
            (Some(assessment), Some(assessment));
    }
    if let Some(target) = options.quantitation_cv {
        let found = quantitation_limit(&curves, target, [lowest, highest], model);
        let doubt = if found.median > highest {
            Some("The CV probably stays above its target at every level that was measured.")
        } else {
            (found.median < lowest).then_some(
                "The limit of quantitation lies below the lowest specimen, where the profile is \
                 only extended. Measure specimens near it.",
            )
        };
        analysis.flags.extend(doubt.map(|doubt| Flag::new(FlagKind::LevelDependence, doubt)));
        answer.quantitation_limit = found.median.is_finite().then_some(found);
    }
    Ok(answer)
}

/// The verdict on the worst level, from draws of the SD at each.
fn verdict(
    limit: Limit,
    sds: &Draws,
    levels: &[f64],
    specimens: &[Scatter],
    model: &precision::Options,
) -> Result<(Assessment, Option<Flag>), precision::Error> {
    let judged =
        |sd: f64, level: f64| if let Limit::Sd(_) = limit { sd } else { cv(sd, level, model.log) };
    let worst =
        sds.map(|sds| sds.iter().zip(levels).map(|(&sd, &at)| judged(sd, at)).fold(0.0, f64::max));
    let all = Scatter::pooled(specimens);
    // About a quarter of the readings bear on either end of a curve.
    let per_degree = 4.0 * (all.df + specimens.len() as f64) / all.df;
    let assessment = assess(&worst, limit.bound(), per_degree, model.level)?;
    if let Some((level, p_within_limit)) = refutes(specimens, limit.bound(), judged, model)
        && assessment.verdict != Verdict::Fail
    {
        let failed = Assessment { p_within_limit, verdict: Verdict::Fail, more_readings: None };
        let message = format!(
            "The specimen near {} is over the limit by itself, though the smooth profile is not.",
            rough(level)
        );
        return Ok((failed, Some(Flag::new(FlagKind::OutlyingGroup, message))));
    }
    Ok((assessment, None))
}

/// The levels to report: those of a few specimens, or else equal ratios across their range.
fn levels(specimens: &[Scatter]) -> Vec<f64> {
    let highest = specimens[specimens.len() - 1].level;
    let mut levels: Vec<f64> = specimens.iter().map(|one| one.level.max(1e-6 * highest)).collect();
    levels.dedup();
    let at =
        |point: usize| levels[0] * (highest / levels[0]).powf(point as f64 / (POINTS - 1) as f64);
    if levels.len() > POINTS { (0..POINTS).map(at).collect() } else { levels }
}

/// The flag for a specimen that scatters far more than the profile allows at its level.
fn outlier(
    specimens: &[Scatter],
    profile: &[ProfilePoint],
    model: &precision::Options,
) -> Option<Flag> {
    let chance = |one: &Scatter| {
        let above = profile.partition_point(|point| point.level < one.level).min(profile.len() - 1);
        let sd = profile[above].sigma.upper.max(profile[above.saturating_sub(1)].sigma.upper);
        chi_square_above(one.squares / (sd * sd + blur(one.level, model)), one.df)
    };
    let worst = specimens.iter().min_by(|a, b| chance(a).total_cmp(&chance(b)))?;
    let message = format!(
        "The replicates of the specimen near {} lie too far apart for the scatter at that level. They \
         were kept, and they widen the profile. Look for a typing or handling error.",
        rough(worst.level)
    );
    (chance(worst) * (specimens.len() as f64) < 0.02).then(|| Flag::new(FlagKind::Outlier, message))
}

/// A level to three digits.
fn rough(level: f64) -> f64 {
    format!("{level:.2e}").parse().unwrap_or(level)
}

/// The level of a specimen that is over the limit by itself, and the probability that it is not,
/// with allowance for the number of specimens.
fn refutes(
    specimens: &[Scatter],
    bound: f64,
    judged: impl Fn(f64, f64) -> f64,
    model: &precision::Options,
) -> Option<(f64, f64)> {
    let own: Vec<&Scatter> = specimens.iter().filter(|one| one.df >= OWN_DF).collect();
    let within = |one: &&Scatter| {
        let sd = ratio_where(|sd| judged(sd, one.level) > bound);
        let p = chi_square_above(one.squares / (sd * sd + blur(one.level, model)), one.df);
        (one.level, p * own.len() as f64)
    };
    let worst = own.iter().map(within).min_by(|a, b| a.1.total_cmp(&b.1));
    worst.filter(|worst| worst.1 < 0.2 * (1.0 - model.level))
}
