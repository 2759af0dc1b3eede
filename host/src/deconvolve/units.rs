//! Each unit's result under a posterior, at little more than the cost of one population.
//!
//! A unit's bin probabilities are E[Lᵢₖ xₖ / (L x)ᵢ]. Where the denominator hardly varies over
//! the draws, the mean weights give the same. Those relative variances sum to the fit's effective
//! number of parameters, so however many units there are, few need every draw.

use super::{Posterior, exact};
use crate::mixture::{Error, Likelihoods, UnitSummary};

/// The SD of ln (L x)ᵢ above which a unit gets every draw. Below it, the mean weights misplace
/// the unit's mean by at most that share of its SD, and in practice by much less.
const SENSITIVE: f64 = 0.03;

pub(super) fn summaries(
    likelihoods: &Likelihoods,
    posterior: &Posterior,
    populations: &[f64],
    level: f64,
) -> Result<Vec<UnitSummary>, Error> {
    let data = likelihoods.measurements().ok_or(Error::NeedsMeasurements)?;
    let mut summaries = likelihoods.unit_summaries(&posterior.mean, level)?;

    let probes = posterior.draws.thinned(exact::PROBES);
    let sensitive = exact::map_blocks(likelihoods, &probes, |first, ln_fits| {
        let varies = |&row: &usize| {
            let (ln_fits, count) = (ln_fits.row(row), ln_fits.ncols() as f64);
            let mean = ln_fits.iter().sum::<f64>() / count;
            ln_fits.iter().map(|ln| (ln - mean).powi(2)).sum::<f64>()
                > (count - 1.0) * SENSITIVE.powi(2)
        };
        (0..ln_fits.nrows()).filter(varies).map(|row| first + row).collect::<Vec<_>>()
    })
    .concat();
    if !sensitive.is_empty() {
        let pick = |values: &[f64]| sensitive.iter().map(|&unit| values[unit]).collect();
        let few = Likelihoods::gaussian(
            pick(&data.estimates),
            pick(&data.standard_errors),
            data.bins.clone(),
        )?;
        for (&unit, summary) in sensitive.iter().zip(few.unit_summaries(populations, level)?) {
            summaries[unit] = summary;
        }
    }
    Ok(summaries)
}
