//! What all commands share: their options, their way to read a table, and their answer.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use bayeslet::input::{self, CellProblem, DecimalMark, Level, Positive, Record, Table};
use bayeslet::report::{Account, Page};
use clap::{Args, ValueEnum};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::files::{Output, Outputs};

#[derive(Debug, Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// Print one JSON object instead of words
    #[arg(long, global = true)]
    json: bool,
    /// Also write one self-contained page, with the plots
    #[arg(long, global = true, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// The probability that each interval holds
    #[arg(long, global = true, default_value = "0.95", allow_negative_numbers = true)]
    pub level: Level,
    /// The decimal mark, for numbers such as 1,234 that do not show it
    #[arg(long, global = true, value_name = "MARK", ignore_case = true)]
    decimal: Option<Mark>,
    /// A workbook's sheet, by name or position [default: the only one with numbers]
    #[arg(long, global = true, value_name = "SHEET")]
    sheet: Option<String>,
    /// Skip and count the rows that have this word or code for a number; may be repeated
    #[arg(long, global = true, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The seed of all random numbers; equal commands give equal output
    #[arg(
        long,
        global = true,
        value_name = "S",
        default_value_t = 1,
        allow_negative_numbers = true
    )]
    pub seed: u64,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "T", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// Of each input, for the report. A stream cannot be read again later.
    #[arg(skip)]
    checksums: Mutex<Vec<(PathBuf, String)>>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

/// How a device gives its readings.
#[derive(Debug, Args)]
pub struct Instrument {
    /// The step that the display rounds to
    #[arg(long, value_name = "STEP", allow_negative_numbers = true)]
    resolution: Option<Positive>,
    /// Model the logarithms, for readings whose scatter grows with their size
    #[arg(long)]
    pub log: bool,
}

impl Instrument {
    pub fn resolution(&self) -> Option<f64> {
        self.resolution.map(|step| step.0)
    }
}

/// The answer, and the files that take their places once it has been printed.
pub struct Reply {
    /// What goes to standard output.
    pub text: String,
    /// False for an unconverged fit or a failed cross-check.
    pub is_sound: bool,
    pub outputs: Outputs,
}

impl Reply {
    /// Marks an unconverged fit or a failed cross-check.
    pub fn sound_if(mut self, is_sound: bool) -> Self {
        self.is_sound = is_sound;
        self
    }
}

impl Common {
    pub fn open<'a>(&self, path: &'a Path) -> Result<Input<'a>> {
        let table = Table::open(path).map_err(|error| explain(path, error))?;
        let mark = self.decimal.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        if self.report.is_some() {
            let checksum = checksum(&table).map_err(|error| explain(path, error))?;
            self.checksums.lock().expect("nothing panics with it").push((path.into(), checksum));
        }
        let table = table.with_decimal_mark(mark).with_sheet(self.sheet.as_deref());
        Ok(Input { path, table: table.with_missing(&self.missing) })
    }

    pub fn report(&self) -> Output<'_> {
        ("--report", self.report.as_deref())
    }

    /// Writes the page if one was asked for, with the input and the command in its record.
    pub fn write_report(
        &self,
        outputs: &mut Outputs,
        input: &Path,
        page: impl FnOnce() -> Result<Page>,
    ) -> Result<()> {
        outputs.write(self.report.as_deref(), |file| {
            let mut page = page()?;
            let arguments = std::env::args_os().skip(1).map(|word| quoted(&word.to_string_lossy()));
            page.record("Input", name(input));
            for (path, checksum) in self.checksums.lock().expect("nothing panics with it").iter() {
                let of = if path == input { String::new() } else { format!(" ({})", name(path)) };
                page.record("SHA-256", format!("{checksum}{of}"));
            }
            page.record("Command", format!("bayeslet {}", arguments.collect::<Vec<_>>().join(" ")));
            page.record("Seed", self.seed);
            Ok(write!(file, "{page}")?)
        })
    }

    /// The result as JSON or else in words, each with the record of the table that was read.
    pub fn reply<'a>(
        &self,
        result: &impl Serialize,
        record: impl Into<Option<&'a Record>>,
        outputs: Outputs,
        account: impl FnOnce() -> Result<Account>,
    ) -> Result<Reply> {
        #[derive(Serialize)]
        struct Json<'a, T> {
            #[serde(flatten)]
            result: T,
            skipped: usize,
            input: Option<&'a Record>,
        }
        let input = record.into();
        let text = if self.json {
            let skipped = input.map_or(0, |record| record.skipped);
            serde_json::to_string(&Json { result, skipped, input })? + "\n"
        } else {
            let record =
                input.map(|record| format!("\n{}\n", textwrap::fill(&record.to_string(), 80)));
            account()?.to_string() + &record.unwrap_or_default()
        };
        Ok(Reply { text, is_sound: true, outputs })
    }
}

/// A table, and the name that its errors begin with.
pub struct Input<'a> {
    path: &'a Path,
    table: Table,
}

impl Input<'_> {
    pub fn read<T>(&self, read: impl FnOnce(&Table) -> Result<T, input::Error>) -> Result<T> {
        read(&self.table).map_err(|error| explain(self.path, error))
    }

    pub fn table(&self) -> &Table {
        &self.table
    }
}

pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

fn checksum(table: &Table) -> Result<String, input::Error> {
    let (mut bytes, mut hash, mut block) = (table.bytes()?, Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = bytes.read(&mut block)? {
        hash.update(&block[..length]);
    }
    Ok(format!("{:x}", hash.finalize()))
}

/// A word as a shell takes it.
pub fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || ",._-/:=%+".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// An error with its file's name, and the option that would settle it.
fn explain(path: &Path, error: input::Error) -> anyhow::Error {
    use input::Error::{
        Cell, Io, NoNumericColumn, NoSuchColumn, SeveralColumns, SeveralLabels, SeveralSheets,
    };
    let advice = match &error {
        SeveralColumns(names) if names[0] == "1" => {
            "\nChoose one with --column POSITION, or put one reading on each line."
        }
        SeveralColumns(_) | SeveralLabels(_) | NoNumericColumn(_) => {
            "\nChoose one with --column NAME."
        }
        SeveralSheets(_) => "\nChoose one with --sheet NAME.",
        NoSuchColumn { .. } => "\nName the columns by their options (see --help), or by position.",
        Cell { problem: CellProblem::AmbiguousMark | CellProblem::AmbiguousComma, .. } => {
            "\nSay which mark is the decimal one, with --decimal point or --decimal comma."
        }
        Cell { problem: CellProblem::NotANumber, text, .. }
            if text.contains(char::is_numeric) && !text.contains('#') =>
        {
            "\nWrite it as a plain number, or as NA to skip its row."
        }
        Cell { problem: CellProblem::NotANumber, text, .. }
            if text.len() < 40 && !text.contains(char::is_control) =>
        {
            &format!("\nCorrect it, or skip such rows with --missing {}.", quoted(text))
        }
        Io(_)
            if name(path).starts_with(|c: char| c.is_ascii_digit())
                && path.extension().is_none_or(is_digits) =>
        {
            "\nTo type readings, pipe them in: echo 4.0 3.9 4.7 | bayeslet precision -"
        }
        _ => "",
    };
    anyhow!("{}: {error}{advice}", name(path))
}

fn is_digits(text: &std::ffi::OsStr) -> bool {
    text.as_encoded_bytes().iter().all(u8::is_ascii_digit)
}
