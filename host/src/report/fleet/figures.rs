//! The figures of a fleet.

use super::Devices;
use crate::fleet::DeviceResult;
use crate::report::Figure;
use crate::report::chart::{Axis, BLUE, Chart, GREY, Mark, ORANGE, Style, thinned};
use crate::report::digits::{self, count};

/// The most devices in a figure, and how many more of the worst are always among them.
const SHOWN: usize = 1000;
const WORST: usize = 100;

fn limit_style() -> Style {
    Mark::Dashes.styled(GREY, "limit")
}

fn is_over(device: &DeviceResult) -> bool {
    device.p_over_limit.is_some_and(|p| p > 0.5)
}

/// The ranks to draw, and a sentence that says so if they are not all.
fn shown(devices: usize) -> (Vec<usize>, String) {
    let mut ranks: Vec<usize> = (0..devices.min(WORST)).chain(thinned(devices, SHOWN)).collect();
    ranks.sort_unstable();
    ranks.dedup();
    let remark = format!(" Shown: {}, the worst and an even sample.", count(ranks.len(), "device"));
    let is_all = ranks.len() == devices;
    (ranks, if is_all { String::new() } else { remark })
}

/// Draws a dot for each device, in orange if it is probably over the limit.
fn draw_dots(chart: &mut Chart, dots: &[(&DeviceResult, f64)]) {
    let mark = Mark::Dots(if dots.len() < 100 { 3.5 } else { 1.8 });
    for (over, colour, label) in
        [(false, BLUE, "devices"), (true, ORANGE, "probably over the limit")]
    {
        let dots = dots.iter().filter(|(device, _)| is_over(device) == over);
        chart.draw(&mark.styled(colour, label), dots.map(|&(device, x)| (x, device.sigma.median)));
    }
}

pub(super) fn population(report: &Devices<'_>) -> Figure {
    let Devices { options, analysis } = *report;
    let bands = &analysis.density;
    let x =
        Axis::ratios(report.sd_name(), bands.iter().map(|band| band.sigma).chain(options.limit));
    let y = Axis::from_zero("Frequency", bands.iter().flat_map(|band| [band.upper, band.prior]));
    let mut chart = Chart::new(x, y.unnumbered());
    let style = Mark::Area(0.18).styled(BLUE, format!("{} band", digits::level(options.level)));
    chart.band(&style, bands.iter().map(|band| (band.sigma, band.lower, band.upper)));
    chart.draw(
        &Mark::Line.styled(BLUE, "median"),
        bands.iter().map(|band| (band.sigma, band.median)),
    );
    if analysis.prior().is_ok() {
        let prior = bands.iter().map(|band| (band.sigma, band.prior));
        chart.draw(&Mark::Dashes.styled(ORANGE, "prior for the next device"), prior);
    }
    chart.vertical(&limit_style(), options.limit);
    let caption = "How the devices' true SDs are spread, with the noise of few readings taken out.";
    Figure::new("The population of SDs", chart, caption)
}

pub(super) fn devices(report: &Devices<'_>, ranked: &[&DeviceResult]) -> Figure {
    let ((ranks, remark), limit) = (shown(ranked.len()), report.options.limit);
    let dots: Vec<_> = ranks.iter().map(|&rank| (ranked[rank], (rank + 1) as f64)).collect();
    let ends = dots.iter().flat_map(|(device, _)| [device.sigma.lower, device.sigma.upper]);
    let y = Axis::ratios(report.sd_name(), ends.chain(limit));
    let mut chart = Chart::new(Axis::counting("Rank", ranked.len()), y);
    let label = format!("{} interval", digits::level(report.options.level));
    let bar = Mark::Thread(if dots.len() < 100 { 0.7 } else { 0.2 }).styled(BLUE, label);
    for &(device, x) in &dots {
        chart.draw(&bar, [(x, device.sigma.lower), (x, device.sigma.upper)]);
    }
    chart.horizontal(&limit_style(), limit);
    draw_dots(&mut chart, &dots);
    Figure::new(
        "Each device",
        chart,
        format!("Each device's SD, in the order of the list below.{remark}"),
    )
}

pub(super) fn shrinkage(ranked: &[&DeviceResult]) -> Option<Figure> {
    let (ranks, remark) = shown(ranked.len());
    let dot = |&rank: &usize| Some((ranked[rank], ranked[rank].sd.filter(|&sd| sd > 0.0)?));
    let dots: Vec<_> = ranks.iter().filter_map(dot).collect();
    dots.first()?;
    let shrunk = dots.iter().map(|(device, _)| device.sigma.median);
    let x = Axis::ratios("Raw SD", dots.iter().map(|dot| dot.1));
    let mut chart = Chart::new(x, Axis::ratios("Shrunk SD", shrunk));
    chart.diagonal(&Mark::Dashes.styled(GREY, "no shrinkage"));
    draw_dots(&mut chart, &dots);
    let caption = format!(
        "A few readings give a rough SD, so each moves towards the fleet, unless it is too far off \
         to be chance.{remark}"
    );
    Some(Figure::new("Shrunk against raw SDs", chart, caption))
}
