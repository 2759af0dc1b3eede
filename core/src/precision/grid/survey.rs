//! A dear log density, which is computed only where its neighbours do not already tell it.
//!
//! Panels must be short for their quadrature, but a log density is smooth over far longer stretches.
//! So two in three of their nodes can be interpolated.

use core::cell::{Cell, RefCell};

use heapless::Vec;

use crate::math::Real;

/// The error allowed at the peak. It grows with the depth below it, where there is less mass.
const TOLERANCE: f32 = 1.5e-3;
/// The most neighbours that a polynomial is put through.
const ORDER: usize = 7;

/// The points of a log density that have been computed.
pub struct Survey {
    /// In rising order of place.
    points: RefCell<Vec<(f32, f32), 28>>,
    peak: Cell<f32>,
}

impl Survey {
    pub const fn new() -> Self {
        Self { points: RefCell::new(Vec::new()), peak: Cell::new(f32::MIN) }
    }

    /// The log density at `x`: its neighbours' word if that is good enough, and else `compute`'s.
    #[inline]
    pub fn at(&self, x: f32, compute: impl FnOnce() -> f32) -> f32 {
        let Ok(mut points) = self.points.try_borrow_mut() else { return compute() };
        interpolate(&points, self.peak.get(), x).unwrap_or_else(|| {
            let value = compute();
            self.peak.set(value.at_least(self.peak.get()));
            if !points.is_full() {
                let mut point = (x, value);
                for later in points.iter_mut().filter(|other| other.0 > x) {
                    point = core::mem::replace(later, point);
                }
                let _ = points.push(point);
            }
            value
        })
    }
}

/// Newton's series from the two points about `x`, and then the nearest, until its terms have died away.
#[inline(never)]
fn interpolate(points: &[(f32, f32)], peak: f32, x: f32) -> Option<f32> {
    let mut high = points.partition_point(|point| point.0 < x);
    let mut low = high.wrapping_sub(1);
    let &(right, at_right) = points.get(high)?;
    if right == x {
        return Some(at_right);
    }
    let mut next = *points.get(low)?;
    let depth = (peak - next.1.at_least(at_right)).at_most(20.0);
    let allowed = TOLERANCE * (1.0 + 0.25 * depth * depth);
    // Each place so far, with its divided difference.
    let mut series = Vec::<(f32, f32), ORDER>::new();
    let (mut sum, mut product, mut last_term) = (0.0, 1.0, f32::INFINITY);
    loop {
        let (place, mut difference) = next;
        for (from, earlier) in &series {
            difference = (difference - earlier) / (place - from);
        }
        series.push((place, difference)).ok()?;
        let term = product * difference;
        (sum, product) = (sum + term, product * (x - place));
        // One term can be small by chance.
        if series.len() > 3 && term.abs() + 0.5 * last_term < allowed {
            return Some(sum);
        }
        last_term = term.abs();
        let (below, above) = (points.get(low.wrapping_sub(1)), points.get(high));
        let is_nearer = |below: &&(f32, f32)| above.is_none_or(|above| x - below.0 < above.0 - x);
        next = match below.filter(|below| series.len() > 1 && is_nearer(below)) {
            Some(&below) => {
                low -= 1;
                below
            }
            None => {
                high += 1;
                *above?
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::Survey;
    use crate::precision::float::{exp, ln};

    /// The worst error within 5 nats of the peak, and how many of 65 points had to be computed.
    fn survey(ln_density: impl Fn(f32) -> f32, low: f32, high: f32) -> (f32, u32) {
        let (survey, computed, mut worst) = (Survey::new(), Cell::new(0), 0.0_f32);
        // The ends, and then ever finer halves.
        let order = (1..64_u8).map(|at| at.reverse_bits() >> 2);
        for x in
            [0, 64].into_iter().chain(order).map(|at| low + (high - low) * f32::from(at) / 64.0)
        {
            let found = survey.at(x, || {
                computed.set(computed.get() + 1);
                ln_density(x)
            });
            if ln_density(x) > -5.0 {
                worst = worst.max((found - ln_density(x)).abs());
            }
        }
        (worst, computed.get())
    }

    #[test]
    fn most_of_a_chi_square_is_interpolated() {
        for (degrees, low, high) in [(1.0, -2.0, 13.0), (10.0, -1.0, 2.0), (1000.0, -0.12, 0.12)] {
            let (worst, computed) =
                survey(|t| -degrees * (t + 0.5 * exp(-2.0 * t) - 0.5), low, high);
            assert!(worst < 0.01 && computed < 25, "{degrees}: {worst}, {computed}");
        }
    }

    #[test]
    fn the_valley_between_two_modes_is_not_smoothed_over() {
        let (worst, _) =
            survey(|x| ln(exp(-0.5 * x * x) + exp(-2.0 * (x - 4.0) * (x - 4.0))), -5.0, 7.0);
        assert!(worst < 0.02, "{worst}");
    }
}
