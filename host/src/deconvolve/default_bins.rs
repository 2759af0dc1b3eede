//! Bins chosen from the data.
//!
//! Each unit asks for bins of a fraction of its standard error near its estimate, and for wider
//! ones further off. A place gets the width that enough units ask for. So bins are fine where
//! precise units crowd, and a gap or a tail costs only the logarithm of its length.

use rayon::slice::ParallelSliceMut;

use super::flags::reach_of_noise;
use crate::mixture::{Bins, Error, Likelihoods};

/// The units that set the widths: this many from all over, and some from each end.
const SAMPLE: usize = 1024;
const EXTREMES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Atoms can sit at any one unit, and bins cost little.
    Npmle,
    /// A unit in a wide bin keeps its own interval, so lone units need no fine bins.
    Posterior,
}

struct Rules {
    /// The width that a unit asks for at its estimate, in standard errors.
    resolution: f64,
    /// How many standard errors from its estimate it starts to ask for less.
    reach: f64,
    /// The width that it adds for each unit of distance from there on.
    growth: f64,
    /// The share of the units that must ask for a width, and their least number.
    quorum: (f64, usize),
    /// The bins are equal if that takes no more than this many.
    most_equal: f64,
    fewest: f64,
    most: f64,
}

impl Rules {
    fn new(purpose: Purpose, units: f64) -> Self {
        match purpose {
            // A bin of width h costs a spike about units × (h / se)⁴ in log-likelihood.
            Purpose::Npmle => Self {
                resolution: (0.8 * units.powf(-0.25)).clamp(0.05, 0.1),
                reach: 3.0,
                growth: 0.5,
                quorum: (0.0, 1),
                most_equal: 1000.0,
                fewest: 20.0,
                most: 1000.0,
            },
            // Finer bins change no unit's result, and slow the sampler at large sizes.
            Purpose::Posterior => Self {
                resolution: units.powf(-0.2).clamp(0.29, 0.45),
                reach: 3.0 / units.sqrt(),
                growth: 0.4,
                quorum: (0.03, 3),
                most_equal: 0.0,
                fewest: 30.0,
                most: 100.0,
            },
        }
    }
}

#[derive(Clone, Copy)]
struct Unit {
    estimate: f64,
    se: f64,
}

pub(super) fn choose(estimates: &[f64], ses: &[f64], purpose: Purpose) -> Result<Bins, Error> {
    Likelihoods::check_measurements(estimates, ses)?;
    let mut units: Vec<Unit> =
        estimates.iter().zip(ses).map(|(&estimate, &se)| Unit { estimate, se }).collect();
    let rules = Rules::new(purpose, units.len() as f64);
    let (low, high) = match purpose {
        Purpose::Npmle => span(units.iter().map(|unit| (unit.estimate, 0.2 * unit.se))),
        Purpose::Posterior => plausible_range(&mut units),
    };
    // Floats must be able to tell the edges apart.
    let finest = 1e-13 * low.abs().max(high.abs()).max(1e-280);
    let (low, high) = (low - 1e3 * finest, high + 1e3 * finest);
    if !(2.0 * (high - low)).is_finite() {
        let size = |&row: &usize| estimates[row].abs().max(ses[row]).to_bits();
        return Err(Error::OutOfScale { row: (0..ses.len()).max_by_key(size).unwrap_or(0) });
    }

    let mut marks = march(low, high, finest, &sample(units), &rules);
    let least = marks.windows(2).map(|step| step[1] - step[0]).fold(f64::INFINITY, f64::min);
    let equal_count = (high - low) / least;
    let is_equal = equal_count <= rules.most_equal;
    let count = if is_equal { equal_count } else { marks.len() as f64 };
    if is_equal {
        marks = vec![low, high];
    }
    let edges = spread_edges(&marks, count.clamp(rules.fewest, rules.most - 1.0).ceil());
    if is_equal {
        Bins::equal(edges[0], edges[edges.len() - 1], edges.len() - 1)
    } else {
        Bins::from_edges(edges)
    }
}

