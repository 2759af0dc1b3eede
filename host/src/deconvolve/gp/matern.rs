//! The Matérn 3/2 process on a row of bins.
//!
//! It is the stationary solution of (1 − ρB)² f = σ e, for the shift B and white noise e: the
//! process's differential equation, in differences. Its correlation over h bins is
//! (1 + h tanh κ) e^(−κh), with ρ = e^(−κ) and κ = √3 / length scale. Its precision is banded,
//! so a density costs one pass over the bins.

use super::whitener::Whitener;
use crate::deconvolve::vector;

/// The process's two parameters, in the form that data tell apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matern {
    /// ln σ, the size of the fine detail.
    pub ln_noise: f64,
    /// ln κ.
    pub ln_decay: f64,
}

/// The log density at some f, and its slopes in the parameters.
pub(super) struct Density {
    pub ln: f64,
    pub by_noise: f64,
    pub by_decay: f64,
}

impl Matern {
    /// The process with standard deviation `amplitude`, and a length scale in bins.
    pub fn new(amplitude: f64, length: f64) -> Self {
        let unit = Self { ln_noise: 0.0, ln_decay: (3.0_f64.sqrt() / length).ln() };
        Self { ln_noise: amplitude.ln() - unit.ln_amplitude().0, ..unit }
    }

    /// The log of the standard deviation of f, and its slope in ln κ.
    pub fn ln_amplitude(self) -> (f64, f64) {
        let (gap, rate) = self.gap();
        let below = gap * (2.0 - gap);
        let above = 2.0 - below;
        let slope = -(1.0 / above + 3.0 / below) * (1.0 - gap) * rate;
        (self.ln_noise + 0.5 * (above / below.powi(3)).ln(), slope)
    }

    /// The log of the length scale in bins.
    pub fn ln_length(self) -> f64 {
        0.5 * 3.0_f64.ln() - self.ln_decay
    }

    /// ε = 1 − ρ, and its slope in ln κ.
    pub fn gap(self) -> (f64, f64) {
        let decay = self.ln_decay.exp();
        let gap = -(-decay).exp_m1();
        (gap, decay * (1.0 - gap))
    }

    /// The R that turns f on two bins or more into standard normals.
    pub fn whitener(self, bins: usize) -> Whitener {
        let rho = 1.0 - self.gap().0;
        let (noise, second) = (self.ln_noise.exp(), (1.0 - rho.powi(4)).sqrt());
        let mut rows = vec![[rho * rho, -2.0 * rho, 1.0].map(|entry| entry / noise); bins];
        rows[0] = [0.0, 0.0, (-self.ln_amplitude().0).exp()];
        rows[1] = [0.0, -2.0 * rho / (1.0 + rho * rho), 1.0].map(|entry| entry * second / noise);
        Whitener { rows }
    }

    /// The log density of `f`, which has two bins or more. Its gradient is added to `gradient`.
    #[inline(always)]
    pub fn density(self, f: &[f64], gradient: &mut [f64], work: &mut [Vec<f64>; 2]) -> Density {
        let (gap, rate) = self.gap();
        let (rho, below, precision) = (1.0 - gap, gap * (2.0 - gap), (-2.0 * self.ln_noise).exp());
        let bins = f.len();
        let [shocks, terms] = work;
        // Two zeros at each end let every bin gather from three shocks.
        shocks.resize(bins + 2, 0.0);
        terms.resize(bins - 2, 0.0);
        for ((shock, term), f) in shocks[2..].iter_mut().zip(terms.iter_mut()).zip(f.windows(3)) {
            let earlier = f[1] - rho * f[0];
            *shock = f[2] - rho * f[1] - rho * earlier;
            *term = 4.0 * *shock * earlier;
        }
        for (slope, shocks) in gradient.iter_mut().zip(shocks.windows(3)) {
            *slope -= precision * (shocks[0] - 2.0 * rho * shocks[1] + rho * rho * shocks[2]);
        }
        let mut by_gap = vector::sum(terms);
        terms.iter_mut().zip(&shocks[2..]).for_each(|(term, shock)| *term = shock * shock);

        // The first two bins come from the stationary distribution.
        let (rise, size) = (f[1] - f[0], f[0] * f[0] + f[1] * f[1]);
        let start = 2.0 * rho * rise * rise + gap * gap * size;
        let squares = vector::sum(terms) + below * start;
        by_gap += 2.0 * rho * start + 2.0 * below * (gap * size - rise * rise);
        gradient[0] -= precision * below * (gap * gap * f[0] - 2.0 * rho * rise);
        gradient[1] -= precision * below * (gap * gap * f[1] + 2.0 * rho * rise);
        Density {
            ln: 2.0 * below.ln() - bins as f64 * self.ln_noise - 0.5 * precision * squares,
            by_noise: precision * squares - bins as f64,
            by_decay: (4.0 * rho / below - 0.5 * precision * by_gap) * rate,
        }
    }

    /// σ² fᵀ RᵀR f as a polynomial in ε, lowest power first.
    pub fn roughness(f: &[f64]) -> [f64; 5] {
        let (rise, size) = ((f[1] - f[0]).powi(2), f[0] * f[0] + f[1] * f[1]);
        let start = [0.0, 4.0 * rise, -6.0 * rise, 2.0 * (rise + size), -size];
        f.windows(3).fold(start, |sums, f| {
            // A shock is a + bε + cε².
            let (a, b, c) = (f[2] - 2.0 * f[1] + f[0], 2.0 * (f[1] - f[0]), f[0]);
            let square = [a * a, 2.0 * a * b, b * b + 2.0 * a * c, 2.0 * b * c, c * c];
            std::array::from_fn(|power| sums[power] + square[power])
        })
    }
}
