//! What each device's SD says of its sigma.

use super::{Device, Error};
pub(super) use crate::mixture::ChiSquare as Likelihood;

/// One for each device.
pub(super) fn of_fleet(devices: &[Device]) -> Result<Vec<Likelihood>, Error> {
    let sd =
        |device: &Device| [device.degrees_of_freedom as f64, device.sd, device.step.unwrap_or(0.0)];
    Likelihood::all(devices.iter().map(sd)).map_err(|error| match error {
        crate::mixture::Error::Identical => Error::Identical,
        _ => Error::NoRepeats,
    })
}
