//! From the six potassium readings to sigma, mu and the next reading.

#![no_std]
#![no_main]

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut bench::product::report).send()
}
