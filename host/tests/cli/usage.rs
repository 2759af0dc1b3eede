//! Options: their values, their conflicts and their help.

use bayeslet::input::{Level, Positive, Span};
use bayeslet::mixture::Bins;
use bayeslet::precision::{Axis, Prior};

use crate::folder::{Folder, assert_says};

#[test]
fn values_are_read_as_people_write_them() {
    assert_eq!("0,05".parse(), Ok(Positive(0.05)));
    assert_eq!("90%".parse(), Ok(Level(0.9)));
    assert_eq!("-inf:\u{2212}0.5".parse(), Ok(Span { low: f64::NEG_INFINITY, high: -0.5 }));
    assert_eq!("-1:1:3".parse(), Ok(Axis { low: -1.0, high: 1.0, points: 3 }));
    assert_eq!("Normal: -4, 0.5".parse(), Ok(Prior::Normal { mean: -4.0, sd: 0.5 }));
    for text in ["-1:1:2", "-1,0,1"] {
        assert_eq!(text.parse::<Bins>().unwrap().edges(), [-1.0, 0.0, 1.0]);
    }
    for text in ["default", "gamma:2,0.5", "lognormal:0.3,1", "half-normal:2"] {
        assert_eq!(text.parse::<Prior>().unwrap().to_string(), text);
    }
}

#[test]
fn bad_values_and_conflicts_are_refused_with_the_cause() {
    let folder = Folder::new();
    for (options, words) in [
        ("--level 95", "between 0 and 1"),
        ("--limit -1", "not above zero"),
        ("--limit nan", "not a number"),
        ("--limit 1,250", "two ways"),
        ("--limit 1 --limit-cv 5", "cannot be used with"),
        ("--run a --specimen b", "cannot be used with"),
        ("--sigma-prior gamma:2", "gamma:SHAPE,SCALE"),
        ("--sigma-prior cauchy:1", "or the path of a table"),
        ("--sigma-prior effects.csv", "effects.csv: "),
        ("--mu-prior normal:4,-1", "not above zero"),
        ("--mu-grid -2:7:51", "--sigma-grid"),
        ("--mu-grid 2:7:99999999 --sigma-grid 1:2:3", "points"),
        ("--mu-grid 2:7:5 --sigma-grid 1:2:3 --engine nuts", "nuts has no grid"),
        ("--threads 0", "--threads"),
    ] {
        folder.run(&format!("precision k.txt {options}")).assert_refused(words);
    }
    for (options, words) in [
        ("--bins 1:0:5", "LO below HI"),
        ("--bins 0:1:99999999999", "from 1 to"),
        ("--mass 1", "LO:HI"),
        ("--draws 99999999999", "draws"),
        ("--engine core --method nuts", "only npmle"),
        ("--method npmle --save-draws d.csv", "needs a posterior"),
        ("--method npmle --prior gp", "needs a posterior"),
        ("--likelihoods k.txt", "cannot be used with"),
        ("--weights k.txt", "--weights"),
        ("--se error", "the columns are \"estimate\", \"se\", \"truth\""),
        ("--se estimate", "two purposes"),
    ] {
        folder.run(&format!("deconvolve effects.csv {options}")).assert_refused(words);
    }
    folder.run("precision absent.csv").assert_refused("absent.csv: ");
    folder.run("precision 4.0,3.9").assert_refused("pipe them in");
    folder.run("deconvolve --likelihoods - --weights -").assert_refused("only one input");
}

#[test]
fn each_command_has_an_example_in_its_help() {
    for command in ["precision", "deconvolve", "fleet", "crosscheck", "crosscheck precision"] {
        let help = Folder::new().run(&format!("{command} --help"));
        assert_eq!(help.status, 0);
        assert_says(
            help.stdout.split("Examples:").nth(1).unwrap(),
            &[&format!("bayeslet {command} ")],
        );
    }
}
