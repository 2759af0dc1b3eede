//! The draws of several shapes as those of one posterior.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use crate::deconvolve::Posterior;
use crate::deconvolve::importance::systematic_picks;
use crate::mcmc::{Diagnostics, Draws, Sampling};

/// Gives each draw to a part at random, by their shares. A part's draws keep their chains and
/// their order. The route is that of the last part that needed NUTS, or else of the last.
pub(super) fn pool(parts: &[(f64, Posterior)], sampling: &Sampling, rng: &mut Rng) -> Posterior {
    let (shares, parts): (Vec<f64>, Vec<&Posterior>) =
        parts.iter().map(|(share, part)| (*share, part)).unzip();
    let (chains, width) = (sampling.chains, parts[0].draws.width());
    let per_chain =
        parts.iter().map(|part| part.draws.per_chain()).fold(sampling.draws, usize::max);
    let mut owners = systematic_picks(&shares, chains * per_chain, rng.random());
    owners.shuffle(rng);

    let mut values = Vec::with_capacity(owners.len() * width);
    for (chain, owners) in owners.chunks(per_chain).enumerate() {
        let (mut wanted, mut taken) = (vec![0; parts.len()], vec![0; parts.len()]);
        owners.iter().for_each(|&owner| wanted[owner] += 1);
        for &owner in owners {
            let (draws, own) = (&parts[owner].draws, parts[owner].draws.per_chain());
            let at = chain * own + taken[owner] * own / wanted[owner];
            values.extend_from_slice(&draws.values()[at * width..][..width]);
            taken[owner] += 1;
        }
    }

    let each = shares.iter().zip(&parts).map(|(&share, part)| (share, part.diagnostics));
    let diagnostics = Diagnostics::of_pool(each, per_chain);
    let hardest = parts.iter().max_by_key(|part| part.route.difficulty()).unwrap_or(&parts[0]);
    Posterior {
        gradients: parts.iter().map(|part| part.gradients).sum(),
        prior_information_ratio: parts.iter().find_map(|part| part.prior_information_ratio),
        ..Posterior::new(
            hardest.prior,
            Draws::new(values, chains, width),
            diagnostics,
            hardest.route,
        )
    }
}
