//! A density on a line, held as a few panels.

use heapless::Vec;

use super::panel::{NODES, Panel, WEIGHTS};
use crate::math::Real;
use crate::precision::float::{exp, ln};

/// Enough for two separate modes. One mode takes six to eight.
pub const MAX_PANELS: usize = 12;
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
    pub const EMPTY: Self = Self { panels: Vec::new(), peak: f32::MIN, mass: 0.0 };

    /// The greatest log density that was seen.
    pub fn peak(&self) -> f32 {
        self.peak
    }

    /// The log of the integral of the density as it was given.
    pub fn ln_mass(&self) -> f32 {
        self.peak + ln(self.mass)
    }

    /// Whether there is mass, and all of it lies within `reach` of zero.
    pub fn is_within(&self, reach: f32) -> bool {
        let ends = self.panels.first().zip(self.panels.last());
        self.mass > 0.0 && ends.is_some_and(|(first, last)| first.low > -reach && last.high < reach)
    }

    /// The normalised density.
    pub fn density(&self, x: f32) -> f32 {
        let panel = self.panels.iter().find(|panel| panel.contains(x));
        panel.map_or(0.0, |panel| exp(panel.ln_density_at(x) - self.peak) / self.mass)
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

    /// The mean of eˣ, unless it rests on the tail beyond the last panel.
    pub fn mean_of_exp(&self) -> Option<f32> {
        let last = self.panels.last()?;
        let sum: f32 = self.panels.iter().map(|panel| panel.integral(1.0, self.peak)).sum();
        let edge = exp(last.ln_density[4] - self.peak + last.high) * last.width();
        (edge < 1e-4 * sum).then_some(sum / self.mass)
    }

    /// Visits each node in order, with its share of the probability.
    pub fn for_each_node(&self, visit: &mut dyn FnMut(f32, f32)) {
        // Neighbours share a node. An end with no neighbour has no mass to speak of.
        let (mut last_end, mut carried) = (f32::NAN, 0.0);
        for panel in &self.panels {
            let mut extra = if panel.low == last_end { carried } else { 0.0 };
            for ((u, weight), ln_density) in
                NODES.into_iter().zip(WEIGHTS).zip(panel.ln_density).take(4)
            {
                let length = weight * panel.width() + extra;
                visit(panel.point(u), length * exp(ln_density - self.peak) / self.mass);
                extra = 0.0;
            }
            (last_end, carried) = (panel.high, WEIGHTS[4] * panel.width());
        }
    }
}
