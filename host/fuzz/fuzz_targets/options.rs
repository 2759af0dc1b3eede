//! Any text gives an option's value that keeps its promises, or an error.

#![no_main]

use bayeslet::deconvolve;
use bayeslet::fleet::PriorTable;
use bayeslet::input::{Level, Positive, Span};
use bayeslet::mixture::Bins;
use bayeslet::precision::{Axis, Prior};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(Positive(value)) = text.parse() {
        assert!(value > 0.0 && value.is_finite());
    }
    if let Ok(Level(level)) = text.parse() {
        assert!(level > 0.0 && level < 1.0);
    }
    if let Ok(Span { low, high }) = text.parse() {
        assert!(low <= high);
    }
    if let Ok(Axis { low, high, points }) = text.parse() {
        assert!(low < high && (2..=Axis::MAX_POINTS).contains(&points));
    }
    if let Ok(bins) = text.parse::<Bins>() {
        assert!(bins.widths().iter().all(|&width| width > 0.0 && width.is_finite()));
    }
    // What a report records must read back as the same.
    if let Ok(prior) = text.parse::<Prior>() {
        assert_eq!(prior.to_string().parse(), Ok(prior));
    }
    if let Ok(prior) = text.parse::<deconvolve::Prior>() {
        assert_eq!(prior.to_string().parse(), Ok(prior));
    }
    if let Ok(method) = text.parse::<deconvolve::Method>() {
        assert_eq!(method.to_string().parse(), Ok(method));
    }
    if let Ok(table) = PriorTable::parse(text) {
        assert_eq!(PriorTable::parse(&table.to_json()).ok(), Some(table));
    }
});
