//! Measures the stack by painting it.

use core::arch::asm;

const PAINT: u32 = 0xa5c3_96f1;

unsafe extern "C" {
    /// The stack's lowest word, from the memory map.
    static mut _stack_end: u32;
}

/// Runs `work`, and returns with its result how many bytes below the caller's frame it wrote to.
#[inline(always)]
pub fn depth_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let top: *mut u32;
    let bottom = &raw mut _stack_end;
    // SAFETY: the words below the stack pointer belong to no one, since no interrupt handler runs
    // and neither architecture has a red zone. The loops make no calls.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) top);
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) top);
        let mut word = top;
        while word > bottom {
            word = word.wrapping_sub(1);
            word.write_volatile(PAINT);
        }
        let result = work();
        while word < top && word.read_volatile() == PAINT {
            word = word.wrapping_add(1);
        }
        (result, top.addr() - word.addr())
    }
}
