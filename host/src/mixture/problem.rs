//! The units laid out in tiles for the solver's passes, which run on threads.

use std::array::from_fn;
use std::ops::Range;

use bayeslet_core::math::CompensatedSum;
use bayeslet_core::mixture::kernel::{Pass, Totals, share};
use rayon::prelude::*;

use super::gaussian::Gaussian;
use super::likelihoods::Source;
use super::tile::{Column, Point, Sums, TILE, Tile};
use super::{Likelihoods, Measurements};

/// The units of one task. The tasks, and the order of their sums, do not depend on the threads.
const CHUNK: usize = 8_192;
/// Up to this many likelihoods (16 MB) are kept between passes.
const STORED: usize = 1 << 21;

pub(super) struct Problem<'a> {
    likelihoods: &'a Likelihoods,
    chunks: Vec<Chunk>,
}

/// Each vector has one element for each tile, or none.
struct Chunk {
    first: usize,
    shares: Vec<Column>,
    /// Estimates and standard errors.
    measurements: Vec<[Column; 2]>,
    stored: Vec<Tile>,
    ln_scale: f64,
}

impl<'a> Problem<'a> {
    pub fn new(likelihoods: &'a Likelihoods) -> Self {
        let (units, total) = (likelihoods.units(), likelihoods.total_weight());
        let chunk = |index: usize| {
            let mut chunk =
                Chunk::new(likelihoods, index * CHUNK..units.min((index + 1) * CHUNK), total);
            if units * likelihoods.columns() <= STORED {
                let mut stored = Vec::with_capacity(chunk.shares.len());
                chunk.for_each_tile(likelihoods, |tile, _| stored.push(tile.clone()));
                chunk.stored = stored;
            }
            chunk
        };
        Self {
            likelihoods,
            chunks: (0..units.div_ceil(CHUNK)).into_par_iter().map(chunk).collect(),
        }
    }

    pub fn pass(&self, pass: Pass<'_, f64>) -> Totals<f64> {
        let sums = self.sum(&self.chunks, Point { weights: pass.weights, columns: pass.columns });
        pass.gradient.copy_from_slice(&sums.gradient);
        pass.hessian.copy_from_slice(&sums.hessian);
        let ln_scale = self.chunks.iter().map(|chunk| chunk.ln_scale).sum();
        Totals { merit: sums.merit.total(), ln_scale, starved: sums.starved }
    }

    fn sum(&self, chunks: &[Chunk], point: Point<'_>) -> Sums {
        if let [chunk] = chunks {
            let mut sums = Sums::zero(point);
            chunk
                .for_each_tile(self.likelihoods, |tile, shares| sums.add_tile(point, tile, shares));
            return sums;
        }
        let (left, right) = chunks.split_at(chunks.len() / 2);
        let (left, right) = rayon::join(|| self.sum(left, point), || self.sum(right, point));
        left.merge(right)
    }
}

impl Chunk {
    fn new(likelihoods: &Likelihoods, units: Range<usize>, total: f64) -> Self {
        let first = units.start;
        let order = likelihoods
            .measurements()
            .map_or_else(|| units.clone().collect(), |data| like_with_like(data, units.clone()));
        let share_of = |unit: Option<&usize>| {
            let weight = unit.map_or(0.0, |&unit| likelihoods.weight(unit));
            if weight > 0.0 { share(weight, total) } else { 0.0 }
        };
        let shares =
            order.chunks(TILE).map(|tile| from_fn(|lane| share_of(tile.get(lane)))).collect();

        let mut ln_scale = CompensatedSum::ZERO;
        let mut add_scale = |unit, ln: f64| ln_scale.add(likelihoods.weight(unit) / total * ln);
        let measurements = match &likelihoods.source {
            Source::Gaussian(Measurements { estimates, standard_errors: ses, bins }) => {
                let kernel = Gaussian::new(bins);
                units.for_each(|unit| {
                    add_scale(unit, kernel.ln_scale(estimates[unit], ses[unit], 1.0))
                });
                let pick = |tile: &[usize], values: &[f64]| {
                    from_fn(|lane| values[tile[lane.min(tile.len() - 1)]])
                };
                order.chunks(TILE).map(|tile| [pick(tile, estimates), pick(tile, ses)]).collect()
            }
            Source::Matrix { ln_scales, .. } => {
                units.for_each(|unit| add_scale(unit, ln_scales[unit]));
                Vec::new()
            }
        };
        Self { first, shares, measurements, stored: Vec::new(), ln_scale: ln_scale.total() }
    }

    fn for_each_tile(&self, likelihoods: &Likelihoods, mut visit: impl FnMut(&Tile, &Column)) {
        let (mut tile, bins) = (Tile::default(), likelihoods.columns());
        match &likelihoods.source {
            _ if !self.stored.is_empty() => {
                self.stored.iter().zip(&self.shares).for_each(|(tile, shares)| visit(tile, shares));
            }
            Source::Gaussian(data) => {
                let kernel = Gaussian::new(&data.bins);
                for ([estimates, ses], shares) in self.measurements.iter().zip(&self.shares) {
                    kernel.fill(estimates, ses, &mut tile);
                    visit(&tile, shares);
                }
            }
            Source::Matrix { rows, .. } => {
                for (rows, shares) in
                    rows[self.first * bins..].chunks(TILE * bins).zip(&self.shares)
                {
                    tile.read_rows(rows, bins);
                    visit(&tile, shares);
                }
            }
        }
    }
}

/// Orders units by the size of their standard error, then by estimate, so that those of a tile
/// reach the same few bins. That gains nothing if every unit reaches most bins.
fn like_with_like(data: &Measurements, units: Range<usize>) -> Vec<usize> {
    let (low, span) = (data.bins.low(), data.bins.high() - data.bins.low());
    if data.standard_errors[units.clone()].iter().all(|se| 20.0 * se > span) {
        return units.collect();
    }
    let first = units.start;
    let key = |unit: usize| {
        let octave = data.standard_errors[unit].to_bits() >> 52;
        let place = ((data.estimates[unit] - low) / span * f64::from(u32::MAX)) as u32;
        (octave << 32 | u64::from(place)) * CHUNK as u64 + (unit - first) as u64
    };
    let mut keys: Vec<u64> = units.map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| first + (key % CHUNK as u64) as usize).collect()
}
