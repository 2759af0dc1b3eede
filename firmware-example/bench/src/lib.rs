//! The device's half of the benchmark. Each file in `bin/` is an image that runs one operation,
//! so the image's size is that operation's flash. `tests/src/bench` is the host's half.

#![no_std]

pub mod direct;
pub mod inputs;
pub mod product;
pub mod sweep;

use bayeslet_core::precision::{Plain, Readings, Scale};
pub use board::entry;
use core::hint::black_box;

/// What an operation took, and one figure of its result for the host to check.
pub struct Cost {
    ticks: u32,
    ram_bytes: usize,
    answer: f32,
    /// How many readings share the ticks.
    share: u32,
}

/// Runs `operation` once. It returns its answer, or `None` if it failed.
#[inline(never)]
pub fn measure(operation: &mut dyn FnMut() -> Option<f32>) -> Cost {
    board::init();
    let operation = black_box(operation);
    let ((answer, ticks), ram_bytes) = board::stack::depth_of(|| {
        let start = board::ticks();
        let answer = operation();
        (answer, board::ticks().wrapping_sub(start))
    });
    Cost { ticks, ram_bytes, answer: answer.unwrap_or(f32::NAN), share: 1 }
}

impl Cost {
    /// Counts the state that the operation worked on, which lies outside its stack.
    pub fn holding<T>(self, state: &T) -> Self {
        Self { ram_bytes: self.ram_bytes + size_of_val(black_box(state)), ..self }
    }

    /// The mean cost of each of so many readings.
    pub fn per(self, readings: u32) -> Self {
        Self { share: readings, ..self }
    }

    /// Whichever costs more for each reading.
    pub fn or_dearer(self, other: Option<Self>) -> Self {
        let each = |cost: &Self| cost.ticks as f32 / cost.share as f32;
        other.filter(|other| each(other) > each(&self)).unwrap_or(self)
    }

    /// Reports only the longest of the calls that `watch` timed.
    pub fn of_longest(self, watch: &Stopwatch) -> Self {
        Self { ticks: watch.longest, ..self }
    }

    /// This operation, and then `next` so many times.
    pub fn then(self, times: u32, next: Self) -> Self {
        let ram_bytes = self.ram_bytes.max(next.ram_bytes);
        Self { ticks: self.ticks + times * next.ticks, ram_bytes, ..next }
    }

    /// Sends four little-endian words to the host, and stops.
    #[inline(never)]
    pub fn send(self) -> ! {
        for word in [self.ticks, self.ram_bytes as u32, self.answer.to_bits(), self.share] {
            word.to_le_bytes().into_iter().for_each(board::write_byte);
        }
        board::exit(0)
    }
}

/// Keeps the longest of the calls that it times.
#[derive(Default)]
pub struct Stopwatch {
    longest: u32,
}

impl Stopwatch {
    /// Runs `call`.
    #[inline(always)]
    pub fn time<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let start = board::ticks();
        let result = black_box(call());
        self.longest = self.longest.max(board::ticks().wrapping_sub(start));
        result
    }
}

/// The running summary of `values`.
#[inline]
pub fn summarise(scale: Scale, values: &[f32]) -> Option<Readings> {
    let mut readings = Readings::on(scale);
    values.iter().try_for_each(|&value| readings.push(value)).ok()?;
    Some(readings)
}

/// The same without their order, as a group needs.
#[inline]
pub fn plain(values: &[f32]) -> Option<Plain> {
    let mut readings = Plain::new();
    values.iter().try_for_each(|&value| readings.push(value)).ok()?;
    Some(readings)
}

/// Makes the optimiser keep the whole of a result, though the host checks one figure of it.
#[inline]
pub fn keep<T, E>(result: &Result<T, E>) -> Option<&T> {
    black_box(result).as_ref().ok()
}

/// The linker keeps this symbol only if some path reaches a panic, so the host looks for it.
#[inline(never)]
fn reached_a_panic() -> ! {
    board::exit(101)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    reached_a_panic()
}
