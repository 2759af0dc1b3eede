//! Straightens the trade between an atom at zero and the bins around it.
//!
//! The bins give up weight in proportion to the atom's odds, and a frame is linear. So its
//! coordinate is made to act on the odds, not on their logarithm, with a short tail towards zero.

use faer::{Col, ColMut, ColRef};

use crate::deconvolve::vector;

/// The slope of the log odds in the coordinate, where the atom vanishes.
const TAIL: f64 = 4.0;
/// Beyond this, the coordinate acts on the log odds again, since the odds have a heavy tail.
const TURN: f64 = 3.0;

pub(super) struct Bend {
    /// Its product with f is the atom's log odds, to first order.
    contrast: Col<f64>,
    /// The log of the mean odds.
    typical: f64,
}

/// The first two derivatives of the bent log odds.
#[derive(Clone, Copy)]
pub(super) struct Slopes(f64, f64);

impl Bend {
    /// For `points` whose last coordinate is the atom's.
    pub fn around(points: &[&[f64]]) -> Self {
        let (atom, count) = (points[0].len() - 1, points.len() as f64);
        let mut contrast = Col::<f64>::zeros(atom + 1);
        for f in points {
            let mut shares = f[..atom].to_vec();
            vector::softmax(&mut shares);
            (0..atom).for_each(|bin| contrast[bin] -= shares[bin] / count);
        }
        contrast[atom] = 1.0;
        let odds = points.iter().map(|f| f64::exp(contrast.transpose() * ColRef::from_slice(f)));
        Self { typical: (odds.sum::<f64>() / count).ln(), contrast }
    }

    /// Moves the atom's coordinate.
    pub fn apply(&self, f: &mut [f64]) -> Slopes {
        let excess = self.contrast.transpose() * ColRef::from_slice(f) - self.typical;
        let (ramp, rise) = softplus((TAIL * (1.0 + excess)).max(-600.0));
        let (beyond, turn) = softplus(excess - TURN);
        f[f.len() - 1] += (ramp / TAIL).ln() + beyond - excess;
        let slope = TAIL * rise / ramp;
        Slopes(slope + turn, slope * (TAIL * (1.0 - rise) - slope) + turn * (1.0 - turn))
    }

    /// Turns a gradient in the bent f into one in f, and returns the log Jacobian.
    pub fn pull_back(&self, Slopes(first, second): Slopes, gradient: &mut [f64]) -> f64 {
        let along = gradient[gradient.len() - 1] * (first - 1.0) + second / first;
        let mut gradient = ColMut::from_slice_mut(gradient);
        gradient += faer::Scale(along) * &self.contrast;
        first.ln()
    }
}

/// ln(1 + e^x), and its slope.
fn softplus(x: f64) -> (f64, f64) {
    (x.max(0.0) + (-x.abs()).exp().ln_1p(), 1.0 / (1.0 + (-x).exp()))
}
