//! A study, for people: the account of its precision, and what its design adds.

mod batch;
mod figures;
mod tables;
mod words;

pub use batch::Studies;

use super::{Account, Page, Precision};
use crate::precision::Method;
use crate::precision::study::{self, Answer, Design, Options};

/// The answer to a study, with what it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Study<'a> {
    /// The readings and their design.
    pub study: &'a study::Study,
    /// The model and the questions.
    pub options: &'a Options,
    /// The answer. The page shows its posterior only if the model's `plots` was set.
    pub answer: &'a Answer,
}

impl Study<'_> {
    /// The answer in words, the worst verdict first.
    pub fn account(&self) -> Account {
        words::account(self)
    }

    /// The answer with its figures, every reading, and the record of its model.
    pub fn page(&self) -> Page {
        let precision = self.precision();
        let mut page = precision.page_of(self.account());
        if !self.answer.profile.is_empty() {
            // The other figures are of the pooled sigma.
            page.figures.truncate(1);
            page.record(
                "Profile",
                "ln SD follows ln(1 + (level / c)^q), by importance sampling in f64",
            );
        } else if self.answer.analysis.engine == Method::Importance {
            // The joint posterior's tails are too long to draw from a sample.
            page.figures.truncate(3);
        }
        if self.study.is_summarised() {
            page.figures.remove(0);
            page.appendix = vec![("Summaries".into(), tables::summaries(self))];
        }
        let names: Vec<&str> = self.study.design().factors().iter().map(|one| one.name()).collect();
        if let Some((_, listing)) = page.appendix.first_mut().filter(|_| !names.is_empty()) {
            listing.head[0] = names.join("/");
        }
        page.figures.splice(0..0, figures::all(self));
        page.appendix.splice(
            0..0,
            tables::levels(self).map(|table| ("Each against the others".into(), table)),
        );
        if let Some(design) = self.design() {
            page.record("Design", design);
        }
        page
    }

    fn precision(&self) -> Precision<'_> {
        let (readings, analysis) = (self.study.readings(), &self.answer.analysis);
        Precision { readings, options: &self.options.model, analysis }
    }

    /// Such as `run within day`.
    fn design(&self) -> Option<String> {
        let mut names: Vec<&str> =
            self.study.design().factors().iter().map(|one| one.name()).collect();
        let joint = match self.study.design() {
            Design::Repeats => return None,
            Design::Specimens(_) => return Some(format!("specimens by {}", names.join(" and "))),
            Design::Nested { .. } => " within ",
            Design::Gauge { .. } => " crossed with ",
        };
        names.reverse();
        Some(format!("replicates within {}", names.join(joint)))
    }
}
