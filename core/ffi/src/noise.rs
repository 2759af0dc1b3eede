//! What the order of readings shows, and blocks of integer counts.

use crate::memory::{State, array, output};
use crate::readings::BayesletReadings;
use crate::results::BayesletSummary;
use crate::status::BayesletStatus;
use bayeslet_core::precision::{Block, Error, Worth};
use core::mem::MaybeUninit;

/// Adds integer counts, in a fraction of the time that pushing each would take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_readings_push_block(
    readings: Option<&mut BayesletReadings>,
    counts: *const i32,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    BayesletStatus::of(|| {
        Ok(State::get_mut(readings)?.push_block(unsafe { array(counts, length) }?)?)
    })
}

/// All that BayesletReadings keep of up to 256 successive counts, in integers.
#[repr(C)]
pub struct BayesletBlock {
    opaque: MaybeUninit<[u64; 18]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletBlock {
    type Value = Block;
}

/// Sums 1, 2, 4 and so on to 256 counts with no floating point, so that an interrupt can call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_block_init(
    block: Option<&mut BayesletBlock>,
    counts: *const i32,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    State::init(block, || match Block::take(unsafe { array(counts, length) }?) {
        Some((block, [])) => Ok(block),
        _ => Err(BayesletStatus::InvalidArgument),
    })
}

/// Adds the counts of a block.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_add(
    readings: Option<&mut BayesletReadings>,
    block: Option<&BayesletBlock>,
) -> BayesletStatus {
    BayesletStatus::of(|| Ok(State::get_mut(readings)?.add(State::get(block)?)?))
}

/// What a series is worth, in independent normal readings.
#[repr(C)]
pub struct BayesletWorth {
    /// So many would give as good a mean.
    readings: f32,
    /// Those of an equally good SD.
    degrees_of_freedom: f32,
    /// Neighbouring readings are clearly alike, as behind a filter.
    correlated: bool,
}

/// How many independent normal readings these are worth. Every posterior allows for it by itself.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_worth(
    readings: Option<&BayesletReadings>,
    worth: Option<&mut BayesletWorth>,
) -> BayesletStatus {
    output(worth, || {
        let Worth { readings, degrees_of_freedom, correlated, .. } = State::get(readings)?.worth();
        Ok(BayesletWorth { readings, degrees_of_freedom, correlated })
    })
}

/// Lets the readings so far count as independent and normal, as if their order were unknown.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_forget_order(
    readings: Option<&mut BayesletReadings>,
) -> BayesletStatus {
    BayesletStatus::of(|| State::get_mut(readings).map(|readings| readings.forget_order()))
}

/// The scatter between the successive means of some number of readings.
#[repr(C)]
pub struct BayesletAverage {
    /// How many readings each mean is of.
    readings: u32,
    /// The non-overlapping Allan deviation.
    deviation: f32,
    /// Its posterior.
    allan: BayesletSummary,
}

/// The Allan deviation of means of 2^`octave` readings. There must be two such means.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_average(
    readings: Option<&BayesletReadings>,
    octave: u32,
    level: f32,
    average: Option<&mut BayesletAverage>,
) -> BayesletStatus {
    output(average, || {
        let found =
            State::get(readings)?.averages().nth(octave as usize).ok_or(Error::TooFewReadings)?;
        let allan = found.allan(level)?.into();
        Ok(BayesletAverage { readings: found.readings, deviation: found.deviation, allan })
    })
}

/// The number of readings beyond which averaging is not shown to help.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_readings_best_average(
    readings: Option<&BayesletReadings>,
    best: Option<&mut u32>,
) -> BayesletStatus {
    output(best, || {
        Ok(State::get(readings)?.averages().best().ok_or(Error::TooFewReadings)?.readings)
    })
}
