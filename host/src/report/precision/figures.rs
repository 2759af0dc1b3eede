//! The figures of a device's precision.

use super::{Kind, Precision};
use crate::Summary;
use crate::input::Reading;
use crate::precision::{Limit, Marginal, Moments, Name, Surface};
use crate::report::Figure;
use crate::report::chart::{Axis, BLUE, Chart, GREY, Mark, ORANGE, thinned};
use crate::report::digits::{self, count};

pub(super) fn all(report: &Precision<'_>) -> Vec<Figure> {
    let mut figures =
        Vec::from_iter((!report.readings.values.is_empty()).then(|| readings(report)));
    if let Some(plots) = &report.analysis.plots {
        figures.push(sigma(report, &plots.sigma));
        figures.extend(plots.mu.as_ref().zip(report.analysis.mu).map(|(curve, mu)| {
            let chart = marginal(report, report.label("Mean"), curve, &mu, None, |_| 1.0);
            Figure::new("The mean (mu)", chart, belief("mean", curve))
        }));
        figures.extend(plots.joint.as_ref().map(|surface| joint(report, surface)));
        figures.extend(futures(report, &plots.futures));
    }
    figures
}

impl Precision<'_> {
    /// An axis's label, for a quantity on the model's scale.
    pub(in crate::report) fn label(&self, name: &str) -> String {
        if self.options.log { format!("{name} of ln(reading)") } else { self.reading_label(name) }
    }

    pub(in crate::report) fn reading_label(&self, name: &str) -> String {
        self.readings.unit().map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit})"))
    }
}

fn readings(report: &Precision<'_>) -> Figure {
    const SHOWN: usize = 2000;
    let (values, log) = (&report.readings.values, report.options.log);
    let specimens = report.readings.groups.as_ref().filter(|_| report.analysis.mu.is_none());
    let on_scale = |at: usize| if log { values[at].number().ln() } else { values[at].number() };
    let means = specimens.map(|groups| {
        let each = (0..values.len()).map(|at| Moments::of(on_scale(at)));
        (groups, Moments::by_group(each, &groups.of_row, groups.names.len()))
    });
    let height = |at: usize| match &means {
        Some((groups, means)) => on_scale(at) - means[groups.of_row[at] as usize].mean,
        None => values[at].number(),
    };
    let by_height = |a: &usize, b: &usize| height(*a).total_cmp(&height(*b));
    let mut shown: Vec<usize> = thinned(values.len(), SHOWN).collect();
    let mut caption = "Look for a trend, a step, or a reading far from the rest.".to_owned();
    if values.len() > SHOWN {
        shown.extend(
            [(0..values.len()).min_by(by_height), (0..values.len()).max_by(by_height)]
                .into_iter()
                .flatten(),
        );
        caption +=
            &format!(" Shown: {}, evenly spaced, and the two extremes.", count(SHOWN, "reading"));
    }

    let next = report.analysis.next;
    let heights = shown
        .iter()
        .map(|&at| height(at))
        .chain(next.iter().flat_map(|next| [next.lower, next.upper]));
    let y = match specimens {
        Some(_) if log => Axis::around("ln(reading) less its replicates' mean", heights),
        Some(_) => Axis::around(report.reading_label("Reading less its replicates' mean"), heights),
        None if log => Axis::ratios(report.reading_label("Reading"), heights),
        None => Axis::around(report.reading_label("Reading"), heights),
    };
    let mut chart = Chart::new(Axis::counting("Order", values.len()), y);
    if let Some(next) = next {
        let label = format!("next reading, {}", digits::level(report.options.level));
        let ends = [chart.x.low, chart.x.high].map(|x| (x, next.lower, next.upper));
        chart.band(&Mark::Area(0.12).styled(BLUE, label), ends);
    }
    chart.horizontal(&Mark::Dashes.styled(GREY, "centre"), [next.map_or(0.0, |next| next.median)]);

    let runs = report.readings.groups.as_ref().filter(|_| report.kind() == Kind::Runs);
    let dots = Mark::Dots(if values.len() < 150 { 3.5 } else { 1.7 });
    let styles = [
        dots.styled(BLUE, if runs.is_some() { "odd runs" } else { "readings" }),
        dots.styled("#1b7f5c", "even runs"),
        Mark::Down.styled(ORANGE, "below this bound"),
        Mark::Up.styled(ORANGE, "above this bound"),
    ];
    let style_of = |at: usize| match values[at] {
        Reading::Value(_) => runs.map_or(0, |runs| runs.of_row[at] as usize % 2),
        Reading::Below(_) => 2,
        Reading::Above(_) => 3,
    };
    for (index, style) in styles.iter().enumerate() {
        let members = shown.iter().filter(|&&at| style_of(at) == index);
        chart.draw(style, members.map(|&at| ((at + 1) as f64, height(at))));
    }
    Figure::new("The readings, in order", chart, caption)
}

