//! Simulation: are the intervals and the verdicts as good as they say?
//!
//! The ignored tests are the long forms, which print the tables in `docs/figures.md`.

use bayeslet_core::precision::{
    Data, Limit, Model, Prior, Readings, Runs, Scale, Specimens, Table, Value, Verdict,
};
use rand_distr::Gamma;

use crate::inexact::Display;
use crate::*;

#[derive(Clone, Copy, Debug)]
pub enum Design {
    Exact,
    Lognormal,
    /// With this step.
    Rounded(f64),
    /// Below this value.
    Censored(f64),
    /// With this step, if it is above zero.
    Duplicates(f64),
    /// The repeatability, and the within-lab SD, with this between-run SD.
    Repeatability(f64),
    WithinLab(f64),
}

use Design::*;

const DESIGNS: [Design; 12] = [
    Exact,
    Lognormal,
    Rounded(0.5),
    Rounded(1.5),
    Rounded(5.0),
    Censored(-0.5),
    Duplicates(0.0),
    Duplicates(1.5),
    Repeatability(1.0),
    Repeatability(0.0),
    WithinLab(1.0),
    WithinLab(0.0),
];

fn below(model: Model, data: &impl Data, sigma: f64) -> Option<f32> {
    model.posterior(data).ok()?.probability_within(Limit::Sd(sigma as f32)).ok()
}

/// The posterior probability below the true SD, for one simulated sample of about `n` readings.
fn rank(design: Design, model: Model, n: usize, (mu, sigma): (f64, f64), seed: u64) -> Option<f32> {
    let values = normals(seed, n, mu, sigma);
    let uniform = |index: usize| {
        (rand_core::Rng::next_u32(&mut rng(!seed ^ index as u64)) as f64) / 4_294_967_296.0
    };
    match design {
        Exact => below(model, &readings(&values), sigma),
        Lognormal => below(
            model,
            &readings_on(Scale::Log, &values.iter().map(|value| value.exp()).collect::<Vec<_>>()),
            sigma,
        ),
        Rounded(step) => below(model, &Display::rounding(step).summary(&values), sigma),
        Censored(limit) => below(
            model,
            &Display { range: (limit, f64::INFINITY), ..Display::rounding(0.0) }.summary(&values),
            sigma,
        ),
        Duplicates(step) => {
            let (mut specimens, display) = (Specimens::on(Scale::Linear), Display::rounding(step));
            if step > 0.0 {
                specimens = specimens.with_step(step as f32);
            }
            for (index, pair) in values.chunks(2).enumerate() {
                let shown =
                    pair.iter().map(|value| display.interval(value + 150.0 * uniform(index)).1);
                specimens.add(&readings(&shown.collect::<Vec<_>>())).unwrap();
            }
            below(Model { mu: Prior::Reference, ..model }, &specimens, sigma)
        }
        Repeatability(between) | WithinLab(between) => {
            let (mut runs, size) = (Runs::<2>::on(Scale::Linear), n.isqrt().max(2));
            for (run, effect) in values.chunks(size).zip(normals(!seed, n, 0.0, between)) {
                runs.add(&readings(&run.iter().map(|value| value + effect).collect::<Vec<_>>()))
                    .unwrap();
            }
            if matches!(design, Repeatability(_)) {
                return below(model, &runs, sigma);
            }
            model
                .posterior(&runs)
                .ok()?
                .within_lab()
                .ok()?
                .probability_within(Limit::Sd(sigma.hypot(between) as f32))
                .ok()
        }
    }
}

/// The share of 95% intervals that hold sigma = 1, of the samples that have an answer.
fn coverage(design: Design, n: usize, samples: u64) -> f64 {
    // The mean falls anywhere in a display step.
    let mu = |seed: u64| {
        if let Rounded(step) = design { step * (seed as f64 * 0.618_034).fract() } else { 0.0 }
    };
    let ranks: Vec<f32> = (0..samples)
        .filter_map(|seed| {
            rank(design, Model::new(), n, (mu(seed), 1.0), seed + ((n as u64) << 32))
        })
        .collect();
    ranks.iter().filter(|rank| (0.025..=0.975).contains(*rank)).count() as f64 / ranks.len() as f64
}

const COUNTS: [usize; 6] = [3, 4, 6, 10, 25, 100];

