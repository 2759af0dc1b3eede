//! Bad input is named, changes nothing, and sets the exit status.

use crate::session::{POTASSIUM, accepted, figures, run};
use bayeslet_tests::Board;

#[test]
fn each_bad_line_gets_its_cause_and_leaves_the_state_alone() {
    let long = "1".repeat(200);
    let lines: &[(&[u8], &str)] = &[
        (b"4.O", "4.O: expected a number"),
        (b"4,1", "expected a number"),
        (b"4.0 4.1", "expected a number"),
        (b"-", "expected a number"),
        (b"<", "expected a number"),
        (b"NaN", "neither a reading nor a command"),
        (b"1e39", "out of the range"),
        (b"1e-60", "out of the range"),
        (b"next", "needs `new specimens` or `new runs`"),
        (b"new step 0", "above zero"),
        (b"new sideways", "`new` takes"),
        (b"sigma-prior gamma:2", "a prior is"),
        (b"sigma-prior gamma:-2,1", "above zero"),
        (b"limit -1", "above zero"),
        (b"id 1.5", "whole number"),
        (b"unit 1 1", "starts with `bins"),
        (b"bins 1 0 10", "increasing edges"),
        (b"bins 0 1 5000", "no room"),
        (long.as_bytes(), "longer than"),
        (b"\xff\xfe", "not text"),
        (b"\0noise\0", "frame: "),
    ];
    let mut input = POTASSIUM.as_bytes().to_vec();
    lines.iter().for_each(|(line, _)| input.extend([line, &b"\n"[..]].concat()));
    input.extend(b"report");
    for board in Board::ALL {
        let outcome = run(board, &input);
        assert_eq!(outcome.status, 2);
        let (errors, rest): (Vec<_>, Vec<_>) =
            outcome.log.into_iter().partition(|line| line.starts_with("error: "));
        assert_eq!(errors.len(), lines.len(), "{errors:#?}");
        for (error, (_, cause)) in errors.iter().zip(lines) {
            assert!(error.contains(cause), "{error} should say {cause}");
        }
        assert_eq!(rest, accepted(board, format!("{POTASSIUM}report")).log);
    }
}

#[test]
fn data_that_cannot_answer_say_why() {
    for (input, cause) in [
        ("report", "too few readings"),
        ("4.0\n4.00\n40e-1\nreport", "identical"),
        ("<1\n<1\n<2\nreport", "censored"),
        ("new log\n-1", "above zero"),
        ("new runs\n<1", "no censored readings"),
        ("new runs\n1\n2\nreport", "too few runs"),
        ("bins 0 1 10\ndeconvolve", "no units"),
        ("bins 0 1 10\nunit 1 1\nshrink 1 1", "needs `deconvolve`"),
    ] {
        let outcome = run(Board::M0, input);
        assert_eq!(outcome.status, 2, "{input}");
        assert!(outcome.log.last().unwrap().contains(cause), "{:#?}", outcome.log);
    }
}

#[test]
fn line_ends_padding_and_comments_do_not_matter() {
    let typed =
        accepted(Board::M4f, " 4.0\r\n3.9 # again\r4.\n\n\t4.00\r\n.47e1\n+4.2\nreport\r\n");
    assert_eq!(typed.log, accepted(Board::M4f, format!("{POTASSIUM}report")).log);
}

#[test]
fn a_report_counts_the_specimen_under_way() {
    let log = accepted(Board::M4f, "new specimens\n1\n2\nnext\n5\n7\nreport\n6\nnext\nreport").log;
    let first = log.iter().position(|line| line.starts_with("Precision")).unwrap();
    assert_eq!(figures(&log[..=first], "Precision"), [4.0]);
    assert_eq!(figures(&log, "Precision"), [5.0]);
}
