//! Where true values can lie.
//!
//! The precise units set the range. Noisy ones widen it only if noise cannot explain where they
//! are, alone or together, or the prior would spread weight over places that no unit has been.

use super::flags::reach_of_noise;
use crate::mixture::{Link, Outline, Sketch};

/// The range reaches this many standard errors past a unit.
const MARGIN: f64 = 3.0;
/// The greatest margin on a link's scale, on the side where it stretches the values.
const MOST_STRETCH: f64 = 0.6;
/// The gain in log likelihood by which noisy units together claim a place.
const EVIDENCE: f64 = 4.0;
/// The most noisy units that are asked together, and the precise ones that they are set against.
const ASKED: (usize, usize) = (2048, 24);

/// The least range that holds all these.
pub(super) fn span(ranges: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    ranges.fold((f64::INFINITY, f64::NEG_INFINITY), |all, one| (all.0.min(one.0), all.1.max(one.1)))
}

/// How far a unit's own true value may lie from its estimate.
///
/// Where the link's scale stretches the values, a wide margin would invent huge ones. Where it
/// squeezes them against the end of their range, a count of none leaves all of it open.
fn reach(&Sketch { centre, scale }: &Sketch, link: Link) -> (f64, f64) {
    let margin = MARGIN * scale;
    let (inward, outward) = (margin.min(MOST_STRETCH), margin * scale.clamp(1.0, 1.5).powi(2));
    match link {
        Link::Linear => (centre - margin, centre + margin),
        Link::Logit if centre > 0.0 => (centre - inward, centre + outward),
        Link::Log | Link::Logit => (centre - outward, centre + inward),
    }
}

/// The range of the true values of units that are sorted by their estimates.
pub(super) fn plausible(units: &[Sketch], link: Link) -> (f64, f64) {
    let mut scales: Vec<f64> = units.iter().map(|unit| unit.scale).collect();
    let last_precise = (units.len() / 4).max(4).min(units.len() - 1);
    let precise = *scales.select_nth_unstable_by(last_precise, f64::total_cmp).1;
    let centres: Vec<f64> =
        units.iter().filter(|unit| unit.scale <= precise).map(|unit| unit.centre).collect();
    let quartile = |nth: usize| centres[nth * (centres.len() - 1) / 4];
    let noisy = precise.max(quartile(3) - quartile(1));

    let reach = |unit: &Sketch| reach(unit, link);
    let (low, high) = span(units.iter().filter(|unit| unit.scale <= noisy).map(reach));
    let noise = reach_of_noise(units.len());
    let counts = |unit: &&Sketch| {
        unit.scale <= noisy
            || (low - unit.centre).max(unit.centre - high)
                > (noise * unit.scale - MARGIN * noisy).max(0.0)
    };
    let (low, high) = span(units.iter().filter(counts).map(reach));

    let (crowd, others): (Vec<Sketch>, Vec<Sketch>) =
        units.iter().partition(|unit| unit.scale > noisy);
    let others: Vec<f64> = spaced(&others, ASKED.1).map(|unit| unit.centre).collect();
    let crowd: Vec<(Sketch, f64)> =
        spaced(&crowd, ASKED.0).map(|&unit| (unit, ln_fit(unit, &others))).collect();
    let (low, high) = (claimed(&crowd, low, low - high), claimed(&crowd, high, high - low));

    // Few units leave the population's SD open, and the next unit may lie well outside them.
    let outline = Outline::of(spaced(units, 1000).copied());
    let sd = outline.robust_sd.max(outline.se).max(if units.len() < 20 {
        (high - low) / 8.0
    } else {
        0.0
    });
    let room = sd.min(0.5 * (high - low)) * (2.0 + 40.0 / units.len().max(3) as f64);
    let room = if link == Link::Linear { room } else { room.min(5.0) };
    if units.len() < 100 {
        (low.min(outline.median - room), high.max(outline.median + room))
    } else {
        (low, high)
    }
}

/// At most `most` items, evenly spaced.
fn spaced<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = most.min(items.len());
    (0..count).map(move |pick| &items[(2 * pick + 1) * items.len() / (2 * count)])
}

fn ln_at(unit: Sketch, value: f64) -> f64 {
    -0.5 * ((unit.centre - value) / unit.scale).powi(2)
}

/// A unit's log likelihood if its true value is one of these.
fn ln_fit(unit: Sketch, values: &[f64]) -> f64 {
    let top = values.iter().map(|&value| ln_at(unit, value)).fold(f64::MIN, f64::max);
    let sum: f64 = values.iter().map(|&value| (ln_at(unit, value) - top).exp()).sum();
    top + (sum / values.len() as f64).ln()
}

/// The end of the range once the crowd has had its say: just past the farthest place beyond `end`
/// at which some share of it would fit much better. `outward` is the range's signed length.
fn claimed(crowd: &[(Sketch, f64)], end: f64, outward: f64) -> f64 {
    let beyond =
        |(unit, _): &(Sketch, f64)| (unit.centre - end) / outward + unit.scale / outward.abs();
    let farthest = crowd.iter().map(beyond).fold(0.0, f64::max).min(f64::MAX);
    let is_claimed = |way: &f64| {
        let ratio = |&(unit, ln_fit): &(Sketch, f64)| {
            (ln_at(unit, end + way * outward) - ln_fit).min(50.0).exp()
        };
        // The gain is concave in the share, so it needs a positive slope at none.
        let ratios: Vec<f64> = crowd.iter().map(ratio).collect();
        let gain =
            |share: f64| ratios.iter().map(|ratio| (share * (ratio - 1.0)).ln_1p()).sum::<f64>();
        ratios.iter().sum::<f64>() > ratios.len() as f64
            && [0.9, 0.3, 0.1, 0.03, 0.01, 0.002].into_iter().any(|share| gain(share) > EVIDENCE)
    };
    let ways =
        std::iter::successors(Some(farthest), |way| Some(way / 1.25)).take_while(|&way| way > 0.05);
    ways.take(200).find(is_claimed).map_or(end, |way| end + 1.25 * way * outward)
}
