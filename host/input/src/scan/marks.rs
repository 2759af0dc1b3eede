//! The evidence that decides between decimals and thousands.

use crate::text::number::{Clue, DecimalMark, MARKS};

/// The clues of one column: which were seen, and the first cell whose mark may be either.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    hundreds: bool,
    decimal: [bool; 2],
    grouped: [bool; 2],
    either: [Option<(u64, String)>; 2],
}

impl Clues {
    #[inline(always)]
    pub fn add(&mut self, clue: Clue, line: u64, cell: &str) {
        match clue {
            Clue::None => {}
            Clue::Hundreds => self.hundreds = true,
            Clue::Decimal(mark) => self.decimal[mark as usize] = true,
            Clue::Grouped(mark) => {
                (self.decimal[mark as usize], self.grouped[mark as usize]) = (true, true)
            }
            Clue::Either(mark) => {
                _ = self.either[mark as usize].get_or_insert_with(|| (line, cell.into()))
            }
        }
    }

    pub fn merge(&mut self, later: &Self) {
        self.hundreds |= later.hundreds;
        for mark in 0..2 {
            self.decimal[mark] |= later.decimal[mark];
            self.grouped[mark] |= later.grouped[mark];
            self.either[mark] = self.either[mark].take().or_else(|| later.either[mark].clone());
        }
    }

    /// Decides about marks that may be either, given `all` the clues of the table.
    ///
    /// `Ok(None)` means that they are decimal marks, and `Ok(Some(mark))` that they group
    /// thousands beside that decimal mark. The error is the first cell that stays ambiguous.
    pub fn settle(
        &self,
        all: &Self,
        customary: DecimalMark,
        has_one_unit: bool,
    ) -> Result<Option<DecimalMark>, &(u64, String)> {
        for mark in MARKS {
            let (this, other) = (mark as usize, mark.other() as usize);
            let is_decimal =
                all.decimal[this] || mark == customary && !(self.hundreds && has_one_unit);
            match &self.either[this] {
                Some(_) if all.grouped[other] && !all.decimal[this] => {
                    return Ok(Some(mark.other()));
                }
                Some(cell) if all.decimal[other] || !is_decimal => return Err(cell),
                _ => {}
            }
        }
        Ok(None)
    }
}
