//! `bayeslet deconvolve`.

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::common::public_data;
use crate::folder::{Folder, assert_says, flag_kinds, number};

const EFFECTS: &str = "deconvolve effects.csv --bins -2.05:4.95:70";

fn columns(csv: &str) -> (Vec<&str>, Vec<Vec<f64>>) {
    let mut lines = csv.lines();
    let header = lines.next().unwrap().split(',').collect();
    (
        header,
        lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect(),
    )
}

#[test]
fn the_npmle_gives_the_published_fit_and_shrinkage() {
    for (engine, gap, tolerance) in [("host", 1e-10, 1e-6), ("core", 1e-4, 0.05)] {
        let folder = Folder::new();
        let options = format!("--method npmle --engine {engine} --mass -0.55:0.45 --mass :1.25");
        let answer = folder.run(&format!("{EFFECTS} {options} --units u.csv --json")).json();
        assert_eq!(answer["method"], "npmle");
        assert!(number(&answer["kkt_gap"]) <= gap);
        assert_abs_diff_eq!(number(&answer["log_likelihood"]), -2786.89896835, epsilon = tolerance);
        assert_abs_diff_eq!(number(&answer["mass"][0]["mean"]), 0.602, epsilon = 2e-3);
        assert_abs_diff_eq!(number(&answer["mass"][1]["mean"]), 0.608, epsilon = 2e-3);

        let units = folder.read("u.csv");
        let (header, rows) = columns(&units);
        assert_eq!(
            header.join(" "),
            "estimate se truth mean sd lower upper lfsr rank rank_lower rank_upper"
        );
        let squares: f64 = rows.iter().map(|row| (row[3] - row[2]).powi(2)).sum();
        assert_abs_diff_eq!(squares / 1500.0, 0.527, epsilon = 2e-3);
    }
}

#[test]
fn a_posterior_has_its_bands_and_draws_and_is_the_same_on_any_threads() {
    let folder = Folder::new();
    let run = |options: &str| {
        let model = "--prior dirichlet:1 --mass -0.55:0.45 --chains 2 --json";
        folder.run(&format!("{EFFECTS} {model} {options}")).json()
    };
    let answer = run("--threads 1 --save-draws draws.csv");
    assert_eq!(answer["method"], "nuts");
    assert_abs_diff_eq!(number(&answer["mass"][0]["mean"]), 0.444, epsilon = 0.01);
    assert_abs_diff_eq!(number(&answer["prior_information_ratio"]), 1.98, epsilon = 0.05);
    for name in ["centers", "weights", "sd", "lower", "upper"] {
        assert_eq!(answer[name].as_array().unwrap().len(), 70);
    }
    assert!(number(&answer["diagnostics"]["max_rhat"]) <= 1.01);
    assert_eq!(run("--threads 3"), answer);
    assert_ne!(run("--seed 2"), answer);

    let draws = folder.read("draws.csv");
    let (header, rows) = columns(&draws);
    assert_eq!((&header[..3], header.len()), (&["chain", "draw", "bin_1"][..], 72));
    assert_eq!(rows.last().unwrap()[..2], [2.0, rows.len() as f64 / 2.0]);
    let mean = rows.iter().map(|row| row[22]).sum::<f64>() / rows.len() as f64;
    assert_abs_diff_eq!(mean, number(&answer["weights"][20]), epsilon = 1e-12);
}

#[test]
fn an_unconverged_fit_still_answers_and_exits_1() {
    let output = Folder::new().run(&format!("{EFFECTS} --method nuts --chains 1 --draws 4 --json"));
    assert_eq!(output.status, 1);
    assert!(flag_kinds(&serde_json::from_str(&output.stdout).unwrap()).contains(&"not-converged"));
}

