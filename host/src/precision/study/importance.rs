//! Draws from a smooth density of a few coordinates, by adaptive importance sampling.
//!
//! The points are a low-discrepancy sequence under a product of Student's t with four degrees of
//! freedom, which is fitted to the density's mean and covariance. They are then resampled by their
//! weights. That needs no gradient, and is several times as accurate as so many independent draws.

use faer::{Mat, Side};
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardUniform};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::precision::Options;
use crate::{Flag, FlagKind};

/// The least draws, and the least that lie beyond each end of an interval.
const DRAWS: usize = 16_384;
const IN_TAIL: f64 = 40.0;
const PILOT_POINTS: usize = 1024;
const MOST_PILOTS: usize = 40;
const RETRIES: usize = 3;
const MOST_POINTS: usize = 8 * DRAWS;
/// The effective number of points that is aimed at, and that below which the answer is rough.
const WANTED: f64 = 6000.0;
const LEAST: f64 = 400.0;

/// What the density gave at equally likely points, in the order of the first coordinate.
pub(super) struct Resampled<T> {
    pub draws: Vec<T>,
    /// Set if too few points carry the weight.
    pub flag: Option<Flag>,
}

/// Samples a density that gives its logarithm, and what to keep of the point. `start` has a rough
/// centre and SD for each coordinate.
pub(super) fn sample<T: Clone + Send>(
    start: &[(f64, f64)],
    options: &Options,
    density: impl Fn(&[f64]) -> (f64, T) + Sync,
) -> Resampled<T> {
    let width = start.len();
    let mut proposal = Proposal {
        centre: start.iter().map(|start| start.0).collect(),
        root: Mat::from_fn(width, width, |row, column| f64::from(row == column) * start[row].1),
    };
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let mut efficiency = 0.0;
    for _ in 0..MOST_PILOTS {
        let points = proposal.points(PILOT_POINTS, rng, &density);
        let Some(usable) = tempered(&points) else { break };
        let before = efficiency;
        efficiency = effective(&weights(&points, 1.0)) / PILOT_POINTS as f64;
        proposal.fit(&points, &usable);
        if efficiency > 0.5 || (before > 0.05 && efficiency < 1.2 * before) {
            break;
        }
    }

    let kept = DRAWS.max((2.0 * IN_TAIL / (1.0 - options.level)) as usize);
    let count = ((WANTED / efficiency) as usize).min(MOST_POINTS).max(kept);
    let mut points = proposal.points(count, rng, &density);
    // So many points can find a part of the density that the pilots missed.
    for _ in 0..RETRIES {
        let is_rough = effective(&weights(&points, 1.0)) < LEAST;
        let Some(usable) = is_rough.then(|| tempered(&points)).flatten() else { break };
        proposal.fit(&points, &usable);
        points = proposal.points(MOST_POINTS.max(kept), rng, &density);
    }
    points.sort_unstable_by(|a, b| a.position[0].total_cmp(&b.position[0]));
    let weights = weights(&points, 1.0);
    let (mut draws, mut below) = (Vec::with_capacity(kept), 0.0);
    for (point, weight) in points.iter().zip(&weights) {
        below += weight;
        draws.resize((below * kept as f64).round() as usize, point.kept.clone());
    }
    let effective = effective(&weights);
    let message = format!(
        "The answer rests on about {effective:.0} points of the posterior, and should on at least \
         {LEAST}. Treat the numbers as rough, and check any prior against the readings."
    );
    Resampled {
        draws,
        flag: (effective < LEAST).then(|| Flag::new(FlagKind::NotConverged, message)),
    }
}

struct Proposal {
    centre: Vec<f64>,
    /// The lower Cholesky factor of the density's covariance.
    root: Mat<f64>,
}

struct Point<T> {
    position: Vec<f64>,
    ln_weight: f64,
    kept: T,
}

impl Proposal {
    /// The scale of the t, in SDs of the density, that wastes the fewest points.
    const SCALE: f64 = 0.9;

    fn points<T: Send>(
        &self,
        count: usize,
        rng: &mut Xoshiro256PlusPlus,
        density: &(impl Fn(&[f64]) -> (f64, T) + Sync),
    ) -> Vec<Point<T>> {
        // A Kronecker sequence, on the powers of the root of x^(d + 1) = x + 1, with a random shift.
        let width = self.centre.len();
        let root = (0..60).fold(2.0, |x: f64, _| (1.0 + x).powf(1.0 / (width + 1) as f64));
        let stride = |axis| (root.powi(-(axis as i32) - 1), StandardUniform.sample(rng));
        let strides: Vec<(f64, f64)> = (0..width).map(stride).collect();
        let point = |index: usize| {
            let (mut position, mut inverse_density) = (self.centre.clone(), 1.0);
            for (axis, (stride, shift)) in strides.iter().enumerate() {
                let t = student_quantile((shift + index as f64 * stride).fract());
                inverse_density *= 1.0 + 0.25 * t * t;
                (axis..width)
                    .for_each(|at| position[at] += Self::SCALE * self.root[(at, axis)] * t);
            }
            let (ln_density, kept) = density(&position);
            let ln_weight = ln_density + 2.5 * inverse_density.ln();
            Point {
                position,
                ln_weight: if ln_weight.is_finite() { ln_weight } else { f64::MIN },
                kept,
            }
        };
        (0..count).into_par_iter().with_min_len(256).map(point).collect()
    }

    fn fit<T>(&mut self, points: &[Point<T>], weights: &[f64]) {
        let width = self.centre.len();
        let mean = |of: &dyn Fn(&[f64]) -> f64| -> f64 {
            points.iter().zip(weights).map(|(point, weight)| weight * of(&point.position)).sum()
        };
        let centre: Vec<f64> = (0..width).map(|axis| mean(&|at| at[axis])).collect();
        let covariance = Mat::from_fn(width, width, |a, b| {
            mean(&|at| (at[a] - centre[a]) * (at[b] - centre[b]))
        });
        if let Ok(factors) = covariance.llt(Side::Lower) {
            *self = Self { centre, root: factors.L().to_owned() };
        }
    }
}

/// The quantile of Student's t with four degrees of freedom.
fn student_quantile(p: f64) -> f64 {
    let root = (4.0 * p * (1.0 - p)).max(1e-12).sqrt();
    (2.0 * ((root.acos() / 3.0).cos() / root - 1.0).max(0.0).sqrt()).copysign(p - 0.5)
}

/// The weights to a power, as shares of their sum.
fn weights<T>(points: &[Point<T>], power: f64) -> Vec<f64> {
    let greatest = points.iter().map(|point| point.ln_weight).fold(f64::MIN, f64::max);
    let weights: Vec<f64> =
        points.iter().map(|point| (power * (point.ln_weight - greatest)).exp()).collect();
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

/// Weights under which a poor proposal moves only part of the way, so that a few points do not shrink
/// it to nothing.
fn tempered<T>(points: &[Point<T>]) -> Option<Vec<f64>> {
    let mut each = (0..60).map(|halvings| weights(points, 0.5f64.powi(halvings)));
    each.find(|weights| effective(weights) > 50.0)
}

fn effective(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight * weight).sum::<f64>().recip()
}
