//! Simulation-based calibration of the default prior's shapes, and of each family.

use std::sync::Arc;

use bayeslet::deconvolve::Prior;
use bayeslet::mixture::{
    Binomial, Bins, Family, Likelihoods, Logged, Normal, Poisson, Population, Replicates, Student,
};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_core::SeedableRng;
use rand_distr::{Beta, Cauchy, ChiSquared, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;
use statrs::distribution::{self, ContinuousCDF};

use crate::brief;
use crate::calibration::{KEPT, THINNING, from_prior, process, uniformity};

const BINS: usize = 16;
const MODELS: [&str; 5] = ["auto", "poisson", "binomial", "log", "student"];

/// The default prior as the docs give it, for standard errors of 1, on `bins` from -4 to 4.
fn from_shapes(bins: &Bins, units: usize, rng: &mut Rng) -> Population<'static> {
    let odds = 1.0 / (1.0 + (100.0 / units as f64).powi(3));
    let normal = |mean, sd| -> Vec<f64> {
        let normal = distribution::Normal::new(mean, sd).unwrap();
        bins.edges()
            .windows(2)
            .map(|bin| (normal.cdf(bin[1]) - normal.cdf(bin[0])).max(1e-15))
            .collect()
    };
    let (nulls, mut weights) = match rng
        .sample(WeightedIndex::new([1.0, odds, 0.25 * odds, 0.25 * odds, 0.25 * odds]).unwrap())
    {
        0 => (
            0.0,
            normal(
                rng.random_range(-4.0..4.0),
                rng.sample::<f64, _>(Cauchy::new(0.0, 1.0).unwrap()).abs(),
            ),
        ),
        1 => {
            let sd = 3.3 * (1.0 / rng.random::<f64>() - 1.0).powf(0.25);
            (rng.sample(Beta::new(2.0, 1.2).unwrap()), normal(0.0, sd))
        }
        2 => loop {
            let sd = rng.sample::<f64, _>(Cauchy::new(0.0, 1.0).unwrap()).abs();
            let mean = rng.random_range(-4.0..4.0);
            if rng.random_bool(1.0 / (1.0 + (1.2 / sd.hypot(mean)).powi(4))) {
                break (rng.sample(Beta::new(2.0, 1.2).unwrap()), normal(mean, sd));
            }
        },
        shape => {
            let tapered = |(f, center): (f64, f64)| (f - 4.0 * (center / 4.0).powi(4)).exp();
            let weights = process(BINS, rng).into_iter().zip(bins.centers()).map(tapered).collect();
            (if shape == 3 { 0.0 } else { rng.sample(Beta::new(3.0, 3.0).unwrap()) }, weights)
        }
    };
    weights.insert(BINS / 2, weights.iter().sum::<f64>() * nulls / (1.0 - nulls));
    Population::new(bins.with_null().unwrap(), weights).unwrap()
}

fn observe(model: &str, truths: &[f64], rng: &mut Rng) -> Arc<dyn Family> {
    let same = |value: f64| vec![value; truths.len()];
    let mut each = |of: &dyn Fn(f64, &mut Rng) -> f64| {
        truths.iter().map(|&truth| of(truth, rng)).collect::<Vec<_>>()
    };
    let noise = |rng: &mut Rng| rng.sample::<f64, _>(StandardNormal);
    match model {
        "auto" => {
            Arc::new(Normal::new(&each(&|truth, rng| truth + noise(rng)), &same(1.0)).unwrap())
        }
        "poisson" => {
            let counts =
                each(&|rate, rng| rng.sample(rand_distr::Poisson::new(8.0 * rate).unwrap()));
            Arc::new(Poisson::new(&counts, &same(8.0)).unwrap())
        }
        "binomial" => {
            let counts =
                each(&|p, rng| rng.sample(rand_distr::Binomial::new(9, p).unwrap()) as f64);
            Arc::new(Binomial::new(&counts, &same(9.0)).unwrap())
        }
        "log" => Arc::new(Logged(Arc::new(
            Normal::new(&each(&|truth, rng| truth.ln() + 0.4 * noise(rng)), &same(0.4)).unwrap(),
        ))),
        _ => {
            let sigmas =
                Population::new(Bins::equal(-3.0, 0.0, 3).unwrap(), vec![0.6, 0.1, 0.3]).unwrap();
            let unit = |&truth: &f64| {
                let sigma = sigmas.quantile(rng.random()).exp();
                let sd = sigma * rng.sample::<f64, _>(ChiSquared::new(1.0).unwrap()).sqrt();
                Replicates {
                    mean: truth + sigma * noise(rng) / 2_f64.sqrt(),
                    sd,
                    degrees: 1.0,
                    readings: 2.0,
                }
            };
            let units: Vec<Replicates> = truths.iter().map(unit).collect();
            Arc::new(Student::new(&units, sigmas).unwrap())
        }
    }
}

