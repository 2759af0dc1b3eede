//! Simulated populations, as mixtures of normals so that the oracle has a closed form.

#![allow(dead_code, reason = "the tests and the benchmark each use their own part")]

use bayeslet::deconvolve::{Fit, Options};
use bayeslet::mixture::{Bins, Likelihoods, UnitSummary};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_core::SeedableRng;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The weight, mean and SD of each normal part.
pub struct Population {
    pub name: &'static str,
    parts: Vec<[f64; 3]>,
}

impl Population {
    pub const NAMES: [&str; 5] = ["spike", "smooth", "skewed", "heavy-tailed", "two-groups"];

    pub fn named(name: &'static str) -> Self {
        let parts = match name {
            "spike" => vec![[0.6, 0.0, 0.0], [0.4, 2.5, 0.7]],
            "sparse" => vec![[0.9, 0.0, 0.0], [0.1, 0.0, 3.0]],
            "smooth" => vec![[1.0, 0.0, 1.0]],
            "wide" => vec![[1.0, 0.0, 100.0]],
            "skewed" => (0..8)
                .map(|part| 4.0 * (2.0_f64 / 3.0).powi(part))
                .map(|at| [1.0, at, at / 3.0])
                .collect(),
            // Tails like those of Student's t with 2 degrees of freedom.
            "heavy-tailed" => {
                (0..12).map(|part| 2.0_f64.powi(part)).map(|sd| [sd.powi(-2), 0.0, sd]).collect()
            }
            "two-groups" => vec![[0.5, -2.0, 0.5], [0.5, 2.0, 0.5]],
            "outliers" => vec![[0.98, 0.0, 1.0], [0.01, 1e3, 1.0], [0.01, -1e6, 1e5]],
            // No prior was tuned on the rest.
            "spiky" => vec![[0.4, 0.0, 0.25], [0.2, 0.0, 0.5], [0.2, 0.0, 1.0], [0.2, 0.0, 4.0]],
            "flat-top" => (-3..=3).map(|at| [1.0, f64::from(at), 0.7]).collect(),
            "lopsided" => vec![[0.3, -4.0, 2.0], [0.4, -1.5, 1.5], [0.3, 2.0, 1.0]],
            "large" => vec![[1.0, 0.0, 5.0]],
            "three-groups" => vec![[0.2, -3.0, 0.3], [0.5, 1.0, 0.6], [0.3, 5.0, 1.0]],
            _ => panic!("no population is called {name}"),
        };
        Self { name, parts }
    }

    pub fn normal(mean: f64, sd: f64) -> Self {
        Self { name: "normal", parts: vec![[1.0, mean, sd]] }
    }

    /// The same effects, beside this share of exact zeros.
    pub fn with_nulls(mut self, share: f64) -> Self {
        let total: f64 = self.parts.iter().map(|part| part[0]).sum();
        self.parts.push([total * share / (1.0 - share), 0.0, 0.0]);
        self
    }

    /// Units with standard errors uniform from 0.5 to 1.5.
    pub fn simulate(&self, units: usize, seed: u64) -> Sample {
        self.simulate_with(units, seed, |uniform| 0.5 + uniform)
    }

    /// Units whose standard errors have this quantile function.
    pub fn simulate_with(&self, units: usize, seed: u64, se: impl Fn(f64) -> f64) -> Sample {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let part = WeightedIndex::new(self.parts.iter().map(|part| part[0])).unwrap();
        let mut sample = Sample::default();
        for _ in 0..units {
            let [_, mean, sd] = self.parts[rng.sample(&part)];
            let truth = mean + sd * rng.sample::<f64, _>(StandardNormal);
            let se = se(rng.random());
            let estimate = truth + se * rng.sample::<f64, _>(StandardNormal);
            sample.push(self, estimate, se, truth);
        }
        sample
    }

    fn posterior_mean(&self, estimate: f64, se: f64) -> f64 {
        let (mut moment, mut mass) = (0.0, 0.0);
        for [weight, mean, sd] in &self.parts {
            let spread = sd.hypot(se);
            let share = weight / spread * (-0.5 * ((estimate - mean) / spread).powi(2)).exp();
            moment += share * (mean + (sd / spread).powi(2) * (estimate - mean));
            mass += share;
        }
        moment / mass
    }
}

#[derive(Clone, Default)]
pub struct Sample {
    pub estimates: Vec<f64>,
    pub standard_errors: Vec<f64>,
    pub truths: Vec<f64>,
    /// Each unit's posterior mean under the true population.
    pub oracle: Vec<f64>,
}

impl Sample {
    /// The simulated effects of `tests/reference`.
    pub fn effects() -> Self {
        let mut sample = Self::default();
        for line in include_str!("../reference/effects.csv").lines().skip(1) {
            let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
            sample.push(&Population::named("spike"), cells[0], cells[1], cells[2]);
        }
        sample
    }

