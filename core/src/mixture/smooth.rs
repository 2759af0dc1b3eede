//! A population from the NPMLE whose intervals hold what they say.
//!
//! The NPMLE is a few atoms, fitted to the very units that are then judged by it, so their intervals
//! are far too narrow. Here the population is taken as atoms blurred by a normal of SD h, which is the
//! NPMLE with each standard error widened by h. Each atom is then widened by the doubt about its place.

use super::likelihood::total_weight;
use super::{Error, FittedPopulation, Likelihood, Measurements, Part};
use crate::math::{CompensatedSum, Real};

/// h is this many typical standard errors, over the fifth root of the units.
const SPREAD: f32 = 1.3;
/// An atom's variance grows by this many times that of its place. The fit has chosen the place to suit
/// its units, so once is not enough: seven gives a unit on its own nearly its raw interval.
const DOUBT: f32 = 7.0;

/// How far the NPMLE of some units is smoothed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Smoothing<F = f32> {
    units: F,
    spread: F,
}

impl<F: Real> Smoothing<F> {
    /// For units given as `[weight, estimate, se]`, where a weight is how many times one counts.
    pub fn new(units: impl Iterator<Item = [F; 3]>) -> Self {
        let (mut count, mut ln_se) = (CompensatedSum::ZERO, CompensatedSum::ZERO);
        for [weight, _, se] in units.filter(|&[weight, ..]| weight > F::ZERO) {
            count.add(weight);
            ln_se.add(weight * se.ln());
        }
        Self::of_sums(count.total(), ln_se.total())
    }

    /// From the number of units, and the sum of the logarithms of their standard errors.
    pub(super) fn of_sums(units: F, ln_se: F) -> Self {
        let (ln_typical, units) = (ln_se / units, units.at_least(F::ONE));
        Self { units, spread: F::of(SPREAD) * (ln_typical - F::of(0.2) * units.ln()).exp() }
    }

    /// The standard error to fit a unit with.
    pub fn widen(&self, se: F) -> F {
        hypot(se, self.spread)
    }

    /// The population's [`near_zero`](super::Population::near_zero).
    pub fn near_zero(&self) -> F {
        F::of(2.0) * self.spread
    }

    /// The population's parts, from the widened fit's bins as `[weight, center, width]` from low to high,
    /// and from the units as they were. The weights of the bins sum to 1.
    pub fn parts(
        self,
        bins: impl Iterator<Item = [F; 3]>,
        units: impl Iterator<Item = [F; 3]> + Clone,
    ) -> impl Iterator<Item = Part<F>> {
        self.parts_within(self.spread, bins, units)
    }

    /// Bins within `reach` of each other make one part.
    fn parts_within(
        self,
        reach: F,
        bins: impl Iterator<Item = [F; 3]>,
        units: impl Iterator<Item = [F; 3]> + Clone,
    ) -> impl Iterator<Item = Part<F>> {
        let uniform = |[weight, center, width]: [F; 3]| Part {
            weight,
            center,
            sd: width * F::of(0.288_675_13),
        };
        let mut atoms = bins.map(uniform).filter(|atom| atom.weight > F::ZERO);
        let (mut next, mut whole) = (atoms.next(), None::<Part<F>>);
        core::iter::from_fn(move || {
            let Some(mut atom) = next else {
                // The next unit may be unlike all of these, and must not be dragged to the nearest.
                let Part { center, sd, .. } = whole.take()?;
                return Some(Part {
                    weight: F::ONE / (self.units + F::ONE),
                    center,
                    sd: F::of(8.0) * sd,
                });
            };
            next = atoms.next();
            while let Some(near) = next.filter(|next| next.center - atom.center <= reach) {
                (atom, next) = (merged(&atom, &near), atoms.next());
            }
            let doubt = (F::of(DOUBT) / (self.units * atom.weight).at_least(F::of(0.5))).sqrt();
            let sd = self.widen(atom.sd);
            let part =
                Part { sd: hypot(sd, doubt * self.local_se(atom.center, units.clone())), ..atom };
            whole = Some(whole.map_or(part, |whole| merged(&whole, &part)));
            Some(part)
        })
    }

