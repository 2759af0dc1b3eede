//! The default prior: four shapes of population, each weighed by how well it predicts the data.
//!
//! One flexible prior cannot say "all alike" or "nearly all null", and pays for its freedom where
//! the truth is simple. So the posterior's draws are pooled from three simple shapes and a
//! smooth one of any form, in proportion to their posterior probabilities.

mod proposal;
mod simple;

use std::fmt;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use serde::Serialize;

use self::simple::Simple;
use super::gp::{GaussianProcess, Layout, Start};
use super::laplace::systematic_picks;
use super::posterior::Route;
use super::rows::Rows;
use super::{Error, Method, Options, Posterior, Prior};
use crate::mcmc::{Diagnostics, Draws, Progress, Sampling};
use crate::mixture::{Bins, Link, Outline};

/// The prior odds of each shape but the normal have the factor 1 / (1 + (this / n)³), for n units.
/// Few units cannot tell shapes apart, and should not be guessed at.
const FEW_UNITS: f64 = 100.0;
/// A shape less probable than this gets no draws.
const NEGLIGIBLE: f64 = 0.01;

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
    /// Any smooth density, beside a share of exact zeros if the bins have an atom.
    Smooth,
}

impl Shape {
    /// The log of its prior odds against the normal. Shapes that can mimic others get less.
    fn ln_odds(self, units: f64) -> f64 {
        let of_few = -(FEW_UNITS / units).powi(3).ln_1p();
        match self {
            Self::Normal => 0.0,
            Self::Sparse => of_few,
            Self::Shifted | Self::Smooth => of_few + 0.25_f64.ln(),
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
        })
    }
}

/// The posterior on two bins or more, besides any atom.
pub(super) fn posterior(
    rows: &Rows,
    (bins, link): (&Bins, Link),
    outline: Outline,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Posterior, Error> {
    let Options { sampling, method, .. } = *options;
    let mut rng = Rng::seed_from_u64(sampling.seed.rotate_left(32));
    let kinds = [Shape::Normal]
        .into_iter()
        .chain(bins.null().into_iter().flat_map(|_| [Shape::Sparse, Shape::Shifted]));
    let mut simple: Vec<Simple> =
        kinds.map(|shape| Simple::fit(shape, rows, (bins, link), outline, &mut rng)).collect();
    let ln_weight = |one: &Simple| one.ln_evidence() + one.shape.ln_odds(rows.total());
    let mut ln_weights: Vec<f64> = simple.iter().map(ln_weight).collect();

    // The smooth shape costs most, so Laplace's method first says whether it is a close call.
    let (start, ln_odds) =
        (Start::find(rows, Layout::tapered(bins, link)), Shape::Smooth.ln_odds(rows.total()));
    let rough = start.ln_evidence + ln_odds;
    let lead = rough - ln_sum(&ln_weights);
    let is_out = lead < NEGLIGIBLE.ln() && method != Method::Nuts;
    let smooth = if is_out { None } else { Some(GaussianProcess::from(start, &sampling)?) };
    ln_weights.push(match &smooth {
        Some(smooth) if lead.abs() < -NEGLIGIBLE.ln() => smooth.ln_evidence(&sampling)? + ln_odds,
        _ => rough,
    });

    let total = ln_sum(&ln_weights);
    let kinds = simple.iter().map(|one| one.shape).chain([Shape::Smooth]);
    let shapes: Vec<(Shape, f64)> =
        kinds.zip(&ln_weights).map(|(shape, ln)| (shape, (ln - total).exp())).collect();
    let mut shares: Vec<f64> =
        shapes.iter().map(|&(_, share)| if share < NEGLIGIBLE { 0.0 } else { share }).collect();
    let kept: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= kept);
    let smooth_share = shares[simple.len()];

    let mut pool = |of_smooth: Option<Posterior>| {
        let pooled = match of_smooth {
            Some(posterior) if smooth_share == 1.0 => posterior,
            of_smooth => {
                pool(&mut simple, &shares, of_smooth, (rows.columns(), &sampling), &mut rng)
            }
        };
        Posterior { shapes: shapes.clone(), ..pooled }
    };
    let Some(smooth) = smooth.filter(|_| smooth_share > 0.0 || method == Method::Nuts) else {
        return Ok(pool(None));
    };
    let draw = |options: &Options| Posterior::draw(&smooth, rows, Prior::Auto, options, progress);
    if smooth_share < 0.7 && method != Method::Laplace {
        let draws =
            ((1.4 * smooth_share * sampling.draws as f64) as usize).max(50).min(sampling.draws);
        let sampling =
            Sampling { draws, warmup: sampling.warmup.min(100), doublings: 0, ..sampling };
        let mut pooled = pool(Some(draw(&Options { method: Method::Nuts, sampling, ..*options })?));
        pooled.route = if method == Method::Auto { Route::Smooth } else { Route::Nuts };
        if pooled.converged() || options.sampling.doublings == 0 {
            return Ok(pooled);
        }
    }
    Ok(pool(Some(draw(options)?)))
}

