//! Known costs and planted faults, which test the harness and the checks on an image.

#![no_std]
#![no_main]

extern crate alloc;

use core::alloc::{GlobalAlloc, Layout};
use core::arch::asm;
use core::hint::black_box;

struct NoHeap;

// SAFETY: refusing every request keeps the trait's contract.
unsafe impl GlobalAlloc for NoHeap {
    #[inline(never)]
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        black_box(core::ptr::null_mut())
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[global_allocator]
static HEAP: NoHeap = NoHeap;

#[bench::entry]
fn main() -> ! {
    if black_box(false) {
        black_box(alloc::vec![black_box(1.0_f64) / black_box(3.0); black_box(2)]);
    }
    bench::measure(&mut || {
        let mut kilobyte = core::mem::MaybeUninit::<[u32; 256]>::uninit();
        // SAFETY: the write is to the array's lowest word, and the loop touches one register.
        unsafe {
            kilobyte.as_mut_ptr().cast::<u32>().write_volatile(0);
            // 100,000 turns of two instructions.
            #[cfg(target_arch = "arm")]
            asm!("2: subs {0}, #1", "bne 2b", inout(reg) 100_000 => _);
            #[cfg(target_arch = "riscv32")]
            asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) 100_000 => _);
        }
        black_box(&kilobyte);
        Some(0.0)
    })
    .send()
}
