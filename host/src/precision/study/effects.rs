//! The posterior of any list of effects.
//!
//! Each expected mean square has its own 1 / x prior, and their order is not forced. In a balanced
//! design they are then independent inverse chi-squares.

use std::ops::Range;

use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::importance::{self, Resampled};
use super::likelihood::{Fit, Likelihood, Step};
use super::{Error, Study};
use crate::Flag;
use crate::input::Groups;
use crate::mcmc::Draws;
use crate::precision::device::Device;
use crate::precision::model::{Description, Mean, Quantity, signed_root};
use crate::precision::{
    Analysis, Design, Engine, Method, Name, Options, Prior, Sample, Squares, Structure, doubts,
    nuts,
};

/// A sum of squares counts as at least this share of the repeatability's variance, so that levels
/// whose means tie have a posterior.
const LEAST_SQUARES: f64 = 1e-3;
/// The coarsest display step, in SDs of the readings, that still adds step² / 12 to their variance.
const COARSEST_STEP: f64 = 2.0;

/// The cells of a study under these effects, once its readings and the options have been checked.
pub(super) fn structure(
    study: &Study,
    effects: &[(&str, &Groups)],
    options: &Options,
) -> Result<Structure, Error> {
    options.check_values()?;
    if matches!(options.engine, Engine::Grid { .. }) {
        return Err(Error::Options("an explicit grid is for repeats of one quantity"));
    }
    Device::new(&within_cells(study), options)?;
    study.structure(effects, options.log).ok_or(Error::Censored)
}

/// The cells as specimens, which is how the core checks their readings.
fn within_cells(study: &Study) -> Sample<'_> {
    match study.sample() {
        Sample { readings, design: Design::Runs(cells) } => {
            Sample { readings, design: Design::Specimens(cells) }
        }
        other => other,
    }
}

/// Draws of the signed SD of each effect, then of the repeatability, then of mu − origin.
pub(super) struct Posterior<'a> {
    structure: &'a Structure,
    squares: &'a Squares,
    pub draws: Draws,
    flag: Option<Flag>,
}

