//! Both in one image, which shows the flash that mix-SQP adds to the basic precision path.

#![no_std]
#![no_main]

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || bench::product::report().and_then(|_| bench::product::npmle())).send()
}
