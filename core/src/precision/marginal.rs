//! The distribution of mu over all rows, for terms whose rows do not hold enough of it.
//!
//! Few runs can leave mu's SD either small or a thousand times greater, within one row. So the normals
//! that make up the rows are gathered by their SD.

use super::conditional::cdf_to_a_millionth;
use super::float::sqrt;

/// The first rungs each span a doubling of the variance, from a 16th of the typical one. The rest span two.
const FINE: usize = 16;
const RUNGS: usize = FINE + 10;

/// What a [`Joint`](super::Joint) gathers of mu beside its rows.
pub trait Marginal {
    const EMPTY: Self;

    /// The probability of at most this mu, if anything was gathered.
    fn cdf(&self, mu: f32) -> Option<f32>;
}

/// Nothing, since the rows say it all.
impl Marginal for () {
    const EMPTY: Self = ();

    #[inline]
    fn cdf(&self, _: f32) -> Option<f32> {
        None
    }
}

/// One normal of a mixture.
#[derive(Clone, Copy)]
pub struct Part {
    pub weight: f32,
    pub mean: f32,
    pub sd: f32,
}

impl Part {
    pub const NONE: Self = Self { weight: 0.0, mean: 0.0, sd: 0.0 };

    /// Takes in another, and keeps the mean of this power of their SDs: exactly for 1 and 2, and else to
    /// second order.
    pub fn merge(&mut self, other: &Self, power: f32) {
        let weight = self.weight + other.weight;
        let (share, gap, widening) =
            (other.weight / weight, other.mean - self.mean, other.sd - self.sd);
        let sd = (1.0 - share) * self.sd + share * other.sd;
        let (gap_in_sds, widening) = (gap / sd, widening / sd);
        let spread =
            share * (1.0 - share) * ((power - 1.0) * widening * widening + gap_in_sds * gap_in_sds);
        if spread.is_finite() {
            *self = Self { weight, mean: self.mean + share * gap, sd: sd * sqrt(1.0 + spread) };
        } else if self.weight == 0.0 && other.weight > 0.0 {
            *self = *other;
        }
    }
}

/// A mixture of normals, with one on each rung of the variance.
pub struct Ladder([Part; RUNGS]);

impl Ladder {
    /// Adds a normal to what comes to about Student's t, with this scale and these degrees of freedom.
    pub fn add(&mut self, part: &Part, scale: f32, degrees_of_freedom: f32) {
        let ratio = part.sd / scale;
        let doublings = ((16.0 * ratio * ratio).to_bits() >> 23).saturating_sub(127) as usize;
        let rung = doublings.min((doublings + FINE) / 2).min(RUNGS - 1);
        // The tails rest on the mean SD at one degree of freedom, and at many on the mean cube.
        self.0[rung].merge(part, 3.0 - 4.0 / (degrees_of_freedom + 1.0));
    }
}

impl Marginal for Ladder {
    const EMPTY: Self = Self([Part::NONE; RUNGS]);

    fn cdf(&self, mu: f32) -> Option<f32> {
        let (mut below, mut total) = (0.0, 0.0);
        for part in self.0.iter().filter(|part| part.weight > 0.0) {
            below += part.weight * cdf_to_a_millionth((mu - part.mean) / part.sd);
            total += part.weight;
        }
        (total > 0.0).then(|| below / total)
    }
}
