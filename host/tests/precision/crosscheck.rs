//! The `f32` core against the host, for every model.

use bayeslet::crosscheck;
use bayeslet::fleet::PriorTable;
use bayeslet::input::{Reading, Table};
use bayeslet::mixture::{Bins, Likelihoods};
use bayeslet::precision::{Axis, Design, Engine, Limit, Options, Prior, Sample};
use bayeslet_core::precision as core;

use crate::{common, exact, normals};

#[track_caller]
fn assert_agrees(readings: &[Reading], design: Design, options: Options) {
    let comparison = crosscheck::precision(&Sample { readings, design }, &options).unwrap();
    let apart: Vec<_> = comparison.checks.iter().filter(|check| !check.agrees()).collect();
    assert!(
        comparison.agree && comparison.checks.len() >= 3,
        "{options:?}: {apart:?} {:?}",
        comparison.flags
    );
}

fn rounded(values: &[f64], step: f64) -> Vec<Reading> {
    values.iter().map(|value| Reading::Value((value / step).round() * step)).collect()
}

#[test]
fn every_prior() {
    let shape = [-6.0, -3.0, -1.0, 0.0, -0.5, -2.0, -3.0, -4.5];
    let table = PriorTable::new(
        core::Scale::Linear,
        core::Table { first: -3.0, step: 0.5, ln_density: &shape },
    )
    .unwrap();
    let priors = [
        (Prior::Reference, Prior::Table(table)),
        (Prior::Normal { mean: 4.45, sd: 0.05 }, Prior::Gamma { shape: 2.0, scale: 0.5 }),
        (Prior::Gamma { shape: 9.0, scale: 0.5 }, Prior::LogNormal { median: 0.1, log_sd: 0.5 }),
        (Prior::LogNormal { median: 4.0, log_sd: 0.02 }, Prior::HalfNormal { scale: 0.2 }),
        (Prior::HalfNormal { scale: 3.0 }, Prior::Normal { mean: 0.2, sd: 0.1 }),
    ];
    for (mu_prior, sigma_prior) in priors {
        let options =
            Options { mu_prior, sigma_prior, limit: Some(Limit::Cv(7.0)), ..Options::default() };
        assert_agrees(&exact(&normals(1, 6, 4.1, 0.3)), Design::Repeats, options);
    }
}

#[test]
fn rounding_and_censoring_on_both_scales() {
    for (log, step) in [(false, 0.5), (false, 3.0), (true, 1.0)] {
        let options = Options { log, resolution: Some(step), ..Options::default() };
        let mut readings = rounded(&normals(2, 20, 6.0, 1.5), step);
        assert_agrees(&readings, Design::Repeats, options.clone());
        readings.extend([Reading::Below(2.0), Reading::Below(4.0), Reading::Above(9.0)]);
        assert_agrees(&readings, Design::Repeats, options);
    }
}

#[test]
fn specimens_and_runs() {
    let labels: Vec<u32> = (0..21).map(|at| at % 6).collect();
    let effects = normals(3, 6, 50.0, 2.0);
    let values: Vec<f64> = labels
        .iter()
        .zip(normals(4, 21, 0.0, 1.0))
        .map(|(&label, noise)| effects[label as usize] + noise)
        .collect();
    for design in [Design::Specimens(&labels), Design::Runs(&labels)] {
        assert_agrees(
            &exact(&values),
            design,
            Options { limit: Some(Limit::Sd(1.0)), ..Options::default() },
        );
        for log in [false, true] {
            assert_agrees(
                &rounded(&values, 0.5),
                design,
                Options { resolution: Some(0.5), log, ..Options::default() },
            );
        }
    }
    let firm = Options {
        mu_prior: Prior::Normal { mean: 48.0, sd: 1.0 },
        sigma_prior: Prior::LogNormal { median: 0.7, log_sd: 0.3 },
        within_lab_limit: Some(Limit::Cv(5.0)),
        ..Options::default()
    };
    assert_agrees(&exact(&values), Design::Runs(&labels), firm);

    let pairs: Vec<u32> = (0..30).map(|at| at / 2).collect();
    let values: Vec<f64> = pairs
        .iter()
        .zip(normals(5, 30, 0.0, 0.3))
        .map(|(&pair, noise)| 1.37 * f64::from(pair) + noise)
        .collect();
    assert_agrees(
        &rounded(&values, 1.0),
        Design::Specimens(&pairs),
        Options { resolution: Some(1.0), ..Options::default() },
    );
}

#[test]
fn runs_that_differ_less_than_their_readings() {
    let labels = [0, 0, 1, 1, 1, 1, 1, 2, 2, 2];
    let values = [9.1, 11.2, 10.4, 8.7, 11.5, 9.6, 10.3, 9.0, 10.9, 9.9];
    let tied = [9.0, 11.0, 10.0, 8.5, 11.5, 9.5, 10.5, 9.0, 11.0, 10.0];
    for (values, resolution) in [(values, None), (values, Some(0.1)), (tied, None)] {
        let within_lab_limit = Some(Limit::Sd(1.5));
        let options = Options { resolution, within_lab_limit, ..Options::default() };
        assert_agrees(&exact(&values), Design::Runs(&labels), options);
    }
}

#[test]
fn a_cv_beyond_the_range_of_f32() {
    let options = Options { log: true, level: 0.99, ..Options::default() };
    assert_agrees(&exact(&[4.0, 4.4]), Design::Repeats, options);
}

#[test]
fn a_large_sample_at_a_large_offset() {
    assert_agrees(&exact(&normals(6, 200_000, 1e15, 3.0)), Design::Repeats, Options::default());
}

#[test]
fn a_grid_that_cannot_hold_the_answer_fails() {
    let (mu, sigma) =
        (Axis { low: 2.0, high: 7.0, points: 51 }, Axis { low: 0.01, high: 5.0, points: 101 });
    let options = Options { engine: Engine::Grid { mu, sigma }, ..Options::default() };
    let readings = exact(&normals(7, 200, 4.15, 0.019));
    assert!(!crosscheck::precision(&Sample::repeats(&readings), &options).unwrap().agree);
}

#[test]
fn the_npmle() {
    let effects =
        Table::open(common::reference("effects.csv")).unwrap().estimates("estimate", "se").unwrap();
    let bins = Bins::equal(-2.05, 4.95, 70).unwrap();
    let comparison = crosscheck::deconvolve(
        &Likelihoods::gaussian(effects.estimates, effects.standard_errors, bins).unwrap(),
    )
    .unwrap();
    assert!(comparison.agree && comparison.checks.len() == 4, "{comparison:#?}");
}