impl<'a> Posterior<'a> {
    pub fn new(
        structure: &'a Structure,
        squares: &'a Squares,
        options: &Options,
    ) -> Result<Self, Error> {
        let last = structure.effects.len();
        let uneven = (!structure.is_balanced()).then(|| Likelihood::new(structure));
        let step =
            options.resolution.unwrap_or(0.0) / if options.log { squares.mean.exp() } else { 1.0 };
        let (blur, within) = (step * step / 12.0, squares.rows[last].mean_square());
        if step > COARSEST_STEP * within.sqrt() {
            return Err(Error::CoarseStep);
        } else if within == 0.0 {
            return Err(Error::NoScatter);
        }
        let mu_prior = match options.mu_prior {
            Prior::Reference => None,
            Prior::Normal { mean, sd } if !structure.is_crossed => {
                Some((mean - structure.origin, sd * sd))
            }
            _ => {
                return Err(Error::Options(
                    "with several factors, mu takes only a normal prior, and in a gauge study none",
                ));
            }
        };

        // The coordinates are ln sigma, then the log root of each expected mean square.
        let start = [last].into_iter().chain(0..last).map(|at| {
            let row = &squares.rows[at];
            let mean_square = row.mean_square() + LEAST_SQUARES * within / row.df;
            (
                0.5 * (mean_square.ln() + row.df.recip()),
                (0.5 / row.df + 0.7 / row.df.powi(2)).sqrt(),
            )
        });
        let density = |position: &[f64]| {
            let sigma = position[0].exp();
            let within = sigma * sigma + blur;
            let expected: Vec<f64> =
                position[1..].iter().map(|t| (2.0 * t).exp()).chain([within]).collect();
            let (mut draw, mut steps) = (Vec::with_capacity(last + 3), Vec::with_capacity(last));
            let mut ln_density = nuts::ln_prior(&options.sigma_prior, position[0], blur);
            for at in 0..last {
                let (own, inner) = (expected[at], expected[structure.inside(at)]);
                steps.push(Step::new(own, inner, squares.size(at)));
                draw.push(signed_root((own - inner) / squares.size(at)));
                ln_density -= 0.5 * LEAST_SQUARES * within / own;
            }
            let Fit { ln_likelihood, ln_prior, mu: (mut mu, mut variance) } = match &uneven {
                Some(likelihood) => likelihood.at(within, &steps),
                None => Fit::balanced(squares, structure.origin, &expected),
            };
            if let Some((mean, spread)) = mu_prior {
                let (gap, both) = (mean - mu, variance + spread);
                ln_density -= 0.5 * (both.ln() + gap * gap / both);
                (mu, variance) = (mu + gap * variance / both, variance * spread / both);
            }
            draw.extend([sigma, mu, variance.sqrt()]);
            (ln_density + ln_prior + ln_likelihood, draw)
        };
        let Resampled { draws, flag } =
            importance::sample(&start.collect::<Vec<_>>(), options, density);

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed.rotate_left(32) ^ 1);
        let mut values = Vec::with_capacity(draws.len() * (last + 2));
        for draw in draws {
            let noise: f64 = StandardNormal.sample(&mut rng);
            values.extend(&draw[..=last]);
            values.push(draw[last + 1] + draw[last + 2] * noise);
        }
        Ok(Self { structure, squares, draws: Draws::new(values, 1, last + 2), flag })
    }

    /// The SD that sums the variances of these components.
    pub fn quantity(&self, name: Name, summed: Range<usize>) -> Quantity {
        let df = self.squares.df(summed.clone(), &self.squares.variances());
        Quantity {
            name,
            has_mean: self.squares.rows[summed.clone()].iter().all(|row| row.df > 1.0),
            columns: summed.collect(),
            readings_per_degree: self.squares.count / df.max(1.0),
        }
    }

    /// The answer with every component and these sums of them, the widest last.
    pub fn analysis(
        &self,
        study: &Study,
        totals: &[(Name, Range<usize>)],
        options: &Options,
    ) -> Result<Analysis, Error> {
        let Structure { effects, origin, is_crossed, .. } = self.structure;
        let between = effects.iter().enumerate();
        let between = between.map(|(at, effect)| (Name::Between(effect.name.clone()), at..at + 1));
        let sds = [(Name::Sigma, effects.len()..effects.len() + 1)].into_iter().chain(between);
        let sds =
            sds.chain(totals.iter().cloned()).map(|(name, summed)| self.quantity(name, summed));
        let has_mean = self.squares.rows[0].df > 1.0 || options.mu_prior != Prior::Reference;
        let mu = Mean { column: effects.len() + 1, origin: *origin, has_mean };
        let description = Description { sds: sds.collect(), mu: (!is_crossed).then_some(mu) };
        let count = self.squares.count as usize;
        let sampled = description.summarise(&self.draws, Method::Importance, count, options)?;

        let of_cells = Options { mu_prior: Prior::Reference, ..options.clone() };
        let sample = within_cells(study);
        let device = Device::new(&sample, &of_cells)?;
        let mut flags = doubts::flags(&sample, &device, &of_cells);
        flags.extend(self.flag.clone());
        let reason = (options.engine == Engine::Nuts)
            .then(|| "Importance sampling ran in place of NUTS, which takes one factor".into());
        Ok(Analysis { flags, reason, classical: device.classical(), ..sampled.analysis })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::input::Reading;
    use crate::precision::{self, study};

    #[test]
    fn one_effect_has_the_posterior_of_the_core() {
        let values =
            [9.1, 11.2, 10.4, 8.7, 11.5, 9.6, 10.3, 12.9, 10.9, 9.9, 11.8, 12.4, 10.1, 9.0];
        let run = study::Factor::new("run", "aabbbbbcddeeef".chars());
        let study =
            Study::new(values.map(Reading::Value).into(), study::Design::runs([run.clone()]))
                .unwrap();
        let options = Options::default();
        let structure = structure(&study, &[("run", run.levels())], &options).unwrap();
        let squares = Squares::of(&structure);
        let posterior = Posterior::new(&structure, &squares, &options).unwrap();
        let host = posterior.analysis(&study, &[(Name::WithinLab, 0..2)], &options).unwrap();
        let core = precision::analyse(&study.sample(), &options).unwrap();
        for name in [Name::Sigma, Name::WithinLab, Name::Mu] {
            let [host, core] = [&host, &core].map(|side| side.estimate(&name).unwrap().summary);
            let [host, core] = [host, core].map(|of| [of.lower, of.median, of.upper]);
            assert_relative_eq!(host[..], core[..], max_relative = 0.01);
        }
    }
}
