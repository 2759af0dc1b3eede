//! Puts a curve's panels where the density is: climb to each mode, march out, split what is rough.

use super::Curve;
use super::panel::{NODES, Panel, WEIGHTS};
use crate::math::Real;
use crate::precision::float::exp;

/// The share of the mass that the curve may leave out at each end.
const NEGLIGIBLE: f32 = 2e-6;
/// A mode this far below the peak, in log density, has no mass to speak of.
const DEPTH: f32 = 14.0;
/// A panel is split while its estimated error is above this share of the whole mass.
const TOLERANCE: f32 = 3e-4;
/// Stands in for the log of zero, and keeps sums of a few such values finite.
pub const FLOOR: f32 = -1e37;

/// A log density, up to a constant.
pub trait Density {
    /// The log density at `x`, no less than [`FLOOR`], and a companion whose [`Curve::mean`] is wanted.
    fn at(&self, x: f32) -> (f32, f32);
}

impl<F: Fn(f32) -> f32> Density for F {
    fn at(&self, x: f32) -> (f32, f32) {
        (self(x).at_least(FLOOR), 0.0)
    }
}

/// A density, and where to look for its mass.
pub struct Search<'a> {
    pub density: &'a dyn Density,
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
    companion: f32,
}

impl Search<'_> {
    /// Lends the fitted curve, which spares the stack a copy of it.
    #[inline(never)]
    pub fn fit<R>(&self, read: impl FnOnce(&Curve) -> R) -> R {
        let mut curve = Curve::empty();
        self.fit_into(&mut curve);
        read(&curve)
    }

    /// Fills an empty curve, in place.
    pub fn fit_into(&self, curve: &mut Curve) {
        for &landmark in self.landmarks {
            self.climb(curve, landmark);
        }
        while !curve.panels.is_full() {
            let allowed = TOLERANCE * curve.mass;
            // A roughness is at most 1.
            let excess = |panel: &Panel| {
                if panel.mass > allowed {
                    panel.mass * panel.roughness(self.grain) - allowed
                } else {
                    0.0
                }
            };
            let Some((low, high)) = curve.take_worst(&excess) else { break };
            let middle = self.probe(0.5 * (low + high));
            self.cover(curve, &self.probe(low), &middle);
            self.cover(curve, &middle, &self.probe(high));
        }
        curve.sort();
    }

    #[inline]
    fn probe(&self, x: f32) -> Probe {
        let (value, companion) = self.density.at(x);
        Probe { x, value, companion }
    }

    /// Walks uphill to a mode that the curve lacks, and covers it.
    fn climb(&self, curve: &mut Curve, mut x: f32) {
        let (mut step, mut growth) = (2.3 * self.spread, 2.0);
        for _ in 0..100 {
            if !x.is_finite() || curve.panels.iter().any(|panel| panel.contains(x)) {
                break;
            }
            let (left, middle, right) = (self.probe(x - step), self.probe(x), self.probe(x + step));
            let (higher, lower) =
                if left.value > right.value { (left, right) } else { (right, left) };
            if higher.value > middle.value + 0.1 {
                x = higher.x;
                step *= growth;
            } else if lower.value < middle.value - greatest_change(0.0) {
                step *= 0.5;
                growth = 1.0;
            } else {
                if middle.value > (curve.peak - DEPTH).at_least(FLOOR) {
                    self.march(curve, middle, left);
                    self.march(curve, middle, right);
                }
                break;
            }
        }
    }

    /// Lays panels from a mode outwards, until the density has died or they meet another mode's.
    /// Each is as long as the change of the log density over it allows.
    fn march(&self, curve: &mut Curve, mut from: Probe, mut to: Probe) {
        // The first step is about the mass of a mode of height 1.
        let negligible = NEGLIGIBLE * (to.x - from.x).abs();
        let (mut too_short, mut too_long, mut tries) = (0.0, None, 0);
        for _ in 0..100 {
            let mut step = to.x - from.x;
            let (room, most) =
                (curve.room_from(from.x, step), greatest_change(curve.peak - from.value));
            let (change, may_retry) = ((to.value - from.value).abs(), tries < 16);
            tries += 1;
            if step.abs() > 1.001 * room && may_retry {
                step = room.copysign(step);
            } else if change > most && may_retry {
                too_long = Some(step);
                step = 0.4 * too_short + 0.6 * step;
            } else if change < 0.12 * most && step.abs() < 0.999 * room && may_retry {
                too_short = step;
                step = too_long.map_or(2.0 * step, |long| 0.5 * (step + long));
            } else {
                let fall = if step > 0.0 {
                    self.cover(curve, &from, &to)[1]
                } else {
                    self.cover(curve, &to, &from)[0]
                };
                // Beyond `to` lies about density / fall, if the density goes on falling as it does there.
                if step.abs() >= 0.999 * room || exp(to.value - curve.peak) <= negligible * fall {
                    return;
                }
                let aim = 0.55 * greatest_change(curve.peak - to.value);
                step *= (aim / (fall * step).abs()).at_most(2.0);
                (from, too_short, too_long, tries) = (to, 0.0, None, 0);
            }
            to = self.probe(from.x + step);
        }
    }

    /// Adds the panel between two probes, and gives its [`Panel::falls`].
    fn cover(&self, curve: &mut Curve, low: &Probe, high: &Probe) -> [f32; 2] {
        let width = high.x - low.x;
        let at = |node: usize| self.density.at(low.x + width * (0.5 + 0.5 * NODES[node]));
        // The middle comes first, since a survey can often tell the others from it.
        let middle = at(2);
        let probes =
            [(low.value, low.companion), at(1), middle, at(3), (high.value, high.companion)];
        let top = probes.iter().fold(FLOOR, |top, probe| probe.0.at_least(top));
        curve.raise_peak(top);
        let mut panel =
            Panel { low: low.x, high: high.x, ln_density: [0.0; 5], mass: 0.0, moment: 0.0 };
        let (mut mass, mut moment) = (0.0, 0.0);
        for node in 0..5 {
            let (value, companion) = probes[node];
            // A quartic through a cliff would swing far above its nodes.
            panel.ln_density[node] = value.at_least(top - 30.0);
            let share = WEIGHTS[node] * exp(value - curve.peak);
            (mass, moment) = (mass + share, moment + share * companion);
        }
        (panel.mass, panel.moment) = (width * mass, width * moment);
        curve.insert(panel);
        panel.falls()
    }
}

