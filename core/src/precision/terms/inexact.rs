//! Rounded and censored readings, and any prior on mu: each row is integrated on a grid of its own.

use super::between::ln_between;
use super::expansion::Expansion;
use super::gaussian::{COARSEST_POOLED_STEP, NormalPrior, Scatter};
use super::mu_prior::MuPrior;
use super::outline::{Layout, Outline};
use super::{Axes, Setting, Terms, tiling};
use crate::math::{Real, normal};
use crate::precision::conditional::{Knots, cdf_to_a_millionth};
use crate::precision::data::{Cell, Tally, step_variance};
use crate::precision::error::{in_range, positive};
use crate::precision::float::{exp, ln, ln_1p, sqrt};
use crate::precision::grid::{Curve, Lattice, Nodes, Search};
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Prior, Scale, Worth};

/// A cell narrower than this many sigmas joins the pool, for an error of 5e-6 in its log likelihood.
const NARROW: f32 = 0.35;
/// With more readings than this in a row's sum, its rounding errors pass a tenth of a nat.
const MOST_READINGS: u32 = 2_000_000;
/// With more than this, they pass what an [`Expansion`] may be off by.
const MOST_EXPANDED: u32 = 30_000;

/// The terms of [`Intervals`](crate::precision::Intervals).
#[derive(Clone, Copy, Debug)]
pub struct Inexact<'a> {
    setting: Setting,
    pool: Pool,
    cells: &'a [Cell],
    /// The sigma beside which a cell is narrow or wide.
    yardstick: f32,
    any_wide: bool,
    /// Whether the cells are summed in the form for a vast count.
    is_tiled: bool,
    expansion: Option<Expansion>,
    outline: Outline,
    /// The log of the integral of the row at the outline's sharp sigma, if it has one.
    ln_sharp: f32,
    /// The power that the likelihood's terms in mu are raised to: the readings' worth over their count.
    weight: f32,
    mu_prior: MuPrior<'a>,
    sigma_prior: LogPrior<'a>,
}

/// The readings that count as normal with a blur.
#[derive(Clone, Copy, Debug)]
struct Pool {
    count: f32,
    mean: f32,
    scatter: Scatter,
    unevenness: [f32; 2],
}

impl Pool {
    /// What uneven widths do: a reading weighs 1 − (its blur − the mean blur) / `total`, which moves
    /// the mean and adds to the log likelihood. Gives both.
    fn evened(&self, total: f32) -> (f32, f32) {
        // The first order holds only near the readings' own variance, which is 1.
        let [linear, square] = self.unevenness.map(|sum| sum / total.at_least(0.3));
        (self.mean - linear / self.count.at_least(1.0), 0.5 * square / total)
    }
}

/// The likelihood's terms in mu, along one row.
struct Location<'a> {
    terms: &'a Inexact<'a>,
    origin: f32,
    sigma: f32,
    /// The pool's parabola.
    centre: f32,
    fall: f32,
    cells: &'a [Cell],
    expansion: Option<&'a Expansion>,
}

impl Location<'_> {
    #[inline(never)]
    fn at(&self, offset: f32) -> f32 {
        let Self { terms, origin, sigma, expansion, .. } = *self;
        let (axes, count) = (&terms.setting.axes, terms.setting.count as f32);
        let score = |edge: f32| ((axes.standardise(edge) - origin) - offset) / sigma;
        let ln_chance = |low: f32, high: f32, factor: f32| {
            ln_between(score(low), score(high), (high - low) / axes.unit / sigma, factor)
        };
        if terms.is_tiled {
            return terms.weight * tiling::ln_likelihood(self.cells, count, &ln_chance);
        }
        let mut sum = expansion
            .map_or(0.0, |expansion| expansion.ln_location(origin + offset, sigma))
            - self.fall * (offset - self.centre) * (offset - self.centre);
        for cell in self.cells {
            let has_term = expansion.is_none()
                && (terms.pool.count == 0.0 || is_wide(cell, axes, terms.yardstick));
            if has_term || !cell.is_bounded() {
                // Against the cell's share of the readings, so that a good fit's terms are all small.
                sum +=
                    cell.count as f32 * ln_chance(cell.low, cell.high, count / cell.count as f32);
            }
        }
        terms.weight * sum
    }
}

