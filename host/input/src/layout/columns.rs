//! Finding a column by its name, or by what it holds.

use super::{Form, Layout, Profile, Role};
use crate::text::words;
use crate::{Error, Kind};

impl Layout {
    /// From 1. Between spaces, the words of a time stamp count too.
    pub fn position(&self, column: usize) -> usize {
        let has_stamp = self.dialect.separator.is_blank() && matches!(self.form, Form::Table);
        column + 1 + if has_stamp { self.dialect.stamp_words } else { 0 }
    }

    /// A column's name, or its position if it has none.
    pub fn name(&self, column: usize) -> String {
        self.columns[column].name.clone().unwrap_or_else(|| self.position(column).to_string())
    }

    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().map(|column| self.name(column)).collect()
    }

    pub fn all_names(&self) -> Vec<String> {
        self.names(0..self.columns.len())
    }

    /// The columns that pass a test, apart from those `taken`.
    pub fn those(&self, taken: &[usize], test: impl Fn(&Profile) -> bool) -> Vec<usize> {
        (0..self.columns.len())
            .filter(|at| test(&self.columns[*at]) && !taken.contains(at))
            .collect()
    }

    /// The column with this name, or else at this position.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        let name = name.trim();
        // A log's label may start with the name of the program that wrote it.
        let ends_so = |own: &str| {
            matches!(self.form, Form::Log(_))
                && own.match_indices(' ').any(|(at, _)| words::is_called(&own[at..], name))
        };
        let tests: [&dyn Fn(&str) -> bool; 4] = [
            &|own| own == name,
            &|own| own.eq_ignore_ascii_case(name),
            &|own| words::is_called(own, name),
            &ends_so,
        ];
        for is_it in tests {
            match self.those(&[], |column| column.name.as_deref().is_some_and(is_it))[..] {
                [] => {}
                [column] => return Ok(column),
                _ if matches!(self.form, Form::Log(_)) => break,
                _ => return Err(Error::RepeatedColumn(name.to_owned())),
            }
        }
        (0..self.columns.len())
            .find(|&at| name.parse() == Ok(self.position(at)))
            .ok_or_else(|| Error::NoSuchColumn { name: name.to_owned(), columns: self.all_names() })
    }

    /// The one column, apart from those `taken`, that can hold the readings.
    pub fn reading_column(&self, taken: &[usize]) -> Result<usize, Error> {
        let is_named = |column: &Profile| column.name.as_deref().is_some_and(words::names_readings);
        let (all, named) = (self.those(taken, |_| true), self.those(taken, is_named));
        let has_main = named.iter().any(|&at| !self.columns[at].is_aside);
        let measured = self
            .those(taken, |column| column.role == Role::Numbers && !(column.is_aside && has_main));
        let others = self.those(taken, |column| matches!(column.role, Role::Rising | Role::Empty));
        let is_spoilt =
            |at: usize| !matches!(self.columns[at].role.kind(), Kind::Index | Kind::Numbers);
        match (&all[..], &measured[..], &named[..], &others[..]) {
            (&[only], ..) | (_, [], &[only], _) | (_, [], _, &[only]) => Ok(only),
            (_, &[other], &[named], _) if is_spoilt(named) => {
                Err(Error::SeveralColumns(self.names([named, other])))
            }
            (_, &[only], ..) => Ok(only),
            (_, [], ..) => Err(Error::NoNumericColumn(self.all_names())),
            _ if matches!(self.form, Form::Log(_)) => {
                Err(Error::SeveralLabels(self.names(measured)))
            }
            _ => Err(Error::SeveralColumns(self.names(measured))),
        }
    }

    /// The columns of a matrix: all but the first that name its rows, and the last that hold remarks.
    pub fn matrix_columns(&self) -> std::ops::Range<usize> {
        let is_key = |column: &&Profile| match column.role {
            Role::Empty => column.name.is_none(),
            role => role == Role::Counter || role.kind() == Kind::Labels,
        };
        let is_remark = |column: &&Profile| {
            column.role.kind() == Kind::Labels && column.name.is_some() && !column.is_numeric
        };
        let first = self.columns[..self.columns.len() - 1].iter().take_while(is_key).count();
        first
            ..self.columns.len()
                - self.columns[first + 1..].iter().rev().take_while(is_remark).count()
    }

    /// The column that holds the sign or the `<` of this one's numbers.
    pub fn sign_column(&self, column: usize) -> Option<usize> {
        column.checked_sub(1).filter(|&left| self.columns[left].role == Role::Signs)
    }

    /// The column that holds this one's units: the next, or a lone one that no unread column claims.
    pub fn unit_column(&self, column: usize, read: &[usize]) -> Option<usize> {
        match self.those(&[], |column| column.role == Role::Units)[..] {
            ref all if all.contains(&(column + 1)) => Some(column + 1),
            [lone] if self.columns[lone].name.is_some() => {
                let unread = self.those(read, |column| column.role == Role::Numbers);
                let is_named =
                    self.columns[column].name.as_deref().is_some_and(words::names_readings);
                (is_named || !unread.iter().any(|&at| at + 1 == lone)).then_some(lone)
            }
            _ => None,
        }
    }
}
