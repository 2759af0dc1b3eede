//! A deconvolution in words.

use super::Deconvolution;
use crate::Summary;
use crate::deconvolve::{Error, Fit};
use crate::mixture::{Bins, Family};
use crate::report::account::{Account, Grid};
use crate::report::digits::{self, Place, Rounded, count, given, significant};

/// The most atoms or columns that are listed.
const LISTED: usize = 12;
/// The least weight of an atom that is worth a mention.
const VISIBLE: f64 = 0.0005;

pub(super) fn account(report: &Deconvolution<'_>) -> Result<Account, Error> {
    let Deconvolution { fit, level, ranges, flags } = *report;
    let mut account = Account::new(flags, fit.converged());
    let mut rows = match fit.likelihoods().origin() {
        Some(origin) => describe_units(report, origin, &mut account)?,
        None => describe_matrix(fit, &mut account),
    };
    for &(low, high) in ranges {
        rows.push((
            format!("share {}", range(low, high)),
            rounded_share(fit, &fit.mass(low, high, level)?),
        ));
    }

    if let Some(posterior) = fit.posterior() {
        if fit.bins().is_none() {
            let bands = posterior.bands(level)?;
            let share = |at: usize| (format!("column {}", at + 1), Rounded::share(&bands[at]));
            rows.splice(0..0, heaviest(fit).into_iter().map(share));
        }
        account.tables.push(Grid::of_estimates("Population", level, rows));
        if !posterior.shapes.is_empty() {
            let shape =
                |(shape, probability): &(_, f64)| format!("{shape} {:.0}%", 100.0 * probability);
            let shapes: Vec<String> = posterior.shapes.iter().map(shape).collect();
            account.notes.push(format!(
                "The probability of each shape of population: {}.",
                shapes.join(", ")
            ));
        }
        let checks = posterior.diagnostics;
        account.notes.push(format!(
            "Method: {}, with the prior {}; {}. R-hat {:.3}, effective sample size {:.0}.",
            fit.method(),
            posterior.prior,
            fit.reason(),
            checks.max_rhat,
            checks.min_ess_bulk
        ));
    } else {
        if !rows.is_empty() {
            let rows = rows.into_iter().map(|(name, value)| [name, value.median]);
            account.tables.push(Grid::new(["Population", "estimate"], rows));
        }
        if fit.saved().is_some() {
            let density: f64 = fit.ln_densities()?.iter().sum();
            account.notes.push(format!(
                "Nothing was fitted: {}. Under it, these units have a log predictive density of {density:.2}.",
                fit.reason()
            ));
            return Ok(account);
        }
        account.tables.push(atoms(fit));
        let npmle = fit.npmle()?;
        account.notes.push(format!(
            "Method: npmle, the single most likely population. It has no error bars, and puts \
             everything on a few points even where the truth is smooth. Log-likelihood {:.4}, KKT \
             gap {:.1e}.",
            npmle.log_likelihood, npmle.kkt_gap
        ));
    }
    Ok(account)
}

