//! The solver as firmware uses it. The host's tests hold its answers to independent computations.

mod population;

use approx::assert_abs_diff_eq;
use bayeslet_core::mixture::{
    Bins, Error, Likelihood, Matrix, Measurements, Npmle, Settings, Solver, State, Status,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The estimates and standard errors of the simulated effects.
fn effects() -> (Vec<f32>, Vec<f32>) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/effects.csv");
    let row = |line: &str| {
        let mut cells = line.split(',').map(|cell| cell.parse::<f32>().unwrap());
        (cells.next().unwrap(), cells.next().unwrap())
    };
    std::fs::read_to_string(path).unwrap().lines().skip(1).map(row).unzip()
}

fn bins() -> Bins {
    Bins::new(-2.05, 4.95, 70).unwrap()
}

#[test]
fn steps_give_the_same_bits_as_one_call() {
    let (estimates, ses) = effects();
    let data = Measurements::new(&estimates, &ses, bins()).unwrap();
    let (mut whole, mut stepped) = (Npmle::<70, 16>::new(), Npmle::<90, 16>::new());
    let outcome = whole.solver().solve(&data, None, Settings::DEFAULT).unwrap();
    let atoms: Vec<usize> = (0..70).filter(|&bin| whole.weights()[bin] > 0.0).collect();
    assert_eq!((outcome.status, &atoms[..]), (Status::Converged, &[7, 20, 39, 52, 53, 69][..]));

    let start = [1.0; 70];
    let outcome = whole.solver().solve(&data, Some(&start), Settings::DEFAULT).unwrap();
    stepped.solver().start(&data, Some(&start), Settings::DEFAULT).unwrap();
    let steps = (1..).find(|_| stepped.solver().step(&data).unwrap().is_some()).unwrap();
    assert_eq!(steps, outcome.iterations * (1500_u32.div_ceil(64) + 1));
    assert_eq!(stepped.solver().step(&data), Ok(Some(outcome)));
    assert_eq!(stepped.weights(), whole.weights());
}

#[test]
fn a_lazy_start_and_small_steps_reach_the_same_fit() {
    let (mut estimates, ses) = effects();
    let data = Measurements::new(&estimates, &ses, bins()).unwrap();
    let mut npmle = Npmle::<70, 16>::new();
    let whole = npmle.solver().solve(&data, None, Settings::DEFAULT).unwrap();
    for budget in [0, 50_000, u32::MAX] {
        npmle.solver().start_lazily(&data, None, Settings::DEFAULT).unwrap();
        let outcome =
            (0..).find_map(|_| npmle.solver().step_within(&data, budget).unwrap()).unwrap();
        assert_eq!(outcome.status, Status::Converged);
        assert_abs_diff_eq!(outcome.log_likelihood, whole.log_likelihood, epsilon = 0.02);
    }

    estimates[700] = f32::NAN;
    let data = Measurements::new(&estimates, &ses, bins()).unwrap();
    npmle.solver().start_lazily(&data, None, Settings::DEFAULT).unwrap();
    for _ in 0..2 {
        assert_eq!(npmle.solver().step_within(&data, u32::MAX), Err(Error::Estimate(700)));
    }
}

/// The gap of `weights`, in `f64`.
fn gap(data: &impl Likelihood, weights: &[f32]) -> f64 {
    let (mut row, mut gradient) = (vec![0.0; weights.len()], vec![0.0; weights.len()]);
    for unit in 0..data.units() {
        data.fill(unit, &mut row);
        let fit: f64 = row.iter().zip(weights).map(|(&value, &x)| f64::from(value * x)).sum();
        gradient.iter_mut().zip(&row).for_each(|(sum, &value)| *sum += f64::from(value) / fit);
    }
    gradient.into_iter().fold(0.0, f64::max) / data.units() as f64 - 1.0
}

