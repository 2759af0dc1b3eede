//! Real noise on the command line: `precision`'s model of it, `stability`, `selftest` and `monitor`.

use approx::assert_relative_eq;
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use crate::common::public_data;
use crate::folder::{Folder, assert_says, flag_kinds, number};

/// An AR(1) about 100, with this coefficient and an SD that may change with the reading's place.
pub fn lagged(count: usize, phi: f64, sd: impl Fn(usize) -> f64) -> Vec<f64> {
    let shocks = StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(7));
    let scores = shocks.scan(0.0, |last, shock: f64| {
        *last = phi * *last + (1.0 - phi * phi).sqrt() * shock;
        Some(*last)
    });
    (0..count).zip(scores).map(|(at, score)| 100.0 + sd(at) * score).collect()
}

/// A file whose first reading is on line 3.
pub fn log(values: &[f64]) -> String {
    values
        .iter()
        .fold("Bench log\nvalue (mV)\n".into(), |text, value| text + &format!("{value:.4}\n"))
}

fn with(values: &[f64]) -> Folder {
    Folder::new().with("log.csv", log(values))
}

#[test]
fn a_filter_is_allowed_for_and_named() {
    let folder = with(&lagged(1000, 0.9, |_| 1.0));
    let [auto, textbook, nuts] = ["", "--noise independent", "--engine nuts"]
        .map(|option| folder.run(&format!("precision log.csv --json {option}")).json());
    // The mean of an AR(1) is as good as that of n (1 − φ) / (1 + φ) independent readings. One
    // series tells that only to within a factor of 3; the core's tests hold the median closely.
    assert!((52.6 / number(&auto["effective_n"])).ln().abs() < 3_f64.ln(), "{auto}");
    assert_eq!((flag_kinds(&auto), flag_kinds(&textbook)), (vec!["correlated"], vec!["drift"]));
    assert_eq!(
        (&auto["classical"], &textbook["effective_n"]),
        (&textbook["classical"], &json!(1000.0))
    );
    let reach = |answer: &serde_json::Value| {
        number(&answer["mu"]["upper"]) - number(&answer["mu"]["median"])
    };
    assert_relative_eq!(
        reach(&textbook),
        1.9623 * number(&auto["classical"]["sd"]) / 1000_f64.sqrt(),
        max_relative = 2e-3
    );
    assert!(reach(&auto) > 3.5 * reach(&textbook));
    assert_relative_eq!(reach(&nuts), reach(&auto), max_relative = 0.04);
    assert_says(
        &folder.run("precision log.csv").words(),
        &["These 1,000 readings are worth about", "filter"],
    );
}

#[test]
fn a_sorted_file_counts_as_independent() {
    let mut values = lagged(50, 0.0, |_| 1.0);
    let textbook = with(&values).run("precision log.csv --json --noise independent").json();
    values.sort_by(|a, b| b.total_cmp(a));
    let sorted = with(&values).run("precision log.csv --json").json();
    assert_eq!(flag_kinds(&sorted), ["sorted"]);
    assert_relative_eq!(
        number(&sorted["sigma"]["upper"]),
        number(&textbook["sigma"]["upper"]),
        max_relative = 1e-5
    );
    with(&values).run("stability log.csv").assert_refused("sorted");
}

#[test]
fn outliers_are_listed_by_line_beside_the_answer_without_them() {
    let mut values = lagged(50, 0.0, |_| 1.0);
    let clean: Vec<f64> = values.iter().copied().skip(5).collect();
    values[..5].copy_from_slice(&[4095.0, 0.0, 4095.0, 4095.0, 120.0]);
    values.rotate_right(10);
    let answer = with(&values).run("precision log.csv --json").json();
    let lines: Vec<_> =
        answer["outliers"].as_array().unwrap().iter().map(|one| number(&one["line"])).collect();
    assert_eq!(
        (lines, &answer["outliers"][1]),
        (vec![13.0, 14.0, 15.0, 16.0, 17.0], &json!({"line": 14, "value": 0.0}))
    );
    assert_eq!((&answer["n"], &answer["without_outliers"]["n"]), (&json!(50), &json!(45)));
    let mean = clean.iter().sum::<f64>() / 45.0;
    assert_relative_eq!(number(&answer["without_outliers"]["mu"]["median"]), mean, epsilon = 1e-3);
    assert!(
        number(&answer["without_outliers"]["sigma"]["upper"]) < 1.5
            && number(&answer["sigma"]["lower"]) > 100.0
    );
    assert_says(
        &with(&values).run("precision log.csv").words(),
        &["5 outliers", "other 45 readings", "line 17"],
    );

    let answer = Folder::new().run("precision k.txt --json --resolution 0.1").json();
    assert_eq!((&answer["outliers"], &answer["without_outliers"]), (&json!([]), &json!(null)));
}

