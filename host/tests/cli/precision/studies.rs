//! `bayeslet precision` on studies: the names in JSON, the layouts, batches and the report.

use approx::assert_relative_eq;
use serde_json::Value;

use crate::folder::{Folder, assert_says, flag_kinds, number};

/// Scatter with no pattern that a factor could follow.
fn noise(at: usize) -> f64 {
    ((at * at * 7919 + at * 31) % 1009) as f64 / 1009.0 - 0.5
}

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |table, at| table + &row(at) + "\n")
}

/// Two analytes, at three sites, on four days, in triplicate.
pub fn panel() -> String {
    table("analyte,site,day,rep,value", 72, |at| {
        let (analyte, scale) = [("Na", 1.0), ("K", 3.0)][at / 36];
        let value = 100.0 + scale * (4.0 * noise(at / 12) + 3.0 * noise(100 + at / 3) + noise(at));
        format!("{analyte},S{},{},{},{value:.3}", at / 12 % 3, at / 3 % 4 + 1, at % 3 + 1)
    })
}

pub fn gauge() -> String {
    table("part,operator,value", 36, |at| {
        format!(
            "{},{},{:.3}",
            at / 6,
            ["A", "B", "C"][at / 2 % 3],
            (at / 6) as f64 * 3.0 + noise(at)
        )
    })
}

pub fn levels() -> String {
    table("specimen,value", 96, |at| {
        let level = 2f64.powi(at as i32 / 12);
        format!("s{},{:.4}", at / 12, level + (0.1 * level).hypot(1.0) * noise(at))
    })
}

fn names<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn groups_components_and_totals_have_their_names() {
    let answer = Folder::new()
        .pipe(&panel(), "precision - --by analyte --site site --run day --json")
        .json();
    assert_eq!(names(&answer["groups"], "id"), ["Na", "K"]);
    assert_eq!(
        (&answer["ratios"][0]["of"], &answer["ratios"][0]["to"]),
        (&"K".into(), &"Na".into())
    );
    let ratio = &answer["ratios"][0]["sigma"];
    assert!((number(&ratio["lower"])..number(&ratio["upper"])).contains(&3.0), "{ratio}");
    let sodium = &answer["groups"][0];
    assert_eq!(names(&sodium["components"], "name"), ["site", "day", "repeatability"]);
    let shares = sodium["components"].as_array().unwrap().iter().map(|one| number(&one["share"]));
    assert_relative_eq!(shares.sum::<f64>(), 1.0, epsilon = 1e-12);
    let sds =
        ["sigma", "within_lab", "reproducibility"].map(|name| number(&sodium[name]["median"]));
    assert!(sds.is_sorted() && sodium["n"] == 36, "{sodium}");
}

#[test]
fn a_gauge_and_a_profile_have_their_names() {
    let folder = Folder::new();
    let gauge = &folder
        .pipe(&gauge(), "precision - --part part --operator operator --tolerance 12 --json")
        .json()["gauge"];
    assert_relative_eq!(
        number(&gauge["percent_tolerance"]["upper"]),
        50.0 * number(&gauge["sd"]["upper"]),
        max_relative = 1e-12
    );
    let percent = number(&gauge["classical"]["percent_study"]);
    assert!(
        (number(&gauge["percent_study"]["lower"])..number(&gauge["percent_study"]["upper"]))
            .contains(&percent)
    );
    assert!(number(&gauge["classical"]["distinct_categories"]) > 10.0);

    // The noise is uniform, so the CV is √((0.01 + 1 / level²) / 12): 10% at the level 3.015.
    let answer = folder
        .pipe(&levels(), "precision - --specimen specimen --quantitation-cv 10 --json")
        .json();
    let limit = &answer["quantitation_limit"];
    assert!((number(&limit["lower"])..number(&limit["upper"])).contains(&3.015), "{limit}");
    let [low, high] = [0, 7].map(|at| &answer["profile"][at]);
    assert!(
        number(&low["cv"]["lower"]) > number(&high["cv"]["upper"])
            && number(&high["level"]) > 100.0
    );
    assert!(number(&low["sigma"]["upper"]) < number(&high["sigma"]["lower"]));
}

