//! Decimal numbers, kept exact until an origin has been taken off them.
//!
//! An `f32` has seven digits, so 10000000.1 and 10000000.3 are the same float. Their distances
//! from the first reading are not.

use core::fmt;

/// The number `digits` × 10^`exponent`.
#[derive(Clone, Copy)]
pub struct Decimal {
    digits: i64,
    exponent: i32,
}

/// Below this, `digits` can take one more digit and then be added to another such number.
const ROOM: i64 = 100_000_000_000_000_000;

impl Decimal {
    pub const ZERO: Self = Self { digits: 0, exponent: 0 };

    /// Reads a number such as `-4.70` or `1.2e-5`, to 18 digits.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let exponent = i32::from(exponent.parse::<i16>().ok()?) - fraction.len() as i32;
        let mut number = Self { digits: 0, exponent };
        for character in whole.chars().chain(fraction.chars()) {
            let digit = character.to_digit(10)?;
            if number.digits < ROOM {
                number.digits = number.digits * 10 + i64::from(digit);
            } else {
                number.exponent += 1;
            }
        }
        Some(if mantissa.starts_with('-') { -number } else { number })
    }

    /// `value`, rounded at the decimal place of the fifth digit of `scale`.
    pub fn rounded(value: f32, scale: f32) -> Self {
        // A value far above the scale has no digits left at that place.
        let scale = scale.abs().max(value.abs() * 1e-3);
        let exponent = (-44..=38).rev().find(|&power| times_ten_to(1.0, power) <= scale);
        let exponent = exponent.map_or(0, |leading| leading - 4);
        let scaled = times_ten_to(value, -exponent);
        Self { digits: (scaled + 0.5_f32.copysign(scaled)) as i64, exponent }
    }

    /// `self` + `offset`, to the last place of `offset`.
    pub fn shifted(self, offset: Self) -> Self {
        let mut sum = self + offset;
        while sum.exponent < offset.exponent {
            let half =
                if sum.exponent + 1 == offset.exponent { 5 * sum.digits.signum() } else { 0 };
            sum = Self { digits: (sum.digits + half) / 10, exponent: sum.exponent + 1 };
        }
        sum
    }

    /// The nearest float or its neighbour, and infinity beyond their range.
    pub fn to_f32(self) -> f32 {
        times_ten_to(self.digits as f32, self.exponent)
    }
}

/// Steps of at most 10^10, the largest power of ten that an `f32` holds exactly.
fn times_ten_to(mut value: f32, mut power: i32) -> f32 {
    const POWERS: [f32; 11] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10];
    while power != 0 {
        let step = power.clamp(-10, 10);
        let factor = POWERS[step.unsigned_abs() as usize];
        value = if step > 0 { value * factor } else { value / factor };
        power -= step;
    }
    value
}

impl core::ops::Neg for Decimal {
    type Output = Self;

    fn neg(self) -> Self {
        Self { digits: -self.digits, ..self }
    }
}

impl core::ops::Add for Decimal {
    type Output = Self;

    /// Exact while the sum has at most 18 digits.
    fn add(self, other: Self) -> Self {
        let (mut coarse, mut fine) =
            if self.exponent > other.exponent { (self, other) } else { (other, self) };
        while coarse.exponent > fine.exponent {
            if coarse.digits.abs() < ROOM {
                coarse = Self { digits: coarse.digits * 10, exponent: coarse.exponent - 1 };
            } else {
                fine = Self { digits: fine.digits / 10, exponent: fine.exponent + 1 };
            }
        }
        Self { digits: coarse.digits + fine.digits, ..fine }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.digits < 0 { "-" } else { "" }, self.digits.unsigned_abs());
        let length = digits.checked_ilog10().unwrap_or(0);
        let (places, power) = match self.exponent {
            -12..=0 => (self.exponent.unsigned_abs(), 0),
            _ => (length, self.exponent + length as i32),
        };
        let unit = 10_u64.pow(places);
        write!(f, "{sign}{}", digits / unit)?;
        if places > 0 {
            write!(f, ".{:01$}", digits % unit, places as usize)?;
        }
        if power != 0 {
            write!(f, "e{power}")?;
        }
        Ok(())
    }
}

impl defmt::Format for Decimal {
    fn format(&self, f: defmt::Formatter) {
        defmt::Display2Format(self).format(f);
    }
}
