//! The checks that need the readings one by one.

use crate::memory::{State, array, array_mut, output};
use crate::model::{BayesletScale, BayesletValue, scale_of, step_of};
use crate::readings::BayesletReadings;
use crate::results::BayesletDoubts;
use crate::status::BayesletStatus;
use crate::wire::{self};
use bayeslet_core::precision::Watch;
use core::mem::MaybeUninit;

/// Watches readings in their order, for outliers, drift and a coarse display.
#[repr(C)]
pub struct BayesletWatch {
    opaque: MaybeUninit<[usize; 196]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletWatch {
    type Value = Watch;
}

/// Starts with no readings. `step` is the display's, or 0 if the readings are not rounded.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_watch_init(
    watch: Option<&mut BayesletWatch>,
    scale: BayesletScale,
    step: f32,
) -> BayesletStatus {
    State::init(watch, || {
        let empty = Watch::on(scale_of(scale)?);
        Ok(match step_of(step)? {
            Some(step) => empty.with_step(step),
            None => empty,
        })
    })
}

/// Adds an uncensored reading.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_watch_push(
    watch: Option<&mut BayesletWatch>,
    reading: BayesletValue,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(watch)?.push(reading)?))
}

/// Notes a censored reading. Outliers are then judged by `bayeslet_intervals_doubts`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_watch_push_censored(
    watch: Option<&mut BayesletWatch>,
) -> BayesletStatus {
    BayesletStatus::of(|| State::get_mut(watch).map(Watch::push_censored))
}

/// Gives the readings so far, or since the last group ended.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_watch_readings(
    watch: Option<&BayesletWatch>,
    readings: Option<&mut BayesletReadings>,
) -> BayesletStatus {
    State::init(readings, || Ok(*State::get(watch)?.readings()))
}

/// Ends a specimen or a run, and gives its readings.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_watch_end_group(
    watch: Option<&mut BayesletWatch>,
    group: Option<&mut BayesletReadings>,
) -> BayesletStatus {
    State::init(group, || Ok(State::get_mut(watch)?.end_group()?))
}

/// What is in doubt.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_watch_doubts(
    watch: Option<&BayesletWatch>,
    doubts: Option<&mut BayesletDoubts>,
) -> BayesletStatus {
    output(doubts, || Ok(State::get(watch)?.doubts().into()))
}

/// Writes the state as a record, and gives its length. BAYESLET_WATCH_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_watch_save(
    watch: Option<&BayesletWatch>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(watch), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_watch_restore(
    watch: Option<&mut BayesletWatch>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(watch, unsafe { array(bytes, length) })
}
