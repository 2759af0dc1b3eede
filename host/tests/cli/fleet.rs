//! `bayeslet fleet`.

use approx::assert_relative_eq;
use bayeslet_core::precision::{Fault, Outcome, Readings};
use bayeslet_core::wire::{Health, Sender};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::folder::{Folder, assert_says, flag_kinds, number};

/// Five readings from each of 60 devices with sigma 0.1, but 2 for device 7.
fn devices() -> Vec<[f32; 5]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let sigmas = (0..60).map(|id| if id == 7 { 2.0 } else { 0.1 });
    sigmas
        .map(|sigma| [(); 5].map(|()| 4.0 + sigma * rng.sample::<f32, _>(StandardNormal)))
        .collect()
}

/// The devices' readings, with `prefix` before each ID.
pub fn table(prefix: &str) -> String {
    let rows = devices()
        .into_iter()
        .enumerate()
        .flat_map(|(id, readings)| readings.map(|reading| format!("{prefix}{id},{reading}\n")));
    format!("Device,K\n{}", rows.collect::<String>())
}

#[test]
fn frames_carry_their_worth_their_verdict_and_their_flags() {
    let (mut frames, mut rows) = (Vec::new(), "device,value\n".to_owned());
    let values = crate::noise::lagged(12 * 200, 0.9, |_| 1.0);
    for (id, own) in (0..).zip(values.chunks(200)) {
        let mut summary = Readings::new();
        own.iter().for_each(|&value| summary.push(value as f32).unwrap());
        rows.extend(own.iter().map(|value| format!("{id},{value}\n")));
        let health = Health::UNKNOWN
            .with_outcome(Outcome::Pass)
            .with_alarm((id == 3).then_some(Fault::Stuck));
        Sender::new(id, 0).send_with(&summary, None, health, |byte| frames.push(byte)).unwrap();
    }
    let folder = Folder::new().with("frames.bin", frames).with("rows.csv", rows);
    let [sent, read] =
        ["frames.bin", "rows.csv"].map(|name| folder.run(&format!("fleet {name} --json")).json());
    let devices = sent["devices"].as_array().unwrap();
    // Their SDs differ by far more than those of 200 independent readings would, yet every sigma is 1.
    assert!(devices.iter().all(|one| number(&one["sigma"]["lower"]) < 1.0 && number(&one["sigma"]["upper"]) > 1.0));
    let median = |answer: &Value| number(&answer["devices"][5]["sigma"]["median"]);
    assert_relative_eq!(median(&sent), median(&read), max_relative = 0.01);
    assert_eq!((&devices[2]["verdict"], &devices[3]["verdict"]), (&"pass".into(), &"fail".into()));
    assert!(
        devices[3]["flags"] == Value::from(["stuck"])
            && flag_kinds(&sent).contains(&"device-fault")
    );
    assert_says(&folder.run("fleet frames.bin").words(), &["FAIL, stuck"]);
}

#[test]
fn readings_spreads_and_frames_give_one_answer() {
    let (mut spreads, mut frames) = ("device,n,sd\n".to_owned(), b"booting\n".to_vec());
    for (id, readings) in (0..).zip(devices()) {
        let mean = readings.iter().sum::<f32>() / 5.0;
        let sd = (readings.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / 4.0).sqrt();
        spreads += &format!("{id},5,{sd}\n");
        let mut summary = Readings::new();
        readings.into_iter().for_each(|reading| summary.push(reading).unwrap());
        Sender::new(id, 0).send(&summary, None, |byte| frames.push(byte)).unwrap();
    }
    let folder = Folder::new().with("a", table("")).with("b", spreads).with("c", frames);
    for name in ["a", "b", "c"] {
        let answer = folder.run(&format!("fleet {name} --limit 0.3 --json")).json();
        let devices = answer["devices"].as_array().unwrap();
        assert_eq!(
            (devices.len(), &devices[7]["id"], &devices[7]["n"]),
            (60, &"7".into(), &5.into())
        );
        assert_eq!(answer["over_limit"], Value::from(["7"]));
        assert_relative_eq!(number(&answer["population"]["median"]), 0.1, max_relative = 0.15);
    }
}

#[test]
fn the_prior_is_written_in_each_form_and_narrows_a_new_device() {
    let folder = Folder::new().with("fleet.csv", table("")).with("new.txt", "4.0 4.1 3.9 4.05");
    let priors = "--prior-out p.json --prior-out p.rs --prior-out p.H";
    let text = folder.run(&format!("fleet fleet.csv --limit 0.3 {priors}")).words();
    assert!(text.starts_with("1 of 60 devices is probably over the limit"), "{text}");
    assert_says(&folder.read("p.rs"), &["pub const SIGMA_PRIOR"]);
    assert_says(&folder.read("p.H"), &["static const float"]);

    let upper = |prior| {
        number(&folder.run(&format!("precision new.txt --json {prior}")).json()["sigma"]["upper"])
    };
    assert!(upper("--sigma-prior p.json") < 0.6 * upper(""));
    folder.run("precision new.txt --log --sigma-prior p.json").assert_refused("other scale");
    folder
        .run("precision new.txt --sigma-prior p.json --report p.json")
        .assert_refused("overwrite");
}

