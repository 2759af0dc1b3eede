//! The figures for fleets, by simulation: `cargo run --release -p bayeslet --example fleet_study`.
//!
//! Name `targets`, `shapes` or `times` to print only that table.

#[path = "../tests/fleet/simulation.rs"]
mod simulation;

use std::time::Instant;

use bayeslet::fleet::{Device, Options, Scale};
use bayeslet_core::precision::Prior;
use simulation::{Random, Score, TYPICAL, Trials, analyse, mean, share};

fn main() {
    let wanted = std::env::args().nth(1);
    for (name, table) in [("targets", targets as fn()), ("shapes", shapes), ("times", times)] {
        if wanted.as_ref().is_none_or(|wanted| wanted == name) {
            table();
        }
    }
}

/// 400 devices with 4 readings each, and new devices under the prior that they give.
fn targets() {
    let mut columns = Vec::new();
    for seed in 1..=20 {
        let mut random = Random::new(seed);
        let sigmas = random.sigmas(400);
        let analysis = analyse(random.devices(&sigmas, 4), &Options::default());
        let score = Score::of(&analysis, &sigmas);
        let prior = analysis.prior().unwrap().prior(Scale::Linear).unwrap();
        let four = Trials::new(&mut random, prior, 1.0, 4);
        let eight = Trials::new(&mut random, Prior::Reference, 1.0, 8);
        let broken = Trials::new(&mut random, prior, 30.0, 12);
        columns.push([
            ("Squared error of ln sigma, raw over shrunk", score.raw_error / score.shrunk_error),
            ("Coverage of the devices' intervals", score.coverage),
            ("4 readings under the prior: width, in typical sigmas", four.width()),
            ("8 readings without it: width", eight.width()),
            ("4 readings under the prior: upper end over lower", four.ratio()),
            ("8 readings without it: upper end over lower", eight.ratio()),
            ("4 readings under the prior: coverage", four.coverage()),
            ("30x worse, 12 readings: interval wholly above 5x", broken.above(5.0)),
            ("30x worse, 12 readings: coverage", broken.coverage()),
            ("Converged", f64::from(analysis.converged)),
        ]);
    }
    println!("| Over 20 fleets | Mean | Least | Most |\n|---|---|---|---|");
    for (row, (name, _)) in columns[0].iter().enumerate() {
        let values = || columns.iter().map(|column| column[row].1);
        let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max));
        println!("| {name} | {:.3} | {least:.3} | {most:.3} |", mean(values()));
    }
    println!();
}

/// How the sigmas and the readings of a fleet come about.
type Shape = fn(&mut Random, usize) -> (f64, Device);

fn with_readings(random: &mut Random, id: usize, sigma: f64, n: u64) -> (f64, Device) {
    (sigma, random.device(id, sigma, n))
}

fn sound(random: &mut Random, id: usize, n: u64) -> (f64, Device) {
    let sigma = random.sigma();
    with_readings(random, id, sigma, n)
}

/// From 2 to 10,000 readings, evenly in the logarithm.
fn uneven(random: &mut Random, id: usize) -> (f64, Device) {
    let n = (2.0 * 5000_f64.powf(random.uniform())) as u64;
    sound(random, id, n)
}

fn rounded(random: &mut Random, id: usize, n: u64, steps: f64) -> (f64, Device) {
    let sigma = random.sigma();
    (sigma, random.rounding_device(id, sigma, n, steps * TYPICAL))
}

fn fleet(seed: u64, count: usize, shape: Shape) -> (Vec<f64>, Vec<Device>) {
    let mut random = Random::new(seed);
    (0..count).map(|id| shape(&mut random, id)).unzip()
}

fn shapes() {
    let shapes: [(&str, usize, Shape); 14] = [
        ("4 readings", 1, |random, id| sound(random, id, 4)),
        ("4 readings", 3, |random, id| sound(random, id, 4)),
        ("4 readings", 10, |random, id| sound(random, id, 4)),
        ("4 readings", 30, |random, id| sound(random, id, 4)),
        ("2 readings", 400, |random, id| sound(random, id, 2)),
        ("1,000,000 readings", 400, |random, id| sound(random, id, 1_000_000)),
        ("2 to 10,000 readings", 400, uneven),
        ("4 readings, all sigmas equal", 400, |random, id| with_readings(random, id, TYPICAL, 4)),
        ("4 readings, sigmas over 6 decades", 400, |random, id| {
            let sigma = 1e6_f64.powf(random.uniform());
            with_readings(random, id, sigma, 4)
        }),
        ("4 readings, a quarter 100x worse", 400, |random, id| {
            let sigma = random.sigma() * if id % 4 == 0 { 100.0 } else { 1.0 };
            with_readings(random, id, sigma, 4)
        }),
        ("4 readings, one 1,000,000x worse", 400, |random, id| {
            let sigma = random.sigma() * if id == 0 { 1e6 } else { 1.0 };
            with_readings(random, id, sigma, 4)
        }),
        ("4 readings, a step of 1 sigma", 400, |random, id| rounded(random, id, 4, 1.0)),
        ("4 readings, a step of 3 sigma", 400, |random, id| rounded(random, id, 4, 3.0)),
        ("100 readings, a step of 2 sigma", 400, |random, id| rounded(random, id, 100, 2.0)),
    ];
    println!("| Fleet | Devices | Fleets | Error, raw over shrunk | Coverage | Converged |");
    println!("|---|---|---|---|---|---|");
    for (name, count, shape) in shapes {
        let run = |seed| {
            let (sigmas, devices) = fleet(seed, count, shape);
            let analysis = analyse(devices, &Options::default());
            (Score::of(&analysis, &sigmas), analysis.converged)
        };
        let runs: Vec<_> = (1..=(300 / count as u64).clamp(4, 60)).map(run).collect();
        let average = |part: fn(&Score) -> f64| mean(runs.iter().map(|run| part(&run.0)));
        println!(
            "| {name} | {count} | {} | {:.1} | {:.3} | {:.2} |",
            runs.len(),
            average(|score| score.raw_error) / average(|score| score.shrunk_error),
            average(|score| score.coverage),
            share(runs.iter().map(|run| run.1)),
        );
    }
    println!();
}

fn times() {
    let shapes: [(&str, Shape); 2] =
        [("4", |random, id| sound(random, id, 4)), ("2 to 10,000", uneven)];
    println!("| Devices | Readings | Seconds | Coverage | Converged |\n|---|---|---|---|---|");
    for count in [10, 400, 10_000, 100_000] {
        for (name, shape) in shapes {
            let (sigmas, devices) = fleet(1, count, shape);
            let start = Instant::now();
            let analysis = analyse(devices, &Options::default());
            let seconds = start.elapsed().as_secs_f64();
            let coverage = Score::of(&analysis, &sigmas).coverage;
            println!(
                "| {count} | {name} | {seconds:.2} | {coverage:.3} | {} |",
                analysis.converged
            );
        }
    }
}
