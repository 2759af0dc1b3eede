//! Each unit's likelihood in each bin.

use std::array::from_fn;
use std::sync::Arc;

use bayeslet_core::math::{CompensatedSum, Real};
use rayon::prelude::*;

use super::gaussian::Gaussian;
use super::tile::{TILE, Tile};
use super::{Bins, Chosen, Error, Family, Normal, Profile, Sketch, bins};

/// The likelihood of each unit (a row) in each bin (a column), and the weight of each row.
#[derive(Clone, Debug)]
pub struct Likelihoods {
    pub(super) source: Source,
    /// What the rows came from, unless they were given as a matrix.
    origin: Option<(Arc<dyn Family>, Bins)>,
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
    /// The most units × bins of a family that is not normal, whose rows are stored.
    pub const CELL_LIMIT: usize = 250_000_000;

    /// Normal likelihoods, averaged over each bin. Rows are computed when needed, not stored.
    pub fn gaussian(
        estimates: Vec<f64>,
        standard_errors: Vec<f64>,
        bins: Bins,
    ) -> Result<Self, Error> {
        Self::normal(estimates, standard_errors, bins, None)
    }

    fn normal(
        estimates: Vec<f64>,
        standard_errors: Vec<f64>,
        bins: Bins,
        family: Option<Arc<dyn Family>>,
    ) -> Result<Self, Error> {
        Self::check_measurements(&estimates, &standard_errors)?;
        let kernel = Gaussian::new(&bins);
        let mut units = estimates.iter().zip(&standard_errors);
        if let Some(row) = units.position(|(&estimate, &se)| !kernel.is_in_scale(estimate, se)) {
            return Err(Error::OutOfScale { row });
        }
        let family = match family {
            Some(family) => family,
            None => Arc::new(Normal::new(&estimates, &standard_errors)?),
        };
        let origin = Some((family, bins.clone()));
        let source = Source::Gaussian(Measurements { estimates, standard_errors, bins });
        Ok(Self { source, origin, weights: None })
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
        let ln_scales = scale_rows(&mut values, columns)?;
        Ok(Self { source: Source::Matrix { rows: values, ln_scales }, origin: None, weights: None })
    }

    /// Any family's likelihoods, averaged over each bin. Every unit must say something.
    pub fn of(family: Arc<dyn Family>, bins: Bins) -> Result<Self, Error> {
        let (units, columns) = (family.units(), bins.count());
        bins.check_within(family.link().range())?;
        let sketches = (0..units).map(|unit| family.sketch(unit));
        if family.is_normal() {
            let (estimates, ses) = sketches.map(|one| (one.centre, one.scale)).unzip();
            return Self::normal(estimates, ses, bins, Some(family));
        } else if units.saturating_mul(columns) > Self::CELL_LIMIT {
            return Err(Error::TooManyCells { units, bins: columns });
        }

        let (mut rows, mut ln_scales) = (vec![0.0; units * columns], vec![0.0; units]);
        let each = rows.par_chunks_mut(columns).zip(&mut ln_scales).enumerate();
        each.for_each(|(unit, (row, ln_scale))| {
            let profile = Profile::new(&*family, unit, &bins);
            row.copy_from_slice(&profile.row);
            *ln_scale = profile.ln_scale;
        });
        let out_of_scale =
            |error: Error| error.row().map_or(error, |row| Error::OutOfScale { row });
        let greatest = scale_rows(&mut rows, columns).map_err(out_of_scale)?;
        ln_scales.iter_mut().zip(greatest).for_each(|(ln_scale, more)| *ln_scale += more);
        Ok(Self {
            source: Source::Matrix { rows, ln_scales },
            origin: Some((family, bins)),
            weights: None,
        })
    }

    /// The same units and weights on other bins.
    pub fn on(&self, bins: Bins) -> Result<Self, Error> {
        let (family, _) = self.origin.clone().ok_or(Error::NeedsMeasurements)?;
        Ok(Self { weights: self.weights.clone(), ..Self::of(family, bins)? })
    }

    /// Some of the units, each with a weight of 1.
    pub(crate) fn choose(&self, units: Vec<usize>) -> Result<Self, Error> {
        let (family, bins) = self.origin.clone().ok_or(Error::NeedsMeasurements)?;
        Self::of(Arc::new(Chosen { family, units }), bins)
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

    /// The estimates, their standard errors and the bins, if the likelihoods are normal.
    pub fn measurements(&self) -> Option<&Measurements> {
        match &self.source {
            Source::Gaussian(measurements) => Some(measurements),
            Source::Matrix { .. } => None,
        }
    }

    /// The family and the bins, unless this is a matrix.
    pub fn origin(&self) -> Option<(&dyn Family, &Bins)> {
        self.origin.as_ref().map(|(family, bins)| (&**family, bins))
    }

    /// The sketches of the units that have a weight. A matrix has none.
    pub(crate) fn sketches(&self) -> impl Iterator<Item = Sketch> + Clone {
        let counted = (0..self.units()).filter(|&unit| self.weight(unit) > 0.0);
        counted.filter_map(|unit| Some(self.origin()?.0.sketch(unit)))
    }

    /// The bins, or for a matrix, bins about the numbers of its columns.
    pub(crate) fn axis(&self) -> Bins {
        let numbers = || {
            Bins::equal(0.5, self.columns() as f64 + 0.5, self.columns())
                .expect("the columns were counted")
        };
        self.origin().map_or_else(numbers, |(_, bins)| bins.clone())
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

/// Scales each row to a maximum of 1, and returns the logarithms of the old maxima.
fn scale_rows(values: &mut [f64], columns: usize) -> Result<Vec<f64>, Error> {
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
    values.chunks_exact_mut(columns).enumerate().map(scale).collect()
}

pub(super) fn is_weight(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

fn check_units(count: usize) -> Result<(), Error> {
    match count {
        0 => Err(Error::NoUnits),
        1..=Likelihoods::UNIT_LIMIT => Ok(()),
        _ => Err(Error::TooManyUnits { count }),
    }
}
