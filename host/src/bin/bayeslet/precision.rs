//! `bayeslet precision`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use bayeslet::fleet::PriorTable;
use bayeslet::input::{self, OptionError, Positive, Query, Readings, Record, Select};
use bayeslet::precision::{self, Axis, Design, Limit, Options, Prior, Sample};
use bayeslet::report::Precision;
use bayeslet_core::precision::Error as ModelError;
use clap::{Args, ValueEnum};

use crate::common::{Common, Instrument, Reply};
use crate::files::Outputs;
use crate::progress::Progress;

const EXAMPLES: &str = "\
A prior P is normal:MEAN,SD, gamma:SHAPE,SCALE, lognormal:MEDIAN,LOG_SD, half-normal:SCALE,
or the path of a table that `bayeslet fleet` wrote.

Examples:
  echo 4.0 3.9 4.0 4.0 4.7 4.2 | bayeslet precision -
  bayeslet precision potassium.csv --resolution 0.1 --limit 0.3 --report potassium.html
  bayeslet precision potassium.csv --mu-prior normal:4.45,0.6 --sigma-prior gamma:2,0.5
  bayeslet precision ferritin.csv --run run --limit-cv 2";

/// Say how precise a device is, from a few repeat readings
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    #[command(flatten)]
    model: Model,
    /// core is the device's own f32 code; nuts is a sampler in f64
    #[arg(long, default_value = "core", ignore_case = true)]
    engine: Engine,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Engine {
    Core,
    Nuts,
}

/// The readings, the model and the questions.
#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub struct Model {
    /// A list or a table of readings, or - for standard input; <0.1 and >500 are bounds
    file: PathBuf,
    /// The column of readings [default: the only one that can be]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Say whether the SD is within this limit
    #[arg(long, value_name = "SD", conflicts_with = "limit_cv")]
    limit: Option<Positive>,
    /// Say whether the CV is within this limit
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    limit_cv: Option<Positive>,
    #[command(flatten)]
    instrument: Instrument,
    /// The columns that label specimens, each with its own mean
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', conflicts_with = "run")]
    specimen: Vec<String>,
    /// The columns that label runs of one material
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    run: Vec<String>,
    /// With --run: a limit on the within-laboratory SD
    #[arg(long, value_name = "SD", requires = "run", conflicts_with = "within_lab_limit_cv")]
    within_lab_limit: Option<Positive>,
    /// With --run: a limit on the within-laboratory CV
    #[arg(long, value_name = "PERCENT", requires = "run", value_parser = percent)]
    within_lab_limit_cv: Option<Positive>,
    /// What is believed of the mean beforehand [default: nothing]
    #[arg(long, value_name = "P")]
    mu_prior: Option<PriorOption>,
    /// What is believed of the SD beforehand [default: nothing]
    #[arg(long, value_name = "P")]
    sigma_prior: Option<PriorOption>,
    /// An explicit grid's N points of mu [default: a grid that places itself]
    #[arg(long, value_name = "LO:HI:N", allow_hyphen_values = true, requires = "sigma_grid")]
    mu_grid: Option<Axis>,
    /// An explicit grid's N points of sigma
    #[arg(long, value_name = "LO:HI:N", allow_hyphen_values = true, requires = "mu_grid")]
    sigma_grid: Option<Axis>,
}

fn percent(text: &str) -> Result<Positive, OptionError> {
    text.trim_end().trim_end_matches('%').parse()
}

#[derive(Clone, Debug)]
enum PriorOption {
    Family(Box<Prior>),
    Table(PathBuf),
}

impl FromStr for PriorOption {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        match text.parse() {
            Ok(prior) => Ok(Self::Family(Box::new(prior))),
            Err(_) if Path::new(text).exists() => Ok(Self::Table(text.into())),
            Err(error) => Err(error),
        }
    }
}

fn prior(option: &Option<PriorOption>) -> Result<Prior> {
    Ok(match option {
        None => Prior::Reference,
        Some(PriorOption::Family(prior)) => Prior::clone(prior),
        Some(PriorOption::Table(path)) => {
            Prior::Table(PriorTable::load(path).with_context(|| path.display().to_string())?)
        }
    })
}

fn limit(sd: Option<Positive>, cv: Option<Positive>) -> Option<Limit> {
    sd.map(|sd| Limit::Sd(sd.0)).or(cv.map(|cv| Limit::Cv(cv.0)))
}

impl Model {
    /// The input files, the main one first.
    pub fn paths(&self) -> Vec<&Path> {
        let tables =
            [&self.mu_prior, &self.sigma_prior].into_iter().filter_map(|prior| match prior {
                Some(PriorOption::Table(path)) => Some(path.as_path()),
                _ => None,
            });
        [self.file.as_path()].into_iter().chain(tables).collect()
    }

    pub fn options(&self, common: &Common) -> Result<Options> {
        let grid = self.mu_grid.zip(self.sigma_grid);
        Ok(Options {
            mu_prior: prior(&self.mu_prior)?,
            sigma_prior: prior(&self.sigma_prior)?,
            log: self.instrument.log,
            resolution: self.instrument.resolution(),
            level: common.level.0,
            limit: limit(self.limit, self.limit_cv),
            within_lab_limit: limit(self.within_lab_limit, self.within_lab_limit_cv),
            engine: grid.map_or(precision::Engine::Core, |(mu, sigma)| precision::Engine::Grid {
                mu,
                sigma,
            }),
            seed: common.seed,
            ..Options::default()
        })
    }

    pub fn read(&self, common: &Common) -> Result<(Readings, Record)> {
        let groups = [&self.specimen[..], &self.run].concat();
        let select = Select { column: self.column.clone(), groups, positive: self.instrument.log };
        Ok(common
            .open(&self.file)?
            .read(|table| table.read(&Query::from(&select)))?
            .into_readings())
    }

    pub fn sample<'a>(&self, readings: &'a Readings) -> Sample<'a> {
        let design = match &readings.groups {
            None => Design::Repeats,
            Some(groups) if self.run.is_empty() => Design::Specimens(&groups.of_row),
            Some(groups) => Design::Runs(&groups.of_row),
        };
        Sample { readings: &readings.values, design }
    }
}

/// An error with the option that would settle it.
pub fn explain(error: precision::Error) -> anyhow::Error {
    let advice = match error {
        precision::Error::Model(ModelError::IdenticalReadings) => {
            "\nFor a display with one decimal, that is --resolution 0.1."
        }
        _ => "",
    };
    anyhow!("{error}{advice}")
}

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let mut options =
            Options { plots: common.report().1.is_some(), ..self.model.options(common)? };
        match (self.engine, options.engine) {
            (Engine::Nuts, precision::Engine::Grid { .. }) => {
                bail!("--mu-grid and --sigma-grid are for --engine core: nuts has no grid")
            }
            (Engine::Nuts, _) => options.engine = precision::Engine::Nuts,
            (Engine::Core, _) => {}
        }
        let mut outputs = Outputs::check(&self.model.paths(), [common.report()])?;

        progress.stage("Reading");
        let (readings, record) = self.model.read(common)?;
        progress.stage("Fitting");
        let mut analysis =
            precision::analyse(&self.model.sample(&readings), &options).map_err(explain)?;
        analysis.flags.extend(input::flags(&record));

        let report = Precision { readings: &readings, options: &options, analysis: &analysis };
        common.write_report(&mut outputs, &self.model.file, || Ok(report.page()))?;
        let reply = common.reply(&analysis, &record, outputs, || Ok(report.account()))?;
        Ok(reply.sound_if(analysis.converged()))
    }
}
