//! The distribution of mu within one row of the grid.

use super::float::sqrt;
use crate::math::Real;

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

    /// That of a row between the last two of three others, if it is within `allowed` SDs of being straight
    /// in sigma.
    #[inline]
    fn between(_: [&Self; 3], _: &Weights, _allowed: f32) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// About the SD.
    #[inline]
    fn spread(&self) -> f32 {
        0.5 * (self.at(1.0) - self.at(-1.0))
    }
}

/// How to interpolate between three rows.
pub struct Weights {
    /// Those of a parabola in sigma.
    curved: [f32; 3],
    /// What they add to those of the straight line through the last two rows.
    bend: [f32; 3],
}

impl Weights {
    #[inline]
    pub fn new([a, b, c]: [f32; 3], sigma: f32) -> Self {
        let share = (sigma - b) / (c - b);
        let of_slopes = (sigma - b) / (c - a) * (sigma - c);
        let (first, last) = (of_slopes / (b - a), of_slopes / (c - b));
        let bend = [first, -first - last, last];
        Self { curved: [first, bend[1] + 1.0 - share, last + share], bend }
    }
}

/// A normal distribution.
#[derive(Clone, Copy, Debug, Default)]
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

/// Φ(z) to within 1e-6, with no exponential: Abramowitz and Stegun 26.2.19.
#[inline(never)]
pub fn cdf_to_a_millionth(z: f32) -> f32 {
    let (x, mut tail) = (z.abs(), 0.0);
    if x < 4.8 {
        let higher =
            0.003_277_626_3 + x * (0.000_038_003_6 + x * (0.000_048_890_6 + x * 0.000_005_383));
        let root = 1.0 + x * (0.049_867_347 + x * (0.021_141_006 + x * higher));
        tail = 0.5 / (0..4).fold(root, |power, _| power * power);
    }
    if z > 0.0 { 1.0 - tail } else { tail }
}

/// Any distribution, by its quantiles at the scores −3, −2.25, …, 3.
#[derive(Clone, Copy, Debug, Default)]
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
        Self::new(&core::array::from_fn(|index| quantile(index as f32 * Self::SPACING - 3.0)))
    }

    pub fn new([first, later @ ..]: &[f32; 9]) -> Self {
        let tick = (later[7] - first) / f32::from(u16::MAX);
        Self {
            first: *first,
            tick,
            ticks: later.map(|quantile| ((quantile - first) / tick + 0.5) as u16),
        }
    }

    pub fn shifted(self, shift: f32) -> Self {
        Self { first: self.first + shift, ..self }
    }

    /// An expectation from the knots at 0, ±1.5 and ±3, which is exact up to the fifth power of the score.
    #[inline]
    fn average(&self, of: impl Fn(f32) -> f32) -> f32 {
        let [_, low, _, middle, _, high, _, last] = self.ticks;
        let at = |ticks: u16| of(self.first + self.tick * f32::from(ticks));
        (of(self.first) + at(last)) / 162.0
            + (at(low) + at(high)) * (16.0 / 81.0)
            + at(middle) * (16.0 / 27.0)
    }

    /// In ticks: a segment's start, its rise, and the mean second difference at its ends.
    #[inline]
    fn segment(&self, index: usize) -> (f32, f32, f32) {
        let knot =
            |index: usize| self.ticks.get(index.wrapping_sub(1)).map_or(0, |&knot| i32::from(knot));
        let (start, end) = (knot(index), knot(index + 1));
        let (before, rise, after) =
            (start - knot(index.wrapping_sub(1)), end - start, knot(index + 2) - end);
        let twice = match index {
            0 => 2 * (after - rise),
            7 => 2 * (rise - before),
            _ => after - before,
        };
        // A greater bend would turn the segment back on itself.
        (start as f32, rise as f32, 0.5 * twice.min(2 * rise).max(-2 * rise) as f32)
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
        let passed = |index: usize| usize::from(u32::from(self.ticks[index % 8]) <= ticks as u32);
        let index = 4 * passed(3);
        let index = index + 2 * passed(index + 1);
        let index = index + passed(index);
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
        self.first + self.tick * Self { first: 0.0, tick: 1.0, ..*self }.average(|ticks| ticks)
    }

    fn spread(&self) -> f32 {
        // Between the knots at ±0.75 and at ±1.5, two to one.
        let [_, far_low, low, _, high, far_high, ..] = self.ticks;
        let span = |low: u16, high: u16| i32::from(high) - i32::from(low);
        self.tick * (2 * span(low, high) + span(far_low, far_high)) as f32 / 6.0
    }

    fn between([a, b, c]: [&Self; 3], weights: &Weights, allowed: f32) -> Option<Self> {
        let mix = |[u, v, w]: [f32; 3], [x, y, z]: [f32; 3]| u * x + v * y + w * z;
        let firsts = [a.first - b.first, 0.0, c.first - b.first];
        let (mut offsets, mut bend, mut last) = ([0.0; 9], 0.0, 0.0);
        for (index, offset) in offsets.iter_mut().skip(1).enumerate() {
            let of = |knots: &Self| knots.tick * f32::from(knots.ticks[index % 8]);
            let three = [of(a), of(b), of(c)];
            *offset = Some(mix(weights.curved, three)).filter(|&offset| offset > last)?;
            last = *offset;
            // The outermost knots have next to no mass.
            if index < 7 {
                bend = (mix(weights.bend, firsts) + mix(weights.bend, three)).abs().at_least(bend);
            }
        }
        let knots = Self::new(&offsets).shifted(b.first + mix(weights.curved, firsts));
        (bend < allowed * knots.spread()).then_some(knots)
    }

    fn next_cdf(&self, x: f32, sigma: f32) -> f32 {
        // Average over the narrower of the two, across which the other's CDF is smooth.
        let spread = self.spread();
        if sigma > 6.0 * spread {
            Normal { mean: self.mean(), sd: spread }.next_cdf(x, sigma)
        } else if sigma > 1.3 * spread {
            self.average(|mu| cdf_to_a_millionth((x - mu) / sigma))
        } else if sigma > spread {
            expectation(|z| cdf_to_a_millionth((x - self.at(z)) / sigma))
        } else if sigma < 0.01 * spread {
            cdf_to_a_millionth(self.score(x))
        } else {
            expectation(|noise| cdf_to_a_millionth(self.score(x - sigma * noise)))
        }
    }
}
