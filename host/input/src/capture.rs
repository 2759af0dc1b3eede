//! The frames in the bytes of a serial line.

use std::collections::BTreeMap;

use bayeslet_core::precision::Scale;
use bayeslet_core::wire::{self, Receiver, Telemetry};

/// Room for the longer frames of a later version, so that they are not taken for noise.
const LONGEST_RECORD: usize = 1024;

/// What a capture holds, and what it lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capture {
    /// The devices, in order of their IDs.
    pub devices: Vec<Source>,
    /// The frames that were read.
    pub frames: u64,
    /// Those of them that add nothing to a fuller one of their series.
    pub repeated: u64,
    /// The stretches between zero bytes that are no frame: damaged frames, noise or text.
    pub damaged: u64,
    /// The frames that are missing between those that were read. Others may be, at the ends.
    pub lost: u64,
    /// The frames of a later version of the format.
    pub later_version: u64,
}

/// What one device sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The device's ID.
    pub id: u32,
    /// Of each series, the frame with the most readings; the last, if several have as many.
    pub series: Vec<Telemetry>,
    /// How many of its frames are missing.
    pub lost: u64,
}

impl Capture {
    /// Reads every whole frame, whatever lies between them.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut capture = Self::default();
        let mut all_series = BTreeMap::new();
        for frame in frames(bytes) {
            match frame {
                Ok(frame) => {
                    let key = (frame.sender.device, frame.sender.series);
                    let (fullest, numbers) = all_series.entry(key).or_insert((frame, Vec::new()));
                    numbers.push(frame.sender.sequence);
                    // After a reset a device may go back to an older state, so the last is not the best.
                    if frame.digest.count >= fullest.digest.count {
                        *fullest = frame;
                    }
                    capture.frames += 1;
                }
                Err(wire::Error::LaterVersion) => capture.later_version += 1,
                // A shared line also carries priors.
                Err(wire::Error::WrongKind) => {}
                Err(_) => capture.damaged += 1,
            }
        }
        capture.repeated = capture.frames - all_series.len() as u64;
        for ((id, _), (fullest, numbers)) in all_series {
            let lost = missing(numbers);
            capture.lost += lost;
            match capture.devices.last_mut().filter(|source| source.id == id) {
                Some(source) => {
                    source.series.push(fullest);
                    source.lost += lost;
                }
                None => capture.devices.push(Source { id, series: vec![fullest], lost }),
            }
        }
        capture
    }

    /// Whether `bytes` hold a whole frame, which tells a capture from a table.
    pub fn is_in(bytes: &[u8]) -> bool {
        use wire::Error::{Corrupt, Truncated};
        bytes.contains(&0) && frames(bytes).any(|frame| !matches!(frame, Err(Corrupt | Truncated)))
    }

    /// Keeps only the series on one scale.
    pub fn retain(&mut self, scale: Scale) {
        self.devices.retain_mut(|source| {
            source.series.retain(|frame| frame.digest.scale == scale);
            !source.series.is_empty()
        });
    }
}

fn frames(bytes: &[u8]) -> impl Iterator<Item = Result<Telemetry, wire::Error>> {
    let mut receiver = Receiver::<LONGEST_RECORD>::new();
    // The capture may stop just before the last frame's closing zero.
    bytes.iter().chain(&[0]).filter_map(move |&byte| receiver.push(byte).map(wire::restore))
}

/// The sequence numbers that never came, in whatever order and however often the others did.
fn missing(mut numbers: Vec<u32>) -> u64 {
    numbers.sort_unstable();
    let gaps = numbers.windows(2).map(|pair| (pair[1] - pair[0]).saturating_sub(1));
    // A gap of half the range is the counter's wrap.
    gaps.filter(|&gap| gap < 1 << 31).map(u64::from).sum()
}
