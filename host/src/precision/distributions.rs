//! The chi-square and F distributions, at any degrees of freedom.

use bayeslet_core::math::normal;
use statrs::function::{beta::beta_reg, gamma::gamma_ur};

/// P(χ² > x).
pub(crate) fn chi_square_above(x: f64, df: f64) -> f64 {
    if x > 0.0 { gamma_ur(0.5 * df, 0.5 * x.min(f64::MAX)) } else { 1.0 }
}

/// The `p` quantile of χ² / df.
pub(crate) fn mean_square_quantile(p: f64, df: f64) -> f64 {
    ratio_where(|ratio| chi_square_above(ratio * df, df) < 1.0 - p)
}

/// P(F > ratio), with `upper` degrees of freedom above the line and `lower` below it.
pub(crate) fn f_above(ratio: f64, upper: f64, lower: f64) -> f64 {
    if ratio.is_nan() || ratio <= 0.0 {
        1.0
    } else if ratio.is_infinite() {
        0.0
    } else if upper.min(lower) > 1000.0 {
        // Paulson's approximation, where the beta function's continued fraction would stop short.
        let (a, b, root) = (2.0 / (9.0 * upper), 2.0 / (9.0 * lower), ratio.cbrt());
        normal::cdf(((1.0 - a) - (1.0 - b) * root) / (a + b * root * root).sqrt())
    } else {
        beta_reg(0.5 * lower, 0.5 * upper, lower / (lower + upper * ratio))
    }
}

/// The least number from 1e-20 to 1e20 that passes a test which all greater ones pass too.
pub(crate) fn ratio_where(passes: impl Fn(f64) -> bool) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low * high).sqrt();
        if passes(middle) { (low, middle) } else { (middle, high) }
    };
    (0..52).fold((1e-20, 1e20), halve).1
}
