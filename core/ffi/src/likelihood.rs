//! The data that mix-SQP works on.

use crate::memory::{array, given};
use crate::status::Result;
use bayeslet_core::mixture::{Bins, Likelihood, Measurements};
use core::ffi::c_void;

/// Equal bins between two outer edges.
#[repr(C)]
pub struct BayesletBins {
    low: f32,
    high: f32,
    count: usize,
}

impl BayesletBins {
    pub fn to_core(&self) -> Result<Bins> {
        Ok(Bins::new(self.low, self.high, self.count)?)
    }
}

/// Estimates with normal errors of known size, and the bins of their population.
#[repr(C)]
pub struct BayesletMeasurements {
    estimates: *const f32,
    standard_errors: *const f32,
    /// How many times each unit counts; null for once.
    weights: *const f32,
    /// The length of each of those arrays.
    units: usize,
    bins: BayesletBins,
}

impl BayesletMeasurements {
    pub fn to_core(&self) -> Result<Measurements<'_>> {
        // SAFETY: the header's rule for pointers.
        let column = |start| unsafe { array(start, self.units) };
        let data = Measurements::new(
            column(self.estimates)?,
            column(self.standard_errors)?,
            self.bins.to_core()?,
        )?;
        Ok(if self.weights.is_null() { data } else { data.with_weights(column(self.weights)?)? })
    }
}

/// Any likelihoods, which the solver asks for one row at a time.
#[repr(C)]
pub struct BayesletRows {
    /// Writes the `columns` likelihoods of `unit`, divided by any factor, and returns that factor's
    /// natural logarithm. It must give the same answer each time, and leave the solver alone.
    fill: Option<unsafe extern "C" fn(context: *mut c_void, unit: usize, row: *mut f32) -> f32>,
    /// Passed to `fill`; it may be null.
    context: *mut c_void,
    /// How many times each unit counts; null for once.
    weights: *const f32,
    units: usize,
    columns: usize,
}

impl BayesletRows {
    pub fn to_core(&self) -> Result<impl Likelihood> {
        given(self.fill)?;
        // SAFETY: the header's rule for pointers.
        let weights =
            if self.weights.is_null() { &[] } else { unsafe { array(self.weights, self.units) }? };
        Ok(Checked { rows: self, weights })
    }
}

struct Checked<'a> {
    rows: &'a BayesletRows,
    weights: &'a [f32],
}

impl Likelihood for Checked<'_> {
    fn units(&self) -> usize {
        self.rows.units
    }

    fn columns(&self) -> usize {
        self.rows.columns
    }

    fn fill(&self, unit: usize, row: &mut [f32]) -> f32 {
        match self.rows.fill {
            // SAFETY: the row has room for all that the callback is documented to write.
            Some(fill) if row.len() >= self.rows.columns => unsafe {
                fill(self.rows.context, unit, row.as_mut_ptr())
            },
            _ => f32::NAN,
        }
    }

    fn weight(&self, unit: usize) -> f32 {
        self.weights.get(unit).copied().unwrap_or(1.0)
    }
}
