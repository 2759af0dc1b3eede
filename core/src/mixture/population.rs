//! A fitted population as a value, and what it says of a new result.

use super::{Error, Shrunk};
use crate::math::{Real, normal};

/// The share of the weight at zero that may be exact nulls, if the fit could not tell.
const MAY_BE_NULL: f32 = 0.9;
/// The SD of the effects that an atom may stand for, over the distance within which they are near zero.
const TINY: f32 = 0.6;
/// Distances and SDs up to this many standard errors have squares within `f32`.
const SCALE_LIMIT: f32 = 1e15;

/// One normal distribution of a [`Population`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Part<F = f32> {
    /// Its share of the population, times any common factor.
    pub weight: F,
    /// Its mean.
    pub center: F,
    /// Its SD. Zero makes it an atom, such as that of exact nulls.
    pub sd: F,
}

/// The true values behind results with normal errors, as a mixture of normals.
///
/// It can be a constant, so that a device shrinks each new result at once.
///
/// ```
/// use bayeslet_core::mixture::{Part, Population};
///
/// const POPULATION: Population =
///     Population { parts: &[Part { weight: 1.0, center: 4.0, sd: 0.3 }], near_zero: 0.0 };
/// assert!((POPULATION.shrink(5.0, 0.3, 0.95)?.mean - 4.5).abs() < 1e-6);
/// # Ok::<(), bayeslet_core::mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Population<'a, F = f32> {
    /// The normals.
    pub parts: &'a [Part<F>],
    /// The fit could not tell values within about this distance of zero from exact nulls. If there is
    /// an atom at zero, intervals allow for its being tiny effects. If not, signs allow for nulls.
    /// Zero takes the parts as they are.
    pub near_zero: F,
}

impl<'a, F: Real> Population<'a, F> {
    /// Checks the parts. Every question does this itself.
    pub fn check(&self) -> Result<(), Error> {
        let is_size = super::likelihood::is_weight;
        let is_valid =
            |part: &Part<F>| is_size(part.weight) && is_size(part.sd) && part.center.is_finite();
        let total = self.parts.iter().fold(F::ZERO, |total, part| total + part.weight);
        let holds = is_size(total) && total > F::ZERO && is_size(self.near_zero);
        if holds && self.parts.iter().all(is_valid) { Ok(()) } else { Err(Error::Population) }
    }

    /// The posterior of a unit's true value, with a central interval that holds `level` of it.
    ///
    /// The interval leaves zero out only if the sign is that sure, by the
    /// [false sign rate](Self::false_sign_rate).
    pub fn shrink(&self, estimate: F, se: F, level: F) -> Result<Shrunk<F>, Error> {
        let unit = Unit::new(self, estimate, se)?;
        if !(level > F::ZERO && level < F::ONE) {
            return Err(Error::Level);
        }
        let (mean, sd) = unit.moments();
        let tail = F::of(0.5) * (F::ONE - level);
        let [mut lower, mut upper] = [-F::ONE, F::ONE].map(|side| unit.end(side, tail, mean, sd));
        if (lower > F::ZERO || upper < F::ZERO) && unit.false_sign_rate() > tail {
            (lower, upper) = (lower.at_most(F::ZERO), upper.at_least(F::ZERO));
        }
        let null = unit.beyond(F::ONE, F::ZERO).1;
        if let Some([low, high]) = tiny_effects([estimate, se], self.near_zero, null, tail) {
            (lower, upper) = (lower.at_most(low), upper.at_least(high));
        }
        let shrunk = Shrunk { mean, sd, lower: lower.at_most(upper), upper };
        if (upper - lower + mean + sd).is_finite() { Ok(shrunk) } else { Err(Error::OutOfScale(0)) }
    }

    /// The probability that the likelier sign of a unit's true value is wrong, or that it is zero.
    pub fn false_sign_rate(&self, estimate: F, se: F) -> Result<F, Error> {
        Ok(Unit::new(self, estimate, se)?.false_sign_rate())
    }

