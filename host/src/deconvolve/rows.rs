//! The log-likelihood Σᵢ wᵢ ln (L x)ᵢ, laid out for the many gradients that sampling takes.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use pulp::{Simd, WithSimd};

use super::vector;
use crate::mixture::{Error, Likelihoods};

/// The rows in a block: four vectors of four.
const LANES: usize = 16;
type Lanes = [f64; LANES];

/// One bin's entries, aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column(Lanes);

impl Column {
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, weight: f64, sums: &mut Lanes) {
        for (sum, &entry) in S::as_mut_simd_f64s(sums).0.iter_mut().zip(S::as_simd_f64s(&self.0).0)
        {
            *sum = simd.mul_add_e_f64s(entry, simd.splat_f64s(weight), *sum);
        }
    }
}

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

    pub fn weight_of(likelihoods: &Likelihoods, unit: usize) -> f64 {
        likelihoods.weight(unit)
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
#[derive(Clone)]
struct Block {
    first: usize,
    entries: Vec<Column>,
    weights: Lanes,
}

impl Block {
    fn new(rows: &[Row]) -> Self {
        let first = rows.iter().map(|row| row.first).min().unwrap_or(0);
        let end = rows.iter().map(|row| row.first + row.entries.len()).max().unwrap_or(0);
        let mut block =
            Self { first, entries: vec![Column::default(); end - first], weights: [0.0; LANES] };
        for (lane, row) in rows.iter().enumerate() {
            block.weights[lane] = row.weight;
            for (column, &entry) in block.entries[row.first - first..].iter_mut().zip(&row.entries)
            {
                column.0[lane] = entry;
            }
        }
        block
    }

    /// (L x)ᵢ for each row.
    #[inline(always)]
    fn fits<S: Simd>(&self, simd: S, x: &[f64]) -> Lanes {
        // Odd and even bins apart, which halves the chain of dependent operations.
        let (mut even, mut odd) = ([Rows::LEAST_FIT; LANES], [0.0; LANES]);
        let (pairs, last) = self.entries.as_chunks::<2>();
        let (weights, last_weight) = x[self.first..][..self.entries.len()].as_chunks::<2>();
        for (columns, weights) in pairs.iter().zip(weights) {
            columns[0].add_to(simd, weights[0], &mut even);
            columns[1].add_to(simd, weights[1], &mut odd);
        }
        for (column, &weight) in last.iter().zip(last_weight) {
            column.add_to(simd, weight, &mut even);
        }
        std::array::from_fn(|lane| even[lane] + odd[lane])
    }

    /// Each row's probability of each of the block's bins.
    fn probabilities(&self, x: &[f64]) -> Mat<f64> {
        let fits = self.fits(pulp::Scalar::new(), x);
        Mat::from_fn(LANES, self.entries.len(), |lane, at| {
            self.entries[at].0[lane] * x[self.first + at] / fits[lane]
        })
    }
}

/// Weighted rows of likelihoods. A weight may be negative, as a quadrature's can be.
pub(super) struct Rows {
    blocks: Vec<Block>,
    /// The blocks' weights, end to end.
    weights: Vec<f64>,
    columns: usize,
    total: f64,
}

/// Room for [`Rows::ln_likelihood`] to work in.
#[derive(Clone)]
pub(super) struct Scratch {
    /// A vector of partial sums for each bin, in one aligned column.
    partial: Mat<f64>,
    /// (L x)ᵢ for each row.
    fits: Vec<Lanes>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { partial: Mat::new(), fits: Vec::new() }
    }
}

impl Rows {
    /// Added to each (L x)ᵢ, so that it has a logarithm and a reciprocal.
    pub const LEAST_FIT: f64 = 1e-280;

    pub fn new(mut rows: Vec<Row>, columns: usize) -> Self {
        rows.sort_by_key(|row| (row.entries.len().ilog2(), 2 * row.first + row.entries.len()));
        let total = rows.iter().map(|row| row.weight).sum();
        let blocks: Vec<Block> = rows.chunks(LANES).map(Block::new).collect();
        let weights = blocks.iter().flat_map(|block| block.weights).collect();
        Self { blocks, weights, columns, total }
    }

    /// A row for every unit.
    pub fn of(likelihoods: &Likelihoods) -> Result<Self, Error> {
        let weight = |unit: usize| Row::weight_of(likelihoods, unit);
        Ok(Self::new(Row::all(likelihoods, weight)?, likelihoods.columns()))
    }

    /// The same rows without one column.
    pub fn without(&self, column: usize) -> Self {
        let mut blocks = self.blocks.clone();
        for block in &mut blocks {
            match column.checked_sub(block.first) {
                None => block.first -= 1,
                Some(at) if at < block.entries.len() => _ = block.entries.remove(at),
                Some(_) => {}
            }
        }
        Self { blocks, weights: self.weights.clone(), columns: self.columns - 1, total: self.total }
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
        pulp::Arch::new().dispatch(Evaluation { rows: self, x, gradient, scratch })
    }

    /// The log-likelihood alone.
    pub fn value(&self, x: &[f64], scratch: &mut Scratch) -> f64 {
        self.ln_likelihood(x, &mut [], scratch)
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
            let square = products.submatrix_mut(first, first, width, width);
            matmul(square, Accum::Add, probabilities.transpose(), &weighted, 1.0, Par::Seq);
            let mut band = counts.subcols_mut(first, width);
            band += weights.transpose() * &probabilities;
        }
        Mat::from_fn(self.columns, self.columns, |j, k| {
            products[(j, k)] - counts[j] * x[k] - x[j] * counts[k] + self.total * x[j] * x[k]
        })
    }
}

/// One call of [`Rows::ln_likelihood`].
struct Evaluation<'a> {
    rows: &'a Rows,
    x: &'a [f64],
    gradient: &'a mut [f64],
    scratch: &'a mut Scratch,
}

impl WithSimd for Evaluation<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self { rows, x, gradient, scratch: Scratch { partial, fits } } = self;
        if partial.nrows() != rows.columns * S::F64_LANES {
            *partial = Mat::zeros(rows.columns * S::F64_LANES, 1);
        }
        let partial = S::as_mut_simd_f64s(partial.col_as_slice_mut(0)).0;
        partial.fill(simd.splat_f64s(0.0));
        fits.resize(rows.blocks.len(), [0.0; LANES]);
        for (block, fits) in rows.blocks.iter().zip(fits.iter_mut()) {
            *fits = block.fits(simd, x);
            if gradient.is_empty() {
                continue;
            }
            let pulls: Lanes = std::array::from_fn(|lane| block.weights[lane] / fits[lane]);
            for (column, partial) in block.entries.iter().zip(&mut partial[block.first..]) {
                for (&entry, &pull) in
                    S::as_simd_f64s(&column.0).0.iter().zip(S::as_simd_f64s(&pulls).0)
                {
                    *partial = simd.mul_add_e_f64s(entry, pull, *partial);
                }
            }
        }
        for (slope, &partial) in gradient.iter_mut().zip(&*partial) {
            *slope = simd.reduce_sum_f64s(partial);
        }

        // One long loop of logarithms overlaps better than many short ones.
        let terms = fits.as_flattened_mut();
        for (term, weight) in terms.iter_mut().zip(&rows.weights) {
            *term = weight * vector::ln(*term);
        }
        vector::sum(terms)
    }
}
