//! Whether more runs or more replicates would help, and how many.
//!
//! The study is taken as balanced at its mean sizes, and its estimates as true. The interval of a
//! sum of mean squares is then Graybill and Wang's, which is close to the posterior's.

use std::ops::Range;

use serde::Serialize;

use crate::precision::distributions::mean_square_quantile;
use crate::precision::{Analysis, Limit, Name, Options, Squares, Structure, Verdict};

/// No count is raised to more than this many times itself.
const MOST_TIMES: f64 = 100.0;

/// What it would take to learn more of one SD.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// Which SD: the widest whose verdict is undecided, or else the widest.
    pub of: Name,
    /// What the larger study would achieve.
    pub goal: Goal,
    /// Each factor and then the replicates, raised alone.
    pub by: Vec<Growth>,
}

/// What a larger study is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// To decide whether the limit is met.
    Verdict,
    /// To halve the interval, on the log scale.
    HalfInterval,
}

/// One way to reach the goal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// A factor's name, or `replicate`.
    pub name: String,
    /// How many of its levels each level of the factor around it has, on average.
    pub now: f64,
    /// How many would do, unless a hundred times as many would not.
    pub needed: Option<u32>,
}

pub(super) fn plan(
    structure: &Structure,
    squares: &Squares,
    sums: &[(Name, Range<usize>)],
    analysis: &Analysis,
    options: &Options,
) -> Option<Plan> {
    let last = structure.effects.len();
    let sds: Vec<_> = [(Name::Sigma, last..last + 1)].into_iter().chain(sums.to_vec()).collect();
    let is_undecided = |(name, _): &&(Name, _)| {
        let assessment = analysis.estimate(name).and_then(|estimate| estimate.assessment);
        assessment.is_some_and(|assessment| assessment.verdict == Verdict::Undecided)
    };
    let undecided = sds.iter().rfind(is_undecided);
    let (name, summed) = undecided.or(sds.last())?;
    let bound = undecided.and(options.limit_on(name)).map(|limit| match limit {
        Limit::Sd(sd) => sd * sd,
        Limit::Cv(percent) if options.log => (0.01 * percent).powi(2).ln_1p(),
        Limit::Cv(percent) => (0.01 * percent * squares.mean).powi(2),
    });

    let levels = structure.effects.iter().map(|effect| effect.levels as f64).chain([squares.count]);
    let counts: Vec<f64> =
        levels.scan(1.0, |outer, levels| Some(levels / std::mem::replace(outer, levels))).collect();
    let variances = squares.variances();
    let tail = (1.0 - options.level) * if bound.is_some() { 1.0 } else { 0.5 };
    let ends = |counts: &[f64]| interval(counts, &variances, summed.start, tail.min(0.25));
    let (lower, upper) = ends(&counts);
    let growth = |(at, name): (usize, &str)| {
        let reaches = |count: &u32| {
            let mut counts = counts.clone();
            counts[at] = f64::from(*count);
            let (low, high) = ends(&counts);
            bound
                .map_or((high / low).powi(2) <= upper / lower, |bound| high <= bound || low > bound)
        };
        let more: Vec<u32> =
            (counts[at] as u32 + 1..=(MOST_TIMES * counts[at]).min(1e5) as u32).collect();
        let needed = more.get(more.partition_point(|count| !reaches(count))).copied();
        Growth { name: name.into(), now: counts[at], needed }
    };
    let names = structure.effects.iter().map(|effect| &*effect.name).chain(["replicate"]);
    let goal = if bound.is_some() { Goal::Verdict } else { Goal::HalfInterval };
    (variances[last] > 0.0).then(|| Plan {
        of: name.clone(),
        goal,
        by: names.enumerate().map(growth).collect(),
    })
}

/// The interval of the sum of the variances from `first` on, with `tail` beyond each end.
fn interval(counts: &[f64], variances: &[f64], first: usize, tail: f64) -> (f64, f64) {
    let size = |at: usize| counts[at + 1..].iter().product::<f64>();
    let (mut sum, mut below, mut above) = (0.0, 0.0, 0.0);
    for at in first..counts.len() {
        let expected: f64 = (at..counts.len()).map(|inner| size(inner) * variances[inner]).sum();
        let part = expected / size(at) * if at == first { 1.0 } else { 1.0 - counts[at].recip() };
        let df = counts[..at].iter().product::<f64>() * (counts[at] - 1.0);
        let reach = |p: f64| (part / mean_square_quantile(p, df) - part).powi(2);
        (sum, below, above) = (sum + part, below + reach(1.0 - tail), above + reach(tail));
    }
    (sum - below.sqrt(), sum + above.sqrt())
}
