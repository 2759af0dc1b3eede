//! A device's precision in words.

use super::{Precision, limited};
use crate::Summary;
use crate::precision::{Anova, Assessment, Estimate, Limit, Name, Verdict};
use crate::report::account::{Account, Grid};
use crate::report::digits::{self, Place, Rounded, chance, count, significant};

pub(super) fn account(report: &Precision<'_>) -> Account {
    let Precision { options, analysis, .. } = *report;
    let mut account = Account::new(&analysis.flags, analysis.converged());
    let runs = analysis.runs.as_ref();
    for Estimate { name, assessment, .. } in &analysis.estimates {
        let claim = options.limit_on(name).zip(*assessment);
        account.answer.extend(claim.map(|(limit, met)| verdict(report, name, limit, met)));
    }
    account.answer.push(scatter(report));
    account.answer.extend(future(report));
    account.tables.push(estimates(report));
    if let Some(anova) = runs.and_then(|runs| runs.anova) {
        account.tables.push(classical(report, &anova));
        let limits = if options.limit.or(options.within_lab_limit).is_some() {
            " A device that just meets its claim stays under the upper verification limit (UVL) \
             95% of the time, so a figure under the UVL fails to refute the claim; it does not prove it."
        } else {
            " Give a limit to see its upper verification limit."
        };
        account.notes.push(format!(
            "The classical figures ignore rounding and priors.{limits} This is no certification."
        ));
    }
    account.notes.extend(analysis.reason.as_ref().map(|reason| format!("{reason}.")));
    account
}

fn verdict(report: &Precision<'_>, name: &Name, limit: Limit, assessment: Assessment) -> String {
    let (what, bound) = (report.called(name, limited(limit)), report.bound(limit));
    let on_logarithm = report.options.log && matches!(limit, Limit::Sd(_));
    let what = if on_logarithm { what + " of the natural logarithm" } else { what };
    let within = assessment.p_within_limit;
    match assessment.verdict {
        Verdict::Pass => {
            format!(
                "PASS: the {what} is within the limit of {bound}, with {} probability.",
                chance(within)
            )
        }
        Verdict::Fail => {
            format!(
                "FAIL: the {what} is over the limit of {bound}, with {} probability.",
                chance(1.0 - within)
            )
        }
        Verdict::Undecided => {
            let more = match assessment.more_readings {
                Some(more) => {
                    format!("About {} should decide it.", count(about(more), "more reading"))
                }
                None => {
                    "It lies so near the limit that more readings are unlikely to decide it.".into()
                }
            };
            format!(
                "UNDECIDED: these readings cannot tell whether the {what} meets the limit of {bound}. \
                 The probability that it does is {}, and a verdict needs {} either way. {more}",
                chance(within),
                digits::level(report.options.level),
            )
        }
    }
}

/// Rounded up to two digits.
fn about(number: u32) -> usize {
    (number as usize).next_multiple_of(10usize.pow(number.max(10).ilog10() - 1))
}

fn scatter(report: &Precision<'_>) -> String {
    let Precision { options, analysis, .. } = *report;
    let (data, level) = (report.data(), digits::level(options.level));
    let is_hidden = options.resolution.is_some() && analysis.classical.is_some_and(|c| c.sd == 0.0);
    // Readings on the log scale scatter by a share of their size, or if widely, by a factor.
    let in_words = |sd: &Summary, cv: Option<Summary>| match cv.filter(|_| options.log) {
        _ if options.log && analysis.sigma.median > 0.5 => {
            (Rounded::positive(&exponential(sd)), "-fold".to_owned(), "geometric SD")
        }
        Some(cv) => (Rounded::cv(&cv), String::new(), "coefficient of variation, CV"),
        None => (Rounded::positive(sd), report.model_unit(), "standard deviation, SD"),
    };
    let (Rounded { median, lower, upper }, unit, name) = in_words(&analysis.sigma, analysis.cv);
    let mut text = if is_hidden {
        format!(
            "The readings scatter too little for the display to show it. From {data}, the scatter \
             ({name}) is below {upper}{unit}, with {} probability.",
            digits::level(0.5 + options.level / 2.0)
        )
    } else {
        let which = match (&report.readings.groups, &analysis.runs) {
            (Some(_), Some(_)) => "Within one run, readings",
            (Some(_), None) => "Readings of the same specimen",
            (None, _) => "Repeat readings",
        };
        format!(
            "{which} scatter by about {median}{unit} ({name}). From {data}, the true figure is \
             between {lower} and {upper} with {level} probability."
        )
    };
    if let Some(runs) = &analysis.runs {
        let (within_lab, unit, _) = in_words(&runs.within_lab, runs.within_lab_cv);
        text += &format!(
            " With the differences between runs, they scatter by about {}{unit} ({}).",
            within_lab.median,
            within_lab.interval()
        );
    }
    text
}

