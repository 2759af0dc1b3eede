//! `bayeslet recompute`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bayeslet::fleet::Recomputation;
use bayeslet::input::Table;
use bayeslet::precision::Options;
use bayeslet::report::Recomputed;
use clap::Args;

use crate::common::{Common, Reply, name};
use crate::files::Outputs;
use crate::precision::{PriorOption, prior};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  bayeslet recompute capture.bin
  bayeslet recompute capture.bin --device 7 --sigma-prior prior.json";

/// Work out devices' posteriors again from their frames, beside what they reported
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    /// Captured frames
    file: PathBuf,
    /// Only the devices with these IDs
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    device: Vec<u32>,
    /// The prior of the mean that the devices used, as for `precision`
    #[arg(long, value_name = "PRIOR")]
    mu_prior: Option<PriorOption>,
    /// The prior of the SD that the devices used, as for `precision`
    #[arg(long, value_name = "PRIOR")]
    sigma_prior: Option<PriorOption>,
}

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let tables =
            [&self.mu_prior, &self.sigma_prior].into_iter().filter_map(|prior| match prior {
                Some(PriorOption::Table(path)) => Some(path.as_path()),
                _ => None,
            });
        let inputs: Vec<_> = tables.chain([self.file.as_path()]).collect();
        let mut outputs = Outputs::check(&inputs, [common.report()])?;
        let options = Options {
            mu_prior: prior(&self.mu_prior)?,
            sigma_prior: prior(&self.sigma_prior)?,
            level: common.level.0,
            seed: common.seed,
            ..Options::default()
        };

        progress.stage("Reading");
        let file = name(&self.file);
        let capture = common.open(&self.file)?.read(Table::capture)?;
        let mut capture =
            capture.with_context(|| format!("{file}: this is no capture of frames"))?;
        for id in &self.device {
            ensure!(
                capture.devices.iter().any(|source| source.id == *id),
                "{file}: no frame comes from device {id}"
            );
        }
        let is_wanted = |id: &u32| self.device.is_empty() || self.device.contains(id);
        capture.devices.retain(|source| is_wanted(&source.id));
        capture.shared.retain(is_wanted);
        progress.stage("Fitting");
        let recomputation = Recomputation::of(&capture, &options).context(file)?;

        let report = Recomputed { options: &options, recomputation: &recomputation };
        common.write_report(&mut outputs, &self.file, || Ok(report.page()))?;
        let reply = common.reply(&recomputation, None, outputs, || Ok(report.account()))?;
        Ok(reply.sound_if(recomputation.converged))
    }
}
