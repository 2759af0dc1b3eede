//! What a user should know about a fleet, in plain words.

use bayeslet_core::precision::Verdict;

use super::likelihood::Likelihood;
use super::{Capture, Device, Fleet};
use crate::{Flag, FlagKind};

/// With fewer devices than this, the population is known only roughly.
const FEW_DEVICES: usize = 30;
/// The most devices that a message names.
const MOST_NAMED: usize = 5;

pub(super) fn losses(capture: &Capture) -> Option<Flag> {
    let Capture { frames, damaged, lost, later_version, .. } = *capture;
    let mut message = format!(
        "Frames read: {frames}. Missing from the devices' sequences: {lost}. Stretches of noise or \
         damage: {damaged}. Each frame holds all its device's readings so far, so only the loss of \
         a device's last frames costs data."
    );
    if later_version > 0 {
        let frames = counted(later_version, "frame");
        message += &format!(" Not read: {frames} of a later format. Update bayeslet.");
    }
    (damaged + lost + later_version > 0).then(|| Flag::new(FlagKind::LostFrames, message))
}

pub(super) fn shared(capture: &Capture) -> Option<Flag> {
    let ids: Vec<String> = capture.shared.iter().map(u32::to_string).collect();
    let message = format!(
        "The frames of {} cannot come from one run of one device, so readings were lost or mixed. \
         Give each device an ID of its own, and a new series whenever it starts from empty.",
        named(ids.iter())?
    );
    Some(Flag::new(FlagKind::SharedId, message))
}

/// The devices whose last frame carried a failed verdict.
pub(super) fn faults(capture: &Capture) -> Option<Flag> {
    let failed =
        capture.devices.iter().filter(|source| source.health.verdict == Some(Verdict::Fail));
    let ids: Vec<String> = failed.map(|source| source.id.to_string()).collect();
    let message = format!(
        "The last frame carries a failed verdict or an alarm on {}. That stands, whatever the SD: a stuck \
         input looks very precise.",
        named(ids.iter())?
    );
    Some(Flag::new(FlagKind::DeviceFault, message))
}

pub(super) fn censored(devices: &[Device]) -> Option<Flag> {
    let devices = named(devices.iter().map(|device| &device.id))?;
    let message = format!(
        "Left out for censored readings, which no SD sums up: {devices}. Analyse each with \
         `bayeslet precision`, under the fleet's prior."
    );
    Some(Flag::new(FlagKind::LeftOut, message))
}

/// The devices whose readings only bound sigma.
pub(super) fn bounded(devices: &[Device], likelihoods: &[Likelihood]) -> Vec<Flag> {
    let flag = |has_step: bool, what: &str, advice: &str| {
        let ids = devices
            .iter()
            .zip(likelihoods)
            .filter(|(device, likelihood)| likelihood.is_bound && device.step.is_some() == has_step)
            .map(|(device, _)| &device.id);
        let message = format!("{what} on {}. {advice}", named(ids)?);
        Some(Flag::new(FlagKind::CoarseResolution, message))
    };
    let identical = flag(
        false,
        "The readings are identical",
        "That is taken to mean less scatter than any other device shows, not a sigma of zero. If \
         the display rounds, give its step. If not, look for a stuck sensor.",
    );
    let coarse = flag(
        true,
        "The display's step hides the scatter",
        "Such readings only bound sigma from above, so trust the upper ends of the intervals \
         more than the lower. Record more digits if you can.",
    );
    identical.into_iter().chain(coarse).collect()
}

pub(super) fn small_fleet(with_repeats: usize) -> Option<Flag> {
    let devices = counted(with_repeats as u64, "device");
    let message = match with_repeats {
        0..Fleet::FEWEST_FOR_PRIOR => format!(
            "The fleet is too small to learn from: {devices} with two readings or more. Each \
             sigma rests mostly on the device's own readings, the population is a guess, and a \
             prior takes {} devices.",
            Fleet::FEWEST_FOR_PRIOR
        ),
        Fleet::FEWEST_FOR_PRIOR..FEW_DEVICES => format!(
            "The fleet is small: {devices} with two readings or more. The population is known \
             only roughly, and the intervals and the prior are wider for it. Learn again from \
             {FEW_DEVICES} devices or more."
        ),
        _ => return None,
    };
    Some(Flag::new(FlagKind::SmallFleet, message))
}

pub(super) fn over_limit(ids: &[String], limit: f64) -> Option<Flag> {
    let message = format!(
        "Sigma is probably over the limit of {limit} on {}. Take more readings there, or service them.",
        named(ids.iter())?
    );
    Some(Flag::new(FlagKind::OverLimit, message))
}

/// Such as "7 devices (A, B, C, D, E, ...)"; nothing if there are none.
fn named<'a>(mut ids: impl Iterator<Item = &'a String>) -> Option<String> {
    let first: Vec<&str> = ids.by_ref().take(MOST_NAMED).map(String::as_str).collect();
    let others = ids.count();
    let (all, more) = ((first.len() + others) as u64, if others > 0 { ", ..." } else { "" });
    (all > 0).then(|| format!("{} ({}{more})", counted(all, "device"), first.join(", ")))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
