//! Error rates on simulated studies. `-- --ignored --nocapture table_of` prints the long forms.

use bayeslet::input::Reading;
use bayeslet::precision::study::{self, Design, Error, Factor, Options, Study};
use bayeslet::precision::{self, Limit, Name, Verdict};
use bayeslet::{FlagKind, Summary};
use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, StudentT};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use crate::exact;

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

fn covers(summary: &Summary, truth: f64) -> f64 {
    f64::from((summary.lower..=summary.upper).contains(&truth))
}

/// The percentage of `runs` trials in which each of some events happens.
fn rates<const N: usize>(runs: u64, mut trial: impl FnMut(&mut Rng) -> [f64; N]) -> [f64; N] {
    let rng = &mut Rng::seed_from_u64(runs);
    let sums = (0..runs).fold([0.0; N], |sums, _| {
        let events = trial(rng);
        std::array::from_fn(|at| sums[at] + events[at])
    });
    sums.map(|sum| 100.0 * sum / runs as f64)
}

/// For each factor, the least and the greatest count of its levels and its SD; then the replicates.
type Nest = &'static [(usize, usize, f64)];

/// Each reading's labels and value, under a repeatability of 1.
fn nested(nest: Nest, rng: &mut Rng) -> Vec<(Vec<usize>, f64)> {
    loop {
        let (mut units, mut divides) = (vec![(Vec::new(), 100.0)], true);
        for &(least, most, sd) in nest {
            let (outer, count) =
                (std::mem::take(&mut units), |rng: &mut Rng| rng.random_range(least..=most));
            for (labels, mean) in &outer {
                for level in 0..count(rng) {
                    units.push(([&labels[..], &[level]].concat(), mean + sd * normal(rng)));
                }
            }
            divides &= units.len() > outer.len();
        }
        if divides {
            return units;
        }
    }
}

fn column(units: &[(Vec<usize>, f64)], at: usize) -> Factor {
    Factor::new(format!("f{at}"), units.iter().map(|unit| unit.0[at]))
}

fn study(units: &[(Vec<usize>, f64)], design: Design) -> Study {
    Study::new(exact(&units.iter().map(|unit| unit.1).collect::<Vec<_>>()), design).unwrap()
}

/// Coverage of the repeatability, the within-laboratory SD and the reproducibility, then the passes
/// of each at its limit. The outermost factor is the site.
fn nested_rates(nest: Nest, runs: u64) -> [f64; 6] {
    let from =
        |first: usize| nest[first..].iter().map(|factor| factor.2 * factor.2).sum::<f64>().sqrt();
    let truths = [(Name::Sigma, 1.0), (Name::WithinLab, from(1)), (Name::Reproducibility, from(0))];
    let [limit, within_lab_limit, reproducibility_limit] =
        [0, 1, 2].map(|at| Some(Limit::Sd(truths[at].1)));
    let model =
        precision::Options { limit, within_lab_limit, reproducibility_limit, ..Default::default() };
    let options = Options { model, ..Options::default() };
    rates(runs, |rng| {
        let units = nested(nest, rng);
        let runs = (1..nest.len() - 1).map(|at| column(&units, at)).collect();
        let study = study(&units, Design::Nested { site: Some(column(&units, 0)), runs });
        let answer = study::analyse(&study, &options).unwrap();
        assert!(answer.converged(), "{answer:?}");
        std::array::from_fn(|at| {
            let (name, truth) = &truths[at % 3];
            let estimate = answer.analysis.estimate(name).unwrap();
            let passes = estimate.assessment.unwrap().verdict == Verdict::Pass;
            if at < 3 { covers(&estimate.summary, *truth) } else { f64::from(passes) }
        })
    })
}

