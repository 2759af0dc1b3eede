//! One workbook in both formats, with a sheet of notes and two tables, and one with gaps.

use bayeslet_input::{Domain, Error, Query, Reading, Table};

const BOOKS: [&[u8]; 2] = [include_bytes!("sheets.xlsx"), include_bytes!("sheets.ods")];

#[test]
fn a_sheet_reads_as_its_table_does() {
    let query = Query::new().readings(None, Domain::Reading);
    for book in BOOKS {
        let sheet = |name| Table::from_reader(book).unwrap().with_sheet(name);
        let low = sheet(Some("low")).read(&query.clone().label("day")).unwrap();
        let readings = [Reading::Value(998.0), Reading::Value(1.002), Reading::Below(0.5)];
        assert!(low.numbers[0].readings().eq(readings));
        assert_eq!(low.labels[0].names, ["2026-03-02", "2026-03-03"]);
        assert_eq!(
            (low.record.sheet.as_deref(), low.record.first_line, low.record.skipped),
            (Some("Low"), 4, 1)
        );

        let error = |name| sheet(name).read(&query).unwrap_err().to_string();
        assert_eq!(error(Some("3")), "line 5, column 2 (\"K\"): \"#DIV/0!\" is not a number");
        assert_eq!(error(None), "several sheets hold numbers: \"Low\", \"High\"");
        assert!(error(Some("Mid")).contains("the sheets are \"Notes\", \"Low\", \"High\""));
        let cut_short = Table::from_reader(&book[..book.len() / 2]).unwrap();
        assert!(matches!(cut_short.read(&query), Err(Error::Workbook(_))));
    }
}

#[test]
fn an_empty_cell_at_the_end_of_a_row_is_a_missing_value() {
    let table = Table::from_reader(&include_bytes!("gap.xlsx")[..]).unwrap();
    let data = table.read(&Query::new().readings(None, Domain::Real)).unwrap();
    assert_eq!((&data.numbers[0].values[..], data.record.skipped), (&[4.0, 3.9, 4.7][..], 2));
}
