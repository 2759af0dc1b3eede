//! The terms of rounded readings as a series in the step, for rows whose sigma is not far under it.
//!
//! With w = sigma² + h² / 12 and z = (midpoint − mu) / √w, the log of a cell's probability is that of
//! h φ(z) / √w, less (h² / w)² He₄(z) / 2880, plus a term in He₆. So a few moments stand for all cells.

use super::Axes;
use crate::math::Real;
use crate::precision::data::{Cell, step_variance};
use crate::precision::float::{ln, sqrt};

/// The most that a row's log likelihood may be off, since it jumps by that where the series gives way.
const TOLERANCE: f32 = 0.015;

/// The moments of the midpoints of cells of one width, standardised.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    count: f32,
    mean: f32,
    /// The sums of the second, third, fourth and sixth powers about the mean.
    powers: [f32; 4],
    width: f32,
    /// What the exact terms have that does not depend on mu or sigma.
    constant: f32,
}

impl Expansion {
    /// Of bounded cells, among `total` readings.
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a Cell> + Clone,
        axes: &Axes,
        total: f32,
    ) -> Option<Self> {
        let width = cells.clone().next()?.width() / axes.unit;
        let points = cells.map(|cell| (cell.count as f32, axes.standardise(cell.midpoint())));
        let (count, sum) = points
            .clone()
            .fold((0.0, 0.0), |(all, sum), (count, x)| (all + count, sum + count * x));
        let mut series = Self { count, mean: sum / count, powers: [0.0; 4], width, constant: 0.0 };
        for (count, x) in points {
            let gap = x - series.mean;
            let square = gap * gap;
            for (sum, power) in series.powers.iter_mut().zip([1.0, gap, square, square * square]) {
                *sum += count * square * power;
            }
            series.constant += count * (ln(width * total / count) - f32::LN_SQRT_TAU);
        }
        Some(series)
    }

    /// Whether the term in He₆ is negligible for a mu near this one.
    pub fn holds(&self, mu: f32, sigma: f32) -> bool {
        let per_total = 1.0 / (sigma * sigma + step_variance(self.width));
        let ([second, _, fourth, sixth], count) = (self.powers, self.count);
        let left_out = ((sixth * per_total - 15.0 * fourth) * per_total + 45.0 * second)
            * per_total
            - 15.0 * count;
        // That sum can be near zero by chance, and is taken about the cells' own mean.
        let away = (mu - self.mean) * (mu - self.mean) * per_total;
        let slack = 8.0 * sqrt(count) + 0.5 * count * away * (45.0 + away * away);
        let ratio = self.width * self.width * per_total;
        ratio * ratio * ratio * (left_out.abs() + slack) < TOLERANCE * 181_440.0
    }

    /// The part of the cells' log likelihood that is free of mu.
    pub fn ln_scale(&self, sigma: f32) -> f32 {
        self.constant - 0.5 * self.count * ln(sigma * sigma + step_variance(self.width))
    }

    /// The rest of it.
    pub fn ln_location(&self, mu: f32, sigma: f32) -> f32 {
        let per_total = 1.0 / (sigma * sigma + step_variance(self.width));
        let ([second, third, fourth, _], gap) = (self.powers, self.mean - mu);
        let (second, away) = (second * per_total, gap * per_total * gap);
        let squares = second + self.count * away;
        let fourths =
            (fourth + 4.0 * gap * third) * per_total * per_total + away * (5.0 * second + squares);
        let hermite = fourths - 6.0 * squares + 3.0 * self.count;
        let ratio = self.width * self.width * per_total;
        -0.5 * squares - ratio * ratio * hermite / 2880.0
    }
}
