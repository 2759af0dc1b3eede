//! The banded root of a Markov process's precision.

use faer::Mat;

/// The lower triangular R that turns f into standard normals, so that the precision is RᵀR.
#[derive(Clone)]
pub(super) struct Whitener {
    /// The three entries of each row that end on the diagonal.
    pub rows: Vec<[f64; 3]>,
}

impl Whitener {
    pub fn matrix(&self) -> Mat<f64> {
        let entry = |row: usize, column: usize| self.rows[row].get((column + 2).wrapping_sub(row));
        let size = self.rows.len();
        Mat::from_fn(size, size, |row, column| entry(row, column).copied().unwrap_or(0.0))
    }

    /// RᵀR.
    pub fn precision(&self) -> Mat<f64> {
        let mut precision = Mat::zeros(self.rows.len(), self.rows.len());
        for (at, row) in self.rows.iter().enumerate() {
            let entries = || (0..=at).rev().zip(row.iter().rev());
            for ((j, a), (k, b)) in entries().flat_map(|a| entries().map(move |b| (a, b))) {
                precision[(j, k)] += a * b;
            }
        }
        precision
    }

    pub fn ln_determinant(&self) -> f64 {
        self.rows.iter().map(|row| row[2].ln()).sum()
    }

    /// Turns standard normals into f: a product with R⁻¹.
    #[inline(always)]
    pub fn colour(&self, values: &mut [f64]) {
        let (mut before, mut last) = (0.0, 0.0);
        for (value, [far, near, own]) in values.iter_mut().zip(&self.rows) {
            let per_own = 1.0 / own;
            *value = (*value - far * before) * per_own - (near * per_own) * last;
            (before, last) = (last, *value);
        }
    }

    /// Turns slopes in f into slopes in those normals: a product with R⁻ᵀ.
    #[inline(always)]
    pub fn pull_back(&self, slopes: &mut [f64]) {
        let (mut owed, mut owed_next) = (0.0, 0.0);
        for (slope, [far, near, own]) in slopes.iter_mut().zip(&self.rows).rev() {
            let (rest, per_own) = (*slope - owed, 1.0 / own);
            *slope = rest * per_own;
            (owed, owed_next) = (owed_next + (near * per_own) * rest, far * *slope);
        }
    }

    pub fn colour_columns(&self, mut columns: Mat<f64>) -> Mat<f64> {
        (0..columns.ncols()).for_each(|at| self.colour(columns.col_as_slice_mut(at)));
        columns
    }

    /// A symmetric form in f as one in the standard normals: R⁻ᵀ A R⁻¹.
    pub fn whiten_form(&self, mut form: Mat<f64>) -> Mat<f64> {
        for _ in 0..2 {
            (0..form.ncols()).for_each(|at| self.pull_back(form.col_as_slice_mut(at)));
            form = form.transpose().to_owned();
        }
        form
    }
}
