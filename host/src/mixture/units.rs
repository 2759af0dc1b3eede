//! What a population says of each unit.
//!
//! Each function takes `populations`: one or more sets of bin weights, one after another. The
//! NPMLE is one set, and a posterior is its draws. The results are averaged over them.

use std::ops::Range;

use bayeslet_core::math::TruncatedNormal;
use bayeslet_core::mixture::Shrunk;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::RngExt;
use rand_core::Rng;
use rayon::prelude::*;

use super::likelihoods::{check_length, is_weight};
use super::{Error, Likelihoods, Measurements};

/// The units of one task.
const BLOCK: usize = 128;
/// Below this fit, the tails that a row leaves out could matter.
const LEAST_FIT: f64 = 1e-10;
/// Bins less probable than this do not change a unit's mean, SD or interval.
const LEAST_PROBABILITY: f64 = 1e-14;

/// The posterior of one unit's true value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UnitSummary {
    /// The shrunk estimate.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The lower end of the central interval.
    pub lower: f64,
    /// The upper end of the central interval.
    pub upper: f64,
    /// The local false sign rate: the lesser of P(value ≤ 0) and P(value ≥ 0).
    pub lfsr: f64,
}

impl Likelihoods {
    /// The probability that each of `units` lies in each bin, row after row.
    ///
    /// A row of a matrix that no population can explain keeps its likelihoods, as if all bins
    /// had equal weight.
    ///
    /// # Panics
    /// If `units` run past the last one.
    pub fn bin_probabilities(
        &self,
        populations: &[f64],
        units: Range<usize>,
    ) -> Result<Vec<f64>, Error> {
        let populations = self.normalised(populations)?;
        let mut probabilities = vec![0.0; units.len() * self.columns()];
        probabilities.par_chunks_mut(BLOCK * self.columns()).enumerate().for_each(
            |(block, rows)| {
                self.fill_probabilities(&populations, units.start + block * BLOCK, rows);
            },
        );
        Ok(probabilities)
    }

    /// Each unit's posterior, with a central interval that holds `level` of it.
    ///
    /// Within a bin, a unit's value follows its Gaussian truncated to that bin.
    pub fn unit_summaries(
        &self,
        populations: &[f64],
        level: f64,
    ) -> Result<Vec<UnitSummary>, Error> {
        let data = self.measurements().ok_or(Error::NeedsMeasurements)?;
        let populations = self.normalised(populations)?;
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::Level { level });
        }
        let mut summaries = vec![UnitSummary::default(); self.units()];
        let blocks = summaries.par_chunks_mut(BLOCK).enumerate();
        blocks.for_each_init(Vec::new, |rows, (block, summaries)| {
            rows.resize(summaries.len() * self.columns(), 0.0);
            self.fill_probabilities(&populations, block * BLOCK, rows);
            let units = (block * BLOCK..).zip(rows.chunks_exact(self.columns()));
            for (summary, (unit, probabilities)) in summaries.iter_mut().zip(units) {
                *summary = data.summarise(unit, probabilities, level);
            }
        });
        Ok(summaries)
    }

    /// One draw of a unit's true value under each population.
    ///
    /// # Panics
    /// If there is no such unit.
    pub fn unit_draws(
        &self,
        populations: &[f64],
        unit: usize,
        rng: &mut impl Rng,
    ) -> Result<Vec<f64>, Error> {
        let data = self.measurements().ok_or(Error::NeedsMeasurements)?;
        let populations = self.normalised(populations)?;
        let row = ExactRow::new(self, unit);
        let draw = |population: &[f64]| {
            let probabilities = row.probabilities(population);
            let (mut left, mut chosen) = (rng.random::<f64>(), 0);
            for (bin, probability) in probabilities.into_iter().enumerate() {
                if left >= 0.0 && probability > 0.0 {
                    (left, chosen) = (left - probability, bin);
                }
            }
            data.piece(unit, chosen).quantile(rng.random())
        };
        Ok(populations.chunks_exact(self.columns()).map(draw).collect())
    }

    fn normalised(&self, populations: &[f64]) -> Result<Vec<f64>, Error> {
        let whole = populations.len().max(1).next_multiple_of(self.columns());
        check_length("weights of bins", whole, populations.len())?;
        let mut populations = populations.to_vec();
        for population in populations.chunks_exact_mut(self.columns()) {
            if !(population.iter().all(|&weight| is_weight(weight)) && normalise(population)) {
                return Err(Error::Population);
            }
        }
        Ok(populations)
    }

    /// Lᵢₖ times the mean of xₖ / (L x)ᵢ, which is two matrix products.
    fn fill_probabilities(&self, populations: &[f64], first: usize, rows: &mut [f64]) {
        let bins = self.columns();
        let (units, draws) = (rows.len() / bins, populations.len() / bins);
        self.fill_rows(first, rows, &mut vec![0.0; units]);
        let weights = MatRef::from_column_major_slice(populations, bins, draws);
        let likelihoods = MatRef::from_column_major_slice(rows, bins, units);
        let mut fits = Mat::zeros(draws, units);
        matmul(&mut fits, Accum::Replace, weights.transpose(), likelihoods, 1.0, Par::Seq);
        let is_far: Vec<bool> =
            fits.col_iter().map(|fits| fits.iter().any(|&fit| fit < LEAST_FIT)).collect();
        for unit in 0..units {
            fits.col_as_slice_mut(unit).iter_mut().for_each(|fit| *fit = 1.0 / fit.max(LEAST_FIT));
        }
        let mut factors = vec![0.0; rows.len()];
        let target = MatMut::from_column_major_slice_mut(&mut factors, bins, units);
        matmul(target, Accum::Replace, weights, &fits, 1.0 / draws as f64, Par::Seq);
        rows.iter_mut()
            .zip(factors)
            .for_each(|(value, factor)| *value = (*value * factor).min(1.0));

        for (index, row) in
            rows.chunks_exact_mut(bins).enumerate().filter(|&(index, _)| is_far[index])
        {
            let exact = ExactRow::new(self, first + index);
            row.fill(0.0);
            for population in populations.chunks_exact(bins) {
                row.iter_mut().zip(exact.probabilities(population)).for_each(|(sum, p)| *sum += p);
            }
            normalise(row);
        }
    }
}

