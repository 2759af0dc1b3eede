//! What `deconvolve` reads: estimates, replicates, counts or a matrix.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bayeslet::deconvolve::{self, Estimates, Options, Saved, Units};
use bayeslet::input::{self, Domain, Number, Query, Record, Table};
use bayeslet::mixture::{Binomial, Bins, Family, Likelihoods, Poisson, Replicates};
use clap::Args;

use crate::common::{Common, Input, name};

/// The options that say what is deconvolved.
#[derive(Debug, Args)]
pub struct Data {
    /// A table of estimates and standard errors, or - for standard input
    #[arg(required_unless_present = "likelihoods")]
    file: Option<PathBuf>,
    /// The column of estimates
    #[arg(long, value_name = "COLUMN", default_value = "estimate")]
    estimate: String,
    /// The column of standard errors; inf says nothing of a unit
    #[arg(long, value_name = "COLUMN", default_value = "se")]
    se: String,
    /// Instead of --se: the column of their squares
    #[arg(long, value_name = "COLUMN", conflicts_with = "se")]
    variance: Option<String>,
    /// The degrees of freedom of estimated standard errors [default: a column df, or else inf]
    #[arg(long, value_name = "COLUMN|NUMBER", allow_negative_numbers = true)]
    df: Option<String>,
    /// Read raw replicates: the column that labels their units
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', conflicts_with_all = ["estimate", "se", "variance", "df"])]
    unit: Vec<String>,
    /// With --unit, the column of readings [default: the only one that can be]
    #[arg(long, value_name = "NAME", requires = "unit")]
    column: Option<String>,
    /// Take errors as a share of the value, as with a constant CV; results keep their unit
    #[arg(long)]
    log: bool,
    /// Read counts: Poisson, or binomial with --trials
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["estimate", "se", "variance", "df", "unit", "log"])]
    count: Option<String>,
    /// With --count, the column of exposures [default: all 1]
    #[arg(long, value_name = "COLUMN", requires = "count")]
    exposure: Option<String>,
    /// With --count, the column of trials
    #[arg(long, value_name = "COLUMN", requires = "count", conflicts_with = "exposure")]
    trials: Option<String>,
    /// K equal bins from LO to HI, or their edges with commas [default: from the data]
    #[arg(long, value_name = "LO:HI:K", allow_hyphen_values = true)]
    bins: Option<Bins>,
    /// Instead of FILE: a matrix with a row for each unit and a column for each bin
    #[arg(long, value_name = "MATRIX.csv")]
    #[arg(conflicts_with_all = ["file", "estimate", "se", "variance", "df", "unit", "log", "count", "bins"])]
    likelihoods: Option<PathBuf>,
    /// A weight for each row of the matrix
    #[arg(long, value_name = "W.csv", requires = "likelihoods", conflicts_with = "file")]
    weights: Option<PathBuf>,
}

/// Where the units came from.
pub struct Source<'a> {
    input: Input<'a>,
    pub record: Record,
    /// With `--unit`, each unit's label and its readings' summary.
    groups: Option<Groups>,
}

struct Groups {
    heading: String,
    labels: Vec<String>,
    /// The number of readings, and their mean, which is geometric on the log scale.
    raw: Vec<[f64; 2]>,
}

/// The columns that were read.
enum Columns {
    Estimates(Estimates),
    Family(Arc<dyn Family>),
}

impl Data {
    /// The input files, the main one first.
    pub fn paths(&self) -> Vec<&Path> {
        [&self.file, &self.likelihoods, &self.weights]
            .into_iter()
            .filter_map(Option::as_deref)
            .collect()
    }

    /// The units, on the bins of the `saved` population if there is one.
    pub fn read(
        &self,
        common: &Common,
        options: &Options,
        saved: Option<&Saved>,
    ) -> Result<(Units, Source<'_>)> {
        let path = self.paths()[0];
        let input = common.open(path)?;
        if self.likelihoods.is_some() {
            let matrix = input.read(Table::matrix)?;
            let source = Source { input, record: matrix.record, groups: None };
            let mut likelihoods =
                Likelihoods::matrix(matrix.values, matrix.columns).with_context(|| name(path))?;
            if let Some(path) = &self.weights {
                let weights = common.open(path)?.read(Table::weights)?;
                likelihoods = likelihoods.with_weights(weights).with_context(|| name(path))?;
            }
            return Ok((likelihoods.into(), source));
        }

        let degrees = self.degrees()?;
        let mut data = input.read(|table| table.read(&self.query(table, degrees)?))?;
        let columns = self.columns(&mut data, degrees);
        let raw =
            |unit: &Replicates| [unit.readings, if self.log { unit.mean.exp() } else { unit.mean }];
        let groups = data.labels.pop().map(|groups| Groups {
            heading: self.unit.join("/"),
            labels: groups.names,
            raw: match &columns {
                Ok(Columns::Estimates(estimates)) => estimates.units().iter().map(raw).collect(),
                _ => Vec::new(),
            },
        });
        let source = Source { input, record: data.record, groups };
        let units = columns.and_then(|columns| {
            let family = match (columns, saved) {
                (Columns::Estimates(estimates), Some(saved)) => {
                    estimates.family_under(saved, &options.sampling)?
                }
                (Columns::Estimates(estimates), None) => estimates.family(&options.sampling)?,
                (Columns::Family(family), _) => family,
            };
            match saved {
                Some(saved) => saved.units(family),
                None => Units::new(family, self.bins.clone(), options),
            }
        });
        let units = units.map_err(|error| source.explain(error)).with_context(|| name(path))?;
        Ok((units.named(|unit| source.name_of(unit)), source))
    }

