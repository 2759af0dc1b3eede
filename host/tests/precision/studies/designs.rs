//! Designs whose answer is known without the code under test, and those that have none.

use approx::assert_relative_eq;
use bayeslet::input::Reading;
use bayeslet::precision::study::{self, Claims, Design, Error, Factor, Options, Study};
use bayeslet::precision::{self, Limit, Name, Prior, Verdict};
use rand_core::SeedableRng;
use rand_distr::{ChiSquared, Distribution};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{exact, normals};

fn factor(name: &str, count: usize, label: impl Fn(usize) -> usize) -> Factor {
    Factor::new(name, (0..count).map(label))
}

/// Three sites, five days at each, and five readings a day.
fn three_sites(values: &[f64]) -> Study {
    let (site, day) = (factor("site", 75, |at| at / 25), factor("day", 75, |at| at / 5 % 5));
    Study::new(exact(values), Design::Nested { site: Some(site), runs: vec![day] }).unwrap()
}

fn with_effects(offset: f64, scale: f64) -> Vec<f64> {
    let [sites, days, noise] =
        [(1, 3), (2, 15), (3, 75)].map(|(seed, count)| normals(seed, count, 0.0, 1.0));
    (0..75).map(|at| offset + scale * (sites[at / 25] + 0.4 * days[at / 5] + noise[at])).collect()
}

