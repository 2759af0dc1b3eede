//! The posterior, and what it says of sigma.

use core::f32::consts::LN_2;

use rand_core::Rng;

use super::conditional::Conditional;
use super::draw::{Draw, uniform};
use super::error::{positive, valid_level};
use super::float::{exp, ln, sqrt};
use super::grid::{Curve, Density, FLOOR, Search, Survey};
use super::terms::Terms;
use super::{Assessment, Error, Joint, Limit, Report, Scale, Summary, Value, Verdict};
use crate::math::{Real, normal};

/// The grid stays within this distance of the data's ln SD, so that sigma² stays within `f32`.
const REACH: f32 = 38.0;
/// Below this log density, rounding errors pass a tenth of a nat.
const FAINTEST_PEAK: f32 = -3e6;

/// The posterior, on a grid of at most 45 rows in ln sigma that has placed itself under the mass.
///
/// It answers for sigma at once. [`joint`](Self::joint) adds mu.
#[derive(Clone, Debug)]
pub struct Posterior<T> {
    terms: T,
    curve: Curve,
    /// The mean of sigma / unit, if it has one.
    mean: Option<f32>,
    /// The probability that sigma is exactly zero, as a between-run SD can be. `curve` has the rest.
    at_zero: f32,
}

impl<T: Terms> Posterior<T> {
    #[inline]
    pub(super) fn fit(terms: T) -> Result<Self, Error> {
        let mut posterior = Self::unplaced(terms);
        posterior.place().map(|()| posterior)
    }

    /// Lends the posterior of other terms to a question, which spares the stack a copy of it.
    #[inline]
    pub(super) fn with_fit<R>(
        terms: T,
        question: impl FnOnce(&Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut posterior = Self::unplaced(terms);
        posterior.place()?;
        question(&posterior)
    }

    #[inline(always)]
    fn unplaced(terms: T) -> Self {
        Self { terms, curve: Curve::empty(), mean: None, at_zero: 0.0 }
    }

    #[inline]
    fn place(&mut self) -> Result<(), Error> {
        place(&self.terms, 0.0, &mut self.curve)?;
        self.mean = self.curve.mean().or_else(|| self.mean_from_its_own_grid());
        Ok(())
    }

    /// Sigma, mu and the next reading, with central intervals at `level`.
    pub fn report(&self, level: f32) -> Result<Report, Error> {
        let mut report =
            Report { count: self.count(), sigma: self.sigma(level)?, mu: None, next: None };
        if self.terms.has_mu() {
            self.with_whole_joint(|joint| {
                (report.mu, report.next) = (Some(joint.mu(level)?), Some(joint.next(level)?));
                Ok(())
            })?;
        }
        Ok(report)
    }

    /// How many readings the posterior rests on.
    pub fn count(&self) -> u32 {
        self.terms.setting().count
    }

    /// The mean, the median and the central interval of sigma.
    pub fn sigma(&self, level: f32) -> Result<Summary, Error> {
        let tail = 0.5 - 0.5 * valid_level(level)?;
        let at = |p: f32| {
            let above = (p - self.at_zero) / (1.0 - self.at_zero);
            if above > 0.0 { exp(self.curve.quantile(above)) } else { 0.0 }
        };
        let summary =
            Summary { mean: self.mean, median: at(0.5), lower: at(tail), upper: at(1.0 - tail) };
        summary.map(&|sigma| sigma * self.unit())
    }

    /// The marginal density of sigma.
    pub fn sigma_density(&self, sigma: f32) -> f32 {
        let density = (1.0 - self.at_zero) * self.curve.density(ln(sigma / self.unit())) / sigma;
        density.at_least(0.0).at_most(f32::MAX)
    }

    /// The joint density along one value of sigma, as a function of mu's offset from the
    /// [`origin`](Self::origin).
    pub fn joint_density_at(&self, sigma: f32) -> Result<impl Fn(f32) -> f32, Error> {
        self.covers_readings()?;
        let (axes, marginal) = (self.terms.setting().axes, self.sigma_density(sigma));
        let sigma = sigma / axes.unit;
        let row = (marginal > 0.0).then(|| self.terms.mu_given(ln(sigma), sigma));
        Ok(move |mu_offset| {
            let Some(row) = &row else { return 0.0 };
            let z = row.score(axes.standardise(mu_offset));
            let slope = 2.0 * (row.at(z + 0.25) - row.at(z - 0.25)) * axes.unit;
            (marginal * normal::pdf(z) / slope).at_least(0.0).at_most(f32::MAX)
        })
    }

    /// The probability that sigma, or the CV, is at most the limit.
    pub fn probability_within(&self, limit: Limit) -> Result<f32, Error> {
        let bound = positive(limit.bound(), Error::InvalidLimit)?;
        let within = match limit.on_sigma(self.scale()) {
            Some(sigma) => self.curve.cdf(ln(sigma / self.unit())),
            None => self.with_joint(|joint| joint.probability_cv_below(bound))?,
        };
        Ok(self.or_zero(within))
    }

    /// Whether the limit is met, with probability `level` or more, for a number of readings that was
    /// fixed beforehand. To ask after every reading, use a [`SelfTest`](super::SelfTest).
    ///
    /// No pass rests on a prior of sigma that the readings contradict: they are then judged alone.
    pub fn assess(&self, limit: Limit, level: f32) -> Result<Assessment, Error> {
        let assessment = self.assess_as_it_stands(limit, level)?;
        let is_pass = assessment.verdict == Verdict::Pass;
        Ok(is_pass.then(|| self.assess_against_prior(limit, level)).flatten().unwrap_or(assessment))
    }

    #[inline(never)]
    pub(super) fn assess_as_it_stands(
        &self,
        limit: Limit,
        level: f32,
    ) -> Result<Assessment, Error> {
        let probability = self.probability_within(limit)?;
        let setting = self.terms.setting();
        let (bound, spread) = match limit.on_sigma(self.scale()) {
            Some(sigma) => (sigma, self.sigma(Assessment::ONE_SD)?),
            None => (limit.bound(), self.with_joint(|joint| joint.cv(Assessment::ONE_SD))?),
        };
        let readings_per_degree = setting.count as f32 / (setting.degrees_of_freedom + 1.0);
        Assessment::new(probability, level, bound, &spread, readings_per_degree)
    }

    /// The whole grid, for questions about mu, the CV and future readings.
    #[inline]
    pub fn joint(&self) -> Joint<'_, T> {
        let mut joint = Joint::empty(self);
        joint.fill();
        joint
    }

