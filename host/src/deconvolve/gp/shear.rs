//! Flattens the thin, curved sheet on which many units leave f.
//!
//! The data fix some sums of the weights, which are e^f. A move along a mode that they leave free
//! keeps those sums only to first order, and at 100,000 units the second order is a wall. So the
//! modes that the data fix are shifted to restore the sums, by a few steps of Newton's method.
//! The shift depends only on the other modes, so it keeps volumes and needs no Jacobian.

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, MatRef, Side};

use super::columns::Columns;
use super::layout::Layout;

const STEPS: usize = 2;

pub(super) struct Shear {
    /// The modes that the data fix.
    modes: Columns,
    /// Their products with f are its sizes along those modes.
    duals: Columns,
    /// Their products with the weights are how far those sizes miss what the data ask for.
    misses: Columns,
    /// The usual sizes.
    centre: Vec<f64>,
}

/// The weights at each step, for the way back, and room to work in.
#[derive(Clone)]
pub(super) struct Path {
    steps: [Vec<f64>; STEPS],
    own: Vec<f64>,
    shift: Vec<f64>,
    by_weights: Vec<f64>,
}

impl Shear {
    /// For `modes` and their `duals` about a typical f. `by_bins` is the data's information about
    /// the log weights, at the usual `weights`. `None` if it does not fix those modes.
    pub fn new(
        layout: &Layout,
        [modes, duals]: [MatRef<'_, f64>; 2],
        typical: ColRef<'_, f64>,
        (weights, by_bins): (&[f64], MatRef<'_, f64>),
    ) -> Option<Self> {
        let bins = weights.len();
        let pulls =
            modes.transpose() * Mat::from_fn(bins, bins, |at, bin| by_bins[(layout.bin(at), bin)]);
        let along_f = Mat::from_fn(pulls.nrows(), bins, |mode, at| pulls[(mode, layout.bin(at))]);
        let by_weights =
            Mat::from_fn(pulls.nrows(), bins, |mode, bin| pulls[(mode, bin)] / weights[bin]);
        let misses = (along_f * modes).llt(Side::Lower).ok()?.solve(by_weights);
        Some(Self {
            modes: Columns::of(modes),
            duals: Columns::of(duals),
            misses: Columns::of(misses.transpose()),
            centre: (duals.transpose() * typical).iter().copied().collect(),
        })
    }

    pub fn path(&self, bins: usize) -> Path {
        let [own, shift] = [(); 2].map(|()| vec![0.0; self.modes.count()]);
        let [by_weights, steps @ ..] = [(); STEPS + 1].map(|()| vec![0.0; bins]);
        Path { steps, own, shift, by_weights }
    }

    #[inline(always)]
    pub fn apply(&self, layout: &Layout, f: &mut [f64], path: &mut Path) {
        let Path { steps, own, shift, .. } = path;
        self.duals.project(f, own);
        own.iter_mut().zip(&self.centre).for_each(|(own, centre)| *own -= centre);
        self.modes.add(-1.0, own, f);
        for weights in steps {
            layout.weigh(f, weights);
            self.misses.project(weights, shift);
            self.modes.add(-1.0, shift, f);
        }
        self.modes.add(1.0, own, f);
    }

    /// Turns a gradient in the shifted f into one in f.
    #[inline(always)]
    pub fn pull_back(&self, layout: &Layout, gradient: &mut [f64], path: &mut Path) {
        let Path { steps, own, shift, by_weights } = path;
        self.modes.project(gradient, own);
        shift.copy_from_slice(own);
        for weights in steps.iter().rev() {
            by_weights.fill(0.0);
            self.misses.add(-1.0, shift, by_weights);
            layout.pull_back(weights, by_weights);
            gradient.iter_mut().zip(&*by_weights).for_each(|(slope, more)| *slope += more);
            self.modes.project(gradient, shift);
        }
        own.iter_mut().zip(&*shift).for_each(|(own, of_rest)| *own -= of_rest);
        self.duals.add(1.0, own, gradient);
    }
}
