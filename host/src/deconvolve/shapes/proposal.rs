//! Student's t in a few dimensions, which moves towards the density that it is weighed against.

use std::f64::consts::PI;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::deconvolve::importance::tempered;

/// The most dimensions.
const MOST: usize = 3;
const FREEDOM: f64 = 4.0;

/// Coordinates past a proposal's dimensions are 0.
pub(super) type Point = [f64; MOST];

pub(super) struct Proposal {
    dimensions: usize,
    centre: Point,
    /// The lower Cholesky factor of its scale.
    root: [Point; MOST],
    /// The log density at the centre.
    ln_peak: f64,
}

impl Proposal {
    /// Independent coordinates, each given as its centre and its scale.
    pub fn new(axes: &[(f64, f64)]) -> Self {
        let (mut centre, mut root) = ([0.0; MOST], [[0.0; MOST]; MOST]);
        axes.iter().enumerate().for_each(|(j, &axis)| (centre[j], root[j][j]) = axis);
        Self::with(axes.len(), centre, root)
    }

    fn with(dimensions: usize, centre: Point, root: [Point; MOST]) -> Self {
        let (half, ln_volume) =
            (0.5 * dimensions as f64, (0..dimensions).map(|j| root[j][j].ln()).sum::<f64>());
        let ln_norm = libm::lgamma(0.5 * FREEDOM + half)
            - libm::lgamma(0.5 * FREEDOM)
            - half * (FREEDOM * PI).ln();
        Self { dimensions, centre, root, ln_peak: ln_norm - ln_volume }
    }

    /// A point, and its log density.
    pub fn draw(&self, rng: &mut impl Rng) -> (Point, f64) {
        // A chi-square with 4 degrees of freedom is twice the sum of two exponentials.
        let chi_square = -2.0 * ((1.0 - rng.random::<f64>()) * (1.0 - rng.random::<f64>())).ln();
        let mut offsets = [0.0; MOST];
        offsets[..self.dimensions]
            .fill_with(|| rng.sample::<f64, _>(StandardNormal) * (FREEDOM / chi_square).sqrt());
        let fall =
            0.5 * (FREEDOM + self.dimensions as f64) * (dot(&offsets, &offsets) / FREEDOM).ln_1p();
        (
            std::array::from_fn(|j| self.centre[j] + dot(&self.root[j], &offsets)),
            self.ln_peak - fall,
        )
    }

    /// Takes the moments of the points under their tempered ratios. Tells whether they needed no
    /// tempering.
    pub fn move_towards(&mut self, points: &[Point], ln_ratios: &[f64]) -> bool {
        let Some((weights, is_close)) = tempered(ln_ratios) else {
            // Most points lie where the prior is zero.
            *self = Self::with(
                self.dimensions,
                self.centre,
                self.root.map(|row| row.map(|entry| 0.5 * entry)),
            );
            return false;
        };
        let mean_of = |of: &dyn Fn(&Point) -> f64| {
            points.iter().zip(&weights).map(|(point, weight)| weight * of(point)).sum::<f64>()
        };
        let centre: Point = std::array::from_fn(|axis| mean_of(&|point| point[axis]));
        let mut root = [[0.0; MOST]; MOST];
        for (j, k) in (0..self.dimensions).flat_map(|j| (0..=j).map(move |k| (j, k))) {
            let covariance = mean_of(&|point| (point[j] - centre[j]) * (point[k] - centre[k]));
            let rest = covariance - dot(&root[j], &root[k]);
            root[j][k] =
                if j == k { rest.max(1e-9 * covariance).sqrt() } else { rest / root[k][k] };
        }
        *self = Self::with(self.dimensions, centre, root);
        is_close
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
