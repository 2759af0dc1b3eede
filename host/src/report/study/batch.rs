//! Many studies in one table.

use super::{Study, figures};
use crate::precision::study::{self, Answer, Batch, Group};
use crate::precision::{Estimate, Limit, Name, Verdict};
use crate::report::account::Grid;
use crate::report::chart::{Axis, BLUE, Chart, Mark, ORANGE};
use crate::report::digits::{self, Rounded, count};
use crate::report::precision::VERDICTS;
use crate::report::{Account, Figure, Page};
use crate::{Flag, Summary};

/// The most groups that a sentence names.
const MOST_NAMED: usize = 12;

/// The answers to a batch of studies, with what they were made from.
#[derive(Clone, Copy, Debug)]
pub struct Studies<'a> {
    /// The studies, in the order of the batch.
    pub studies: &'a [study::Study],
    /// Their answers.
    pub batch: &'a Batch,
}

impl Studies<'_> {
    /// One table of verdicts, the worst named first, and the ratios of the groups' SDs.
    pub fn account(&self) -> Account {
        let Batch { groups, ratios, flags, .. } = self.batch;
        let converged = self.reports().all(|report| report.answer.converged());
        let mut account = Account::new(flags, converged);
        for report in self.reports() {
            let named = |flag: &Flag| {
                Flag::new(flag.kind, format!("{}: {}", report.study.id(), flag.message))
            };
            account.flags.extend(report.answer.analysis.flags.iter().map(named));
        }
        account.answer.push(headline(groups));
        let level = groups.first().map_or(0.95, |group| group.options.model.level);
        let interval = format!("{} interval", digits::level(level));
        let head = ["Group", "", "estimate", &interval, "CV", "limit", "verdict", "EP15"];
        let mut table = Grid::new(head, self.reports().flat_map(rows));
        if table.rows.iter().any(|row| !row[6].is_empty()) {
            table.rows.iter_mut().for_each(|row| row[4].clear());
        }
        if table.rows.iter().any(|row| !row[7].is_empty()) {
            let samples =
                groups.iter().filter_map(|group| group.options.samples).max().unwrap_or(1);
            account.notes.push(format!(
                "A PASS shows that a claim holds. EP15 says whether it is verified in that guideline's \
                 sense, which only means not refuted, with the allowance for {}.",
                count(samples, "sample")
            ));
        }
        if self.reports().any(|report| report.options.model.log) {
            account.notes.push("SDs and their limits are of the natural logarithm.".into());
        }
        account.tables.push(table.without_empty_columns());
        if let Some(first) = ratios.first() {
            let rows =
                ratios.iter().map(|ratio| (ratio.of.clone(), Rounded::positive(&ratio.sigma)));
            account.tables.push(Grid::of_estimates(
                &format!("SD over that of {}", first.to),
                level,
                rows,
            ));
        }
        account
    }

    /// The same, and then each group's own answer with its readings.
    pub fn page(&self) -> Page {
        let mut page = Page::new("How precise is each of these?", self.account());
        page.figures.push(self.figure());
        for report in self.reports() {
            let mut part = report.page();
            if page.record.is_empty() {
                let is_shared =
                    |what: &str| !["Data", "Column"].contains(&what) && !what.ends_with("imit");
                page.record =
                    part.record.iter().filter(|line| is_shared(&line.0)).cloned().collect();
            }
            part.figures.truncate(figures::all(&report).len().max(1));
            page.parts.push((report.study.id().to_owned(), part));
        }
        page
    }

    fn reports(&self) -> impl Iterator<Item = Study<'_>> {
        self.studies.iter().zip(&self.batch.groups).filter_map(|(study, group)| {
            Some(Study { study, options: &group.options, answer: group.answer.as_ref().ok()? })
        })
    }

    /// Each group's repeatability, as a CV if all have one.
    fn figure(&self) -> Figure {
        let is_cv = self.reports().all(|report| report.answer.analysis.cv.is_some());
        let point = |report: Study<'_>| {
            let analysis = &report.answer.analysis;
            (analysis.cv.filter(|_| is_cv).unwrap_or(analysis.sigma), worst(report.answer))
        };
        let points: Vec<(Summary, _)> = self.reports().map(point).collect();
        let ids: Vec<String> = self.reports().map(|report| report.study.id().into()).collect();
        let ends = points.iter().flat_map(|point| [point.0.lower, point.0.upper]);
        let mut chart = Chart::new(
            Axis::named("Group", &ids),
            Axis::ratios(if is_cv { "CV (%)" } else { "SD" }, ends),
        );
        for (x, (sd, verdict)) in (1..).map(f64::from).zip(points) {
            let (colour, label) = if verdict == Some(Verdict::Fail) {
                (ORANGE, "fails a limit")
            } else {
                (BLUE, "estimate and interval")
            };
            chart.draw(&Mark::Line.styled(colour, label), [(x, sd.lower), (x, sd.upper)]);
            chart.draw(&Mark::Dots(3.5).styled(colour, ""), [(x, sd.median)]);
        }
        Figure::new(
            "The repeatability of each group",
            chart,
            "The scatter of replicates, group by group.",
        )
    }
}

