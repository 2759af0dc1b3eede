//! Sources of likelihood rows.

use super::{Error, Measurements};
use crate::math::slices::{at, copy, divide, greatest, part};
use crate::math::{CompensatedSum, Real};

/// Each unit's likelihood in each bin, one row at a time.
///
/// The solver asks for every row in every iteration, and needs the same answer each time.
pub trait Likelihood<F: Real = f32> {
    /// The number of rows.
    fn units(&self) -> usize;

    /// The length of a row.
    fn columns(&self) -> usize;

    /// Writes the likelihoods of `unit`, divided by any factor, and returns the factor's logarithm.
    fn fill(&self, unit: usize, row: &mut [F]) -> F;

    /// How many times `unit` counts.
    fn weight(&self, _unit: usize) -> F {
        F::ONE
    }

    /// The estimates and standard errors behind the rows, which let the solver take short cuts.
    fn as_measurements(&self) -> Option<&Measurements<'_, F>> {
        None
    }
}

/// What was written to a row: bins `first..end`, in units of e^`ln_scale`, of which the greatest
/// is near 1. The other bins count as zero.
pub(super) struct Row<F> {
    pub first: usize,
    pub end: usize,
    pub ln_scale: F,
}

/// Fetches a caller's row, checks it and scales it.
pub(super) fn scaled_row<F: Real>(
    data: &impl Likelihood<F>,
    unit: usize,
    row: &mut [F],
) -> Result<Row<F>, Error> {
    let ln_scale = data.fill(unit, row);
    if !(ln_scale.abs() <= F::of(1e30) && row.iter().all(|&value| is_weight(value))) {
        return Err(Error::Likelihood(unit));
    }
    let greatest = greatest(row);
    if greatest == F::ZERO {
        return Err(Error::ZeroRow(unit));
    }
    divide(row, greatest);
    Ok(Row { first: 0, end: row.len(), ln_scale: ln_scale + greatest.ln() })
}

/// Checks the units' weights and adds them up.
pub(super) fn total_weight<F: Real>(data: &impl Likelihood<F>) -> Result<F, Error> {
    let mut total = CompensatedSum::ZERO;
    for unit in 0..data.units() {
        total.add(checked_weight(data, unit)?);
    }
    checked_total(total.total())
}

pub(super) fn checked_weight<F: Real>(data: &impl Likelihood<F>, unit: usize) -> Result<F, Error> {
    Some(data.weight(unit)).filter(|&weight| is_weight(weight)).ok_or(Error::Weight(unit))
}

pub(super) fn checked_total<F: Real>(total: F) -> Result<F, Error> {
    if total > F::ZERO && total.is_finite() { Ok(total) } else { Err(Error::WeightSum) }
}

/// Checks the weights of `count` bins, and returns the greatest.
#[inline(never)]
pub(super) fn check_population<F: Real>(weights: &[F], count: usize) -> Result<F, Error> {
    if weights.len() != count {
        return Err(Error::Length);
    }
    let greatest = greatest(weights);
    let is_valid = greatest > F::ZERO && weights.iter().all(|&weight| is_weight(weight));
    if is_valid { Ok(greatest) } else { Err(Error::Population) }
}

pub(super) fn is_weight<F: Real>(value: F) -> bool {
    value >= F::ZERO && value < F::INFINITY
}

/// Stored likelihoods, row after row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Matrix<'a, F = f32> {
    values: &'a [F],
    units: usize,
    columns: usize,
    weights: Option<&'a [F]>,
}

impl<'a, F: Real> Matrix<'a, F> {
    /// Rows of `columns` likelihoods each. Their values are checked when the solver starts.
    pub fn new(values: &'a [F], columns: usize) -> Result<Self, Error> {
        let units = values.len().checked_div(columns).ok_or(Error::Bins)?;
        if units * columns != values.len() {
            return Err(Error::Length);
        }
        Ok(Self { values, units, columns, weights: None })
    }

    /// Counts each row `weights[row]` times.
    pub fn with_weights(self, weights: &'a [F]) -> Result<Self, Error> {
        if weights.len() != self.units {
            return Err(Error::Length);
        }
        Ok(Self { weights: Some(weights), ..self })
    }
}

impl<F: Real> Likelihood<F> for Matrix<'_, F> {
    fn units(&self) -> usize {
        self.units
    }

    fn columns(&self) -> usize {
        self.columns
    }

    fn fill(&self, unit: usize, row: &mut [F]) -> F {
        copy(row, part(self.values, unit.saturating_mul(self.columns), self.columns));
        F::ZERO
    }

    fn weight(&self, unit: usize) -> F {
        self.weights.map_or(F::ONE, |weights| at(weights, unit))
    }
}
