//! Many similar units as a few weighted ones, so that a gradient's cost does not grow with them.
//!
//! Under any population, a unit's log-likelihood is smooth in its estimate and its log standard
//! error. That plane is cut into cells, and the sum over a crowded cell is replaced by a
//! quadrature on the Gauss nodes of its own units. Units in sparse cells, and so those in the
//! tails, stay as they are.

use faer::{Mat, Side};
use rayon::prelude::*;

use super::rows::{Row, Rows};
use crate::mixture::{Error, Likelihoods, Measurements};

/// A cell's greatest height in ln(standard error).
const CELL_HEIGHT: f64 = 1.15;
/// A cell's width, in the least of its standard errors.
const CELL_WIDTH: f64 = 3.5;
/// A unit this many standard errors from both edges of a bin is simply counted in it.
const DEEP_INSIDE: f64 = 7.5;
/// Cells are cut at most this much finer before every unit is kept.
const MAX_FINENESS: f64 = 16.0;

#[derive(Clone, Copy)]
struct Unit {
    estimate: f64,
    ln_se: f64,
    weight: f64,
}

/// Rows with nearly the same log-likelihood, on cells cut `fineness` times finer than usual,
/// or `None` if every unit should keep its row.
pub(super) fn merge(likelihoods: &Likelihoods, fineness: f64) -> Result<Option<Rows>, Error> {
    let Some(data) = likelihoods.measurements().filter(|_| fineness <= MAX_FINENESS) else {
        return Ok(None);
    };
    let (counts, units) = set_apart_deep_units(data, likelihoods.weights());
    let cells = sort_into_cells(units, fineness);
    let nodes: Vec<Unit> = cells
        .par_chunk_by(|a, b| a.0 == b.0)
        .flat_map_iter(|cell| quadrature(cell.iter().map(|&(_, unit)| unit).collect()))
        .collect();
    if nodes.len() == likelihoods.units() {
        return Ok(None);
    }

    let occupied = counts.iter().enumerate().filter(|&(_, &count)| count > 0.0);
    let mut rows: Vec<Row> = occupied.map(|(bin, &count)| Row::within(bin, count)).collect();
    if !nodes.is_empty() {
        let (estimates, ses) = nodes.iter().map(|node| (node.estimate, node.ln_se.exp())).unzip();
        let stand_ins = Likelihoods::gaussian(estimates, ses, data.bins.clone());
        // An error here would name a node; the units' own rows name the unit at fault.
        let Ok(more) = stand_ins.and_then(|each| Row::all(&each, |node| nodes[node].weight)) else {
            return Ok(None);
        };
        rows.extend(more);
    }
    Ok(Some(Rows::new(rows, likelihoods.columns())))
}

/// The weight of the units deep inside each bin, and the other units.
fn set_apart_deep_units(data: &Measurements, weights: Option<&[f64]>) -> (Vec<f64>, Vec<Unit>) {
    let edges = data.bins.edges();
    let widest = data.bins.widths().into_iter().fold(0.0, f64::max);
    let mut counts = vec![0.0; data.bins.count()];
    let mut units = Vec::with_capacity(data.estimates.len());
    for (index, (&estimate, &se)) in data.estimates.iter().zip(&data.standard_errors).enumerate() {
        let weight = weights.map_or(1.0, |each| each[index]);
        let reach = DEEP_INSIDE * se;
        let bin = (2.0 * reach < widest)
            .then(|| edges.partition_point(|&edge| edge <= estimate - reach))
            .filter(|&above| edges.get(above).is_some_and(|&edge| estimate + reach < edge))
            .and_then(|above| above.checked_sub(1));
        match bin {
            Some(bin) => counts[bin] += weight,
            None if weight > 0.0 => units.push(Unit { estimate, ln_se: se.ln(), weight }),
            None => {}
        }
    }
    (counts, units)
}

/// The units with their cells, in the order of the cells.
fn sort_into_cells(units: Vec<Unit>, fineness: f64) -> Vec<((u64, u64), Unit)> {
    let least = units.iter().map(|unit| unit.ln_se).fold(f64::INFINITY, f64::min);
    let span = units.iter().map(|unit| unit.ln_se - least).fold(0.0, f64::max) + 1e-9;
    let height = span / (span * fineness / CELL_HEIGHT).ceil();
    let place = |unit: Unit| {
        let strip = ((unit.ln_se - least) / height).floor();
        let width = CELL_WIDTH / fineness * (least + strip * height).exp();
        ((strip as u64, (unit.estimate / width).floor().to_bits()), unit)
    };
    let mut placed: Vec<_> = units.into_par_iter().map(place).collect();
    placed.par_sort_by_key(|&(cell, _)| cell);
    placed
}

