//! The firmware gives the answers of the core on the host, and of an independent quadrature.

use crate::session::{POTASSIUM, accepted, all_figures, assert_close, figures};
use bayeslet::Summary;
use bayeslet::input::{Reading, Readings, Select, Table};
use bayeslet::precision::{self, Design, Limit, Options, Sample};
use bayeslet_tests::script::Groups;
use bayeslet_tests::{Board, Outcome, in_checkout, script};
use serde_json::Value;

/// Runs the readings on each board, and compares every figure and flag with the host's.
pub fn on_all_boards(sample: &Sample, priors: [&str; 2], mut options: Options) -> [Outcome; 3] {
    let [mu_prior, sigma_prior] = priors;
    for (text, prior) in
        [(mu_prior, &mut options.mu_prior), (sigma_prior, &mut options.sigma_prior)]
    {
        if text != "default" {
            *prior = text.parse().unwrap();
        }
    }
    let host = precision::analyse(sample, &options).unwrap();

    let mut input = format!("mu-prior {mu_prior}\nsigma-prior {sigma_prior}\n");
    input.extend(options.limit.map(|limit| match limit {
        Limit::Sd(sd) => format!("limit {sd}\n"),
        Limit::Cv(percent) => format!("limit-cv {percent}\n"),
    }));
    let groups = match sample.design {
        Design::Specimens(groups) => Groups::Specimens(groups),
        Design::Runs(groups) => Groups::Runs(groups),
        _ => Groups::None,
    };
    input += &script::precision(sample.readings, groups, options.log, options.resolution);
    Board::ALL.map(|board| {
        let outcome = accepted(board, &input);
        let (log, what) = (&outcome.log, format!("{board:?} on {input}"));
        let same = |label: &str, summary: Option<Summary>| match summary {
            None => assert!(all_figures(log, label).is_empty(), "{label} {what}"),
            Some(Summary { median, lower, upper, .. }) => {
                assert_close(
                    &figures(log, label),
                    &[median, lower, upper],
                    3e-4 * (upper - lower),
                    &what,
                );
            }
        };
        same("sigma:", Some(host.sigma));
        same("mu:", host.mu);
        same("CV in percent:", host.cv);
        same("next reading:", host.next);
        same("between-run SD:", host.runs.as_ref().map(|runs| runs.between_run));
        same("within-lab SD:", host.runs.as_ref().map(|runs| runs.within_lab));
        if let Some(range) = host.tolerance_range {
            let tolerance = 1e-3 * (range.upper - range.lower);
            assert_close(
                &figures(log, "95% of future"),
                &[range.lower, range.upper],
                tolerance,
                &what,
            );
        }
        if let Some(assessment) = host.assessment {
            let verdict = format!("verdict: {:?};", assessment.verdict).to_lowercase();
            assert_close(&figures(log, &verdict)[1..], &[assessment.p_within_limit], 1e-3, &what);
        }
        for kind in
            ["outlier", "drift", "correlated", "constant", "coarse-resolution", "prior-conflict"]
        {
            let on_host = host.flags.iter().any(|flag| serde_json::json!(flag.kind) == kind);
            let on_device = !all_figures(log, &format!("warning: {kind}:")).is_empty();
            assert_eq!(on_device, on_host, "{kind} for {what}");
        }
        outcome
    })
}

pub fn exact(values: impl IntoIterator<Item = f64>) -> Vec<Reading> {
    values.into_iter().map(Reading::Value).collect()
}

pub const DEFAULT: [&str; 2] = ["default"; 2];

#[test]
fn the_reference_cases() {
    let text = std::fs::read_to_string(in_checkout("tests/reference/precision.json")).unwrap();
    for case in serde_json::from_str::<Vec<Value>>(&text).unwrap() {
        let readings = exact(case["readings"].as_array().unwrap().iter().filter_map(Value::as_f64));
        let given = &case["options"];
        let priors =
            ["mu_prior", "sigma_prior"].map(|name| given[name].as_str().unwrap_or("default"));
        let options = Options {
            log: given["log"] == true,
            resolution: given["resolution"].as_f64(),
            limit: given["limit"].as_f64().map(Limit::Sd),
            ..Options::default()
        };
        let expected = ["median", "lower", "upper"]
            .map(|end| case["expected"]["sigma"][end].as_f64().unwrap().ln());
        for outcome in on_all_boards(&Sample::repeats(&readings), priors, options) {
            let logs: Vec<_> = figures(&outcome.log, "sigma:").into_iter().map(f64::ln).collect();
            assert_close(
                &logs,
                &expected,
                0.005 * (expected[2] - expected[1]),
                &case["name"].to_string(),
            );
        }
    }
}

