//! What a series is worth in independent normal readings.
//!
//! Each [`Shape`] of noise is weighed by how well it fits the Allan variances. The shapes' mean
//! verdict gives the variance of the mean and of the SD, and heavy tails add to the latter.

use core::f32::consts::LN_2;

use serde::{Deserialize, Serialize};

use super::data::{Moments, Octaves, pairs};
use super::float::{exp, fixed_ln, rough_ln, sqrt};
use super::shapes::{LEVELS, Shape, for_each_shape};
use crate::math::Real;

/// Successive differences overlap, and so do the levels: each counts for this share of a degree of
/// freedom.
const OVERLAP: f32 = 0.85;

/// What a series of readings is worth, in independent normal ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Worth {
    /// So many independent readings would give as good a mean.
    pub readings: f32,
    /// The SD is as good as that of independent normal readings with these degrees of freedom.
    pub degrees_of_freedom: f32,
    /// Whether neighbouring readings are clearly alike, as behind a filter.
    pub correlated: bool,
}

impl Worth {
    /// Fewer readings than this cannot show how their noise behaves, and count as independent.
    pub const FEWEST: u32 = 20;

    /// That of independent normal readings.
    #[inline]
    pub const fn independent(count: u32) -> Self {
        let degrees_of_freedom = count.saturating_sub(1) as f32;
        Self { readings: count as f32, degrees_of_freedom, correlated: false }
    }

    /// That of `count` readings whose noise is like that which these sum up.
    #[inline]
    pub(super) fn of(octaves: &Octaves, moments: &Moments, count: u32) -> Self {
        let weighed =
            (octaves.count >= Self::FEWEST).then(|| Self::weigh(octaves, moments.sd(), count));
        weighed.flatten().unwrap_or(Self::independent(count))
    }

    #[inline(never)]
    fn weigh(octaves: &Octaves, sd: f32, count: u32) -> Option<Self> {
        let (n, sd) = (count as f32, sd * octaves.per_unit);
        let spectrum = Spectrum::new(octaves, sd * sd)?;
        let Verdict { weight, white, of_mean, inflation } = spectrum.weigh(n);
        let (of_mean, inflation) = (of_mean / weight, inflation / weight);
        let excess = (of_mean - 1.0 / n).at_least(0.0);
        let lag_1 = 1.0 - octaves.allan_variance(0)? / (sd * sd);

        // The relative variance of s². Octaves miss a quarter of what correlation adds, the shapes have
        // no alternating noise, and s² lacks the uncertain share of sigma² that is in the mean.
        let alternating = if lag_1 < 0.0 { 2.0 * lag_1 * lag_1 - 2.0 / n } else { 0.0 };
        let added = (inflation - 1.0).at_least(alternating).at_least(0.0);
        let variance = 2.0 * (1.0 + 1.35 * added) / (n - 1.0)
            + 2.5 * excess * excess
            + of_tails(octaves.excess_kurtosis(sd), octaves.count as f32, n, lag_1);
        // The logarithm of a chi-square varies by more than 2 / ν at few degrees of freedom.
        let degrees = 2.0 / variance;
        let degrees_of_freedom = (degrees + 2.0 * (1.0 - degrees / (n - 1.0))).at_most(n - 1.0);

        let readings = (n / (1.0 + 1.05 * n * excess)).at_least(1.0);
        let is_clear = white < 0.1 * weight || lag_1 * sqrt(octaves.count as f32) > 2.8;
        let correlated = is_clear && readings < 0.85 * n;
        // Less than this would move an interval by 3% at most, so the textbook's answer stands.
        let matters = readings < 0.94 * n || degrees_of_freedom < 0.94 * (n - 1.0);
        (matters && weight > 0.0 && variance.is_finite()).then_some(Self {
            readings,
            degrees_of_freedom,
            correlated,
        })
    }
}

/// What heavy tails add to the relative variance of s²: the excess kurtosis over the count.
fn of_tails(kurtosis: f32, seen: f32, count: f32, lag_1: f32) -> f32 {
    // A filter spreads each shock over several readings.
    let shocks = seen * (1.0 - lag_1).at_most(1.0);
    let significance = kurtosis / sqrt(24.0 / (shocks + 10.0));
    // A small sample seldom shows its tails in full, and a normal one shows some by chance.
    let believed =
        (0.2 * (significance - 0.1)).at_least(0.0).at_most(1.0) * (1.0 + 220.0 / (shocks + 10.0));
    (believed * kurtosis * seen / (shocks * count)).at_least(0.0).at_most(1.0)
}