const LEAST_COVERAGE: f64 = 0.93;

#[test]
fn intervals_cover() {
    for design in DESIGNS {
        for n in COUNTS {
            let (covered, slack) = (coverage(design, n, 600), 3.0 * (0.95 * 0.05 / 600f64).sqrt());
            // Where the data can only bound an SD, its interval covers more.
            let bounded =
                matches!(design, Rounded(1.5..) | Duplicates(1.5..) | WithinLab(0.0)) || n == 3;
            assert!(
                covered > LEAST_COVERAGE - 0.02 && (bounded || covered < 0.95 + slack),
                "{design:?}, n = {n}: {covered}"
            );
        }
    }
}

#[test]
#[ignore = "the long form"]
fn table_of_coverage() {
    for design in DESIGNS {
        let row = COUNTS.map(|n| coverage(design, n, 5000));
        println!(
            "| {design:?} | {} |",
            row.map(|share| format!("{:.1}", 100.0 * share)).join(" | ")
        );
        for (n, share) in COUNTS.into_iter().zip(row) {
            // Less one standard error of the simulation: light censoring of a few readings is at the floor.
            assert!(share >= LEAST_COVERAGE - 0.004, "{design:?}, n = {n}");
        }
    }
}

/// Simulation-based calibration: with mu and sigma drawn from the priors, the posterior probability
/// below the true sigma is uniform. Gives √samples × its Kolmogorov distance from uniform.
fn distance_from_uniform(design: Design, family: usize, samples: u64) -> f64 {
    let lognormal: Vec<f32> = (-20..=20).map(|at| -0.5 * (at as f32 / 4.0).powi(2)).collect();
    let table = Table { first: -2.0, step: 0.1, ln_density: &lognormal };
    let priors = [
        Prior::gamma(4.0, 0.25),
        Prior::log_normal(1.0, 0.5),
        Prior::half_normal(1.0),
        Prior::normal(1.0, 0.5),
        Prior::Table(table),
    ];
    let model = Model::new().with_mu(Prior::normal(1.0, 0.7)).with_sigma(priors[family]);
    let ranks = (0..samples).filter_map(|sample| {
        let z = normals(!sample ^ 0x5bc0_0000, 12, 0.0, 1.0);
        let sigma = match family {
            0 => Gamma::new(4.0, 0.25).unwrap().sample(&mut rng(sample ^ 0x6a00_0000)),
            1 => (0.5 * z[1]).exp(),
            2 => z[1].abs(),
            3 => z[1..].iter().map(|z| 1.0 + 0.5 * z).find(|&sigma| sigma > 0.0)?,
            _ => (0.4 * z[1]).exp(),
        };
        rank(design, model, 6, (1.0 + 0.7 * z[0], sigma), sample)
    });
    let mut ranks: Vec<f64> = ranks.map(f64::from).collect();
    ranks.sort_by(f64::total_cmp);
    let count = ranks.len() as f64;
    (0..)
        .zip(&ranks)
        .map(|(at, rank)| (rank - (f64::from(at) + 0.5) / count).abs())
        .fold(0.0, f64::max)
        * count.sqrt()
}

/// The designs whose priors can all be proper, and so can be drawn from.
const PROPER: [Design; 6] =
    [Exact, Lognormal, Rounded(1.5), Censored(0.5), Duplicates(0.0), Duplicates(1.5)];
/// A uniform sample passes this once in a thousand times.
const KOLMOGOROV_LIMIT: f64 = 1.95;

#[test]
fn ranks_are_uniform_under_each_prior() {
    for design in PROPER {
        for family in 0..5 {
            let distance = distance_from_uniform(design, family, 500);
            assert!(distance < KOLMOGOROV_LIMIT, "{design:?}, family {family}: {distance}");
        }
    }
}

#[test]
#[ignore = "the long form"]
fn table_of_ranks() {
    for design in PROPER {
        let row = [0, 1, 2, 3, 4].map(|family| distance_from_uniform(design, family, 20_000));
        println!("| {design:?} | {} |", row.map(|distance| format!("{distance:.2}")).join(" | "));
        assert!(row.iter().all(|&distance| distance < KOLMOGOROV_LIMIT), "{design:?}");
    }
}

