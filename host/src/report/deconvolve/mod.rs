//! A deconvolution, for people.

mod figures;
mod words;

use std::io::{self, Write};

use super::account::Grid;
use super::digits::{self, Place, count, significant};
use super::{Account, Page};
use crate::Flag;
use crate::deconvolve::{Error, Fit, Posterior};
use crate::mcmc::Diagnostics;
use crate::mixture::{Bins, Family, Npmle};

/// A fitted population, and what was asked about it.
#[derive(Clone, Copy, Debug)]
pub struct Deconvolution<'a> {
    /// The fit.
    pub fit: &'a Fit,
    /// The probability of each interval.
    pub level: f64,
    /// The ranges, as `(low, high)`, whose share of the population is wanted.
    pub ranges: &'a [(f64, f64)],
    /// The fit's flags, and any about its input.
    pub flags: &'a [Flag],
}

impl Deconvolution<'_> {
    /// The answer in words.
    pub fn account(&self) -> Result<Account, Error> {
        words::account(self)
    }

    /// The answer with its figures and diagnostics.
    pub fn page(&self) -> Result<Page, Error> {
        let fit = self.fit;
        let npmle = fit.npmle()?;
        let mut page = Page::new("The population behind the estimates", self.account()?);
        page.figures.push(figures::population(fit, &npmle)?);
        page.figures.extend(figures::shrinkage(fit, self.level)?);
        if let Some(posterior) = fit.posterior() {
            page.figures.push(figures::chains(fit, posterior));
            page.figures.push(figures::sample_sizes(fit, posterior));
        }
        page.appendix.push(("Diagnostics".into(), diagnostics(fit.posterior(), &npmle)));

        page.record("Data", count(fit.likelihoods().units(), "unit"));
        page.record(
            "Model",
            fit.likelihoods().origin().map_or_else(|| matrix_model(fit), family_model),
        );
        if let Some(posterior) = fit.posterior() {
            page.record("Prior", posterior.prior);
        }
        page.record("Method", format!("{}: {}", fit.method(), fit.reason()));
        page.record("Level", digits::level(self.level));
        Ok(page)
    }

    /// Writes the posterior's draws as CSV: `chain`, `draw`, and the weights `bin_1`, `bin_2` and
    /// so on. The NPMLE has no draws, and gives only the header.
    pub fn write_draws(&self, mut output: impl Write) -> io::Result<()> {
        write!(output, "chain,draw")?;
        (1..=self.fit.weights().len()).try_for_each(|bin| write!(output, ",bin_{bin}"))?;
        writeln!(output)?;
        let Some(Posterior { draws, .. }) = self.fit.posterior() else { return Ok(()) };
        for (at, weights) in draws.iter().enumerate() {
            write!(output, "{},{}", at / draws.per_chain() + 1, at % draws.per_chain() + 1)?;
            for weight in weights {
                output.write_all(b",")?;
                serde_json::to_writer(&mut output, weight)?;
            }
            writeln!(output)?;
        }
        Ok(())
    }
}

fn family_model((family, bins): (&dyn Family, &Bins)) -> String {
    let (atom, bins) = (bins.null().map_or("", |_| ", or exactly at zero"), bins.plain());
    let place = Place::of(bins.high() - bins.low(), 4);
    let kind = if bins.common_width().is_some() { "equal bin" } else { "unequal bin" };
    format!(
        "{}; true values lie on {} from {} to {}{atom}",
        family.describe(),
        count(bins.count(), kind),
        place.write(bins.low()),
        place.write(bins.high()),
    )
}

fn matrix_model(fit: &Fit) -> String {
    let weighted = if fit.likelihoods().weights().is_some() { ", with weighted rows" } else { "" };
    format!(
        "a mixture of the {} of a likelihood matrix{weighted}",
        count(fit.weights().len(), "column")
    )
}

fn diagnostics(posterior: Option<&Posterior>, npmle: &Npmle) -> Grid {
    let row = |name: &str, value: String, wanted: String| [name.to_owned(), value, wanted];
    let mut rows = Vec::new();
    if let Some(Posterior { diagnostics: checks, prior_information_ratio, .. }) = posterior {
        let enough = || format!("at least {}", Diagnostics::MIN_ESS);
        let ratio = prior_information_ratio.map_or("-".into(), |ratio| significant(ratio, 3));
        rows.extend([
            row("Chains × draws", format!("{} × {}", checks.chains, checks.draws), String::new()),
            row(
                "Greatest R-hat",
                format!("{:.3}", checks.max_rhat),
                format!("at most {}", Diagnostics::MAX_RHAT),
            ),
            row(
                "Least effective sample size, bulk",
                format!("{:.0}", checks.min_ess_bulk),
                enough(),
            ),
            row(
                "Least effective sample size, tail",
                format!("{:.0}", checks.min_ess_tail),
                enough(),
            ),
            row("Divergences", checks.divergences.to_string(), "0".into()),
            row("Stops at the greatest tree depth", checks.max_depth_stops.to_string(), "0".into()),
            row("Prior information ratio", ratio, String::new()),
        ]);
    }
    rows.extend([
        row("NPMLE: log-likelihood", format!("{:.4}", npmle.log_likelihood), String::new()),
        row("NPMLE: KKT gap", format!("{:.1e}", npmle.kkt_gap), "near 0".into()),
    ]);
    Grid::new(["Check", "value", "should be"], rows)
}
