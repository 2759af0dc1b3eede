//! The octaves: Allan deviations, merges and blocks of counts. And outliers that hide each other.

use approx::assert_relative_eq;
use bayeslet_core::precision::{Bits, Block, Error, Watch};

use crate::noise::Noise::*;
use crate::noise::WHITE;
use crate::*;

/// By its definition.
fn allan(values: &[f64], length: usize) -> f64 {
    let means: Vec<f64> = values.chunks_exact(length).map(|block| mean_and_sd(block).0).collect();
    let squares: f64 = means.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    (squares / 2.0 / (means.len() - 1) as f64).sqrt()
}

#[test]
fn each_octave_is_the_allan_deviation() {
    for (offset, unit) in [(0.0, 1.0), (1e7, 0.01), (3e-20, 1e-24), (0.0, 1e25)] {
        let values: Vec<_> =
            Wander(0.3, 0.99).series(1, 5000).iter().map(|x| offset + unit * x).collect();
        let averages: Vec<_> = in_order(Scale::Linear, &values).averages().collect();
        assert_eq!(averages.last().map(|average| average.readings), Some(2048));
        for average in averages {
            let expected = allan(&values, average.readings as usize);
            assert_relative_eq!(
                f64::from(average.deviation),
                expected,
                max_relative = 1e-4,
                epsilon = 0.0
            );
        }
    }
}

/// The expected values are those of allantools' `adev`.
#[test]
fn nine_readings_match_allantools() {
    let values = [892.0, 809.0, 823.0, 798.0, 671.0, 644.0, 883.0, 903.0, 677.0];
    let found: Vec<_> =
        in_order(Scale::Linear, &values).averages().map(|one| one.deviation).collect();
    assert_relative_eq!(found[..2], [91.22945, 115.8082], max_relative = 1e-6);
}

#[test]
fn allan_intervals_hold_and_the_best_length_is_near_the_true_one() {
    for noise in [WHITE, Student5] {
        let mut held = [0; 8];
        for seed in 0..400 {
            let readings = in_order(Scale::Linear, &noise.series(seed, 256));
            for (held, average) in held.iter_mut().zip(readings.averages()) {
                let (allan, truth) =
                    (average.allan(0.95).unwrap(), (average.readings as f32).sqrt().recip());
                *held += u32::from((allan.lower..allan.upper).contains(&truth));
            }
        }
        assert!(held.iter().all(|&held| held >= 360), "{noise:?}: {held:?}");
    }
    // With a slope of b a reading, the Allan variance is 1 / m + (b m)² / 2, least at m = b^(−⅔) = 64.
    let ramp: Vec<_> =
        (0..).zip(WHITE.series(1, 8192)).map(|(at, x)| x + f64::from(at) / 512.0).collect();
    assert_eq!(in_order(Scale::Linear, &ramp).averages().best().unwrap().readings, 64);
    let bits = Bits::new(65_536.0, 4.0).unwrap();
    assert_relative_eq!([bits.effective, bits.noise_free][..], [14.0, 11.277_534], epsilon = 1e-5);
}

#[test]
fn pieces_and_blocks_sum_up_as_single_readings_do() {
    for (noise, centre, sd) in
        [(WHITE, 2048.0, 3.0), (Boxcar(16), -8e6, 300.0), (Spikes(0.02, 5.0), 1e9, 3e7)]
    {
        let counts: Vec<i32> =
            noise.series(2, 6000).iter().map(|x| (centre + sd * x).round() as i32).collect();
        let values: Vec<f64> = counts.iter().map(|&count| count.into()).collect();
        let whole = in_order(Scale::Linear, &values);
        for length in [1, 7, 100, 256, 1000] {
            let (mut merged, mut blocks) = (Readings::new(), Readings::new());
            values
                .chunks(length)
                .for_each(|piece| merged.merge(&in_order(Scale::Linear, piece)).unwrap());
            counts.chunks(length).for_each(|piece| blocks.push_block(piece).unwrap());
            for pieces in [merged, blocks] {
                let what = format!("{noise:?} in pieces of {length}");
                assert_eq!(pieces.count(), 6000);
                assert!(
                    (pieces.mean().unwrap().to_f64() - mean_and_sd(&values).0).abs() < 1e-4 * sd,
                    "{what}"
                );
                assert_relative_eq!(
                    f64::from(pieces.sd().unwrap()),
                    mean_and_sd(&values).1,
                    max_relative = 1e-5
                );
                let (found, expected) = (pieces.worth(), whole.worth());
                let ratios = [
                    found.readings / expected.readings,
                    found.degrees_of_freedom / expected.degrees_of_freedom,
                ];
                assert!(
                    ratios.iter().all(|ratio| (0.7..1.4).contains(ratio)),
                    "{what}: {ratios:?}"
                );
            }
        }
    }
}

#[test]
fn a_block_takes_any_counts_and_a_refused_one_changes_nothing() {
    let extremes: Vec<i32> =
        (0..256).map(|at| if at < 255 { i32::MIN } else { i32::MAX }).collect();
    for counts in [&extremes[..], &[i32::MAX; 256], &[i32::MIN, i32::MAX].repeat(128)] {
        let (block, rest) = Block::take(counts).unwrap();
        let (mean, sd) = mean_and_sd(&counts.iter().map(|&count| count.into()).collect::<Vec<_>>());
        let readings = Readings::from(&block);
        assert!(rest.is_empty() && (readings.mean().unwrap().to_f64() - mean).abs() <= 1e-5 * sd);
        assert_relative_eq!(f64::from(readings.sd().unwrap()), sd, max_relative = 1e-5);
    }
    let mut full = Readings::from_summary(u32::MAX - 300, 0.0, 1.0).unwrap();
    let before = full;
    assert_eq!((full.push_block(&[1; 301]), full), (Err(Error::CountFull), before));
    assert_eq!(Readings::on(Scale::Log).push_block(&[1, 2]), Err(Error::Mismatch));
}

#[test]
fn glitches_cannot_hide_each_other() {
    for (count, glitches, size) in
        [(10, 2, 12.0), (20, 3, 1e6), (50, 5, -7.0), (500, 50, 30.0), (30, 6, 9.0)]
    {
        let found = (0..200).filter(|&seed| {
            let (mut values, mut watch) = (WHITE.series(seed, count), Watch::on(Scale::Linear));
            (0..glitches).for_each(|glitch| values[(seed as usize + 7 * glitch) % count] = size);
            values.iter().for_each(|&value| watch.push((1000.0 + value) as f32).unwrap());
            watch.doubts().outlier.is_some_and(|reading| reading.to_f32() == (1000.0 + size) as f32)
        });
        let found = found.count();
        assert!(found >= 190, "{glitches} in {count}: {found}");
    }
}
