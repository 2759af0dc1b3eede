//! Runs with a random effect: two variances, with mu in closed form.
//!
//! They are sigma² and U, the variance of the mean of a run of the typical size m. Each has its own
//! prior, and nothing forces U above sigma² / m, which keeps the intervals true to their level however
//! few the runs. The between-run variance is U − sigma² / m, or else zero.
//!
//! The rows are of whichever SD is asked about, and each is integrated over one other variable.

use core::cell::Cell;

use rand_core::Rng;

use super::gaussian::{COARSEST_POOLED_STEP, NormalPrior, Scatter};
use super::{Axes, Node, Setting, Terms};
use crate::math::Real;
use crate::precision::conditional::Normal;
use crate::precision::data::{Frame, Moments, RunsOfSize, Within};
use crate::precision::draw::{standard_normal, uniform};
use crate::precision::float::{exp, ln, ln_1p, rough_ln, sqrt};
use crate::precision::grid::{Lattice, Search};
use crate::precision::marginal::{Ladder, Part};
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Posterior};

/// With more runs than this, the log density's rounding errors pass a tenth of a nat.
const MOST_RUNS: u32 = 2_000_000;

/// The terms of [`Runs`](crate::precision::Runs).
#[derive(Clone, Copy, Debug)]
pub struct Nested<'a> {
    setting: Setting,
    component: Component,
    within: Scatter,
    /// The run means as if all runs had the typical size. Its blur is what rounding adds to U.
    means: Scatter,
    sizes: &'a [RunsOfSize],
    /// The typical size of a run: the analysis of variance's n₀.
    size: f32,
    /// What the means add to every row of the repeatability, if the runs are of one size.
    balanced: Option<f32>,
    mu_prior: NormalPrior,
    sigma_prior: LogPrior<'a>,
}

/// One of the three SDs of runs, and the variable that its rows are integrated over.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Component {
    /// Over ln(m U / sigma²).
    Repeatability,
    /// Over ln sigma².
    BetweenRun,
    /// Over the split.
    WithinLab(Split),
}

/// An axis for the ways to split a within-laboratory variance between U and sigma².
///
/// Sigma's share is (1 + eˣ)^(−1 / `stretch`). A step then moves whichever of the two is the better
/// known by about as many of its SDs, so the density is equally smooth all along.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Split {
    stretch: f32,
    /// The x that counts as zero: that of no run effect.
    origin: f32,
}

impl Split {
    /// The shares of sigma and of U, and the slope of the log of their ratio.
    fn shares(self, x: f32) -> (f32, f32, f32) {
        let x = x + self.origin;
        let power = exp(x.at_most(17.0));
        let fall = if x > 17.0 { x } else { ln_1p(power) } / self.stretch;
        let own = exp(-fall);
        let other = if fall < 0.02 { fall * (1.0 - 0.5 * fall) } else { 1.0 - own };
        (own, other, power / (1.0 + power) / self.stretch / other)
    }

    /// Where U is this many times sigma's share.
    fn place(self, odds: f32) -> f32 {
        let rise = self.stretch * ln_1p(odds);
        let x = if rise > 17.0 { rise } else { ln((exp(rise) - 1.0).at_least(rise)) };
        if odds > 0.0 { x - self.origin } else { f32::NAN }
    }
}

/// The posterior of runs has the repeatability as its sigma. These give the other two SDs.
impl Posterior<Nested<'_>> {
    /// The posterior whose sigma is the SD of the run effect. That is exactly zero, with the probability
    /// that the run means scatter no more than repeatability explains.
    #[inline]
    pub fn between_run(&self) -> Result<Self, Error> {
        let between = self.terms().means.degrees_of_freedom;
        Self::fit_with_the_rest_at_zero(
            self.terms().along(Component::BetweenRun, between),
            self.ln_whole(),
        )
    }

    /// The posterior whose sigma is the within-laboratory SD, that of one reading in a new run.
    pub fn within_lab(&self) -> Result<Self, Error> {
        Self::fit(self.terms().along_total())
    }
}

