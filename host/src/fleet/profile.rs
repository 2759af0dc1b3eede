//! One device's likelihood within the bins, and its posterior once each bin has a probability.
//!
//! The likelihood is cut into pieces on which its logarithm is straight. They follow its own width,
//! so a device with a million readings is resolved within a bin.

use super::likelihood::Likelihood;
use crate::Summary;
use crate::mixture::Bins;

/// A log likelihood this far below its greatest counts for nothing.
const NEGLIGIBLE: f64 = 25.0;
/// The longest piece, in standard errors, for one device's posterior.
const LONGEST_PIECE: f64 = 0.25;
/// The same for the population's fit, in which the errors of all devices add up.
const LONGEST_FINE_PIECE: f64 = 0.01;

/// A stretch of t = ln sigma within one bin.
#[derive(Clone, Copy, Debug)]
struct Piece {
    bin: usize,
    start: f64,
    length: f64,
    /// The change in the log likelihood along it.
    rise: f64,
    /// The integrals of the likelihood and of sigma times it.
    mass: f64,
    moment: f64,
}

impl Piece {
    /// The share of the mass that lies below t.
    fn share_below(&self, t: f64) -> f64 {
        let way = ((t - self.start) / self.length).clamp(0.0, 1.0);
        if self.rise == 0.0 { way } else { (self.rise * way).exp_m1() / self.rise.exp_m1() }
    }

    /// The inverse of [`share_below`](Self::share_below).
    fn place_of(&self, share: f64) -> f64 {
        let way =
            if self.rise == 0.0 { share } else { (share * self.rise.exp_m1()).ln_1p() / self.rise };
        self.start + self.length * way.clamp(0.0, 1.0)
    }
}

/// The likelihood at one t.
#[derive(Clone, Copy)]
struct Node {
    t: f64,
    sigma: f64,
    ln_value: f64,
    value: f64,
}

/// A likelihood, laid over the bins.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    pieces: Vec<Piece>,
    /// The likelihood's integral over each bin.
    masses: Vec<f64>,
}

impl Profile {
    pub fn new(likelihood: &Likelihood, bins: &Bins) -> Self {
        Self::in_pieces(likelihood, bins, LONGEST_PIECE)
    }

    pub fn fine(likelihood: &Likelihood, bins: &Bins) -> Self {
        Self::in_pieces(likelihood, bins, LONGEST_FINE_PIECE)
    }

    fn in_pieces(likelihood: &Likelihood, bins: &Bins, longest: f64) -> Self {
        let sd = likelihood.ln_sd.exp();
        let node = |t: f64| {
            let ratio = (t - likelihood.ln_sd).exp();
            let ln_value = likelihood.ln_at(ratio, t - likelihood.ln_sd);
            Node { t, sigma: ratio * sd, ln_value, value: ln_value.exp() }
        };
        let (low, high) = likelihood.window(NEGLIGIBLE);
        let per_length = 1.0 / (longest * likelihood.standard_error());
        let (mut pieces, mut masses) = (Vec::with_capacity(128), vec![0.0; bins.count()]);
        let mut from = node(low.max(bins.low()));
        for (bin, &edge) in bins.edges()[1..].iter().enumerate() {
            let (start, end) = (from.t, edge.min(high));
            if end <= start {
                continue;
            }
            let count = ((end - start) * per_length) as usize + 1;
            let length = (end - start) / count as f64;
            for left in (0..count).rev() {
                let to = node(end - left as f64 * length);
                let rise = to.ln_value - from.ln_value;
                let mass = length * log_mean(from.value, to.value, rise);
                let moment =
                    length * log_mean(from.value * from.sigma, to.value * to.sigma, rise + length);
                pieces.push(Piece { bin, start: from.t, length, rise, mass, moment });
                masses[bin] += mass;
                from = to;
            }
        }
        Self { pieces, masses }
    }

    /// The likelihood's mean over each bin: a row of the mixture's matrix.
    pub fn row<'a>(&'a self, bins: &'a Bins) -> impl Iterator<Item = f64> + 'a {
        self.masses.iter().zip(bins.edges().windows(2)).map(|(mass, bin)| mass / (bin[1] - bin[0]))
    }

    /// The posterior that gives the bins these probabilities.
    pub fn given<'a>(&'a self, probabilities: &'a [f64]) -> Posterior<'a> {
        Posterior { profile: self, probabilities }
    }
}

/// The mean of an exponential between two values, whose logarithms differ by `rise`.
fn log_mean(from: f64, to: f64, rise: f64) -> f64 {
    if rise.abs() < 1e-5 { from.midpoint(to) } else { (to - from) / rise }
}

/// A posterior of sigma. Within a bin it follows the likelihood.
pub(super) struct Posterior<'a> {
    profile: &'a Profile,
    probabilities: &'a [f64],
}

impl Posterior<'_> {
    pub fn summary(&self, level: f64) -> Summary {
        let tail = 0.5 - 0.5 * level;
        let [lower, median, upper] = [tail, 0.5, 1.0 - tail].map(|p| self.ln_quantile(p).exp());
        let mean = self.profile.pieces.iter().map(|piece| piece.moment * self.per_mass(piece.bin));
        Summary { mean: Some(mean.sum()), median, lower, upper }
    }

    /// The t that has probability `p` below it.
    pub fn ln_quantile(&self, mut p: f64) -> f64 {
        let mut end = f64::NAN;
        for piece in &self.profile.pieces {
            let share = piece.mass * self.per_mass(piece.bin);
            if p < share {
                return piece.place_of(p / share);
            }
            (p, end) = (p - share, piece.start + piece.length);
        }
        end
    }

    pub fn probability_above(&self, sigma: f64) -> f64 {
        let t = sigma.ln();
        let above = |piece: &Piece| {
            let share = if piece.start >= t { 1.0 } else { 1.0 - piece.share_below(t) };
            share * piece.mass * self.per_mass(piece.bin)
        };
        let pieces = self.profile.pieces.iter().filter(|piece| piece.start + piece.length > t);
        pieces.map(above).fold(0.0, |sum, share| sum + share).min(1.0)
    }

    /// A bin's probability for a unit of its likelihood.
    fn per_mass(&self, bin: usize) -> f64 {
        self.probabilities[bin] / self.profile.masses[bin].max(f64::MIN_POSITIVE)
    }
}
