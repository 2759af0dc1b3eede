//! The figures of a deconvolution.

use rayon::prelude::*;

use crate::Summary;
use crate::deconvolve::{Error, Fit, Method, Posterior};
use crate::mcmc::Diagnostics;
use crate::mixture::{Link, Npmle, Population};
use crate::report::Figure;
use crate::report::chart::{Axis, BLUE, Chart, GREY, Mark, ORANGE, thinned};
use crate::report::digits::{count, significant};

/// All of equal bins. Unequal ones may reach far out for a few units, and are cut to the bulk.
fn value_axis(fit: &Fit) -> Axis {
    match fit.bins() {
        None => Axis::counting("Column", fit.weights().len()),
        Some(bins) => {
            let [low, high] = [0.002, 0.998].map(|p| fit.population().quantile(p));
            let margin = if bins.common_width().is_some() { 1.0 } else { 0.15 } * (high - low);
            Axis::exactly(
                "True value",
                [bins.low().max(low - margin), bins.high().min(high + margin)],
            )
        }
    }
}

pub(super) fn population(fit: &Fit, npmle: &Npmle) -> Result<Figure, Error> {
    const HEADING: &str = "The population";
    let (x, edges) = (value_axis(fit), fit.population().bins().plain().edges().to_vec());
    let atoms = fit.centers().into_iter().zip(&npmle.weights).filter(|&(_, &weight)| weight > 1e-4);
    let atoms: Vec<(f64, f64)> = atoms.map(|(at, weight)| (at, 100.0 * weight)).collect();
    let tallest = atoms.iter().map(|atom| atom.1).fold(0.0, f64::max);
    if fit.method() == Method::Npmle && fit.saved().is_none() {
        let mut chart = Chart::new(x, Axis::from_zero("Share of units (%)", [tallest]));
        draw_atoms(&mut chart, &atoms);
        let caption = "The most likely population. Its atoms mark where units gather; their exact \
                       places and heights are not well determined.";
        return Ok(Figure::new(HEADING, chart, caption));
    }

    // Heights are shares of a bin of the usual width, which keeps unequal bins comparable.
    let shown = (0..edges.len() - 1).filter(|&bin| edges[bin + 1] > x.low && edges[bin] < x.high);
    let shown: Vec<usize> = shown.collect();
    let width = |bin: usize| edges[bin + 1] - edges[bin];
    let mut widths: Vec<f64> = shown.iter().map(|&bin| width(bin)).collect();
    widths.sort_by(f64::total_cmp);
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(1.0);
    let steps = |bands: Vec<Summary>| -> Vec<(f64, [f64; 3])> {
        let heights = |bin: usize| {
            let Summary { lower, median, upper, .. } = bands[bin];
            [lower, median, upper].map(|share| 100.0 * share * usual / width(bin))
        };
        shown
            .iter()
            .flat_map(|&bin| [bin, bin + 1].map(|edge| (edges[edge], heights(bin))))
            .collect()
    };
    // An atom at zero would dwarf the rest, so it is left to the caption.
    let null = fit.population().null_share().filter(|&share| share >= 0.005);
    let [wide, narrow] =
        [steps(fit.bands_without_null(0.95)?), steps(fit.bands_without_null(0.68)?)];
    let top = wide.iter().map(|(_, heights)| heights[2]).fold(0.0, f64::max);
    let label = match fit.bins() {
        Some(_) => format!("Share of units (% per {})", significant(usual * 1.0001, 2)),
        None => "Share of rows (%)".into(),
    };
    let mut chart = Chart::new(x, Axis::from_zero(&label, [top, tallest.min(1.6 * top)]));
    let bands = [(&wide, 0.18, "95% band"), (&narrow, 0.35, "68% band")];
    for (band, opacity, label) in bands.into_iter().filter(|_| fit.posterior().is_some()) {
        let points = band.iter().map(|&(x, [lower, _, upper])| (x, lower, upper));
        chart.band(&Mark::Area(opacity).styled(BLUE, label), points);
    }
    chart
        .draw(&Mark::Line.styled(BLUE, "median"), wide.iter().map(|&(x, heights)| (x, heights[1])));
    draw_atoms(&mut chart, &atoms);
    let caption = "How the true values are spread, with the noise taken out. Sums over a range are \
                   better known than single bins. Each atom's height is its whole share.";
    let null = null.map(|share| {
        format!(" The curve leaves out the {:.0}% that may be exactly zero.", 100.0 * share)
    });
    let caption = caption.to_owned() + &null.unwrap_or_default();
    Ok(Figure::new(HEADING, chart, caption))
}

fn draw_atoms(chart: &mut Chart, atoms: &[(f64, f64)]) {
    let top = 0.98 * chart.y.high;
    let style = Mark::Line.styled(ORANGE, "atoms of the NPMLE");
    for &(at, share) in atoms {
        chart.draw(&style, [(at, 0.0), (at, share.min(top))]);
    }
    let tips = |is_cut: bool| {
        let atoms = atoms.iter().filter(move |atom| (atom.1 > top) == is_cut);
        atoms.map(move |&(at, share)| (at, share.min(top)))
    };
    chart.draw(&Mark::Dots(2.5).styled(ORANGE, ""), tips(false));
    chart.draw(&Mark::Up.styled(ORANGE, "runs off the top"), tips(true));
}

