//! Decimal text to and from the core's [`Value`], with no `f64`.
//!
//! An `f32` has seven digits, so 10000000.1 and 10000000.3 are the same float. A `Value` has
//! fourteen. Both conversions here go through a 60-bit integer, to keep them.

use bayeslet_core::precision::Value;
use core::fmt;
use libm::{frexpf, scalbnf};

/// Reads a number such as `-4.70` or `1.2e-5`. One beyond the range of `f32` is not finite.
pub fn parse(text: &str) -> Option<Value> {
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    // 4.70 and 4.7 must be the same value, to the last bit.
    let fraction = fraction.trim_end_matches('0');
    let (mut digits, mut power) =
        (0, i32::from(power.parse::<i16>().ok()?) - fraction.len() as i32);
    for character in whole.chars().chain(fraction.chars()) {
        let digit = character.to_digit(10)?;
        if digits < 10_i64.pow(17) {
            digits = digits * 10 + i64::from(digit);
        } else {
            power += 1;
        }
    }
    let digits = if mantissa.starts_with('-') { -digits } else { digits };
    let (integer, shift) = times_ten_to(digits, power);
    let coarse = integer as f32;
    let fine = (integer - coarse as i64) as f32;
    let value = Value::new(scalbnf(coarse, shift), scalbnf(fine, shift));
    // A number too small for `f32` must not pass for zero.
    Some(if digits == 0 || value.to_f32().is_normal() { value } else { f32::NAN.into() })
}

/// `integer` × 10^`power`, as an integer of about 60 bits and the power of two that goes with it.
fn times_ten_to(mut integer: i64, power: i32) -> (i64, i32) {
    let mut shift = 0;
    for _ in 0..power.unsigned_abs() {
        // Leaves room for a factor of ten, and for rounding up.
        let excess = 6 - integer.unsigned_abs().leading_zeros() as i32;
        integer = shifted(integer, -excess);
        integer = if power > 0 { integer * 10 } else { integer / 10 };
        shift += excess;
    }
    (integer, shift)
}

/// `integer` × 2^`shift`.
fn shifted(integer: i64, shift: i32) -> i64 {
    if shift >= 0 { integer << shift.min(63) } else { integer >> (-shift).min(63) }
}

/// The number `digits` × 10^`power`, for the log.
pub struct Rounded {
    digits: i64,
    power: i32,
}

impl Rounded {
    /// `value`, to five digits.
    pub fn new(value: f32) -> Self {
        Self::sum(0.0.into(), value, value)
    }

    /// `origin` + `offset`, to the decimal place of the fifth digit of `scale`.
    pub fn sum(origin: Value, offset: f32, scale: f32) -> Self {
        let (coarse, fine) = origin.parts();
        // No place is shown that the floats do not hold.
        let scale = scale.abs().max(offset.abs() * 1e-2).max(coarse.abs() * 1e-9);
        if scale == 0.0 {
            return Self { digits: 0, power: 0 };
        }
        let power = libm::floorf(libm::log10f(scale)) as i32 - 4;
        let hundredths: i64 = [coarse, fine, offset]
            .into_iter()
            .map(|term| {
                let (fraction, exponent) = frexpf(term);
                let (integer, shift) = times_ten_to(scalbnf(fraction, 24) as i64, 2 - power);
                shifted(integer, shift + exponent - 24)
            })
            .sum();
        Self { digits: (hundredths + 50).div_euclid(100), power }
    }

    /// Without zeros at the end of the fraction, for a number that was typed.
    pub fn trimmed(mut self) -> Self {
        while self.power < 0 && self.digits % 10 == 0 {
            (self.digits, self.power) = (self.digits / 10, self.power + 1);
        }
        self
    }
}

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.digits < 0 { "-" } else { "" }, self.digits.unsigned_abs());
        let after_the_first = digits.checked_ilog10().unwrap_or(0);
        let (places, exponent) = match self.power {
            -12..=0 => (self.power.unsigned_abs(), 0),
            _ => (after_the_first, self.power + after_the_first as i32),
        };
        let unit = 10_u64.pow(places);
        write!(f, "{sign}{}", digits / unit)?;
        if places > 0 {
            write!(f, ".{:01$}", digits % unit, places as usize)?;
        }
        if exponent != 0 {
            write!(f, "e{exponent}")?;
        }
        Ok(())
    }
}

impl defmt::Format for Rounded {
    fn format(&self, f: defmt::Formatter) {
        defmt::Display2Format(self).format(f);
    }
}
