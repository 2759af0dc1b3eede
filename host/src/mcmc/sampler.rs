//! Chains in parallel, run on until they converge or reach their bound.

use std::sync::atomic::{AtomicU64, Ordering};

use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::chain::{Round, Walker};
use super::{Diagnostics, Draws, Error, LogDensity};

/// How much to sample. Equal settings give equal draws, on any number of threads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// The number of chains.
    pub chains: usize,
    /// The draws that each chain keeps, if they are enough to converge.
    pub draws: usize,
    /// The draws that each chain first spends on tuning.
    pub warmup: usize,
    /// How many times a run that has not converged may double its draws.
    pub doublings: u32,
    /// The acceptance rate that the step size is tuned to. Divergences raise it.
    pub target_accept: f64,
    /// The seed of all random numbers.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { chains: 4, draws: 1000, warmup: 300, doublings: 4, target_accept: 0.85, seed: 1 }
    }
}

impl Sampling {
    /// The most chains.
    pub const MAX_CHAINS: usize = 256;
    /// The fewest draws in a chain, since R-hat needs some in each half.
    pub const MIN_DRAWS: usize = 4;
    /// The most draws in a chain.
    pub const MAX_DRAWS: usize = 1_000_000;
    /// The most numbers kept: chains × draws × quantities.
    pub const MAX_VALUES: usize = 200_000_000;
    /// A run that has spent this many gradients does not double again.
    pub const MAX_GRADIENTS: u64 = 10_000_000;

    /// Checks the limits, for draws of `width` quantities each.
    pub fn check(&self, width: usize) -> Result<(), Error> {
        let values = self.chains.saturating_mul(self.draws).saturating_mul(width);
        if !(1..=Self::MAX_CHAINS).contains(&self.chains) {
            Err(Error::Chains(self.chains))
        } else if !(Self::MIN_DRAWS..=Self::MAX_DRAWS).contains(&self.draws) {
            Err(Error::Draws(self.draws))
        } else if !(Self::MIN_DRAWS..=Self::MAX_DRAWS).contains(&self.warmup) {
            Err(Error::Draws(self.warmup))
        } else if values > Self::MAX_VALUES {
            Err(Error::TooLarge(values))
        } else if !(self.target_accept > 0.0 && self.target_accept < 1.0) {
            Err(Error::TargetAccept(self.target_accept))
        } else {
            Ok(())
        }
    }
}

/// How far sampling has come, in draws of all chains, warm-up included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The draws made.
    pub done: u64,
    /// The draws planned. It grows when a run samples further.
    pub total: u64,
}

/// The draws of a run, and how far to trust them.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// What [`LogDensity::record`] kept.
    pub draws: Draws,
    /// The checks on those draws.
    pub diagnostics: Diagnostics,
    /// The gradients evaluated, warm-up included.
    pub gradients: u64,
}

/// Samples with NUTS, one chain to a task on the current rayon pool, which also calls `progress`.
///
/// A run that stops short of convergence is still returned: ask [`Diagnostics::converged`].
pub fn sample(
    density: &impl LogDensity,
    sampling: &Sampling,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Run, Error> {
    let mut quantities = Vec::new();
    density.clone().record(&density.centre(), &mut quantities);
    let width = quantities.len();
    sampling.check(width)?;
    if width == 0 {
        return Err(Error::Failed("the density records no quantity".into()));
    }

    let mut walkers = walkers(sampling);
    let Sampling { warmup, draws, target_accept, .. } = *sampling;
    let mut round = Round { warmup, draws, target_accept };
    let mut plan = *sampling;
    let done = AtomicU64::new(0);

    loop {
        let planned = plan.chains * (round.warmup + round.draws);
        let total = done.load(Ordering::Relaxed) + planned as u64;
        let tick = || progress(Progress { done: done.fetch_add(1, Ordering::Relaxed) + 1, total });
        let chains = walkers.par_iter_mut().with_max_len(1);
        chains.try_for_each(|walker| walker.advance(density, round, tick))?;

        let values = walkers.iter().flat_map(|walker| &walker.values).copied().collect();
        let draws = Draws::new(values, plan.chains, width);
        let diagnostics = Diagnostics {
            divergences: walkers.iter().map(|walker| walker.divergences).sum(),
            max_depth_stops: walkers.iter().map(|walker| walker.max_depth_stops).sum(),
            ..Diagnostics::of(&draws)
        };
        let gradients = walkers.iter().map(|walker| walker.gradients).sum();

        plan.draws *= 2;
        let may_double =
            plan.doublings > 0 && gradients < Sampling::MAX_GRADIENTS && plan.check(width).is_ok();
        if diagnostics.converged() || !may_double {
            return Ok(Run { draws, diagnostics, gradients });
        }
        plan.doublings -= 1;
        if diagnostics.too_divergent() {
            // Those draws may be biased, so start again with shorter steps.
            walkers.iter_mut().for_each(Walker::discard_draws);
            round.target_accept = 1.0 - (1.0 - round.target_accept) / 4.0;
            plan.draws /= 2;
            round.draws = plan.draws;
        } else {
            round.draws = plan.draws / 2;
        }
        round.warmup = round.warmup.max(round.draws / 4);
    }
}

/// One round of draws with no checks, as a pilot run needs.
pub(crate) fn draw(density: &impl LogDensity, sampling: &Sampling) -> Result<Draws, Error> {
    let Sampling { chains, warmup, draws, target_accept, .. } = *sampling;
    let (mut walkers, round) = (walkers(sampling), Round { warmup, draws, target_accept });
    walkers.par_iter_mut().try_for_each(|walker| walker.advance(density, round, || {}))?;
    let values: Vec<f64> = walkers.into_iter().flat_map(|walker| walker.values).collect();
    let width = values.len() / (chains * draws);
    Ok(Draws::new(values, chains, width))
}

fn walkers(sampling: &Sampling) -> Vec<Walker> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(sampling.seed);
    (0..sampling.chains).map(|_| Walker::new(Xoshiro256PlusPlus::from_rng(&mut rng))).collect()
}
