//! The range of future readings, from draws of (mu, sigma).

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::Range;
use crate::Summary;

/// The share of future readings that a tolerance range holds.
pub(super) const SHARE: f64 = 0.95;
/// The probability that it holds them.
pub(super) const PROBABILITY: f64 = 0.95;

/// The range about mu's median that holds [`SHARE`] of the readings in [`PROBABILITY`] of the draws.
pub(super) fn range(draws: &[(f64, f64)], log: bool) -> Range {
    let centre = Summary::of_draws(draws.iter().map(|draw| draw.0).collect(), 0.5).median;
    let normal = Normal::standard();
    let one_sided = normal.inverse_cdf(SHARE);
    let half_width = |&(mu, sigma): &(f64, f64)| {
        // Newton's method on Φ(d + r) − Φ(d − r) = SHARE, for r − d.
        let distance = (mu - centre).abs() / sigma;
        let beyond = (0..4).fold(one_sided, |near, _| {
            let far = near + 2.0 * distance;
            near + (normal.sf(near) + normal.sf(far) - (1.0 - SHARE))
                / (normal.pdf(near) + normal.pdf(far))
        });
        sigma * (distance + beyond)
    };
    let half_width =
        Summary::of_draws(draws.iter().map(half_width).collect(), 2.0 * PROBABILITY - 1.0).upper;
    let reading = |value: f64| if log { value.exp().min(f64::MAX) } else { value };
    Range { lower: reading(centre - half_width), upper: reading(centre + half_width) }
}
