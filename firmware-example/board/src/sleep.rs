//! Sleeps on a Cortex-M until an interrupt is pending, with no handler.

use crate::Register;

const ENABLE: Register<u32> = Register::at(0xe000_e100);
const CLEAR_PENDING: Register<u32> = Register::at(0xe000_e280);

/// Lets this interrupt end a sleep, but never run.
pub fn wake_on(interrupt: u32) {
    cortex_m::interrupt::disable();
    ENABLE.write(1 << interrupt);
}

/// Sleeps until `ready`, which that interrupt signals.
pub fn until(ready: impl Fn() -> bool) {
    while !ready() {
        cortex_m::asm::wfi();
        CLEAR_PENDING.write(u32::MAX);
    }
}
