//! The default bins and prior, against the oracle that knows the population.

use bayeslet::deconvolve::{Method, Options, Prior};
use bayeslet::input::Table;
use bayeslet::mixture::{Bins, Likelihoods};
use rayon::prelude::*;

use crate::populations::{Population, Sample, Score};
use crate::{brief, common};

fn npmle() -> Options {
    Options { method: Method::Npmle, ..Options::default() }
}

fn score(options: &Options, samples: u64, simulate: impl Fn(u64) -> Sample + Sync) -> Score {
    let one = |seed| {
        let sample = simulate(seed);
        Score::of(&sample, &sample.fit(options))
    };
    (0..samples).into_par_iter().map(one).collect::<Vec<_>>().into_iter().sum()
}

fn assert_near_oracle(name: &str, score: Score) {
    assert!(score.error_ratio() < 1.1 && score.coverage() >= 0.87, "{name}: {score}");
}

#[test]
fn two_hundred_units_come_near_the_oracle() {
    for name in Population::NAMES {
        let simulate = |seed| Population::named(name).simulate(200, seed);
        assert_near_oracle(name, score(&brief(Prior::Auto, 100, 1), 40, simulate));
    }
}

#[test]
fn untouched_defaults_converge_on_awkward_data() {
    let six_orders = |u: f64| 10.0_f64.powf(6.0 * u - 3.0);
    let cases = [
        ("effects", Sample::effects()),
        ("20,000 units", Population::named("skewed").simulate(20_000, 1)),
        ("far outliers", Population::named("outliers").simulate(1000, 1)),
        ("little noise", Population::named("wide").simulate(1000, 1)),
        ("six orders of se", Population::named("spike").simulate_with(500, 1, six_orders)),
        ("equal se", Population::named("two-groups").simulate_with(1000, 1, |_| 1.0)),
    ];
    let score = |(name, sample): (&str, Sample)| {
        let fit = sample.fit(&Options::default());
        assert!(fit.converged(), "{name}: {:?}", fit.flags());
        let score = Score::of(&sample, &fit);
        assert!(score.error_ratio() < 1.1, "{name}: {score}");
        score.coverage()
    };
    // Units share their population's error, so one sample's coverage is several points off.
    let coverages = cases.map(score);
    assert!(coverages.iter().sum::<f64>() / coverages.len() as f64 >= 0.87, "{coverages:?}");
}

#[test]
fn one_unit_keeps_its_own_interval_at_any_scale() {
    for (estimate, se) in [(3.0, 1.0), (0.0, 1e-100), (-1e9, 1e-2), (1e100, 1e99)] {
        let sample =
            Sample { estimates: vec![estimate], standard_errors: vec![se], ..Sample::default() };
        let fit = sample.fit(&Options::default());
        let unit = fit.units(0.9).unwrap()[0];
        assert!(fit.converged());
        for (value, z) in [(unit.lower, -1.645), (unit.mean, 0.0), (unit.upper, 1.645)] {
            assert!(((value - estimate) / se - z).abs() < 0.2, "{estimate} ± {se}: {unit:?}");
        }
    }
}

#[test]
fn halving_the_default_bins_hardly_changes_the_fit() {
    let halved = |sample: &Sample, options: &Options| {
        let bins = options.default_bins(&sample.estimates, &sample.standard_errors).unwrap();
        let mut edges = [bins.edges(), &bins.centers()].concat();
        edges.sort_by(f64::total_cmp);
        [bins, Bins::from_edges(edges).unwrap()].map(|bins| options.fit(sample.on(bins)).unwrap())
    };
    let samples = ["heavy-tailed", "outliers"].map(|name| Population::named(name).simulate(300, 1));
    for sample in samples.into_iter().chain([Sample::effects()]).chain(woba()) {
        let [coarse, fine] =
            halved(&sample, &npmle()).map(|fit| fit.npmle().unwrap().log_likelihood);
        assert!(fine - coarse < 0.25, "{coarse} to {fine}");

        let [coarse, fine] =
            halved(&sample, &brief(Prior::Auto, 500, 1)).map(|fit| fit.units(0.9).unwrap());
        let shifts = coarse.iter().zip(&fine).map(|(a, b)| ((a.mean - b.mean) / b.sd).powi(2));
        let shift = (shifts.sum::<f64>() / fine.len() as f64).sqrt();
        assert!(shift < 0.1, "means move by {shift} SD");
    }
}

