//! What must not be linked. The benchmark checks each of its images in the same way.

use crate::session::application;
use bayeslet_tests::{Board, Fault, Image, build};

fn assert_free_of(image: &Image, faults: &[Fault]) {
    for &fault in faults {
        assert_eq!(image.evidence_of(fault), [""; 0], "{fault:?} on {:?}", image.board);
    }
}

/// Its logger and its formatting can panic; the next test shows that the core cannot.
#[test]
fn the_application_has_no_allocator_and_no_doubles() {
    for board in Board::ALL {
        assert_free_of(application(board), &[Fault::Allocator, Fault::DoublePrecision]);
    }
}

/// The library exports the core's paths with every argument unknown to the optimiser.
#[test]
fn the_c_library_cannot_panic_either() {
    for board in Board::ALL {
        let library = build::c_library(board).unwrap();
        assert!(library.size_of_symbols(|name| name == "bayeslet_readings_report") > 0);
        assert_free_of(&library, &Fault::ALL);
        for image in build::c(board, &["example", "interface-test"]).unwrap() {
            assert_free_of(&image, &Fault::ALL);
        }
    }
}
