//! The NPMLE beside R mixsqp, and on its own at larger sizes and for each unit.
//!
//! `cargo bench -p bayeslet --bench npmle [-- FILTER...]` runs the rows whose names contain a
//! filter. `RSCRIPT` names an `Rscript` that has mixsqp. The run fails if answers disagree.

use std::error::Error;
use std::io::Write;
use std::process::Command;
use std::time::Instant;

use bayeslet::mixture::{Bins, Engine, Likelihoods, Npmle, NpmleOptions};
use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, StudentT};
use rand_xoshiro::Xoshiro256PlusPlus;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RANGE: (f64, f64) = (-2.05, 4.95);
const SIZES: [(usize, usize); 4] = [(1_500, 70), (20_000, 100), (100_000, 200), (1_000_000, 100)];

#[derive(Clone, Copy, Debug)]
enum Population {
    /// 60% at zero and the rest near 2.5, with standard errors from 0.5 to 1.5.
    Spike,
    /// Student's t with 3 degrees of freedom, cut to the bins, with standard errors from 0.2 to 2.
    Heavy,
    /// Uniform over the bins, with standard errors from 0.05 to 0.15.
    Dense,
}

struct Data {
    estimates: Vec<f64>,
    ses: Vec<f64>,
    bins: usize,
}

impl Data {
    fn simulate(population: Population, (units, bins): (usize, usize)) -> Result<Self> {
        let (mut rng, student) = (Xoshiro256PlusPlus::seed_from_u64(1), StudentT::new(3.0_f64)?);
        let unit = |_| {
            let [u, v]: [f64; 2] = rng.random();
            let [spread, noise]: [f64; 2] =
                [rng.sample(StandardNormal), rng.sample(StandardNormal)];
            let (effect, se) = match population {
                Population::Spike => (if u < 0.6 { 0.0 } else { 2.5 + 0.7 * spread }, 0.5 + v),
                Population::Heavy => (
                    (1.5 + 0.5 * rng.sample(student)).clamp(RANGE.0, RANGE.1),
                    0.2 * 10_f64.powf(v),
                ),
                Population::Dense => (RANGE.0 + (RANGE.1 - RANGE.0) * u, 0.05 + 0.1 * v),
            };
            (effect + se * noise, se)
        };
        let (estimates, ses) = (0..units).map(unit).unzip();
        Ok(Self { estimates, ses, bins })
    }

    fn likelihoods(&self) -> Result<Likelihoods> {
        let bins = Bins::equal(RANGE.0, RANGE.1, self.bins)?;
        Ok(Likelihoods::gaussian(self.estimates.clone(), self.ses.clone(), bins)?)
    }

    /// From the estimates to the weights.
    fn solve(&self, threads: usize, engine: Engine) -> Result<(f64, Npmle)> {
        let options = NpmleOptions { engine, start: None };
        let (seconds, fit) = time(threads, || self.likelihoods().ok()?.npmle(&options).ok())?;
        Ok((seconds, fit.filter(Npmle::converged).ok_or("the NPMLE did not converge")?))
    }

    /// The seconds that mixsqp takes, and its weights.
    fn solve_in_r(&self) -> Result<(f64, Vec<f64>)> {
        let mut file = tempfile::NamedTempFile::new()?;
        let values = self.estimates.iter().chain(&self.ses);
        file.write_all(&values.flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())?;
        let units = self.estimates.len();
        let runs = (100_000 / units).clamp(1, 10);
        let output = Command::new(std::env::var_os("RSCRIPT").unwrap_or("Rscript".into()))
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/npmle/mixsqp.R"))
            .arg(file.path())
            .args(
                [units as f64, RANGE.0, RANGE.1, self.bins as f64, runs as f64]
                    .map(|n| n.to_string()),
            )
            .envs([("OPENBLAS_NUM_THREADS", "1"), ("OMP_NUM_THREADS", "1")])
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE")
            .output()
            .map_err(|error| format!("cannot run Rscript (set RSCRIPT): {error}"))?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        let text = String::from_utf8(output.stdout)?;
        let mut numbers =
            text.lines().map(str::parse).collect::<std::result::Result<Vec<f64>, _>>()?;
        Ok((numbers.remove(0), numbers))
    }

