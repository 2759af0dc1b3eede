//! Readings whose sufficient statistics say everything, so that each row has a closed form.

use super::gaussian::{NormalPrior, Scatter};
use super::{Axes, Setting, Terms};
use crate::precision::conditional::Normal;
use crate::precision::data::Plain;
use crate::precision::error::in_range;
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Worth};

/// The terms of [`Readings`](crate::precision::Readings) and of [`Plain`].
#[derive(Clone, Copy, Debug)]
pub struct Exact<'a> {
    setting: Setting,
    scatter: Scatter,
    per_count: f32,
    mu_prior: NormalPrior,
    sigma_prior: LogPrior<'a>,
}

impl<'a> Exact<'a> {
    pub(in crate::precision) fn new(
        model: &Model<'a>,
        readings: &Plain,
        worth: Worth,
    ) -> Result<Self, Error> {
        let (count, sd) = (readings.count(), in_range(readings.moments.sd())?);
        let unit = match count {
            0 => return Err(Error::TooFewReadings),
            1 => model.sigma.typical()?.ok_or(Error::TooFewReadings)?,
            _ if sd > 0.0 => sd,
            _ => return Err(Error::IdenticalReadings),
        };
        let axes = Axes { frame: readings.frame, centre: readings.moments.mean(), unit };
        let mu_prior = NormalPrior::new(&model.mu, &axes)?;
        let degrees_of_freedom = worth.degrees_of_freedom;
        Ok(Self {
            setting: Setting {
                axes,
                count,
                degrees_of_freedom,
                mu_is_proper: mu_prior.is_proper(),
            },
            scatter: Scatter { degrees_of_freedom, variance: 1.0, blur: 0.0 },
            per_count: 1.0 / worth.readings,
            mu_prior,
            sigma_prior: model.sigma.on_log_axis(unit, 0.0)?,
        })
    }
}

impl Terms for Exact<'_> {
    type Conditional = Normal;
    type Marginal = ();

    #[inline]
    fn mu_follows_sigma(&self) -> bool {
        false
    }

    #[inline]
    fn ln_marginal(&self, t: f32, sigma: f32) -> f32 {
        let variance = sigma * sigma;
        // The short form spares a logarithm, and its rounding errors grow with the count.
        let scatter = if self.scatter.degrees_of_freedom < 1000.0 {
            -self.scatter.degrees_of_freedom * (t + 0.5 / variance - 0.5)
        } else {
            self.scatter.ln_likelihood(variance)
        };
        scatter
            + self.mu_prior.ln_evidence(0.0, variance * self.per_count)
            + self.sigma_prior.ln_density(t, sigma)
    }

    #[inline]
    fn mu_given(&self, _: f32, sigma: f32) -> Normal {
        let (mean, variance) = self.mu_prior.update(0.0, sigma * sigma * self.per_count);
        Normal::new(mean, variance)
    }

    fn landmarks(&self) -> [f32; 3] {
        self.sigma_prior.landmarks(0.0, self.mu_prior.conflict())
    }

    fn without_prior(&self) -> (Self, LogPrior<'_>) {
        (Self { sigma_prior: self.sigma_prior.forgotten(), ..*self }, self.sigma_prior)
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }
}