const NESTS: [(&str, Nest); 9] = [
    ("3 x 5 x 5", &[(3, 3, 1.0), (5, 5, 0.5), (5, 5, 1.0)]),
    ("2 x 2 x 2, no effects", &[(2, 2, 0.0), (2, 2, 0.0), (2, 2, 1.0)]),
    ("3 x 1-4 x 1-5, no effects", &[(3, 3, 0.0), (1, 4, 0.0), (1, 5, 1.0)]),
    ("4 x 1-6 x 1-3 x 1-3", &[(4, 4, 2.0), (1, 6, 0.5), (1, 3, 0.3), (1, 3, 1.0)]),
    ("2 x 2 x 2 x 2, no effects", &[(2, 2, 0.0), (2, 2, 0.0), (2, 2, 0.0), (2, 2, 1.0)]),
    ("20 x 2 x 2", &[(20, 20, 0.5), (2, 2, 0.6), (2, 2, 1.0)]),
    ("3 x 5 x 5, no effects", &[(3, 3, 0.0), (5, 5, 0.0), (5, 5, 1.0)]),
    ("3 x 1-4 x 1-5, sites at 5", &[(3, 3, 5.0), (1, 4, 1.0), (1, 5, 1.0)]),
    ("5 x 1-3 x 1-20", &[(5, 5, 0.3), (1, 3, 0.3), (1, 20, 1.0)]),
];

/// Whether 93% cover and at most 6% pass, up to two standard errors of `runs` trials.
#[track_caller]
fn assert_honest(covered: &[f64], passed: &[f64], runs: u64) {
    let error = 200.0 * (0.05 * 0.95 / runs as f64).sqrt();
    assert!(covered.iter().all(|&rate| rate >= f64::min(93.0, 95.0 - error)), "{covered:?}");
    assert!(passed.iter().all(|&rate| rate <= f64::max(6.0, 5.0 + error)), "{passed:?}");
}

#[test]
fn nested_designs_cover_and_rarely_pass_at_the_limit() {
    let each = NESTS[..4].iter().map(|nest| nested_rates(nest.1, 100));
    let all = each.fold([0.0; 6], |all, rates| std::array::from_fn(|at| all[at] + rates[at] / 4.0));
    assert_honest(&all[..3], &all[3..], 400);
}

#[test]
#[ignore = "the long form, for docs/figures.md"]
fn table_of_nested_designs() {
    for (name, nest) in NESTS {
        let rates = nested_rates(nest, 1000);
        println!("{name}: {rates:.1?}");
        assert_honest(&rates[..3], &rates[3..], 1000);
    }
}

/// Coverage of the gauge's SD and its percent of study variation, in 10 x 3 x 3 with readings lost.
fn gauge_rates([part, operator, both]: [f64; 3], lost: f64, runs: u64) -> [f64; 2] {
    let gauge = (1.0 + operator * operator + both * both).sqrt();
    rates(runs, |rng| {
        let (parts, operators) =
            ([(); 10].map(|()| part * normal(rng)), [(); 3].map(|()| operator * normal(rng)));
        let cells = [(); 30].map(|()| both * normal(rng));
        let unit = |at: usize| {
            let value = parts[at / 9] + operators[at / 3 % 3] + cells[at / 3] + normal(rng);
            (!rng.random_bool(lost)).then(|| (vec![at / 9, at / 3 % 3], value))
        };
        let units: Vec<_> = (0..90).filter_map(unit).collect();
        let study =
            study(&units, Design::Gauge { part: column(&units, 0), operator: column(&units, 1) });
        let found = study::analyse(&study, &Options::default()).unwrap().gauge.unwrap();
        [covers(&found.sd, gauge), covers(&found.percent_study, 100.0 * gauge / gauge.hypot(part))]
    })
}

#[test]
fn a_gauge_with_lost_readings_covers() {
    assert_honest(&gauge_rates([5.0, 0.7, 0.4], 0.3, 100), &[], 100);
}

#[test]
#[ignore = "the long form, for docs/figures.md"]
fn table_of_gauges() {
    for (sds, lost) in [([5.0, 1.0, 0.5], 0.0), ([5.0, 0.0, 0.0], 0.0), ([50.0, 0.5, 0.5], 0.3)] {
        let rates = gauge_rates(sds, lost, 1000);
        println!("{sds:?}, {lost} lost: {rates:.1?}");
        assert_honest(&rates, &[], 1000);
    }
}

