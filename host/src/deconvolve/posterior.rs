//! The posterior of the population's weights, by Laplace or by NUTS.

use std::fmt;

use rayon::prelude::*;

use super::dirichlet::Dirichlet;
use super::error::check_level;
use super::exact::Probe;
use super::gp::{GaussianProcess, Layout, Start};
use super::importance::{Check, Weighted};
use super::laplace::Laplace;
use super::rows::Rows;
use super::{Error, Method, Prior, Shape, clusters, exact, quadrature, shapes, vector};
use crate::Summary;
use crate::mcmc::{self, Diagnostics, Draws, LogDensity, Progress, Run, Sampling};
use crate::mixture::{Likelihoods, Outline};

/// Draws of the population's weights, and how far to trust them.
#[derive(Clone, Debug)]
pub struct Posterior {
    /// The prior.
    pub prior: Prior,
    /// The draws, with one quantity for each bin. [`Draws::map`] gives any function of them.
    pub draws: Draws,
    /// The checks on the draws, and on the Gaussian process's amplitude and length scale.
    pub diagnostics: Diagnostics,
    /// The prior's curvature over the likelihood's, as traces in log-ratio coordinates at the
    /// mean of the draws in them. Above 1, the prior weighs more than the data on single bins.
    /// `None` if the likelihood has no curvature there.
    pub prior_information_ratio: Option<f64>,
    /// The standard deviation, over draws, of the error that merging similar units leaves in the
    /// log-likelihood. It bounds the shift of any posterior mean, in posterior SDs.
    pub likelihood_error: f64,
    /// The evaluations of the likelihood that the draws took, warm-up included.
    pub gradients: u64,
    /// Under the default prior, each shape's posterior probability.
    pub shapes: Vec<(Shape, f64)>,
    /// The draws with a column for the atom at zero, if there is one.
    pub(super) with_null: Option<Draws>,
    /// The mean of [`all_draws`](Self::all_draws).
    pub(super) mean: Vec<f64>,
    /// See [`Probe::sensitive`].
    pub(super) sensitive: Vec<usize>,
    pub(super) route: Route,
    /// Whether the sampler was stopped early, in the knowledge that another prior could follow.
    pub(super) was_first_try: bool,
}

/// A prior times the likelihood. It records the bins' weights, and then any quantities of its own.
pub(super) trait Model: LogDensity {
    /// The trace of minus the prior's Hessian in log-ratio coordinates, at these weights.
    fn prior_information(&self, weights: &[f64], draws: &Draws) -> f64;

    /// The same posterior in better coordinates, if sampling can find any.
    fn refined(&self, _: &Sampling) -> Result<Option<Self>, Error> {
        Ok(None)
    }

    /// Records a position, and returns its log density.
    fn weigh(&mut self, position: &[f64], quantities: &mut Vec<f64>) -> f64 {
        self.record(position, quantities);
        self.ln_density(position, &mut vec![0.0; position.len()])
    }
}

