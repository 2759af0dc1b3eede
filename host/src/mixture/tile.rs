//! The likelihoods of a few units, bin by bin, and their part of the solver's sums.

use std::ops::Range;

use bayeslet_core::math::{CompensatedSum, Real};
use bayeslet_core::mixture::kernel::STARVED;
use pulp::{Arch, Simd, WithSimd};

use super::lanes::Lanes;

/// The units in a tile. With 100 bins, a tile fits the first-level cache.
pub(super) const TILE: usize = 32;

/// One number for each unit of a tile.
pub(super) type Column = [f64; TILE];

/// The likelihoods in the bins from `first` on. In the others, all are negligible.
#[derive(Clone, Default)]
pub(super) struct Tile {
    first: usize,
    columns: Vec<Column>,
}

impl Tile {
    /// Makes room for the bins in `band`, to be overwritten.
    #[inline]
    pub fn reset(&mut self, band: Range<usize>) -> &mut [Column] {
        self.first = band.start;
        self.columns.resize(band.len(), [0.0; TILE]);
        &mut self.columns
    }

    /// Takes up to [`TILE`] rows of `bins` likelihoods.
    pub fn read_rows(&mut self, rows: &[f64], bins: usize) {
        let columns = self.reset(0..bins);
        for (lane, row) in rows.chunks_exact(bins).take(TILE).enumerate() {
            columns.iter_mut().zip(row).for_each(|(column, &value)| column[lane] = value);
        }
    }

    /// Writes rows of `bins` likelihoods, each divided by its greatest, and returns those.
    pub fn write_scaled_rows(&self, rows: &mut [f64], bins: usize) -> Column {
        let mut greatest = [0.0; TILE];
        for column in &self.columns {
            greatest.iter_mut().zip(column).for_each(|(most, value)| *most = value.at_least(*most));
        }
        rows.fill(0.0);
        for (lane, row) in rows.chunks_exact_mut(bins).enumerate() {
            let band = row[self.first..].iter_mut().zip(&self.columns);
            band.for_each(|(value, column)| *value = column[lane] / greatest[lane]);
        }
        greatest
    }
}

/// The sums of a [`Pass`](bayeslet_core::mixture::kernel::Pass) over some of the units.
pub(super) struct Sums {
    pub gradient: Vec<f64>,
    pub hessian: Vec<f64>,
    pub merit: CompensatedSum<f64>,
    pub starved: bool,
}

/// The weights of all bins, and the bins of the working set.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub weights: &'a [f64],
    pub columns: &'a [u16],
}

impl Sums {
    pub fn zero(point: Point<'_>) -> Self {
        let working = point.columns.len();
        Self {
            gradient: vec![0.0; point.weights.len()],
            hessian: vec![0.0; working * (working + 1) / 2],
            merit: CompensatedSum::ZERO,
            starved: false,
        }
    }

    /// Adds the units of a tile. Those with no share count for nothing.
    pub fn add_tile(&mut self, point: Point<'_>, tile: &Tile, shares: &Column) {
        Arch::new().dispatch(AddTile { sums: self, point, tile, shares });
    }

    pub fn merge(mut self, other: Self) -> Self {
        let sums = self.gradient.iter_mut().chain(&mut self.hessian);
        sums.zip(other.gradient.iter().chain(&other.hessian)).for_each(|(sum, term)| *sum += term);
        self.merit.add(other.merit.total());
        self.starved |= other.starved;
        self
    }
}

struct AddTile<'a> {
    sums: &'a mut Sums,
    point: Point<'a>,
    tile: &'a Tile,
    shares: &'a Column,
}

impl WithSimd for AddTile<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sums, point, tile, shares } = self;
        let before = |end: usize| point.columns.partition_point(|&bin| usize::from(bin) < end);
        let skipped = before(tile.first);
        let bins = &point.columns[skipped..before(tile.first + tile.columns.len())];
        let column = |bin: u16| &tile.columns[usize::from(bin) - tile.first];

        let mut fits = [0.0; TILE];
        for &bin in bins {
            let weight = point.weights[usize::from(bin)];
            fits.iter_mut().zip(column(bin)).for_each(|(fit, value)| *fit += weight * value);
        }
        let mut merit = 0.0;
        for (fit, &share) in fits.iter_mut().zip(shares) {
            let floor = f64::from(STARVED) * share;
            if share == 0.0 {
                *fit = 1.0;
            } else if *fit < floor {
                merit += share * (*fit / floor - 1.0);
                (*fit, sums.starved) = (floor, true);
            }
        }
        merit += fits.iter().zip(shares).map(|(fit, share)| share * fit.ln()).sum::<f64>();
        sums.merit.add(merit);

        let [mut pulls, mut curvatures, mut bent] = [[0.0; TILE]; 3];
        for lane in 0..TILE {
            pulls[lane] = shares[lane] / fits[lane];
            curvatures[lane] = pulls[lane] / fits[lane];
        }
        for (sum, column) in sums.gradient[tile.first..].iter_mut().zip(&tile.columns) {
            *sum += dot(simd, &pulls, column);
        }
        for (slot, &bin) in (skipped..).zip(bins) {
            for (bent, (curvature, value)) in
                bent.iter_mut().zip(curvatures.iter().zip(column(bin)))
            {
                *bent = curvature * value;
            }
            let row = &mut sums.hessian[slot * (slot + 1) / 2..][skipped..=slot];
            for (sum, &other) in row.iter_mut().zip(bins) {
                *sum += dot(simd, &bent, column(other));
            }
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &Column, b: &Column) -> f64 {
    let mut sum = Lanes::load(simd, a, 0) * Lanes::load(simd, b, 0);
    for index in 1..TILE / S::F64_LANES {
        sum = Lanes::load(simd, a, index).mul_add(Lanes::load(simd, b, index), sum);
    }
    simd.reduce_sum_f64s(sum.1)
}
