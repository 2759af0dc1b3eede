//! Estimates with standard errors, as a source of likelihood rows.

use super::bins::Placed;
use super::{Bins, Error, Group, Likelihood, gaussian};
use crate::math::Real;
use crate::math::slices::at;

/// Estimates with normal errors of known size, and the bins of their population.
///
/// A unit's likelihood is averaged over each bin. It is computed when needed, and never stored.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Measurements<'a, F = f32> {
    source: Source<'a, F>,
    weights: Option<&'a [F]>,
    bins: Bins<F>,
    /// What is added to each squared standard error, in squared bins.
    widening: F,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Source<'a, F> {
    Columns { estimates: &'a [F], standard_errors: &'a [F] },
    Groups(&'a [Group<F>]),
}

impl<'a, F: Real> Measurements<'a, F> {
    /// One standard error for each estimate. Their values are checked when the solver starts.
    pub fn new(estimates: &'a [F], standard_errors: &'a [F], bins: Bins<F>) -> Result<Self, Error> {
        if estimates.len() != standard_errors.len() {
            return Err(Error::Length);
        }
        let source = Source::Columns { estimates, standard_errors };
        Ok(Self { source, weights: None, bins, widening: F::ZERO })
    }

    pub(super) fn of_groups(groups: &'a [Group<F>], bins: Bins<F>) -> Self {
        Self { source: Source::Groups(groups), weights: None, bins, widening: F::ZERO }
    }

    /// Adds a normal error of this SD to every unit.
    pub(super) fn widened_by(self, sd: F) -> Self {
        Self { widening: sd / self.bins.width() * (sd / self.bins.width()), ..self }
    }

    /// Counts each unit `weights[unit]` times.
    pub fn with_weights(self, weights: &'a [F]) -> Result<Self, Error> {
        if weights.len() != self.units() {
            return Err(Error::Length);
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// The bins.
    pub fn bins(&self) -> Bins<F> {
        self.bins
    }

    /// Whether the units are groups already.
    pub(super) fn is_grouped(&self) -> bool {
        matches!(self.source, Source::Groups(_))
    }

    /// A unit's estimate and standard error, as they were given.
    #[inline]
    fn given(&self, unit: usize) -> (F, F) {
        match self.source {
            Source::Columns { estimates, standard_errors } => {
                (at(estimates, unit), at(standard_errors, unit))
            }
            Source::Groups(groups) => {
                groups.get(unit).map_or((F::ZERO, F::ZERO), |group| (group.estimate, group.se))
            }
        }
    }

    /// Each unit's weight, estimate and standard error, as they were given.
    pub(super) fn each(&self) -> impl Iterator<Item = [F; 3]> + Clone {
        (0..self.units()).map(|unit| {
            let (estimate, se) = self.given(unit);
            [self.weight(unit), estimate, se]
        })
    }

    pub(super) fn check(&self, unit: usize) -> Result<(), Error> {
        let (estimate, se) = self.given(unit);
        self.bins.place_checked(unit, estimate, se).map(drop)
    }

    #[inline]
    pub(super) fn placed(&self, unit: usize) -> Placed<F> {
        let (estimate, se) = self.given(unit);
        let mut placed = self.bins.place(estimate, se);
        if self.widening > F::ZERO {
            placed.se = (placed.se * placed.se + self.widening).sqrt();
        }
        placed
    }
}

impl<F: Real> Likelihood<F> for Measurements<'_, F> {
    fn units(&self) -> usize {
        match self.source {
            Source::Columns { estimates, .. } => estimates.len(),
            Source::Groups(groups) => groups.len(),
        }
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
        match (self.weights, self.source) {
            (Some(weights), _) => at(weights, unit),
            (None, Source::Groups(groups)) => {
                groups.get(unit).map_or(F::ZERO, |group| group.weight)
            }
            (None, Source::Columns { .. }) => F::ONE,
        }
    }

    fn as_measurements(&self) -> Option<&Measurements<'_, F>> {
        Some(self)
    }
}
