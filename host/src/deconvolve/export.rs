//! A saved population for a device: a mixture of a few normals, as a constant or in a frame.

use bayeslet_core::mixture::{self as device, FittedPopulation, Part};
use bayeslet_core::wire::{self, Record};

use super::{Error, Saved};
use crate::mixture::{Link, Population};

impl Population<'_> {
    /// At most `most` normals, of which each has the weight, mean and SD of some adjoining bins.
    /// An atom at zero stays one, and comes last.
    pub(super) fn parts(&self, most: usize) -> Vec<Part<f64>> {
        let normal = |(low, high, weight): (f64, f64, f64)| Part {
            weight,
            center: low.midpoint(high),
            sd: (high - low) / 12_f64.sqrt(),
        };
        let all = self.blocks().map(normal).filter(|part| part.weight > 0.0);
        let (atoms, mut parts): (Vec<_>, Vec<_>) = all.partition(|part| part.sd == 0.0);
        while parts.len() + atoms.len() > most {
            // Light parts count for more than their weight, since they decide the outliers' results.
            let loss = |&at: &usize| {
                let (a, b) = (&parts[at], &parts[at + 1]);
                (a.weight.min(b.weight).powf(0.2) * (b.center - a.center)).to_bits()
            };
            let at = (0..parts.len() - 1).min_by_key(loss).unwrap_or(0);
            let (a, b) = (parts[at], parts.remove(at + 1));
            let (weight, gap) = (a.weight + b.weight, b.center - a.center);
            let (of_a, of_b) = (a.weight / weight, b.weight / weight);
            let sd =
                (of_a.sqrt() * a.sd).hypot(of_b.sqrt() * b.sd).hypot((of_a * of_b).sqrt() * gap);
            parts[at] = Part { weight, center: a.center + of_b * gap, sd };
        }
        [parts, atoms].concat()
    }
}

impl Saved {
    /// The population as the core takes it, to shrink results with normal errors.
    pub fn for_device(&self) -> Result<FittedPopulation, Error> {
        if self.link() != Link::Linear {
            return Err(Error::NotForDevice("a device takes only estimates on the linear scale"));
        }
        let narrow = |part: &Part<f64>| Part {
            weight: part.weight as f32,
            center: part.center as f32,
            sd: part.sd as f32,
        };
        let wide = self.population().parts(FittedPopulation::MAX_PARTS);
        let parts: Vec<Part> = wide.iter().map(narrow).collect();
        let is_kept = |(part, wide): (&Part, &Part<f64>)| {
            wide.sd == 0.0
                || part.sd.is_normal()
                    && (f64::from(part.center) - wide.center).abs() < 0.1 * wide.sd
        };
        FittedPopulation::new(device::Population {
            parts: &parts,
            near_zero: self.near_zero as f32,
        })
        .ok()
        .filter(|_| parts.iter().zip(&wide).all(is_kept))
        .ok_or(Error::NotForDevice(
            "f32 cannot hold its values: change their unit, or subtract an offset",
        ))
    }

    /// Rust source that defines `POPULATION`.
    pub fn to_rust(&self) -> Result<String, Error> {
        let fitted = self.for_device()?;
        let device::Population { parts, near_zero } = fitted.population();
        let line = |Part { weight, center, sd }: &Part| {
            format!(
                "        bayeslet_core::mixture::Part {{ weight: {weight:?}, center: {center:?}, sd: {sd:?} }},\n"
            )
        };
        Ok(format!(
            "/// A population of true values, written by bayeslet.\n\
             #[allow(clippy::approx_constant)]\n\
             pub const POPULATION: bayeslet_core::mixture::Population<'static> = \
             bayeslet_core::mixture::Population {{\n    parts: &[\n{}    ],\n    near_zero: {near_zero:?},\n}};\n",
            parts.iter().map(line).collect::<String>(),
        ))
    }

    /// C source that defines `POPULATION`.
    pub fn to_c(&self) -> Result<String, Error> {
        let fitted = self.for_device()?;
        let device::Population { parts, near_zero } = fitted.population();
        let line = |Part { weight, center, sd }: &Part| {
            format!("    {{{weight:?}f, {center:?}f, {sd:?}f}},\n")
        };
        Ok(format!(
            "/* A population of true values, written by bayeslet. */\n\
             #include \"bayeslet.h\"\n\
             static const BayesletPart POPULATION_PARTS[] = {{\n{}}};\n\
             static const BayesletPopulation POPULATION = {{POPULATION_PARTS, {}, {near_zero:?}f}};\n",
            parts.iter().map(line).collect::<String>(),
            parts.len(),
        ))
    }

    /// The frame to send to a device's [`Receiver`](wire::Receiver).
    pub fn to_frame(&self) -> Result<Vec<u8>, Error> {
        let (mut buffer, mut frame) = ([0; FittedPopulation::MAX_BYTES], Vec::new());
        let record = wire::save(&self.for_device()?, &mut buffer)
            .expect("a checked population fits its record");
        wire::write_frame(record, |byte| frame.push(byte));
        Ok(frame)
    }
}
