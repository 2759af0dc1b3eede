//! Means whose scatter is itself estimated, under a population of sigmas.
//!
//! For a mean of n readings, with an SD s on ν degrees of freedom and at a distance d from the true
//! value, the likelihood is √(n / 2π) h(ν + 1, ν s² + n d²) / h(ν, ν s²), where h(p, q) is the
//! population's mean of σ⁻ᵖ exp(−q / 2σ²). An inverse gamma population would make it Student's t.

use std::collections::HashMap;
use std::sync::Arc;

use bayeslet_core::math::Real;
use rayon::prelude::*;

use super::{ChiSquare, ChiSquares, Family, Sketch};
use crate::mixture::{Error, Population, Profile};

/// One unit's mean and scatter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replicates {
    /// The estimate.
    pub mean: f64,
    /// The estimate of sigma. If it is infinite, the unit says nothing.
    pub sd: f64,
    /// The SD's degrees of freedom: 0 if there is no SD, and infinite if sigma is known.
    pub degrees: f64,
    /// The mean has a variance of sigma² over this. It is 1 if the SD is a standard error.
    pub readings: f64,
}

impl Replicates {
    /// From this many degrees of freedom on, sigma counts as known.
    const KNOWN: f64 = 1e4;

    /// Whether sigma is uncertain, and the unit says something.
    pub(crate) fn needs_sigmas(&self) -> bool {
        self.degrees < Self::KNOWN && self.sd.is_finite()
    }

    /// Whether sigma is that of one reading, and not a standard error.
    pub(crate) fn is_of_readings(&self) -> bool {
        self.readings != 1.0 || self.degrees == 0.0
    }

    pub(crate) fn check(&self, row: usize) -> Result<(), Error> {
        let problem = if !self.mean.is_finite() {
            return Err(Error::Estimate { row, value: self.mean });
        } else if !(self.degrees == 0.0 || self.degrees >= 0.5) {
            "the degrees of freedom must be at least 0.5"
        } else if !(self.readings > 0.0 && self.readings.is_finite()) {
            "the number of readings must be above zero"
        } else if self.sd == 0.0 && !self.needs_sigmas() {
            return Err(Error::StandardError { row, value: self.sd });
        } else if !(self.sd == 0.0
            || self.sd == f64::INFINITY
            || (1e-100..=1e100).contains(&self.sd))
        {
            "an estimated standard error must be 0, or from 1e-100 to 1e100"
        } else {
            return Ok(());
        };
        Err(Error::Unit { row, problem })
    }
}

/// Each mean is normal around its unit's true value, with a sigma drawn from a population.
#[derive(Clone, Debug)]
pub struct Student {
    units: Vec<Unit>,
    sigmas: Population<'static>,
    is_of_readings: bool,
}

#[derive(Clone, Debug)]
struct Unit {
    sketch: Sketch,
    /// `None` if sigma is known.
    tails: Option<Tails>,
}

#[derive(Clone, Debug)]
struct Tails {
    table: Arc<Table>,
    /// ν s².
    squares: f64,
    readings: f64,
    constant: f64,
}

impl Tails {
    fn ln_at(&self, distance: f64) -> f64 {
        self.constant + self.table.at(self.squares + self.readings * distance * distance)
    }

    /// The distance at which the log likelihood has fallen by a half, by bisection of its logarithm.
    fn scale(&self) -> f64 {
        let (mut low, mut high) =
            (self.table.first - 10.0, self.table.last() + self.squares.ln().abs());
        let half = self.ln_at(0.0) - 0.5;
        while high - low > 0.01 {
            let middle = low.midpoint(high);
            *(if self.ln_at(middle.exp()) > half { &mut low } else { &mut high }) = middle;
        }
        high.exp()
    }
}