#[test]
fn a_small_fleet_gives_no_prior() {
    let folder = Folder::new().with("few.csv", "n,sd\n4,0.1\n4,0.2");
    folder.run("fleet few.csv --prior-out p.json --report r.html").assert_refused("too small");
    assert!(!folder.path("p.json").exists() && !folder.path("r.html").exists());
    assert_says(&folder.run("fleet few.csv").words(), &["Check (small-fleet)"]);
}

#[test]
fn a_name_stays_text_on_the_page_and_in_the_terminal() {
    let folder = Folder::new().with("fleet.csv", table("<script>\u{1b}[2J"));
    let text = folder.run("fleet fleet.csv --limit 0.3 --report r.html").stdout;
    assert!(text.contains("<script>") && !text.contains('\u{1b}'), "{text:?}");
    let page = folder.read("r.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn specimens_keep_their_own_means() {
    // Each pair differs by 0.2, which is an SD of 0.2 / sqrt(2).
    let pair =
        |id: usize, level: usize| format!("{id},S{level},{level}.1\n{id},S{level},{level}.3\n");
    let rows: String = (0..12).flat_map(|id| [4, 9, 20].map(|level| pair(id, level))).collect();
    let folder = Folder::new().with("fleet.csv", format!("device,sample,K\n{rows}"));
    let answer = folder.run("fleet fleet.csv --specimen sample --json").json();
    assert_eq!(answer["devices"][11]["n"], 6);
    assert_relative_eq!(number(&answer["devices"][11]["sd"]), 0.02_f64.sqrt(), max_relative = 1e-9);
    folder.run("fleet fleet.csv").assert_refused("--specimen sample");
    assert!(number(&folder.run("fleet fleet.csv --pool --json").json()["devices"][0]["sd"]) > 7.0);
}

#[test]
fn a_device_keeps_its_name_or_its_number_after_a_skipped_row() {
    let folder = Folder::new()
        .with("named", "meter,n,sd\nP,10,0.1\nQ,1,NA\nR,10,0.9\nS,10,0.1")
        .with("bare", "n,sd\n10,0.1\n1,NA\n10,0.9\n10,0.1");
    for (file, id) in [("named", "R"), ("bare", "3")] {
        assert_eq!(
            folder.run(&format!("fleet {file} --limit 0.3 --json")).json()["over_limit"][0],
            id
        );
    }
}

/// Frames of device 7, each as its series, its sequence number, its count and its mean.
fn frames(sent: &[(u32, u32, u32, f32)]) -> Vec<u8> {
    let mut line = Vec::new();
    for &(series, sequence, n, mean) in sent {
        let readings = Readings::from_summary(n, mean, 0.3).unwrap();
        Sender { device: 7, series, sequence }
            .send(&readings, None, |byte| line.push(byte))
            .unwrap();
    }
    line
}

#[test]
fn devices_that_share_an_id_are_flagged() {
    let in_turn: Vec<_> = (0..6).map(|at| (at % 2, at / 2, 4 + at / 2, 4.0)).collect();
    let restored = [(0, 0, 2, 4.0), (0, 1, 4, 4.0), (0, 2, 6, 4.0), (0, 2, 5, 4.1), (1, 0, 3, 4.0)];
    let folder = Folder::new()
        .with("same", include_bytes!("inputs/same-id.bin"))
        .with("in-turn", frames(&in_turn))
        .with("restored", frames(&restored));
    for (file, is_shared) in [("same", true), ("in-turn", true), ("restored", false)] {
        let answer = folder.run(&format!("fleet {file} --json")).json();
        assert_eq!(flag_kinds(&answer).contains(&"shared-id"), is_shared, "{file}");
    }
}

#[test]
fn frames_are_recomputed() {
    let folder = Folder::new().with("line", frames(&[(0, 0, 6, 4.0), (1, 0, 1, 4.0)]));
    let answer = folder.run("recompute line --device 7 --report r.html --json").json();
    // The median of chi-square with 5 degrees of freedom is 4.3515.
    let median = number(&answer["series"][0]["analysis"]["sigma"]["median"]);
    assert_relative_eq!(median, 0.3 * (5.0 / 4.3515_f64).sqrt(), max_relative = 0.03);
    assert!(answer["series"][1]["error"].is_string());
    assert_says(&folder.run("recompute line").words(), &["Device 7, series 1: "]);
    folder.run("recompute line --device 8").assert_refused("no frame comes from device 8");
    folder.run("recompute k.txt").assert_refused("no capture");
}