#[test]
fn a_balanced_posterior_is_a_sum_of_inverse_chi_squares() {
    let values = with_effects(50.0, 1.0);
    let answer = study::analyse(&three_sites(&values), &Options::default()).unwrap();
    let about_means = |size: usize| -> f64 {
        let squares = |group: &[f64]| {
            let mean = group.iter().sum::<f64>() / size as f64;
            group.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        values.chunks(size).map(squares).sum()
    };
    let [days, sites, all] = [5, 25, 75].map(about_means);
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for (name, weights) in [
        (Name::Sigma, [0.0, 0.0, 1.0]),
        (Name::WithinLab, [0.0, 0.2, 0.8]),
        (Name::Reproducibility, [0.04, 0.16, 0.8]),
    ] {
        let mut draw = |_| -> f64 {
            let rows =
                [(all - sites, 2.0), (sites - days, 12.0), (days, 60.0)].into_iter().zip(weights);
            rows.map(|((squares, df), weight)| {
                weight * squares / ChiSquared::new(df).unwrap().sample(rng)
            })
            .sum()
        };
        let mut variances: Vec<f64> = (0..400_000).map(&mut draw).collect();
        variances.sort_by(f64::total_cmp);
        let found = answer.analysis.estimate(&name).unwrap().summary;
        let expected = [10_000, 200_000, 390_000].map(|rank| variances[rank].sqrt());
        // A sum of three mean squares reaches half way down to Satterthwaite's lower end.
        let classical = answer.variance_table[4].lower.unwrap();
        let lower = if weights[0] > 0.0 { (expected[0] * classical).sqrt() } else { expected[0] };
        assert_relative_eq!(
            [found.lower, found.median][..],
            [lower, expected[1]][..],
            max_relative = 0.004
        );
        assert_relative_eq!(found.upper, expected[2], max_relative = 0.004 + 0.5 * weights[0]);
    }
}

#[test]
fn the_answer_follows_the_unit_and_the_offset() {
    let sd = |offset, scale| {
        let answer =
            study::analyse(&three_sites(&with_effects(offset, scale)), &Options::default());
        answer.unwrap().sites.unwrap().reproducibility.median / scale
    };
    for (offset, scale) in [(1e9, 1.0), (0.0, 1e-20), (-1e22, 1e20)] {
        assert_relative_eq!(sd(offset, scale), sd(0.0, 1.0), max_relative = 1e-3);
    }
}

#[test]
fn firm_priors_and_a_display_step_act_on_several_factors() {
    let study = three_sites(&with_effects(50.0, 1.0));
    let analyse =
        |model| study::analyse(&study, &Options { model, ..Options::default() }).unwrap().analysis;
    let firm = analyse(precision::Options {
        mu_prior: Prior::Normal { mean: 49.0, sd: 0.001 },
        sigma_prior: Prior::LogNormal { median: 1.2, log_sd: 0.001 },
        ..Default::default()
    });
    assert_relative_eq!(
        [firm.mu.unwrap().median, firm.sigma.median][..],
        [49.0, 1.2][..],
        max_relative = 1e-3
    );
    let [plain, rounded] = [None, Some(1.0)]
        .map(|resolution| analyse(precision::Options { resolution, ..Default::default() }));
    assert_relative_eq!(
        rounded.sigma.median.powi(2) + 1.0 / 12.0,
        plain.sigma.median.powi(2),
        max_relative = 2e-3
    );
}

#[test]
fn no_pass_rests_on_a_prior_that_the_readings_contradict() {
    let model = precision::Options {
        sigma_prior: Prior::LogNormal { median: 0.3, log_sd: 0.02 },
        limit: Some(Limit::Sd(0.6)),
        ..Default::default()
    };
    let study = three_sites(&with_effects(50.0, 1.0));
    let analysis =
        study::analyse(&study, &Options { model, ..Options::default() }).unwrap().analysis;
    assert!(analysis.sigma.upper < 0.6);
    assert_eq!(analysis.assessment.unwrap().verdict, Verdict::Fail);
}

/// The figures are from R's `lm`, and the traces of its projections.
#[test]
fn an_unbalanced_gauge_with_an_empty_cell() {
    let values = [
        5.1, 5.3, 5.6, 5.9, 5.7, 4.8, 7.0, 7.2, 7.1, 7.9, 7.6, 6.1, 6.4, 3.2, 3.0, 3.9, 3.1, 2.8,
        3.3, 9.4, 9.1, 8.2, 8.5,
    ];
    let part = Factor::new("part", "11111122222223333334444".chars());
    let operator = Factor::new("operator", "AABBBCAAABBCCAABCCCAACC".chars());
    let study = Study::new(exact(&values), Design::Gauge { part, operator }).unwrap();
    let answer = study::analyse(&study, &Options::default()).unwrap();
    let sds: Vec<f64> = answer.variance_table[..4].iter().map(|source| source.sd).collect();
    assert_relative_eq!(
        sds[..],
        [2.2559054808, 0.5020757184, 0.2188411163, 0.1855921454][..],
        max_relative = 1e-7
    );
    assert_relative_eq!(answer.gauge.unwrap().classical.interaction_p, 0.029378, epsilon = 1e-6);
}

#[test]
fn a_sparse_gauge_whose_operators_differ_by_a_thousand_sds() {
    let values = [
        821.577, 579.330, 821.388, -685.577, 819.801, 822.177, -669.050, 577.359, 305.458, 577.391,
    ];
    let part = Factor::new("part", "0101312100".chars());
    let operator = Factor::new("operator", "0201001232".chars());
    let study = Study::new(exact(&values), Design::Gauge { part, operator }).unwrap();
    let answer = study::analyse(&study, &Options::default()).unwrap();
    // Two pairs of replicates give s = 0.990, and χ² on 2 degrees of freedom has the median 2 ln 2.
    // Uneven cells say a little of sigma too, so the match is rough.
    assert!(answer.converged());
    assert_relative_eq!(
        answer.analysis.sigma.median,
        0.990 / 2f64.ln().sqrt(),
        max_relative = 0.05
    );
}

#[test]
fn means_that_tie_have_an_answer() {
    let values: Vec<f64> = (0..75).map(|at| f64::from(at % 5)).collect();
    let answer = study::analyse(&three_sites(&values), &Options::default()).unwrap();
    assert!(
        answer.converged() && answer.components[..2].iter().all(|one| one.sd.median < 0.01),
        "{answer:?}"
    );
    // With no scatter between days, the total is the replicates' variance times 1 − 1/5.
    let total = answer.sites.unwrap().reproducibility.median;
    assert_relative_eq!(total, answer.analysis.sigma.median * 0.8f64.sqrt(), max_relative = 1e-2);
}

#[test]
fn a_design_that_cannot_separate_its_factors_says_which() {
    let by = |name, size: usize| factor(name, 12, move |at| at / size);
    let gauge = |part, operator| Design::Gauge { part, operator };
    let not_crossed = Error::NotCrossed { part: "part".into(), operator: "operator".into() };
    for (design, error) in [
        (Design::runs([by("day", 12), by("run", 2)]), Error::OneLevel("day".into())),
        (
            Design::runs([by("run", 2), by("day", 4)]),
            Error::Inseparable { outer: "run".into(), inner: "day".into() },
        ),
        (Design::runs([by("day", 4), by("run", 1)]), Error::NoReplicates("run".into())),
        (Design::runs([by("run", 1)]), Error::NoReplicates("run".into())),
        (gauge(by("part", 2), by("operator", 6)), not_crossed),
        (
            gauge(by("part", 2), factor("operator", 12, |at| at % 2)),
            Error::NoReplicates("part:operator".into()),
        ),
    ] {
        let study = Study::new(exact(&normals(1, 12, 0.0, 1.0)), design).unwrap();
        assert_eq!(study::analyse(&study, &Options::default()), Err(error));
    }
}

#[test]
fn a_day_that_holds_whole_runs_is_not_forgotten() {
    let (days, noise) = (normals(1, 6, 0.0, 5.0), normals(2, 48, 0.0, 1.0));
    let values: Vec<f64> = (0..48).map(|at| days[at / 8] + noise[at]).collect();
    let study = Study::new(exact(&values), Design::runs([factor("run", 48, |at| at / 2)])).unwrap();
    let study = study.with_other(factor("day", 48, |at| at / 8)).unwrap();
    let error = study::analyse(&study, &Options::default()).unwrap_err();
    assert!(matches!(&error, Error::Forgotten { name, depth: 0, .. } if name == "day"), "{error}");
    assert!(study::analyse(&study, &Options { pool: true, ..Options::default() }).is_ok());
}

#[test]
fn a_batch_keeps_its_other_groups_and_gives_each_its_claim() {
    let repeats =
        |id, readings: Vec<Reading>| Study::new(readings, Design::Repeats).unwrap().with_id(id);
    let values = exact(&normals(1, 30, 10.0, 1.0));
    let studies = [
        repeats("stuck", exact(&[4.0; 5])),
        repeats("wide", values.clone()),
        repeats("tight", values),
    ];
    let mut claims = Claims::default();
    claims.insert("tight", Name::Sigma, Limit::Sd(0.3));
    let model = precision::Options { limit: Some(Limit::Sd(3.0)), ..Default::default() };
    let batch = study::analyse_each(&studies, &Options { model, ..Options::default() }, &claims);
    let verdicts = batch
        .groups
        .iter()
        .map(|group| Some(group.answer.as_ref().ok()?.analysis.assessment?.verdict));
    assert_eq!(verdicts.collect::<Vec<_>>(), [None, Some(Verdict::Pass), Some(Verdict::Fail)]);
    assert!(batch.flags[0].message.starts_with("\"stuck\"") && !batch.is_complete());
    assert_relative_eq!(batch.ratios[0].sigma.median, 1.0, max_relative = 1e-6);
}

#[test]
fn a_study_of_the_planned_size_has_half_the_interval() {
    // Runs whose mean squares are exactly those of a between-run SD of 2 and a repeatability of 1.
    let analyse = |runs: usize| {
        let scale = (4.5 * 12.0 / (runs * (runs + 1)) as f64).sqrt();
        let value = |at: usize| scale * (at / 2) as f64 + (at % 2) as f64 * 2f64.sqrt();
        let values: Vec<f64> = (0..2 * runs).map(value).collect();
        let study =
            Study::new(exact(&values), Design::runs([factor("run", 2 * runs, |at| at / 2)]));
        study::analyse(&study.unwrap(), &Options::default()).unwrap()
    };
    let width = |answer: &study::Answer| {
        let total = answer.analysis.runs.as_ref().unwrap().within_lab;
        (total.upper / total.lower).ln()
    };
    let small = analyse(5);
    let [runs, replicates] = &small.plan.as_ref().unwrap().by[..] else { panic!("{small:?}") };
    assert_eq!(replicates.needed, None);
    assert_relative_eq!(
        width(&analyse(runs.needed.unwrap() as usize)) / width(&small),
        0.5,
        epsilon = 0.04
    );
}
