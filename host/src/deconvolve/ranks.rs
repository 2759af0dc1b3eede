//! Each unit's place among all, from draws of their true values.

use rayon::prelude::*;

use crate::mixture::UnitSummary;

/// The draws of all units together.
const BUDGET: usize = 100_000;
/// With fewer draws of each unit than this, one is enough: the others' noise then averages out.
const FEWEST: usize = 200;

/// A unit's place among all, from 1 for the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rank {
    /// The place of its shrunk estimate.
    pub estimate: usize,
    /// The lower end of the central interval of the place of its true value.
    pub lower: usize,
    /// The upper end. Units that may all be exactly zero may each take any of their places.
    pub upper: usize,
}

/// How many draws of each unit [`of`] needs.
pub(super) fn draws_of_each(units: usize) -> usize {
    Some((BUDGET / units).min(2000)).filter(|&draws| draws >= FEWEST).unwrap_or(1)
}

/// The ranks of units with these summaries, and these draws, unit after unit.
pub(super) fn of(summaries: &[UnitSummary], draws: &[f64], level: f64) -> Vec<Rank> {
    let (units, each) = (summaries.len(), draws.len() / summaries.len());
    let sorted = |round: usize| {
        let mut values: Vec<f64> = draws[round..].iter().step_by(each).copied().collect();
        values.par_sort_unstable_by(f64::total_cmp);
        values
    };
    let rounds: Vec<Vec<f64>> = (0..each).into_par_iter().map(sorted).collect();
    let interval = |unit: usize| {
        let own = &draws[unit * each..][..each];
        // The others below `low`, and those up to `high`.
        let places = |round: usize, low: f64, high: f64| {
            let (all, own) = (&rounds[round], own[round]);
            let below = all.partition_point(|&value| value < low) - usize::from(own < low);
            (1 + below, 1 + all.partition_point(|&value| value <= high) - usize::from(own <= high))
        };
        if each == 1 {
            return places(0, summaries[unit].lower, summaries[unit].upper);
        }
        let (mut lows, mut highs): (Vec<usize>, Vec<usize>) =
            (0..each).map(|round| places(round, own[round], own[round])).unzip();
        let tail = (0.5 * (1.0 - level) * each as f64) as usize;
        (*lows.select_nth_unstable(tail).1, *highs.select_nth_unstable(each - 1 - tail).1)
    };
    let rank = |(lower, upper)| Rank { estimate: 0, lower, upper };
    let mut ranks: Vec<Rank> = (0..units).into_par_iter().map(interval).map(rank).collect();

    let mut order: Vec<(f64, usize)> =
        summaries.iter().map(|summary| summary.mean).zip(0..).collect();
    order.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    for (estimate, (_, unit)) in (1..).zip(order) {
        let Rank { lower, upper, .. } = ranks[unit];
        ranks[unit] = Rank { estimate, lower: lower.min(estimate), upper: upper.max(estimate) };
    }
    ranks
}
