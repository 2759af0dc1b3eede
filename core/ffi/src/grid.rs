//! A posterior on a grid that the caller lays out.

use crate::intervals::BayesletIntervals;
use crate::memory::{State, array_mut, given, output};
use crate::model::{BayesletModel, BayesletValue};
use crate::results::BayesletReport;
use crate::status::BayesletStatus;
use bayeslet_core::precision::Axis;

/// Equally spaced points from `low` to `high`, both included.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BayesletAxis {
    low: BayesletValue,
    high: BayesletValue,
    points: u16,
}

/// A grid, and room for the probability of each point.
#[repr(C)]
pub struct BayesletGrid {
    mu: BayesletAxis,
    sigma: BayesletAxis,
    /// Filled with one row for each sigma and one column for each mu.
    table: *mut f32,
    length: usize,
}

/// A report from an explicit grid, and what is wrong with that grid.
#[repr(C)]
pub struct BayesletGridReport {
    report: BayesletReport,
    /// The grid cuts the posterior off.
    edge: bool,
    /// The grid is too coarse to resolve the posterior.
    coarse: bool,
}

/// As `bayeslet_intervals_report`, on an explicit grid. With no step, the readings are exact.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_intervals_report_on(
    intervals: Option<&BayesletIntervals>,
    model: Option<&BayesletModel>,
    grid: Option<&BayesletGrid>,
    level: f32,
    report: Option<&mut BayesletGridReport>,
) -> BayesletStatus {
    output(report, || {
        let grid = given(grid)?;
        let [mu, sigma] = [grid.mu, grid.sigma].map(|BayesletAxis { low, high, points }| Axis {
            low: low.into(),
            high: high.into(),
            points,
        });
        // SAFETY: the header's rule for pointers.
        let table = unsafe { array_mut(grid.table, grid.length) }?;
        let posterior =
            given(model)?.to_core()?.posterior_on(State::get(intervals)?, mu, sigma, table)?;
        let (report, faults) = (posterior.report(level)?, posterior.faults());
        Ok(BayesletGridReport {
            report: BayesletReport::new(&report, level),
            edge: faults.edge,
            coarse: faults.coarse,
        })
    })
}
