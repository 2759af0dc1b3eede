//! Telling a unit from other text, and converting between its prefixes.

#[rustfmt::skip]
const PREFIXES: [(&str, i32); 16] = [
    ("m", -3), ("k", 3), ("K", 3), ("µ", -6), ("μ", -6), ("u", -6), ("n", -9), ("p", -12),
    ("c", -2), ("d", -1), ("h", 2), ("M", 6), ("G", 9), ("milli", -3), ("micro", -6), ("kilo", 3),
];
#[rustfmt::skip]
const UNPREFIXED: &[&str] = &[
    "ppm", "ppb", "ppt", "dB", "dBm", "rpm", "psi", "lb", "lbs", "oz", "ozt", "ct", "gr", "GN",
    "dwt", "in", "inch", "inches", "ft", "feet", "mil", "min", "h", "counts", "LSB", "cps", "NTU",
    "pH", "pcs", "deg", "Deg", "degrees", "degC", "degF", "*C", "*F", "Grad", "Celsius", "celsius",
    "Fahrenheit", "kelvin", "hertz", "mmHg", "inHg", "atm", "kgf", "lbf", "lux", "percent", "k",
    "'C", "KG", "LB", "PCS",
];

/// The unit that starts the text after a number. A status may follow it, but no other number.
pub(crate) fn leading(text: &str) -> Option<&str> {
    if prefixed(text).is_some() {
        return Some(text);
    }
    let mut words = text.split(' ').filter(|word| !word.is_empty());
    let first = words.next().filter(|word| is_unit(word))?;
    let second = words.clone().next().filter(|second| continues(first, second));
    let end = second
        .and_then(|second| Some(first.len() + text[first.len()..].find(second)? + second.len()));
    (!words.any(|word| word.contains(|c: char| c.is_ascii_digit())))
        .then(|| &text[..end.unwrap_or(first.len())])
}

/// Whether two words make one unit, as in `V DC` and `deg C`.
pub(crate) fn continues(first: &str, second: &str) -> bool {
    matches!(second, "AC" | "DC" | "RMS" | "rms" | "RH")
        || matches!(first, "°" | "deg" | "Deg" | "degrees" | "Grad") && is_unit(second)
}

/// Whether a unit may be a laboratory's flag for high, low or normal instead.
pub(crate) fn is_flag(unit: &str) -> bool {
    matches!(unit, "H" | "L" | "N")
}

pub(crate) fn is_unit(word: &str) -> bool {
    let is_known = |part: &str| {
        let base = part.trim_end_matches(['^', '2', '3', '²', '³']);
        prefixed(if base.ends_with(['m', 's']) { base } else { part }).is_some()
    };
    let parts = || word.split(['/', '·']);
    let is_ratio =
        || word != "N/A" && (parts().all(is_known) || word.len() > 4 && parts().any(is_known));
    let is_sign = || word.len() < 8 && word.starts_with(['°', 'º', '℃', '℉', '%', '‰']);
    is_known(word)
        || !word.contains([',', ';']) && (is_sign() || word.contains(['/', '·']) && is_ratio())
}

/// A unit as a power of ten and a symbol.
fn prefixed(unit: &str) -> Option<(i32, &str)> {
    let with_prefix = |&(prefix, power)| Some((power, symbol(unit.strip_prefix::<&str>(prefix)?)?));
    let plain = symbol(unit).or_else(|| UNPREFIXED.contains(&unit).then_some(unit));
    plain.map(|symbol| (0, symbol)).or_else(|| PREFIXES.iter().find_map(with_prefix))
}

fn symbol(unit: &str) -> Option<&str> {
    Some(match unit {
        "V" | "A" | "W" | "F" | "H" | "Hz" | "s" | "g" | "m" | "L" | "mol" | "M" | "Pa" | "bar"
        | "N" | "J" | "K" | "C" | "T" | "S" | "Wh" | "Ah" | "Bq" | "Sv" | "Gy" | "eV" | "lx"
        | "VA" | "U" | "IU" | "Eq" | "Torr" | "rad" | "VDC" | "VAC" | "ADC" | "AAC" | "Vdc"
        | "Vac" | "Adc" | "Vpp" | "Vrms" => unit,
        "l" => "L",
        "\u{3a9}" | "\u{2126}" | "ohm" | "ohms" | "Ohm" | "Ohms" | "OHM" => "\u{3a9}",
        "v" | "volt" | "volts" | "Volt" | "Volts" => "V",
        "amp" | "amps" | "Amp" | "Amps" | "Ampere" => "A",
        "gram" | "grams" | "Gramm" => "g",
        "sec" | "second" | "seconds" | "Second" | "Seconds" => "s",
        "pascal" | "pascals" => "Pa",
        "watt" | "watts" => "W",
        "newton" | "newtons" => "N",
        "meter" | "meters" | "metre" | "metres" => "m",
        _ => return None,
    })
}

/// The power of ten that turns a number in the unit `from` into one in `to`.
pub(crate) fn shift(from: &str, to: &str) -> Option<i32> {
    let parts = |unit| str::split(unit, ['/', ' ']).map(|part| prefixed(part).unwrap_or((0, part)));
    let powers = || parts(from).zip(parts(to)).map(|(from, to)| from.0 - to.0);
    let is_alike = parts(from).map(|part| part.1).eq(parts(to).map(|part| part.1));
    is_alike.then(|| powers().take(1).sum::<i32>() - powers().skip(1).sum::<i32>())
}

/// A name such as `K (mmol/L)` as its stem and its unit.
pub(crate) fn split_name(name: &str) -> (&str, Option<&str>) {
    let split = name.strip_suffix([')', ']', '）']).and_then(|n| n.split_once(['(', '[', '（']));
    let is_short = |unit: &&str| {
        (1..=16).contains(&unit.len()) && (!unit.contains(' ') || leading(unit) == Some(unit))
    };
    split.map_or((name, None), |(stem, unit)| (stem.trim(), Some(unit.trim()).filter(is_short)))
}
