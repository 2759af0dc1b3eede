//! The shapes that have two or three parameters, drawn by adaptive importance sampling.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::proposal::{Point, Proposal};
use super::{NullPrior, Shape};
use crate::deconvolve::importance::{Proposals, Proposer, Weighted};
use crate::deconvolve::rows::{Rows, Scratch};
use crate::mixture::{Bins, Link, Outline};

/// Every bin keeps this weight, so that a stray unit has a place of its own under any draw.
const FLOOR: f64 = 1e-15;
/// The log-logistic prior of the SD of the effects that are not null: its median, in
/// [`Simple::scale`]s, and its shape. Much smaller effects could not be told from nulls.
const EFFECT_SIZE: (f64, f64) = (3.3, 4.0);
/// Shifted effects whose root mean square is below this many scales are unlikely, for that reason.
const LEAST_SHIFT: f64 = 1.2;
/// It leans to nulls, which keeps signs cautious. Other shapes have none.
const NULLS: NullPrior = NullPrior { nulls: 2.0, effects: 1.2 };
/// The proposals of a round of tuning, and the most rounds.
const TUNING: (usize, usize) = (160, 60);

/// A normal that is cut to the bins, alone or beside nulls.
pub(super) struct Simple<'a> {
    shape: Shape,
    rows: &'a Rows,
    /// On the scale of the link.
    edges: Vec<f64>,
    null: Option<usize>,
    outline: Outline,
    /// The range of the normal's mean.
    range: (f64, f64),
    /// The link, if counts reach the end of its range.
    closed: Option<Link>,
    /// The scale of the priors of the SDs: a typical standard error, unless the bins are far wider.
    scale: f64,
    /// The log of the prior mean of [`stands_out`].
    ln_standing: f64,
    scratch: Scratch,
    proposal: Proposal,
}

impl<'a> Simple<'a> {
    /// Tunes a proposal, and draws enough from it to give the evidence.
    pub fn fit(
        shape: Shape,
        rows: &'a Rows,
        (bins, link): (&Bins, Link),
        outline: Outline,
        mut rng: Rng,
    ) -> Option<Weighted<Self>> {
        let edges: Vec<f64> = bins.edges().iter().map(|&edge| link.place(edge)).collect();
        let centers = bins.centers();
        let end = |edge: f64, center: f64| {
            if edge.is_finite() { edge } else { link.place(center) - 1.0_f64.copysign(-edge) }
        };
        let range =
            (end(edges[0], centers[0]), end(edges[centers.len()], centers[centers.len() - 1]));
        let scale = outline.se.max((range.1 - range.0) / 40.0);
        let closed = edges.iter().any(|edge| edge.is_infinite()).then_some(link);
        let proposal = match shape {
            Shape::Normal => {
                Proposal::new(&[(outline.robust_sd.max(outline.se).ln(), 1.0), (0.0, 2.0)])
            }
            Shape::Sparse => Proposal::new(&[((EFFECT_SIZE.0 * scale).ln(), 1.0), (0.0, 2.0)]),
            _ => Proposal::new(&[
                (scale.ln(), 1.0),
                (0.0, 2.0),
                (range.0.midpoint(range.1), (range.1 - range.0) / 6.0),
            ]),
        };
        let ln_standing = mean_standing(range.0 / scale, range.1 / scale).ln();
        let (null, scratch) = (bins.null(), Scratch::default());
        let mut simple = Self {
            shape,
            rows,
            edges,
            null,
            outline,
            range,
            closed,
            scale,
            ln_standing,
            scratch,
            proposal,
        };
        let mut settled = 0;
        for _ in 0..TUNING.1 {
            let mut round = Proposals::default();
            let points: Vec<Point> =
                (0..TUNING.0).map(|_| simple.propose_one(&mut rng, &mut round)).collect();
            settled += usize::from(simple.proposal.move_towards(&points, &round.ln_ratios));
            if settled == 2 {
                break;
            }
        }
        Weighted::new(simple, rng, 2 * TUNING.0)
    }

    fn propose_one(&mut self, rng: &mut Rng, into: &mut Proposals) -> Point {
        let ((point, ln_proposal), first) = (self.proposal.draw(rng), into.values.len());
        let ln_prior = self.push_weights(point, &mut into.values);
        let ratio =
            ln_prior + self.rows.value(&into.values[first..], &mut self.scratch) - ln_proposal;
        into.ln_ratios.push(if ratio.is_nan() { f64::NEG_INFINITY } else { ratio });
        point
    }