#[test]
fn stopping_short_is_reported_with_the_true_gap() {
    let (estimates, ses) = effects();
    let data = Measurements::new(&estimates, &ses, bins()).unwrap();
    let mut small = Npmle::<70, 3>::new();
    let outcome = small.solver().solve(&data, None, Settings::DEFAULT).unwrap();
    assert_eq!(outcome.status, Status::WorkingSetFull);
    assert_abs_diff_eq!(f64::from(outcome.kkt_gap), gap(&data, small.weights()), epsilon = 1e-4);

    let (mut npmle, settings) =
        (Npmle::<70, 16>::new(), Settings { max_iterations: 1, ..Settings::DEFAULT });
    let outcome = npmle.solver().solve(&data, None, settings).unwrap();
    assert_eq!((outcome.status, outcome.iterations), (Status::IterationLimit, 1));
    assert_abs_diff_eq!(f64::from(outcome.kkt_gap), gap(&data, npmle.weights()), epsilon = 1e-5);
}

#[test]
fn a_unit_left_unexplained_is_never_convergence() {
    let identity: Vec<f32> = (0..25).map(|index| f32::from(index % 6 == 0)).collect();
    let data = Matrix::new(&identity, 5).unwrap();
    let outcome = Npmle::<5, 4>::new().solver().solve(&data, None, Settings::DEFAULT).unwrap();
    assert_eq!((outcome.status, outcome.kkt_gap), (Status::WorkingSetFull, f32::INFINITY));

    let (mut npmle, weights) = (Npmle::<5, 5>::new(), [1.0, 2.0, 3.0, 4.0, 0.0]);
    let data = data.with_weights(&weights).unwrap();
    npmle.solver().solve(&data, None, Settings::DEFAULT).unwrap();
    assert_abs_diff_eq!(npmle.weights(), &[0.1, 0.2, 0.3, 0.4, 0.0][..], epsilon = 1e-5);
}

#[test]
fn bad_input_leaves_a_run_undisturbed() {
    let (estimates, ses) = effects();
    let data = Measurements::new(&estimates, &ses, bins()).unwrap();
    let mut npmle = Npmle::<70, 16>::new();
    assert_eq!(npmle.solver().step(&data), Err(Error::NotStarted));
    let expected = npmle.solver().solve(&data, None, Settings::DEFAULT).unwrap();

    let mut solver = npmle.solver();
    solver.start(&data, None, Settings::DEFAULT).unwrap();
    solver.step(&data).unwrap();
    for ([estimate, se, weight], error) in [
        ([f32::NAN, 1.0, 1.0], Error::Estimate(1)),
        ([0.0, 0.0, 1.0], Error::StandardError(1)),
        ([1e30, 1.0, 1.0], Error::OutOfScale(1)),
        ([0.0, 1.0, -1.0], Error::Weight(1)),
        ([0.0, 1.0, 0.0], Error::WeightSum),
    ] {
        let (estimates, ses, weights) = ([0.0, estimate], [1.0, se], [0.0, weight]);
        let bad =
            Measurements::new(&estimates, &ses, bins()).unwrap().with_weights(&weights).unwrap();
        assert_eq!(solver.start(&bad, None, Settings::DEFAULT), Err(error));
        assert_eq!(solver.step(&bad), Err(Error::NotStarted));
    }
    for (values, error) in [
        (&[1.0, 1.0, 0.0, 0.0][..], Error::ZeroRow(1)),
        (&[1.0, f32::INFINITY], Error::Likelihood(0)),
        (&[], Error::NoUnits),
    ] {
        assert_eq!(
            solver.start(&Matrix::new(values, 2).unwrap(), None, Settings::DEFAULT),
            Err(error)
        );
    }
    let wide = Matrix::new(&[1.0; 71], 71).unwrap();
    assert_eq!(solver.start(&wide, None, Settings::DEFAULT), Err(Error::Memory));
    assert_eq!(solver.start(&data, Some(&[0.0; 70]), Settings::DEFAULT), Err(Error::Population));
    assert_eq!(solver.start(&data, Some(&[1.0; 3]), Settings::DEFAULT), Err(Error::Length));
    let never = Settings { tolerance: f32::NAN, ..Settings::DEFAULT };
    assert_eq!(solver.start(&data, None, never), Err(Error::Settings));
    assert_eq!((0..).find_map(|_| solver.step(&data).unwrap()), Some(expected));

    assert_eq!(Bins::new(1.0, 1.0, 5), Err(Error::Bins));
    assert_eq!(Bins::new(0.0, 1.0, 0), Err(Error::Bins));
    assert_eq!(bins().shrink(0.0, 1.0, &[1.0; 70], 1.0), Err(Error::Level));
}

