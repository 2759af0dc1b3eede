//! The log-likelihood Σᵢ wᵢ ln (L x)ᵢ, laid out for the many gradients that sampling takes.

use std::array::from_fn;

use faer::Mat;

use super::vector;
use crate::mixture::{Error, Likelihoods};

/// The rows in a block: four vectors of four.
const LANES: usize = 16;
type Lanes = [f64; LANES];

/// Entries this far below their row's greatest are dropped from its ends. Some bin that fits a
/// unit has a weight of about 1 / units, so the unit's likelihood keeps five digits or more.
const NEGLIGIBLE: f64 = 1e-13;

/// One unit's likelihood, in the bins where it counts.
pub(super) struct Row {
    first: usize,
    entries: Vec<f64>,
    weight: f64,
}

impl Row {
    /// Units that are known to lie in `bin`.
    pub fn within(bin: usize, weight: f64) -> Self {
        Self { first: bin, entries: vec![1.0], weight }
    }

    /// The rows of `likelihoods`, under these weights. Those with none are left out.
    pub fn all(
        likelihoods: &Likelihoods,
        weight: impl Fn(usize) -> f64,
    ) -> Result<Vec<Self>, Error> {
        let mut full = vec![0.0; likelihoods.columns()];
        let row = |unit: usize| {
            likelihoods.fill_rows(unit, &mut full, &mut [0.0]);
            let counts = |entry: &f64| *entry > NEGLIGIBLE;
            let ends = full.iter().position(counts).zip(full.iter().rposition(counts));
            let (first, last) = ends.ok_or(Error::OutOfScale { row: unit })?;
            let entries =
                full[first..=last].iter().map(|&entry| if entry > 1e-100 { entry } else { 0.0 });
            Ok(Self { first, entries: entries.collect(), weight: weight(unit) })
        };
        (0..likelihoods.units()).filter(|&unit| weight(unit) != 0.0).map(row).collect()
    }
}

/// Rows that count in about the same bins, stored bin by bin.
struct Block {
    first: usize,
    entries: Vec<Lanes>,
    weights: Lanes,
}

impl Block {
    fn new(rows: &[Row]) -> Self {
        let first = rows.iter().map(|row| row.first).min().unwrap_or(0);
        let end = rows.iter().map(|row| row.first + row.entries.len()).max().unwrap_or(0);
        let mut block =
            Self { first, entries: vec![[0.0; LANES]; end - first], weights: [0.0; LANES] };
        for (lane, row) in rows.iter().enumerate() {
            block.weights[lane] = row.weight;
            for (column, &entry) in block.entries[row.first - first..].iter_mut().zip(&row.entries)
            {
                column[lane] = entry;
            }
        }
        block
    }

    /// (L x)ᵢ for each row.
    #[inline(always)]
    fn fits(&self, x: &[f64]) -> Lanes {
        let mut fits = [Rows::LEAST_FIT; LANES];
        for (column, weight) in self.entries.iter().zip(&x[self.first..]) {
            for lane in 0..LANES {
                fits[lane] += column[lane] * weight;
            }
        }
        fits
    }

    /// Each row's probability of each of the block's bins.
    fn probabilities(&self, x: &[f64]) -> Mat<f64> {
        let fits = self.fits(x);
        Mat::from_fn(LANES, self.entries.len(), |lane, at| {
            self.entries[at][lane] * x[self.first + at] / fits[lane]
        })
    }
}

/// Weighted rows of likelihoods. A weight may be negative, as a quadrature's can be.
pub(super) struct Rows {
    blocks: Vec<Block>,
    columns: usize,
    total: f64,
}

/// Room for [`Rows::ln_likelihood`] to work in.
#[derive(Clone, Default)]
pub(super) struct Scratch(Vec<[f64; 4]>);

impl Rows {
    /// Added to each (L x)ᵢ, so that it has a logarithm and a reciprocal.
    pub const LEAST_FIT: f64 = 1e-280;

    pub fn new(mut rows: Vec<Row>, columns: usize) -> Self {
        rows.sort_by_key(|row| (row.entries.len().ilog2(), 2 * row.first + row.entries.len()));
        let total = rows.iter().map(|row| row.weight).sum();
        Self { blocks: rows.chunks(LANES).map(Block::new).collect(), columns, total }
    }

    /// A row for every unit.
    pub fn of(likelihoods: &Likelihoods) -> Result<Self, Error> {
        let weight = |unit: usize| likelihoods.weights().map_or(1.0, |each| each[unit]);
        Ok(Self::new(Row::all(likelihoods, weight)?, likelihoods.columns()))
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of units that the rows stand for.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The log-likelihood up to a constant, and its gradient. `x` need not sum to 1.
    pub fn ln_likelihood(&self, x: &[f64], gradient: &mut [f64], scratch: &mut Scratch) -> f64 {
        let partial = &mut scratch.0;
        partial.clear();
        partial.resize(self.columns, [0.0; 4]);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for block in &self.blocks {
                    let fits = block.fits(x);
                    let mut pulls = [0.0; LANES];
                    for lane in 0..LANES {
                        pulls[lane] = block.weights[lane] / fits[lane];
                        sums[lane] += block.weights[lane] * vector::ln(fits[lane]);
                    }
                    for (column, partial) in block.entries.iter().zip(&mut partial[block.first..]) {
                        let term = |lane: usize| column[lane] * pulls[lane];
                        *partial = from_fn(|at| {
                            partial[at]
                                + ((term(at) + term(at + 4)) + (term(at + 8) + term(at + 12)))
                        });
                    }
                }
                for (slope, [a, b, c, d]) in gradient.iter_mut().zip(partial) {
                    *slope = (*a + *b) + (*c + *d);
                }
                vector::sum(&sums)
            },
        )
    }

    /// The trace of minus the Hessian in log-ratio coordinates, at weights `x` that sum to 1:
    /// Σᵢ wᵢ Σₖ (pᵢₖ² − xₖ²), where pᵢ is a unit's bin probabilities.
    pub fn information(&self, x: &[f64]) -> f64 {
        let mut trace = -self.total * x.iter().map(|weight| weight * weight).sum::<f64>();
        for block in &self.blocks {
            let probabilities = block.probabilities(x);
            for lane in 0..LANES {
                trace += block.weights[lane] * probabilities.row(lane).squared_norm_l2();
            }
        }
        trace
    }

    /// Fisher's information about ln x, at weights `x` that sum to 1: Σᵢ wᵢ (pᵢ − x)(pᵢ − x)ᵀ.
    pub fn fisher(&self, x: &[f64]) -> Mat<f64> {
        let mut products = Mat::<f64>::zeros(self.columns, self.columns);
        let mut counts = faer::Row::<f64>::zeros(self.columns);
        for block in &self.blocks {
            let (first, width) = (block.first, block.entries.len());
            let probabilities = block.probabilities(x);
            let weights = faer::ColRef::from_slice(&block.weights);
            let weighted = weights.as_diagonal() * &probabilities;
            let mut square = products.submatrix_mut(first, first, width, width);
            square += probabilities.transpose() * &weighted;
            let mut band = counts.subcols_mut(first, width);
            band += weights.transpose() * &probabilities;
        }
        Mat::from_fn(self.columns, self.columns, |j, k| {
            products[(j, k)] - counts[j] * x[k] - x[j] * counts[k] + self.total * x[j] * x[k]
        })
    }
}
