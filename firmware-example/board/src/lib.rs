//! All that differs between the boards: start-up, a UART and a timer.

#![no_std]

#[cfg_attr(board = "mps2", path = "mps2.rs")]
#[cfg_attr(board = "microbit", path = "microbit.rs")]
#[cfg_attr(board = "virt", path = "virt.rs")]
mod chip;
#[cfg(target_arch = "arm")]
mod sleep;
pub mod stack;

pub use chip::{RAM_KB, init, read_byte, ticks, write_byte};
#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

/// Stops the emulator with this exit status.
pub fn exit(status: i32) -> ! {
    semihosting::process::exit(status)
}

/// The exit status after a processor fault, which a shell would give for a bad address.
const FAULT: i32 = 139;

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    exit(FAULT)
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn fault(_: &riscv_rt::TrapFrame) -> ! {
    exit(FAULT)
}

/// A peripheral's register. Each constant of this type comes from its chip's memory map.
struct Register<T>(*mut T);

impl<T> Register<T> {
    const fn at(address: usize) -> Self {
        Self(address as *mut T)
    }

    fn read(&self) -> T {
        // SAFETY: the address is a register of this width, outside any Rust object.
        unsafe { self.0.read_volatile() }
    }

    fn write(&self, value: T) {
        // SAFETY: as for `read`.
        unsafe { self.0.write_volatile(value) }
    }
}
