//! Saved state, frames and prior tables.

mod frames;
mod golden;
mod state;

use bayeslet_core::wire::{self, Receiver, Record};

/// The record of a value, from a buffer of just the size that its type asks for.
fn saved<T: Record>(value: &T) -> Vec<u8> {
    wire::save(value, &mut vec![0; T::MAX_BYTES]).unwrap().to_vec()
}

fn framed(record: &[u8]) -> Vec<u8> {
    let mut frame = Vec::new();
    wire::write_frame(record, |byte| frame.push(byte));
    frame
}

/// What a receiver gives for each frame in a stream.
fn received<const N: usize>(stream: &[u8]) -> Vec<Vec<u8>> {
    let mut receiver = Receiver::<N>::new();
    stream.iter().filter_map(|&byte| receiver.push(byte).map(<[u8]>::to_vec)).collect()
}