/// Specimens from level 1 to 100, in equal ratios.
fn specimens(
    count: usize,
    size: usize,
    sd: impl Fn(f64) -> f64,
    rng: &mut Rng,
) -> Vec<(Vec<usize>, f64)> {
    let level = |at: usize| 100f64.powf((at / size) as f64 / (count - 1) as f64);
    (0..count * size)
        .map(|at| (vec![at / size, at % size / 2], level(at) + sd(level(at)) * normal(rng)))
        .collect()
}

/// For SD² = 0.1² + (0.03 u)²: coverage of the level of a 5% CV and of the SD at the top, then the
/// passes of the greatest CV and of the greatest SD.
fn profile_rates(count: usize, size: usize, runs: u64) -> [f64; 4] {
    let sd = |level: f64| (0.03 * level).hypot(0.1);
    rates(runs, |rng| {
        let units = specimens(count, size, sd, rng);
        let study = study(&units, Design::Specimens(vec![column(&units, 0)]));
        let [by_cv, by_sd] =
            [(Limit::Cv(100.0 * sd(1.0)), Some(5.0)), (Limit::Sd(sd(100.0)), None)].map(
                |(limit, quantitation_cv)| {
                    let model = precision::Options { limit: Some(limit), ..Default::default() };
                    study::analyse(
                        &study,
                        &Options { model, quantitation_cv, ..Options::default() },
                    )
                    .unwrap()
                },
            );
        let passes = |answer: &study::Answer| {
            f64::from(answer.analysis.assessment.unwrap().verdict == Verdict::Pass)
        };
        let top = by_cv.profile.last().unwrap();
        let covered = by_cv.quantitation_limit.map_or(0.0, |limit| covers(&limit, 2.5));
        [covered, covers(&top.sigma, sd(top.level)), passes(&by_cv), passes(&by_sd)]
    })
}

#[test]
fn a_profile_covers_and_rarely_passes_at_the_limit() {
    let rates = profile_rates(6, 10, 60);
    assert_honest(&rates[..2], &rates[2..], 60);
}

/// How often specimens of one SD are said to depend on the level.
fn false_profiles(count: usize, size: usize, runs: u64) -> f64 {
    rates(runs, |rng| {
        let units = specimens(count, size, |_| 0.1, rng);
        let answer = study::analyse(
            &study(&units, Design::Specimens(vec![column(&units, 0)])),
            &Options::default(),
        );
        [f64::from(
            answer
                .unwrap()
                .analysis
                .flags
                .iter()
                .any(|flag| flag.kind == FlagKind::LevelDependence),
        )]
    })[0]
}

#[test]
fn a_constant_scatter_seldom_gets_a_profile() {
    assert!(false_profiles(20, 2, 500) < 4.0 && false_profiles(5, 10, 500) < 4.0);
}

#[test]
#[ignore = "the long form, for docs/figures.md"]
fn table_of_profiles() {
    for (count, size) in [(6, 10), (20, 2)] {
        let (rates, false_profiles) =
            (profile_rates(count, size, 1000), false_profiles(count, size, 2000));
        println!("{count} x {size}: {rates:.1?}, false profiles {false_profiles:.1}");
        assert_honest(&rates[..2], &rates[2..], 1000);
    }
}

