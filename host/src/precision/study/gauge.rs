//! Gauge repeatability and reproducibility: parts crossed with operators.

use serde::Serialize;

use super::answer::variance_table;
use super::{Answer, Error, Options, Study, effects};
use crate::precision::distributions::f_above;
use crate::precision::{self, Limit, Name, Prior, Squares};
use crate::{FlagKind, Summary};

/// The most operators. The work grows with the cube of their number.
pub(super) const MOST_OPERATORS: usize = 50;
/// The study variation spans this many SDs.
const SPAN: f64 = 6.0;
/// The classical figures pool an interaction whose p-value is above this.
const POOLED_ABOVE: f64 = 0.05;

/// What the measurement system adds to the scatter of the parts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gauge {
    /// The SD of the repeatability, the operators and the interaction together.
    pub sd: Summary,
    /// That in percent of the total SD, which includes the parts.
    pub percent_study: Summary,
    /// Six times it in percent of the tolerance, if one was given.
    pub percent_tolerance: Option<Summary>,
    /// 1.41 times the parts' SD over it: how many classes of parts the gauge can tell apart.
    pub distinct_categories: Summary,
    /// The probabilities that the percent of tolerance, or without one of the study variation, is
    /// within 10 and within 30.
    pub p_within_10_and_30: [f64; 2],
    /// The figures by the analysis of variance.
    pub classical: ClassicalGauge,
}

/// A gauge's figures by the analysis of variance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassicalGauge {
    /// The gauge's SD.
    pub sd: f64,
    /// The SD of the operators and the interaction together.
    pub reproducibility: f64,
    /// The gauge's SD in percent of the total SD.
    pub percent_study: f64,
    /// Six times it in percent of the tolerance, if one was given.
    pub percent_tolerance: Option<f64>,
    /// The number of distinct categories, rounded down and at least 1.
    pub distinct_categories: u64,
    /// The p-value of the interaction.
    pub interaction_p: f64,
    /// Whether that is above 0.05, so that the interaction was pooled with the repeatability.
    pub interaction_pooled: bool,
}

pub(super) fn analyse(study: &Study, options: &Options) -> Result<Answer, Error> {
    let (model, factors) = (&options.model, study.design.factors());
    let ([part, operator], Some(cells)) = (&factors[..], &study.readings.groups) else {
        return Err(Error::Options("a gauge study needs parts and operators"));
    };
    let both = format!("{}:{}", part.name(), operator.name());
    let operators = operator.levels().names.len();
    if let Some(alone) = factors.iter().find(|factor| factor.levels().names.len() < 2) {
        return Err(Error::OneLevel(alone.name().into()));
    } else if operators > MOST_OPERATORS {
        return Err(Error::TooLarge);
    } else if cells.names.len() == cells.of_row.len() {
        return Err(Error::NoReplicates(both));
    } else if !model.log && matches!(model.limit, Some(Limit::Cv(_))) {
        return Err(Error::Options(
            "parts share a CV only on the log scale: use it, or limit the SD",
        ));
    }
    let effects =
        [(part.name(), part.levels()), (operator.name(), operator.levels()), (&both, cells)];
    let structure = effects::structure(study, &effects, model)?;
    let squares = Squares::of(&structure);
    if squares.rows[1].df < (operators - 1) as f64 || squares.rows[2].df < 1.0 {
        return Err(Error::NotCrossed {
            part: part.name().into(),
            operator: operator.name().into(),
        });
    }

    let totals = [(Name::Gauge, 1..4)];
    let posterior = effects::Posterior::new(&structure, &squares, &totals, model)?;
    let mut answer = Answer::new(posterior.analysis(study, model)?);
    let gauge = posterior.column_of(0);
    let percent_study = posterior.draws.map(|draw| percent_study(draw[gauge], draw[0].max(0.0)));
    let categories = posterior.draws.map(|draw| categories(draw[gauge], draw[0].max(0.0)));
    let percent_tolerance = |sd: f64| Some(100.0 * SPAN * sd / options.tolerance?);
    let within = |bound: f64| {
        let judged = posterior.draws.iter().zip(percent_study.values());
        let judged =
            judged.map(|(draw, &of_study)| percent_tolerance(draw[gauge]).unwrap_or(of_study));
        judged.filter(|&percent| percent <= bound).count() as f64
            / percent_study.values().len() as f64
    };
    let mut p_within_10_and_30 = [10.0, 30.0].map(within);
    if answer.analysis.flags.iter().any(|flag| flag.kind == FlagKind::PriorConflict) {
        // A gauge is not accepted on a prior that the readings contradict.
        let model =
            precision::Options { sigma_prior: Prior::Reference, plots: false, ..model.clone() };
        let other = analyse(study, &Options { model, ..*options })?.gauge;
        let other = other.map_or([0.0; 2], |gauge| gauge.p_within_10_and_30);
        p_within_10_and_30 = [0, 1].map(|at| p_within_10_and_30[at].min(other[at]));
    }
    let sd = answer.analysis.estimates.iter().find(|one| one.name == Name::Gauge);
    let sd = sd.map_or(answer.analysis.sigma, |estimate| estimate.summary);

    let [.., interaction, within_cells] = &squares.rows[..] else { return Ok(answer) };
    let ratio = interaction.mean_square() / within_cells.mean_square();
    let interaction_p = f_above(ratio, interaction.df, within_cells.df);
    let interaction_pooled = interaction_p > POOLED_ABOVE;
    let table = if interaction_pooled { squares.pooled() } else { squares.clone() };
    let (variances, end) = (table.variances(), table.rows.len());
    let root = |variances: &[f64]| variances.iter().sum::<f64>().sqrt();
    let (of_parts, of_gauge) = (root(&variances[..1]), root(&variances[1..]));
    let names = effects[..end - 1].iter().map(|effect| effect.0);
    let sums = [(Name::Gauge.to_string(), 1..end), ("total".into(), 0..end)];
    answer.variance_table = variance_table(&table, names, sums, model.level);
    answer.gauge = Some(Gauge {
        sd,
        percent_study: percent_study.summary(model.level),
        percent_tolerance: percent_tolerance(1.0).map(|per_sd| sd.map(|sd| per_sd * sd)),
        distinct_categories: Summary { mean: None, ..categories.summary(model.level) },
        p_within_10_and_30,
        classical: ClassicalGauge {
            sd: of_gauge,
            reproducibility: root(&variances[1..end - 1]),
            percent_study: self::percent_study(of_gauge, of_parts),
            percent_tolerance: percent_tolerance(of_gauge),
            distinct_categories: (self::categories(of_gauge, of_parts) as u64).max(1),
            interaction_p,
            interaction_pooled,
        },
    });
    Ok(answer)
}

fn percent_study(gauge: f64, parts: f64) -> f64 {
    100.0 * gauge / gauge.hypot(parts).max(f64::MIN_POSITIVE)
}

fn categories(gauge: f64, parts: f64) -> f64 {
    1.41 * parts / gauge.max(1e-100)
}
