//! The posterior density of every design, written from the model and sharing no code with the grid.
//!
//! The coordinates are ln sigma, mu, ln of the SD of a run's mean, and the mean of each specimen or run
//! that has rounded or censored readings. The other groups' means are integrated out. Each mean is
//! measured from its rough conditional centre in its rough conditional SDs, which undoes the funnel.
//!
//! A run's mean may vary less than the repeatability alone would make it. The between-run variance
//! is then negative, which keeps the totals' intervals honest with few runs.

use std::collections::BTreeMap;

use bayeslet_core::precision::Worth;

use super::Model;
use super::dual::Dual;
use super::group::{Group, Moments};
use super::priors::{ln_density_of_log, rough_log_moments, tail_order};
use crate::mcmc::LogDensity;
use crate::precision::model::{Description, Mean, Quantity, signed_root};
use crate::precision::{Design, Name, Options, Prior};

const LN_SIGMA: usize = 0;
const MU: usize = 1;
const BETWEEN: usize = 2;
/// The slot of the gradient that each group's mean has in turn.
const GROUP: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Repeats,
    Specimens,
    Runs,
}

/// The log posterior density. It records sigma, then mu − `origin`, then the between-run SD.
#[derive(Clone, Debug)]
pub(super) struct Density<'a> {
    kind: Kind,
    options: &'a Options,
    origin: f64,
    /// The groups whose means are coordinates.
    explicit: Vec<Group>,
    /// Of the other groups: the readings about their own means, and those means by group size.
    within: Moments,
    means_by_size: BTreeMap<u64, Moments>,
    /// How many groups there are of each size.
    sizes: BTreeMap<u64, f64>,
    /// Of all groups, roughly: their means, their size as ANOVA counts it, and sigma.
    means: Moments,
    size: f64,
    sd: f64,
    /// The variance that rounding adds.
    blur: f64,
    /// What stands for it in the means of exact runs that tie, which would have no posterior.
    tie: f64,
    /// Whether the between-run variance is held above zero, as censored readings need.
    is_ordered: bool,
    /// The power at which the likelihood of ln sigma falls, if mu's prior is flat.
    degrees_of_freedom: f64,
    /// The powers that repeats' likelihood is raised to: for their mean, and for their scatter.
    powers: [f64; 2],
}

/// The parameters that all groups share, with the log prior and the log Jacobian.
struct Shared {
    sigma: Dual,
    mu: Dual,
    /// The between-run variance, of either sign.
    between: Dual,
    ln_prior: Dual,
}

impl<'a> Density<'a> {
    /// The groups hold offsets from `origin`. `sd` is a guess at sigma, and `step` the display step on the model's scale.
    pub fn new(
        mut groups: Vec<Group>,
        origin: f64,
        design: &Design,
        sd: f64,
        step: f64,
        options: &'a Options,
    ) -> Self {
        let kind = match design {
            Design::Repeats => Kind::Repeats,
            Design::Specimens(_) => Kind::Specimens,
            Design::Runs(_) => Kind::Runs,
        };
        let all_means: Moments = groups.iter().map(|group| group.rough.mean).collect();
        let (origin, means) = (origin + all_means.mean, Moments { mean: 0.0, ..all_means });
        let sum = |power| groups.iter().map(|group| group.rough.count.powi(power)).sum::<f64>();
        let size = match kind {
            Kind::Runs => (sum(1) - sum(2) / sum(1)) / (means.count - 1.0),
            _ => sum(1) / means.count,
        };
        let mut sizes = BTreeMap::new();
        groups.iter().for_each(|group| *sizes.entry(group.rough.count as u64).or_default() += 1.0);
        let is_tied = means.squares < 1e-6 * sd * sd / size * (means.count - 1.0);
        let tie = if is_tied && step == 0.0 { sd * sd / 12.0 } else { 0.0 };
        let is_ordered = groups.iter().any(|group| group.bounded < group.rough.count);
        let degrees_of_freedom = groups.iter().map(|group| (group.bounded - 1.0).max(0.0)).sum();
        groups.iter_mut().for_each(|group| group.shift(all_means.mean));

        let (mut within, mut means_by_size) = (Moments::default(), BTreeMap::<u64, Moments>::new());
        groups.retain(|Group { exact, intervals, .. }| {
            let integrated = kind != Kind::Repeats && intervals.is_empty();
            if integrated {
                within = within.merged(&Moments { count: exact.count - 1.0, mean: 0.0, ..*exact });
                let means = means_by_size.entry(exact.count as u64).or_default();
                *means = means.merged(&Moments::of(exact.mean));
            }
            !integrated
        });
        let (explicit, blur) = (groups, step * step / 12.0);
        Self {
            kind,
            options,
            origin,
            explicit,
            within,
            means_by_size,
            sizes,
            means,
            size,
            sd,
            blur,
            tie,
            is_ordered,
            degrees_of_freedom,
            powers: [1.0; 2],
        }
    }