    /// `--df`, if it is a number.
    fn degrees(&self) -> Result<Option<f64>> {
        let number = |text: &str| {
            text.parse().map(|Number(number)| number).ok().or_else(|| text.parse().ok())
        };
        let degrees = self.df.as_deref().and_then(number);
        ensure!(
            degrees.is_none_or(|degrees| degrees >= 0.5),
            "--df must be at least 0.5, or the name of a column"
        );
        Ok(degrees)
    }

    fn query(&self, table: &Table, degrees: Option<f64>) -> Result<Query, input::Error> {
        let query = Query::new();
        if let Some(count) = &self.count {
            let query = query.number(count, Domain::Whole);
            return Ok(match (&self.exposure, &self.trials) {
                (Some(exposure), _) => query.number(exposure, Domain::NonNegative),
                (_, Some(trials)) => query.number(trials, Domain::Whole),
                _ => query,
            });
        }
        let values = if self.log { Domain::Positive } else { Domain::Real };
        if !self.unit.is_empty() {
            return Ok(query.readings(self.column.as_deref(), values).labels(&self.unit));
        }
        let errors = self.variance.as_ref().unwrap_or(&self.se);
        let query = query.number(&self.estimate, values);
        // Identical replicates give an estimated standard error of 0.
        let is_estimated = match degrees {
            Some(degrees) => degrees.is_finite(),
            None => self.df.is_some() || table.has_columns(&["df"])?,
        };
        let query = query.number(
            errors,
            if is_estimated { Domain::NonNegativeOrInfinite } else { Domain::PositiveOrInfinite },
        );
        Ok(match (&self.df, degrees) {
            (Some(_), Some(_)) => query,
            (Some(column), None) => query.number(column, Domain::PositiveOrInfinite),
            (None, _) => query.optional_number("df", Domain::PositiveOrInfinite),
        })
    }

    /// Takes the numbers out of `data`, and leaves it one label for each row if it had any.
    fn columns(
        &self,
        data: &mut input::Data,
        degrees: Option<f64>,
    ) -> Result<Columns, deconvolve::Error> {
        let mut columns = data.numbers.drain(..).map(|numbers| numbers.values);
        let (first, second, third) =
            (columns.next().unwrap_or_default(), columns.next(), columns.next());
        if self.count.is_some() {
            let sizes = second.unwrap_or_else(|| vec![1.0; first.len()]);
            return Ok(Columns::Family(match self.trials {
                Some(_) => Arc::new(Binomial::new(&first, &sizes)?),
                None => Arc::new(Poisson::new(&first, &sizes)?),
            }));
        }
        if let Some(groups) =
            std::mem::take(&mut data.labels).into_iter().reduce(|outer, inner| outer.join(&inner))
        {
            let estimates = Estimates::of_replicates(
                groups.of_row.iter().map(|&unit| unit as usize).zip(first),
                self.log,
            );
            data.labels.push(groups);
            return Ok(Columns::Estimates(estimates?));
        }
        let mut errors = second.unwrap_or_default();
        if self.variance.is_some() {
            errors.iter_mut().for_each(|error| *error = error.sqrt());
        }
        let mut estimates = Estimates::new(&first, &errors)?;
        if let Some(degrees) = third.or(degrees.map(|degrees| vec![degrees; first.len()])) {
            estimates = estimates.with_degrees(&degrees)?;
        }
        Ok(Columns::Estimates(if self.log { estimates.logged()? } else { estimates }))
    }
}

impl Source<'_> {
    /// Writes a row for each unit: its own cells, and then `rows` under `names`.
    pub fn write(
        &self,
        names: &[&str],
        rows: impl Iterator<Item = Vec<f64>>,
        file: &mut dyn Write,
    ) -> Result<()> {
        let Some(Groups { heading, labels, raw }) = &self.groups else {
            return Ok(self.input.table().write_extended(&self.record, names, rows, file)?);
        };
        let names = [&["n", "estimate"], names].concat();
        let rows = raw.iter().zip(rows).map(|(raw, row)| [raw, &row[..]].concat());
        Ok(self.input.table().write_new(&self.record, (heading, labels), &names, rows, file)?)
    }

    fn name_of(&self, unit: usize) -> String {
        match &self.groups {
            Some(groups) => format!("{} {:?}", groups.heading, groups.labels[unit]),
            None => format!("line {}", self.record.line_of(unit)),
        }
    }

    /// The error, with its unit's line or label in the place of its row.
    pub fn explain(&self, error: deconvolve::Error) -> anyhow::Error {
        match &error {
            deconvolve::Error::Mixture(cause) if let Some(row) = cause.row() => {
                anyhow!(error.to_string().replacen(
                    &format!("row {}", row + 1),
                    &self.name_of(row),
                    1
                ))
            }
            deconvolve::Error::OtherScale { .. } => {
                anyhow!(
                    "{error}: read them as the population's were, with or without --log, --count and --trials"
                )
            }
            _ => error.into(),
        }
    }
}
