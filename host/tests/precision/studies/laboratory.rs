//! Published studies, against the answers of VCA, VFP, Minitab and the guidelines.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bayeslet::FlagKind;
use bayeslet::input::Table;
use bayeslet::precision::study::{self, Answer, Claims, Design, Error, Options, Study};
use bayeslet::precision::{self, Limit, Verdict};
use serde_json::Value;

use crate::common::public_data;

fn read(file: &str, design: Design<&str>, by: &[&str]) -> Option<Vec<Study>> {
    let table = Table::open(public_data(&format!("laboratory/{file}.csv"))?).unwrap();
    Some(super::read(&table, design, by))
}

/// The values of the first entry for `file` whose method mentions `how`.
fn known(file: &str, how: &str) -> Value {
    let index = std::fs::read(public_data("laboratory/index.json").unwrap()).unwrap();
    let index: Value = serde_json::from_slice(&index).unwrap();
    let mut entries = index[format!("{file}.csv")]["known"].as_array().unwrap().iter();
    entries.find(|entry| entry["how"].as_str().unwrap().contains(how)).unwrap()["values"].clone()
}

fn analyse(study: &Study) -> Answer {
    study::analyse(study, &Options::default()).unwrap()
}

fn with(model: precision::Options) -> Options {
    Options { model, ..Options::default() }
}

