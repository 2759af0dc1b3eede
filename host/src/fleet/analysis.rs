//! The answer for a fleet: its population, each device under it, and the next device's prior.

use rayon::prelude::*;
use serde::Serialize;

use super::likelihood::{self, Likelihood};
use super::prior::SmoothPrior;
use super::{Device, Error, Fleet, PriorTable, Scale, flags};
use crate::deconvolve::{Posterior, sigmas};
use crate::mcmc::{Diagnostics, Progress, Sampling};
use crate::mixture::{Belief, Bins, ChiSquares, Likelihoods, Population, Profile};
use crate::precision::Verdict;
use crate::prior_table::ScaleName;
use crate::{Flag, Summary};

/// The devices that share one matrix of likelihoods.
const BLOCK: usize = 256;
/// The share of the population that a plot may leave out at each end.
const UNPLOTTED: f64 = 0.002;

/// The questions to ask of a fleet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The probability in each central interval.
    pub level: f64,
    /// The greatest acceptable sigma, on the fleet's scale.
    pub limit: Option<f64>,
    /// The seed of the sampler.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { level: 0.95, limit: None, seed: 1 }
    }
}

/// What a fleet shows. Every sigma is on its [`scale`](Self::scale).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// Whether the sigmas are those of the readings or of their logarithms.
    #[serde(with = "ScaleName")]
    pub scale: Scale,
    /// The sigma of a new device.
    pub population: Summary,
    /// The share of the population whose sigma is over the limit, if there is one.
    pub share_over_limit: Option<Summary>,
    /// The devices that are more likely than not over the limit, the most likely first.
    pub over_limit: Vec<String>,
    /// The devices, in the fleet's order.
    pub devices: Vec<DeviceResult>,
    /// Whether the sampler passed its checks. If not, a flag says more.
    pub converged: bool,
    /// The sampler's checks.
    pub diagnostics: Diagnostics,
    /// Reasons to doubt the answer, or to act on it.
    pub flags: Vec<Flag>,
    /// The population's density, for a plot with a log axis.
    #[serde(skip)]
    pub density: Vec<Band>,
    /// Or, if they are too few, how many devices have repeats.
    #[serde(skip)]
    prior: Result<PriorTable, usize>,
}

/// One device, in the light of the fleet.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DeviceResult {
    /// Its name.
    pub id: String,
    /// How many readings it took.
    pub n: u64,
    /// The SD of its readings, if it has repeats.
    pub sd: Option<f64>,
    /// Its shrunk sigma.
    pub sigma: Summary,
    /// The probability that its sigma is over the limit, if there is one.
    pub p_over_limit: Option<f64>,
    /// Its own verdict, if its last frame had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The doubts and faults in that frame.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<&'static str>,
}

/// The population's density of ln sigma, at one sigma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The geometric middle of a bin.
    pub sigma: f64,
    /// The density's posterior median.
    pub median: f64,
    /// The lower end of its central interval.
    pub lower: f64,
    /// The upper end of its central interval.
    pub upper: f64,
    /// The density of the next device's prior.
    pub prior: f64,
}

impl Analysis {
    /// A smooth prior for the next device's sigma, with wide tails.
    pub fn prior(&self) -> Result<&PriorTable, Error> {
        self.prior.as_ref().map_err(|&devices| Error::TooSmall(devices))
    }
}

impl Fleet {
    /// Learns the population of sigma on the current rayon pool, calling `progress` after each draw.
    pub fn analyse(
        &self,
        options: &Options,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Analysis, Error> {
        let Options { level, limit, seed } = *options;
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::Level(level));
        } else if let Some(limit) = limit.filter(|limit| !(*limit > 0.0 && limit.is_finite())) {
            return Err(Error::Limit(limit));
        }
        let likelihoods = likelihood::of_fleet(&self.devices)?;
        let telling: Vec<_> = likelihoods.iter().copied().filter(|one| !one.is_flat()).collect();
        let bins = sigmas::bins_for(&telling)?;
        let sampling = Sampling { seed, ..Sampling::default() };
        let fit = sigmas::fit(&telling, &bins, sampling, progress)?;
        let posterior = fit.posterior().expect("NUTS gives a posterior");

        let mut devices = shrink(&self.devices, &likelihoods, &bins, posterior, options)?;
        for device in &mut devices {
            let health = self.health.get(&device.id).copied().unwrap_or_default();
            (device.verdict, device.flags) =
                (health.verdict.map(Verdict::from), health.flags.names().collect());
        }
        let over_limit = probably_over(&devices);
        let population = Population::over(&bins, fit.weights());
        let blurred = sigmas::blurred(fit.weights(), &telling, &bins);
        let new_device = Population::over(&bins, &blurred);
        let smooth = SmoothPrior::new(&new_device);
        let prior = match telling.len() {
            few @ 0..Self::FEWEST_FOR_PRIOR => Err(few),
            _ => Ok(smooth.table(self.scale)?),
        };

