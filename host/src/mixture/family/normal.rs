//! Estimates with known standard errors.

use bayeslet_core::math::normal;

use super::{Family, Sketch};
use crate::mixture::Error;
use crate::mixture::likelihoods::check_length;

/// Each estimate is normal around its unit's true value.
#[derive(Clone, Debug, PartialEq)]
pub struct Normal(Vec<Sketch>);

impl Normal {
    /// An infinite standard error says nothing of its unit.
    pub fn new(estimates: &[f64], standard_errors: &[f64]) -> Result<Self, Error> {
        check_length("standard errors", estimates.len(), standard_errors.len())?;
        let unit = |(row, (&centre, &scale)): (usize, (&f64, &f64))| match (
            centre.is_finite(),
            scale > 0.0,
        ) {
            (false, _) => Err(Error::Estimate { row, value: centre }),
            (_, false) => Err(Error::StandardError { row, value: scale }),
            _ => Ok(Sketch { centre, scale }),
        };
        estimates
            .iter()
            .zip(standard_errors)
            .enumerate()
            .map(unit)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl Sketch {
    pub(super) fn ln_at(self, value: f64) -> f64 {
        normal::ln_pdf((value - self.centre) / self.scale) - self.scale.ln()
    }

    pub(super) fn window(self, fall: f64) -> (f64, f64) {
        let reach = self.scale * (2.0 * fall).sqrt();
        (self.centre - reach, self.centre + reach)
    }
}

impl Family for Normal {
    fn describe(&self) -> String {
        "each estimate is normal around its unit's true value, with its standard error".into()
    }

    fn units(&self) -> usize {
        self.0.len()
    }

    fn ln_at(&self, unit: usize, value: f64) -> f64 {
        self.0[unit].ln_at(value)
    }

    fn sketch(&self, unit: usize) -> Sketch {
        self.0[unit]
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        self.0[unit].window(fall)
    }

    fn is_normal(&self) -> bool {
        true
    }
}