/// The least range that holds each centre ± reach.
fn span(reaches: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    reaches.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), (centre, reach)| {
        (low.min(centre - reach), high.max(centre + reach))
    })
}

/// Where true values can lie. A noisy unit widens the range only if noise cannot explain where
/// it is, or the prior would spread weight over places that no precise unit has been.
fn plausible_range(units: &mut [Unit]) -> (f64, f64) {
    const MARGIN: f64 = 3.0;
    let last_precise = (units.len() / 4).max(4).min(units.len() - 1);
    let (precise, last, _) =
        units.select_nth_unstable_by(last_precise, |a, b| a.se.total_cmp(&b.se));
    let mut centres: Vec<f64> = precise.iter().chain([&*last]).map(|unit| unit.estimate).collect();
    let mut quartile =
        |nth: usize| *centres.select_nth_unstable_by(nth * last_precise / 4, f64::total_cmp).1;
    let noisy = last.se.max(quartile(3) - quartile(1));

    let reach = |unit: &Unit| (unit.estimate, MARGIN * unit.se);
    let (low, high) = span(units.iter().filter(|unit| unit.se <= noisy).map(reach));
    let noise = reach_of_noise(units.len());
    let counts = |unit: &&Unit| {
        unit.se <= noisy
            || (low - unit.estimate).max(unit.estimate - high)
                > (noise * unit.se - MARGIN * noisy).max(0.0)
    };
    span(units.iter().filter(counts).map(reach))
}

fn sample(mut units: Vec<Unit>) -> Vec<Unit> {
    let count = units.len();
    if count <= SAMPLE + 2 * EXTREMES {
        return units;
    }
    // Sorting makes the choice independent of the order of the rows.
    units
        .par_sort_unstable_by(|a, b| a.estimate.total_cmp(&b.estimate).then(a.se.total_cmp(&b.se)));
    let inner =
        (0..SAMPLE).map(|pick| EXTREMES + (2 * pick + 1) * (count - 2 * EXTREMES) / (2 * SAMPLE));
    (0..EXTREMES).chain(inner).chain(count - EXTREMES..count).map(|at| units[at]).collect()
}

/// Marks from `low` to `high` or just past it, each a wanted width from the last.
fn march(low: f64, high: f64, finest: f64, units: &[Unit], rules: &Rules) -> Vec<f64> {
    let (share, fewest) = rules.quorum;
    let quorum = ((share * units.len() as f64) as usize).max(fewest).min(units.len());
    let mut asked = vec![0.0; units.len()];
    let mut width_at = |place: f64| {
        for (width, unit) in asked.iter_mut().zip(units) {
            let distance = ((place - unit.estimate).abs() - rules.reach * unit.se).max(0.0);
            *width = (rules.resolution * unit.se).max(rules.growth * distance);
        }
        let width = *asked.select_nth_unstable_by(quorum - 1, f64::total_cmp).1;
        width.max(finest).min((high - low) / 4.0)
    };
    std::iter::successors(Some(low), |&mark| (mark < high).then(|| mark + width_at(mark))).collect()
}

/// The edges of about `count` bins that each span equally many marks. If zero lies among them,
/// a bin is centred on it, since that is where effects pile up.
fn spread_edges(marks: &[f64], count: f64) -> Vec<f64> {
    let last = marks.len() - 1;
    let stride = last as f64 / count;
    let place = |index: f64| {
        let below = (index.max(0.0) as usize).min(last - 1);
        marks[below] + (index - below as f64) * (marks[below + 1] - marks[below])
    };
    let (start, count) = match marks.partition_point(|&mark| mark <= 0.0) {
        above if (1..=last).contains(&above) => {
            let zero = above as f64 - marks[above] / (marks[above] - marks[above - 1]);
            ((zero + stride / 2.0) % stride - stride, count + 1.0)
        }
        _ => (0.0, count),
    };
    (0..=count as usize).map(|edge| place(start + edge as f64 * stride)).collect()
}
