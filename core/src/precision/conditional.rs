//! The distribution of mu within one row of the grid.

use super::float::sqrt;
use crate::math::{Real, normal};

/// The seven-point Gauss–Hermite rule for a standard normal: (node, weight).
const HERMITE: [(f32, f32); 7] = [
    (-3.750_439_6, 0.000_548_268_9),
    (-2.366_759_3, 0.030_757_124),
    (-1.154_405_4, 0.240_123_18),
    (0.0, 0.457_142_86),
    (1.154_405_4, 0.240_123_18),
    (2.366_759_3, 0.030_757_124),
    (3.750_439_6, 0.000_548_268_9),
];

fn expectation(of: impl Fn(f32) -> f32) -> f32 {
    HERMITE.iter().map(|&(z, weight)| weight * of(z)).sum()
}

/// A distribution of mu, as a rising function of a standard normal score.
pub trait Conditional {
    /// The mu with this score.
    fn at(&self, z: f32) -> f32;
    /// The score of this mu.
    fn score(&self, mu: f32) -> f32;
    fn mean(&self) -> f32;
    /// P(mu + sigma × noise ≤ x), for the row's own sigma.
    fn next_cdf(&self, x: f32, sigma: f32) -> f32;

    /// About the SD.
    #[inline]
    fn spread(&self) -> f32 {
        0.5 * (self.at(1.0) - self.at(-1.0))
    }
}

/// A normal distribution.
#[derive(Clone, Copy, Debug)]
pub struct Normal {
    mean: f32,
    sd: f32,
}

impl Normal {
    pub fn new(mean: f32, variance: f32) -> Self {
        Self { mean, sd: sqrt(variance) }
    }
}

impl Conditional for Normal {
    #[inline]
    fn at(&self, z: f32) -> f32 {
        self.mean + self.sd * z
    }

    #[inline]
    fn score(&self, mu: f32) -> f32 {
        (mu - self.mean) / self.sd
    }

    #[inline]
    fn mean(&self) -> f32 {
        self.mean
    }

    #[inline]
    fn next_cdf(&self, x: f32, sigma: f32) -> f32 {
        cdf_to_a_millionth((x - self.mean) / sqrt(self.sd * self.sd + sigma * sigma))
    }

    #[inline]
    fn spread(&self) -> f32 {
        self.sd
    }
}

/// Φ(z), at no cost where it is 0 or 1 to within 1e-6.
#[inline(never)]
pub fn cdf_to_a_millionth(z: f32) -> f32 {
    if z.abs() < 4.8 { normal::cdf(z) } else { f32::from(z > 0.0) }
}

/// Any distribution, by its quantiles at the scores −3, −2.25, …, 3.
#[derive(Clone, Copy, Debug)]
pub struct Knots {
    first: f32,
    /// A 65535th of the way from the first quantile to the last.
    tick: f32,
    /// The others, in ticks from the first. The grid holds one of these for each row, so it is kept small.
    ticks: [u16; 8],
}

impl Knots {
    const SPACING: f32 = 0.75;

    pub fn from_scores(quantile: &dyn Fn(f32) -> f32) -> Self {
        let first = quantile(-3.0);
        let tick = (quantile(3.0) - first) / f32::from(u16::MAX);
        let mut ticks = [u16::MAX; 8];
        for (index, knot) in (1u8..8).zip(&mut ticks) {
            *knot =
                ((quantile(f32::from(index) * Self::SPACING - 3.0) - first) / tick + 0.5) as u16;
        }
        Self { first, tick, ticks }
    }

    /// In ticks: a segment's start, its rise, and the mean second difference at its ends.
    fn segment(&self, index: usize) -> (f32, f32, f32) {
        let knot = |index: usize| {
            self.ticks.get(index.wrapping_sub(1)).map_or(0.0, |&knot| f32::from(knot))
        };
        let rise = |index: usize| knot(index + 1) - knot(index);
        let (before, after) = (index.saturating_sub(1), (index + 1).min(7));
        let bend = (rise(after) - rise(before)) / (after - before) as f32;
        // A greater bend would turn the segment back on itself.
        (knot(index), rise(index), bend.at_most(rise(index)).at_least(-rise(index)))
    }
}

impl Conditional for Knots {
    fn at(&self, z: f32) -> f32 {
        let place = z / Self::SPACING + 4.0;
        let index = (place as usize).min(7);
        let ((start, rise, bend), u) = (self.segment(index), place - index as f32);
        self.first + self.tick * (start + u * rise - 0.5 * bend * (u * (1.0 - u)).at_least(0.0))
    }

    fn score(&self, mu: f32) -> f32 {
        let ticks = (mu - self.first) / self.tick;
        let index = self.ticks[..7].iter().filter(|&&knot| f32::from(knot) <= ticks).count();
        let (start, rise, bend) = self.segment(index);
        let straight = ((ticks - start) / rise).at_least(-1e6).at_most(1e6);
        let mut u = straight;
        if u > 0.0 && u < 1.0 {
            // One Newton step on the parabola of `at`.
            u += 0.5 * bend * u * (1.0 - u) / (rise + bend * (u - 0.5));
        }
        (index as f32 + u - 4.0) * Self::SPACING
    }

    fn mean(&self) -> f32 {
        expectation(|z| self.at(z))
    }

    fn next_cdf(&self, x: f32, sigma: f32) -> f32 {
        // Average over the narrower of the two, across which the other's CDF is smooth.
        if sigma > self.spread() {
            expectation(|z| cdf_to_a_millionth((x - self.at(z)) / sigma))
        } else {
            expectation(|noise| cdf_to_a_millionth(self.score(x - sigma * noise)))
        }
    }
}
