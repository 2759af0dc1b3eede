//! `bayeslet crosscheck`.

use crate::folder::{Folder, assert_says, number};

#[test]
fn the_core_agrees_with_the_host_within_each_tolerance() {
    let folder = Folder::new();
    for command in [
        "crosscheck precision k.txt --mu-prior normal:4.45,0.6 --sigma-prior gamma:2,0.5",
        "crosscheck deconvolve effects.csv --bins -2.05:4.95:70 --method npmle",
    ] {
        let answer = folder.run(&format!("{command} --json")).json();
        let checks = answer["checks"].as_array().unwrap();
        assert!(answer["agree"] == true && !checks.is_empty());
        for check in checks {
            let difference = number(&check["core"]) - number(&check["host"]);
            assert!(difference.abs() <= number(&check["tolerance"]), "{check}");
        }
        assert_says(&folder.run(command).words(), &["AGREE:", "difference tolerance"]);
    }
}

#[test]
fn a_grid_too_coarse_for_the_answer_fails_and_exits_1() {
    let output = Folder::new().run("crosscheck precision k.txt --mu-grid 0:9:4 --sigma-grid 1:5:3");
    assert!(output.status == 1 && output.stdout.starts_with("DISAGREE"), "{output:?}");
}
