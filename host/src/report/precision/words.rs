//! A device's precision in words.

use super::{Kind, Precision, VERDICTS, limited};
use crate::precision::{
    Anova, Assessment, Estimate, Limit, Name, Outlier, Verdict, cv, two_digits,
};
use crate::report::account::{Account, Grid};
use crate::report::digits::{self, Place, Rounded, chance, count, significant};
use crate::{FlagKind, Summary};

impl Precision<'_> {
    /// An account that so far has the verdicts, the worst first. `scope` says where a limit must hold,
    /// and `planned` is an SD whose need of more readings is told elsewhere.
    pub(in crate::report) fn verdicts(&self, scope: &str, planned: Option<&Name>) -> Account {
        let Self { options, analysis, .. } = *self;
        let mut account = Account::new(&analysis.flags, analysis.converged());
        for (wanted, _) in VERDICTS {
            for Estimate { name, assessment, .. } in &analysis.estimates {
                let claim =
                    options.limit_on(name).zip(assessment.filter(|met| met.verdict == wanted));
                account.answer.extend(claim.map(|(limit, met)| {
                    verdict(self, name, limit, met, scope)
                        + &more(met).filter(|_| planned != Some(name)).unwrap_or_default()
                }));
            }
        }
        account.answer.extend(verified(self));
        account.notes.extend(analysis.reason.as_ref().map(|reason| format!("{reason}.")));
        account
    }

    /// Adds the scatter and the next reading, in words and in a table.
    pub(in crate::report) fn add_estimates(&self, account: &mut Account) {
        account.answer.push(scatter(self));
        account
            .answer
            .extend(worth(self).into_iter().chain(without_outliers(self)).chain(future(self)));
        account.tables.push(estimates(self));
        account.tables.extend(outliers(self));
    }

    /// Adds the classical figures of runs, beside their verification limits.
    pub(in crate::report) fn add_verification(&self, account: &mut Account) {
        let Some(anova) = self.analysis.runs.as_ref().and_then(|runs| runs.anova) else { return };
        account.tables.push(classical(self, &anova));
        let limits = if self.options.limit.or(self.options.within_lab_limit).is_some() {
            format!(
                " A device that just meets its claim stays under the upper verification limit (UVL) \
                 {} of the time. With both claims, the within-lab df of the UVL is at their ratio.",
                digits::level((1e4 - 500.0 / anova.samples as f64).round() / 1e4)
            )
        } else {
            " Give a limit to see its upper verification limit.".into()
        };
        account.notes.push(format!(
            "The classical figures ignore rounding and priors.{limits} This is no certification."
        ));
    }
}

/// EP15's own decision on each claim.
fn verified(report: &Precision<'_>) -> Option<String> {
    let anova = report.analysis.runs.as_ref()?.anova?;
    let clause = |name: Name| {
        let not = if anova.verifies(&name)? { "" } else { "NOT " };
        Some(format!("the {} is {not}verified", report.called(&name, "claim")))
    };
    let clauses: Vec<String> =
        [Name::Sigma, Name::WithinLab].into_iter().filter_map(clause).collect();
    (!clauses.is_empty()).then(|| {
        format!(
            "In the sense of CLSI EP15, for a study of {}, {}. Verified means that the readings do not \
             refute a claim. Only a PASS shows that it holds.",
            count(anova.samples, "sample"),
            clauses.join(" and ")
        )
    })
}

fn verdict(
    report: &Precision<'_>,
    name: &Name,
    limit: Limit,
    assessment: Assessment,
    scope: &str,
) -> String {
    let (what, bound) = (report.called(name, limited(limit)), report.bound(limit));
    let on_logarithm = report.options.log && matches!(limit, Limit::Sd(_));
    let what = if on_logarithm { what + " of the natural logarithm" } else { what };
    let within = assessment.p_within_limit;
    match assessment.verdict {
        Verdict::Pass => {
            format!(
                "PASS: the {what} is within the limit of {bound}{scope}, with {} probability.",
                chance(within)
            )
        }
        Verdict::Fail => {
            let scope = if scope.is_empty() { "" } else { " in part of the range" };
            format!(
                "FAIL: the {what} is over the limit of {bound}{scope}, with {} probability.",
                chance(1.0 - within)
            )
        }
        Verdict::Undecided => {
            format!(
                "UNDECIDED: these readings cannot tell whether the {what} meets the limit of {bound}{scope}. \
                 The probability that it does is {}, and a verdict needs {} either way.",
                chance(within),
                digits::level(report.options.level),
            )
        }
    }
}

