//! A density on a line, held as a few panels.

use heapless::Vec;

use super::panel::{NODES, Panel, WEIGHTS};
use crate::math::Real;
use crate::precision::float::{exp, ln};

/// Enough for two separate modes. One mode takes five to eight.
pub const MAX_PANELS: usize = 11;
/// The most nodes that [`Curve::for_each_node`] visits.
pub const MAX_NODES: usize = 4 * MAX_PANELS;

/// A density on a line. Its panels are in order, and between them the density is negligible.
#[derive(Clone, Debug)]
pub struct Curve {
    pub(super) panels: Vec<Panel, MAX_PANELS>,
    /// The greatest log density that was seen.
    pub(super) peak: f32,
    /// The sum of the panels' masses.
    pub(super) mass: f32,
}

impl Curve {
    #[inline]
    pub fn empty() -> Self {
        Self { panels: Vec::new(), peak: f32::MIN, mass: 0.0 }
    }

    /// The greatest log density that was seen.
    pub fn peak(&self) -> f32 {
        self.peak
    }

    /// The log of the integral of the density as it was given.
    pub fn ln_mass(&self) -> f32 {
        self.peak + ln(self.mass)
    }

    /// Whether there is mass, and all but a trace of it lies within `reach` of zero.
    pub fn is_within(&self, reach: f32) -> bool {
        let inside = self.panels.iter().filter(|panel| panel.low > -reach && panel.high < reach);
        inside.map(|panel| panel.mass).sum::<f32>() > 0.9995 * self.mass
    }

    /// The normalised density.
    pub fn density(&self, x: f32) -> f32 {
        let panel = self.panels.iter().find(|panel| panel.contains(x));
        panel.map_or(0.0, |panel| exp(panel.ln_density_at(x, self.peak).at_most(1.0)) / self.mass)
    }

    /// The probability below `x`.
    pub fn cdf(&self, x: f32) -> f32 {
        let mut below = 0.0;
        for panel in self.panels.iter().take_while(|panel| panel.low < x) {
            below += if panel.high <= x { panel.mass } else { panel.mass_below(x, self.peak) };
        }
        (below / self.mass).at_most(1.0)
    }

    /// The point with probability `p` below it.
    pub fn quantile(&self, p: f32) -> f32 {
        let mut left = p * self.mass;
        for panel in &self.panels {
            if left <= panel.mass && panel.mass > 0.0 {
                return panel.point_above(left, self.peak);
            }
            left -= panel.mass;
        }
        self.panels.last().map_or(0.0, |panel| panel.high)
    }

    /// The mean of the companion, if that is eˣ and the mean rests little on the tail beyond the last
    /// panel, which is taken as exponential.
    pub fn mean(&self) -> Option<f32> {
        let last = self.panels.last()?;
        let sum: f32 = self.panels.iter().map(|panel| panel.moment).sum();
        let fall = last.falls()[1] - 1.0;
        let beyond = exp(last.ln_density[4] - self.peak + last.high) / fall;
        (fall > 0.5 && beyond < 0.01 * sum).then_some((sum + beyond) / self.mass)
    }

    /// Visits each node in order, with its share of the probability and its log density.
    pub fn for_each_node(&self, visit: &mut dyn FnMut(f32, f32, f32)) {
        // Neighbours share a node. An end with no neighbour has no mass to speak of.
        let mut carried = 0.0;
        for panel in &self.panels {
            for node in 0..4 {
                let length = WEIGHTS[node] * panel.width() + core::mem::take(&mut carried);
                visit(
                    panel.point(NODES[node]),
                    length * exp(panel.ln_density[node] - self.peak) / self.mass,
                    panel.ln_density[node],
                );
            }
            carried = WEIGHTS[4] * panel.width();
        }
    }
}