/// Gives each draw to a shape at random. The smooth shape's come last in `shares`, and keep their
/// chains and their order, so that the checks on the pool see how they mix.
fn pool(
    simple: &mut [Simple<'_>],
    shares: &[f64],
    smooth: Option<Posterior>,
    (width, sampling): (usize, &Sampling),
    rng: &mut Rng,
) -> Posterior {
    let chains = sampling.chains;
    let per_chain =
        smooth.as_ref().map_or(0, |smooth| smooth.draws.per_chain()).max(sampling.draws);
    let mut owners = systematic_picks(shares, chains * per_chain, rng.random());
    owners.shuffle(rng);

    let (mut ess, mut evaluations) = (f64::INFINITY, 0);
    let mut picks: Vec<Vec<usize>> = vec![Vec::new(); simple.len()];
    for (at, one) in simple.iter_mut().enumerate().filter(|&(at, _)| shares[at] > 0.0) {
        let count = owners.iter().filter(|&&owner| owner == at).count();
        let weights =
            one.weigh(count as f64, rng).expect("a shape with evidence has a finite ratio");
        ess = ess.min(weights.ess() / shares[at]);
        evaluations += one.evaluations();
        picks[at] = systematic_picks(&weights.weights, count, rng.random());
        picks[at].shuffle(rng);
    }

    let mut values = Vec::with_capacity(owners.len() * width);
    for (chain, owners) in owners.chunks(per_chain).enumerate() {
        let (wanted, mut taken) =
            (owners.iter().filter(|&&owner| owner == simple.len()).count(), 0);
        for &owner in owners {
            values.extend_from_slice(match (picks.get_mut(owner).and_then(Vec::pop), &smooth) {
                (Some(pick), _) => &simple[owner].values[pick * width..][..width],
                (None, Some(Posterior { draws, .. })) => {
                    taken += 1;
                    let at = chain * draws.per_chain() + (taken - 1) * draws.per_chain() / wanted;
                    draws.iter().nth(at).expect("the draw lies within its chain")
                }
                (None, None) => unreachable!("the smooth shape has a share only if it was drawn"),
            });
        }
    }

    let draws = Draws::new(values, chains, width);
    let mut diagnostics = match smooth {
        Some(_) => Diagnostics::of(&draws),
        // These draws are independent, so one quantity tells as much as all.
        None => Diagnostics::of(&Draws::new(
            draws.iter().map(|draw| draw[width / 2]).collect(),
            chains,
            1,
        )),
    };
    // Shuffled repeats look independent, so the importance weights must bound the sample sizes.
    diagnostics.min_ess_bulk = diagnostics.min_ess_bulk.min(ess);
    diagnostics.min_ess_tail = diagnostics.min_ess_tail.min(ess);
    let mut pooled = Posterior::new(Prior::Auto, draws, diagnostics, Route::Simple);
    pooled.gradients = evaluations;
    if let Some(smooth) = smooth {
        let share = shares[simple.len()] * per_chain as f64 / smooth.draws.per_chain() as f64;
        let pooled_count = |count: usize| (count as f64 * share).round() as usize;
        pooled.diagnostics.divergences = pooled_count(smooth.diagnostics.divergences);
        pooled.diagnostics.max_depth_stops = pooled_count(smooth.diagnostics.max_depth_stops);
        pooled.prior_information_ratio = smooth.prior_information_ratio;
        pooled.gradients += smooth.gradients;
        pooled.route = smooth.route;
    }
    pooled
}

/// ln Σ exp.
pub(super) fn ln_sum(terms: &[f64]) -> f64 {
    let top = terms.iter().copied().fold(f64::MIN, f64::max);
    top + terms.iter().map(|term| (term - top).exp()).sum::<f64>().ln()
}
