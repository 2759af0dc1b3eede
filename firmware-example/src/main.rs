//! An instrument that takes readings from its UART and reports its own precision.

#![no_std]
#![no_main]

mod batch;
mod command;
mod error;
mod instrument;
mod number;
mod report;
mod series;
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
        let refusal = match uart.read() {
            Ok(Input::Line(line)) => Command::parse(line)
                .and_then(|command| instrument.obey(command, &mut batch))
                .map_err(|why| defmt::error!("`{=str}`: {=str}", line, why.0)),
            Ok(Input::Frame(frame)) => {
                instrument.load(frame).map_err(|why| defmt::error!("frame: {=str}", why.0))
            }
            Err(why) => Err(defmt::error!("{=str}", why.0)),
        };
        if refusal.is_err() {
            instrument.status = 2;
        }
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::error!("{}", defmt::Display2Format(info));
    board::exit(101)
}
