//! Options, results and refusals.

use approx::assert_abs_diff_eq;
use bayeslet::deconvolve::{Error, Method, Options, Prior};
use bayeslet::mcmc::{self, Sampling, Trace};
use bayeslet::mixture::{self, Bins, Engine, Likelihoods};
use bayeslet::{FlagKind, Summary};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::populations::Population;
use crate::{brief, options};

fn small(bins: usize) -> Likelihoods {
    Population::named("smooth").simulate(50, 1).on(Bins::equal(-3.0, 3.0, bins).unwrap())
}

#[test]
fn threads_do_not_change_the_result() {
    let sample = Population::named("smooth").simulate(2000, 1);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let fit = sample.fit(&Options::default());
            (fit.overview(0.9, &[(0.0, 1.0)]).unwrap(), fit.units(0.9).unwrap())
        })
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn the_overview_has_the_names_of_its_method() {
    let json = |method| {
        let fit = Options { method, ..Options::default() }.fit(small(6)).unwrap();
        serde_json::to_value(fit.overview(0.95, &[(-1.0, 1.0)]).unwrap()).unwrap()
    };
    let has = |json: &Value, names: &str| {
        names.split(' ').all(|name| json.pointer(name).is_some_and(|value| !value.is_null()))
    };
    let (npmle, nuts) = (json(Method::Npmle), json(Method::Nuts));
    for json in [&npmle, &nuts] {
        assert!(has(json, "/reason /centers/5 /weights/5 /mass/0/median /flags"));
    }
    assert!(npmle["method"] == "npmle" && has(&npmle, "/kkt_gap /log_likelihood"));
    assert!(nuts["method"] == "nuts" && nuts["prior"] == "auto");
    assert!(has(&nuts, "/sd/5 /lower/5 /upper/5 /prior_information_ratio"));
    assert!(has(&nuts["diagnostics"], "/min_ess_bulk /max_rhat /divergences"));
}

#[test]
fn one_bin_holds_everything_and_a_range_takes_its_part() {
    for prior in [Prior::GaussianProcess, Prior::Dirichlet(0.5)] {
        for method in [Method::Auto, Method::Nuts, Method::Npmle] {
            let fit = options(method, prior).fit(small(1)).unwrap();
            assert!(fit.converged() && fit.weights() == [1.0]);
            let quarter = Summary { mean: Some(0.25), median: 0.25, lower: 0.25, upper: 0.25 };
            assert_eq!(fit.mass(1.5, f64::INFINITY, 0.95), Ok(quarter));
        }
    }
}

#[test]
fn a_unit_has_draws_that_match_its_summary_and_probabilities() {
    let fit = Options::default().fit(small(6)).unwrap();
    let draws = fit.unit_draws(7, 10_000, &mut Xoshiro256PlusPlus::seed_from_u64(1)).unwrap();
    let below_zero = draws.iter().filter(|&&draw| draw < 0.0).count() as f64 / 1e4;
    let (draws, summary) = (Trace::new(draws, 1).unwrap(), fit.units(0.9).unwrap()[7]);
    assert_abs_diff_eq!(draws.mean(), summary.mean, epsilon = 0.05 * summary.sd);
    assert_abs_diff_eq!(draws.quantile(0.95), summary.upper, epsilon = 0.1 * summary.sd);
    assert_abs_diff_eq!(
        below_zero,
        fit.bin_probabilities(7..8).unwrap()[..3].iter().sum(),
        epsilon = 0.02
    );
}

#[test]
fn doubts_are_flagged() {
    let kinds = |options: Options, estimates: Vec<f64>| -> Vec<FlagKind> {
        let (ses, bins) = (vec![1.0; estimates.len()], Bins::equal(-3.0, 3.0, 12).unwrap());
        let fit = options.fit(Likelihoods::gaussian(estimates, ses, bins).unwrap()).unwrap();
        fit.flags().iter().map(|flag| flag.kind).collect()
    };
    let clean = Population::named("smooth").simulate(100, 1).estimates;
    assert_eq!(kinds(Options::default(), clean.clone()), []);
    assert_eq!(kinds(Options::default(), [&clean[..], &[100.0]].concat()), [FlagKind::OutsideBins]);
    assert_eq!(kinds(Options::default(), clean[..8].to_vec()), [FlagKind::PriorDominates]);
    assert_eq!(kinds(brief(Prior::GaussianProcess, 20, 1), clean), [FlagKind::NotConverged]);
}

#[test]
fn bad_options_are_refused() {
    let refusal = |options: Options, bins| options.fit(small(bins)).unwrap_err();
    let usual = Options::default();
    assert_eq!(refusal(usual, 1001), Error::TooManyBins(1001));
    assert_eq!(refusal(options(Method::Auto, Prior::Dirichlet(0.0)), 3), Error::Alpha(0.0));
    let on_core = Options { method: Method::Nuts, engine: Engine::Core, ..usual };
    assert_eq!(refusal(on_core, 3), Error::CoreEngine(Method::Nuts));
    let no_chains = Options { sampling: Sampling { chains: 0, ..usual.sampling }, ..usual };
    assert_eq!(refusal(no_chains, 3), mcmc::Error::Chains(0).into());

    let fit = usual.fit(small(3)).unwrap();
    assert_eq!(fit.mass(1.0, 0.0, 0.95), Err(Error::Range(1.0, 0.0)));
    assert_eq!(fit.overview(1.0, &[]), Err(mixture::Error::Level { level: 1.0 }.into()));
    assert_eq!(usual.default_bins(&[], &[]), Err(mixture::Error::NoUnits.into()));
    assert!(usual.default_bins(&[1.0], &[0.0]).is_err());
}

#[test]
fn methods_and_priors_are_read_as_they_are_written() {
    assert_eq!(" NUTS".parse(), Ok(Method::Nuts));
    for text in ["auto", "gp", "dirichlet:0.1"] {
        assert_eq!(text.parse::<Prior>().unwrap().to_string(), text);
    }
    for text in ["dirichlet:", "dirichlet:nan", "dirichlet:-1", "flat"] {
        assert!(text.parse::<Prior>().is_err());
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn data_at_any_scale_give_a_population_or_an_error(
        powers in prop::collection::vec((-1.0..1.0_f64, -1.0..1.0_f64, any::<bool>()), 1..12),
        orders in prop::sample::select(vec![0.0, 2.0, 20.0, 308.0]),
        prior in prop::sample::select(vec![Prior::Auto, Prior::GaussianProcess, Prior::Dirichlet(1e-6), Prior::Dirichlet(1e9)]),
    ) {
        let size = |power: f64| 10.0_f64.powf(orders * power);
        let unit = |&(a, b, negative): &(f64, f64, bool)| (if negative { -size(a) } else { size(a) }, size(b));
        let (estimates, ses): (Vec<f64>, Vec<f64>) = powers.iter().map(unit).unzip();
        let mut options = brief(prior, 4, 1);
        options.sampling.warmup = 10;
        let fit = options
            .default_bins(&estimates, &ses)
            .and_then(|bins| options.fit(Likelihoods::gaussian(estimates, ses, bins)?));
        match fit {
            Ok(fit) => prop_assert!((fit.weights().iter().sum::<f64>() - 1.0).abs() < 1e-9),
            Err(error) => prop_assert!(orders > 2.0 && matches!(error, Error::Mixture(_)), "{error}"),
        }
    }
}
