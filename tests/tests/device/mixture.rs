//! The firmware deconvolves as the core does on the host.

use crate::session::{accepted, all_figures, assert_close, figures};
use bayeslet::input::Table;
use bayeslet_core::mixture::{
    Bins, FittedPopulation, Measurements, Npmle, Part, Population, Settings, Stream,
};
use bayeslet_core::wire::{self, Record};
use bayeslet_tests::{Board, in_checkout, script};

fn population_of_stream<const CELLS: usize, const ATOMS: usize>(
    estimates: &[f32],
    errors: &[f32],
    bins: Bins,
) -> FittedPopulation {
    let mut stream = Stream::<CELLS>::new(bins);
    estimates.iter().zip(errors).for_each(|(&estimate, &se)| stream.push(estimate, se).unwrap());
    let (data, mut npmle) = (stream.smoothed(), Npmle::<70, ATOMS>::new());
    npmle.solver().solve(&data, None, Settings::DEFAULT).unwrap();
    data.population(npmle.weights()).unwrap()
}

#[test]
fn each_board_agrees_with_the_host() {
    let table = Table::open(in_checkout("tests/reference/effects.csv")).unwrap();
    let effects = table.estimates("estimate", "se").unwrap();
    for (board, units) in [(Board::M4f, 1500), (Board::M0, 300), (Board::Riscv, 1500)] {
        let narrow = |values: &[f64]| values[..units].iter().map(|&x| x as f32).collect::<Vec<_>>();
        let (estimates, errors) = (narrow(&effects.estimates), narrow(&effects.standard_errors));
        let bins = Bins::new(-2.05, 4.95, 70).unwrap();
        let data = Measurements::new(&estimates, &errors, bins).unwrap();
        let mut host = Npmle::<70, 32>::new();
        let outcome = host.solver().solve(&data, None, Settings::DEFAULT).unwrap();

        let (smoothed, mut smooth) = (data.smoothed().unwrap(), Npmle::<70, 32>::new());
        smooth.solver().solve(&smoothed, None, Settings::DEFAULT).unwrap();
        let fitted = smoothed.population(smooth.weights()).unwrap();
        let streamed = match board {
            Board::M0 => population_of_stream::<64, 16>(&estimates, &errors, bins),
            _ => population_of_stream::<128, 40>(&estimates, &errors, bins),
        };

        let log = accepted(board, script::effects(units).unwrap()).log;
        let fit = figures(&log, "KKT gap");
        assert!(fit[0] <= 1e-5, "{log:#?}");
        assert_close(&fit[1..], &[outcome.log_likelihood.into()], 0.02, "the log-likelihood");
        let shrunk = all_figures(&log, "result");
        assert_eq!(shrunk.len(), 5);
        for (unit, line) in shrunk.iter().enumerate() {
            let [exact, streamed] = [&fitted, &streamed].map(|fitted| {
                fitted.population().shrink(estimates[unit], errors[unit], 0.95).unwrap()
            });
            let (se, name) = (f64::from(errors[unit]), format!("unit {unit} on {board:?}"));
            let expected = [estimates[unit], streamed.mean, streamed.lower, streamed.upper];
            assert_close(line, &expected.map(f64::from), 1e-3 * se, &name);
            assert_close(&line[1..], &[exact.mean.into()], 0.03 * se, &name);
        }
        if units == 1500 {
            let atoms = all_figures(&log, "at").into_iter().filter(|atom| atom[1] > 1e-3);
            let published =
                [-1.3, 0.006, 0.0, 0.602, 1.9, 0.235, 3.2, 0.062, 3.3, 0.092, 4.9, 0.002];
            assert_close(&atoms.flatten().collect::<Vec<_>>(), &published, 3e-3, "the atoms");
        }
    }
}

#[test]
fn a_large_offset_costs_no_digits() {
    let input =
        "bins 10000000 10000001 10\nunit 10000000.25 0.001\nunit 10000000.75 0.001\ndeconvolve";
    let log = accepted(Board::M4f, input).log;
    assert_close(
        &all_figures(&log, "at").concat(),
        &[10_000_000.25, 0.5, 10_000_000.75, 0.5],
        1e-3,
        "the atoms",
    );
}

#[test]
fn a_population_in_a_frame_shrinks_each_new_result() {
    let parts = [Part { weight: 1.0, center: 4.0, sd: 0.3 }];
    let fitted = FittedPopulation::new(Population { parts: &parts, near_zero: 0.0 }).unwrap();
    let (mut page, mut input) = ([0; FittedPopulation::MAX_BYTES], Vec::new());
    wire::write_frame(wire::save(&fitted, &mut page).unwrap(), |byte| input.push(byte));
    input.extend(b"shrink 5 0.3");
    let reach = 1.96 * 0.3 / 2f64.sqrt();
    let found = figures(&accepted(Board::M0, input).log, "result");
    assert_close(&found, &[5.0, 4.5, 4.5 - reach, 4.5 + reach], 1e-3, "the result");
}

#[test]
fn a_saved_batch_joins_another_beyond_the_room_for_units() {
    for board in [Board::M4f, Board::M0] {
        let batch = script::effects(1500).unwrap().replace("deconvolve\n", "");
        let mut input = batch.clone().into_bytes();
        input.extend(accepted(board, batch + "save-batch").uart);
        input.extend(b"deconvolve");
        let log = accepted(board, input).log;
        assert!(
            log.iter().any(|line| line == "Population behind 3000 results: converged"),
            "{log:#?}"
        );
        let at_zero = all_figures(&log, "at").into_iter().filter(|atom| atom[0].abs() < 0.3);
        assert_close(&[at_zero.map(|atom| atom[1]).sum()], &[0.602], 0.03, "the weight near zero");
    }
}
