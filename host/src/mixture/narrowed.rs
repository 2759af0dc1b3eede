//! The device's `f32` solver on the host's data, which are shifted and scaled before they are narrowed.

use std::cell::RefCell;

use bayeslet_core::mixture::{self as device, Likelihood, Outcome, Settings};

use super::likelihoods::is_weight;
use super::npmle::with_solver;
use super::tile::TILE;
use super::{Error, Likelihoods, Measurements};

/// In bin widths. A unit with a smaller standard error feels only its nearest edge.
const LEAST_SE: f64 = 0.05;

pub(super) fn solve(
    likelihoods: &Likelihoods,
    start: Option<&[f64]>,
) -> Result<(Vec<f64>, Outcome<f64>), Error> {
    let start = start.map(narrow_weights).transpose()?;
    let weights = likelihoods.weights().map(narrow_weights).transpose()?;
    let (start, weights, bins) = (start.as_deref(), weights.as_deref(), likelihoods.columns());

    let equal_bins =
        likelihoods.measurements().and_then(|data| Some((data, data.bins.common_width()?)));
    let (population, outcome) = with_solver(bins, |solver| {
        let outcome = match equal_bins {
            Some((data, width)) => {
                let (estimates, ses) = in_bin_widths(data, width);
                device::Bins::new(0.0, bins as f32, bins)
                    .and_then(|bins| device::Measurements::new(&estimates, &ses, bins))
                    .and_then(|data| weights.map_or(Ok(data), |weights| data.with_weights(weights)))
                    .and_then(|data| solver.solve(&data, start, Settings::DEFAULT))
            }
            None => {
                let rows = Rows { likelihoods, weights, block: RefCell::default() };
                solver.solve(&rows, start, Settings::DEFAULT)
            }
        };
        // The host has checked all else.
        outcome.map_err(|error| Error::OutOfScale { row: error.unit().unwrap_or(0) })
    })?;

    let narrowed_total = weights.map_or(likelihoods.units() as f64, sum);
    let per_weight = f64::from(outcome.log_likelihood) / narrowed_total
        - equal_bins.map_or(0.0, |(_, width)| width.ln());
    let outcome = Outcome {
        log_likelihood: likelihoods.total_weight() * per_weight,
        kkt_gap: outcome.kkt_gap.into(),
        status: outcome.status,
        iterations: outcome.iterations,
    };
    let total = sum(&population);
    Ok((population.iter().map(|&weight| f64::from(weight) / total).collect(), outcome))
}

fn sum(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

/// Relative to the greatest, and still positive if they were.
fn narrow_weights(weights: &[f64]) -> Result<Vec<f32>, Error> {
    let greatest = weights.iter().copied().fold(0.0, f64::max);
    if greatest == 0.0 || !weights.iter().all(|&weight| is_weight(weight)) {
        return Err(Error::Population);
    }
    let narrow =
        |&weight: &f64| if weight > 0.0 { (weight / greatest).max(1e-30) as f32 } else { 0.0 };
    Ok(weights.iter().map(narrow).collect())
}

/// Estimates and standard errors in bin widths from the first edge.
///
/// `f32` cannot place a very precise unit against an edge. Such a unit is magnified about that
/// edge, which leaves its likelihoods as they are.
fn in_bin_widths(data: &Measurements, width: f64) -> (Vec<f32>, Vec<f32>) {
    let count = data.bins.count() as f64;
    let narrow = |(&estimate, &se): (&f64, &f64)| {
        let (place, se) = ((estimate - data.bins.low()) / width, se / width);
        if se >= LEAST_SE {
            return (place as f32, se as f32);
        }
        let edge = place.round().clamp(0.0, count);
        let offset = (place - edge) * (LEAST_SE / se);
        let is_inside = (0.0..=count).contains(&place);
        ((edge + if is_inside { offset.clamp(-0.5, 0.5) } else { offset }) as f32, LEAST_SE as f32)
    };
    data.estimates.iter().zip(&data.standard_errors).map(narrow).unzip()
}

/// Rows that the core cannot compute itself, scaled in `f64` so that none underflows.
struct Rows<'a> {
    likelihoods: &'a Likelihoods,
    weights: Option<&'a [f32]>,
    block: RefCell<Block>,
}

/// The rows last computed.
#[derive(Default)]
struct Block {
    first: Option<usize>,
    rows: Vec<f64>,
    ln_scales: Vec<f64>,
}

impl Likelihood for Rows<'_> {
    fn units(&self) -> usize {
        self.likelihoods.units()
    }

    fn columns(&self) -> usize {
        self.likelihoods.columns()
    }

    fn fill(&self, unit: usize, row: &mut [f32]) -> f32 {
        let Block { first, rows, ln_scales } = &mut *self.block.borrow_mut();
        let (start, index) = (unit - unit % TILE, unit % TILE);
        if first.replace(start) != Some(start) {
            ln_scales.resize(TILE.min(self.units() - start), 0.0);
            rows.resize(ln_scales.len() * row.len(), 0.0);
            self.likelihoods.fill_rows(start, rows, ln_scales);
        }
        let wide = &rows[index * row.len()..];
        row.iter_mut().zip(wide).for_each(|(narrow, &wide)| *narrow = wide as f32);
        ln_scales[index] as f32
    }

    fn weight(&self, unit: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[unit])
    }
}
