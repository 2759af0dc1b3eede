//! `./dev demo`.

use anyhow::{Result, ensure};
use bayeslet::input::{Select, Table};
use bayeslet::precision::{Design, Sample};
use bayeslet_tests::{Board, Emulator, build, script};
use clap::Parser;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The emulated UART carries a few thousand readings a second.
const MAX_READINGS: usize = 1_000_000;
const TIME_PER_BYTE: Duration = Duration::from_millis(1);

/// Boots the firmware in QEMU, feeds it readings, and prints the device's report.
#[derive(Parser)]
#[command(bin_name = "./dev demo")]
struct Arguments {
    /// A list or a table of readings; `-` is standard input [default: the built-in examples]
    file: Option<PathBuf>,
    /// The board to emulate
    #[arg(long, default_value = "m4f")]
    board: Board,
    #[command(flatten)]
    model: Model,
}

/// These mean what they do for `bayeslet precision`.
#[derive(clap::Args)]
#[group(requires = "file")]
struct Model {
    /// The column of readings
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The columns that name a specimen
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', conflicts_with = "run")]
    specimen: Vec<String>,
    /// The columns that name a run
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    run: Vec<String>,
    /// Model the readings' logarithms
    #[arg(long)]
    log: bool,
    /// The step of the instrument's display
    #[arg(long, value_name = "STEP")]
    resolution: Option<f64>,
    /// Such as normal:4.45,0.6
    #[arg(long, value_name = "PRIOR")]
    mu_prior: Option<String>,
    /// Such as gamma:2,0.5
    #[arg(long, value_name = "PRIOR")]
    sigma_prior: Option<String>,
    /// The greatest acceptable sigma
    #[arg(long, value_name = "SD", conflicts_with = "limit_cv")]
    limit: Option<String>,
    /// The greatest acceptable CV
    #[arg(long, value_name = "PERCENT")]
    limit_cv: Option<String>,
}

fn main() {
    std::process::exit(run(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        2
    }))
}

fn run(arguments: &Arguments) -> Result<i32> {
    let text = match &arguments.file {
        Some(file) => arguments.model.script(file)?,
        None => script::example(arguments.board)?,
    } + script::EXIT;
    eprintln!("Building the firmware for {}, and booting it in QEMU.", arguments.board.target());
    let image = build::application(arguments.board)?;
    let time_limit = Emulator::TIME_LIMIT + TIME_PER_BYTE * u32::try_from(text.len())?;
    Ok(Emulator::new(&image).time_limit(time_limit).show(std::io::Cursor::new(text))?.status)
}

impl Model {
    fn script(&self, file: &Path) -> Result<String> {
        let groups = [&self.specimen[..], &self.run].concat();
        let positive = self.log && self.resolution.is_none();
        let select = Select { column: self.column.clone(), groups, positive };
        let readings = Table::open(file)?.readings(&select)?;
        ensure!(
            readings.values.len() <= MAX_READINGS,
            "the demo takes up to {MAX_READINGS} readings; `bayeslet precision` takes more"
        );
        if readings.skipped > 0 {
            eprintln!("Empty or NA cells skipped: {}.", readings.skipped);
        }

        let design = match &readings.groups {
            None => Design::Repeats,
            Some(groups) if self.run.is_empty() => Design::Specimens(&groups.of_row),
            Some(groups) => Design::Runs(&groups.of_row),
        };
        let sample = Sample { readings: &readings.values, design };
        let settings = [
            ("mu-prior", &self.mu_prior),
            ("sigma-prior", &self.sigma_prior),
            ("limit", &self.limit),
            ("limit-cv", &self.limit_cv),
        ];
        let settings = settings
            .iter()
            .filter_map(|(command, argument)| Some(format!("{command} {}\n", argument.as_ref()?)));
        Ok(settings.collect::<String>() + &script::precision(&sample, self.log, self.resolution))
    }
}
