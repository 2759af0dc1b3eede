//! Independent repeat readings, for the smallest parts.

use crate::answer::{self, ask};
use crate::memory::{State, array, array_mut};
use crate::model::{BayesletModel, BayesletScale, BayesletValue, scale_of};
use crate::results::{BayesletReport, BayesletSummary};
use crate::status::BayesletStatus;
use crate::wire;
use bayeslet_core::precision::Plain;
use core::mem::MaybeUninit;

/// The count, mean and scatter of repeat readings. Its posterior is the textbook's, which holds only
/// for independent normal readings; otherwise use BayesletReadings.
#[repr(C)]
pub struct BayesletPlain {
    opaque: MaybeUninit<[usize; 10]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletPlain {
    type Value = Plain;
}

/// Starts with no readings.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_plain_init(
    plain: Option<&mut BayesletPlain>,
    scale: BayesletScale,
) -> BayesletStatus {
    State::init(plain, || Ok(Plain::on(scale_of(scale)?)))
}

/// Adds a reading.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_plain_push(
    plain: Option<&mut BayesletPlain>,
    reading: BayesletValue,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(plain)?.push(reading)?))
}

/// The posterior of sigma, with a central interval that holds `level` of it.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_plain_sigma(
    plain: Option<&BayesletPlain>,
    model: Option<&BayesletModel>,
    level: f32,
    sigma: Option<&mut BayesletSummary>,
) -> BayesletStatus {
    ask(plain, model, sigma, |posterior| answer::sigma(posterior, level))
}

/// Sigma, mu and the next reading.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_plain_report(
    plain: Option<&BayesletPlain>,
    model: Option<&BayesletModel>,
    level: f32,
    report: Option<&mut BayesletReport>,
) -> BayesletStatus {
    ask(plain, model, report, |posterior| answer::report(posterior, level))
}

/// Writes the state as a record, and gives its length. BAYESLET_PLAIN_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_plain_save(
    plain: Option<&BayesletPlain>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(plain), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`, which may also be one of BayesletReadings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_plain_restore(
    plain: Option<&mut BayesletPlain>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(plain, unsafe { array(bytes, length) })
}
