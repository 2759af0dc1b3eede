//! A limit for each group of a batch.

use std::collections::HashMap;

use super::{ReadError, Study};
use crate::input::{Domain, Gaps, Query, Table};
use crate::precision::{Limit, Name, Options};

/// The names of the columns of SDs, for each quantity. Those of CVs end in `cv` in place of `sd`.
const COLUMNS: [(Name, &[&str]); 3] = [
    (Name::Sigma, &["limit", "claim", "repeatability", "repeatability_limit", ""]),
    (Name::WithinLab, &["within_lab_limit", "within_lab"]),
    (Name::Reproducibility, &["reproducibility_limit", "reproducibility"]),
];

/// The limits of each group, by its id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claims(HashMap<String, Vec<(Name, Limit)>>);

impl Claims {
    /// Sets a group's limit on one quantity, and says whether it had none.
    pub fn insert(&mut self, id: &str, name: Name, limit: Limit) -> bool {
        let own = self.0.entry(id.to_owned()).or_default();
        let before = own.len();
        own.retain(|claim| claim.0 != name);
        own.push((name, limit));
        own.len() > before
    }

    /// Reads a row for each of some `studies`, labelled in the columns `by` or else in the first.
    ///
    /// The other columns are named as the options are: `limit`, `limit_cv`, `within_lab_limit` and
    /// so on. An empty cell is no claim.
    pub fn read(table: &Table, by: &[String], studies: &[Study]) -> Result<Self, ReadError> {
        let by: Vec<&str> = by.iter().map(String::as_str).collect();
        let labels = if !by.is_empty() && table.has_columns(&by)? { by } else { vec!["1"] };
        let (mut query, mut kinds) = (Query::new().labels(labels).gaps(Gaps::Keep), Vec::new());
        for (name, stems) in COLUMNS {
            for (stem, end) in stems.iter().flat_map(|stem| ["", "sd", "cv"].map(|end| (stem, end)))
            {
                let column = format!("{stem} {end}").trim().to_owned();
                if !column.is_empty() && table.has_columns(&[&column])? {
                    query = query.number(&column, Domain::Positive);
                    kinds.push((name.clone(), end == "cv"));
                }
            }
        }
        kinds.first().ok_or(ReadError::NoClaims)?;
        let data = table.read(&query)?;
        let ids =
            data.labels.into_iter().reduce(|outer, inner| outer.join(&inner)).unwrap_or_default();
        let known: std::collections::HashSet<&str> = studies.iter().map(Study::id).collect();

        let mut claims = Self::default();
        for ((name, is_cv), (column, origin)) in
            kinds.into_iter().zip(data.numbers.iter().zip(&data.record.columns))
        {
            if !is_cv && origin.unit.as_deref() == Some("%") {
                return Err(ReadError::SdInPercent(origin.name.clone().unwrap_or_default()));
            }
            for (row, &bound) in column.values.iter().enumerate().filter(|cell| !cell.1.is_nan()) {
                let (id, line) = (&ids.names[ids.of_row[row] as usize], data.record.line_of(row));
                let limit = if is_cv { Limit::Cv(bound) } else { Limit::Sd(bound) };
                if !known.contains(&**id) {
                    return Err(ReadError::UnknownGroup { line, id: id.clone() });
                } else if !claims.insert(id, name.clone(), limit) {
                    return Err(ReadError::SecondClaim(line));
                }
            }
        }
        Ok(claims)
    }

    /// `options` with the limits of this group.
    pub(super) fn applied(&self, id: &str, options: &Options) -> Options {
        let limit = |name: Name| {
            let own = self.0.get(id).and_then(|own| own.iter().find(|claim| claim.0 == name));
            own.map(|claim| claim.1).or(options.limit_on(&name))
        };
        Options {
            limit: limit(Name::Sigma),
            within_lab_limit: limit(Name::WithinLab),
            reproducibility_limit: limit(Name::Reproducibility),
            ..options.clone()
        }
    }
}
