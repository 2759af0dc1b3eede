//! Likelihoods and KKT gaps, computed plainly and with none of the product's numerics.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::path::Path;

use bayeslet::mixture::{Bins, Engine, Likelihoods, Npmle, NpmleOptions};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

fn ln_tail(z: f64) -> f64 {
    if z < 35.0 {
        return (0.5 * libm::erfc(z * FRAC_1_SQRT_2)).ln();
    }
    let series = (1..8).rev().fold(1.0, |rest, n| 1.0 - f64::from(2 * n - 1) / (z * z) * rest);
    -0.5 * z * z + (series / z / TAU.sqrt()).ln()
}

/// The logarithm of the normal density, averaged from `low` to `high`.
pub fn ln_likelihood(estimate: f64, se: f64, low: f64, high: f64) -> f64 {
    let (z, h) = ((low.midpoint(high) - estimate).abs() / se, (high - low) / se);
    if h * (z + 1.0) < 0.02 {
        // Three-point Gauss-Legendre.
        let node = h * 0.15_f64.sqrt();
        let mean = (8.0 + 10.0 * (z * node).cosh() * (-0.5 * node * node).exp()) / 18.0;
        return -0.5 * z * z + (mean / se / TAU.sqrt()).ln();
    }
    let (a, b) = ((low - estimate) / se, (high - estimate) / se);
    let (near, far) =
        if a + b < 0.0 { (ln_tail(-b), ln_tail(-a)) } else { (ln_tail(a), ln_tail(b)) };
    near + (-(far - near).exp_m1() / (high - low)).ln()
}

/// A problem, and its log-likelihoods as the oracle has them.
pub struct Case {
    pub likelihoods: Likelihoods,
    pub ln_rows: Vec<Vec<f64>>,
}

impl Case {
    pub fn gaussian((estimates, ses): (Vec<f64>, Vec<f64>), bins: Bins) -> Self {
        let row = |(&estimate, &se): (&f64, &f64)| {
            bins.edges().windows(2).map(|bin| ln_likelihood(estimate, se, bin[0], bin[1])).collect()
        };
        let ln_rows = estimates.iter().zip(&ses).map(row).collect();
        Self { likelihoods: Likelihoods::gaussian(estimates, ses, bins).unwrap(), ln_rows }
    }

    pub fn matrix(rows: &[Vec<f64>]) -> Self {
        let ln_rows = rows.iter().map(|row| row.iter().map(|value| value.ln()).collect()).collect();
        Self { likelihoods: Likelihoods::matrix(rows.concat(), rows[0].len()).unwrap(), ln_rows }
    }

    pub fn weighted(self, weights: Vec<f64>) -> Self {
        Self { likelihoods: self.likelihoods.with_weights(weights).unwrap(), ..self }
    }

    /// The log-likelihood and the KKT gap.
    pub fn judge(&self, population: &[f64]) -> (f64, f64) {
        let (mut log_likelihood, mut total, mut gradient) = (0.0, 0.0, vec![0.0; population.len()]);
        for (unit, ln_row) in self.ln_rows.iter().enumerate() {
            let weight = self.likelihoods.weights().map_or(1.0, |weights| weights[unit]);
            if weight > 0.0 {
                let top = ln_row.iter().copied().fold(f64::MIN, f64::max);
                let row: Vec<f64> = ln_row.iter().map(|ln| (ln - top).exp()).collect();
                let fit: f64 = row.iter().zip(population).map(|(value, x)| value * x).sum();
                gradient.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value / fit);
                (log_likelihood, total) =
                    (log_likelihood + weight * (fit.ln() + top), total + weight);
            }
        }
        (log_likelihood, gradient.into_iter().fold(0.0, f64::max) / total - 1.0)
    }

    /// Solves with the host and then the core, and checks that what each reports is true.
    #[track_caller]
    pub fn solve(&self, start: Option<Vec<f64>>) -> [Npmle; 2] {
        let total =
            self.likelihoods.weights().map_or(self.ln_rows.len() as f64, |w| w.iter().sum());
        [(Engine::Host, 1e-10, 2e-11), (Engine::Core, 1e-4, 5e-5)].map(|(engine, most, slack)| {
            let fit =
                self.likelihoods.npmle(&NpmleOptions { engine, start: start.clone() }).unwrap();
            let (log_likelihood, gap) = self.judge(&fit.weights);
            let report = format!("{engine:?}: {fit:?}, truly {log_likelihood} and {gap:e}");
            assert!(fit.converged() && gap <= most, "{report}");
            assert!((fit.kkt_gap - gap).abs() <= slack, "{report}");
            let scale = total + log_likelihood.abs();
            assert!((fit.log_likelihood - log_likelihood).abs() <= slack * scale, "{report}");
            assert!(fit.weights.iter().all(|&weight| weight >= 0.0), "{report}");
            assert!((fit.weights.iter().sum::<f64>() - 1.0).abs() < 1e-12, "{report}");
            fit
        })
    }
}

/// Estimates and standard errors for 60% null effects and the rest near 2.5. `se` maps a uniform draw.
pub fn simulate(units: usize, seed: u64, se: impl Fn(f64) -> f64) -> (Vec<f64>, Vec<f64>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let unit = |_| {
        let [effect, noise]: [f64; 2] = [rng.sample(StandardNormal), rng.sample(StandardNormal)];
        let se = se(rng.random());
        (if rng.random_bool(0.6) { 0.0 } else { 2.5 + 0.7 * effect } + se * noise, se)
    };
    (0..units).map(unit).unzip()
}

pub fn bins(count: usize) -> Bins {
    Bins::equal(-2.05, 4.95, count).unwrap()
}

/// The numbers on each line of a file that has any.
pub fn numbers(path: &Path) -> Vec<Vec<f64>> {
    let line = |line: &str| line.split(',').filter_map(|cell| cell.trim().parse().ok()).collect();
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(line).filter(|row: &Vec<f64>| !row.is_empty()).collect()
}
