//! The integral of a smooth density by the trapezoid rule, for when only the mass is wanted.
//!
//! The rule's error falls as exp(−2π² SD² / step²), so a normal needs only seven nodes, a fifth of
//! those of a [`Curve`](super::Curve). It does not suit a density with a cliff.

use core::f32::consts::LN_2;

use crate::math::Real;
use crate::precision::float::{exp, ln};

/// The second difference of the log density that a step aims at: 1.26 SDs, for an error of 1e-5.
const BEND: f32 = 1.6;
/// The most nodes to one side of a mode.
const MOST_NODES: u16 = 400;

/// A log density, and how to sum it.
pub struct Lattice<'a> {
    pub density: &'a dyn Fn(f32) -> f32,
    /// A guess at the step, which saves time when it is close.
    pub step: f32,
    /// A step within which the density's bend cannot change much.
    pub widest: f32,
    /// The share of the mass that may be missed at each end.
    pub negligible: f32,
    /// Whether the slope jumps at zero.
    pub kinked: bool,
}

/// The sum so far.
struct Sum {
    peak: f32,
    /// In units of eᵖᵉᵃᵏ.
    mass: f32,
    /// The stretch that the first mode's nodes stand for.
    covered: (f32, f32),
}

/// A mode's step, its node's place in steps from zero, and the log density there and to each side.
struct Summit {
    step: f32,
    place: f32,
    values: [f32; 3],
}

