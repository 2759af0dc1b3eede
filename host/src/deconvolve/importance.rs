//! Importance sampling: weighted proposals, the evidence that they give, and draws from them.

use std::fmt;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::posterior::Job;
use crate::mcmc::{Diagnostics, Draws, ImportanceWeights, Run, Sampling};

/// The most proposals for each draw.
const MOST: f64 = 4.0;

/// A distribution that is close to a posterior, and that posterior.
pub(super) trait Proposer {
    /// Appends the quantities of `count` proposals, and the log of the posterior over their density.
    fn propose(&mut self, count: usize, rng: &mut Rng, into: &mut Proposals);
}

#[derive(Default)]
pub(super) struct Proposals {
    pub values: Vec<f64>,
    pub ln_ratios: Vec<f64>,
}

/// Whether the proposals are close enough to the posterior.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    k_hat: f64,
    ess: f64,
}

impl Check {
    const MAX_K_HAT: f64 = 0.7;

    pub fn passed(self) -> bool {
        self.k_hat < Self::MAX_K_HAT && self.ess >= Diagnostics::MIN_ESS
    }

    /// Whether the posterior is so far from normal that NUTS would be slow too.
    pub fn is_far_off(self) -> bool {
        self.ess < 0.25 * Diagnostics::MIN_ESS
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { k_hat, ess }, most, least) = (self, Self::MAX_K_HAT, Diagnostics::MIN_ESS);
        write!(f, "k-hat {k_hat:.2}, ESS {ess:.0}; it needs below {most} and at least {least}")
    }
}

/// Proposals with their importance weights.
pub(super) struct Weighted<P> {
    proposer: P,
    rng: Rng,
    proposals: Proposals,
    weights: ImportanceWeights,
}

impl<P: Proposer> Weighted<P> {
    /// The first `count`. `None` if the posterior is zero at all of them.
    pub fn new(mut proposer: P, mut rng: Rng, count: usize) -> Option<Self> {
        let mut proposals = Proposals::default();
        proposer.propose(count, &mut rng, &mut proposals);
        let weights = ImportanceWeights::smooth(&proposals.ln_ratios)?;
        Some(Self { proposer, rng, proposals, weights })
    }

    /// The log of the posterior's integral.
    pub fn ln_integral(&self) -> f64 {
        let ln_ratios = &self.proposals.ln_ratios;
        ln_sum(ln_ratios) - (ln_ratios.len() as f64).ln()
    }

    /// Proposes enough for the job, unless that is hopeless. The check counts the sample size of
    /// all the posterior's draws, were the rest as good as this share.
    pub fn fill(&mut self, &Job { sampling, share, worth, .. }: &Job<'_>) -> Check {
        let draws = (sampling.chains * sampling.draws) as f64;
        let wanted = share * (worth * draws).max(2.0 * Diagnostics::MIN_ESS);
        let most = share * MOST * draws.max(5.0 * Diagnostics::MIN_ESS);
        let most = most.min((Sampling::MAX_VALUES / self.width()) as f64);
        loop {
            let (count, ess) = (self.weights.weights.len() as f64, self.weights.ess());
            let is_hopeless = ess * most / count < share * Diagnostics::MIN_ESS;
            if ess >= wanted || count + 1.0 >= most || is_hopeless {
                return Check { k_hat: self.weights.k_hat, ess: ess / share };
            }
            let more = (1.1 * count * wanted / ess).min(4.0 * count).min(most) - count;
            self.proposer.propose(more.ceil() as usize, &mut self.rng, &mut self.proposals);
            self.weights = ImportanceWeights::smooth(&self.proposals.ln_ratios)
                .expect("the first proposals have weights");
        }
    }

    /// Draws of equal weight, by systematic resampling. Repeats stay side by side, so that the
    /// Monte Carlo error of a trace allows for them.
    pub fn resample(&mut self, chains: usize, draws: usize) -> Run {
        let (count, width) = (chains * draws, self.width());
        let picks = systematic_picks(&self.weights.weights, count, self.rng.random());
        let repeats: usize = picks.chunk_by(usize::eq).map(|same| same.len().pow(2)).sum();
        let ess = self.weights.ess().min(count.pow(2) as f64 / repeats as f64);
        let mut values = Vec::with_capacity(count * width);
        for pick in picks {
            values.extend_from_slice(&self.proposals.values[pick * width..][..width]);
        }
        Run {
            draws: Draws::new(values, chains, width),
            diagnostics: Diagnostics::of_independent(chains, draws, ess),
            gradients: self.weights.weights.len() as u64,
        }
    }

    fn width(&self) -> usize {
        self.proposals.values.len() / self.proposals.ln_ratios.len()
    }
}

/// Weights that sum to 1, from ratios that are tempered until a quarter of them count, and whether
/// that took no tempering. `None` if most of them are zero.
pub(super) fn tempered(ln_ratios: &[f64]) -> Option<(Vec<f64>, bool)> {
    let top = ln_ratios.iter().copied().fold(f64::MIN, f64::max);
    (0..80).find_map(|step| {
        let power = 0.6_f64.powi(step);
        let mut weights: Vec<f64> = ln_ratios.iter().map(|ln| (power * (ln - top)).exp()).collect();
        super::vector::normalise(&mut weights);
        let squares: f64 = weights.iter().map(|weight| weight * weight).sum();
        (squares * (weights.len() as f64) < 4.0).then_some((weights, step == 0))
    })
}

/// `count` indices in order, each as often as its weight is due. `due` is a uniform random number.
pub(super) fn systematic_picks(weights: &[f64], count: usize, mut due: f64) -> Vec<usize> {
    let mut picks = Vec::with_capacity(count + 1);
    for (index, weight) in weights.iter().enumerate() {
        due += weight * count as f64;
        picks.resize(due as usize, index);
    }
    // Rounding can leave one pick too few or too many.
    picks.resize(count, picks.first().copied().unwrap_or(0));
    picks
}

/// ln Σ exp.
pub(super) fn ln_sum(terms: &[f64]) -> f64 {
    let top = terms.iter().copied().fold(f64::MIN, f64::max);
    top + terms.iter().map(|term| (term - top).exp()).sum::<f64>().ln()
}
