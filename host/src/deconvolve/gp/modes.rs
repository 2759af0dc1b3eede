//! A full set of modes whose sum costs time in proportion to the bins.
//!
//! The modes are R⁻¹Q, for the process's banded whitener R and a rotation Q. Only Q's first few
//! columns matter, so it is a product of that many reflections: I − V W, with a narrow V.

use faer::{Mat, MatRef};

use super::columns::Columns;
use super::whitener::Whitener;

pub(super) struct Modes {
    whitener: Whitener,
    /// V and Wᵀ.
    left: Columns,
    right: Columns,
}

impl Modes {
    /// The modes whose rotation starts with these orthonormal columns, up to their signs, and
    /// that rotation.
    pub fn new(whitener: &Whitener, first: MatRef<'_, f64>) -> (Self, Mat<f64>) {
        let (qr, (bins, count)) = (first.qr(), first.shape());
        let (turn, left) = (qr.compute_Q(), qr.Q_basis());
        let mut right = Mat::<f64>::identity(count, bins) - turn.subrows(0, count);
        left.subrows(0, count).solve_unit_lower_triangular_in_place(&mut right);
        let (left, right) = (Columns::of(left), Columns::of(right.transpose()));
        (Self { whitener: whitener.clone(), left, right }, turn)
    }

    /// Turns the modes' sizes into f.
    #[inline(always)]
    pub fn sum(&self, values: &mut [f64], products: &mut [f64]) {
        self.right.project(values, products);
        self.left.add(-1.0, products, values);
        self.whitener.colour(values);
    }

    /// Turns slopes in f into slopes in the sizes.
    #[inline(always)]
    pub fn project(&self, slopes: &mut [f64], products: &mut [f64]) {
        self.whitener.pull_back(slopes);
        self.left.project(slopes, products);
        self.right.add(-1.0, products, slopes);
    }
}