    fn push(&mut self, population: &Population, estimate: f64, se: f64, truth: f64) {
        self.estimates.push(estimate);
        self.standard_errors.push(se);
        self.truths.push(truth);
        self.oracle.push(population.posterior_mean(estimate, se));
    }

    /// Estimates these units anew, each as the mean of some readings whose SD gives its standard
    /// error. The oracle stays the one that knows every true standard error.
    pub fn replicated(&self, population: &Population, readings: usize, seed: u64) -> Self {
        let (mut rng, mut sample, count) =
            (Xoshiro256PlusPlus::seed_from_u64(!seed), Self::default(), readings as f64);
        for (&truth, &se) in self.truths.iter().zip(&self.standard_errors) {
            let errors: Vec<f64> = (0..readings)
                .map(|_| se * count.sqrt() * rng.sample::<f64, _>(StandardNormal))
                .collect();
            let mean = errors.iter().sum::<f64>() / count;
            let squares: f64 = errors.iter().map(|error| (error - mean).powi(2)).sum();
            sample.push(population, truth + mean, se, truth);
            *sample.standard_errors.last_mut().unwrap() = (squares / (count - 1.0) / count).sqrt();
        }
        sample
    }

    pub fn on(&self, bins: Bins) -> Likelihoods {
        Likelihoods::gaussian(self.estimates.clone(), self.standard_errors.clone(), bins).unwrap()
    }

    /// The fit on the default bins.
    pub fn fit(&self, options: &Options) -> Fit {
        let bins = options.default_bins(&self.estimates, &self.standard_errors).unwrap();
        options.fit(self.on(bins)).unwrap()
    }

    pub fn squared_error(&self, guesses: impl IntoIterator<Item = f64>) -> f64 {
        self.truths.iter().zip(guesses).map(|(truth, guess)| (guess - truth).powi(2)).sum()
    }
}

/// The same likelihoods, with nothing to say where they came from.
pub fn as_matrix(likelihoods: &Likelihoods) -> Likelihoods {
    let mut rows = vec![0.0; likelihoods.units() * likelihoods.columns()];
    likelihoods.fill_rows(0, &mut rows, &mut vec![0.0; likelihoods.units()]);
    Likelihoods::matrix(rows, likelihoods.columns()).unwrap()
}

/// How well fits recover the truths. Scores add up over samples.
#[derive(Clone, Copy, Default)]
pub struct Score {
    squared_error: f64,
    oracle_error: f64,
    covered: usize,
    units: usize,
    calls: usize,
    false_calls: usize,
    effects: usize,
}

impl Score {
    pub fn of(sample: &Sample, fit: &Fit) -> Self {
        Self::of_units(sample, &fit.units(0.9).unwrap())
    }

    pub fn of_units(sample: &Sample, units: &[UnitSummary]) -> Self {
        let pairs = units.iter().zip(&sample.truths);
        let calls = pairs.clone().filter(|(unit, _)| unit.lfsr < 0.05);
        Self {
            calls: calls.clone().count(),
            false_calls: calls.filter(|(unit, truth)| unit.mean * *truth <= 0.0).count(),
            effects: sample.truths.iter().filter(|&&truth| truth != 0.0).count(),
            squared_error: sample.squared_error(units.iter().map(|unit| unit.mean)),
            oracle_error: sample.squared_error(sample.oracle.iter().copied()),
            covered: pairs
                .filter(|(unit, truth)| (unit.lower..=unit.upper).contains(truth))
                .count(),
            units: units.len(),
        }
    }

    /// The mean squared error over the oracle's.
    pub fn error_ratio(&self) -> f64 {
        self.squared_error / self.oracle_error
    }

    /// The share of the calls, at an lfsr below 0.05, whose sign is wrong or whose value is zero.
    pub fn false_signs(&self) -> f64 {
        self.false_calls as f64 / self.calls.max(1) as f64
    }

    /// The share of the effects that are called with the right sign.
    pub fn power(&self) -> f64 {
        (self.calls - self.false_calls) as f64 / self.effects as f64
    }

    /// The share of intervals that hold the truth.
    pub fn coverage(&self) -> f64 {
        self.covered as f64 / self.units as f64
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |a, b| Self {
            squared_error: a.squared_error + b.squared_error,
            oracle_error: a.oracle_error + b.oracle_error,
            covered: a.covered + b.covered,
            units: a.units + b.units,
            calls: a.calls + b.calls,
            false_calls: a.false_calls + b.false_calls,
            effects: a.effects + b.effects,
        })
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3}, {:.1}%", self.error_ratio(), 100.0 * self.coverage())
    }
}
