//! The questions that a posterior answers, for any kind of summary.

use crate::memory::{State, given, output};
use crate::model::{BayesletLimit, BayesletModel};
use crate::results::{
    BayesletAssessment, BayesletConflict, BayesletDraw, BayesletOffsets, BayesletRange,
    BayesletReport, BayesletSummary,
};
use crate::status::{BayesletStatus, Result};
use bayeslet_core::precision::{Data, Posterior, Terms};
use rand_xoshiro::Xoshiro128PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

/// Fits the posterior, and writes the answer to `question` to `out`.
#[inline(always)]
pub fn ask<'a, S: State<Value: Data + 'a>, T>(
    summary: Option<&'a S>,
    model: Option<&'a BayesletModel>,
    out: Option<&mut T>,
    question: impl FnOnce(&Posterior<<S::Value as Data>::Terms<'a>>) -> Result<T>,
) -> BayesletStatus {
    output(out, || match &given(model)?.to_core()?.posterior(S::get(summary)?) {
        // By reference, since a copy of the posterior would double its stack.
        Ok(posterior) => question(posterior),
        Err(error) => Err((*error).into()),
    })
}

pub fn sigma(posterior: &Posterior<impl Terms>, level: f32) -> Result<BayesletSummary> {
    Ok(posterior.sigma(level)?.into())
}

pub fn cv(posterior: &Posterior<impl Terms>, level: f32) -> Result<BayesletSummary> {
    Ok(posterior.with_joint(|joint| joint.cv(level))?.into())
}

pub fn report(posterior: &Posterior<impl Terms>, level: f32) -> Result<BayesletReport> {
    Ok(BayesletReport::new(&posterior.report(level)?, level))
}

pub fn offsets(posterior: &Posterior<impl Terms>, level: f32) -> Result<BayesletOffsets> {
    posterior.with_joint(|joint| {
        let (mu, next) = (joint.mu_offset(level)?.into(), joint.next_offset(level)?.into());
        Ok(BayesletOffsets { origin: posterior.origin().into(), mu, next })
    })
}

pub fn assess(
    posterior: &Posterior<impl Terms>,
    limit: BayesletLimit,
    level: f32,
) -> Result<BayesletAssessment> {
    Ok(posterior.assess(limit.try_into()?, level)?.into())
}

pub fn tolerance(
    posterior: &Posterior<impl Terms>,
    share: f32,
    probability: f32,
) -> Result<BayesletRange> {
    let (low, high) = posterior.with_joint(|joint| joint.tolerance_range(share, probability))?;
    Ok(BayesletRange { low: low.into(), high: high.into() })
}

pub fn draws(
    posterior: &Posterior<impl Terms>,
    seed: u32,
    out: Result<&mut [BayesletDraw]>,
) -> Result {
    let mut rng = Xoshiro128PlusPlus::seed_from_u64(seed.into());
    for out in out? {
        let draw = posterior.draw(&mut rng)?;
        let reading = draw.reading(&mut rng).into();
        *out = BayesletDraw { mu: draw.mu().into(), sigma: draw.sigma(), reading };
    }
    Ok(())
}

pub fn conflict(
    summary: Option<&impl State<Value: Data>>,
    model: Option<&BayesletModel>,
    out: Option<&mut BayesletConflict>,
) -> BayesletStatus {
    output(out, || Ok(given(model)?.to_core()?.conflict(State::get(summary)?)?.into()))
}
