//! The runner passes on the exit status, and never waits for ever.

use crate::session::{POTASSIUM, application, assert_close, figures};
use bayeslet_tests::{Board, Emulator, in_checkout};
use std::process::Command;
use std::time::Duration;

#[test]
fn firmware_that_never_exits_is_stopped() {
    let emulator = Emulator::new(application(Board::M4f)).time_limit(Duration::from_millis(300));
    assert!(emulator.run(POTASSIUM).unwrap_err().to_string().contains("did not exit"));
}

#[test]
fn cargo_run_boots_the_example_and_passes_on_the_status() {
    let cargo_run = |arguments: &[&std::ffi::OsStr]| {
        let mut cargo = Command::new("cargo");
        cargo.current_dir(in_checkout("firmware-example")).args(["run", "--quiet", "--"]);
        cargo.args(arguments).output().unwrap()
    };
    let example = cargo_run(&[]);
    assert!(example.status.success(), "{example:?}");
    let log = String::from_utf8(example.stdout).unwrap();
    let sigma = figures(&log.lines().collect::<Vec<_>>(), "sigma:");
    assert_close(&sigma, &[0.364_936, 0.202_463, 0.838_527], 3e-3, "the quadrature");

    let folder = tempfile::tempdir().unwrap();
    let [input, capture] = ["input", "capture"].map(|name| folder.path().join(name));
    std::fs::write(&input, "1\n2\nsend\n4.O").unwrap();
    let refused = cargo_run(&[input.as_ref(), "--capture".as_ref(), capture.as_ref()]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(bayeslet::fleet::Capture::is_in(&std::fs::read(capture).unwrap()));
}
