//! The C interface to `bayeslet-core`. `include/bayeslet.h` states the rules for callers.
//!
//! Each kind of summary has its own functions, so the linker keeps only the code that is called.
//! They are one line each, since cbindgen cannot see through a macro; the work is in `answer`.

#![no_std]

#[cfg(not(target_os = "none"))]
extern crate std;

// The header follows this order.
mod status;

mod model;
mod results;

mod answer;
mod memory;

mod health;

mod readings;

mod noise;

mod plain;

mod intervals;

mod grid;

mod specimens;

mod runs;

mod watch;

mod likelihood;
mod mixture;
mod population;
mod stream;

mod wire;

#[cfg(all(target_arch = "arm", target_os = "none"))]
mod aeabi;

/// A `no_std` library must have one. The tests check that no path leads here.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
