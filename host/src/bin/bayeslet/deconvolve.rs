//! `bayeslet deconvolve`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bayeslet::deconvolve::{Method, Options, Prior};
use bayeslet::input::{self, Span, Table};
use bayeslet::mcmc::Sampling;
use bayeslet::mixture::{self, Bins, Likelihoods};
use bayeslet::report::Deconvolution;
use clap::{Args, ValueEnum};

use crate::common::{Answer, Common, Input, name};
use crate::files::Outputs;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  bayeslet deconvolve results.csv --units shrunk.csv --report results.html
  bayeslet deconvolve results.csv --bins -2.05:4.95:70 --prior dirichlet:1 --mass -0.55:0.45
  bayeslet deconvolve --likelihoods matrix.csv --method npmle --json";

/// Find the population behind noisy estimates, and shrink each towards it
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    #[command(flatten)]
    data: Data,
    /// auto (laplace if it passes its check, else nuts), npmle, laplace or nuts
    #[arg(long, default_value = "auto")]
    method: Method,
    /// gp (smooth) or dirichlet:ALPHA [default: gp; for a matrix, dirichlet:1]
    #[arg(long)]
    prior: Option<Prior>,
    /// For npmle: host is f64 on all threads; core is the device's own f32 code
    #[arg(long, default_value = "host", ignore_case = true)]
    engine: Engine,
    /// Give the share of the population in this range; may be repeated
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    mass: Vec<Span>,
    /// Write the input with each unit's mean, sd, lower, upper and lfsr
    #[arg(long, value_name = "OUT.csv", conflicts_with = "likelihoods")]
    units: Option<PathBuf>,
    #[command(flatten)]
    sampler: Sampler,
    /// Write the posterior's draws
    #[arg(long, value_name = "OUT.csv")]
    save_draws: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Engine {
    Host,
    Core,
}

/// How much NUTS samples.
#[derive(Debug, Args)]
pub struct Sampler {
    /// The sampler's chains [default: 4]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    chains: Option<usize>,
    /// The draws in each chain; more are taken if they have not converged [default: 1000]
    #[arg(long, value_name = "PER_CHAIN", allow_negative_numbers = true)]
    draws: Option<usize>,
}

impl Sampler {
    pub fn is_given(&self) -> bool {
        self.chains.is_some() || self.draws.is_some()
    }

    /// `usual` with these options, checked against the limits.
    pub fn sampling(&self, usual: Sampling, common: &Common) -> Result<Sampling> {
        let (chains, draws) =
            (self.chains.unwrap_or(usual.chains), self.draws.unwrap_or(usual.draws));
        let sampling = Sampling { chains, draws, seed: common.seed, ..usual };
        sampling.check(1)?;
        Ok(sampling)
    }
}

/// The options that say what is deconvolved.
#[derive(Debug, Args)]
pub struct Data {
    /// A table of estimates and standard errors, or - for standard input
    #[arg(required_unless_present = "likelihoods")]
    file: Option<PathBuf>,
    /// The column of estimates
    #[arg(long, value_name = "COLUMN", default_value = "estimate")]
    estimate: String,
    /// The column of standard errors
    #[arg(long, value_name = "COLUMN", default_value = "se")]
    se: String,
    /// K equal bins from LO to HI, or their edges with commas [default: from the data]
    #[arg(long, value_name = "LO:HI:K", allow_hyphen_values = true)]
    bins: Option<Bins>,
    /// Instead of FILE: a matrix with a row for each unit and a column for each bin
    #[arg(long, value_name = "MATRIX.csv", conflicts_with_all = ["file", "estimate", "se", "bins"])]
    likelihoods: Option<PathBuf>,
    /// A weight for each row of the matrix
    #[arg(long, value_name = "W.csv", requires = "likelihoods", conflicts_with = "file")]
    weights: Option<PathBuf>,
}

/// The data, and the table that they came from.
pub struct Loaded<'a> {
    pub likelihoods: Likelihoods,
    pub skipped: usize,
    input: Input<'a>,
}

impl Data {
    /// The input files, the main one first.
    pub fn paths(&self) -> Vec<&Path> {
        [&self.file, &self.likelihoods, &self.weights]
            .into_iter()
            .filter_map(Option::as_deref)
            .collect()
    }

