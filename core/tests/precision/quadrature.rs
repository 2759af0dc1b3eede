//! The posterior by brute force in `f64`, sharing nothing with the core.

use bayeslet_core::precision::{Posterior, Terms};
use statrs::function::erf::erfc;

use crate::{assert_close, assert_close_in_log, quantiles};

const ROWS: usize = 500;
const COLUMNS: usize = 200;

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

/// ln P(low < Z < high).
pub fn ln_between(low: f64, high: f64) -> f64 {
    let (near, far) = if low > -high { (low, high) } else { (-high, -low) };
    let exact = (normal_cdf(-near) - normal_cdf(-far)).ln();
    if near < 30.0 {
        exact
    } else {
        -0.5 * near * near - (near * std::f64::consts::TAU.sqrt()).ln()
    }
}

/// The root of a rising function.
pub fn bisect(mut low: f64, mut high: f64, rising: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..50 {
        let middle = 0.5 * (low + high);
        *(if rising(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

/// Midpoints of equal cells, with the density's probability in each.
pub struct Cells {
    pub low: f64,
    pub step: f64,
    pub probabilities: Vec<f64>,
    pub ln_mass: f64,
}

impl Cells {
    /// Zooms in on the mass until it fills the range.
    pub fn under(
        mut low: f64,
        mut high: f64,
        count: usize,
        ln_density: &dyn Fn(f64) -> f64,
    ) -> Self {
        let mut cells = count.min(60);
        loop {
            let step = (high - low) / cells as f64;
            let values: Vec<f64> = (0..cells)
                .map(|at| ln_density(low + (at as f64 + 0.5) * step).max(-1e300))
                .collect();
            let peak = values.iter().copied().fold(f64::MIN, f64::max);
            if cells == count {
                let total: f64 = values.iter().map(|value| (value - peak).exp()).sum();
                let probabilities =
                    values.iter().map(|value| (value - peak).exp() / total).collect();
                return Self { low, step, probabilities, ln_mass: peak + (total * step).ln() };
            }
            let alive = |value: &f64| *value >= peak - 17.0;
            let (first, last) =
                (values.iter().position(alive).unwrap(), values.iter().rposition(alive).unwrap());
            (low, high) = (low + (first as f64 - 1.0) * step, low + (last as f64 + 2.0) * step);
            if last - first > cells / 3 || step < 1e-13 {
                cells = count;
            }
        }
    }

    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.probabilities
            .iter()
            .enumerate()
            .map(|(at, &p)| (self.low + (at as f64 + 0.5) * self.step, p))
    }

    pub fn cdf(&self, x: f64) -> f64 {
        self.points().map(|(point, p)| p * (0.5 + (x - point) / self.step).clamp(0.0, 1.0)).sum()
    }

    pub fn quantiles(&self) -> [f64; 3] {
        three_quantiles(self.low, self.low + self.step * self.probabilities.len() as f64, |x| {
            self.cdf(x)
        })
    }
}

pub fn three_quantiles(low: f64, high: f64, cdf: impl Fn(f64) -> f64) -> [f64; 3] {
    [0.025, 0.5, 0.975].map(|p| bisect(low, high, |x| cdf(x) - p))
}

pub struct Quadrature {
    pub ln_sigma: Cells,
    /// (sigma, probability, the cells of mu).
    rows: Vec<(f64, f64, Cells)>,
    reach: (f64, f64),
}

impl Quadrature {
    /// `ln_density` is of (mu, sigma). The mass must lie about `centre`, with sigma within e¹² of `scale`.
    pub fn new(centre: f64, scale: f64, ln_density: impl Fn(f64, f64) -> f64) -> Self {
        let row = |sigma: f64| {
            let reach = 12.0 * sigma + 60.0 * scale;
            Cells::under(centre - reach, centre + reach, COLUMNS, &|mu| ln_density(mu, sigma))
        };
        let ln_sigma =
            Cells::under(scale.ln() - 9.0, scale.ln() + 12.0, ROWS, &|t| row(t.exp()).ln_mass + t);
        let rows = ln_sigma.points().map(|(t, p)| (t.exp(), p, row(t.exp()))).collect();
        Self { ln_sigma, rows, reach: (centre - 1e3 * scale, centre + 1e3 * scale) }
    }

    fn average(&self, of: impl Fn(f64, &Cells) -> f64) -> f64 {
        self.rows.iter().filter(|row| row.1 > 1e-8).map(|(sigma, p, mu)| p * of(*sigma, mu)).sum()
    }

    pub fn mu(&self) -> [f64; 3] {
        three_quantiles(self.reach.0, self.reach.1, |x| self.average(|_, mu| mu.cdf(x)))
    }

    pub fn next(&self) -> [f64; 3] {
        // Every fifth row and fourth column are plenty for so smooth a function.
        let points = || {
            let rows = self.rows.iter().step_by(5);
            rows.flat_map(|(sigma, p, mu)| {
                mu.points().step_by(4).map(move |(mu, q)| (mu, *sigma, p * q))
            })
        };
        let points: Vec<_> = points().filter(|point| point.2 > 1e-10).collect();
        let total: f64 = points.iter().map(|point| point.2).sum();
        let cdf = |x: f64| {
            points.iter().map(|(mu, sigma, p)| p * normal_cdf((x - mu) / sigma)).sum::<f64>()
                / total
        };
        three_quantiles(self.reach.0, self.reach.1, cdf)
    }

    /// Holds sigma, mu and the next reading of a posterior to a share of each interval's width.
    #[track_caller]
    pub fn assert_matches<T: Terms>(
        &self,
        what: &str,
        posterior: &Posterior<T>,
        anchor: f64,
        share: f64,
    ) {
        let (joint, sigma) = (posterior.joint(), posterior.sigma(0.95).unwrap());
        let absolute = |offsets| quantiles(offsets).map(|offset| anchor + offset);
        assert_close_in_log(
            &format!("{what}: sigma"),
            sigma,
            self.ln_sigma.quantiles().map(f64::exp),
            share,
        );
        assert_close(
            &format!("{what}: mu"),
            absolute(joint.mu_offset(0.95).unwrap()),
            self.mu(),
            share,
        );
        assert_close(
            &format!("{what}: next"),
            absolute(joint.next_offset(0.95).unwrap()),
            self.next(),
            share,
        );
    }
}
