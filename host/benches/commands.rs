//! Times each command end to end, from CSV to answer, on one thread and on all.
//!
//! `cargo bench -p bayeslet --bench commands [-- FILTER...]` runs the commands that contain any
//! of the filters.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_distr::{Poisson, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

/// An input is named `KIND-ROWS.csv`, and is made when first needed.
const COMMANDS: [&str; 40] = [
    "precision readings-6.csv",
    "precision readings-6.csv --limit 0.3 --report out.html",
    "precision readings-6.csv --resolution 0.01",
    "precision readings-6.csv --engine nuts",
    "precision groups-20.csv --run device",
    "precision censored-100.csv --log",
    "precision readings-1000000.csv",
    "precision readings-1000000.csv --resolution 0.01 --report out.html",
    "precision readings-10000000.csv",
    "precision censored-1000000.csv --log",
    "precision groups-1000000.csv --specimen device",
    "precision groups-1000000.csv --run device",
    "stability readings-1000000.csv --report out.html",
    "selftest readings-1000000.csv --limit 0.3",
    "monitor readings-1000000.csv --limit 0.5",
    "crosscheck precision readings-1000.csv",
    "deconvolve effects-1500.csv --method npmle",
    "deconvolve effects-1500.csv",
    "deconvolve effects-1500.csv --units out.csv --save-draws draws.csv --report out.html",
    "deconvolve effects-1500.csv --prior gp --bins -3:6:300",
    "deconvolve effects-1500.csv --prior gp --method nuts --bins -3:6:150",
    "deconvolve effects-1500.csv --prior gp --method nuts --bins -3:6:300",
    "deconvolve effects-1500.csv --prior gp --method nuts --bins -3:6:600",
    "deconvolve effects-20000.csv",
    "deconvolve effects-20000.csv --df 2 --units out.csv",
    "deconvolve groups-300000.csv --unit device --units out.csv",
    "deconvolve counts-100000.csv --count events --exposure hours --units out.csv",
    "deconvolve effects-1000000.csv --method npmle --bins -3:6:100",
    "deconvolve commas-1000000.csv --method npmle --bins -3:6:100",
    "deconvolve effects-1000000.csv --method npmle --bins -3:6:100 --units out.csv",
    "deconvolve effects-1000000.csv --method npmle --bins -3:6:100 --report out.html",
    "deconvolve effects-1000000.csv --method npmle",
    "deconvolve effects-1000000.csv --units out.csv --report out.html",
    "deconvolve effects-10000000.csv --method npmle --bins -3:6:100",
    "deconvolve --likelihoods matrix-100000.csv --method npmle",
    "fleet groups-1600.csv",
    "fleet groups-1600.csv --limit 0.5 --prior-out out.json --report out.html",
    "fleet groups-400000.csv --report out.html",
    "crosscheck precision readings-6.csv",
    "crosscheck deconvolve effects-1500.csv",
];

