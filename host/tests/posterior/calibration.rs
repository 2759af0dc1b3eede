//! Simulation-based calibration: if the truth is drawn from the prior, its rank among the
//! posterior's draws is uniform.

use bayeslet::deconvolve::Prior;
use bayeslet::mixture::{Bins, Likelihoods};
use faer::{Col, Mat, Side};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_core::SeedableRng;
use rand_distr::{Gamma, LogNormal, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::brief;

const PRIORS: [Prior; 3] = [Prior::Dirichlet(1.0), Prior::Dirichlet(0.1), Prior::GaussianProcess];
/// The draws that a rank is taken among, which gives ten ranks.
pub const KEPT: usize = 9;
pub const THINNING: usize = 30;

/// The first bin, a middle bin, the lower half's mass, and the roughness.
const STATISTICS: [fn(&[f64]) -> f64; 4] = [
    |x| x[0],
    |x| x[x.len() / 2],
    |x| x[..x.len() / 2].iter().sum(),
    |x| x.windows(3).map(|x| (x[0].ln() - 2.0 * x[1].ln() + x[2].ln()).powi(2)).sum(),
];

/// A draw of the Matérn process, from its correlations.
pub fn process(bins: usize, rng: &mut Rng) -> Vec<f64> {
    let amplitude = 2.0 * rng.sample(LogNormal::new(0.0, 0.45).unwrap());
    let length = 0.22 * bins as f64 * rng.sample(LogNormal::new(0.0, 0.3).unwrap());
    let decay = 3.0_f64.sqrt() / length;
    let correlation = Mat::from_fn(bins, bins, |j, k| {
        let apart = j.abs_diff(k) as f64;
        (1.0 + apart * decay.tanh()) * (-decay * apart).exp()
    });
    let noise = Col::<f64>::from_fn(bins, |_| rng.sample(StandardNormal));
    let f = correlation.llt(Side::Lower).unwrap().L() * noise;
    f.iter().map(|f| amplitude * f).collect()
}

pub fn from_prior(prior: Prior, bins: usize, rng: &mut Rng) -> Vec<f64> {
    let sizes: Vec<f64> = match prior {
        Prior::Dirichlet(alpha) => {
            (0..bins).map(|_| rng.sample(Gamma::new(alpha, 1.0).unwrap())).collect()
        }
        _ => process(bins, rng).into_iter().map(f64::exp).collect(),
    };
    let total: f64 = sizes.iter().sum();
    sizes.iter().map(|size| size / total).collect()
}

/// The truth's rank in each statistic, for a population drawn from `truth` and fitted under `prior`.
fn ranks(truth: Prior, prior: Prior, units: usize, bins: usize, seed: u64) -> [usize; 4] {
    let mut rng = Rng::seed_from_u64(seed);
    let weights = from_prior(truth, bins, &mut rng);
    let (bin, width) = (WeightedIndex::new(&weights).unwrap(), 8.0 / bins as f64);
    let unit = |_| {
        let effect = width * (rng.sample(&bin) as f64 + rng.random::<f64>());
        let se = rng.random_range(0.5..1.5);
        (effect + se * rng.sample::<f64, _>(StandardNormal), se)
    };
    let (estimates, ses) = (0..units).map(unit).unzip();
    let likelihoods = Likelihoods::gaussian(estimates, ses, Bins::equal(0.0, 8.0, bins).unwrap());
    let fit = brief(prior, KEPT * THINNING, !seed).fit(likelihoods.unwrap()).unwrap();
    let draws = fit.posterior().unwrap().draws.iter().step_by(THINNING);
    STATISTICS.map(|of| draws.clone().filter(|draw| of(draw) < of(&weights)).count())
}

/// Each statistic's p-value, by the chi-square test of uniform ranks.
fn p_values(truth: Prior, prior: Prior, units: usize, bins: usize, fits: u64) -> [f64; 4] {
    let all: Vec<_> =
        (0..fits).into_par_iter().map(|seed| ranks(truth, prior, units, bins, seed)).collect();
    uniformity(&all)
}

pub fn uniformity(all: &[[usize; 4]]) -> [f64; 4] {
    let expected = all.len() as f64 / (KEPT + 1) as f64;
    std::array::from_fn(|statistic| {
        let count = |rank| all.iter().filter(|ranks| ranks[statistic] == rank).count() as f64;
        let sum = (0..=KEPT).map(|rank| (count(rank) - expected).powi(2) / expected).sum();
        ChiSquared::new(KEPT as f64).unwrap().sf(sum)
    })
}

#[test]
fn ranks_are_uniform_under_each_prior() {
    for prior in PRIORS {
        let p = p_values(prior, prior, 60, 12, 150);
        assert!(p.iter().all(|&p| p > 1e-3), "{prior}: {p:?}");
    }
}

#[test]
fn the_wrong_prior_is_caught() {
    let p = p_values(Prior::Dirichlet(1.0), Prior::Dirichlet(2.0), 60, 12, 150);
    assert!(p.iter().any(|&p| p < 1e-3), "{p:?}");
}

#[test]
#[ignore = "the long form, for the docs"]
fn calibration_table() {
    println!("| Prior | Units x bins | Fits | First bin | Middle bin | Lower half | Roughness |");
    println!("|---|---|---|---|---|---|---|");
    let mut least = 1.0_f64;
    for prior in PRIORS {
        for (units, bins, fits) in [(8, 20, 1000), (200, 30, 1000), (5000, 30, 300)] {
            let p = p_values(prior, prior, units, bins, fits);
            let cells = p.map(|p| format!("{p:.3}")).join(" | ");
            println!("| {prior} | {units} x {bins} | {fits} | {cells} |");
            least = p.into_iter().fold(least, f64::min);
        }
    }
    assert!(least > 1e-4);
}
