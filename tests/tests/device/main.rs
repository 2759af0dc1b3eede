//! The firmware, in QEMU.

mod harness;
