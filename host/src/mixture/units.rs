//! What a population says of each unit.
//!
//! Each function takes `populations`: one or more sets of bin weights, one after another. The
//! NPMLE is one set, and a posterior is its draws. The results are averaged over them.

use std::ops::Range;

use bayeslet_core::math::Real;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::RngExt;
use rand_core::Rng;
use rayon::prelude::*;

use super::belief::CutNormals;
use super::likelihoods::check_length;
use super::population::normalise;
use super::{Belief, Error, Likelihoods, Population, Profile, Sketch, UnitSummary, vector};

/// The units of one task.
const BLOCK: usize = 128;
/// Below this fit, the tails that a row leaves out could matter.
const LEAST_FIT: f64 = 1e-10;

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
    /// Within a bin, a unit's value follows its likelihood.
    pub fn unit_summaries(
        &self,
        populations: &[f64],
        level: f64,
    ) -> Result<Vec<UnitSummary>, Error> {
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::Level { level });
        }
        self.ask_units(populations, |_, belief| belief.summary(level))
    }

    /// Puts a question to each unit's posterior.
    pub(crate) fn ask_units<T: Send + Default + Clone>(
        &self,
        populations: &[f64],
        question: impl Fn(usize, &dyn Belief) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let (family, bins) = self.origin().ok_or(Error::NeedsMeasurements)?;
        let (populations, columns) = (self.normalised(populations)?, self.columns());
        let mut answers = vec![T::default(); self.units()];
        let room = || [(); 2].map(|()| vec![0.0; BLOCK * columns]);
        answers.par_chunks_mut(BLOCK).enumerate().for_each_init(room, |room, (block, answers)| {
            let [rows, probabilities] =
                room.each_mut().map(|room| &mut room[..answers.len() * columns]);
            let (first, mut ln_scales) = (block * BLOCK, [0.0; BLOCK]);
            self.fill_rows(first, rows, &mut ln_scales[..answers.len()]);
            self.fill_probabilities(&populations, first, rows, probabilities);
            for (index, answer) in answers.iter_mut().enumerate() {
                let [row, probabilities] =
                    [&*rows, &*probabilities].map(|all| &all[index * columns..][..columns]);
                let (unit, ln_scale) = (first + index, ln_scales[index]);
                *answer = if family.is_normal() {
                    question(
                        unit,
                        &CutNormals {
                            unit: family.sketch(unit),
                            bins,
                            row,
                            ln_scale,
                            probabilities,
                        },
                    )
                } else {
                    question(unit, &Profile::new(family, unit, bins).given(probabilities))
                };
            }
        });
        Ok(answers)
    }

    /// Puts a question to each unit's posterior under one population, on bins of its own.
    pub(crate) fn ask_under<T: Send + Default + Clone>(
        &self,
        population: &Population<'_>,
        question: impl Fn(usize, &dyn Belief) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let (family, bins) = (self.origin().ok_or(Error::NeedsMeasurements)?.0, population.bins());
        if family.is_normal() {
            return self.on(bins.clone())?.ask_units(population.weights(), question);
        }
        // A profile gives both the row and the posterior, so no matrix is stored.
        let answer = |unit: usize| {
            let profile = Profile::new(family, unit, bins);
            let row = ExactRow::of_row(profile.row.clone());
            question(unit, &profile.given(&row.probabilities(population.weights())))
        };
        Ok((0..self.units()).into_par_iter().map(answer).collect())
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
        let (family, bins) = self.origin().ok_or(Error::NeedsMeasurements)?;
        let populations = self.normalised(populations)?;
        let (exact, sketch) = (ExactRow::new(self, unit), family.sketch(unit));
        let profile = (!family.is_normal()).then(|| Profile::new(family, unit, bins));
        let draw = |population: &[f64]| {
            let (probabilities, p) = (exact.probabilities(population), rng.random());
            match &profile {
                Some(profile) => profile.given(&probabilities).quantile(p),
                None => sketch.quantile(bins, &probabilities, p),
            }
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
        populations.chunks_exact_mut(self.columns()).try_for_each(normalise)?;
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
        let mut is_far = vec![false; units];
        vector::dispatch(
            #[inline(always)]
            || {
                for (unit, is_far) in is_far.iter_mut().enumerate() {
                    for fit in fits.col_as_slice_mut(unit) {
                        *is_far |= *fit < LEAST_FIT;
                        *fit = 1.0 / fit.at_least(LEAST_FIT);
                    }
                }
            },
        );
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
            row.iter_mut().for_each(|sum| *sum /= draws as f64);
        }
    }
}

/// A unit's likelihoods, up to a factor, with no tail left out.
struct ExactRow {
    /// The likelihoods, with a greatest of about 1.
    scaled: Vec<f64>,
    /// Their logarithms, if any of them may have underflowed.
    logs: Option<Vec<f64>>,
}

impl ExactRow {
    fn new(likelihoods: &Likelihoods, unit: usize) -> Self {
        let Some(data) = likelihoods.measurements() else {
            let mut row = vec![0.0; likelihoods.columns()];
            likelihoods.fill_rows(unit, &mut row, &mut [0.0]);
            return Self::of_row(row);
        };
        let (estimate, se) = (data.estimates[unit], data.standard_errors[unit]);
        let nearest = estimate.clamp(data.bins.low(), data.bins.high());
        let ln_likelihood = |(bin, width): (usize, f64)| {
            let piece = Sketch { centre: estimate, scale: se }.cut(&data.bins, bin);
            let (anchor, mean) =
                piece.map_or((0.0, 1.0), |piece| (piece.anchor(), piece.mass() * se / width));
            let offset = (anchor - nearest) / se;
            mean.ln() - offset * ((nearest - estimate) / se + 0.5 * offset)
        };
        Self::of_logs(data.bins.widths().into_iter().enumerate().map(ln_likelihood).collect())
    }

    fn of_row(scaled: Vec<f64>) -> Self {
        Self { scaled, logs: None }
    }

    fn of_logs(logs: Vec<f64>) -> Self {
        let greatest = logs.iter().copied().fold(f64::MIN, f64::max);
        Self { scaled: logs.iter().map(|ln| (ln - greatest).exp()).collect(), logs: Some(logs) }
    }

    fn probabilities(&self, population: &[f64]) -> Vec<f64> {
        let mut products: Vec<f64> =
            self.scaled.iter().zip(population).map(|(l, x)| l * x).collect();
        if vector::sum(&products) > 1e-200 {
            vector::normalise(&mut products);
            return products;
        }
        let logs =
            self.logs.clone().unwrap_or_else(|| self.scaled.iter().map(|l| l.ln()).collect());
        let mut terms: Vec<f64> = logs.iter().zip(population).map(|(ln, x)| ln + x.ln()).collect();
        if terms.iter().all(|term| !term.is_finite()) {
            terms.copy_from_slice(&logs);
        }
        let greatest = terms.iter().copied().fold(f64::MIN, f64::max);
        terms.iter_mut().for_each(|term| *term = (*term - greatest).exp());
        let total: f64 = terms.iter().sum();
        terms.into_iter().map(|term| term / total).collect()
    }
}
