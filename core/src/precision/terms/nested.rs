//! Runs with a random effect: two SDs, with mu in closed form.
//!
//! The rows are of whichever SD is asked about, and each is integrated over
//! ρ = ln(between-run SD / repeatability). The Jacobian is 1 for all three choices.

use heapless::Vec;

use super::gaussian::{NormalPrior, Scatter};
use super::{Axes, Setting, Terms};
use crate::math::{Real, normal};
use crate::precision::conditional::Knots;
use crate::precision::data::{Frame, Moments, RunsOfSize, Specimens};
use crate::precision::float::{exp, ln, sqrt};
use crate::precision::grid::{Curve, MAX_NODES, Search};
use crate::precision::prior::LogPrior;
use crate::precision::solve::Quantiles;
use crate::precision::{Error, Model, Posterior};

/// With more runs than this, the log density's rounding errors pass a tenth of a nat.
const MOST_RUNS: u32 = 2_000_000;

/// The terms of [`Runs`](crate::precision::Runs).
#[derive(Clone, Copy, Debug)]
pub struct Nested<'a> {
    setting: Setting,
    component: Component,
    within: Scatter,
    sizes: &'a [RunsOfSize],
    runs: f32,
    /// The variance of the run means, or what repeatability alone would make it.
    variance_of_means: f32,
    mu_prior: NormalPrior,
    sigma_prior: LogPrior<'a>,
}

/// One of the three SDs of runs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Component {
    Repeatability,
    BetweenRun,
    WithinLab,
}

/// The posterior of runs has the repeatability as its sigma. These give the other two SDs.
impl Posterior<Nested<'_>> {
    /// The posterior whose sigma is the SD of the run effect.
    pub fn between_run(&self) -> Result<Self, Error> {
        Self::fit(self.terms().along(Component::BetweenRun))
    }

    /// The posterior whose sigma is the within-laboratory SD, that of one reading in a new run.
    pub fn within_lab(&self) -> Result<Self, Error> {
        Self::fit(self.terms().along(Component::WithinLab))
    }
}

/// What the two SDs imply.
struct Point {
    ln_density: f32,
    /// The weighted mean of the run means.
    estimate: f32,
    variance: f32,
}

impl<'a> Nested<'a> {
    pub(in crate::precision) fn new(
        model: &Model<'a>,
        frame: Frame,
        within: &Specimens,
        sizes: &'a [RunsOfSize],
    ) -> Result<Self, Error> {
        let means = sizes.iter().try_fold(Moments::EMPTY, |all, runs| all.merged(&runs.means))?;
        if means.count < 2 {
            return Err(Error::TooFewRuns);
        } else if means.count > MOST_RUNS {
            return Err(Error::BeyondF32);
        }
        let (count, runs) = (within.count(), means.count as f32);
        let (within, unit) = Scatter::within(within)?;
        let axes = Axes { frame, centre: means.mean(), unit };
        let mu_prior = NormalPrior::new(&model.mu, &axes)?;
        let degrees_of_freedom = within.degrees_of_freedom;
        Ok(Self {
            setting: Setting {
                axes,
                count,
                degrees_of_freedom,
                mu_is_proper: mu_prior.is_proper(),
            },
            component: Component::Repeatability,
            within,
            sizes,
            runs,
            variance_of_means: (means.squares.total_in(unit) / (runs - 1.0))
                .at_least(runs / count as f32),
            mu_prior,
            sigma_prior: model.sigma.on_log_axis(unit, within.blur)?,
        })
    }

    /// The same terms, in rows of another SD.
    fn along(mut self, component: Component) -> Self {
        let (within, between) = (self.within.degrees_of_freedom, self.runs - 1.0);
        self.setting.degrees_of_freedom = match component {
            Component::Repeatability => within,
            Component::BetweenRun => between,
            Component::WithinLab => {
                // Satterthwaite's, for the sum of the means' variance and the rest of the repeatability.
                let (means, rest) =
                    (self.variance_of_means, 1.0 - self.runs / self.setting.count as f32);
                let share = means / (means + rest);
                1.0 / (share * share / between + (1.0 - share) * (1.0 - share) / within)
            }
        };
        Self { component, ..self }
    }

