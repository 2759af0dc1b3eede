//! Estimates with standard errors, as a source of likelihood rows.

use super::bins::Placed;
use super::{Bins, Error, Likelihood, gaussian};
use crate::math::Real;
use crate::math::slices::at;

/// Estimates with normal errors of known size, and the bins of their population.
///
/// A unit's likelihood is averaged over each bin. It is computed when needed, and never stored.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Measurements<'a, F = f32> {
    estimates: &'a [F],
    standard_errors: &'a [F],
    weights: Option<&'a [F]>,
    bins: Bins<F>,
}

impl<'a, F: Real> Measurements<'a, F> {
    /// One standard error for each estimate. Their values are checked when the solver starts.
    pub fn new(estimates: &'a [F], standard_errors: &'a [F], bins: Bins<F>) -> Result<Self, Error> {
        if estimates.len() != standard_errors.len() {
            return Err(Error::Length);
        }
        Ok(Self { estimates, standard_errors, weights: None, bins })
    }

    /// Counts each unit `weights[unit]` times.
    pub fn with_weights(self, weights: &'a [F]) -> Result<Self, Error> {
        if weights.len() != self.estimates.len() {
            return Err(Error::Length);
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// The bins.
    pub fn bins(&self) -> Bins<F> {
        self.bins
    }

    pub(super) fn check(&self, unit: usize) -> Result<(), Error> {
        let (estimate, se) = (at(self.estimates, unit), at(self.standard_errors, unit));
        self.bins.place_checked(unit, estimate, se).map(drop)
    }

    pub(super) fn placed(&self, unit: usize) -> Placed<F> {
        self.bins.place(at(self.estimates, unit), at(self.standard_errors, unit))
    }
}

impl<F: Real> Likelihood<F> for Measurements<'_, F> {
    fn units(&self) -> usize {
        self.estimates.len()
    }

    fn columns(&self) -> usize {
        self.bins.count()
    }

    /// Good to about one part in 10⁵, whatever the float.
    fn fill(&self, unit: usize, row: &mut [F]) -> F {
        row.fill(F::ZERO);
        gaussian::fill(self.placed(unit), row).ln_scale - self.bins.width().ln()
    }

    fn weight(&self, unit: usize) -> F {
        self.weights.map_or(F::ONE, |weights| at(weights, unit))
    }

    fn as_measurements(&self) -> Option<&Measurements<'_, F>> {
        Some(self)
    }
}
