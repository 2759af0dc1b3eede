//! Each unit's likelihood in each bin.

use std::array::from_fn;

use bayeslet_core::math::{CompensatedSum, Real};
use rayon::prelude::*;

use super::gaussian::Gaussian;
use super::tile::{TILE, Tile};
use super::{Bins, Error, Family, Profile, bins};

/// The likelihood of each unit (a row) in each bin (a column), and the weight of each row.
#[derive(Clone, Debug)]
pub struct Likelihoods {
    pub(super) source: Source,
    weights: Option<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Gaussian(Measurements),
    /// Rows scaled to a maximum of 1.
    Matrix {
        rows: Vec<f64>,
        ln_scales: Vec<f64>,
    },
}

/// Estimates with standard errors, and the bins of their population.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurements {
    /// Each unit's estimate.
    pub estimates: Vec<f64>,
    /// Each estimate's standard error.
    pub standard_errors: Vec<f64>,
    /// The bins.
    pub bins: Bins,
}

impl Likelihoods {
    /// The most units that a problem may have.
    pub const UNIT_LIMIT: usize = 100_000_000;

    /// Normal likelihoods, averaged over each bin. Rows are computed when needed, not stored.
    pub fn gaussian(
        estimates: Vec<f64>,
        standard_errors: Vec<f64>,
        bins: Bins,
    ) -> Result<Self, Error> {
        Self::check_measurements(&estimates, &standard_errors)?;
        let kernel = Gaussian::new(&bins);
        let mut units = estimates.iter().zip(&standard_errors);
        if let Some(row) = units.position(|(&estimate, &se)| !kernel.is_in_scale(estimate, se)) {
            return Err(Error::OutOfScale { row });
        }
        let source = Source::Gaussian(Measurements { estimates, standard_errors, bins });
        Ok(Self { source, weights: None })
    }

    pub(crate) fn check_measurements(
        estimates: &[f64],
        standard_errors: &[f64],
    ) -> Result<(), Error> {
        check_units(estimates.len())?;
        check_length("standard errors", estimates.len(), standard_errors.len())?;
        for (row, (&estimate, &se)) in estimates.iter().zip(standard_errors).enumerate() {
            if !estimate.is_finite() {
                return Err(Error::Estimate { row, value: estimate });
            }
            if !(se.is_finite() && se > 0.0) {
                return Err(Error::StandardError { row, value: se });
            }
        }
        Ok(())
    }

    /// Any likelihoods, row after row, with `columns` in each.
    pub fn matrix(mut values: Vec<f64>, columns: usize) -> Result<Self, Error> {
        bins::check_count(columns)?;
        check_length("likelihoods", values.len().next_multiple_of(columns), values.len())?;
        check_units(values.len() / columns)?;
        let scale = |(row, values): (usize, &mut [f64])| {
            if let Some(column) = values.iter().position(|&value| !is_weight(value)) {
                return Err(Error::Likelihood { row, column, value: values[column] });
            }
            let greatest = values.iter().fold(0.0, |most, value| value.at_least(most));
            if greatest == 0.0 {
                return Err(Error::ZeroRow { row });
            }
            values.iter_mut().for_each(|value| *value /= greatest);
            Ok(greatest.ln())
        };
        let ln_scales =
            values.chunks_exact_mut(columns).enumerate().map(scale).collect::<Result<_, _>>()?;
        Ok(Self { source: Source::Matrix { rows: values, ln_scales }, weights: None })
    }

    /// Any family's likelihoods, averaged over each bin.
    pub fn of(family: &dyn Family, bins: &Bins) -> Result<Self, Error> {
        let row = |unit| Profile::new(family, unit, bins).row;
        Self::matrix((0..family.units()).into_par_iter().flat_map_iter(row).collect(), bins.count())
    }

