//! One chain of `nuts-rs`, whose types go no further than this file.

use std::collections::HashMap;

use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
    WalnutsOptions,
};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Error, LogDensity};

/// A step with a greater error in energy is taken again in halves (WALNUTS), so that a steep wall
/// turns the trajectory back where plain NUTS would diverge.
const MAX_STEP_ERROR: f64 = 3.0;
/// The most steps in one draw, halves included.
const MAX_STEPS: u64 = 2048;
/// The greatest depth of a trajectory's tree, which then has 2¹⁰ − 1 steps.
const MAX_DEPTH: u64 = 10;
/// A slope below this says nothing of its coordinate's scale.
const FLAT: f64 = 1e-8;
/// Stands for a slope of zero. It moves nothing, and stays above zero under any metric.
const LEAST_SLOPE: f64 = 1e-100;

/// What a chain does in one round.
#[derive(Clone, Copy)]
pub(super) struct Round {
    pub warmup: usize,
    pub draws: usize,
    pub target_accept: f64,
}

/// A chain between rounds. The sampler's own state cannot move between threads, so each round
/// tunes a new one, starting where the last stopped.
pub(super) struct Walker {
    rng: Xoshiro256PlusPlus,
    position: Option<Box<[f64]>>,
    /// The recorded quantities, draw after draw.
    pub values: Vec<f64>,
    pub divergences: usize,
    pub max_depth_stops: usize,
    pub gradients: u64,
}

impl Walker {
    pub fn new(rng: Xoshiro256PlusPlus) -> Self {
        Self {
            rng,
            position: None,
            values: Vec::new(),
            divergences: 0,
            max_depth_stops: 0,
            gradients: 0,
        }
    }

    pub fn discard_draws(&mut self) {
        self.values.clear();
        (self.divergences, self.max_depth_stops) = (0, 0);
    }

    /// Warms up and appends draws, calling `tick` after each of either.
    pub fn advance(
        &mut self,
        density: &impl LogDensity,
        round: Round,
        tick: impl Fn(),
    ) -> Result<(), Error> {
        let failed = |cause| Error::Failed(format!("{cause}"));
        let mut recorder = density.clone();
        let start = match self.position.take() {
            Some(position) => position,
            None => self.scattered_start(&mut recorder)?,
        };
        let mut settings = DiagNutsSettings { num_tune: round.warmup as u64, ..Default::default() };
        settings.adapt_options.step_size_settings.target_accept = round.target_accept;
        // The draws' own variances suit skewed coordinates better than the gradients' do.
        settings.adapt_options.mass_matrix_options.use_grad_based_estimate = false;
        settings.walnuts = Some(WalnutsOptions { max_error: MAX_STEP_ERROR, ..Default::default() });
        settings.max_leapfrog_steps = Some(MAX_STEPS);
        settings.maxdepth = MAX_DEPTH;
        let math =
            CpuMath::new(Adapter { density: density.clone(), dim: start.len(), is_new: true });
        let mut chain = settings.new_chain(0, math, &mut self.rng).map_err(failed)?;
        chain.set_position(&start).map_err(failed)?;

        for draw in 0..round.warmup + round.draws {
            let (position, stats) = chain.draw().map_err(failed)?;
            self.gradients += stats.num_gradients;
            if draw >= round.warmup {
                recorder.record(&position, &mut self.values);
                self.divergences += usize::from(stats.diverging);
                let is_cut =
                    stats.num_steps + 1 >= 1 << MAX_DEPTH || stats.num_gradients >= MAX_STEPS;
                self.max_depth_stops += usize::from(is_cut);
            }
            self.position = Some(position);
            tick();
        }
        Ok(())
    }

    /// A random point near the centre, nearer each time that the density is not finite there.
    fn scattered_start(&mut self, density: &mut impl LogDensity) -> Result<Box<[f64]>, Error> {
        let centre = density.centre();
        let mut gradient = vec![0.0; centre.len()];
        for halvings in 0..30 {
            let reach = 0.5_f64.powi(halvings);
            let start: Box<[f64]> =
                centre.iter().map(|at| at + self.rng.random_range(-reach..reach)).collect();
            if density.ln_density(&start, &mut gradient).is_finite()
                && gradient.iter().all(|slope| slope.is_finite())
            {
                return Ok(start);
            }
        }
        Err(Error::Failed("the density is not finite near its centre".into()))
    }
}

struct Adapter<D> {
    density: D,
    dim: usize,
    /// Whether the sampler has yet to ask for a gradient.
    is_new: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the density is not finite")]
struct NotFinite;

impl LogpError for NotFinite {
    fn is_recoverable(&self) -> bool {
        true
    }
}

impl<D> HasDims for Adapter<D> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".into(), self.dim as u64)])
    }
}

impl<D: LogDensity> CpuLogpFunc for Adapter<D> {
    type LogpError = NotFinite;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        self.dim
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, NotFinite> {
        let ln_density = self.density.ln_density(position, gradient);
        // `nuts-rs` takes its first metric from the first gradient, and refuses a slope of zero
        // whenever it restarts. The energy is exact, so neither stand-in biases the draws.
        let (least, stand_in) =
            if std::mem::take(&mut self.is_new) { (FLAT, 1.0) } else { (LEAST_SLOPE, LEAST_SLOPE) };
        for slope in gradient {
            *slope = if slope.abs() < least { stand_in } else { *slope };
        }
        if ln_density.is_finite() { Ok(ln_density) } else { Err(NotFinite) }
    }

    fn expand_vector<R: rand::Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}
