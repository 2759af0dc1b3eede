//! The NUTS driver, on densities with known answers.

use std::sync::Mutex;

use bayeslet::FlagKind;
use bayeslet::mcmc::{Error, LogDensity, Run, Sampling, sample};

/// A density in one coordinate, as its logarithm and slope.
#[derive(Clone)]
struct Curve(fn(f64) -> (f64, f64));

impl LogDensity for Curve {
    fn centre(&self) -> Vec<f64> {
        vec![0.0]
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let ln_density;
        (ln_density, gradient[0]) = self.0(position[0]);
        ln_density
    }
}

const LOG_OF_EXPONENTIAL: Curve = Curve(|u| (u - u.exp(), 1.0 - u.exp()));

fn run(curve: &Curve, sampling: Sampling) -> Result<Run, Error> {
    sample(curve, &sampling, &|_| {})
}

#[test]
fn draws_have_the_exponential_mean_and_quantiles() {
    let run = run(&LOG_OF_EXPONENTIAL, Sampling { draws: 5000, ..Sampling::default() }).unwrap();
    assert!(run.diagnostics.converged());
    let trace = run.draws.map(|draw| draw[0].exp());
    assert!((trace.mean() - 1.0).abs() < 4.0 * trace.mcse_mean());
    for p in [0.025_f64, 0.5, 0.975] {
        assert!((trace.quantile(p) + (1.0 - p).ln()).abs() < 4.0 * trace.mcse_quantile(p));
    }
}

#[test]
fn the_seed_decides_the_draws_and_the_threads_do_not() {
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&LOG_OF_EXPONENTIAL, Sampling { seed, ..Sampling::default() }))
    };
    assert_eq!(on(1, 7), on(3, 7));
    assert_ne!(on(1, 7), on(1, 8));
}

#[test]
fn a_short_run_samples_further_and_reports_its_progress() {
    let last = Mutex::new((0, 0));
    let sampling = Sampling { draws: 100, doublings: 6, ..Sampling::default() };
    let run = sample(&LOG_OF_EXPONENTIAL, &sampling, &|progress| {
        let mut last = last.lock().unwrap();
        *last = (*last).max((progress.done, progress.total));
    })
    .unwrap();
    assert!(run.diagnostics.converged() && run.draws.per_chain() > 100);
    let (done, total) = *last.lock().unwrap();
    assert!(done == total && done > 4 * run.draws.per_chain() as u64);
}

#[test]
fn chains_in_separate_modes_stop_at_the_bound_and_say_so() {
    let two_wells = Curve(|u| (-1e4 * (u * u - 1.0).powi(2), -4e4 * u * (u * u - 1.0)));
    let run = run(&two_wells, Sampling { chains: 8, draws: 50, ..Sampling::default() }).unwrap();
    assert_eq!(run.draws.per_chain(), 50 * 16);
    assert!(!run.diagnostics.converged());
    assert_eq!(run.diagnostics.flags()[0].kind, FlagKind::NotConverged);
}

#[test]
fn a_cliff_is_reported_as_divergences() {
    let half_normal = Curve(|u| (if u > -0.1 { -0.5 * u * u } else { f64::NAN }, -u));
    let run = run(&half_normal, Sampling { doublings: 1, ..Sampling::default() }).unwrap();
    assert!(!run.diagnostics.converged());
    assert!(run.diagnostics.flags().iter().any(|flag| flag.kind == FlagKind::Divergences));
}

#[test]
fn settings_past_the_limits_are_refused() {
    let refusal = |sampling| run(&LOG_OF_EXPONENTIAL, sampling).unwrap_err();
    let usual = Sampling::default();
    assert_eq!(refusal(Sampling { chains: 0, ..usual }), Error::Chains(0));
    assert_eq!(refusal(Sampling { draws: usize::MAX, ..usual }), Error::Draws(usize::MAX));
    assert_eq!(refusal(Sampling { target_accept: 1.0, ..usual }), Error::TargetAccept(1.0));
    let vast = Sampling { chains: 250, draws: 1_000_000, ..usual };
    assert_eq!(refusal(vast), Error::TooLarge(250_000_000));
    assert!(matches!(run(&Curve(|_| (f64::NAN, 0.0)), usual), Err(Error::Failed(_))));
}

#[test]
fn a_slope_of_exactly_zero_is_no_obstacle() {
    // Flat from -2 to 2, with a standard normal's halves beyond.
    let plateau = Curve(|u| {
        let beyond = u - u.clamp(-2.0, 2.0);
        (-0.5 * beyond * beyond, -beyond)
    });
    for seed in 0..10 {
        let run = run(&plateau, Sampling { seed, ..Sampling::default() }).unwrap();
        let inside = run.draws.map(|draw| f64::from(draw[0].abs() < 2.0));
        let expected = 4.0 / (4.0 + std::f64::consts::TAU.sqrt());
        assert!(run.diagnostics.converged());
        assert!((inside.mean() - expected).abs() < 4.0 * inside.mcse_mean());
    }
}

#[test]
fn stops_at_the_greatest_depth_are_counted_and_flagged() {
    /// A normal along the diagonal, 100,000 times as long as it is wide.
    #[derive(Clone)]
    struct Needle;

    impl LogDensity for Needle {
        fn centre(&self) -> Vec<f64> {
            vec![0.0; 2]
        }

        fn ln_density(&mut self, at: &[f64], gradient: &mut [f64]) -> f64 {
            let (along, across) = (1e-5 * (at[0] + at[1]), at[0] - at[1]);
            gradient.copy_from_slice(&[-1e-5 * along - across, -1e-5 * along + across]);
            -0.5 * (along * along + across * across)
        }
    }

    let sampling =
        Sampling { chains: 1, warmup: 100, draws: 100, doublings: 0, ..Sampling::default() };
    let checks = sample(&Needle, &sampling, &|_| {}).unwrap().diagnostics;
    assert!(checks.max_depth_stops > 1);
    assert!(checks.flags().iter().any(|flag| flag.message.contains("tree depth")));
    assert_eq!(run(&LOG_OF_EXPONENTIAL, sampling).unwrap().diagnostics.max_depth_stops, 0);
}