pub(super) fn shrinkage(fit: &Fit, level: f64) -> Result<Option<Figure>, Error> {
    const SHOWN: usize = 3000;
    const SHADES: [&str; 4] = ["#f2b27e", "#e07b39", "#a8430a", "#4d1d04"];
    let Some((family, _)) = fit.likelihoods().origin() else { return Ok(None) };
    let (units, link) = (family.units(), family.link());
    let picked: Vec<usize> =
        thinned(units, SHOWN).filter(|&unit| fit.likelihoods().weight(unit) > 0.0).collect();
    if picked.is_empty() {
        return Ok(None);
    }
    let raw: Vec<f64> = picked.iter().map(|&unit| family.estimate(unit)).collect();
    let errors: Vec<f64> = picked.iter().map(|&unit| family.sketch(unit).scale).collect();
    let summaries = fit.likelihoods().choose(picked)?.unit_summaries(&fit.populations(), level)?;
    let of = match link {
        Link::Linear => "SE",
        Link::Log => "SE of log",
        Link::Logit => "SE of log odds",
    };

    let x = Axis::around("Raw estimate", raw.iter().copied());
    let y = Axis::around("Shrunk estimate", summaries.iter().map(|unit| unit.mean));
    let mut chart = Chart::new(x, y);
    chart.diagonal(&Mark::Dashes.styled(GREY, "no shrinkage"));

    let mut order: Vec<usize> = (0..raw.len()).collect();
    order.sort_by(|&a, &b| errors[a].total_cmp(&errors[b]));
    let mut rest = order.as_slice();
    let radius = if raw.len() < 100 { 3.5 } else { 1.7 };
    for colour in SHADES {
        // A quarter of the units, and all that share its last standard error.
        let Some(&last) = rest.get(raw.len().div_ceil(SHADES.len()) - 1).or(rest.last()) else {
            break;
        };
        let (shade, later) =
            rest.split_at(rest.partition_point(|&unit| errors[unit] <= errors[last]));
        let [least, most] = [shade[0], last].map(|unit| significant(errors[unit], 2));
        let label =
            if least == most { format!("{of} {most}") } else { format!("{of} {least} to {most}") };
        let points = shade.iter().map(|&unit| (raw[unit], summaries[unit].mean));
        chart.draw(&Mark::Dots(radius).styled(colour, label), points);
        rest = later;
    }
    let mut caption = "Each unit's best estimate against its raw one. The larger its standard \
                       error (SE), the further it moves towards where the others lie."
        .to_owned();
    if units > SHOWN {
        caption += &format!(" Shown: {}, evenly spaced through the file.", count(SHOWN, "unit"));
    }
    Ok(Some(Figure::new("Shrunk against raw values", chart, caption)))
}

pub(super) fn chains(fit: &Fit, posterior: &Posterior) -> Figure {
    const COLOURS: [&str; 4] = [BLUE, ORANGE, "#1b7f5c", "#8a4fa3"];
    let (population, length) = (fit.population(), posterior.draws.per_chain());
    let trace =
        posterior.draws.map(|weights| Population::over(population.bins().plain(), weights).mean());
    let y = Axis::around("Mean of the population", trace.values().iter().copied());
    let mut chart = Chart::new(Axis::counting("Draw", length), y);
    for ((number, chain), colour) in (1..).zip(trace.values().chunks(length)).zip(COLOURS) {
        let points = thinned(length, 200).map(|draw| ((draw + 1) as f64, chain[draw]));
        chart.draw(&Mark::Thread(0.7).styled(colour, format!("chain {number}")), points);
    }
    let caption = "Chains that have converged overlap, and show no trend.";
    Figure::new("Do the chains agree?", chart, caption)
}

pub(super) fn sample_sizes(fit: &Fit, posterior: &Posterior) -> Figure {
    let (x, centers) = (value_axis(fit), fit.centers());
    let bins: Vec<usize> =
        thinned(centers.len(), 100).filter(|&bin| x.contains(centers[bin])).collect();
    let size = |&bin: &usize| (centers[bin], posterior.draws.trace(bin).ess_bulk());
    let sizes: Vec<(f64, f64)> = bins.par_iter().map(size).collect();
    let heights = sizes.iter().map(|size| size.1).chain([Diagnostics::MIN_ESS]);
    let mut chart = Chart::new(x, Axis::from_zero("Effective sample size", heights));
    chart.horizontal(&Mark::Dashes.styled(ORANGE, "enough"), [Diagnostics::MIN_ESS]);
    chart.draw(&Mark::Dots(2.5).styled(BLUE, "bins"), sizes);
    let caption = "How many independent draws each bin's weight is worth.";
    Figure::new("Were there enough draws?", chart, caption)
}
