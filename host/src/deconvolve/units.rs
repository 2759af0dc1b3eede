//! The units of a fit: their likelihoods on bins, and those that are set apart.

use std::sync::Arc;

use super::flags::reach_of_noise;
use super::{Error, Options, default_bins};
use crate::mixture::{
    self, Belief, Bins, Chosen, Family, Likelihoods, Link, Outline, Population, Profile, Sketch,
};

/// A unit is far if the gap to the others is this many times their whole range.
const FAR: f64 = 30.0;
/// A far unit's own likelihood is followed until its logarithm has fallen by this much.
const OWN_FALL: f64 = 14.0;

/// Units that are ready to be fitted or scored.
///
/// A unit that says nothing, or that lies absurdly far from all others as a fill value does, takes
/// no part in the fit. The first gets the population as its result, and the second keeps its own.
#[derive(Clone, Debug)]
pub struct Units {
    pub(super) likelihoods: Likelihoods,
    pub(super) apart: Option<Apart>,
}

/// The units that are set apart. Among the likelihoods, a stand-in with no weight holds each place.
#[derive(Clone, Debug)]
pub(super) struct Apart {
    pub family: Arc<dyn Family>,
    pub silent: Vec<usize>,
    pub far: Vec<usize>,
    /// What messages call the first few that are far.
    pub names: Vec<String>,
}

impl Apart {
    /// Puts a question to a unit's posterior, if it is set apart.
    pub fn ask<T>(
        &self,
        unit: usize,
        population: &Population<'_>,
        question: impl FnOnce(&dyn Belief) -> T,
    ) -> Option<T> {
        if self.silent.binary_search(&unit).is_ok() {
            return Some(question(population));
        }
        self.far.binary_search(&unit).ok()?;
        let own = own_bin(&*self.family, unit).ok()?;
        Some(question(&Profile::new(&*self.family, unit, &own).given(&[1.0])))
    }
}

/// One bin that holds all of a unit's likelihood.
fn own_bin(family: &dyn Family, unit: usize) -> Result<Bins, mixture::Error> {
    let ((low, high), (least, greatest)) = (family.window(unit, OWN_FALL), family.link().range());
    let edges = vec![low.next_down().max(least), high.next_up().min(greatest)];
    Bins::from_edges(edges).map_err(|_| mixture::Error::OutOfScale { row: unit })
}

impl From<Likelihoods> for Units {
    fn from(likelihoods: Likelihoods) -> Self {
        Self { likelihoods, apart: None }
    }
}

impl Units {
    /// The most units that a message names.
    const NAMED: usize = 5;

    /// A family's units on the given bins, or on those that suit the data and the options.
    pub fn new(
        family: Arc<dyn Family>,
        bins: Option<Bins>,
        options: &Options,
    ) -> Result<Self, Error> {
        let sketches = || (0..family.units()).map(|unit| family.sketch(unit));
        let telling = || sketches().filter(|sketch| sketch.scale.is_finite());
        if telling().next().is_none() {
            let is_empty = family.units() == 0;
            return Err(if is_empty {
                mixture::Error::NoUnits
            } else {
                mixture::Error::NoInformation
            }
            .into());
        }
        let (low, high) = if bins.is_some() { (f64::MIN, f64::MAX) } else { bulk(telling()) };
        let is_far = |unit: usize| !(low..=high).contains(&family.sketch(unit).centre);
        let purpose = options.purpose()?;
        Self::lay_out(&family, is_far, |kept| {
            let bins = bins.map_or_else(|| default_bins::choose(kept, purpose), Ok)?;
            let has_null = options.wants_null() && family.link() == Link::Linear;
            Ok(bins.with_null().filter(|_| has_null).unwrap_or(bins))
        })
    }

    /// A family's units on the bins of a population that they had no part in.
    pub(super) fn under(family: Arc<dyn Family>, bins: &Bins) -> Result<Self, Error> {
        let fall = 0.5 * reach_of_noise(family.units().max(1)).powi(2);
        let is_far = |unit: usize| {
            let (low, high) = family.window(unit, fall);
            high < bins.low() || low > bins.high()
        };
        Self::lay_out(&family, is_far, |_| Ok(bins.clone()))
    }

