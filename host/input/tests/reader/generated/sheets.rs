//! Tables that people type, and those that R and pandas write.

use super::File;
use super::dice::{Dice, clock, values};

const TITLES: [&str; 9] = [
    "Precision study",
    "Potassium, ward 3",
    "Run 12",
    "Balance check",
    "QC report March 2026",
    "2026-03-02",
    "Method: ISE (indirect)",
    "Messprotokoll",
    "Results of the second week",
];
const NAMES: [&str; 10] = [
    "value",
    "K",
    "weight",
    "Mass (g)",
    "Glucose",
    "Result",
    "conc",
    "Messwert",
    "OD600",
    "Net weight",
];
const SETTINGS: [[&str; 2]; 9] = [
    ["Operator", "Ann"],
    ["Instrument", "XR 200"],
    ["Lot", "1234"],
    ["Date", "2026-03-02"],
    ["Temperature", "23.5"],
    ["Gain", "4"],
    ["Wavelength (nm)", "450"],
    ["Dilution:", "10"],
    ["Serial no.", "88012345"],
];
const PEOPLE: [&str; 12] =
    ["Ann", "Bob", "Eve", "Max", "Ida", "Tom", "Lea", "Joe", "Mia", "Sam", "Kim", "Uma"];

/// A column of labels under its name.
fn labels(dice: &mut Dice, count: usize) -> (&'static str, Vec<String>) {
    let (name, label): (_, fn(usize) -> String) = match dice.below(10) {
        0 | 1 => (dice.pick(&["rep", "No.", "#", "Nr", "n"]), |row| (row + 1).to_string()),
        2 | 3 => (dice.pick(&["id", "Sample", "Probe", "tube"]), |row| format!("S{}", row + 1)),
        4 => ("Sample ID", |row| format!("Sample {}", row + 1)),
        5 => ("code", |row| {
            format!("{}{}", char::from(b'A' + (row % 26) as u8), ["", "x"][row / 26])
        }),
        6 => ("who", |row| format!("{}{}", PEOPLE[row % 12], ["", "a", "ie", "o"][row / 12])),
        7 => ("Time", clock),
        8 => ("Date", |row| format!("{:02}.{:02}.2026", row % 28 + 1, row / 28 + 3)),
        _ => ("at", |row| format!("{}h", row / 20 * 2)),
    };
    let mut labels: Vec<String> = (0..count).map(label).collect();
    if labels[0].starts_with(['S', '1']) && dice.one_in(6) {
        labels[dice.pick(&[0, count - 1])] = dice.pick(&["Control", "QC"]).into();
    }
    (name, labels)
}

