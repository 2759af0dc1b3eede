//! The posterior of one unit's true value.

use bayeslet_core::math::{Real, TruncatedNormal, normal};

use super::{Bins, Sketch, vector};

/// Bins less probable than this do not change a unit's mean or SD.
const LEAST_PROBABILITY: f64 = 1e-12;

/// The posterior of one unit's true value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UnitSummary {
    /// The shrunk estimate.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The lower end of the central interval.
    pub lower: f64,
    /// The upper end of the central interval.
    pub upper: f64,
    /// The local false sign rate: the lesser of P(value ≤ 0) and P(value ≥ 0).
    pub lfsr: f64,
}

/// A distribution of one true value.
pub(crate) trait Belief {
    /// The mean and the standard deviation.
    fn moments(&self) -> (f64, f64);

    /// The value that has probability `p` below it.
    fn quantile(&self, p: f64) -> f64;

    /// The probabilities of lying below `value`, exactly at it, and above it.
    fn split(&self, value: f64) -> [f64; 3];

    fn summary(&self, level: f64) -> UnitSummary {
        self.summary_and_null(level).0
    }

    /// The summary, and the probability of being exactly zero.
    fn summary_and_null(&self, level: f64) -> (UnitSummary, f64) {
        let ((mean, sd), [below, at, above]) = (self.moments(), self.split(0.0));
        let [lower, upper] = [0.5 - 0.5 * level, 0.5 + 0.5 * level].map(|p| self.quantile(p));
        let lfsr = (at + below.min(above).min(0.5)).min(1.0);
        (UnitSummary { mean, sd, lower, upper, lfsr }, at)
    }
}

/// The quantile of blocks from low to high, given as their probabilities and what `within` needs.
pub(super) fn quantile_of<B>(
    blocks: impl Iterator<Item = (f64, B)>,
    mut p: f64,
    within: impl FnOnce(B, f64) -> f64,
) -> f64 {
    let mut last = None;
    for (probability, block) in blocks.filter(|block| block.0 > 0.0) {
        last = Some((block, p, probability));
        if p <= probability {
            break;
        }
        p -= probability;
    }
    last.map_or(f64::NAN, |(block, p, probability)| within(block, (p / probability).min(1.0)))
}

/// The [`split`](Belief::split) of blocks, given as their ends, their probabilities, and what
/// `share_below` needs.
pub(super) fn split_of<B>(
    blocks: impl Iterator<Item = (f64, f64, f64, B)>,
    value: f64,
    share_below: impl Fn(B) -> f64,
) -> [f64; 3] {
    let [mut below, mut at, mut above] = [0.0; 3];
    for (low, high, probability, block) in blocks {
        match (high <= value, low >= value) {
            (true, true) => at += probability,
            (true, false) => below += probability,
            (false, true) => above += probability,
            (false, false) if probability > 0.0 => {
                let part = probability * share_below(block);
                (below, above) = (below + part, above + (probability - part));
            }
            (false, false) => {}
        }
    }
    [below, at, above].map(|probability: f64| probability.min(1.0))
}

/// The posterior under a normal likelihood: within each bin, that normal cut to the bin.
pub(super) struct CutNormals<'a> {
    pub unit: Sketch,
    pub bins: &'a Bins,
    /// The likelihood's mean over each bin, divided by e to the `ln_scale`.
    pub row: &'a [f64],
    pub ln_scale: f64,
    pub probabilities: &'a [f64],
}

impl Sketch {
    /// The normal cut to a bin, or `None` for an atom.
    pub(super) fn cut(self, bins: &Bins, bin: usize) -> Option<TruncatedNormal<f64>> {
        let (low, high) = (bins.edges()[bin], bins.edges()[bin + 1]);
        (low < high).then(|| TruncatedNormal::new(self.centre, self.scale, low, high))
    }

    /// The quantile of the cut normals, if the bins have these probabilities.
    pub(super) fn quantile(self, bins: &Bins, probabilities: &[f64], p: f64) -> f64 {
        quantile_of(probabilities.iter().copied().zip(0..), p, |bin, share| {
            self.cut(bins, bin).map_or(0.0, |piece| piece.quantile(share))
        })
    }
}

impl Belief for CutNormals<'_> {
    fn moments(&self) -> (f64, f64) {
        let (Sketch { centre, scale }, edges) = (self.unit, self.bins.edges());
        let counts = |probability: &f64| *probability > LEAST_PROBABILITY;
        let first = self.probabilities.iter().position(counts).unwrap_or(0);
        let last = self.probabilities.iter().rposition(counts).unwrap_or(0);
        // Sums are in standard errors from here, which is close to the mean.
        let middle =
            quantile_of(self.probabilities.iter().copied().zip(0..), 0.5, |bin: usize, _| {
                centre.at_least(edges[bin]).at_most(edges[bin + 1])
            });

        let per_se = 1.0 / scale;
        let mut densities = edges[first..=last + 1].to_vec();
        vector::dispatch(
            #[inline(always)]
            || {
                densities.iter_mut().for_each(|at| {
                    *at = vector::exp(normal::ln_pdf((*at - centre) * per_se) - self.ln_scale)
                })
            },
        );
        let mut sums = [0.0; 3];
        for (bin, densities) in (first..).zip(densities.windows(2)) {
            let [low, high] = [edges[bin], edges[bin + 1]].map(|edge| (edge - centre) * per_se);
            let (low_density, high_density) = (densities[0], densities[1]);
            // With a bin's mass known from its likelihood, its moments need only the density at
            // its edges. Those formulas cancel for a narrow or a far bin.
            let (offset, variance) =
                if high - low < 0.01 || self.row[bin] < 1e-18 || low.at_least(-high) > 12.0 {
                    self.unit.cut(self.bins, bin).map_or((-middle * per_se, 0.0), |piece| {
                        let [shift, variance] = piece.spread();
                        ((piece.anchor() - middle) * per_se + shift, variance)
                    })
                } else {
                    let per_mass = 1.0 / (self.row[bin] * (edges[bin + 1] - edges[bin]));
                    let mean = (low_density - high_density) * per_mass;
                    let square = 1.0 + (low * low_density - high * high_density) * per_mass;
                    (mean - (middle - centre) * per_se, square - mean * mean)
                };
            let p = self.probabilities[bin];
            sums = [sums[0] + p, sums[1] + p * offset, sums[2] + p * (variance + offset * offset)];
        }
        let shift = sums[1] / sums[0];
        (middle + scale * shift, scale * (sums[2] / sums[0] - shift * shift).at_least(0.0).sqrt())
    }

    fn quantile(&self, p: f64) -> f64 {
        self.unit.quantile(self.bins, self.probabilities, p)
    }

    fn split(&self, value: f64) -> [f64; 3] {
        let bins = self.bins.edges().windows(2).zip(self.probabilities);
        let blocks = bins.map(|(bin, &probability)| (bin[0], bin[1], probability, bin));
        split_of(blocks, value, |bin| {
            TruncatedNormal::new(self.unit.centre, self.unit.scale, bin[0], bin[1]).cdf(value)
        })
    }
}
