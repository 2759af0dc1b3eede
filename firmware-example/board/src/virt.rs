//! QEMU's RISC-V `virt` machine, with an RV32IMAC core and a 16550 UART.

use crate::Register;

/// The RAM that the application is linked with.
pub const RAM_KB: usize = 64;

const MACHINE_TIME: Register<u32> = Register::at(0x0200_bff8);
const UART_DATA: Register<u8> = Register::at(0x1000_0000);
const UART_STATUS: Register<u8> = Register::at(0x1000_0005);

const RECEIVED: u8 = 1 << 0;
const READY_TO_SEND: u8 = 1 << 5;

/// Does nothing: the UART and the timer run from reset.
pub fn init() {}

/// Waits for a byte from the UART.
pub fn read_byte() -> u8 {
    while UART_STATUS.read() & RECEIVED == 0 {}
    UART_DATA.read()
}

/// Sends a byte over the UART.
pub fn write_byte(byte: u8) {
    while UART_STATUS.read() & READY_TO_SEND == 0 {}
    UART_DATA.write(byte);
}

/// A wrapping count at 10 MHz.
#[inline]
pub fn ticks() -> u32 {
    MACHINE_TIME.read()
}