/// How often a device whose sigma is `ratio` times the limit passes at exactly `n` readings, and how
/// often its first verdict is a pass if it asks after every reading up to `n`.
fn pass_rates(n: usize, ratio: f64, samples: u64) -> [f64; 2] {
    let mut passes = [0.0; 2];
    for seed in 0..samples {
        let (mut summary, mut first) = (Readings::new(), Verdict::Undecided);
        let verdict = |summary: &Readings| {
            let posterior = Model::new().posterior(summary);
            posterior.map_or(Verdict::Undecided, |posterior| {
                posterior.assess(Limit::Sd(1.0), 0.95).unwrap().verdict
            })
        };
        for value in normals(seed, n, 0.0, ratio) {
            summary.push(Value::from_f64(value)).unwrap();
            if first == Verdict::Undecided {
                first = verdict(&summary);
            }
        }
        passes[0] += f64::from(verdict(&summary) == Verdict::Pass);
        passes[1] += f64::from(first == Verdict::Pass);
    }
    passes.map(|count| count / samples as f64)
}

#[test]
fn a_device_at_the_limit_passes_one_time_in_twenty() {
    let [fixed, asking] = pass_rates(10, 1.0, 4000);
    assert!((fixed - 0.05).abs() < 0.012 && asking > 2.0 * fixed, "{fixed}, {asking}");
}

#[test]
#[ignore = "the long form"]
fn table_of_false_passes() {
    for ratio in [1.0, 1.25, 1.5] {
        let rows = [6, 20, 100].map(|n| pass_rates(n, ratio, 20_000));
        for (way, name) in ["once", "after every reading"].into_iter().enumerate() {
            println!(
                "| {ratio} | {name} | {} |",
                rows.map(|rates| format!("{:.1}", 100.0 * rates[way])).join(" | ")
            );
        }
        assert!(rows.iter().all(|rates| rates[0] < 0.055));
    }
}

/// For the repeatability and the within-lab SD: the share of 95% intervals that hold it, and of
/// verdicts that pass a device at the limit.
fn rates_of_runs(sizes: &[usize], between: f64, samples: u64) -> [[f64; 2]; 2] {
    let mut counts = [[0.0; 2]; 2];
    for seed in 0..samples {
        let mut draws =
            normals(seed, sizes.len() + sizes.iter().sum::<usize>(), 0.0, 1.0).into_iter();
        let mut runs = Runs::<8>::on(Scale::Linear);
        for &size in sizes {
            let effect = between * draws.next().unwrap();
            let run: Vec<_> = draws.by_ref().take(size).map(|value| value + effect).collect();
            runs.add(&readings(&run)).unwrap();
        }
        let repeatability = Model::new().posterior(&runs).unwrap();
        let both =
            [(repeatability.within_lab().unwrap(), between.hypot(1.0)), (repeatability, 1.0)];
        for ((posterior, sd), [covered, passed]) in both.iter().rev().zip(&mut counts) {
            let rank = posterior.probability_within(Limit::Sd(*sd as f32)).unwrap();
            *covered += f64::from((0.025..=0.975).contains(&rank));
            *passed += f64::from(rank >= 0.95);
        }
    }
    counts.map(|rates| rates.map(|count| count / samples as f64))
}

const RUN_SIZES: [&[usize]; 8] = [
    &[2, 2],
    &[3, 3, 3],
    &[5; 5],
    &[1, 2],
    &[2, 10],
    &[1, 2, 6],
    &[1, 1, 1, 20, 20],
    &[1, 2, 3, 4, 5, 6, 7, 8],
];

fn check_runs(samples: u64, slack: f64) {
    for sizes in RUN_SIZES {
        for between in [0.0, 0.5, 2.0] {
            let rates = rates_of_runs(sizes, between, samples);
            println!(
                "| {sizes:?} | {between} | {:.1?} |",
                rates.map(|rates| rates.map(|rate| 100.0 * rate))
            );
            let holds = |&[covered, passed]: &[f64; 2]| {
                covered >= LEAST_COVERAGE - slack && passed <= 0.06 + slack
            };
            assert!(rates.iter().all(holds), "{sizes:?}, {between}: {rates:?}");
        }
    }
}

#[test]
fn runs_cover_however_few_or_uneven() {
    check_runs(300, 0.03);
}

#[test]
#[ignore = "the long form"]
fn table_of_runs() {
    check_runs(10_000, 0.0);
}
