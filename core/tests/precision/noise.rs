//! The default intervals hold on filtered, wandering and heavy-tailed noise.

use bayeslet_core::precision::{Data, Intervals, Model, Prior, Watch, Worth};
use rand_distr::{Exp1, Open01, StudentT};

use crate::*;

/// Noise with mean 0 and SD 1.
#[derive(Clone, Copy, Debug)]
pub enum Noise {
    /// AR(1) with this coefficient.
    Lag(f64),
    /// The mean of the last so many.
    Boxcar(usize),
    Sinc3,
    Student5,
    Laplace,
    /// White, with this share of the variance in an AR(1) with this coefficient.
    Wander(f64, f64),
    /// This share of the readings at this many times the SD of the rest.
    Spikes(f64, f64),
}
use Noise::*;

pub const WHITE: Noise = Lag(0.0);

impl Noise {
    pub fn series(self, seed: u64, count: usize) -> Vec<f64> {
        let white = |extra| normals(seed, count + extra, 0.0, 1.0);
        let filtered = |taps: &[f64]| {
            let norm = taps.iter().map(|tap| tap * tap).sum::<f64>().sqrt();
            let sum = |window: &[f64]| window.iter().zip(taps).map(|(x, tap)| x * tap).sum::<f64>();
            white(taps.len() - 1).windows(taps.len()).map(|window| sum(window) / norm).collect()
        };
        let other = &mut rng(!seed);
        let mut each = |with: &dyn Fn(f64, &mut Xoshiro256PlusPlus) -> f64| {
            white(0).into_iter().map(|z| with(z, other)).collect()
        };
        match self {
            Lag(phi) => {
                let mut series = white(0);
                for at in 1..count {
                    series[at] = phi * series[at - 1] + (1.0 - phi * phi).sqrt() * series[at];
                }
                series
            }
            Boxcar(length) => filtered(&vec![1.0; length]),
            Sinc3 => filtered(&[0.33, 1.0, 0.33]),
            Student5 => each(&|_, rng| StudentT::new(5.0).unwrap().sample(rng) * 0.6_f64.sqrt()),
            Laplace => each(&|z, rng| {
                z.signum() * Distribution::<f64>::sample(&Exp1, rng) / 2.0_f64.sqrt()
            }),
            Wander(share, phi) => (white(0).iter().zip(Lag(phi).series(!seed, count)))
                .map(|(z, slow)| (1.0 - share).sqrt() * z + share.sqrt() * slow)
                .collect(),
            Spikes(share, size) => each(&|z, rng| {
                let is_spike = Distribution::<f64>::sample(&Open01, rng) < share;
                z * if is_spike { size } else { 1.0 } / (1.0 + share * (size * size - 1.0)).sqrt()
            }),
        }
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * (values.len() - 1) as f64) as usize]
}

/// For sigma and mu: the percentage of 95% intervals that hold the truth, and their median width over
/// that of the central 95% of the samples' own SDs and means.
fn coverage<D: Data>(
    noise: Noise,
    count: usize,
    samples: u64,
    summary: impl Fn(&[f64]) -> D,
    truth: [f64; 2],
) -> [(f64, f64); 2] {
    let mut found = [vec![], vec![]];
    for seed in 0..samples {
        let values = noise.series(seed + 1_000_003 * count as u64, count);
        let (data, (mean, sd)) = (summary(&values), mean_and_sd(&values));
        let posterior = Model::new().posterior(&data).unwrap();
        found[0].push((quantiles(posterior.sigma(0.95).unwrap()), sd * truth[0]));
        found[1].push((quantiles(posterior.joint().mu(0.95).unwrap()), mean * truth[0]));
    }
    [0, 1].map(|at| {
        let held = found[at].iter().filter(|(ends, _)| (ends[0]..ends[2]).contains(&truth[at]));
        let width = quantile(found[at].iter().map(|(ends, _)| ends[2] - ends[0]).collect(), 0.5);
        let own = |share| quantile(found[at].iter().map(|sample| sample.1).collect(), share);
        (100.0 * held.count() as f64 / samples as f64, width / (own(0.975) - own(0.025)))
    })
}

fn exact(values: &[f64]) -> Readings {
    in_order(Scale::Linear, values)
}

const FILTERED_AND_HEAVY: [Noise; 9] =
    [WHITE, Lag(0.35), Lag(0.7), Lag(0.9), Boxcar(4), Boxcar(16), Sinc3, Student5, Laplace];
