//! Runs the example application, and reads its log.

use bayeslet_tests::{Board, Emulator, Image, Outcome, build, script};
use std::sync::OnceLock;

pub const POTASSIUM: &str = "4.0\n3.9\n4.0\n4.0\n4.7\n4.2\n";

pub fn application(board: Board) -> &'static Image {
    static IMAGES: [OnceLock<Image>; 3] = [const { OnceLock::new() }; 3];
    IMAGES[board as usize].get_or_init(|| build::application(board).unwrap())
}

pub fn run(board: Board, input: impl AsRef<[u8]>) -> Outcome {
    Emulator::new(application(board))
        .run([input.as_ref(), script::EXIT.as_bytes()].concat())
        .unwrap()
}

/// The same, for input that the firmware must accept.
pub fn accepted(board: Board, input: impl AsRef<[u8]>) -> Outcome {
    let outcome = run(board, input);
    assert_eq!(outcome.status, 0, "on {board:?}: {:#?}", outcome.log);
    outcome
}

/// The numbers after `label`, for each line that starts with it.
pub fn all_figures(log: &[impl AsRef<str>], label: &str) -> Vec<Vec<f64>> {
    let lines = log.iter().filter_map(|line| line.as_ref().trim().strip_prefix(label));
    lines
        .map(|line| line.split([' ', ',', ':']).filter_map(|word| word.parse().ok()).collect())
        .collect()
}

/// The numbers in the last such line.
pub fn figures(log: &[impl AsRef<str>], label: &str) -> Vec<f64> {
    let show = || log.iter().map(AsRef::as_ref).collect::<Vec<_>>();
    all_figures(log, label).pop().unwrap_or_else(|| panic!("no {label} in {:#?}", show()))
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(
        close && actual.len() >= expected.len(),
        "{what}: {actual:?} is not {expected:?} within {tolerance}"
    );
}
