//! The figures that a design adds.

use super::Study;
use crate::Summary;
use crate::input::Groups;
use crate::precision::study::{Design, Factor, ProfilePoint};
use crate::precision::{Limit, Moments};
use crate::report::Figure;
use crate::report::chart::{Axis, BLUE, Chart, GREY, Mark, ORANGE, thinned};
use crate::report::digits;

const MOST_SHOWN: usize = 3000;

pub(super) fn all(report: &Study<'_>) -> Vec<Figure> {
    let (design, cells) = (report.study.design(), report.study.readings().groups.as_ref());
    match (design, cells) {
        (Design::Specimens(_), Some(specimens)) if !report.answer.profile.is_empty() => {
            vec![profile(report, specimens, false), profile(report, specimens, true)]
        }
        _ if report.study.is_summarised() => Vec::new(),
        (Design::Gauge { part, operator }, Some(cells)) => {
            vec![
                by_factor(report, part, cells, None),
                by_factor(report, operator, cells, Some(part)),
            ]
        }
        (Design::Nested { .. }, Some(cells)) => {
            vec![by_factor(report, design.factors()[0], cells, None)]
        }
        _ => Vec::new(),
    }
}

fn moments(values: &[f64], groups: &Groups) -> Vec<Moments> {
    Moments::by_group(values.iter().copied().map(Moments::of), &groups.of_row, groups.names.len())
}

/// The readings at each level of `factor`, cell by cell, less the means of another factor if given.
fn by_factor(report: &Study<'_>, factor: &Factor, cells: &Groups, less: Option<&Factor>) -> Figure {
    let (precision, levels) = (report.precision(), factor.levels());
    let mut values: Vec<f64> = precision.readings.values.iter().map(|one| one.number()).collect();
    let mut label = "Reading".to_owned();
    if let Some(other) = less {
        let means = moments(&values, other.levels());
        values
            .iter_mut()
            .zip(&other.levels().of_row)
            .for_each(|(value, &at)| *value -= means[at as usize].mean);
        label += " less its part's mean";
    }
    // Each cell has its own place within the slot of its level.
    let (mut ranks, mut counts) = (vec![None; cells.names.len()], vec![0.0; levels.names.len()]);
    for (&cell, &level) in cells.of_row.iter().zip(&levels.of_row) {
        ranks[cell as usize].get_or_insert_with(|| {
            counts[level as usize] += 1.0;
            counts[level as usize] - 0.5
        });
    }
    let point = |at: usize| {
        let (level, rank) = (levels.of_row[at] as usize, ranks[cells.of_row[at] as usize]);
        (level as f64 + 0.65 + 0.7 * rank.unwrap_or_default() / counts[level], values[at])
    };
    let y = Axis::around(precision.reading_label(&label), values.iter().copied());
    let mut chart = Chart::new(Axis::named(factor.name(), &levels.names), y);
    let dots = Mark::Dots(if values.len() < 150 { 2.8 } else { 1.6 });
    chart.draw(&dots.styled(BLUE, "readings"), thinned(values.len(), MOST_SHOWN).map(point));
    let (means, marked) = (moments(&values, levels), &report.answer.levels);
    for at in thinned(means.len(), 200) {
        let is_marked = |one: &crate::precision::study::Level| {
            one.id == levels.names[at] && (one.mean_stands_out || one.scatter_stands_out)
        };
        let style = if marked.iter().any(is_marked) {
            Mark::Line.styled(ORANGE, "one that stands out")
        } else {
            Mark::Line.styled(GREY, format!("mean of each {}", factor.name()))
        };
        chart.draw(&style, [0.6, 1.4].map(|x| (at as f64 + x, means[at].mean)));
    }
    let caption = "Replicates stand one above another. Look for a group that lies apart from the \
                   others, or scatters more.";
    Figure::new(format!("The readings, by {}", factor.name()), chart, caption)
}

/// The SD or the CV against the level, with each specimen's own.
fn profile(report: &Study<'_>, specimens: &Groups, is_cv: bool) -> Figure {
    let (precision, model, points) =
        (report.precision(), &report.options.model, &report.answer.profile);
    let values: Vec<f64> = precision.readings.values.iter().map(|one| one.number()).collect();
    let all = moments(&values, specimens);
    let own = thinned(all.len(), MOST_SHOWN).map(|at| all[at]).filter(|one| one.squares > 0.0).map(
        |one| {
            let (level, sd) = (one.mean.abs(), (one.squares / (one.count - 1.0)).sqrt());
            (
                level,
                if is_cv {
                    100.0 * sd / level
                } else if model.log {
                    sd / level
                } else {
                    sd
                },
            )
        },
    );
    let of = |point: &ProfilePoint| -> Summary { if is_cv { point.cv } else { point.sigma } };
    let limit =
        model.limit.filter(|limit| matches!(limit, Limit::Cv(_)) == is_cv).map(Limit::bound);
    let target = report.options.quantitation_cv.filter(|_| is_cv);
    let heights = points.iter().flat_map(|point| [of(point).lower / 3.0, 2.0 * of(point).upper]);
    let label = if is_cv { "CV (%)".into() } else { precision.label("SD") };
    let mut chart = Chart::new(
        Axis::ratios(precision.reading_label("Level"), points.iter().map(|point| point.level)),
        Axis::ratios(label, heights.chain(limit).chain(target)),
    );
    let own: Vec<_> = own.filter(|&(x, y)| chart.x.contains(x) && chart.y.contains(y)).collect();
    chart.draw(&Mark::Dots(if own.len() < 50 { 3.0 } else { 1.4 }).styled(GREY, "specimens"), own);
    let band = points.iter().map(|point| (point.level, of(point).lower, of(point).upper));
    chart.band(&Mark::Area(0.2).styled(BLUE, format!("{} band", digits::level(model.level))), band);
    chart.draw(
        &Mark::Line.styled(BLUE, "profile"),
        points.iter().map(|point| (point.level, of(point).median)),
    );
    chart.horizontal(&Mark::Dashes.styled(ORANGE, "limit"), limit);
    chart.horizontal(&Mark::Dashes.styled(GREY, "quantitation"), target);
    let caption = "With few replicates, single specimens scatter widely about the profile, and some lie off the plot.";
    Figure::new(if is_cv { "The CV, by level" } else { "The SD, by level" }, chart, caption)
}