const SLOW_AND_RARE: [Noise; 4] =
    [Wander(0.3, 0.97), Wander(0.3, 0.99), Spikes(0.02, 5.0), Spikes(0.03, 10.0)];

fn table(samples: u64) {
    for noise in FILTERED_AND_HEAVY {
        let row = [(30, 88.0), (100, 90.0), (1000, 90.0)].map(|(count, least)| {
            let [(sigma, _), (mu, _)] = coverage(noise, count, samples, exact, [1.0, 0.0]);
            assert!(sigma >= least && mu >= least, "{noise:?}, {count}: {sigma} and {mu}");
            format!("{sigma:.0} / {mu:.0}")
        });
        println!("| {noise:?} | {} |", row.join(" | "));
    }
    for noise in SLOW_AND_RARE {
        let found = coverage(noise, 1000, samples, exact, [1.0, 0.0]);
        println!("| {noise:?} | {found:.1?} |");
        assert!(found.iter().all(|&(held, width)| held >= 88.0 && width <= 2.0), "{noise:?}");
    }
}

#[test]
fn intervals_hold_on_real_noise() {
    table(1500);
}

#[test]
#[ignore = "the long form"]
fn table_of_noises() {
    table(10_000);
}

#[test]
fn white_noise_costs_little_and_few_readings_nothing() {
    for count in [2, 19, 20, 30, 100, 1000] {
        let width = |readings: &Readings| {
            let sigma = Model::new().posterior(readings).unwrap().sigma(0.95).unwrap();
            f64::from(sigma.upper - sigma.lower)
        };
        let ratio = |seed| {
            let values = WHITE.series(seed, count);
            width(&exact(&values)) / width(&readings(&values))
        };
        let ratios: Vec<f64> = (0..1000).map(ratio).collect();
        let (mean, median) = (ratios.iter().sum::<f64>() / 1e3, quantile(ratios.clone(), 0.5));
        println!("{count} readings: median {median:.3}, mean {mean:.3}");
        assert!(median <= 1.05 && (count < 100 || mean <= 1.05), "{count}");
        assert!(count >= 20 || ratios.iter().all(|&ratio| ratio == 1.0));
    }
}

#[test]
fn logarithms_rounding_and_censoring_hold_too() {
    let logs = |values: &[f64]| {
        in_order(Scale::Log, &values.iter().map(|x| (2.0 + 0.3 * x).exp()).collect::<Vec<_>>())
    };
    let shown = |step: f64, ceiling: f64| {
        move |values: &[f64]| {
            let mut intervals = <Intervals>::on(Scale::Linear).with_step(step as f32);
            for x in values.iter().map(|x| ((x + 7.3) / step).round() * step) {
                if x > ceiling {
                    intervals.push_above((ceiling + 0.5 * step) as f32)
                } else {
                    intervals.push(x as f32)
                }
                .unwrap();
            }
            intervals
        }
    };
    for noise in [Lag(0.9), Sinc3, Student5] {
        let mut found = vec![
            coverage(noise, 100, 1000, logs, [0.3, 2.0]),
            coverage(noise, 100, 1000, shown(0.75, 1e9), [1.0, 7.3]),
        ];
        if !matches!(noise, Student5) {
            found.push(coverage(noise, 300, 150, shown(2.0, 1e9), [1.0, 7.3]));
            found.push(coverage(noise, 300, 150, shown(0.25, 8.5), [1.0, 7.3]));
        }
        let held: Vec<_> = found.iter().flatten().map(|found| found.0).collect();
        println!("{noise:?}: {held:.0?}");
        assert!(held.iter().all(|&held| held >= 90.0), "{noise:?}: {held:?}");
    }
}

/// An AR(1)'s mean is as good as that of n (1 − φ) / (1 + φ) independent readings.
#[test]
fn the_worth_of_a_long_series_is_the_closed_form() {
    for (noise, share) in [(WHITE, 1.0), (Lag(0.9), 1.0 / 19.0), (Boxcar(16), 1.0 / 16.0)] {
        let worths = (0..40).map(|seed| exact(&noise.series(seed, 20_000)).worth());
        let median = quantile(worths.map(|worth| worth.readings.into()).collect(), 0.5);
        assert!((median / 20_000.0 / share - 1.0).abs() < 0.15, "{noise:?}: {median}");
    }
}

