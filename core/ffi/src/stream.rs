//! Any number of results in fixed memory, and the population behind them.

use crate::likelihood::BayesletBins;
use crate::memory::{State, array, array_mut};
use crate::mixture::{BayesletNpmle, BayesletOutcome, BayesletSettings, Npmle, start, step};
use crate::population::BayesletFittedPopulation;
use crate::status::BayesletStatus;
use crate::wire;
use bayeslet_core::mixture::{Solver, Stream};
use core::mem::MaybeUninit;

/// The running summary of up to 16,777,216 estimates with standard errors.
#[repr(C)]
pub struct BayesletStream {
    opaque: MaybeUninit<[usize; 526]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletStream {
    type Value = Stream;
}

/// Starts with no units. The population will lie on these bins.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_stream_init(
    stream: Option<&mut BayesletStream>,
    bins: BayesletBins,
) -> BayesletStatus {
    State::init(stream, || Ok(Stream::new(bins.to_core()?)))
}

/// Adds a unit.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_stream_push(
    stream: Option<&mut BayesletStream>,
    estimate: f32,
    standard_error: f32,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(stream)?.push(estimate, standard_error)?))
}

/// Adds all the units of another stream on the same bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_stream_merge(
    stream: *mut BayesletStream,
    other: *const BayesletStream,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    unsafe { State::merge(stream, other, Stream::merge) }
}

/// Writes the state as a record, and gives its length. BAYESLET_STREAM_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_stream_save(
    stream: Option<&BayesletStream>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(stream), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_stream_restore(
    stream: Option<&mut BayesletStream>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(stream, unsafe { array(bytes, length) })
}

/// As `bayeslet_npmle_init`, with the smaller workspace of BAYESLET_STREAM_FLOATS(bins, atoms).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_npmle_init_for_stream(
    npmle: Option<&mut BayesletNpmle>,
    bins: usize,
    atoms: usize,
    workspace: *mut f32,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    State::init(npmle, || unsafe { Npmle::new((bins, atoms, 0), workspace, length) })
}

/// Gets ready to fit a smooth population to the stream. Until that is done, push only to a copy.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_start_stream(
    npmle: Option<&mut BayesletNpmle>,
    stream: Option<&BayesletStream>,
    settings: Option<&BayesletSettings>,
) -> BayesletStatus {
    start(npmle, State::get(stream).map(Stream::smoothed), settings, Solver::start_lazily)
}

/// As `bayeslet_npmle_step_within`, for the stream. UINT32_MAX instructions do it all in one step.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_step_stream(
    npmle: Option<&mut BayesletNpmle>,
    stream: Option<&BayesletStream>,
    instructions: u32,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    step(npmle, State::get(stream).map(Stream::smoothed), Some(instructions), outcome)
}

/// The population that the solver has found for the stream.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_population(
    npmle: Option<&mut BayesletNpmle>,
    stream: Option<&BayesletStream>,
    fitted: Option<&mut BayesletFittedPopulation>,
) -> BayesletStatus {
    State::init(fitted, || match State::get_mut(npmle)?.solver()?.weights() {
        [] => Err(BayesletStatus::NotStarted),
        weights => Ok(State::get(stream)?.smoothed().population(weights)?),
    })
}