impl Student {
    /// `sigmas` is the population of ln sigma.
    pub fn new(units: &[Replicates], sigmas: Population<'static>) -> Result<Self, Error> {
        units.iter().enumerate().try_for_each(|(row, unit)| unit.check(row))?;
        let powers =
            units.iter().filter(|unit| unit.needs_sigmas()).map(|unit| rounded(unit.degrees));
        let mut powers: Vec<u64> =
            powers.flat_map(|degrees| [degrees, degrees + 1.0]).map(f64::to_bits).collect();
        powers.sort_unstable();
        powers.dedup();
        let table = |bits: u64| (bits, Arc::new(Table::new(f64::from_bits(bits), &sigmas)));
        let tables: HashMap<u64, Arc<Table>> =
            powers.into_par_iter().filter(|&bits| bits != 0).map(table).collect();

        // Identical readings show a small sigma, not none.
        let least_sd = sigmas.quantile(0.01).exp();
        let unit = |unit: &Replicates| {
            let Replicates { mean: centre, sd, degrees, readings } = *unit;
            if !unit.needs_sigmas() {
                return Unit {
                    sketch: Sketch { centre, scale: sd / readings.sqrt() },
                    tails: None,
                };
            }
            let degrees = rounded(degrees);
            let squares = degrees * if sd > 0.0 { sd } else { least_sd }.powi(2);
            let of_sd = tables.get(&degrees.to_bits()).map_or(0.0, |table| table.at(squares));
            let tails = Tails {
                table: tables[&(degrees + 1.0).to_bits()].clone(),
                squares: squares.max(f64::MIN_POSITIVE),
                readings,
                constant: 0.5 * readings.ln() - f64::LN_SQRT_TAU - of_sd,
            };
            Unit { sketch: Sketch { centre, scale: tails.scale() }, tails: Some(tails) }
        };
        let is_of_readings = units.iter().any(Replicates::is_of_readings);
        Ok(Self { units: units.par_iter().map(unit).collect(), sigmas, is_of_readings })
    }
}

/// Degrees of freedom to within 2%, so that few tables serve all units. Small whole numbers stay.
fn rounded(degrees: f64) -> f64 {
    if degrees <= 32.0 && degrees.fract() == 0.0 {
        degrees
    } else {
        ((25.0 * degrees.ln()).round() / 25.0).exp()
    }
}

impl Family for Student {
    fn describe(&self) -> String {
        "each estimate is normal around its unit's true value, with a standard error that is \
         uncertain and drawn from a population of its own"
            .into()
    }

    fn units(&self) -> usize {
        self.units.len()
    }

    fn ln_at(&self, unit: usize, value: f64) -> f64 {
        match &self.units[unit] {
            Unit { sketch, tails: Some(tails) } => tails.ln_at(value - sketch.centre),
            Unit { sketch, tails: None } => sketch.ln_at(value),
        }
    }

    fn sketch(&self, unit: usize) -> Sketch {
        self.units[unit].sketch
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        let Unit { sketch, tails: Some(tails) } = &self.units[unit] else {
            return self.units[unit].sketch.window(fall);
        };
        let (floor, mut reach) = (tails.ln_at(0.0) - fall, sketch.scale);
        while tails.ln_at(reach) > floor {
            reach *= 1.25;
        }
        (sketch.centre - reach, sketch.centre + reach)
    }

    fn sigmas(&self) -> Option<(&Population<'static>, bool)> {
        Some((&self.sigmas, self.is_of_readings))
    }
}

/// ln h(p, q) for one p, at equal steps of t = ½ ln(q / p).
#[derive(Debug)]
struct Table {
    power: f64,
    first: f64,
    step: f64,
    values: Vec<f64>,
}

impl Table {
    const NODES: usize = 1024;
    /// This far below the least sigma, h no longer depends on q.
    const BELOW: f64 = 4.0;

    fn new(power: f64, sigmas: &Population<'_>) -> Self {
        let bins = sigmas.bins();
        let first = bins.low() - Self::BELOW;
        let step = (bins.high() - first) / (Self::NODES - 1) as f64;
        // But for a factor, h is the mean likelihood of an SD of eᵗ on p degrees of freedom.
        let sd = |node| ChiSquare {
            degrees: power,
            ln_sd: first + node as f64 * step,
            ..ChiSquare::FLAT
        };
        let family = ChiSquares((0..Self::NODES).map(sd).collect());
        let value = |node: usize| {
            Profile::new(&family, node, bins).ln_density(sigmas.weights())
                - power * (family.0[node].ln_sd + 0.5)
        };
        Self { power, first, step, values: (0..Self::NODES).map(value).collect() }
    }

    fn last(&self) -> f64 {
        self.first + (Self::NODES - 1) as f64 * self.step
    }

    fn at(&self, squares: f64) -> f64 {
        let place = ((0.5 * (squares / self.power).ln() - self.first) / self.step).max(0.0);
        let node = (place as usize).min(Self::NODES - 1);
        // Above the greatest sigma, all are taken as equally likely, which is Student's t.
        let rise = self
            .values
            .get(node + 1)
            .map_or(-self.power * self.step, |next| next - self.values[node]);
        self.values[node] + (place - node as f64) * rise
    }
}
