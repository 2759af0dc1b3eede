//! Numbers with as many digits as their uncertainty deserves.

use crate::Summary;

/// The decimal place to round to: -2 gives hundredths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place(i32);

fn exponent(value: f64) -> i32 {
    if value.is_normal() { value.abs().log10().floor() as i32 } else { 0 }
}

impl Place {
    /// The place of the last of `digits` significant digits of `scale`.
    pub fn of(scale: f64, digits: i32) -> Self {
        Self(exponent(scale) + 1 - digits)
    }

    /// Two digits of the shorter arm of the interval.
    pub fn of_summary(summary: &Summary) -> Self {
        let arms = [summary.median - summary.lower, summary.upper - summary.median];
        let shorter = arms.into_iter().filter(|&arm| arm > 0.0).reduce(f64::min);
        shorter.map_or(Self::of(summary.median, 4), |arm| Self::of(arm, 2))
    }

    pub fn write(self, value: f64) -> String {
        if !value.is_finite() {
            return if value.is_nan() { "-".into() } else { format!("{value}") };
        }
        let decimals = |down_to: i32| (-down_to).clamp(0, 16) as usize;
        let rounded = match self.0 {
            1..=15 => (value / 10f64.powi(self.0)).round() * 10f64.powi(self.0),
            _ => value,
        };
        if value.abs() < 0.5 * 10f64.powi(self.0) {
            format!("{:.*}", if self.0 < -8 { 0 } else { decimals(self.0) }, 0.0)
        } else if (-5..9).contains(&exponent(value)) || (-5..1).contains(&self.0) {
            format!("{rounded:.*}", decimals(self.0))
        } else {
            format!("{value:.*e}", decimals(self.0 - exponent(value)))
        }
    }
}

/// A number to `digits` significant digits.
pub(super) fn significant(value: f64, digits: i32) -> String {
    if value == 0.0 { "0".into() } else { Place::of(value, digits).write(value) }
}

/// A number that a user gave, as short as it can be written.
pub(super) fn given(value: f64) -> String {
    if (-5..12).contains(&exponent(value)) { format!("{value}") } else { format!("{value:e}") }
}

/// A summary's median and interval, all rounded alike.
pub(super) struct Rounded {
    pub median: String,
    pub lower: String,
    pub upper: String,
}

impl Rounded {
    pub fn of(summary: &Summary) -> Self {
        Self::at(summary, Place::of_summary(summary))
    }

    pub fn at(summary: &Summary, place: Place) -> Self {
        Self::by(summary, |_, value| place.write(value))
    }

    /// For a quantity that cannot be zero, such as an SD: no end is rounded to it.
    pub fn positive(summary: &Summary) -> Self {
        Self::by(summary, |place, value| {
            // The far end of a long upper arm needs no more than three digits.
            let coarsest =
                if value > 10.0 * summary.median { exponent(value) - 2 } else { i32::MIN };
            Place(place.0.min(exponent(value)).max(coarsest)).write(value)
        })
    }

    /// A CV, which is in percent already and may be as small as it likes.
    pub fn cv(summary: &Summary) -> Self {
        let Self { median, lower, upper } = Self::positive(summary);
        Self { median: median + "%", lower: lower + "%", upper: upper + "%" }
    }

    /// A share, in percent.
    pub fn share(summary: &Summary) -> Self {
        let percent = summary.map(|share| 100.0 * share);
        Self::by(&percent, |place, value| Place(place.0.max(-4)).write(value) + "%")
    }

    fn by(summary: &Summary, write: impl Fn(Place, f64) -> String) -> Self {
        let place = Place::of_summary(summary);
        let [median, lower, upper] =
            [summary.median, summary.lower, summary.upper].map(|value| write(place, value));
        Self { median, lower, upper }
    }

    pub fn interval(&self) -> String {
        format!("{} to {}", self.lower, self.upper)
    }
}

/// A probability in percent, never rounded to a certainty.
pub(super) fn chance(probability: f64) -> String {
    match 100.0 * probability {
        ..0.1 => "less than 0.1%".into(),
        percent if percent > 99.9 => "more than 99.9%".into(),
        percent @ 6.0..94.0 => format!("{percent:.0}%"),
        percent => format!("{percent:.1}%"),
    }
}

/// A level such as 0.95, in percent.
pub(super) fn level(level: f64) -> String {
    format!("{}%", (level * 1e10).round() / 1e8)
}

/// A count with its noun, such as `1 reading` or `20,000 readings`.
pub(super) fn count(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(lower: f64, median: f64, upper: f64) -> Summary {
        Summary { mean: None, median, lower, upper }
    }

    #[test]
    fn digits_follow_the_uncertainty() {
        for (summary, median, interval) in [
            (summary(3.8244, 4.1333, 4.4423), "4.13", "3.82 to 4.44"),
            (
                summary(10000000.19379, 10000000.2, 10000000.20621),
                "10000000.2000",
                "10000000.1938 to 10000000.2062",
            ),
            (summary(12345.0, 15432.0, 19876.0), "15400", "12300 to 19900"),
            (summary(1.234e-12, 2.345e-12, 4.567e-12), "2.3e-12", "1.2e-12 to 4.6e-12"),
            (summary(-0.304, -0.001, 0.296), "0.00", "-0.30 to 0.30"),
        ] {
            let rounded = Rounded::of(&summary);
            assert_eq!((&*rounded.median, &*rounded.interval()), (median, interval));
        }
    }

    #[test]
    fn a_spread_is_not_rounded_to_zero_nor_a_chance_to_a_certainty() {
        assert_eq!(
            Rounded::positive(&summary(0.00021, 0.0183, 0.061)).interval(),
            "0.0002 to 0.061"
        );
        assert_eq!(Rounded::positive(&summary(0.31, 1.04, 222.56)).interval(), "0.31 to 223");
        assert_eq!(
            [chance(0.9996), chance(0.439), chance(0.9496)],
            ["more than 99.9%", "44%", "95.0%"]
        );
        assert_eq!([count(1, "unit"), count(1234567, "unit")], ["1 unit", "1,234,567 units"]);
    }
}