/// What to draw, and how.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub prior: Prior,
    pub method: Method,
    pub sampling: Sampling,
    /// The share of the posterior that these draws stand for.
    pub share: f64,
    /// The independent draws that each draw by importance sampling should be worth.
    pub worth: f64,
    /// Whether another prior will be tried if this one is hard to sample.
    pub may_give_up: bool,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Posterior {
    /// The most bins of a posterior.
    pub const MAX_BINS: usize = 1000;
    /// The greatest [`likelihood_error`](Self::likelihood_error).
    pub const MAX_LIKELIHOOD_ERROR: f64 = 0.1;

    /// Each bin's mean, median and central interval.
    pub fn bands(&self, level: f64) -> Result<Vec<Summary>, Error> {
        check_level(level)?;
        let bins = (0..self.draws.width()).into_par_iter();
        Ok(bins.map(|bin| self.draws.trace(bin).summary(level)).collect())
    }

    /// The standard deviation of each bin's weight.
    pub fn sd(&self) -> Vec<f64> {
        (0..self.draws.width()).map(|bin| self.draws.trace(bin).sd()).collect()
    }

    pub(super) fn new(prior: Prior, draws: Draws, diagnostics: Diagnostics, route: Route) -> Self {
        Self {
            prior,
            mean: draws.means(|weight| weight),
            draws,
            diagnostics,
            prior_information_ratio: None,
            likelihood_error: 0.0,
            gradients: 0,
            shapes: Vec::new(),
            with_null: None,
            sensitive: Vec::new(),
            route,
            was_first_try: false,
        }
    }

    /// The draws of every column of the likelihoods.
    pub(super) fn all_draws(&self) -> &Draws {
        self.with_null.as_ref().unwrap_or(&self.draws)
    }

    pub(super) fn converged(&self) -> bool {
        match self.route {
            Route::Laplace(check) if !check.passed() => false,
            _ => self.diagnostics.converged(),
        }
    }

    /// Fits with similar units merged, and again with fewer merged until that does no harm.
    pub(super) fn find(likelihoods: &Likelihoods, job: &Job<'_>) -> Result<Self, Error> {
        let axis = likelihoods.axis();
        let bins = axis.plain().count();
        if bins > Self::MAX_BINS {
            return Err(Error::TooManyBins(bins));
        }
        job.sampling.check(bins)?;
        let mut fineness = 1.0;
        loop {
            let merged = match likelihoods.measurements() {
                Some(_) => quadrature::merge(likelihoods, fineness)?,
                None => clusters::merge(likelihoods, fineness)?,
            };
            let is_merged = merged.is_some();
            let rows = merged.map_or_else(|| Rows::of(likelihoods), Ok)?;
            let mut posterior = match (job.prior, likelihoods.origin()) {
                (Prior::Auto, Some((family, _))) if bins > 1 => {
                    let outline = Outline::of(likelihoods.sketches());
                    shapes::posterior(&rows, (&axis, family.link()), outline, job)
                }
                (Prior::GaussianProcess, _) if bins > 1 => {
                    let start = Start::find(&rows, Layout::level(rows.columns()), None);
                    let model = GaussianProcess::from(start)?;
                    Self::of(&model, &rows, job)
                }
                // One bin has no shape.
                (Prior::Auto | Prior::GaussianProcess, _) => {
                    Self::of(&Dirichlet::new(&rows, 1.0), &rows, job)
                }
                (Prior::Dirichlet(alpha), _) => Self::of(&Dirichlet::new(&rows, alpha), &rows, job),
            }?;
            let Probe { error, sensitive } = exact::probe(&rows, likelihoods, &posterior.draws);
            posterior.likelihood_error = if is_merged { error } else { 0.0 };
            posterior.sensitive = sensitive;
            if posterior.likelihood_error <= Self::MAX_LIKELIHOOD_ERROR || !posterior.converged() {
                if axis.null().is_some() {
                    let folded = axis.fold(posterior.draws.values());
                    let folded = Draws::new(folded, posterior.draws.chains(), bins);
                    posterior.with_null = Some(std::mem::replace(&mut posterior.draws, folded));
                }
                return Ok(posterior);
            }
            fineness *= 2.0;
        }
    }

    fn of(model: &impl Model, rows: &Rows, job: &Job<'_>) -> Result<Self, Error> {
        let is_wanted = job.method != Method::Nuts;
        let proposals = is_wanted.then(|| Laplace::fit(model, job.sampling.seed)).flatten();
        Self::draw(model, proposals, rows, job)
    }

    /// Draws from the proposals or by NUTS, as the method and their check decide.
    pub(super) fn draw<M: Model>(
        model: &M,
        proposals: Option<Weighted<Laplace<M>>>,
        rows: &Rows,
        job: &Job<'_>,
    ) -> Result<Self, Error> {
        let Job { method, sampling, .. } = *job;
        let checked = |proposals: Option<Weighted<Laplace<M>>>| {
            let mut proposals = proposals.filter(|_| method != Method::Nuts)?;
            let check = proposals.fill(job);
            Some((check, proposals))
        };
        let mut proposals = checked(proposals);
        let is_done = proposals.as_ref().is_some_and(|(check, _)| check.passed());
        let refined = if is_done { None } else { model.refined(&sampling)? };
        if let Some(refined) = refined.as_ref().filter(|_| method != Method::Nuts) {
            proposals = checked(Laplace::fit(refined, !sampling.seed)).or(proposals);
        }
        let model = refined.as_ref().unwrap_or(model);
        // Resampling costs little, so it never leaves too few draws to use.
        let enough = (4 * Diagnostics::MIN_ESS as usize).div_ceil(sampling.chains);
        let resample =
            |mut from: Weighted<_>| from.resample(sampling.chains, sampling.draws.max(enough));
        let (route, Run { draws, diagnostics, gradients }) = match (method, proposals) {
            (Method::Nuts, _) => (Route::Nuts, job.nuts(model)?),
            (Method::Laplace, None) => return Err(Error::NoPeak),
            (Method::Laplace, Some((check, from))) => (Route::Laplace(check), resample(from)),
            (_, Some((check, from))) if check.passed() => {
                (Route::LaplacePassed(check), resample(from))
            }
            (_, Some((check, from))) if job.may_give_up && check.is_far_off() => {
                (Route::Laplace(check), resample(from))
            }
            (_, failed) => (Route::LaplaceFailed(failed.map(|failed| failed.0)), job.nuts(model)?),
        };

        let mut typical = draws.means(|weight| weight.max(f64::MIN_POSITIVE).ln());
        typical.truncate(rows.columns());
        vector::softmax(&mut typical);
        let ratio = model.prior_information(&typical, &draws) / rows.information(&typical);
        Ok(Self {
            prior_information_ratio: (ratio > 0.0 && ratio.is_finite()).then_some(ratio),
            gradients,
            ..Self::new(job.prior, draws.narrowed(rows.columns()), diagnostics, route)
        })
    }
}

