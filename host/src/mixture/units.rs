//! What a population says of each unit.
//!
//! Each function takes `populations`: one or more sets of bin weights, one after another. The
//! NPMLE is one set, and a posterior is its draws. The results are averaged over them.

use std::ops::Range;

use bayeslet_core::math::{Real, TruncatedNormal, normal};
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
        let blocks = probabilities.par_chunks_mut(BLOCK * self.columns()).enumerate();
        blocks.for_each(|(block, probabilities)| {
            let (first, mut rows) = (units.start + block * BLOCK, vec![0.0; probabilities.len()]);
            let ln_scales = &mut [0.0; BLOCK][..rows.len() / self.columns()];
            self.fill_rows(first, &mut rows, ln_scales);
            self.fill_probabilities(&populations, first, &rows, probabilities);
        });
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
        let bins = self.columns();
        summaries.par_chunks_mut(BLOCK).enumerate().for_each(|(block, summaries)| {
            let (mut rows, mut ln_scales) = (vec![0.0; summaries.len() * bins], [0.0; BLOCK]);
            self.fill_rows(block * BLOCK, &mut rows, &mut ln_scales[..summaries.len()]);
            let mut probabilities = vec![0.0; rows.len()];
            self.fill_probabilities(&populations, block * BLOCK, &rows, &mut probabilities);
            for (index, summary) in summaries.iter_mut().enumerate() {
                let row = (&rows[index * bins..][..bins], ln_scales[index]);
                let probabilities = &probabilities[index * bins..][..bins];
                *summary = data.summarise(block * BLOCK + index, row, probabilities, level);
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

    /// The log density of each unit's data under one population, whatever the rows' weights.
    pub fn ln_densities(&self, population: &[f64]) -> Result<Vec<f64>, Error> {
        check_length("weights of bins", self.columns(), population.len())?;
        let population = self.normalised(population)?;
        let mut densities = vec![0.0; self.units()];
        densities.par_chunks_mut(BLOCK).enumerate().for_each(|(block, densities)| {
            let mut rows = vec![0.0; densities.len() * population.len()];
            self.fill_rows(block * BLOCK, &mut rows, densities);
            for (density, row) in densities.iter_mut().zip(rows.chunks(population.len())) {
                *density += row.iter().zip(&population).map(|(l, x)| l * x).sum::<f64>().ln();
            }
        });
        Ok(densities)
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
    fn fill_probabilities(
        &self,
        populations: &[f64],
        first: usize,
        rows: &[f64],
        probabilities: &mut [f64],
    ) {
        let bins = self.columns();
        let (units, draws) = (rows.len() / bins, populations.len() / bins);
        let weights = MatRef::from_column_major_slice(populations, bins, draws);
        let likelihoods = MatRef::from_column_major_slice(rows, bins, units);
        let mut fits = Mat::zeros(draws, units);
        matmul(&mut fits, Accum::Replace, weights.transpose(), likelihoods, 1.0, Par::Seq);
        let is_far: Vec<bool> =
            fits.col_iter().map(|fits| fits.iter().any(|&fit| fit < LEAST_FIT)).collect();
        for unit in 0..units {
            fits.col_as_slice_mut(unit).iter_mut().for_each(|fit| *fit = 1.0 / fit.max(LEAST_FIT));
        }
        let target = MatMut::from_column_major_slice_mut(probabilities, bins, units);
        matmul(target, Accum::Replace, weights, &fits, 1.0 / draws as f64, Par::Seq);
        probabilities.iter_mut().zip(rows).for_each(|(p, value)| *p = (*p * value).at_most(1.0));

        let far_rows = probabilities.chunks_exact_mut(bins).enumerate();
        for (index, row) in far_rows.filter(|&(index, _)| is_far[index]) {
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
            (piece.mass() * se / width).ln() - offset * ((nearest - estimate) / se + 0.5 * offset)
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

    fn summarise(
        &self,
        unit: usize,
        (row, ln_scale): (&[f64], f64),
        probabilities: &[f64],
        level: f64,
    ) -> UnitSummary {
        let (estimate, se, edges) =
            (self.estimates[unit], self.standard_errors[unit], self.bins.edges());
        let counts = |probability: &f64| *probability > LEAST_PROBABILITY;
        let first = probabilities.iter().position(counts).unwrap_or(0);
        let last = probabilities.iter().rposition(counts).unwrap_or(0);
        let pieces = (first..last + 1).map(|bin| (probabilities[bin], self.piece(unit, bin)));

        // With a bin's mass known from its likelihood, its moments need only the density at its
        // edges. Those formulas cancel for a narrow or a far bin.
        let (per_se, mut shared) = (1.0 / se, (usize::MAX, 0.0));
        let spread = |index: usize, piece: &TruncatedNormal<f64>| {
            let bin = first + index;
            let [low, high] = [edges[bin], edges[bin + 1]].map(|edge| (edge - estimate) * per_se);
            if high - low < 0.01 || row[bin] < 1e-18 || low.at_least(-high) > 12.0 {
                return piece.spread();
            }
            let density = |z: f64| (normal::ln_pdf(z) - ln_scale).exp();
            let below = if shared.0 == bin { shared.1 } else { density(low) };
            let above = density(high);
            shared = (bin + 1, above);
            let per_mass = 1.0 / (row[bin] * (edges[bin + 1] - edges[bin]));
            let mean = (below - above) * per_mass;
            let variance = 1.0 + (low * below - high * above) * per_mass - mean * mean;
            [mean - (piece.anchor() - estimate) * per_se, variance.at_least(0.0)]
        };
        let Shrunk { mean, sd, lower, upper } = Shrunk::of_pieces(pieces, spread, se, level);

        let at_zero = self.bins.nearest(0.0);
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
