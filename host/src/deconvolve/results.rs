//! Each unit's result under a fit.

use std::borrow::Cow;

use bayeslet_core::mixture::{self as device, FittedPopulation};
use rand::RngExt;
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::error::check_level;
use super::fit::Estimate;
use super::{Error, Fit, Posterior, Rank, Saved, ranks};
use crate::mixture::{self, Belief, Likelihoods, Population, Profile, Sketch, UnitSummary};

/// All that a fit says of one unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnitResult {
    /// The posterior of its true value.
    pub summary: UnitSummary,
    /// The probability that it lies above the threshold, if one was given.
    pub p_above: Option<f64>,
    /// Its place among all.
    pub rank: Rank,
}

/// One unit's answers, before it is ranked.
#[derive(Clone, Default)]
struct Answer {
    summary: UnitSummary,
    p_above: Option<f64>,
    first_draw: f64,
    more_draws: Box<[f64]>,
}

impl Fit {
    /// Each unit's mean, SD, central interval and local false sign rate.
    pub fn units(&self, level: f64) -> Result<Vec<UnitSummary>, Error> {
        Ok(self.answers(level, None, 0)?.into_iter().map(|answer| answer.summary).collect())
    }

    /// Each unit's summary, its rank, and its probability of lying `above` a value.
    pub fn results(&self, level: f64, above: Option<f64>) -> Result<Vec<UnitResult>, Error> {
        let answers =
            self.answers(level, above, ranks::draws_of_each(self.likelihoods().units()))?;
        let summaries: Vec<UnitSummary> = answers.iter().map(|answer| answer.summary).collect();
        let draws = answers
            .iter()
            .flat_map(|answer| [&answer.first_draw].into_iter().chain(&answer.more_draws));
        let ranks = ranks::of(&summaries, &draws.copied().collect::<Vec<_>>(), level);
        let result =
            |(&Answer { summary, p_above, .. }, rank)| UnitResult { summary, p_above, rank };
        Ok(answers.iter().zip(ranks).map(result).collect())
    }

    /// The log density of each unit's data, were it a new unit from [`predictive`](Self::predictive).
    /// It is 0 for a unit that says nothing.
    pub fn ln_densities(&self) -> Result<Vec<f64>, Error> {
        let population = self.predictive()?;
        let mut densities =
            self.likelihoods_under(&population)?.ln_densities(population.weights())?;
        if let Some(apart) = &self.units.apart {
            apart.silent.iter().for_each(|&unit| densities[unit] = 0.0);
            for &unit in &apart.far {
                let profile = Profile::new(&*apart.family, unit, population.bins());
                densities[unit] = profile.ln_density(population.weights()).max(f64::NEG_INFINITY);
            }
        }
        Ok(densities)
    }

    fn answers(&self, level: f64, above: Option<f64>, draws: usize) -> Result<Vec<Answer>, Error> {
        check_level(level)?;
        let (family, _) = self.likelihoods().origin().ok_or(mixture::Error::NeedsMeasurements)?;
        let (near_zero, tail) = (self.near_zero(), 0.5 * (1.0 - level));
        let answer = |unit: usize, belief: &dyn Belief| {
            let (mut summary, null) = belief.summary_and_null(level);
            let Sketch { centre, scale } = family.sketch(unit);
            if let Some([low, high]) = device::tiny_effects([centre, scale], near_zero, null, tail)
            {
                (summary.lower, summary.upper) = (summary.lower.min(low), summary.upper.max(high));
            }
            // Seeded by the unit, so that neither threads nor passes change its draws.
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(unit as u64);
            let mut draws = (0..draws).map(|_| belief.quantile(rng.random()));
            Answer {
                summary,
                p_above: above.map(|value| belief.split(value)[2]),
                first_draw: draws.next().unwrap_or_default(),
                more_draws: draws.collect(),
            }
        };
        let mut answers = match &self.estimate {
            Estimate::Posterior(posterior) => self.ask_posterior(posterior, &answer)?,
            Estimate::Saved(saved) => ask_saved(self.likelihoods(), saved, level, &answer)?,
            // The means are the NPMLE's own, and all else comes from its blurred form.
            Estimate::Npmle(..) => {
                let (saved, atoms) = (self.save()?, self.population().compact()?);
                let likelihoods = self.likelihoods();
                let means = likelihoods.ask_under(&atoms, |_, belief| belief.moments().0)?;
                let mut answers = ask_saved(likelihoods, &saved, level, &answer)?;
                for (Answer { summary, .. }, mean) in answers.iter_mut().zip(means) {
                    (summary.mean, summary.lower, summary.upper) =
                        (mean, summary.lower.min(mean), summary.upper.max(mean));
                }
                answers
            }
        };
        if let Some(apart) = &self.units.apart {
            let population = self.predictive()?;
            for &unit in apart.silent.iter().chain(&apart.far) {
                answers[unit] =
                    apart.ask(unit, &population, |belief| answer(unit, belief)).unwrap_or_default();
            }
        }
        Ok(answers)
    }

