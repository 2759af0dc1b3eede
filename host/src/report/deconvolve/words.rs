//! A deconvolution in words.

use super::Deconvolution;
use crate::Summary;
use crate::deconvolve::{Error, Fit};
use crate::mixture::Measurements;
use crate::report::account::{Account, Grid};
use crate::report::digits::{Place, Rounded, count, given, significant};

/// The most atoms or columns that are listed.
const LISTED: usize = 12;
/// The least weight of an atom that is worth a mention.
const VISIBLE: f64 = 0.0005;

pub(super) fn account(report: &Deconvolution<'_>) -> Result<Account, Error> {
    let Deconvolution { fit, level, ranges, flags } = *report;
    let mut account = Account::new(flags, fit.converged());
    let mut rows = match fit.likelihoods().measurements() {
        Some(data) => describe_measurements(report, data, &mut account)?,
        None => describe_matrix(fit, &mut account),
    };
    for &(low, high) in ranges {
        let mass = fit.mass(low, high, level)?;
        let mut share = Rounded::share(&mass);
        if fit.posterior().is_none() {
            share.median = percent(mass.median);
        }
        rows.push((format!("share {}", range(low, high)), share));
    }

    if let Some(posterior) = fit.posterior() {
        if fit.bins().is_none() {
            let bands = posterior.bands(level)?;
            let share = |at: usize| (format!("column {}", at + 1), Rounded::share(&bands[at]));
            rows.splice(0..0, heaviest(fit).into_iter().map(share));
        }
        account.tables.push(Grid::of_estimates("Population", level, rows));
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

fn describe_measurements(
    report: &Deconvolution<'_>,
    data: &Measurements,
    account: &mut Account,
) -> Result<Vec<(String, Rounded)>, Error> {
    let Deconvolution { fit, level, .. } = *report;
    let unit = data.bins.high() - data.bins.low();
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

    let units = data.estimates.len();
    account.answer.push(format!(
        "With the noise of measurement taken out, the true values behind {} average {}, with a \
         standard deviation (SD) of {}. Eight in ten lie between {} and {}.",
        count(units, "estimate"),
        average.median,
        spread.median,
        tenth.median,
        ninetieth.median,
    ));
    if units > 1 {
        let raw_mean = data.estimates.iter().sum::<f64>() / units as f64;
        let squares: f64 =
            data.estimates.iter().map(|value| ((value - raw_mean) / unit).powi(2)).sum();
        let raw_sd = significant(unit * (squares / (units - 1) as f64).sqrt(), 3);
        account
            .answer
            .push(format!("The estimates as measured, noise and all, have an SD of {raw_sd}."));
    }
    let names = ["mean", "SD", "10th percentile", "median", "90th percentile"];
    Ok(names
        .map(String::from)
        .into_iter()
        .zip([average, spread, tenth, median, ninetieth])
        .collect())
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
        (true, false) => format!("above {}", given(low)),
        _ => format!("from {} to {}", given(low), given(high)),
    }
}
