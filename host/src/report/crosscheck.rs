//! A cross-check, for people.

use super::account::Grid;
use super::chart::{Axis, BLUE, Chart, GREY, Mark, ORANGE};
use super::digits::{Place, count, significant};
use super::{Account, Figure, Page};
use crate::crosscheck::{Check, Comparison};

/// The core's answers beside the host's.
#[derive(Clone, Copy, Debug)]
pub struct Crosscheck<'a> {
    /// The checks.
    pub comparison: &'a Comparison,
    /// What the core was set against, such as `NUTS`.
    pub reference: &'a str,
}

fn difference(check: &Check) -> f64 {
    (check.core - check.host).abs()
}

impl Crosscheck<'_> {
    /// The verdict, and each difference beside its tolerance.
    pub fn account(&self) -> Account {
        let Self { comparison: Comparison { agree, checks, flags, .. }, reference } = *self;
        let mut account = Account::new(flags, true);
        let (all, failed) =
            (count(checks.len(), "check"), checks.iter().filter(|c| !c.agrees()).count());
        account.answer.push(match (agree, failed) {
            (true, _) => format!("AGREE: on these data, the device's f32 code gives the answer of {reference}, in all {all}."),
            (false, 0) => format!("NOT SHOWN: no check fails, but {reference} gave nothing sound to check against."),
            (false, _) => format!(
                "DISAGREE: the device's f32 code differs from {reference} in {failed} of {all}. Do not \
                 rely on the device's answer for data like these."
            ),
        });
        let row = |check: &Check| {
            let place = Place::of(
                if check.tolerance > 0.0 { check.tolerance } else { check.host / 1e4 },
                2,
            );
            [
                check.name.clone(),
                place.write(check.core),
                place.write(check.host),
                significant(difference(check), 2),
                significant(check.tolerance, 2),
                if check.agrees() { "" } else { "FAIL" }.to_owned(),
            ]
        };
        let head = ["Check", "core", "host", "difference", "tolerance", ""];
        account.tables.push(Grid::new(head, checks.iter().map(row)).without_empty_columns());
        account
    }

    /// The same, with a figure of the differences.
    pub fn page(&self) -> Page {
        let checks = &self.comparison.checks;
        let share =
            |check: &Check| (difference(check) / check.tolerance.max(f64::MIN_POSITIVE)).min(10.0);
        let y = Axis::from_zero("Difference over tolerance", checks.iter().map(share).chain([1.0]));
        let mut chart = Chart::new(Axis::counting("Row of the table", checks.len()), y);
        chart.horizontal(&Mark::Dashes.styled(GREY, "tolerance"), [1.0]);
        for (agrees, colour, label) in [(true, BLUE, "agrees"), (false, ORANGE, "fails")] {
            let rows = (1..).zip(checks).filter(|(_, check)| check.agrees() == agrees);
            chart.draw(
                &Mark::Dots(3.5).styled(colour, label),
                rows.map(|(row, c)| (f64::from(row), share(c))),
            );
        }
        let mut page = Page::new("Does the device's code agree with the host?", self.account());
        let caption = "A check passes below the line. Larger differences than ten tolerances are drawn at ten.";
        page.figures.push(Figure::new("The differences", chart, caption));
        page.record("Compared", format!("the f32 core with {}", self.reference));
        page
    }
}