#[test]
fn a_change_in_the_noise_and_a_dead_input_are_flagged() {
    let answer = with(&lagged(300, 0.0, |at| if at < 200 { 1.0 } else { 3.0 }))
        .run("precision log.csv --json")
        .json();
    assert!(flag_kinds(&answer).contains(&"noise-change"));
    let (reading, line) =
        (number(&answer["noise_change"]["reading"]), number(&answer["noise_change"]["line"]));
    assert!((195.0..210.0).contains(&reading) && line == reading + 2.0, "{answer}");
    let dead = with(&[512.0; 40]).run("precision log.csv --json --resolution 1 --limit 4").json();
    assert_eq!(flag_kinds(&dead), ["constant"]);
}

#[test]
fn no_engine_passes_on_a_prior_that_the_readings_contradict() {
    let folder = with(&lagged(15, 0.0, |_| 40.0));
    for engine in ["", "--engine nuts", "--mu-grid 40:160:61 --sigma-grid 1:90:90"] {
        let command =
            format!("precision log.csv --json --sigma-prior gamma:2,0.5 --limit 30 {engine}");
        let answer = folder.run(&command).json();
        assert!(
            number(&answer["sigma"]["upper"]) < 30.0 && answer["verdict"] == "fail",
            "{answer}"
        );
    }
}

#[test]
fn stability_gives_the_allan_deviations_and_the_bits() {
    let values = lagged(1000, 0.0, |_| 4.0);
    let folder = with(&values);
    let answer = folder.run("stability log.csv --rate 50 --full-scale 65536 --json").json();
    let means: Vec<f64> =
        values.chunks_exact(8).map(|eight| eight.iter().sum::<f64>() / 8.0).collect();
    let squares: f64 = means.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let eight = &answer["averages"][3];
    assert_eq!((&eight["readings"], &eight["seconds"]), (&json!(8), &json!(0.16)));
    assert_relative_eq!(
        number(&eight["classical"]),
        (squares / 2.0 / 124.0).sqrt(),
        max_relative = 1e-4
    );
    assert!(
        (number(&eight["allan"]["lower"])..number(&eight["allan"]["upper"]))
            .contains(&2_f64.sqrt())
    );
    assert_relative_eq!(number(&answer["effective_bits"]), 14.0, epsilon = 0.1);
    assert_relative_eq!(number(&answer["noise_free_bits"]), 14.0 - 6.6_f64.log2(), epsilon = 0.1);
    assert!(number(&answer["best_readings"]) >= 32.0);
    assert_says(&folder.run("stability log.csv").words(), &["It is best to average", "mV"]);
    with(&[5.0; 9]).run("stability log.csv").assert_refused("identical");
}

/// allantools 2024.6 gives these, as `adev` of frequency data.
#[test]
fn the_counter_log_matches_allantools() {
    let Some(path) = public_data("sensors/tic_53230a.csv") else { return };
    let answer = Folder::new().run(&format!("stability {} --json", path.display())).json();
    for (octave, expected) in [(0, 10.009560), (4, 2.564878), (8, 1.524680), (12, 5.141754)] {
        assert_relative_eq!(
            number(&answer["averages"][octave]["classical"]),
            expected,
            max_relative = 1e-5
        );
    }
}

#[test]
fn a_self_test_stops_at_its_first_verdict() {
    let quiet = lagged(500, 0.0, |_| 1.0);
    for (values, options, verdict, reason) in [
        (&quiet[..], "--limit 2", "pass", "within the limit"),
        (&quiet, "--limit 0.5", "fail", "over the limit"),
        (&quiet[..9], "--limit 1", "undecided", "more readings"),
        (&quiet, "--limit 1 --most-readings 30", "fail", "too near"),
        (&quiet, "--limit 9 --floor 3", "fail", "floor"),
        (&quiet, "--limit 9 --rails -5:101", "fail", "rail"),
        (&[512.0; 99], "--limit 2 --resolution 1", "fail", "stuck"),
    ] {
        let answer = with(values).run(&format!("selftest log.csv --json {options}")).json();
        assert!(
            answer["verdict"] == verdict && answer["reason"].as_str().unwrap().contains(reason),
            "{options}: {answer}"
        );
        assert!(number(&answer["n"]) <= 80.0, "{options}: {answer}");
    }
    assert_says(&with(&quiet).run("selftest log.csv --limit 2").words(), &["PASS after", "2 mV"]);
    with(&quiet).run("selftest log.csv --limit 2 --floor 3").assert_refused("floor");
}

#[test]
fn a_monitor_lists_each_alarm_once() {
    let sd = |at| match at {
        5000..5500 => 2.0,
        7000.. => 0.0,
        _ => 0.7,
    };
    let folder = with(&lagged(7500, 0.0, sd));
    let answer = folder.run("monitor log.csv --limit 1 --json").json();
    let [noisy, stuck] = &answer["alarms"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert!(noisy["kind"] == "noisy" && (5001.0..5060.0).contains(&number(&noisy["reading"])));
    assert!((5500.0..5800.0).contains(&number(&noisy["until"])));
    assert_eq!(stuck, &json!({"kind": "stuck", "reading": 7016, "line": 7018, "until": null}));
    assert_says(&folder.run("monitor log.csv --limit 1").words(), &["2 alarms in 7,500 readings"]);
}
