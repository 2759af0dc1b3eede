//! Every unit's own likelihood under a few draws of the population.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::rows::{Rows, Scratch};
use super::vector;
use crate::mcmc::{Draws, Trace};
use crate::mixture::Likelihoods;

/// Enough draws to tell a spread to within a fifth.
const PROBES: usize = 16;
/// The SD of ln (L x)ᵢ above which a unit gets every draw. Below it, the mean weights misplace
/// the unit's mean by at most that share of its SD, and in practice by much less.
const SENSITIVE: f64 = 0.05;
const BLOCK: usize = 256;

/// Maps each block of units, in order, given its first unit and ln (L x)ᵢ up to a constant for
/// each unit: a column for each of the `populations`.
fn map_blocks<T: Send>(
    likelihoods: &Likelihoods,
    populations: &[f64],
    map: impl Fn(usize, &Mat<f64>) -> T + Sync,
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
        map(first, &fits)
    };
    (0..likelihoods.units()).into_par_iter().step_by(BLOCK).map_init(Vec::new, block).collect()
}

/// What every unit's own likelihood shows, at a few draws.
pub(super) struct Probe {
    /// The standard deviation of the log-likelihood of `rows` less the exact one.
    pub error: f64,
    /// The units whose likelihood varies so much that their results need every draw.
    pub sensitive: Vec<usize>,
}

pub(super) fn probe(rows: &Rows, likelihoods: &Likelihoods, draws: &Draws) -> Probe {
    let probes = draws.thinned(PROBES);
    let blocks = map_blocks(likelihoods, &probes, |first, ln_fits| {
        let (units, count) = ln_fits.shape();
        let weights: Vec<f64> =
            (first..first + units).map(|unit| likelihoods.weight(unit)).collect();
        let (mut sums, mut squares) = (vec![0.0; units], vec![0.0; units]);
        let total = |probe: usize| {
            let (own, base) = (ln_fits.col_as_slice(probe), ln_fits.col_as_slice(0));
            for ((sum, square), (own, base)) in
                sums.iter_mut().zip(&mut squares).zip(own.iter().zip(base))
            {
                (*sum, *square) = (*sum + (own - base), *square + (own - base).powi(2));
            }
            own.iter().zip(&weights).map(|(ln, weight)| ln * weight).sum()
        };
        let totals: Vec<f64> = (0..count).map(total).collect();
        let varies = |&at: &usize| {
            squares[at] - sums[at].powi(2) / count as f64 > (count - 1) as f64 * SENSITIVE.powi(2)
        };
        (totals, (0..units).filter(varies).map(|at| first + at).collect::<Vec<_>>())
    });
    let mut scratch = Scratch::default();
    let error = |(probe, weights): (usize, &[f64])| {
        rows.value(weights, &mut scratch) - blocks.iter().map(|block| block.0[probe]).sum::<f64>()
    };
    let errors = probes.chunks_exact(draws.width()).enumerate().map(error).collect();
    Probe {
        error: Trace::new(errors, 1).map_or(0.0, |errors| errors.sd()),
        sensitive: blocks.into_iter().flat_map(|block| block.1).collect(),
    }
}
