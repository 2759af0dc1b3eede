//! The priors, and the way from a running summary to its posterior.

use super::data::{Cell, Tally};
use super::terms::{Exact, Inexact, Nested, Pooled, Terms};
use super::{Error, Intervals, Plain, Posterior, Prior, Readings, Runs, Specimens, Worth};

/// The priors. One model can serve many channels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Model<'a> {
    /// The prior of mu. [`Intervals`] take any; [`Readings`] and [`Runs`] a flat or normal one.
    pub mu: Prior<'a>,
    /// The prior of sigma.
    pub sigma: Prior<'a>,
}

impl<'a> Model<'a> {
    /// The default priors, which need no set-up and two readings.
    pub const fn new() -> Self {
        Self { mu: Prior::Reference, sigma: Prior::Reference }
    }

    /// Sets the prior of mu.
    pub const fn with_mu(self, mu: Prior<'a>) -> Self {
        Self { mu, ..self }
    }

    /// Sets the prior of sigma.
    pub const fn with_sigma(self, sigma: Prior<'a>) -> Self {
        Self { sigma, ..self }
    }

    /// The posterior, on a grid that places itself.
    #[inline]
    pub fn posterior<D: Data>(&self, data: &'a D) -> Result<Posterior<D::Terms<'a>>, Error> {
        data.posterior(self)
    }
}

impl<'a> Model<'a> {
    /// The posterior of the within-laboratory SD of runs: that which `within_lab` of their posterior gives,
    /// without the cost of the repeatability's.
    #[inline]
    pub fn within_lab<const SIZES: usize>(
        &self,
        runs: &'a Runs<SIZES>,
    ) -> Result<Posterior<Nested<'a>>, Error> {
        Nested::total(self, runs.frame, &runs.within().within, &runs.sizes)
    }
}

/// A running summary: [`Readings`], [`Intervals`], [`Specimens`], [`Runs`], or a
/// [`Series`](super::Series), which chooses among them.
///
/// Each brings its own likelihood terms, so firmware links only those that it uses.
pub trait Data {
    /// The likelihood terms.
    type Terms<'a>: Terms
    where
        Self: 'a;

    #[doc(hidden)]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<Self::Terms<'a>>, Error>;
}

impl Data for Readings {
    type Terms<'a> = Exact<'a>;

    #[inline]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<Exact<'a>>, Error> {
        posterior_of_worth(model, self.plain(), self.worth())
    }
}

impl Data for Plain {
    type Terms<'a> = Exact<'a>;

    #[inline]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<Exact<'a>>, Error> {
        posterior_of_worth(model, self, Worth::independent(self.count()))
    }
}

#[inline(never)]
pub(super) fn posterior_of_worth<'a>(
    model: &Model<'a>,
    readings: &Plain,
    worth: Worth,
) -> Result<Posterior<Exact<'a>>, Error> {
    Posterior::fit(Exact::new(model, readings, worth)?)
}

impl<const PATTERNS: usize> Data for Specimens<PATTERNS> {
    type Terms<'a> = Pooled<'a>;

    #[inline]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<Pooled<'a>>, Error> {
        Pooled::posterior(model, &self.within, self.patterns.seen())
    }
}

impl<const SIZES: usize> Data for Runs<SIZES> {
    type Terms<'a> = Nested<'a>;

    #[inline]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<Nested<'a>>, Error> {
        Nested::posterior(model, self.frame, &self.within().within, &self.sizes)
    }
}

impl<const N: usize> Data for Intervals<N> {
    type Terms<'a> = Inexact<'a>;

    #[inline]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<Inexact<'a>>, Error> {
        posterior_of_cells(model, &self.tally, &self.cells, self.worth())
    }
}

#[inline(never)]
pub(super) fn posterior_of_cells<'a>(
    model: &Model<'a>,
    tally: &Tally,
    cells: &'a [Cell],
    worth: Worth,
) -> Result<Posterior<Inexact<'a>>, Error> {
    // Cells are pooled if they are narrow beside the scatter. A prior can put sigma well below that.
    let mut terms = Inexact::new(model, tally, cells, worth, 1.0)?;
    if terms.pools_cells() && !matches!(model.sigma, Prior::Reference) {
        let sigma = median_sigma(terms)?;
        if sigma < 0.7 {
            terms = Inexact::new(model, tally, cells, worth, sigma)?;
        }
    }
    Posterior::fit(terms)
}

#[inline(never)]
fn median_sigma(terms: Inexact) -> Result<f32, Error> {
    Posterior::with_fit(terms, |posterior| Ok(posterior.standardised_median()))
}
