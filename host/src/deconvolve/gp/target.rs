//! The joint density of the log weights f and the process's parameters.

use bayeslet_core::math::Real;
use faer::Mat;

use super::Layout;
use super::matern::{Density, Matern};
use crate::deconvolve::newton::{self, Surface};
use crate::deconvolve::rows::{Rows, Scratch};

/// The prior of f's standard deviation. Wider priors on it and on the length scale shrink units
/// no better, and take ten times as long to sample.
const AMPLITUDE: LogNormal = LogNormal { median: 2.0, log_sd: 0.45 };
/// The prior of the length scale, as a share of the number of bins.
const LENGTH: LogNormal = LogNormal { median: 0.22, log_sd: 0.3 };

/// The steps of the ladder of processes, from the priors' medians.
const LADDER: std::ops::Range<i32> = -4..14;

/// The best rung's evidence is about this much above that of all processes together.
const LADDER_BIAS: f64 = 0.7;

/// One process of that ladder, and the mode of f under it.
pub(super) struct Rung {
    step: i32,
    pub process: Matern,
    pub mode: Vec<f64>,
    /// The log of the mean likelihood under the prior, by Laplace's method.
    pub ln_evidence: f64,
}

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
    pub rows: &'a Rows,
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

    /// Fisher's information about f.
    pub fn fisher(&mut self, f: &[f64]) -> Mat<f64> {
        let by_bins = self.rows.fisher(self.weights(f));
        self.layout.information(&self.weights, by_bins.as_ref())
    }

    /// The joint log density, with its gradient in f written to `gradient`.
    #[inline(always)]
    pub fn ln_density(&mut self, f: &[f64], process: Matern, gradient: &mut [f64]) -> Density {
        self.weights(f);
        let ln = self.rows.ln_likelihood(&self.weights, gradient, &mut self.scratch);
        let of_null = self.layout.add_null_prior(&self.weights, gradient);
        self.layout.pull_back(&self.weights, gradient);
        self.add_process(ln + of_null, f, process, gradient)
    }

    /// The joint log density alone, and the weights. `room` is written over.
    #[inline(always)]
    pub fn ln_value(&mut self, f: &[f64], process: Matern, room: &mut [f64]) -> (f64, &[f64]) {
        self.weights(f);
        let ln = self.rows.value(&self.weights, &mut self.scratch);
        let of_null = self.layout.add_null_prior(&self.weights, room);
        (self.add_process(ln + of_null, f, process, room).ln, &self.weights)
    }

    #[inline(always)]
    fn add_process(
        &mut self,
        ln: f64,
        f: &[f64],
        process: Matern,
        gradient: &mut [f64],
    ) -> Density {
        let steps = self.layout.steps();
        let prior = process.density(&f[..steps], &mut gradient[..steps], &mut self.work);
        // The step from (ln σ, ln κ) to the log amplitude and log length is a shear: no Jacobian.
        let (ln_amplitude, amplitude_by_decay) = process.ln_amplitude();
        let (amplitude, by_amplitude) = AMPLITUDE.at(ln_amplitude);
        let (length, by_length) = LENGTH.at(process.ln_length() - (steps as f64).ln());
        Density {
            ln: ln + prior.ln + amplitude + length,
            by_noise: prior.by_noise + by_amplitude,
            by_decay: prior.by_decay + by_amplitude * amplitude_by_decay - by_length,
        }
    }

    /// A place to start: of a ladder of ever rougher processes, the one with the greatest evidence
    /// by Laplace's method, and the mode of f under it. The search goes both ways from `near`.
    pub fn rough_mode(&mut self, near: Option<&Rung>) -> Rung {
        let (step, mut f) = near.map_or((0, Vec::new()), |rung| (rung.step, rung.mode.clone()));
        // An atom starts at about the weight of the greatest bin.
        f.resize(self.rows.columns(), f.iter().copied().reduce(f64::max).unwrap_or(0.0));
        let mut best = self.rung(step, f);
        for way in [1, -1] {
            while LADDER.contains(&(best.step + way)) && (best.step - step) * way >= 0 {
                let next = self.rung(best.step + way, best.mode.clone());
                if next.ln_evidence <= best.ln_evidence && best.ln_evidence.is_finite() {
                    break;
                }
                best = next;
            }
        }
        best
    }

    fn rung(&mut self, step: i32, f: Vec<f64>) -> Rung {
        let (bins, steps) = (self.rows.columns(), self.layout.steps());
        let length = LENGTH.median * steps as f64 * 0.9_f64.powi(step);
        let process = Matern::new(AMPLITUDE.median * 1.4_f64.powi(step), length);
        let precision = self.layout.whitener(process).precision();
        let peak = newton::climb(&mut GivenProcess { target: self, process, precision }, f.clone());
        let (ln_evidence, mode) = peak.map_or((f64::NEG_INFINITY, f), |peak| {
            let ln_volume = (0..bins).map(|k| -peak.root[(k, k)].ln()).sum::<f64>();
            (
                peak.height + ln_volume - LADDER_BIAS + (bins - steps) as f64 * f64::LN_SQRT_TAU,
                peak.position,
            )
        });
        Rung { step, process, mode, ln_evidence }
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
