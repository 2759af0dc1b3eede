//! An SD's likelihood for t = ln sigma.
//!
//! With ν degrees of freedom, ν sd² / (sigma² + step² / 12) is chi-square.

use statrs::function::gamma::gamma_lr;

use super::{Family, Sketch};
use crate::mixture::Error;

/// Below this many steps, an SD depends more on where the mean lies between steps than on sigma.
const LEAST_SD_IN_STEPS: f64 = 0.55;
/// More readings would sharpen a bound beyond what the chi-square is good for.
const MOST_DEGREES_OF_A_BOUND: f64 = 50.0;

/// What an SD says of sigma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ChiSquare {
    /// Zero if it says nothing.
    pub degrees: f64,
    pub ln_sd: f64,
    /// The variance that rounding adds, as a share of sd².
    pub blur: f64,
    /// Whether the SD is known only to be at most this.
    pub is_bound: bool,
}

impl ChiSquare {
    pub const FLAT: Self = Self { degrees: 0.0, ln_sd: 0.0, blur: 0.0, is_bound: false };

    /// One for each SD, given as its degrees of freedom, its value and its display step or 0.
    /// Identical readings with no step lie closer than any others.
    pub fn all(sds: impl Iterator<Item = [f64; 3]> + Clone) -> Result<Vec<Self>, Error> {
        let mut repeats = sds.clone().filter(|&[degrees, ..]| degrees > 0.0).peekable();
        repeats.peek().ok_or(Error::NoRepeats)?;
        let squares = repeats.map(|[degrees, sd, _]| degrees * sd * sd);
        let least_squares = squares.filter(|&squares| squares > 0.0).reduce(f64::min);
        let one = |[degrees, shown, step]: [f64; 3]| {
            let sd = match shown.max(LEAST_SD_IN_STEPS * step) {
                _ if degrees == 0.0 => return Ok(Self::FLAT),
                0.0 => (least_squares.ok_or(Error::Identical)? / degrees).sqrt(),
                sd => sd,
            };
            let is_bound = sd > shown;
            let degrees = if is_bound { degrees.min(MOST_DEGREES_OF_A_BOUND) } else { degrees };
            Ok(Self { degrees, ln_sd: sd.ln(), blur: (step / sd).powi(2) / 12.0, is_bound })
        };
        sds.map(one).collect()
    }

    pub fn is_flat(&self) -> bool {
        self.degrees == 0.0
    }

    /// The log likelihood, at most 0.
    fn ln_at(&self, t: f64) -> f64 {
        let ln_ratio = t - self.ln_sd;
        let variance = (2.0 * ln_ratio).exp() + self.blur;
        if self.is_bound {
            return gamma_lr(0.5 * self.degrees, 0.5 * self.degrees / variance).ln();
        }
        let ln_variance = if self.blur > 0.0 { variance.ln() } else { 2.0 * ln_ratio };
        -0.5 * self.degrees * (1.0 / variance - 1.0 + ln_variance)
    }

    /// The t that the data point to.
    pub fn typical(&self) -> f64 {
        // A chi-square's median is about ν (1 − 2 / 9ν)³. A bound points to half itself.
        let ln_variance =
            if self.is_bound { -1.0 } else { -3.0 * (-2.0 / (9.0 * self.degrees)).ln_1p() };
        self.ln_sd + 0.5 * (ln_variance.exp() - self.blur).ln()
    }

    /// The scale, in t, on which the log likelihood bends.
    pub fn standard_error(&self) -> f64 {
        (0.5 / self.degrees).sqrt()
    }

    /// The t beyond which the log likelihood is below −`fall`. An end may be infinite.
    pub fn window(&self, fall: f64) -> (f64, f64) {
        if self.is_flat() {
            return (f64::NEG_INFINITY, f64::INFINITY);
        }
        // Bounds on the roots of e⁻ᵛ − 1 + v = depth, for v = ln variance.
        let depth = 2.0 * fall / self.degrees;
        let near = (2.0 * depth).sqrt();
        let (low, high) = (-(depth + near).ln_1p(), depth + near.min(1.0));
        let t = |v: f64| self.ln_sd + 0.5 * (v.exp() - self.blur).max(0.0).ln();
        (if self.is_bound { f64::NEG_INFINITY } else { t(low) }, t(high))
    }
}

/// The SDs of several units.
#[derive(Debug)]
pub(crate) struct ChiSquares(pub Vec<ChiSquare>);

impl Family for ChiSquares {
    fn describe(&self) -> String {
        "each variance is chi-square around its unit's true one".into()
    }

    fn units(&self) -> usize {
        self.0.len()
    }

    fn ln_at(&self, unit: usize, t: f64) -> f64 {
        self.0[unit].ln_at(t)
    }

    fn sketch(&self, unit: usize) -> Sketch {
        let one = &self.0[unit];
        Sketch {
            centre: if one.is_flat() { 0.0 } else { one.typical() },
            scale: one.standard_error(),
        }
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        self.0[unit].window(fall)
    }
}