    /// The probability that a unit's true value is above `threshold`.
    pub fn probability_above(&self, estimate: F, se: F, threshold: F) -> Result<F, Error> {
        let unit = Unit::new(self, estimate, se)?;
        if threshold.is_finite() {
            Ok(unit.beyond(F::ONE, threshold).0)
        } else {
            Err(Error::Estimate(0))
        }
    }
}

/// The least interval for a unit that is exactly zero with the probability `null`, and that may leave
/// out `tail` on each side. `None` if nulls ask for none.
///
/// Data cannot tell an atom from a narrow bump, whose values an interval that ends at zero would just
/// miss. So the atom is taken as a normal with an SD of 0.6 times [`near_zero`](Population::near_zero).
pub fn tiny_effects<F: Real>(
    [estimate, se]: [F; 2],
    near_zero: F,
    null: F,
    tail: F,
) -> Option<[F; 2]> {
    if !(near_zero > F::ZERO && null > tail) {
        return None;
    }
    let ratio = (F::of(TINY) * near_zero / se).at_most(F::of(1e9));
    let kept = ratio * ratio / (F::ONE + ratio * ratio);
    let reach = -normal::quantile(tail / null) * se * kept.sqrt();
    Some([kept * estimate - reach, kept * estimate + reach])
}

/// A result under a population. Its posterior has a normal for each part.
struct Unit<'a, F> {
    population: Population<'a, F>,
    estimate: F,
    se: F,
    /// The least squared distance to a part, which keeps the weights in range.
    nearest: F,
    /// The sum of the posterior's weights.
    total: F,
}

impl<'a, F: Real> Unit<'a, F> {
    #[inline(never)]
    fn new(population: &Population<'a, F>, estimate: F, se: F) -> Result<Self, Error> {
        if !estimate.is_finite() {
            return Err(Error::Estimate(0));
        } else if !(se > F::ZERO && se.is_finite()) {
            return Err(Error::StandardError(0));
        }
        population.check()?;
        let mut unit =
            Self { population: *population, estimate, se, nearest: F::INFINITY, total: F::ONE };
        for part in unit.prior() {
            let reach = (part.center - estimate).abs().at_least(part.sd) / se;
            if reach > F::of(SCALE_LIMIT) {
                return Err(Error::OutOfScale(0));
            }
            unit.nearest = unit.distance(part).0.at_most(unit.nearest);
        }
        unit.total = unit.posterior().fold(F::ZERO, |total, part| total + part.weight);
        if unit.total > F::ZERO { Ok(unit) } else { Err(Error::OutOfScale(0)) }
    }

    fn prior(&self) -> impl Iterator<Item = &'a Part<F>> + use<'a, F> {
        self.population.parts.iter().filter(|part| part.weight > F::ZERO)
    }

    /// The squared distance to a part in SDs of the estimate, and the part's variance in squared
    /// standard errors.
    fn distance(&self, part: &Part<F>) -> (F, F) {
        let (gap, sd) = ((self.estimate - part.center) / self.se, part.sd / self.se);
        (gap * gap / (F::ONE + sd * sd), sd * sd)
    }

    #[inline(never)]
    fn given(&self, part: &Part<F>) -> Part<F> {
        let (distance, variance) = self.distance(part);
        let fit = (F::of(0.5) * (self.nearest - distance)).at_most(F::of(40.0)).exp();
        let (kept, root) = (F::ONE / (F::ONE + variance), (F::ONE + variance).sqrt());
        // From whichever end is nearer, so that a far one costs no digits.
        let center = if variance < F::ONE {
            part.center + (self.estimate - part.center) * (variance * kept)
        } else {
            self.estimate + (part.center - self.estimate) * kept
        };
        Part { weight: part.weight / self.total * fit / root, center, sd: part.sd / root }
    }

    fn posterior(&self) -> impl Iterator<Item = Part<F>> {
        self.prior().map(|part| self.given(part)).filter(|part| part.weight > F::ZERO)
    }

