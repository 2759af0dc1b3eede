//! The worst case of one question over the seeded inputs. A byte from the UART says which.
//!
//! Only the question is timed, since the readings' own cost is that of a push.

#![no_std]
#![no_main]

use bayeslet_core::mixture::{Bins, Stream};
use bayeslet_core::precision::{Data, Limit, Model, Posterior};
use bench::sweep::{CASES, Case};
use bench::{Cost, Stopwatch, inputs, keep, product};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    board::init();
    let cost = match board::read_byte() {
        b's' => worst(Case::readings, |data| {
            ask(data, |fit| keep(&fit.sigma(inputs::level())).map(drop))
        }),
        b'r' => worst(Case::readings, report),
        b'v' => worst(Case::readings, |data| {
            ask(data, |fit| keep(&fit.assess(Limit::Sd(black_box(1.0)), inputs::level())).map(drop))
        }),
        b't' => {
            worst(Case::readings, |data| {
                ask(data, |fit| {
                    keep(&fit.with_joint(|joint| {
                        joint.tolerance_range(inputs::level(), inputs::level())
                    }))
                    .map(drop)
                })
            })
        }
        b'o' => worst(Case::rounded, report),
        b'c' => worst(Case::censored, report),
        b'p' => worst(Case::specimens, report),
        b'n' => worst(Case::runs, |data| product::three_sds(data).map(drop)),
        b'u' => worst(Case::runs, report),
        b'h' => dearest_self_test(),
        _ => longest_step(),
    };
    cost.send()
}

#[inline(always)]
fn ask<D: Data>(
    data: &D,
    question: impl FnOnce(&Posterior<D::Terms<'_>>) -> Option<()>,
) -> Option<()> {
    question(Model::new().posterior(data).as_ref().ok()?)
}

fn report<D: Data>(data: &D) -> Option<()> {
    ask(data, |fit| keep(&fit.report(inputs::level())).map(drop))
}

/// The answer is the share of the cases that were not refused.
#[inline(never)]
fn worst<D>(make: fn(&mut Case) -> Option<D>, question: fn(&D) -> Option<()>) -> Cost {
    let (mut watch, mut data) = (Stopwatch::default(), None);
    let cost = bench::measure(&mut || {
        let mut answered = 0.0;
        for index in 0..CASES {
            fill(&mut data, make, index);
            let data = data.as_ref()?;
            answered += f32::from(watch.time(|| black_box(question)(data)).is_some());
        }
        Some(answered / CASES as f32)
    });
    cost.of_longest(&watch).holding(&data)
}

/// Out of line, so that its copies are off the stack when the question is asked.
#[inline(never)]
fn fill<D>(data: &mut Option<D>, make: fn(&mut Case) -> Option<D>, index: u32) {
    *data = make(&mut Case::new(index));
}

#[inline(never)]
fn longest_step() -> Cost {
    let (mut watch, mut stream) = (Stopwatch::default(), None);
    let make = |case: &mut Case| {
        let mut stream: Stream = Stream::new(Bins::new(-2.0, 5.0, inputs::BINS).ok()?);
        let mut units = (0..case.count()).map(|_| case.unit());
        units.try_for_each(|(estimate, se)| stream.push(estimate, se)).ok().map(|()| stream)
    };
    let cost = bench::measure(&mut || {
        for index in 0..CASES / 10 {
            fill(&mut stream, make, index);
            product::in_steps::<0>(&stream.as_ref()?.smoothed(), &mut watch)?;
        }
        Some(1.0)
    });
    cost.of_longest(&watch).holding(&stream)
}

/// The test whose readings cost most on average, for noise from 0.1 to 2 times the limit.
#[inline(never)]
fn dearest_self_test() -> Cost {
    let mut dearest: Option<Cost> = None;
    for index in 0..CASES / 4 {
        let counts: [i32; 256] = Case::new(index).counts(1.0 + (index * 7 % 20) as f32);
        let mut readings = 0;
        let cost =
            bench::measure(&mut || product::self_test(&counts, 10.0, &mut readings).map(|_| 1.0));
        dearest = Some(cost.per(readings).or_dearer(dearest));
    }
    dearest.unwrap_or_else(|| board::exit(1))
}
