//! The posterior of the population's weights, by Laplace or by NUTS.

use std::fmt;

use rayon::prelude::*;

use super::dirichlet::Dirichlet;
use super::error::check_level;
use super::exact::Probe;
use super::gp::{GaussianProcess, Layout, Start};
use super::laplace::{Check, Laplace};
use super::rows::Rows;
use super::{Error, Method, Options, Prior, Shape, clusters, exact, quadrature, shapes, vector};
use crate::Summary;
use crate::mcmc::{self, Diagnostics, Draws, LogDensity, Progress, Run};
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
}

/// A prior times the likelihood. It records the bins' weights, and then any quantities of its own.
pub(super) trait Model: LogDensity {
    /// The trace of minus the prior's Hessian in log-ratio coordinates, at these weights.
    fn prior_information(&self, weights: &[f64], draws: &Draws) -> f64;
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
        }
    }

    /// The draws of every column of the likelihoods.
    pub(super) fn all_draws(&self) -> &Draws {
        self.with_null.as_ref().unwrap_or(&self.draws)
    }

    pub(super) fn converged(&self) -> bool {
        match self.route {
            Route::Laplace(check) | Route::LaplacePassed(check) => check.passed(),
            Route::Nuts | Route::Smooth | Route::LaplaceFailed(_) | Route::Simple => {
                self.diagnostics.converged()
            }
        }
    }

    /// Fits with similar units merged, and again with fewer merged until that does no harm.
    pub(super) fn find(
        likelihoods: &Likelihoods,
        prior: Prior,
        options: &Options,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Self, Error> {
        let axis = likelihoods.axis();
        let bins = axis.plain().count();
        if bins > Self::MAX_BINS {
            return Err(Error::TooManyBins(bins));
        }
        options.sampling.check(bins)?;
        let mut fineness = 1.0;
        loop {
            let merged = match likelihoods.measurements() {
                Some(_) => quadrature::merge(likelihoods, fineness)?,
                None => clusters::merge(likelihoods, fineness)?,
            };
            let is_merged = merged.is_some();
            let rows = merged.map_or_else(|| Rows::of(likelihoods), Ok)?;
            let mut posterior = match (prior, likelihoods.origin()) {
                (Prior::Auto, Some((family, _))) if bins > 1 => {
                    let outline = Outline::of(likelihoods.sketches());
                    shapes::posterior(&rows, (&axis, family.link()), outline, options, progress)
                }
                (Prior::GaussianProcess, _) if bins > 1 => {
                    let start = Start::find(&rows, Layout::level(rows.columns()));
                    let model = GaussianProcess::from(start, &options.sampling)?;
                    Self::draw(&model, &rows, prior, options, progress)
                }
                // One bin has no shape.
                (Prior::Auto | Prior::GaussianProcess, _) => {
                    Self::draw(&Dirichlet::new(&rows, 1.0), &rows, prior, options, progress)
                }
                (Prior::Dirichlet(alpha), _) => {
                    Self::draw(&Dirichlet::new(&rows, alpha), &rows, prior, options, progress)
                }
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

    pub(super) fn draw(
        model: &impl Model,
        rows: &Rows,
        prior: Prior,
        options: &Options,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Self, Error> {
        let Options { method, sampling, .. } = options;
        let laplace = (*method != Method::Nuts).then(|| Laplace::fit(model, sampling)).flatten();
        let nuts = || mcmc::sample(model, sampling, progress);
        let (route, Run { draws, diagnostics, gradients }) = match (method, laplace) {
            (Method::Nuts, _) => (Route::Nuts, nuts()?),
            (Method::Laplace, None) => return Err(Error::NoPeak),
            (Method::Laplace, Some(laplace)) => (Route::Laplace(laplace.check), laplace.resample()),
            (_, Some(laplace)) if laplace.check.passed() => {
                (Route::LaplacePassed(laplace.check), laplace.resample())
            }
            (_, laplace) => (Route::LaplaceFailed(laplace.map(|laplace| laplace.check)), nuts()?),
        };

        let mut typical = draws.means(|weight| weight.max(f64::MIN_POSITIVE).ln());
        typical.truncate(rows.columns());
        vector::softmax(&mut typical);
        let ratio = model.prior_information(&typical, &draws) / rows.information(&typical);
        Ok(Self {
            prior_information_ratio: (ratio > 0.0 && ratio.is_finite()).then_some(ratio),
            gradients,
            ..Self::new(prior, draws.narrowed(rows.columns()), diagnostics, route)
        })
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
    /// NUTS for the default prior's smooth shape.
    Smooth,
    /// Only the default prior's simple shapes have draws.
    Simple,
}

impl Route {
    pub fn method(self) -> Method {
        match self {
            Self::Nuts | Self::Smooth | Self::LaplaceFailed(_) => Method::Nuts,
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
            Self::Smooth => write!(f, "the smooth shape may suit the data, and it needs NUTS"),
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
