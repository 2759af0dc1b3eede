//! A simulated 24-bit converter with three inputs, two of which go wrong in service.

pub const NAMES: [&str; 3] = ["bridge", "thermistor", "supply"];
/// The conversion from which the thermistor is four times as noisy.
pub const NOISY_FROM: u32 = 5_000;
/// The conversion from which the supply's input is stuck.
pub const STUCK_FROM: u32 = 7_000;

/// Each input has noise with an SD of about 10 counts. The thermistor's is filtered.
pub struct Adc {
    conversions: u32,
    random: u32,
    filtered: i32,
}

impl Adc {
    pub const fn new() -> Self {
        Self { conversions: 0, random: 1, filtered: 0 }
    }

    pub const fn conversions(&self) -> u32 {
        self.conversions
    }

    /// One reading of each input.
    pub fn convert(&mut self) -> [i32; 3] {
        self.filtered = (3 * self.filtered + 4 * self.noise()) / 5;
        let gain = if self.conversions < NOISY_FROM { 1 } else { 4 };
        let alive = i32::from(self.conversions < STUCK_FROM);
        self.conversions += 1;
        [
            6_000_000 + self.noise() / 15,
            -250_000 + gain * self.filtered / 15,
            3_300_000 + alive * self.noise() / 15,
        ]
    }

    /// The sum of a xorshift's four bytes is nearly normal, with an SD of 148.
    fn noise(&mut self) -> i32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        self.random.to_le_bytes().map(i32::from).iter().sum::<i32>() - 510
    }
}
