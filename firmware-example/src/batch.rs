//! A batch of results with standard errors, and the population behind them.

use crate::error::{Error, Result};
use crate::number::Rounded;
use bayeslet_core::mixture::{
    Bins, FittedPopulation, Measurements, Npmle, Outcome, Settings, Status,
};
use bayeslet_core::precision::Value;
use bayeslet_core::wire::{self, Record};
use defmt::info;
use heapless::Vec;

const IS_SMALL: bool = board::RAM_KB < 64;
/// Up to this many units are also kept as they came, for the exact NPMLE.
const UNITS: usize = if IS_SMALL { 300 } else { 3000 };
const BINS: usize = if IS_SMALL { 70 } else { 200 };
const ATOMS: usize = if IS_SMALL { 16 } else { 40 };
const GROUPS: usize = if IS_SMALL { 0 } else { 2 };
const UNITS_SHOWN: usize = 5;

pub type Stream = bayeslet_core::mixture::Stream<{ if IS_SMALL { 64 } else { 128 } }>;

const NO_POPULATION: Error = Error("`shrink` needs `deconvolve`, or a population's frame, first");
const NO_BINS: Error = Error("a batch starts with `bins LOW HIGH COUNT`");

#[derive(Default)]
pub struct Batch {
    /// What all values are measured from, the bins, and every unit so far.
    stream: Option<(Value, Bins, Stream)>,
    estimates: Vec<f32, UNITS>,
    standard_errors: Vec<f32, UNITS>,
    /// The last fit or the last that arrived, and what its values are measured from.
    population: Option<(Value, FittedPopulation)>,
}

impl Batch {
    #[inline(never)]
    pub fn restart(&mut self, low: Value, high: Value, count: usize) -> Result {
        if count > BINS {
            return Err(Error("this board has no room for so many bins"));
        }
        // Zero matters for signs, so it stays the origin unless that would cost digits.
        let is_far = low.to_f32().abs() > 16.0 * distance(low, high);
        let origin = if is_far { low } else { 0.0.into() };
        let bins = Bins::new(distance(origin, low), distance(origin, high), count)?;
        self.stream = Some((origin, bins, Stream::new(bins)));
        self.estimates.clear();
        self.standard_errors.clear();
        Ok(())
    }

    pub fn push(&mut self, estimate: Value, se: f32) -> Result {
        let (origin, _, stream) = self.stream.as_mut().ok_or(NO_BINS)?;
        let estimate = distance(*origin, estimate);
        stream.push(estimate, se)?;
        let _ = self.estimates.push(estimate).and(self.standard_errors.push(se));
        Ok(())
    }

    /// Sends the stream as a frame, which another device or a later session can [`load`](Self::load).
    #[inline(never)]
    pub fn save(&self) -> Result {
        let (.., stream) = self.stream.as_ref().ok_or(NO_BINS)?;
        wire::write_frame(wire::save(stream, &mut [0; Stream::MAX_BYTES])?, board::write_byte);
        Ok(())
    }

    /// Takes a population, or adds a saved stream to the batch. Says whether the frame was either.
    #[inline(never)]
    pub fn load(&mut self, frame: &[u8]) -> Result<bool> {
        if let Ok(fitted) = wire::restore(frame) {
            self.population = Some((0.0.into(), fitted));
            info!("loaded a population");
            return Ok(true);
        }
        match &wire::restore(frame) {
            Err(wire::Error::WrongKind) => return Ok(false),
            Err(error) => return Err((*error).into()),
            Ok(other) => self.stream.as_mut().ok_or(NO_BINS)?.2.merge(other)?,
        }
        info!("added a saved batch");
        Ok(true)
    }

    /// Logs the NPMLE and the first few shrunk values, and keeps the smooth population. Returns whether
    /// the solver converged.
    pub fn deconvolve(&mut self) -> Result<bool> {
        let converged = self.fit()?;
        let origin = self.stream.as_ref().ok_or(NO_BINS)?.0;
        for (&estimate, &se) in self.estimates.iter().zip(&self.standard_errors).take(UNITS_SHOWN) {
            self.log_shrunk(origin, estimate, se)?;
        }
        Ok(converged)
    }

    /// Logs what the population says of a result, which does not join the batch.
    pub fn shrink(&self, estimate: Value, se: f32) -> Result {
        let (origin, _) = self.population.as_ref().ok_or(NO_POPULATION)?;
        self.log_shrunk(*origin, distance(*origin, estimate), se)
    }

    #[inline(never)]
    fn fit(&mut self) -> Result<bool> {
        let &(origin, bins, ref stream) = self.stream.as_ref().ok_or(NO_BINS)?;
        let data = if self.estimates.len() == stream.count() as usize {
            Measurements::new(&self.estimates, &self.standard_errors, bins)?
        } else {
            stream.measurements()
        };
        let mut npmle = Npmle::<BINS, ATOMS, GROUPS>::new();
        let plain = npmle.solver().solve(&data, None, Settings::DEFAULT)?;
        log_outcome(stream.count(), &plain);
        for (bin, &weight) in
            npmle.weights().iter().enumerate().filter(|(_, weight)| **weight > 0.0)
        {
            let place = Rounded::sum(origin, bins.center(bin), 20.0 * bins.width());
            info!("  at {}: weight {}", place.trimmed(), Rounded::sum(0.0.into(), weight, 1.0));
        }

        let data = stream.smoothed();
        let smooth = npmle.solver().solve(&data, None, Settings::DEFAULT)?;
        self.population = Some((origin, data.population(npmle.weights())?));
        Ok(plain.status == Status::Converged && smooth.status == Status::Converged)
    }

    fn log_shrunk(&self, origin: Value, estimate: f32, se: f32) -> Result {
        let mut population = self.population.as_ref().ok_or(NO_POPULATION)?.1.population();
        if origin.to_f32() != 0.0 {
            population.near_zero = 0.0;
        }
        let unit = population.shrink(estimate, se, 0.95)?;
        let [raw, mean, lower, upper] = [estimate, unit.mean, unit.lower, unit.upper]
            .map(|offset| Rounded::sum(origin, offset, se));
        info!("  result {} shrinks to {}, 95% interval {} to {}", raw, mean, lower, upper);
        Ok(())
    }
}

fn log_outcome(units: u32, outcome: &Outcome) {
    info!("Population behind {} results: {}", units, defmt::Display2Format(&outcome.status));
    if outcome.kkt_gap.is_finite() {
        let gap = Rounded::sum(0.0.into(), outcome.kkt_gap, 1e-3);
        info!(
            "  KKT gap {}, log-likelihood {}",
            gap,
            Rounded::sum(0.0.into(), outcome.log_likelihood, 1.0)
        );
    }
}

fn distance(from: Value, to: Value) -> f32 {
    let (from, to) = (from.parts(), to.parts());
    (to.0 - from.0) + (to.1 - from.1)
}
