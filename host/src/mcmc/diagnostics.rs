//! The verdict on a run.

use rayon::prelude::*;
use serde::Serialize;

use super::Draws;
use crate::{Flag, FlagKind};

/// The worst of each check, over all quantities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Diagnostics {
    /// The number of chains.
    pub chains: usize,
    /// The draws kept from each chain.
    pub draws: usize,
    /// The least effective sample size for a quantity's centre.
    pub min_ess_bulk: f64,
    /// The least effective sample size for a quantity's 5% and 95% quantiles.
    pub min_ess_tail: f64,
    /// The greatest rank-normalised split R-hat.
    pub max_rhat: f64,
    /// The kept draws whose trajectory diverged.
    pub divergences: usize,
    /// The kept draws whose trajectory was stopped at the greatest tree depth. They cost time
    /// and mix slowly, but are not biased.
    pub max_depth_stops: usize,
}

impl Diagnostics {
    /// The greatest R-hat of a converged run.
    pub const MAX_RHAT: f64 = 1.01;
    /// The least effective sample size, bulk and tail, of a converged run.
    pub const MIN_ESS: f64 = 400.0;
    /// The greatest share of divergent draws in a converged run.
    pub const MAX_DIVERGENT_SHARE: f64 = 0.005;
    /// The greatest share of draws that may stop at the greatest tree depth without a flag.
    pub const MAX_DEPTH_SHARE: f64 = 0.01;

    pub(crate) fn of(draws: &Draws) -> Self {
        let scores = draws.trace(0).rank_scores();
        let each: Vec<_> =
            (0..draws.width()).into_par_iter().map(|at| draws.trace(at).mixing(&scores)).collect();
        Self {
            chains: draws.chains(),
            draws: draws.per_chain(),
            min_ess_bulk: each.iter().map(|one| one.ess_bulk).fold(f64::INFINITY, f64::min),
            min_ess_tail: each.iter().map(|one| one.ess_tail).fold(f64::INFINITY, f64::min),
            max_rhat: each.iter().map(|one| one.rhat).fold(0.0, f64::max),
            divergences: 0,
            max_depth_stops: 0,
        }
    }

    /// Of resampled draws that are worth `ess` independent ones. They have no chains to disagree.
    pub(crate) fn of_independent(chains: usize, draws: usize, ess: f64) -> Self {
        Self {
            chains,
            draws,
            min_ess_bulk: ess,
            min_ess_tail: ess,
            max_rhat: 1.0,
            divergences: 0,
            max_depth_stops: 0,
        }
    }

    /// Bounds for chains of this many `draws`, of which each of these runs gives a share.
    ///
    /// A part's variance is at most the pool's over its share. So it adds at most its share of its
    /// own relative error, whether that is measured by 1 / ESS or by R-hat² − 1.
    pub(crate) fn of_pool(parts: impl IntoIterator<Item = (f64, Self)>, draws: usize) -> Self {
        let mut pool = Self::of_independent(0, draws, f64::INFINITY);
        for (share, part) in parts {
            let of_pool = |count: usize| {
                (count as f64 * share * draws as f64 / part.draws as f64).round() as usize
            };
            let most = (part.chains * draws) as f64;
            pool.chains = part.chains;
            pool.min_ess_bulk = pool.min_ess_bulk.min(part.min_ess_bulk / share).min(most);
            pool.min_ess_tail = pool.min_ess_tail.min(part.min_ess_tail / share).min(most);
            pool.max_rhat = pool.max_rhat.max((1.0 + share * (part.max_rhat.powi(2) - 1.0)).sqrt());
            pool.divergences += of_pool(part.divergences);
            pool.max_depth_stops += of_pool(part.max_depth_stops);
        }
        pool
    }

    /// Whether R-hat, both sample sizes and the divergences are all within their limits.
    pub fn converged(&self) -> bool {
        self.mixed() && !self.too_divergent()
    }

    /// What a user should know about the run, if anything.
    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = Vec::new();
        if !self.mixed() {
            let message = format!(
                "The sampler has not settled after {} draws in each chain: R-hat is {:.3} (should be \
                 at most {}) and the effective sample size {:.0} (should be at least {}). Treat the \
                 numbers as rough, and run again with more draws.",
                self.draws,
                self.max_rhat,
                Self::MAX_RHAT,
                self.min_ess_bulk.min(self.min_ess_tail),
                Self::MIN_ESS,
            );
            flags.push(Flag::new(FlagKind::NotConverged, message));
        }
        if self.divergences > 0 {
            let advice = if self.too_divergent() {
                "It may have missed part of the posterior, so do not rely on the intervals. A \
                 firmer prior usually helps."
            } else {
                "So few seldom matter; another seed should give the same answer."
            };
            let (lost, all) = (self.divergences, self.chains * self.draws);
            let message = format!("The sampler lost its path in {lost} of {all} draws. {advice}");
            flags.push(Flag::new(FlagKind::Divergences, message));
        }
        let (stops, all) = (self.max_depth_stops, self.chains * self.draws);
        if stops as f64 > Self::MAX_DEPTH_SHARE * all as f64 {
            let message = format!(
                "The sampler stopped at its greatest tree depth in {stops} of {all} draws. That \
                 makes it slow, not wrong. A firmer prior usually helps."
            );
            flags.push(Flag::new(FlagKind::NotConverged, message));
        }
        flags
    }

    fn mixed(&self) -> bool {
        self.max_rhat <= Self::MAX_RHAT && self.min_ess_bulk.min(self.min_ess_tail) >= Self::MIN_ESS
    }

    pub(super) fn too_divergent(&self) -> bool {
        self.divergences as f64 > Self::MAX_DIVERGENT_SHARE * (self.chains * self.draws) as f64
    }
}
