//! What serial ports, balances, loggers and oscilloscopes write.

use super::File;
use super::dice::{Dice, clock, scientific, values};

const BANNERS: [&str; 9] = [
    "ets Jun  8 2016 00:22:57",
    "rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)",
    "HX711 demo v1.2",
    "Initializing...",
    "Found sensor at 0x76",
    "Sample rate: 80 Hz",
    "Offset = 8123",
    "IP address: 192.168.1.17",
    "Setup done",
];

/// The lines, each after what a terminal or a logging library puts before it.
fn stamped(dice: &mut Dice, lines: Vec<String>) -> String {
    let style = dice.below(12);
    let line = |(row, line): (usize, String)| match style {
        0 => format!("{}.{:03} -> {line}\n", clock(row), row * 37 % 1000),
        1 => format!("[{}] {line}\n", clock(row)),
        2 => format!("[{:5}.{:06}] {line}\n", row * 2, row * 7919),
        3 => format!("2026-03-02 {},{:03} INFO {line}\n", clock(row), row * 37 % 1000),
        4 => format!("2026-03-02T{}Z {line}\n", clock(row)),
        5 => format!("I ({}) {line}\n", 318 + row * 1000),
        _ => format!("{line}\n"),
    };
    lines.into_iter().enumerate().map(line).collect()
}

fn banner(dice: &mut Dice) -> Vec<String> {
    let lines = if dice.one_in(2) { dice.some(&BANNERS) } else { Vec::new() };
    lines.into_iter().map(String::from).collect()
}

pub fn serial_log(dice: &mut Dice) -> File {
    let (count, mut lines) = (dice.count(), banner(dice));
    let (cells, others) = (dice.series(count), dice.series(count));
    let (name, other) =
        dice.pick(&[("Temp", "Hum"), ("az", "ax"), ("ch1", "ch0"), ("Load cell", "Supply")]);
    let (mark, unit) = (
        dice.pick(&[": ", ":", "=", " = ", ":\t", " "]),
        dice.pick(&["", "", " C", " mV", "g", " hPa"]),
    );
    let (between, form) = (dice.pick(&[" ", ", ", "\t", " | ", ";"]), dice.below(7));
    let mut readings = Vec::new();
    for (row, (cell, second)) in cells.iter().zip(others).enumerate() {
        let cell = if dice.one_in(30) { "nan" } else { cell };
        readings.extend(cell.parse::<f64>().ok().filter(|value| !value.is_nan()));
        let own = format!("{name}{mark}{cell}{unit}");
        lines.push(match form {
            0 => format!("{other}{mark}{second}{between}{own}"),
            1 => format!("{{\"{other}\": {second}, \"{name}\": {cell}}}"),
            2 => format!("millis{mark}{}{between}{own}", 1003 + row * 1004),
            3 => format!("{cell}{unit}"),
            4 => format!("Reading {}: {cell}{unit}", row + 1),
            _ => own,
        });
        lines.extend((form != 3 && dice.one_in(40)).then(|| "WiFi lost, retrying".into()));
    }
    File { text: stamped(dice, lines), readings, column: (form < 2).then(|| name.into()) }
}

pub fn labels_in_turn(dice: &mut Dice) -> File {
    let names = dice.pick(&[
        &["X", "Y", "Z"][..],
        &["T", "H"],
        &["A0", "A1"],
        &["Temp", "Hum"],
        &["ax", "ay", "az"],
    ]);
    let (count, mut lines) = (dice.count(), banner(dice));
    let series: Vec<_> = names.iter().map(|_| dice.series(count)).collect();
    let (mark, is_parted) = (dice.pick(&[" ", " ", "\t", ",", ": ", "="]), dice.one_in(4));
    for row in 0..count {
        lines.extend(
            names.iter().zip(&series).map(|(name, cells)| format!("{name}{mark}{}", cells[row])),
        );
        lines.extend(is_parted.then(String::new));
    }
    File { text: stamped(dice, lines), readings: values(&series[1]), column: Some(names[1].into()) }
}

/// Balances and meters, which pad their signs and change their ranges.
pub fn balance(dice: &mut Dice) -> File {
    let (count, form, mut readings) = (dice.count(), dice.below(11), Vec::new());
    let cells = dice.series(count);
    let mut line = |(row, cell): (usize, &String)| {
        let (sign, digits) =
            cell.strip_prefix('-').map_or(("+", &cell[..]), |digits| ("-", digits));
        let (minus, is_stable) = (sign.replace('+', " "), !dice.one_in(5));
        if (7..9).contains(&form) && dice.one_in(20) {
            return ["+9.90000000E+37\n", "NDCV+9.90000000E+37\n"][form - 7].into();
        }
        readings.push(cell.parse().unwrap());
        match form {
            0 => format!("{sign} {digits:>9} g  \n"),
            1 => format!("N     {sign} {digits:>9} g\n"),
            2 => format!("{},{sign}{digits:0>9}  g\n", if is_stable { "ST" } else { "US" }),
            3 => format!("S {} {cell:>10} g\n", if is_stable { "S" } else { "D" }),
            4 => format!("{cell:>11} g {}\n", if is_stable { "" } else { "?" }),
            5 => format!("ST,GS,{minus}{digits:>9}kg\n"),
            6 => format!("{:03}  {}  {minus} {digits:>9} g\n", row + 1, clock(row)),
            7 => format!("{}\n", scientific(cell)),
            8 => format!("NDCV{}\n", scientific(cell)),
            9 if row > 0 && !is_stable => {
                format!("{} {:.1} mV DC\n", clock(row), 1e3 * readings[row])
            }
            9 => format!("{} {cell} V DC\n", clock(row)),
            _ => format!(
                "{}VDC,+{}.{:03}SECS,+{row:05}RDNG#\n",
                scientific(cell),
                row,
                row * 37 % 1000
            ),
        }
    };
    let text = cells.iter().enumerate().map(&mut line).collect();
    File { text, readings, column: None }
}

