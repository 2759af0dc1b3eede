//! One unit's likelihood within the bins, and its posterior once each bin has a probability.
//!
//! The bins are cut into pieces that follow the likelihood's own width, so a precise unit is
//! resolved within a bin. Each piece is integrated by Gauss and Legendre's three-point rule.

use super::{Bins, Family, Sketch};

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
    /// The likelihood's mean over each bin, up to a factor.
    pub row: Vec<f64>,
}

impl Profile {
    pub fn new(family: &dyn Family, unit: usize, bins: &Bins) -> Self {
        let Sketch { centre, scale } = family.sketch(unit);
        let ln_scale = family.ln_at(unit, centre.clamp(bins.low(), bins.high()));
        let lost = (family.ln_at(unit, centre) - ln_scale).max(0.0);
        let (low, high) = family.window(unit, NEGLIGIBLE + lost);
        let (low, high) = (low.next_down().max(bins.low()), high.next_up().min(bins.high()));
        let next = |from: f64| {
            let step = (LONGEST_PIECE.0 * scale).max(LONGEST_PIECE.1 * (from - centre).abs());
            (from + step).min(from + (high - low) / 16.0).max(from.next_up())
        };

        let (mut pieces, mut row) = (Vec::with_capacity(128), vec![0.0; bins.count()]);
        for (bin, edges) in bins.edges().windows(2).enumerate() {
            let (mut start, last) = (edges[0].max(low), edges[1].min(high));
            while start < last {
                let end = next(start).min(last);
                let length = end - start;
                let lns = RULE.map(|(way, _)| family.ln_at(unit, start + way * length) - ln_scale);
                let share = length / (edges[1] - edges[0]);
                let parts = [0, 1, 2].map(|node| share * RULE[node].1 * lns[node].exp());
                let rise = ((lns[2] - lns[0]) / (RULE[2].0 - RULE[0].0)).clamp(-99.0, 99.0);
                pieces.push(Piece { bin, start, length, rise, parts });
                row[bin] += parts.iter().sum::<f64>();
                start = end;
            }
        }
        Self { pieces, row }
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

    /// The value that has probability `p` below it.
    pub fn quantile(&self, mut p: f64) -> f64 {
        let mut end = f64::NAN;
        for (piece, probability) in self.pieces() {
            if p < probability {
                return piece.place_of(p / probability);
            }
            (p, end) = (p - probability, piece.start + piece.length);
        }
        end
    }

    /// The probability of lying above `value`.
    pub fn above(&self, value: f64) -> f64 {
        let above = |(piece, probability): (&Piece, f64)| match piece.start + piece.length {
            end if end <= value => 0.0,
            _ if piece.start >= value => probability,
            _ => probability * (1.0 - piece.share_below(value)),
        };
        self.pieces().map(above).fold(0.0, |sum, share| sum + share).min(1.0)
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