impl<'a> Inexact<'a> {
    /// `yardstick` is a low guess at sigma, as a share of the SD of the midpoints.
    pub(in crate::precision) fn new(
        model: &Model<'a>,
        tally: &Tally,
        cells: &'a [Cell],
        worth: Worth,
        yardstick: f32,
    ) -> Result<Self, Error> {
        let (axes, step) = Self::axes(model, tally, cells)?;
        let scale = tally.frame.scale;
        // Only the pool can weigh its mean and its scatter apart, so then it takes all that it can.
        let pools_all = worth.degrees_of_freedom + 1.0 != worth.readings
            && step <= COARSEST_POOLED_STEP * yardstick * axes.unit;
        let yardstick = if pools_all { 1e6 } else { yardstick };
        if tally.pool.width() > COARSEST_POOLED_STEP * yardstick * axes.unit {
            return Err(Error::StepTooCoarse);
        }
        let is_vast = |yardstick: f32| {
            let counts = wide(cells, &axes, yardstick).map(|cell| cell.count);
            counts.fold(0, u32::saturating_add) > MOST_READINGS
        };
        let is_tiled = is_vast(yardstick) && tally.pool.midpoints.count == 0 && tiling::tile(cells);
        // Cells that overflowed into the pool show that the rest are all but narrow.
        let yardstick = if is_tiled {
            0.0
        } else if is_vast(yardstick) {
            2.0 * yardstick
        } else {
            yardstick
        };
        if !is_tiled && is_vast(yardstick) {
            return Err(Error::BeyondF32);
        }
        let mut blurred = tally.pool;
        for cell in cells.iter().filter(|cell| !is_wide(cell, &axes, yardstick)) {
            blurred = blurred.with(cell, scale)?;
        }
        let (wide, total) = (wide(cells, &axes, yardstick), tally.count as f32);
        let any_wide = wide.clone().next().is_some();
        let expansion = (scale == Scale::Linear && tally.count <= MOST_EXPANDED)
            .then(|| Expansion::of(wide.clone().filter(|cell| cell.is_bounded()), &axes, total));
        let outline = Outline::of(wide, &axes, total, blurred.midpoints.count == 0);
        let (count, mean, sd) =
            (blurred.midpoints.count as f32, blurred.midpoints.mean(), blurred.midpoints.sd());
        let weight = worth.readings / tally.count as f32;
        let scatter = Scatter {
            degrees_of_freedom: if any_wide {
                weight * (count - 1.0).at_least(0.0)
            } else {
                worth.degrees_of_freedom
            },
            variance: (sd / axes.unit) * (sd / axes.unit),
            blur: step_variance(blurred.width() / axes.unit),
        };
        let mu_prior = MuPrior::new(model, &axes)?;
        let mu_is_proper = !matches!(model.mu, Prior::Reference);
        let mut terms = Self {
            setting: Setting {
                axes,
                count: tally.count,
                degrees_of_freedom: worth.degrees_of_freedom,
                mu_is_proper,
            },
            pool: Pool {
                count,
                mean: axes.standardise(mean),
                scatter,
                unevenness: {
                    let [linear, square] = blurred.unevenness(scale, axes.unit);
                    [
                        linear,
                        square * worth.degrees_of_freedom
                            / (tally.count as f32 - 1.0).at_least(1.0),
                    ]
                },
            },
            cells,
            yardstick,
            any_wide,
            is_tiled,
            expansion: expansion.flatten(),
            outline,
            weight,
            mu_prior,
            sigma_prior: model.sigma.on_log_axis(axes.unit, step_variance(step / axes.unit))?,
            ln_sharp: f32::NAN,
        };
        if !mu_is_proper && let Some(sigma) = outline.sharp {
            terms.ln_sharp = terms.ln_sum(sigma);
        }
        Ok(terms)
    }

