//! Labels that sort rows into specimens, runs or devices.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::Error;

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
        let of_row = self.of_row.iter().zip(&inner.of_row).map(index).collect();
        Self { names, of_row }
    }
}

/// Joins the labels of several columns where no label can, so that `1/2, 3` is not `1, 2/3`.
const JOINT: &str = "\u{1f}";

#[derive(Debug, Default)]
pub(crate) struct Grouper {
    indices: HashMap<String, u32>,
    of_row: Vec<u32>,
    label: String,
    previous: String,
}

impl Grouper {
    pub fn push<'a>(&mut self, labels: impl Iterator<Item = &'a str>) {
        std::mem::swap(&mut self.label, &mut self.previous);
        self.label.clear();
        self.label.extend(labels.flat_map(|label| [JOINT, label]).skip(1));
        if !self.label.is_ascii() {
            self.label = self.label.nfc().collect();
        }
        let index = match self.of_row.last() {
            Some(&last) if self.label == self.previous => last,
            _ => self.indices.get(&self.label).copied().unwrap_or_else(|| {
                let next = self.indices.len() as u32;
                self.indices.insert(self.label.clone(), next);
                next
            }),
        };
        self.of_row.push(index);
    }

    pub fn finish(self, is_strict: bool) -> Result<Groups, Error> {
        let mut labels = vec![String::new(); self.indices.len()];
        for (label, index) in self.indices {
            labels[index as usize] = label;
        }
        let show = |label: &str| label.replace(JOINT, "/");
        let mut outlines = HashMap::with_capacity(labels.len());
        for label in labels.iter().filter(|_| is_strict) {
            if let Some(twin) = outlines.insert(outline(label), label) {
                return Err(Error::SimilarLabels(show(twin), show(label)));
            }
        }
        Ok(Groups { names: labels.iter().map(|label| show(label)).collect(), of_row: self.of_row })
    }
}

/// What is left of a label without the differences that a slip of the hand makes.
fn outline(label: &str) -> String {
    let folded =
        if label.is_ascii() { label.to_owned() } else { label.nfkc().collect() }.to_lowercase();
    let mut outline = String::with_capacity(folded.len() + 1);
    for part in folded.split(JOINT) {
        // `7.0` is a spreadsheet's way to write the label 7.
        let part = part.strip_suffix(".0").unwrap_or(part).trim_end_matches('.');
        outline.extend(part.split_whitespace().flat_map(|word| [" ", word]).skip(1).chain([JOINT]));
    }
    outline
}
