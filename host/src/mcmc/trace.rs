//! The draws of one quantity, and their Monte Carlo error.
//!
//! The definitions are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), as ArviZ
//! computes them.

use bayeslet_core::math::normal;
use statrs::distribution::{Beta, ContinuousCDF};

use super::Sampling;
use crate::Summary;
use crate::summary::quantile;

/// The draws of one quantity, in chains of equal length.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    values: Vec<f64>,
    chains: usize,
}

impl Trace {
    /// Takes draws laid out chain after chain, or `None` unless they make `chains` equal chains
    /// of at least [`Sampling::MIN_DRAWS`].
    pub fn new(values: Vec<f64>, chains: usize) -> Option<Self> {
        let long_enough = values.len().checked_div(chains)? >= Sampling::MIN_DRAWS;
        (long_enough && values.len().is_multiple_of(chains)).then_some(Self { values, chains })
    }

    pub(super) fn of_equal_chains(values: Vec<f64>, chains: usize) -> Self {
        Self { values, chains }
    }

    /// The draws, chain after chain.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        mean(&self.values)
    }

    /// The standard deviation.
    pub fn sd(&self) -> f64 {
        variance(&self.values).sqrt()
    }

    /// The `p` quantile, with `p` held to [0, 1].
    pub fn quantile(&self, p: f64) -> f64 {
        quantile(&self.sorted(), p.clamp(0.0, 1.0))
    }

    /// The mean, the median and the central interval that holds `level`, held to [0, 1].
    pub fn summary(&self, level: f64) -> Summary {
        Summary::of_draws(self.values.clone(), level.clamp(0.0, 1.0))
    }

    /// Rank-normalised split R-hat: the greater of that for location and that for spread.
    pub fn rhat(&self) -> f64 {
        self.mixing(&self.rank_scores()).rhat
    }

    /// The effective sample size for the centre of the distribution.
    pub fn ess_bulk(&self) -> f64 {
        self.mixing(&self.rank_scores()).ess_bulk
    }

    /// The effective sample size for the 5% and 95% quantiles, whichever is less.
    pub fn ess_tail(&self) -> f64 {
        self.mixing(&self.rank_scores()).ess_tail
    }

    /// The Monte Carlo standard error of the mean.
    pub fn mcse_mean(&self) -> f64 {
        self.sd() / self.split().ess().sqrt()
    }

    /// The Monte Carlo standard error of the `p` quantile, with `p` held to [0, 1].
    pub fn mcse_quantile(&self, p: f64) -> f64 {
        let p = p.clamp(0.0, 1.0);
        let sorted = self.sorted();
        let ess = self.split().ess_below(quantile(&sorted, p));
        let Ok(share_below) = Beta::new(ess * p + 1.0, ess * (1.0 - p) + 1.0) else {
            return f64::NAN;
        };
        let place = |z: f64| share_below.inverse_cdf(normal::cdf(z)) * sorted.len() as f64 - 1.0;
        (sorted[place(1.0).ceil() as usize] - sorted[place(-1.0).floor() as usize]) / 2.0
    }

    /// The normal score of each rank among the split draws. Traces of one shape share them.
    pub(super) fn rank_scores(&self) -> Vec<f64> {
        let count = self.chain_len() / 2 * 2 * self.chains;
        (0..count).map(|rank| rank_score(rank as f64, count)).collect()
    }

    /// R-hat and both sample sizes, which share their sorting.
    pub(super) fn mixing(&self, rank_scores: &[f64]) -> Mixing {
        let split = self.split();
        let (bulk, sorted) = split.rank_normalised(rank_scores);
        let median = quantile(&sorted, 0.5);
        let (spread, _) = split.map(|value| (value - median).abs()).rank_normalised(rank_scores);
        let [low, high] = [0.05, 0.95].map(|p| split.ess_below(quantile(&sorted, p)));
        Mixing {
            rhat: bulk.plain_rhat().max(spread.plain_rhat()),
            ess_bulk: bulk.ess(),
            ess_tail: low.min(high),
        }
    }

    fn chain_len(&self) -> usize {
        self.values.len() / self.chains
    }

    fn each_chain(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.chain_len())
    }

    fn sorted(&self) -> Vec<f64> {
        let mut sorted = self.values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted
    }

    fn map(&self, function: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().copied().map(function).collect(), chains: self.chains }
    }

    /// Each half of a chain as a chain, so that a drift shows as disagreement.
    fn split(&self) -> Self {
        let half = self.chain_len() / 2;
        let halves =
            self.each_chain().flat_map(|chain| [&chain[..half], &chain[chain.len() - half..]]);
        Self { values: halves.collect::<Vec<_>>().concat(), chains: 2 * self.chains }
    }

    /// The draws replaced by the scores of their ranks, and the draws in order.
    fn rank_normalised(&self, rank_scores: &[f64]) -> (Self, Vec<f64>) {
        let mut order: Vec<(f64, usize)> = self.values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut values = vec![0.0; order.len()];
        let mut rank = 0;
        for ties in order.chunk_by(|a, b| a.0 == b.0) {
            let score = match ties.len() {
                1 => rank_scores[rank],
                count => rank_score(rank as f64 + (count - 1) as f64 / 2.0, order.len()),
            };
            ties.iter().for_each(|&(_, index)| values[index] = score);
            rank += ties.len();
        }
        (Self { values, chains: self.chains }, order.iter().map(|&(value, _)| value).collect())
    }

    /// The variance within chains and the estimate that adds their disagreement, or `None` for
    /// a constant.
    fn variances(&self) -> Option<(f64, f64)> {
        self.values.iter().find(|&&value| value != self.values[0])?;
        let within = self.each_chain().map(variance).sum::<f64>() / self.chains as f64;
        let means: Vec<f64> = self.each_chain().map(mean).collect();
        Some((within, within * (1.0 - 1.0 / self.chain_len() as f64) + variance(&means)))
    }

    fn plain_rhat(&self) -> f64 {
        // Chains that each stand still have no variance within, but R-hat stays a number.
        self.variances().map_or(1.0, |(within, pooled)| (pooled / within).sqrt().min(1e6))
    }

    fn ess_below(&self, threshold: f64) -> f64 {
        self.map(|value| f64::from(value <= threshold)).ess()
    }

    /// The draws over their autocorrelation time, summed by Geyer's initial monotone sequence.
    fn ess(&self) -> f64 {
        let (count, len) = (self.values.len() as f64, self.chain_len());
        let Some((within, pooled)) = self.variances() else { return count };
        let mut centred = self.values.clone();
        for chain in centred.chunks_exact_mut(len) {
            let centre = mean(chain);
            chain.iter_mut().for_each(|value| *value -= centre);
        }
        let correlation = |lag: usize| {
            let products = centred.chunks_exact(len).map(|chain| {
                faer::ColRef::from_slice(&chain[lag..]).transpose()
                    * faer::ColRef::from_slice(&chain[..len - lag])
            });
            1.0 - (within - products.sum::<f64>() / count) / pooled
        };

        let (mut time, mut least_pair, mut lag) = (-1.0, f64::INFINITY, 0);
        let (mut even, mut odd) = (1.0, correlation(1));
        while lag + 4 < len && even + odd > 0.0 {
            // Far lags are sampled, or a chain that is stuck would take quadratic time.
            let pairs = (lag / 128).clamp(1, (len - lag - 3) / 2);
            least_pair = least_pair.min(even + odd);
            time += 2.0 * least_pair * pairs as f64;
            lag += 2 * pairs;
            (even, odd) = (correlation(lag), correlation(lag + 1));
        }
        count / (time + even.max(0.0)).max(1.0 / count.log10())
    }
}

/// How well the chains of one quantity have mixed.
pub(super) struct Mixing {
    pub rhat: f64,
    pub ess_bulk: f64,
    pub ess_tail: f64,
}

/// Blom's score for a rank counted from 0.
fn rank_score(rank: f64, count: usize) -> f64 {
    normal::quantile((rank + 0.625) / (count as f64 + 0.25))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}
