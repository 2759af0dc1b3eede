//! The tables that a design adds.

use super::Study;
use crate::precision::study::{Level, ProfilePoint, Source};
use crate::precision::{Moments, cv};
use crate::report::account::Grid;
use crate::report::digits::{self, Place, Rounded, significant};

/// The analysis of variance, with Satterthwaite's intervals.
pub(super) fn classical(report: &Study<'_>) -> Option<Grid> {
    let (model, answer) = (&report.options.model, report.answer);
    answer.variance_table.first()?;
    let mean = answer.mean;
    let row = |source: &Source| {
        let has_cv = answer.analysis.cv.is_some();
        let cv = mean
            .filter(|_| has_cv)
            .map(|mean| significant(cv(source.sd, mean, model.log), 3) + "%");
        let ends = source.lower.zip(source.upper);
        let is_sum = source.mean_square.is_none();
        [
            if is_sum { source.name.replace('_', "-") } else { source.name.clone() },
            format!("{:.*}", usize::from(is_sum), source.df),
            significant(source.sd, 4),
            cv.unwrap_or_default(),
            format!("{:.1}%", 100.0 * source.share),
            ends.map(|(lower, upper)| {
                format!("{} to {}", significant(lower, 4), significant(upper, 4))
            })
            .unwrap_or_default(),
        ]
    };
    let interval = format!("{} interval", digits::level(model.level));
    let head = ["Classical ANOVA", "df", "SD", "CV", "share", &interval];
    Some(Grid::new(head, answer.variance_table.iter().map(row)).without_empty_columns())
}

pub(super) fn profile(report: &Study<'_>) -> Grid {
    let (points, model) = (&report.answer.profile, &report.options.model);
    let row = |point: &ProfilePoint| {
        let (sd, cv) = (Rounded::positive(&point.sigma), Rounded::cv(&point.cv));
        [
            significant(point.level, 3),
            sd.median.clone(),
            sd.interval(),
            cv.median.clone(),
            cv.interval(),
        ]
    };
    let interval = format!("{} interval", digits::level(model.level));
    let sd = if model.log { "SD of ln" } else { "SD" };
    let shown = points.iter().step_by(if points.len() == 21 { 2 } else { 1 });
    Grid::new(["Level", sd, &interval, "CV", &interval], shown.map(row))
}

/// Mandel's h and k of each level of the outermost factor.
pub(super) fn levels(report: &Study<'_>) -> Option<Grid> {
    let (levels, factor) = (&report.answer.levels, report.answer.components.first()?);
    levels.first()?;
    let place = Place::of(report.answer.analysis.sigma.median, 3);
    let marked =
        |value: f64, stands_out| format!("{}{value:.2}", if stands_out { "* " } else { "" });
    let row = |level: &Level| {
        [
            level.id.clone(),
            level.n.to_string(),
            place.write(level.mean),
            level.sd.map(|sd| place.write(sd)).unwrap_or_default(),
            marked(level.h, level.mean_stands_out),
            level.k.map(|k| marked(k, level.scatter_stands_out)).unwrap_or_default(),
        ]
    };
    Some(Grid::new(
        [&factor.name, "n", "mean", "SD", "Mandel's h", "Mandel's k"],
        levels.iter().map(row),
    ))
}

/// The rows of n, mean and SD that a study was read from.
pub(super) fn summaries(report: &Study<'_>) -> Grid {
    let (study, readings) = (report.study, report.study.readings());
    let places: Vec<usize> = (0..readings.values.len()).collect();
    let row = |places: &[usize]| {
        let of: Moments = places.iter().map(|&at| readings.values[at].number()).collect();
        let label = readings
            .groups
            .as_ref()
            .map(|groups| groups.names[groups.of_row[places[0]] as usize].clone());
        let sd = (of.squares / (of.count - 1.0)).sqrt();
        [
            label.unwrap_or_default(),
            places.len().to_string(),
            Place::of(sd, 4).write(of.mean),
            significant(sd, 4),
        ]
    };
    Grid::new(
        ["", "n", "mean", "SD"],
        places.chunk_by(|&a, &b| study.row_of(a) == study.row_of(b)).map(row),
    )
}
