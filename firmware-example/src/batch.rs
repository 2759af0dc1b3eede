//! A batch of results with standard errors, and the population behind them.

use crate::error::{Error, Result};
use crate::number::Rounded;
use bayeslet_core::mixture::{Bins, Measurements, Npmle, Settings, Status};
use bayeslet_core::precision::Value;
use defmt::info;
use heapless::Vec;

const IS_SMALL: bool = board::RAM_KB < 64;
const UNITS: usize = if IS_SMALL { 300 } else { 3000 };
const BINS: usize = if IS_SMALL { 70 } else { 200 };
const ATOMS: usize = if IS_SMALL { 16 } else { 40 };
const UNITS_SHOWN: usize = 5;

const NO_BINS: Error = Error("a batch starts with `bins LOW HIGH COUNT`");

#[derive(Default)]
pub struct Batch {
    /// The bins' lowest edge, which all else is measured from, and the bins.
    grid: Option<(Value, Bins)>,
    estimates: Vec<f32, UNITS>,
    standard_errors: Vec<f32, UNITS>,
}

impl Batch {
    pub fn restart(&mut self, low: Value, high: Value, count: usize) -> Result {
        if count > BINS {
            return Err(Error("this board has no room for so many bins"));
        }
        self.grid = Some((low, Bins::new(0.0, distance(low, high), count)?));
        self.estimates.clear();
        self.standard_errors.clear();
        Ok(())
    }

    pub fn push(&mut self, estimate: Value, se: f32) -> Result {
        let (origin, _) = self.grid.ok_or(NO_BINS)?;
        let pushed = self.estimates.push(distance(origin, estimate));
        pushed.and(self.standard_errors.push(se)).map_err(|_| Error("the batch is full"))
    }

    /// Logs the population and the first few shrunk values. Returns whether the solver converged.
    #[inline(never)]
    pub fn deconvolve(&self) -> Result<bool> {
        let (origin, bins) = self.grid.ok_or(NO_BINS)?;
        let data = Measurements::new(&self.estimates, &self.standard_errors, bins)?;
        let mut npmle = Npmle::<BINS, ATOMS>::new();
        let outcome = npmle.solver().solve(&data, None, Settings::DEFAULT)?;

        info!(
            "Population behind {} results: {}",
            self.estimates.len(),
            defmt::Display2Format(&outcome.status)
        );
        if outcome.kkt_gap.is_finite() {
            let gap = Rounded::sum(0.0.into(), outcome.kkt_gap, 1e-3);
            info!(
                "  KKT gap {}, log-likelihood {}",
                gap,
                Rounded::sum(0.0.into(), outcome.log_likelihood, 1.0)
            );
        }
        let at = |offset: f32| Rounded::sum(origin, offset, 20.0 * bins.width());
        for (bin, &weight) in
            npmle.weights().iter().enumerate().filter(|(_, weight)| **weight > 0.0)
        {
            info!(
                "  at {}: weight {}",
                at(bins.center(bin)).trimmed(),
                Rounded::sum(0.0.into(), weight, 1.0)
            );
        }
        for (&estimate, &se) in self.estimates.iter().zip(&self.standard_errors).take(UNITS_SHOWN) {
            let unit = bins.shrink(estimate, se, npmle.weights(), 0.95)?;
            let [raw, mean, lower, upper] = [estimate, unit.mean, unit.lower, unit.upper].map(at);
            info!("  result {} shrinks to {}, 95% interval {} to {}", raw, mean, lower, upper);
        }
        Ok(outcome.status == Status::Converged)
    }
}

fn distance(from: Value, to: Value) -> f32 {
    let (from, to) = (from.parts(), to.parts());
    (to.0 - from.0) + (to.1 - from.1)
}