#[test]
fn a_weighted_matrix_gives_the_closed_form() {
    let folder = Folder::new().with("m.csv", "1,0\n0,1\n").with("w.csv", "3\n1\n");
    let command = "deconvolve --likelihoods m.csv --weights w.csv";
    let npmle = folder.run(&format!("{command} --method npmle --json")).json();
    assert_abs_diff_eq!(number(&npmle["weights"][0]), 0.75, epsilon = 1e-9);
    // Beta(4, 2).
    let posterior = folder.run(&format!("{command} --json")).json();
    assert_abs_diff_eq!(number(&posterior["weights"][0]), 4.0 / 6.0, epsilon = 0.02);
    assert_says(&folder.run(&format!("{command} --method npmle")).words(), &["column 1", "75.0%"]);
    folder.with("w.csv", "1\n2\n3").run(command).assert_refused("w.csv: there are 3");
}

#[test]
fn the_published_matrices_are_read_as_they_are() {
    let Some(path) = public_data("mixsqp") else { return };
    let index: Value =
        serde_json::from_slice(&std::fs::read(path.join("index.json")).unwrap()).unwrap();
    for case in index["cases"].as_object().unwrap().values() {
        let (mut folder, mut command) =
            (Folder::new(), "deconvolve --method npmle --json".to_owned());
        for (key, option) in [("likelihood", "likelihoods"), ("weights", "weights")] {
            if let Some(name) = case[key].as_str() {
                folder = folder.with(name, std::fs::read(path.join(name)).unwrap());
                command += &format!(" --{option} {name}");
            }
        }
        let answer = folder.run(&command).json();
        assert_abs_diff_eq!(
            number(&answer["log_likelihood"]),
            number(&case["loglik"]),
            epsilon = 1e-5
        );
    }
}

#[test]
fn the_words_hold_in_any_unit() {
    let table = "estimate,se\n1e-200,1e-203\n3e-200,1e-203";
    let text = Folder::new().pipe(table, "deconvolve - --method npmle").words();
    assert_says(&text, &["average 2.0", "SD of 1.41e-200"]);
}

#[test]
fn units_from_standard_input_keep_every_row() {
    let folder = Folder::new();
    let table = "Gene;Effect;Error\n=A1;0,5;1\nb;NA;1\n007;-1,5;2\n";
    let options = "--estimate effect --se error --method npmle --units u.csv";
    assert_says(
        &folder.pipe(table, &format!("deconvolve - {options}")).words(),
        &["1 row was skipped"],
    );
    let units = folder.read("u.csv");
    let starts = ["Gene;Effect;Error;mean;", "'=A1;0,5;1;", "b;NA;1;;;;;", "007;-1,5;2;"];
    assert!(
        units.lines().count() == 4 && units.lines().zip(starts).all(|(l, s)| l.starts_with(s)),
        "{units}"
    );
}

#[test]
fn the_report_stays_small_however_many_units_there_are() {
    let folder = Folder::new();
    let effects = folder.read("effects.csv");
    let (header, rows) = effects.split_once('\n').unwrap();
    let folder = folder.with("effects.csv", format!("{header}\n{}", rows.repeat(40)));
    folder.run(&format!("{EFFECTS} --method npmle --report r.html")).words();
    let page = folder.read("r.html");
    assert!(page.len() < 500_000, "{}", page.len());
    assert_says(&page, &["60,000 units", "Shown: 3,000 units", "atoms of the NPMLE", "KKT gap"]);
}

/// Forty specimens at levels from 0 to 39, each read three times with a scatter of about 0.3.
fn triplicates() -> String {
    let reading = |at: u32| {
        format!("=s{},{:.3}\n", at / 3, f64::from(at / 3) + 0.42 * f64::from(at * at).sin())
    };
    "specimen,value\n".to_owned() + &(0..120).map(reading).collect::<String>()
}

