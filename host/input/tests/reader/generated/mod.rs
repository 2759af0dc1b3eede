//! Awkward files with known readings. They are written as their makers write them, with no regard
//! for the reader's rules, and each must give its readings or a refusal.

mod dice;
mod instruments;
mod sheets;

use bayeslet_input::{Domain, Error, Query, Table};
use dice::Dice;

pub struct File {
    pub text: String,
    pub readings: Vec<f64>,
    /// The name or the position of the readings, if the file has other numbers that may be readings.
    pub column: Option<String>,
}

pub const MAKERS: [fn(&mut Dice) -> File; 10] = [
    sheets::spreadsheet,
    sheets::spreadsheet,
    sheets::typed_column,
    sheets::data_frame,
    instruments::serial_log,
    instruments::labels_in_turn,
    instruments::balance,
    instruments::logger,
    instruments::oscilloscope,
    instruments::labview,
];

pub fn file(seed: u64) -> File {
    let mut dice = Dice::new(seed);
    let file = MAKERS[seed as usize % MAKERS.len()](&mut dice);
    let end = dice.pick(&["\n", "\n", "\r\n", "\r\n", "\r", "\r\r\n"]);
    File { text: file.text.replace('\n', end), ..file }
}

fn read(file: &File, column: Option<&str>) -> Result<Vec<f64>, Error> {
    let query = Query::new().readings(column, Domain::Real);
    Ok(Table::from_text(&file.text)?.read(&query)?.numbers.remove(0).values)
}

pub fn is_right(file: &File, read: &[f64]) -> bool {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs();
    read.len() == file.readings.len() && read.iter().zip(&file.readings).all(is_close)
}

/// What the file gives by default and, if that is a refusal or it needs one, with its column named.
pub fn outcomes(file: &File) -> Vec<Result<Vec<f64>, Error>> {
    let by_default = read(file, None);
    let named = file.column.as_deref().map(|column| read(file, Some(column)));
    Some(by_default)
        .filter(|read| read.is_ok() || named.is_none())
        .into_iter()
        .chain(named)
        .collect()
}

#[test]
fn each_gives_its_readings_or_a_refusal_and_refusals_are_rare() {
    const FILES: u64 = 3000;
    let mut refusals = Vec::new();
    for seed in 0..FILES {
        let file = file(seed);
        for outcome in outcomes(&file) {
            match outcome {
                Ok(read) => {
                    assert!(is_right(&file, &read), "{seed}: {:?} gave {read:?}", file.text)
                }
                Err(error) => refusals.push(format!("{seed}: {error}")),
            }
        }
    }
    assert!(refusals.len() as u64 <= FILES / 50, "{} refusals: {refusals:#?}", refusals.len());
}
