//! Puts a curve's panels where the density is: climb to each mode, march out, split what is rough.

use super::Curve;
use super::curve::MAX_PANELS;
use super::panel::{NODES, Panel};
use crate::math::Real;
use crate::precision::float::exp;

/// The curve ends where the log density is this far below its peak.
const DEPTH: f32 = 14.0;
/// A panel is split while its estimated error is above this share of the whole mass.
const TOLERANCE: f32 = 5e-5;
/// Stands in for the log of zero, and keeps sums of a few such values finite.
const FLOOR: f32 = -1e37;

/// A log density, and where to look for its mass.
pub struct Search<'a> {
    pub ln_density: &'a dyn Fn(f32) -> f32,
    /// One point in the basin of each mode that there may be, likeliest first.
    pub landmarks: &'a [f32],
    /// A guess at the SD, which saves time when it is close.
    pub spread: f32,
    /// The length over which whatever is integrated against the density may change.
    pub grain: f32,
}

/// A point and the log density there.
#[derive(Clone, Copy)]
struct Probe {
    x: f32,
    value: f32,
}

impl Search<'_> {
    pub fn fit(&self) -> Curve {
        let mut curve = Curve::EMPTY;
        self.fit_into(&mut curve);
        curve
    }

    /// Fills an empty curve, in place.
    pub fn fit_into(&self, curve: &mut Curve) {
        for &landmark in self.landmarks.iter().filter(|landmark| landmark.is_finite()) {
            let Some((mode, spread)) = self.climb(curve, self.probe(landmark)) else { continue };
            if mode.value > (curve.peak - DEPTH).at_least(FLOOR) {
                curve.raise_peak(mode.value);
                self.march(curve, mode, 1.8 * spread);
                self.march(curve, mode, -1.8 * spread);
            }
        }
        for _ in 0..2 * MAX_PANELS {
            let Some(index) = curve.roughest(self.grain) else { break };
            self.split(curve, index, None);
        }
    }

    #[inline(never)]
    fn probe(&self, x: f32) -> Probe {
        Probe { x, value: (self.ln_density)(x).at_least(FLOOR) }
    }

    /// Walks uphill to a mode that the curve lacks, and gives it with its rough SD.
    fn climb(&self, curve: &mut Curve, mut best: Probe) -> Option<(Probe, f32)> {
        let (mut step, mut growth) = (self.spread, 2.0);
        for _ in 0..100 {
            if let Some((index, panel)) =
                curve.panels.iter().enumerate().find(|(_, p)| p.contains(best.x))
            {
                // A narrow feature can hide between the nodes.
                let missed = best.value - panel.ln_density_at(best.x);
                if missed > 0.05 && best.value > curve.peak - 0.5 * DEPTH {
                    self.split(curve, index, Some(best));
                }
                return None;
            }
            let (left, right) = (self.probe(best.x - step), self.probe(best.x + step));
            let (higher, lower) =
                if left.value > right.value { (left, right) } else { (right, left) };
            if higher.value > best.value + 0.1 {
                best = higher;
                step *= growth;
            } else if lower.value < best.value - 4.0 {
                step *= 0.4;
                growth = 1.0;
            } else {
                break;
            }
        }
        Some((best, step))
    }

    /// Lays panels from a mode outwards, until the density has died or they meet another mode's.
    fn march(&self, curve: &mut Curve, mut from: Probe, mut step: f32) {
        for _ in 0..2 * MAX_PANELS {
            let room = curve.room_from(from.x, step);
            let depth = curve.peak - from.value;
            if depth > DEPTH || room <= 0.0 {
                return;
            }
            let to = self.stride(from, &mut step, room, 1.7 + 0.85 * depth.at_most(8.0));
            if step > 0.0 {
                self.cover(curve, from, to)
            } else {
                self.cover(curve, to, from)
            };
            if step.abs() >= room {
                return;
            }
            from = to;
        }
    }

    /// Finds the far end of a panel over which the log density changes by about `aim`.
    fn stride(&self, from: Probe, step: &mut f32, room: f32, aim: f32) -> Probe {
        let (mut short, mut long) = (0.0, None);
        let mut tries = 0;
        loop {
            let to = self.probe(from.x + step.abs().at_most(room).copysign(*step));
            let change = (to.value - from.value).abs();
            tries += 1;
            if tries == 24 {
                return to;
            } else if change > 2.5 * aim {
                long = Some(*step);
            } else if change < 0.4 * aim && step.abs() < room {
                short = *step;
            } else {
                return to;
            }
            *step = long.map_or(2.0 * short, |long| 0.5 * (short + long));
        }
    }

    /// Adds the panel between two probes.
    fn cover(&self, curve: &mut Curve, low: Probe, high: Probe) {
        let mut panel = Panel { low: low.x, high: high.x, ln_density: [high.value; 5], mass: 0.0 };
        let inner = |node: f32| self.probe(panel.point(node)).value;
        panel.ln_density =
            [low.value, inner(NODES[1]), inner(NODES[2]), inner(NODES[3]), high.value];
        curve.raise_peak(panel.top());
        panel.mass = panel.integral(0.0, curve.peak);
        curve.insert(panel);
    }

    /// Replaces a panel by two that meet at a probe, or in its middle.
    fn split(&self, curve: &mut Curve, index: usize, at: Option<Probe>) {
        let Some(panel) = curve.take(index) else { return };
        let [low, _, middle, _, high] = panel.ln_density;
        let at = at.unwrap_or(Probe { x: panel.point(0.0), value: middle });
        self.cover(curve, Probe { x: panel.low, value: low }, at);
        self.cover(curve, at, Probe { x: panel.high, value: high });
    }
}