fn footer(dice: &mut Dice, readings: &[f64], places: usize) -> Vec<[String; 2]> {
    let n = readings.len() as f64;
    let mean = readings.iter().sum::<f64>() / n;
    let sd = (readings.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
    let names = dice.pick(&[
        ["Mean", "SD", "CV %", "n"],
        ["Average", "Std. Dev.", "RSD", "Count"],
        ["Mittelwert", "Standardabweichung", "VK", "Anzahl"],
        ["Moyenne", "Écart type", "CV", "N"],
    ]);
    let rows = names.into_iter().zip([mean, sd, 100.0 * sd / mean, n]).take(1 + dice.below(4));
    rows.map(|(name, value)| [name.into(), format!("{value:.places$}")]).collect()
}

pub fn spreadsheet(dice: &mut Dice) -> File {
    let (count, name, has_header) = (dice.count(), dice.pick(&NAMES), !dice.one_in(3));
    let (cells, (label_name, labels)) = (dice.series(count), labels(dice, count));
    let (separator, mark) = dice.pick(&[
        (",", "."),
        (",", "."),
        (";", ","),
        ("\t", "."),
        ("\t", ","),
        (", ", "."),
        ("|", "."),
        ("  ", "."),
        (",", ","),
    ]);
    let number = |cell: &str| {
        if cell.parse::<f64>().is_ok() { cell.replace('.', mark) } else { cell.into() }
    };
    let mut rows: Vec<Vec<String>> = Vec::new();
    if dice.one_in(3) {
        rows.push(vec![dice.pick(&TITLES).into()]);
        rows.extend(dice.one_in(2).then(Vec::new));
    }
    if dice.one_in(3) {
        rows.extend(
            dice.some(&SETTINGS).iter().map(|[name, value]| vec![(*name).into(), number(value)]),
        );
        rows.extend(dice.one_in(2).then(Vec::new));
    }
    let extra = dice.pick(&[None, None, None, Some("flag"), Some("note"), Some("humidity")]);
    // Between spaces, a position is of the words and not of the cells.
    let extra = extra.filter(|&extra| extra != "humidity" || has_header || separator != "  ");
    if has_header {
        rows.push([label_name, name].into_iter().chain(extra).map(String::from).collect());
        rows.extend(
            (separator != "  " && dice.one_in(8)).then(|| vec![String::new(), "mg/dL".into()]),
        );
    }
    let (mut readings, gap) = (Vec::new(), dice.pick(&["NA", "n/a", "-", "#N/A"]));
    for (label, cell) in labels.into_iter().zip(&cells) {
        let is_missing = dice.one_in(25);
        readings.extend(cell.parse::<f64>().ok().filter(|_| !is_missing));
        let mut row = vec![label, if is_missing { gap.into() } else { number(cell) }];
        row.extend(extra.map(|extra| match extra {
            "flag" => dice.pick(&["H", "L", "N", "N"]).into(),
            "note" => dice.pick(&["ok", "ok", "repeated", "new lot", "see log"]).into(),
            _ => number(&format!("4{}.{}", dice.below(10), dice.below(10))),
        }));
        rows.push(row);
        rows.extend(dice.one_in(40).then(Vec::new));
    }
    if dice.one_in(4) {
        rows.extend(dice.one_in(2).then(Vec::new));
        let places = cells[0].split_once('.').map_or(0, |(_, digits)| digits.len()) + 1;
        rows.extend(
            footer(dice, &readings, places)
                .into_iter()
                .map(|[name, value]| vec![name, number(&value)]),
        );
    }
    // A spreadsheet saves a rectangle, which need not start in its first column.
    let is_saved = separator.len() == 1 && dice.one_in(2);
    let (width, indent) = (2 + extra.iter().len(), usize::from(is_saved && dice.one_in(6)));
    let line = |mut row: Vec<String>| {
        row.resize(if is_saved { width } else { row.len() }, String::new());
        let quote = |cell: &String| {
            if cell.contains(separator) { format!("\"{cell}\"") } else { cell.clone() }
        };
        separator.repeat(indent) + &row.iter().map(quote).collect::<Vec<_>>().join(separator) + "\n"
    };
    let column = if has_header { name.into() } else { (2 + indent).to_string() };
    let needs_column = extra == Some("humidity") || has_header && dice.one_in(4);
    File {
        text: rows.into_iter().map(line).collect(),
        readings,
        column: needs_column.then_some(column),
    }
}

pub fn typed_column(dice: &mut Dice) -> File {
    let (count, mark) = (dice.count(), dice.pick(&[".", ".", ","]));
    let (cells, unit) = (dice.series(count), dice.pick(&["", "", "", " g", "mV", " mmol/L", " %"]));
    let mut text = String::new();
    for (chance, choices) in
        [(3, &TITLES[..]), (4, &["# lot 12", "Gain: 128", "-------", ""]), (2, &NAMES)]
    {
        if dice.one_in(chance) {
            text += &format!("{}\n", dice.pick(choices));
        }
    }
    let between = if mark == "." {
        dice.pick(&["\n", "\n", "\n", "\n\n", ",\n", ", ", " "])
    } else {
        dice.pick(&["\n", "\n", "; "])
    };
    let spelt: Vec<_> = cells.iter().map(|cell| cell.replace('.', mark) + unit).collect();
    File { text: text + &spelt.join(between), readings: values(&cells), column: None }
}

pub fn data_frame(dice: &mut Dice) -> File {
    let (count, has_group, has_other) = (dice.count(), dice.one_in(2), dice.one_in(3));
    let (cells, others, name) =
        (dice.series(count), dice.series(count), dice.pick(&["x", "value", "conc", "V1"]));
    // The separator, the decimal mark, the quotation mark, the index's name and its start.
    let (separator, mark, quote, corner, first) = dice.pick(&[
        (",", ".", "\"", Some(""), 1),
        (";", ",", "\"", Some(""), 1),
        (" ", ".", "\"", None, 1),
        ("\t", ".", "", None, 1),
        ("   ", ".", "", None, 1),
        (",", ".", "", Some(""), 0),
        (",", ".", "", Some("Unnamed: 0"), 0),
        ("\t", ".", "", Some("index"), 0),
    ]);
    let quoted = |text: &str| format!("{quote}{text}{quote}");
    let names = [corner, has_group.then_some("group"), Some(name), has_other.then_some("y")];
    let mut text = names.into_iter().flatten().map(quoted).collect::<Vec<_>>().join(separator);
    let (mut index, is_subset, mut readings) = (first, dice.one_in(3), Vec::new());
    for (cell, other) in cells.iter().zip(others) {
        // Both drop trailing zeros.
        let value = cell.parse::<f64>().ok().filter(|_| !dice.one_in(25));
        let spelt =
            value.map_or(["", "NA"][first].into(), |value| value.to_string().replace('.', mark));
        let group = has_group.then(|| quoted(dice.pick(&["a", "b", "ctl"])));
        let row = [
            Some(quoted(&index.to_string())),
            group,
            Some(spelt),
            has_other.then(|| other.replace('.', mark)),
        ];
        text += &format!("\n{}", row.into_iter().flatten().collect::<Vec<_>>().join(separator));
        readings.extend(value);
        index += 1 + if is_subset { dice.below(4) } else { 0 };
    }
    File { text, readings, column: has_other.then(|| name.into()) }
}
