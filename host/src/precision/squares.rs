//! Sequential sums of squares, and the variance components that they estimate.

use std::collections::HashMap;
use std::ops::Range;

use faer::{Col, Mat, Side};

use super::structure::{Effect, Structure};

/// The analysis of variance: a row for each effect, and a last one for the repeatability.
#[derive(Clone, Debug)]
pub(crate) struct Squares {
    pub rows: Vec<Row>,
    /// The mean of all readings, on the model's scale.
    pub mean: f64,
    pub count: f64,
}

/// One sum of squares.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub squares: f64,
    pub df: f64,
    /// How much of each component's variance the sum holds on average. Earlier ones have no part.
    holds: Vec<f64>,
}

impl Row {
    pub fn mean_square(&self) -> f64 {
        self.squares.max(0.0) / self.df
    }

    fn add(&mut self, sign: f64, other: &Self) {
        (self.squares, self.df) = (self.squares + sign * other.squares, self.df + sign * other.df);
        self.holds.iter_mut().zip(&other.holds).for_each(|(own, other)| *own += sign * other);
    }
}

impl Squares {
    pub fn of(structure: &Structure) -> Self {
        let whole = Effect::new("", vec![0; structure.cells.len()]);
        let (mut rows, mut outer) = (Vec::<Row>::new(), &whole);
        for (at, effect) in structure.effects.iter().enumerate() {
            if structure.crosses(at) {
                rows.push(crossed(structure, outer, effect));
                continue;
            }
            let mut row = nested(structure, outer, effect);
            if structure.is_crossed && at == 2 {
                row.add(-1.0, &rows[1]);
            }
            rows.push(row);
            outer = effect;
        }
        let (squares, df) = structure.within();
        let holds = rows.iter().map(|_| 0.0).chain([df]).collect();
        rows.push(Row { squares, df, holds });
        let all = structure.levels(&whole)[0];
        Self { rows, mean: structure.origin + all.mean, count: all.count }
    }

    /// The coefficient of a component in a row's expected mean square.
    fn coefficient(&self, row: usize, component: usize) -> f64 {
        self.rows[row].holds[component] / self.rows[row].df
    }

    /// The readings at one level of an effect, or what stands for that when levels differ in size.
    pub fn size(&self, effect: usize) -> f64 {
        self.coefficient(effect, effect)
    }

    /// The variance components, with negative ones set to zero.
    pub fn variances(&self) -> Vec<f64> {
        self.signed_variances().iter().map(|variance| variance.max(0.0)).collect()
    }

    /// The components whose expected mean squares are the observed ones.
    pub fn signed_variances(&self) -> Vec<f64> {
        let mut variances = vec![0.0; self.rows.len()];
        for at in (0..self.rows.len()).rev() {
            let inner = self.expected(at, &variances);
            variances[at] = (self.rows[at].mean_square() - inner) / self.size(at);
        }
        variances
    }

    fn expected(&self, row: usize, variances: &[f64]) -> f64 {
        (row..variances.len()).map(|at| self.coefficient(row, at) * variances[at]).sum()
    }

    /// Satterthwaite's degrees of freedom for the sum of some components, at these variances.
    pub fn df(&self, summed: Range<usize>, variances: &[f64]) -> f64 {
        let (mut weights, mut spread) = (Vec::<f64>::new(), 0.0);
        for (at, row) in self.rows.iter().enumerate() {
            let outer: f64 = (0..at).map(|row| weights[row] * self.coefficient(row, at)).sum();
            weights.push((f64::from(summed.contains(&at)) - outer) / self.size(at));
            spread += (weights[at] * self.expected(at, variances)).powi(2) / row.df;
        }
        let df = variances[summed].iter().sum::<f64>().powi(2) / spread;
        if df.is_finite() { df } else { self.rows[self.rows.len() - 1].df }
    }

