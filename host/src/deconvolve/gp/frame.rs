//! Coordinates in which the posterior is nearly a standard normal, however much data there is.
//!
//! f is a sum of modes that diagonalise both the prior's precision and the likelihood's curvature.
//! Each mode's coordinate is its size over its standard deviation, under that curvature and the
//! current process. So a mode that the data fix is centred, one that they leave free is not, and
//! neither makes a funnel. The curvature only shapes the coordinates: the density is exact.

use faer::linalg::matmul::matmul;
use faer::{Accum, Col, ColMut, ColRef, Mat, MatRef, Par, Side};

use super::matern::{Density, Matern};
use super::target::Target;
use crate::deconvolve::vector;

/// The steps in ln σ and ln κ for a unit step in their coordinates.
const PROCESS_SCALE: f64 = 0.3;
/// A little information, spread evenly over the bins. Where the data say nothing it sorts the
/// modes by wavelength, which is what decides how they respond to the length scale.
const TIE_BREAK: f64 = 0.3;

pub(super) struct Frame {
    process: Matern,
    /// The part of the log Jacobian that is the same everywhere, which the density leaves out.
    pub ln_volume: f64,
    /// A mode in each column.
    modes: Mat<f64>,
    /// Each mode's typical size, in its standard deviations.
    offsets: Vec<f64>,
    /// The log-likelihood's curvature along each mode.
    curvatures: Vec<f64>,
    /// Each power's coefficients in the modes' [`Matern::roughness`].
    roughness: [Vec<f64>; 5],
}

/// A position as f, with what the way back needs.
#[derive(Clone)]
pub(super) struct Placement {
    pub f: Vec<f64>,
    sizes: Vec<f64>,
    sds: Vec<f64>,
    by_size: Vec<f64>,
    terms: [Vec<f64>; 3],
}

impl Placement {
    pub fn new(bins: usize) -> Self {
        let [f, sizes, sds, by_size, terms @ ..] = [(); 7].map(|()| vec![0.0; bins]);
        Self { f, sizes, sds, by_size, terms }
    }
}

impl Frame {
    /// Takes the curvature on average over `points`, which should be typical under `process`.
    pub fn around(target: &mut Target<'_>, points: &[&[f64]], process: Matern) -> Option<Self> {
        let bins = points[0].len();
        let share = faer::Scale(1.0 / points.len() as f64);
        let (mut mean, mut fisher) = (Col::<f64>::zeros(bins), Mat::<f64>::zeros(bins, bins));
        for f in points {
            mean += share * ColRef::from_slice(f);
            fisher += share * target.fisher(f);
        }

        let mut colouring = Mat::<f64>::identity(bins, bins);
        let whitener = target.layout.whitener(process);
        whitener.solve_lower_triangular_in_place(&mut colouring);
        let tie_break = faer::Scale(TIE_BREAK / bins as f64) * Mat::<f64>::identity(bins, bins);
        let whitened = colouring.transpose() * (&fisher + tie_break) * &colouring;
        let modes = &colouring * whitened.self_adjoint_eigen(Side::Lower).ok()?.U();

        let bent = &fisher * &modes;
        let curvatures: Vec<f64> =
            (0..bins).map(|j| f64::max(modes.col(j).transpose() * bent.col(j), 0.0)).collect();
        // The whitened modes are orthonormal, and each has a prior precision of 1.
        let sizes = (&whitener * &modes).transpose() * (&whitener * &mean);
        let each: Vec<[f64; 5]> = (0..bins)
            .map(|j| Matern::roughness(&modes.col_as_slice(j)[..target.layout.steps()]))
            .collect();
        Some(Self {
            process,
            ln_volume: 2.0 * PROCESS_SCALE.ln()
                - (0..bins).map(|j| whitener[(j, j)].ln()).sum::<f64>(),
            offsets: (0..bins).map(|j| sizes[j] * (1.0 + curvatures[j]).sqrt()).collect(),
            curvatures,
            roughness: std::array::from_fn(|power| each.iter().map(|mode| mode[power]).collect()),
            modes,
        })
    }

    /// Sets f from a position, whose last two coordinates give the process that is returned.
    pub fn place(&self, position: &[f64], at: &mut Placement) -> Matern {
        let bins = self.offsets.len();
        let process = Matern {
            ln_noise: self.process.ln_noise + PROCESS_SCALE * position[bins],
            ln_decay: self.process.ln_decay + PROCESS_SCALE * position[bins + 1],
        };
        let (gap, precision) = (process.gap().0, (-2.0 * process.ln_noise).exp());
        vector::dispatch(
            #[inline(always)]
            || {
                let (sizes, sds, prior) =
                    (&mut at.sizes[..bins], &mut at.sds[..bins], &mut at.terms[0][..bins]);
                let [r0, r1, r2, r3, r4] = self.roughness.each_ref().map(|power| &power[..bins]);
                let (offsets, curvatures) = (&self.offsets[..bins], &self.curvatures[..bins]);
                for j in 0..bins {
                    prior[j] = precision
                        * (r0[j] + gap * (r1[j] + gap * (r2[j] + gap * (r3[j] + gap * r4[j]))));
                    sds[j] = 1.0 / (curvatures[j] + prior[j]).sqrt();
                    sizes[j] = sds[j] * (offsets[j] + position[j]);
                }
            },
        );
        multiply(self.modes.as_ref(), &at.sizes, &mut at.f);
        process
    }

    /// The log density of the position last placed, and its gradient, from those of f.
    pub fn pull_back(
        &self,
        process: Matern,
        at: &mut Placement,
        by_f: &[f64],
        density: Density,
        gradient: &mut [f64],
    ) -> f64 {
        let bins = self.offsets.len();
        multiply(self.modes.transpose(), by_f, &mut at.by_size);
        let ((gap, rate), precision) = (process.gap(), (-2.0 * process.ln_noise).exp());
        let [by_prior, by_gap, ln_jacobian] = vector::dispatch(
            #[inline(always)]
            || {
                let [prior, by_gap, ln_sds] = at.terms.each_mut().map(|terms| &mut terms[..bins]);
                let [_, r1, r2, r3, r4] = self.roughness.each_ref().map(|power| &power[..bins]);
                let (sizes, sds, by_size) =
                    (&at.sizes[..bins], &at.sds[..bins], &at.by_size[..bins]);
                let gradient = &mut gradient[..bins];
                for j in 0..bins {
                    gradient[j] = by_size[j] * sds[j];
                    // The slope in the mode's precision, through its size and the Jacobian.
                    let by_precision = -0.5 * sds[j] * sds[j] * (by_size[j] * sizes[j] + 1.0);
                    prior[j] *= by_precision;
                    by_gap[j] = by_precision
                        * (r1[j] + gap * (2.0 * r2[j] + gap * (3.0 * r3[j] + gap * 4.0 * r4[j])));
                    ln_sds[j] = vector::ln(sds[j]);
                }
                [vector::sum(prior), vector::sum(by_gap), vector::sum(ln_sds)]
            },
        );
        gradient[bins] = PROCESS_SCALE * (density.by_noise - 2.0 * by_prior);
        gradient[bins + 1] = PROCESS_SCALE * (density.by_decay + precision * rate * by_gap);
        density.ln + ln_jacobian
    }
}

fn multiply(matrix: MatRef<'_, f64>, vector: &[f64], product: &mut [f64]) {
    matmul(
        ColMut::from_slice_mut(product),
        Accum::Replace,
        matrix,
        ColRef::from_slice(vector),
        1.0,
        Par::Seq,
    );
}
