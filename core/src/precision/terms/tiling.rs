//! The log likelihood of cells that do not overlap, in a form that holds for billions of readings.
//!
//! With l = ln(a cell's probability / its share of the readings), Σ count × l loses all its digits.
//! It equals Σ count × (l + 1 − eˡ) less the readings times the probability of no cell, in which
//! nothing large cancels.

use crate::math::Real;
use crate::precision::data::Cell;
use crate::precision::float::exp;

/// Edges within this share of a cell's width are one edge.
const TOUCHING: f32 = 1e-3;

/// Whether no two cells overlap.
pub fn tile(cells: &[Cell]) -> bool {
    let overlap = |a: &Cell, b: &Cell| a.high.at_most(b.high) - a.low.at_least(b.low) > slack(a, b);
    cells.iter().all(|a| cells.iter().filter(|b| overlap(a, b)).count() == 1)
}

/// `ln_chance` gives the log of a factor times the probability between two edges.
pub fn ln_likelihood(cells: &[Cell], total: f32, ln_chance: &dyn Fn(f32, f32, f32) -> f32) -> f32 {
    let expected_in =
        |low: f32, high: f32| if low < high { exp(ln_chance(low, high, total)) } else { 0.0 };
    let lowest = cells.iter().map(|cell| cell.low).fold(f32::INFINITY, Real::at_most);
    let mut sum = -expected_in(f32::NEG_INFINITY, lowest);
    for cell in cells {
        let l = ln_chance(cell.low, cell.high, total / cell.count as f32);
        let series = -0.5 * l * l * (1.0 + l * (1.0 / 3.0 + l * (1.0 / 12.0 + l / 60.0)));
        sum += cell.count as f32 * if l.abs() < 0.1 { series } else { l + 1.0 - exp(l) };
        let later = cells.iter().filter(|other| other.low > cell.low);
        match later.reduce(|next, other| if other.low < next.low { other } else { next }) {
            Some(next) if next.low - cell.high <= slack(cell, next) => {}
            next => sum -= expected_in(cell.high, next.map_or(f32::INFINITY, |next| next.low)),
        }
    }
    sum
}

fn slack(a: &Cell, b: &Cell) -> f32 {
    let width = a.width().at_most(b.width());
    if width.is_finite() { TOUCHING * width } else { 0.0 }
}
