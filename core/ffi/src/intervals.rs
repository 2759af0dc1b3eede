//! Readings that are rounded or censored.

use crate::answer::{self, ask};
use crate::health::BayesletHealth;
use crate::memory::{State, array, array_mut};
use crate::model::{BayesletLimit, BayesletModel, BayesletScale, BayesletValue, scale_of, step_of};
use crate::results::{
    BayesletAssessment, BayesletConflict, BayesletDoubts, BayesletDraw, BayesletOffsets,
    BayesletRange, BayesletReport, BayesletSummary,
};
use crate::status::BayesletStatus;
use crate::watch::BayesletWatch;
use crate::wire::{self, BayesletFrame, BayesletSender};
use bayeslet_core::precision::Intervals;
use core::mem::MaybeUninit;

/// The running summary of readings that may be rounded or censored, at up to 32 distinct limits.
#[repr(C)]
pub struct BayesletIntervals {
    opaque: MaybeUninit<[usize; 228]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletIntervals {
    type Value = Intervals;
}

/// Starts with no readings. `step` is the display's, or 0 if the readings are not rounded.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_init(
    intervals: Option<&mut BayesletIntervals>,
    scale: BayesletScale,
    step: f32,
) -> BayesletStatus {
    State::init(intervals, || {
        let empty = Intervals::on(scale_of(scale)?);
        Ok(match step_of(step)? {
            Some(step) => empty.with_step(step),
            None => empty,
        })
    })
}

/// Adds a reading as the display showed it.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_push(
    intervals: Option<&mut BayesletIntervals>,
    reading: BayesletValue,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(intervals)?.push(reading)?))
}

/// Adds a reading such as "<0.1".
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_push_below(
    intervals: Option<&mut BayesletIntervals>,
    limit: BayesletValue,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(intervals)?.push_below(limit)?))
}

/// Adds a reading such as ">500".
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_push_above(
    intervals: Option<&mut BayesletIntervals>,
    limit: BayesletValue,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(intervals)?.push_above(limit)?))
}

/// Adds all that another summary holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_intervals_merge(
    intervals: *mut BayesletIntervals,
    other: *const BayesletIntervals,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    unsafe { State::merge(intervals, other, Intervals::merge) }
}

/// As `bayeslet_readings_sigma`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_sigma(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    level: f32,
    sigma: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(intervals, model, sigma, |posterior| answer::sigma(posterior, level))
}

/// As `bayeslet_readings_report`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_report(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    level: f32,
    report: Option<&mut BayesletReport>,
) -> BayesletStatus {
    ask(intervals, model, report, |posterior| answer::report(posterior, level))
}

/// As `bayeslet_readings_offsets`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_offsets(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    level: f32,
    offsets: Option<&mut BayesletOffsets>,
) -> BayesletStatus {
    ask(intervals, model, offsets, |posterior| answer::offsets(posterior, level))
}

/// As `bayeslet_readings_cv`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_cv(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    level: f32,
    cv: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(intervals, model, cv, |posterior| answer::cv(posterior, level))
}

/// As `bayeslet_readings_assess`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_assess(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    limit: BayesletLimit,
    level: f32,
    assessment: Option<&mut BayesletAssessment>,
) -> BayesletStatus {
    ask(intervals, model, assessment, |posterior| answer::assess(posterior, limit, level))
}

/// As `bayeslet_readings_tolerance`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_tolerance(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    share: f32,
    probability: f32,
    range: Option<&mut BayesletRange>,
) -> BayesletStatus {
    ask(intervals, model, range, |posterior| answer::tolerance(posterior, share, probability))
}

/// As `bayeslet_readings_draws`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_intervals_draws(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    seed: u32,
    draws: *mut BayesletDraw,
    count: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    let draws = unsafe { array_mut(draws, count) };
    ask(intervals, model, Some(&mut ()), |posterior| answer::draws(posterior, seed, draws))
}

/// As `bayeslet_readings_conflict`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_conflict(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    conflict: Option<&mut BayesletConflict>,
) -> BayesletStatus {
    answer::conflict(intervals, model, conflict)
}

/// As `bayeslet_watch_doubts`, but it finds outliers among censored readings too.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_doubts(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    watch: Option<&BayesletWatch>,
    doubts: Option<&mut BayesletDoubts>,
) -> BayesletStatus {
    ask(intervals, model, doubts, |posterior| {
        let watch = State::get(watch)?;
        Ok(posterior.with_joint(|joint| watch.doubts_under(joint)).into())
    })
}

/// Writes the state as a record, and gives its length. BAYESLET_INTERVALS_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_intervals_save(
    intervals: Option<&BayesletIntervals>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(intervals), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_intervals_restore(
    intervals: Option<&mut BayesletIntervals>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(intervals, unsafe { array(bytes, length) })
}

/// As `bayeslet_readings_send`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_send(
    intervals: Option<&BayesletIntervals>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    wire::send(State::get(intervals).map(Into::into), sender, report, None, frame)
}

/// The same, with the device's verdict and flags.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_send_with(
    intervals: Option<&BayesletIntervals>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    health: Option<&BayesletHealth>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    wire::send(State::get(intervals).map(Into::into), sender, report, health, frame)
}

/// Lets the readings so far count as independent, as if their order were unknown.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_forget_order(
    intervals: Option<&mut BayesletIntervals>,
) -> BayesletStatus {
    BayesletStatus::of(|| State::get_mut(intervals).map(Intervals::forget_order))
}
