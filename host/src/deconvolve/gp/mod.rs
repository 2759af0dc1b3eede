//! The posterior under a logistic Gaussian process: the weights are in proportion to e^f, for a
//! Matérn process f along the bins whose amplitude and length scale are sampled too.

mod columns;
mod frame;
mod layout;
mod matern;
mod modes;
mod shear;
mod target;
mod whitener;

use std::sync::Arc;

use faer::Mat;

use self::frame::{Frame, Placement};
pub(super) use self::layout::Layout;
use self::matern::Matern;
use self::shear::{Path, Shear};
use self::target::{Rung, Target};
use super::posterior::Model;
use super::rows::Rows;
use super::{Error, vector};
use crate::mcmc::{self, Draws, LogDensity, Sampling};

/// The greatest mean divergence of the draws' weights from their mean under which a shear serves.
/// About a sharp spike the weights vary far more, and its steps overshoot.
const MOST_UNREST: f64 = 0.15;

#[derive(Clone)]
pub(super) struct GaussianProcess<'a> {
    target: Target<'a>,
    frame: Arc<Frame>,
    placement: Placement,
    shear: Option<(Arc<Shear>, Path)>,
}

/// The mode of the posterior, roughly.
pub(super) struct Start<'a> {
    /// The log of the mean likelihood under the prior, by Laplace's method.
    pub ln_evidence: f64,
    target: Target<'a>,
    rung: Rung,
}

impl<'a> Start<'a> {
    /// For two bins or more. It is found sooner from `near`, the start without an atom.
    pub fn find(rows: &'a Rows, layout: Layout, near: Option<&Start<'_>>) -> Self {
        let mut target = Target::new(rows, layout);
        let rung = target.rough_mode(near.map(|start| &start.rung));
        Self { ln_evidence: rung.ln_evidence, target, rung }
    }

    pub fn rows(&self) -> &'a Rows {
        self.target.rows
    }
}

impl<'a> GaussianProcess<'a> {
    /// With its frame fitted at the mode.
    pub fn from(start: Start<'a>) -> Result<Self, Error> {
        let Start { mut target, rung: Rung { mode, process, .. }, .. } = start;
        let weights = target.weights(&mode).to_vec();
        Self::around(target, (&mode, process), &weights)
    }

    /// What the log of the density's integral lacks to be the log evidence.
    pub fn ln_constant(&self) -> f64 {
        self.frame.ln_volume + self.target.ln_constant()
    }

    /// About a typical f and process, where the usual weights are these.
    fn around(
        target: Target<'a>,
        typical: (&[f64], Matern),
        weights: &[f64],
    ) -> Result<Self, Error> {
        let by_bins = target.rows.fisher(weights);
        let fisher = target.layout.information(weights, by_bins.as_ref());
        let frame =
            Frame::around(&target.layout, typical, fisher, Some((weights, by_bins.as_ref())));
        Self::with(target, frame)
    }

    fn with(target: Target<'a>, frame: Option<(Frame, Option<Shear>)>) -> Result<Self, Error> {
        let failed = || mcmc::Error::Failed("the likelihood's curvature is not finite".into());
        let ((frame, shear), bins) = (frame.ok_or_else(failed)?, target.rows.columns());
        let shear = shear.map(|shear| {
            let path = shear.path(bins);
            (Arc::new(shear), path)
        });
        Ok(Self { target, frame: Arc::new(frame), placement: Placement::new(bins), shear })
    }

    /// Sets f from a position, and returns the process.
    #[inline(always)]
    fn place(&mut self, position: &[f64]) -> Matern {
        let process = self.frame.place(position, &mut self.placement);
        if let Some((shear, path)) = &mut self.shear {
            shear.apply(&self.target.layout, &mut self.placement.f, path);
        }
        process
    }
}

/// The process at the mean of the last two quantities of these draws.
fn mean_process(draws: &Draws) -> Matern {
    let mean = |from_end: usize| draws.trace(draws.width() - from_end).mean();
    Matern { ln_noise: mean(2), ln_decay: mean(1) }
}

impl LogDensity for GaussianProcess<'_> {
    fn centre(&self) -> Vec<f64> {
        vec![0.0; self.placement.f.len() + 2]
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        vector::dispatch(
            #[inline(always)]
            || {
                let process = self.place(position);
                let by_f = &mut gradient[..self.placement.f.len()];
                let density = self.target.ln_density(&self.placement.f, process, by_f);
                if let Some((shear, path)) = &mut self.shear {
                    shear.pull_back(&self.target.layout, by_f, path);
                }
                self.frame.pull_back(process, &mut self.placement, density, gradient)
            },
        )
    }

    /// The weights, and then ln σ and ln κ.
    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        vector::dispatch(
            #[inline(always)]
            || {
                let process = self.place(position);
                quantities.extend_from_slice(self.target.weights(&self.placement.f));
                quantities.extend([process.ln_noise, process.ln_decay]);
            },
        );
    }
}

impl Model for GaussianProcess<'_> {
    fn prior_information(&self, weights: &[f64], draws: &Draws) -> f64 {
        // Log ratios do not see f's level, so it is integrated out of the precision.
        let whitener = mean_process(draws).whitener(weights.len()).matrix();
        let level = &whitener * faer::Col::<f64>::ones(weights.len());
        let coupling = (whitener.transpose() * &level).squared_norm_l2();
        whitener.squared_norm_l2() - coupling / level.squared_norm_l2()
    }

    /// Fits the frame to a short pilot run, which finds where the bulk of the posterior is.
    fn refined(&self, sampling: &Sampling) -> Result<Option<Self>, Error> {
        let seed = !sampling.seed;
        let short = Sampling { chains: 2, draws: 50, warmup: 50, doublings: 0, seed, ..*sampling };
        let pilot = mcmc::draw(&Pilot(self.clone()), &short)?;
        let (means, bins) = (pilot.means(|value| value), self.placement.f.len());
        let typical = (&means[..bins], mean_process(&pilot));
        let (mut target, weights) = (self.target.clone(), &means[bins..2 * bins]);
        let ln_means = pilot.means(|weight| weight.max(f64::MIN_POSITIVE).ln());
        let terms = weights.iter().zip(&ln_means[bins..]).map(|(mean, ln)| mean * (mean.ln() - ln));
        if terms.sum::<f64>() < MOST_UNREST {
            return Self::around(target, typical, weights).map(Some);
        }
        // The curvature is averaged over the draws, so that the frame allows for the sheet's bend.
        let (mut fisher, share) = (Mat::zeros(bins, bins), 1.0 / pilot.iter().len() as f64);
        pilot.iter().for_each(|draw| fisher += faer::Scale(share) * target.fisher(&draw[..bins]));
        let frame = Frame::around(&target.layout, typical, fisher, None);
        Self::with(target, frame).map(Some)
    }

    fn weigh(&mut self, position: &[f64], quantities: &mut Vec<f64>) -> f64 {
        vector::dispatch(
            #[inline(always)]
            || {
                let process = self.place(position);
                let ln_jacobian = self.placement.ln_jacobian();
                let Placement { f, products, .. } = &mut self.placement;
                let (ln, weights) = self.target.ln_value(f, process, products);
                quantities.extend_from_slice(weights);
                quantities.extend([process.ln_noise, process.ln_decay]);
                ln + ln_jacobian
            },
        )
    }
}

/// The same density, recording f before the rest.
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
        self.0.place(position);
        quantities.extend_from_slice(&self.0.placement.f);
        self.0.record(position, quantities);
    }
}