    /// Checks that the data bound the answer. Gives their axes, and the step on the model's scale.
    fn axes(model: &Model, tally: &Tally, cells: &[Cell]) -> Result<(Axes, f32), Error> {
        let all = tally.midpoints(&mut cells.iter())?;
        let bounded = tally.midpoints(&mut cells.iter().filter(|cell| cell.is_bounded()))?;
        let prior_sigma = model.sigma.typical()?;
        if bounded.count < if prior_sigma.is_some() { 1 } else { 2 } {
            return Err(if all.count > bounded.count {
                Error::AllCensored
            } else {
                Error::TooFewReadings
            });
        }
        let step = tally.width_at(bounded.mean());
        // Only a step, a scatter or a half-line that leaves the readings out keeps sigma off zero.
        let excludes = |cell: &Cell| cell.low > bounded.mean() || cell.high < bounded.mean();
        let (sd, agree) = (in_range(all.sd())?, bounded.sd() == 0.0 && !cells.iter().any(excludes));
        let unit = match prior_sigma {
            _ if step > 0.0 => sd.at_least(0.3 * step),
            Some(sigma) if agree && bounded.count == 1 => sigma,
            _ if agree => return Err(Error::IdenticalReadings),
            _ => sd,
        };
        let unit = positive(unit, Error::OutOfRange)?;
        Ok((Axes { frame: tally.frame, centre: all.mean(), unit }, step))
    }

    /// Whether any rounded reading counts as normal with a blur.
    pub(in crate::precision) fn pools_cells(&self) -> bool {
        self.pool.scatter.blur > 0.0
    }

    /// The log posterior density of (mu, sigma), up to a constant.
    pub(in crate::precision) fn ln_joint(&self, mu: f32, sigma: f32) -> f32 {
        let ln_prior = match self.mu_prior {
            MuPrior::Normal(prior) => prior.ln_density(mu),
            MuPrior::Positive { prior, start, length } => {
                let u = ln_1p((mu - start) / length);
                prior.ln_density(u, exp(u)) - u
            }
        };
        let t = ln(sigma);
        ln_prior + self.location(0.0, sigma, None).at(mu) + self.ln_scale(t, sigma) - t
    }

    /// The terms that are free of mu.
    fn ln_scale(&self, t: f32, sigma: f32) -> f32 {
        let total = sigma * sigma + self.pool.scatter.blur;
        let of_mean = if self.pool.count > 0.0 { -0.5 * ln(total) } else { 0.0 };
        let of_mean = if self.any_wide { self.weight * of_mean } else { of_mean };
        self.pool.scatter.ln_likelihood(total)
            + self.pool.evened(total).1
            + of_mean
            + self.sigma_prior.ln_density(t, sigma)
    }