fn exponential(summary: &Summary) -> Summary {
    let Summary { median, lower, upper, .. } = *summary;
    Summary { mean: None, median: median.exp(), lower: lower.exp(), upper: upper.exp() }
}

fn future(report: &Precision<'_>) -> Option<String> {
    let Precision { options, analysis, .. } = *report;
    let round = if options.log { Rounded::positive } else { Rounded::of };
    let (next, unit) = (analysis.next?, report.unit());
    let Rounded { lower, upper, .. } = round(&next);
    let mut text = format!(
        "The next reading{} should fall between {lower} and {upper}{unit}, with {} probability.",
        if analysis.runs.is_some() { ", in a new run," } else { "" },
        digits::level(options.level),
    );
    if let Some(range) = analysis.tolerance_range {
        let Rounded { lower, upper, .. } =
            round(&Summary { lower: range.lower, upper: range.upper, ..next });
        text += &format!(
            " If you took many more, you can be 95% sure that 95% of them would lie between \
             {lower} and {upper}{unit} (the 95/95 range)."
        );
    }
    Some(text)
}

fn estimates(report: &Precision<'_>) -> Grid {
    let Precision { options, analysis, .. } = *report;
    let scale = if options.log { " of ln(reading)" } else { "" };
    let sds = analysis.estimates.iter().filter(|estimate| estimate.name.is_sd());
    let sd =
        |sd: &Estimate| (report.called(&sd.name, "SD") + scale, Rounded::positive(&sd.summary));
    let cv = |sd: &Estimate| Some((report.called(&sd.name, "CV"), Rounded::cv(&sd.cv?)));
    let mut rows: Vec<_> = sds.clone().map(sd).map(Some).chain(sds.map(cv)).collect();
    let round = if options.log { Rounded::positive } else { Rounded::of };
    rows.push(analysis.mu.map(|mu| (format!("mean{scale}"), Rounded::of(&mu))));
    let typical = analysis.mu.filter(|_| options.log).map(|mu| round(&exponential(&mu)));
    rows.push(typical.map(|typical| ("geometric mean".to_owned(), typical)));
    rows.push(analysis.next.map(|next| ("next reading".to_owned(), round(&next))));
    Grid::of_estimates("", options.level, rows.into_iter().flatten())
}

fn classical(report: &Precision<'_>, anova: &Anova) -> Grid {
    let options = report.options;
    let row = |name: &str, sd: f64, df: Option<f64>, claim: Option<(Limit, f64)>| {
        let cv = if options.log { (sd * sd).exp_m1().sqrt() } else { sd / anova.mean };
        let limit = claim.map(|(limit, uvl)| match limit {
            Limit::Sd(_) => significant(uvl, 4),
            Limit::Cv(_) => significant(uvl, 3) + "%",
        });
        [
            name.to_owned(),
            significant(sd, 4),
            report.analysis.cv.map(|_| significant(100.0 * cv, 3) + "%").unwrap_or_default(),
            df.map(|df| format!("{df:.0}")).unwrap_or_default(),
            limit.unwrap_or_default(),
        ]
    };
    let repeatability = options.limit.zip(anova.repeatability_verification_limit);
    let within_lab = options.within_lab_limit.zip(anova.within_lab_verification_limit);
    let mean = Place::of(anova.within_lab, 3).write(anova.mean);
    Grid::new(
        [&format!("Classical ANOVA (mean {mean})"), "SD", "CV", "df", "UVL"],
        [
            row("repeatability", anova.repeatability, Some(anova.repeatability_df), repeatability),
            row("between-run", anova.between_run, None, None),
            row("within-lab", anova.within_lab, Some(anova.within_lab_df), within_lab),
        ],
    )
    .without_empty_columns()
}
