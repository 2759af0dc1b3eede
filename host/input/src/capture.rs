//! The frames in the bytes of a serial line.

use std::collections::BTreeMap;

use bayeslet_core::precision::Scale;
use bayeslet_core::wire::{self, Health, Receiver, Telemetry};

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
    /// The IDs whose frames cannot all come from one run of one device, in order.
    pub shared: Vec<u32>,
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
    /// The verdict and the flags of its last frame.
    pub health: Health,
}

impl Capture {
    /// Reads every whole frame, whatever lies between them.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut capture = Self::default();
        let (mut all_series, mut latest) = (BTreeMap::new(), BTreeMap::new());
        for frame in frames(bytes) {
            match frame {
                Ok(frame) => {
                    let key = (frame.sender.device, frame.sender.series);
                    let (fullest, sent) = all_series.entry(key).or_insert((frame, Vec::new()));
                    sent.push(Sent::of(&frame, capture.frames));
                    // After a reset a device may go back to an older state, so the last is not the best.
                    if frame.digest.count >= fullest.digest.count {
                        *fullest = frame;
                    }
                    latest.insert(frame.sender.device, frame.health);
                    capture.frames += 1;
                }
                Err(wire::Error::LaterVersion) => capture.later_version += 1,
                // A shared line also carries priors.
                Err(wire::Error::WrongKind) => {}
                Err(_) => capture.damaged += 1,
            }
        }
        capture.repeated = capture.frames - all_series.len() as u64;
        let mut spans = BTreeMap::<u32, Vec<_>>::new();
        for ((id, _), (fullest, mut sent)) in all_series {
            if sent.len() > 2 && sent.is_sorted_by(|a, b| a.sequence < b.sequence) {
                spans.entry(id).or_default().push((sent[0].arrival, sent[sent.len() - 1].arrival));
            }
            sent.sort_unstable();
            capture.shared.extend(has_two_senders(&sent).then_some(id));
            let lost = missing(&sent);
            capture.lost += lost;
            match capture.devices.last_mut().filter(|source| source.id == id) {
                Some(source) => {
                    source.series.push(fullest);
                    source.lost += lost;
                }
                None => capture.devices.push(Source {
                    id,
                    series: vec![fullest],
                    lost,
                    health: latest[&id],
                }),
            }
        }
        // A device ends one series before it starts the next.
        for (id, mut spans) in spans {
            spans.sort_unstable();
            capture.shared.extend(spans.windows(2).any(|two| two[1].0 < two[0].1).then_some(id));
        }
        capture.shared.sort_unstable();
        capture.shared.dedup();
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

/// What tells one frame of a series from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sent {
    sequence: u32,
    /// The count, and the bits of the SD and the mean.
    content: (u32, u32, Option<u64>),
    /// How many frames came before it.
    arrival: u64,
}

impl Sent {
    fn of(Telemetry { sender, digest, .. }: &Telemetry, arrival: u64) -> Self {
        let mean = digest.mean.map(|mean| mean.to_f64().to_bits());
        Self {
            sequence: sender.sequence,
            content: (digest.count, digest.sd.to_bits(), mean),
            arrival,
        }
    }
}

/// Whether the sorted frames of a series disagree from the first on, or at most of its numbers.
///
/// A device that goes back to a saved state sends only a few later numbers twice.
fn has_two_senders(sent: &[Sent]) -> bool {
    let numbers = || sent.chunk_by(|a, b| a.sequence == b.sequence);
    let disagree = |same: &[Sent]| same[0].content != same[same.len() - 1].content;
    numbers().take(1).any(disagree)
        || 2 * numbers().filter(|same| disagree(same)).count() > numbers().count()
}

/// The sequence numbers that never came, however often the others did. `sent` is sorted.
fn missing(sent: &[Sent]) -> u64 {
    let gaps = sent.windows(2).map(|pair| (pair[1].sequence - pair[0].sequence).saturating_sub(1));
    // A gap of half the range is the counter's wrap.
    gaps.filter(|&gap| gap < 1 << 31).map(u64::from).sum()
}