#[test]
fn censored_readings_on_both_scales() {
    let mut readings = exact([12.1, 16.9, 21.6, 7.7, 53.6, 9.5]);
    readings.extend([Reading::Below(5.0), Reading::Below(2.0), Reading::Above(100.0)]);
    for (log, resolution) in [(false, None), (true, None), (true, Some(0.1))] {
        let options =
            Options { log, resolution, limit: Some(Limit::Sd(1.0)), ..Options::default() };
        on_all_boards(&Sample::repeats(&readings), DEFAULT, options);
    }
}

#[test]
fn specimens_and_unbalanced_runs() {
    let readings =
        exact([4.25, 3.91, 4.14, 3.87, 4.11, 4.25, 3.88, 4.16, 4.06, 4.15, 4.09, 4.12, 4.21]);
    let groups = [0, 1, 0, 1, 2, 0, 1, 2, 3, 3, 3, 2, 0];
    for (design, log) in [(Design::Specimens(&groups), true), (Design::Runs(&groups), false)] {
        let options = Options { log, limit: Some(Limit::Cv(2.0)), ..Options::default() };
        on_all_boards(&Sample { readings: &readings, design }, DEFAULT, options);
    }
}

#[test]
pub fn exact_readings_take_any_prior_on_mu() {
    let readings = exact([4.0, 3.9, 4.0, 4.0, 4.7, 4.2]);
    on_all_boards(&Sample::repeats(&readings), ["gamma:50,0.09", "default"], Options::default());
}

#[test]
fn runs_whose_means_drift_are_flagged() {
    let table = Table::open(&in_checkout("tests/reference/drifting-runs.csv")).unwrap();
    let select = Select { groups: vec!["run".into()], ..Select::default() };
    let Readings { values, groups, .. } = table.readings(&select).unwrap();
    let sample = Sample { readings: &values, design: Design::Runs(&groups.unwrap().of_row) };
    for outcome in on_all_boards(&sample, DEFAULT, Options::default()) {
        assert!(
            outcome.log.iter().any(|line| line.starts_with("warning: drift")),
            "{:#?}",
            outcome.log
        );
    }
}

#[test]
fn an_outlier_and_a_drift_are_flagged() {
    let wobble = |i: u8| (f64::from(i) * 2.4).sin();
    let outlier = exact((0..20).map(|i| if i == 7 { 30.0 } else { 10.0 + wobble(i) }));
    let drift = exact((0..20).map(|i| 10.0 + 0.5 * f64::from(i) + wobble(i)));
    for (readings, warning) in [(outlier, "warning: outlier: 30 "), (drift, "warning: drift")] {
        for outcome in on_all_boards(&Sample::repeats(&readings), DEFAULT, Options::default()) {
            assert!(outcome.log.iter().any(|line| line.starts_with(warning)), "{:#?}", outcome.log);
        }
    }
}

/// Three readings a step apart have the middle one as their mean, and the step as their SD.
#[test]
fn long_numbers_keep_their_digits() {
    for (readings, step) in [
        (["10000000.1", "10000000.2", "10000000.3"], 0.1),
        (["107.8681568", "107.8681569", "1.07868157e2"], 1e-7),
        (["-2000000003", "-2000000002", "-2000000001"], 1.0),
        (["4.0001e-12", "4.0002e-12", "0.0000000000040003"], 1e-16),
        (["1.00001E14", "100002000000000", "+1.00003e+14"], 1e9),
    ] {
        for board in Board::ALL {
            let log = accepted(board, readings.join("\n") + "\nreport").log;
            // The median of a chi-square with two degrees of freedom is 2 ln 2.
            let sigma = step / std::f64::consts::LN_2.sqrt();
            assert_close(&figures(&log, "sigma:"), &[sigma], 2e-3 * sigma, readings[0]);
            assert_close(
                &figures(&log, "mu:"),
                &[readings[1].parse().unwrap()],
                1e-3 * step,
                readings[0],
            );
        }
    }
}

#[test]
fn sigma_is_reported_as_readings_arrive() {
    let log = accepted(Board::M4f, POTASSIUM.repeat(4)).log;
    let counts: Vec<_> = all_figures(&log, "after").iter().map(|line| line[0] as u32).collect();
    assert_eq!(counts, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20]);
    assert_close(&figures(&log, "after 6 readings"), &[0.31557], 1e-3, "the chi-square median");
}

/// These paths take the most stack, and an overflow stops the emulator.
#[test]
fn every_model_fits_the_smallest_board_with_priors_and_a_limit() {
    let settings = "mu-prior normal:4.45,0.6\nsigma-prior half-normal:1\nlimit-cv 10";
    for start in ["new", "new step 0.1\n<3.8", "new log step 0.1\n>5", "new runs\n4\n4.3\nnext"] {
        let log =
            accepted(Board::M0, format!("{settings}\n{start}\n{POTASSIUM}report\nsend\nsave")).log;
        assert!(log.iter().any(|line| line.contains("verdict")), "{log:#?}");
    }
}
