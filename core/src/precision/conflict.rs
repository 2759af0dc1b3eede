//! Whether the data contradict the priors.

use super::float::exp;
use super::grid::Search;
use super::prior::LogPrior;
use super::terms::Terms;
use super::{Assessment, Data, Error, Limit, Model, Posterior, Prior, Value};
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
        let apart = |prior: (f32, f32), lower: f32, upper: f32| upper < prior.0 || lower > prior.1;
        let mut conflict = Conflict::default();
        // Data that cannot bound sigma alone cannot contradict its prior, but with it they can mu's.
        let mut alone = Model::new().posterior(data);
        match (&alone, central_interval(&self.sigma)?) {
            (Ok(alone), Some(prior)) => {
                let sigma = alone.sigma(LEVEL)?;
                conflict.sigma = apart(prior, sigma.lower, sigma.upper);
            }
            (Ok(_), None) => {}
            (Err(_), _) => alone = Model::new().with_sigma(self.sigma).posterior(data),
        }
        if matches!(self.mu, Prior::Reference) {
            return alone.map(|_| conflict);
        }
        let alone = alone?.into_whole()?;
        let offset = |mu: Value| mu.minus(alone.terms().setting().axes.frame.anchor());
        let prior = if let Prior::Normal { mean, sd } = self.mu {
            let reach = -sd * normal::quantile(TAIL);
            Some((offset(mean) - reach, offset(mean) + reach))
        } else {
            central_interval(&self.mu)?
                .map(|(lower, upper)| (offset(lower.into()), offset(upper.into())))
        };
        let mu = alone.joint().mu_offset(LEVEL)?;
        conflict.mu = prior.is_some_and(|prior| apart(prior, mu.lower, mu.upper));
        Ok(conflict)
    }
}

impl<T: Terms> Posterior<T> {
    /// The data's own assessment, if they put sigma above all that its prior allows.
    #[inline(never)]
    pub(super) fn assess_against_prior(&self, limit: Limit, level: f32) -> Option<Assessment> {
        let (terms, prior) = self.terms().without_prior();
        let highest = (!prior.is_reference()).then(|| ln_central_interval(&prior).1)?;
        let alone = Self::fit(terms);
        let alone = alone.as_ref().ok().filter(|alone| alone.curve().quantile(TAIL) > highest)?;
        alone.assess_as_it_stands(limit, level).ok()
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