    /// For repeats that are worth fewer independent readings than their count.
    pub fn worth(self, worth: Option<Worth>) -> Self {
        let Some(worth) = worth.filter(|&worth| worth != Worth::independent(self.size as u32))
        else {
            return self;
        };
        let [size, degrees_of_freedom] = [worth.readings, worth.degrees_of_freedom].map(f64::from);
        let of_mean = size / self.size;
        // Censored and coarse readings have one power, since their mean and scatter do not come apart.
        let is_one = worth.degrees_of_freedom + 1.0 == worth.readings;
        let of_scatter = if is_one { of_mean } else { degrees_of_freedom / (self.size - 1.0) };
        Self { size, degrees_of_freedom, powers: [of_mean, of_scatter], ..self }
    }

    /// The terms of repeats. At the readings' own mean, all that is left is their scatter's.
    fn ln_repeats(&self, group: &Group, mu: Dual, sigma: Dual) -> Dual {
        let [of_mean, of_scatter] = self.powers;
        let mut total = group.ln_likelihood(mu, sigma) * of_mean;
        if of_scatter != of_mean {
            total += group.ln_likelihood(0.0.into(), sigma) * (of_scatter - of_mean)
                + (sigma.squared() + self.blur).ln() * (0.5 * (of_scatter - 1.0));
        }
        total
    }

    fn shared_count(&self) -> usize {
        match self.kind {
            Kind::Specimens => 1,
            Kind::Repeats => 2,
            Kind::Runs => 3,
        }
    }

    fn shared(&self, position: &[f64]) -> Shared {
        let coordinate = |slot: usize| Dual::coordinate(position[slot], slot);
        let ln_sigma = coordinate(LN_SIGMA) * self.stride() + self.sd.ln();
        let sigma = ln_sigma.exp();
        let mut ln_prior = ln_density_of_log(&self.options.sigma_prior, ln_sigma, self.blur);
        let (mut mu, mut between) = (Dual::from(0.0), Dual::from(0.0));
        let mut variance_of_mean = (sigma.squared() + self.blur) / self.size;
        if self.kind == Kind::Runs {
            let rough =
                (self.means.squares / (self.means.count - 1.0)).max(self.sd * self.sd / self.size);
            let free = (coordinate(BETWEEN) * (2.0 / self.means.count.sqrt())).exp() * rough;
            between = if self.is_ordered { free } else { free - sigma.squared() / self.size };
            // The prior is flat in the logarithm of this variance.
            let floor = (self.blur + self.tie) / self.size;
            variance_of_mean = if self.is_ordered { variance_of_mean + free } else { free + floor };
            // Uneven runs scale it by how fast the contrasts' determinant grows with that logarithm.
            let weights = self.sizes.iter().map(|(&size, &runs)| {
                let own =
                    self.variance_of_run(size as f64, sigma, between) + self.blur / size as f64;
                (variance_of_mean / own, runs)
            });
            let sum: Dual = weights.clone().map(|(weight, runs)| weight * runs).sum();
            let squares: Dual = weights.map(|(weight, runs)| weight.squared() * runs).sum();
            // A variance that may not be negative gets about that side's probability near zero.
            let negative =
                if self.is_ordered { 3.0 / (self.means.count - 1.0).sqrt() } else { 0.0 };
            ln_prior +=
                (free / variance_of_mean).ln() / (1.0 + negative) + (sum - squares / sum).ln();
        }
        if self.kind != Kind::Specimens {
            let ln_prior_of_mu;
            (mu, ln_prior_of_mu) = self.mu(coordinate(MU), variance_of_mean / self.means.count);
            ln_prior += ln_prior_of_mu;
        }
        Shared { sigma, mu, between, ln_prior }
    }

    /// About the posterior SD of ln sigma, so that chains start near the bulk at any n.
    fn stride(&self) -> f64 {
        (self.degrees_of_freedom + 1.0).powf(-0.5)
    }

    /// Mu − origin and its log prior with the Jacobian, given the variance of the data's mean.
    fn mu(&self, coordinate: Dual, variance: Dual) -> (Dual, Dual) {
        let prior = &self.options.mu_prior;
        if let Prior::Normal { mean, sd } = *prior {
            let (mu, jacobian) =
                blend(coordinate, (0.0, variance), ((mean - self.origin).into(), (sd * sd).into()));
            (mu, jacobian + ((mu - (mean - self.origin)) / sd).squared() * -0.5)
        } else if let Some((centre, sd)) = rough_log_moments(prior) {
            // This prior is on mu > 0, so the coordinate is of u = ln(mu / base).
            let base = self.origin.max(self.sd / self.size.sqrt());
            let of_data = (0.0, variance / (variance + base * base) * 4.0);
            let (u, jacobian) =
                blend(coordinate, of_data, ((centre - base.ln()).into(), (sd * sd).into()));
            let mu = u.chain(u.value.exp_m1(), u.value.exp()) * base + (base - self.origin);
            (mu, jacobian + ln_density_of_log(prior, u + base.ln(), 0.0))
        } else {
            (coordinate * variance.sqrt(), variance.ln() * 0.5)
        }
    }

