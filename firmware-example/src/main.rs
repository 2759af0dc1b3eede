//! An instrument that reports its own precision.

#![no_std]
#![no_main]

use defmt_semihosting as _;

#[board::entry]
fn main() -> ! {
    board::init();
    let mut count = 0u32;
    while board::read_byte() != 4 {
        count += 1;
    }
    defmt::info!("{} bytes", count);
    board::exit(0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    board::exit(101)
}