impl Lattice<'_> {
    /// The log of the integral, given a point near each of one or two modes. NaN stands for none.
    ///
    /// `visit` is shown each node, with the log of its mass. Without it, an exponential tail is summed
    /// in closed form.
    #[inline(never)]
    pub fn ln_mass(&self, landmarks: [f32; 2], mut visit: Option<&mut dyn FnMut(f32, f32)>) -> f32 {
        let mut sum = Sum::EMPTY;
        for landmark in landmarks {
            let least = sum.peak + 1.3 * ln(self.negligible);
            if landmark.is_finite()
                && !sum.covers(landmark)
                && (sum.mass == 0.0 || (self.density)(landmark) > least)
                && let Some(summit) = self.climb(landmark, &sum)
            {
                self.march(&summit, &mut sum, &mut visit);
            }
        }
        sum.peak + ln(sum.mass)
    }

    /// The mode that lies uphill from `x`, to a small part of a step.
    pub fn mode(&self, x: f32) -> f32 {
        self.climb(x, &Sum::EMPTY).map_or(
            x,
            |Summit { step, place, values: [left, middle, right] }| {
                let steps = 0.5 * (right - left) / ((middle - left) + (middle - right));
                step * (place + steps.at_least(-3.0).at_most(3.0))
            },
        )
    }

    /// Comes near a mode by Newton's method, and fits the step to it.
    fn climb(&self, mut x: f32, sum: &Sum) -> Option<Summit> {
        let (mut step, mut reach) = (self.step.at_most(self.widest), 2.0 * self.widest);
        let (mut rounds_left, mut best) = (30, (x, f32::MIN));
        loop {
            let place = nearest_whole(x / step);
            let values = [-1.0, 0.0, 1.0].map(|side| (self.density)((place + side) * step));
            let [left, middle, right] = values;
            let (slope, bend) = (0.5 * (right - left), (middle - left) + (middle - right));
            rounds_left -= 1;
            if middle < best.1 - 3.0 && rounds_left > 0 {
                // The move overshot. The last round goes back to the best place.
                reach = 0.25 * (x - best.0).abs();
                x = if rounds_left > 1 { best.0 + reach.copysign(x - best.0) } else { best.0 };
                continue;
            }
            best = (place * step, middle);
            let is_far = slope.abs() > 1.0 + 2.0 * bend.at_least(0.0);
            let fits = bend < 1.5 * BEND && (bend > 0.4 * BEND || step >= 0.8 * self.widest);
            if rounds_left == 0 || (!is_far && fits) || !bend.is_finite() {
                let counts = middle.is_finite() && !sum.covers(place * step);
                return counts.then_some(Summit { step, place, values });
            }
            let newton = step * slope.abs() / bend.at_least(1e-6);
            x = place * step + newton.at_most(reach).copysign(slope);
            reach *= if newton > reach { 2.5 } else { 1.0 };
            if sum.covers(x) {
                return None;
            } else if !is_far {
                let factor = Real::sqrt(BEND / bend.at_least(0.01 * BEND)).at_least(0.1);
                step = (step * factor).at_most(self.widest);
            }
        }
    }

    /// Adds nodes to each side of a mode, until the rest is negligible or known.
    fn march(&self, summit: &Summit, sum: &mut Sum, visit: &mut Option<&mut dyn FnMut(f32, f32)>) {
        let &Summit { step, place, values: [left, middle, right] } = summit;
        let (ln_step, closes_tails) = (ln(step), visit.is_none());
        let mut add = |sum: &mut Sum, x: f32, value: f32| {
            let is_kink = self.kinked && x == 0.0 && value > sum.peak - 5.0;
            let value = if is_kink { value + self.kink(value, step) } else { value };
            match visit {
                // Whatever is averaged may have a kink there too, and this pair corrects for it alike.
                Some(visit) if is_kink => {
                    for side in [-1.0, 1.0] {
                        visit(side * step / 6.0, value + ln_step - LN_2);
                    }
                }
                Some(visit) => visit(x, value + ln_step),
                None => {}
            }
            sum.add(value, step)
        };
        let central = add(sum, place * step, middle);
        let (central_peak, mut ends) = (sum.peak, [place; 2]);
        for ((side, mut value), end) in [(-1.0, left), (1.0, right)].into_iter().zip(&mut ends) {
            let (mut last_value, mut last_fall) = (middle, f32::NAN);
            let mut last_mass = if sum.peak == central_peak { central } else { 0.0 };
            for _ in 0..MOST_NODES {
                *end += side;
                if sum.covers(*end * step) {
                    break;
                }
                let (mass, fall) = (add(sum, *end * step, value), last_value - value);
                // Were the fall to stay as it is, the rest would be a geometric series.
                let rest = mass * mass / (last_mass - mass);
                let allowed = self.negligible * sum.mass;
                if mass == 0.0 && fall >= 0.0 || fall.is_nan() {
                    break;
                } else if last_mass > mass && fall > 0.0 {
                    let is_steady = rest * (fall - last_fall).abs() < allowed * fall;
                    if closes_tails && is_steady && rest < 0.02 * sum.mass {
                        sum.mass += rest;
                        break;
                    } else if rest < allowed {
                        break;
                    }
                }
                (last_value, last_fall, last_mass) = (value, fall, mass);
                value = (self.density)((*end + side) * step);
            }
        }
        sum.covered = ((ends[0] - 0.5) * step, (ends[1] + 0.5) * step);
    }

    /// What Euler and Maclaurin add to the log of the node at a kink.
    fn kink(&self, value: f32, step: f32) -> f32 {
        let beside = |side: f32| (self.density)(side * step / 64.0) - value;
        (64.0 / 12.0 * (beside(-1.0) + beside(1.0))).at_least(-0.5).at_most(0.5)
    }
}

impl Sum {
    const EMPTY: Self = Self { peak: f32::MIN, mass: 0.0, covered: (f32::NAN, f32::NAN) };

    fn covers(&self, x: f32) -> bool {
        x > self.covered.0 && x < self.covered.1
    }

    /// Adds a node, and gives its mass.
    fn add(&mut self, value: f32, step: f32) -> f32 {
        // The peak moves only to keep the masses in range.
        if value > self.peak + 30.0 {
            (self.mass, self.peak) = (self.mass * exp(self.peak - value), value);
        }
        let mass = (step * exp(value - self.peak)).at_least(0.0);
        self.mass += mass;
        mass
    }
}

/// Rounds, for |x| below 2²². Beyond that the lattice is finer than `f32`.
fn nearest_whole(x: f32) -> f32 {
    (x + 12_582_912.0) - 12_582_912.0
}