fn woba() -> Option<Sample> {
    let table = Table::open(common::public_data("woba.csv")?).unwrap();
    let data = table.estimates("estimate", "se").unwrap();
    Some(Sample {
        estimates: data.estimates,
        standard_errors: data.standard_errors,
        ..Sample::default()
    })
}

/// The log density of each fifth of the units under the fit to the others.
fn held_out(sample: &Sample, options: &Options) -> f64 {
    let bins = options.default_bins(&sample.estimates, &sample.standard_errors).unwrap();
    let (all, units): (Likelihoods, _) = (sample.on(bins.clone()), sample.estimates.len());
    let fold = |fold: usize| {
        let kept = (0..units).map(|unit| f64::from(unit % 5 != fold)).collect();
        let fit = options.fit(all.clone().with_weights(kept).unwrap()).unwrap();
        let (mut row, mut ln_scale) = (vec![0.0; bins.count()], [0.0]);
        let ln_density = |unit| {
            all.fill_rows(unit, &mut row, &mut ln_scale);
            ln_scale[0] + row.iter().zip(fit.weights()).map(|(l, x)| l * x).sum::<f64>().ln()
        };
        (fold..units).step_by(5).map(ln_density).sum::<f64>()
    };
    (0..5).map(fold).sum()
}

fn candidates() -> [Options; 4] {
    let [auto, flat, gp] = [Prior::Auto, Prior::Dirichlet(1.0), Prior::GaussianProcess]
        .map(|prior| brief(prior, 300, 1));
    [auto, flat, gp, npmle()]
}

#[test]
fn the_default_predicts_batting_averages_better_than_the_flat_dirichlet() {
    let Some(woba) = woba() else { return };
    let fit = woba.fit(&Options::default());
    assert!(fit.converged() && fit.flags().is_empty(), "{:?}", fit.flags());
    // The first player has 1.036 from two appearances, and belongs with the rest.
    assert!((0.27..0.33).contains(&fit.units(0.9).unwrap()[0].mean));
    let [auto, flat, ..] = candidates();
    assert!(held_out(&woba, &auto) > held_out(&woba, &flat));
}

/// Prints each candidate's score at each size, and returns the default's from 200 units up.
fn print_rows(name: &'static str) -> Vec<Score> {
    let mut defaults = Vec::new();
    for (units, samples) in [(8, 100), (50, 40), (200, 40), (1500, 6), (20_000, 1)] {
        let simulate = |seed| Population::named(name).simulate(units, 1000 + seed);
        let scores = candidates().map(|options| score(&options, samples, simulate));
        println!("| {name} | {units} | {} |", scores.map(|score| score.to_string()).join(" | "));
        defaults.extend((units >= 200).then_some(scores[0]));
    }
    defaults
}

const HEADER: &str =
    "| Population | Units | auto | dirichlet:1 | gp | NPMLE |\n|---|---|---|---|---|---|";

#[test]
#[ignore = "the long form, for the docs"]
fn five_populations_table() {
    println!("{HEADER}");
    for name in Population::NAMES {
        print_rows(name).into_iter().for_each(|score| assert_near_oracle(name, score));
    }
}

#[test]
#[ignore = "the long form, for the docs"]
fn sparse_and_woba_table() {
    println!("{HEADER}");
    print_rows("sparse").into_iter().for_each(|score| assert_near_oracle("sparse", score));
    if let Some(woba) = woba() {
        let cells = candidates().map(|options| format!("{:.1}", held_out(&woba, &options)));
        println!("| woba.csv, held-out log-likelihood | 688 | {} |", cells.join(" | "));
    }
}