impl Curve {
    fn raise_peak(&mut self, value: f32) {
        if value > self.peak {
            let factor = exp(self.peak - value);
            self.panels.iter_mut().for_each(|panel| panel.mass *= factor);
            (self.peak, self.mass) = (value, self.mass * factor);
        }
    }

    /// How far one can go from `x`, in the direction of `step`, before meeting a panel.
    fn room_from(&self, x: f32, step: f32) -> f32 {
        let gap = |panel: &Panel| if step > 0.0 { panel.low - x } else { x - panel.high };
        self.panels.iter().map(gap).filter(|&gap| gap >= 0.0).fold(f32::INFINITY, Real::at_most)
    }

    /// Adds a panel in its place. A full curve gives up its lightest.
    fn insert(&mut self, mut panel: Panel) {
        if self.panels.is_full() {
            match self.lightest() {
                Some((index, mass)) if mass < panel.mass => self.take(index),
                _ => return,
            };
        }
        self.mass += panel.mass;
        let low = panel.low;
        for later in self.panels.iter_mut().filter(|other| other.low > low) {
            core::mem::swap(later, &mut panel);
        }
        let _ = self.panels.push(panel);
    }

    fn take(&mut self, index: usize) -> Option<Panel> {
        let mut moved = self.panels.pop()?;
        for panel in self.panels.iter_mut().skip(index).rev() {
            core::mem::swap(panel, &mut moved);
        }
        self.mass = self.panels.iter().map(|panel| panel.mass).sum();
        Some(moved)
    }

    fn lightest(&self) -> Option<(usize, f32)> {
        let masses = self.panels.iter().map(|panel| panel.mass).enumerate();
        masses.reduce(|best, next| if next.1 < best.1 { next } else { best })
    }

    /// The panel most worth splitting, if any is.
    fn roughest(&self, grain: f32) -> Option<usize> {
        let mut worst = (None, TOLERANCE * self.mass);
        if self.panels.is_full() {
            worst.1 = worst.1.at_least(100.0 * self.lightest()?.1);
        }
        for (index, panel) in self.panels.iter().enumerate() {
            let error = panel.mass * panel.roughness(grain);
            if error > worst.1 {
                worst = (Some(index), error);
            }
        }
        worst.0
    }
}
