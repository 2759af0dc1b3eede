//! Seeded inputs such as an ADC gives, for the worst case of each question.
//! `operations.c` makes the same ones.

use bayeslet_core::math::Real;
use bayeslet_core::precision::{Intervals, Plain, Readings, Runs, Scale, Specimens};

/// How many inputs there are. Without an FPU each takes thirty times as long to emulate.
pub const CASES: u32 = if cfg!(target_abi = "eabihf") { 200 } else { 40 };

/// 2 to 900 counts with a sigma of 0.1 to 10 steps, each about even in its logarithm.
pub struct Case {
    state: u32,
    index: u32,
    count: u32,
    mean: f32,
    sigma: f32,
}

impl Case {
    /// The case with this index.
    pub fn new(index: u32) -> Self {
        let state = (index + 1).wrapping_mul(0x9E37_79B9);
        let mut case = Self { state, index, count: 0, mean: 0.0, sigma: 0.0 };
        case.count = (2.0 * case.power(6.11)) as u32;
        case.sigma = 0.1 * case.power(4.605);
        case.mean = 2048.0 + case.uniform();
        case
    }

    /// Marsaglia's xorshift.
    fn bits(&mut self) -> u32 {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 17;
        self.state ^= self.state << 5;
        self.state
    }

    fn uniform(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / 16_777_216.0
    }

    /// About e to a power between 0 and `most`, in arithmetic that C repeats to the bit.
    fn power(&mut self, most: f32) -> f32 {
        (0..12).fold(1.0 + most * self.uniform() / 4096.0, |root, _| root * root)
    }

    /// The sum of twelve bytes, standardised.
    fn normal(&mut self) -> f32 {
        let bytes = (0..3).flat_map(|_| self.bits().to_le_bytes());
        (bytes.map(i32::from).sum::<i32>() - 1530) as f32 / 256.0
    }

    fn reading(&mut self, effect: f32) -> f32 {
        (self.mean + effect + self.sigma * self.normal() + 0.5) as i32 as f32
    }

    fn group(&mut self, size: u32, effect: f32) -> Option<Plain> {
        let mut group = Plain::new();
        (0..size).try_for_each(|_| group.push(self.reading(effect))).ok().map(|()| group)
    }

    /// The step, for every other case.
    fn step(&self) -> Option<f32> {
        (self.index % 2 == 1).then_some(1.0)
    }

    /// So many counts with this sigma.
    pub fn counts<const N: usize>(&mut self, sigma: f32) -> [i32; N] {
        self.sigma = sigma;
        core::array::from_fn(|_| self.reading(0.0) as i32)
    }

    /// Puts values in a random order.
    pub fn shuffle(&mut self, values: &mut [f32]) {
        let cells = core::cell::Cell::from_mut(values).as_slice_of_cells();
        for (cell, places) in cells.iter().zip(1..) {
            cells
                .get(self.bits().checked_rem(places).unwrap_or(0) as usize)
                .inspect(|other| cell.set(other.replace(cell.get())));
        }
    }

    /// The counts, taken as exact.
    pub fn readings(&mut self) -> Option<Readings> {
        let mut readings = Readings::new();
        (0..self.count).try_for_each(|_| readings.push(self.reading(0.0))).ok().map(|()| readings)
    }

    /// The counts, with their step.
    pub fn rounded(&mut self) -> Option<Intervals> {
        let mut intervals = Intervals::on(Scale::Linear).with_step(1.0);
        (0..self.count).try_for_each(|_| intervals.push(self.reading(0.0))).ok().map(|()| intervals)
    }

    /// The counts, cut off from 2 sigma above their mean to 1 below, and in every third case underneath too.
    pub fn censored(&mut self) -> Option<Intervals> {
        let empty = Intervals::on(Scale::Linear);
        let mut intervals = self.step().map_or(empty.clone(), |step| empty.with_step(step));
        let edge = |place: f32| place as i32 as f32 + 0.5;
        let high = edge(self.mean + self.sigma * (2.0 - 3.0 * self.uniform()));
        let low =
            if self.index.is_multiple_of(3) { edge(high - 1.0 - 2.0 * self.sigma) } else { 0.0 };
        for _ in 0..self.count {
            let pushed = match self.reading(0.0) {
                reading if reading > high => intervals.push_above(high),
                reading if reading < low => intervals.push_below(low),
                reading => intervals.push(reading),
            };
            pushed.ok()?;
        }
        Some(intervals)
    }

    /// Duplicates or triplicates.
    pub fn specimens(&mut self) -> Option<Specimens> {
        let (empty, size) = (Specimens::on(Scale::Linear), 2 + self.index / 2 % 2);
        let mut specimens = self.step().map_or(empty, |step| empty.with_step(step));
        for _ in 0..self.count.div_ceil(size) {
            let effect = 50.0 * self.uniform();
            specimens.add(&self.group(size, effect)?).ok()?;
        }
        Some(specimens)
    }

    /// 2 to 30 runs with an effect of up to 2 sigma. In half the cases each run loses up to 3 readings.
    pub fn runs(&mut self) -> Option<Runs> {
        let empty = Runs::on(Scale::Linear);
        let mut runs = self.step().map_or(empty.clone(), |step| empty.with_step(step));
        let count = (2.0 * self.power(2.74)) as u32;
        let (size, between) = ((self.count / count).max(2), 2.0 * self.sigma * self.uniform());
        for _ in 0..count {
            let lost = self.bits() % 4 * (self.index / 2 % 2);
            let effect = between * self.normal();
            runs.add(&self.group(size.saturating_sub(lost).max(1), effect)?).ok()?;
        }
        Some(runs)
    }

    /// An estimate and its standard error, from a population of two points 3 apart.
    pub fn unit(&mut self) -> (f32, f32) {
        let se = 0.5 * Real::sqrt(self.sigma) * (1.0 + self.uniform());
        (f32::from(self.bits().is_multiple_of(3)) * 3.0 + se * self.normal(), se)
    }

    /// How many readings there are.
    pub fn count(&self) -> u32 {
        self.count
    }
}