    fn lay_out(
        family: &Arc<dyn Family>,
        is_far: impl Fn(usize) -> bool,
        bins: impl FnOnce(&dyn Family) -> Result<Bins, mixture::Error>,
    ) -> Result<Self, Error> {
        let (mut silent, mut far, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for unit in 0..family.units() {
            match family.sketch(unit).scale.is_finite() {
                false => silent.push(unit),
                true if is_far(unit) => far.push(unit),
                true => kept.push(unit),
            }
        }
        if kept.len() == family.units() {
            return Ok(Likelihoods::of(family.clone(), bins(&**family)?)?.into());
        }

        far.iter().try_for_each(|&unit| own_bin(&**family, unit).map(drop))?;
        let chosen = |units| Chosen { family: family.clone(), units };
        let stand_in = *kept.first().or(far.first()).ok_or(mixture::Error::NoInformation)?;
        let (mut units, mut weights) = (vec![stand_in; family.units()], vec![0.0; family.units()]);
        kept.iter().chain([&stand_in]).for_each(|&unit| (units[unit], weights[unit]) = (unit, 1.0));
        let bins = bins(&chosen(kept))?;
        let likelihoods = Likelihoods::of(Arc::new(chosen(units)), bins)?.with_weights(weights)?;
        let apart = Apart { family: family.clone(), silent, far, names: Vec::new() };
        Ok(Self { likelihoods, apart: Some(apart) }.named(|unit| format!("unit {}", unit + 1)))
    }

    /// Says what messages are to call a unit, such as `line 22`.
    #[must_use]
    pub fn named(mut self, name: impl Fn(usize) -> String) -> Self {
        if let Some(Apart { far, names, .. }) = &mut self.apart {
            *names = far.iter().take(Self::NAMED).map(|&unit| name(unit)).collect();
        }
        self
    }

    /// The number of units.
    pub fn count(&self) -> usize {
        self.likelihoods.units()
    }

    /// The likelihoods, in which the units that are set apart have no weight.
    pub fn into_likelihoods(self) -> Likelihoods {
        self.likelihoods
    }
}

/// The range of the estimates without the far ones: one value at either end, or two among twenty
/// units or more, which at most a third of the units share.
fn bulk(sketches: impl Iterator<Item = Sketch> + Clone) -> (f64, f64) {
    let count = sketches.clone().count();
    // From each end inwards: a value, with the least standard error among its units, and their number.
    let [lows, highs] = [1.0, -1.0].map(|sign: f64| {
        let mut ends = [(f64::INFINITY, 0.0_f64, 0); 3];
        for Sketch { centre, scale } in sketches.clone() {
            let Some(at) = ends.iter().position(|end| sign * centre <= end.0) else { continue };
            if sign * centre < ends[at].0 {
                ends[at..].rotate_right(1);
                ends[at] = (sign * centre, scale, 0);
            }
            ends[at] = (ends[at].0, ends[at].1.min(scale), ends[at].2 + 1);
        }
        ends
    });
    let noise = 6.0 * Outline::of(sketches).se;
    let most = if count < 20 { 1 } else { 2 };
    let holds = |&(below, above): &(usize, usize)| {
        let range = -highs[above].0 - lows[below].0;
        let is_far = |ends: &[(f64, f64, usize); 3], cut: usize| {
            ends[..cut].iter().all(|end| ends[cut].0 - end.0 > FAR * (range + noise).max(end.1))
        };
        let lost: usize = lows[..below].iter().chain(&highs[..above]).map(|end| end.2).sum();
        range >= 0.0
            && 3 * lost <= count
            && count - lost >= 4
            && is_far(&lows, below)
            && is_far(&highs, above)
    };
    let cuts = (0..=most).flat_map(|below| (0..=most).map(move |above| (below, above)));
    let (below, above) = cuts.filter(holds).max_by_key(|cut| cut.0 + cut.1).unwrap_or((0, 0));
    (lows[below].0, -highs[above].0)
}
