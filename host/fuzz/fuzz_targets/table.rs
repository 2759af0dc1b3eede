//! Any bytes give numbers that keep the reader's promises, or an error that can be printed.

#![no_main]

use bayeslet_input::{DecimalMark, Domain, Error, Query, Select, Table};

fn read(table: &Table, request: u8, label: &str) -> Result<(), Error> {
    match request {
        0..4 => {
            let select = Select {
                column: (request == 1).then(|| "2".into()),
                groups: (request == 2).then(|| label.into()).into_iter().collect(),
                positive: request == 3,
            };
            let readings = table.readings(&select)?;
            let numbers = || readings.values.iter().map(|reading| reading.number());
            assert!(numbers().count() > 0 && numbers().all(f64::is_finite));
            assert!(!select.positive || numbers().all(|number| number > 0.0));
            if let Some(groups) = readings.groups {
                assert_eq!(groups.of_row.len(), readings.values.len());
                assert!(groups.of_row.iter().all(|&group| (group as usize) < groups.names.len()));
            }
        }
        4 => {
            let units = table.estimates("estimate", "se")?;
            assert!(units.standard_errors.iter().all(|&se| se > 0.0 && se.is_finite()));
            // The copy must find the very rows that were read.
            let query =
                Query::new().number("estimate", Domain::Real).number("se", Domain::Positive);
            let values = units.estimates.iter().map(|&estimate| [estimate]);
            table
                .write_extended(&table.read(&query)?.record, &["mean"], values, Vec::new())
                .unwrap();
        }
        5 => {
            let matrix = table.matrix()?;
            assert_eq!(matrix.values.len() % matrix.columns, 0);
            assert!(matrix.values.iter().all(|&value| value >= 0.0 && value.is_finite()));
        }
        6 => assert!(table.weights()?.iter().all(|&weight| weight >= 0.0)),
        _ => assert!(table.spreads(&["device"])?.rows.iter().all(|row| row.n > 0 && row.sd >= 0.0)),
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, text)) = bytes.split_first() else { return };
    let marks = [None, None, Some(DecimalMark::Point), Some(DecimalMark::Comma)];
    // Damaged gzip is refused as it is opened.
    let Ok(table) = Table::from_reader(text) else { return };
    let table = table.with_decimal_mark(marks[usize::from(choice / 8 % 4)]);
    if let Err(error) =
        read(&table, choice % 8, ["run", "label", "1", "run"][usize::from(choice / 64)])
    {
        assert!(!error.to_string().contains(char::is_control));
    }
});
