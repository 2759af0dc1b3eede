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
use crate::input::Groups;
use crate::mcmc::Draws;
use crate::precision::device::Device;
use crate::precision::distributions::mean_square_quantile;
use crate::precision::model::{Description, Mean, Quantity, signed_root};
use crate::precision::{
    Analysis, Design, Engine, Method, Name, Options, Prior, Sample, Squares, Structure,
    doubts::Findings, nuts, outliers,
};
use crate::{Flag, Summary};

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

/// Draws of the signed SD of each effect, then of the repeatability, then of mu − origin, and
/// then of each total.
pub(super) struct Posterior<'a> {
    structure: &'a Structure,
    squares: &'a Squares,
    totals: &'a [(Name, Range<usize>)],
    pub draws: Draws,
    flag: Option<Flag>,
}

impl<'a> Posterior<'a> {
    /// Each of `totals` sums the variances of some components. The widest comes last.
    pub fn new(
        structure: &'a Structure,
        squares: &'a Squares,
        totals: &'a [(Name, Range<usize>)],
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

        let total = |(_, summed): &(Name, Range<usize>)| {
            let sum = |draw: &Vec<f64>| {
                draw[summed.clone()].iter().map(|sd| sd * sd.abs()).sum::<f64>().max(0.0).sqrt()
            };
            let mut sds: Vec<f64> = draws.iter().map(sum).collect();
            if summed.len() > 2 && options.sigma_prior == Prior::Reference {
                stretch_lower_half(&mut sds, squares, summed.clone(), blur);
            }
            sds
        };
        let (sums, width): (Vec<_>, _) =
            (totals.iter().map(total).collect(), last + 2 + totals.len());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed.rotate_left(32) ^ 1);
        let mut values = Vec::with_capacity(draws.len() * width);
        for (at, draw) in draws.iter().enumerate() {
            let noise: f64 = StandardNormal.sample(&mut rng);
            values.extend(&draw[..=last]);
            values.push(draw[last + 1] + draw[last + 2] * noise);
            values.extend(sums.iter().map(|sds| sds[at]));
        }
        Ok(Self { structure, squares, totals, draws: Draws::new(values, 1, width), flag })
    }

    /// The column of the draws that holds the total with this index.
    pub fn column_of(&self, total: usize) -> usize {
        self.structure.effects.len() + 2 + total
    }

    /// The answer with every component and total.
    pub fn analysis(&self, study: &Study, options: &Options) -> Result<Analysis, Error> {
        let Structure { effects, origin, is_crossed, .. } = self.structure;
        let variances = self.squares.variances();
        let quantity = |name: Name, column: usize, summed: Range<usize>| Quantity {
            name,
            columns: vec![column],
            has_mean: self.squares.rows[summed.clone()].iter().all(|row| row.df > 1.0),
            readings_per_degree: self.squares.count / self.squares.df(summed, &variances).max(1.0),
        };
        let between = effects.iter().map(|effect| Name::Between(effect.name.clone())).enumerate();
        let parts = [(effects.len(), Name::Sigma)].into_iter().chain(between);
        let totals = self.totals.iter().cloned().enumerate();
        let sds = parts
            .map(|(at, name)| quantity(name, at, at..at + 1))
            .chain(totals.map(|(at, (name, summed))| quantity(name, self.column_of(at), summed)));
        let has_mean = self.squares.rows[0].df > 1.0 || options.mu_prior != Prior::Reference;
        let mu = Mean { column: effects.len() + 1, origin: *origin, has_mean };
        let description = Description { sds: sds.collect(), mu: (!is_crossed).then_some(mu) };
        let count = self.squares.count as usize;
        let sampled = description.summarise(&self.draws, Method::Importance, count, options)?;

        let mut analysis = sampled.analysis;
        let (within_lab_limit, reproducibility_limit) = (None, None);
        let of_cells = Options {
            mu_prior: Prior::Reference,
            within_lab_limit,
            reproducibility_limit,
            ..options.clone()
        };
        let sample = within_cells(study);
        let device = Device::new(&sample, &of_cells)?;
        let findings = Findings::of(&sample, &device, &of_cells);
        if findings.conflict.sigma && analysis.has_pass() {
            let options =
                Options { sigma_prior: Prior::Reference, plots: false, ..options.clone() };
            let other = Posterior::new(self.structure, self.squares, self.totals, &options)?;
            analysis.overrule_passes(&other.analysis(study, &options)?);
        }
        let (mut flags, outliers) = (findings.flags(), findings.outliers);
        let without_outliers =
            outliers::without(&sample, &outliers, &Options { limit: None, ..of_cells.clone() });
        flags.extend(self.flag.clone());
        let reason = (options.engine == Engine::Nuts)
            .then(|| "Importance sampling ran in place of NUTS, which takes one factor".into());
        let classical = device.classical();
        Ok(Analysis { flags, outliers, without_outliers, reason, classical, ..analysis })
    }
}

/// Moves the lower end of a total's 95% interval half way to Satterthwaite's, if that is lower.
///
/// Each mean square with few degrees of freedom has a long upper tail, and a sum of three or more
/// lies too high: with no effects, 2 x 2 x 2 would cover 92.5%, and 2 x 2 x 2 x 2 only 90%. The median
/// and the upper half, on which a pass rests, stay as they are.
fn stretch_lower_half(sds: &mut [f64], squares: &Squares, summed: Range<usize>, blur: f64) {
    let variances = squares.signed_variances();
    let df = squares.df(summed.clone(), &variances);
    let classical = variances[summed].iter().sum::<f64>() / mean_square_quantile(0.975, df) - blur;
    let Summary { median, lower, .. } = Summary::of_draws(sds.to_vec(), 0.95);
    let power = 0.5 + 0.5 * (classical.sqrt() / median).ln() / (lower / median).ln();
    if power > 1.0 {
        let lower_half = sds.iter_mut().filter(|sd| **sd < median);
        lower_half.for_each(|sd| *sd = median * (*sd / median).powf(power.min(2.0)));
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
        let totals = [(Name::WithinLab, 0..2)];
        let posterior = Posterior::new(&structure, &squares, &totals, &options).unwrap();
        let host = posterior.analysis(&study, &options).unwrap();
        let core = precision::analyse(&study.sample(), &options).unwrap();
        for name in [Name::Sigma, Name::WithinLab, Name::Mu] {
            let [host, core] = [&host, &core].map(|side| side.estimate(&name).unwrap().summary);
            let [host, core] = [host, core].map(|of| [of.lower, of.median, of.upper]);
            assert_relative_eq!(host[..], core[..], max_relative = 0.01);
        }
    }
}