pub fn logger(dice: &mut Dice) -> File {
    let (count, has_other) = (dice.count(), dice.one_in(2));
    let (cells, others) = (dice.series(count), dice.series(count));
    let (separator, mark) = dice.pick(&[(",", "."), (";", ","), ("\t", ".")]);
    let settings = [
        "Logger name~Bath 2",
        "Serial number~10238841",
        "Firmware~2.1.4",
        "Interval~7~s",
        "Start~2026-03-02 08:00:00",
        "High alarm~25.5",
        "Low alarm~2",
        "Points~40",
        "Battery: 3.61 V",
        "[Data]",
        "",
    ];
    let mut text: String = dice.some(&settings).iter().map(|line| format!("{line}\n")).collect();
    let (is_counted, has_date) = (dice.one_in(2), dice.one_in(2));
    let mut row = |cells: [&str; 5]| {
        let shown = cells.into_iter().zip([is_counted, has_date, true, has_other, true]);
        text += &(shown
            .filter_map(|(cell, is_shown)| is_shown.then_some(cell))
            .collect::<Vec<_>>()
            .join("~")
            + "\n");
    };
    row(["Record", "Date", "Time", "Batt", "Level"]);
    for units in dice.some(&[["RN", "TS", "TS", "Volts", "meters"], ["", "", "", "Smp", "Avg"]]) {
        row(units);
    }
    for (at, (cell, other)) in cells.iter().zip(&others).enumerate() {
        row([
            &(at + 17).to_string(),
            "03/02/2026",
            &clock(at),
            &other.replace('.', mark),
            &cell.replace('.', mark),
        ]);
    }
    File {
        text: text.replace('~', separator),
        readings: values(&cells),
        column: has_other.then(|| "Level".into()),
    }
}

pub fn oscilloscope(dice: &mut Dice) -> File {
    let (count, form) = (dice.count(), dice.below(6));
    let (cells, mut text) = (dice.series(count), String::new());
    text += [
        "Model,MSO54\nFirmware Version,1.26\n\nWaveform Type,ANALOG\nHorizontal Units,s\nSample Interval,4e-07\nRecord Length,40\nProbe Attenuation,10\nVertical Offset,0\nLabel,\nTIME,CH1\n",
        "x-axis,1\nsecond,Volt\n",
        "X,CH1,Start,Increment,\nSequence,Volt,-1.000000e-03,1.000000e-04,\n",
        "Time,Channel A\n(ms),(V)\n\n",
        "LECROYWR,12345,Waveform\nSegments,1,SegmentSize,40\nSegment,TrigTime,TimeSinceSegment1\n#1,02-Mar-2026 08:00:00,0\nTime,Ampl\n",
        "Record Length,40\nSample Interval,4e-07\nVertical Scale,0.5\n",
    ][form];
    for (row, cell) in cells.iter().enumerate() {
        let time = (row as f64 - 2.0) * 4e-7;
        text += &match form {
            2 => format!("{row},{},\n", scientific(cell)),
            3 => format!("{:.8},{cell}\n", time * 1e3),
            _ => format!("{time:.4e},{}\n", scientific(cell)),
        };
    }
    File { text, readings: values(&cells), column: None }
}

pub fn labview(dice: &mut Dice) -> File {
    let (count, has_times, mark) = (dice.count(), dice.one_in(2), dice.pick(&[".", ","]));
    let (cells, others, channels) = (dice.series(count), dice.series(count), 1 + dice.below(2));
    let mut text = format!(
        "LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\nDecimal_Separator\t{mark}\nDate\t2026/03/02\n***End_of_Header***\t\n\t\nChannels\t{channels}\t\n"
    );
    for (name, value) in [
        ("Samples", &*count.to_string()),
        ("Y_Unit_Label", "Volts"),
        ("X0", "0.0000000000000000E+0"),
        ("Delta_X", "0.100000"),
    ] {
        text += &format!("{name}{}\t\n", format!("\t{value}").repeat(channels).replace('.', mark));
    }
    text += &format!(
        "***End_of_Header***\t\t\nX_Value\tVoltage{}\tComment\n",
        "\tVoltage_0".repeat(channels - 1)
    );
    let readings = values(&cells);
    for (row, (value, other)) in readings.iter().zip(values(&others)).enumerate() {
        let time = if has_times { format!("{:.6}", row as f64 / 10.0) } else { String::new() };
        text += &format!("{time}\t{value:.6}{}\n", format!("\t{other:.6}").repeat(channels - 1))
            .replace('.', mark);
    }
    File { text, readings, column: (channels > 1).then(|| "Voltage".into()) }
}
