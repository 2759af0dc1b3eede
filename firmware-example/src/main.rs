//! An instrument that takes readings from its UART and reports its own precision.

#![no_std]
#![no_main]

mod batch;
mod command;
mod error;
mod health;
mod instrument;
mod number;
mod report;
mod uart;

use batch::Batch;
use command::Command;
use defmt_semihosting as _;
use instrument::Instrument;
use uart::{Input, Uart};

#[board::entry]
fn main() -> ! {
    board::init();
    let (mut uart, mut instrument) = (Uart::default(), Instrument::new());
    let mut batch = Batch::default();
    loop {
        let refused = match uart.read() {
            Ok(Input::Line(line)) => Command::parse(line)
                .and_then(|command| instrument.obey(command, &mut batch))
                .map_err(|why| (line, why)),
            Ok(Input::Frame(frame)) => batch
                .load(frame)
                .and_then(|taken| if taken { Ok(()) } else { instrument.load(frame) })
                .map_err(|why| ("frame", why)),
            Err(why) => Err(("input", why)),
        };
        if let Err((what, why)) = refused {
            defmt::error!("{=str}: {=str}", what, why.0);
            instrument.status = 2;
        }
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::error!("{}", defmt::Display2Format(info));
    board::exit(101)
}