/// A unit's log-likelihoods, up to a constant, with no tail left out.
struct ExactRow(Vec<f64>);

impl ExactRow {
    fn new(likelihoods: &Likelihoods, unit: usize) -> Self {
        let Some(data) = likelihoods.measurements() else {
            let mut row = vec![0.0; likelihoods.columns()];
            likelihoods.fill_rows(unit, &mut row, &mut [0.0]);
            return Self(row.into_iter().map(f64::ln).collect());
        };
        let (estimate, se) = (data.estimates[unit], data.standard_errors[unit]);
        let nearest = estimate.clamp(data.bins.low(), data.bins.high());
        let ln_likelihood = |(bin, width): (usize, f64)| {
            let piece = data.piece(unit, bin);
            let offset = (piece.anchor() - nearest) / se;
            (piece.moments().mass * se / width).ln()
                - offset * ((nearest - estimate) / se + 0.5 * offset)
        };
        Self(data.bins.widths().into_iter().enumerate().map(ln_likelihood).collect())
    }

    fn probabilities(&self, population: &[f64]) -> Vec<f64> {
        let mut terms: Vec<f64> =
            self.0.iter().zip(population).map(|(ln, x)| ln + x.ln()).collect();
        if terms.iter().all(|term| !term.is_finite()) {
            terms.copy_from_slice(&self.0);
        }
        let greatest = terms.iter().copied().fold(f64::MIN, f64::max);
        terms.iter_mut().for_each(|term| *term = (*term - greatest).exp());
        normalise(&mut terms);
        terms
    }
}

impl Measurements {
    fn piece(&self, unit: usize, bin: usize) -> TruncatedNormal<f64> {
        let edges = self.bins.edges();
        TruncatedNormal::new(
            self.estimates[unit],
            self.standard_errors[unit],
            edges[bin],
            edges[bin + 1],
        )
    }

    fn summarise(&self, unit: usize, probabilities: &[f64], level: f64) -> UnitSummary {
        let pieces = probabilities.iter().enumerate().filter(|&(_, &p)| p > LEAST_PROBABILITY);
        let pieces = pieces.map(|(bin, &probability)| (probability, self.piece(unit, bin)));
        let Shrunk { mean, sd, lower, upper } =
            Shrunk::of_pieces(pieces, self.standard_errors[unit], level);

        let at_zero = self.bins.edges()[1..self.bins.count()].partition_point(|&edge| edge <= 0.0);
        let split = probabilities[at_zero];
        let negative = if split > 0.0 { split * self.piece(unit, at_zero).cdf(0.0) } else { 0.0 };
        let below = probabilities[..at_zero].iter().sum::<f64>() + negative;
        let above = probabilities[at_zero + 1..].iter().sum::<f64>() + (split - negative);
        UnitSummary { mean, sd, lower, upper, lfsr: below.min(above).min(0.5) }
    }
}

/// Scales `values` to sum to 1, and tells whether that was possible.
fn normalise(values: &mut [f64]) -> bool {
    let total: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    total > 0.0 && total.is_finite()
}
