//! The shapes that are a Gaussian process, alone or beside an atom.

use super::Shape;
use crate::deconvolve::gp::{GaussianProcess, Start};
use crate::deconvolve::importance::Weighted;
use crate::deconvolve::laplace::Laplace;
use crate::deconvolve::posterior::Job;
use crate::deconvolve::rows::Rows;
use crate::deconvolve::{Error, Posterior};
use crate::mcmc::Sampling;

pub(super) struct Smooth<'a> {
    pub shape: Shape,
    /// The log of the mean likelihood under the prior.
    pub ln_evidence: f64,
    rows: &'a Rows,
    model: GaussianProcess<'a>,
    proposals: Option<Weighted<Laplace<GaussianProcess<'a>>>>,
}

impl<'a> Smooth<'a> {
    pub fn fit(shape: Shape, start: Start<'a>, sampling: &Sampling) -> Result<Self, Error> {
        let (rough, rows) = (start.ln_evidence, start.rows());
        let model = GaussianProcess::from(start)?;
        let proposals = Laplace::fit(&model, sampling.seed);
        let ln_evidence = proposals
            .as_ref()
            .map_or(rough, |weighted| weighted.ln_integral() + model.ln_constant());
        Ok(Self { shape, ln_evidence, rows, model, proposals })
    }

    pub fn draw(self, job: &Job<'_>) -> Result<Posterior, Error> {
        Posterior::draw(&self.model, self.proposals, self.rows, job)
    }
}
