//! The population of ln sigma, by deconvolution under the smooth prior.

mod axis;

use std::collections::BTreeMap;
use std::sync::Arc;

use bayeslet_core::math::normal;

pub(crate) use self::axis::bins_for;
use super::{Error, Fit, Method, Options, Prior};
use crate::mcmc::{Progress, Sampling};
use crate::mixture::{Bins, ChiSquare, ChiSquares, Likelihoods, Population};

/// The distribution of a new unit's ln sigma, from SDs that are not flat.
pub(super) fn learn(sds: &[ChiSquare], sampling: &Sampling) -> Result<Population<'static>, Error> {
    // Only the mean of the draws is used, which a short run gives.
    let (chains, draws, warmup) =
        (sampling.chains.min(2), sampling.draws.min(300), sampling.warmup.min(100));
    let bins = bins_for(sds)?;
    let fit =
        fit(sds, &bins, Sampling { chains, draws, warmup, doublings: 0, ..*sampling }, &|_| {})?;
    let weights = blurred(fit.weights(), sds, &bins);
    Ok(Population::new(bins, weights)?)
}

/// Fits the weights of `bins` to likelihoods that are not flat.
pub(crate) fn fit(
    likelihoods: &[ChiSquare],
    bins: &Bins,
    sampling: Sampling,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Fit, Error> {
    let (merged, counts) = merged(likelihoods, bins).unzip();
    let matrix =
        Likelihoods::of(Arc::new(ChiSquares(merged)), bins.clone())?.with_weights(counts)?;
    let (method, prior) = (Method::Nuts, Some(Prior::GaussianProcess));
    let options = Options { method, prior, sampling, ..Default::default() };
    options.fit_with_progress(matrix, progress)
}

/// Blurs sets of bin weights by the least spread that the fleet could tell from none.
///
/// N devices show a variance only to about 1.5 se² / √N. Without the blur, a fleet whose SDs happen
/// to agree gets intervals that are too narrow for all its devices at once.
pub(crate) fn blurred(populations: &[f64], likelihoods: &[ChiSquare], bins: &Bins) -> Vec<f64> {
    let information: f64 = likelihoods.iter().map(|one| one.standard_error().powi(-4)).sum();
    let sd = (1.5 / information.sqrt()).sqrt();
    let spread = |centre: f64| -> Vec<f64> {
        let below = |edge: f64| normal::cdf((edge - centre) / sd);
        let inside = below(bins.high()) - below(bins.low());
        bins.edges()
            .windows(2)
            .map(|bin| (below(bin[1]) - below(bin[0])).max(0.0) / inside)
            .collect()
    };
    let kernel: Vec<_> = bins.centers().into_iter().map(spread).collect();
    let mut blurred = vec![0.0; populations.len()];
    for (weights, sums) in populations.chunks(bins.count()).zip(blurred.chunks_mut(bins.count())) {
        for (weight, shares) in weights.iter().zip(&kernel) {
            sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight * share);
        }
    }
    blurred
}

/// Devices that are alike, as their mean and their count, so that a large fleet samples as fast
/// as a small one. The scatter that this hides is well below what the fleet could show.
fn merged(likelihoods: &[ChiSquare], bins: &Bins) -> impl Iterator<Item = (ChiSquare, f64)> {
    // A fleet of N shows a variance to about se² / √N, and a cell hides (se / fineness)² / 12.
    let fineness = (likelihoods.len() as f64).powf(0.25).max(4.0);
    let widths = bins.widths();
    let mut cells = BTreeMap::new();
    for one in likelihoods {
        let (bin, way) = axis::locate(bins, one.ln_sd);
        // Of a likelihood that is narrow beside its bin, little matters but the bin.
        let grain = one.standard_error().max(widths[bin] / 3.0);
        let place = if grain > one.standard_error() {
            (bin, (way * fineness) as i64)
        } else {
            let width = grain.log2().floor().exp2() / (0.5 * fineness);
            (usize::MAX, (one.ln_sd / width).floor() as i64)
        };
        let class = (one.is_bound, (8.0 * grain.ln()).floor() as i64, (30.0 * one.blur) as u8);
        let (mean, count) = cells.entry((class, place)).or_insert((*one, 0.0));
        *count += 1.0;
        mean.degrees += (one.degrees - mean.degrees) / *count;
        mean.ln_sd += (one.ln_sd - mean.ln_sd) / *count;
        mean.blur += (one.blur - mean.blur) / *count;
    }
    cells.into_values()
}
