//! `bayeslet crosscheck`.

use std::path::Path;

use anyhow::Result;
use bayeslet::crosscheck::{self, Comparison};
use bayeslet::deconvolve::{Method, Options, Prior};
use bayeslet::input::{self, Record};
use bayeslet::mixture::Engine;
use bayeslet::report::Crosscheck;
use clap::{Args, Subcommand};

use crate::common::{Common, Reply};
use crate::files::Outputs;
use crate::progress::Progress;
use crate::{deconvolve, precision};

const PRECISION: &str = "  bayeslet crosscheck precision potassium.csv --resolution 0.1";
const DECONVOLVE: &str = "  bayeslet crosscheck deconvolve results.csv --bins -2:5:70";

/// Check the device's f32 code against the host, on your own data
#[derive(Debug, Args)]
#[command(after_help = format!("Examples:\n{PRECISION}\n{DECONVOLVE}"))]
pub struct Command {
    #[command(subcommand)]
    subject: Subject,
}

/// The hidden options let any command line be checked as it stands. Both engines run regardless.
#[derive(Debug, Subcommand)]
enum Subject {
    /// Set the f32 grid against NUTS
    #[command(after_help = format!("Examples:\n{PRECISION}"))]
    Precision {
        #[command(flatten)]
        model: Box<precision::Model>,
        #[arg(long = "engine", hide = true, ignore_case = true)]
        _engine: Option<precision::Engine>,
    },
    /// Set the f32 NPMLE against the f64 one
    #[command(after_help = format!("Examples:\n{DECONVOLVE}"))]
    Deconvolve {
        #[command(flatten)]
        data: Box<deconvolve::Data>,
        #[arg(long = "engine", hide = true, ignore_case = true)]
        _engine: Option<deconvolve::Engine>,
        #[arg(long = "method", hide = true)]
        _method: Option<Method>,
        #[arg(long = "prior", hide = true)]
        _prior: Option<Prior>,
    },
}

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let (paths, reference): (Vec<&Path>, _) = match &self.subject {
            Subject::Precision { model, .. } => (model.paths(), "NUTS"),
            Subject::Deconvolve { data, .. } => (data.paths(), "the NPMLE in f64"),
        };
        let mut outputs = Outputs::check(&paths, [common.report()])?;
        progress.stage("Checking");
        let (mut comparison, record) = self.compare(common)?;
        comparison.flags.extend(input::flags(&record));

        let report = Crosscheck { comparison: &comparison, reference };
        common.write_report(&mut outputs, paths[0], || Ok(report.page()))?;
        let reply = common.reply(&comparison, &record, outputs, || Ok(report.account()))?;
        Ok(reply.sound_if(comparison.agree))
    }

    /// The checks, and the record of what was read.
    fn compare(&self, common: &Common) -> Result<(Comparison, Record)> {
        match &self.subject {
            Subject::Precision { model, .. } => model.crosscheck(common),
            Subject::Deconvolve { data, .. } => {
                let options = Options { engine: Engine::Core, ..Options::default() };
                let (units, source) = data.read(common, &options, None)?;
                Ok((crosscheck::deconvolve(&units.into_likelihoods())?, source.record))
            }
        }
    }
}
