//! What many more readings would show: tolerance ranges.

use core::cell::Cell;

use super::conditional::Conditional;
use super::error::{in_range, valid_level};
use super::float::{exp, ln};
use super::joint::Row;
use super::solve::Quantiles;
use super::terms::Terms;
use super::{Error, Joint, Value};
use crate::math::normal;

/// The normal scores of mu that a tolerance range is averaged over reach this many steps each way.
const STEPS: i8 = 7;
const STEP: f32 = 0.5;

impl<T: Terms> Joint<'_, T> {
    /// The range, centred on mu's median, that holds `share` of all future readings with
    /// `probability`. It is wider than the interval of the [`next`](Self::next) reading.
    pub fn tolerance_range(&self, share: f32, probability: f32) -> Result<(Value, Value), Error> {
        let centre = self.axes().standardise(self.mu_offset(0.5)?.median);
        let reach = Reach::new(share)?;
        let near = Cell::new(self.rows.len() / 2);
        let cdf = |ln_half_width: f32| {
            let (half_width, mut held, mut total) = (exp(ln_half_width), 0.0, 0.0);
            for z in (-STEPS..=STEPS).map(|step| f32::from(step) * STEP) {
                let margin = |row: &Row<T::Conditional>| {
                    half_width / row.sigma - reach.at((row.mu.at(z) - centre) / row.sigma)
                };
                let weight = normal::pdf(z);
                (held, total) = (held + weight * self.mass_held(&margin, &near), total + weight);
            }
            held / total
        };
        let typical = self.typical_row()?;
        let guess = ln(typical.sigma * reach.at(typical.mu.spread() / typical.sigma));
        let half_width =
            exp(Quantiles::new(&cdf, guess, 0.3).at(normal::quantile(valid_level(probability)?)));
        Ok((self.reading(centre - half_width)?, self.reading(centre + half_width)?))
    }

    /// The value below which `share` of all future readings lie, with `probability`.
    pub fn upper_tolerance_limit(&self, share: f32, probability: f32) -> Result<Value, Error> {
        self.posterior.covers_readings()?;
        let (reach, typical) = (normal::quantile(valid_level(share)?), self.typical_row()?);
        let cdf = |limit: f32| self.mu_below(&|sigma| limit - reach * sigma);
        let quantiles = Quantiles::new(
            &cdf,
            typical.mu.at(0.0) + reach * typical.sigma,
            2.0 * typical.mu.spread(),
        );
        self.reading(quantiles.at(normal::quantile(valid_level(probability)?)))
    }

    /// The probability of the sigmas whose margin is above zero. If the least sigma's is, the margin is
    /// taken to fall through zero once, and is followed from the row `near` the last such place.
    fn mass_held(&self, margin: &impl Fn(&Row<T::Conditional>) -> f32, near: &Cell<usize>) -> f32 {
        let (Some(least), Some(mut row)) = (self.rows.first(), self.rows.get(near.get())) else {
            return 0.0;
        };
        if margin(least) <= 0.0 {
            return self.mass_where(margin);
        }
        let mut here = margin(row);
        let way = if here > 0.0 { 1 } else { -1 };
        while let Some(next) = self.rows.get(near.get().wrapping_add_signed(way)) {
            let there = margin(next);
            if (there > 0.0) != (here > 0.0) {
                return self.mass_below((row.sigma, next.sigma, here, there));
            }
            near.set(near.get().wrapping_add_signed(way));
            (row, here) = (next, there);
        }
        1.0
    }

    fn reading(&self, x: f32) -> Result<Value, Error> {
        let reading = self.axes().frame.reading(in_range(self.axes().offset(x))?);
        in_range(reading.to_f32()).map(|_| reading)
    }
}

/// How far to each side of a point, in sigmas, a range must reach to hold a share of a normal.
struct Reach {
    one_sided: f32,
    two_sided: f32,
}

impl Reach {
    fn new(share: f32) -> Result<Self, Error> {
        if valid_level(share)? < 0.5 {
            return Err(Error::InvalidLevel);
        }
        Ok(Self {
            one_sided: normal::quantile(share),
            two_sided: normal::quantile(0.5 + 0.5 * share),
        })
    }

    /// The r with Φ(d + r) − Φ(d − r) = share, for a point d sigmas from the mean.
    ///
    /// The form has r's value, slope and curvature at d = 0, and its limit; it is within 0.2% at 95%.
    fn at(&self, distance: f32) -> f32 {
        let (d, excess) = (distance.abs(), self.two_sided - self.one_sided);
        let bend = 0.5 * (1.0 / excess - self.two_sided);
        self.one_sided + d + excess * exp(-d * (1.0 + bend * d) / excess)
    }
}
