//! The short cuts that many units take, against the long way.

use approx::assert_abs_diff_eq;
use bayeslet::deconvolve::{Method, Posterior, Prior};
use bayeslet::mixture::{Bins, Likelihoods};

use crate::populations::{Population, Sample, as_matrix};
use crate::{brief, options};

/// A crowd, with a lone unit in one tail and one far outside the other end of the bins.
fn with_strays(mut sample: Sample) -> Sample {
    sample.estimates.extend([11.0, -300.0]);
    sample.standard_errors.extend([0.6, 1.0]);
    sample
}

#[test]
fn measurements_and_their_matrix_are_merged_to_the_same_posterior() {
    let sample = with_strays(Population::named("spike").simulate(20_000, 5));
    let measured = sample.on(Bins::equal(-8.0, 12.0, 20).unwrap());
    let fit = |likelihoods| options(Method::Nuts, Prior::Dirichlet(1.0)).fit(likelihoods).unwrap();
    let fits = [as_matrix(&measured), measured].map(fit);
    let [a, b] = fits.each_ref().map(|fit| fit.posterior().unwrap());
    for error in [a.likelihood_error, b.likelihood_error] {
        assert!(error > 0.0 && error < Posterior::MAX_LIKELIHOOD_ERROR);
    }
    for bin in 0..20 {
        let (a, b) = (a.draws.trace(bin), b.draws.trace(bin));
        assert_abs_diff_eq!(a.mean(), b.mean(), epsilon = 4.0 * a.mcse_mean().hypot(b.mcse_mean()));
    }
}

#[test]
fn a_weight_counts_as_repeats() {
    let sample = Population::named("two-groups").simulate(400, 5);
    let bins = Bins::equal(-4.0, 4.0, 8).unwrap();
    let weighted = sample.on(bins.clone()).with_weights(vec![3.0; 400]).unwrap();
    let repeated =
        Likelihoods::gaussian(sample.estimates.repeat(3), sample.standard_errors.repeat(3), bins);
    let fit = |likelihoods| options(Method::Nuts, Prior::Dirichlet(1.0)).fit(likelihoods).unwrap();
    let [a, b] = [weighted, repeated.unwrap()].map(|each| fit(each).mass(0.0, 4.0, 0.9).unwrap());
    assert_abs_diff_eq!(a.lower, b.lower, epsilon = 0.003);
    assert_abs_diff_eq!(a.upper, b.upper, epsilon = 0.003);
}

#[test]
fn each_unit_has_the_result_of_averaging_over_draws() {
    let sample = with_strays(Population::named("sparse").simulate(10_000, 5));
    let fit = sample.fit(&brief(Prior::GaussianProcess, 500, 1));
    let averaged = fit.likelihoods().unit_summaries(&fit.populations(), 0.9).unwrap();
    for (quick, slow) in fit.units(0.9).unwrap().iter().zip(averaged) {
        assert_abs_diff_eq!(quick.mean, slow.mean, epsilon = 0.01 * slow.sd);
        assert_abs_diff_eq!(quick.sd, slow.sd, epsilon = 0.01 * slow.sd);
        assert_abs_diff_eq!(quick.lfsr, slow.lfsr, epsilon = 0.005);
    }
}