fn write_input(path: &Path, kind: &str, rows: usize) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    match kind {
        "effects" => writeln!(file, "estimate,se")?,
        "commas" => writeln!(file, "estimate;se")?,
        "groups" => writeln!(file, "device,value")?,
        "counts" => writeln!(file, "events,hours")?,
        _ => {}
    }
    let (mut offset, mut sigma) = (0.0, 0.0);
    for row in 0..rows {
        let [first, second, noise]: [f64; 3] = [(); 3].map(|()| rng.sample(StandardNormal));
        let effect = if rng.random_bool(0.6) { 0.0 } else { 2.5 + 0.7 * first };
        let se = rng.random_range(0.5..1.5);
        let estimate = effect + se * noise;
        if row % 4 == 0 {
            (offset, sigma) = (0.3 * first, 0.3 * (0.2 * second).exp());
        }
        match kind {
            "readings" => writeln!(file, "{:.2}", 4.0 + 0.3 * noise),
            "censored" if noise < -1.0 => writeln!(file, "<0.37"),
            "censored" => writeln!(file, "{:.4}", noise.exp()),
            "groups" => writeln!(file, "D{},{:.4}", row / 4, 4.0 + offset + sigma * noise),
            "counts" => {
                let mean = 10.0 * se * (0.5 * first).exp();
                let events = rng.sample(Poisson::new(mean).expect("the mean is above zero"));
                writeln!(file, "{events},{:.2}", 10.0 * se)
            }
            "effects" => writeln!(file, "{estimate},{se}"),
            "commas" => writeln!(file, "{}", format!("{estimate};{se}").replace('.', ",")),
            _ => {
                let entry = |bin: i32| {
                    (-0.5 * ((estimate + 3.0 - 0.2 * f64::from(bin)) / se).powi(2)).exp()
                };
                let entries: Vec<String> =
                    (0..50).map(|bin| format!("{:.6e}", entry(bin))).collect();
                writeln!(file, "{}", entries.join(","))
            }
        }?;
    }
    file.flush()
}

/// A running process's peak memory in kilobytes, where Linux tells it.
fn peak_memory(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// The wall time and the peak memory of one run.
fn run(folder: &Path, command: &str) -> Result<(Duration, u64), Box<dyn Error>> {
    let start = Instant::now();
    let mut child = Command::new(env!("CARGO_BIN_EXE_bayeslet"))
        .args(command.split(' '))
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()?;
    let process = child.id();
    let waiter = thread::spawn(move || child.wait().map(|status| (status, start.elapsed())));
    let mut memory = 0;
    while !waiter.is_finished() {
        memory = memory.max(peak_memory(process).unwrap_or(0));
        thread::sleep(
            (start.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(20)),
        );
    }
    match waiter.join().expect("waiting does not panic")? {
        (status, time) if status.success() => Ok((time, memory)),
        (status, _) => Err(format!("{status}").into()),
    }
}

/// The best of up to five runs, as many as fit in about a second.
fn measure(folder: &Path, command: &str) -> Result<(f64, u64), Box<dyn Error>> {
    let (start, mut best) = (Instant::now(), run(folder, command)?);
    for _ in 0..4 {
        if start.elapsed() < Duration::from_secs(1) {
            best = best.min(run(folder, command)?);
        }
    }
    Ok((best.0.as_secs_f64(), best.1))
}

fn main() -> Result<(), Box<dyn Error>> {
    let filters: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted =
        |command: &&str| filters.is_empty() || filters.iter().any(|f| command.contains(f));
    let folder = tempfile::tempdir()?;
    let threads = thread::available_parallelism()?;
    println!("| `bayeslet` | 1 thread (s) | {threads} threads (s) | Memory (MB) | Page (KB) |");
    println!("|---|--:|--:|--:|--:|");
    for command in COMMANDS.into_iter().filter(is_wanted) {
        let input = command.split(' ').find(|word| word.ends_with(".csv")).ok_or("no input")?;
        let (kind, rows) = input.trim_end_matches(".csv").split_once('-').ok_or("no size")?;
        if !folder.path().join(input).exists() {
            write_input(&folder.path().join(input), kind, rows.parse()?)?;
        }
        let time =
            |threads: usize| measure(folder.path(), &format!("{command} --threads {threads}"));
        match time(1).and_then(|one| Ok((one, time(threads.get())?))) {
            Ok(((one, _), (all, memory))) => {
                let page = fs::metadata(folder.path().join("out.html"))
                    .ok()
                    .filter(|_| command.contains(".html"));
                let page = page.map(|page| (page.len() / 1000).to_string()).unwrap_or_default();
                println!(
                    "| `{command}` | {one:.3} | {all:.3} | {} | {page} |",
                    memory * 1024 / 1_000_000
                );
            }
            Err(error) => println!("| `{command}` | failed: {error} | | | |"),
        }
    }
    Ok(())
}
