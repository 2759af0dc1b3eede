//! How the coordinates f lie on the bins.
//!
//! The process runs along the bins that have a width. An atom at zero has a coordinate of its own,
//! which comes last: its log weight on the same footing as theirs.

use faer::{Mat, MatRef};

use super::matern::Matern;
use super::whitener::Whitener;
use crate::deconvolve::shapes::NullPrior;
use crate::deconvolve::vector;
use crate::mixture::{Bins, Link};

/// How far the default prior lowers the log weights of the end bins, which lie beyond the data.
const TAPER: f64 = 4.0;
/// It shuns both ends, where one part would only patch up the other. Other shapes serve there.
const NULLS: NullPrior = NullPrior { nulls: 3.0, effects: 3.0 };
/// The atom's coordinate has no normal prior. This weak one only helps to shape the frame.
const ATOM_PRECISION_ROOT: f64 = 0.1;

#[derive(Clone)]
pub(in crate::deconvolve) struct Layout {
    /// The mean of the log weight of each bin that has a width.
    offsets: Vec<f64>,
    null: Option<usize>,
}

impl Layout {
    /// The process alone, with a mean of zero.
    pub fn level(bins: usize) -> Self {
        Self { offsets: vec![0.0; bins], null: None }
    }

    /// The default prior's smooth shape.
    pub fn tapered(bins: &Bins, link: Link) -> Self {
        let (plain, widths) = (bins.plain(), bins.plain().widths());
        let offset = |bin: &[f64]| {
            // The halves of the bin that an atom cuts share its weight.
            let whole = plain.nearest(bin[0]);
            let way = (2 * whole + 1) as f64 / plain.count() as f64 - 1.0;
            // Units may pile up against the end of the values' range.
            let is_closed = if way < 0.0 {
                plain.low() == link.range().0
            } else {
                plain.high() == link.range().1
            };
            let way = if is_closed { 0.0 } else { way };
            ((bin[1] - bin[0]) / widths[whole]).ln() - TAPER * way.powi(4)
        };
        let offsets = bins.edges().windows(2).filter(|bin| bin[0] < bin[1]).map(offset).collect();
        Self { offsets, null: bins.null() }
    }

    /// The same process with no atom.
    pub fn without_null(&self) -> Self {
        Self { null: None, ..self.clone() }
    }

    /// The bins that the process runs along.
    pub fn steps(&self) -> usize {
        self.offsets.len()
    }

    /// The weights of the bins, in their order.
    #[inline(always)]
    pub fn weigh(&self, f: &[f64], weights: &mut [f64]) {
        weights.copy_from_slice(f);
        weights.iter_mut().zip(&self.offsets).for_each(|(weight, offset)| *weight += offset);
        vector::softmax(weights);
        if let Some(null) = self.null {
            weights[null..].rotate_right(1);
        }
    }

    /// Turns a gradient in the weights into one in f.
    #[inline(always)]
    pub fn pull_back(&self, weights: &[f64], gradient: &mut [f64]) {
        gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope *= weight);
        let total = vector::sum(gradient);
        gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope -= total * weight);
        if let Some(null) = self.null {
            gradient[null..].rotate_left(1);
        }
    }

    /// The log prior density of the atom's log odds. Its slopes in the weights are added to `gradient`.
    #[inline(always)]
    pub fn add_null_prior(&self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let Some(null) = self.null else { return 0.0 };
        let NullPrior { nulls, effects } = NULLS;
        let (share, rest, at_null) = (weights[null], rest(weights, null), gradient[null]);
        gradient.iter_mut().for_each(|slope| *slope += effects / rest);
        gradient[null] = at_null + nulls / share;
        nulls * share.ln() + effects * rest.ln() - NULLS.ln_norm()
    }

    /// The bin of a coordinate.
    pub fn bin(&self, at: usize) -> usize {
        self.null
            .map_or(at, |null| if at == self.steps() { null } else { at + usize::from(at >= null) })
    }

    /// The information about f, from the likelihood's about the log weights and the atom's prior.
    pub fn information(&self, weights: &[f64], by_bins: MatRef<'_, f64>) -> Mat<f64> {
        let Some(null) = self.null else { return by_bins.to_owned() };
        let rest = rest(weights, null);
        let odds_slope = |bin: usize| if bin == null { 1.0 } else { -weights[bin] / rest };
        // The prior falls off only exponentially, so its curvature is kept from vanishing.
        let curvature = ((NULLS.nulls + NULLS.effects) * weights[null] * rest).max(0.3);
        Mat::from_fn(weights.len(), weights.len(), |j, k| {
            let (j, k) = (self.bin(j), self.bin(k));
            by_bins[(j, k)] + curvature * odds_slope(j) * odds_slope(k)
        })
    }

    /// [`Matern::whitener`], with a row for the atom.
    pub(super) fn whitener(&self, process: Matern) -> Whitener {
        let mut whitener = process.whitener(self.steps());
        whitener.rows.extend(self.null.map(|_| [0.0, 0.0, ATOM_PRECISION_ROOT]));
        whitener
    }
}

#[inline(always)]
fn rest(weights: &[f64], null: usize) -> f64 {
    vector::sum(&weights[..null]) + vector::sum(&weights[null + 1..])
}
