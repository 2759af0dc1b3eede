//! Which laboratory or run stands out, by Mandel's h and k.

use serde::Serialize;

use crate::precision::distributions::f_above;
use crate::precision::{Moments, Structure};
use crate::{Flag, FlagKind};

/// A level of the outermost factor, such as one laboratory, on the model's scale.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Level {
    /// Its label.
    pub id: String,
    /// How many readings it has.
    pub n: usize,
    /// Their mean.
    pub mean: f64,
    /// The SD of its replicates, if it has any.
    pub sd: Option<f64>,
    /// Its mean's distance from the mean of all levels, in SDs of those means.
    pub h: f64,
    /// Its SD over the root mean square of all levels' SDs.
    pub k: Option<f64>,
    /// Whether h is too large for chance.
    pub mean_stands_out: bool,
    /// Whether k is.
    pub scatter_stands_out: bool,
}

pub(super) fn compare(structure: &Structure, labels: &[String], are_sites: bool) -> Vec<Level> {
    let (effect, count) = (&structure.effects[0], labels.len() as f64);
    // Sites are tested at the customary 0.5%, or 2% for them all; runs, which nobody asked about, less.
    let alpha = if are_sites { f64::min(0.005, 0.02 / count) } else { 0.002 / count };
    let levels = structure.levels(effect);
    let means: Moments = levels.iter().map(|level| level.mean).collect();
    let sd_of_means = (means.squares / (count - 1.0)).sqrt().max(f64::MIN_POSITIVE);

    let mut own = vec![(0.0, 0.0); labels.len()];
    for (cell, &level) in structure.cells.iter().zip(&effect.level_of) {
        let (squares, df) = &mut own[level as usize];
        (*squares, *df) = (*squares + cell.squares, *df + cell.count - 1.0);
    }
    let variance = |&(squares, df): &(f64, f64)| (df > 0.0).then(|| squares / df);
    let typical = own.iter().filter_map(variance).collect::<Moments>().mean;
    let all = structure.within();

    let level = |at: usize| {
        let (h, variance) = ((levels[at].mean - means.mean) / sd_of_means, variance(&own[at]));
        // The square of Student's t, for this mean against the others.
        let t = count * (count - 2.0) * h * h / ((count - 1.0).powi(2) - count * h * h).max(0.0);
        let (squares, df) = (all.0 - own[at].0, all.1 - own[at].1);
        // Where the others tie, rounding has hidden the scatter that this one would be set against.
        let is_wide = |variance: f64| {
            squares > 0.0 && f_above(variance * df / squares, own[at].1, df) < alpha
        };
        Level {
            id: labels[at].clone(),
            n: levels[at].count as usize,
            mean: structure.origin + levels[at].mean,
            sd: variance.map(f64::sqrt),
            h,
            k: variance.filter(|_| typical > 0.0).map(|variance| (variance / typical).sqrt()),
            mean_stands_out: count > 2.0
                && (h * sd_of_means).powi(2) > 4.0 * all.0 / all.1 / levels[at].count
                && f_above(t, 1.0, count - 2.0) < alpha,
            scatter_stands_out: df > 0.0 && variance.is_some_and(is_wide),
        }
    };
    let is_listed =
        |level: &Level| count <= 200.0 || level.mean_stands_out || level.scatter_stands_out;
    (0..labels.len()).map(level).filter(is_listed).collect()
}

pub(super) fn flags(levels: &[Level], factor: &str) -> impl Iterator<Item = Flag> {
    levels.iter().filter_map(move |Level { id, h, k, mean_stands_out, scatter_stands_out, .. }| {
        let k = k.unwrap_or_default();
        let how = match (mean_stands_out, scatter_stands_out) {
            (true, true) => format!("in mean and in scatter (Mandel's h is {h:.2}, and k {k:.2})"),
            (true, false) => format!("in mean (Mandel's h is {h:.2})"),
            (false, true) => format!("in scatter (Mandel's k is {k:.2})"),
            (false, false) => return None,
        };
        let message = format!(
            "The {factor} {id:?} stands out from the others {how}. It was kept, and it widens the \
             answer. Look for a cause; leave it out only if you find one."
        );
        Some(Flag::new(FlagKind::OutlyingGroup, message))
    })
}
