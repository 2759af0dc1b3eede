//! Repeats of many specimens, each with its own mean.

use crate::answer::{self, ask};
use crate::memory::{State, array, array_mut};
use crate::model::{BayesletLimit, BayesletModel, BayesletScale, scale_of, step_of};
use crate::readings::BayesletReadings;
use crate::results::{BayesletAssessment, BayesletConflict, BayesletReport, BayesletSummary};
use crate::status::BayesletStatus;
use crate::wire::{self, BayesletFrame, BayesletSender};
use bayeslet_core::precision::Specimens;
use core::mem::MaybeUninit;

/// The running summary of specimens that each have their own mean and all share sigma.
#[repr(C)]
pub struct BayesletSpecimens {
    opaque: MaybeUninit<[usize; 90]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletSpecimens {
    type Value = Specimens;
}

/// Starts with no specimens. `step` is the display's, or 0 if the readings are not rounded.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_init(
    specimens: Option<&mut BayesletSpecimens>,
    scale: BayesletScale,
    step: f32,
) -> BayesletStatus {
    State::init(specimens, || {
        let empty = Specimens::on(scale_of(scale)?);
        Ok(match step_of(step)? {
            Some(step) => empty.with_step(step),
            None => empty,
        })
    })
}

/// Adds the readings of one specimen.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_add(
    specimens: Option<&mut BayesletSpecimens>,
    specimen: Option<&BayesletReadings>,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(specimens)?.add(State::get(specimen)?)?))
}

/// Adds all that another summary holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_specimens_merge(
    specimens: *mut BayesletSpecimens,
    other: *const BayesletSpecimens,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    unsafe { State::merge(specimens, other, Specimens::merge) }
}

/// As `bayeslet_readings_sigma`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_sigma(
    specimens: Option<&BayesletSpecimens>,
    model: Option<&BayesletModel>,
    level: f32,
    sigma: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(specimens, model, sigma, |posterior| answer::sigma(posterior, level))
}

/// As `bayeslet_readings_report`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_report(
    specimens: Option<&BayesletSpecimens>,
    model: Option<&BayesletModel>,
    level: f32,
    report: Option<&mut BayesletReport>,
) -> BayesletStatus {
    ask(specimens, model, report, |posterior| answer::report(posterior, level))
}

/// As `bayeslet_readings_cv`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_cv(
    specimens: Option<&BayesletSpecimens>,
    model: Option<&BayesletModel>,
    level: f32,
    cv: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(specimens, model, cv, |posterior| answer::cv(posterior, level))
}

/// As `bayeslet_readings_assess`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_assess(
    specimens: Option<&BayesletSpecimens>,
    model: Option<&BayesletModel>,
    limit: BayesletLimit,
    level: f32,
    assessment: Option<&mut BayesletAssessment>,
) -> BayesletStatus {
    ask(specimens, model, assessment, |posterior| answer::assess(posterior, limit, level))
}

/// As `bayeslet_readings_conflict`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_conflict(
    specimens: Option<&BayesletSpecimens>,
    model: Option<&BayesletModel>,
    conflict: Option<&mut BayesletConflict>,
) -> BayesletStatus {
    answer::conflict(specimens, model, conflict)
}

/// Writes the state as a record, and gives its length. BAYESLET_SPECIMENS_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_specimens_save(
    specimens: Option<&BayesletSpecimens>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(specimens), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_specimens_restore(
    specimens: Option<&mut BayesletSpecimens>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(specimens, unsafe { array(bytes, length) })
}

/// As `bayeslet_readings_send`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_specimens_send(
    specimens: Option<&BayesletSpecimens>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    wire::send(State::get(specimens).map(Into::into), sender, report, None, frame)
}
