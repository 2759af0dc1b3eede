//! The two shapes that have two parameters each, drawn by adaptive importance sampling.

use std::f64::consts::{FRAC_2_PI, PI};

use bayeslet_core::math::normal;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::{NullPrior, Shape};
use crate::deconvolve::rows::{Rows, Scratch};
use crate::mcmc::ImportanceWeights;
use crate::mixture::{Bins, Link, Outline};

/// Every bin keeps this weight, so that a stray unit has a place of its own under any draw.
const FLOOR: f64 = 1e-15;
/// The log-logistic prior of the SD of the effects that are not null: its median, in
/// [`Simple::scale`]s, and its shape. Much smaller effects could not be told from nulls.
const EFFECT_SIZE: (f64, f64) = (3.3, 4.0);
const NULLS: NullPrior = NullPrior { nulls: 1.0, effects: 1.5 };
/// The proposals of a round of tuning, and the most rounds.
const TUNING: (usize, usize) = (160, 40);
/// The proposal's degrees of freedom.
const FREEDOM: f64 = 4.0;

/// A normal population, or nulls beside a normal about zero. Both are cut to the bins.
pub(super) struct Simple<'a> {
    pub shape: Shape,
    rows: &'a Rows,
    /// On the scale of the link.
    edges: Vec<f64>,
    null: Option<usize>,
    outline: Outline,
    /// The range of the normal's mean, whose prior is flat.
    range: (f64, f64),
    /// The scale of the priors of the SDs: a typical standard error, unless the bins are far wider.
    scale: f64,
    scratch: Scratch,
    proposal: Proposal,
    /// The weights of the bins under each proposal, and the log of its posterior over its own density.
    pub values: Vec<f64>,
    ln_ratios: Vec<f64>,
}

impl<'a> Simple<'a> {
    /// Tunes a proposal, and draws enough from it to give the evidence.
    pub fn fit(
        shape: Shape,
        rows: &'a Rows,
        (bins, link): (&Bins, Link),
        outline: Outline,
        rng: &mut Rng,
    ) -> Self {
        let edges: Vec<f64> = bins.edges().iter().map(|&edge| link.place(edge)).collect();
        let centers = bins.centers();
        let end = |edge: f64, center: f64| {
            if edge.is_finite() { edge } else { link.place(center) - 1.0_f64.copysign(-edge) }
        };
        let range =
            (end(edges[0], centers[0]), end(edges[centers.len()], centers[centers.len() - 1]));
        let scale = outline.se.max((range.1 - range.0) / 40.0);
        let start = match shape {
            Shape::Normal => [0.0, outline.robust_sd.max(outline.se).ln()],
            _ => [0.0, (EFFECT_SIZE.0 * scale).ln()],
        };
        let proposal = Proposal { centre: start, root: [2.0, 0.0, 1.0] };
        let (null, scratch, values, ln_ratios) =
            (bins.null(), Scratch::default(), Vec::new(), Vec::new());
        let mut simple = Self {
            shape,
            rows,
            edges,
            null,
            outline,
            range,
            scale,
            scratch,
            proposal,
            values,
            ln_ratios,
        };
        let mut settled = 0;
        for _ in 0..TUNING.1 {
            let points = simple.propose(TUNING.0, rng);
            settled += usize::from(simple.proposal.move_towards(&points, &simple.ln_ratios));
            simple.values.clear();
            simple.ln_ratios.clear();
            if settled == 2 {
                break;
            }
        }
        simple.propose(2 * TUNING.0, rng);
        simple
    }

    /// The log of the mean likelihood under the prior.
    pub fn ln_evidence(&self) -> f64 {
        super::ln_sum(&self.ln_ratios) - (self.ln_ratios.len() as f64).ln()
    }

    /// The weights of the proposals, after enough more to be worth `wanted` independent draws.
    pub fn weigh(&mut self, wanted: f64, rng: &mut Rng) -> Option<ImportanceWeights> {
        loop {
            let (weights, count) =
                (ImportanceWeights::smooth(&self.ln_ratios)?, self.ln_ratios.len());
            if weights.ess() >= wanted || count as f64 >= 10.0 * wanted {
                return Some(weights);
            }
            let needed = count as f64 * 1.1 * wanted / weights.ess();
            self.propose(needed.min(10.0 * wanted) as usize + 1 - count, rng);
        }
    }

    /// The likelihoods that were evaluated for the draws.
    pub fn evaluations(&self) -> u64 {
        self.ln_ratios.len() as u64
    }

    fn propose(&mut self, count: usize, rng: &mut Rng) -> Vec<[f64; 2]> {
        let one = |_| {
            let (point, ln_proposal) = self.proposal.draw(rng);
            let first = self.values.len();
            let ln_prior = self.push_weights(point);
            let ratio =
                ln_prior + self.rows.value(&self.values[first..], &mut self.scratch) - ln_proposal;
            self.ln_ratios.push(if ratio.is_nan() { f64::NEG_INFINITY } else { ratio });
            point
        };
        (0..count).map(one).collect()
    }