impl Job<'_> {
    /// A small share first tries a run that is short in proportion.
    fn nuts(&self, model: &impl Model) -> Result<Run, mcmc::Error> {
        let Self { sampling, share, progress, .. } = *self;
        let draws = ((1.4 * share * sampling.draws as f64) as usize).max(50);
        if draws < sampling.draws {
            let run = mcmc::sample(model, &Sampling { draws, doublings: 0, ..sampling }, progress)?;
            let pooled = Diagnostics::of_pool([(share, run.diagnostics)], sampling.draws);
            if pooled.converged() || sampling.doublings == 0 {
                return Ok(run);
            }
        }
        mcmc::sample(model, &sampling, progress)
    }
}

/// Which method ran, and how it came to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    Nuts,
    Laplace(Check),
    LaplacePassed(Check),
    /// With no check if there was no peak.
    LaplaceFailed(Option<Check>),
    /// Only the default prior's simple shapes have draws.
    Simple,
}

impl Route {
    /// Of several parts' routes, the greatest in this speaks for all.
    pub fn difficulty(self) -> u8 {
        match self {
            Self::Simple => 0,
            Self::Laplace(check) | Self::LaplacePassed(check) if check.passed() => 1,
            _ => 2,
        }
    }

    pub fn method(self) -> Method {
        match self {
            Self::Nuts | Self::LaplaceFailed(_) => Method::Nuts,
            Self::Laplace(_) | Self::LaplacePassed(_) | Self::Simple => Method::Laplace,
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simple => {
                write!(f, "simple shapes suit the data, and importance sampling suits them")
            }
            Self::Nuts => write!(f, "asked for"),
            Self::Laplace(check) => write!(f, "asked for ({check})"),
            Self::LaplacePassed(check) => {
                write!(f, "the Laplace approximation passed its importance check ({check})")
            }
            Self::LaplaceFailed(Some(check)) => {
                write!(f, "the Laplace approximation failed its importance check ({check})")
            }
            Self::LaplaceFailed(None) => {
                write!(f, "the Laplace approximation found no single peak")
            }
        }
    }
}
