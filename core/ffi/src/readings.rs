//! Repeat readings of one quantity.

use crate::answer::{self, ask};
use crate::health::BayesletHealth;
use crate::memory::{State, array, array_mut, output};
use crate::model::{BayesletLimit, BayesletModel, BayesletScale, BayesletValue, scale_of};
use crate::results::{
    BayesletAssessment, BayesletConflict, BayesletDraw, BayesletOffsets, BayesletRange,
    BayesletReport, BayesletStatistics, BayesletSummary,
};
use crate::status::BayesletStatus;
use crate::wire::{self, BayesletFrame, BayesletSender};
use bayeslet_core::precision::Readings;
use core::mem::MaybeUninit;

/// The running summary of repeat readings of one quantity, pushed in the order that they were taken.
/// From 20 readings on, its posterior allows for noise that is filtered, wanders or has heavy tails.
#[repr(C)]
pub struct BayesletReadings {
    opaque: MaybeUninit<[usize; 110]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletReadings {
    type Value = Readings;
}

/// Starts with no readings.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_init(
    readings: Option<&mut BayesletReadings>,
    scale: BayesletScale,
) -> BayesletStatus {
    State::init(readings, || Ok(Readings::on(scale_of(scale)?)))
}

/// Adds a reading.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_push(
    readings: Option<&mut BayesletReadings>,
    reading: f32,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(readings)?.push(reading)?))
}

/// Adds a reading that is an integer count, with none of its digits lost.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_push_count(
    readings: Option<&mut BayesletReadings>,
    count: i32,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(readings)?.push(count)?))
}

/// Adds a reading that has more digits than a float.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_push_value(
    readings: Option<&mut BayesletReadings>,
    reading: BayesletValue,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(readings)?.push(reading)?))
}

/// Adds all that another summary holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_readings_merge(
    readings: *mut BayesletReadings,
    other: *const BayesletReadings,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    unsafe { State::merge(readings, other, Readings::merge) }
}

/// The count, the sample mean and the sample SD.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_statistics(
    readings: Option<&BayesletReadings>,
    statistics: Option<&mut BayesletStatistics>,
) -> BayesletStatus {
    output(statistics, || Ok(State::get(readings)?.into()))
}

/// The posterior of sigma, with a central interval that holds `level` of it, such as 0.95.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_sigma(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    level: f32,
    sigma: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(readings, model, sigma, |posterior| answer::sigma(posterior, level))
}

/// Sigma, mu and the next reading.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_report(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    level: f32,
    report: Option<&mut BayesletReport>,
) -> BayesletStatus {
    ask(readings, model, report, |posterior| answer::report(posterior, level))
}

/// Mu and the next reading as offsets, for readings whose scatter is lost in a float.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_offsets(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    level: f32,
    offsets: Option<&mut BayesletOffsets>,
) -> BayesletStatus {
    ask(readings, model, offsets, |posterior| answer::offsets(posterior, level))
}

/// The coefficient of variation, in percent.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_cv(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    level: f32,
    cv: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(readings, model, cv, |posterior| answer::cv(posterior, level))
}

/// Whether the limit is met, with probability `level` or more.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_assess(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    limit: BayesletLimit,
    level: f32,
    assessment: Option<&mut BayesletAssessment>,
) -> BayesletStatus {
    ask(readings, model, assessment, |posterior| answer::assess(posterior, limit, level))
}

/// The range that holds `share` of all future readings with `probability`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_tolerance(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    share: f32,
    probability: f32,
    range: Option<&mut BayesletRange>,
) -> BayesletStatus {
    ask(readings, model, range, |posterior| answer::tolerance(posterior, share, probability))
}

/// Fills `draws` from the posterior. Equal seeds give equal draws.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_readings_draws(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    seed: u32,
    draws: *mut BayesletDraw,
    count: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    let draws = unsafe { array_mut(draws, count) };
    ask(readings, model, Some(&mut ()), |posterior| answer::draws(posterior, seed, draws))
}

/// Which priors the readings contradict.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_conflict(
    readings: Option<&BayesletReadings>,
    model: Option<&BayesletModel>,
    conflict: Option<&mut BayesletConflict>,
) -> BayesletStatus {
    answer::conflict(readings, model, conflict)
}

/// Writes the state as a record, and gives its length. BAYESLET_READINGS_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_readings_save(
    readings: Option<&BayesletReadings>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(readings), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_readings_restore(
    readings: Option<&mut BayesletReadings>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(readings, unsafe { array(bytes, length) })
}

/// Sends the summary as a frame, with the sigma and mu of `report`, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_send(
    readings: Option<&BayesletReadings>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    wire::send(State::get(readings).map(Into::into), sender, report, None, frame)
}

/// The same, with the device's verdict and flags.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_send_with(
    readings: Option<&BayesletReadings>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    health: Option<&BayesletHealth>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    wire::send(State::get(readings).map(Into::into), sender, report, health, frame)
}
