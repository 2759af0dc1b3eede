//! The micro:bit's nRF51822, a Cortex-M0 with no FPU, in its variant with 32 KB of RAM.

use crate::{Register, sleep};

/// The RAM that the application is linked with.
pub const RAM_KB: usize = 32;

const UART_START_RX: Register<u32> = Register::at(0x4000_2000);
const UART_START_TX: Register<u32> = Register::at(0x4000_2008);
const UART_RECEIVED: Register<u32> = Register::at(0x4000_2108);
const UART_SENT: Register<u32> = Register::at(0x4000_211c);
const UART_INTERRUPT_ON: Register<u32> = Register::at(0x4000_2304);
const UART_ENABLE: Register<u32> = Register::at(0x4000_2500);
const UART_RX_DATA: Register<u32> = Register::at(0x4000_2518);
const UART_TX_DATA: Register<u32> = Register::at(0x4000_251c);
const TIMER_START: Register<u32> = Register::at(0x4000_8000);
const TIMER_CAPTURE: Register<u32> = Register::at(0x4000_8040);
const TIMER_WIDTH: Register<u32> = Register::at(0x4000_8508);
const TIMER_PRESCALER: Register<u32> = Register::at(0x4000_8510);
const TIMER_CAPTURED: Register<u32> = Register::at(0x4000_8540);

const ENABLED: u32 = 4;
const RECEIVED: u32 = 1 << 2;
const UART_INTERRUPT: u32 = 2;
const THIRTY_TWO_BITS: u32 = 3;

/// Starts the UART and the timer.
pub fn init() {
    UART_ENABLE.write(ENABLED);
    UART_INTERRUPT_ON.write(RECEIVED);
    sleep::wake_on(UART_INTERRUPT);
    UART_START_RX.write(1);
    UART_START_TX.write(1);
    TIMER_WIDTH.write(THIRTY_TWO_BITS);
    TIMER_PRESCALER.write(0);
    TIMER_START.write(1);
}

/// Waits for a byte from the UART.
pub fn read_byte() -> u8 {
    sleep::until(|| UART_RECEIVED.read() != 0);
    UART_RECEIVED.write(0);
    UART_RX_DATA.read() as u8
}

/// Sends a byte over the UART, and waits until it has gone.
pub fn write_byte(byte: u8) {
    UART_TX_DATA.write(byte.into());
    while UART_SENT.read() == 0 {}
    UART_SENT.write(0);
}

/// A wrapping count at 16 MHz.
#[inline]
pub fn ticks() -> u32 {
    TIMER_CAPTURE.write(1);
    TIMER_CAPTURED.read()
}