fn worst(answer: &Answer) -> Option<Verdict> {
    let has = |verdict: &Verdict| {
        answer
            .analysis
            .estimates
            .iter()
            .any(|one| one.assessment.is_some_and(|met| met.verdict == *verdict))
    };
    VERDICTS.into_iter().map(|verdict| verdict.0).find(has)
}

fn headline(groups: &[Group]) -> String {
    let sentence = |what: &str, has: &dyn Fn(&Group) -> bool| {
        let ids: Vec<&str> =
            groups.iter().filter(|group| has(group)).map(|group| &*group.id).collect();
        let named =
            if ids.len() > MOST_NAMED { String::new() } else { format!(": {}", ids.join(", ")) };
        (!ids.is_empty()).then(|| {
            format!("{what} for {} of {}{named}.", ids.len(), count(groups.len(), "group"))
        })
    };
    let with = |what, verdict| {
        sentence(what, &|group| group.answer.as_ref().is_ok_and(|answer| worst(answer) == verdict))
    };
    let [fail, undecided, pass] = VERDICTS.map(|(verdict, word)| with(word, Some(verdict)));
    let has_verdicts = fail.is_some() || undecided.is_some() || pass.is_some();
    let rest = match has_verdicts {
        true => with("No limit was given", None),
        false => Some(format!(
            "The table has the scatter of {}.",
            count(groups.iter().filter(|group| group.answer.is_ok()).count(), "group")
        )),
    };
    let failed = sentence("NO ANSWER", &|group| group.answer.is_err());
    [fail, failed, undecided, pass, rest].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// A row for the repeatability and for each total, in the measure of its limit.
fn rows(report: Study<'_>) -> Vec<[String; 8]> {
    let (precision, answer) = (report.precision(), report.answer);
    let anova = answer.analysis.runs.as_ref().and_then(|runs| runs.anova);
    let first_limit =
        answer.analysis.estimates.iter().find_map(|one| precision.options.limit_on(&one.name));
    let row = |Estimate { name, summary, cv, assessment, .. }: &Estimate| {
        let limit = precision.options.limit_on(name);
        let is_cv = matches!(limit.or(first_limit.filter(|_| cv.is_some())), Some(Limit::Cv(_)));
        let points = answer.profile.iter().map(|point| if is_cv { point.cv } else { point.sigma });
        let (what, cv, value) = match points.max_by(|a, b| a.median.total_cmp(&b.median)) {
            Some(worst) => ("worst level".into(), None, worst),
            None => (precision.called(name, ""), *cv, cv.filter(|_| is_cv).unwrap_or(*summary)),
        };
        let value = if is_cv { Rounded::cv(&value) } else { Rounded::positive(&value) };
        let verdict =
            VERDICTS.iter().find(|one| assessment.is_some_and(|met| met.verdict == one.0));
        [
            if *name == Name::Sigma { report.study.id().into() } else { String::new() },
            what.trim_end().into(),
            value.median.clone(),
            value.interval(),
            cv.map(|cv| Rounded::cv(&cv).median).unwrap_or_default(),
            limit.map(|limit| precision.bound(limit)).unwrap_or_default(),
            verdict.map_or("", |verdict| verdict.1).into(),
            anova
                .and_then(|anova| anova.verifies(name))
                .map_or("", |is| if is { "yes" } else { "no" })
                .into(),
        ]
    };
    let extra = |what: &str, value: Rounded| {
        let mut row: [String; 8] = Default::default();
        (row[1], row[3], row[2]) = (what.into(), value.interval(), value.median);
        row
    };
    let gauge = answer.gauge.as_ref().map(|gauge| match &gauge.percent_tolerance {
        Some(percent) => extra("of tolerance", Rounded::cv(percent)),
        None => extra("of study", Rounded::cv(&gauge.percent_study)),
    });
    let quantitation =
        answer.quantitation_limit.map(|limit| extra("quantitation", Rounded::positive(&limit)));
    let sds = answer
        .analysis
        .estimates
        .iter()
        .filter(|one| one.name.is_sd() && !matches!(one.name, Name::Between(_)));
    sds.map(row).chain(gauge).chain(quantitation).collect()
}
