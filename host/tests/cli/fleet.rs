//! `bayeslet fleet`.

use approx::assert_relative_eq;
use bayeslet_core::precision::Readings;
use bayeslet_core::wire::Sender;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::folder::{Folder, assert_says, number};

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