    /// The widened standard error of the units about a place, as a root mean precision.
    fn local_se(&self, center: F, units: impl Iterator<Item = [F; 3]>) -> F {
        let (mut total, mut precision) = (F::ZERO, F::ZERO);
        for [weight, estimate, se] in units {
            let (gap, se) = ((estimate - center) / self.spread, se / self.spread);
            let own = F::ONE / (F::ONE + se * se);
            // Close to exp(−z² / 2), with a tail that reaches any unit.
            let root = F::ONE / (F::ONE + F::of(0.25) * gap * own * gap).at_most(F::of(1e9));
            total += weight * root * root;
            precision += weight * root * root * own;
        }
        self.spread * (total / precision).at_most(F::of(1e30)).sqrt()
    }
}

/// One normal with the weight, the mean and the variance of two.
#[inline(never)]
fn merged<F: Real>(a: &Part<F>, b: &Part<F>) -> Part<F> {
    let (weight, gap) = (a.weight + b.weight, b.center - a.center);
    let (of_a, of_b) = (a.weight / weight, b.weight / weight);
    let unit = gap.abs() + a.sd + b.sd;
    let [gap_in, a_in, b_in] = [gap, a.sd, b.sd].map(|length| length / unit * (length / unit));
    let sd = unit * (of_a * a_in + of_b * b_in + of_a * of_b * gap_in).at_least(F::ZERO).sqrt();
    Part { weight, center: a.center + of_b * gap, sd }
}

/// √(a² + b²), for sizes of which one is above zero and whose squares may be out of range.
#[inline(never)]
fn hypot<F: Real>(a: F, b: F) -> F {
    let (long, short) = if a > b { (a, b) } else { (b, a) };
    long * (F::ONE + short / long * (short / long)).sqrt()
}

/// Measurements with widened standard errors: solve for these, and then ask for the
/// [`population`](Self::population).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Smoothed<'a> {
    widened: Measurements<'a>,
    smoothing: Smoothing,
}

impl<'a> Measurements<'a> {
    /// The same units, for a fit that gives honest intervals. It checks them all.
    pub fn smoothed(self) -> Result<Smoothed<'a>, Error> {
        if self.units() == 0 {
            return Err(Error::NoUnits);
        }
        total_weight(&self)?;
        (0..self.units()).try_for_each(|unit| self.check(unit))?;
        Ok(self.smoothed_by(Smoothing::new(self.each())))
    }

    pub(super) fn smoothed_by(self, smoothing: Smoothing) -> Smoothed<'a> {
        Smoothed { widened: self.widened_by(smoothing.spread), smoothing }
    }
}

impl Smoothed<'_> {
    /// The population, from the solver's weights for these data.
    pub fn population(&self, weights: &[f32]) -> Result<FittedPopulation, Error> {
        let (bins, smoothing) = (self.widened.bins(), self.smoothing);
        super::likelihood::check_population(weights, bins.count())?;
        let total = crate::math::slices::sum(weights);
        let atoms = weights
            .iter()
            .enumerate()
            .map(|(bin, weight)| [weight / total, bins.center(bin), bins.width()]);
        // Wider parts are fewer. The last reach spans the bins, and gives two.
        let mut reach = smoothing.spread;
        for _ in 0..18 {
            let mut parts = smoothing.parts_within(reach, atoms.clone(), self.widened.each());
            match FittedPopulation::collect(&mut parts, smoothing.near_zero()) {
                Err(Error::Length) => reach = 2.0 * reach.at_least(0.6 * bins.width()),
                fitted => return fitted,
            }
        }
        Err(Error::Length)
    }
}

impl Likelihood for Smoothed<'_> {
    fn units(&self) -> usize {
        self.widened.units()
    }

    fn columns(&self) -> usize {
        self.widened.columns()
    }

    fn fill(&self, unit: usize, row: &mut [f32]) -> f32 {
        self.widened.fill(unit, row)
    }

    fn weight(&self, unit: usize) -> f32 {
        self.widened.weight(unit)
    }

    fn as_measurements(&self) -> Option<&Measurements<'_>> {
        Some(&self.widened)
    }
}
