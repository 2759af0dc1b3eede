//! The scatter of each specimen, and whether it depends on the level.

use crate::precision::distributions::{chi_square_above, ratio_where};
use crate::precision::nuts::{Group, origin};
use crate::precision::study::Study;
use crate::precision::{self, Moments};

/// How often the tests for a trend and for any other shape each fire on a constant scatter.
const ALPHAS: [f64; 2] = [0.015, 0.005];

/// The replicates of one specimen or of several near one level, on the model's scale.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scatter {
    pub level: f64,
    pub squares: f64,
    pub df: f64,
}

impl Scatter {
    pub fn pooled(all: &[Self]) -> Self {
        let sum = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>();
        let df = sum(|one| one.df);
        Self { level: sum(|one| one.df * one.level) / df, squares: sum(|one| one.squares), df }
    }
}

/// The specimens that have replicates and no censored reading, by rising level.
pub(super) fn specimens(study: &Study, log: bool) -> Vec<Scatter> {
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
pub(super) fn blur(level: f64, model: &precision::Options) -> f64 {
    (model.resolution.unwrap_or(0.0) / if model.log { level } else { 1.0 }).powi(2) / 12.0
}

/// Likelihood ratio tests of one variance: against a power of the level, and against five bands.
pub(super) fn depends_on_level(specimens: &[Scatter], model: &precision::Options) -> bool {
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
