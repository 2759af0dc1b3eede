//! The integral of a density, from its own draws, by bridge sampling (Meng and Wong, 1996).

use bayeslet_core::math::normal;
use rand::RngExt;
use rand_core::SeedableRng;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::shapes::ln_sum;
use crate::mcmc::{self, LogDensity, Sampling};

/// The draws of each of two chains. One shapes the normal at the far end of the bridge.
const DRAWS: usize = 120;
/// The draws of that normal.
const PROPOSALS: usize = 600;

/// The log integral, to about ±0.2, of a density whose coordinates are nearly independent.
pub(super) fn ln_integral(density: &impl LogDensity, seed: u64) -> Result<f64, mcmc::Error> {
    let short =
        Sampling { chains: 2, draws: DRAWS, warmup: 50, doublings: 0, seed, ..Sampling::default() };
    let draws = mcmc::draw(&Positions(density.clone()), &short)?;
    let (mut density, mut gradient) = (density.clone(), vec![0.0; draws.width()]);
    let moments = |at: usize| {
        let values = || draws.iter().take(DRAWS).map(|draw| draw[at]);
        let mean = values().sum::<f64>() / DRAWS as f64;
        let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / DRAWS as f64;
        (mean, variance.sqrt().max(1e-3))
    };
    let normals: Vec<(f64, f64)> = (0..draws.width()).map(moments).collect();
    let mut ln_ratio = |position: &[f64]| {
        let terms = position
            .iter()
            .zip(&normals)
            .map(|(at, (mean, sd))| normal::ln_pdf((at - mean) / sd) - sd.ln());
        (density.ln_density(position, &mut gradient) - terms.sum::<f64>()).max(f64::MIN)
    };

    let of_draws: Vec<f64> = draws.iter().skip(DRAWS).map(&mut ln_ratio).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut proposal = || -> Vec<f64> {
        normals.iter().map(|(mean, sd)| mean + sd * rng.sample::<f64, _>(StandardNormal)).collect()
    };
    let of_proposals: Vec<f64> = (0..PROPOSALS).map(|_| ln_ratio(&proposal())).collect();

    // At the integral, as many proposals would pass for draws as draws for proposals.
    let ln_odds = (DRAWS as f64 / PROPOSALS as f64).ln();
    let mut ln_integral = of_draws.iter().sum::<f64>() / DRAWS as f64;
    for _ in 0..100 {
        let passing = |ratios: &[f64], sign: f64| {
            let chance = |ratio: &f64| -ln_sum(&[0.0, -sign * (ratio - ln_integral + ln_odds)]);
            ln_sum(&ratios.iter().map(chance).collect::<Vec<_>>())
        };
        let step = 0.5 * (passing(&of_proposals, 1.0) - passing(&of_draws, -1.0));
        ln_integral += step;
        if step.abs() < 0.005 {
            break;
        }
    }
    Ok(ln_integral)
}

/// The same density, recording its coordinates.
#[derive(Clone)]
struct Positions<D>(D);

impl<D: LogDensity> LogDensity for Positions<D> {
    fn centre(&self) -> Vec<f64> {
        self.0.centre()
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.ln_density(position, gradient)
    }
}
