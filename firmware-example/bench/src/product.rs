//! What more than one image runs.

use crate::inputs::{self, BINS};
use crate::{keep, summarise};
use bayeslet_core::mixture::{Bins, Measurements, Npmle, Settings, Status};
use bayeslet_core::precision::{Exact, Model, Posterior, Scale};
use core::hint::black_box;

/// From the six potassium readings to the answer to a question about their posterior.
#[inline(always)]
pub fn ask(
    model: impl FnOnce() -> Model<'static>,
    scale: Scale,
    question: impl FnOnce(&Posterior<Exact>) -> Option<f32>,
) -> Option<f32> {
    let readings = summarise(scale, inputs::potassium())?;
    question(model().posterior(&readings).as_ref().ok()?)
}

/// The potassium report. Gives the upper end of the next reading's interval.
#[inline]
pub fn report() -> Option<f32> {
    let readings = summarise(Scale::Linear, inputs::potassium())?;
    let posterior = inputs::potassium_model().posterior(&readings);
    Some(keep(&posterior.as_ref().ok()?.report(inputs::level()))?.next?.upper)
}

/// The NPMLE of the simulated effects. Gives its log-likelihood.
#[inline]
pub fn npmle() -> Option<f32> {
    let ((low, high), (estimates, standard_errors)) = (inputs::effect_range(), inputs::effects());
    let bins = Bins::new(low, high, black_box(BINS)).ok()?;
    let data = Measurements::new(estimates, standard_errors, bins).ok()?;
    let mut npmle = Npmle::<BINS, 16>::new();
    let outcome = npmle.solver().solve(&data, None, Settings::DEFAULT).ok()?;
    black_box(npmle.weights());
    (outcome.status == Status::Converged).then_some(outcome.log_likelihood)
}