/// What the two variances imply.
#[derive(Clone, Copy)]
struct Point {
    ln_density: f32,
    /// The weighted mean of the run means.
    estimate: f32,
    variance: f32,
}

impl<'a> Nested<'a> {
    /// The posterior of the repeatability.
    #[inline]
    pub(in crate::precision) fn posterior(
        model: &Model<'a>,
        frame: Frame,
        within: &Within,
        sizes: &'a [RunsOfSize],
    ) -> Result<Posterior<Self>, Error> {
        let mut posterior = Posterior::fit(Self::new(model, frame, within, sizes)?);
        if let Ok(fit) = &posterior
            && !fit.terms().sigma_prior.is_reference()
            && !fit.terms().within.blur_holds(fit, COARSEST_POOLED_STEP)
        {
            posterior = Err(Error::StepTooCoarse);
        }
        posterior
    }

    /// The posterior of the within-laboratory SD. Under the default prior it needs no other first.
    #[inline]
    pub(in crate::precision) fn total(
        model: &Model<'a>,
        frame: Frame,
        within: &Within,
        sizes: &'a [RunsOfSize],
    ) -> Result<Posterior<Self>, Error> {
        let terms = Self::new(model, frame, within, sizes)?;
        if !terms.sigma_prior.is_reference() && terms.within.blur > 0.0 {
            Self::check_blur(model, frame, within, sizes)?;
        }
        Posterior::fit(terms.along_total())
    }

    #[inline(never)]
    fn check_blur(
        model: &Model<'a>,
        frame: Frame,
        within: &Within,
        sizes: &'a [RunsOfSize],
    ) -> Result<(), Error> {
        Self::posterior(model, frame, within, sizes).map(drop)
    }

    #[inline(never)]
    fn new(
        model: &Model<'a>,
        frame: Frame,
        within: &Within,
        sizes: &'a [RunsOfSize],
    ) -> Result<Self, Error> {
        let all = sizes.iter().try_fold(Moments::EMPTY, |all, runs| all.merged(&runs.means))?;
        if all.count < 2 {
            return Err(Error::TooFewRuns);
        } else if all.count > MOST_RUNS {
            return Err(Error::BeyondF32);
        }
        let (count, between) = (within.count, (all.count - 1) as f32);
        let share = |runs: &RunsOfSize| count.saturating_sub(runs.size) as f32 / count as f32;
        let size: f32 = (sizes.iter())
            .map(|runs| runs.means.count as f32 * runs.size as f32 * share(runs) / between)
            .sum();
        let (within, unit) = Scatter::within(within, COARSEST_POOLED_STEP)?;
        let variance = all.squares.total_in(unit) / between;
        // Means that tie were rounded, and would put U at zero. The step is then taken as one SD.
        let is_tied = within.blur == 0.0 && variance * size < 1e-6;
        let blur = if is_tied { 1.0 / 12.0 } else { within.blur } / size;
        let axes = Axes { frame, centre: all.mean(), unit };
        let mu_prior = NormalPrior::new(&model.mu, &axes)?;
        let (degrees_of_freedom, mu_is_proper) = (within.degrees_of_freedom, mu_prior.is_proper());
        let mut terms = Self {
            setting: Setting { axes, count, degrees_of_freedom, mu_is_proper },
            component: Component::Repeatability,
            within,
            means: Scatter { degrees_of_freedom: between, variance: variance.at_least(blur), blur },
            sizes,
            size: size.at_least(1.0 + 4.0 * f32::EPSILON),
            balanced: None,
            mu_prior,
            sigma_prior: model.sigma.on_log_axis(unit, within.blur)?,
        };
        if sizes.len() == 1 {
            terms.balanced = Some(terms.ln_row(1.0));
        }
        Ok(terms)
    }

    /// The same terms, in rows of another SD.
    fn along(mut self, component: Component, degrees_of_freedom: f32) -> Self {
        self.setting.degrees_of_freedom = degrees_of_freedom;
        Self { component, ..self }
    }

