//! Fitted populations and streams: closed forms, and error rates by simulation.

use approx::assert_abs_diff_eq;
use bayeslet_core::mixture::{
    Bins, Error, FittedPopulation, Measurements, Npmle, Part, Population, Settings, Smoothed,
    Status, Stream,
};
use bayeslet_core::wire::{self, Record};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal, StandardUniform};
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::{bins, effects};

#[test]
fn a_unit_has_the_posterior_of_a_mixture_of_normals() {
    let parts = [[6.0, 0.0, 0.0], [3.0, 2.0, 0.5], [1.0, -1.0, 3.0]];
    let typed = parts.map(|[weight, center, sd]: [f64; 3]| Part {
        weight: weight as f32,
        center: center as f32,
        sd: sd as f32,
    });
    let population = Population { parts: &typed, near_zero: 0.0 };
    for (estimate, se) in [(0.3, 1.0), (1.5, 0.6), (-4.0, 1.0), (30.0, 0.2), (2.0, 50.0)] {
        let posterior = parts.map(|[weight, center, sd]| {
            let kept = sd * sd / (sd * sd + se * se);
            let fit = Normal::new(center, sd.hypot(se)).unwrap().pdf(estimate);
            (weight * fit, center + kept * (estimate - center), se * kept.sqrt())
        });
        let total: f64 = posterior.iter().map(|part| part.0).sum();
        let average = |of: &dyn Fn(f64, f64) -> f64| {
            posterior.iter().map(|&(p, mean, sd)| p * of(mean, sd)).sum::<f64>() / total
        };
        let cdf = |x: f64| average(&|mean, sd| Normal::new(mean, sd.max(1e-12)).unwrap().cdf(x));
        let mean = average(&|mean, _| mean);
        let sd = average(&|own, sd| sd * sd + (own - mean).powi(2)).sqrt();

        let (estimate, se) = (estimate as f32, se as f32);
        let found = population.shrink(estimate, se, 0.9).unwrap();
        assert_abs_diff_eq!(f64::from(found.mean), mean, epsilon = 1e-4);
        assert_abs_diff_eq!(f64::from(found.sd), sd, epsilon = 1e-4);
        for (end, p) in [(f64::from(found.lower), 0.05), (f64::from(found.upper), 0.95)] {
            assert!(cdf(end - 1e-3) <= p && p <= cdf(end + 1e-3), "{estimate}: {found:?}");
        }
        let rate = population.false_sign_rate(estimate, se).unwrap();
        assert_abs_diff_eq!(f64::from(rate), cdf(1e-9).min(1.0 - cdf(-1e-9)), epsilon = 1e-5);
        let above = population.probability_above(estimate, se, 1.0).unwrap();
        assert_abs_diff_eq!(f64::from(above), 1.0 - cdf(1.0), epsilon = 1e-5);
    }
}

#[test]
fn an_interval_allows_for_an_atom_being_tiny_effects() {
    let parts = [[0.99, 0.0], [0.01, 50.0]].map(|[weight, sd]| Part { weight, center: 0.0, sd });
    let [exact, near] = [0.0, 1.25].map(|near_zero| Population { parts: &parts, near_zero });
    let [plain, found] = [exact, near].map(|population| population.shrink(0.5, 1.0, 0.95).unwrap());
    assert_eq!((plain.lower, plain.upper, plain.mean), (0.0, 0.0, found.mean));
    // Under Normal(0, 0.75), the posterior is Normal(0.18, 0.6).
    assert_abs_diff_eq!(found.lower, 0.18 - 1.96 * 0.6, epsilon = 1e-3);
    assert_abs_diff_eq!(found.upper, 0.18 + 1.96 * 0.6, epsilon = 1e-3);
    assert_eq!(exact.false_sign_rate(3.0, 1.0), near.false_sign_rate(3.0, 1.0));
}

fn fit(data: &Smoothed) -> FittedPopulation {
    let mut npmle = Npmle::<70, 70>::new();
    assert_eq!(
        npmle.solver().solve(data, None, Settings::DEFAULT).unwrap().status,
        Status::Converged
    );
    data.population(npmle.weights()).unwrap()
}

/// A true value and its standard error, from a uniform and a normal draw and a standard error near 1.
type Shape = fn(f32, f32, f32) -> (f32, f32);

const SHAPES: [(&str, Shape); 11] = [
    ("normal, SD 0.5", |_, z, se| (0.5 * z, se)),
    ("normal, SD 2", |_, z, se| (2.0 * z, se)),
    ("normal, SD 12", |_, z, se| (12.0 * z, se)),
    ("heavy tails", |u, z, se| (z / (u + 0.01).sqrt(), se)),
    ("three points", |u, _, se| {
        (
            if u < 0.6 {
                0.0
            } else if u < 0.85 {
                2.0
            } else {
                3.2
            },
            se,
        )
    }),
    ("constant CV", |_, z, se| ((0.8 * z).exp(), 0.2 * se * (0.8 * z).exp())),
    ("precise and noisy", |u, z, se| (2.0 + z, if u < 0.5 { 0.1 * se } else { 3.0 * se })),
    ("80% nulls, SD 2", |u, z, se| (if u < 0.8 { 0.0 } else { 2.0 * z }, se)),
    ("90% nulls, or 2.5", |u, _, se| (if u < 0.9 { 0.0 } else { 2.5 }, se)),
    ("95% nulls, SD 2", |u, z, se| (if u < 0.95 { 0.0 } else { 2.0 * z }, se)),
    ("95% nulls, SD 4", |u, z, se| (if u < 0.95 { 0.0 } else { 4.0 * z }, se)),
];

