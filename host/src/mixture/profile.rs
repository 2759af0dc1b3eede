//! One unit's likelihood within the bins, and its posterior once each bin has a probability.
//!
//! The bins are cut into pieces that follow the likelihood's own width, so a precise unit is
//! resolved within a bin. Each piece is integrated by Gauss and Legendre's three-point rule.

use bayeslet_core::math::Real;

use super::belief::{quantile_of, split_of};
use super::{Belief, Bins, Family, Sketch};

/// A log likelihood this far below its greatest within the bins counts for nothing.
const NEGLIGIBLE: f64 = 30.0;
/// The longest piece near the peak, in the sketch's scale, and further off, in the distance from it.
const LONGEST_PIECE: (f64, f64) = (0.5, 0.12);
/// The rule's nodes along a piece, and their weights.
const RULE: [(f64, f64); 3] = [
    (0.112_701_665_379_258_3, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];

/// A stretch of true values within one bin.
#[derive(Clone, Copy, Debug)]
struct Piece {
    bin: usize,
    start: f64,
    length: f64,
    /// The change in the log likelihood along it.
    rise: f64,
    /// Each node's part of the likelihood's mean over the bin.
    parts: [f64; 3],
}

impl Piece {
    /// The share of it that lies below `value`, taking the log likelihood as straight.
    fn share_below(&self, value: f64) -> f64 {
        let way = ((value - self.start) / self.length).clamp(0.0, 1.0);
        if self.rise == 0.0 { way } else { (self.rise * way).exp_m1() / self.rise.exp_m1() }
    }

    /// The inverse of [`share_below`](Self::share_below).
    fn place_of(&self, share: f64) -> f64 {
        let way =
            if self.rise == 0.0 { share } else { (share * self.rise.exp_m1()).ln_1p() / self.rise };
        self.start + self.length * way.clamp(0.0, 1.0)
    }
}

/// A likelihood, laid over the bins.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pieces: Vec<Piece>,
    /// The likelihood's mean over each bin, divided by e to the `ln_scale`.
    pub row: Vec<f64>,
    pub ln_scale: f64,
}

impl Profile {
    pub fn new(family: &dyn Family, unit: usize, bins: &Bins) -> Self {
        let (Sketch { centre, scale }, link) = (family.sketch(unit), family.link());
        let peak = link.back(centre);
        let ln_scale = family.ln_at(unit, peak.clamp(bins.low(), bins.high()));
        let lost = (family.ln_at(unit, peak) - ln_scale).max(0.0);
        let (low, high) = family.window(unit, NEGLIGIBLE + lost);
        let (low, high) = (low.next_down().max(bins.low()), high.next_up().min(bins.high()));
        let next = |from: f64| {
            // The end of the values' range is infinitely far on the link's scale.
            let place = Some(link.place(from))
                .filter(|place| place.is_finite())
                .unwrap_or(centre - 20.0 * scale);
            let step = (LONGEST_PIECE.0 * scale).max(LONGEST_PIECE.1 * (place - centre).abs());
            link.back(place + step).min(from + (high - low) / 16.0).max(from.next_up())
        };

        let (mut pieces, mut row) = (Vec::with_capacity(128), vec![0.0; bins.count()]);
        for (bin, edges) in bins.edges().windows(2).enumerate() {
            let (mut start, last) = (edges[0].max(low), edges[1].min(high));
            if edges[0] == edges[1] && start == last {
                row[bin] = (family.ln_at(unit, start) - ln_scale).exp();
                pieces.push(Piece {
                    bin,
                    start,
                    length: 0.0,
                    rise: 0.0,
                    parts: [0.0, row[bin], 0.0],
                });
            }
            while start < last {
                let end = next(start).min(last);
                let length = end - start;
                let lns = RULE.map(|(way, _)| family.ln_at(unit, start + way * length) - ln_scale);
                let share = length / (edges[1] - edges[0]);
                let parts = [0, 1, 2].map(|node| share * RULE[node].1 * lns[node].exp());
                let rise =
                    ((lns[2] - lns[0]) / (RULE[2].0 - RULE[0].0)).at_least(-99.0).at_most(99.0);
                pieces.push(Piece { bin, start, length, rise, parts });
                row[bin] += parts.iter().sum::<f64>();
                start = end;
            }
        }
        Self { pieces, row, ln_scale }
    }

    /// The log density of the unit's data under a population.
    pub fn ln_density(&self, weights: &[f64]) -> f64 {
        self.ln_scale + self.row.iter().zip(weights).map(|(l, x)| l * x).sum::<f64>().ln()
    }

    /// The posterior that gives the bins these probabilities.
    pub fn given<'a>(&'a self, probabilities: &'a [f64]) -> UnitPosterior<'a> {
        UnitPosterior { profile: self, probabilities }
    }
}

/// The posterior of a unit's true value. Within a bin it follows the likelihood.
pub(crate) struct UnitPosterior<'a> {
    profile: &'a Profile,
    probabilities: &'a [f64],
}

impl UnitPosterior<'_> {
    /// The mean of a function of the value.
    pub fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        let of_piece = |(piece, probability): (&Piece, f64)| {
            let nodes = RULE.iter().zip(piece.parts);
            let sum: f64 = nodes
                .map(|((way, _), part)| part * function(piece.start + way * piece.length))
                .sum();
            probability * sum / piece.parts.iter().sum::<f64>()
        };
        self.pieces().map(of_piece).sum()
    }

    /// The pieces that have a probability, with it.
    fn pieces(&self) -> impl Iterator<Item = (&Piece, f64)> {
        let probability = |piece: &Piece| {
            let share = piece.parts.iter().sum::<f64>() / self.profile.row[piece.bin];
            share * self.probabilities[piece.bin]
        };
        self.profile
            .pieces
            .iter()
            .map(move |piece| (piece, probability(piece)))
            .filter(|one| one.1 > 0.0)
    }
}

impl Belief for UnitPosterior<'_> {
    fn moments(&self) -> (f64, f64) {
        let mean = self.mean_of(|value| value);
        // Squares are taken in this unit, so that they neither overflow nor vanish.
        let unit = self.mean_of(|value| (value - mean).abs());
        let square = |value: f64| ((value - mean) / unit).powi(2);
        (mean, if unit > 0.0 { unit * self.mean_of(square).sqrt() } else { 0.0 })
    }

    fn quantile(&self, p: f64) -> f64 {
        quantile_of(
            self.pieces().map(|(piece, probability)| (probability, piece)),
            p,
            Piece::place_of,
        )
    }

    fn split(&self, value: f64) -> [f64; 3] {
        let blocks =
            self.pieces().map(|(piece, p)| (piece.start, piece.start + piece.length, p, piece));
        split_of(blocks, value, |piece| piece.share_below(value))
    }
}
