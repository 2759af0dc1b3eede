//! Each family's rows and units, against closed forms.

use std::sync::Arc;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bayeslet::mixture::{
    Binomial, Bins, Error, Family, Likelihoods, Logged, Normal, Poisson, Population, Replicates,
    Student,
};
use statrs::distribution::{self, Beta, Continuous, ContinuousCDF, Gamma, LogNormal, StudentsT};
use statrs::statistics::Distribution;

/// Under a flat population, the one unit's posterior is its likelihood scaled to integrate to 1.
fn assert_posterior(
    family: impl Family + 'static,
    bins: Bins,
    expected: &(impl ContinuousCDF<f64, f64> + Distribution<f64>),
) -> f64 {
    let flat = bins.widths();
    let likelihoods = Likelihoods::of(Arc::new(family), bins).unwrap();
    let (unit, sd) =
        (likelihoods.unit_summaries(&flat, 0.9).unwrap()[0], expected.std_dev().unwrap());
    assert_abs_diff_eq!(unit.mean, expected.mean().unwrap(), epsilon = 2e-3 * sd);
    assert_relative_eq!(unit.sd, sd, max_relative = 5e-3);
    assert_abs_diff_eq!(
        [expected.cdf(unit.lower), expected.cdf(unit.upper)][..],
        [0.05, 0.95][..],
        epsilon = 1e-3
    );
    likelihoods.ln_densities(&flat).unwrap()[0]
}

#[test]
fn a_poisson_count_gives_a_gamma() {
    for (count, bins) in [(0.0, 1), (1.0, 7), (12.0, 60), (5000.0, 3)] {
        let (family, high) = (Poisson::new(&[count], &[4.0]).unwrap(), count + 20.0);
        let ln_density = assert_posterior(
            family,
            Bins::equal(0.0, high, bins).unwrap(),
            &Gamma::new(count + 1.0, 4.0).unwrap(),
        );
        assert_abs_diff_eq!(ln_density, -(4.0 * high).ln(), epsilon = 1e-4);
    }
}

#[test]
fn a_binomial_count_gives_a_beta() {
    for (count, trials, bins) in [(0.0, 1.0, 1), (9.0, 9.0, 4), (3.0, 40.0, 50), (700.0, 2000.0, 2)]
    {
        let (family, beta) = (
            Binomial::new(&[count], &[trials]).unwrap(),
            Beta::new(count + 1.0, trials - count + 1.0),
        );
        let ln_density =
            assert_posterior(family, Bins::equal(0.0, 1.0, bins).unwrap(), &beta.unwrap());
        assert_abs_diff_eq!(ln_density, -(trials + 1.0).ln(), epsilon = 1e-4);
    }
}

#[test]
fn a_logged_estimate_gives_a_lognormal() {
    let family = Logged(Arc::new(Normal::new(&[1.0], &[0.3]).unwrap()));
    assert_posterior(
        family,
        Bins::equal(0.0, 50.0, 9).unwrap(),
        &LogNormal::new(1.09, 0.3).unwrap(),
    );
}

#[test]
fn an_inverse_gamma_population_of_variances_gives_the_moderated_t() {
    // 6 × 0.5² / sigma² is chi-square with 6 degrees of freedom.
    let (bins, precision) = (Bins::equal(-3.0, 4.0, 700).unwrap(), Gamma::new(3.0, 0.75).unwrap());
    let weight =
        |bin: &[f64]| precision.cdf((-2.0 * bin[0]).exp()) - precision.cdf((-2.0 * bin[1]).exp());
    let weights = bins.edges().windows(2).map(|bin| weight(bin).max(0.0)).collect();
    let sigmas = Population::new(bins, weights).unwrap();
    for (sd, degrees) in [(0.0, 0.0), (0.01, 1.0), (0.9, 2.0), (0.4, 30.0)] {
        let unit = Replicates { mean: 2.0, sd, degrees, readings: degrees + 1.0 };
        let family = Student::new(&[unit], sigmas.clone()).unwrap();
        let variance = (1.5 + degrees * sd * sd) / (6.0 + degrees) / unit.readings;
        let t = StudentsT::new(2.0, variance.sqrt(), 6.0 + degrees).unwrap();
        for value in [2.0, 2.1, 1.0, 5.0] {
            assert_abs_diff_eq!(family.ln_at(0, value), t.ln_pdf(value), epsilon = 0.01);
        }
        assert_posterior(family, Bins::equal(-30.0, 30.0, 11).unwrap(), &t);
    }
}

#[test]
fn an_atom_takes_its_share_by_bayes_rule_on_either_path() {
    let bins = Bins::equal(-40.0, 60.0, 1).unwrap().with_null().unwrap();
    let known = Replicates { mean: 2.5, sd: 1.0, degrees: f64::INFINITY, readings: 1.0 };
    let sigmas = Population::new(Bins::equal(0.0, 1.0, 1).unwrap(), vec![1.0]).unwrap();
    let families: [Arc<dyn Family>; 2] = [
        Arc::new(Normal::new(&[2.5], &[1.0]).unwrap()),
        Arc::new(Student::new(&[known], sigmas).unwrap()),
    ];
    let normal = distribution::Normal::standard();
    let null = 0.5 * normal.pdf(2.5) / (0.5 * normal.pdf(2.5) + 0.005);
    for family in families {
        let unit = Likelihoods::of(family, bins.clone())
            .unwrap()
            .unit_summaries(&[0.2, 0.5, 0.3], 0.9)
            .unwrap()[0];
        assert_abs_diff_eq!(unit.lfsr, null + (1.0 - null) * normal.cdf(-2.5), epsilon = 1e-6);
        assert_abs_diff_eq!(unit.mean, (1.0 - null) * 2.5, epsilon = 1e-6);
        assert_eq!(unit.lower, 0.0);
    }
}

#[test]
fn impossible_counts_and_bins_are_refused() {
    assert_eq!(Poisson::new(&[1.0, 0.5], &[1.0; 2]).unwrap_err().row(), Some(1));
    assert_eq!(Poisson::new(&[1.0], &[0.0]).unwrap_err().row(), Some(0));
    assert_eq!(Binomial::new(&[1.0, 3.0], &[2.0; 2]).unwrap_err().row(), Some(1));
    let family = Arc::new(Binomial::new(&[1.0], &[2.0]).unwrap());
    let error = Likelihoods::of(family, Bins::equal(0.0, 2.0, 4).unwrap()).unwrap_err();
    assert_eq!(error, Error::BinRange { low: 0.0, high: 1.0 });
}
