//! The mode of a smooth function, by Newton's method with Levenberg's damping.

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat, Side};

const MAX_STEPS: usize = 60;
/// A step that promises less than this gain in log density is the last.
const TOLERANCE: f64 = 1e-3;

/// A log density, with some measure of its curvature.
pub(super) trait Surface {
    fn height(&mut self, position: &[f64], gradient: &mut [f64]) -> f64;
    /// Minus the Hessian, or a stand-in for it.
    fn curvature(&mut self, position: &[f64]) -> Mat<f64>;
}

/// The highest point that was found.
pub(super) struct Peak {
    pub position: Vec<f64>,
    pub height: f64,
    /// The lower Cholesky factor of the curvature there.
    pub root: Mat<f64>,
}

/// Climbs from `position`. There is no peak if the curvature at the end is not positive.
pub(super) fn climb(surface: &mut impl Surface, mut position: Vec<f64>) -> Option<Peak> {
    let dim = position.len();
    let (mut gradient, mut trial_gradient) = (vec![0.0; dim], vec![0.0; dim]);
    let mut height = surface.height(&position, &mut gradient);
    let mut curvature = surface.curvature(&position);
    let mut damping = 0.0;
    for _ in 0..MAX_STEPS {
        let damped = &curvature + faer::Scale(damping) * Mat::<f64>::identity(dim, dim);
        let step: Option<Col<f64>> =
            damped.llt(Side::Lower).ok().map(|factor| factor.solve(ColRef::from_slice(&gradient)));
        if let Some(step) = step {
            if step.transpose() * ColRef::from_slice(&gradient) < TOLERANCE {
                break;
            }
            let trial: Vec<f64> =
                position.iter().zip(step.iter()).map(|(at, by)| at + by).collect();
            let trial_height = surface.height(&trial, &mut trial_gradient);
            if trial_height > height {
                (position, height) = (trial, trial_height);
                gradient.copy_from_slice(&trial_gradient);
                curvature = surface.curvature(&position);
                damping /= 4.0;
                continue;
            }
        }
        damping = f64::max(8.0 * damping, 0.02);
    }
    let root = curvature.llt(Side::Lower).ok()?.L().to_owned();
    Some(Peak { position, height, root })
}
