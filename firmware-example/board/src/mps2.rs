//! Arm's MPS2 with the AN386 image: a Cortex-M4F and CMSDK peripherals.

use crate::{Register, sleep};

/// The RAM that the application is linked with.
pub const RAM_KB: usize = 64;

const TIMER_CONTROL: Register<u32> = Register::at(0x4000_0000);
const TIMER_VALUE: Register<u32> = Register::at(0x4000_0004);
const TIMER_RELOAD: Register<u32> = Register::at(0x4000_0008);
const UART_DATA: Register<u32> = Register::at(0x4000_4000);
const UART_STATE: Register<u32> = Register::at(0x4000_4004);
const UART_CONTROL: Register<u32> = Register::at(0x4000_4008);
const UART_CLEAR_INTERRUPT: Register<u32> = Register::at(0x4000_400c);
const UART_DIVIDER: Register<u32> = Register::at(0x4000_4010);

const TX: u32 = 1 << 0;
const RX: u32 = 1 << 1;
const INTERRUPT_ON_RX: u32 = 1 << 3;
const RX_INTERRUPT: u32 = 0;

/// Starts the UART and the timer.
pub fn init() {
    UART_DIVIDER.write(25_000_000 / 115_200);
    UART_CONTROL.write(TX | RX | INTERRUPT_ON_RX);
    sleep::wake_on(RX_INTERRUPT);
    TIMER_RELOAD.write(u32::MAX);
    TIMER_CONTROL.write(1);
}

/// Waits for a byte from the UART.
pub fn read_byte() -> u8 {
    sleep::until(|| UART_STATE.read() & RX != 0);
    UART_CLEAR_INTERRUPT.write(RX);
    UART_DATA.read() as u8
}

/// Sends a byte over the UART, and waits until it has gone.
pub fn write_byte(byte: u8) {
    UART_DATA.write(byte.into());
    while UART_STATE.read() & TX != 0 {}
}

/// A wrapping count at 25 MHz.
#[inline]
pub fn ticks() -> u32 {
    !TIMER_VALUE.read()
}
