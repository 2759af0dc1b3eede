//! Quantiles of a distribution that is known only by its CDF.

use crate::math::{Real, normal};

/// A secant step misses by less than the product of the last two misses. A search ends below this.
const CLOSE: f32 = 5e-4;

/// Finds quantiles by the secant method on the normal score Φ⁻¹(CDF), which is nearly straight.
pub struct Quantiles<'a> {
    cdf: &'a dyn Fn(f32) -> f32,
    spread: f32,
    /// A point near the median, and its score. Every search starts from it.
    known: (f32, f32),
}

impl<'a> Quantiles<'a> {
    /// `centre` and `spread` are guesses at the median and the SD.
    pub fn new(cdf: &'a dyn Fn(f32) -> f32, centre: f32, spread: f32) -> Self {
        Self { cdf, spread, known: (centre, score(cdf(centre))) }
    }

    /// The quantile whose normal score is `z`.
    pub fn at(&self, z: f32) -> f32 {
        self.near(z, self.known.0 + (z - self.known.1) * self.spread)
    }

    /// The same, given a guess at it.
    pub fn near(&self, z: f32, guess: f32) -> f32 {
        let mut last = (self.known.0, self.known.1 - z);
        let (mut below, mut above) = (f32::NEG_INFINITY, f32::INFINITY);
        let mut step = guess - last.0;
        if last.1.abs() < CLOSE {
            return last.0 - last.1 * self.spread;
        }
        for round in 0..100 {
            *(if last.1 < 0.0 { &mut below } else { &mut above }) = last.0;
            let mut x = last.0 + step;
            // Bisect when the secant leaves the bracket, or is slow to close it.
            let bracketed = (above - below).is_finite();
            if bracketed && !(x > below && x < above && (round < 6 || round % 2 == 0)) {
                x = 0.5 * (below + above);
            }
            let (moved, miss) = (x - last.0, score((self.cdf)(x)) - z);
            if moved == 0.0 {
                break;
            }
            let slope = (miss - last.1) / moved;
            let reach = 8.0 * moved.abs().at_least(self.spread);
            step = if slope > 0.0 { (miss / slope).abs().at_most(reach) } else { reach }
                .copysign(-miss);
            if (miss * last.1).abs() < CLOSE
                && step.abs() < 0.02 * (self.spread + (x - self.known.0).abs())
            {
                return (x + step).at_least(below).at_most(above);
            }
            last = (x, miss);
        }
        last.0
    }
}

fn score(probability: f32) -> f32 {
    normal::quantile(probability.at_least(f32::EPSILON).at_most(1.0 - f32::EPSILON))
}
