//! `bayeslet deconvolve`.

mod data;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bayeslet::deconvolve::{self, Fit, Method, Options, Prior, Saved, UnitResult};
use bayeslet::input::{self, Number, Span};
use bayeslet::mcmc::Sampling;
use bayeslet::mixture::{self, UnitSummary};
use bayeslet::report::Deconvolution;
use clap::{Args, ValueEnum};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub use self::data::Data;
use self::data::Source;
use crate::common::{Common, Reply, name};
use crate::files::Outputs;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  bayeslet deconvolve results.csv --units shrunk.csv --report results.html
  bayeslet deconvolve results.csv --bins -2.05:4.95:70 --prior dirichlet:1 --mass -0.55:0.45
  bayeslet deconvolve triplicates.csv --unit specimen --column value --save-population known.json
  bayeslet deconvolve deaths.csv --count deaths --exposure years --above 0.01 --units rates.csv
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
    /// auto (normal, sparse or smooth, as the data say), gp or dirichlet:ALPHA [default: auto]
    #[arg(long)]
    prior: Option<Prior>,
    /// Whether the prior auto lets true values be exactly zero
    #[arg(long, default_value = "auto", ignore_case = true)]
    null: Null,
    /// For npmle: host is f64 on all threads; core is the device's own f32 code
    #[arg(long, default_value = "host", ignore_case = true)]
    engine: Engine,
    /// Give the share of the population in this range; may be repeated
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    mass: Vec<Span>,
    /// Give the share of the population above this value, and each unit's probability of it
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, conflicts_with = "likelihoods")]
    above: Option<Number>,
    /// Write the input with each unit's mean, sd, lower, upper, lfsr and rank
    #[arg(long, value_name = "OUT.csv", conflicts_with = "likelihoods")]
    units: Option<PathBuf>,
    /// Add this many draws of each unit's true value to --units
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        hide_default_value = true,
        requires = "units"
    )]
    #[arg(value_parser = clap::value_parser!(u16).range(..=10_000))]
    unit_draws: u16,
    #[command(flatten)]
    sampler: Sampler,
    /// Write the posterior's draws
    #[arg(long, value_name = "OUT.csv")]
    save_draws: Option<PathBuf>,
    /// Write the population: as Rust (.rs), C (.h, .c), a frame (.bin), or else JSON; may be repeated
    #[arg(long, value_name = "OUT.json", conflicts_with = "likelihoods")]
    save_population: Vec<PathBuf>,
    /// Score the units under a saved population, and do not fit again
    #[arg(long, value_name = "FILE.json")]
    #[arg(conflicts_with_all = ["likelihoods", "bins", "method", "prior", "null", "engine", "chains", "draws", "save_draws"])]
    population: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Null {
    Auto,
    None,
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

impl Command {
    pub fn run(&self, common: &Common, progress: &Progress) -> Result<Reply> {
        let options = self.options(common)?;
        let files = [
            common.report(),
            ("--units", self.units.as_deref()),
            ("--save-draws", self.save_draws.as_deref()),
        ];
        let populations =
            self.save_population.iter().map(|path| ("--save-population", Some(path.as_path())));
        let inputs = [self.data.paths(), self.population.as_deref().into_iter().collect()].concat();
        let mut outputs = Outputs::check(&inputs, files.into_iter().chain(populations))?;

        progress.stage("Reading");
        let load = |path: &Path| Saved::load(path).with_context(|| name(path));
        let saved = self.population.as_deref().map(load).transpose()?;
        let (units, source) = self.data.read(common, &options, saved.as_ref())?;
        let cells = units.count().saturating_mul(self.unit_draws.into());
        ensure!(
            cells <= Sampling::MAX_VALUES,
            "--unit-draws would write {cells} numbers, and the limit is {}",
            Sampling::MAX_VALUES
        );
        progress.stage("Fitting");
        let fit = match &saved {
            Some(saved) => saved.score(units),
            None => options.fit_with_progress(units, &|draws| progress.draws(draws)),
        };
        let fit = fit.map_err(|error| source.explain(error))?;

        progress.stage("Writing");
        let level = common.level.0;
        let above = self.above.map(|Number(value)| (value.next_up(), f64::INFINITY));
        let mut ranges: Vec<_> = self.mass.iter().map(|span| (span.low, span.high)).collect();
        let mut overview = fit.overview(level, &ranges)?;
        overview.share_above = above.map(|(low, high)| fit.mass(low, high, level)).transpose()?;
        overview.flags.extend(input::flags(&source.record));
        ranges.extend(above);
        let report = Deconvolution { fit: &fit, level, ranges: &ranges, flags: &overview.flags };
        for path in &self.save_population {
            outputs.write(Some(path), |file| Ok(file.write_all(&encode(&fit.save()?, path)?)?))?;
        }
        outputs
            .write(self.units.as_deref(), |file| self.write_units(&fit, &source, common, file))?;
        outputs.write(self.save_draws.as_deref(), |file| Ok(report.write_draws(file)?))?;
        common.write_report(&mut outputs, inputs[0], || Ok(report.page()?))?;
        let reply = common.reply(&overview, &source.record, outputs, || Ok(report.account()?))?;
        Ok(reply.sound_if(fit.converged()))
    }

    fn write_units(
        &self,
        fit: &Fit,
        source: &Source<'_>,
        common: &Common,
        file: &mut dyn Write,
    ) -> Result<()> {
        let results = fit.results(common.level.0, self.above.map(|above| above.0))?;
        let densities = fit.saved().map(|_| fit.ln_densities()).transpose()?;
        let draws = (self.unit_draws > 0).then(|| fit.draws(self.unit_draws.into())).transpose()?;

        let mut names = vec!["mean", "sd", "lower", "upper", "lfsr"];
        names.extend(self.above.map(|_| "p_above"));
        names.extend(["rank", "rank_lower", "rank_upper"]);
        names.extend(fit.saved().map(|_| "log_predictive_density"));
        let numbered: Vec<String> =
            (1..=self.unit_draws).map(|draw| format!("draw_{draw}")).collect();
        names.extend(numbered.iter().map(String::as_str));

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(common.seed);
        let row = |(unit, result): (usize, &UnitResult)| {
            let UnitSummary { mean, sd, lower, upper, lfsr } = result.summary;
            let mut row = Vec::with_capacity(names.len());
            row.extend([mean, sd, lower, upper, lfsr].into_iter().chain(result.p_above));
            row.extend(
                [result.rank.estimate, result.rank.lower, result.rank.upper]
                    .map(|rank| rank as f64),
            );
            row.extend(densities.as_ref().map(|densities| densities[unit]));
            row.extend(draws.iter().flat_map(|draws| draws.of(unit, &mut rng)));
            row
        };
        source.write(&names, results.iter().enumerate().map(row), file)
    }

    fn options(&self, common: &Common) -> Result<Options> {
        let engine = match (self.engine, self.method) {
            (Engine::Host, _) => mixture::Engine::Host,
            (Engine::Core, Method::Auto | Method::Npmle) => mixture::Engine::Core,
            (Engine::Core, method) => bail!("--engine core computes only npmle, not {method}"),
        };
        // The NPMLE is the mode under the flat Dirichlet prior, so that one is no contradiction.
        let needs_posterior = [
            (
                "--prior",
                self.prior
                    .is_some_and(|prior| ![Prior::Auto, Prior::Dirichlet(1.0)].contains(&prior)),
            ),
            ("--chains or --draws", self.sampler.is_given()),
            ("--save-draws", self.save_draws.is_some()),
        ];
        if (self.method == Method::Npmle || self.engine == Engine::Core)
            && let Some((option, _)) = needs_posterior.iter().find(|(_, is_given)| *is_given)
        {
            bail!("{option} needs a posterior, and npmle has none: use --method auto or nuts");
        }
        let sampling = self.sampler.sampling(Sampling::default(), common)?;
        let null =
            if self.null == Null::Auto { deconvolve::Null::Auto } else { deconvolve::Null::None };
        Ok(Options { method: self.method, prior: self.prior, null, engine, sampling })
    }
}

/// The population in the form that the file's extension asks for.
fn encode(saved: &Saved, path: &Path) -> Result<Vec<u8>> {
    Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("rs") => saved.to_rust()?.into(),
        Some("h" | "c") => saved.to_c()?.into(),
        Some("bin") => saved.to_frame()?,
        _ => saved.to_json().into(),
    })
}