    fn point(&self, t: f32, rho: f32) -> Point {
        let t_within = match self.component {
            Component::Repeatability => t,
            Component::BetweenRun => t - rho,
            Component::WithinLab => t - 0.5 * ln(1.0 + exp(2.0 * rho)),
        };
        let sigma = exp(t_within);
        let (within, between) = (sigma * sigma + self.within.blur, exp(2.0 * (t_within + rho)));
        let axes = &self.setting.axes;
        // The run means, merged size by size as in a weighted Welford sum.
        let (mut precision, mut estimate, mut deviance) = (0.0, 0.0, -self.runs);
        for RunsOfSize { size, means } in self.sizes {
            let (variance, runs) = (between + within / *size as f32, means.count as f32);
            let (weight, gap) = (runs / variance, axes.standardise(means.mean()) - estimate);
            precision += weight;
            estimate += gap * (weight / precision);
            deviance += runs * ln(variance / self.variance_of_means)
                + means.squares.total_in(axes.unit) / variance
                + gap * gap * weight * (1.0 - weight / precision);
        }
        // The prior of the between-run SD, for runs of the mean size, is flat in ln(variance of a mean).
        let share_between = between / (between + within * self.runs / self.setting.count as f32);
        let ln_density = self.within.ln_likelihood(within)
            + self.sigma_prior.ln_density(t_within, sigma)
            + self.mu_prior.ln_evidence(estimate, 1.0 / precision)
            + 0.5 * (ln(share_between * share_between / precision) - deviance);
        Point { ln_density, estimate, variance: 1.0 / precision }
    }

    /// Lends the density of ρ in a row.
    fn row<R>(&self, t: f32, read: impl FnOnce(&Curve) -> R) -> R {
        let between = 0.5 * ln(self.variance_of_means);
        let landmarks = match self.component {
            Component::Repeatability => [between - t, self.mu_prior.conflict() - t],
            Component::BetweenRun => [t, t - self.sigma_prior.mode],
            Component::WithinLab => [t, between - t],
        };
        let ln_density = |rho: f32| self.point(t, rho).ln_density;
        let spread = sqrt(0.5 / self.runs);
        Search { density: &ln_density, landmarks: &landmarks, spread, grain: 0.5 }.fit(read)
    }
}

impl Terms for Nested<'_> {
    type Conditional = Knots;

    fn ln_marginal(&self, t: f32, _: f32) -> f32 {
        self.row(t, Curve::ln_mass)
    }

    fn mu_given(&self, t: f32, _: f32) -> Knots {
        // A mixture of normals over ρ: (probability, mean, SD).
        let mut parts = Vec::<(f32, f32, f32), MAX_NODES>::new();
        let mut likeliest = (0.0, 0.0, 1.0);
        let mut keep = |rho: f32, probability: f32| {
            let point = self.point(t, rho);
            let (mean, variance) = self.mu_prior.update(point.estimate, point.variance);
            let part = (probability, mean, sqrt(variance));
            if probability > 1e-6 && parts.push(part).is_ok() && probability > likeliest.0 {
                likeliest = part;
            }
        };
        self.row(t, |row| row.for_each_node(&mut keep));
        let cdf =
            |mu: f32| parts.iter().map(|(p, mean, sd)| p * normal::cdf((mu - mean) / sd)).sum();
        let quantiles = Quantiles::new(&cdf, likeliest.1, likeliest.2);
        Knots::from_scores(&|z| quantiles.at(z))
    }

    fn landmarks(&self) -> [f32; 3] {
        let start = match self.component {
            Component::Repeatability => 0.0,
            Component::BetweenRun => 0.5 * ln(self.variance_of_means),
            Component::WithinLab => 0.5 * ln(self.variance_of_means + 0.5),
        };
        self.sigma_prior.landmarks(start, self.mu_prior.conflict())
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }

    fn whole(&self) -> Option<Self> {
        (self.component != Component::WithinLab).then(|| self.along(Component::WithinLab))
    }
}
