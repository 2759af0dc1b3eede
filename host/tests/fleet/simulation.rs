//! Simulated fleets, and how well an analysis recovers them. The tests and the study share this.

use bayeslet::fleet::{Analysis, Device, Fleet, Options, Scale};
use bayeslet_core::precision::{Model, Prior, Readings, Summary};
use rand::RngExt;
use rand_core::SeedableRng;
use rand_distr::{ChiSquared, Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The sigma of the median device.
pub const TYPICAL: f64 = 0.1;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A sound device's sigma: lognormal, with a spread of 20%.
    pub fn sigma(&mut self) -> f64 {
        TYPICAL * (0.2 * self.normal()).exp()
    }

    /// `count` sigmas, of which every 50th is four times worse.
    pub fn sigmas(&mut self, count: usize) -> Vec<f64> {
        (1..=count).map(|k| self.sigma() * if k % 50 == 0 { 4.0 } else { 1.0 }).collect()
    }

    /// A device with `n` unrounded readings.
    pub fn device(&mut self, id: usize, sigma: f64, n: u64) -> Device {
        let degrees = (n - 1) as f64;
        let squares = ChiSquared::new(degrees).map_or(0.0, |each| each.sample(&mut self.0));
        Device::new(id.to_string(), n, sigma * (squares / degrees.max(1.0)).sqrt())
    }

    /// A device with `n` readings that are rounded to `step`.
    pub fn rounding_device(&mut self, id: usize, sigma: f64, n: u64, step: f64) -> Device {
        let mu = self.uniform();
        let steps: Vec<f64> = (0..n).map(|_| (mu + sigma / step * self.normal()).round()).collect();
        let mean = steps.iter().sum::<f64>() / n as f64;
        let squares: f64 = steps.iter().map(|value| (value - mean).powi(2)).sum();
        let sd = step * (squares / (n - 1) as f64).sqrt();
        Device { step: Some(step), ..Device::new(id.to_string(), n, sd) }
    }

    pub fn devices(&mut self, sigmas: &[f64], n: u64) -> Vec<Device> {
        sigmas.iter().enumerate().map(|(id, &sigma)| self.device(id, sigma, n)).collect()
    }

    pub fn readings(&mut self, sigma: f64, n: usize) -> Readings {
        let mut readings = Readings::new();
        for _ in 0..n {
            readings.push((5.0 + sigma * self.normal()) as f32).unwrap();
        }
        readings
    }
}

pub fn analyse(devices: Vec<Device>, options: &Options) -> Analysis {
    Fleet::new(Scale::Linear, devices).unwrap().analyse(options, &|_| {}).unwrap()
}

/// How an analysis compares with the true sigmas.
pub struct Score {
    /// The mean squared error of ln sigma, of the SDs above zero.
    pub raw_error: f64,
    /// The same of the posterior medians, on the same devices.
    pub shrunk_error: f64,
    /// The share of intervals that hold the truth.
    pub coverage: f64,
}

impl Score {
    pub fn of(analysis: &Analysis, sigmas: &[f64]) -> Self {
        let pairs = || analysis.devices.iter().zip(sigmas);
        let scattered = || pairs().filter(|(device, _)| device.sd.is_some_and(|sd| sd > 0.0));
        let error = |estimate: f64, sigma: f64| (estimate / sigma).ln().powi(2);
        Self {
            raw_error: mean(scattered().map(|(one, &sigma)| error(one.sd.unwrap(), sigma))),
            shrunk_error: mean(scattered().map(|(one, &sigma)| error(one.sigma.median, sigma))),
            coverage: share(
                pairs().map(|(one, s)| (one.sigma.lower..=one.sigma.upper).contains(s)),
            ),
        }
    }
}

/// What the core reports on new devices, with the truth.
pub struct Trials(Vec<(Summary, f64)>);

impl Trials {
    /// 1,000 devices that are `factor` times worse than sound ones, with `n` readings each.
    pub fn new(random: &mut Random, prior: Prior<'_>, factor: f64, n: usize) -> Self {
        let trial = |_| {
            let sigma = factor * random.sigma();
            let readings = random.readings(sigma, n);
            let posterior = Model::new().with_sigma(prior).posterior(&readings).unwrap();
            (posterior.sigma(0.95).unwrap(), sigma)
        };
        Self((0..1000).map(trial).collect())
    }

    /// The mean width of the 95% intervals, in typical sigmas.
    pub fn width(&self) -> f64 {
        mean(self.0.iter().map(|(one, _)| f64::from(one.upper - one.lower) / TYPICAL))
    }

    /// The geometric mean of an interval's upper end over its lower end.
    pub fn ratio(&self) -> f64 {
        mean(self.0.iter().map(|(one, _)| f64::from(one.upper / one.lower).ln())).exp()
    }

    pub fn coverage(&self) -> f64 {
        share(self.0.iter().map(|&(one, sigma)| (one.lower..=one.upper).contains(&(sigma as f32))))
    }

    /// The share of intervals that lie wholly above `factor` times the typical sigma.
    pub fn above(&self, factor: f64) -> f64 {
        share(self.0.iter().map(|(one, _)| f64::from(one.lower) > factor * TYPICAL))
    }
}

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn share(events: impl Iterator<Item = bool>) -> f64 {
    mean(events.map(f64::from))
}