    /// The variance of the mean of a run of `size` unrounded readings. A negative between-run
    /// variance takes the same share from runs of every size.
    fn variance_of_run(&self, size: f64, sigma: Dual, between: Dual) -> Dual {
        let share = if between.value < 0.0 { self.size / size } else { 1.0 };
        between * share + (sigma.squared() + self.tie) / size
    }

    /// The terms of one specimen or run whose mean is a coordinate.
    fn ln_group(&self, group: &Group, coordinate: Dual, shared: &Shared) -> Dual {
        let Shared { sigma, mu, between, .. } = shared;
        let variance = (sigma.squared() + self.blur) / group.rough.count;
        if self.kind == Kind::Specimens {
            let mean = coordinate * variance.sqrt() + group.rough.mean;
            return group.ln_likelihood(mean, *sigma) + variance.ln() * 0.5;
        }
        let (mut spread, mut correction) = (*between, Dual::from(0.0));
        if !self.is_ordered {
            // The coordinate needs a positive variance, and takes one that tends to the true one.
            // The run's rough mean, which is nearly normal, corrects for the difference.
            let own = sigma.squared() / self.size;
            spread = (*between + own).squared() / (*between + own * 2.0);
            let (rough, size) = (Moments::of(group.rough.mean), group.rough.count);
            correction = rough.ln_likelihood(
                *mu,
                self.variance_of_run(size, *sigma, *between) + self.blur / size,
            ) - rough.ln_likelihood(*mu, spread + variance);
        }
        let (mean, jacobian) = blend(coordinate, (group.rough.mean, variance), (*mu, spread));
        group.ln_likelihood(mean, *sigma)
            + Moments::of(0.0).ln_likelihood(mean - *mu, spread)
            + jacobian
            + correction
    }
}

/// The value at a coordinate, measured on the product of two normals (mean, variance), and the log Jacobian.
fn blend(coordinate: Dual, data: (f64, Dual), prior: (Dual, Dual)) -> (Dual, Dual) {
    let pull = data.1 / (data.1 + prior.1);
    let variance = pull * prior.1;
    ((prior.0 - data.0) * pull + data.0 + coordinate * variance.sqrt(), variance.ln() * 0.5)
}

impl Model for Density<'_> {
    fn describe(&self) -> Description {
        // An SD has a mean if the density of its logarithm falls faster than at the power 1.
        let mu_is_proper = self.options.mu_prior != Prior::Reference;
        let between = self.means.count - 1.0 + f64::from(mu_is_proper);
        let own = self.degrees_of_freedom + tail_order(&self.options.sigma_prior);
        let mut has_mean = own + if self.kind == Kind::Specimens { 0.0 } else { between } > 1.0;
        let readings_per_degree =
            self.size / self.powers[0] * self.means.count / (self.degrees_of_freedom + 1.0);
        let columns = vec![LN_SIGMA];
        let mut sds = vec![Quantity { name: Name::Sigma, columns, has_mean, readings_per_degree }];
        if self.kind == Kind::Runs {
            has_mean &= between > 1.0;
            let readings_per_degree = 0.5 * (self.size + 1.0);
            let sd = |name, columns| Quantity { name, columns, has_mean, readings_per_degree };
            sds.push(sd(Name::Between("run".into()), vec![BETWEEN]));
            sds.push(sd(Name::WithinLab, vec![LN_SIGMA, BETWEEN]));
        }
        let mu = Mean { column: MU, origin: self.origin, has_mean: has_mean || mu_is_proper };
        Description { sds, mu: (self.kind != Kind::Specimens).then_some(mu) }
    }
}

impl LogDensity for Density<'_> {
    fn centre(&self) -> Vec<f64> {
        let means = if self.kind == Kind::Repeats { 0 } else { self.explicit.len() };
        vec![0.0; self.shared_count() + means]
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (shared, first_group) = (self.shared(position), self.shared_count());
        let Shared { sigma, mu, between, ln_prior: mut total } = shared;
        total += self.within.ln_likelihood(0.0.into(), sigma.squared());
        if self.kind == Kind::Runs {
            for (&size, means) in &self.means_by_size {
                total += means.ln_likelihood(mu, self.variance_of_run(size as f64, sigma, between));
            }
        }
        for (index, group) in (first_group..).zip(&self.explicit) {
            if self.kind == Kind::Repeats {
                total += self.ln_repeats(group, mu, sigma);
            } else {
                let term = self.ln_group(group, Dual::coordinate(position[index], GROUP), &shared);
                gradient[index] = term.gradient[GROUP];
                total += term;
            }
        }
        gradient[..first_group].copy_from_slice(&total.gradient[..first_group]);
        total.value
    }

    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        let Shared { sigma, mu, between, .. } = self.shared(position);
        quantities
            .extend(&[sigma.value, mu.value, signed_root(between.value)][..self.shared_count()]);
    }
}
