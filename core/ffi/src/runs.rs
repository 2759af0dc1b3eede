//! Repeats of one material over several runs.

use crate::answer::{self, ask};
use crate::memory::{State, array, array_mut, given, output};
use crate::model::{BayesletLimit, BayesletModel, BayesletScale, scale_of, step_of};
use crate::readings::BayesletReadings;
use crate::results::{
    BayesletAssessment, BayesletConflict, BayesletDraw, BayesletOffsets, BayesletRange,
    BayesletReport, BayesletSummary,
};
use crate::status::{BayesletStatus, Result};
use crate::wire::{self, BayesletFrame, BayesletSender};
use bayeslet_core::precision::{Nested, Posterior, Runs};
use core::mem::MaybeUninit;

/// The running summary of any number of runs, of up to 8 different sizes. Its sigma is the
/// repeatability.
#[repr(C)]
pub struct BayesletRuns {
    opaque: MaybeUninit<[usize; 88]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletRuns {
    type Value = Runs;
}

/// As `ask`, of the posterior of the within-laboratory SD.
#[inline(always)]
fn ask_total<'a, T>(
    runs: Option<&'a BayesletRuns>,
    model: Option<&'a BayesletModel>,
    out: Option<&mut T>,
    question: impl FnOnce(&Posterior<Nested<'a>>) -> Result<T>,
) -> BayesletStatus {
    output(out, || {
        question(
            given(model)?
                .to_core()?
                .within_lab(State::get(runs)?)
                .as_ref()
                .map_err(|&error| error)?,
        )
    })
}

/// Starts with no runs. `step` is the display's, or 0 if the readings are not rounded.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_init(
    runs: Option<&mut BayesletRuns>,
    scale: BayesletScale,
    step: f32,
) -> BayesletStatus {
    State::init(runs, || {
        let empty = Runs::on(scale_of(scale)?);
        Ok(match step_of(step)? {
            Some(step) => empty.with_step(step),
            None => empty,
        })
    })
}

/// Adds the readings of one run.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_add(
    runs: Option<&mut BayesletRuns>,
    run: Option<&BayesletReadings>,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(runs)?.add(State::get(run)?)?))
}

/// Adds all that another summary holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_runs_merge(
    runs: *mut BayesletRuns,
    other: *const BayesletRuns,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    unsafe { State::merge(runs, other, Runs::merge) }
}

/// As `bayeslet_readings_sigma`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_sigma(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    sigma: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(runs, model, sigma, |posterior| answer::sigma(posterior, level))
}

/// The posterior of the SD of the run effect.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_between_run(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    sd: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(runs, model, sd, |posterior| between_run(posterior, level))
}

/// Out of line, so that its posterior is off the stack while the first is fitted.
#[inline(never)]
fn between_run(posterior: &Posterior<Nested>, level: f32) -> Result<BayesletSummary> {
    answer::sigma(posterior.between_run().as_ref().map_err(|&error| error)?, level)
}

/// The posterior of the within-laboratory SD, that of one reading in a new run.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_within_lab(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    sd: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask_total(runs, model, sd, |posterior| answer::sigma(posterior, level))
}

/// As `bayeslet_readings_report`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_report(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    report: Option<&mut BayesletReport>,
) -> BayesletStatus {
    ask(runs, model, report, |posterior| answer::report(posterior, level))
}

/// As `bayeslet_readings_offsets`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_offsets(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    offsets: Option<&mut BayesletOffsets>,
) -> BayesletStatus {
    ask_total(runs, model, offsets, |posterior| answer::offsets(posterior, level))
}

/// As `bayeslet_readings_cv`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_cv(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    cv: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(runs, model, cv, |posterior| answer::cv(posterior, level))
}

/// The within-laboratory CV, in percent.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_within_lab_cv(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    level: f32,
    cv: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask_total(runs, model, cv, |posterior| answer::cv(posterior, level))
}

/// As `bayeslet_readings_assess`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_assess(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    limit: BayesletLimit,
    level: f32,
    assessment: Option<&mut BayesletAssessment>,
) -> BayesletStatus {
    ask(runs, model, assessment, |posterior| answer::assess(posterior, limit, level))
}

/// As `bayeslet_runs_assess`, for a limit on the within-laboratory SD or CV.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_assess_within_lab(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    limit: BayesletLimit,
    level: f32,
    assessment: Option<&mut BayesletAssessment>,
) -> BayesletStatus {
    ask_total(runs, model, assessment, |posterior| answer::assess(posterior, limit, level))
}

/// As `bayeslet_readings_tolerance`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_tolerance(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    share: f32,
    probability: f32,
    range: Option<&mut BayesletRange>,
) -> BayesletStatus {
    ask_total(runs, model, range, |posterior| answer::tolerance(posterior, share, probability))
}

/// As `bayeslet_readings_draws`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_runs_draws(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    seed: u32,
    draws: *mut BayesletDraw,
    count: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    let draws = unsafe { array_mut(draws, count) };
    ask_total(runs, model, Some(&mut ()), |posterior| answer::draws(posterior, seed, draws))
}

/// As `bayeslet_readings_conflict`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_conflict(
    runs: Option<&BayesletRuns>,
    model: Option<&BayesletModel>,
    conflict: Option<&mut BayesletConflict>,
) -> BayesletStatus {
    answer::conflict(runs, model, conflict)
}

/// Writes the state as a record, and gives its length. BAYESLET_RUNS_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_runs_save(
    runs: Option<&BayesletRuns>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(runs), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_runs_restore(
    runs: Option<&mut BayesletRuns>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(runs, unsafe { array(bytes, length) })
}

/// As `bayeslet_readings_send`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_runs_send(
    runs: Option<&BayesletRuns>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    wire::send(State::get(runs).map(Into::into), sender, report, None, frame)
}