#[test]
fn replicates_are_fitted_saved_and_scored_again() {
    let folder =
        Folder::new().with("old.csv", triplicates()).with("new.csv", "specimen,value\nx,20\n");
    let saves =
        ["json", "rs", "h", "bin"].map(|kind| format!("--save-population p.{kind}")).join(" ");
    let answer = folder
        .run(&format!(
            "deconvolve old.csv --unit specimen --units u.csv {saves} --report r.html --json"
        ))
        .json();
    assert_eq!(answer["units"], 40);
    assert_abs_diff_eq!(number(&answer["population"]["mean"]["median"]), 19.5, epsilon = 1.0);
    assert_abs_diff_eq!(number(&answer["population"]["sd"]["median"]), 11.7, epsilon = 1.0);
    assert_says(&folder.read("u.csv"), &["specimen,n,estimate,mean,", "'=s39,3,"]);
    assert_says(&folder.read("p.rs"), &["pub const POPULATION"]);
    assert_says(&folder.read("p.h"), &["BayesletPopulation POPULATION"]);

    // One reading shows no scatter, so its interval comes from the saved sigmas.
    let score = "deconvolve new.csv --unit specimen --population p.json";
    let answer = folder
        .run(&format!("{score} --above 20 --units u.csv --unit-draws 2 --report r.html --json"))
        .json();
    let units = folder.read("u.csv").replace("specimen", "id").replace("\nx", "\n0");
    let (header, rows) = columns(&units);
    let cell = |name: &str| rows[0][header.iter().position(|cell| *cell == name).unwrap()];
    assert_abs_diff_eq!(cell("upper") - cell("mean"), 1.96 * 0.3, epsilon = 0.25);
    assert_abs_diff_eq!(cell("p_above"), 0.5, epsilon = 0.05);
    assert_abs_diff_eq!(cell("draw_2"), 20.0, epsilon = 2.0);
    assert_eq!(cell("log_predictive_density"), number(&answer["log_predictive_density"]));
    assert_abs_diff_eq!(cell("log_predictive_density"), -40_f64.ln(), epsilon = 0.5);
    folder
        .run(&format!("{score} --log"))
        .assert_refused("the population is of estimates on the linear scale");
}

#[test]
fn each_way_to_give_the_errors_is_read() {
    let table = "estimate,se,v,df\n1,0.5,0.25,2\n3,2,4,2\n-1,1,1,2\n2,inf,inf,2\n0.5,1,1,2\n";
    let weights = |options: &str| {
        Folder::new().pipe(table, &format!("deconvolve - --method npmle --json {options}")).json()["weights"].clone()
    };
    assert_eq!(weights(""), weights("--df 2"));
    assert_eq!(weights("--df df"), weights("--variance v"));
    assert_ne!(weights(""), weights("--df inf"));
}

#[test]
fn the_atom_is_reported_and_can_be_left_out() {
    let run = |options: &str| {
        Folder::new().run(&format!("deconvolve effects.csv --chains 2 --json {options}")).json()
    };
    let answer = run("");
    assert!(
        number(&answer["null_share"]["lower"]) < 0.6
            && 0.6 < number(&answer["null_share"]["upper"])
    );
    let [edges, weights] = ["edges", "weights"].map(|name| answer[name].as_array().unwrap());
    assert_eq!(edges.len(), weights.len() + 1);
    assert_abs_diff_eq!(weights.iter().map(number).sum::<f64>(), 1.0, epsilon = 1e-9);
    assert!(run("--null none")["null_share"].is_null());
}

#[test]
fn counts_are_read_and_a_bad_one_is_named_by_its_line() {
    let (folder, table) = (Folder::new(), "k,n\n3,10\nNA,10\n0,0\n5,10\n4,10\n");
    for size in ["--trials", "--exposure"] {
        let answer = folder
            .pipe(table, &format!("deconvolve - --count k {size} n --report r.html --json"))
            .json();
        assert_abs_diff_eq!(number(&answer["population"]["next"]["median"]), 0.4, epsilon = 0.05);
    }
    folder
        .pipe(&format!("{table}11,10\n"), "deconvolve - --count k --trials n")
        .assert_refused("line 7: the count is greater");
}

#[test]
fn eight_schools_have_an_sd_below_the_raw_one() {
    let Some(path) = public_data("eight_schools.csv") else { return };
    let answer = Folder::new()
        .with("s.csv", std::fs::read(path).unwrap())
        .run("deconvolve s.csv --json")
        .json();
    // The normal hierarchical model with flat priors has a median of about 5, and a mean of about 8.
    assert_abs_diff_eq!(number(&answer["population"]["sd"]["median"]), 5.0, epsilon = 1.5);
    assert_abs_diff_eq!(number(&answer["population"]["mean"]["median"]), 8.0, epsilon = 1.0);
}
