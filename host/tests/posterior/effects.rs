//! The simulated effects, against their NPMLE and NumPyro's posterior in `effects.json`.

use approx::assert_abs_diff_eq;
use bayeslet::FlagKind;
use bayeslet::deconvolve::{Fit, Method, Options, Prior};
use bayeslet::mixture::{Bins, Engine};
use serde_json::Value;

use crate::populations::Sample;
use crate::{common, options};

fn fit(options: Options) -> Fit {
    options.fit(Sample::effects().on(Bins::equal(-2.05, 4.95, 70).unwrap())).unwrap()
}

#[test]
fn the_npmle_is_the_reference_on_either_engine() {
    let host = fit(Options { method: Method::Npmle, ..Options::default() });
    let npmle = host.npmle().unwrap();
    assert_abs_diff_eq!(npmle.log_likelihood, -2786.89896835, epsilon = 1e-7);
    assert!(npmle.kkt_gap <= 1e-10 && host.converged());

    let core = fit(Options { engine: Engine::Core, ..Options::default() });
    assert_eq!(core.method(), Method::Npmle);
    assert_abs_diff_eq!(core.mass(-0.55, 0.45, 0.95).unwrap().median, 0.602, epsilon = 2e-3);
}

#[test]
fn the_flat_dirichlet_posterior_is_the_reference() {
    let fit = fit(options(Method::Auto, Prior::Dirichlet(1.0)));
    assert_eq!(fit.method(), Method::Nuts);
    assert!(fit.converged() && fit.reason().contains("failed its importance check"));
    let posterior = fit.posterior().unwrap();

    let text = std::fs::read_to_string(common::reference("effects.json")).unwrap();
    let reference = &serde_json::from_str::<Value>(&text).unwrap()["posterior"];
    for (bin, sd) in posterior.sd().into_iter().enumerate() {
        let expected = |name: &str| reference[name][bin].as_f64().unwrap();
        let error = posterior.draws.trace(bin).mcse_mean().hypot(expected("mcse"));
        assert_abs_diff_eq!(fit.weights()[bin], expected("mean"), epsilon = 4.0 * error);
        assert_abs_diff_eq!(sd / expected("sd"), 1.0, epsilon = 0.12);
    }

    for (bins, range, mean, sd) in
        [(15..25, (-0.55, 0.45), 0.444, 0.037), (8..33, (-1.25, 1.25), 0.614, 0.022)]
    {
        let mass = posterior.draws.map(|weights| weights[bins.clone()].iter().sum());
        assert_abs_diff_eq!(mass.mean(), mean, epsilon = 0.002);
        assert_abs_diff_eq!(mass.sd(), sd, epsilon = 0.002);
        assert_abs_diff_eq!(
            fit.mass(range.0, range.1, 0.9).unwrap().mean.unwrap(),
            mean,
            epsilon = 0.002
        );
    }
    assert_abs_diff_eq!(posterior.prior_information_ratio.unwrap(), 1.98, epsilon = 0.04);
    assert!(fit.flags().iter().any(|flag| flag.kind == FlagKind::PriorDominates));

    let (sample, units) = (Sample::effects(), fit.units(0.9).unwrap());
    let pairs = units.iter().zip(&sample.truths);
    let covered = pairs.filter(|(unit, truth)| (unit.lower..=unit.upper).contains(truth)).count();
    let width: f64 = units.iter().map(|unit| unit.upper - unit.lower).sum();
    let squared_error = sample.squared_error(units.iter().map(|unit| unit.mean));
    assert_abs_diff_eq!(squared_error / 1500.0, 0.552, epsilon = 0.002);
    assert_abs_diff_eq!(covered as f64 / 1500.0, 0.94, epsilon = 0.006);
    assert_abs_diff_eq!(width / 1500.0, 2.37, epsilon = 0.02);
}

#[test]
fn a_laplace_fit_that_fails_its_check_says_so() {
    let fit = fit(options(Method::Laplace, Prior::Dirichlet(1.0)));
    assert!(fit.method() == Method::Laplace && !fit.converged());
    assert_eq!(fit.flags()[0].kind, FlagKind::NotConverged);
}

#[test]
fn a_small_alpha_finds_the_spike() {
    let fit = fit(options(Method::Nuts, Prior::Dirichlet(0.1)));
    let near_zero = fit.mass(-0.55, 0.45, 0.95).unwrap();
    assert!(fit.converged() && near_zero.lower < 0.6 && 0.6 < near_zero.upper);
}
