//! The command line: options in, one library call, and the answer out.

mod common;
mod crosscheck;
mod deconvolve;
mod files;
mod fleet;
mod noise;
mod precision;
mod progress;
mod recompute;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use common::{Common, Reply};
use progress::Progress;

/// How precise is a device, and what lies behind noisy results?
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

const EXAMPLES: &str = "\
Examples:
  echo 4.0 3.9 4.0 4.0 4.7 4.2 | bayeslet precision -
  bayeslet selftest adc.csv --limit 8 --resolution 1
  bayeslet deconvolve results.csv --units shrunk.csv
  bayeslet fleet devices.csv --prior-out prior.json
  bayeslet crosscheck precision readings.csv

Exit status: 0 for an answer, 1 for an unconverged fit or a failed cross-check, 2 for bad input.";

#[derive(Debug, Subcommand)]
enum Command {
    Precision(Box<precision::Command>),
    Stability(noise::Stability),
    Selftest(noise::SelfTest),
    Monitor(noise::Monitor),
    Deconvolve(Box<deconvolve::Command>),
    Fleet(fleet::Command),
    Recompute(Box<recompute::Command>),
    Crosscheck(crosscheck::Command),
}

fn main() -> ExitCode {
    match run(&Cli::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            // Nothing is left to do if standard error is closed too.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether the answer passed its own checks.
fn run(Cli { command, common }: &Cli) -> Result<bool> {
    let threads = common.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let progress = Progress::start();
    let Reply { text, is_sound, outputs } = match command {
        Command::Precision(command) => command.run(common, &progress)?,
        Command::Stability(command) => command.run(common, &progress)?,
        Command::Selftest(command) => command.run(common, &progress)?,
        Command::Monitor(command) => command.run(common, &progress)?,
        Command::Deconvolve(command) => command.run(common, &progress)?,
        Command::Fleet(command) => command.run(common, &progress)?,
        Command::Recompute(command) => command.run(common, &progress)?,
        Command::Crosscheck(command) => command.run(common, &progress)?,
    };
    drop(progress);
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written.context("cannot write the answer")?,
    }
    outputs.commit()?;
    Ok(is_sound)
}