    fn along_total(self) -> Self {
        let (within, between) = (self.within.degrees_of_freedom, self.means.degrees_of_freedom);
        let mut split = Split { stretch: sqrt(within / between).at_least(1.0), origin: 0.0 };
        split.origin = split.place(1.0 / (self.size - 1.0));
        // The degrees of freedom are Satterthwaite's.
        let (of_means, rest) = self.parts_of_total();
        let (p, q) = (of_means / (of_means + rest), rest / (of_means + rest));
        self.along(Component::WithinLab(split), 1.0 / (p * p / between + q * q / within))
    }

    /// Estimates of U and of (1 − 1 / m) sigma², which add up to the within-laboratory variance.
    fn parts_of_total(&self) -> (f32, f32) {
        let Scatter { degrees_of_freedom, variance, blur } = self.means;
        let of_means = (variance - blur).at_least(blur / degrees_of_freedom);
        (of_means, (1.0 - 1.0 / self.size) * (1.0 - self.within.blur))
    }

    /// The log density of ln sigma, but for the run means.
    fn ln_within(&self, sigma_squared: f32) -> f32 {
        let likelihood = self.within.ln_likelihood(sigma_squared + self.within.blur);
        // The default prior is flat, but for a factor that `point` takes into a logarithm of its own.
        if self.sigma_prior.is_reference() {
            return likelihood;
        }
        likelihood + self.sigma_prior.ln_density(0.5 * ln(sigma_squared), sqrt(sigma_squared))
    }

    /// The point at `x` in the row whose SD has this square. For the repeatability it leaves out
    /// [`ln_within`](Self::ln_within), which is the same all along the row.
    fn point(&self, square: f32, x: f32) -> Point {
        let size = self.size;
        // The last is U times the Jacobian.
        let (sigma_squared, unrounded, numerator) = match self.component {
            Component::Repeatability => {
                let unrounded = exp(x) * (square / size);
                (square, unrounded, unrounded)
            }
            Component::BetweenRun => {
                let sigma_squared = exp(x);
                (sigma_squared, square + sigma_squared / size, square)
            }
            Component::WithinLab(split) => {
                let (own, other, slope) = split.shares(x);
                (square * own * (size / (size - 1.0)), square * other, square * other * slope)
            }
        };
        let (within, typical) = (sigma_squared + self.within.blur, unrounded + self.means.blur);
        // The share of a typical mean's variance that falls with the size of the run.
        let share = (within / size / typical).at_most(1.0);
        let axes = &self.setting.axes;
        // The run means, merged size by size as in a weighted Welford sum.
        let (mut weight, mut estimate, mut squares, mut ln_factors) = (0.0, 0.0, 0.0, 0.0);
        let mut squared_weights = 0.0;
        for RunsOfSize { size: own, means } in self.sizes {
            let (factor, runs) = (1.0 + (size / *own as f32 - 1.0) * share, means.count as f32);
            let (added, gap) = (runs / factor, axes.standardise(means.mean()) - estimate);
            let earlier = weight;
            weight += added;
            squared_weights += added / factor;
            estimate += gap * (added / weight);
            squares +=
                means.squares.total_in(axes.unit) / factor + gap * gap * added * (earlier / weight);
            if self.sizes.len() > 1 {
                ln_factors += runs * ln(factor);
            }
        }
        // U's prior is flat in the log determinant of the means' contrasts: for even runs, in ln U.
        let between = self.means.degrees_of_freedom;
        let mut prior = numerator / typical * ((weight - squared_weights / weight) / between);
        let mut ln_density = self.mu_prior.ln_evidence(estimate, typical / weight);
        if !matches!(self.component, Component::Repeatability) {
            ln_density += self.ln_within(sigma_squared);
            prior *= if self.sigma_prior.is_reference() { sigma_squared / within } else { 1.0 };
        }
        let deviance = between * ln(typical / self.means.variance) + (squares / typical - between);
        ln_density += 0.5 * (ln(prior * prior / weight) - deviance - ln_factors);
        Point { ln_density, estimate, variance: typical / weight }
    }

