//! The flags that need every reading, and the cross-check on real noise.

use bayeslet::precision::{self, Analysis, Options, Sample};
use bayeslet::{FlagKind, crosscheck};

use crate::{exact, normals};

/// A moving average of unit normals, or of their products, which have heavy tails.
fn noise(seed: u64, count: usize, length: usize, is_heavy: bool) -> Vec<f64> {
    let [shocks, sizes] = [seed, !seed].map(|seed| normals(seed, count + length - 1, 0.0, 1.0));
    let size = |at: usize| if is_heavy { (0.4 * sizes[at]).exp() } else { 1.0 };
    let mean = |from: usize| (from..from + length).map(|at| shocks[at] * size(at)).sum::<f64>();
    (0..count).map(|from| mean(from) / (length as f64).sqrt()).collect()
}

fn analyse(values: &[f64]) -> Analysis {
    precision::analyse(&Sample::repeats(&exact(values)), &Options::default()).unwrap()
}

fn percent(samples: u64, holds: impl Fn(u64) -> bool) -> f64 {
    100.0 * (0..samples).filter(|&seed| holds(seed)).count() as f64 / samples as f64
}

fn changes(samples: u64) {
    let is_flagged = |values: &[f64]| {
        analyse(values).flags.iter().any(|flag| flag.kind == FlagKind::NoiseChange)
    };
    for (count, length, is_heavy) in
        [(40, 1, false), (120, 1, false), (1000, 1, false), (120, 16, false), (120, 1, true)]
    {
        let rate = percent(samples, |seed| is_flagged(&noise(seed, count, length, is_heavy)));
        println!("{count} readings, means of {length}, heavy tails {is_heavy}: {rate:.1}% flagged");
        assert!(rate <= if is_heavy { 5.0 } else { 2.0 });
    }
    let wandering = percent(samples / 4, |seed| {
        let (white, slow) = (noise(seed, 1000, 1, false), noise(seed + 99_999, 1000, 100, false));
        is_flagged(
            &white.iter().zip(slow).map(|(white, slow)| white + 0.65 * slow).collect::<Vec<_>>(),
        )
    });
    println!("with a wander: {wandering:.1}% flagged");
    assert!(wandering <= 3.0);
    let found = percent(samples, |seed| {
        let mut values = noise(seed, 120, 1, false);
        values[90..].iter_mut().for_each(|value| *value *= 2.0);
        is_flagged(&values)
    });
    println!("the SD doubles for the last 30 of 120: {found:.1}% flagged");
    assert!(found >= 80.0);
}

#[test]
fn a_change_in_the_noise_is_found_and_seldom_invented() {
    changes(1000);
}

#[test]
#[ignore = "the long form"]
fn table_of_changes() {
    changes(10_000);
}

#[test]
fn every_glitch_is_listed_and_clean_readings_seldom_are() {
    for (count, glitches) in [(10, 2), (50, 5), (500, 100), (20_000, 50)] {
        let found = percent(40, |seed| {
            let mut values = noise(seed, count, 1, false);
            values[..glitches].fill(30.0);
            analyse(&values).outliers.iter().map(|outlier| outlier.index).eq(0..glitches)
        });
        assert!(found >= 90.0, "{glitches} in {count}: {found}");
    }
    for count in [4, 10, 50, 500] {
        let rate =
            percent(1000, |seed| !analyse(&noise(seed, count, 1, false)).outliers.is_empty());
        assert!(rate <= 4.0, "{count}: {rate}");
    }
}

fn cross_checks(seeds: u64) {
    for (count, length, is_heavy, resolution, log) in [
        (30, 1, true, None, false),
        (30, 16, false, None, false),
        (100, 3, false, Some(0.5), false),
        (100, 3, false, Some(0.5), true),
        (200, 8, false, Some(2.5), false),
        (300, 16, false, None, true),
    ] {
        for seed in 0..seeds {
            let step = resolution.unwrap_or(1e-9);
            let values: Vec<_> = noise(seed, count, length, is_heavy)
                .iter()
                .map(|x| ((20.0 + x) / step).round() * step)
                .collect();
            let options = Options { resolution, log, draws: Some(2000), ..Options::default() };
            let comparison =
                crosscheck::precision(&Sample::repeats(&exact(&values)), &options).unwrap();
            let faults: Vec<_> = comparison.checks.iter().filter(|check| !check.agrees()).collect();
            assert!(
                comparison.agree,
                "{count} means of {length}, {seed}: {faults:?} {:?}",
                comparison.flags
            );
        }
    }
}

#[test]
fn the_engines_agree_on_real_noise() {
    cross_checks(1);
}

#[test]
#[ignore = "the long form"]
fn the_engines_agree_on_many_samples() {
    cross_checks(20);
}