    /// Lends the [`joint`](Self::joint) to a question. That spares the stack a copy of it.
    #[inline(never)]
    pub fn with_joint<R>(&self, question: impl FnOnce(&Joint<'_, T>) -> R) -> R {
        let mut joint = Joint::empty(self);
        joint.fill();
        question(&joint)
    }

    /// The same, in rows of the whole SD of a new reading.
    #[inline]
    pub(super) fn with_whole_joint<R>(
        &self,
        question: impl FnOnce(&Joint<'_, T>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let Some(terms) = self.terms.whole() else { return self.with_joint(question) };
        Self::with_fit(terms, |whole| whole.with_joint(question))
    }

    /// A draw of (mu, sigma), which can in turn simulate readings.
    pub fn draw(&self, rng: &mut impl Rng) -> Result<Draw, Error> {
        self.covers_readings()?;
        let setting = self.terms.setting();
        let t = self.curve.quantile(uniform(rng));
        let mu = self.terms.draw_mu(t, exp(t), rng);
        Draw::new(setting.axes.frame, setting.axes.offset(mu), exp(t) * self.unit())
    }

    /// A value near the readings. Offsets from it keep the digits that an `f32` of mu would lose.
    ///
    /// An offset is mu − origin, or on the log scale mu − ln(origin).
    pub fn origin(&self) -> Value {
        self.terms.setting().axes.frame.origin
    }

    /// The posterior whose sigma is the whole SD of a new reading.
    pub(super) fn into_whole(self) -> Result<Self, Error> {
        self.terms.whole().map_or(Ok(self), Self::fit)
    }

    /// The same posterior, with its terms in another type.
    #[inline]
    pub(super) fn with_terms<U>(self, change: impl FnOnce(T) -> U) -> Posterior<U> {
        let Self { terms, curve, mean, at_zero } = self;
        Posterior { terms: change(terms), curve, mean, at_zero }
    }

    /// Puts at zero what the curve of these terms lacks of the whole posterior's mass.
    #[inline]
    pub(super) fn fit_with_the_rest_at_zero(terms: T, ln_whole: f32) -> Result<Self, Error> {
        let mut posterior = Self::unplaced(terms);
        posterior.place()?;
        posterior.put_the_rest_at_zero(ln_whole);
        Ok(posterior)
    }

    #[inline(never)]
    fn put_the_rest_at_zero(&mut self, ln_whole: f32) {
        self.at_zero = 1.0 - exp(self.curve.ln_mass() - ln_whole).at_most(1.0);
        if self.at_zero < 5e-3 {
            // So little may be only the error of the two integrals. Even at one degree of freedom, no
            // more lies at zero than 31 times what lies under a quarter of the median.
            let near_zero = self.curve.cdf(self.curve.quantile(0.5) - 2.0 * LN_2);
            self.at_zero = self.at_zero.at_most(40.0 * near_zero);
        }
        self.mean = self.mean.map(|mean| mean * (1.0 - self.at_zero));
    }

    /// The log of the whole posterior's mass.
    pub(super) fn ln_whole(&self) -> f32 {
        self.curve.ln_mass() - ln(1.0 - self.at_zero)
    }

    /// The probability that sigma is zero, or else in a part of the curve.
    pub(super) fn or_zero(&self, part: f32) -> f32 {
        self.at_zero + (1.0 - self.at_zero) * part
    }

    pub(super) fn terms(&self) -> &T {
        &self.terms
    }

    pub(super) fn curve(&self) -> &Curve {
        &self.curve
    }

    pub(super) fn standardised_median(&self) -> f32 {
        exp(self.curve.quantile(0.5))
    }

    pub(super) fn sigma_has_mean(&self) -> bool {
        self.mean.is_some()
    }

    /// Checks that the rows can answer for mu and for future readings.
    pub(super) fn covers_readings(&self) -> Result<(), Error> {
        if !self.terms.has_mu() {
            Err(Error::NoCommonMean)
        } else if self.terms.whole().is_some() {
            Err(Error::NeedsWithinLab)
        } else {
            Ok(())
        }
    }

    /// A heavy tail puts the mass of sigma × density beyond the density's own grid, or at infinity.
    #[cold]
    #[inline(never)]
    fn mean_from_its_own_grid(&self) -> Option<f32> {
        if (Tilted { terms: &self.terms, tilt: 1.0 }).at(REACH).0 > self.curve.peak() - 8.0 {
            return None;
        }
        let mut tilted = Curve::empty();
        place(&self.terms, 1.0, &mut tilted).ok()?;
        Some(exp(tilted.ln_mass() - self.curve.ln_mass()))
    }

    fn unit(&self) -> f32 {
        self.terms.setting().axes.unit
    }

    fn scale(&self) -> Scale {
        self.terms.setting().axes.frame.scale
    }
}

/// Places a grid under sigma^`tilt` × the density of ln sigma.
#[inline(never)]
fn place<T: Terms>(terms: &T, tilt: f32, curve: &mut Curve) -> Result<(), Error> {
    let spread = sqrt(0.5 / (terms.setting().degrees_of_freedom + 1.0));
    let mut fit = |density: &dyn Density| {
        Search { density, landmarks: &terms.landmarks(), spread, grain: 0.33 }.fit_into(curve);
    };
    if terms.has_dear_rows() {
        fit(&Surveyed { tilted: Tilted { terms, tilt }, survey: Survey::new() });
    } else {
        fit(&Tilted { terms, tilt });
    }
    if !curve.is_within(REACH) {
        Err(Error::OutOfRange)
    } else if curve.peak() < FAINTEST_PEAK {
        Err(Error::BeyondF32)
    } else {
        Ok(())
    }
}

/// The density of t = ln sigma times sigma^`tilt`, with sigma as its companion.
struct Tilted<'a, T> {
    terms: &'a T,
    tilt: f32,
}

impl<T: Terms> Density for Tilted<'_, T> {
    fn at(&self, t: f32) -> (f32, f32) {
        if t.abs() > REACH + 2.0 {
            return (FLOOR, 0.0);
        }
        let sigma = exp(t);
        ((self.terms.ln_marginal(t, sigma) + self.tilt * t).at_least(FLOOR), sigma)
    }
}

/// The same, with few of its rows computed.
struct Surveyed<'a, T> {
    tilted: Tilted<'a, T>,
    survey: Survey,
}

impl<T: Terms> Density for Surveyed<'_, T> {
    fn at(&self, t: f32) -> (f32, f32) {
        (self.survey.at(t, || self.tilted.at(t).0), exp(t.at_most(REACH + 2.0)))
    }
}
