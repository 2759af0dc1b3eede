//! Specimens, and precision that depends on their level.
//!
//! At the level u, ln SD runs from its value at the lowest specimen to that at the highest in
//! proportion to ln(1 + (u / c)^q). That holds a constant SD, a constant CV, the two added
//! (q = 2), and Sadler's (a + b u)^J (q = 1). The knee c and its sharpness q are integrated over.

use serde::Serialize;

use super::importance::{self, Resampled};
use super::{Answer, Error, Options, Study};
use crate::mcmc::Draws;
use crate::precision::distributions::{chi_square_above, ratio_where};
use crate::precision::model::{assess, cv};
use crate::precision::nuts::{Group, origin};
use crate::precision::{self, Assessment, Limit, Moments, Verdict};
use crate::{Flag, FlagKind, Summary};

/// How often the tests for a trend and for any other shape each fire on a constant scatter.
const ALPHAS: [f64; 2] = [0.015, 0.005];
/// Specimens are pooled in this many bands of level, so that the work does not grow with them.
const BANDS: f64 = 48.0;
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

/// The replicates of one specimen or of several near one level, on the model's scale.
#[derive(Clone, Copy, Debug, Default)]
struct Scatter {
    level: f64,
    squares: f64,
    df: f64,
}

impl Scatter {
    fn pooled(all: &[Self]) -> Self {
        let sum = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>();
        let df = sum(|one| one.df);
        Self { level: sum(|one| one.df * one.level) / df, squares: sum(|one| one.squares), df }
    }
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
    let cv_at = |sd: f64, level: f64| cv(sd, level, model.log);
    let point = |(at, &level): (usize, &f64)| {
        let sigma = Summary { mean: None, ..sds.trace(at).summary(model.level) };
        ProfilePoint { level, sigma, cv: sigma.map(|sd| cv_at(sd, level)) }
    };
    answer.profile = levels.iter().enumerate().map(point).collect();

