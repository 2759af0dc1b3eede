//! The benchmark and the checks on images see what is known to be there.

use bayeslet_tests::bench::{Baseline, Kind, Measurement};
use bayeslet_tests::{Board, Fault};

#[test]
fn the_docs_give_the_figures_of_the_baseline() {
    assert_eq!(
        Baseline::read().unwrap().stale_lines().unwrap(),
        [""; 0],
        "docs/figures.md should say"
    );
}

#[test]
fn a_known_loop_and_a_known_array_are_measured_as_such() {
    for board in Board::ALL {
        let images = Kind::Rust.build(board, &["control"]).unwrap();
        let [control, empty] = [0, 1].map(|i| Measurement::of("", &images[i]).unwrap());
        let row = control.beyond(&empty);
        assert!((200_000..200_020).contains(&row.instructions), "{row:?}");
        assert!((1024..1024 + 48).contains(&row.ram_bytes), "{row:?}");
    }
}

#[test]
fn planted_faults_are_found_and_a_clean_image_passes() {
    for board in Board::ALL {
        let images = Kind::Rust.build(board, &["control"]).unwrap();
        for fault in Fault::ALL {
            assert!(!images[0].evidence_of(fault).is_empty(), "{fault:?} on {board:?}");
            assert_eq!(images[1].evidence_of(fault), [""; 0], "on {board:?}");
        }
    }
}