/// What would settle a verdict that is undecided.
fn more(assessment: Assessment) -> Option<String> {
    (assessment.verdict == Verdict::Undecided).then(|| match assessment.more_readings {
        Some(more) => format!(
            " About {} would give an even chance of a verdict.",
            count(about(more), "more reading")
        ),
        None => " It lies so near the limit that more readings are unlikely to decide it.".into(),
    })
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
        let which = match report.kind() {
            Kind::Repeats => "Repeat readings",
            Kind::Specimens => "Readings of the same specimen",
            Kind::Runs => "Within one run, readings",
            Kind::Sites => "At one site, readings",
            Kind::Gauge => "One operator's readings of a part",
        };
        format!(
            "{which} scatter by about {median}{unit} ({name}). From {data}, the true figure is \
             between {lower} and {upper} with {level} probability."
        )
    };
    for Estimate { name, summary, cv, .. } in report.totals() {
        let (total, unit, _) = in_words(summary, *cv);
        let between = match name {
            Name::WithinLab => "runs",
            Name::Reproducibility => "sites",
            _ => "operators",
        };
        text += &format!(
            " With the differences between {between}, they scatter by about {}{unit} ({}).",
            total.median,
            total.interval()
        );
    }
    text
}

fn worth(report: &Precision<'_>) -> Option<String> {
    let analysis = report.analysis;
    analysis.flags.iter().find(|flag| flag.kind == FlagKind::Correlated)?;
    let (readings, worth) =
        (count(analysis.n, "reading"), two_digits(analysis.effective_n?) as usize);
    Some(format!(
        "These {readings} are worth about {}, and every interval here allows for that.",
        count(worth, "independent one")
    ))
}

fn without_outliers(report: &Precision<'_>) -> Option<String> {
    let (without, unit) = (report.analysis.without_outliers?, report.model_unit());
    let (sd, scale) = (
        Rounded::positive(&without.sigma),
        if report.options.log { " of ln(reading)" } else { "" },
    );
    let mean = without
        .mu
        .as_ref()
        .map(Rounded::of)
        .map(|mu| format!(", and the mean {}{unit} ({})", mu.median, mu.interval()));
    Some(format!(
        "That includes {}. For the other {} alone, the SD{scale} is about {}{unit} ({}){}.",
        count(report.analysis.outliers.len(), "outlier"),
        count(without.n, "reading"),
        sd.median,
        sd.interval(),
        mean.unwrap_or_default(),
    ))
}

fn outliers(report: &Precision<'_>) -> Option<Grid> {
    const MOST_LISTED: usize = 20;
    let all = &report.analysis.outliers;
    let row = |outlier: &Outlier| [format!("line {}", outlier.line), digits::given(outlier.value)];
    let rest = all
        .len()
        .checked_sub(MOST_LISTED + 1)
        .map(|rest| [format!("{} more", rest + 1), "in the JSON".into()]);
    (!all.is_empty()).then(|| {
        Grid::new(["Outlier", "reading"], all.iter().take(MOST_LISTED).map(row).chain(rest))
    })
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
        match report.totals().last().map(|total| &total.name) {
            Some(Name::Reproducibility) => ", at a new site,",
            Some(_) => ", in a new run,",
            None => "",
        },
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
    let row = |name: Name, sd: f64, df: f64, uvl: Option<f64>| {
        let limit = options.limit_on(&name).zip(uvl).map(|(limit, uvl)| match limit {
            Limit::Sd(_) => significant(uvl, 4),
            Limit::Cv(_) => significant(uvl, 3) + "%",
        });
        let cv = significant(cv(sd, anova.mean, options.log), 3) + "%";
        [
            report.called(&name, "").trim_end().to_owned(),
            significant(sd, 4),
            report.analysis.cv.map(|_| cv).unwrap_or_default(),
            limit.unwrap_or_default(),
            uvl.map(|_| format!("{df:.0}")).unwrap_or_default(),
        ]
    };
    let Anova { repeatability, repeatability_df, within_lab, within_lab_df, .. } = *anova;
    let mean = Place::of(within_lab, 3).write(anova.mean);
    Grid::new(
        [&format!("Verification (mean {mean})"), "SD", "CV", "UVL", "df of the UVL"],
        [
            row(
                Name::Sigma,
                repeatability,
                repeatability_df,
                anova.repeatability_verification_limit,
            ),
            row(Name::WithinLab, within_lab, within_lab_df, anova.within_lab_verification_limit),
        ],
    )
    .without_empty_columns()
}
