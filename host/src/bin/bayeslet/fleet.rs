//! `bayeslet fleet`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bayeslet::fleet::{Fleet, Options, PriorTable, Scale};
use bayeslet::input::{Positive, Record, Select, Table};
use bayeslet::report::Devices;
use clap::Args;

use crate::common::{Common, Instrument, Reply, name};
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
        let analysis = fleet.analyse(&options, &|draws| progress.draws(draws))?;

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
        let (log, step) = (self.instrument.log, self.instrument.resolution());
        let scale = if log { Scale::Log } else { Scale::Linear };
        let has = |names: &[&str]| input.read(|table| table.has_columns(names));
        let (fleet, record) = if let Some(mut capture) = input.read(Table::capture)? {
            ensure!(
                self.device.is_empty() && self.column.is_none() && step.is_none(),
                "frames carry their own devices, readings and step: leave out --device, --column and --resolution"
            );
            if log {
                capture.retain(scale);
            }
            (Fleet::from_capture(&capture), None)
        } else {
            let mut devices: Vec<&str> = self.device.iter().map(String::as_str).collect();
            let has_spreads = self.column.is_none() && has(&["n", "sd"])?;
            if devices.is_empty() {
                // Rows of `n` and `sd` can do without labels.
                let has_id = has_spreads && has(&["id"])?;
                devices.extend(if has_spreads && !has(&["device"])? {
                    has_id.then_some("id")
                } else {
                    Some("device")
                });
            }
            if has_spreads {
                let (spreads, record) = input.read(|table| table.read_spreads(&devices))?;
                (Fleet::from_spreads(&spreads, scale, step), Some(record))
            } else {
                let groups = devices.into_iter().map(String::from).collect();
                let select = Select { column: self.column.clone(), groups, positive: log };
                let (readings, record) =
                    input.read(|table| table.read(&(&select).into()))?.into_readings();
                (Fleet::from_readings(&readings, scale, step), Some(record))
            }
        };
        Ok((fleet.with_context(|| name(&self.file))?, record))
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
