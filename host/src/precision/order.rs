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
    pub(super) fn find(
        values: impl ExactSizeIterator<Item = f64> + Clone,
        step: f64,
    ) -> Option<Self> {
        let count = values.len();
        let (squares, lag_1) = (count >= 3 * SHORTEST).then(|| shocks(values.clone(), step))?;
        // Up to each place that is tried: the sum of the squares, and that of their squares.
        let (stride, mut sums) = (count.div_ceil(5000), Vec::new());
        let (mut squares, mut so_far) = (squares, [0.0; 2]);
        for place in (stride..count).step_by(stride).chain([count]) {
            let add =
                |[sum, fourths]: [f64; 2], square: f64| [sum + square, fourths + square * square];
            so_far = squares.by_ref().take(stride).fold(so_far, add);
            sums.push((place, so_far));
        }
        let ([total, fourths], n) = (so_far, count as f64);
        let deviance = |&(place, [sum, _]): &(usize, [f64; 2])| {
            let part = |count: f64, sum: f64| count * (total / n * count / sum).ln();
            part(place as f64, sum) + part(n - place as f64, total - sum)
        };
        sums.retain(|(place, _)| (SHORTEST..=count - SHORTEST).contains(place));
        let &(place, before) = sums.iter().max_by(|a, b| deviance(a).total_cmp(&deviance(b)))?;
        // Normal squares have a relative variance of 2. Heavier tails make the deviance larger by chance.
        let relative =
            |count: f64, [sum, fourths]: [f64; 2]| fourths * (count / sum).powi(2) - count;
        let after = relative(n - place as f64, [total - before[0], fourths - before[1]]);
        let tails = ((relative(place as f64, before) + after) / (2.0 * n)).max(1.0);
        // A moving average uses each shock twice, as it enters and as it leaves: 1 + 2 (1/2)^2.
        let chance = tails * (1.0 + 0.5 * lag_1 * lag_1);
        let ratios = sums.iter().map(|at| (0.5 * deviance(at) / chance).exp());
        (ratios.sum::<f64>() / sums.len() as f64 > EVIDENCE).then(|| {
            let sd = |Moments { count, squares, .. }| (squares / (count - 1.0)).sqrt();
            let (before, after) =
                (sd(values.clone().take(place).collect()), sd(values.skip(place).collect()));
            Self { reading: place + 1, line: place as u64 + 1, before, after }
        })
    }
}

/// The squares of what each reading adds to the one before it, and the two's correlation. The
/// largest few are cut down, so that a glitch is no change.
fn shocks(
    values: impl ExactSizeIterator<Item = f64> + Clone,
    step: f64,
) -> (impl Iterator<Item = f64>, f64) {
    let (count, pairs) = (values.len(), values.clone().zip(values.clone().skip(1)));
    let reach = 4.0 * quantile(pairs.map(|(before, value)| (value - before).abs()), 0.75);
    let start = quantile(values.clone().take(WINDOW), 0.5);
    // Each deviation from the running mean, after the one before it.
    let deviations = values.scan((start, None), move |(mean, last), value| {
        let deviation = value - *mean;
        *mean += deviation.clamp(-reach, reach) / WINDOW as f64;
        Some((last.replace(deviation), deviation))
    });
    let (squares, products) = deviations.clone().fold((0.0, 0.0), |sums, (before, deviation)| {
        (sums.0 + deviation * deviation, sums.1 + deviation * before.unwrap_or(0.0))
    });
    let (lag_1, floor) = (products / squares, step * step / 12.0 + 1e-12 * squares / count as f64);
    let shocks = deviations.map(move |(before, deviation)| {
        (deviation - lag_1 * before.unwrap_or(deviation)).powi(2) + floor
    });
    let ceiling = quantile(shocks.clone(), f64::min(0.99, 1.0 - 2.0 / (count - 1) as f64));
    // In this unit, their own squares neither overflow nor vanish.
    (shocks.map(move |shock| shock.min(ceiling) / ceiling), lag_1)
}

/// Of at least one value, by an even sample of up to 10,000.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let stride = values.size_hint().1.map_or(1, |count| count.div_ceil(10_000));
    let mut sample: Vec<f64> = values.step_by(stride).collect();
    let place = (share * (sample.len() - 1) as f64).round() as usize;
    *sample.select_nth_unstable_by(place, f64::total_cmp).1
}
