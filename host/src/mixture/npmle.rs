//! The nonparametric maximum-likelihood estimate of the population.

use super::{Error, Likelihoods};

/// Which arithmetic runs the solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// `f64`, on vector kernels and threads.
    #[default]
    Host,
    /// The device's own `f32` code.
    Core,
}

/// How [`Likelihoods::npmle`] runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NpmleOptions {
    /// The arithmetic.
    pub engine: Engine,
    /// Bin weights to start from.
    pub start: Option<Vec<f64>>,
}

/// How the solver ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The KKT gap is within the tolerance.
    Converged,
    /// The iterations ran out.
    IterationLimit,
}

/// The population that makes the data most likely.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Npmle {
    /// The weight of each bin. They sum to 1, and most are 0.
    pub weights: Vec<f64>,
    /// Σᵢ wᵢ ln (L x)ᵢ.
    pub log_likelihood: f64,
    /// The KKT gap over all bins and units.
    pub kkt_gap: f64,
    /// How the solver ended.
    pub status: Status,
    /// The passes over the data.
    pub iterations: u32,
}

impl Npmle {
    /// Whether the KKT gap is within the engine's tolerance.
    pub fn converged(&self) -> bool {
        self.status == Status::Converged
    }
}

impl Likelihoods {
    /// Finds the NPMLE. (Interim: plain EM until the solver lands.)
    pub fn npmle(&self, _options: &NpmleOptions) -> Result<Npmle, Error> {
        let (n, k) = (self.units(), self.columns());
        let (mut rows, mut scales) = (vec![0.0; n * k], vec![0.0; n]);
        self.fill_rows(0, &mut rows, &mut scales);
        let w = self.weights().map_or(vec![1.0; n], <[f64]>::to_vec);
        let total: f64 = w.iter().sum();
        let mut weights = vec![1.0 / k as f64; k];
        let (mut log_likelihood, mut kkt_gap) = (0.0, 0.0);
        for _ in 0..500 {
            let mut g = vec![0.0; k];
            log_likelihood = 0.0;
            for (i, row) in rows.chunks(k).enumerate() {
                let f: f64 = row.iter().zip(&weights).map(|(l, x)| l * x).sum();
                log_likelihood += w[i] * (f.ln() + scales[i]);
                g.iter_mut().zip(row).for_each(|(g, l)| *g += l * (w[i] / f / total));
            }
            kkt_gap = g.iter().copied().fold(0.0, f64::max) - 1.0;
            weights.iter_mut().zip(&g).for_each(|(x, g)| *x *= g);
        }
        let status = Status::IterationLimit;
        Ok(Npmle { weights, log_likelihood, kkt_gap, status, iterations: 500 })
    }
}