        let mut flags = self.flags.clone();
        flags.extend(flags::small_fleet(telling.len()));
        flags.extend(flags::bounded(&self.devices, &likelihoods));
        flags.extend(limit.and_then(|limit| flags::over_limit(&over_limit, limit)));
        flags.extend(posterior.diagnostics.flags());

        let share_over = |limit: f64| {
            posterior
                .draws
                .map(|weights| Population::over(&bins, weights).share(limit.ln(), f64::INFINITY))
                .summary(level)
        };
        let ends = [UNPLOTTED, 1.0 - UNPLOTTED].map(|p| population.quantile(p));
        let shown = devices.iter().map(|device| device.sigma.median.ln()).chain(ends);
        let mean_sigma = |(low, high, weight): (f64, f64, f64)| {
            weight * low.exp() * (high - low).exp_m1() / (high - low)
        };
        Ok(Analysis {
            scale: self.scale,
            population: sigma(
                new_device.blocks().map(mean_sigma).sum(),
                |p| new_device.quantile(p),
                level,
            ),
            share_over_limit: limit.map(share_over),
            density: density(&bins, &posterior.bands(level)?, &smooth, shown),
            over_limit,
            devices,
            converged: fit.converged(),
            diagnostics: posterior.diagnostics,
            flags,
            prior,
        })
    }
}

/// Each device's posterior, averaged over draws of the population.
fn shrink(
    devices: &[Device],
    likelihoods: &[Likelihood],
    bins: &Bins,
    posterior: &Posterior,
    options: &Options,
) -> Result<Vec<DeviceResult>, Error> {
    // The larger the fleet, the less its draws differ.
    let populations = posterior.draws.thinned((4_000_000 / devices.len()).clamp(128, 4000));
    let populations = sigmas::blurred(&populations, likelihoods, bins);
    let block = |(devices, likelihoods): (&[Device], &[Likelihood])| {
        let family = ChiSquares(likelihoods.to_vec());
        let profiles: Vec<_> =
            (0..devices.len()).map(|at| Profile::new(&family, at, bins)).collect();
        let rows = profiles.iter().flat_map(|profile| &profile.row).copied().collect();
        let probabilities = Likelihoods::matrix(rows, bins.count())?
            .bin_probabilities(&populations, 0..devices.len())?;
        let result = |((device, profile), probabilities): ((&Device, &Profile), &[f64])| {
            let posterior = profile.given(probabilities);
            DeviceResult {
                id: device.id.clone(),
                n: device.n,
                sd: (device.degrees_of_freedom > 0).then_some(device.sd),
                sigma: sigma(posterior.mean_of(f64::exp), |p| posterior.quantile(p), options.level),
                p_over_limit: options.limit.map(|limit| posterior.split(limit.ln())[2]),
                verdict: None,
                flags: Vec::new(),
            }
        };
        Ok(devices
            .iter()
            .zip(&profiles)
            .zip(probabilities.chunks(bins.count()))
            .map(result)
            .collect())
    };
    let blocks = devices.par_chunks(BLOCK).zip(likelihoods.par_chunks(BLOCK)).map(block);
    Ok(blocks.collect::<Result<Vec<Vec<_>>, Error>>()?.into_iter().flatten().collect())
}

/// The summary of a sigma, from its mean and the quantiles of its logarithm.
fn sigma(mean: f64, ln_quantile: impl Fn(f64) -> f64, level: f64) -> Summary {
    Summary::of_quantiles(Some(mean), |p| ln_quantile(p).exp(), level)
}

fn probably_over(devices: &[DeviceResult]) -> Vec<String> {
    let mut over: Vec<_> = devices
        .iter()
        .filter_map(|device| Some((device.p_over_limit.filter(|&p| p > 0.5)?, device)))
        .collect();
    over.sort_by(|(p, a), (q, b)| q.total_cmp(p).then(b.sigma.median.total_cmp(&a.sigma.median)));
    over.into_iter().map(|(_, device)| device.id.clone()).collect()
}

/// The bands of the bins that span the `shown` values of ln sigma, and of one more on each side.
fn density(
    bins: &Bins,
    weights: &[Summary],
    prior: &SmoothPrior,
    shown: impl Iterator<Item = f64>,
) -> Vec<Band> {
    let (first, last) = shown
        .map(|t| bins.nearest(t))
        .fold((usize::MAX, 0), |(first, last), bin| (first.min(bin), last.max(bin)));
    let band = |((t, width), weight): ((f64, f64), &Summary)| Band {
        sigma: t.exp(),
        median: weight.median / width,
        lower: weight.lower / width,
        upper: weight.upper / width,
        prior: prior.density(t),
    };
    let bands = bins.centers().into_iter().zip(bins.widths()).zip(weights).map(band);
    bands.take(last + 2).skip(first.saturating_sub(1)).collect()
}
