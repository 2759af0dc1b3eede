//! The joint density of the log weights f and the process's parameters.

use bayeslet_core::math::Real;
use faer::Mat;

use super::Layout;
use super::matern::{Density, Matern};
use crate::deconvolve::newton::{self, Surface};
use crate::deconvolve::rows::{Rows, Scratch};
use crate::deconvolve::vector;

/// The prior of f's standard deviation. Wider priors on it and on the length scale shrink units
/// no better, and take ten times as long to sample.
const AMPLITUDE: LogNormal = LogNormal { median: 2.0, log_sd: 0.45 };
/// The prior of the length scale, as a share of the number of bins.
const LENGTH: LogNormal = LogNormal { median: 0.22, log_sd: 0.3 };

struct LogNormal {
    median: f64,
    log_sd: f64,
}

impl LogNormal {
    /// The log density of a logarithm, and its slope.
    fn at(&self, ln_value: f64) -> (f64, f64) {
        let z = (ln_value - self.median.ln()) / self.log_sd;
        (-0.5 * z * z, -z / self.log_sd)
    }
}

#[derive(Clone)]
pub(super) struct Target<'a> {
    rows: &'a Rows,
    pub layout: Layout,
    weights: Vec<f64>,
    scratch: Scratch,
    work: [Vec<f64>; 2],
}

impl<'a> Target<'a> {
    pub fn new(rows: &'a Rows, layout: Layout) -> Self {
        let weights = vec![0.0; rows.columns()];
        Self { rows, layout, weights, scratch: Scratch::default(), work: Default::default() }
    }

    #[inline(always)]
    pub fn weights(&mut self, f: &[f64]) -> &[f64] {
        self.layout.weigh(f, &mut self.weights);
        &self.weights
    }

    /// The log-likelihood with the log prior of any atom, and its gradient in f.
    #[inline(always)]
    fn ln_likelihood(&mut self, f: &[f64], gradient: &mut [f64]) -> f64 {
        self.weights(f);
        let ln_likelihood = self.rows.ln_likelihood(&self.weights, gradient, &mut self.scratch);
        let total = self.rows.total();
        for (slope, weight) in gradient.iter_mut().zip(&self.weights) {
            *slope = weight * (*slope - total);
        }
        ln_likelihood + self.layout.add_null_prior(&self.weights, gradient)
    }

    /// Fisher's information about f.
    pub fn fisher(&mut self, f: &[f64]) -> Mat<f64> {
        let by_bins = self.rows.fisher(self.weights(f));
        self.layout.information(&self.weights, by_bins)
    }

    /// The joint log density, with its gradient in f written to `gradient`.
    pub fn ln_density(&mut self, f: &[f64], process: Matern, gradient: &mut [f64]) -> Density {
        let steps = self.layout.steps();
        let (ln_likelihood, prior) = vector::dispatch(
            #[inline(always)]
            || {
                (
                    self.ln_likelihood(f, gradient),
                    process.density(&f[..steps], &mut gradient[..steps], &mut self.work),
                )
            },
        );
        // The step from (ln σ, ln κ) to the log amplitude and log length is a shear: no Jacobian.
        let (ln_amplitude, amplitude_by_decay) = process.ln_amplitude();
        let (amplitude, by_amplitude) = AMPLITUDE.at(ln_amplitude);
        let (length, by_length) = LENGTH.at(process.ln_length() - (steps as f64).ln());
        Density {
            ln: ln_likelihood + prior.ln + amplitude + length,
            by_noise: prior.by_noise + by_amplitude,
            by_decay: prior.by_decay + by_amplitude * amplitude_by_decay - by_length,
        }
    }

    /// A place to start: of a ladder of ever rougher processes, the one with the greatest
    /// evidence by Laplace's method, and the mode of f under it. That evidence comes first.
    pub fn rough_mode(&mut self) -> (f64, Vec<f64>, Matern) {
        let (bins, steps) = (self.weights.len(), self.layout.steps());
        let rung = |step: i32| {
            let stride = f64::from(step);
            let length = LENGTH.median * steps as f64 * 0.9_f64.powf(stride);
            Matern::new(AMPLITUDE.median * 1.4_f64.powf(stride), length)
        };
        let mut f = vec![0.0; bins];
        let mut best = (f64::NEG_INFINITY, f.clone(), rung(0));
        for process in (-4..14).map(rung) {
            let whitener = self.layout.whitener(process);
            let precision = whitener.transpose() * &whitener;
            let mut given = GivenProcess { target: self, process, precision };
            let Some(peak) = newton::climb(&mut given, f.clone()) else { continue };
            let evidence = peak.height - (0..bins).map(|k| peak.root[(k, k)].ln()).sum::<f64>();
            f = peak.position;
            if evidence > best.0 {
                best = (evidence, f.clone(), process);
            } else if evidence < best.0 - 2.0 {
                break;
            }
        }
        (best.0 + (bins - steps) as f64 * f64::LN_SQRT_TAU, best.1, best.2)
    }

    /// What [`ln_density`](Self::ln_density) lacks for its priors to integrate to 1.
    pub fn ln_constant(&self) -> f64 {
        -((self.layout.steps() + 2) as f64) * f64::LN_SQRT_TAU
            - (AMPLITUDE.log_sd * LENGTH.log_sd).ln()
    }
}

/// The density of f under one process.
struct GivenProcess<'t, 'a> {
    target: &'t mut Target<'a>,
    process: Matern,
    precision: Mat<f64>,
}

impl Surface for GivenProcess<'_, '_> {
    fn height(&mut self, f: &[f64], gradient: &mut [f64]) -> f64 {
        self.target.ln_density(f, self.process, gradient).ln
    }

    fn curvature(&mut self, f: &[f64]) -> Mat<f64> {
        self.target.fisher(f) + &self.precision
    }
}
