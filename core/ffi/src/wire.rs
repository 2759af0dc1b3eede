//! Saved state, frames and prior tables.

use crate::health::BayesletHealth;
use crate::memory::{State, array, array_mut, given, output};
use crate::model::{BayesletPrior, BayesletScale, scale_of};
use crate::results::{BayesletReport, BayesletSummary};
use crate::status::{BayesletStatus, Result};
use bayeslet_core::mixture::{FittedPopulation, Stream};
use bayeslet_core::precision::{Intervals, Plain, Readings, Runs, Specimens, Watch};
use bayeslet_core::wire::{
    self, Brief, Digest, Estimate, Health, Receiver, Record, Sender, SigmaPrior, Telemetry,
};
use core::mem::MaybeUninit;

/// Room for the record of any BayesletReadings.
pub const BAYESLET_READINGS_BYTES: usize = 448;
/// Room for the record of any BayesletPlain.
pub const BAYESLET_PLAIN_BYTES: usize = 48;
/// Room for the record of any BayesletIntervals.
pub const BAYESLET_INTERVALS_BYTES: usize = 944;
/// Room for the record of any BayesletSpecimens.
pub const BAYESLET_SPECIMENS_BYTES: usize = 320;
/// Room for the record of any BayesletRuns.
pub const BAYESLET_RUNS_BYTES: usize = 352;
/// Room for the record of any BayesletWatch.
pub const BAYESLET_WATCH_BYTES: usize = 768;
/// Room for the record of any BayesletSender.
pub const BAYESLET_SENDER_BYTES: usize = 24;
/// Room for the record of any BayesletSigmaPrior.
pub const BAYESLET_SIGMA_PRIOR_BYTES: usize = 288;
/// Room for the record of any BayesletFittedPopulation.
pub const BAYESLET_POPULATION_BYTES: usize = 400;
/// Room for the record of any BayesletStream.
pub const BAYESLET_STREAM_BYTES: usize = 2104;
/// Room for any frame that a device sends.
pub const BAYESLET_FRAME_BYTES: usize = 112;

// cbindgen copies only literals into the header.
const _: () = {
    assert!(Readings::MAX_BYTES <= BAYESLET_READINGS_BYTES);
    assert!(Plain::MAX_BYTES <= BAYESLET_PLAIN_BYTES);
    assert!(<Intervals>::MAX_BYTES <= BAYESLET_INTERVALS_BYTES);
    assert!(Specimens::MAX_BYTES <= BAYESLET_SPECIMENS_BYTES);
    assert!(<Runs>::MAX_BYTES <= BAYESLET_RUNS_BYTES);
    assert!(Watch::MAX_BYTES <= BAYESLET_WATCH_BYTES);
    assert!(Sender::MAX_BYTES <= BAYESLET_SENDER_BYTES);
    assert!(SigmaPrior::MAX_BYTES <= BAYESLET_SIGMA_PRIOR_BYTES);
    assert!(FittedPopulation::MAX_BYTES <= BAYESLET_POPULATION_BYTES);
    assert!(<Stream>::MAX_BYTES <= BAYESLET_STREAM_BYTES);
    assert!(Telemetry::MAX_FRAME_BYTES <= BAYESLET_FRAME_BYTES);
};

pub fn save(
    value: Result<&impl Record>,
    buffer: Result<&mut [u8]>,
    length: Option<&mut usize>,
) -> BayesletStatus {
    output(length, || Ok(wire::save(value?, buffer?)?.len()))
}

pub fn restore<S: State<Value: Record>>(
    state: Option<&mut S>,
    bytes: Result<&[u8]>,
) -> BayesletStatus {
    BayesletStatus::of(|| {
        let state = given(state)?;
        Ok(wire::restore_with(bytes?, |value: &S::Value| state.set_to_copy(value))?)
    })
}

/// Who sends, and how many frames have gone. Save it beside the running summary.
#[repr(C)]
pub struct BayesletSender {
    /// The device's ID.
    device: u32,
    /// Names one running summary, from when it was empty: a boot count, say.
    series: u32,
    /// The number of the next frame; 0 at first.
    sequence: u32,
}

impl From<&BayesletSender> for Sender {
    fn from(&BayesletSender { device, series, sequence }: &BayesletSender) -> Self {
        Self { device, series, sequence }
    }
}

