//! Published data against their published answers.

use approx::assert_relative_eq;
use bayeslet::FlagKind;
use bayeslet::input::{Readings, Select, Table};
use bayeslet::precision::{self, Analysis, Design, Limit, Options, Sample};
use bayeslet_core::precision as core;

use crate::common::public_data;

fn read(name: &str, column: &str, groups: &[&str]) -> Option<Readings> {
    let select = Select {
        column: Some(column.into()),
        groups: groups.iter().map(|&name| name.into()).collect(),
        positive: false,
    };
    Some(Table::open(public_data(name)?).unwrap().readings(&select).unwrap())
}

fn grouped<'a>(readings: &'a Readings, design: fn(&'a [u32]) -> Design<'a>) -> Sample<'a> {
    Sample { readings: &readings.values, design: design(&readings.groups.as_ref().unwrap().of_row) }
}

fn analyse(sample: &Sample, options: &Options) -> Analysis {
    precision::analyse(sample, options).unwrap()
}

fn kinds(analysis: &Analysis) -> Vec<FlagKind> {
    analysis.flags.iter().map(|flag| flag.kind).collect()
}

#[track_caller]
fn assert_nuts_agrees(sample: &Sample, options: &Options) {
    let comparison = bayeslet::crosscheck::precision(sample, options).unwrap();
    assert!(comparison.agree, "{comparison:#?}");
}

#[test]
fn nist_certified_means_and_sds() {
    let Some(certified) = public_data("nist_certified.csv") else { return };
    let certified = std::fs::read_to_string(certified).unwrap();
    let rows: Vec<Vec<&str>> =
        certified.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 9);
    for row in rows {
        let readings = read(&format!("nist_{}.csv", row[0].to_lowercase()), "value", &[]).unwrap();
        let (mean, sd): (f64, f64) = (row[2].parse().unwrap(), row[3].parse().unwrap());
        let analysis = analyse(&Sample::repeats(&readings.values), &Options::default());
        let classical = analysis.classical.unwrap();
        assert_relative_eq!(classical.sd, sd, max_relative = 1e-6);
        for found in [classical.mean.unwrap(), analysis.mu.unwrap().median] {
            assert!((found - mean).abs() <= 1e-5 * sd, "{}: {found}", row[0]);
        }
    }
}

#[test]
fn nist_certified_residual_sds() {
    for (name, sd, degrees) in [
        ("nist_sirstv.csv", 0.104_076_068_334_656, 20),
        ("nist_atmwtag.csv", 1.510_483_144_464_1e-5, 46),
    ] {
        let Some(readings) = read(name, "value", &["instrument"]) else { return };
        for design in [Design::Specimens, Design::Runs] {
            let classical =
                analyse(&grouped(&readings, design), &Options::default()).classical.unwrap();
            assert_relative_eq!(classical.sd, sd, max_relative = 1e-6);
            assert_eq!(classical.degrees_of_freedom, degrees);
        }
    }
}

#[test]
fn glucose_repeatability() {
    let Some(readings) = read("clsi_ep05_glucose.csv", "value", &["day", "run"]) else { return };
    let sigma = analyse(&grouped(&readings, Design::Specimens), &Options::default()).sigma;
    assert_relative_eq!(sigma.lower, 2.3076, epsilon = 1e-4);
    assert_relative_eq!(sigma.upper, 3.5963, epsilon = 1e-4);
}

#[test]
fn ferritin_within_laboratory_precision() {
    let Some(readings) = read("clsi_ep15_ferritin.csv", "value", &["run"]) else { return };
    let options = Options {
        limit: Some(Limit::Sd(0.43)),
        within_lab_limit: Some(Limit::Sd(0.7)),
        ..Options::default()
    };
    let anova = analyse(&grouped(&readings, Design::Runs), &options).runs.unwrap().anova.unwrap();
    let limits = [
        anova.repeatability_verification_limit.unwrap(),
        anova.within_lab_verification_limit.unwrap(),
    ];
    let found = [
        anova.mean,
        anova.repeatability,
        anova.within_lab,
        anova.within_lab_df,
        limits[0],
        limits[1],
    ];
    assert_relative_eq!(
        found[..],
        [140.12, 1.777_639, 2.387_467, 8.0, 0.538_878, 0.974_588_6][..],
        epsilon = 1e-6
    );
    for resolution in [None, Some(1.0)] {
        assert_nuts_agrees(
            &grouped(&readings, Design::Runs),
            &Options { resolution, ..options.clone() },
        );
    }
}

#[test]
fn manganese_with_censoring() {
    let Some(readings) = read("epa_manganese_censored.csv", "reported", &[]) else { return };
    let (sample, options) = (
        Sample::repeats(&readings.values),
        Options { log: true, plots: true, ..Options::default() },
    );
    let analysis = analyse(&sample, &options);
    assert_eq!((analysis.n, kinds(&analysis)), (25, vec![]));
    // Under the prior 1 / sigma, sigma × the joint density is the likelihood.
    let joint = analysis.plots.unwrap().joint.unwrap();
    let likelihood = |at: &usize| joint.density[*at] * joint.sigma[at / joint.mu.len()];
    let peak =
        (0..joint.density.len()).max_by(|a, b| likelihood(a).total_cmp(&likelihood(b))).unwrap();
    assert_relative_eq!(joint.mu[peak % joint.mu.len()], 2.215_905, epsilon = 0.03);
    assert_relative_eq!(joint.sigma[peak / joint.mu.len()], 1.356_291, epsilon = 0.03);
    assert_nuts_agrees(&sample, &options);
}

#[test]
fn chrysene_tolerance_limit() {
    let Some(readings) = read("epa_chrysene_background.csv", "value", &[]) else { return };
    let (sample, options) =
        (Sample::repeats(&readings.values), Options { log: true, ..Options::default() });
    let classical = analyse(&sample, &options).classical.unwrap();
    assert_relative_eq!(
        [classical.mean.unwrap(), classical.sd][..],
        [2.508_577_3, 0.627_947_9][..],
        epsilon = 1e-6
    );
    assert_nuts_agrees(&sample, &options);

    let mut summary = core::Readings::on(core::Scale::Log);
    readings.values.iter().for_each(|reading| summary.push(reading.number() as f32).unwrap());
    let limit = core::Model::new()
        .posterior(&summary)
        .unwrap()
        .joint()
        .upper_tolerance_limit(0.95, 0.95)
        .unwrap();
    assert_relative_eq!(limit.to_f64().ln(), 4.510_032, epsilon = 0.005);
}

#[test]
fn newcomb_has_an_outlier_and_mavro_drifts() {
    let cases = [
        ("newcomb.csv", vec![FlagKind::Outlier]),
        ("nist_mavro.csv", vec![FlagKind::Correlated, FlagKind::Drift]),
        ("nist_pidigits.csv", vec![]),
    ];
    for (name, expected) in cases {
        let Some(readings) = read(name, "value", &[]) else { return };
        let sample = Sample::repeats(&readings.values);
        let analysis = analyse(&sample, &Options::default());
        assert_eq!(kinds(&analysis), expected, "{name}");
        if name == "newcomb.csv" {
            // The published interval is the textbook's.
            let textbook =
                Options { noise: bayeslet::precision::Noise::Independent, ..Options::default() };
            let mu = analyse(&sample, &textbook).mu.unwrap();
            assert_relative_eq!([mu.lower, mu.upper][..], [23.6, 28.8][..], epsilon = 0.06);
            assert!(analysis.flags[0].message.contains("(-44) and 1 more"));
        }
    }
}
