//! `bayeslet precision`.

mod advice;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bayeslet::crosscheck::{self, Comparison};
use bayeslet::fleet::PriorTable;
use bayeslet::input::{self, OptionError, Positive, Record, Table};
use bayeslet::precision::study::{self, Claims, Design, Layout, ReadError, Study};
use bayeslet::precision::{self, Axis, Limit, Options, Prior};
use bayeslet::report::{self, Page};
use clap::{Args, ValueEnum};
use serde::Serialize;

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
  bayeslet precision ferritin.csv --run run --limit-cv 2
  bayeslet precision panel.csv --by sample --site site --run day --claims claims.csv
  bayeslet precision gauge.csv --part part --operator operator --tolerance 8";

const STUDIES: &str = "Studies";

/// Say how precise a device is, from a few repeat readings or a whole study
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    #[command(flatten)]
    model: Model,
    /// core is the device's own f32 code; nuts is a sampler in f64
    #[arg(long, default_value = "core", ignore_case = true)]
    engine: Engine,
    /// The columns that label analytes or channels, for an answer to each
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = STUDIES)]
    by: Vec<String>,
    /// With --by or several --column: a table of each group's limits, named as the options are
    #[arg(long, value_name = "FILE", help_heading = STUDIES)]
    claims: Option<PathBuf>,
    /// How many samples EP15's verification allows for [default: the groups]
    #[arg(long, value_name = "N", help_heading = STUDIES)]
    samples: Option<std::num::NonZeroU16>,
    /// With --part: the width of the parts' tolerance
    #[arg(long, value_name = "WIDTH", requires = "part", help_heading = STUDIES)]
    tolerance: Option<Positive>,
    /// With --specimen: find the level at which the CV falls to this
    #[arg(long, value_name = "PERCENT", requires = "specimen", value_parser = percent, help_heading = STUDIES)]
    quantitation_cv: Option<Positive>,
    /// A field for the head of the report, such as operator=AB; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = note, help_heading = STUDIES)]
    note: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Engine {
    Core,
    Nuts,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Noise {
    Auto,
    Independent,
}

/// The readings, the model and the questions.
#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub struct Model {
    /// A list or a table of readings, or - for standard input; <0.1 and >500 are bounds
    file: PathBuf,
    /// The column of readings [default: the only one that can be]; several get an answer each
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    /// Say whether the SD is within this limit
    #[arg(long, value_name = "SD", conflicts_with = "limit_cv")]
    limit: Option<Positive>,
    /// Say whether the CV is within this limit
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    limit_cv: Option<Positive>,
    #[command(flatten)]
    instrument: Instrument,
    /// auto allows for filtered, wandering and heavy-tailed noise, from 20 repeats on
    #[arg(long, default_value = "auto", ignore_case = true)]
    noise: Noise,
    /// Columns side by side that hold readings; "row" and "column" then label them
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', conflicts_with = "column", help_heading = STUDIES)]
    stack: Vec<String>,
    /// The columns that label specimens, each with its own mean
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = STUDIES)]
    #[arg(conflicts_with_all = ["run", "site", "part"])]
    specimen: Vec<String>,
    /// The columns that label runs of one material, each nested in the one before
    #[arg(long, value_name = "OUTER,INNER", value_delimiter = ',', help_heading = STUDIES)]
    run: Vec<String>,
    /// The column that labels sites or laboratories
    #[arg(long, value_name = "COLUMN", help_heading = STUDIES)]
    site: Option<String>,
    /// The column that labels the parts of a gauge study
    #[arg(long, value_name = "COLUMN", requires = "operator", help_heading = STUDIES)]
    #[arg(conflicts_with_all = ["run", "site"])]
    part: Option<String>,
    /// The column that labels its operators
    #[arg(long, value_name = "COLUMN", requires = "part", help_heading = STUDIES)]
    operator: Option<String>,
    /// With --run: a limit on the within-laboratory SD
    #[arg(long, value_name = "SD", conflicts_with = "within_lab_limit_cv", help_heading = STUDIES)]
    within_lab_limit: Option<Positive>,
    /// With --run: a limit on the within-laboratory CV
    #[arg(long, value_name = "PERCENT", value_parser = percent, help_heading = STUDIES)]
    within_lab_limit_cv: Option<Positive>,
    /// With --site: a limit on the reproducibility SD
    #[arg(long, value_name = "SD", requires = "site", help_heading = STUDIES)]
    #[arg(conflicts_with = "reproducibility_limit_cv")]
    reproducibility_limit: Option<Positive>,
    /// With --site: a limit on the reproducibility CV
    #[arg(long, value_name = "PERCENT", requires = "site", value_parser = percent, help_heading = STUDIES)]
    reproducibility_limit_cv: Option<Positive>,
    /// Pool over a column of labels that explains the scatter, which is otherwise refused
    #[arg(long, help_heading = STUDIES)]
    pool: bool,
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

