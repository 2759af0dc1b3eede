//! `bayeslet fleet`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bayeslet::FlagKind;
use bayeslet::fleet::{Fleet, Options, PriorTable, Scale};
use bayeslet::input::{self, Domain, Groups, Kind, Positive, Query, Record, Table};
use bayeslet::report::Devices;
use clap::Args;

use crate::common::{Common, Input, Instrument, Reply, name, quoted};
use crate::files::Outputs;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  bayeslet fleet devices.csv --limit 0.3 --report fleet.html
  bayeslet fleet capture.bin --prior-out prior.json
  bayeslet precision new-device.csv --sigma-prior prior.json";

/// Learn each device's precision from the whole fleet, and a prior for the next one
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    /// Readings with a device column, a row of n and sd for each device, or captured frames
    file: PathBuf,
    /// The column that labels devices [default: device]
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    device: Vec<String>,
    /// The columns that label specimens, where a device read several, each with its own mean
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    specimen: Vec<String>,
    /// Ignore a label that was not named, even if it explains the scatter
    #[arg(long)]
    pool: bool,
    /// The column of readings [default: the only one that can be]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// List the devices whose SD is probably over this limit
    #[arg(long, value_name = "SD", allow_negative_numbers = true)]
    limit: Option<Positive>,
    #[command(flatten)]
    instrument: Instrument,
    /// Write the prior: as Rust (.rs), C (.h, .c), a frame (.bin), or else JSON; may be repeated
    #[arg(long, value_name = "PRIOR.json")]
    prior_out: Vec<PathBuf>,
}

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let priors = self.prior_out.iter().map(|path| ("--prior-out", Some(path.as_path())));
        let mut outputs = Outputs::check(&[&self.file], priors.chain([common.report()]))?;

        progress.stage("Reading");
        let (fleet, record) = self.read(common)?;
        progress.stage("Fitting");
        let options = Options {
            level: common.level.0,
            limit: self.limit.map(|limit| limit.0),
            seed: common.seed,
        };
        let mut analysis = fleet.analyse(&options, &|draws| progress.draws(draws))?;
        let passed_over = record.iter().flat_map(input::flags);
        analysis.flags.extend(passed_over.filter(|flag| flag.kind == FlagKind::PassedOver));

        progress.stage("Writing");
        for path in &self.prior_out {
            outputs
                .write(Some(path), |file| Ok(file.write_all(&encode(analysis.prior()?, path))?))?;
        }
        let report = Devices { options: &options, analysis: &analysis };
        common.write_report(&mut outputs, &self.file, || Ok(report.page()))?;
        let reply = common.reply(&analysis, &record, outputs, || Ok(report.account()))?;
        Ok(reply.sound_if(analysis.converged))
    }

    /// The fleet, and the record of its table.
    fn read(&self, common: &Common) -> Result<(Fleet, Option<Record>)> {
        let input = common.open(&self.file)?;
        let has = |names: &[&str]| input.read(|table| table.has_columns(names));
        let is_plain = self.column.is_none() && self.specimen.is_empty();
        let step = self.instrument.resolution();
        let (fleet, record) = if let Some(mut capture) = input.read(Table::capture)? {
            ensure!(
                is_plain && self.device.is_empty() && step.is_none(),
                "frames carry their own devices, readings and step: leave out --device, --specimen, --column and --resolution"
            );
            if self.instrument.log {
                capture.retain(Scale::Log);
            }
            (Fleet::from_capture(&capture), None)
        } else if self.column.is_none() && has(&["n", "sd"])? {
            ensure!(
                is_plain,
                "--specimen needs readings, and this table has a row of n and sd for each device"
            );
            let devices = self.labels_of_spreads(&input)?;
            let devices: Vec<&str> = devices.iter().map(String::as_str).collect();
            let spreads = input.read(|table| table.spreads(&devices))?;
            (Fleet::from_spreads(&spreads, self.scale(), step), Some(spreads.record))
        } else {
            return self.read_readings(&input);
        };
        Ok((fleet.with_context(|| name(&self.file))?, record))
    }

    /// The columns that were named, or else `device`, `id` or a first column of distinct labels. There may be none.
    fn labels_of_spreads(&self, input: &Input) -> Result<Vec<String>> {
        if !self.device.is_empty() {
            return Ok(self.device.clone());
        }
        for name in ["device", "id"] {
            if input.read(|table| table.has_columns(&[name]))? {
                return Ok(vec![name.into()]);
            }
        }
        let first = input.read(Table::columns)?.into_iter().next();
        let is_label = |first: &input::Column| {
            let query = Query::new().number("n", Domain::Count).number("sd", Domain::NonNegative);
            let data = input.table().read(&query.label(&first.name));
            first.kind != Kind::Numbers
                && data.is_ok_and(|data| data.labels[0].names.len() == data.record.rows)
        };
        Ok(first.filter(is_label).map(|first| first.name).into_iter().collect())
    }

    fn read_readings(&self, input: &Input) -> Result<(Fleet, Option<Record>)> {
        let devices = if self.device.is_empty() { &["device".into()][..] } else { &self.device };
        let domain = if self.instrument.log { Domain::PositiveReading } else { Domain::Reading };
        let query = Query::new().readings(self.column.as_deref(), domain).labels(devices);
        let query = query.labels(&self.specimen);
        let query = if self.pool { query } else { query.other_labels() };
        let mut data = input.read(|table| table.read(&query))?;
        let specimens = Groups::join_all(data.labels.split_off(devices.len()));
        let others = std::mem::take(&mut data.other_labels);
        let (readings, record) = data.into_readings();
        if let Some(label) =
            bayeslet::fleet::forgotten_label(&readings, specimens.as_ref(), others, self.scale())
        {
            let specimen =
                quoted(&[&self.specimen[..], std::slice::from_ref(&label)].concat().join(","));
            bail!(
                "{}: the column {label:?} explains much of the scatter within the devices\n\
                 Use --specimen {specimen} for the scatter within its levels, or --pool to ignore it.",
                name(&self.file)
            );
        }
        let step = self.instrument.resolution();
        let fleet = Fleet::from_specimens(&readings, specimens.as_ref(), self.scale(), step);
        Ok((fleet.with_context(|| name(&self.file))?, Some(record)))
    }

    fn scale(&self) -> Scale {
        if self.instrument.log { Scale::Log } else { Scale::Linear }
    }
}

/// The prior in the form that the file's extension asks for.
fn encode(prior: &PriorTable, path: &Path) -> Vec<u8> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("rs") => prior.to_rust().into(),
        Some("h" | "c") => prior.to_c().into(),
        Some("bin") => prior.to_frame(),
        _ => prior.to_json().into(),
    }
}