/// Nodes whose weighted sum of any polynomial of low degree equals that over the cell's units.
fn quadrature(cell: Vec<Unit>) -> Vec<Unit> {
    // The error adds up over units, so a fuller cell gets a higher degree.
    let total: f64 = cell.iter().map(|unit| unit.weight).sum();
    let digits = total.clamp(1.0, 1e8).log10();
    let axis = |value: fn(&Unit) -> f64, least_nodes: f64| {
        let shares = cell.iter().map(|unit| (value(unit), unit.weight / total));
        Axis::new(shares.collect(), (least_nodes + 1.2 * digits) as usize)
    };
    let axes = axis(|unit| unit.estimate, 4.5).zip(axis(|unit| unit.ln_se, 2.9));
    let Some((across, up)) = axes.filter(|(a, b)| a.nodes.len() * b.nodes.len() < cell.len())
    else {
        return cell;
    };

    let mut moments = Mat::<f64>::zeros(across.nodes.len(), up.nodes.len());
    let (mut along, mut above) = (Vec::new(), Vec::new());
    for unit in &cell {
        across.polynomials(unit.estimate, &mut along);
        up.polynomials(unit.ln_se, &mut above);
        for (degree, above) in above.iter().enumerate() {
            for (moment, along) in moments.col_as_slice_mut(degree).iter_mut().zip(&along) {
                *moment += unit.weight * above * along;
            }
        }
    }
    let weights = across.lagrange.transpose() * moments * &up.lagrange;
    let mut nodes = Vec::new();
    for (a, &estimate) in across.nodes.iter().enumerate() {
        for (b, &ln_se) in up.nodes.iter().enumerate() {
            nodes.push(Unit { estimate, ln_se, weight: weights[(a, b)] });
        }
    }
    nodes
}

/// The Gauss nodes of some weighted values, and the polynomials that are orthonormal on them.
struct Axis {
    origin: f64,
    reach: f64,
    /// The (aₙ, bₙ) of bₙ pₙ₊₁(t) = (t − aₙ) pₙ(t) − bₙ₋₁ pₙ₋₁(t), where t = (value − origin) / reach.
    recurrence: Vec<(f64, f64)>,
    nodes: Vec<f64>,
    /// Each node's Lagrange polynomial (a column) as a sum of the pₙ.
    lagrange: Mat<f64>,
}

impl Axis {
    /// At most `most` nodes, and no more than there are distinct values, for values with shares
    /// that sum to 1: Stieltjes' recurrence, then the eigenvectors of its matrix (Golub and Welsch).
    fn new(mut points: Vec<(f64, f64)>, most: usize) -> Option<Self> {
        let origin = points[0].0;
        let reach = points
            .iter()
            .map(|(value, _)| (value - origin).abs())
            .fold(f64::MIN_POSITIVE, f64::max);
        points.iter_mut().for_each(|(value, _)| *value = (*value - origin) / reach);

        let (mut recurrence, mut back) = (Vec::new(), 0.0);
        let (mut last, mut before) = (vec![1.0; points.len()], vec![0.0; points.len()]);
        while recurrence.len() < most {
            let shift: f64 =
                points.iter().zip(&last).map(|((t, share), p)| share * t * p * p).sum();
            for ((next, (t, _)), p) in before.iter_mut().zip(&points).zip(&last) {
                *next = (t - shift) * p - back * *next;
            }
            std::mem::swap(&mut last, &mut before);
            back =
                points.iter().zip(&last).map(|((_, share), p)| share * p * p).sum::<f64>().sqrt();
            recurrence.push((shift, back));
            if back < 1e-5 {
                break;
            }
            last.iter_mut().for_each(|p| *p /= back);
        }

        let jacobi = Mat::from_fn(recurrence.len(), recurrence.len(), |row, column| {
            match row.wrapping_sub(column) {
                0 => recurrence[column].0,
                1 => recurrence[column].1,
                _ => 0.0,
            }
        });
        let eigen = jacobi.self_adjoint_eigen(Side::Lower).ok()?;
        let nodes = eigen.S().column_vector().iter().map(|t| origin + reach * t).collect();
        let lagrange = eigen.U() * eigen.U().row(0).transpose().as_diagonal();
        Some(Self { origin, reach, recurrence, nodes, lagrange })
    }

    /// Sets `values` to each pₙ at `value`.
    fn polynomials(&self, value: f64, values: &mut Vec<f64>) {
        let t = (value - self.origin) / self.reach;
        let (mut last, mut scaled_before) = (1.0, 0.0);
        values.clear();
        for &(shift, norm) in &self.recurrence {
            values.push(last);
            (last, scaled_before) =
                (((t - shift) * last - scaled_before) * norm.recip(), norm * last);
        }
    }
}
