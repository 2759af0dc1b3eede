//! Their report, in the summary that takes them as independent.

#![no_std]
#![no_main]

use bench::{inputs, keep, plain};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = plain(inputs::potassium())?;
        let posterior = inputs::potassium_model().posterior(&readings);
        Some(keep(&posterior.as_ref().ok()?.report(inputs::level()))?.next?.upper)
    })
    .send()
}