#[test]
fn every_layout_gives_the_long_tables_answer() {
    let value = |run: usize, rep: usize| {
        (1400.0 + 40.0 * noise(50 + run) + 30.0 * noise(4 * run + rep)).round()
    };
    let cells = |count: usize, cell: &dyn Fn(usize) -> f64| {
        (0..count).map(|at| cell(at).to_string()).collect::<Vec<_>>().join(",")
    };
    let summary = |run: usize| {
        let mean = (0..4).map(|rep| value(run, rep)).sum::<f64>() / 4.0;
        let squares: f64 = (0..4).map(|rep| (value(run, rep) - mean).powi(2)).sum();
        format!("{run},4,{mean},{}", (squares / 3.0).sqrt())
    };
    let answer = |table: &str, options: &str| {
        let answer = Folder::new().pipe(table, &format!("precision - --json {options}")).json();
        [&answer["n"], &answer["sigma"]["upper"], &answer["within_lab"]["median"]].map(number)
    };
    let long = answer(
        &table("run,value", 12, |at| format!("{},{}", at / 4, value(at / 4, at % 4))),
        "--run run",
    );
    let side_by_side = |header| table(header, 4, |rep| cells(3, &|run| value(run, rep)));
    for (table, options) in [
        (side_by_side("Run 1,Run 2,Run 3"), ""),
        (side_by_side("Run_1,Run_2,Run_3"), "--run run"),
        (side_by_side("Mon,Tue,Wed"), "--stack Mon,Tue,Wed --run column"),
        (
            table("day,rep1,rep2,rep3,rep4", 3, |run| {
                format!("{run},{}", cells(4, &|rep| value(run, rep)))
            }),
            "--run day",
        ),
        (table("a,b,c,d", 3, |run| cells(4, &|rep| value(run, rep))), "--stack a,b,c,d --run row"),
        (table("run,n,mean,SD", 3, summary), "--run run"),
    ] {
        assert_relative_eq!(answer(&table, options)[..], long[..], max_relative = 1e-4);
    }
}

#[test]
fn columns_side_by_side_are_all_read_and_in_one_unit() {
    let run = |table| Folder::new().pipe(table, "precision - --json");
    let answer = run("Run 1,Run 2,Run 3\n140,138,143.5\n139,141,144\n141,,142\n").json();
    assert_eq!((&answer["n"], &answer["skipped"]), (&8.into(), &1.into()));
    run("rep1 (mV),rep2 (V)\n999.4,1.0007\n999.8,1.0001\n").assert_refused("\"mV\" and in \"V\"");
}

#[test]
fn several_columns_get_a_claim_each_and_one_failure_loses_no_other() {
    let channels = table("ax,ay,az", 40, |at| {
        format!(
            "{},{},1.5",
            noise(at),
            if at == 3 { "NA".into() } else { noise(at + 40).to_string() }
        )
    });
    let folder = Folder::new()
        .with("claims.csv", "channel,limit\nax,0.1\nay,1\n")
        .with("typo.csv", "channel,limit\naw,1\n");
    let run = |options: &str| {
        folder.pipe(&channels, &format!("precision - --column ax,ay --column az {options}"))
    };
    let output = run("--claims claims.csv --json");
    let answer: Value = serde_json::from_str(&output.stdout).unwrap();
    let [ax, ay, az] = [0, 1, 2].map(|at| &answer["groups"][at]);
    assert_eq!((output.status, flag_kinds(&answer)), (1, vec!["group-failed"]));
    assert!(ax["verdict"] == "fail" && ax["n"] == 40 && ay["verdict"] == "pass" && ay["n"] == 39);
    assert!(az["id"] == "az" && az["error"].as_str().unwrap().contains("identical"));
    assert!(
        run("--claims claims.csv")
            .stdout
            .starts_with("FAIL for 1 of 3 groups: ax. NO ANSWER for 1 of 3 groups: az.")
    );
    run("--claims typo.csv").assert_refused("typo.csv: line 2 has claims for \"aw\"");
}

#[test]
fn a_forgotten_factor_is_refused_with_the_option_that_uses_it() {
    let run = |options: &str| {
        Folder::new().pipe(&panel(), &format!("precision - --by analyte {options}"))
    };
    run("--site site").assert_refused("Use --run day ");
    run("--run day").assert_refused("Use --run site,day ");
    assert!(flag_kinds(&run("--run day --pool --json").json()["groups"][0]).contains(&"pooled"));
}

#[test]
fn the_report_leads_with_the_worst_verdict_and_can_be_filed() {
    let values: Vec<String> =
        (0..240).map(|at| format!("{:.4}", 50.0 + 5.0 * noise(500 + at / 4) + noise(at))).collect();
    let folder = Folder::new()
        .with("runs.csv", table("run,value", 240, |at| format!("{},{}", at / 4, values[at])));
    let options =
        "--run run --limit 1 --within-lab-limit 0.5 --note operator=<AB> --report page.html";
    let words = folder.run(&format!("precision runs.csv {options}")).words();
    assert!(words.starts_with("FAIL: the within-lab SD"), "{words}");
    assert_says(
        &words,
        &[
            "PASS: the repeatability",
            "repeatability claim is verified",
            "within-lab claim is NOT verified",
            "df of the UVL",
        ],
    );
    let page = folder.read("page.html");
    assert_says(
        &page,
        &[
            "<dt>operator</dt><dd>&lt;AB&gt;</dd>",
            "answer\">\n<p>FAIL",
            "The readings, by run",
            "runs.csv --run run",
        ],
    );
    assert!(values.iter().all(|value| page.contains(value)));
}