    /// Appends the weights at a point, and returns its log prior density.
    ///
    /// The second coordinate is the log of the normal's SD. The first is the log odds of a null, or
    /// the distance of the mean from the median estimate in about its own standard errors.
    fn push_weights(&mut self, [first, ln_sd]: [f64; 2]) -> f64 {
        let (sd, size) = (ln_sd.exp(), ln_sd - self.scale.ln());
        let (mean, null_share, ln_prior) = if self.shape == Shape::Normal {
            let step = sd.hypot(self.outline.se) / self.rows.total().max(1.0).sqrt();
            let mean = self.outline.median.clamp(self.range.0, self.range.1) + first * step;
            let flat = f64::from((self.range.0..=self.range.1).contains(&mean))
                / (self.range.1 - self.range.0);
            let half_cauchy = FRAC_2_PI.ln() + size - softplus(2.0 * size);
            (mean, 0.0, (flat * step).ln() + half_cauchy)
        } else {
            let size = EFFECT_SIZE.1 * (size - EFFECT_SIZE.0.ln());
            let log_logistic = EFFECT_SIZE.1.ln() + size - 2.0 * softplus(size);
            let [ln_null, ln_effect] = [-softplus(-first), -softplus(first)];
            (
                0.0,
                ln_null.exp(),
                NULLS.nulls * ln_null + NULLS.effects * ln_effect - NULLS.ln_norm() + log_logistic,
            )
        };

        let start = self.values.len();
        let below = |edge: f64| match (edge - mean) / sd {
            z if z.abs() < 8.5 => normal::cdf(z),
            z => f64::from(z > 0.0),
        };
        let mut last = below(self.edges[0]);
        self.values.extend(self.edges[1..].iter().map(|&edge| {
            let before = std::mem::replace(&mut last, below(edge));
            (last - before).max(FLOOR)
        }));
        let weights = &mut self.values[start..];
        let share = (1.0 - null_share) / weights.iter().sum::<f64>();
        weights.iter_mut().for_each(|weight| *weight *= share);
        if let Some(null) = self.null {
            weights[null] = null_share;
        }
        ln_prior
    }
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Student's t in the plane.
struct Proposal {
    centre: [f64; 2],
    /// The lower Cholesky factor of its scale, row after row.
    root: [f64; 3],
}

impl Proposal {
    /// A point, and its log density.
    fn draw(&self, rng: &mut Rng) -> ([f64; 2], f64) {
        // A chi-square with 4 degrees of freedom is twice the sum of two exponentials.
        let chi_square = -2.0 * ((1.0 - rng.random::<f64>()) * (1.0 - rng.random::<f64>())).ln();
        let [u, v] =
            [(); 2].map(|()| rng.sample::<f64, _>(StandardNormal) * (FREEDOM / chi_square).sqrt());
        let ([x, y], [a, b, c]) = (self.centre, self.root);
        let fall = (0.5 * FREEDOM + 1.0) * ((u * u + v * v) / FREEDOM).ln_1p();
        ([x + a * u, y + b * u + c * v], -(2.0 * PI * a * c).ln() - fall)
    }

    /// Takes the moments of the points under their ratios, tempered until a quarter of the points
    /// count. Tells whether that took no tempering.
    fn move_towards(&mut self, points: &[[f64; 2]], ln_ratios: &[f64]) -> bool {
        let top = ln_ratios.iter().copied().fold(f64::MIN, f64::max);
        let tempered = |power: f64| -> Vec<f64> {
            ln_ratios.iter().map(|ln| (power * (ln - top)).exp()).collect()
        };
        let is_even = |weights: &Vec<f64>| {
            let squares: f64 = weights.iter().map(|weight| weight * weight).sum();
            weights.iter().sum::<f64>().powi(2) > 0.25 * points.len() as f64 * squares
        };
        let powers = (0..80).map(|step| tempered(0.6_f64.powi(step)));
        let Some((step, weights)) = powers.enumerate().find(|(_, weights)| is_even(weights)) else {
            // Most points lie where the prior is zero.
            self.root = self.root.map(|entry| 0.5 * entry);
            return false;
        };
        let total: f64 = weights.iter().sum();
        let mean_of = |of: &dyn Fn(&[f64; 2]) -> f64| {
            points.iter().zip(&weights).map(|(point, weight)| weight * of(point)).sum::<f64>()
                / total
        };
        let centre = [0, 1].map(|axis| mean_of(&|point| point[axis]));
        let [xx, xy, yy] = [(0, 0), (0, 1), (1, 1)]
            .map(|(j, k)| mean_of(&|point| (point[j] - centre[j]) * (point[k] - centre[k])));
        let across = xy / xx.sqrt();
        *self = Self {
            centre,
            root: [xx.sqrt(), across, (yy - across * across).max(1e-6 * yy).sqrt()],
        };
        step == 0
    }
}