struct Sample {
    truths: Vec<f32>,
    estimates: Vec<f32>,
    ses: Vec<f32>,
    bins: Bins,
}

impl Sample {
    fn new(shape: Shape, units: usize, seed: u64) -> Self {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut truths, mut estimates, mut ses) = (vec![], vec![], vec![]);
        for _ in 0..units {
            let [u, v]: [f32; 2] = [(); 2].map(|()| StandardUniform.sample(rng));
            let [z, noise]: [f32; 2] = [(); 2].map(|()| StandardNormal.sample(rng));
            let (truth, se) = shape(u, z, (0.8 * v - 0.4).exp());
            truths.push(truth);
            estimates.push(truth + se * noise);
            ses.push(se);
        }
        let [low, high] =
            [f32::min, f32::max].map(|end| estimates.iter().copied().reduce(end).unwrap());
        Self { truths, estimates, ses, bins: Bins::new(low, high, 70).unwrap() }
    }

    fn exact(&self) -> FittedPopulation {
        fit(&Measurements::new(&self.estimates, &self.ses, self.bins).unwrap().smoothed().unwrap())
    }

    fn stream(&self, units: std::ops::Range<usize>) -> Stream {
        let mut stream = Stream::new(self.bins);
        units.for_each(|unit| stream.push(self.estimates[unit], self.ses[unit]).unwrap());
        stream
    }

    /// The root mean square of the differences of the shrunk values, in standard errors.
    fn distance(&self, a: &FittedPopulation, b: &FittedPopulation) -> f32 {
        let units = self.estimates.iter().zip(&self.ses).take(1500);
        let gap = |(&estimate, &se): (&f32, &f32)| {
            let [a, b] =
                [a, b].map(|fitted| fitted.population().shrink(estimate, se, 0.9).unwrap().mean);
            ((a - b) / se).powi(2)
        };
        (units.clone().map(gap).sum::<f32>() / units.count() as f32).sqrt()
    }
}

/// The coverage of 90% intervals, and how many of those that leave zero out have a false sign, of how many.
fn rates(shape: Shape, units: usize, samples: u64) -> (f64, u32, u32) {
    let (mut covered, mut wrong, mut calls) = (0_u32, 0, 0);
    for seed in 0..samples {
        let sample = Sample::new(shape, units, seed);
        let fitted = sample.exact();
        for (unit, &truth) in sample.truths.iter().enumerate() {
            let found =
                fitted.population().shrink(sample.estimates[unit], sample.ses[unit], 0.9).unwrap();
            covered += u32::from((found.lower..=found.upper).contains(&truth));
            if found.lower > 0.0 || found.upper < 0.0 {
                calls += 1;
                wrong += u32::from(truth * found.lower <= 0.0);
            }
        }
    }
    (f64::from(covered) / (units as u64 * samples) as f64, wrong, calls)
}

fn check_rates(sizes: &[usize], total: usize, slack: u32) {
    for (name, shape) in SHAPES {
        for &units in sizes {
            let (coverage, wrong, calls) = rates(shape, units, (total / units) as u64);
            println!("| {name} | {units} | {:.1} | {wrong} of {calls} |", 100.0 * coverage);
            assert!(coverage >= 0.85, "{name}, {units} units: {coverage}");
            assert!(
                units < 200 || wrong <= calls / 20 + slack,
                "{name}, {units} units: {wrong} of {calls}"
            );
        }
    }
}

#[test]
fn intervals_cover_and_signs_hold() {
    check_rates(&[50, 200], 6000, 1);
}

#[test]
#[ignore = "the long form"]
fn table_of_rates() {
    check_rates(&[50, 200, 2000], 100_000, 0);
}

#[test]
fn a_result_unlike_all_the_others_keeps_its_value() {
    let fitted = Sample::new(SHAPES[0].1, 200, 1).exact();
    let found = fitted.population().shrink(12.0, 1.0, 0.95).unwrap();
    assert!(found.lower < 12.0 && found.upper > 12.0, "{found:?}");
}

#[test]
fn a_stream_shrinks_as_the_exact_fit_does() {
    for (name, shape) in SHAPES {
        for units in [100, 1500, 20_000] {
            let sample = Sample::new(shape, units, 7);
            let mut merged = sample.stream(0..units / 10);
            merged.merge(&sample.stream(units / 10..units)).unwrap();
            assert_eq!(merged.count() as usize, units);
            let exact = sample.exact();
            let distances = [sample.stream(0..units), merged]
                .map(|stream| sample.distance(&fit(&stream.smoothed()), &exact));
            println!("| {name} | {units} | {distances:.3?} |");
            // A hundred standard errors are more than 128 cells can follow in detail.
            let most = if name == "normal, SD 12" { 0.07 } else { 0.03 };
            assert!(distances.iter().all(|&distance| distance < most), "{name}, {units} units");
        }
    }
}

