//! Receives a prior table, a byte at a time. The image frames it first.

#![no_std]
#![no_main]

use bayeslet_core::precision::Scale;
use bayeslet_core::wire::{self, Receiver, Record, SigmaPrior};
use bench::{inputs, keep};

#[bench::entry]
fn main() -> ! {
    let (mut page, mut line) = ([0; SigmaPrior::MAX_BYTES], [0; SigmaPrior::MAX_BYTES + 4]);
    if let Ok(prior) = SigmaPrior::new(Scale::Linear, inputs::prior_table())
        && let Ok(record) = wire::save(&prior, &mut page)
    {
        let mut room = line.iter_mut();
        wire::write_frame(record, |byte| room.next().map_or((), |place| *place = byte));
    }
    bench::measure(&mut || {
        let mut receiver: Receiver = Receiver::new();
        let prior =
            line.iter().find_map(|&byte| receiver.push(byte).map(wire::restore::<SigmaPrior>))?;
        Some(keep(&prior)?.table().first)
    })
    .send()
}
