//! Links the table of defmt's strings.

fn main() {
    println!("cargo::rustc-link-arg=-Tdefmt.x");
}
