//! Picks the board that goes with the target, and writes its memory map.

use std::{env, fs};

const RISCV_REGIONS: &str = r#"
REGION_ALIAS("REGION_TEXT", FLASH);
REGION_ALIAS("REGION_RODATA", FLASH);
REGION_ALIAS("REGION_DATA", RAM);
REGION_ALIAS("REGION_BSS", RAM);
REGION_ALIAS("REGION_HEAP", RAM);
REGION_ALIAS("REGION_STACK", STACK);"#;

fn main() {
    let target = env::var("TARGET").expect("cargo sets TARGET");
    let (board, flash, ram, ram_kb, regions) = match target.as_str() {
        "thumbv7em-none-eabihf" => ("mps2", 0, 0x2000_0000, 64, ""),
        "thumbv6m-none-eabi" => ("microbit", 0, 0x2000_0000, 32, ""),
        "riscv32imac-unknown-none-elf" => {
            ("virt", 0x8000_0000_u32, 0x8010_0000_u32, 64, RISCV_REGIONS)
        }
        _ => panic!("no board for the target {target}"),
    };
    let ram_kb = if cfg!(feature = "large-ram") { 1024 } else { ram_kb };
    // The stack lies below the statics, so an overflow leaves RAM instead of overwriting them.
    let map = format!(
        "MEMORY {{
  FLASH : ORIGIN = {flash:#x}, LENGTH = 256K
  STACK : ORIGIN = {ram:#x}, LENGTH = {ram_kb}K - 1K
  RAM : ORIGIN = ORIGIN(STACK) + LENGTH(STACK), LENGTH = 1K
}}
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);{regions}"
    );
    let out = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(format!("{out}/memory.x"), map).expect("OUT_DIR is writable");
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-check-cfg=cfg(board, values(\"mps2\", \"microbit\", \"virt\"))");
    println!("cargo::rustc-cfg=board=\"{board}\"");
    println!("cargo::rerun-if-changed=build.rs");
}
