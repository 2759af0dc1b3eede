//! `./dev demo FILE` takes files as people have them.

use crate::session::{assert_close, figures};
use std::process::{Command, Output};

fn demo(file: &str, options: &[&str]) -> Output {
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, file).unwrap();
    Command::new(env!("CARGO_BIN_EXE_demo")).arg(path.path()).args(options).output().unwrap()
}

fn sigma(output: &Output) -> Vec<f64> {
    assert!(output.status.success(), "{output:?}");
    figures(&String::from_utf8_lossy(&output.stdout).lines().collect::<Vec<_>>(), "sigma:")
}

#[test]
fn a_list_and_a_spreadsheet_give_the_chi_square_interval() {
    let sheet = "\u{feff}Potassium\r\n\r\nTube;K\r\nA;4,0\r\nB;3,9\r\nC;4,0\r\nD;NA\r\nE;4,0\r\nF;4,7\r\nG;4,2\r\n";
    for file in ["4.0 3.9 4.0 4.0 4.7 4.2", sheet] {
        assert_close(&sigma(&demo(file, &[])), &[0.315_569, 0.183_760, 0.722_037], 2e-3, file);
    }
}

#[test]
fn specimens_may_be_interleaved() {
    let file = "tube,k\na,4.0\nb,4.0\nc,4.7\na,3.9\nb,4.0\nc,4.2\n";
    assert_close(&sigma(&demo(file, &["--specimen", "tube"])), &[0.234_405], 1e-3, file);
}

#[test]
fn bad_input_exits_with_two_whichever_side_finds_it() {
    for (file, cause) in [("4.0\n4.O\n4.1\n", "line 2"), ("4.0\n4.0\n", "identical")] {
        let output = demo(file, &[]);
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap().contains(cause)
        );
    }
}

#[test]
fn a_prior_may_be_spelled_as_for_the_host() {
    let readings = "4.0 3.9 4.0 4.0 4.7 4.2";
    let options = ["--mu-prior", "Normal: 4.45, 0.6", "--sigma-prior", "gamma:2,0.5"];
    let quadrature = [0.364_936, 0.202_463, 0.838_527];
    assert_close(&sigma(&demo(readings, &options)), &quadrature, 3e-3, "with both priors");
}

#[test]
fn slow_noise_widens_the_interval_unless_it_is_called_independent() {
    let wave: String = (0..200).map(|i| format!("{:.4}\n", (f64::from(i) * 0.1).sin())).collect();
    let [auto, independent] = ["auto", "independent"].map(|model| {
        let sigma = sigma(&demo(&wave, &["--noise", model]));
        (sigma[2] / sigma[1]).ln()
    });
    // The chi-square's quantiles at 199 degrees of freedom are 161.8 and 239.96.
    assert_close(&[independent], &[0.5 * (239.96_f64 / 161.8).ln()], 2e-3, "the textbook width");
    assert!(auto > 2.0 * independent, "{auto} beside {independent}");
}
