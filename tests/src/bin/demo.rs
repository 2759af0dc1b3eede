//! `./dev demo`.

use anyhow::{Result, ensure};
use bayeslet_input::{NamedPrior, Positive, Query, Select, Table};
use bayeslet_tests::script::Groups;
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
    resolution: Option<Positive>,
    /// `independent` takes the readings as independent and normal, whatever their order shows
    #[arg(long, value_name = "MODEL", value_parser = ["auto", "independent"])]
    noise: Option<String>,
    /// Such as normal:4.45,0.6
    #[arg(long, value_name = "PRIOR")]
    mu_prior: Option<NamedPrior>,
    /// Such as gamma:2,0.5
    #[arg(long, value_name = "PRIOR")]
    sigma_prior: Option<NamedPrior>,
    /// The greatest acceptable sigma
    #[arg(long, value_name = "SD", conflicts_with = "limit_cv")]
    limit: Option<Positive>,
    /// The greatest acceptable CV
    #[arg(long, value_name = "PERCENT")]
    limit_cv: Option<Positive>,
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
        let (readings, record) = Table::open(file)?.read(&Query::from(&select))?.into_readings();
        ensure!(
            readings.values.len() <= MAX_READINGS,
            "the demo takes up to {MAX_READINGS} readings; `bayeslet precision` takes more"
        );
        eprintln!("{record}");

        let groups = match &readings.groups {
            None => Groups::None,
            Some(groups) if self.run.is_empty() => Groups::Specimens(&groups.of_row),
            Some(groups) => Groups::Runs(&groups.of_row),
        };
        let settings = [
            self.noise.as_ref().map(|model| format!("noise {model}\n")),
            self.mu_prior.map(|prior| format!("mu-prior {}\n", spelled(prior))),
            self.sigma_prior.map(|prior| format!("sigma-prior {}\n", spelled(prior))),
            self.limit.map(|Positive(sd)| format!("limit {sd:?}\n")),
            self.limit_cv.map(|Positive(percent)| format!("limit-cv {percent:?}\n")),
        ];
        let step = self.resolution.map(|Positive(step)| step);
        let series = script::precision(&readings.values, groups, self.log, step);
        Ok(settings.into_iter().flatten().chain([series]).collect())
    }
}

/// The one spelling that the firmware reads.
fn spelled(prior: NamedPrior) -> String {
    match prior {
        NamedPrior::Reference => "default".to_owned(),
        NamedPrior::Normal { mean, sd } => format!("normal:{mean:?},{sd:?}"),
        NamedPrior::Gamma { shape, scale } => format!("gamma:{shape:?},{scale:?}"),
        NamedPrior::LogNormal { median, log_sd } => format!("lognormal:{median:?},{log_sd:?}"),
        NamedPrior::HalfNormal { scale } => format!("half-normal:{scale:?}"),
    }
}
