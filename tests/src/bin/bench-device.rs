//! `./dev bench device`.

use anyhow::{Result, ensure};
use bayeslet_tests::Board;
use bayeslet_tests::bench::{Baseline, Kind, Measurement, OPERATIONS, Operation, Row, grouped};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Write, stdout};
use std::iter::repeat;

/// Counts instructions, RAM and flash for each operation, in QEMU.
#[derive(Parser)]
#[command(bin_name = "./dev bench device")]
struct Arguments {
    /// The operations to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(OPERATIONS.iter().map(|op| op.name)))]
    names: Vec<String>,
    /// The targets to run them on [default: all]
    #[arg(long)]
    target: Vec<Board>,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    /// Fail on a wrong answer, a passed budget, a faulty image, or growth of more than 5%
    #[arg(long)]
    check: bool,
    /// Make these figures the baseline
    #[arg(long, conflicts_with_all = ["names", "target", "check"])]
    save_baseline: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let boards = if arguments.target.is_empty() { &Board::ALL[..] } else { &arguments.target };
    let is_chosen = |operation: &&Operation| {
        arguments.names.is_empty() || arguments.names.iter().any(|name| name == operation.name)
    };
    let operations: Vec<_> = OPERATIONS.iter().filter(is_chosen).collect();
    let baseline = if arguments.check { comparable_baseline()? } else { None };

    if !arguments.json {
        print_columns(
            ["target", "name", "instructions", "at worst", "RAM", "at worst", "flash"]
                .map(String::from),
        )?;
    }
    let (mut rows, mut overruns, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for (board, kind) in boards.iter().flat_map(|&board| repeat(board).zip(Kind::all_on(board))) {
        let operations: Vec<_> = operations.iter().filter(|op| op.kind() == kind).collect();
        if operations.is_empty() {
            continue;
        }
        let sweeps: BTreeSet<_> = operations.iter().filter_map(|op| op.sweep).collect();
        let names = operations.iter().map(|op| op.name).chain(sweeps.iter().map(|sweep| sweep.0));
        let images = kind.build(board, &names.collect::<Vec<_>>())?;
        let empty = Measurement::of("empty", &images[operations.len() + sweeps.len()])?;
        let mut worst = BTreeMap::new();
        for (sweep, image) in sweeps.iter().zip(&images[operations.len()..]) {
            let measurement = Measurement::of_sweep(image, sweep.1)?;
            // Identical or wholly censored readings have no answer, but most inputs must.
            ensure!(
                measurement.answer > 0.5,
                "{sweep:?} answered {} of its inputs",
                measurement.answer
            );
            worst.insert(sweep, measurement.beyond(&empty));
        }
        for (operation, image) in operations.iter().zip(&images) {
            let measurement = Measurement::of(operation.name, image)?;
            let mut row = measurement.beyond(&empty);
            if let Some(sweep) = &operation.sweep {
                row = row.with_worst(&worst[sweep]);
            }
            print(&row, arguments.json)?;
            let named = |problem| format!("{} on {}: {problem}", row.name, row.target);
            let grown = baseline.iter().flat_map(|baseline| baseline.overruns(&row));
            overruns.extend(operation.overruns(&row).into_iter().chain(grown).map(named));
            faults.extend(operation.faults(measurement.answer, image).into_iter().map(named));
            rows.push(row);
        }
    }

    for problem in overruns.iter().chain(&faults) {
        eprintln!("{problem}");
    }
    if arguments.save_baseline {
        Baseline::write(&rows)?;
    }
    let failed = faults.len() + if baseline.is_some() { overruns.len() } else { 0 };
    ensure!(!arguments.check || failed == 0, "{failed} checks failed");
    Ok(())
}

/// The baseline, if this toolchain made it. CI accepts no other.
fn comparable_baseline() -> Result<Option<Baseline>> {
    let (baseline, active) = (Baseline::read()?, Baseline::active_toolchain()?);
    if baseline.toolchain == active {
        return Ok(Some(baseline));
    }
    let mismatch = format!("the baseline is for {}, and this is {active}", baseline.toolchain);
    ensure!(std::env::var_os("CI").is_none(), "{mismatch}; run with --save-baseline");
    eprintln!("Checking answers and images, but not costs: {mismatch}.");
    Ok(None)
}

fn print(row: &Row, json: bool) -> Result<()> {
    if json {
        return Ok(writeln!(stdout(), "{}", serde_json::to_string(row)?)?);
    }
    let [count, ram, flash] = [row.instructions, row.ram_bytes, row.flash_bytes].map(grouped);
    let [worst_count, worst_ram] = [row.worst_instructions, row.worst_ram_bytes]
        .map(|worst| worst.map(grouped).unwrap_or_default());
    print_columns([row.target.clone(), row.name.clone(), count, worst_count, ram, worst_ram, flash])
}

fn print_columns(
    [target, name, count, worst_count, ram, worst_ram, flash]: [String; 7],
) -> Result<()> {
    Ok(writeln!(
        stdout(),
        "{target:29} {name:24} {count:>14} {worst_count:>12} {ram:>8} {worst_ram:>8} {flash:>8}"
    )?)
}
