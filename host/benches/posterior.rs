//! The posterior's speed, beside NumPyro's and by itself.
//!
//! `cargo bench -p bayeslet --bench posterior [-- FILTER]` runs the cases whose names hold
//! `FILTER`. `PYTHON` names a Python with the packages of `posterior/requirements.txt`.

#[path = "../tests/posterior/populations.rs"]
mod populations;

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use bayeslet::deconvolve::{Fit, Method, Options, Prior};
use bayeslet::mcmc::{Sampling, Trace};
use bayeslet::mixture::Bins;
use populations::{Population, Sample};

/// Means further apart than this many Monte Carlo standard errors disagree.
const AGREEMENT: f64 = 5.0;

fn main() -> ExitCode {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let agree = beside_numpyro(&filter);
    by_itself(&filter);
    if agree { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn simulated(population: &'static str, units: usize) -> Sample {
    Population::named(population).simulate(units, 2027)
}

fn seventy_bins() -> Bins {
    Bins::equal(-2.05, 4.95, 70).unwrap()
}

fn beside_numpyro(filter: &str) -> bool {
    let wide = Bins::equal(-4.0, 4.0, 70).unwrap();
    // The name, data, bins, alpha and number of runs.
    let cases = [
        ("numpyro effects 1500", Sample::effects(), seventy_bins(), 1.0, 3),
        ("numpyro smooth 1500", simulated("smooth", 1500), wide.clone(), 1.0, 1),
        ("numpyro two-groups 1500", simulated("two-groups", 1500), wide, 1.0, 1),
        ("numpyro effects 1500, alpha 0.1", Sample::effects(), seventy_bins(), 0.1, 1),
        ("numpyro spike 100000", simulated("spike", 100_000), seventy_bins(), 1.0, 1),
    ];
    println!("Dirichlet on 70 bins, one thread, 2 chains of 1,000 warm-up and 2,000 draws each.");
    println!("Above 10,000 units, NumPyro's time is its gradients times the least time of one.\n");
    println!(
        "| Case | ESS/s | ESS/gradient | NumPyro ESS/s | ESS/gradient | Ratio | Means apart (MCSE) |"
    );
    println!("|---|---|---|---|---|---|---|");
    let mut agree = true;
    for (name, sample, bins, alpha, runs) in cases.iter().filter(|case| case.0.contains(filter)) {
        let (mut ours, mut theirs, mut apart) = (Cost::default(), Cost::default(), 0.0_f64);
        for seed in 1..=*runs {
            let sampling = Sampling {
                chains: 2,
                warmup: 1000,
                draws: 2000,
                doublings: 0,
                seed,
                ..Sampling::default()
            };
            let options = Options {
                method: Method::Nuts,
                prior: Some(Prior::Dirichlet(*alpha)),
                sampling,
                ..Options::default()
            };
            let (fit, seconds) = timed(1, || options.fit(sample.on(bins.clone())).unwrap());
            let posterior = fit.posterior().unwrap();
            let traces: Vec<Trace> =
                (0..bins.count()).map(|bin| posterior.draws.trace(bin)).collect();
            ours.add(seconds, posterior.gradients as f64, &traces);

            let (seconds, gradients, peer) = numpyro(sample, bins, *alpha, &sampling);
            theirs.add(seconds, gradients, &peer);
            for (a, b) in traces.iter().zip(&peer) {
                apart = apart.max((a.mean() - b.mean()).abs() / a.mcse_mean().hypot(b.mcse_mean()));
            }
        }
        agree &= apart < AGREEMENT;
        let verdict = if apart < AGREEMENT { "" } else { ", DISAGREE" };
        println!(
            "| {name} | {ours} | {theirs} | {:.1}x | {apart:.1}{verdict} |",
            ours.rate() / theirs.rate()
        );
    }
    agree
}

fn by_itself(filter: &str) {
    let [gp, sparse, flat] =
        [Prior::GaussianProcess, Prior::Dirichlet(0.1), Prior::Dirichlet(1.0)].map(Some);
    // The name, population, units, prior and bins.
    let cases = [
        ("defaults spike 8", "spike", 8, None, None),
        ("defaults spike 1500", "spike", 1500, None, None),
        ("defaults spike 20000", "spike", 20_000, None, None),
        ("defaults smooth 20000", "smooth", 20_000, None, None),
        ("defaults heavy-tailed 20000", "heavy-tailed", 20_000, None, None),
        ("defaults smooth 1000000", "smooth", 1_000_000, None, None),
        ("gp 1500 x 70", "spike", 1500, gp, Some(seventy_bins())),
        ("gp 1500 x 300", "spike", 1500, gp, Bins::equal(-2.05, 4.95, 300).ok()),
        ("dirichlet:0.1 1500 x 70", "spike", 1500, sparse, Some(seventy_bins())),
        ("dirichlet:1 100000 x 70", "spike", 100_000, flat, Some(seventy_bins())),
        ("defaults spike 100000", "spike", 100_000, None, None),
        ("defaults spike 1000000", "spike", 1_000_000, None, None),
    ];
    println!("\nDefault sampling, run until converged.\n");
    println!(
        "| Case | Bins | Method | Least ESS | One thread | Two threads | Ratio | Each unit's result, one thread |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, population, units, prior, bins) in
        cases.iter().filter(|case| case.0.contains(filter))
    {
        let sample = simulated(population, *units);
        let options = Options { prior: *prior, ..Options::default() };
        let fit = || -> Fit {
            bins.clone()
                .map_or_else(|| sample.fit(&options), |bins| options.fit(sample.on(bins)).unwrap())
        };
        let ((fit, one), (_, two)) = (timed(1, fit), timed(2, fit));
        let (_, each_unit) = timed(1, || fit.units(0.95).unwrap());
        println!(
            "| {name} | {} | {}{} | {:.0} | {one:.2} s | {two:.2} s | {:.2}x | {each_unit:.3} s |",
            fit.weights().len(),
            fit.method(),
            if fit.converged() { "" } else { ", NOT CONVERGED" },
            fit.posterior().unwrap().diagnostics.min_ess_bulk,
            one / two,
        );
    }
}

fn timed<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> (T, f64) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let start = Instant::now();
    (pool.install(work), start.elapsed().as_secs_f64())
}

/// What some runs took, and the least bulk ESS over the bins that they gave.
#[derive(Default)]
struct Cost {
    seconds: f64,
    gradients: f64,
    ess: f64,
}

impl Cost {
    fn add(&mut self, seconds: f64, gradients: f64, traces: &[Trace]) {
        self.seconds += seconds;
        self.gradients += gradients;
        self.ess += traces.iter().map(Trace::ess_bulk).fold(f64::INFINITY, f64::min);
    }

    fn rate(&self) -> f64 {
        self.ess / self.seconds
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let decimals = if self.rate() < 10.0 { 3 } else { 0 };
        write!(f, "{:.decimals$} | {:.4}", self.rate(), self.ess / self.gradients)
    }
}

/// NumPyro's seconds, its gradients and each bin's draws.
fn numpyro(
    sample: &Sample,
    bins: &Bins,
    alpha: f64,
    sampling: &Sampling,
) -> (f64, f64, Vec<Trace>) {
    let Sampling { chains, warmup, draws, seed, .. } = *sampling;
    let (low, high, bins) = (bins.low(), bins.high(), bins.count());
    let model = format!("--low={low} --high={high} --bins={bins} --alpha={alpha}");
    let run = format!("--chains={chains} --warmup={warmup} --draws={draws} --seed={seed}");
    let mut peer = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/posterior/peer.py"))
        .args(model.split(' ').chain(run.split(' ')))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Python did not start: set PYTHON");
    let pairs = sample.estimates.iter().zip(&sample.standard_errors);
    let bytes: Vec<u8> =
        pairs.flat_map(|(a, b)| [a, b]).flat_map(|value| value.to_ne_bytes()).collect();
    let sent = peer.stdin.take().unwrap().write_all(&bytes);
    let output = peer.wait_with_output().unwrap();
    assert!(sent.is_ok() && output.status.success(), "NumPyro failed");

    let numbers: Vec<f64> =
        output.stdout.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
    let trace = |bin| {
        Trace::new(numbers[2..].iter().skip(bin).step_by(bins).copied().collect(), chains).unwrap()
    };
    (numbers[0], numbers[1], (0..bins).map(trace).collect())
}
