//! The operations, the answers that they must give, and their budgets.

use super::Row;
use crate::{Board, Fault, Image, build};
use anyhow::Result;

/// The three ways in which an image is built.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The product, from `firmware-example/bench/src/bin`.
    Rust,
    /// The product, called from `firmware-example/bench/operations.c`.
    C,
    /// A baseline, optimised for speed.
    Direct,
}

impl Kind {
    /// Every kind that runs on this board.
    pub fn all_on(board: Board) -> impl Iterator<Item = Self> {
        let kinds = [Self::Rust, Self::C, Self::Direct].into_iter();
        kinds.filter(move |&kind| kind != Self::C || Board::WITH_C.contains(&board))
    }

    /// The images of these names, and then the empty image.
    pub fn build(self, board: Board, names: &[&str]) -> Result<Vec<Image>> {
        match self {
            Self::Rust => build::rust(board, "bench", "release", &[names, &["empty"]].concat()),
            Self::C => build::c(board, &[names, &["c-empty"]].concat()),
            Self::Direct => build::rust(board, "bench", "speed", &[names, &["empty"]].concat()),
        }
    }
}

/// One image of the benchmark.
pub struct Operation {
    /// The image's name.
    pub name: &'static str,
    /// The answer, from a published figure or an independent computation, and its tolerance.
    expected: (f32, f32),
    /// The most that each of a row's figures may be on the Cortex-M4F.
    budget: [u64; 5],
    /// The most instructions on the boards with no FPU, if there is a budget for one.
    without_fpu: &'static [(Board, u64)],
    /// The image that sweeps its question over the seeded inputs, and the input that selects it.
    pub sweep: Option<(&'static str, &'static [u8])>,
}

const KB: u64 = 1024;
/// The RAM that `Readings` take beyond `Plain`, for what their order shows.
const ORDER: u64 = 512;
/// The size of these summaries, beside which a question may take 4 KB of stack.
const INTERVALS: u64 = 912;
const RUNS: u64 = 352;
const SPECIMENS: u64 = 360;

/// Every operation. The `direct-` ones are the baselines.
///
/// The answers are closed forms or `f64` quadratures, most of them in `tests/reference`. An
/// operation that only changes a state answers 1. The baseline holds every figure, with a budget or not.
pub const OPERATIONS: &[Operation] = &[
    Operation::new("plain-push", 1.0, 0.0).within(60, 256),
    Operation::new("plain-sigma", 0.404_392, 1e-3).within(14_000, 2 * KB),
    Operation::new("plain-report", 5.119_372, 9e-3).within(70_000, 2 * KB + 64).in_flash(13 * KB),
    Operation::new("push", 1.0, 0.0).within(120, 256 + ORDER),
    Operation::new("push-count", 1.0, 0.0).within(135, 256 + ORDER),
    Operation::new("push-block", 512.0, 0.0)
        .within(60, 4 * KB)
        .without_fpu(&[(Board::M0, 150), (Board::Riscv, 150)]),
    Operation::new("selftest", 1.0, 0.0)
        .within(2_000, 2 * KB)
        .without_fpu(&[(Board::M0, 50_000)])
        .swept(b"h"),
    Operation::new("monitor", 1.0, 0.0),
    Operation::new("push-log", 1.0, 0.0),
    Operation::new("push-rounded", 1.0, 0.0),
    Operation::new("push-watched", 1.0, 0.0),
    Operation::new("sigma", 0.404_392, 1e-3)
        .within(14_000, 2 * KB + ORDER)
        .without_fpu(&[(Board::M0, 250_000)])
        .swept(b"s")
        .at_worst(30_000, 4 * KB),
    Operation::new("sigma-default", 0.315_569, 1e-3).swept(b"s"),
    Operation::new("report", 5.119_372, 9e-3)
        .within(70_000, 2 * KB + ORDER)
        .in_flash(18 * KB)
        .swept(b"r")
        .at_worst(100_000, 4 * KB),
    Operation::new("report-default", 4.950_726, 8e-3)
        .within(70_000, 2 * KB + ORDER)
        .in_flash(18 * KB)
        .swept(b"r"),
    Operation::new("sigma-200", 0.020_135, 2e-5),
    Operation::new("report-200", 0.020_135, 2e-5),
    Operation::new("lognormal", 4.986_771, 8e-3),
    Operation::new("rounded", 0.314_265, 3e-3)
        .within(750_000, 4 * KB)
        .swept(b"o")
        .at_worst(750_000, 4 * KB + INTERVALS),
    Operation::new("censored", 0.371_669, 3e-3)
        .within(1_000_000, 4 * KB + INTERVALS)
        .swept(b"c")
        .at_worst(1_000_000, 4 * KB + INTERVALS),
    Operation::new("specimens", 0.234_405, 1e-3).swept(b"p").at_worst(750_000, 4 * KB + SPECIMENS),
    Operation::new("runs", 0.1674, 1e-3)
        .within(1_000_000, 4 * KB + RUNS)
        .swept(b"n")
        .at_worst(1_000_000, 4 * KB + RUNS),
    // The upper end of mu: Student's t on the run means.
    Operation::new("runs-report", 4.2654, 1.5e-3).swept(b"u").at_worst(1_750_000, 4 * KB + RUNS),
    Operation::new("table-prior", 0.325_989, 1e-3),
    Operation::new("verdict", 0.282_851, 2e-3).swept(b"v"),
    // The mean and 4.422 SDs: the exact two-sided 95/95 factor for six readings.
    Operation::new("tolerance", 5.435_1, 1e-2).swept(b"t").at_worst(150_000, 4 * KB),
    Operation::new("flags", 0.0, 0.0),
    // The share below the next reading's upper end, within three standard errors.
    Operation::new("draws", 0.975, 0.015),
    Operation::new("npmle", -2786.899, 0.02).within(18_000_000, 8 * KB).in_flash(14 * KB),
    Operation::new("npmle-stream", 1.1567, 0.01).within(4_500_000, 10 * KB),
    Operation::new("npmle-step", -2786.899, 0.02).swept(b"m").at_worst(50_000, 10 * KB),
    Operation::new("report-and-npmle", -2786.899, 0.02).in_flash(29 * KB),
    Operation::new("shrink", 1.16525, 1e-3),
    Operation::new("population", 1.2277, 1e-3),
    Operation::new("save", 1.0, 0.0),
    Operation::new("restore", 6.0, 0.0),
    Operation::new("frame", 1.0, 0.0),
    Operation::new("load-prior", -4.0, 0.0),
    Operation::new("c-push", 1.0, 0.0),
    Operation::new("c-push-block", 1.0, 0.0).within(60, 4 * KB),
    Operation::new("c-selftest", 1.0, 0.0),
    Operation::new("c-monitor", 1.0, 0.0),
    Operation::new("c-sigma", 0.404_392, 1e-3).swept_by("c-sweep-sigma").at_worst(30_000, 4 * KB),
    Operation::new("c-report", 5.119_372, 9e-3)
        .swept_by("c-sweep-report")
        .at_worst(100_000, 4 * KB),
    Operation::new("c-rounded", 0.314_265, 3e-3)
        .swept_by("c-sweep-rounded")
        .at_worst(750_000, 4 * KB + INTERVALS),
    Operation::new("c-runs", 0.1674, 1e-3)
        .swept_by("c-sweep-runs")
        .at_worst(1_000_000, 4 * KB + RUNS),
    Operation::new("c-npmle", -2786.899, 0.02),
    Operation::new("c-npmle-stream", 1.1567, 0.01).within(4_500_000, 10 * KB),
    Operation::new("c-population", 1.2277, 1e-3),
    Operation::new("c-save", 1.0, 0.0),
    Operation::new("c-restore", 1.0, 0.0).within(15_000, 4 * KB),
    Operation::new("c-frame", 1.0, 0.0),
    Operation::new("direct-sigma", 0.404_409, 1e-5),
    Operation::new("direct-sigma-sufficient", 0.404_409, 1e-5),
    Operation::new("direct-npmle", 1.0, 1e-5),
];