    /// Points of a row near its modes, and the curvature of its log density there.
    fn sketch(&self, square: f32) -> ([f32; 2], f32) {
        let (within, between) = (self.within.degrees_of_freedom, self.means.degrees_of_freedom);
        let (size, (of_means, rest)) = (self.size, self.parts_of_total());
        match self.component {
            Component::Repeatability => ([ln(size * of_means / square), f32::NAN], 0.5 * between),
            Component::BetweenRun => ([0.0, ln(size * (of_means - square))], 0.5 * within),
            Component::WithinLab(split) => {
                let total = of_means + rest;
                let (p, q, excess) = (of_means / total, rest / total, square - total);
                // Each part takes of the excess by its variance, and one may take nearly all of it.
                let lean = (p / between - q / within) / (p * p / between + q * q / within);
                let [up, down] = [of_means, rest].map(|part| 1.0 + (excess / part).at_least(0.0));
                let shift = exp(lean * ln(square / total)).at_most(2.0 * up).at_least(0.5 / down);
                let shifts = if excess < 0.5 * total {
                    [shift, f32::NAN]
                } else if excess < 2.0 * total {
                    [shift, if lean > 0.0 { 1.0 / down } else { up }]
                } else if between * rough_ln(up) < within * rough_ln(down) {
                    [up, 1.0 / down]
                } else {
                    [1.0 / down, up]
                };
                (shifts.map(|shift| split.place(shift * p / q)), 0.5 * between.at_most(within))
            }
        }
    }

    /// The log of a row's integral.
    fn ln_row(&self, square: f32) -> f32 {
        self.integrate(square, &|x| self.point(square, x).ln_density, None)
    }

    /// The same, given the row's log density. `visit` is shown each node, with the log of its mass.
    fn integrate(
        &self,
        square: f32,
        density: &dyn Fn(f32) -> f32,
        visit: Option<&mut dyn FnMut(f32, f32)>,
    ) -> f32 {
        let (landmarks, curvature) = self.sketch(square);
        let sd = sqrt(1.0 / curvature);
        let is_repeatability = self.component == Component::Repeatability;
        if !self.mu_prior.is_proper() && (is_repeatability || self.sigma_prior.is_reference()) {
            let kinked = self.sizes.len() > 1 && self.component != Component::BetweenRun;
            return Lattice { density, step: 1.26 * sd, widest: 1.0, negligible: 3e-4, kinked }
                .ln_mass(landmarks, visit);
        }
        self.search(square, density, (landmarks, sd), visit)
    }

    /// The same on a grid of its own, since a prior can have cliffs, and modes of its own.
    #[inline(never)]
    fn search(
        &self,
        square: f32,
        density: &dyn Fn(f32) -> f32,
        (landmarks, sd): ([f32; 2], f32),
        visit: Option<&mut dyn FnMut(f32, f32)>,
    ) -> f32 {
        let (of_sigma, of_mu) = (exp(2.0 * self.sigma_prior.mode), 2.0 * self.mu_prior.conflict());
        let of_prior = match self.component {
            Component::Repeatability => of_mu + ln(self.size / square),
            Component::BetweenRun => ln(of_sigma),
            Component::WithinLab(split) => {
                split.place(square / of_sigma * self.size / (self.size - 1.0) - 1.0)
            }
        };
        let landmarks = [of_prior, landmarks[0], landmarks[1]];
        Search { density: &density, landmarks: &landmarks, spread: sd.at_most(1.0), grain: 1.0 }
            .fit(|row| {
                let ln_mass = row.ln_mass();
                if let Some(visit) = visit {
                    row.for_each_node(&mut |x, probability, _| visit(x, ln_mass + ln(probability)));
                }
                ln_mass
            })
    }

    /// What a row's integral leaves out of its log density.
    fn ln_beside_row(&self, t: f32, sigma: f32) -> f32 {
        if self.component != Component::Repeatability {
            return 0.0;
        }
        self.within.ln_likelihood(sigma * sigma + self.within.blur)
            + self.sigma_prior.ln_density(t, sigma)
    }

    /// The log of the rows' integral, if it is the same for all.
    fn closed_row(&self) -> Option<f32> {
        self.balanced.filter(|_| self.component == Component::Repeatability)
    }

