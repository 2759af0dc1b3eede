//! `bayeslet precision`.

pub mod studies;

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::common::{public_data, reference};
use crate::folder::{Folder, POTASSIUM, assert_says, flag_kinds, number};

const PRIORS: &str = "--mu-prior normal:4.45,0.6 --sigma-prior gamma:2,0.5";

#[test]
fn the_reference_cases_come_out_under_the_documented_names() {
    let cases = std::fs::read_to_string(reference("precision.json")).unwrap();
    for case in serde_json::from_str::<Vec<Value>>(&cases).unwrap() {
        let mut arguments = "precision - --json".to_owned();
        for (name, value) in case["options"].as_object().unwrap() {
            let value =
                if value == true { String::new() } else { value.to_string().replace('"', "") };
            arguments += &format!(" --{} {value}", name.replace('_', "-"));
        }
        let lines = case["readings"].as_array().unwrap().iter().map(|value| format!("{value}\n"));
        let answer = Folder::new().pipe(&lines.collect::<String>(), &arguments).json();
        let expected = &case["expected"];
        assert_eq!(answer["n"], expected["n"]);
        for name in ["mu", "sigma", "next"].into_iter().filter(|name| !expected[name].is_null()) {
            let width = number(&expected[name]["upper"]) - number(&expected[name]["lower"]);
            for end in ["lower", "median", "upper"] {
                let error = number(&answer[name][end]) - number(&expected[name][end]);
                assert!(error.abs() < 0.01 * width, "{}: {name} {end}", case["name"]);
            }
        }
        if let Some(within) = expected["p_within_limit"].as_f64() {
            assert_abs_diff_eq!(number(&answer["p_within_limit"]), within, epsilon = 0.005);
        }
    }
}

#[test]
fn an_explicit_grid_gives_the_published_mean() {
    let grid = "--mu-grid 2:7:51 --sigma-grid 0.01:5:101";
    let answer = Folder::new().run(&format!("precision k.txt --json {PRIORS} {grid}")).json();
    assert_abs_diff_eq!(number(&answer["sigma"]["mean"]), 0.404409, epsilon = 1e-5);
}

#[test]
fn the_answer_comes_first_in_words() {
    // The chi-square and t intervals, and the tolerance factor 4.422 for six readings.
    let text = Folder::new().pipe(&format!("K (mmol/L): {POTASSIUM}"), "precision -").words();
    assert!(text.starts_with("Repeat readings scatter by about 0.32 mmol/L"), "{text}");
    assert_says(&text, &["6 readings", "between 0.18 and 0.72", "between 3.32 and 4.95", "95/95"]);
}

#[test]
fn a_limit_gets_a_verdict() {
    for (limit, verdict, words) in [
        ("--limit 1", "pass", "PASS: the SD is within the limit of 1,"),
        ("--limit 0,1", "fail", "FAIL: the SD is over the limit of 0.1,"),
        ("--limit 0.4", "undecided", "more readings would give an even chance"),
        ("--log --limit 1", "pass", "PASS: the SD of the natural logarithm is within"),
        ("--limit-cv 30%", "pass", "PASS: the CV is within the limit of 30%"),
    ] {
        let run = |form| Folder::new().run(&format!("precision k.txt {limit} {form}"));
        assert_eq!(run("--json").json()["verdict"], verdict);
        assert_says(&run("").words(), &[words]);
    }
}

#[test]
fn the_level_sets_the_interval() {
    // s √(5 / χ²) at the 95% and 5% points, 11.0705 and 1.14548.
    let sigma = &Folder::new().run("precision k.txt --json --level 90%").json()["sigma"];
    assert_abs_diff_eq!(number(&sigma["lower"]), 0.19785, epsilon = 1e-3);
    assert_abs_diff_eq!(number(&sigma["upper"]), 0.61506, epsilon = 2e-3);
}

#[test]
fn identical_readings_ask_for_the_step_and_then_give_a_bound() {
    let run =
        |options| Folder::new().pipe("4.0 4.0 4.0 4.0 4.0 4.0", &format!("precision - {options}"));
    run("").assert_refused("--resolution");
    assert_says(&run("--resolution 0.1").words(), &["too little for the display", "is below 0.0"]);
}

#[test]
fn skipped_cells_are_counted() {
    let run = |form| Folder::new().pipe("id,K\nA,4.0\nB,NA\nC,\nD,3.9\nE,4.3", form);
    let answer = run("precision - --json").json();
    assert_eq!((&answer["n"], &answer["skipped"]), (&3.into(), &2.into()));
    assert_eq!(flag_kinds(&answer), ["skipped-cells"]);
    assert_says(&run("precision -").words(), &["2 rows were skipped"]);
}

#[test]
fn bad_readings_are_refused_with_their_place_and_a_remedy() {
    let run = |input, options| Folder::new().pipe(input, &format!("precision - {options}"));
    run("K\n4.0\n4.O", "").assert_refused("standard input: line 3, column 1");
    run("4.0\n0\n3.9", "--log").assert_refused("line 2, column 1: \"0\" is not above zero");
    run("Na,K\n140,4.0\n141,3.9", "").assert_refused("--column");
    run("value\n1,234\n1,250", "").assert_refused("--decimal");
    run("4.0", "").assert_refused("too few readings");
    let answer = run("value\n1,234\n1,250", "--decimal point --json").json();
    assert_abs_diff_eq!(number(&answer["mu"]["median"]), 1242.0, epsilon = 0.1);
}

#[test]
fn runs_show_the_published_classical_figures() {
    let Some(path) = public_data("clsi_ep15_ferritin.csv") else { return };
    let table = std::fs::read_to_string(path).unwrap();
    let text = Folder::new().pipe(&table, "precision - --run run --limit 0.43").words();
    assert_says(&text, &["25 readings in 5 runs", "1.778", "2.387", "0.5389", "no certification"]);
}

#[test]
fn specimens_give_the_published_interval() {
    let Some(path) = public_data("clsi_ep05_glucose.csv") else { return };
    let table = std::fs::read_to_string(path).unwrap();
    let answer = Folder::new().pipe(&table, "precision - --specimen day,run --json").json();
    assert_abs_diff_eq!(number(&answer["sigma"]["lower"]), 2.3076, epsilon = 0.005);
    assert_abs_diff_eq!(number(&answer["sigma"]["upper"]), 3.5963, epsilon = 0.005);
}

#[test]
fn the_report_has_every_figure_and_its_record() {
    let folder = Folder::new();
    folder.run(&format!("precision k.txt {PRIORS} --limit 0.3 --report k.html")).words();
    let page = folder.read("k.html");
    assert_eq!(page.matches("<svg ").count(), 5);
    let record = ["k.txt", "normal:4.45,0.6", "gamma:2,0.5", "4.0, 3.9, 4.0, 4.0, 4.7, 4.2"];
    assert_says(&page, &record);
    assert_says(&page, &["</i>prior", "</i>limit", env!("CARGO_PKG_VERSION")]);
}
