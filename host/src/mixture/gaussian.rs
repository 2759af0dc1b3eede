//! Normal likelihoods averaged over bins, for a tile of units at a time, to about 10⁻¹².
//!
//! Below, z is the distance from the estimate and h the bin width, both in standard errors. A
//! unit's *anchor* is the bins' nearest point to its estimate. Densities are relative to the
//! anchor's, so that a far unit's do not underflow.

use std::array::from_fn;

use bayeslet_core::math::Real;
use pulp::{Arch, Simd, WithSimd};

use super::Bins;
use super::lanes::Lanes;
use super::tile::{Column, TILE, Tile};

/// Bins whose density is below e⁻⁵⁰ of the anchor's are left out.
const NEGLIGIBLE: f64 = 50.0;
/// Products of a few ratios up to this stay within `f64`.
const SCALE_LIMIT: f64 = 1e40;
/// The recurrence starts afresh this often, since its rounding error grows with the square.
const RUN: usize = 32;

/// The mean of exp(-h z s - h² s² / 2) over |s| < ½ is Σ `SERIES[j][i]` (h z)²ʲ h²ⁱ, with the
/// powers of h stored highest first.
const SERIES: [[f64; 8]; 9] = {
    let (mut table, mut j, mut leading) = ([[0.0; 8]; 9], 0, 1.0);
    while j < 9 {
        let (mut i, mut term) = (0, leading);
        while i < 8 {
            table[j][7 - i] = term / (2 * (i + j) + 1) as f64;
            i += 1;
            term /= -8.0 * i as f64;
        }
        j += 1;
        leading /= (8 * j * (2 * j - 1)) as f64;
    }
    table
};

/// The kernel for one set of bins.
pub(super) struct Gaussian<'a> {
    bins: &'a Bins,
    narrowest: f64,
    widest: f64,
}

impl<'a> Gaussian<'a> {
    pub fn new(bins: &'a Bins) -> Self {
        let widths = bins.widths().into_iter().filter(|&width| width > 0.0);
        let (narrowest, widest) =
            (widths.clone().fold(f64::MAX, f64::min), widths.fold(0.0, f64::max));
        Self { bins, narrowest, widest }
    }

    pub fn is_in_scale(&self, estimate: f64, se: f64) -> bool {
        let distance = (estimate - self.anchor(estimate)).abs();
        se.is_normal()
            && se <= SCALE_LIMIT * self.narrowest
            && self.widest.max(distance) / SCALE_LIMIT <= se
    }

    /// The logarithm of the likelihood that an entry of `value` stands for.
    pub fn ln_scale(&self, estimate: f64, se: f64, value: f64) -> f64 {
        let z = (self.anchor(estimate) - estimate) / se;
        -0.5 * z * z - f64::LN_SQRT_TAU + (value / self.gain(z, 1.0 / se) / se).ln()
    }

    pub fn fill(&self, estimates: &Column, ses: &Column, tile: &mut Tile) {
        Arch::new().dispatch(Fill { kernel: self, estimates, ses, tile });
    }

    #[inline(always)]
    fn anchor(&self, estimate: f64) -> f64 {
        estimate.at_least(self.bins.low()).at_most(self.bins.high())
    }

    /// Lifts a row's greatest entry to about 1, or more, where the density falls within a bin.
    #[inline(always)]
    fn gain(&self, anchor_z: f64, per_se: f64) -> f64 {
        1.0 + self.widest * per_se * (0.4 + anchor_z.abs())
    }
}

struct Fill<'a> {
    kernel: &'a Gaussian<'a>,
    estimates: &'a Column,
    ses: &'a Column,
    tile: &'a mut Tile,
}

/// One vector of units.
#[derive(Clone, Copy)]
struct Units<S: Simd> {
    index: usize,
    anchor: Lanes<S>,
    anchor_z: Lanes<S>,
    per_se: Lanes<S>,
    gain: Lanes<S>,
}

