//! Bins chosen from the data.
//!
//! Each unit asks for bins of a fraction of its standard error near its estimate, and for wider
//! ones further off. A place gets the width that enough units ask for. So bins are fine where
//! precise units crowd, and a gap or a tail costs only the logarithm of its length.

use rayon::slice::ParallelSliceMut;

use super::range;
use crate::mixture::{Bins, Error, Family, Link, Sketch};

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
    fn new(purpose: Purpose, units: f64, is_normal: bool) -> Self {
        // The rows of other families are stored, so their bins cost more.
        let most = if is_normal { 1000.0 } else { 250.0 };
        match purpose {
            // A bin of width h costs a spike about units × (h / se)⁴ in log-likelihood.
            Purpose::Npmle => Self {
                resolution: (0.8 * units.powf(-0.25)).clamp(0.05, 0.1),
                reach: 3.0,
                growth: 0.5,
                quorum: (0.0, 1),
                most_equal: most,
                fewest: 20.0,
                most,
            },
            // Finer bins change no unit's result, and slow the sampler at large sizes.
            Purpose::Posterior => Self {
                resolution: units.powf(-0.2).clamp(0.29, 0.45),
                reach: 3.0 / units.sqrt(),
                growth: 0.4,
                quorum: (0.03, 3),
                most_equal: 0.0,
                fewest: if units < 100.0 { 60.0 } else { 30.0 },
                most: 100.0,
            },
        }
    }
}

/// Bins for at least one unit, none of which is silent. They are laid out on the scale of the link.
pub(super) fn choose(family: &dyn Family, purpose: Purpose) -> Result<Bins, Error> {
    let (link, count) = (family.link(), family.units());
    let mut units: Vec<Sketch> = (0..count).map(|unit| family.sketch(unit)).collect();
    // Sorting makes the choice independent of the order of the rows.
    units.par_sort_unstable_by(|a, b| {
        a.centre.total_cmp(&b.centre).then(a.scale.total_cmp(&b.scale))
    });
    let rules = Rules::new(purpose, count as f64, family.is_normal());
    let (low, high) = match purpose {
        Purpose::Npmle => range::span(
            units
                .iter()
                .map(|unit| (unit.centre - 0.2 * unit.scale, unit.centre + 0.2 * unit.scale)),
        ),
        Purpose::Posterior => range::plausible(&units, link),
    };
    let (low, high) = (low - 1e3 * finest(low), high + 1e3 * finest(high));
    if !(2.0 * (high - low) + link.back(high)).is_finite() {
        let size =
            |&row: &usize| family.sketch(row).centre.abs().max(family.sketch(row).scale).to_bits();
        return Err(Error::OutOfScale { row: (0..count).max_by_key(size).unwrap_or(0) });
    }

    let mut marks = march(low, high, &sample(&units), &rules);
    let least = marks.windows(2).map(|step| step[1] - step[0]).fold(f64::INFINITY, f64::min);
    let equal_count = (high - low) / least;
    let is_equal = equal_count <= rules.most_equal;
    let count = if is_equal { equal_count } else { marks.len() as f64 };
    if is_equal {
        marks = vec![low, high];
    }
    let edges = spread_edges(&marks, count.clamp(rules.fewest, rules.most - 1.0).ceil());
    if is_equal && link == Link::Linear {
        return Bins::equal(edges[0], edges[edges.len() - 1], edges.len() - 1);
    }
    let mut edges: Vec<f64> = edges.into_iter().map(|edge| link.back(edge)).collect();
    // A count of none, or of all, takes the bins to the end of the values' range.
    let (least, greatest) = link.range();
    let reaches =
        |end: f64| end.is_finite() && (0..family.units()).any(|unit| family.estimate(unit) == end);
    edges.splice(0..0, reaches(least).then_some(least));
    edges.extend(reaches(greatest).then_some(greatest));
    edges.dedup();
    Bins::from_edges(edges)
}

/// Some of the sorted units from all over, and some from each end.
fn sample(units: &[Sketch]) -> Vec<Sketch> {
    let count = units.len();
    if count <= SAMPLE + 2 * EXTREMES {
        return units.to_vec();
    }
    let inner =
        (0..SAMPLE).map(|pick| EXTREMES + (2 * pick + 1) * (count - 2 * EXTREMES) / (2 * SAMPLE));
    (0..EXTREMES).chain(inner).chain(count - EXTREMES..count).map(|at| units[at]).collect()
}

/// The narrowest bin at a place whose edges floats can still tell apart.
fn finest(place: f64) -> f64 {
    1e-13 * place.abs().max(1e-280)
}

/// Marks from `low` to `high` or just past it, each a wanted width from the last.
fn march(low: f64, high: f64, units: &[Sketch], rules: &Rules) -> Vec<f64> {
    let (share, fewest) = rules.quorum;
    let quorum = ((share * units.len() as f64) as usize).max(fewest).min(units.len());
    let mut asked = vec![0.0; units.len()];
    let mut width_at = |place: f64| {
        for (width, unit) in asked.iter_mut().zip(units) {
            let distance = ((place - unit.centre).abs() - rules.reach * unit.scale).max(0.0);
            *width = (rules.resolution * unit.scale).max(rules.growth * distance);
        }
        let width = *asked.select_nth_unstable_by(quorum - 1, f64::total_cmp).1;
        width.max(finest(place)).min((high - low) / 4.0)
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
