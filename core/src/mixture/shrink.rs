//! What a population says of one unit.

use super::likelihood::check_population;
use super::{Bins, Error};
use crate::math::{Real, TruncatedNormal};

/// The posterior of a unit's true value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Shrunk<F = f32> {
    /// The shrunk estimate.
    pub mean: F,
    /// The standard deviation.
    pub sd: F,
    /// The lower end of the central interval.
    pub lower: F,
    /// The upper end of the central interval.
    pub upper: F,
}

impl<F: Real> Shrunk<F> {
    /// Summarises a unit's Gaussian, of SD `se`, cut into bins. `pieces` gives them from low to
    /// high, each with its probability times any common factor; one must be positive.
    /// `spread` is asked for the [spread](TruncatedNormal::spread) of each piece, by its index.
    pub fn of_pieces(
        pieces: impl Iterator<Item = (F, TruncatedNormal<F>)> + Clone,
        mut spread: impl FnMut(usize, &TruncatedNormal<F>) -> [F; 2],
        se: F,
        level: F,
    ) -> Self {
        let pieces = pieces.enumerate().filter(|&(_, (probability, _))| probability > F::ZERO);
        // Welford's update, with the squares in standard errors.
        let (mut total, mut mean, mut variance) = (F::ZERO, F::ZERO, F::ZERO);
        for (index, (probability, piece)) in pieces.clone() {
            let [shift, own_variance] = spread(index, &piece);
            let earlier = total;
            total += probability;
            let (old, new) = (earlier / total, probability / total);
            let offset = piece.anchor() + se * shift - mean;
            mean += new * offset;
            let apart = offset / se;
            variance = old * variance + new * own_variance + old * apart * (new * apart);
        }
        let (pieces, tail) = (pieces.map(|(_, piece)| piece), F::of(0.5) * (F::ONE - level));
        let [lower, upper] = [tail, F::ONE - tail].map(|p| quantile(pieces.clone(), p * total));
        Self { mean, sd: se * variance.sqrt(), lower, upper }
    }
}

#[inline(never)]
fn quantile<F: Real>(pieces: impl Iterator<Item = (F, TruncatedNormal<F>)>, mut mass: F) -> F {
    let mut last = None;
    for (probability, piece) in pieces {
        last = Some((piece, mass / probability));
        if mass <= probability {
            break;
        }
        mass -= probability;
    }
    last.map_or(F::ZERO, |(piece, p)| piece.quantile(p.at_most(F::ONE)))
}

impl<F: Real> Bins<F> {
    /// The posterior of a unit's true value, if the population has `weights` on these bins, with a
    /// central interval that holds `level` of it. The unit need not be one of those fitted.
    ///
    /// It takes the weights as true. Under a plain NPMLE's, 90% intervals hold only 60% to 70% of the
    /// values: for intervals, use [`Measurements::smoothed`](super::Measurements::smoothed).
    pub fn shrink(&self, estimate: F, se: F, weights: &[F], level: F) -> Result<Shrunk<F>, Error> {
        let unit = self.place_checked(0, estimate, se)?;
        let greatest = check_population(weights, self.count())?;
        if !(level > F::ZERO && level < F::ONE) {
            return Err(Error::Level);
        }
        let atoms = weights.iter().enumerate().filter_map(|(bin, &weight)| {
            let piece = || {
                let low = F::of_count(bin);
                TruncatedNormal::new(unit.estimate, unit.se, low, low + F::ONE)
            };
            (weight > F::ZERO).then(|| (weight, piece()))
        });
        let [nearest, _] = atoms.clone().fold([F::INFINITY; 2], |[nearest, least], (_, piece)| {
            // From the bins' nearest point, since a far estimate would round the choice away.
            let distance = (piece.anchor() - unit.anchor(self.count())).abs();
            if distance < least { [piece.anchor(), distance] } else { [nearest, least] }
        });
        let pieces = atoms.map(|(weight, piece)| {
            (probability(weight / greatest, &piece, nearest, unit.estimate, unit.se), piece)
        });
        let Shrunk { mean, sd, lower, upper } =
            Shrunk::of_pieces(pieces, |_, piece| piece.spread(), unit.se, level);
        let [mean, lower, upper] = [mean, lower, upper].map(|place| self.value_at(place));
        Ok(Shrunk { mean, sd: sd * self.width(), lower, upper })
    }
}

/// The weight times the likelihood, relative to the density at `nearest`.
#[inline(never)]
fn probability<F: Real>(
    weight: F,
    piece: &TruncatedNormal<F>,
    nearest: F,
    estimate: F,
    se: F,
) -> F {
    let anchor = piece.anchor();
    let (difference, sum) =
        ((anchor - nearest) / se, ((anchor - estimate) + (nearest - estimate)) / se);
    let fall = (F::of(0.5) * difference * sum).at_least(F::ZERO);
    // The masses lie between 1e-16 and 3, so the nearest atom's product stays in range.
    weight.at_least(F::of(1e-30)) * (F::of(1e16) * piece.mass()) * (-fall).exp()
}
