//! Firmware that samples three inputs, tests them at power-on, and then watches them.
//!
//! An interrupt pushes each block of counts. A task of lower priority takes a snapshot under a
//! lock, and asks for the posterior outside it, while the interrupt goes on.

#![no_std]
#![no_main]

mod adc;
mod channel;
mod chip;

use cortex_m_rt as _;
use defmt_semihosting as _;
use semihosting::process::exit;

#[rtic::app(device = crate::chip, peripherals = false, dispatchers = [SPARE])]
mod app {
    use super::exit;
    use crate::adc::{Adc, NAMES};
    use crate::channel::{self, Channel};
    use crate::chip::Timer;
    use bayeslet_core::precision::Outcome;
    use defmt::{info, unwrap};

    const BLOCK: usize = 32;
    const BLOCKS_PER_SECOND: u32 = 250;
    const BLOCKS_PER_REPORT: u32 = 64;
    /// A real device would go on for ever.
    const LAST_CONVERSION: u32 = 8_000;

    #[shared]
    struct Shared {
        channels: [Channel; 3],
    }

    #[local]
    struct Local {
        adc: Adc,
        timer: Timer,
    }

    /// The self-test's time varies from one reading to the next, so it runs before any interrupt.
    #[init]
    fn power_on(_: power_on::Context) -> (Shared, Local) {
        let mut adc = Adc::new();
        for (input, name) in NAMES.into_iter().enumerate() {
            let mut test = channel::self_test();
            while unwrap!(test.push(adc.convert()[input])) == Outcome::GoOn {}
            let (count, reason) = (test.readings().count(), test.outcome().reason());
            info!("self-test of {=str}: after {} readings, {=str}", name, count, reason);
            if test.outcome() != Outcome::Pass {
                exit(1);
            }
        }
        let channels = NAMES.map(|_| Channel::new(adc.conversions()));
        (Shared { channels }, Local { adc, timer: Timer::start(BLOCKS_PER_SECOND) })
    }

    #[task(binds = ADC, priority = 2, shared = [channels], local = [adc, timer, blocks: u32 = 0])]
    fn on_block(mut context: on_block::Context) {
        context.local.timer.acknowledge();
        // On a real chip, DMA has filled this buffer.
        let buffer: [_; BLOCK] = core::array::from_fn(|_| context.local.adc.convert());
        context.shared.channels.lock(|channels| {
            for (input, channel) in channels.iter_mut().enumerate() {
                unwrap!(channel.push(&buffer.map(|conversion| conversion[input])));
            }
        });
        *context.local.blocks = (*context.local.blocks + 1) % BLOCKS_PER_REPORT;
        if *context.local.blocks == 0 {
            // If the last report is still under way, the next covers a longer window.
            _ = report::spawn();
        }
    }

    #[task(priority = 1, shared = [channels])]
    async fn report(context: report::Context) {
        let mut channels = context.shared.channels;
        let (before, windows) = channels
            .lock(|channels| (channels[0].next(), channels.each_mut().map(Channel::snapshot)));
        for (window, name) in windows.iter().zip(NAMES) {
            window.report(name);
        }
        let after = channels.lock(|channels| channels[0].next());
        info!("meanwhile the interrupt pushed {} readings of each input", after - before);
        if before >= LAST_CONVERSION {
            exit(0);
        }
    }

    #[idle]
    fn idle(_: idle::Context) -> ! {
        loop {
            cortex_m::asm::wfi();
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(101)
}
