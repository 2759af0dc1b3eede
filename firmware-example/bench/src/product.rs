//! What more than one image runs.

use crate::inputs::{self, BINS};
use crate::{Stopwatch, keep, plain};
use bayeslet_core::mixture::{Bins, Likelihood, Measurements, Npmle, Settings, Status};
use bayeslet_core::precision::{Exact, Model, Outcome, Posterior, Readings, Runs, Scale, SelfTest};
use core::hint::black_box;

/// From the six potassium readings to the answer to a question about their posterior.
#[inline(always)]
pub fn ask(
    model: impl FnOnce() -> Model<'static>,
    scale: Scale,
    question: impl FnOnce(&Posterior<Exact>) -> Option<f32>,
) -> Option<f32> {
    let mut readings = Readings::on(scale);
    inputs::potassium().iter().try_for_each(|&value| readings.push(value)).ok()?;
    question(model().posterior(&readings).as_ref().ok()?)
}

/// The potassium report. Gives the upper end of the next reading's interval.
#[inline]
pub fn report() -> Option<f32> {
    ask(inputs::potassium_model, Scale::Linear, |posterior| {
        Some(keep(&posterior.report(inputs::level()))?.next?.upper)
    })
}

/// Adds five runs of five readings.
#[inline]
pub fn add_five_runs(runs: &mut Runs) -> Option<()> {
    inputs::runs().iter().try_for_each(|run| runs.add(&plain(run)?).ok())
}

/// Repeatability, between-run and within-laboratory SD. Gives the median of the last.
#[inline]
pub fn three_sds(runs: &Runs) -> Option<f32> {
    repeatability_and_between(runs).and_then(|()| within_lab(runs))
}

#[inline(never)]
fn within_lab(runs: &Runs) -> Option<f32> {
    Some(keep(&Model::new().within_lab(runs).as_ref().ok()?.sigma(inputs::level()))?.median)
}

#[inline(never)]
fn repeatability_and_between(runs: &Runs) -> Option<()> {
    let posterior = Model::new().posterior(runs);
    let posterior = posterior.as_ref().ok()?;
    keep(&posterior.sigma(inputs::level()))?;
    keep(&posterior.between_run().as_ref().ok()?.sigma(inputs::level())).map(drop)
}

/// Tests counts against a limit, and counts the `readings` that it takes. Gives 1 for a pass, and 0 else.
#[inline]
pub fn self_test(counts: &[i32], limit: f32, readings: &mut u32) -> Option<f32> {
    let mut test = SelfTest::new(black_box(limit)).with_step(1.0).with_rails(0, 4095);
    for &count in counts {
        if test.push(count).ok()? != Outcome::GoOn {
            break;
        }
    }
    *readings = test.readings().count();
    Some((test.outcome() == Outcome::Pass).into())
}

/// The bins of the simulated effects.
#[inline]
pub fn effect_bins() -> Option<Bins> {
    let (low, high) = inputs::effect_range();
    Bins::new(low, high, black_box(BINS)).ok()
}

/// Solves in steps of the least budget that is promised, and times each. Gives the log-likelihood.
#[inline(never)]
pub fn in_steps<const GROUPS: usize>(data: &impl Likelihood, watch: &mut Stopwatch) -> Option<f32> {
    let mut npmle = Npmle::<BINS, 16, GROUPS>::new();
    watch.time(|| npmle.solver().start_lazily(data, None, Settings::DEFAULT)).ok()?;
    loop {
        if let Some(outcome) = watch.time(|| npmle.solver().step_within(data, 50_000)).ok()? {
            return Some(outcome.log_likelihood);
        }
    }
}

/// The NPMLE of the simulated effects. Gives its log-likelihood.
#[inline]
pub fn npmle() -> Option<f32> {
    let (estimates, standard_errors) = inputs::effects();
    let data = Measurements::new(estimates, standard_errors, effect_bins()?).ok()?;
    let mut npmle = Npmle::<BINS, 16>::new();
    let outcome = npmle.solver().solve(&data, None, Settings::DEFAULT).ok()?;
    black_box(npmle.weights());
    (outcome.status == Status::Converged).then_some(outcome.log_likelihood)
}
