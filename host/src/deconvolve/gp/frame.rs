//! Coordinates in which the posterior is nearly a standard normal, however much data there is.
//!
//! f is a sum of modes that diagonalise both the prior's precision and the likelihood's curvature.
//! Each mode's coordinate is its size over its standard deviation, under that curvature and the
//! current process. So a mode that the data fix is centred, one that they leave free is not, and
//! neither makes a funnel. The curvature only shapes the coordinates: the density is exact.

use faer::{ColRef, Mat, MatRef, Side};

use super::layout::Layout;
use super::matern::{Density, Matern};
use super::modes::Modes;
use super::shear::Shear;
use crate::deconvolve::vector;

/// The steps in ln σ and ln κ for a unit step in their coordinates.
const PROCESS_SCALE: f64 = 0.3;
/// A little information, spread evenly over the bins. Where the data say nothing it sorts the
/// modes by wavelength, which is what decides how they respond to the length scale.
const TIE_BREAK: f64 = 0.3;
/// The modes that are told apart: those with this curvature, and this many of the next. All the
/// others are fine detail that the data do not see, and any basis of them serves.
const DISTINCT: (f64, usize) = (0.1, 8);
/// The curvature of a mode that is sheared, and that which one must have to make a shear worth it.
const TIGHT: (f64, f64) = (50.0, 300.0);

pub(super) struct Frame {
    process: Matern,
    /// The part of the log Jacobian that is the same everywhere, which the density leaves out.
    pub ln_volume: f64,
    modes: Modes,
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
    /// Room to work in.
    pub products: Vec<f64>,
    terms: [Vec<f64>; 2],
}

impl Placement {
    pub fn new(bins: usize) -> Self {
        let [f, sizes, sds, products, terms @ ..] = [(); 6].map(|()| vec![0.0; bins]);
        Self { f, sizes, sds, products, terms }
    }

    /// The part of the log Jacobian that varies.
    #[inline(always)]
    pub fn ln_jacobian(&mut self) -> f64 {
        self.products.iter_mut().zip(&self.sds).for_each(|(ln, &sd)| *ln = vector::ln(sd));
        vector::sum(&self.products)
    }
}

impl Frame {
    /// The frame about `centre`, which should be typical under `process`, for this information about f.
    /// It comes with a shear if the data fix any mode tightly and `steady` is given: the usual
    /// weights, and the data's information about their logarithms.
    pub fn around(
        layout: &Layout,
        (centre, process): (&[f64], Matern),
        fisher: Mat<f64>,
        steady: Option<(&[f64], MatRef<'_, f64>)>,
    ) -> Option<(Self, Option<Shear>)> {
        let (bins, whitener) = (centre.len(), layout.whitener(process));
        let tie_break = faer::Scale(TIE_BREAK / bins as f64) * Mat::<f64>::identity(bins, bins);
        let eigen =
            whitener.whiten_form(&fisher + tie_break).self_adjoint_eigen(Side::Lower).ok()?;
        let above = |least: f64| eigen.S().column_vector().iter().filter(|&&c| c > least).count();
        let distinct = (above(DISTINCT.0) + DISTINCT.1).min(bins);
        let (modes, turn) = Modes::new(&whitener, eigen.U().reverse_cols().subcols(0, distinct));
        let each = whitener.colour_columns(turn.clone());

        let bent = &fisher * &each;
        let curvatures: Vec<f64> =
            (0..bins).map(|j| f64::max(each.col(j).transpose() * bent.col(j), 0.0)).collect();
        // The whitened modes are orthonormal, and each has a prior precision of 1.
        let (duals, centre) = (whitener.matrix().transpose() * turn, ColRef::from_slice(centre));
        let sizes = duals.transpose() * centre;
        let roughness: Vec<[f64; 5]> =
            (0..bins).map(|j| Matern::roughness(&each.col_as_slice(j)[..layout.steps()])).collect();

        let shear = steady.filter(|_| above(TIGHT.1) > 0).and_then(|steady| {
            let tight = [&each, &duals].map(|all| all.subcols(0, above(TIGHT.0)));
            Shear::new(layout, tight, centre, steady)
        });
        let frame = Self {
            process,
            ln_volume: 2.0 * PROCESS_SCALE.ln() - whitener.ln_determinant(),
            offsets: (0..bins).map(|j| sizes[j] * (1.0 + curvatures[j]).sqrt()).collect(),
            curvatures,
            roughness: std::array::from_fn(|power| roughness.iter().map(|of| of[power]).collect()),
            modes,
        };
        Some((frame, shear))
    }

    /// Sets f from a position, whose last two coordinates give the process that is returned.
    #[inline(always)]
    pub fn place(&self, position: &[f64], at: &mut Placement) -> Matern {
        let bins = self.offsets.len();
        let process = Matern {
            ln_noise: self.process.ln_noise + PROCESS_SCALE * position[bins],
            ln_decay: self.process.ln_decay + PROCESS_SCALE * position[bins + 1],
        };
        let (gap, precision) = (process.gap().0, (-2.0 * process.ln_noise).exp());
        let (sizes, sds, prior) =
            (&mut at.sizes[..bins], &mut at.sds[..bins], &mut at.terms[0][..bins]);
        let [r0, r1, r2, r3, r4] = self.roughness.each_ref().map(|power| &power[..bins]);
        let (offsets, curvatures) = (&self.offsets[..bins], &self.curvatures[..bins]);
        for j in 0..bins {
            prior[j] =
                precision * (r0[j] + gap * (r1[j] + gap * (r2[j] + gap * (r3[j] + gap * r4[j]))));
            sds[j] = 1.0 / (curvatures[j] + prior[j]).sqrt();
            sizes[j] = sds[j] * (offsets[j] + position[j]);
        }
        at.f.copy_from_slice(sizes);
        self.modes.sum(&mut at.f, &mut at.products);
        process
    }

    /// The log density of the position last placed, from that of f. `gradient` comes with the
    /// slopes in f, and leaves with those in the position.
    #[inline(always)]
    pub fn pull_back(
        &self,
        process: Matern,
        at: &mut Placement,
        density: Density,
        gradient: &mut [f64],
    ) -> f64 {
        let bins = self.offsets.len();
        let (slopes, by_process) = gradient.split_at_mut(bins);
        self.modes.project(slopes, &mut at.products);
        let ((gap, rate), precision) = (process.gap(), (-2.0 * process.ln_noise).exp());
        let [prior, by_gap] = at.terms.each_mut().map(|terms| &mut terms[..bins]);
        let [_, r1, r2, r3, r4] = self.roughness.each_ref().map(|power| &power[..bins]);
        let (sizes, sds) = (&at.sizes[..bins], &at.sds[..bins]);
        for j in 0..bins {
            // The slope in the mode's precision, through its size and the Jacobian.
            let by_precision = -0.5 * sds[j] * sds[j] * (slopes[j] * sizes[j] + 1.0);
            slopes[j] *= sds[j];
            prior[j] *= by_precision;
            by_gap[j] = by_precision
                * (r1[j] + gap * (2.0 * r2[j] + gap * (3.0 * r3[j] + gap * 4.0 * r4[j])));
        }
        by_process[0] = PROCESS_SCALE * (density.by_noise - 2.0 * vector::sum(prior));
        by_process[1] = PROCESS_SCALE * (density.by_decay + precision * rate * vector::sum(by_gap));
        density.ln + at.ln_jacobian()
    }
}