    /// The same without the innermost effect, whose sum of squares joins the repeatability's.
    pub fn pooled(&self) -> Self {
        let (mut pooled, innermost) = (self.clone(), self.rows.len() - 2);
        let row = pooled.rows.remove(innermost);
        pooled.rows[innermost].add(1.0, &row);
        pooled.rows.iter_mut().for_each(|row| _ = row.holds.remove(innermost));
        pooled
    }
}

/// The row of the levels of `effect` about those of `outer`.
fn nested(structure: &Structure, outer: &Effect, effect: &Effect) -> Row {
    let (own, around) = (structure.levels(effect), structure.levels(outer));
    let gap = |cell: usize| {
        own[effect.level_of[cell] as usize].mean - around[outer.level_of[cell] as usize].mean
    };
    let cells = structure.cells.iter().enumerate();
    let squares = cells.map(|(at, cell)| cell.count * gap(at).powi(2)).sum();
    let df = (effect.levels - outer.levels) as f64;
    let holds = |other| overlap(structure, effect, other) - overlap(structure, outer, other);
    Row { squares, df, holds: structure.effects.iter().map(holds).chain([df]).collect() }
}

/// Σ n(g, h)² / n(g), over the levels g of `effect` and h of `other`.
fn overlap(structure: &Structure, effect: &Effect, other: &Effect) -> f64 {
    // These are sums of whole numbers, so the map's order does not show.
    let (mut sums, mut shared) = (vec![(0.0, 0.0); effect.levels], HashMap::new());
    let mut add = |level: u32, count: f64| {
        let (squares, all) = &mut sums[level as usize];
        (*squares, *all) = (*squares + count * count, *all + count);
    };
    for (at, cell) in structure.cells.iter().enumerate() {
        if effect.levels.max(other.levels) == structure.cells.len() {
            add(effect.level_of[at], cell.count);
        } else {
            *shared.entry((effect.level_of[at], other.level_of[at])).or_insert(0.0) += cell.count;
        }
    }
    shared.into_iter().for_each(|((level, _), count)| add(level, count));
    sums.iter().map(|(squares, all)| squares / all).sum()
}

/// The row of `effect` once the levels of `outer`, which it crosses, have been fitted.
fn crossed(structure: &Structure, outer: &Effect, effect: &Effect) -> Row {
    let (width, around) = (effect.levels, structure.levels(outer));
    let levels = |cell: usize| (outer.level_of[cell] as usize, effect.level_of[cell] as usize);
    let mut shares = vec![Col::<f64>::zeros(width); outer.levels];
    for (at, cell) in structure.cells.iter().enumerate() {
        shares[levels(at).0][levels(at).1] += cell.count / around[levels(at).0].count;
    }
    // The normal equations, and the scatter that the cells' own effects give their right side.
    let (mut left, mut scatter) =
        (Mat::<f64>::zeros(width, width), Mat::<f64>::zeros(width, width));
    let mut right = Col::<f64>::zeros(width);
    for (at, cell) in structure.cells.iter().enumerate() {
        let (around_at, own) = levels(at);
        let gap = |level: usize| f64::from(level == own) - shares[around_at][level];
        for row in 0..width {
            right[row] += cell.count * gap(row) * (cell.mean - around[around_at].mean);
            for column in 0..width {
                left[(row, column)] += cell.count * gap(row) * gap(column);
                scatter[(row, column)] += cell.count.powi(2) * gap(row) * gap(column);
            }
        }
    }
    let mut row = Row { squares: 0.0, df: 0.0, holds: vec![0.0; 4] };
    let Ok(eigen) = left.self_adjoint_eigen(Side::Lower) else { return row };
    for (vector, &value) in eigen.U().col_iter().zip(eigen.S().column_vector().iter()) {
        if value > 1e-6 {
            let holds = vec![0.0, value, vector.transpose() * (&scatter * vector) / value, 1.0];
            let squares = (vector.transpose() * &right).powi(2) / value;
            row.add(1.0, &Row { squares, df: 1.0, holds });
        }
    }
    row
}
