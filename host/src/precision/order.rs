//! What the order of repeat readings shows, beyond what a device can keep of it.

use serde::Serialize;
use statrs::function::gamma::ln_gamma;

use super::Moments;
use crate::input::Reading;

/// The fewest readings to each side of a change.
const SHORTEST: usize = 10;
/// The mean likelihood ratio over all places that steady normal noise passes 1% of the time.
const EVIDENCE: f64 = 20.0;
/// The mean follows this many readings, so that a wander is no change in the scatter.
const WINDOW: usize = 32;

/// How the noise of repeat readings may behave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Noise {
    /// From 20 readings on it may be filtered, wander or have heavy tails, as their order shows.
    #[default]
    Auto,
    /// The readings are independent and normal, as the textbook has them.
    Independent,
}

/// Whether these readings rise or fall throughout, as fewer than one in a million of their orders do.
pub(crate) fn is_sorted(readings: &[Reading]) -> bool {
    let numbers = || readings.iter().map(|reading| reading.number());
    let ln_factorial = |count: usize| ln_gamma(count as f64 + 1.0);
    let ties =
        readings.chunk_by(|a, b| a.number() == b.number()).map(|run| ln_factorial(run.len()));
    readings.len() >= bayeslet_core::precision::Worth::FEWEST as usize
        && (numbers().is_sorted() || numbers().rev().is_sorted())
        && ln_factorial(readings.len()) - ties.sum::<f64>() > 1e6_f64.ln()
}

/// A place where the scatter changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseChange {
    /// The first reading after the change, counted from 1.
    pub reading: usize,
    /// Its line: the same number, until [`Analysis::set_lines`](super::Analysis::set_lines).
    pub line: u64,
    /// The sample SD before it, on the model's scale.
    pub before: f64,
    /// The same from there on.
    pub after: f64,
}

impl NoiseChange {
    /// The likeliest change in variance, if it is beyond chance. `step` is the display's, or zero.
    pub(super) fn find(values: &[f64], step: f64) -> Option<Self> {
        let count = values.len();
        let (squares, lag_1) = (count >= 3 * SHORTEST).then(|| shocks(values, step))?;
        let (total, n) = (squares.iter().sum::<f64>(), count as f64);
        let stride = count.div_ceil(5000);
        let sums = squares.chunks(stride).scan((0, 0.0), |(place, sum), chunk| {
            (*place, *sum) = (*place + chunk.len(), *sum + chunk.iter().sum::<f64>());
            Some((*place, *sum))
        });
        let deviance = |(place, sum): (usize, f64)| {
            let part = |count: f64, sum: f64| count * (total / n * count / sum).ln();
            (place, part(place as f64, sum) + part(n - place as f64, total - sum))
        };
        let inside = sums.filter(|(place, _)| (SHORTEST..=count - SHORTEST).contains(place));
        let deviances: Vec<(usize, f64)> = inside.map(deviance).collect();
        let &(place, _) = deviances.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        // Normal squares have a relative variance of 2. Heavier tails make the deviance larger by chance.
        let relative = |part: &[f64]| {
            let Moments { mean, squares, .. } = part.iter().copied().collect();
            squares / (mean * mean)
        };
        let (before, after) = squares.split_at(place);
        let tails = ((relative(before) + relative(after)) / (2.0 * n)).max(1.0);
        // A moving average uses each shock twice, as it enters and as it leaves: 1 + 2 (1/2)^2.
        let chance = tails * (1.0 + 0.5 * lag_1 * lag_1);
        let ratios = deviances.iter().map(|(_, deviance)| (0.5 * deviance / chance).exp());
        (ratios.sum::<f64>() / deviances.len() as f64 > EVIDENCE).then(|| {
            let sd = |part: &[f64]| {
                let Moments { count, squares, .. } = part.iter().copied().collect();
                (squares / (count - 1.0)).sqrt()
            };
            let (before, after) = (sd(&values[..place]), sd(&values[place..]));
            Self { reading: place + 1, line: place as u64 + 1, before, after }
        })
    }
}

/// The squares of what each reading adds to the one before it, and the two's correlation. The
/// largest few are cut down, so that a glitch is no change.
fn shocks(values: &[f64], step: f64) -> (Vec<f64>, f64) {
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let (reach, start) = (4.0 * quantile(steps, 0.75), values.iter().take(WINDOW).copied());
    let mut mean = quantile(start, 0.5);
    let follow = |&value: &f64| {
        let deviation = value - mean;
        mean += deviation.clamp(-reach, reach) / WINDOW as f64;
        deviation
    };
    let mut shocks: Vec<f64> = values.iter().map(follow).collect();
    let squares: f64 = shocks.iter().map(|deviation| deviation * deviation).sum();
    let lag_1 = shocks.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / squares;
    let floor = step * step / 12.0 + 1e-12 * squares / values.len() as f64;
    let mut before = shocks[0];
    for shock in &mut shocks {
        *shock = (*shock - lag_1 * std::mem::replace(&mut before, *shock)).powi(2) + floor;
    }
    let ceiling =
        quantile(shocks.iter().copied(), f64::min(0.99, 1.0 - 2.0 / (values.len() - 1) as f64));
    shocks.iter_mut().for_each(|shock| *shock = shock.min(ceiling));
    (shocks, lag_1)
}

/// Of at least one value, by an even sample of up to 10,000.
pub(super) fn quantile(values: impl ExactSizeIterator<Item = f64>, share: f64) -> f64 {
    let stride = values.len().div_ceil(10_000);
    let mut sample: Vec<f64> = values.step_by(stride).collect();
    let place = (share * (sample.len() - 1) as f64).round() as usize;
    *sample.select_nth_unstable_by(place, f64::total_cmp).1
}
