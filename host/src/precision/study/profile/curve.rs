//! The SD as a smooth function of the level.
//!
//! At the level u, ln SD runs from its value at the lowest specimen to that at the highest in
//! proportion to ln(1 + (u / c)^q). That holds a constant SD, a constant CV, the two added
//! (q = 2), and Sadler's (a + b u)^J (q = 1). The knee c and its sharpness q are integrated over.

use super::scatter::{Scatter, blur};
use crate::precision::study::importance::{self, Resampled};
use crate::{Summary, precision};

/// Specimens are pooled in this many bands of level, so that the work does not grow with them.
const BANDS: f64 = 48.0;

/// One possible profile.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    /// ln SD in the readings' unit is `base` + `slope` × bend(level).
    base: f64,
    slope: f64,
    ln_knee: f64,
    sharpness: f64,
    log: bool,
}

impl Curve {
    fn bend(&self, ln_level: f64) -> f64 {
        let x = self.sharpness * (ln_level - self.ln_knee);
        x.max(0.0) + (-x.abs()).exp().ln_1p()
    }

    /// ln SD on the model's scale.
    fn ln_sd(&self, ln_level: f64) -> f64 {
        self.base + self.slope * self.bend(ln_level) - if self.log { ln_level } else { 0.0 }
    }

    pub fn sd(&self, level: f64) -> f64 {
        self.ln_sd(level.ln()).exp()
    }
}

pub(super) fn curves(
    specimens: &[Scatter],
    ends: [f64; 2],
    model: &precision::Options,
) -> Resampled<Curve> {
    let [low, high] = ends.map(f64::ln);
    let band = |one: &Scatter| (BANDS * (one.level.ln() - low) / (high - low)) as u32;
    let bands = specimens.chunk_by(|a, b| band(a) == band(b)).map(Scatter::pooled);
    let bands: Vec<_> =
        bands.map(|band| (band.level.ln(), blur(band.level, model), band)).collect();
    // Before the data, the SD rises as about the root of the level, and the knee lies in the range.
    let priors = [
        (0.5 * (high - low), 2.0 + (high - low)),
        (0.5 * (low + high), 1.0 + 0.5 * (high - low)),
        (2f64.ln(), 0.5),
    ];

    // The levels are estimates too, and the knee is mostly the prior's. That costs two degrees of freedom.
    let all = Scatter::pooled(specimens);
    let worth = all.df / (all.df + 2.0);

    // The coordinates are ln SD at both ends in the readings' unit, ln c and ln q.
    let density = |position: &[f64]| {
        let (rise, ln_knee, sharpness) =
            (position[1] - position[0], position[2], position[3].exp());
        let mut curve = Curve { base: 0.0, slope: 0.0, ln_knee, sharpness, log: model.log };
        let span = curve.bend(high) - curve.bend(low);
        curve.slope = if span > 0.0 { rise / span } else { 0.0 };
        curve.base = position[0] - curve.slope * curve.bend(low);
        let mut deviance = 0.0;
        for (value, (centre, sd)) in [rise, ln_knee, position[3]].into_iter().zip(priors) {
            deviance += ((value - centre) / sd).powi(2);
        }
        for (ln_level, blur, Scatter { squares, df, .. }) in &bands {
            let variance = (2.0 * curve.ln_sd(*ln_level)).exp() + blur;
            deviance += worth * (df * variance.ln() + squares / variance);
        }
        // As for one sigma, the prior falls off where the rounding hides the SD.
        let hidden = blur(ends[1], model) / curve.sd(ends[1]).powi(2);
        (-0.5 * deviance - hidden.ln_1p(), curve)
    };
    let end = |third: &[Scatter]| {
        let Scatter { level, squares, df } = Scatter::pooled(third);
        let sd = (squares / df).max(1e-6 * all.squares / all.df).sqrt();
        ((sd * if model.log { level } else { 1.0 }).ln(), 1.0)
    };
    let third = specimens.len().div_ceil(3);
    let start = [
        end(&specimens[..third]),
        end(&specimens[specimens.len() - third..]),
        priors[1],
        priors[2],
    ];
    importance::sample(&start, model, density)
}

/// The lowest level at which the CV falls to `target`, sought from far below the range to above it.
pub(super) fn quantitation_limit(
    curves: &[Curve],
    target: f64,
    ends: [f64; 2],
    model: &precision::Options,
) -> Summary {
    const STEPS: usize = 48;
    let (low, high) = ((ends[0] / 100.0).ln(), (3.0 * ends[1]).ln());
    let (step, share) = ((high - low) / STEPS as f64, 0.01 * target);
    let crossing = |curve: &Curve| {
        let excess = |at: usize| {
            let ln_level = low + step * at as f64;
            curve.ln_sd(ln_level)
                - if model.log { 0.5 * (share * share).ln_1p().ln() } else { ln_level + share.ln() }
        };
        match (0..=STEPS).find(|&at| excess(at) <= 0.0) {
            None => f64::MAX,
            Some(0) => 0.0,
            Some(at) => {
                (low + step * (at as f64 + excess(at) / (excess(at - 1) - excess(at)))).exp()
            }
        }
    };
    let found = Summary {
        mean: None,
        ..Summary::of_draws(curves.iter().map(crossing).collect(), model.level)
    };
    found.map(|level| if level > 4.0 * ends[1] { f64::INFINITY } else { level })
}