#[test]
fn borrowed_memory_may_hold_anything() {
    let data = Matrix::new(&[1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0], 2).unwrap();
    let mut floats = vec![f32::NAN; Solver::<f32>::floats_needed(3, 3)];
    let (mut state, mut indices) = (State::new(), [u16::MAX; 6]);
    assert!(Solver::new(&mut state, (4, 3), &mut floats, &mut indices, &mut []).is_err());
    let mut solver = Solver::new(&mut state, (3, 3), &mut floats, &mut indices, &mut []).unwrap();
    solver.solve(&data, None, Settings::DEFAULT).unwrap();
    assert_abs_diff_eq!(solver.weights(), &[0.75, 0.25][..], epsilon = 1e-5);
}

/// Any bits at all, or values that often get past the checks.
fn any_float() -> impl Strategy<Value = f32> {
    prop_oneof![
        1 => any::<u32>().prop_map(f32::from_bits),
        1 => prop::sample::select(&[0.0, 1.0, f32::MAX, f32::MIN_POSITIVE, 1e-45][..]),
        8 => (-16.0..16.0_f32).prop_map(|power| 10_f32.powf(power)),
        8 => 0.0..4.0_f32,
    ]
}

fn assert_sound(data: &impl Likelihood, start: Option<&[f32]>) {
    let mut npmle = Npmle::<30, 6>::new();
    if let Ok(outcome) = npmle.solver().solve(data, start, Settings::DEFAULT) {
        assert!(outcome.kkt_gap >= 0.0 && !outcome.log_likelihood.is_nan(), "{outcome:?}");
        assert!(npmle.weights().iter().all(|weight| (0.0..=1.0).contains(weight)));
        assert_abs_diff_eq!(npmle.weights().iter().sum::<f32>(), 1.0, epsilon = 1e-5);
        assert_eq!(outcome.status == Status::Converged, outcome.kkt_gap <= 1e-5, "{outcome:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_measurements_give_an_answer_or_an_error(
        units in prop::collection::vec([any_float(), any_float(), any_float()], 1..9),
        (low, high, count) in (any_float(), any_float(), 1..30_usize),
    ) {
        let [estimates, ses, weights] = [0, 1, 2].map(|i| units.iter().map(|unit| unit[i]).collect::<Vec<_>>());
        if let Ok(bins) = Bins::new(-low, high, count) {
            let data = Measurements::new(&estimates, &ses, bins).unwrap();
            assert_sound(&data.with_weights(&weights).unwrap(), None);
        }
    }

    #[test]
    fn any_matrix_gives_an_answer_or_an_error(
        values in prop::collection::vec(any_float(), 12),
        weights in prop::collection::vec(any_float(), 3),
        start in prop::option::of(prop::collection::vec(any_float(), 4)),
    ) {
        assert_sound(&Matrix::new(&values, 4).unwrap().with_weights(&weights).unwrap(), start.as_deref());
    }

    #[test]
    fn any_unit_is_shrunk_into_the_bins_or_refused(
        [estimate, se, low, high] in [any_float(), any_float(), any_float(), any_float()],
        weights in prop::collection::vec(any_float(), 1..6),
        level in 0.0..=1.0_f32,
    ) {
        let bins = Bins::new(-low, high, weights.len());
        if let Ok(unit) = bins.and_then(|bins| bins.shrink(estimate, se, &weights, level)) {
            let slack = 1e-5 * low.abs().max(high.abs()) + 1e-44;
            for value in [unit.mean, unit.lower, unit.upper] {
                prop_assert!(value.is_finite() && value >= -low - slack && value <= high + slack, "{unit:?}");
            }
            prop_assert!(unit.lower <= unit.upper + slack, "{unit:?}");
            prop_assert!(unit.sd >= 0.0 && unit.sd <= 0.51 * (high + low) + slack, "{unit:?}");
        }
    }
}
