//! What was read from a file, and what was passed over.

use std::fmt;

use serde::Serialize;

use crate::error::quoted;
use crate::layout::Hints;
use crate::text::units;

/// The account of one reading of a table. `Display` gives it in a sentence or two.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The sheet of a workbook. Its row numbers are the lines.
    pub sheet: Option<String>,
    /// The columns of numbers.
    pub columns: Vec<Origin>,
    /// The line of the header, if there is one.
    pub header_line: Option<u64>,
    /// How many rows were read.
    pub rows: usize,
    /// The line of the first, from 1.
    pub first_line: u64,
    /// The line of the last.
    pub last_line: u64,
    /// How many rows were skipped for a missing number.
    pub skipped: usize,
    /// The lines that are not blank and were not read, by reason.
    pub passed_over: Vec<PassedOver>,
    /// Each row whose line does not follow that of the row before, with its line.
    #[serde(skip)]
    pub(crate) jumps: Vec<(u32, u32)>,
    #[serde(skip)]
    pub(crate) hints: Hints,
}

/// A column that was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its position from 1.
    pub position: usize,
    /// The unit of the numbers as they were read, if the file gives one.
    pub unit: Option<String>,
    /// The file's other units for this column, which were converted to `unit`.
    pub converted_from: Vec<String>,
}

/// Lines that were not read as data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// Why not.
    pub reason: Reason,
    /// How many.
    pub count: usize,
    /// All of them. JSON has the first 20.
    #[serde(serialize_with = "first_lines")]
    pub lines: Vec<u64>,
}

fn first_lines<S: serde::Serializer>(lines: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lines.iter().take(20))
}

/// Why a line was not read as data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// It stands above the data: a title, settings, start-up messages or a row of units.
    Preamble,
    /// It starts with `#`, or draws a rule.
    Comment,
    /// A number is empty, or a word for none such as `NA`.
    Missing,
    /// A number is an instrument's code for an overload, such as 9.9E37.
    Overload,
    /// It is a log's line about another quantity.
    OtherLabel,
    /// It is a log's line with none of the labels that recur.
    Message,
    /// It holds a statistic of the rows above it.
    Summary,
}

impl Record {
    /// The line of the file, from 1, that holds the row with this index.
    pub fn line_of(&self, row: usize) -> u64 {
        let before = self.jumps.partition_point(|jump| jump.0 as usize <= row);
        let (from, line) = before.checked_sub(1).map_or((0, 1), |at| self.jumps[at]);
        u64::from(line) + (row - from as usize) as u64
    }

    /// The lines that were passed over for this reason.
    pub fn passed(&self, reason: Reason) -> Option<&PassedOver> {
        self.passed_over.iter().find(|lines| lines.reason == reason)
    }

    /// Notes the line of the next row.
    #[inline(always)]
    pub(crate) fn push(&mut self, line: u64) {
        if self.rows == 0 || line != self.last_line + 1 {
            self.first_line = if self.rows == 0 { line } else { self.first_line };
            self.jumps.push((self.rows as u32, line as u32));
        }
        (self.rows, self.last_line) = (self.rows + 1, line);
    }

    pub(crate) fn pass(&mut self, line: u64, reason: Reason) {
        let at = self
            .passed_over
            .binary_search_by_key(&reason, |passed| passed.reason)
            .unwrap_or_else(|at| {
                self.passed_over.insert(at, PassedOver { reason, count: 0, lines: Vec::new() });
                at
            });
        self.passed_over[at].count += 1;
        self.passed_over[at].lines.push(line);
        self.skipped += usize::from(matches!(reason, Reason::Missing | Reason::Overload));
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.jumps.extend(later.jumps.iter().map(|&(row, line)| (self.rows as u32 + row, line)));
        self.rows += later.rows;
        (self.first_line, self.last_line) = (self.line_of(0), self.last_line.max(later.last_line));
        for PassedOver { reason, lines, .. } in later.passed_over {
            lines.into_iter().for_each(|line| self.pass(line, reason));
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.columns[..] {
            many @ [_, _, _, _, _, ..] => write!(f, "Read {} columns", many.len())?,
            few => write!(f, "Read {}", joined(few))?,
        }
        if let Some(sheet) = &self.sheet {
            write!(f, " of the sheet {}", quoted(sheet))?;
        }
        match (self.first_line, self.last_line) {
            (first, last) if first == last => write!(f, " from line {first}.")?,
            (first, last) => write!(f, " from lines {first} to {last}.")?,
        }
        if !self.passed_over.is_empty() {
            write!(f, " Passed over {}.", joined(&self.passed_over))?;
        }
        Ok(())
    }
}

impl Origin {
    /// Its name with its unit, as in `K (mmol/L)`.
    pub(crate) fn heading(&self) -> Option<String> {
        let (stem, headed) = units::split_name(self.name.as_deref().unwrap_or("reading"));
        let unit = self.unit.as_deref().filter(|&unit| Some(unit) != headed);
        unit.map(|unit| format!("{stem} ({unit})")).or_else(|| self.name.clone())
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{}", quoted(name))?,
            None => write!(f, "column {}", self.position)?,
        }
        if let Some(unit) = self.unit.as_ref().filter(|_| self.heading() != self.name) {
            write!(f, " in {}", unit.escape_debug())?;
        }
        if !self.converted_from.is_empty() {
            write!(f, " (converted from {})", joined(&self.converted_from).escape_debug())?;
        }
        Ok(())
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            Reason::Preamble => "above the data",
            Reason::Comment => "comment",
            Reason::Missing => "no value",
            Reason::Overload => "overload code",
            Reason::OtherLabel => "another label",
            Reason::Message => "no reading",
            Reason::Summary => "a statistic of the rows above",
        };
        match &self.lines[..] {
            [line] => write!(f, "line {line} ({reason})"),
            [first, .., last] if last - first + 1 == self.count as u64 => {
                write!(f, "lines {first} to {last} ({reason})")
            }
            all if all.len() < 5 => {
                write!(f, "lines {} ({reason})", joined(all))
            }
            some => write!(f, "{} lines from line {} on ({reason})", self.count, some[0]),
        }
    }
}

/// Such as "a, b and c".
fn joined(items: &[impl fmt::Display]) -> String {
    let mut texts: Vec<String> = items.iter().map(ToString::to_string).collect();
    let last = texts.pop().unwrap_or_default();
    if texts.is_empty() { last } else { format!("{} and {last}", texts.join(", ")) }
}
