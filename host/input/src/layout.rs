//! How a file is laid out: its separator, its header, and where its data start.

use std::ops::Range;

use csv::StringRecord;

use super::list;
use super::names::{self, READING_NAMES};
use super::number::{DecimalMark, is_digits};
use super::sample::{Line, Sample, Separator, filled_width, is_comment};
use super::source::Source;
use super::{CellProblem, Error, RowProblem};

/// What the caller expects to find, which settles some layouts that the text leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// One column is enough, and may be written on one line.
    List,
    /// There are several columns.
    Columns,
}

/// Where a row starts, and for a list on one line, which item it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub offset: u64,
    item: usize,
}

#[derive(Debug)]
pub(crate) struct Layout<'a> {
    pub source: &'a Source,
    pub separator: Separator,
    /// Empty if the table has no header.
    pub names: Vec<String>,
    pub width: usize,
    /// The first rows of data.
    pub sample: Vec<Vec<String>>,
    /// The offset of the first row of data.
    start: u64,
    /// Whether `sample` holds the items of a list on one line, and so all of the data.
    is_one_line: bool,
}

impl<'a> Layout<'a> {
    pub fn find(
        source: &'a Source,
        shape: Shape,
        wanted: &[&str],
        mark: Option<DecimalMark>,
    ) -> Result<Self, Error> {
        use Separator::{Bar, Comma, Nothing, Semicolon, Spaces, Tab};
        let head = source.head()?;
        let is_possible = |separator: &Separator| match separator {
            Nothing => true,
            _ => head.as_bytes().contains(&separator.byte()),
        };
        let samples: Vec<Sample> = [Tab, Semicolon, Bar, Nothing, Comma, Spaces]
            .into_iter()
            .filter(is_possible)
            .map(|separator| Sample::new(&head, separator, wanted))
            .collect();
        let (best, has_rival) = choose(&samples, shape, mark);
        let first = best.data.first().ok_or(Error::Empty)?;
        let names = best.header.as_ref().map(|header| header.cells.clone()).unwrap_or_default();
        let mut layout = Self {
            source,
            separator: best.separator,
            width: if names.is_empty() { best.width } else { names.len() },
            names,
            sample: best.data.iter().map(|line| line.cells.clone()).collect(),
            start: first.offset,
            is_one_line: false,
        };
        let is_only_line = best.data.len() == 1 && head.len() as u64 == source.len();
        if shape == Shape::List && is_only_line && !best.header_fits() {
            let line = head[first.offset as usize..].trim_start_matches(['\r', '\n', '\u{feff}']);
            layout.read_as_list(line.split(['\r', '\n']).next().unwrap_or_default(), mark)?;
        } else if has_rival {
            let text = first.cells.join(",");
            return Err(layout.cell_error(
                layout.first_row(),
                0,
                &text,
                CellProblem::AmbiguousComma,
            ));
        }
        Ok(layout)
    }

    fn read_as_list(&mut self, line: &str, mark: Option<DecimalMark>) -> Result<(), Error> {
        let list = list::split(line, mark).map_err(|(item, text)| {
            let place = Place { offset: self.start, item };
            self.cell_error(place, 0, text, CellProblem::AmbiguousComma)
        })?;
        let title = (!self.names.is_empty()).then(|| self.names.join(" "));
        self.names = list.name.map(str::to_owned).or(title).into_iter().collect();
        self.sample = list.items.into_iter().map(|item| vec![item]).collect();
        (self.width, self.is_one_line) = (1, true);
        Ok(())
    }

    pub fn first_row(&self) -> Place {
        Place { offset: self.start, item: 0 }
    }

    /// The decimal mark that goes with the separator.
    pub fn customary_mark(&self) -> DecimalMark {
        if self.separator == Separator::Semicolon { DecimalMark::Comma } else { DecimalMark::Point }
    }

    /// Ranges of bytes that hold whole rows, and can be read at the same time.
    pub fn parts(&self) -> Vec<Range<u64>> {
        if self.is_one_line { vec![self.whole()] } else { self.source.parts_from(self.start) }
    }

    pub fn whole(&self) -> Range<u64> {
        self.start..self.source.len()
    }

    /// Visits the rows in `part` that are neither blank nor comments.
    pub fn for_each_row(
        &self,
        part: Range<u64>,
        mut visit: impl FnMut(&StringRecord, Place) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.is_one_line {
            return self.sample.iter().enumerate().try_for_each(|(item, cells)| {
                visit(&StringRecord::from(cells.as_slice()), Place { offset: self.start, item })
            });
        }
        let has_quotes = self.source.has_quotes_from(part.start);
        let mut reader = self.separator.reader(self.source.read(part.clone())?);
        let mut record = StringRecord::new();
        loop {
            let place = Place { offset: part.start + reader.position().byte(), item: 0 };
            if !reader.read_record(&mut record)? {
                return Ok(());
            }
            if has_quotes && record.iter().any(|cell| self.holds_rows(cell)) {
                return Err(self.row_error(place, RowProblem::OpenQuote));
            }
            self.separator.squeeze(&mut record);
            let found = filled_width(&record);
            if found == 0 || is_comment(&record, self.separator) {
                continue;
            }
            // Between spaces, an empty cell shifts the others.
            if found > self.width || found < self.width && self.separator == Separator::Spaces {
                return Err(self.width_error(place, found));
            }
            visit(&record, place)?;
        }
    }

