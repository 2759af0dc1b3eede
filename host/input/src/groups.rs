//! Labels that sort rows into specimens, runs or devices.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::text::lines::unescape;
use crate::text::words;

/// Which specimen, run or device each row belongs to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Groups {
    /// Each group's label, in order of first appearance. Several columns are joined by `/`.
    pub names: Vec<String>,
    /// For each row, an index into `names`.
    pub of_row: Vec<u32>,
}

impl Groups {
    /// The groups that this label and `inner` make together.
    #[must_use]
    pub fn join(&self, inner: &Self) -> Self {
        let (mut names, mut indices) = (Vec::new(), HashMap::new());
        let index = |(&a, &b): (&u32, &u32)| {
            *indices.entry((a, b)).or_insert_with(|| {
                names.push(format!("{}/{}", self.names[a as usize], inner.names[b as usize]));
                names.len() as u32 - 1
            })
        };
        Self { of_row: self.of_row.iter().zip(&inner.of_row).map(index).collect(), names }
    }

    /// The groups that all these labels make together, if there are any.
    pub fn join_all(labels: impl IntoIterator<Item = Self>) -> Option<Self> {
        labels.into_iter().reduce(|outer, inner| outer.join(&inner))
    }

    /// The first row whose label is empty or `NA`, and that label.
    pub(crate) fn first_null(&self) -> Option<(usize, &str)> {
        let null = self.names.iter().position(|name| words::is_null(name))?;
        Some((self.of_row.iter().position(|&group| group as usize == null)?, &self.names[null]))
    }

    /// Refuses two labels that differ only as a slip of the hand makes them.
    pub(crate) fn check_distinct(&self) -> Result<(), Error> {
        let mut outlines = HashMap::with_capacity(self.names.len());
        for label in &self.names {
            let folded = if label.is_ascii() {
                label.to_lowercase()
            } else {
                label.to_lowercase().nfkc().collect()
            };
            // `7.0` is a spreadsheet's way to write the label 7.
            let words = folded.strip_suffix(".0").unwrap_or(&folded).trim_end_matches('.');
            let outline: String = words.split_whitespace().flat_map(|word| [word, " "]).collect();
            if let Some(twin) = outlines.insert(outline, label) {
                return Err(Error::SimilarLabels(twin.clone(), label.clone()));
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Grouper {
    indices: HashMap<String, u32>,
    of_row: Vec<u32>,
    previous: String,
}

impl Grouper {
    pub fn push(&mut self, label: &str) {
        let is_ditto = matches!(label, "\"" | "''" | "\u{201d}" | "\u{3003}");
        if let Some(&last) = self.of_row.last().filter(|_| is_ditto || label == self.previous) {
            return self.of_row.push(last);
        }
        label.clone_into(&mut self.previous);
        let name = if label.is_ascii() { unescape(label) } else { unescape(label).nfc().collect() };
        let next = self.indices.len() as u32;
        self.of_row.push(*self.indices.entry(name).or_insert(next));
    }

    pub fn finish(self) -> Groups {
        let mut names = vec![String::new(); self.indices.len()];
        self.indices.into_iter().for_each(|(name, index)| names[index as usize] = name);
        Groups { names, of_row: self.of_row }
    }
}
