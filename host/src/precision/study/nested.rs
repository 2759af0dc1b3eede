//! Nested designs: sites, days, runs and whatever lies within them.

use super::answer::variance_table;
use super::design::{MOST_FACTORS, tiers};
use super::{Answer, Error, Limits, Options, Sites, Study, effects, levels, plan};
use crate::input::{Groups, Reading};
use crate::precision::{self, Analysis, Anova, Name, Sample, Squares, Structure};
use crate::{Flag, FlagKind};

/// The difference of two results stays within this many SDs 95% of the time: about 1.96 √2.
const TWO_RESULTS: f64 = 2.8;

pub(super) fn analyse(study: &Study, has_site: bool, options: &Options) -> Result<Answer, Error> {
    let (model, factors) = (&options.model, study.design.factors());
    if factors.len() > MOST_FACTORS {
        return Err(Error::TooLarge);
    }
    let tiers = tiers(&study.design);
    let effects: Vec<_> = factors.iter().map(|factor| factor.name()).zip(&tiers).collect();
    let (first_run, end) = (usize::from(has_site), effects.len() + 1);
    let within_lab = (effects.len() > first_run).then_some((Name::WithinLab, first_run..end));
    let across = has_site.then_some((Name::Reproducibility, 0..end));
    let sums: Vec<_> = within_lab.into_iter().chain(across).collect();

    let (analysis, structure) = if let [(factor, _)] = effects[..] {
        (one_way(study, factor, &sums[0].0, model)?, study.structure(&effects, model.log))
    } else {
        separates(&effects, study.readings.values.len())?;
        let structure = effects::structure(study, &effects, model)?;
        let squares = Squares::of(&structure);
        let posterior = effects::Posterior::new(&structure, &squares, &sums, model)?;
        (posterior.analysis(study, model)?, Some(structure))
    };
    let mut answer = Answer::new(analysis);
    answer.sites = answer.analysis.estimate(&Name::Reproducibility).map(|across| Sites {
        reproducibility: across.summary,
        reproducibility_cv: across.cv,
        reproducibility_assessment: across.assessment,
        limits: None,
    });
    let Some(structure) = structure else { return Ok(answer) };

    let (squares, names) = (Squares::of(&structure), effects.iter().map(|effect| effect.0));
    let named = sums.iter().map(|(name, summed)| (name.to_string(), summed.clone()));
    answer.variance_table = variance_table(&squares, names, named, model.level);
    answer.mean = Some(squares.mean);
    if let Some(runs) = &mut answer.analysis.runs {
        runs.anova = Some(Anova::new(&squares, first_run, options.samples.unwrap_or(1), model));
    }
    if let Some(sites) = &mut answer.sites {
        let limit = |row: usize| TWO_RESULTS * answer.variance_table[row].sd;
        let (repeatability, reproducibility) = (limit(end - 1), limit(end - 1 + sums.len()));
        sites.limits = Some(Limits { repeatability, reproducibility });
    }
    answer.levels = levels::compare(&structure, &tiers[0].names, has_site);
    answer.analysis.flags.extend(levels::flags(&answer.levels, effects[0].0));
    if !has_site && effects.len() > 1 {
        answer.analysis.flags.extend(drift(&structure));
    }
    answer.plan = plan::plan(&structure, &squares, &sums, &answer.analysis, model);
    Ok(answer)
}

/// The answer of the core or of NUTS for runs, under the names of this study.
fn one_way(
    study: &Study,
    factor: &str,
    total: &Name,
    model: &precision::Options,
) -> Result<Analysis, Error> {
    let within_lab_limit = model.limit_on(total);
    let of_runs =
        precision::Options { within_lab_limit, reproducibility_limit: None, ..model.clone() };
    let mut analysis =
        precision::analyse(&study.sample(), &of_runs).map_err(|error| match error {
            precision::Error::NoRepeats => Error::NoReplicates(factor.into()),
            other => other.into(),
        })?;
    for estimate in &mut analysis.estimates {
        match &mut estimate.name {
            Name::Between(name) => *name = factor.into(),
            name @ Name::WithinLab => *name = total.clone(),
            _ => {}
        }
    }
    if *total != Name::WithinLab {
        // Sites have no order, so their means can show no drift.
        analysis.flags.retain(|flag| flag.kind != FlagKind::Drift);
        analysis.runs = None;
    }
    Ok(analysis)
}

/// The flag for a trend in the outermost factor's means, which are taken as repeat readings.
fn drift(structure: &Structure) -> Option<Flag> {
    let outermost = &structure.effects[0];
    let means: Vec<_> =
        structure.levels(outermost).iter().map(|level| Reading::Value(level.mean)).collect();
    let flags =
        precision::analyse(&Sample::repeats(&means), &precision::Options::default()).ok()?.flags;
    let message = format!(
        "The means by {} follow a trend or each depends on the one before, so later ones may differ \
         more than the within-laboratory SD says. Look for ageing material or calibration.",
        outermost.name
    );
    flags
        .iter()
        .any(|flag| flag.kind == FlagKind::Drift)
        .then(|| Flag::new(FlagKind::Drift, message))
}

/// Checks that each factor divides the levels of the one before, and that readings divide the last.
fn separates(effects: &[(&str, &Groups)], readings: usize) -> Result<(), Error> {
    let (mut outer, mut levels) = (None::<&str>, 1);
    for &(name, own) in effects {
        if own.names.len() == levels {
            let inner = name.to_owned();
            return Err(match outer {
                Some(outer) => Error::Inseparable { outer: outer.into(), inner },
                None => Error::OneLevel(inner),
            });
        }
        (outer, levels) = (Some(name), own.names.len());
    }
    if readings > levels {
        Ok(())
    } else {
        Err(Error::NoReplicates(outer.unwrap_or_default().into()))
    }
}