impl Operation {
    const fn new(name: &'static str, answer: f32, tolerance: f32) -> Self {
        Self {
            name,
            expected: (answer, tolerance),
            budget: [u64::MAX; 5],
            without_fpu: &[],
            sweep: None,
        }
    }

    const fn within(mut self, instructions: u64, ram_bytes: u64) -> Self {
        (self.budget[0], self.budget[1]) = (instructions, ram_bytes);
        self
    }

    const fn without_fpu(self, budgets: &'static [(Board, u64)]) -> Self {
        Self { without_fpu: budgets, ..self }
    }

    const fn in_flash(mut self, flash_bytes: u64) -> Self {
        self.budget[2] = flash_bytes;
        self
    }

    const fn swept(self, selector: &'static [u8]) -> Self {
        Self { sweep: Some(("sweep", selector)), ..self }
    }

    const fn swept_by(self, image: &'static str) -> Self {
        Self { sweep: Some((image, &[])), ..self }
    }

    const fn at_worst(mut self, instructions: u64, ram_bytes: u64) -> Self {
        (self.budget[3], self.budget[4]) = (instructions, ram_bytes);
        self
    }

    /// How its image is built.
    pub fn kind(&self) -> Kind {
        match self.name.split_once('-') {
            Some(("c", _)) => Kind::C,
            Some(("direct", _)) => Kind::Direct,
            _ => Kind::Rust,
        }
    }

    /// The figures of `row` that pass their budgets.
    pub fn overruns(&self, row: &Row) -> Vec<String> {
        let mut budgets =
            if row.target == Board::M4f.target() { self.budget } else { [u64::MAX; 5] };
        for &(_, most) in self.without_fpu.iter().filter(|(board, _)| row.target == board.target())
        {
            budgets[0] = most;
        }
        (row.figures().into_iter().zip(budgets))
            .filter(|((_, used), budget)| used > budget)
            .map(|((unit, used), budget)| format!("{used} {unit} pass the budget of {budget}"))
            .collect()
    }

    /// What is wrong with this operation's answer or image.
    pub fn faults(&self, answer: f32, image: &Image) -> Vec<String> {
        let mut faults = Vec::new();
        let (expected, tolerance) = self.expected;
        if answer.is_nan() || (answer - expected).abs() > tolerance {
            faults.push(format!("the answer is {answer}, not {expected} within {tolerance}"));
        }
        for fault in Fault::ALL {
            let evidence = image.evidence_of(fault);
            if !evidence.is_empty() && self.kind() != Kind::Direct {
                faults.push(format!("{fault:?} is linked in: {}", evidence.join(" ")));
            }
        }
        faults
    }
}