fn at_sites<'a>(site: &'a str, runs: &[&'a str]) -> Design<&'a str> {
    Design::Nested { site: Some(site), runs: runs.to_vec() }
}

#[test]
fn the_classical_table_is_that_of_vca() {
    let cases: [(_, _, &[&str]); 8] = [
        ("ep05_glucose", Design::runs(["day", "run"]), &[]),
        ("ep05_precperf1", Design::runs(["day", "run"]), &[]),
        ("ep05_ca19_9", at_sites("site", &["day"]), &["sample"]),
        ("ep05a3_multisite_sim1", Design::runs(["site", "day"]), &[]),
        ("ep15_ferritin", Design::runs(["run"]), &[]),
        ("michelson_morley", Design::runs(["experiment"]), &[]),
        ("astm_e691_glucose", at_sites("lab", &[]), &["material"]),
        ("rmstudy_metals", at_sites("lab", &[]), &["analyte"]),
    ];
    for (file, design, by) in cases {
        for study in read(file, design, by).unwrap_or_default() {
            let known = &known(file, "anovaVCA,")[if by.is_empty() { "all" } else { study.id() }];
            let (answer, mut path) = (analyse(&study), Vec::new());
            let (total, rest) = answer.variance_table.split_last().unwrap();
            let components =
                rest.iter().filter(|source| source.mean_square.is_some()).map(|source| {
                    path.push(&*source.name);
                    (
                        if source.lower.is_some() { source.name.clone() } else { path.join(":") },
                        source,
                    )
                });
            for (name, source) in components.chain([("total".into(), total)]) {
                let pointers = ["/sd", "/df", "/sd_ci95/0", "/sd_ci95/1"];
                let found = [Some(source.sd), Some(source.df), source.lower, source.upper];
                for (pointer, found) in pointers.into_iter().zip(found) {
                    let expected = known[&name].pointer(pointer).and_then(Value::as_f64);
                    assert_eq!(found.is_some(), expected.is_some(), "{file}: {name}{pointer}");
                    assert_relative_eq!(
                        found.unwrap_or(0.0),
                        expected.unwrap_or(0.0),
                        max_relative = 1e-6
                    );
                }
            }
        }
    }
}

#[test]
fn within_laboratory_precision_leaves_out_the_sites() {
    for study in read("ep05_ca19_9", at_sites("site", &["day"]), &["sample"]).unwrap_or_default() {
        let (known, answer) =
            (&known("ep05_ca19_9", "within-laboratory")[study.id()], analyse(&study));
        let within_lab = &answer.variance_table[3];
        assert_relative_eq!(within_lab.sd, known["sd"].as_f64().unwrap(), max_relative = 1e-6);
        assert_relative_eq!(within_lab.df, known["df"].as_f64().unwrap(), max_relative = 1e-6);
        assert_relative_eq!(
            answer.analysis.runs.unwrap().within_lab.median,
            within_lab.sd,
            max_relative = 0.04
        );
    }
}

#[test]
fn laboratories_get_their_limits_and_mandels_statistics() {
    let mut named = Vec::new();
    for study in read("astm_e691_glucose", at_sites("lab", &[]), &["material"]).unwrap_or_default()
    {
        let (known, answer) = (&known("astm_e691_glucose", "Mandel")[study.id()], analyse(&study));
        let limits = answer.sites.unwrap().limits.unwrap();
        assert_relative_eq!(
            limits.repeatability,
            known["r"].as_f64().unwrap(),
            max_relative = 1e-6
        );
        assert_relative_eq!(
            limits.reproducibility,
            known["R"].as_f64().unwrap(),
            max_relative = 1e-6
        );
        for lab in answer.levels {
            assert_abs_diff_eq!(lab.h, known["h"][&lab.id].as_f64().unwrap(), epsilon = 1e-3);
            assert_abs_diff_eq!(
                lab.k.unwrap(),
                known["k"][&lab.id].as_f64().unwrap(),
                epsilon = 1e-3
            );
            named.extend(
                (lab.mean_stands_out || lab.scatter_stands_out)
                    .then(|| format!("{} {}", study.id(), lab.id)),
            );
        }
    }
    let Some(metals) = read("rmstudy_metals", at_sites("lab", &[]), &["analyte"]) else { return };
    assert_eq!(named, ["C Lab4", "E Lab2"]);
    let arsenic = analyse(&metals[0]);
    let lab = arsenic.levels.iter().find(|lab| lab.id == "Lab9").unwrap();
    assert_abs_diff_eq!([lab.h, lab.k.unwrap()][..], [4.83, 4.675][..], epsilon = 5e-3);
    assert!(lab.mean_stands_out && lab.scatter_stands_out);
}

#[test]
fn the_gauge_of_the_aiag_manual() {
    let Some(studies) =
        read("gauge_aiag", Design::Gauge { part: "part", operator: "operator" }, &[])
    else {
        return;
    };
    let answer = analyse(&studies[0]);
    let classical = answer.gauge.unwrap().classical;
    assert_abs_diff_eq!(classical.percent_study, 27.86, epsilon = 0.005);
    assert_abs_diff_eq!(classical.interaction_p, 0.974, epsilon = 0.0005);
    assert_eq!(classical.distinct_categories, 4);
    let sds: Vec<f64> = answer.variance_table.iter().map(|source| source.sd).collect();
    assert_abs_diff_eq!(
        sds[..],
        [1.0423275, 0.22683752, 0.19993318, 0.22683752f64.hypot(0.19993318), 1.0852996][..],
        epsilon = 1e-6
    );
    assert_abs_diff_eq!(answer.variance_table[4].df, 10.381968, epsilon = 1e-6);
}

#[test]
fn limits_of_quantitation_lie_in_the_intervals_of_vfp() {
    for (file, label) in [("vfp_b2m_duplicates", "specimen"), ("vfp_realdata1_summary", "sample")] {
        let Some(studies) = read(file, Design::Specimens(vec![label]), &[]) else { return };
        let options = Options { quantitation_cv: Some(20.0), ..Options::default() };
        let found = study::analyse(&studies[0], &options).unwrap().quantitation_limit.unwrap();
        let known = known(file, "fit_vfp");
        let [level, lower, upper] = [&known["level_at_cv20"], &known["ci95"][0], &known["ci95"][1]]
            .map(|x| x.as_f64().unwrap());
        assert!(
            (lower..upper).contains(&found.median) && (found.lower..found.upper).contains(&level),
            "{found:?}"
        );
    }
}

#[test]
fn a_cv_that_only_the_pooled_samples_meet_fails() {
    let Some(studies) = read("ep05_ca19_9", Design::Specimens(vec!["sample", "site", "day"]), &[])
    else {
        return;
    };
    for log in [false, true] {
        let options =
            with(precision::Options { log, limit: Some(Limit::Cv(4.0)), ..Default::default() });
        let answer = study::analyse(&studies[0], &options).unwrap();
        assert_eq!(answer.analysis.assessment.unwrap().verdict, Verdict::Fail);
        assert!((answer.profile[0].cv.lower..answer.profile[0].cv.upper).contains(&6.0));
        assert!(answer.analysis.flags.iter().any(|flag| flag.kind == FlagKind::LevelDependence));
    }
}

#[test]
fn two_meters_compare_as_the_f_interval_says() {
    let Some(studies) = read("pefr", Design::Specimens(vec!["subject"]), &["meter"]) else {
        return;
    };
    let ratio =
        study::analyse_each(&studies, &Options::default(), &Claims::default()).ratios.remove(0);
    assert_eq!((&*ratio.of, &*ratio.to), ("Mini", "Wright"));
    let found = [ratio.sigma.lower, ratio.sigma.median, ratio.sigma.upper];
    assert_relative_eq!(found[..], [0.79558174, 1.3007945, 2.126829][..], max_relative = 2e-3);
}

#[test]
fn verification_limits_allow_for_several_samples() {
    let Some(studies) = read("ep15_ferritin", Design::runs(["run"]), &[]) else { return };
    let (limit, within_lab_limit) = (Some(Limit::Cv(2.0)), Some(Limit::Cv(3.4)));
    for (samples, expected) in [(1, [2.506409, 4.819842]), (3, [2.6721702, 5.3164797])] {
        let options = with(precision::Options { limit, within_lab_limit, ..Default::default() });
        let answer =
            study::analyse(&studies[0], &Options { samples: Some(samples), ..options }).unwrap();
        let anova = answer.analysis.runs.unwrap().anova.unwrap();
        let found = [anova.repeatability_verification_limit, anova.within_lab_verification_limit]
            .map(Option::unwrap);
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-6);
        assert_eq!((anova.within_lab_df, anova.within_lab_verified), (7.0, Some(true)));
    }
}

#[test]
fn forgotten_factors_are_named() {
    for (file, design, forgotten) in [
        ("ep05_precperf1", Design::runs(["run"]), "day"),
        ("ep05_precperf1", Design::runs(["day"]), "run"),
        ("ep05_ca19_9", Design::runs(["site", "day"]), "sample"),
        ("ep05_ca19_9", Design::Specimens(vec!["sample"]), "site"),
        ("gauge_aiag", Design::Specimens(vec!["part"]), "operator"),
        ("pefr", Design::Repeats, "subject"),
    ] {
        let Some(studies) = read(file, design, &[]) else { return };
        let error = study::analyse(&studies[0], &Options::default()).unwrap_err();
        assert!(
            matches!(&error, Error::Forgotten { name, .. } if name == forgotten),
            "{file}: {error}"
        );
    }
}
