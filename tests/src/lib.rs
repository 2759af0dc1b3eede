//! Runs firmware in QEMU.
