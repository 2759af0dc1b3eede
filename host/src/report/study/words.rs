//! What a design adds to the account of a precision.

use super::{Study, tables};
use crate::precision::study::{Gauge, Goal, Growth, Plan};
use crate::precision::{Name, Verdict};
use crate::report::Account;
use crate::report::digits::{self, Rounded, chance, given, significant};
use crate::report::precision::VERDICTS;

pub(super) fn account(report: &Study<'_>) -> Account {
    let (precision, answer) = (report.precision(), report.answer);
    let planned = answer.plan.as_ref().map(|plan| &plan.of);
    let mut account;
    if answer.profile.is_empty() {
        account = precision.verdicts("", planned);
        if let Some(gauge) = &answer.gauge {
            let (verdict, words) = self::gauge(report, gauge);
            let rank = |verdict| VERDICTS.iter().position(|one| one.0 == verdict);
            let leads =
                answer.analysis.assessment.is_some_and(|one| rank(verdict) < rank(one.verdict));
            account.answer.insert(account.answer.len() - usize::from(leads), words);
        }
        precision.add_estimates(&mut account);
    } else {
        account = precision.verdicts(" across the range", None);
        account.answer.extend([profile(report)].into_iter().chain(quantitation(report)));
        account.tables.push(tables::profile(report));
    }
    account.answer.extend(limits(report));
    account.answer.extend(answer.plan.as_ref().map(|plan| self::plan(report, plan)));
    if !answer.components.is_empty() {
        let shares = answer.components.iter();
        let shares: Vec<_> =
            shares.map(|one| format!("{} {:.0}%", one.name, 100.0 * one.share)).collect();
        account.notes.push(format!("Shares of the variance: {}.", shares.join(", ")));
    }
    if answer.components.iter().any(|component| component.sd.median == 0.0) {
        account.notes.push(
            "An SD of zero means that those means differ less than the scatter within them would \
             make them. The totals allow for that, and so may lie a little under a part."
                .into(),
        );
    }
    account.tables.extend(tables::classical(report));
    let has_claim = report.options.model.limit.or(report.options.model.within_lab_limit).is_some();
    if has_claim && answer.analysis.runs.as_ref().is_some_and(|runs| runs.anova.is_some()) {
        precision.add_verification(&mut account);
    } else if !answer.variance_table.is_empty() {
        account.notes.push("The classical figures ignore rounding and priors.".into());
    }
    account
}

/// How the gauge fares against 30%, and the words for it.
fn gauge(report: &Study<'_>, gauge: &Gauge) -> (Verdict, String) {
    let ([within_10, within_30], level) = (gauge.p_within_10_and_30, report.options.model.level);
    let of = |percent, what: &str| {
        let percent = Rounded::cv(percent);
        format!("about {} of the {what} ({})", percent.median, percent.interval())
    };
    let mut takes = of(&gauge.percent_study, "study variation");
    let mut classical = format!("{:.2}% of the study variation", gauge.classical.percent_study);
    if let Some((percent, by_anova)) =
        gauge.percent_tolerance.zip(gauge.classical.percent_tolerance)
    {
        takes = format!("{} and {takes}", of(&percent, "tolerance"));
        classical = format!("{by_anova:.2}% of the tolerance, {classical}");
    }
    let (verdict, class, band, probability) = if within_10 >= level {
        (Verdict::Pass, "GOOD", "within 10%", within_10)
    } else if within_30 >= level {
        (Verdict::Pass, "ACCEPTABLE", "within 30%", within_30)
    } else if 1.0 - within_30 >= level {
        (Verdict::Fail, "UNACCEPTABLE", "over 30%", 1.0 - within_30)
    } else {
        (Verdict::Undecided, "UNDECIDED", "within 30%", within_30)
    };
    let pooled = if gauge.classical.interaction_pooled { "pooled" } else { "kept" };
    let words = format!(
        "{class}: the gauge takes {takes}. It is {band} with {} probability, where 10% is \
         customarily good and 30% the most to accept. The classical figures are {classical} and {} \
         distinct {}, with the interaction {pooled} (p = {:.3}).",
        chance(probability),
        gauge.classical.distinct_categories,
        if gauge.classical.distinct_categories == 1 { "category" } else { "categories" },
        gauge.classical.interaction_p,
    );
    (verdict, words)
}