impl WithSimd for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kernel, estimates, ses, tile } = self;
        let [mut anchors, mut zs, mut per_ses, mut gains, mut reaches] = [[0.0; TILE]; 5];
        for lane in 0..TILE {
            (anchors[lane], per_ses[lane]) = (kernel.anchor(estimates[lane]), 1.0 / ses[lane]);
            zs[lane] = (anchors[lane] - estimates[lane]) * per_ses[lane];
            gains[lane] = kernel.gain(zs[lane], per_ses[lane]);
            reaches[lane] = ses[lane] * (NEGLIGIBLE / zs[lane].abs().at_least(5.0));
        }
        let (mut low, mut high, mut steepest) = (f64::MAX, f64::MIN, 0.0);
        for lane in 0..TILE {
            low = low.at_most(anchors[lane] - reaches[lane]);
            high = high.at_least(anchors[lane] + reaches[lane]);
            steepest = steepest.at_least(per_ses[lane] * (zs[lane].abs() + 9.0));
        }
        let (edges, count) = (kernel.bins.edges(), kernel.bins.count());
        let first = edges[1..].partition_point(|&edge| edge < low);
        let end = edges[..count].partition_point(|&edge| edge <= high);
        let columns = tile.reset(first..end);

        let narrow_width = kernel.bins.common_width().filter(|width| width * steepest <= 3.2);
        for index in 0..TILE / S::F64_LANES {
            let units = Units {
                index,
                anchor: Lanes::load(simd, &anchors, index),
                anchor_z: Lanes::load(simd, &zs, index),
                per_se: Lanes::load(simd, &per_ses, index),
                gain: Lanes::load(simd, &gains, index),
            };
            match narrow_width {
                Some(width) => units.fill_by_series(edges[0], width, first, columns),
                None => units.fill_by_tails(&edges[first..], columns),
            }
        }
    }
}

impl<S: Simd> Units<S> {
    /// The density `offset` standard errors from the anchor.
    #[inline(always)]
    fn density(self, offset: Lanes<S>) -> Lanes<S> {
        (offset * (offset * -0.5 - self.anchor_z)).exp()
    }

    /// For equal, narrow bins: the density at each middle, by a recurrence, times a series.
    #[inline(always)]
    fn fill_by_series(self, low: f64, width: f64, first: usize, columns: &mut [Column]) {
        let h = self.per_se * width;
        let h2 = h * h;
        let mut terms: [Lanes<S>; 9] = from_fn(|_| h2);
        for (term, coefficients) in terms.iter_mut().zip(&SERIES) {
            *term = h2.polynomial(coefficients);
        }
        let ratio_step = (h2 * -1.0).exp();
        for (run, columns) in columns.chunks_mut(RUN).enumerate() {
            let middle = ((first + run * RUN) as f64 + 0.5) * width;
            let offset = (h.all(low) - self.anchor + middle) * self.per_se;
            let mut density = self.density(offset) * self.gain;
            let mut tilt = h * (self.anchor_z + offset);
            let mut ratio = (h2 * -0.5 - tilt).exp();
            for column in columns {
                let (square, mut series) = (tilt * tilt, terms[8]);
                for &term in terms[..8].iter().rev() {
                    series = series.mul_add(square, term);
                }
                (density * series).store(column, self.index);
                (density, ratio, tilt) = (density * ratio, ratio * ratio_step, tilt + h2);
            }
        }
    }

    /// For any bins: differences of tail probabilities, or where those would cancel, the
    /// trapezoid rule with its end correction.
    #[inline(always)]
    fn fill_by_tails(self, edges: &[f64], columns: &mut [Column]) {
        let (zero, whole) = (self.gain.all(0.0), self.gain.all(std::f64::consts::TAU.sqrt()));
        let gain_per_h = self.gain / self.per_se;
        let mut below = self.edge(edges[0]);
        for (column, bin) in columns.iter_mut().zip(edges.windows(2)) {
            let ([low_z, low_density, low_tail], above) = (below, self.edge(bin[1]));
            let [high_z, high_density, high_tail] = above;
            let width = bin[1] - bin[0];
            let h = self.per_se * width;
            let crossing = low_z.if_below(0.0, high_z.if_below(0.0, zero, whole), zero);
            let by_tails = (low_tail - high_tail + crossing) * (gain_per_h * (1.0 / width));
            let bend = (high_z * high_density - low_z * low_density) * (1.0 / 12.0);
            let by_trapezoid = h.mul_add(bend, (low_density + high_density) * 0.5) * self.gain;
            let value = (h * (low_z.abs() + 1.0)).if_below(4e-3, by_trapezoid, by_tails);
            value.if_below(0.0, zero, value).store(column, self.index);
            below = above;
        }
    }

    /// An edge's z and density, and the mass of the nearer tail, negative if it is the lower one.
    #[inline(always)]
    fn edge(self, edge: f64) -> [Lanes<S>; 3] {
        let offset = (self.anchor.all(edge) - self.anchor) * self.per_se;
        let (z, density) = (self.anchor_z + offset, self.density(offset));
        let tail = density * z.abs().mills();
        [z, density, z.if_below(0.0, tail * -1.0, tail)]
    }
}
