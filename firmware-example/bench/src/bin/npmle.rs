//! The NPMLE of the 1,500 simulated effects on 70 bins, from the estimates to the weights.

#![no_std]
#![no_main]

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut bench::product::npmle).send()
}
