//! COBS frames, a byte at a time, as a UART wants them.
//!
//! postcard's own COBS needs the whole frame in memory, and links a panic.

use heapless::Vec;

use super::{Record, SigmaPrior};

/// The most bytes in one block. A full block stands for no zero after it.
const FULL_BLOCK: u8 = 254;

/// Sends a record as a frame, with a zero byte before it and after it.
pub fn write_frame(record: &[u8], mut put: impl FnMut(u8)) {
    // The first zero ends any noise that came before.
    put(0);
    for mut run in record.split(|&byte| byte == 0) {
        loop {
            let (block, rest) = run.split_at_checked(FULL_BLOCK.into()).unwrap_or((run, &[]));
            put(block.len() as u8 + 1);
            block.iter().for_each(|&byte| put(byte));
            if block.len() < FULL_BLOCK.into() {
                break;
            }
            run = rest;
        }
    }
    put(0);
}

/// Picks frames out of a stream of bytes. It keeps the first `N` bytes of each record.
///
/// ```
/// use bayeslet_core::wire::{self, Receiver, SigmaPrior};
///
/// let mut receiver: Receiver = Receiver::new();
/// # let uart = [7, 7, 0];
/// for byte in uart {
///     if let Some(Ok(prior)) = receiver.push(byte).map(wire::restore::<SigmaPrior>) {
///         // Use `prior.table()`, and save `prior` for the next start.
///     }
/// }
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Receiver<const N: usize = { SigmaPrior::MAX_BYTES }> {
    record: Vec<u8, N>,
    /// The byte that opened the current block; zero between frames.
    code: u8,
    /// How many bytes of the block are still to come.
    left: u8,
}

impl<const N: usize> Receiver<N> {
    /// A receiver that may start in the middle of a frame.
    pub const fn new() -> Self {
        Self { record: Vec::new(), code: 0, left: 0 }
    }

    /// Takes a byte, in constant time. At the end of a frame it gives the bytes for
    /// [`restore`](super::restore), which tells a record from noise.
    pub fn push(&mut self, byte: u8) -> Option<&[u8]> {
        if byte == 0 {
            self.left = 0;
            return (core::mem::take(&mut self.code) != 0).then_some(&self.record);
        }
        // A record that overflows loses its CRC, and is refused as cut short.
        if let Some(left) = self.left.checked_sub(1) {
            self.left = left;
            let _ = self.record.push(byte);
            return None;
        }
        match self.code {
            0 => self.record.clear(),
            1..=FULL_BLOCK => _ = self.record.push(0),
            _ => {}
        }
        (self.code, self.left) = (byte, byte - 1);
        None
    }
}

impl<const N: usize> Default for Receiver<N> {
    fn default() -> Self {
        Self::new()
    }
}
