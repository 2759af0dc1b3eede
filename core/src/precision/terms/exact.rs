//! Readings whose sufficient statistics say everything, so that each row has a closed form.

use super::gaussian::{NormalPrior, Scatter};
use super::{Axes, MuRole, Setting, Terms};
use crate::math::Real;
use crate::precision::conditional::Normal;
use crate::precision::data::{Frame, Readings, Specimens};
use crate::precision::error::in_range;
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Prior};

/// The terms of [`Readings`] and of [`Specimens`].
#[derive(Clone, Copy, Debug)]
pub struct Exact<'a> {
    setting: Setting,
    scatter: Scatter,
    per_count: f32,
    mu_prior: NormalPrior,
    sigma_prior: LogPrior<'a>,
}

impl<'a> Exact<'a> {
    pub(in crate::precision) fn of_readings(
        model: &Model<'a>,
        readings: &Readings,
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
        let degrees_of_freedom = (count - 1) as f32;
        Ok(Self {
            setting: Setting { axes, count, degrees_of_freedom, mu: mu_prior.role() },
            scatter: Scatter { degrees_of_freedom, variance: 1.0, blur: 0.0 },
            per_count: 1.0 / count as f32,
            mu_prior,
            sigma_prior: model.sigma.on_log_axis(unit, 0.0)?,
        })
    }

    pub(in crate::precision) fn of_specimens(
        model: &Model<'a>,
        specimens: &Specimens,
    ) -> Result<Self, Error> {
        if !matches!(model.mu, Prior::Reference) {
            return Err(Error::NoCommonMean);
        }
        let (scatter, unit) = Scatter::within(specimens)?;
        let axes = Axes { frame: Frame::new(specimens.scale), centre: 0.0, unit };
        let (count, degrees_of_freedom) = (specimens.count(), scatter.degrees_of_freedom);
        Ok(Self {
            setting: Setting { axes, count, degrees_of_freedom, mu: MuRole::Absent },
            scatter,
            per_count: 1.0,
            mu_prior: NormalPrior::FLAT,
            sigma_prior: model.sigma.on_log_axis(unit, scatter.blur)?,
        })
    }
}

impl Terms for Exact<'_> {
    type Conditional = Normal;

    #[inline]
    fn ln_marginal(&self, t: f32) -> f32 {
        let sigma = t.exp();
        let total = sigma * sigma + self.scatter.blur;
        self.scatter.ln_likelihood(total)
            + self.mu_prior.ln_evidence(0.0, total * self.per_count)
            + self.sigma_prior.ln_density(t, sigma)
    }

    #[inline]
    fn mu_given(&self, _: f32, sigma: f32) -> Normal {
        let (mean, variance) = self.mu_prior.update(0.0, sigma * sigma * self.per_count);
        Normal::new(mean, variance, sigma)
    }

    fn landmarks(&self) -> [f32; 3] {
        [0.0, self.sigma_prior.mode, self.mu_prior.conflict()]
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }
}
