//! Turns the compiler's calls of Arm's `__aeabi_mem*` into calls of plain `memcpy` and its kin.
//!
//! Some C libraries lack Arm's names. Others define them beside `memcpy`, so that a call would link
//! theirs on top of the application's own. The labels are local, and so serve only this object.

core::arch::global_asm!(
    ".macro bayeslet_routine name",
    "  .section .text.bayeslet.\\name, \"ax\", %progbits",
    "  .thumb_func",
    "  \\name\\()8:",
    "  .thumb_func",
    "  \\name\\()4:",
    "  .thumb_func",
    "  \\name:",
    ".endm",
    // A Cortex-M0 has no long branch that leaves the return address alone.
    ".macro bayeslet_jump to",
    "  ldr r3, =\\to",
    "  bx r3",
    "  .ltorg",
    ".endm",
    "bayeslet_routine __aeabi_memcpy",
    "  bayeslet_jump memcpy",
    "bayeslet_routine __aeabi_memmove",
    "  bayeslet_jump memmove",
    // These two take the length as their second argument.
    "bayeslet_routine __aeabi_memclr",
    "  movs r2, r1",
    "  movs r1, #0",
    "  bayeslet_jump memset",
    "bayeslet_routine __aeabi_memset",
    "  movs r3, r1",
    "  movs r1, r2",
    "  movs r2, r3",
    "  bayeslet_jump memset",
    ".text",
);