#[test]
fn a_very_wide_population_needs_more_cells_to_match_the_exact_fit_but_not_the_truth() {
    let sample = Sample::new(SHAPES[2].1, 1500, 7);
    let units = || sample.estimates.iter().zip(&sample.ses);
    let mut roomy = Stream::<256>::new(sample.bins);
    units().for_each(|(&estimate, &se)| roomy.push(estimate, se).unwrap());
    let (exact, usual) = (sample.exact(), fit(&sample.stream(0..1500).smoothed()));
    let distance = sample.distance(&fit(&roomy.smoothed()), &exact);
    let [exact, usual] = [exact, usual].map(|fitted| {
        let means = units().map(|(&y, &se)| fitted.population().shrink(y, se, 0.9).unwrap().mean);
        means.zip(&sample.truths).map(|(mean, truth)| (mean - truth).powi(2)).sum::<f32>()
    });
    println!("| 256 cells | {distance:.3} | error with 128 | {:.3} |", usual / exact);
    assert!(distance < 0.03 && usual < 1.01 * exact);
}

#[test]
fn a_stream_gives_the_plain_npmle_of_the_simulated_effects() {
    let ((estimates, ses), mut stream) = (effects(), <Stream>::new(bins()));
    estimates.iter().zip(&ses).for_each(|(&estimate, &se)| stream.push(estimate, se).unwrap());
    let [exact, streamed] =
        [Measurements::new(&estimates, &ses, bins()).unwrap(), stream.measurements()].map(|data| {
            let mut npmle = Npmle::<70, 16>::new();
            npmle.solver().solve(&data, None, Settings::DEFAULT).unwrap();
            npmle
        });
    let gap = |(&estimate, &se): (&f32, &f32)| {
        let [a, b] = [&exact, &streamed]
            .map(|fit| bins().shrink(estimate, se, fit.weights(), 0.9).unwrap().mean);
        ((a - b) / se).powi(2)
    };
    let distance = (estimates.iter().zip(&ses).map(gap).sum::<f32>() / 1500.0).sqrt();
    assert!(distance < 0.03, "{distance}");
}

#[test]
fn a_saved_stream_goes_on_as_if_unbroken_and_refuses_bad_input() {
    let sample = Sample::new(SHAPES[3].1, 3000, 2);
    let mut page = [0; <Stream>::MAX_BYTES];
    let mut stream: Stream =
        wire::restore(wire::save(&sample.stream(0..2000), &mut page).unwrap()).unwrap();
    assert_eq!(stream.push(f32::NAN, 1.0), Err(Error::Estimate(2000)));
    assert_eq!(stream.push(1.0, 0.0), Err(Error::StandardError(2000)));
    assert_eq!(stream.merge(&Stream::new(bins())), Err(Error::OtherBins));
    (2000..3000).for_each(|unit| stream.push(sample.estimates[unit], sample.ses[unit]).unwrap());
    assert_eq!(stream, sample.stream(0..3000));

    let doubled = (0..14).try_for_each(|_| stream.merge(&stream.clone()));
    assert_eq!((doubled, stream.count()), (Err(Error::StreamFull), 3000 << 12));
    let empty = <Stream>::new(bins());
    let outcome =
        Npmle::<70, 16, 0>::new().solver().solve(&empty.smoothed(), None, Settings::DEFAULT);
    assert_eq!(outcome, Err(Error::NoUnits));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_stream_gives_an_error_or_finite_answers(
        units in prop::collection::vec((-1.0_f32..1.0, -20.0_f32..20.0, -20.0_f32..20.0), 1..80),
        ln_range in -30.0_f32..30.0,
    ) {
        let range = ln_range.exp();
        let units: Vec<_> = units.iter().map(|&(x, size, se)| (range * x * size.exp(), range * se.exp())).collect();
        let mut stream = Stream::<17>::new(Bins::new(-range, range, 20).unwrap());
        units.iter().for_each(|&(estimate, se)| _ = stream.push(estimate, se));
        let mut page = [0; Stream::<17>::MAX_BYTES];
        prop_assert_eq!(wire::restore(wire::save(&stream, &mut page).unwrap()), Ok(stream.clone()));
        let (data, mut npmle) = (stream.smoothed(), Npmle::<20, 20, 0>::new());
        if npmle.solver().solve(&data, None, Settings::DEFAULT).is_ok() {
            let fitted = data.population(npmle.weights()).unwrap();
            for found in units.iter().filter_map(|&(estimate, se)| fitted.population().shrink(estimate, se, 0.9).ok()) {
                prop_assert!(found.mean.is_finite() && found.sd >= 0.0 && found.lower <= found.upper);
            }
        }
    }
}
