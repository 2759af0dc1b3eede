//! Tables as people save or type them.

use bayeslet_input::{DecimalMark, Error, MAX_ROWS, Reading, Select, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn select(column: Option<&str>, groups: &[&str]) -> Select {
    Select {
        column: column.map(Into::into),
        groups: groups.iter().map(|name| name.to_string()).collect(),
        ..Select::default()
    }
}

fn numbers_of(table: &Table, column: Option<&str>) -> Result<Vec<f64>, String> {
    let readings = table.readings(&select(column, &[])).map_err(|error| error.to_string())?;
    Ok(readings.values.into_iter().map(Reading::number).collect())
}

fn numbers(text: &str) -> Result<Vec<f64>, String> {
    numbers_of(&Table::from_text(text).unwrap(), None)
}

/// Checks that each text is refused with its words, and reports all that are not.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(text, words)| (text, words, numbers(text)));
    let wrong: Vec<_> = results
        .filter(|(_, words, got)| !got.as_ref().is_err_and(|e| e.contains(*words)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_spelling_gives_the_clean_result() {
    let spellings = [
        "4.0\n3.9\n4.7\n",
        "4.0\r3.9\r4.7",
        "\u{feff}4.0\r\n\r\n3.9\r\n   \r\n4.7\r\n\r\n",
        "4.0, 3.9, 4.7",
        "4.0,3.9,4.7,\n",
        "\u{feff}4.0 3.9   4.7\n",
        "4.0\t3.9\t4.7",
        "4.0,3.9, 4.7",
        "4,0; 3,9; 4,7",
        "4,0 3,9 4,7",
        "4,0, 3,9, 4,7",
        "\"4,0\",\"3,9\",\"4,7\"",
        "[4.0, 3.9, 4.7]",
        "K: 4.0 3.9 4.7",
        "K,4.0,3.9,4.7",
        "value\n4.0, 3.9, 4.7\n",
        "My readings\n4.0 3.9 4.7\n",
        "4,0\n3,9\n4,7\n",
        "4\n3,9\n4,7\n",
        "Kalium\r\n4,0\r\n3,9\r\n4,7\r\n",
        "value\n\"4,0\"\n\"3,9\"\n\"4,7\"\n",
        "value\n 4.0 \n+.39e1\n\"47E-1\"\n",
        "Potassium, mmol/L\n4,0\n3,9\n4,7",
        "<script>alert(1)</script>\n4.0\n3.9\n4.7",
        "=1+1\n4.0\n3.9\n4.7",
        "2h,value\nA,4.0\nB,3.9\nC,4.7",
        "Na\n4.0\n3.9\n4.7",
        "25-OH vitamin D\n4.0\n3.9\n4.7",
        "Potassium, ward 3\nvalue\n4,0\n3,9\n4,7",
        "Potassium results\nK\n4.0\n3.9\n4.7",
        "Run 12\n\nK (mmol/L)\n4.0\n3.9\n4.7",
        "value\nmmol/L\n4.0\n3.9\n4.7",
        "# Exported: 2024-01-02\n# Lot 12\n4.0\n# rinsed\n3.9\n4.7",
        "4.0,\n3.9,\n4.7,\n,\n",
        "sample,K\nA,4.0\nB,3.9\nC,4.7",
        "sample, K\nS 1, \"4.0\"\nS 2, 3.9\nS 3, 4.7",
        "sep=,\nweight\n4.0\n3.9\n4.7",
        "sep=;\nProbe;K;\nA;4,0;\nB;3,9;\n;;\nC;4,7;",
        "Report 2024,\n,\nsample,K\nA,4.0\nB,3.9\nC,4.7",
        "Operator,Ann\nLot,1234\n\nsample,value\nA,4.0\nB,3.9\nC,4.7",
        "Lot;1234\nDate;Probe;K\n01.02.2024;A;4,0\n01.02.2024;B;3,9\n01.02.2024;C;4,7",
        "sample\tK\tnote\nA\t4,0\tfine, really\nB\t3,9\nC\t4,7\t",
        "sample,K,note\nA,4.0,\"two\nlines, here\"\nB,3.9,5\" tube\nC,4.7,",
        "sample   K\nA        4,0\nB        3,9\nC        4,7",
        "A,4.0\nB,3.9\nC,4.7",
        "id,Value (mmol/L)\n1001,4.0\n1007,3.9\n1003,4.7",
        ",value\n0,4.0\n1,3.9\n2,4.7",
        "\"\",\"value\"\n\"1\",4.0\n\"2\",3.9\n\"3\",4.7",
        "run,rep,READING\n1,1,4.0\n1,2,3.9\n2,1,4.7",
        "Details,Values\nsample,value\n,mmol/L\nA,4.0\nB,3.9\nC,4.7",
        "id,K\n,mg\nA,4.0\nB,3.9\nC,4.7",
        "time|K\n12:30|4.0\n12:31|3.9\n12:32|4.7",
    ];
    let results = spellings.iter().map(|text| (text, numbers(text)));
    let wrong: Vec<_> = results.filter(|(_, got)| *got != Ok(vec![4.0, 3.9, 4.7])).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn signs_and_thousands_are_read_where_the_file_shows_what_they_are() {
    for (text, expected) in [
        ("\u{2212}1.5\n2e\u{2212}1", vec![-1.5, 0.2]),
        ("140,139,138", vec![140.0, 139.0, 138.0]),
        ("value\n1,234\n0,852", vec![1.234, 0.852]),
        ("a;value\nx;1,234\ny;1,250", vec![1.234, 1.25]),
        ("a;value\nx;1.234\ny;0.852", vec![1.234, 0.852]),
        ("value\n1.234\n1.250", vec![1.234, 1.25]),
        ("value\n\"1,234.5\"\n\"1,250\"\n998.1", vec![1234.5, 1250.0, 998.1]),
        ("a;value\nx;1.234,5\ny;1.250\nz;998,1", vec![1234.5, 1250.0, 998.1]),
        ("value\n1\u{a0}234,5\n1'250", vec![1234.5, 1250.0]),
        ("sample,value\nS 1,140\nS 2,139", vec![140.0, 139.0]),
        ("run,value\n1,98\n2,97", vec![98.0, 97.0]),
        ("Sample ID,K\nSample 1,98\nSample 2,97", vec![98.0, 97.0]),
        ("4.0", vec![4.0]),
    ] {
        assert_eq!(numbers(text), Ok(expected), "{text:?}");
    }
}

#[test]
fn what_could_be_read_two_ways_is_never_guessed() {
    assert_refused(&[
        (
            "value\n\"1,234\"\n\"1,250\"",
            "line 2, column 1 (\"value\"): \"1,234\" could be read two",
        ),
        ("value\n998.5\n1,002", "line 3, column 1"),
        ("a;value\nx;998\ny;1.002", "\"1.002\" could be read two ways"),
        ("value\n4,0\n3.900", "\"3.900\" could be read two ways"),
        ("1,98\n2,97\n3,99", "comma between two numbers"),
        ("1,98\n1,97\n2,99", "comma between two numbers"),
        ("98,97\n96,99\n97,97", "comma between two numbers"),
        ("S 1,98\nS 2,97", "comma between two numbers"),
        ("4,5", "comma between two numbers"),
        ("40, 39,38", "column 2: \"39,38\""),
        ("1 140\n2 139", "several columns"),
    ]);
    let read = |text, mark, column| {
        numbers_of(&Table::from_text(text).unwrap().with_decimal_mark(Some(mark)), column)
    };
    assert_eq!(read("value\n1,234\n1,250", DecimalMark::Point, None), Ok(vec![1234.0, 1250.0]));
    assert_eq!(read("value\n1,234\n1,250", DecimalMark::Comma, None), Ok(vec![1.234, 1.25]));
    assert_eq!(read("1,98\n2,97", DecimalMark::Comma, None), Ok(vec![1.98, 2.97]));
    assert_eq!(read("1,98\n2,97", DecimalMark::Point, Some("2")), Ok(vec![98.0, 97.0]));
    assert_eq!(read("4,5", DecimalMark::Point, None), Ok(vec![4.0, 5.0]));
    assert!(read("value\n4.5\n4.6", DecimalMark::Comma, None).is_err());
}

#[test]
fn a_bad_cell_stops_the_run_with_its_place() {
    assert_refused(&[
        ("4.O\n3.9\n4.7", "line 1, column 1: \"4.O\" is not a number"),
        ("l.5\n1.4\n1.7", "line 1, column 1"),
        ("about 4.0\n3.9\n4.7", "line 1, column 1"),
        ("140 mM\n139\n141", "line 1 has the unit \"mM\" and line 2 has no unit"),
        ("id,K\nA,4.0 or less\nB,4", "line 2, column 2"),
        ("<LOD\n1.4\n1.7", "line 1, column 1"),
        ("ND\n1.4\n1.7", "line 1, column 1"),
        ("id,K\nAnn,４．０\nBob,1.4\nEve,1.7", "line 2, column 2"),
        ("4.0 mmol/L\n3.9\n4.7", "line 1"),
        ("4.O, 3.9, 4.7", "line 1, column 1"),
        ("4.0, 3.9, 4.O", "line 1, column 3"),
        ("K\r\n\r\n4.0\r\n\r\n4.O\r\n", "line 5, column 1 (\"K\")"),
        ("K\r4.0\r4.O\r", "line 3"),
        ("K\nfailed\n4.0\n3.9", "line 2"),
        ("sample,K\nA,failed\nB,4.0\nC,3.9", "line 2, column 2"),
        ("sample,K\nA,4.0\nB,#DIV/0!", "line 3, column 2"),
        ("4.0\n3.9\nvalue\n4.7", "line 3"),
        ("value\n4.0\ninf", "line 3"),
        ("value\n4.0\n1e999", "line 3"),
        ("value\n4.0\n1,23,4", "line 3"),
        ("value\n4.0\n\u{1b}[2J", "\\u{1b}[2J"),
    ]);
}

#[test]
fn rows_that_do_not_belong_are_refused() {
    assert_refused(&[
        ("id,value\nA,4,0\nB,3,9", "line 2 has 3 cell(s)"),
        ("id,K\nA,4.0\nB,3.9\nEnd of report", "line 4 has 1 cell(s)"),
        ("id,K\nAnn,4.0\nBob,3.9\nTotal,12", "line 4 looks like a total"),
        ("id,K,note\nA,4.0,\"oops\nB,3.9,\nC,4.7,5\"\n", "line 2 opens a quotation mark"),
        ("", "no numbers"),
        ("value\n", "no numbers"),
        ("value\nNA\nNA", "no numbers"),
    ]);
    let binary = Table::from_reader(&b"\x01\x02\0\x04\n4.0\n"[..]).unwrap();
    assert!(matches!(binary.readings(&Select::default()), Err(Error::NotText)));
}

#[test]
fn a_column_is_chosen_only_where_there_is_no_doubt() {
    assert_refused(&[
        ("Na,K\n140,4.0\n141,3.9", "several columns hold numbers: \"Na\", \"K\""),
        ("reported,value,censored\n<5,5,1\n7,7,0", "several columns"),
        ("id,K\n1,high\n2,low\n3,high", "no column looks like readings"),
    ]);
    let table = Table::from_text("Na,K (mmol/L),2024,x,x\n140,4.0,7,0,0\n141,3.9,8,0,0").unwrap();
    for name in ["k", "K (mmol/L)", "2"] {
        let table = Table::from_text("Na,K (mmol/L)\n140,4.0\n141,3.9").unwrap();
        assert_eq!(numbers_of(&table, Some(name)), Ok(vec![4.0, 3.9]));
        assert_eq!(table.readings(&select(Some(name), &[])).unwrap().unit(), Some("mmol/L"));
    }
    assert_eq!(numbers_of(&table, Some("2024")), Ok(vec![7.0, 8.0]));
    let table = Table::from_text("x,x\n1,2\n3,4").unwrap();
    assert!(numbers_of(&table, Some("x")).unwrap_err().contains("more than one column"));
    assert!(numbers_of(&table, Some("y")).unwrap_err().contains("the columns are \"x\", \"x\""));
}

#[test]
fn missing_cells_are_counted_and_bounds_are_kept() {
    let text = "day,run,K\n1,a,<0.1\n1,b,\n1,b,> 500\n2,a,n/a\n1,a,4\n";
    let readings =
        Table::from_text(text).unwrap().readings(&select(None, &["DAY", "run"])).unwrap();
    assert_eq!(readings.values, [Reading::Below(0.1), Reading::Above(500.0), Reading::Value(4.0)]);
    assert_eq!(readings.skipped, 2);
    let groups = readings.groups.unwrap();
    assert_eq!((groups.names, groups.of_row), (vec!["1/a".into(), "1/b".into()], vec![0, 1, 0]));

    let spaced = Table::from_text("Mn ppb\n< 2\n< 5").unwrap().readings(&Select::default());
    assert_eq!(spaced.unwrap().values, [Reading::Below(2.0), Reading::Below(5.0)]);
    let list = Table::from_text("NA, < 0.1, 4").unwrap().readings(&Select::default()).unwrap();
    assert_eq!((list.values, list.skipped), (vec![Reading::Below(0.1), Reading::Value(4.0)], 1));
}

#[test]
fn labels_are_matched_as_they_look_and_doubtful_ones_are_refused() {
    let accents = Table::from_text("run,K\n\u{e9},4\ne\u{301},5").unwrap();
    assert_eq!(accents.readings(&select(None, &["run"])).unwrap().groups.unwrap().of_row, [0, 0]);
    for (text, words) in
        [("run,K\nA,4\n,5", "line 3, column 1"), ("run,K\nA,4\na,5", "\"A\" and \"a\"")]
    {
        let error = Table::from_text(text).unwrap().readings(&select(None, &["run"])).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn estimates_matrices_weights_and_spreads() {
    let table = |text| Table::from_text(text).unwrap();
    let units = table("# SE Estimate\n1 2\n3 NA\n5 6").estimates("estimate", "se").unwrap();
    assert_eq!((units.estimates, units.standard_errors), (vec![2.0, 6.0], vec![1.0, 5.0]));
    let error = table("estimate,se\n1,1\n2,0").estimates("estimate", "se").unwrap_err();
    assert_eq!(error.to_string(), "line 3, column 2 (\"se\"): \"0\" is not above zero");

    for text in
        ["1,0\n0,1", "a;b\n1;0\n0;1", "\"\",\"V1\",\"V2\"\n\"1\",1,0\n\"2\",0,1", "1 0\n0 1"]
    {
        let matrix = table(text).matrix().unwrap();
        assert_eq!((matrix.values, matrix.columns), (vec![1.0, 0.0, 0.0, 1.0], 2), "{text:?}");
    }
    assert_eq!(table("0.5,0.25,1").matrix().unwrap().columns, 3);
    for text in ["1,0\n,1", "1,0\n0,-1", "1,0,1\n0,1\n1,1,1", "0,1,2,3\n1,1,1,1"] {
        assert!(table(text).matrix().is_err(), "{text:?}");
    }
    assert_eq!(table("9\n1\n0.5").weights().unwrap(), [9.0, 1.0, 0.5]);

    let spreads = table("Device,N,SD\n007,4,0.5").spreads(&["device"]).unwrap().rows;
    assert_eq!((&*spreads[0].id, spreads[0].n, spreads[0].sd), ("007", 4, 0.5));
    assert!(table("device,n,sd\nA,4.5,0.5").spreads(&["device"]).is_err());
}

#[test]
fn a_copy_keeps_the_rows_and_the_dialect_and_text_stays_text() {
    let text = "Title\n\n=id;estimate;sd\n=1+1;-1,5;1\n007;NA;1\n\"a;b\";2;1\n";
    let mut copy = Vec::new();
    let table = Table::from_text(text).unwrap();
    table.write_with_columns(["estimate", "sd"], ["sd"], [[0.25], [-3.0]], &mut copy).unwrap();
    assert_eq!(
        String::from_utf8(copy).unwrap(),
        "'=id;estimate;input_sd;sd\n'=1+1;-1,5;1;0,25\n007;NA;1;\n\"a;b\";2;1;-3\n"
    );
}

#[test]
fn a_large_file_is_read_in_order_and_its_errors_keep_their_lines() {
    let rows: String = (0..400_000).map(|row| format!("{row}.5,1\r\n")).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |tail: &str| {
        std::fs::write(&file, format!("estimate,se\r\n{rows}{tail}")).unwrap();
        Table::open(&file).unwrap().estimates("estimate", "se")
    };
    assert!(read("").unwrap().estimates.into_iter().eq((0..400_000).map(|i| f64::from(i) + 0.5)));
    assert!(read("x,1").unwrap_err().to_string().starts_with("line 400002, column 1"));
}

#[test]
fn an_endless_stream_is_refused() {
    use std::io::{Read, repeat};
    assert!(matches!(Table::from_reader(repeat(b'4')), Err(Error::LongLine)));
    let lines = repeat(b'\n').take(100 * MAX_ROWS);
    assert!(matches!(Table::from_reader(lines), Err(Error::TooManyRows)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_dialect_is_read_exactly_or_refused(
        values in prop::collection::vec((-99_999..999_999i32, 0..5usize), 2..9),
        separator in prop::sample::select(vec![",", ";", "\t", " ", ", "]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
        title in prop::sample::select(vec!["", "Report 7\n", "Ward 3, night\n\n"]),
        (decimal_commas, quoted, labelled) in any::<(bool, bool, bool)>(),
    ) {
        let cells: Vec<String> = values
            .iter()
            .map(|&(digits, places)| format!("{:.places$}", f64::from(digits) / 1000.0))
            .collect();
        let row = |label: &str, cell: &str| {
            let quote = if quoted { "\"" } else { "" };
            let label = if labelled { format!("{label}{separator}") } else { String::new() };
            format!("{label}{quote}{cell}{quote}{line_end}")
        };
        let mark = if decimal_commas { "," } else { "." };
        let rows: String = cells.iter().map(|cell| row("A", &cell.replace('.', mark))).collect();
        match numbers(&format!("{title}{}{rows}", row("sample", "value"))) {
            Ok(read) => prop_assert!(read.into_iter().eq(cells.iter().map(|c| c.parse::<f64>().unwrap()))),
            Err(error) => prop_assert!(
                error.contains("two ways") || decimal_commas && separator.starts_with(','),
                "{error}"
            ),
        }
    }
}