/// Bytes to put on the line as they are.
#[repr(C)]
pub struct BayesletFrame {
    bytes: [u8; BAYESLET_FRAME_BYTES],
    length: usize,
}

pub fn send(
    digest: Result<Digest>,
    sender: Option<&mut BayesletSender>,
    report: Option<&BayesletReport>,
    health: Option<&BayesletHealth>,
    frame: Option<&mut BayesletFrame>,
) -> BayesletStatus {
    let estimate =
        |&BayesletSummary { median, lower, upper, .. }| Estimate { median, lower, upper };
    let brief = report.map(|report| Brief {
        level: report.level,
        sigma: estimate(&report.sigma),
        mu: report.has_mu.then(|| estimate(&report.mu)),
    });
    BayesletStatus::of(|| {
        let (sender, frame) = (given(sender)?, given(frame)?);
        let (mut advanced, mut room) = (Sender::from(&*sender), frame.bytes.iter_mut());
        let health = health.map_or(Ok(Health::UNKNOWN), BayesletHealth::to_core)?;
        let put = |byte| room.next().map_or((), |place| *place = byte);
        advanced.send_with(digest?, brief, health, put)?;
        frame.length = BAYESLET_FRAME_BYTES - room.len();
        sender.sequence = advanced.sequence;
        Ok(())
    })
}

/// Writes the sender as a record, and gives its length. BAYESLET_SENDER_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_sender_save(
    sender: Option<&BayesletSender>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    save(given(sender.map(Sender::from).as_ref()), unsafe { array_mut(buffer, capacity) }, length)
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_sender_restore(
    sender: Option<&mut BayesletSender>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    output(sender, || {
        // SAFETY: the header's rule for pointers.
        let Sender { device, series, sequence } = wire::restore(unsafe { array(bytes, length) }?)?;
        Ok(BayesletSender { device, series, sequence })
    })
}

/// Picks frames out of the bytes that arrive on a line.
#[repr(C)]
pub struct BayesletReceiver {
    opaque: MaybeUninit<[usize; 104]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletReceiver {
    type Value = Receiver<BAYESLET_POPULATION_BYTES>;
}

/// The record in a frame, for a `_restore` function, which tells a record from noise.
#[repr(C)]
pub struct BayesletRecord {
    /// Null until a frame ends. It points into the receiver, and lasts until the next byte.
    bytes: *const u8,
    length: usize,
}

/// Starts a receiver, which may be in the middle of a frame.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_receiver_init(
    receiver: Option<&mut BayesletReceiver>,
) -> BayesletStatus {
    State::init(receiver, || Ok(Receiver::new()))
}

/// Takes a byte, in constant time.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_receiver_push(
    receiver: Option<&mut BayesletReceiver>,
    byte: u8,
    record: Option<&mut BayesletRecord>,
) -> BayesletStatus {
    output(record, || {
        Ok(match State::get_mut(receiver)?.push(byte) {
            Some(bytes) => BayesletRecord { bytes: bytes.as_ptr(), length: bytes.len() },
            None => BayesletRecord { bytes: core::ptr::null(), length: 0 },
        })
    })
}

/// A prior table for sigma, as a fleet sends it.
#[repr(C)]
pub struct BayesletSigmaPrior {
    opaque: MaybeUninit<[usize; 72]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletSigmaPrior {
    type Value = SigmaPrior;
}

/// Reads the record at the start of `bytes`. What follows it is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_sigma_prior_restore(
    table: Option<&mut BayesletSigmaPrior>,
    bytes: *const u8,
    length: usize,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    restore(table, unsafe { array(bytes, length) })
}

/// Writes the table as a record, and gives its length. BAYESLET_SIGMA_PRIOR_BYTES always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_sigma_prior_save(
    table: Option<&BayesletSigmaPrior>,
    buffer: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> BayesletStatus {
    // SAFETY: the header's rule for pointers.
    save(State::get(table), unsafe { array_mut(buffer, capacity) }, length)
}

/// Points `prior` at the table, which must then stay in place and unchanged. A table that was
/// learnt on the other scale is refused.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_sigma_prior_use(
    table: Option<&BayesletSigmaPrior>,
    scale: BayesletScale,
    prior: Option<&mut BayesletPrior>,
) -> BayesletStatus {
    output(prior, || {
        let table = State::get(table)?;
        if table.scale() == scale_of(scale)? {
            Ok(table.table().into())
        } else {
            Err(BayesletStatus::Mismatch)
        }
    })
}
