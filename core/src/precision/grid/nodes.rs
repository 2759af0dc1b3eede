//! Quantiles of a log-concave density, from the nodes that a [`Lattice`](super::Lattice) visited.

use heapless::Vec;

use crate::math::Real;
use crate::math::slices::{at, part, part_mut};
use crate::precision::float::{exp, ln, sqrt};

/// The probabilities below the normal scores −3, −2.25, …, 0.
const TAILS: [f32; 5] = [0.001_349_898, 0.012_224_473, 0.066_807_2, 0.226_627_35, 0.5];
/// Each step is cut into this many pieces, on which the log density is taken as straight.
const PIECES: u8 = 2;

/// The log masses at equal steps, in rising order of place.
pub struct Nodes {
    ln_masses: Vec<f32, 40>,
    ends: (f32, f32),
    is_whole: bool,
}

impl Nodes {
    pub const fn new() -> Self {
        Self { ln_masses: Vec::new(), ends: (f32::INFINITY, f32::NEG_INFINITY), is_whole: true }
    }

    /// Adds a node at either end.
    pub fn add(&mut self, x: f32, mut ln_mass: f32) {
        if x < self.ends.0 {
            self.ln_masses.iter_mut().for_each(|later| core::mem::swap(later, &mut ln_mass));
        }
        self.is_whole &= self.ln_masses.push(ln_mass).is_ok();
        self.ends = (x.at_most(self.ends.0), x.at_least(self.ends.1));
    }

    /// The quantiles at the scores −3, −2.25, …, 3, if there was room for the nodes. A flat stretch of
    /// length `cut` is put back at zero, and counts in `ln_total`.
    #[inline(never)]
    pub fn quantiles(&mut self, ln_total: f32, cut: f32) -> Option<[f32; 9]> {
        let count = self.ln_masses.len();
        if !self.is_whole || count < 3 {
            return None;
        }
        let (step, mut quantiles) = ((self.ends.1 - self.ends.0) / (count - 1) as f32, [0.0; 9]);
        for (end, side) in [(self.ends.0, 1.0), (self.ends.1, -1.0)] {
            let inward = if cut > 0.0 { (end.abs() / step + 1.5) as usize } else { count };
            let places = steps_inward(part(&self.ln_masses, 0, inward.min(count)), ln_total);
            let half = part_mut(&mut quantiles, 0, TAILS.len());
            for (quantile, steps) in half.iter_mut().zip(places) {
                *quantile = end + side * (steps * step - 0.5 * cut);
            }
            self.ln_masses.reverse();
            quantiles.reverse();
        }
        Some(quantiles)
    }
}

/// How many steps from the first node each of [`TAILS`] lies. Past the last, the density is flat.
fn steps_inward(ln_masses: &[f32], ln_total: f32) -> [f32; 5] {
    let value = |node: usize| at(ln_masses, node) - ln_total;
    let bend = |node: usize| {
        let node = node.min(ln_masses.len().saturating_sub(2)).max(1);
        (2.0 * value(node) - value(node - 1) - value(node + 1)).at_least(0.0)
    };
    let (mut places, mut found, mut below) = ([0.0; 5], 0, 0.0);
    // The walk starts a step outside, on the parabola of the first three nodes.
    let (mut left, mut height) = (2.0 * value(0) - value(1) - bend(0), 0.0);
    for node in 0..ln_masses.len() {
        let right = value(node);
        left = left.at_least(right - 30.0);
        // A wall's bend grows by a factor from node to node.
        let bend = sqrt(bend(node.saturating_sub(1)) * bend(node))
            .at_most(2.4 + 2.0 * (right - left).abs());
        let (mut from, length) = (left, 1.0 / f32::from(PIECES));
        height = exp(left);
        for piece in (1..=PIECES).filter(|_| right > -14.0) {
            let u = f32::from(piece) * length;
            let to = left + u * (right - left) + 0.5 * u * (1.0 - u) * bend;
            let (rise, next) = (to - from, exp(to));
            let is_flat = rise.abs() < 0.01;
            let mean = if is_flat { 0.5 * (height + next) } else { (next - height) / rise };
            let mass = length * mean * (1.0 + bend * length * length / 12.0);
            while let Some((place, tail)) = places.get_mut(found).zip(TAILS.get(found)) {
                let share = (tail - below) / mass;
                if share > 1.0 {
                    break;
                }
                let part =
                    if is_flat { share } else { ln(1.0 + share * (next / height - 1.0)) / rise };
                *place = node as f32 - 1.0 + u + (part - 1.0) * length;
                found += 1;
            }
            if found == TAILS.len() {
                return places;
            }
            (below, from, height) = (below + mass, to, next);
        }
        left = right;
    }
    for (place, tail) in places.iter_mut().zip(TAILS).skip(found) {
        *place = ln_masses.len() as f32 - 1.0 + (tail - below) / height;
    }
    places
}
