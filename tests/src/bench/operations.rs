//! The operations, the answers that they must give, and their budgets.

use super::Row;
use crate::{Board, Fault, Image};

/// An image in `firmware-example/bench/src/bin`.
pub struct Operation {
    /// The image's name.
    pub name: &'static str,
    /// The answer, from a published figure or an independent computation, and its tolerance.
    expected: (f32, f32),
    /// The most instructions and RAM that it may take on the Cortex-M4F.
    budget: (u64, u64),
    /// The most flash that it may take on any target.
    flash_budget: u64,
}

/// Every operation. The `direct-` ones are the baselines.
pub const OPERATIONS: &[Operation] = &[
    Operation::new("direct-sigma", 0.404_409, 1e-5),
    Operation::new("direct-sigma-sufficient", 0.404_409, 1e-5),
    Operation::new("direct-npmle", 1.0, 1e-5),
];

impl Operation {
    const fn new(name: &'static str, answer: f32, tolerance: f32) -> Self {
        let budget = (u64::MAX, u64::MAX);
        Self { name, expected: (answer, tolerance), budget, flash_budget: u64::MAX }
    }

    /// What is wrong with this operation's answer, cost or image.
    pub fn breaches(&self, answer: f32, row: &Row, image: &Image) -> Vec<String> {
        let mut breaches = Vec::new();
        let (expected, tolerance) = self.expected;
        if answer.is_nan() || (answer - expected).abs() > tolerance {
            breaches.push(format!("the answer is {answer}, not {expected} within {tolerance}"));
        }
        let (instructions, ram) =
            if image.board == Board::M4f { self.budget } else { (u64::MAX, u64::MAX) };
        for ((unit, used), budget) in
            row.figures().into_iter().zip([instructions, ram, self.flash_budget])
        {
            if used > budget {
                breaches.push(format!("{used} {unit} pass the budget of {budget}"));
            }
        }
        if !self.name.starts_with("direct-") {
            for fault in Fault::ALL {
                let evidence = image.evidence_of(fault);
                if !evidence.is_empty() {
                    breaches.push(format!("{fault:?} is linked in: {}", evidence.join(" ")));
                }
            }
        }
        breaches
    }
}
