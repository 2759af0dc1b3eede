//! The default's error rates where real data are awkward. `scale` multiplies the samples.

use std::sync::Arc;

use bayeslet::FlagKind;
use bayeslet::deconvolve::{Estimates, Fit, Method, Options, Prior, Units};
use bayeslet::mixture::{Binomial, Family, Poisson};
use rand::RngExt;
use rand_core::SeedableRng;
use rand_distr::{Beta, Gamma, LogNormal, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;

use crate::brief;
use crate::populations::{Population, Sample, Score};

fn quick() -> Options {
    brief(Prior::Auto, 300, 1)
}

fn fit(family: Arc<dyn Family>, options: &Options) -> Fit {
    options.fit(Units::new(family, None, options).unwrap()).unwrap()
}

fn fit_estimates(estimates: Estimates) -> Fit {
    fit(estimates.family(&quick().sampling).unwrap(), &quick())
}

fn over<T: Send>(samples: u64, one: impl Fn(u64) -> T + Sync + Send) -> Vec<T> {
    (500..500 + samples).into_par_iter().map(one).collect()
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn signs(scale: u64) {
    for (nulls, sd) in [(0.8, 3.0), (0.95, 4.0)] {
        let population = Population::normal(0.0, sd).with_nulls(nulls);
        let one = |seed| {
            let sample = population.simulate(200, seed);
            Score::of(&sample, &sample.fit(&quick()))
        };
        let score: Score = over(25 * scale, one).into_iter().sum();
        println!(
            "{nulls} null: false signs {}, error and coverage {score}",
            percent(score.false_signs())
        );
        assert!(score.false_signs() <= 0.02 && score.error_ratio() < 1.1);
    }
}

/// Data cannot tell these effects from nulls, and an interval that ended at zero would miss them.
fn tiny_effects(scale: u64) {
    for (nulls, units, samples) in
        [(0.8, 200, 15), (0.0, 200, 15), (0.0, 1000, 3), (0.0, 20_000, 1)]
    {
        let one = |seed| {
            let sample = Population::named("spiky").with_nulls(nulls).simulate(units, seed);
            Score::of_units(&sample, &sample.fit(&quick()).units(0.95).unwrap())
        };
        let score: Score = over(samples * scale, one).into_iter().sum();
        println!("spiky, {nulls} null, {units} units: error and coverage {score}");
        assert!(score.coverage() >= 0.93);
    }
}

fn npmle(scale: u64) {
    let options = Options { method: Method::Npmle, ..Options::default() };
    let very_sparse = Population::normal(0.0, 3.0).with_nulls(0.95);
    let named = Population::NAMES.into_iter().chain(["wide", "large"]).map(Population::named);
    for (population, units) in named.chain([very_sparse]).zip(std::iter::repeat([50, 200])) {
        for units in units {
            let one = |seed| {
                let sample = population.simulate(units, seed);
                Score::of(&sample, &sample.fit(&options))
            };
            let score: Score = over(20 * scale, one).into_iter().sum();
            println!(
                "npmle, {} {units}: false signs {}, {score}",
                population.name,
                percent(score.false_signs())
            );
            assert!(score.coverage() >= 0.85 && (units < 200 || score.false_signs() <= 0.05));
        }
    }
}

fn replicates(scale: u64) {
    let population = Population::normal(0.0, 5.0).with_nulls(0.85);
    for readings in [2, 3] {
        let one = |seed| {
            let sample = population.simulate(300, seed).replicated(&population, readings, seed);
            let estimates = Estimates::new(&sample.estimates, &sample.standard_errors).unwrap();
            let fit = fit_estimates(estimates.with_degrees(&[readings as f64 - 1.0; 300]).unwrap());
            Score::of_units(&sample, &fit.units(0.95).unwrap())
        };
        let score: Score = over(5 * scale, one).into_iter().sum();
        println!(
            "{readings} readings: false signs {}, power {}, {score}",
            percent(score.false_signs()),
            percent(score.power())
        );
        assert!(score.false_signs() <= 0.05 && score.coverage() >= 0.93 && score.power() > 0.1);
    }
}

/// Each unit's mean under a normal population with a flat prior on its mean, and a half-Cauchy of
/// scale 1 on its SD, by quadrature.
fn hierarchical(Sample { estimates, standard_errors, .. }: &Sample) -> Vec<f64> {
    let (mut total, mut means) = (0.0, vec![0.0; estimates.len()]);
    for sd in (0..1500).map(|node| 0.01 + 0.02 * f64::from(node)) {
        let precisions: Vec<f64> =
            standard_errors.iter().map(|se| 1.0 / (se * se + sd * sd)).collect();
        let (pairs, sum) = (|| estimates.iter().zip(&precisions), precisions.iter().sum::<f64>());
        let centre = pairs().map(|(y, w)| w * y).sum::<f64>() / sum;
        let ln: f64 = pairs().map(|(y, w)| 0.5 * (w.ln() - w * (y - centre).powi(2))).sum();
        let weight = ln.exp() / sum.sqrt() / (1.0 + sd * sd);
        total += weight;
        means
            .iter_mut()
            .zip(pairs())
            .for_each(|(mean, (y, w))| *mean += weight * (centre + sd * sd * w * (y - centre)));
    }
    means.into_iter().map(|mean| mean / total).collect()
}

fn few_units(scale: u64) {
    for (units, sd) in
        [5, 12, 30].into_iter().flat_map(|units| [0.3, 1.0, 3.0].map(|sd| (units, sd)))
    {
        let one = |seed| {
            let population = Population::normal([0.0, 1.0, 20.0][seed as usize % 3], sd);
            let sample = population.simulate(units + 20, seed);
            let (seen, unseen) = (population.simulate(units, seed), &sample.truths[units..]);
            let fit = seen.fit(&quick());
            let spread = fit.spread(0.95).unwrap();
            [
                f64::from((spread.sd.lower..=spread.sd.upper).contains(&sd)),
                unseen
                    .iter()
                    .filter(|truth| (spread.next.lower..=spread.next.upper).contains(truth))
                    .count() as f64
                    / 20.0,
                seen.squared_error(fit.units(0.9).unwrap().iter().map(|unit| unit.mean)),
                seen.squared_error(hierarchical(&seen)),
            ]
        };
        let all = over(40 * scale, one);
        let [covered, next, ours, theirs] =
            [0, 1, 2, 3].map(|at| all.iter().map(|one| one[at]).sum::<f64>() / all.len() as f64);
        println!(
            "{units} units, SD {sd}: SD covered {}, next {}, error {:.3}",
            percent(covered),
            percent(next),
            ours / theirs
        );
        // The target of 88%, less two standard errors of the short form.
        let least = if scale == 1 { 0.78 } else { 0.88 };
        assert!(covered >= least && next >= 0.88 && ours / theirs <= 1.1);
    }
}

#[test]
fn signs_hold_where_most_effects_are_null() {
    signs(1);
}

#[test]
fn intervals_hold_tiny_effects() {
    tiny_effects(1);
}

#[test]
fn a_population_without_nulls_is_given_none() {
    for name in ["three-groups", "flat-top", "two-groups", "lopsided"] {
        let fit = Population::named(name).simulate(20_000, 7).fit(&Options::default());
        let share = fit.null_share(0.95).unwrap().unwrap();
        assert!(fit.converged() && share.lower == 0.0 && share.median < 0.05, "{name}: {share:?}");
    }
}

#[test]
fn sharp_spikes_away_from_zero_converge() {
    let Sample { estimates, standard_errors, .. } = Population::named("spike").simulate(20_000, 2);
    // Overstated standard errors make the spike look narrower than any population can be.
    let estimates: Vec<f64> = estimates.iter().map(|estimate| 10.0 + 0.9 * estimate).collect();
    let sample = Sample { estimates, standard_errors, ..Sample::default() };
    let fit = sample.fit(&Options::default());
    assert!(fit.converged(), "{:?}", fit.flags());
    let npmle = sample.fit(&Options { method: Method::Npmle, ..Options::default() });
    let [ours, likeliest] = [fit, npmle].map(|fit| fit.mass(9.0, 11.0, 0.95).unwrap().median);
    assert!((ours - likeliest).abs() < 0.015, "{ours} for {likeliest}");
}

#[test]
fn nulls_are_counted_beside_sharp_spikes() {
    let mut sample = Population::normal(10.0, 0.0).with_nulls(0.9).simulate(12_000, 2);
    sample.estimates.iter_mut().step_by(3).filter(|y| **y > 6.0).for_each(|y| *y += 30.0);
    let share = sample.fit(&quick()).null_share(0.95).unwrap().unwrap();
    assert!((share.median - 0.9).abs() < 0.03, "{share:?}");
}

#[test]
fn the_npmle_has_honest_intervals_and_signs() {
    npmle(1);
}

#[test]
fn estimated_standard_errors_give_honest_signs() {
    replicates(1);
}

#[test]
fn few_units_do_as_well_as_a_normal_hierarchical_model() {
    few_units(1);
}

#[test]
#[ignore = "the long form, for the docs"]
fn targets_table() {
    [signs, tiny_effects, npmle, replicates].into_iter().for_each(|study| study(8));
    few_units(30);
}

#[test]
fn counts_come_within_five_percent_of_the_oracle() {
    let mut rng = Rng::seed_from_u64(1);
    for (is_binomial, a, b) in
        [(false, 2.0, 1.0), (false, 0.5, 0.2), (true, 2.0, 6.0), (true, 0.7, 0.7)]
    {
        let (mut sample, mut counts, mut sizes) = (Sample::default(), Vec::new(), Vec::new());
        for _ in 0..3000 {
            let size = f64::from(rng.random_range(1..20));
            let (truth, count, total) = if is_binomial {
                let truth = rng.sample(Beta::new(a, b).unwrap());
                (
                    truth,
                    rng.sample(rand_distr::Binomial::new(size as u64, truth).unwrap()) as f64,
                    a + b,
                )
            } else {
                let truth = rng.sample(Gamma::new(a, 1.0 / b).unwrap());
                (truth, rng.sample(rand_distr::Poisson::new(size * truth).unwrap()), b)
            };
            sample.truths.push(truth);
            sample.oracle.push((a + count) / (total + size));
            counts.push(count);
            sizes.push(size);
        }
        let family: Arc<dyn Family> = match is_binomial {
            true => Arc::new(Binomial::new(&counts, &sizes).unwrap()),
            false => Arc::new(Poisson::new(&counts, &sizes).unwrap()),
        };
        let score = Score::of(&sample, &fit(family, &quick()));
        println!("binomial {is_binomial}, {a}, {b}: {score}");
        assert!(score.error_ratio() < 1.05 && score.coverage() > 0.85, "{score}");
    }
}

#[test]
fn a_few_counts_of_none_or_all_leave_the_rate_open() {
    // Pooled, Jeffreys' 95% intervals reach up to 0.63 and down to 0.62.
    let none = fit(Arc::new(Poisson::new(&[0.0; 4], &[1.0; 4]).unwrap()), &Options::default());
    let all = fit(Arc::new(Binomial::new(&[5.0], &[5.0]).unwrap()), &Options::default());
    let [none, all] = [none, all].map(|fit| fit.units(0.95).unwrap()[0]);
    assert!(none.upper > 0.55 && all.lower < 0.68, "{none:?} {all:?}");
}

#[test]
fn the_range_holds_what_noisy_units_say_together() {
    // No one of the noisy units is even three standard errors from the precise ones' range.
    let estimates = [vec![0.0; 30], vec![3.0; 70]].concat();
    let fit = fit_estimates(
        Estimates::new(&estimates, &[vec![0.1; 30], vec![1.0; 70]].concat()).unwrap(),
    );
    assert!((fit.population().mean() - 2.1).abs() < 0.1);
}

#[test]
fn a_constant_cv_is_held_flagged_and_best_on_the_log_scale() {
    let (mut rng, mut sample) = (Rng::seed_from_u64(1), Sample::default());
    for _ in 0..1000 {
        let truth = rng.sample(LogNormal::new(2.0, 0.6).unwrap());
        let estimate = truth * (0.2 * rng.sample::<f64, _>(StandardNormal)).exp();
        sample.truths.push(truth);
        sample.estimates.push(estimate);
        sample.standard_errors.push(0.2 * estimate);
        sample.oracle.push(estimate);
    }
    let estimates = Estimates::new(&sample.estimates, &sample.standard_errors).unwrap();
    let [plain, logged] = [estimates.clone(), estimates.logged().unwrap()].map(fit_estimates);
    let is_flagged = |fit: &Fit| fit.flags().iter().any(|flag| flag.kind == FlagKind::LogScale);
    assert!(is_flagged(&plain) && !is_flagged(&logged));
    assert!(sample.truths.iter().all(|&truth| truth < plain.bins().unwrap().high()));
    // Here the ratio is to the raw estimates' error.
    let [plain, logged] = [plain, logged].map(|fit| Score::of(&sample, &fit));
    println!("constant CV: {plain}; with logarithms {logged}");
    assert!(logged.error_ratio() < 0.95 && logged.coverage() > 0.87, "{logged}");
}

#[test]
fn fill_values_and_silent_units_leave_the_others_as_they_were() {
    let Sample { mut estimates, mut standard_errors, .. } =
        Population::named("smooth").simulate(40, 1);
    let clean = fit_estimates(Estimates::new(&estimates, &standard_errors).unwrap());
    estimates.extend([1e20, -9999.0, -9999.0, 7.0]);
    standard_errors.extend([1.0, 2.0, 2.0, f64::INFINITY]);
    let fit = fit_estimates(Estimates::new(&estimates, &standard_errors).unwrap());
    assert!(
        fit.flags()
            .iter()
            .any(|flag| flag.kind == FlagKind::FarUnit && flag.message.contains("unit 41"))
    );
    assert_eq!(fit.bins(), clean.bins());
    let units = fit.units(0.95).unwrap();
    for (unit, clean) in units.iter().zip(clean.units(0.95).unwrap()) {
        assert!((unit.mean - clean.mean).abs() < 0.1 * clean.sd);
    }
    assert!(units[40].mean == 1e20 && (units[41].upper + 9999.0 - 2.0 * 1.96).abs() < 0.02);
    assert_eq!(
        (units[43].mean, units[43].upper),
        (fit.population().mean(), fit.spread(0.95).unwrap().next.upper)
    );
}

#[test]
fn ranks_hold_the_true_ones_among_few_units_and_many() {
    for units in [100, 3000] {
        let sample = Population::named("large").simulate(units, 1);
        let results = sample.fit(&quick()).results(0.9, None).unwrap();
        let true_rank = |unit: usize| {
            1 + sample.truths.iter().filter(|&&other| other < sample.truths[unit]).count()
        };
        let holds = |&unit: &usize| {
            (results[unit].rank.lower..=results[unit].rank.upper).contains(&true_rank(unit))
        };
        let share = (0..units).filter(holds).count() as f64 / units as f64;
        assert!((0.85..0.97).contains(&share), "{units}: {share}");
    }
}

/// Its peak and an atom explain the same units, so the sampler must trade one for the other.
#[test]
fn many_units_that_peak_at_zero_converge_soon() {
    let sample = Population::named("heavy-tailed").simulate(30_000, 3);
    let fit = sample.fit(&Options::default());
    let diagnostics = &fit.posterior().unwrap().diagnostics;
    assert!(fit.converged() && diagnostics.draws <= 4000, "{diagnostics:?}");
}