fn describe_units(
    report: &Deconvolution<'_>,
    (family, bins): (&dyn Family, &Bins),
    account: &mut Account,
) -> Result<Vec<(String, Rounded)>, Error> {
    let Deconvolution { fit, level, .. } = *report;
    let unit = bins.high() - bins.low();
    let spread = fit.summary(|population| population.sd(), level)?;
    // The NPMLE has no interval to set the digits, so the spread does.
    let round = |summary: Summary| match report.fit.posterior() {
        Some(_) => Rounded::of(&summary),
        None => Rounded::at(&summary, Place::of(spread.median, 3)),
    };
    let average = round(fit.summary(|population| population.mean(), level)?);
    let percentile = |share| fit.summary(|population| population.quantile(share), level).map(round);
    let [tenth, median, ninetieth] = [percentile(0.1)?, percentile(0.5)?, percentile(0.9)?];
    let spread = round(spread);

    let next = fit.predictive()?;
    let next = Summary::of_quantiles(None, |p| next.quantile(p), level);
    let likelihoods = fit.likelihoods();
    let counted = (0..family.units()).filter(|&unit| likelihoods.weight(unit) > 0.0);
    let raw: Vec<f64> = counted.map(|unit| family.estimate(unit)).collect();
    let whose = match fit.saved() {
        Some(_) => "In the saved population, the true values".into(),
        None => format!(
            "With the noise of measurement taken out, the true values behind {}",
            count(raw.len(), "estimate")
        ),
    };
    account.answer.push(format!(
        "{whose} average {}, with a standard deviation (SD) of {}. Eight in ten lie between {} and {}.",
        average.median, spread.median, tenth.median, ninetieth.median,
    ));
    if raw.len() > 1 && fit.saved().is_none() {
        let raw_mean = raw.iter().sum::<f64>() / raw.len() as f64;
        let squares: f64 = raw.iter().map(|value| ((value - raw_mean) / unit).powi(2)).sum();
        let raw_sd = significant(unit * (squares / (raw.len() - 1) as f64).sqrt(), 3);
        account
            .answer
            .push(format!("The estimates as measured, noise and all, have an SD of {raw_sd}."));
    }
    let names = ["mean", "SD", "10th percentile", "median", "90th percentile"];
    let mut rows: Vec<_> = names
        .map(String::from)
        .into_iter()
        .zip([average, spread, tenth, median, ninetieth])
        .collect();
    let null_share = fit.null_share(level)?.filter(|share| share.upper >= 0.005);
    if let Some(share) = null_share {
        rows.push(("share at zero".into(), rounded_share(fit, &share)));
        account.notes.push(format!(
            "The share at zero may hold values up to about {} from it, which these data cannot tell \
             from none.",
            significant(fit.near_zero(), 1)
        ));
    }
    match fit.posterior() {
        Some(_) => rows.push(("a new unit".into(), Rounded::of(&next))),
        None => {
            let interval = Rounded::of(&next).interval();
            account
                .answer
                .push(format!("A new unit's {} interval is {interval}.", digits::level(level)));
        }
    }
    Ok(rows)
}

fn rounded_share(fit: &Fit, share: &Summary) -> Rounded {
    let mut rounded = Rounded::share(share);
    if fit.posterior().is_none() {
        rounded.median = percent(share.median);
    }
    rounded
}

fn describe_matrix(fit: &Fit, account: &mut Account) -> Vec<(String, Rounded)> {
    let weights = fit.weights();
    let top = (0..weights.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
    account.answer.push(format!(
        "Of {}, column {} explains the largest share of the {}: {}.",
        count(weights.len(), "column"),
        top + 1,
        count(fit.likelihoods().units(), "row"),
        percent(weights[top]),
    ));
    Vec::new()
}

/// The bins with the most weight, from left to right.
fn heaviest(fit: &Fit) -> Vec<usize> {
    let weights = fit.weights();
    let mut bins: Vec<usize> = (0..weights.len()).filter(|&bin| weights[bin] >= VISIBLE).collect();
    bins.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    bins.truncate(LISTED);
    bins.sort_unstable();
    bins
}

fn atoms(fit: &Fit) -> Grid {
    let (listed, centers, weights) = (heaviest(fit), fit.centers(), fit.weights());
    let widths = fit.bins().map(|bins| bins.widths());
    let name = |bin: usize| match &widths {
        Some(widths) => Place::of(widths[bin] * 1.001, 2).write(centers[bin]),
        None => (bin + 1).to_string(),
    };
    let rest = 1.0 - listed.iter().map(|&bin| weights[bin]).sum::<f64>();
    let rows = listed.iter().map(|&bin| [name(bin), percent(weights[bin])]);
    let rest = (rest >= VISIBLE).then(|| ["elsewhere".to_owned(), percent(rest)]);
    Grid::new([if widths.is_some() { "Value" } else { "Column" }, "share"], rows.chain(rest))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn range(low: f64, high: f64) -> String {
    match (low.is_finite(), high.is_finite()) {
        (false, true) => format!("below {}", given(high)),
        // `--above` starts just past its value, to leave out an atom there.
        (true, false) => format!(
            "above {}",
            [low, low.next_down()]
                .map(given)
                .into_iter()
                .min_by_key(String::len)
                .unwrap_or_default()
        ),
        _ => format!("from {} to {}", given(low), given(high)),
    }
}
