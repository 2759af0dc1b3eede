//! Estimates as they come: with known or estimated standard errors, or as raw replicates.

use std::sync::Arc;

use super::{Error, Saved, sigmas};
use crate::mcmc::Sampling;
use crate::mixture::{self, ChiSquare, Family, Logged, Normal, Replicates, Student};

/// Each unit's estimate, and what is known of its error.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimates {
    units: Vec<Replicates>,
    is_logged: bool,
}

impl Estimates {
    /// Estimates with standard errors. An infinite one says nothing of its unit.
    pub fn new(estimates: &[f64], standard_errors: &[f64]) -> Result<Self, Error> {
        mixture::check_length("standard errors", estimates.len(), standard_errors.len())?;
        let unit = |(&mean, &sd)| Replicates { mean, sd, degrees: f64::INFINITY, readings: 1.0 };
        Ok(Self {
            units: estimates.iter().zip(standard_errors).map(unit).collect(),
            is_logged: false,
        })
    }

    /// Says that each standard error was estimated, on these degrees of freedom.
    pub fn with_degrees(mut self, degrees: &[f64]) -> Result<Self, Error> {
        mixture::check_length("degrees of freedom", self.units.len(), degrees.len())?;
        self.units.iter_mut().zip(degrees).for_each(|(unit, &degrees)| unit.degrees = degrees);
        Ok(self)
    }

    /// Takes the errors as in proportion to the values: an estimate's logarithm is normal, with a
    /// standard error of se / estimate. Results stay in the estimates' own unit.
    pub fn logged(mut self) -> Result<Self, Error> {
        for (row, unit) in self.units.iter_mut().enumerate().filter(|_| !self.is_logged) {
            let mean = if unit.sd == f64::INFINITY && unit.mean <= 0.0 { 1.0 } else { unit.mean };
            (unit.mean, unit.sd) = (logarithm(row, mean)?, unit.sd / mean);
        }
        Ok(Self { is_logged: true, ..self })
    }

    /// The mean and SD of each unit's readings, or of their logarithms. Each reading comes with the
    /// number of its unit, from 0, and every unit up to the last needs one.
    pub fn of_replicates(
        readings: impl IntoIterator<Item = (usize, f64)>,
        is_logged: bool,
    ) -> Result<Self, Error> {
        let mut units = Vec::new();
        for (unit, value) in readings {
            let value = if is_logged { logarithm(unit, value)? } else { value };
            if unit >= units.len() {
                units.resize(
                    unit + 1,
                    Replicates { mean: 0.0, sd: 0.0, degrees: 0.0, readings: 0.0 },
                );
            }
            // Welford's update, with the sum of squares in the place of the SD.
            let Replicates { mean, sd: squares, readings, .. } = &mut units[unit];
            let offset = value - *mean;
            *readings += 1.0;
            *mean += offset / *readings;
            *squares += offset * (value - *mean);
        }
        for unit in &mut units {
            unit.degrees = unit.readings - 1.0;
            unit.sd = (unit.sd / unit.degrees.max(1.0)).sqrt();
        }
        Ok(Self { units, is_logged })
    }

    /// Each unit's mean and scatter, which are of the logarithms if those were asked for.
    pub fn units(&self) -> &[Replicates] {
        &self.units
    }

    /// Their likelihoods. Estimated standard errors are first given a population of their own.
    pub fn family(&self, sampling: &Sampling) -> Result<Arc<dyn Family>, Error> {
        self.family_with(|| {
            let uncertain =
                self.units.iter().filter(|unit| unit.needs_sigmas() && unit.degrees > 0.0);
            sigmas::learn(
                &ChiSquare::all(uncertain.map(|unit| [unit.degrees, unit.sd, 0.0]))?,
                sampling,
            )
        })
    }

    /// As [`family`](Self::family), but with the saved population of sigmas if there is one.
    pub fn family_under(
        &self,
        saved: &Saved,
        sampling: &Sampling,
    ) -> Result<Arc<dyn Family>, Error> {
        match saved.sigmas(self.units.iter().any(Replicates::is_of_readings)) {
            Some(sigmas) => self.family_with(|| Ok(sigmas.clone())),
            None => self.family(sampling),
        }
    }

    fn family_with(
        &self,
        sigmas: impl FnOnce() -> Result<mixture::Population<'static>, Error>,
    ) -> Result<Arc<dyn Family>, Error> {
        let family: Arc<dyn Family> = if self.units.iter().any(Replicates::needs_sigmas) {
            self.units.iter().enumerate().try_for_each(|(row, unit)| unit.check(row))?;
            Arc::new(Student::new(&self.units, sigmas()?)?)
        } else {
            let each = self.units.iter().map(|unit| (unit.mean, unit.sd / unit.readings.sqrt()));
            let (estimates, standard_errors): (Vec<f64>, Vec<f64>) = each.unzip();
            Arc::new(Normal::new(&estimates, &standard_errors)?)
        };
        Ok(if self.is_logged { Arc::new(Logged(family)) } else { family })
    }
}

fn logarithm(row: usize, value: f64) -> Result<f64, mixture::Error> {
    let problem = "the log scale needs values above zero";
    if value > 0.0 { Ok(value.ln()) } else { Err(mixture::Error::Unit { row, problem }) }
}
