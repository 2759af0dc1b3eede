//! The emulated boards.

/// A target and the machine that QEMU runs it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Board {
    /// Cortex-M4F on mps2-an386.
    #[value(alias = "thumbv7em-none-eabihf")]
    M4f,
    /// Cortex-M0 on the micro:bit.
    #[value(alias = "thumbv6m-none-eabi")]
    M0,
    /// RV32IMAC on virt.
    #[value(alias = "riscv32imac-unknown-none-elf")]
    Riscv,
}

impl Board {
    /// Every board.
    pub const ALL: [Self; 3] = [Self::M4f, Self::M0, Self::Riscv];

    /// The boards that the C benchmark runs on.
    pub const WITH_C: [Self; 2] = [Self::M4f, Self::M0];

    /// Rust's name for the target.
    pub fn target(self) -> &'static str {
        match self {
            Self::M4f => "thumbv7em-none-eabihf",
            Self::M0 => "thumbv6m-none-eabi",
            Self::Riscv => "riscv32imac-unknown-none-elf",
        }
    }

    /// The C example's name for the processor.
    pub(crate) fn part(self) -> &'static str {
        match self {
            Self::M4f => "cortex-m4f",
            Self::M0 => "cortex-m0",
            Self::Riscv => "rv32imac",
        }
    }

    /// The emulator and the arguments that choose the machine.
    pub(crate) fn qemu(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::M4f => ("qemu-system-arm", &["-machine", "mps2-an386"]),
            // The images link more RAM than the real board has, and their memory maps limit them.
            Self::M0 => (
                "qemu-system-arm",
                &["-machine", "microbit", "-global", "nrf51-soc.sram-size=1048576"],
            ),
            Self::Riscv => (
                "qemu-system-riscv32",
                &["-machine", "virt", "-cpu", "sifive-e31", "-bios", "none"],
            ),
        }
    }

    /// The period of the timer that the firmware reads.
    pub(crate) fn tick_nanoseconds(self) -> f64 {
        match self {
            Self::M4f => 40.0,
            Self::M0 => 62.5,
            Self::Riscv => 100.0,
        }
    }
}
