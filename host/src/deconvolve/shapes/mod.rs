//! The default prior: five shapes of population, each weighed by how well it predicts the data.
//!
//! One flexible prior cannot say "all alike" or "nearly all null", and pays for its freedom where
//! the truth is simple. So the posterior's draws are pooled from three simple shapes and two
//! smooth ones of any form, in proportion to their posterior probabilities.

mod pool;
mod proposal;
mod simple;
mod smooth;

use std::fmt;

use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde::Serialize;

use self::simple::Simple;
use self::smooth::Smooth;
use super::gp::{Layout, Start};
use super::importance::{Weighted, ln_sum};
use super::posterior::{Job, Route};
use super::rows::Rows;
use super::{Error, Method, Posterior};
use crate::mcmc::Sampling;
use crate::mixture::{Bins, Link, Outline};

/// The prior odds of each shape but the normal have the factor 1 / (1 + (this / n)³), for n units.
/// Few units cannot tell shapes apart, and should not be guessed at.
const FEW_UNITS: f64 = 100.0;
/// A shape less probable than this gets no draws.
const NEGLIGIBLE: f64 = 0.01;
/// The smooth shapes' coordinates are tuned already, so NUTS needs no more warm-up than this.
const WARMUP: usize = 100;
/// Their importance draws need be worth no more than those of NUTS are.
const WORTH: f64 = 0.3;

/// A beta prior on the share of units that are exactly zero, as the units that it is worth.
#[derive(Clone, Copy)]
pub(super) struct NullPrior {
    pub nulls: f64,
    pub effects: f64,
}

impl NullPrior {
    /// The log of the beta function, by which the density is divided.
    pub fn ln_norm(self) -> f64 {
        libm::lgamma(self.nulls) + libm::lgamma(self.effects)
            - libm::lgamma(self.nulls + self.effects)
    }
}

/// A kind of population that the default prior allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// Normal on the scale of the link, with any mean and SD, however small.
    Normal,
    /// A share of exact zeros, and the rest normal about zero.
    Sparse,
    /// A share of exact zeros, and the rest normal with any mean.
    Shifted,
    /// Any smooth density.
    Smooth,
    /// A share of exact zeros, and the rest any smooth density.
    Spiked,
}

impl Shape {
    /// The log of its prior odds against the normal. Shapes that can mimic others get less.
    fn ln_odds(self, units: f64) -> f64 {
        let of_few = -(FEW_UNITS / units).powi(3).ln_1p();
        match self {
            Self::Normal => 0.0,
            Self::Sparse => of_few,
            Self::Shifted | Self::Smooth | Self::Spiked => of_few + 0.25_f64.ln(),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Normal => "normal",
            Self::Sparse => "sparse",
            Self::Shifted => "shifted",
            Self::Smooth => "smooth",
            Self::Spiked => "spiked",
        })
    }
}

/// The posterior on two bins or more, besides any atom.
pub(super) fn posterior(
    rows: &Rows,
    (bins, link): (&Bins, Link),
    outline: Outline,
    job: &Job<'_>,
) -> Result<Posterior, Error> {
    let sampling = Sampling { warmup: job.sampling.warmup.min(WARMUP), ..job.sampling };
    let mut rng = Rng::seed_from_u64(sampling.seed.rotate_left(32));
    let ln_odds = |shape: Shape| shape.ln_odds(rows.total());
    let with_atom = |shapes: &'static [Shape]| shapes.iter().filter(|_| bins.null().is_some());

    let mut ln_weights: Vec<(Shape, f64)> = Vec::new();
    let mut simple: Vec<(Shape, Weighted<Simple>)> = Vec::new();
    for &shape in [Shape::Normal].iter().chain(with_atom(&[Shape::Sparse, Shape::Shifted])) {
        let fit = Simple::fit(shape, rows, (bins, link), outline, Rng::from_rng(&mut rng));
        let ln_evidence = fit.as_ref().map_or(f64::NEG_INFINITY, Weighted::ln_integral);
        ln_weights.push((shape, ln_evidence + ln_odds(shape)));
        simple.extend(fit.map(|fit| (shape, fit)));
    }

    // The smooth shapes cost most, so Laplace's method first says which are in the running.
    let (layout, without_null) =
        (Layout::tapered(bins, link), bins.null().map(|at| rows.without(at)));
    let plain = Start::find(without_null.as_ref().unwrap_or(rows), layout.without_null(), None);
    let spiked = bins.null().map(|_| Start::find(rows, layout, Some(&plain)));
    let starts: Vec<(Shape, Start)> =
        [Shape::Smooth, Shape::Spiked].into_iter().zip([plain].into_iter().chain(spiked)).collect();
    let first = ln_weights.len();
    ln_weights
        .extend(starts.iter().map(|(shape, start)| (*shape, start.ln_evidence + ln_odds(*shape))));
    let rough = probabilities(&ln_weights);
    let likeliest =
        (first..rough.len()).max_by(|&a, &b| ln_weights[a].1.total_cmp(&ln_weights[b].1));
    let mut smooth: Vec<Smooth> = Vec::new();
    for (at, (shape, start)) in (first..).zip(starts) {
        if rough[at].1 >= NEGLIGIBLE || job.method == Method::Nuts && Some(at) == likeliest {
            let fit = Smooth::fit(shape, start, &sampling)?;
            ln_weights[at].1 = fit.ln_evidence + ln_odds(shape);
            smooth.push(fit);
        }
    }

    let shapes = probabilities(&ln_weights);
    let probability = |shape: Shape| shapes.iter().find(|of| of.0 == shape).map_or(0.0, |of| of.1);
    simple.retain(|(shape, _)| probability(*shape) >= NEGLIGIBLE);
    smooth.retain(|fit| probability(fit.shape) >= NEGLIGIBLE || job.method == Method::Nuts);
    let kept = simple.iter().map(|fit| fit.0).chain(smooth.iter().map(|fit| fit.shape));
    let total: f64 = kept.map(probability).sum();

    // No other prior can say how many units are null.
    let may_give_up = job.may_give_up && !smooth.is_empty() && probability(Shape::Spiked) < 0.5;
    let doublings = if may_give_up { 0 } else { sampling.doublings };
    let of_smooth =
        Job { sampling: Sampling { doublings, ..sampling }, worth: WORTH, may_give_up, ..*job };

    let mut parts = Vec::new();
    for (shape, mut fit) in simple {
        let share = probability(shape) / total;
        fit.fill(&Job { share, ..*job });
        let run = fit.resample(sampling.chains, (share * sampling.draws as f64).ceil() as usize);
        let posterior = Posterior::new(job.prior, run.draws, run.diagnostics, Route::Simple);
        parts.push((share, Posterior { gradients: run.gradients, ..posterior }));
    }
    for fit in smooth {
        let (share, gap) =
            (probability(fit.shape) / total, bins.null().filter(|_| fit.shape == Shape::Smooth));
        let mut posterior = fit.draw(&Job { share: share.max(NEGLIGIBLE), ..of_smooth })?;
        if let Some(null) = gap {
            posterior.draws = posterior.draws.with_zeros_at(null);
        }
        parts.push((share, posterior));
    }
    Ok(Posterior { shapes, was_first_try: may_give_up, ..pool::pool(&parts, &sampling, &mut rng) })
}

fn probabilities(ln_weights: &[(Shape, f64)]) -> Vec<(Shape, f64)> {
    let total = ln_sum(&ln_weights.iter().map(|of| of.1).collect::<Vec<_>>());
    ln_weights.iter().map(|&(shape, ln)| (shape, (ln - total).exp())).collect()
}
