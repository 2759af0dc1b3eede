//! A Student-t that starts at the posterior's mode, and moves to where its bulk is.

use std::f64::consts::PI;

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat, Side};
use rand::RngExt;
use rand_core::SeedableRng;
use rand_distr::{ChiSquared, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::importance::{Proposals, Proposer, Weighted, tempered};
use super::newton::{self, Surface};
use super::posterior::Model;
use crate::mcmc::LogDensity;

/// The proposals of a round of tuning, and the most rounds.
const TUNING: (usize, usize) = (600, 3);
/// The old scale counts for this many proposals in each dimension.
const RIDGE: f64 = 0.3;
/// The fewest proposals that the check sees.
const FIRST: usize = 1000;
/// Proposals are drawn this many at a time.
const BATCH: usize = 200;

pub(super) struct Laplace<M> {
    model: M,
    centre: Col<f64>,
    /// The lower Cholesky factor of the precision.
    root: Mat<f64>,
}

impl<M: Model> Laplace<M> {
    /// `None` if the density has no peak.
    pub fn fit(model: &M, seed: u64) -> Option<Weighted<Self>> {
        let mut surface = Differenced(model.clone());
        let peak = newton::climb(&mut surface, model.centre())?;
        let centre = ColRef::from_slice(&peak.position).to_owned();
        let mut laplace = Self { model: surface.0, centre, root: peak.root };
        let mut rng = Rng::seed_from_u64(seed);
        for _ in 0..TUNING.1 {
            if laplace.tune(&mut rng).is_none_or(|is_close| is_close) {
                break;
            }
        }
        Weighted::new(laplace, rng, FIRST)
    }

    /// Proposals in units of the scale, the same as positions, and their log densities.
    fn draw(&self, count: usize, rng: &mut Rng) -> (Mat<f64>, Mat<f64>, Vec<f64>) {
        let dim = self.centre.nrows();
        // A multivariate t strays from the normal by its radius, so more dimensions need more.
        let (freedom, half) = (4.0 + dim as f64 / 3.0, 0.5 * dim as f64);
        let chi_squared = ChiSquared::new(freedom).expect("the degrees of freedom are positive");
        let ln_peak = libm::lgamma(0.5 * freedom + half) - libm::lgamma(0.5 * freedom)
            + (0..dim).map(|k| self.root[(k, k)].ln()).sum::<f64>()
            - half * (freedom * PI).ln();
        let mut offsets = Mat::<f64>::zeros(dim, count);
        let one = |at: usize| {
            let stretch = (freedom / rng.sample(chi_squared)).sqrt();
            offsets
                .col_as_slice_mut(at)
                .fill_with(|| stretch * rng.sample::<f64, _>(StandardNormal));
            ln_peak - (0.5 * freedom + half) * (offsets.col(at).squared_norm_l2() / freedom).ln_1p()
        };
        let ln_densities = (0..count).map(one).collect();
        let mut positions = offsets.clone();
        self.root.transpose().solve_upper_triangular_in_place(&mut positions);
        positions.col_iter_mut().for_each(|mut position| position += &self.centre);
        (offsets, positions, ln_densities)
    }

    /// Takes the posterior's mean and covariance, and tells whether it was close to them already.
    ///
    /// By Stein's identity, the regression of the gradient on the position gives the precision.
    /// Unlike a sample covariance, that has no noise along directions that are normal.
    fn tune(&mut self, rng: &mut Rng) -> Option<bool> {
        let (dim, count) = (self.centre.nrows(), TUNING.0);
        let (offsets, positions, mut ln_ratios) = self.draw(count, rng);
        let mut slopes = Mat::<f64>::zeros(dim, count);
        for (at, ln_ratio) in ln_ratios.iter_mut().enumerate() {
            let ln = self.model.ln_density(positions.col_as_slice(at), slopes.col_as_slice_mut(at));
            *ln_ratio = ln - *ln_ratio;
            if !(ln + slopes.col(at).sum()).is_finite() {
                *ln_ratio = f64::NEG_INFINITY;
                slopes.col_mut(at).fill(0.0);
            }
        }
        let (weights, is_close) = tempered(&ln_ratios)?;
        self.root.solve_lower_triangular_in_place(&mut slopes);
        let centred = |columns: &Mat<f64>| {
            let mean = columns * ColRef::from_slice(&weights);
            let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
            (Mat::from_fn(dim, count, |k, at| roots[at] * (columns[(k, at)] - mean[k])), mean)
        };
        // The surprises are the slopes less those of a standard normal.
        let [(offsets, mean), (surprises, mean_surprise)] =
            [&offsets, &(slopes + &offsets)].map(centred);
        let ridge = faer::Scale(RIDGE * dim as f64 / count as f64) * Mat::<f64>::identity(dim, dim);
        let spread = (&offsets * offsets.transpose() + ridge).llt(Side::Lower).ok()?;
        let fitted = spread.solve(&offsets * surprises.transpose());
        // Each entry is estimated twice, and better by the quieter slope.
        let noise: Vec<f64> =
            surprises.row_iter().map(|row| row.squared_norm_l2() + 1e-12).collect();
        let precision = Mat::from_fn(dim, dim, |j, k| {
            let pooled = fitted[(j, k)] * noise[j] + fitted[(k, j)] * noise[k];
            f64::from(j == k) - pooled / (noise[j] + noise[k])
        });
        let factor = precision.llt(Side::Lower).ok()?;
        let mut step = factor.solve(mean_surprise - &mean) + mean;
        self.root.transpose().solve_upper_triangular_in_place(&mut step);
        self.centre += step;
        self.root = &self.root * factor.L();
        Some(is_close)
    }
}

impl<M: Model> Proposer for Laplace<M> {
    fn propose(&mut self, count: usize, rng: &mut Rng, into: &mut Proposals) {
        for done in (0..count).step_by(BATCH) {
            let (_, positions, ln_densities) = self.draw(BATCH.min(count - done), rng);
            for (at, own) in ln_densities.into_iter().enumerate() {
                let ln = self.model.weigh(positions.col_as_slice(at), &mut into.values);
                into.ln_ratios.push(if ln.is_finite() { ln - own } else { f64::NEG_INFINITY });
            }
        }
    }
}

/// A density whose Hessian comes from differences of its gradient.
struct Differenced<D>(D);

impl<D: LogDensity> Surface for Differenced<D> {
    fn height(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.ln_density(position, gradient)
    }

    fn curvature(&mut self, position: &[f64]) -> Mat<f64> {
        const STEP: f64 = 1e-5;
        let dim = position.len();
        let (mut here, mut moved) = (vec![0.0; dim], position.to_vec());
        self.height(position, &mut here);
        let mut there = Mat::zeros(dim, dim);
        for k in 0..dim {
            moved[k] += STEP;
            self.height(&moved, there.col_as_slice_mut(k));
            moved[k] = position[k];
        }
        Mat::from_fn(dim, dim, |j, k| {
            (here[j] - there[(j, k)] + here[k] - there[(k, j)]) / (2.0 * STEP)
        })
    }
}
