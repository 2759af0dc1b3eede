//! The default `deconvolve` beside R ashr: error rates and time, on the same tables and one thread.
//!
//! `cargo bench -p bayeslet --bench ashr [-- FILTER...]` runs the rows whose names contain a
//! filter. `RSCRIPT` names an `Rscript` that has ashr. Our time is the whole command's, with
//! `--units`, and ashr's is that of `ash()` alone. Each is the least over the samples.

#[path = "../../tests/posterior/populations.rs"]
mod populations;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use bayeslet::input::{Domain, Query, Table};
use bayeslet::mixture::UnitSummary;
use populations::{Population, Sample, Score};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The kind of row, the effects, the share of nulls, the units, the readings of each (0 for known
/// standard errors), and the samples.
type Case = (&'static str, &'static str, f64, usize, usize, u64);

const CASES: [Case; 19] = [
    ("accuracy", "large", 0.95, 200, 0, 60),
    ("accuracy", "large", 0.8, 200, 0, 30),
    ("accuracy", "spiky", 0.8, 200, 0, 60),
    ("accuracy", "flat-top", 0.85, 200, 0, 60),
    ("accuracy", "lopsided", 0.9, 200, 0, 60),
    ("accuracy", "spiky", 0.0, 1000, 0, 6),
    ("accuracy", "three-groups", 0.0, 1000, 0, 6),
    ("replicates", "large", 0.9, 1000, 2, 8),
    ("replicates", "flat-top", 0.8, 1000, 3, 40),
    ("replicates", "lopsided", 0.5, 1000, 3, 4),
    ("speed", "spike", 0.0, 5000, 0, 5),
    ("speed", "large", 0.9, 5000, 0, 5),
    ("speed", "three-groups", 0.0, 5000, 0, 5),
    ("speed", "lopsided", 0.3, 5000, 0, 5),
    ("speed", "spike", 0.0, 100_000, 0, 1),
    ("speed", "large", 0.9, 100_000, 0, 1),
    ("speed", "three-groups", 0.0, 100_000, 0, 1),
    ("speed", "lopsided", 0.3, 100_000, 0, 1),
    ("alone", "spike", 0.0, 1_000_000, 0, 1),
];

fn main() -> Result<()> {
    let filters: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!(
        "| Case | Error / oracle's | ashr | False signs | ashr | Power | ashr | 95% intervals | Time | ashr | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for case @ (kind, effects, nulls, units, readings, _) in CASES {
        let each = if readings > 0 { format!(" x {readings}") } else { String::new() };
        let name = format!("{kind}: {effects}, {:.0}% null, {units}{each}", 100.0 * nulls);
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            println!("| {name} | {} |", compare(case)?.join(" | "));
        }
    }
    Ok(())
}

fn compare((kind, effects, nulls, units, readings, samples): Case) -> Result<Vec<String>> {
    let (folder, population) = (tempfile::tempdir()?, Population::named(effects).with_nulls(nulls));
    let table = |seed: u64| -> Result<(Sample, PathBuf)> {
        let known = population.simulate(units, 9000 + seed);
        let sample =
            if readings > 0 { known.replicated(&population, readings, seed) } else { known };
        let rows = sample
            .estimates
            .iter()
            .zip(&sample.standard_errors)
            .map(|(y, se)| format!("{y:.6},{se:.6}\n"));
        let path = folder.path().join(format!("{seed}.csv"));
        std::fs::write(&path, "estimate,se\n".to_owned() + &rows.collect::<String>())?;
        Ok((sample, path))
    };
    let tables: Vec<_> = (0..samples).map(table).collect::<Result<_>>()?;
    let score = |extension: &str| -> Result<Score> {
        let one = |(sample, path): &(Sample, PathBuf)| {
            Ok(Score::of_units(sample, &read(&path.with_extension(extension))?))
        };
        tables.iter().map(one).sum()
    };

    let (degrees, mut seconds) = (readings.saturating_sub(1).to_string(), f64::INFINITY);
    for (_, path) in &tables {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bayeslet"));
        command
            .arg("deconvolve")
            .arg(path)
            .args(["--threads", "1", "--json", "--units"])
            .arg(path.with_extension("ours"));
        let start = Instant::now();
        run(command.args(["--df", if readings > 0 { &degrees } else { "inf" }]))?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let ours = score("ours")?;

    let mut command = Command::new(std::env::var_os("RSCRIPT").unwrap_or("Rscript".into()));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/ashr/ashr.R")).arg(&degrees);
    command.args(tables.iter().map(|table| &table.1)).env("OPENBLAS_NUM_THREADS", "1");
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    let peer: Option<(f64, Score)> = match kind {
        "alone" => None,
        _ => Some((run(&mut command)?.trim().parse()?, score("csv.ashr")?)),
    };

    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let figures = |(seconds, score): (f64, Score)| {
        [
            format!("{:.3}", score.error_ratio()),
            percent(score.false_signs()),
            percent(score.power()),
            format!("{seconds:.3} s"),
        ]
    };
    let pairs = figures((seconds, ours)).into_iter().zip(peer.map(figures).unwrap_or_default());
    let mut cells: Vec<String> = pairs.flat_map(<[String; 2]>::from).collect();
    cells.insert(6, percent(ours.coverage()));
    cells.push(peer.map_or(String::new(), |peer| format!("{:.1}x", peer.0 / seconds)));
    Ok(cells)
}

/// A command's standard output, if it succeeds.
fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?}: {}: {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The units' results, with NaN for the intervals that ashr is not asked for.
fn read(path: &Path) -> Result<Vec<UnitSummary>> {
    let names = ["mean", "lfsr", "lower", "upper"];
    let query =
        names.iter().fold(Query::new(), |query, name| query.optional_number(name, Domain::Real));
    let data = Table::open(path)?.read(&query)?;
    let unit = |row: usize| {
        let [mean, lfsr, lower, upper] = [0, 1, 2, 3]
            .map(|at| data.numbers.get(at).map_or(f64::NAN, |column| column.values[row]));
        UnitSummary { mean, lfsr, lower, upper, sd: f64::NAN }
    };
    Ok((0..data.record.rows).map(unit).collect())
}
