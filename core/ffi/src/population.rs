//! A fitted population, which shrinks each new result at once.

use crate::memory::{State, array, array_mut, given, output};
use crate::mixture::BayesletShrunk;
use crate::status::{BayesletStatus, Result};
use crate::wire;
use bayeslet_core::mixture::{FittedPopulation, Part, Population};
use core::mem::{MaybeUninit, offset_of};

/// One normal distribution of a population.
#[repr(C)]
pub struct BayesletPart {
    /// Its share of the population, times any common factor.
    weight: f32,
    center: f32,
    /// 0 makes it an atom, such as that of exact nulls.
    sd: f32,
}

const _: () = assert!(
    size_of::<Part>() == size_of::<BayesletPart>()
        && offset_of!(Part, center) == offset_of!(BayesletPart, center)
        && offset_of!(Part, sd) == offset_of!(BayesletPart, sd)
);

/// The true values behind results with normal errors, as a mixture of normals. It can be a constant.
#[repr(C)]
pub struct BayesletPopulation {
    parts: *const BayesletPart,
    count: usize,
    /// Parts within about this distance of zero may really be exact nulls, and signs allow for that.
    near_zero: f32,
}

impl BayesletPopulation {
    fn to_core(&self) -> Result<Population<'_>> {
        // SAFETY: the header's rule for pointers, and the two kinds of part have one layout.
        Ok(Population {
            parts: unsafe { array(self.parts.cast(), self.count) }?,
            near_zero: self.near_zero,
        })
    }
}

/// The posterior of a unit's true value. Its interval leaves zero out only if the sign is that sure.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_population_shrink(
    population: Option<&BayesletPopulation>,
    estimate: f32,
    standard_error: f32,
    level: f32,
    shrunk: Option<&mut BayesletShrunk>,
) -> BayesletStatus {
    output(shrunk, || {
        Ok(given(population)?.to_core()?.shrink(estimate, standard_error, level)?.into())
    })
}

/// The probability that the likelier sign of a unit's true value is wrong, or that it is zero.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_population_false_sign_rate(
    population: Option<&BayesletPopulation>,
    estimate: f32,
    standard_error: f32,
    rate: Option<&mut f32>,
) -> BayesletStatus {
    output(rate, || Ok(given(population)?.to_core()?.false_sign_rate(estimate, standard_error)?))
}

/// The probability that a unit's true value is above `threshold`.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_population_probability_above(
    population: Option<&BayesletPopulation>,
    estimate: f32,
    standard_error: f32,
    threshold: f32,
    probability: Option<&mut f32>,
) -> BayesletStatus {
    output(probability, || {
        Ok(given(population)?.to_core()?.probability_above(estimate, standard_error, threshold)?)
    })
}

/// A population that owns its parts: what a fit gives, and what arrives in a frame.
#[repr(C)]
pub struct BayesletFittedPopulation {
    opaque: MaybeUninit<[usize; 100]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletFittedPopulation {
    type Value = FittedPopulation;
}

/// Points `population` at the parts of `fitted`, which must then stay in place and unchanged.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_fitted_population_use(
    fitted: Option<&BayesletFittedPopulation>,
    population: Option<&mut BayesletPopulation>,
) -> BayesletStatus {
    output(population, || {
        let Population { parts, near_zero } = State::get(fitted)?.population();
        Ok(BayesletPopulation { parts: parts.as_ptr().cast(), count: parts.len(), near_zero })
    })
}

/// Writes the population as a record, and gives its length. BAYESLET_POPULATION_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_fitted_population_save(
    fitted: Option<&BayesletFittedPopulation>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::save(State::get(fitted), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_fitted_population_restore(
    fitted: Option<&mut BayesletFittedPopulation>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    wire::restore(fitted, unsafe { array(bytes, length) })
}