    /// The log-likelihood for each unit and the KKT gap, from `erfc` alone.
    fn judge(&self, weights: &[f64]) -> Result<(f64, f64)> {
        let (bins, units) =
            (Bins::equal(RANGE.0, RANGE.1, self.bins)?, self.estimates.len() as f64);
        let (mut total, mut gradient, mut row) = (0.0, vec![0.0; self.bins], Vec::new());
        for (estimate, se) in self.estimates.iter().zip(&self.ses) {
            let sign = if *estimate < RANGE.0.midpoint(RANGE.1) { 1.0 } else { -1.0 };
            let tail = |edge: &f64| 0.5 * libm::erfc(sign * (edge - estimate) / se / 2_f64.sqrt());
            let tails: Vec<f64> = bins.edges().iter().map(tail).collect();
            row.clear();
            row.extend(tails.windows(2).map(|pair| (pair[0] - pair[1]).abs()));
            let fit: f64 = row.iter().zip(weights).map(|(value, weight)| value * weight).sum();
            gradient.iter_mut().zip(&row).for_each(|(sum, value)| *sum += value / fit);
            total += fit.ln();
        }
        Ok((total / units, gradient.into_iter().fold(0.0, f64::max) / units - 1.0))
    }
}

/// The least time of up to ten runs, within about a second.
fn time<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Result<(f64, T)> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    Ok(pool.install(|| {
        let (first, mut least, mut runs) = (Instant::now(), f64::MAX, 0);
        loop {
            let start = Instant::now();
            let answer = work();
            (least, runs) = (least.min(start.elapsed().as_secs_f64()), runs + 1);
            if runs == 10 || first.elapsed().as_secs() >= 1 {
                return (least, answer);
            }
        }
    }))
}

fn beside_mixsqp(data: &Data) -> Result<String> {
    let (seconds, fit) = data.solve(1, Engine::Host)?;
    let (peer_seconds, peer_weights) = data.solve_in_r()?;
    let ((ours, gap), (theirs, peer_gap)) = (data.judge(&fit.weights)?, data.judge(&peer_weights)?);
    // By concavity, neither side can lie further below the other than its own gap.
    let agree =
        gap <= 1e-9 && theirs - ours <= 1e-9 && ours - theirs <= (peer_gap + 1e-9).min(1e-4);
    let atoms = fit.weights.iter().filter(|&&weight| weight > 0.0).count();
    let line = format!(
        "{seconds:.5} s, gap {gap:.0e}, {atoms} atoms; mixsqp {peer_seconds:.4} s, gap {peer_gap:.0e}; {:.0}x",
        peer_seconds / seconds
    );
    if agree { Ok(line) } else { Err(format!("{line}: {ours} and {theirs} disagree").into()) }
}

fn on_two_threads(data: &Data) -> Result<String> {
    let ((one, fit), (two, same)) = (data.solve(1, Engine::Host)?, data.solve(2, Engine::Host)?);
    if fit != same {
        return Err("the threads changed the answer".into());
    }
    Ok(format!(
        "{one:.5} s in {} passes, {two:.5} s on two threads; {:.2}x",
        fit.iterations,
        one / two
    ))
}

/// The peak is the process's, so each of these rows is larger than all before it.
fn with_memory(data: &Data) -> Result<String> {
    let (seconds, _) = data.solve(1, Engine::Host)?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    Ok(format!("{seconds:.4} s; peak memory {}, with a spare copy of the input", peak.trim()))
}

fn in_f32(data: &Data) -> Result<String> {
    let (seconds, fit) = data.solve(1, Engine::Core)?;
    Ok(format!("{seconds:.4} s, gap {:.0e}", data.judge(&fit.weights)?.1))
}

fn for_each_unit(data: &Data) -> Result<String> {
    let likelihoods = data.likelihoods()?;
    let atoms = likelihoods.npmle(&NpmleOptions::default())?.weights;
    let (sparse, first) = time(1, || likelihoods.unit_summaries(&atoms, 0.95))?;
    let (full, second) = time(1, || likelihoods.unit_summaries(&vec![1.0; data.bins], 0.95))?;
    first.and(second)?;
    Ok(format!("{sparse:.3} s under the NPMLE, {full:.3} s with weight in every bin"))
}

fn main() -> Result<()> {
    use Population::{Dense, Heavy, Spike};
    let filters: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let run =
        |kind: &str, measure: fn(&Data) -> Result<String>, population, size: (usize, usize)| {
            let name = format!("{kind}/{population:?}/{}x{}", size.0, size.1).to_lowercase();
            if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
                println!("{name:<28} {}", measure(&Data::simulate(population, size)?)?);
            }
            Result::Ok(())
        };
    for units in [1_000_000, 10_000_000] {
        run("memory", with_memory, Spike, (units, 100))?;
    }
    for population in [Spike, Heavy, Dense] {
        SIZES.into_iter().try_for_each(|size| run("mixsqp", beside_mixsqp, population, size))?;
    }
    for population in [Spike, Heavy, Dense] {
        SIZES[2..].iter().try_for_each(|&size| run("threads", on_two_threads, population, size))?;
    }
    run("f32", in_f32, Spike, SIZES[3])?;
    run("units", for_each_unit, Spike, SIZES[3])
}