/// How often a label with no effect is refused: among normal repeats, heavy-tailed ones, rounded
/// ones, runs, and specimens whose scatter follows their level.
fn false_refusals(runs: u64) -> [f64; 5] {
    // The labels are examined first, and the impossible level then spares the fit.
    let options = Options {
        model: precision::Options { level: 2.0, ..Default::default() },
        ..Options::default()
    };
    let refuses = |units: &[(Vec<usize>, f64)], design: Design, labels: [usize; 2]| {
        let study = labels
            .iter()
            .fold(study(units, design), |study, &at| study.with_other(column(units, at)).unwrap());
        f64::from(matches!(study::analyse(&study, &options), Err(Error::Forgotten { .. })))
    };
    let heavy = StudentT::new(3.0).unwrap();
    rates(runs, |rng| {
        let mut units = nested(&[(5, 5, 0.0), (5, 5, 1.0)], rng);
        let normal = refuses(&units, Design::Repeats, [0, 1]);
        units.iter_mut().for_each(|unit| unit.1 = (unit.1 / 2.0).round());
        let rounded = refuses(&units, Design::Repeats, [0, 1]);
        units.iter_mut().for_each(|unit| unit.1 = rng.sample(heavy));
        let heavy = refuses(&units, Design::Repeats, [0, 1]);
        let units = nested(&[(4, 4, 0.0), (3, 3, 1.0), (2, 2, 0.0), (2, 2, 1.0)], rng);
        let run = Factor::new("run", units.iter().map(|unit| 3 * unit.0[0] + unit.0[1]));
        let of_runs = refuses(&units, Design::runs([run]), [0, 2]);
        let units = specimens(6, 10, |level| 0.03 * level, rng);
        [
            normal,
            heavy,
            rounded,
            of_runs,
            refuses(&units, Design::Specimens(vec![column(&units, 0)]), [1, 1]),
        ]
    })
}

#[test]
fn clean_data_are_refused_at_most_once_in_a_thousand() {
    let rates = false_refusals(20_000);
    println!("{rates:.3?}");
    assert!(rates.iter().all(|&rate| rate <= 0.1), "{rates:?}");
}

#[test]
#[ignore = "the long form, for docs/figures.md"]
fn table_of_verifications() {
    for better in [1.0, 0.8] {
        let (limit, within_lab_limit) =
            (Some(Limit::Sd(1.0 / better)), Some(Limit::Sd(2f64.sqrt() / better)));
        let options = Options {
            model: precision::Options { limit, within_lab_limit, ..Default::default() },
            ..Options::default()
        };
        let rates = rates(2000, |rng| {
            let units = nested(&[(5, 5, 1.0), (5, 5, 1.0)], rng);
            let analysis =
                study::analyse(&study(&units, Design::runs([column(&units, 0)])), &options)
                    .unwrap()
                    .analysis;
            let runs = analysis.runs.unwrap();
            let passes =
                [analysis.assessment, runs.within_lab_assessment].map(|one| one.unwrap().verdict);
            let verified = [Name::Sigma, Name::WithinLab]
                .map(|name| runs.anova.unwrap().verifies(&name).unwrap());
            [passes == [Verdict::Pass; 2], verified[0], verified[1]].map(f64::from)
        });
        println!("at {better} of the claims, two passes and each verified: {rates:.1?}");
        assert_honest(&rates[1..], &[], 2000);
    }
}

/// With no run effect, a between-run variance that may not be negative could make the total too high.
#[test]
#[ignore = "the long form, for the docs"]
fn table_of_censored_runs() {
    for (runs, replicates, between) in [(2, 3, 0.0), (3, 3, 0.0), (5, 2, 0.0), (3, 3, 1.0)] {
        let total = f64::hypot(1.0, between);
        let covered = rates(300, |rng| {
            let means: Vec<f64> = (0..runs).map(|_| between * normal(rng)).collect();
            let reading = |at: usize| match means[at / replicates] + normal(rng) {
                value if value < -0.8 * total => Reading::Below(-0.8 * total),
                value => Reading::Value(value),
            };
            let readings: Vec<Reading> = (0..runs * replicates).map(reading).collect();
            let run = Factor::new("run", (0..readings.len()).map(|at| at / replicates));
            let study = Study::new(readings, Design::Nested { site: None, runs: vec![run] });
            let answer = study.and_then(|study| study::analyse(&study, &Options::default()));
            let covered = |name, truth| {
                let estimate =
                    |answer: &study::Answer| answer.analysis.estimate(&name).unwrap().summary;
                answer.as_ref().map_or(0.0, |answer| covers(&estimate(answer), truth))
            };
            [covered(Name::Sigma, 1.0), covered(Name::WithinLab, total), f64::from(answer.is_ok())]
        });
        let covered = [0, 1].map(|at| 100.0 * covered[at] / covered[2]);
        println!("{runs} x {replicates}, between {between}: {covered:.1?}");
        assert_honest(&covered, &[], 300);
    }
}
