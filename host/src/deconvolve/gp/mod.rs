//! The posterior under a logistic Gaussian process: the weights are in proportion to e^f, for a
//! Matérn process f along the bins whose amplitude and length scale are sampled too.

mod bend;
mod frame;
mod layout;
mod matern;
mod target;

use std::sync::Arc;

use self::bend::{Bend, Slopes};
use self::frame::{Frame, Placement};
pub(super) use self::layout::Layout;
use self::matern::Matern;
use self::target::Target;
use super::posterior::Model;
use super::rows::Rows;
use super::{Error, evidence};
use crate::mcmc::{self, Draws, LogDensity, Sampling};

#[derive(Clone)]
pub(super) struct GaussianProcess<'a> {
    target: Target<'a>,
    frame: Arc<Frame>,
    bend: Option<Arc<Bend>>,
    placement: Placement,
    by_f: Vec<f64>,
}

/// The mode of the posterior, roughly.
pub(super) struct Start<'a> {
    /// The log of the mean likelihood under the prior, by Laplace's method.
    pub ln_evidence: f64,
    target: Target<'a>,
    mode: Vec<f64>,
    process: Matern,
}

impl<'a> Start<'a> {
    /// For two bins or more.
    pub fn find(rows: &'a Rows, layout: Layout) -> Self {
        let mut target = Target::new(rows, layout);
        let (ln_evidence, mode, process) = target.rough_mode();
        Self { ln_evidence, target, mode, process }
    }
}

impl<'a> GaussianProcess<'a> {
    /// The frame is fitted at the mode, and then to a short pilot run, which also sees how the
    /// posterior bends away from the mode.
    pub fn from(start: Start<'a>, sampling: &Sampling) -> Result<Self, Error> {
        let Start { target, mode, process, .. } = start;
        let at_mode = Self::around(&target, &[&mode], process)?;

        let seed = !sampling.seed;
        let short = Sampling { chains: 2, draws: 50, warmup: 50, doublings: 0, seed, ..*sampling };
        let pilot = mcmc::draw(&Pilot(at_mode), &short)?;
        let points: Vec<&[f64]> = pilot.iter().map(|draw| &draw[..mode.len()]).collect();
        Self::around(&target, &points, mean_process(&pilot))
    }

    /// The log of the mean likelihood under the prior.
    pub fn ln_evidence(&self, sampling: &Sampling) -> Result<f64, Error> {
        let ln_integral = evidence::ln_integral(self, sampling.seed.rotate_left(16))?;
        Ok(ln_integral + self.frame.ln_volume + self.target.ln_constant())
    }

    fn around(target: &Target<'a>, points: &[&[f64]], process: Matern) -> Result<Self, Error> {
        let (mut target, bins) = (target.clone(), points[0].len());
        let frame = Frame::around(&mut target, points, process).ok_or_else(|| {
            mcmc::Error::Failed("the likelihood's curvature is not finite".into())
        })?;
        let has_atom = target.layout.steps() < bins;
        Ok(Self {
            bend: has_atom.then(|| Arc::new(Bend::around(points))),
            target,
            frame: Arc::new(frame),
            placement: Placement::new(bins),
            by_f: vec![0.0; bins],
        })
    }

    /// Sets f from a position. Returns the process, and the slopes of any bend.
    fn place(&mut self, position: &[f64]) -> (Matern, Option<Slopes>) {
        let process = self.frame.place(position, &mut self.placement);
        (process, self.bend.as_ref().map(|bend| bend.apply(&mut self.placement.f)))
    }
}

/// The process at the mean of the last two quantities of these draws.
fn mean_process(draws: &Draws) -> Matern {
    let mean = |from_end: usize| draws.trace(draws.width() - from_end).mean();
    Matern { ln_noise: mean(2), ln_decay: mean(1) }
}

impl LogDensity for GaussianProcess<'_> {
    fn centre(&self) -> Vec<f64> {
        vec![0.0; self.by_f.len() + 2]
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (process, slopes) = self.place(position);
        let mut density = self.target.ln_density(&self.placement.f, process, &mut self.by_f);
        if let Some((bend, slopes)) = self.bend.as_ref().zip(slopes) {
            density.ln += bend.pull_back(slopes, &mut self.by_f);
        }
        self.frame.pull_back(process, &mut self.placement, &self.by_f, density, gradient)
    }

    /// The weights, and then ln σ and ln κ.
    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        let (process, _) = self.place(position);
        quantities.extend_from_slice(self.target.weights(&self.placement.f));
        quantities.extend([process.ln_noise, process.ln_decay]);
    }
}

impl Model for GaussianProcess<'_> {
    fn prior_information(&self, weights: &[f64], draws: &Draws) -> f64 {
        // Log ratios do not see f's level, so it is integrated out of the precision.
        let whitener = mean_process(draws).whitener(weights.len());
        let level = &whitener * faer::Col::<f64>::ones(weights.len());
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
        let (process, _) = self.0.place(position);
        quantities.extend_from_slice(&self.0.placement.f);
        quantities.extend([process.ln_noise, process.ln_decay]);
    }
}
