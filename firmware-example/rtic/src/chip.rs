//! What a chip's own crate would give RTIC, for Arm's MPS2: its interrupts, and a timer.

pub use Interrupt as interrupt;

pub const NVIC_PRIO_BITS: u8 = 3;
const CLOCK_HZ: u32 = 25_000_000;

#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms, reason = "each is also the name of its handler")]
pub enum Interrupt {
    /// The first timer's, which stands in for "a DMA buffer is full".
    ADC = 8,
    /// The second timer's, which RTIC borrows to run the software tasks.
    SPARE = 9,
}

// SAFETY: each variant is one fixed interrupt of this chip.
unsafe impl cortex_m::interrupt::InterruptNumber for Interrupt {
    fn number(self) -> u16 {
        self as u16
    }
}

unsafe extern "C" {
    fn ADC();
    fn SPARE();
}

#[unsafe(no_mangle)]
#[unsafe(link_section = ".vector_table.interrupts")]
static __INTERRUPTS: [Option<unsafe extern "C" fn()>; 10] =
    [None, None, None, None, None, None, None, None, Some(ADC), Some(SPARE)];

/// Raises the `ADC` interrupt at a steady rate.
pub struct Timer(());

impl Timer {
    const CONTROL: usize = 0x0;
    const RELOAD: usize = 0x8;
    const CLEAR_INTERRUPT: usize = 0xc;
    const RUN_AND_INTERRUPT: u32 = 0b1001;

    pub fn start(hz: u32) -> Self {
        let mut timer = Self(());
        timer.write(Self::RELOAD, CLOCK_HZ / hz);
        timer.write(Self::CONTROL, Self::RUN_AND_INTERRUPT);
        timer
    }

    pub fn acknowledge(&mut self) {
        self.write(Self::CLEAR_INTERRUPT, 1);
    }

    fn write(&mut self, offset: usize, value: u32) {
        // SAFETY: the address is one of the timer's registers, outside any Rust object.
        unsafe { ((0x4000_0000 + offset) as *mut u32).write_volatile(value) }
    }
}
