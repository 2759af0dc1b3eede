//! The posterior under a Dirichlet prior.
//!
//! The weights are x = g / Σg, for expected counts g with the density
//! Π gₖ^(α−1) e^(−gₖ) × Πᵢ (L g)ᵢ^wᵢ, under which Σg is independent of x. The coordinates are u,
//! with √g = softplus(u). A full bin is so measured by the root of its count, in which the
//! likelihood is no stiffer for one bin than another, and an empty one by the logarithm.

use super::posterior::Model;
use super::rows::{Rows, Scratch};
use super::vector;
use crate::mcmc::{Draws, LogDensity};

/// Below this u, a count is as good as zero, and its square root would soon underflow.
const EMPTY: f64 = -200.0;

#[derive(Clone)]
pub(super) struct Dirichlet<'a> {
    rows: &'a Rows,
    alpha: f64,
    counts: Vec<f64>,
    /// dg/du.
    rates: Vec<f64>,
    ln_priors: Vec<f64>,
    pulls: Vec<f64>,
    scratch: Scratch,
}

impl<'a> Dirichlet<'a> {
    pub fn new(rows: &'a Rows, alpha: f64) -> Self {
        let [counts, rates, ln_priors, pulls] = [(); 4].map(|()| vec![0.0; rows.columns()]);
        Self { rows, alpha, counts, rates, ln_priors, pulls, scratch: Scratch::default() }
    }

    /// Sets the counts, and returns the log prior with the Jacobian, whose slopes it writes.
    fn place(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (power, bins) = (2.0 * self.alpha - 1.0, position.len());
        let (counts, rates) = (&mut self.counts[..bins], &mut self.rates[..bins]);
        let (ln_priors, gradient) = (&mut self.ln_priors[..bins], &mut gradient[..bins]);
        vector::dispatch(
            #[inline(always)]
            || {
                for k in 0..bins {
                    let u = position[k].max(EMPTY);
                    let small = vector::exp(-u.abs());
                    let root = u.max(0.0) + vector::ln_1p(small);
                    let sigmoid = if u > 0.0 { 1.0 } else { small } / (1.0 + small);
                    let ln_root = vector::ln(root) + (position[k] - u);
                    counts[k] = root * root;
                    rates[k] = 2.0 * root * sigmoid;
                    ln_priors[k] = power * ln_root + (position[k] - root) - counts[k];
                    gradient[k] = power * sigmoid / root + (1.0 - sigmoid) - rates[k];
                }
                vector::sum(ln_priors)
            },
        )
    }
}

impl LogDensity for Dirichlet<'_> {
    /// Some EM steps from equal counts.
    fn centre(&self) -> Vec<f64> {
        let Self { mut counts, mut pulls, mut scratch, .. } = self.clone();
        counts.fill(1.0);
        for _ in 0..100 {
            self.rows.ln_likelihood(&counts, &mut pulls, &mut scratch);
            for (count, pull) in counts.iter_mut().zip(&pulls) {
                *count = self.alpha + (*count * pull).max(0.0);
            }
        }
        counts
            .iter()
            .map(|count| count.sqrt())
            .map(|root| root + (-(-root).exp_m1()).ln())
            .collect()
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let ln_prior = self.place(position, gradient);
        let ln_likelihood =
            self.rows.ln_likelihood(&self.counts, &mut self.pulls, &mut self.scratch);
        for ((slope, pull), rate) in gradient.iter_mut().zip(&self.pulls).zip(&self.rates) {
            *slope += pull * rate;
        }
        ln_prior + ln_likelihood
    }

    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        self.place(position, &mut vec![0.0; position.len()]);
        vector::normalise(&mut self.counts);
        quantities.extend_from_slice(&self.counts);
    }
}

impl Model for Dirichlet<'_> {
    fn prior_information(&self, weights: &[f64], _: &Draws) -> f64 {
        let spread = 1.0 - weights.iter().map(|weight| weight * weight).sum::<f64>();
        self.alpha * weights.len() as f64 * spread
    }
}
