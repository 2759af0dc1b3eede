//! A device's likelihood for t = ln sigma.
//!
//! With ν degrees of freedom, ν sd² / (sigma² + step² / 12) is chi-square.

use statrs::function::gamma::gamma_lr;

use super::{Device, Error};

/// Below this many steps, an SD depends more on where the mean lies between steps than on sigma.
const LEAST_SD_IN_STEPS: f64 = 0.55;
/// More readings would sharpen a bound beyond what the chi-square is good for.
const MOST_DEGREES_OF_A_BOUND: f64 = 50.0;

/// What an SD says of sigma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Likelihood {
    /// Zero if it says nothing.
    pub degrees: f64,
    pub ln_sd: f64,
    /// The variance that rounding adds, as a share of sd².
    pub blur: f64,
    /// Whether the SD is known only to be at most this.
    pub is_bound: bool,
}

impl Likelihood {
    pub const FLAT: Self = Self { degrees: 0.0, ln_sd: 0.0, blur: 0.0, is_bound: false };

    /// One for each device. Identical readings with no step lie closer than any others in the fleet.
    pub fn of_fleet(devices: &[Device]) -> Result<Vec<Self>, Error> {
        let repeats = || devices.iter().filter(|device| device.degrees_of_freedom > 0);
        repeats().next().ok_or(Error::NoRepeats)?;
        let least_squares = repeats()
            .filter(|device| device.sd > 0.0)
            .map(|device| device.degrees_of_freedom as f64 * device.sd * device.sd)
            .reduce(f64::min);
        let of_device = |device: &Device| {
            let (degrees, step) = (device.degrees_of_freedom as f64, device.step.unwrap_or(0.0));
            let sd = match device.sd.max(LEAST_SD_IN_STEPS * step) {
                _ if degrees == 0.0 => return Ok(Self::FLAT),
                0.0 => (least_squares.ok_or(Error::Identical)? / degrees).sqrt(),
                sd => sd,
            };
            let is_bound = sd > device.sd;
            let degrees = if is_bound { degrees.min(MOST_DEGREES_OF_A_BOUND) } else { degrees };
            Ok(Self { degrees, ln_sd: sd.ln(), blur: (step / sd).powi(2) / 12.0, is_bound })
        };
        devices.iter().map(of_device).collect()
    }

    pub fn is_flat(&self) -> bool {
        self.degrees == 0.0
    }

    /// The log likelihood, at most 0, where sigma is `ratio` times the SD and `ln_ratio` its logarithm.
    pub fn ln_at(&self, ratio: f64, ln_ratio: f64) -> f64 {
        let variance = ratio * ratio + self.blur;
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
