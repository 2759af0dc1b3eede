//! Labels that are no part of the design, and yet explain the scatter.

use super::design::{around, tiers};
use super::{Design, Error, Factor, Study};
use crate::input::Groups;
use crate::precision::Moments;
use crate::precision::distributions::f_above;
use crate::{Flag, FlagKind};

/// How often the F test fires on clean data, over all labels.
const ALPHA: f64 = 3e-4;
/// The same test on ranks must agree at this level, so that a few wild readings cannot fire it.
const ALPHA_OF_RANKS: f64 = 0.05;
/// A label that explains less of the variance does no harm, however sure its effect is.
const LEAST_SHARE: f64 = 0.05;
/// The names of columns that count replicates, which no design has a place for.
pub(super) const REPLICATES: [&str; 6] =
    ["rep", "replicate", "repeat", "trial", "dup", "duplicate"];

pub(super) struct Found {
    pub name: String,
    pub share: f64,
    depth: usize,
}

impl Found {
    pub fn flag(&self) -> Flag {
        let message = format!(
            "The readings were pooled over {:?}, which explains {:.0}% of the scatter that it \
             divides. The answer holds for this mix of its levels, and is surer than it should be \
             of any other.",
            self.name,
            100.0 * self.share
        );
        Flag::new(FlagKind::Pooled, message)
    }
}

impl From<Found> for Error {
    fn from(Found { name, share, depth }: Found) -> Self {
        Self::Forgotten { name, share, depth }
    }
}

/// The label that most clearly explains the scatter, if any does.
pub(super) fn factor(study: &Study, log: bool) -> Option<Found> {
    let count = study.readings.values.len();
    let divides = |label: &&Factor| (2..count).contains(&label.levels().names.len());
    let labels: Vec<&Factor> = study.others.iter().filter(divides).collect();
    labels.first()?;
    let numbers = study.readings.values.iter().map(|reading| reading.number());
    let values: Vec<f64> = numbers.map(|value| if log { value.ln() } else { value }).collect();
    let whole = Groups { names: vec![String::new()], of_row: vec![0; count] };
    let mut tiers = [vec![whole], tiers(&study.design)].concat();
    if !matches!(study.design, Design::Nested { .. }) {
        tiers.drain(..tiers.len() - 1);
    }
    // Specimens at different levels may scatter differently, and each should count alike.
    let standardise = matches!(study.design, Design::Specimens(_));

    let examine = |label: &Factor| {
        // The label is tested in the innermost tier that it divides, on the means of the next one.
        let mut joined = tiers.iter().map(|tier| split(tier, label.levels())).enumerate().rev();
        let (at, split) = joined.find(|(at, split)| split.names.len() > tiers[*at].names.len())?;
        let inner = tiers.get(at + 1);
        let of_units = |groups: &Groups| {
            inner.map_or_else(|| groups.of_row.clone(), |inner| around(inner, groups))
        };
        let means = inner.map_or_else(
            || values.clone(),
            |inner| by_group(&values, &inner.of_row).iter().map(|unit| unit.mean).collect(),
        );
        let residuals = residuals(&means, &of_units(&tiers[at]), standardise);
        let (outer, df) = (tiers[at].names.len(), (means.len() - tiers[at].names.len()) as f64);
        let (classes, between_df) = if split.names.len() < means.len() {
            (of_units(&split), split.names.len() - outer)
        } else if REPLICATES.contains(&&*label.name().to_lowercase()) {
            return None;
        } else {
            // Nothing is repeated within its levels, so only an effect common to all can show.
            (of_units(label.levels()), label.levels().names.len() - 1)
        };
        let (p, share) = test(&residuals, &classes, between_df as f64, df)?;
        let ranks = || self::residuals(&ranks(&residuals), &of_units(&tiers[at]), false);
        let is_clear = p < ALPHA / labels.len() as f64
            && share >= LEAST_SHARE
            && test(&ranks(), &classes, between_df as f64, df)?.0 < ALPHA_OF_RANKS;
        is_clear.then(|| Found { name: label.name().into(), share, depth: depth(study, label) })
    };
    labels.iter().filter_map(|label| examine(label)).max_by(|a, b| a.share.total_cmp(&b.share))
}

/// The groups that two labels make together, without the cost of naming them.
fn split(outer: &Groups, inner: &Groups) -> Groups {
    let pairs = outer.of_row.iter().zip(&inner.of_row);
    let mut order: Vec<_> = pairs.zip(0u32..).map(|((&a, &b), row)| (a, b, row)).collect();
    order.sort_unstable();
    let mut groups = Groups { names: Vec::new(), of_row: vec![0; order.len()] };
    for members in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        members.iter().for_each(|one| groups.of_row[one.2 as usize] = groups.names.len() as u32);
        groups.names.push(String::new());
    }
    groups
}

fn by_group(values: &[f64], groups: &[u32]) -> Vec<Moments> {
    let count = groups.iter().max().map_or(0, |&last| last as usize + 1);
    Moments::by_group(values.iter().copied().map(Moments::of), groups, count)
}

fn residuals(values: &[f64], groups: &[u32], standardise: bool) -> Vec<f64> {
    let moments = by_group(values, groups);
    let residual = |(value, &group): (&f64, &u32)| {
        let Moments { count, mean, squares } = moments[group as usize];
        (value - mean)
            * if standardise && squares > 0.0 { ((count - 1.0) / squares).sqrt() } else { 1.0 }
    };
    values.iter().zip(groups).map(residual).collect()
}

/// The p-value of the classes' F ratio, and the share of the variance that they explain.
fn test(residuals: &[f64], classes: &[u32], between_df: f64, df: f64) -> Option<(f64, f64)> {
    let all: f64 = residuals.iter().map(|residual| residual * residual).sum();
    let within: f64 = by_group(residuals, classes).iter().map(|class| class.squares).sum();
    let within_df = df - between_df;
    (within_df >= 1.0 && all > 0.0).then(|| {
        // Ties are rounding, not proof that nothing scatters within the classes.
        let variance = (within / within_df).max(1e-4 * all / df);
        (
            f_above((all - within) / between_df / variance, between_df, within_df),
            1.0 - variance * df / all,
        )
    })
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0.0);
    for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
        ties.iter().for_each(|&at| ranks[at] = below + 0.5 * ties.len() as f64);
        below += ties.len() as f64;
    }
    ranks
}

/// How many factors change less often down the table than `label`, and so seem to lie outside it.
fn depth(study: &Study, label: &Factor) -> usize {
    let changes = |factor: &Factor| factor.levels().of_row.chunk_by(u32::eq).count();
    study.design.factors().into_iter().filter(|factor| changes(factor) < changes(label)).count()
}
