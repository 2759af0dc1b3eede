//! Importance sampling from a Student-t around the posterior's mode.

use std::fmt;

use faer::Mat;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_core::SeedableRng;
use rand_distr::{ChiSquared, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::newton::{self, Surface};
use crate::mcmc::{Diagnostics, Draws, ImportanceWeights, LogDensity, Run, Sampling};

/// The fewest proposals, so that the check does not depend on how few draws are wanted.
const MIN_PROPOSALS: usize = 4000;
/// Proposals for each draw, once the check has passed. Fewer would repeat many of them.
const PROPOSALS_PER_DRAW: usize = 4;

/// Whether the proposals are close enough to the posterior.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    k_hat: f64,
    ess: f64,
}

impl Check {
    const MAX_K_HAT: f64 = 0.7;

    pub fn passed(self) -> bool {
        self.k_hat < Self::MAX_K_HAT && self.ess >= Diagnostics::MIN_ESS
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { k_hat, ess }, most, least) = (self, Self::MAX_K_HAT, Diagnostics::MIN_ESS);
        write!(f, "k-hat {k_hat:.2}, ESS {ess:.0}; it needs below {most} and at least {least}")
    }
}

/// Proposals with their importance weights.
pub(super) struct Laplace {
    pub check: Check,
    sampling: Sampling,
    rng: Xoshiro256PlusPlus,
    /// What the density recorded of each proposal.
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl Laplace {
    /// `None` if the density has no peak.
    pub fn fit(density: &impl LogDensity, sampling: &Sampling) -> Option<Self> {
        // Resampling costs little, so it never leaves too few draws to use.
        let enough = (2 * Diagnostics::MIN_ESS as usize).div_ceil(sampling.chains);
        let sampling = Sampling { draws: sampling.draws.max(enough), ..*sampling };
        let mut surface = Differenced(density.clone());
        let peak = newton::climb(&mut surface, density.centre())?;
        let Differenced(mut density) = surface;
        let dim = peak.position.len();
        // A multivariate t strays from the normal by its radius, so more dimensions need more.
        let freedom = 4.0 + dim as f64;
        let chi_squared = ChiSquared::new(freedom).ok()?;

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(sampling.seed);
        let (mut values, mut ln_ratios, mut gradient) = (Vec::new(), Vec::new(), vec![0.0; dim]);
        let mut propose_up_to = |count: usize| {
            while ln_ratios.len() < count {
                let mut offsets = Mat::<f64>::from_fn(dim, 250, |_, _| rng.sample(StandardNormal));
                let radii: Vec<f64> =
                    offsets.col_iter().map(|normal| normal.squared_norm_l2()).collect();
                peak.root.transpose().solve_upper_triangular_in_place(&mut offsets);
                for (offset, squared_radius) in offsets.col_iter().zip(radii) {
                    let divisor: f64 = rng.sample(chi_squared);
                    let stretch = (freedom / divisor).sqrt();
                    let position: Vec<f64> = peak
                        .position
                        .iter()
                        .zip(offset.iter())
                        .map(|(at, by)| at + stretch * by)
                        .collect();
                    let ln_proposal =
                        -0.5 * (freedom + dim as f64) * (squared_radius / divisor).ln_1p();
                    ln_ratios.push(density.ln_density(&position, &mut gradient) - ln_proposal);
                    density.record(&position, &mut values);
                }
            }
            let smoothed = ImportanceWeights::smooth(&ln_ratios)?;
            Some((Check { k_hat: smoothed.k_hat, ess: smoothed.ess() }, smoothed.weights))
        };
        let (mut check, mut weights) = propose_up_to(MIN_PROPOSALS)?;
        if check.passed() {
            let wanted = PROPOSALS_PER_DRAW * sampling.chains * sampling.draws;
            (check, weights) = propose_up_to(wanted.min(Sampling::MAX_VALUES / dim))?;
        }
        Some(Self { check, sampling, rng, values, weights })
    }

    /// Draws of equal weight, by systematic resampling, shuffled into chains.
    pub fn resample(mut self) -> Run {
        let count = self.sampling.chains * self.sampling.draws;
        let mut picks = systematic_picks(&self.weights, count, self.rng.random());
        let repeats: usize = picks.chunk_by(usize::eq).map(|same| same.len().pow(2)).sum();
        let ess = self.check.ess.min(count.pow(2) as f64 / repeats as f64);
        picks.shuffle(&mut self.rng);

        let width = self.values.len() / self.weights.len();
        let values = picks.iter().flat_map(|&pick| &self.values[pick * width..][..width]);
        let draws = Draws::new(values.copied().collect(), self.sampling.chains, width);
        // Shuffled repeats look independent, so the weights must bound the sample sizes.
        let mut diagnostics = Diagnostics::of(&draws);
        diagnostics.min_ess_bulk = diagnostics.min_ess_bulk.min(ess);
        diagnostics.min_ess_tail = diagnostics.min_ess_tail.min(ess);
        Run { draws, diagnostics, gradients: self.weights.len() as u64 }
    }
}

/// `count` indices in order, each as often as its weight is due. `due` is a uniform random number.
pub(super) fn systematic_picks(weights: &[f64], count: usize, mut due: f64) -> Vec<usize> {
    let mut picks = Vec::with_capacity(count + 1);
    for (index, weight) in weights.iter().enumerate() {
        due += weight * count as f64;
        picks.resize(due as usize, index);
    }
    // Rounding can leave one pick too few or too many.
    picks.resize(count, picks.first().copied().unwrap_or(0));
    picks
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