    /// Whether a quoted cell has lines that read like rows, as after a stray or a ditto mark.
    fn holds_rows(&self, cell: &str) -> bool {
        let is_row = |line: &str| {
            let cells = || line.split(char::from(self.separator.byte()));
            cells().count() + 1 >= self.width.max(3)
                && cells().any(|cell| super::number::is_number(cell.trim()))
        };
        cell.bytes().any(|byte| byte < b' ') && cell.split(['\r', '\n']).skip(1).any(is_row)
    }

    pub fn width_error(&self, place: Place, found: usize) -> Error {
        self.row_error(place, RowProblem::Width { found, expected: self.width })
    }

    pub fn row_error(&self, place: Place, problem: RowProblem) -> Error {
        self.source
            .line_at(place.offset)
            .map_or_else(Error::Io, |line| Error::Row { line, problem })
    }

    pub fn cell_error(
        &self,
        place: Place,
        column: usize,
        text: &str,
        problem: CellProblem,
    ) -> Error {
        self.source.line_at(place.offset).map_or_else(Error::Io, |line| Error::Cell {
            line,
            column: column + place.item + 1,
            name: self.names.get(column).filter(|name| !name.is_empty()).cloned(),
            text: text.to_owned(),
            problem,
        })
    }
}

/// The separator that explains the most lines, and whether another reads its commas otherwise.
fn choose(samples: &[Sample], shape: Shape, mark: Option<DecimalMark>) -> (&Sample, bool) {
    let most = samples.iter().map(|sample| sample.support).max().unwrap_or(0);
    let is_plausible = |sample: &&Sample| 2 * sample.support >= most && sample.header_fits();
    let by_header = samples.iter().find(is_plausible);
    let leaders: Vec<&Sample> = samples.iter().filter(|sample| sample.support == most).collect();
    let commas = leaders.iter().copied().find(|sample| sample.separator == Separator::Comma);
    let decimals = leaders.iter().copied().find(|sample| {
        matches!(sample.separator, Separator::Nothing | Separator::Spaces)
            && sample.data.iter().flat_map(|line| &line.cells).any(|cell| cell.contains(','))
    });
    let is_contested = !matches!(leaders[0].separator, Separator::Tab | Separator::Semicolon);
    let (Some(commas), Some(decimals), true) = (commas, decimals, is_contested && most > 0) else {
        return (by_header.unwrap_or(leaders[0]), false);
    };
    let is_one_column = decimals.separator == Separator::Nothing;
    let is_named =
        |header: &Line| READING_NAMES.iter().any(|n| names::matches(&header.cells[0], n));
    // `Potassium, mmol/L` has a space after its comma, which the rows lack.
    let is_one_name = decimals.header.as_ref().is_some_and(|header| header.cells[0].contains(", "));
    match (mark, by_header.filter(|_| !(is_one_column && is_one_name))) {
        _ if is_one_column && shape == Shape::Columns => (commas, false),
        (Some(DecimalMark::Comma), _) => (decimals, false),
        (_, Some(sample)) => (sample, false),
        _ if is_one_column && decimals.header.as_ref().is_some_and(is_named) => (decimals, false),
        (Some(DecimalMark::Point), _) => (commas, false),
        _ if is_one_column && commas.width > 2 => (commas, false),
        _ => (decimals, !is_one_column || may_be_two_columns(&commas.data)),
    }
}

/// Whether lines such as `1,98` may be an ID and a reading, or two readings, instead of 1.98.
fn may_be_two_columns(lines: &[Line]) -> bool {
    let pair = |line: &Line| match &line.cells[..] {
        [left, right] if is_digits(right) && (right.len() == 1 || !right.starts_with('0')) => {
            Some((left.parse::<f64>().ok()?, right.parse::<f64>().ok()?))
        }
        _ => None,
    };
    let Some(pairs) = lines.iter().map(pair).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let steps = || pairs.windows(2).map(|two| two[1].0 - two[0].0);
    let numbers_runs = pairs.first().is_some_and(|first| first.0 <= 1.0)
        && steps().all(|step| step == 0.0 || step == 1.0)
        && steps().any(|step| step == 1.0);
    let are_alike = pairs.iter().all(|&(a, b)| b >= 10.0 && a <= 2.0 * b && b <= 2.0 * a);
    numbers_runs || are_alike || steps().all(|step| step > 0.0)
}
