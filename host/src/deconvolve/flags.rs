//! What a user should know about a fit, in plain words.

use bayeslet_core::math::normal;

use super::fit::Estimate;
use super::posterior::Route;
use super::units::Apart;
use super::{Posterior, Prior, Units};
use crate::mixture::{Likelihoods, Link, Npmle};
use crate::{Flag, FlagKind};

/// Below this many units, no prior leaves the population's shape to the data.
const FEW_UNITS: usize = 20;

pub(super) fn of(Units { likelihoods, apart }: &Units, estimate: &Estimate) -> Vec<Flag> {
    let mut flags = match estimate {
        Estimate::Npmle(npmle, _) => {
            stopped_short(npmle).into_iter().chain(outside_bins(likelihoods)).collect()
        }
        Estimate::Posterior(posterior) => of_posterior(likelihoods, posterior),
        Estimate::Saved(_) => Vec::new(),
    };
    let is_saved = matches!(estimate, Estimate::Saved(_));
    flags.extend(apart.as_ref().and_then(|apart| far(apart, is_saved)));
    flags.extend(log_scale(likelihoods).filter(|_| !is_saved));
    flags
}

fn stopped_short(npmle: &Npmle) -> Option<Flag> {
    (!npmle.converged()).then(|| {
        let message = format!(
            "The solver stopped short of the best fit, with a KKT gap of {:.1e}. Treat the numbers \
             as rough. Fewer bins may help, or the host engine if this was the core.",
            npmle.kkt_gap
        );
        Flag::new(FlagKind::NotConverged, message)
    })
}

fn of_posterior(likelihoods: &Likelihoods, posterior: &Posterior) -> Vec<Flag> {
    let mut flags = match posterior.route {
        Route::Laplace(check) if !check.passed() => {
            let message = format!(
                "The Laplace approximation does not fit this posterior ({check}). Do not rely on \
                 these numbers: use the method auto or nuts."
            );
            vec![Flag::new(FlagKind::NotConverged, message)]
        }
        Route::Laplace(_) | Route::LaplacePassed(_) => Vec::new(),
        _ => posterior.diagnostics.flags(),
    };
    flags.extend(outside_bins(likelihoods));
    flags.extend(prior_dominates(likelihoods, posterior));
    flags
}

/// How many standard errors noise alone moves any of `units` estimates, in 1 data set of 100.
pub(super) fn reach_of_noise(units: usize) -> f64 {
    -normal::quantile(0.005 / units as f64)
}

fn outside_bins(likelihoods: &Likelihoods) -> Option<Flag> {
    let (family, bins) = likelihoods.origin()?;
    let margin = reach_of_noise(likelihoods.units());
    let is_outside = |&unit: &usize| {
        let (low, high) = family.window(unit, 0.5 * margin * margin);
        likelihoods.weight(unit) > 0.0 && (high < bins.low() || low > bins.high())
    };
    let count = (0..likelihoods.units()).filter(is_outside).count();
    (count > 0).then(|| {
        let message = format!(
            "{count} of {} estimates lie more than {margin:.1} standard errors outside the bins, \
             further than noise explains. Their results are pulled to the nearest edge. Widen the \
             bins, or let them be chosen from the data.",
            likelihoods.units()
        );
        Flag::new(FlagKind::OutsideBins, message)
    })
}

fn prior_dominates(likelihoods: &Likelihoods, posterior: &Posterior) -> Option<Flag> {
    let units = likelihoods.weights().map_or(likelihoods.units() as f64, |each| each.iter().sum());
    let message = match (posterior.prior, posterior.prior_information_ratio) {
        _ if likelihoods.columns() == 1 => return None,
        (Prior::Dirichlet(_), Some(ratio)) if ratio > 1.0 => format!(
            "On single bins the prior weighs {ratio:.1} times as much as the data. Ask for the mass \
             in wider ranges, which the data can resolve, or use fewer bins or the prior gp."
        ),
        _ if units < FEW_UNITS as f64 => format!(
            "With fewer than {FEW_UNITS} units, the shape of the population comes mostly from the \
             prior. Each unit's interval allows for that."
        ),
        _ => return None,
    };
    Some(Flag::new(FlagKind::PriorDominates, message))
}

fn far(Apart { far, names, .. }: &Apart, is_saved: bool) -> Option<Flag> {
    let names = names.join(", ") + if far.len() > names.len() { " and more" } else { "" };
    let message = match (far.len(), is_saved) {
        (0, _) => return None,
        (count, true) => format!(
            "Outside the saved population, further than noise explains, and so not shrunk: {names} \
             ({count} in all). If such values are real, fit the population again with them."
        ),
        (count, false) => format!(
            "Far from all other units, as a fill value or a slip would be, and so left out of the \
             population and not shrunk: {names} ({count} in all). To count such values in, give \
             bins that hold them."
        ),
    };
    Some(Flag::new(FlagKind::FarUnit, message))
}

/// Whether positive estimates have standard errors that grow with them, by their logarithms' line.
fn log_scale(likelihoods: &Likelihoods) -> Option<Flag> {
    likelihoods.origin().filter(|(family, _)| family.link() == Link::Linear)?;
    likelihoods.sketches().all(|unit| unit.centre > 0.0).then_some(())?;
    let sample = likelihoods.sketches().step_by(likelihoods.units().div_ceil(5_000));
    let points: Vec<[f64; 2]> = sample.map(|unit| [unit.centre.ln(), unit.scale.ln()]).collect();
    let count = points.len() as f64;
    let mean = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / count);
    let [xx, xy, yy] = [(0, 0), (0, 1), (1, 1)].map(|(j, k)| {
        points.iter().map(|point| (point[j] - mean[j]) * (point[k] - mean[k])).sum::<f64>()
    });
    let (slope, correlation) = (xy / xx, (xy / (xx * yy).sqrt()).min(0.999));
    // Fisher's z is 3.5 standard errors from none.
    (slope > 0.3 && correlation > 0.4 && correlation.atanh() * (count - 3.0).sqrt() > 3.5).then(|| {
        let message = "The standard errors rise with the estimates, where the model takes them to \
                       say nothing of the true values. If they are a share of the value, as with a \
                       constant CV, use --log. If the data are counts, use --count.";
        Flag::new(FlagKind::LogScale, message)
    })
}
