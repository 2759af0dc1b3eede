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
    let weights: Vec<f64> = cell.iter().map(|unit| unit.weight).collect();
    let digits = weights.iter().sum::<f64>().clamp(1.0, 1e8).log10();
    let axis = |value: fn(&Unit) -> f64, nodes: f64| {
        Axis::new(cell.iter().map(value).collect(), &weights, nodes as usize)
    };
    let across = axis(|unit| unit.estimate, super::gp::vector_env("QA",4.5) + 1.2 * digits);
    let up = axis(|unit| unit.ln_se, super::gp::vector_env("QU",2.5) + 0.9 * digits);
    let Some((across, up)) =
        across.zip(up).filter(|(a, b)| a.nodes.len() * b.nodes.len() < cell.len())
    else {
        return cell;
    };

    let shares = across.lagrange.transpose()
        * (faer::ColRef::from_slice(&weights).as_diagonal() * &up.lagrange);
    let mut nodes = Vec::new();
    for (a, &estimate) in across.nodes.iter().enumerate() {
        for (b, &ln_se) in up.nodes.iter().enumerate() {
            nodes.push(Unit { estimate, ln_se, weight: shares[(a, b)] });
        }
    }
    nodes
}

/// The Gauss nodes of some weighted values.
struct Axis {
    nodes: Vec<f64>,
    /// Each node's Lagrange polynomial (a column) at each value (a row).
    lagrange: Mat<f64>,
}

impl Axis {
    /// At most `most` nodes, and no more than there are distinct values, by Stieltjes' recurrence
    /// for the orthonormal polynomials and the eigenvectors of its matrix (Golub and Welsch).
    fn new(mut values: Vec<f64>, weights: &[f64], most: usize) -> Option<Self> {
        let origin = values[0];
        let reach =
            values.iter().map(|value| (value - origin).abs()).fold(f64::MIN_POSITIVE, f64::max);
        values.iter_mut().for_each(|value| *value = (*value - origin) / reach);
        let total: f64 = weights.iter().sum();
        let mean = |term: &dyn Fn(usize) -> f64| {
            (0..weights.len()).map(|i| weights[i] * term(i)).sum::<f64>() / total
        };

        let mut polynomials = vec![vec![1.0; values.len()]];
        let mut jacobi = Mat::<f64>::zeros(most, most);
        for degree in 0..most {
            let (last, before) = (&polynomials[degree], degree.saturating_sub(1));
            let back = if degree > 0 { jacobi[(degree, before)] } else { 0.0 };
            let shift = mean(&|i| values[i] * last[i] * last[i]);
            jacobi[(degree, degree)] = shift;
            let step = |i: usize| (values[i] - shift) * last[i] - back * polynomials[before][i];
            let norm = mean(&|i| step(i).powi(2)).sqrt();
            if degree + 1 == most || norm < 1e-4 {
                break;
            }
            jacobi[(degree + 1, degree)] = norm;
            polynomials.push((0..values.len()).map(|i| step(i) / norm).collect());
        }

        let count = polynomials.len();
        let eigen = jacobi.submatrix(0, 0, count, count).self_adjoint_eigen(Side::Lower).ok()?;
        let to_lagrange = eigen.U() * eigen.U().row(0).transpose().as_diagonal();
        Some(Self {
            nodes: eigen.S().column_vector().iter().map(|node| origin + reach * node).collect(),
            lagrange: Mat::from_fn(values.len(), count, |i, degree| polynomials[degree][i])
                * to_lagrange,
        })
    }
}