#[test]
fn any_prior_on_mu_follows_the_same_worth() {
    let values: Vec<f64> = Lag(0.8).series(1, 400).iter().map(|x| 50.0 + x).collect();
    let (readings, wide) = (exact(&values), Model::new().with_mu(Prior::log_normal(50.0, 3.0)));
    let flat = Model::new().posterior(&readings).unwrap().report(0.95).unwrap();
    let general = wide.posterior(&Intervals::<0>::from(readings)).unwrap().report(0.95).unwrap();
    assert_close("sigma", quantiles(general.sigma), quantiles(flat.sigma), 0.005);
    assert_close("mu", quantiles(general.mu.unwrap()), quantiles(flat.mu.unwrap()), 0.005);
}

#[test]
fn filtering_is_told_from_drift() {
    let rates = |values: &dyn Fn(u64) -> Vec<f64>| {
        let doubts = (0..300).map(|seed| {
            let mut watch = Watch::on(Scale::Linear);
            values(seed).iter().for_each(|&value| watch.push(value as f32).unwrap());
            let doubts = watch.doubts();
            [doubts.correlated, doubts.drift, doubts.outlier.is_some()].map(f64::from)
        });
        doubts.fold([0.0; 3], |sums, raised| [0, 1, 2].map(|at| sums[at] + raised[at] / 3.0))
    };
    for (noise, count) in [(Sinc3, 100), (Sinc3, 1000), (Lag(0.9), 1000), (Boxcar(16), 300)] {
        let [correlated, drift, outlier] = rates(&|seed| noise.series(seed, count));
        println!("{noise:?}, {count}: {correlated:.0} {drift:.0} {outlier:.0}");
        assert!(correlated >= 95.0 && drift <= 5.0 && outlier <= 5.0);
    }
    assert!(rates(&|seed| WHITE.series(seed, 100)).iter().all(|&rate| rate <= 4.0));
    let with = |noise: Noise, seed, added: fn(f64) -> f64| {
        (0..).zip(noise.series(seed, 200)).map(|(at, x)| x + added(f64::from(at))).collect()
    };
    assert!(rates(&|seed| with(Sinc3, seed, |at| at / 70.0))[1] >= 95.0, "a trend behind a filter");
    assert!(
        rates(&|seed| with(WHITE, seed, |at| 5.0 * (-at / 40.0).exp()))[1] >= 95.0,
        "warming up"
    );
}

#[test]
fn mu_holds_at_24_bits() {
    let (mut held, samples) = (0, 200);
    for seed in 0..samples {
        let mean = 6_000_000.0 + seed as f64 / 97.0;
        let mut readings = Readings::new();
        let counts: Vec<i32> =
            normals(seed, 10_000, mean, 10.0).iter().map(|x| x.round() as i32).collect();
        readings.push_block(&counts).unwrap();
        let mu = Model::new().posterior(&readings).unwrap().report(0.95).unwrap().mu.unwrap();
        // A float has half a count to a step here.
        assert!(mu.lower < mu.upper && mu.upper - mu.lower <= 2.0);
        held += u64::from((f64::from(mu.lower)..f64::from(mu.upper)).contains(&mean));
    }
    assert!(held * 100 >= samples * 95, "{held}");
}

#[test]
fn wild_series_have_a_finite_worth() {
    let series: [&dyn Fn(usize) -> f32; 7] = [
        &|at| at as f32,
        &|at| (at % 2) as f32,
        &|at| f32::from(at == 0) * 1e30,
        &|at| f32::from(at == 700) * 1e-30,
        &|at| 1.1_f32.powi(at as i32 - 400),
        &|at| if at % 3 == 0 { 1e38 } else { -1e38 },
        &|at| f32::from(at > 400),
    ];
    for (index, value) in series.iter().enumerate() {
        let mut readings = Readings::new();
        for at in 0..800 {
            readings.push(value(at)).unwrap();
            let Worth { readings: mean, degrees_of_freedom: sd, .. } = readings.worth();
            let count = readings.count() as f32;
            assert!(
                (1.0..=count).contains(&mean) && (at == 0 || (1.0..count).contains(&sd)),
                "{index} at {at}"
            );
            assert!(readings.averages().all(|average| average.deviation.is_finite()));
        }
        assert!(Model::new().posterior(&readings).unwrap().sigma(0.5).is_ok(), "{index}");
    }
}
