//! The C interface, built with gcc and CMake.

use crate::session::{accepted, all_figures, assert_close};
use bayeslet_core::{precision, wire};
use bayeslet_tests::{Board, Emulator, build, in_checkout, script};

fn lines_from(board: Board, name: &str) -> Vec<String> {
    let outcome = Emulator::new(&build::c(board, &[name]).unwrap()[0]).run([]).unwrap();
    let text = String::from_utf8(outcome.uart).unwrap();
    assert_eq!(outcome.status, 0, "{name} on {board:?}:\n{text}");
    text.lines().map(String::from).collect()
}

#[test]
fn the_example_gives_the_rust_firmwares_answers() {
    let rust = accepted(Board::M4f, script::example(Board::M4f).unwrap()).log;
    for board in Board::ALL {
        let c = lines_from(board, "example");
        // The Rust firmware measures its bins from an origin, so the solver takes another path.
        for (label, tolerance) in [
            ("sigma:", 1e-5),
            ("mu:", 1e-5),
            ("next reading:", 1e-4),
            ("at", 2e-3),
            ("result", 2e-3),
        ] {
            let (rust, c) = (all_figures(&rust, label), all_figures(&c, label));
            assert!(!c.is_empty() && rust.len() == c.len(), "{label} {rust:?} {c:?}");
            for (rust, c) in rust.iter().zip(&c) {
                assert_close(rust, c, 1.5 * tolerance, label);
            }
        }
    }
}

#[test]
fn every_function_answers_and_refuses_as_documented() {
    let read = |path| std::fs::read_to_string(in_checkout(path)).unwrap();
    let (header, test) = (read("core/ffi/include/bayeslet.h"), read("tests/c/interface.c"));
    let names = header.split([' ', '*']).filter_map(|word| word.split_inclusive('(').next());
    for name in names.filter(|name| name.starts_with("bayeslet_") && name.ends_with('(')) {
        assert!(test.contains(name), "interface.c never calls {name})");
    }
    let messages = [
        "success",
        precision::Error::NotFinite.message(),
        wire::Error::Invalid.message(),
        "an unknown status",
    ];
    for board in Board::ALL {
        assert_eq!(lines_from(board, "interface-test"), messages);
    }
}
