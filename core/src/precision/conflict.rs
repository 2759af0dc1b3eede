//! Whether the data contradict the priors.

use super::float::exp;
use super::grid::Search;
use super::prior::LogPrior;
use super::terms::Terms;
use super::{Assessment, Data, Error, Limit, Model, Posterior, Prior, Summary, Value};
use crate::math::normal;

/// Each prior's central interval is set beside that of the data alone, at this level. Data that do
/// come from the priors miss either at most 2% of the time.
const LEVEL: f32 = 0.98;
const TAIL: f32 = 0.5 - 0.5 * LEVEL;

/// Which priors the data contradict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Conflict {
    /// The data put mu where its prior does not.
    pub mu: bool,
    /// The data put sigma where its prior does not.
    pub sigma: bool,
}

impl<'a> Model<'a> {
    /// Whether the 98% intervals of a prior and of the data alone fail to overlap.
    pub fn conflict<D: Data>(&self, data: &'a D) -> Result<Conflict, Error> {
        let mut of_sigma = central_interval(&self.sigma)?;
        let mut alone = Model::new();
        loop {
            match &alone.posterior(data) {
                Ok(posterior) => return self.conflict_with(posterior, of_sigma),
                // Data that cannot bound sigma alone cannot contradict its prior, but with it they can mu's.
                Err(_) if of_sigma.take().is_some() => alone.sigma = self.sigma,
                Err(error) => return Err(*error),
            }
        }
    }

    #[inline(never)]
    fn conflict_with(
        &self,
        alone: &Posterior<impl Terms>,
        of_sigma: Option<(f32, f32)>,
    ) -> Result<Conflict, Error> {
        let apart =
            |(lower, upper): (f32, f32), data: Summary| data.upper < lower || data.lower > upper;
        let mut conflict = Conflict::default();
        if let Some(prior) = of_sigma {
            conflict.sigma = apart(prior, alone.sigma(LEVEL)?);
        }
        let offset = |mu: Value| mu.minus(alone.terms().setting().axes.frame.anchor());
        let of_mu = if let Prior::Normal { mean, sd } = self.mu {
            let reach = -sd * normal::quantile(TAIL);
            Some((offset(mean) - reach, offset(mean) + reach))
        } else {
            central_interval(&self.mu)?
                .map(|(lower, upper)| (offset(lower.into()), offset(upper.into())))
        };
        if let Some(prior) = of_mu {
            conflict.mu = apart(prior, alone.with_whole_joint(|joint| joint.mu_offset(LEVEL))?);
        }
        Ok(conflict)
    }
}

impl<T: Terms> Posterior<T> {
    /// The data's own assessment, if they put sigma above all that its prior allows.
    #[inline(never)]
    pub(super) fn assess_against_prior(&self, limit: Limit, level: f32) -> Option<Assessment> {
        let (terms, prior) = self.terms().without_prior();
        let highest = (!prior.is_reference()).then(|| ln_central_interval(&prior).1)?;
        Self::with_fit(terms, |alone| {
            let is_above = alone.curve().quantile(TAIL) > highest;
            is_above.then(|| alone.assess_as_it_stands(limit, level)).transpose()
        })
        .ok()?
    }
}

/// The central interval of a proper prior on a positive quantity.
fn central_interval(prior: &Prior) -> Result<Option<(f32, f32)>, Error> {
    let Some(unit) = prior.typical()? else { return Ok(None) };
    let (lower, upper) = ln_central_interval(&prior.on_log_axis(unit, 0.0)?);
    Ok(Some((unit * exp(lower), unit * exp(upper))))
}

fn ln_central_interval(prior: &LogPrior) -> (f32, f32) {
    let (ln_density, landmarks) = (|t: f32| prior.ln_density(t, exp(t)), &[prior.mode]);
    Search { density: &ln_density, landmarks, spread: 0.5, grain: f32::INFINITY }
        .fit(|curve| (curve.quantile(TAIL), curve.quantile(1.0 - TAIL)))
}
