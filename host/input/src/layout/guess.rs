//! The first lines as a table, under one guess of the separator.

use super::shape::{self, Row, Shape};
use super::{header, settings};
use crate::RowProblem;
use crate::text::lines::{Dialect, Separator};

/// A header may have this many rows of units or remarks below it.
const MOST_UNIT_ROWS: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Guess<'a> {
    pub dialect: Dialect,
    pub shape: Shape,
    pub header: Option<Row<'a>>,
    /// Whether the header has a name that the caller will ask for.
    pub is_named: bool,
    /// Whether it is certain to be a header.
    pub is_plain: bool,
    /// The row between the header and the data, if there is one.
    pub units: Vec<&'a str>,
    /// The data.
    pub rows: Vec<Row<'a>>,
    /// How many of their lines this separator gives that shape.
    pub support: usize,
    /// Whether its decimal commas may as well be separators.
    pub has_rival: bool,
    /// A first row that may or may not be data.
    pub doubt: Option<(u64, RowProblem)>,
}

impl<'a> Guess<'a> {
    /// `wanted` are the names that the caller will ask for.
    pub fn new(head: &'a str, dialect: Dialect, wanted: &[&str]) -> Self {
        let mut rows = shape::rows(head, dialect, wanted);
        let named = header::named(&rows, wanted);
        let from = named.or_else(|| header::below_settings(&rows)).map_or(0, |at| at + 1);
        let shape = Shape::of(&rows[from..]);
        let first = (from..rows.len()).find(|&at| shape.fits(&rows[at])).unwrap_or(rows.len());
        // Such a row has too many words to fit, but its last number is like the others.
        let is_partial = |row: &Row| {
            let data = &rows[first..];
            row.cells.len() == shape.width
                && row.numeric.last() > Some(&1)
                && !row.is_far_from(data)
                && !row.is_spelt_unlike(data)
        };
        let is_spoilt =
            |&at: &usize| is_partial(&rows[at]) || header::is_spoilt_row(&rows[..=at], &shape);
        let mut start = (0..first).rev().take_while(is_spoilt).last().unwrap_or(first);
        let mut guess = Self { dialect, is_named: named.is_some(), ..Self::default() };
        if let Some(at) = named.or_else(|| header::above(&rows[..start], &shape, dialect.separator))
        {
            let is_data = |row: &usize| is_spoilt(row) || *row > at + MOST_UNIT_ROWS;
            start = (at + 1..first).find(is_data).unwrap_or(first);
            guess.units = rows[at + 1..start].first().map_or(Vec::new(), |row| row.cells.clone());
            guess.is_plain =
                guess.is_named || header::is_plain(&rows[at]) && rows[at].cells.len() > 1;
            guess.header = Some(rows[at].clone());
        }
        (guess.shape, guess.rows) = (shape, rows.split_off(start));
        if !guess.is_named {
            guess.pass_numbers_above_data();
        }
        guess.name_row_labels();
        let explained = guess.rows.iter().filter(|row| guess.explains(row));
        guess.support = explained.map(|row| row.text.lines().count()).sum();
        guess
    }

    pub fn names(&self) -> &[&'a str] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    /// Whether a header of several names has one for each cell of the rows.
    pub fn header_fits(&self) -> bool {
        let (names, width) = (self.names().len(), self.shape.width);
        names > 1 && (names == width || names > width && !self.dialect.separator.is_blank())
    }

    /// Adds the empty name of R's row names. Between spaces, too few names are only a title.
    fn name_row_labels(&mut self) {
        let (Some(header), separator) = (&mut self.header, self.dialect.separator) else { return };
        let is_short = header.cells.len() < self.shape.width;
        if is_short && header::lacks_row_names(&header.cells, &self.rows, separator) {
            header.cells.insert(0, "");
        } else if is_short && separator.is_blank() && !self.is_named {
            self.header = None;
        }
    }

    /// Takes out first rows whose numbers are names or settings.
    fn pass_numbers_above_data(&mut self) {
        let odd = self.rows.iter().take_while(|row| row.label != self.shape.label).count();
        let top = odd.saturating_sub(1);
        let may_be_header = top > 0 || self.names().len() < self.shape.width;
        if let Some([row, data @ ..]) = self.rows.get(top..).filter(|_| may_be_header) {
            match header::is_numbered(row, data, &self.shape) {
                Some(true) => return self.header = self.rows.drain(..=top).next_back(),
                Some(false) => {}
                None => self.doubt = Some((row.line, RowProblem::CountingHeader)),
            }
        }
        // A setting such as `Operator,Ann` has a capital.
        let is_lower_case = !self.names().iter().any(|name| name.contains(char::is_uppercase));
        if !(self.header_fits() && (self.is_plain || is_lower_case)) {
            match settings::count(&self.rows, &self.shape, self.header_fits()) {
                Ok(0) => {}
                Ok(count) => (self.header, self.rows) = (None, self.rows.split_off(count)),
                Err(line) => self.doubt = Some((line, RowProblem::Setting)),
            }
        }
    }

    /// Whether a row has the usual shape, and shows no sign of another separator.
    fn explains(&self, row: &Row) -> bool {
        let has_other = row.text.trim().contains('\t')
            || row.cells.iter().any(|cell| cell.ends_with([',', ';']));
        let is_split = match self.dialect.separator {
            Separator::Line => true,
            Separator::Byte(_) => {
                row.is_split && !(row.text.starts_with('(') && row.text.ends_with(')'))
            }
            Separator::Spaces | Separator::Gaps if has_other => false,
            _ => row.is_split && row.cells.len() == self.shape.width,
        };
        is_split && self.shape.fits(row) && self.doubt != Some((row.line, RowProblem::Setting))
    }
}