/// The most that the log density may change over a panel that starts this far below the peak, for the
/// panel to meet the tolerance.
fn greatest_change(depth: f32) -> f32 {
    5.0 + 1.3 * depth.at_least(0.0).at_most(DEPTH)
}

impl Curve {
    fn raise_peak(&mut self, value: f32) {
        if value > self.peak {
            let factor = exp(self.peak - value);
            for panel in &mut self.panels {
                panel.mass *= factor;
                panel.moment *= factor;
            }
            (self.peak, self.mass) = (value, self.mass * factor);
        }
    }

    /// How far one can go from `x`, in the direction of `step`, before meeting a panel.
    fn room_from(&self, x: f32, step: f32) -> f32 {
        let gap = |panel: &Panel| if step > 0.0 { panel.low - x } else { x - panel.high };
        self.panels.iter().map(gap).filter(|&gap| gap >= 0.0).fold(f32::INFINITY, Real::at_most)
    }

    /// Adds a panel, out of order. A full curve gives up its lightest.
    fn insert(&mut self, panel: Panel) {
        if self.panels.is_full() && self.take_worst(&|other| panel.mass - other.mass).is_none() {
            return;
        }
        self.mass += panel.mass;
        let _ = self.panels.push(panel);
    }

    /// Takes out the panel with the greatest fault, if any is above zero, and gives its ends.
    #[inline(never)]
    fn take_worst(&mut self, fault: &dyn Fn(&Panel) -> f32) -> Option<(f32, f32)> {
        let (mut taken, mut worst) = (*self.panels.last()?, (None, 0.0));
        for panel in &mut self.panels {
            let fault = fault(panel);
            if fault > worst.1 {
                worst = (Some(panel), fault);
            }
        }
        core::mem::swap(worst.0?, &mut taken);
        self.panels.pop();
        self.mass = self.panels.iter().map(|panel| panel.mass).sum();
        Some((taken.low, taken.high))
    }

    /// By selection, since the library's sort can panic.
    fn sort(&mut self) {
        let mut rest = self.panels.as_mut_slice();
        while let Some((first, later)) = rest.split_first_mut() {
            let mut lowest = (first.low, None);
            for panel in &mut *later {
                if panel.low < lowest.0 {
                    lowest = (panel.low, Some(panel));
                }
            }
            if let Some(lowest) = lowest.1 {
                core::mem::swap(first, lowest);
            }
            rest = later;
        }
    }
}