    /// A unit's bin probabilities are E[Lᵢₖ xₖ / (L x)ᵢ]. Where the denominator hardly varies over
    /// the draws, the mean weights give the same. Those relative variances sum to the fit's
    /// effective number of parameters, so however many units there are, few need every draw.
    fn ask_posterior(
        &self,
        posterior: &Posterior,
        question: &Question<'_, Answer>,
    ) -> Result<Vec<Answer>, Error> {
        let likelihoods = self.likelihoods();
        let sensitive = &posterior.sensitive;
        if 2 * sensitive.len() > likelihoods.units() {
            return Ok(likelihoods.ask_units(&self.populations(), question)?);
        }
        let mut answers = likelihoods.ask_units(self.population().weights(), question)?;
        if !sensitive.is_empty() {
            let few = likelihoods.choose(sensitive.clone())?;
            let again =
                few.ask_units(&self.populations(), |at, belief| question(sensitive[at], belief))?;
            sensitive.iter().zip(again).for_each(|(&unit, answer)| answers[unit] = answer);
        }
        Ok(answers)
    }

    /// The likelihoods on the bins of the [`predictive`](Self::predictive) population.
    pub(super) fn likelihoods_under(
        &self,
        population: &Population<'_>,
    ) -> Result<Cow<'_, Likelihoods>, Error> {
        Ok(match self.estimate {
            Estimate::Npmle(..) => Cow::Owned(self.likelihoods().on(population.bins().clone())?),
            _ => Cow::Borrowed(self.likelihoods()),
        })
    }
}

type Question<'a, T> = dyn Fn(usize, &dyn Belief) -> T + Sync + 'a;

/// An NPMLE cannot tell exact nulls from values near zero, and signs allow for that as on a device.
fn ask_saved(
    likelihoods: &Likelihoods,
    saved: &Saved,
    level: f64,
    question: &Question<'_, Answer>,
) -> Result<Vec<Answer>, Error> {
    let (family, _) = likelihoods.origin().ok_or(mixture::Error::NeedsMeasurements)?;
    let (near_zero, parts) =
        (saved.near_zero, saved.population().parts(FittedPopulation::MAX_PARTS));
    let answer = |unit: usize, belief: &dyn Belief| {
        let (mut answer, Sketch { centre, scale }) = (question(unit, belief), family.sketch(unit));
        if near_zero > 0.0 && saved.population().null_share().is_none() {
            // A normal that is as likely to lie this far from zero stands for heavier tails.
            let fall = family.ln_at(unit, centre) - family.ln_at(unit, 0.0);
            let scale = (centre.abs() / (2.0 * fall).sqrt()).max(scale).min(centre.abs() + scale);
            let rate =
                device::Population { parts: &parts, near_zero }.false_sign_rate(centre, scale);
            let UnitSummary { lower, upper, lfsr, .. } = &mut answer.summary;
            *lfsr = rate.unwrap_or(*lfsr);
            if *lfsr > 0.5 * (1.0 - level) {
                (*lower, *upper) = (lower.min(0.0), upper.max(0.0));
            }
        }
        answer
    };
    Ok(likelihoods.ask_under(saved.population(), answer)?)
}
