//! Finds the memory map, and links the table of defmt's strings.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tdefmt.x");
}
