//! What must hold for any input.

use bayeslet_core::precision::{
    Axis, Data, Intervals, Limit, Model, Prior, Readings, Runs, Scale, Specimens, Watch,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::inexact::Display;
use crate::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// The quantiles of ln sigma and of mu.
fn answer(data: &impl Data, unit: f64, offset: f64) -> [[f64; 3]; 2] {
    let posterior = Model::new().posterior(data).unwrap();
    let mu = quantiles(posterior.joint().mu_offset(0.95).unwrap());
    let origin = posterior.origin().to_f64();
    [
        quantiles(posterior.sigma(0.95).unwrap()).map(|sigma| (sigma / unit).ln()),
        mu.map(|mu| (origin - offset + mu) / unit),
    ]
}

#[track_caller]
fn assert_same(found: [[f64; 3]; 2], expected: [[f64; 3]; 2]) {
    assert_close("same sigma", found[0], expected[0], 0.002);
    assert_close("same mu", found[1], expected[1], 0.002);
}

/// Any bit pattern, with ordinary values often enough that a posterior is reached.
fn float() -> impl Strategy<Value = f32> {
    prop_oneof![1 => any::<u32>().prop_map(f32::from_bits), 1 => (-40.0f32..38.0).prop_map(|power| 10f32.powf(power)), 3 => 0.0f32..9.0]
}

fn prior() -> impl Strategy<Value = Prior<'static>> {
    (0..7, float(), float()).prop_map(|(family, a, b)| match family {
        0 => Prior::normal(a, b),
        1 => Prior::gamma(a, b),
        2 => Prior::log_normal(a, b),
        3 => Prior::half_normal(a),
        _ => Prior::Reference,
    })
}

/// Asks everything. No answer may hold a NaN or an infinity, or be out of order.
fn assert_sound(model: Model, data: &impl Data, limit: f32) {
    let Ok(posterior) = model.posterior(data) else { return };
    let (joint, report) = (posterior.joint(), posterior.report(0.95));
    let cv = joint.cv(0.95);
    let assessments =
        [Limit::Sd(limit), Limit::Cv(limit)].map(|limit| posterior.assess(limit, 0.95));
    let draw = posterior
        .draw(&mut rng(1))
        .map(|draw| (draw.mu(), draw.sigma(), draw.reading(&mut rng(2))));
    let density = (
        posterior.sigma_density(limit),
        posterior.joint_density_at(limit).map(|along| along(limit)),
    );
    let ranges = (joint.tolerance_range(0.95, 0.95), joint.upper_tolerance_limit(0.95, 0.95));
    let everything =
        format!("{:?}", (report, cv, assessments, draw, density, ranges, model.conflict(data)));
    assert!(!everything.contains("NaN") && !everything.contains("inf"), "{everything}");
    for summary in report
        .iter()
        .flat_map(|report| [Some(report.sigma), report.mu, cv.ok(), report.next])
        .flatten()
    {
        assert!(summary.lower <= summary.median && summary.median <= summary.upper);
    }
    let probabilities =
        assessments.map(|assessment| assessment.map(|assessment| assessment.probability));
    for probability in probabilities
        .into_iter()
        .chain([joint.probability_mu_below(limit), joint.probability_next_below(limit)])
        .flatten()
    {
        assert!((0.0..=1.0).contains(&probability));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn order_and_merging_do_not_matter(seed: u64, n in 3usize..300, cut in 0.0..1.0, step in 0.02..3.0) {
        let values = normals(seed, n, 20.0, 1.0);
        let mut sorted = values.clone();
        sorted.sort_by(f64::total_cmp);
        let (first, second) = sorted.split_at((cut * n as f64) as usize);

        let mut merged = readings(second);
        merged.merge(&readings(first)).unwrap();
        assert_same(answer(&merged, 1.0, 0.0), answer(&readings(&values), 1.0, 0.0));

        let display = Display { range: (sorted[0] + 1e-9, f64::INFINITY), ..Display::rounding(step) };
        let mut merged = display.summary(second);
        merged.merge(&display.summary(first)).unwrap();
        assert_same(answer(&merged, 1.0, 0.0), answer(&display.summary(&values), 1.0, 0.0));
    }

    #[test]
    fn runs_merge(seed: u64, sizes in prop::collection::vec(2usize..6, 3..9)) {
        let groups: Vec<_> = (0..).zip(sizes).map(|(run, size)| readings(&normals(seed ^ run, size, run as f64, 1.0))).collect();
        let mut parts = [Runs::<4>::on(Scale::Linear), Runs::on(Scale::Linear), Runs::on(Scale::Linear)];
        for (index, run) in groups.iter().enumerate() {
            parts[index % 2].add(run).and(parts[2].add(run)).unwrap();
        }
        let [even, mut odd, all] = parts;
        odd.merge(&even).unwrap();
        let within_lab = |runs: &Runs<4>| Model::new().posterior(runs).unwrap().within_lab().unwrap().sigma(0.95).unwrap();
        assert_close_in_log("within-lab", within_lab(&odd), quantiles(within_lab(&all)), 0.002);
    }

    #[test]
    fn answers_follow_a_change_of_unit_and_offset(seed: u64, n in 2usize..100, power in -20.0..20.0, shift in -1e6..1e6f64, step in 0.1..3.0f64) {
        let (values, unit) = (normals(seed, n, 0.0, 1.0), f64::powf(10.0, power));
        let offset = (shift / step).round() * step * unit;
        let moved: Vec<f64> = values.iter().map(|value| value * unit + offset).collect();
        assert_same(answer(&readings(&moved), unit, offset), answer(&readings(&values), 1.0, 0.0));
        let (here, there) = (Display::rounding(step).summary(&values), Display::rounding(step * unit).summary(&moved));
        assert_same(answer(&there, unit, offset), answer(&here, 1.0, 0.0));
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_bits_give_an_answer_or_an_error(
        values in prop::collection::vec((float(), 0..8), 0..9),
        (log, step, limit) in (any::<bool>(), prop::option::of(float()), float()),
        (mu, sigma) in (prior(), prior()),
    ) {
        let (scale, model) = (if log { Scale::Log } else { Scale::Linear }, Model { mu, sigma });
        let (mut exact, mut intervals, mut watch) = (Readings::on(scale), Intervals::<4>::on(scale), Watch::on(scale));
        let (mut specimens, mut runs) = (Specimens::on(scale), Runs::<4>::on(scale));
        if let Some(step) = step {
            (intervals, specimens, runs) = (intervals.with_step(step), specimens.with_step(step), runs.with_step(step));
        }
        for (index, (value, side)) in values.into_iter().enumerate() {
            let _ = (exact.push(value), watch.push(value));
            let _ = match side {
                0 => intervals.push_below(value),
                1 => intervals.push_above(value),
                _ => intervals.push(value),
            };
            if index % 2 == 1 && let Ok(group) = watch.end_group() {
                let _ = (specimens.add(&group), runs.add(&group));
            }
        }
        assert_sound(model, &exact, limit);
        assert_sound(model, &intervals, limit);
        assert_sound(model, &specimens, limit);
        assert_sound(model, &runs, limit);
        let mut table = [0.0; 64];
        let explicit = model.posterior_on(&intervals, Axis::new(-limit, limit, 8), Axis::new(0.1, limit, 8), &mut table);
        let rest = format!("{:?}", (explicit.map(|posterior| posterior.report(0.95)), watch.doubts(), exact.mean(), exact.sd()));
        prop_assert!(!rest.contains("NaN") && !rest.contains("inf"), "{}", rest);
    }
}