fn capital(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

fn sigma(report: &Precision<'_>, curve: &Marginal) -> Figure {
    let Precision { options, analysis, .. } = *report;
    let limit = options.limit.and_then(|limit| match limit {
        Limit::Sd(sd) => Some(sd),
        Limit::Cv(percent) if options.log => Some((percent / 100.0).powi(2).ln_1p().sqrt()),
        Limit::Cv(percent) => Some(percent / 100.0 * analysis.mu?.median),
    });
    let name = &capital(&report.called(&Name::Sigma, "SD"));
    let step = options.resolution.map_or(0.0, |step| {
        step / analysis.next.filter(|_| options.log).map_or(1.0, |next| next.median)
    });
    let default_prior = |sigma: f64| sigma / (sigma * sigma + step * step / 12.0);
    let chart = marginal(report, report.label(name), curve, &analysis.sigma, limit, default_prior);
    let mut caption = belief("SD", curve);
    if let Some(limit) = limit.filter(|&limit| !chart.x.contains(limit)) {
        let side = if limit > chart.x.high { "right" } else { "left" };
        caption += &format!(" The limit lies far off to the {side}.");
    } else if matches!(options.limit, Some(Limit::Cv(_))) && !options.log {
        caption += " The limit on the CV is drawn at the estimated mean.";
    }
    Figure::new("The scatter (sigma)", chart, caption)
}

fn belief(what: &str, curve: &Marginal) -> String {
    let prior = match curve.prior {
        Some(_) => "The prior is what was believed before them.",
        None => "The default prior leaves everything to them; only its shape is drawn.",
    };
    format!("How plausible each {what} is, given the readings. {prior}")
}

fn marginal(
    report: &Precision<'_>,
    label: String,
    curve: &Marginal,
    summary: &Summary,
    limit: Option<f64>,
    default_prior: impl Fn(f64) -> f64,
) -> Chart {
    let Marginal { points, posterior, prior } = curve;
    let span = Axis::exactly("", points.iter().copied());
    let (width, margin) = (span.high - span.low, 0.04 * (span.high - span.low));
    let near =
        limit.filter(|limit| (span.low - 2.0 * width..span.high + 2.0 * width).contains(limit));
    let ends = near.into_iter().flat_map(|limit| [(limit - margin).max(0.0), limit + margin]);
    let peak = posterior.iter().copied().fold(0.0, f64::max);
    let heights = prior.iter().flatten().map(|height| height.min(1.5 * peak)).chain([peak]);
    let mut chart = Chart::new(
        Axis::exactly(label, ends.chain([span.low, span.high])),
        Axis::from_zero("Plausibility", heights).unnumbered(),
    );

    let along = |heights: &[f64]| points.iter().copied().zip(heights.to_vec()).collect::<Vec<_>>();
    let inside =
        along(posterior).into_iter().filter(|(x, _)| (summary.lower..=summary.upper).contains(x));
    let interval = format!("{} interval", digits::level(report.options.level));
    chart.draw(&Mark::Line.styled(BLUE, "posterior"), along(posterior));
    chart.draw(&Mark::Area(0.18).styled(BLUE, interval), inside);
    if let Some(prior) = prior {
        chart.draw(&Mark::Line.styled(GREY, "prior"), along(prior));
    } else {
        let scale = 0.1 * peak / default_prior(summary.median);
        let shape =
            chart.x.points(points.len()).into_iter().filter(|&x| default_prior(x).is_finite());
        chart.draw(
            &Mark::Dashes.styled(GREY, "default prior"),
            shape.map(|x| (x, scale * default_prior(x))),
        );
    }
    chart.vertical(&Mark::Dashes.styled(ORANGE, "limit"), limit);
    chart
}

fn joint(report: &Precision<'_>, surface: &Surface) -> Figure {
    let widest = report.totals().last().map_or(&Name::Sigma, |total| &total.name);
    let name = &capital(&report.called(widest, "SD"));
    let mut chart = Chart::new(
        Axis::exactly(report.label("Mean"), surface.mu.iter().copied()),
        Axis::exactly(report.label(name), surface.sigma.iter().copied()),
    );
    let total: f64 = surface.density.iter().sum();
    let mut shares: Vec<f64> = surface.density.iter().map(|density| density / total).collect();
    let rows: Vec<Vec<f64>> = shares.chunks(surface.mu.len()).map(<[f64]>::to_vec).collect();
    shares.sort_by(|a, b| b.total_cmp(a));
    for (held, colour) in [(0.5, "#0d3566"), (0.8, "#2f77c4"), (0.95, "#8fb8e3")] {
        let mut sum = 0.0;
        let height = shares.iter().find(|&share| {
            sum += share;
            sum >= held
        });
        if let Some(&height) = height {
            chart.contours(
                &Mark::Line.styled(colour, digits::level(held)),
                rows.clone(),
                &[height],
            );
        }
    }
    let caption = "Each contour holds about that share of the probability. The larger the SD, the \
                   less the readings say about the mean.";
    Figure::new("Mean and scatter together", chart, caption)
}

fn futures(report: &Precision<'_>, draws: &[(f64, f64)]) -> Option<Figure> {
    let (next, log) = (report.analysis.next?, report.options.log);
    let range = report.analysis.tolerance_range.iter().flat_map(|range| [range.lower, range.upper]);
    let ends = range.clone().chain([next.lower, next.upper]);
    let x = if log { Axis::ratios } else { Axis::around }(report.reading_label("Reading"), ends);
    let points = x.points(161);
    let curve = |&(mu, sigma): &(f64, f64)| -> Vec<(f64, f64)> {
        let height = |reading: f64| {
            let z = (if log { reading.ln() } else { reading } - mu) / sigma;
            // A density of the logarithm suits a log axis, and differs little on a narrow one.
            (-0.5 * z * z).exp() / sigma
        };
        points.iter().map(|&reading| (reading, height(reading))).collect()
    };
    // The narrowest few may run off the top, so that they do not flatten the rest.
    let mut peaks: Vec<f64> = draws.iter().map(|&(_, sigma)| sigma.recip()).collect();
    peaks.sort_by(f64::total_cmp);
    let top = peaks.last()?.min(2.5 * peaks[peaks.len() / 2]);
    let mut chart = Chart::new(x, Axis::from_zero("Frequency", [top]).unnumbered());
    for draw in draws {
        chart.draw(&Mark::Thread(0.35).styled(BLUE, "possible devices"), curve(draw));
    }
    chart.vertical(&Mark::Dashes.styled(ORANGE, "95/95 range"), range);
    let caption = "Each curve is how a great many readings would be spread, for one device that \
                   could have given yours. The more they differ, the less is known.";
    Some(Figure::new("What many more readings might show", chart, caption))
}