    /// Along a row, mu is a mixture of normals. Shows `visit` each, with the log of its part of the row's
    /// density, and merges them.
    fn gather_normals(&self, t: f32, sigma: f32, visit: &mut dyn FnMut(f32, &Part)) -> Normal {
        let (beside, mut merged, mut peak) = (self.ln_beside_row(t, sigma), Part::NONE, f32::MIN);
        // Most nodes are visited as soon as their density is known.
        let (square, latest) = (sigma * sigma, Cell::new(None));
        let density = |x: f32| {
            let point = self.point(square, x);
            latest.set(Some((x, point)));
            point.ln_density
        };
        let mut keep = |x: f32, ln_mass: f32| {
            let point = match latest.get() {
                Some((known, point)) if known == x => point,
                _ => self.point(square, x),
            };
            let (mean, variance) = self.mu_prior.update(point.estimate, point.variance);
            if ln_mass > peak {
                (merged.weight, peak) = (merged.weight * exp(peak - ln_mass), ln_mass);
            }
            let part = Part { weight: exp(ln_mass - peak), mean, sd: sqrt(variance) };
            merged.merge(&part, 2.0);
            visit(ln_mass + beside, &part);
        };
        self.integrate(square, &density, Some(&mut keep));
        Normal::new(merged.mean, merged.sd * merged.sd)
    }
}

impl Terms for Nested<'_> {
    type Conditional = Normal;
    type Marginal = Ladder;

    fn has_dear_rows(&self) -> bool {
        self.closed_row().is_none() && self.sigma_prior.is_smooth()
    }

    fn ln_marginal(&self, t: f32, sigma: f32) -> f32 {
        self.ln_beside_row(t, sigma)
            + self.closed_row().unwrap_or_else(|| self.ln_row(sigma * sigma))
    }

    /// The normal with the row's mean and variance. That is enough beside the row's whole SD, as in a new
    /// reading. Mu alone comes from the marginal.
    fn mu_given(&self, t: f32, sigma: f32) -> Normal {
        self.gather_normals(t, sigma, &mut |_, _| {})
    }

    fn gather_mu(&self, node: &Node, ladder: &mut Ladder) -> Normal {
        let degrees = self.means.degrees_of_freedom;
        let scale = sqrt(self.mu_prior.update(0.0, self.means.variance / (degrees + 1.0)).1);
        self.gather_normals(node.t, node.sigma, &mut |ln_mass, part| {
            let weight = node.probability * exp(ln_mass - node.ln_density);
            ladder.add(&Part { weight, ..*part }, scale, degrees);
        })
    }

    fn draw_mu(&self, t: f32, sigma: f32, rng: &mut impl Rng) -> f32 {
        // The greatest log mass, once Gumbel's noise is added, is a draw by mass.
        let mut drawn = (f32::MIN, Part::NONE);
        self.gather_normals(t, sigma, &mut |ln_mass, part| {
            let luck = ln_mass - ln(-ln(uniform(rng)));
            if luck > drawn.0 {
                drawn = (luck, *part);
            }
        });
        drawn.1.mean + drawn.1.sd * standard_normal(rng)
    }

    fn landmarks(&self) -> [f32; 3] {
        let (of_means, rest) = self.parts_of_total();
        let start = match self.component {
            Component::Repeatability => 0.0,
            Component::BetweenRun => {
                let least = 0.5 * of_means / sqrt(self.means.degrees_of_freedom);
                0.5 * ln((of_means - 1.0 / self.size).at_least(least))
            }
            Component::WithinLab(_) => 0.5 * ln(of_means + rest),
        };
        self.sigma_prior.landmarks(start, self.mu_prior.conflict())
    }

    fn without_prior(&self) -> (Self, LogPrior<'_>) {
        (Self { sigma_prior: self.sigma_prior.forgotten(), ..*self }, self.sigma_prior)
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }

    fn whole(&self) -> Option<Self> {
        (!matches!(self.component, Component::WithinLab(_))).then(|| self.along_total())
    }
}
