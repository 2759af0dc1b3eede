//! Whether a device meets a claim.

use super::error::valid_level;
use super::float::{exp, ln, ln_1p, rough_ln, sqrt};
use super::{Error, Scale, Summary};
use crate::math::{Real, normal};

/// A claim about precision.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Limit {
    /// The greatest acceptable sigma, on the model's scale.
    Sd(f32),
    /// The greatest acceptable CV, in percent.
    Cv(f32),
}

impl Limit {
    pub(super) fn bound(self) -> f32 {
        let (Self::Sd(bound) | Self::Cv(bound)) = self;
        bound
    }

    /// The same limit on sigma, unless it involves mu.
    pub(super) fn on_sigma(self, scale: Scale) -> Option<f32> {
        match (self, scale) {
            (Self::Sd(sigma), _) => Some(sigma),
            (Self::Cv(percent), Scale::Log) => Some(sqrt(ln_1p(percent * percent * 1e-4))),
            (Self::Cv(_), Scale::Linear) => None,
        }
    }
}

/// The answer to "does it meet the limit?".
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Verdict {
    /// It does, with at least the probability asked for.
    Pass,
    /// It does not, with at least the probability asked for.
    Fail,
    /// The readings cannot tell yet.
    Undecided,
}

/// A verdict, and what it rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Assessment {
    /// The verdict.
    pub verdict: Verdict,
    /// The probability that the limit is met.
    pub probability: f32,
    /// When undecided, how many more readings would give an even chance of a verdict, by the
    /// posterior predictive. `None` if that is over a million.
    pub more_readings: Option<u32>,
}

impl Assessment {
    /// The level of an interval that reaches one SD to each side.
    pub const ONE_SD: f32 = 0.682_689_5;

    /// Assesses any posterior, by its probability of being within `bound` and its summary at the level
    /// [`ONE_SD`](Self::ONE_SD). One more degree of freedom takes `readings_per_degree` readings.
    pub fn new(
        probability: f32,
        level: f32,
        bound: f32,
        spread: &Summary,
        readings_per_degree: f32,
    ) -> Result<Self, Error> {
        let level = valid_level(level)?.at_least(0.5);
        let probability = probability.at_least(0.0).at_most(1.0);
        let (verdict, more_readings) = if probability >= level {
            (Verdict::Pass, None)
        } else if 1.0 - probability >= level {
            (Verdict::Fail, None)
        } else {
            let more = more_degrees(level, bound, spread) * readings_per_degree;
            (Verdict::Undecided, (more < 1e6).then_some(((more + 0.9) as u32).max(1)))
        };
        Ok(Self { verdict, probability, more_readings })
    }
}

/// The further degrees of freedom that give an even chance of a verdict.
///
/// By Wilson and Hilferty, (s / sigma)^⅔ is normal with mean 1 − a² and SD a = √(2 / 9ν). So the ratio
/// of the future variance to the present one, which is Fisher's F, has Paulson's approximation.
fn more_degrees(level: f32, bound: f32, spread: &Summary) -> f32 {
    let root = |ratio: f32| exp(ln(ratio) * (2.0 / 3.0));
    // The posterior's width gives a, from a / (1 − a²) = half.
    let half = 0.5 * (root(spread.median / spread.lower) - root(spread.median / spread.upper));
    let a = 2.0 * half / (1.0 + sqrt(1.0 + 4.0 * half * half));
    let (now, z) = (2.0 / (9.0 * a * a), normal::quantile(level));
    let room = root(bound / spread.median) / (1.0 - a * a);
    let chance = |more: f32| {
        let (pooled, future) = (2.0 / (9.0 * (now + more)), 2.0 / (9.0 * more));
        // The chance that the pooled variance ends below that which has this score at the bound.
        let below = |score: f32| {
            let edge = (1.0 - pooled + score * sqrt(pooled)).at_least(0.0) * room;
            let ratio = (edge * edge * edge * (now + more) - now) / more;
            if ratio <= 0.0 {
                return 0.0;
            }
            let f = exp(rough_ln(ratio) * (1.0 / 3.0));
            normal::cdf(((1.0 - a * a) * f - (1.0 - future)) / sqrt(a * a * f * f + future))
        };
        below(-z) + 1.0 - below(z)
    };
    // It lies within a few decades of the degrees of freedom so far; bisect its logarithm to 2%.
    let (mut more, mut factor) = (now, 1000.0);
    while factor > 1.02 {
        factor = sqrt(factor);
        more = if chance(more.at_least(0.5)) < 0.5 { more * factor } else { more / factor };
    }
    more
}
