//! The harness alone, whose cost is taken off every other image's.

#![no_std]
#![no_main]

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || Some(0.0)).send()
}
