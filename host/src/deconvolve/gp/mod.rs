//! The posterior under a logistic Gaussian process: a bin's weight is in proportion to its width
//! times e^f, for a Matérn process f whose amplitude and length scale are sampled too.

mod frame;
mod matern;
mod target;

use std::sync::Arc;

use self::frame::{Frame, Placement};
use self::matern::Matern;
use self::target::Target;
use super::Error;
use super::posterior::Model;
use super::rows::Rows;
use crate::mcmc::{self, Draws, LogDensity, Sampling};
use crate::mixture::Likelihoods;

#[derive(Clone)]
pub(super) struct GaussianProcess<'a> {
    target: Target<'a>,
    frame: Arc<Frame>,
    placement: Placement,
    by_f: Vec<f64>,
}

impl<'a> GaussianProcess<'a> {
    /// For two bins or more.
    pub fn new(
        rows: &'a Rows,
        likelihoods: &Likelihoods,
        sampling: &Sampling,
    ) -> Result<Self, Error> {
        let bins = rows.columns();
        let widths = likelihoods.measurements().map_or(vec![1.0; bins], |data| data.bins.widths());
        let mut target = Target::new(rows, &widths);
        let (f, process) = target.rough_mode();
        let failed = || mcmc::Error::Failed("the likelihood's curvature is not finite".into());
        let frame = Frame::around(&mut target, &[f], process).ok_or_else(failed)?;
        let mut model = Self {
            target,
            frame: Arc::new(frame),
            placement: Placement::new(bins),
            by_f: vec![0.0; bins],
        };

        let draws = vector_env("PILOT", 50.0) as usize;
        if draws > 0 {
            let pilot = Sampling {
                chains: 2,
                draws,
                warmup: 50,
                doublings: 0,
                seed: !sampling.seed,
                ..*sampling
            };
            let pilot = mcmc::sample(&Pilot(model.clone()), &pilot, &|_| {})?.draws;
            let means = pilot.means(|value| value);
            let process = Matern { ln_noise: means[bins], ln_decay: means[bins + 1] };
            let fs: Vec<Vec<f64>> = pilot.iter().map(|draw| draw[..bins].to_vec()).collect();
            model.frame =
                Arc::new(Frame::around(&mut model.target, &fs, process).ok_or_else(failed)?);
        }
        Ok(model)
    }
}

pub(crate) fn vector_env(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

impl LogDensity for GaussianProcess<'_> {
    fn centre(&self) -> Vec<f64> {
        vec![0.0; self.by_f.len() + 2]
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let process = self.frame.place(position, &mut self.placement);
        let density = self.target.ln_density(&self.placement.f, process, &mut self.by_f);
        self.frame.pull_back(process, &mut self.placement, &self.by_f, density, gradient)
    }

    /// The weights, and then ln σ and ln κ.
    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        let process = self.frame.place(position, &mut self.placement);
        quantities.extend_from_slice(self.target.weights(&self.placement.f));
        quantities.extend([process.ln_noise, process.ln_decay]);
    }
}

impl Model for GaussianProcess<'_> {
    fn prior_information(&self, weights: &[f64], draws: &Draws) -> f64 {
        let bins = weights.len();
        let process =
            Matern { ln_noise: draws.trace(bins).mean(), ln_decay: draws.trace(bins + 1).mean() };
        // Log ratios do not see f's level, so it is integrated out of the precision.
        let whitener = process.whitener(bins);
        let level = &whitener * faer::Col::<f64>::ones(bins);
        let coupling = (whitener.transpose() * &level).squared_norm_l2();
        whitener.squared_norm_l2() - coupling / level.squared_norm_l2()
    }
}

/// The same density, recording f in place of the weights.
#[derive(Clone)]
struct Pilot<'a>(GaussianProcess<'a>);

impl LogDensity for Pilot<'_> {
    fn centre(&self) -> Vec<f64> {
        self.0.centre()
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.ln_density(position, gradient)
    }

    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        let process = self.0.frame.place(position, &mut self.0.placement);
        quantities.extend_from_slice(&self.0.placement.f);
        quantities.extend([process.ln_noise, process.ln_decay]);
    }
}
