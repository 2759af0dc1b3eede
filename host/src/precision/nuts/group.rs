//! The readings of one quantity in `f64`, and their likelihood.

use std::collections::BTreeMap;
use std::convert::Infallible;

use statrs::function::erf::erfc;

use super::dual::Dual;
use crate::input::Reading;
use crate::precision::Sample;

/// An interval narrower than this many SDs counts as exact, which moves sigma by 4e-6 of itself.
const NEGLIGIBLE_STEP: f64 = 0.01;

/// A count, a mean and a sum of squared deviations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub count: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Moments {
    pub fn of(value: f64) -> Self {
        Self { count: 1.0, mean: value, squares: 0.0 }
    }

    pub fn merged(self, other: &Self) -> Self {
        let (count, gap) = (self.count + other.count, other.mean - self.mean);
        let share = other.count / count.max(1.0);
        Self {
            count,
            mean: self.mean + gap * share,
            squares: self.squares + other.squares + gap * gap * self.count * share,
        }
    }

    /// Merges each of `parts` into its group, of which there are `count`.
    pub fn by_group(parts: impl Iterator<Item = Self>, groups: &[u32], count: usize) -> Vec<Self> {
        let mut merged = vec![Self::default(); count];
        for (part, &group) in parts.zip(groups) {
            merged[group as usize] = merged[group as usize].merged(&part);
        }
        merged
    }

    /// The log likelihood of these values under a normal, up to a constant.
    pub(super) fn ln_likelihood(&self, mean: Dual, variance: Dual) -> Dual {
        (variance.ln() * self.count
            + ((mean - self.mean).squared() * self.count + self.squares) / variance)
            * -0.5
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        values.into_iter().fold(Self::default(), |all, value| all.merged(&Self::of(value)))
    }
}

/// The readings of one quantity, on the model's scale.
#[derive(Clone, Debug, Default)]
pub(in crate::precision) struct Group {
    pub exact: Moments,
    /// (low, high, count).
    pub intervals: Vec<(f64, f64, f64)>,
    /// Of all the readings, each at its number: a guide for the coordinates, and no part of the density.
    pub rough: Moments,
    /// The readings that lie between finite ends.
    pub bounded: f64,
}

impl Group {
    /// The groups of a sample, as offsets from its [`origin`]. `sd` is a guess at sigma.
    pub fn all(sample: &Sample, log: bool, step: Option<f64>, sd: f64) -> Vec<Self> {
        let origin = origin(sample, log);
        let offset = |value: f64, nudge: f64| {
            if log { (value + nudge).max(0.0).ln() - origin } else { (value - origin) + nudge }
        };
        let half_step = 0.5 * step.unwrap_or(0.0);
        let mut groups = Vec::new();
        let Ok(()) = sample.try_each_group(|places| {
            let (mut group, mut counts) = (Self::default(), BTreeMap::new());
            for reading in places.map(|place| sample.readings[place]) {
                let (low, high) = match reading {
                    Reading::Value(value) => (offset(value, -half_step), offset(value, half_step)),
                    Reading::Below(limit) => (f64::NEG_INFINITY, offset(limit, 0.0)),
                    Reading::Above(limit) => (offset(limit, 0.0), f64::INFINITY),
                };
                let point =
                    Moments::of(if low.is_finite() { offset(reading.number(), 0.0) } else { high });
                group.rough = group.rough.merged(&point);
                group.bounded += f64::from((high - low).is_finite());
                if high - low <= NEGLIGIBLE_STEP * sd {
                    group.exact = group.exact.merged(&point);
                } else {
                    *counts.entry((low.to_bits(), high.to_bits())).or_insert(0.0) += 1.0;
                }
            }
            let counted = counts.into_iter();
            group.intervals = counted
                .map(|((low, high), count)| (f64::from_bits(low), f64::from_bits(high), count))
                .collect();
            groups.push(group);
            Ok::<(), Infallible>(())
        });
        groups
    }

    /// Takes `origin` from every value.
    pub fn shift(&mut self, origin: f64) {
        self.exact.mean = if self.exact.count > 0.0 { self.exact.mean - origin } else { 0.0 };
        self.rough.mean -= origin;
        for (low, high, _) in &mut self.intervals {
            (*low, *high) = (*low - origin, *high - origin);
        }
    }

    /// Whether the readings keep their mean from running off to one side.
    pub fn bounds_its_mean(&self) -> bool {
        let any = |end: fn(&(f64, f64, f64)) -> f64| {
            self.intervals.iter().any(|interval| end(interval).is_finite())
        };
        self.bounded > 0.0 || (any(|interval| interval.0) && any(|interval| interval.1))
    }

    pub(super) fn ln_likelihood(&self, mean: Dual, sigma: Dual) -> Dual {
        let per_sigma = sigma.recip();
        let term = |&(low, high, count): &(f64, f64, f64)| {
            let (a, b) =
                ((low - mean.value) * per_sigma.value, (high - mean.value) * per_sigma.value);
            let ln_p = ln_between(a, b, (high - low) * per_sigma.value);
            // d ln P = (φ(b) db − φ(a) da) / P.
            let pull = |edge: f64, z: f64| {
                if edge.is_finite() {
                    ((-mean + edge) * per_sigma).chain(0.0, (ln_pdf(z) - ln_p).exp())
                } else {
                    0.0.into()
                }
            };
            (pull(high, b) - pull(low, a) + ln_p) * count
        };
        self.exact.ln_likelihood(mean, sigma.squared())
            + self.intervals.iter().map(term).sum::<Dual>()
    }
}

/// A value near the readings on the model's scale. Offsets from it lose no digits in a sum.
pub(in crate::precision) fn origin(sample: &Sample, log: bool) -> f64 {
    let mut scaled = sample
        .readings
        .iter()
        .map(|reading| if log { reading.number().ln() } else { reading.number() });
    scaled.find(|value| value.is_finite()).unwrap_or(0.0)
}

/// The moments of each group about the [`origin`], if no reading is censored.
pub(in crate::precision) fn exact_groups(sample: &Sample, log: bool) -> Option<Vec<Moments>> {
    let groups = Group::all(sample, log, None, 0.0);
    groups.iter().map(|group| group.intervals.is_empty().then_some(group.exact)).collect()
}

fn ln_pdf(z: f64) -> f64 {
    -0.5 * z * z - statrs::consts::LN_SQRT_2PI
}

/// ln P(Z > z).
fn ln_tail(z: f64) -> f64 {
    if z < 30.0 {
        (0.5 * erfc(z * std::f64::consts::FRAC_1_SQRT_2)).ln()
    } else {
        ln_pdf(z) - (z + 1.0 / (z + 2.0 / z)).ln()
    }
}

/// ln P(a < Z < b), where `width` is b − a.
fn ln_between(a: f64, b: f64, width: f64) -> f64 {
    let (near, far) = if a > -b { (a, b) } else { (-b, -a) };
    if width * (1.0 + far) < 1e-3 {
        return ln_pdf(near + 0.5 * width) + width.ln();
    }
    let outer = ln_tail(near);
    outer + (-(ln_tail(far) - outer).exp()).ln_1p()
}
