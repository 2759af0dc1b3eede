//! Slice operations that cannot panic: what lies out of range is empty, or zero.

use super::Real;

/// The `len` elements from `start` on.
#[inline]
pub fn part<T>(slice: &[T], start: usize, len: usize) -> &[T] {
    slice.get(start..).and_then(|rest| rest.get(..len)).unwrap_or_default()
}

/// The `len` elements from `start` on.
#[inline]
pub fn part_mut<T>(slice: &mut [T], start: usize, len: usize) -> &mut [T] {
    slice.get_mut(start..).and_then(|rest| rest.get_mut(..len)).unwrap_or_default()
}

/// Splits off the first `len` elements.
#[inline]
pub fn take<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    slice.split_off_mut(..len).unwrap_or_default()
}

/// One element.
#[inline]
pub fn at<F: Real>(slice: &[F], index: impl Into<usize>) -> F {
    slice.get(index.into()).copied().unwrap_or(F::ZERO)
}

/// Sets one element.
#[inline]
pub fn set<T>(slice: &mut [T], index: impl Into<usize>, value: T) {
    if let Some(element) = slice.get_mut(index.into()) {
        *element = value;
    }
}

// The loops below stay out of line, to keep one copy of each in flash.

/// Σ aᵢ bᵢ.
#[inline(never)]
pub fn dot<F: Real>(a: &[F], b: &[F]) -> F {
    a.iter().zip(b).fold(F::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// Σ aᵢ.
#[inline(never)]
pub fn sum<F: Real>(values: &[F]) -> F {
    values.iter().fold(F::ZERO, |sum, &value| sum + value)
}

/// The greatest value, or zero if none is positive.
#[inline(never)]
pub fn greatest<F: Real>(values: &[F]) -> F {
    values.iter().fold(F::ZERO, |most, value| value.at_least(most))
}

/// Adds `factor` times `terms` to `sums`.
#[inline(never)]
pub fn add_scaled<F: Real>(sums: &mut [F], factor: F, terms: &[F]) {
    let len = sums.len().min(terms.len());
    // In fours, since firmware that is built for size does not unroll loops.
    let (sums, last_sums) = part_mut(sums, 0, len).as_chunks_mut();
    let (terms, last_terms) = part(terms, 0, len).as_chunks();
    for ([s0, s1, s2, s3], &[t0, t1, t2, t3]) in sums.iter_mut().zip(terms) {
        *s0 += factor * t0;
        *s1 += factor * t1;
        *s2 += factor * t2;
        *s3 += factor * t3;
    }
    last_sums.iter_mut().zip(last_terms).for_each(|(sum, &term)| *sum += factor * term);
}

/// Divides each value by `divisor`.
#[inline(never)]
pub fn divide<F: Real>(values: &mut [F], divisor: F) {
    values.iter_mut().for_each(|value| *value /= divisor);
}

/// Copies as many elements as both have.
#[inline(never)]
pub fn copy<F: Real>(target: &mut [F], source: &[F]) {
    target.iter_mut().zip(source).for_each(|(target, &source)| *target = source);
}

/// Where row `row` of a lower triangle starts, when the rows are stored one after another.
#[inline]
pub const fn triangle(row: usize) -> usize {
    row * (row + 1) / 2
}