/// The truth's rank in the population's mean, its SD, its share near zero, and one unit's value.
fn ranks(model: &str, units: usize, seed: u64) -> [usize; 4] {
    let mut rng = Rng::seed_from_u64(seed);
    let (prior, truth) = if model == "auto" {
        (Prior::Auto, from_shapes(&Bins::equal(-4.0, 4.0, BINS).unwrap(), units, &mut rng))
    } else {
        let weights = from_prior(Prior::Dirichlet(1.0), 8, &mut rng);
        (
            Prior::Dirichlet(1.0),
            Population::new(Bins::equal(0.0, 1.0, 8).unwrap(), weights).unwrap(),
        )
    };
    let truths: Vec<f64> = (0..units).map(|_| truth.quantile(rng.random())).collect();
    let likelihoods =
        Likelihoods::of(observe(model, &truths, &mut rng), truth.bins().clone()).unwrap();
    let fit = brief(prior, KEPT * THINNING, !seed).fit(likelihoods).unwrap();

    let all = fit.populations();
    let draws = all.chunks(truth.weights().len()).step_by(THINNING);
    let draws =
        draws.map(|weights| Population::new(truth.bins().clone(), weights.to_vec()).unwrap());
    let values = fit.unit_draws(0, KEPT, &mut rng).unwrap();
    let statistics =
        |of: &Population<'_>, value: f64| [of.mean(), of.sd(), of.share(-0.2, 0.2), value];
    let draws: Vec<[f64; 4]> =
        draws.zip(values).map(|(draw, value)| statistics(&draw, value)).collect();
    std::array::from_fn(|at| {
        // Ties, as at an atom or at the weights' floor, are broken at random.
        let offsets = draws.iter().map(|draw| draw[at] - statistics(&truth, truths[0])[at]);
        let (below, tied) = (
            offsets.clone().filter(|&by| by <= -1e-9).count(),
            offsets.filter(|by| by.abs() < 1e-9).count(),
        );
        below + rng.random_range(0..=tied)
    })
}

fn p_values(model: &str, units: usize, fits: u64) -> [f64; 4] {
    uniformity(&(0..fits).into_par_iter().map(|seed| ranks(model, units, seed)).collect::<Vec<_>>())
}

#[test]
fn ranks_are_uniform_under_the_default_prior_and_each_family() {
    for model in MODELS {
        let p = p_values(model, if model == "auto" { 120 } else { 30 }, 100);
        assert!(p.iter().all(|&p| p > 1e-3), "{model}: {p:?}");
    }
}

#[test]
#[ignore = "the long form, for the docs"]
fn calibration_of_defaults_table() {
    println!(
        "| Model | Units | Mean | SD | Share near zero | One unit |\n|---|---|---|---|---|---|"
    );
    let mut least = 1.0_f64;
    for (model, units) in
        MODELS.map(|model| (model, 100)).into_iter().chain([("auto", 8), ("auto", 2000)])
    {
        let p = p_values(model, units, 600);
        println!("| {model} | {units} | {} |", p.map(|p| format!("{p:.3}")).join(" | "));
        least = p.into_iter().fold(least, f64::min);
    }
    assert!(least > 1e-4);
}