fn profile(report: &Study<'_>) -> String {
    let (precision, points) = (report.precision(), &report.answer.profile);
    let [low, high] = [points[0], points[points.len() - 1]].map(|point| {
        format!(
            "{}{} (CV {}) at {}{}",
            Rounded::positive(&point.sigma).median,
            precision.model_unit(),
            Rounded::cv(&point.cv).median,
            significant(point.level, 3),
            precision.unit()
        )
    });
    let scale = if report.options.model.log { " of ln(reading)" } else { "" };
    let course = if low == high {
        format!("is about {low}")
    } else {
        format!("goes from about {low} to {high}")
    };
    format!("From {}, the SD{scale} {course}.", precision.data())
}

fn quantitation(report: &Study<'_>) -> Option<String> {
    let target = given(report.options.quantitation_cv?);
    let Some(limit) = report.answer.quantitation_limit else {
        return Some(format!(
            "The CV does not fall to {target}%, so there is no limit of quantitation."
        ));
    };
    let (Rounded { median, lower, upper }, unit) =
        (Rounded::positive(&limit), report.precision().unit());
    let upper = if limit.upper.is_finite() { upper } else { "beyond the range".into() };
    let level = digits::level(report.options.model.level);
    Some(if limit.median == 0.0 {
        format!("The CV is within {target}% down to the lowest level, and far below it.")
    } else {
        format!(
            "The CV falls to {target}% at about {median}{unit}: the limit of quantitation lies \
             between {lower} and {upper} with {level} probability."
        )
    })
}

fn limits(report: &Study<'_>) -> Option<String> {
    let limits = report.answer.sites.as_ref()?.limits?;
    let unit = report.precision().model_unit();
    Some(format!(
        "Two results{} should differ by at most r = {}{unit} within one run, and R = {}{unit} between \
         two sites, 95% of the time (2.8 times the classical SDs).",
        if report.options.model.log { "' natural logarithms" } else { "" },
        significant(limits.repeatability, 3),
        significant(limits.reproducibility, 3),
    ))
}

fn plan(report: &Study<'_>, Plan { of, goal, by, .. }: &Plan) -> String {
    let sd = report.precision().called(of, if *of == Name::Sigma { "" } else { "SD" });
    let goal = match goal {
        Goal::Verdict => format!("To decide the {}", sd.trim_end()),
        Goal::HalfInterval => format!("To halve the interval of the {sd}"),
    };
    let plural = |name: &str| {
        let ending = if name.ends_with("ch") { "es" } else { "s" };
        let is_plain = name.ends_with(|c: char| c.is_ascii_alphabetic() && c != 's');
        if is_plain { format!("{name}{ending}") } else { format!("levels of {name}") }
    };
    let way = |(at, Growth { name, now, needed, .. }): (usize, &Growth)| {
        let each = at.checked_sub(1).map(|outer| format!(" per {}", by[outer].name));
        let now = given((now * 10.0).round() / 10.0);
        Some(format!(
            "{} {}{} in place of {now}",
            (*needed)?,
            plural(name),
            each.unwrap_or_default()
        ))
    };
    let ways: Vec<String> = by.iter().enumerate().filter_map(way).collect();
    let useless: Vec<_> =
        by.iter().filter(|one| one.needed.is_none()).map(|one| plural(&one.name)).collect();
    match (ways.join(", or "), useless.join(" or ")) {
        (ways, useless) if ways.is_empty() => format!("{goal}, more {useless} alone would not do."),
        (ways, useless) if useless.is_empty() => format!("{goal}, take about {ways}."),
        (ways, useless) => format!("{goal}, take about {ways}. More {useless} alone would not do."),
    }
}