    pub fn load(&self, common: &Common, options: &Options) -> Result<Loaded<'_>> {
        let path = self.paths()[0];
        let input = common.open(path)?;
        let (mut likelihoods, skipped) = if self.likelihoods.is_some() {
            let matrix = input.read(Table::matrix)?;
            (Likelihoods::matrix(matrix.values, matrix.columns).with_context(|| name(path))?, 0)
        } else {
            let input::Estimates { estimates, standard_errors, skipped } =
                input.read(|table| table.estimates(&self.estimate, &self.se))?;
            let bins = match &self.bins {
                Some(bins) => bins.clone(),
                None => options.default_bins(&estimates, &standard_errors)?,
            };
            (
                Likelihoods::gaussian(estimates, standard_errors, bins)
                    .with_context(|| name(path))?,
                skipped,
            )
        };
        if let Some(path) = &self.weights {
            let weights = common.open(path)?.read(Table::weights)?;
            likelihoods = likelihoods.with_weights(weights).with_context(|| name(path))?;
        }
        Ok(Loaded { likelihoods, skipped, input })
    }
}

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Answer> {
        let options = self.options(common)?;
        let files = [
            common.report(),
            ("--units", self.units.as_deref()),
            ("--save-draws", self.save_draws.as_deref()),
        ];
        let mut outputs = Outputs::check(&self.data.paths(), files)?;

        progress.stage("Reading");
        let Loaded { likelihoods, skipped, input } = self.data.load(common, &options)?;
        // A stream's text is in memory, and only `--units` needs it again.
        let input = self.units.is_some().then_some(input);
        progress.stage("Fitting");
        let fit = options.fit_with_progress(likelihoods, &|draws| progress.draws(draws))?;

        progress.stage("Writing");
        let level = common.level.0;
        let ranges: Vec<_> = self.mass.iter().map(|span| (span.low, span.high)).collect();
        let mut overview = fit.overview(level, &ranges)?;
        overview.flags.extend(input::skipped_flag(skipped));
        let report = Deconvolution { fit: &fit, level, ranges: &ranges, flags: &overview.flags };
        if let Some(input) = input {
            outputs.write(self.units.as_deref(), |file| {
                let units = fit.units(level)?.into_iter();
                let values =
                    units.map(|unit| [unit.mean, unit.sd, unit.lower, unit.upper, unit.lfsr]);
                let names = ["mean", "sd", "lower", "upper", "lfsr"];
                let read = [&*self.data.estimate, &self.data.se];
                Ok(input.table().write_with_columns(read, names, values, file)?)
            })?;
        }
        outputs.write(self.save_draws.as_deref(), |file| Ok(report.write_draws(file)?))?;
        common.write_report(&mut outputs, self.data.paths()[0], || Ok(report.page()?))?;
        let text = common.text(&overview, skipped, || Ok(report.account()?))?;
        outputs.commit()?;
        Ok(Answer { text, is_sound: fit.converged() })
    }

    fn options(&self, common: &Common) -> Result<Options> {
        let engine = match (self.engine, self.method) {
            (Engine::Host, _) => mixture::Engine::Host,
            (Engine::Core, Method::Auto | Method::Npmle) => mixture::Engine::Core,
            (Engine::Core, method) => bail!("--engine core computes only npmle, not {method}"),
        };
        // The NPMLE is the mode under the flat Dirichlet prior, so that one is no contradiction.
        let needs_posterior = [
            ("--prior", self.prior.is_some_and(|prior| prior != Prior::Dirichlet(1.0))),
            ("--chains or --draws", self.sampler.is_given()),
            ("--save-draws", self.save_draws.is_some()),
        ];
        if (self.method == Method::Npmle || self.engine == Engine::Core)
            && let Some((option, _)) = needs_posterior.iter().find(|(_, is_given)| *is_given)
        {
            bail!("{option} needs a posterior, and npmle has none: use --method auto or nuts");
        }
        let sampling = self.sampler.sampling(Sampling::default(), common)?;
        Ok(Options { method: self.method, prior: self.prior, engine, sampling })
    }
}