fn note(text: &str) -> Result<(String, String), OptionError> {
    let (key, value) = text.split_once('=').ok_or(OptionError::Form("KEY=VALUE"))?;
    Ok((key.trim().into(), value.trim().into()))
}

#[derive(Clone, Debug)]
pub enum PriorOption {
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

pub fn prior(option: &Option<PriorOption>) -> Result<Prior> {
    Ok(match option {
        None => Prior::Reference,
        Some(PriorOption::Family(prior)) => Prior::clone(prior),
        Some(PriorOption::Table(path)) => Prior::Table(
            PriorTable::load(path).map_err(|error| anyhow!("{}: {error}", path.display()))?,
        ),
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

    fn options(&self, common: &Common) -> Result<Options> {
        let grid = self.mu_grid.zip(self.sigma_grid);
        Ok(Options {
            mu_prior: prior(&self.mu_prior)?,
            sigma_prior: prior(&self.sigma_prior)?,
            log: self.instrument.log,
            resolution: self.instrument.resolution(),
            noise: match self.noise {
                Noise::Auto => precision::Noise::Auto,
                Noise::Independent => precision::Noise::Independent,
            },
            level: common.level.0,
            limit: limit(self.limit, self.limit_cv),
            within_lab_limit: limit(self.within_lab_limit, self.within_lab_limit_cv),
            reproducibility_limit: limit(self.reproducibility_limit, self.reproducibility_limit_cv),
            engine: grid.map_or(precision::Engine::Core, |(mu, sigma)| precision::Engine::Grid {
                mu,
                sigma,
            }),
            seed: common.seed,
            ..Options::default()
        })
    }

    fn design(&self) -> Design<String> {
        match self.part.clone().zip(self.operator.clone()) {
            Some((part, operator)) => Design::Gauge { part, operator },
            None if !self.specimen.is_empty() => Design::Specimens(self.specimen.clone()),
            None if self.site.is_none() && self.run.is_empty() => Design::Repeats,
            None => Design::Nested { site: self.site.clone(), runs: self.run.clone() },
        }
    }

    /// The studies in the file, whether they are a batch, and the record of what was read.
    /// `by` is absent for a command that takes no batch.
    fn read(&self, by: Option<&[String]>, common: &Common) -> Result<(Vec<Study>, bool, Record)> {
        let mut hint = None;
        let found = read(&self.file, common, |table| {
            // A name with a comma is a list, unless the table has a column so named.
            let is_list =
                |name: &str| name.contains(',') && !table.has_columns(&[name]).unwrap_or(true);
            let columns = self.column.iter().flat_map(|name| {
                name.splitn(if is_list(name) { usize::MAX } else { 1 }, ',').map(String::from)
            });
            let layout = Layout {
                columns: columns.collect(),
                stacked: self.stack.clone(),
                design: self.design(),
                by: by.unwrap_or_default().to_vec(),
                positive: self.instrument.log,
            };
            let (studies, record) = layout.read(table).inspect_err(|error| {
                if let ReadError::Input(error) = error {
                    hint = by.and(advice::other_layouts(error));
                }
            })?;
            Ok((studies, layout.is_batch(), record))
        });
        match hint {
            Some(hint) => found.map_err(|error| anyhow!("{error} {hint}")),
            None => found,
        }
    }

    /// Sets the core against NUTS. Of several factors both take the innermost, as a device would.
    pub fn crosscheck(&self, common: &Common) -> Result<(Comparison, Record)> {
        let options = Options { reproducibility_limit: None, ..self.options(common)? };
        let (studies, is_batch, record) = self.read(None, common)?;
        ensure!(!is_batch, "a cross-check takes one column of readings");
        let comparison = crosscheck::precision(&studies[0].sample(), &options);
        Ok((comparison.map_err(|error| advice::explain(&error.into(), &self.design()))?, record))
    }
}

/// Reads a table, with its name and a remedy in any error.
fn read<T>(
    path: &Path,
    common: &Common,
    read: impl FnOnce(&Table) -> Result<T, ReadError>,
) -> Result<T> {
    let found = common.open(path)?.read(|table| match read(table) {
        Err(ReadError::Input(error)) => Err(error),
        other => Ok(other),
    })?;
    found.with_context(|| crate::common::name(path))
}

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let (options, design) = (self.options(common)?, self.model.design());
        let mut paths = self.model.paths();
        paths.extend(self.claims.as_deref());
        let mut outputs = Outputs::check(&paths, [common.report()])?;
        let mut write = |record: &Record, page: &dyn Fn() -> Page| {
            common.write_report(&mut outputs, &self.model.file, || {
                let mut page = page();
                self.note.iter().for_each(|(key, value)| page.note(key, value));
                page.record("Lines", record);
                Ok(page)
            })
        };

        progress.stage("Reading");
        let (studies, is_batch, record) = self.model.read(Some(&self.by), common)?;
        progress.stage("Fitting");
        if !is_batch {
            ensure!(self.claims.is_none(), "--claims needs --by, or several --column");
            let study = &studies[0];
            let mut answer = study::analyse(study, &options)
                .map_err(|error| advice::explain(&error, &design))?;
            answer.analysis.set_lines(|reading| record.line_of(study.row_of(reading)));
            answer.analysis.flags.extend(input::flags(&record));
            let report = report::Study { study, options: &options, answer: &answer };
            write(&record, &|| report.page())?;
            let reply =
                common.reply(&self.noted(&answer), &record, outputs, || Ok(report.account()))?;
            return Ok(reply.sound_if(answer.converged()));
        }

        let claims = self
            .claims
            .as_deref()
            .map(|path| read(path, common, |table| Claims::read(table, &self.by, &studies)));
        let mut batch =
            study::analyse_each(&studies, &options, &claims.transpose()?.unwrap_or_default());
        for (group, study) in batch.groups.iter_mut().zip(&studies) {
            let line_of = |reading| record.line_of(study.row_of(reading));
            group.answer.iter_mut().for_each(|answer| answer.analysis.set_lines(line_of));
        }
        let errors: Vec<_> =
            batch.groups.iter().filter_map(|group| group.answer.as_ref().err()).collect();
        if errors.len() == studies.len() {
            let context = format!("no group has an answer, {:?} for one", studies[0].id());
            return Err(advice::explain(errors[0], &design).context(context));
        }
        for (flag, error) in batch.flags.iter_mut().zip(errors) {
            flag.message.extend(advice::remedy(error, &design).map(|remedy| format!(" {remedy}")));
        }
        batch.flags.extend(input::flags(&record));
        let report = report::Studies { studies: &studies, batch: &batch };
        write(&record, &|| report.page())?;
        let reply = common.reply(&self.noted(&batch), &record, outputs, || Ok(report.account()))?;
        Ok(reply.sound_if(batch.is_complete()))
    }

    /// A result with the fields of `--note` in its JSON.
    fn noted(&self, result: impl Serialize) -> impl Serialize {
        #[derive(Serialize)]
        struct Noted<T> {
            #[serde(flatten)]
            result: T,
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            notes: BTreeMap<String, String>,
        }
        Noted { result, notes: self.note.iter().cloned().collect() }
    }

    fn options(&self, common: &Common) -> Result<study::Options> {
        let mut model =
            Options { plots: common.report().1.is_some(), ..self.model.options(common)? };
        match (self.engine, model.engine) {
            (Engine::Nuts, precision::Engine::Grid { .. }) => {
                bail!("--mu-grid and --sigma-grid are for --engine core: nuts has no grid")
            }
            (Engine::Nuts, _) => model.engine = precision::Engine::Nuts,
            (Engine::Core, _) => {}
        }
        Ok(study::Options {
            model,
            tolerance: self.tolerance.map(|width| width.0),
            quantitation_cv: self.quantitation_cv.map(|percent| percent.0),
            samples: self.samples.map(|count| count.get().into()),
            pool: self.model.pool,
        })
    }
}
