//! Five Gauss–Lobatto nodes, and the quartic through the log density at them.

use crate::math::Real;
use crate::precision::float::{exp, ln};

/// The nodes on [−1, 1].
pub const NODES: [f32; 5] = [-1.0, -INNER, 0.0, INNER, 1.0];
/// The nodes' shares of the width. The rule is exact to degree seven.
pub const WEIGHTS: [f32; 5] = [0.05, 49.0 / 180.0, 16.0 / 45.0, 49.0 / 180.0, 0.05];
/// √(3/7).
const INNER: f32 = 0.654_653_67;

/// A stretch of a [`Curve`](super::Curve).
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub low: f32,
    pub high: f32,
    pub ln_density: [f32; 5],
    /// The integral of exp(ln density − the curve's peak).
    pub mass: f32,
    /// The same integral of the curve's companion.
    pub moment: f32,
}

impl Panel {
    /// The point that `u` in [−1, 1] stands for.
    #[inline]
    pub fn point(&self, u: f32) -> f32 {
        self.low + self.width() * (0.5 + 0.5 * u)
    }

    #[inline]
    pub fn width(&self) -> f32 {
        self.high - self.low
    }

    #[inline]
    pub fn contains(&self, x: f32) -> bool {
        (self.low..=self.high).contains(&x)
    }

    /// How fast the log density falls, going out at the low end and at the high end.
    #[inline]
    pub fn falls(&self) -> [f32; 2] {
        let ([first, second, _, fourth, last], gap) =
            (self.ln_density, 0.5 * (1.0 - INNER) * self.width());
        [(second - first) / gap, (fourth - last) / gap]
    }

    /// An estimate of the mass's relative error. What is integrated against the density may change
    /// over a length `grain`.
    #[inline(never)]
    pub fn roughness(&self, grain: f32) -> f32 {
        let [_, slope, bend, third, fourth] = coefficients(self.ln_density, 0.0);
        // Fitted to the rule's error for exp(slope u) and exp(bend u²), both of degree eight.
        let variation = slope.abs().at_least(self.width() / grain) / 7.5;
        let smooth = (variation * variation).at_least(bend.abs() / 7.0);
        let wiggle = third.abs() + fourth.abs();
        (smooth * smooth * smooth * smooth + 0.003 * wiggle * wiggle).at_most(1.0)
    }

    pub fn ln_density_at(&self, x: f32, peak: f32) -> f32 {
        let shape = Shape::new(self, peak);
        shape.at(shape.place_of(x))
    }

    /// The mass between the low end and `x`.
    pub fn mass_below(&self, x: f32, peak: f32) -> f32 {
        let shape = Shape::new(self, peak);
        let mass = shape.mass_to(shape.place_of(x)).0.at_most(self.mass);
        if shape.half_width > 0.0 { mass } else { self.mass - mass }
    }

    /// The point that has `mass` between it and the low end.
    pub fn point_above(&self, mass: f32, peak: f32) -> f32 {
        let shape = Shape::new(self, peak);
        let mass = if shape.half_width > 0.0 { mass } else { self.mass - mass };
        // Start from the answer for a straight log density, and correct it by Halley's method.
        let rise = (self.ln_density[4] - self.ln_density[0]).abs() + 0.01;
        let straight = ln(1.0 + mass / self.mass * (exp(rise) - 1.0)) / rise;
        let mut u = 2.0 * straight - 1.0;
        for _ in 0..12 {
            let (reached, density) = shape.mass_to(u);
            let newton = within((mass - reached) / density, 0.5);
            let bend = 0.5 * newton * shape.slope(u);
            u = within(u + newton / (1.0 + bend).at_least(0.5), 1.0);
            if newton.abs() + bend.abs() < 0.12 {
                break;
            }
        }
        shape.centre + shape.half_width * u
    }
}

/// The quartic on [−1, 1], turned to rise: a tail's small mass is summed, not left over.
struct Shape {
    coefficients: [f32; 5],
    centre: f32,
    /// Negative if the panel was turned.
    half_width: f32,
}

impl Shape {
    fn new(panel: &Panel, peak: f32) -> Self {
        let [a, b, c, d, e] = panel.ln_density;
        let (values, sign) = if a <= e { ([a, b, c, d, e], 0.5) } else { ([e, d, c, b, a], -0.5) };
        Self {
            coefficients: coefficients(values, peak),

            centre: panel.point(0.0),
            half_width: sign * panel.width(),
        }
    }

    fn place_of(&self, x: f32) -> f32 {
        (x - self.centre) / self.half_width
    }

    #[inline]
    fn at(&self, u: f32) -> f32 {
        let [a, b, c, d, e] = self.coefficients;
        a + u * (b + u * (c + u * (d + u * e)))
    }

    fn slope(&self, u: f32) -> f32 {
        let [_, b, c, d, e] = self.coefficients;
        b + u * (2.0 * c + u * (3.0 * d + u * 4.0 * e))
    }

    /// The mass from −1 to `u`, and its derivative.
    fn mass_to(&self, u: f32) -> (f32, f32) {
        let (mut sum, mut density) = (0.0, 0.0);
        for (node, weight) in NODES.iter().zip(&WEIGHTS) {
            density = exp(self.at((u + 1.0) * (0.5 + 0.5 * node) - 1.0));
            sum += weight * density;
        }
        (sum * (u + 1.0) * self.half_width.abs(), density * self.half_width.abs())
    }
}

/// `value`, held to ±`reach`.
fn within(value: f32, reach: f32) -> f32 {
    value.abs().at_most(reach).copysign(value)
}

/// The quartic through values at the nodes, less `peak`, lowest power first.
#[inline]
fn coefficients([a, b, centre, d, e]: [f32; 5], peak: f32) -> [f32; 5] {
    let (even_outer, even_inner) = (0.5 * (a + e) - centre, 0.5 * (b + d) - centre);
    let (odd_outer, odd_inner) = (0.5 * (e - a), (0.5 / INNER) * (d - b));
    let fourth = 1.75 * (even_outer - (7.0 / 3.0) * even_inner);
    let third = 1.75 * (odd_outer - odd_inner);
    [centre - peak, odd_outer - third, even_outer - fourth, third, fourth]
}
