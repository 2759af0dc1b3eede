//! The baselines: the textbook methods, ported as they stand onto `libm`.

use crate::inputs::{self, BINS, UNITS};
use core::f32::consts::FRAC_1_SQRT_2;
use core::hint::black_box;
use libm::{erfcf, expf, logf};

/// The posterior mean of sigma, from a stored 51 x 101 grid under the potassium example's priors.
pub fn grid_mean_of_sigma(likelihood: impl Fn(f32, f32) -> f32) -> f32 {
    let ((center, spread), (shape, scale)) = (inputs::mu_prior(), inputs::sigma_prior());
    let (mu_start, mu_step, sigma_start, sigma_step) = black_box((2.0, 0.1, 0.01, 0.0499));
    let sigmas: [f32; 101] = core::array::from_fn(|j| sigma_start + sigma_step * j as f32);
    let sigma_priors = sigmas.map(|sigma| expf((shape - 1.0) * logf(sigma) - sigma / scale));

    let mut joint = [[0.0; 101]; 51];
    for (i, row) in joint.iter_mut().enumerate() {
        let mu = mu_start + mu_step * i as f32;
        let mu_prior = bell((mu - center) / spread);
        for ((cell, &sigma), sigma_prior) in row.iter_mut().zip(&sigmas).zip(&sigma_priors) {
            *cell = mu_prior * sigma_prior * likelihood(mu, sigma);
        }
    }

    let (mut total, mut moment) = (0.0, 0.0);
    for (cell, sigma) in black_box(&joint).iter().flat_map(|row| row.iter().zip(&sigmas)) {
        total += cell;
        moment += cell * sigma;
    }
    moment / total
}

/// The standard normal density, without its constant.
pub fn bell(z: f32) -> f32 {
    expf(-0.5 * z * z)
}

/// Each unit's likelihood in each bin.
pub type Matrix = [[f32; BINS]; UNITS];

/// Fills the matrix for the simulated effects, with one `erfc` for each edge.
pub fn fill(matrix: &mut Matrix) {
    let (lower, upper) = inputs::effect_range();
    let width = (upper - lower) / BINS as f32;
    let (estimates, standard_errors) = inputs::effects();
    for ((row, estimate), se) in matrix.iter_mut().zip(estimates).zip(standard_errors) {
        let scale = FRAC_1_SQRT_2 / se;
        let above = |edge: usize| 0.5 * erfcf((lower + width * edge as f32 - estimate) * scale);
        let mut previous = above(0);
        for (bin, cell) in row.iter_mut().enumerate() {
            let next = above(bin + 1);
            *cell = (previous - next) / width;
            previous = next;
        }
    }
}

/// One step of EM on the weights.
pub fn em_step(matrix: &Matrix, weights: &mut [f32; BINS]) {
    let mut gradient = [0.0; BINS];
    for row in matrix {
        let inverse = 1.0 / dot(row, weights);
        for (sum, cell) in gradient.iter_mut().zip(row) {
            *sum += cell * inverse;
        }
    }
    for (weight, sum) in weights.iter_mut().zip(gradient) {
        *weight *= sum / UNITS as f32;
    }
}

/// The lower triangle of the negative log-likelihood's Hessian.
pub fn hessian(matrix: &Matrix, weights: &[f32; BINS]) -> [[f32; BINS]; BINS] {
    let mut hessian = [[0.0; BINS]; BINS];
    for row in matrix {
        let inverse = 1.0 / dot(row, weights);
        for (j, (sums, cell)) in hessian.iter_mut().zip(row).enumerate() {
            let factor = cell * inverse * inverse;
            for (sum, other) in sums.iter_mut().zip(row).take(j + 1) {
                *sum += factor * other;
            }
        }
    }
    hessian
}

fn dot(a: &[f32; BINS], b: &[f32; BINS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