/// The Allan variances, as shares of the readings' variance.
///
/// Shapes are fitted to the top levels alone, whose lowest is a series of 128 to 255 means. That
/// bounds the cost, and lets a filter at the lower levels stand beside a slow wander.
struct Spectrum {
    /// How many readings each of those means is of.
    block: f32,
    /// At each level, the Allan variance times the means in an average and its pairs, and those pairs.
    top: [(f32, i32); LEVELS],
    /// The pairs of all those levels.
    pairs: f32,
    /// The variance within blocks, and the same sum with each level's share squared.
    within: (f32, f32),
}

/// Sums over the shapes, each times its probability up to a constant.
#[derive(Default)]
struct Verdict {
    weight: f32,
    white: f32,
    /// The variance of the mean, as a share of sigma².
    of_mean: f32,
    /// The variance of s², over what it would be for independent readings.
    inflation: f32,
}

impl Spectrum {
    fn new(octaves: &Octaves, variance: f32) -> Option<Self> {
        let base = (octaves.count.checked_ilog2()? as usize).saturating_sub(LEVELS);
        let mut spectrum =
            Self { block: 1.0, top: [(0.0, 0); LEVELS], pairs: 0.0, within: (0.0, 0.0) };
        for level in 0..base {
            let share = 0.5 * octaves.allan_variance(level)? / variance;
            spectrum.within.0 += share;
            spectrum.within.1 += 2.0 * share * share * spectrum.block;
            spectrum.block *= 2.0;
        }
        let mut length = 1.0;
        for (level, top) in (base..).zip(&mut spectrum.top) {
            let Some(allan) = octaves.allan_variance(level) else { break };
            let pairs = pairs(octaves.count, level) as i32;
            *top = (allan / variance * length * pairs as f32, pairs);
            spectrum.pairs += pairs as f32;
            length *= 2.0;
        }
        Some(spectrum)
    }

    fn weigh(&self, count: f32) -> Verdict {
        let (mut sums, mut peak) = (Verdict::default(), f32::MIN);
        for_each_shape(count / self.block, &mut |shape| {
            if let Some((scale, ln_likelihood)) = self.fit(shape, peak - 12.0 - shape.ln_prior) {
                let ln_weight = shape.ln_prior + ln_likelihood;
                let lesser = exp(-(peak - ln_weight).abs());
                let (kept, weight) = if ln_weight > peak { (lesser, 1.0) } else { (1.0, lesser) };
                peak = peak.at_least(ln_weight);
                let of_mean = scale * shape.variance_of_mean() / (self.within.0 + scale);
                sums = Verdict {
                    weight: kept * sums.weight + weight,
                    white: if sums.weight == 0.0 { weight } else { kept * sums.white },
                    of_mean: kept * sums.of_mean + weight * of_mean,
                    inflation: kept * sums.inflation + weight * self.inflation(shape, scale),
                };
            }
        });
        sums
    }

    /// The variance of a block's mean under this shape, and the log likelihood there if it is above
    /// `least`: each Allan variance is a scaled chi-square.
    fn fit(&self, shape: &Shape, least: f32) -> Option<(f32, f32)> {
        // The logarithms keep 18 fraction bits, so that their sum fits.
        let (mut squares, mut ln_at_least) = (0.0, 0);
        for (&(seen, pairs), &expected) in self.top.iter().zip(&shape.allan) {
            squares += seen / expected;
            ln_at_least += pairs * (log2_from_below(expected) >> 5);
        }
        let scale = squares / self.pairs;
        let of_scale = self.pairs * rough_ln(scale);
        let ln_likelihood =
            |ln_expected: f32| -0.5 * OVERLAP * (ln_expected / 262_144.0 + of_scale);
        // Most shapes are far off, and are spared their logarithms.
        if !(scale > 0.0 && ln_likelihood(ln_at_least as f32 * LN_2) > least) {
            return None;
        }
        let levels = self.top.iter().zip(&shape.allan);
        let ln_expected: i32 =
            levels.map(|(top, &expected)| top.1 * (fixed_ln(expected) >> 6)).sum();
        Some((scale, ln_likelihood(ln_expected as f32))).filter(|fit| fit.1 > least)
    }

    /// Satterthwaite's, since s² is a sum over the levels.
    fn inflation(&self, shape: &Shape, scale: f32) -> f32 {
        let ((mut sum, mut squares), mut share) = (self.within, 0.5);
        for (_, &expected) in self.top.iter().zip(&shape.allan).take_while(|(top, _)| top.1 > 0) {
            let level = scale * expected;
            sum += share * level;
            squares += share * level * level * self.block;
            share *= 0.5;
        }
        squares * (1.0 - 2.0 * share / self.block) / (sum * sum)
    }
}

/// log₂ x in 23 fraction bits, less at most 0.09: a float's bits are its chord.
#[inline]
fn log2_from_below(x: f32) -> i32 {
    x.to_bits().wrapping_sub(1_f32.to_bits()) as i32
}
