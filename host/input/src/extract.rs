//! Reading the chosen columns of every row.

use std::ops::Range;

use csv::StringRecord;
use rayon::prelude::*;

use super::groups::{Grouper, Groups};
use super::layout::{Layout, Place};
use super::number::{self, Clues, DecimalMark, is_any, is_missing, trim};
use super::{CellProblem, Domain, Error, MAX_ROWS, Reading, RowProblem};

/// Which columns to read, and how.
#[derive(Debug)]
pub(crate) struct Request<'a> {
    pub layout: &'a Layout<'a>,
    pub numbers: Vec<(usize, Domain)>,
    pub labels: Vec<usize>,
    /// Whether a row with a missing number is skipped, rather than an error.
    pub skips: bool,
    pub mark: Option<DecimalMark>,
}

/// The rows that were read.
#[derive(Debug)]
pub(crate) struct Extract<T> {
    /// Consecutive pieces, each with the numbers of whole rows, row by row.
    pub pieces: Vec<Vec<T>>,
    pub groups: Groups,
    pub rows: usize,
    pub skipped: usize,
}

/// One part of the file, while it is read.
struct Piece<T> {
    numbers: Vec<T>,
    grouper: Grouper,
    skipped: usize,
    clues: Clues<(Place, usize, String)>,
    /// The first row like `Total`, and how many numbers had been read before it.
    summary: Option<(Place, usize)>,
}

impl Request<'_> {
    /// Reads every row, and keeps `keep` of each number.
    pub fn read<T: Send>(self, keep: fn(Reading) -> T) -> Result<Extract<T>, Error> {
        let layout = self.layout;
        self.check_columns_differ()?;
        let parts = if self.labels.is_empty() { layout.parts() } else { vec![layout.whole()] };
        let mut pieces = Vec::with_capacity(parts.len());
        // In batches, so that an early error ends the work, and it is the first that is reported.
        for batch in parts.chunks(16 * rayon::current_num_threads()) {
            let read = batch.par_iter().map(|part| self.read_part(part.clone(), keep));
            for piece in read.collect::<Vec<_>>() {
                pieces.push(piece?);
            }
        }

        let mut clues = Clues::default();
        pieces.iter_mut().for_each(|piece| clues.merge(std::mem::take(&mut piece.clues)));
        match self.mark.map_or_else(|| clues.settle(layout.customary_mark()), |_| Ok(None)) {
            Ok(None) => self.join(pieces),
            Ok(mark) => {
                drop(pieces);
                Self { mark, ..self }.read(keep)
            }
            Err((place, column, text)) => {
                Err(layout.cell_error(place, column, &text, CellProblem::AmbiguousMark))
            }
        }
    }

    fn check_columns_differ(&self) -> Result<(), Error> {
        let mut columns: Vec<usize> = self.numbers.iter().map(|&(column, _)| column).collect();
        columns.extend(&self.labels);
        columns.sort_unstable();
        let reused = columns.windows(2).find(|pair| pair[0] == pair[1]);
        reused.map_or(Ok(()), |pair| Err(Error::ColumnReused(self.layout.name(pair[0]))))
    }

    fn join<T>(&self, mut pieces: Vec<Piece<T>>) -> Result<Extract<T>, Error> {
        /// A spreadsheet's sums stand in its last few rows. Higher up, `Total` is a name.
        const FOOT: usize = 8;
        let width = self.numbers.len();
        let rows = pieces.iter().map(|piece| piece.numbers.len()).sum::<usize>() / width;
        let mut above = 0;
        for piece in &pieces {
            if let Some((place, numbers)) = piece.summary
                && (rows.saturating_sub(FOOT).max(2)..).contains(&((above + numbers) / width))
            {
                return Err(self.layout.row_error(place, RowProblem::Summary));
            }
            above += piece.numbers.len();
        }
        match rows as u64 {
            0 => Err(Error::Empty),
            1..=MAX_ROWS => Ok(Extract {
                groups: std::mem::take(&mut pieces[0].grouper).finish(true)?,
                rows,
                skipped: pieces.iter().map(|piece| piece.skipped).sum(),
                pieces: pieces.into_iter().map(|piece| piece.numbers).collect(),
            }),
            _ => Err(Error::TooManyRows),
        }
    }

    fn read_part<T>(&self, part: Range<u64>, keep: fn(Reading) -> T) -> Result<Piece<T>, Error> {
        let mut piece = Piece {
            numbers: Vec::new(),
            grouper: Grouper::default(),
            skipped: 0,
            clues: Clues::default(),
            summary: None,
        };
        self.layout.for_each_row(part, |row, place| self.read_row(row, place, keep, &mut piece))?;
        piece.numbers.shrink_to_fit();
        Ok(piece)
    }

    fn read_row<T>(
        &self,
        row: &StringRecord,
        place: Place,
        keep: fn(Reading) -> T,
        piece: &mut Piece<T>,
    ) -> Result<(), Error> {
        let layout = self.layout;
        let cell =
            |column| row.get(column).map(trim).ok_or_else(|| layout.width_error(place, row.len()));
        let before = piece.numbers.len();
        for &(column, domain) in &self.numbers {
            let text = cell(column)?;
            let error = |problem| layout.cell_error(place, column, text, problem);
            match number::parse(text, self.mark) {
                Some((reading, clue)) => {
                    domain.check(reading).map_err(error)?;
                    piece.clues.add(clue, || (place, column, text.to_owned()));
                    piece.numbers.push(keep(reading));
                }
                None if !is_missing(text) => return Err(error(CellProblem::NotANumber)),
                None if !self.skips => return Err(error(CellProblem::Missing)),
                None => {}
            }
        }
        if piece.numbers.len() < before + self.numbers.len() {
            piece.numbers.truncate(before);
            piece.skipped += 1;
            return Ok(());
        }
        if piece.summary.is_none() && row.iter().map(trim).any(is_summary_word) {
            piece.summary = Some((place, before));
        }
        for &column in &self.labels {
            if cell(column)?.is_empty() && piece.summary.is_none_or(|(_, at)| at != before) {
                return Err(layout.cell_error(place, column, "", CellProblem::Missing));
            }
        }
        if !self.labels.is_empty() {
            piece.grouper.push(self.labels.iter().map(|&column| trim(&row[column])));
        }
        Ok(())
    }
}

#[inline]
fn is_summary_word(cell: &str) -> bool {
    const WORDS: [&str; 13] = [
        "total",
        "totals",
        "grand total",
        "sum",
        "mean",
        "average",
        "avg",
        "median",
        "stdev",
        "std dev",
        "summe",
        "mittelwert",
        "moyenne",
    ];
    cell.as_bytes().first().is_some_and(u8::is_ascii_alphabetic)
        && is_any(cell.trim_end_matches(':'), &WORDS)
}
