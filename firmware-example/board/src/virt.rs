//! QEMU's RISC-V `virt` machine, with an RV32IMAC core and a 16550 UART.

use crate::Register;

/// The RAM that the application is linked with.
pub const RAM_KB: usize = 64;

const MACHINE_TIME: Register<u32> = Register::at(0x0200_bff8);
const PLIC_UART_PRIORITY: Register<u32> = Register::at(0x0c00_0000 + 4 * UART_INTERRUPT);
const PLIC_ENABLE: Register<u32> = Register::at(0x0c00_2000);
const PLIC_CLAIM: Register<u32> = Register::at(0x0c20_0004);
const UART_DATA: Register<u8> = Register::at(0x1000_0000);
const UART_INTERRUPT_ON: Register<u8> = Register::at(0x1000_0001);
const UART_STATUS: Register<u8> = Register::at(0x1000_0005);

const UART_INTERRUPT: usize = 10;
const RECEIVED: u8 = 1 << 0;
const SENT: u8 = 1 << 6;

/// Lets the UART end a sleep. It and the timer run from reset.
pub fn init() {
    UART_INTERRUPT_ON.write(RECEIVED);
    PLIC_UART_PRIORITY.write(1);
    PLIC_ENABLE.write(1 << UART_INTERRUPT);
    // SAFETY: interrupts stay off as a whole, so no handler runs.
    unsafe { riscv::register::mie::set_mext() }
}

/// Waits for a byte from the UART.
pub fn read_byte() -> u8 {
    while UART_STATUS.read() & RECEIVED == 0 {
        riscv::asm::wfi();
        PLIC_CLAIM.write(PLIC_CLAIM.read());
    }
    UART_DATA.read()
}

/// Sends a byte over the UART, and waits until it has gone.
pub fn write_byte(byte: u8) {
    UART_DATA.write(byte);
    while UART_STATUS.read() & SENT == 0 {}
}

/// A wrapping count at 10 MHz.
#[inline]
pub fn ticks() -> u32 {
    MACHINE_TIME.read()
}