    /// The likelihood's terms in mu along a row, as a function of mu's offset from `origin`. An expansion
    /// stands for the bounded cells, but for its own terms that are free of mu.
    fn location<'r>(
        &'r self,
        origin: f32,
        sigma: f32,
        expansion: Option<&'r Expansion>,
    ) -> Location<'r> {
        let total = sigma * sigma + self.pool.scatter.blur;
        let (centre, fall) = (self.pool.evened(total).0 - origin, 0.5 * self.pool.count / total);
        let cells = if expansion.is_some() && !self.outline.is_censored { &[] } else { self.cells };
        Location { terms: self, origin, sigma, centre, fall, cells, expansion }
    }

    /// The prior, the pool's mean and its variance, if these are all that bears on mu.
    fn closed_form(&self, sigma: f32) -> Option<(NormalPrior, f32, f32)> {
        let MuPrior::Normal(prior) = self.mu_prior else { return None };
        let total = sigma * sigma + self.pool.scatter.blur;
        (!self.any_wide)
            .then(|| (prior, self.pool.evened(total).0, total / (self.weight * self.pool.count)))
    }

    /// The log of a row's integral by the trapezoid rule, the rest of it that its `nodes` lack, and their layout.
    /// The row must be log-concave, and any flat top must stay flat under the prior.
    #[inline(never)]
    fn sum(&self, sigma: f32, nodes: Option<&mut Nodes>) -> Option<(f32, f32, Layout)> {
        let MuPrior::Normal(prior) = self.mu_prior else { return None };
        let layout = self.outline.layout(sigma);
        let Layout { origin, start, cut, sigma, widest } = layout;
        let total = sigma * sigma + self.pool.scatter.blur;
        let (mean, variance) =
            prior.update(origin + start, total / (self.weight * self.setting.count as f32));
        if prior.is_proper() && (cut > 0.0 || prior.conflict().is_finite()) {
            return None;
        }
        let expansion = self.expansion.as_ref().filter(|expansion| expansion.holds(mean, sigma));
        let location = self.location(origin, sigma, expansion);
        let density = |x: f32| {
            let offset = x + (0.5 * cut).copysign(x);
            location.at(offset) + prior.ln_density(origin + offset)
        };
        let (step, widest) = (1.4 * sqrt(variance), 1.4 * widest * sigma / sqrt(self.weight));
        let lattice = Lattice {
            density: &density,
            step: if cut > 0.0 { widest } else { step },
            widest,
            negligible: 1e-4,
            kinked: false,
        };
        let mut start = if prior.is_proper() { mean - origin } else { start };
        if self.is_tiled && cut == 0.0 {
            // Away from the mode, rounding errors hide the bend over a step. A fainter copy shows it.
            let faint = |x: f32| density(x) * (1e3 / self.setting.count as f32);
            start = Lattice { density: &faint, step: 0.03 * sigma, ..lattice }.mode(start);
        }
        let start = [start, f32::NAN];
        let mut ln_mass = match nodes {
            Some(nodes) => lattice.ln_mass(start, Some(&mut |x, ln_mass| nodes.add(x, ln_mass))),
            None => Lattice { negligible: 1e-3, ..lattice }.ln_mass(start, None),
        };
        if cut > 0.0 {
            ln_mass += ln_1p(cut * exp(density(0.0) - ln_mass));
        }
        let free_of_mu = expansion.map_or(0.0, |expansion| self.weight * expansion.ln_scale(sigma));
        Some((ln_mass, free_of_mu, layout))
    }

    /// The log of any row's integral.
    fn ln_sum(&self, sigma: f32) -> f32 {
        self.sum(sigma, None)
            .map_or_else(|| self.row(sigma, Curve::ln_mass), |(ln_mass, rest, _)| ln_mass + rest)
    }

    // Each way to the distribution of mu is out of line, so that their stacks do not add up.

    #[inline(never)]
    fn knots_of_closed_form(&self, sigma: f32) -> Option<Knots> {
        let (prior, mean, variance) = self.closed_form(sigma)?;
        let (mean, variance) = prior.update(mean, variance);
        let sd = sqrt(variance);
        Some(Knots::from_scores(&|z| mean + sd * z))
    }

    #[inline(never)]
    fn knots_of_row(&self, sigma: f32) -> Knots {
        self.row(sigma, |row| {
            Knots::from_scores(&|z| self.mu_prior.mu_at(row.quantile(normal::cdf(z))))
        })
    }

    #[inline(never)]
    fn knots_of_sum(&self, sigma: f32) -> Option<Knots> {
        if self.ln_sharp.is_finite()
            && let Some((low, length)) = self.outline.flat(sigma, self.ln_sharp)
        {
            return Some(Knots::from_scores(&|z| low + length * cdf_to_a_millionth(z)));
        }
        let mut nodes = Nodes::new();
        let (ln_mass, _, Layout { origin, cut, .. }) = self.sum(sigma, Some(&mut nodes))?;
        Some(Knots::new(&nodes.quantiles(ln_mass, cut)?).shifted(origin))
    }

    /// Lends any row's density, on the axis that [`MuPrior::mu_at`] maps to mu.
    fn row<R>(&self, sigma: f32, read: impl FnOnce(&Curve) -> R) -> R {
        let variance = sigma * sigma / (self.weight * self.setting.count as f32);
        let (landmarks, spread) = match self.mu_prior {
            MuPrior::Normal(prior) => {
                let (mean, variance) = prior.update(0.0, variance);
                ([mean, f32::NAN], sqrt(variance))
            }
            MuPrior::Positive { prior, length, .. } => {
                ([0.0, prior.mode], (sqrt(variance) / length).at_most(1.0))
            }
        };
        let location = self.location(0.0, sigma, None);
        let ln_density = |u: f32| {
            location.at(self.mu_prior.mu_at(u))
                + match self.mu_prior {
                    MuPrior::Normal(prior) => prior.ln_density(u),
                    MuPrior::Positive { prior, .. } => prior.ln_density(u, exp(u)),
                }
        };
        Search { density: &ln_density, landmarks: &landmarks, spread, grain: f32::INFINITY }
            .fit(read)
    }
}

