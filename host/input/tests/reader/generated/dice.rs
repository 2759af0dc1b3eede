//! Seeded choices, and readings with their spelling.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.0.next_u64() % end as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// About a third of the items, in their order.
    pub fn some<T: Copy>(&mut self, items: &[T]) -> Vec<T> {
        items.iter().copied().filter(|_| self.one_in(3)).collect()
    }

    pub fn count(&mut self) -> usize {
        self.pick(&[4, 5, 6, 8, 10, 12, 20, 40])
    }

    /// Repeat readings of one quantity, with a decimal point.
    pub fn series(&mut self, count: usize) -> Vec<String> {
        let (mean, sd, places) = self.pick(&[
            (4.2, 0.2, 1),
            (4.2, 0.2, 2),
            (21.5, 0.3, 2),
            (140.0, 2.0, 0),
            (512.0, 3.0, 0),
            (214_300.0, 20.0, 0),
            (0.43, 0.01, 3),
            (99.98, 0.004, 4),
            (-31.4, 0.05, 2),
            (0.0, 0.02, 4),
            (1013.2, 0.4, 1),
        ]);
        let mut noise = || (0..3).map(|_| self.below(2001) as f64 / 1000.0 - 1.0).sum::<f64>();
        (0..count).map(|_| format!("{:.places$}", mean + sd * noise())).collect()
    }
}

pub fn values(cells: &[String]) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

/// As instruments write it: `+4.20000000E+00`.
pub fn scientific(cell: &str) -> String {
    let text = format!("{:+.8E}", cell.parse::<f64>().unwrap());
    let (digits, exponent) = text.split_once('E').unwrap();
    format!("{digits}E{:+03}", exponent.parse::<i32>().unwrap())
}

pub fn clock(row: usize) -> String {
    format!("08:{:02}:{:02}", row * 7 / 60, row * 7 % 60)
}
