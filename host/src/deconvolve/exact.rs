//! Every unit's own likelihood under a few draws of the population.

use faer::MatRef;
use rayon::prelude::*;

use super::rows::{Row, Rows, Scratch};
use super::vector;
use crate::mcmc::{Draws, Trace};
use crate::mixture::Likelihoods;

/// Enough draws to tell a spread to within a fifth.
pub(super) const PROBES: usize = 16;
const BLOCK: usize = 256;

/// Maps each block of units, in order, given its first unit and ln (L x)ᵢ up to a constant for
/// each unit: a column for each of the `populations`.
pub(super) fn map_blocks<T: Send>(
    likelihoods: &Likelihoods,
    populations: &[f64],
    map: impl Fn(usize, MatRef<'_, f64>) -> T + Sync,
) -> Vec<T> {
    let columns = likelihoods.columns();
    let populations =
        MatRef::from_column_major_slice(populations, columns, populations.len() / columns);
    let block = |rows: &mut Vec<f64>, first: usize| {
        let count = BLOCK.min(likelihoods.units() - first);
        rows.resize(count * columns, 0.0);
        likelihoods.fill_rows(first, rows, &mut [0.0; BLOCK][..count]);
        let mut fits = MatRef::from_row_major_slice(rows, count, columns) * populations;
        vector::dispatch(
            #[inline(always)]
            || {
                for population in 0..fits.ncols() {
                    for fit in fits.col_as_slice_mut(population) {
                        *fit = vector::ln(fit.max(Rows::LEAST_FIT));
                    }
                }
            },
        );
        map(first, fits.as_ref())
    };
    (0..likelihoods.units()).into_par_iter().step_by(BLOCK).map_init(Vec::new, block).collect()
}

/// The standard deviation, over draws, of the merged log-likelihood less the exact one.
pub(super) fn error_of(merged: &Rows, likelihoods: &Likelihoods, draws: &Draws) -> f64 {
    let probes = draws.thinned(PROBES);
    let sums = map_blocks(likelihoods, &probes, |first, ln_fits| {
        let weight = |row: usize| Row::weight_of(likelihoods, first + row);
        faer::Row::from_fn(ln_fits.nrows(), weight) * ln_fits
    });
    let mut scratch = Scratch::default();
    let error = |(probe, weights): (usize, &[f64])| {
        let exact: f64 = sums.iter().map(|block| block[probe]).sum();
        merged.value(weights, &mut scratch) - exact
    };
    let errors = probes.chunks_exact(draws.width()).enumerate().map(error).collect();
    Trace::new(errors, 1).map_or(0.0, |errors| errors.sd())
}