    /// Counts each row `weights[row]` times.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self, Error> {
        check_length("weights", self.units(), weights.len())?;
        if let Some(row) = weights.iter().position(|&weight| !is_weight(weight)) {
            return Err(Error::Weight { row, value: weights[row] });
        }
        if !weights.iter().sum::<f64>().is_normal() {
            return Err(Error::WeightSum);
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// The number of rows.
    pub fn units(&self) -> usize {
        match &self.source {
            Source::Gaussian(measurements) => measurements.estimates.len(),
            Source::Matrix { ln_scales, .. } => ln_scales.len(),
        }
    }

    /// The number of bins.
    pub fn columns(&self) -> usize {
        match &self.source {
            Source::Gaussian(measurements) => measurements.bins.count(),
            Source::Matrix { rows, ln_scales } => rows.len() / ln_scales.len(),
        }
    }

    /// The weight of each row, unless all are 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    pub(crate) fn weight(&self, unit: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[unit])
    }

    pub(crate) fn total_weight(&self) -> f64 {
        self.weights().map_or(self.units() as f64, |weights| {
            let mut total = CompensatedSum::ZERO;
            weights.iter().for_each(|&weight| total.add(weight));
            total.total()
        })
    }

    /// The estimates, their standard errors and the bins, unless this is a matrix.
    pub fn measurements(&self) -> Option<&Measurements> {
        match &self.source {
            Source::Gaussian(measurements) => Some(measurements),
            Source::Matrix { .. } => None,
        }
    }

    /// The bins, or for a matrix, bins about the numbers of its columns.
    pub(crate) fn axis(&self) -> Bins {
        let numbers = || {
            Bins::equal(0.5, self.columns() as f64 + 0.5, self.columns())
                .expect("the columns were counted")
        };
        self.measurements().map_or_else(numbers, |data| data.bins.clone())
    }

    /// Writes the rows from `first` on, one for each element of `ln_scales`.
    ///
    /// The likelihood of unit `first + i` in bin `k` is
    /// `rows[i * columns + k] * exp(ln_scales[i])`, and each row's greatest entry is 1.
    /// A normal likelihood below 10⁻²¹ of that may be written as 0.
    ///
    /// # Panics
    /// If the rows run past the last unit, or `rows` is not `columns` times as long as `ln_scales`.
    pub fn fill_rows(&self, first: usize, rows: &mut [f64], ln_scales: &mut [f64]) {
        let columns = self.columns();
        assert_eq!(rows.len(), columns * ln_scales.len());
        match &self.source {
            Source::Gaussian(data) => {
                let (mut tile, kernel) = (Tile::default(), Gaussian::new(&data.bins));
                let blocks = rows.chunks_mut(TILE * columns).zip(ln_scales.chunks_mut(TILE));
                for (start, (rows, ln_scales)) in (first..).step_by(TILE).zip(blocks) {
                    let last = ln_scales.len() - 1;
                    let pick = |values: &[f64]| from_fn(|lane| values[start + lane.min(last)]);
                    let (estimates, ses) = (pick(&data.estimates), pick(&data.standard_errors));
                    kernel.fill(&estimates, &ses, &mut tile);
                    let greatest = tile.write_scaled_rows(rows, columns);
                    for (lane, ln_scale) in ln_scales.iter_mut().enumerate() {
                        *ln_scale = kernel.ln_scale(estimates[lane], ses[lane], greatest[lane]);
                    }
                }
            }
            Source::Matrix { rows: stored, ln_scales: scales } => {
                rows.copy_from_slice(&stored[first * columns..][..rows.len()]);
                ln_scales.copy_from_slice(&scales[first..][..ln_scales.len()]);
            }
        }
    }
}

impl Measurements {
    /// How many estimates lie more than `margin` standard errors outside the bins.
    pub fn units_outside(&self, margin: f64) -> usize {
        let (low, high) = (self.bins.low(), self.bins.high());
        let is_outside =
            |(estimate, se): &(&f64, &f64)| (low - *estimate).max(*estimate - high) > margin * *se;
        self.estimates.iter().zip(&self.standard_errors).filter(is_outside).count()
    }
}

pub(super) fn is_weight(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

pub(super) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

fn check_units(count: usize) -> Result<(), Error> {
    match count {
        0 => Err(Error::NoUnits),
        1..=Likelihoods::UNIT_LIMIT => Ok(()),
        _ => Err(Error::TooManyUnits { count }),
    }
}
