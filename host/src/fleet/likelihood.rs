//! What each device's SD says of its sigma.

use super::{Device, Error};
pub(super) use crate::mixture::ChiSquare as Likelihood;

/// Below this many steps, an SD depends more on where the mean lies between steps than on sigma.
const LEAST_SD_IN_STEPS: f64 = 0.55;
/// More readings would sharpen a bound beyond what the chi-square is good for.
const MOST_DEGREES_OF_A_BOUND: f64 = 50.0;

/// One for each device. Identical readings with no step lie closer than any others in the fleet.
pub(super) fn of_fleet(devices: &[Device]) -> Result<Vec<Likelihood>, Error> {
    let repeats = || devices.iter().filter(|device| device.degrees_of_freedom > 0);
    repeats().next().ok_or(Error::NoRepeats)?;
    let least_squares = repeats()
        .filter(|device| device.sd > 0.0)
        .map(|device| device.degrees_of_freedom as f64 * device.sd * device.sd)
        .reduce(f64::min);
    let of_device = |device: &Device| {
        let (degrees, step) = (device.degrees_of_freedom as f64, device.step.unwrap_or(0.0));
        let sd = match device.sd.max(LEAST_SD_IN_STEPS * step) {
            _ if degrees == 0.0 => return Ok(Likelihood::FLAT),
            0.0 => (least_squares.ok_or(Error::Identical)? / degrees).sqrt(),
            sd => sd,
        };
        let is_bound = sd > device.sd;
        let degrees = if is_bound { degrees.min(MOST_DEGREES_OF_A_BOUND) } else { degrees };
        Ok(Likelihood { degrees, ln_sd: sd.ln(), blur: (step / sd).powi(2) / 12.0, is_bound })
    };
    devices.iter().map(of_device).collect()
}
