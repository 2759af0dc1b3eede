//! What a user should know about a fit, in plain words.

use bayeslet_core::math::normal;

use super::posterior::Route;
use super::{Posterior, Prior};
use crate::mixture::{Likelihoods, Npmle};
use crate::{Flag, FlagKind};

/// Below this many units, no prior leaves the population's shape to the data.
const FEW_UNITS: usize = 20;

pub(super) fn of_npmle(likelihoods: &Likelihoods, npmle: &Npmle) -> Vec<Flag> {
    let stopped_short = (!npmle.converged()).then(|| {
        let message = format!(
            "The solver stopped short of the best fit, with a KKT gap of {:.1e}. Treat the numbers \
             as rough. Fewer bins may help, or the host engine if this was the core.",
            npmle.kkt_gap
        );
        Flag::new(FlagKind::NotConverged, message)
    });
    stopped_short.into_iter().chain(outside_bins(likelihoods)).collect()
}

pub(super) fn of_posterior(likelihoods: &Likelihoods, posterior: &Posterior) -> Vec<Flag> {
    let mut flags = match posterior.route {
        Route::Laplace(check) if !check.passed() => {
            let message = format!(
                "The Laplace approximation does not fit this posterior ({check}). Do not rely on \
                 these numbers: use the method auto or nuts."
            );
            vec![Flag::new(FlagKind::NotConverged, message)]
        }
        Route::Laplace(_) | Route::LaplacePassed(_) => Vec::new(),
        Route::Nuts | Route::LaplaceFailed(_) => posterior.diagnostics.flags(),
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
    let data = likelihoods.measurements()?;
    let margin = reach_of_noise(likelihoods.units());
    let count = data.units_outside(margin);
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