    let analysis = &mut answer.analysis;
    // One SD for all specimens makes the scatter of the widest look like outliers.
    analysis.flags.retain(|flag| !depends || flag.kind != FlagKind::Outlier);
    analysis.flags.extend(flag);
    if depends {
        let message = "The scatter depends on the level, so no one figure describes it. Use the \
                       profile, not the pooled sigma. A limit passes only if it holds across the range.";
        analysis.flags.push(Flag::new(FlagKind::LevelDependence, message));
    }
    if let Some(limit) = model.limit {
        let judged =
            |sd: f64, level: f64| if let Limit::Sd(_) = limit { sd } else { cv_at(sd, level) };
        let worst = sds.map(|sds| {
            sds.iter().zip(&levels).map(|(&sd, &at)| judged(sd, at)).fold(0.0, f64::max)
        });
        let all = Scatter::pooled(&specimens);
        // About a quarter of the readings bear on either end of a curve.
        let per_degree = 4.0 * (all.df + specimens.len() as f64) / all.df;
        let mut assessment = assess(&worst, limit.bound(), per_degree, model.level)
            .map_err(precision::Error::from)?;
        if let Some((level, p_within_limit)) = refutes(&specimens, limit.bound(), judged, model)
            && assessment.verdict != Verdict::Fail
        {
            assessment = Assessment { p_within_limit, verdict: Verdict::Fail, more_readings: None };
            let message = format!(
                "The specimen near {level:.3e} is over the limit by itself, though the smooth profile is not."
            );
            analysis.flags.push(Flag::new(FlagKind::OutlyingGroup, message));
        }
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

/// The specimens that have replicates and no censored reading, by rising level.
fn specimens(study: &Study, log: bool) -> Vec<Scatter> {
    let (sample, mut specimens) = (study.sample(), Vec::new());
    let origin = origin(&sample, log);
    for Group { exact: Moments { count, mean, squares }, intervals, .. } in
        Group::all(&sample, log, None, 0.0)
    {
        let level = if log { (origin + mean).exp() } else { (origin + mean).abs() };
        specimens.extend((intervals.is_empty() && count > 1.0).then_some(Scatter {
            level,
            squares,
            df: count - 1.0,
        }));
    }
    specimens.sort_by(|a, b| a.level.total_cmp(&b.level));
    specimens
}

/// The variance that rounding adds at a level, on the model's scale.
fn blur(level: f64, model: &precision::Options) -> f64 {
    (model.resolution.unwrap_or(0.0) / if model.log { level } else { 1.0 }).powi(2) / 12.0
}

/// Likelihood ratio tests of one variance: against a power of the level, and against five bands.
fn depends_on_level(specimens: &[Scatter], model: &precision::Options) -> bool {
    let (all, [_, .., highest]) = (Scatter::pooled(specimens), specimens) else { return false };
    if all.squares <= 0.0 || highest.level <= specimens[0].level {
        return false;
    }
    // Replicates that tie are rounded, and do not show a scatter of zero.
    let squares = |one: &Scatter| {
        one.squares.max(one.df * blur(one.level, model).max(1e-3 * all.squares / all.df))
    };
    let place = |one: &Scatter| (one.level + 0.01 * highest.level).ln();
    let centre = specimens.iter().map(|one| one.df * place(one)).sum::<f64>() / all.df;
    let reach = (place(highest) - centre).max(centre - place(&specimens[0]));
    let points: Vec<(f64, f64)> =
        specimens.iter().map(|one| ((place(one) - centre) / reach, squares(one))).collect();
    let moment = |ratio: f64, power: i32| -> f64 {
        points.iter().map(|(x, squares)| squares * x.powi(power) * (-x * ratio.ln()).exp()).sum()
    };
    let trend =
        all.df * (moment(1.0, 0) / moment(ratio_where(|ratio| moment(ratio, 1) < 0.0), 0)).ln();

    let bands: Vec<(f64, f64)> = specimens
        .chunks(specimens.len().div_ceil(if specimens.len() > 12 { 5 } else { 12 }))
        .map(|band| (band.iter().map(squares).sum(), Scatter::pooled(band).df))
        .collect();
    let pooled = moment(1.0, 0) / all.df;
    let shape: f64 = bands.iter().map(|(squares, df)| df * (pooled * df / squares).ln()).sum();
    // Bartlett's corrections, for few degrees of freedom.
    let band_df = (bands.len() - 1) as f64;
    let excess = (bands.iter().map(|band| band.1.recip()).sum::<f64>() - all.df.recip()) / band_df;
    chi_square_above(trend / (1.0 + 2.0 / all.df), 1.0) < ALPHAS[0]
        || chi_square_above(shape / (1.0 + excess / 3.0), band_df) < ALPHAS[1]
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

/// One possible profile.
#[derive(Clone, Copy)]
struct Curve {
    /// ln SD in the readings' unit is `base` + `slope` × bend(level).
    base: f64,
    slope: f64,
    ln_knee: f64,
    sharpness: f64,
    log: bool,
}

impl Curve {
    fn bend(&self, ln_level: f64) -> f64 {
        let x = self.sharpness * (ln_level - self.ln_knee);
        x.max(0.0) + (-x.abs()).exp().ln_1p()
    }

    /// ln SD on the model's scale.
    fn ln_sd(&self, ln_level: f64) -> f64 {
        self.base + self.slope * self.bend(ln_level) - if self.log { ln_level } else { 0.0 }
    }

    fn sd(&self, level: f64) -> f64 {
        self.ln_sd(level.ln()).exp()
    }
}

fn curves(specimens: &[Scatter], ends: [f64; 2], model: &precision::Options) -> Resampled<Curve> {
    let [low, high] = ends.map(f64::ln);
    let band = |one: &Scatter| (BANDS * (one.level.ln() - low) / (high - low)) as u32;
    let bands = specimens.chunk_by(|a, b| band(a) == band(b)).map(Scatter::pooled);
    let bands: Vec<_> =
        bands.map(|band| (band.level.ln(), blur(band.level, model), band)).collect();
    // Before the data, the SD rises as about the root of the level, and the knee lies in the range.
    let priors = [
        (0.5 * (high - low), 2.0 + (high - low)),
        (0.5 * (low + high), 1.0 + 0.5 * (high - low)),
        (2f64.ln(), 0.5),
    ];

    // The coordinates are ln SD at both ends in the readings' unit, ln c and ln q.
    let density = |position: &[f64]| {
        let (rise, ln_knee, sharpness) =
            (position[1] - position[0], position[2], position[3].exp());
        let mut curve = Curve { base: 0.0, slope: 0.0, ln_knee, sharpness, log: model.log };
        let span = curve.bend(high) - curve.bend(low);
        curve.slope = if span > 0.0 { rise / span } else { 0.0 };
        curve.base = position[0] - curve.slope * curve.bend(low);
        let mut deviance = 0.0;
        for (value, (centre, sd)) in [rise, ln_knee, position[3]].into_iter().zip(priors) {
            deviance += ((value - centre) / sd).powi(2);
        }
        for (ln_level, blur, Scatter { squares, df, .. }) in &bands {
            let variance = (2.0 * curve.ln_sd(*ln_level)).exp() + blur;
            deviance += df * variance.ln() + squares / variance;
        }
        // As for one sigma, the prior falls off where the rounding hides the SD.
        let hidden = blur(ends[1], model) / curve.sd(ends[1]).powi(2);
        (-0.5 * deviance - hidden.ln_1p(), curve)
    };
    let all = Scatter::pooled(specimens);
    let end = |third: &[Scatter]| {
        let Scatter { level, squares, df } = Scatter::pooled(third);
        let sd = (squares / df).max(1e-6 * all.squares / all.df).sqrt();
        ((sd * if model.log { level } else { 1.0 }).ln(), 1.0)
    };
    let third = specimens.len().div_ceil(3);
    let start = [
        end(&specimens[..third]),
        end(&specimens[specimens.len() - third..]),
        priors[1],
        priors[2],
    ];
    importance::sample(&start, model.seed, density)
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

/// The lowest level at which the CV falls to `target`, sought from far below the range to above it.
fn quantitation_limit(
    curves: &[Curve],
    target: f64,
    ends: [f64; 2],
    model: &precision::Options,
) -> Summary {
    const STEPS: usize = 48;
    let (low, high) = ((ends[0] / 100.0).ln(), (3.0 * ends[1]).ln());
    let (step, share) = ((high - low) / STEPS as f64, 0.01 * target);
    let crossing = |curve: &Curve| {
        let excess = |at: usize| {
            let ln_level = low + step * at as f64;
            curve.ln_sd(ln_level)
                - if model.log { 0.5 * (share * share).ln_1p().ln() } else { ln_level + share.ln() }
        };
        match (0..=STEPS).find(|&at| excess(at) <= 0.0) {
            None => f64::MAX,
            Some(0) => 0.0,
            Some(at) => {
                (low + step * (at as f64 + excess(at) / (excess(at - 1) - excess(at)))).exp()
            }
        }
    };
    let found = Summary {
        mean: None,
        ..Summary::of_draws(curves.iter().map(crossing).collect(), model.level)
    };
    found.map(|level| if level > 4.0 * ends[1] { f64::INFINITY } else { level })
}