    /// The mean and the SD, by Welford's update with the squares in standard errors.
    fn moments(&self) -> (F, F) {
        let (mut total, mut mean, mut variance) = (F::ZERO, F::ZERO, F::ZERO);
        for Part { weight, center, sd } in self.posterior() {
            let earlier = total;
            total += weight;
            let (old, new) = (earlier / total, weight / total);
            let (apart, own) = ((center - mean) / self.se * old, sd / self.se);
            mean = if new > old {
                center + old * (mean - center)
            } else {
                mean + new * (center - mean)
            };
            variance = old * variance + new * own * own;
            variance += if old > F::ZERO { new * apart * (apart / old) } else { F::ZERO };
        }
        (mean, self.se * variance.sqrt())
    }

    /// The probability of lying strictly beyond `x` on a side (−1 or 1), that of `x` itself, and the
    /// density there.
    #[inline(never)]
    fn beyond(&self, side: F, x: F) -> (F, F, F) {
        let (mut beyond, mut at, mut density) = (F::ZERO, F::ZERO, F::ZERO);
        for Part { weight, center, sd } in self.posterior() {
            let gap = side * (center - x);
            if sd > F::ZERO && gap.abs() < F::of(12.0) * sd {
                let (tail, height) = normal::cdf_and_pdf(gap / sd);
                (beyond, density) = (beyond + weight * tail, density + weight * height / sd);
            } else if gap > F::ZERO {
                beyond += weight;
            } else if gap == F::ZERO {
                at += weight;
            }
        }
        (beyond.at_most(F::ONE), at, density)
    }

    /// The point with probability `tail` beyond it, by Newton's method within a bracket.
    fn end(&self, side: F, tail: F, mean: F, sd: F) -> F {
        for atom in self.prior().filter(|part| part.sd == F::ZERO) {
            let (beyond, at, _) = self.beyond(side, atom.center);
            if beyond <= tail && tail <= beyond + at {
                return atom.center;
            }
        }
        // In SDs towards that side. Cantelli's inequality gives the bracket.
        let (mut inner, mut outer) = (-F::ONE, (F::ONE / tail).sqrt());
        let mut z = -normal::quantile(tail);
        for _ in 0..40 {
            let (beyond, _, density) = self.beyond(side, mean + side * sd * z);
            *(if beyond > tail { &mut inner } else { &mut outer }) = z;
            // On the tail's logarithm, which is nearly straight.
            let miss = (beyond / tail).ln();
            let next = z + miss * beyond / (density * sd);
            z = if next >= inner && next <= outer { next } else { F::of(0.5) * (inner + outer) };
            if miss.abs() < F::EPSILON.sqrt() * F::of(30.0) && z == next
                || outer - inner < F::of(1e-5)
            {
                break;
            }
        }
        mean + side * sd * z
    }

    fn false_sign_rate(&self) -> F {
        let near_zero = self.population.near_zero;
        // The posterior weight of what stays, and the prior weight that is moved onto zero.
        let ([mut below, mut at, mut above], mut rest, mut moved) =
            ([F::ZERO; 3], F::ZERO, F::ZERO);
        for part in self.prior() {
            let Part { weight, center, sd } = self.given(part);
            let is_near = center.abs() < F::of(12.0) * sd;
            let across = if is_near { weight * normal::cdf(-center.abs() / sd) } else { F::ZERO };
            match center {
                _ if center == F::ZERO && sd == F::ZERO => at += weight,
                _ if center > F::ZERO => {
                    (below, above) = (below + across, above + (weight - across))
                }
                _ => (below, above) = (below + (weight - across), above + across),
            }
            let z = part.center / near_zero;
            let is_moved = z.abs() < F::of(8.0);
            let share =
                if is_moved { F::of(MAY_BE_NULL) * (F::of(-0.5) * z * z).exp() } else { F::ZERO };
            (rest, moved) = (rest + weight * (F::ONE - share), moved + part.weight * share);
        }
        let rate = at + below.at_most(above);
        if moved == F::ZERO || at > F::ZERO {
            return rate.at_most(F::ONE);
        }
        let null = self.given(&Part { weight: moved, center: F::ZERO, sd: F::ZERO }).weight;
        let null = (null / (null + rest)).at_least(F::ZERO);
        (null + (F::ONE - null) * rate).at_most(F::ONE)
    }
}