impl Terms for Inexact<'_> {
    type Conditional = Knots;
    type Marginal = ();

    fn has_dear_rows(&self) -> bool {
        let is_closed = !self.any_wide && matches!(self.mu_prior, MuPrior::Normal(_));
        !is_closed && self.sigma_prior.is_smooth()
    }

    #[inline]
    fn interpolates_mu(&self) -> bool {
        true
    }

    fn ln_marginal(&self, t: f32, sigma: f32) -> f32 {
        self.ln_scale(t, sigma)
            + match self.closed_form(sigma) {
                Some((prior, mean, variance)) => {
                    prior.ln_evidence(mean, variance) + 0.5 * ln(variance)
                }
                None => self
                    .outline
                    .ln_mass_below_sharp(sigma, self.ln_sharp)
                    .unwrap_or_else(|| self.ln_sum(sigma)),
            }
    }

    fn mu_given(&self, _: f32, sigma: f32) -> Knots {
        self.knots_of_closed_form(sigma)
            .or_else(|| self.knots_of_sum(sigma))
            .unwrap_or_else(|| self.knots_of_row(sigma))
    }

    fn landmarks(&self) -> [f32; 3] {
        let conflict = match self.mu_prior {
            MuPrior::Normal(prior) => prior.conflict(),
            MuPrior::Positive { prior, .. } => {
                ln(self.mu_prior.mu_at(prior.mode).abs().at_least(1.0))
            }
        };
        self.sigma_prior.landmarks(0.0, conflict)
    }

    fn without_prior(&self) -> (Self, LogPrior<'_>) {
        (Self { sigma_prior: self.sigma_prior.forgotten(), ..*self }, self.sigma_prior)
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }
}

fn wide<'a>(
    cells: &'a [Cell],
    axes: &'a Axes,
    yardstick: f32,
) -> impl Iterator<Item = &'a Cell> + Clone {
    cells.iter().filter(move |cell| is_wide(cell, axes, yardstick))
}

/// Whether a cell needs its own term. Far from the mean the density is steep, and a cell is wide sooner.
#[inline]
fn is_wide(cell: &Cell, axes: &Axes, yardstick: f32) -> bool {
    let steepness = (axes.standardise(cell.low).abs() / (3.0 * yardstick)).at_least(1.0);
    cell.width() * steepness > NARROW * yardstick * axes.unit
}