    /// The log prior density of a free mean. It is flat, but Jeffreys' where a count is of none or of
    /// all: a flat one would there pile up at rates that no data can tell from the end.
    fn ln_prior_of(&self, mean: f64) -> f64 {
        let (low, high) = self.range;
        let root = |link: Link, place: f64| link.back(place).sqrt();
        match self.closed {
            _ if !(low..=high).contains(&mean) => f64::NEG_INFINITY,
            None => -(high - low).ln(),
            Some(link @ Link::Logit) => {
                let total = 2.0 * (root(link, high).asin() - root(link, low).asin());
                -0.5 * (softplus(mean) + softplus(-mean)) - total.ln()
            }
            Some(link) => 0.5 * mean - (2.0 * (root(link, high) - root(link, low))).ln(),
        }
    }

    /// Appends the weights at a point, and returns its log prior density.
    ///
    /// The first coordinate is the log of the normal's SD. The second is the log odds of a null, or
    /// the mean's distance from the median estimate in about its own standard errors. The third is
    /// the mean of shifted effects.
    fn push_weights(&self, [ln_sd, second, third]: Point, values: &mut Vec<f64>) -> f64 {
        let (sd, size) = (ln_sd.exp(), ln_sd - self.scale.ln());
        let (low, high) = self.range;
        let half_cauchy = || FRAC_2_PI.ln() + size - softplus(2.0 * size);
        let [ln_null, ln_effect] = [-softplus(-second), -softplus(second)];
        let beta = || NULLS.nulls * ln_null + NULLS.effects * ln_effect - NULLS.ln_norm();
        let (mean, null_share, ln_prior) = match self.shape {
            Shape::Normal => {
                let step = sd.hypot(self.outline.se) / self.rows.total().max(1.0).sqrt();
                let mean = self.outline.median.clamp(low, high) + second * step;
                (mean, 0.0, self.ln_prior_of(mean) + step.ln() + half_cauchy())
            }
            Shape::Sparse => {
                let size = EFFECT_SIZE.1 * (size - EFFECT_SIZE.0.ln());
                (0.0, ln_null.exp(), beta() + EFFECT_SIZE.1.ln() + size - 2.0 * softplus(size))
            }
            _ => {
                let standing =
                    stands_out(third / self.scale, sd / self.scale).ln() - self.ln_standing;
                (third, ln_null.exp(), beta() + self.ln_prior_of(third) + half_cauchy() + standing)
            }
        };

        let start = values.len();
        let per_sd = FRAC_1_SQRT_2 / sd;
        let below = |edge: f64| 0.5 * libm::erfc((mean - edge) * per_sd);
        let mut last = below(self.edges[0]);
        values.extend(self.edges[1..].iter().map(|&edge| {
            let before = std::mem::replace(&mut last, below(edge));
            (last - before).max(FLOOR)
        }));
        let weights = &mut values[start..];
        let share = (1.0 - null_share) / weights.iter().sum::<f64>();
        weights.iter_mut().for_each(|weight| *weight *= share);
        if let Some(null) = self.null {
            weights[null] = null_share;
        }
        ln_prior
    }
}

/// A factor of the prior that keeps shifted effects from posing as nulls. Both are in scales.
fn stands_out(mean: f64, sd: f64) -> f64 {
    1.0 / (1.0 + (LEAST_SHIFT * LEAST_SHIFT / (mean * mean + sd * sd)).powi(2))
}

/// Its mean over a flat mean and a half-Cauchy SD, by the midpoint rule.
fn mean_standing(low: f64, high: f64) -> f64 {
    let ways = |count: u8| (0..count).map(move |node| (f64::from(node) + 0.5) / f64::from(count));
    let at = |sd: f64| ways(80).map(|way| stands_out(low + way * (high - low), sd)).sum::<f64>();
    ways(10).map(|way| at((way / FRAC_2_PI).tan())).sum::<f64>() / 800.0
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

impl Proposer for Simple<'_> {
    fn propose(&mut self, count: usize, rng: &mut Rng, into: &mut Proposals) {
        (0..count).for_each(|_| _ = self.propose_one(rng, into));
    }
}
