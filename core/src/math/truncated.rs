//! A normal distribution cut to an interval, however narrow the interval or far in the tail.

use super::Real;

/// Normal(`center`, `sd`) restricted to `low..high`.
///
/// Everything is measured from the *anchor*, the interval's nearest point to the centre, from
/// which the density falls away on one side or on both. Nothing then underflows or cancels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TruncatedNormal<F> {
    center: F,
    sd: F,
    low: F,
    high: F,
}

impl<F: Real> TruncatedNormal<F> {
    /// Needs `sd` > 0 and `low` < `high`.
    pub fn new(center: F, sd: F, low: F, high: F) -> Self {
        Self { center, sd, low, high }
    }

    /// The interval's nearest point to the centre.
    pub fn anchor(&self) -> F {
        self.center.at_least(self.low).at_most(self.high)
    }

    /// The integral of the density over its value at the anchor, in SDs.
    pub fn mass(&self) -> F {
        let [below, above] = self.flanks();
        below.mass() + above.mass()
    }

    /// The mean less the anchor, in SDs, and the variance, in SDs squared.
    pub fn spread(&self) -> [F; 2] {
        let [below, above] = self.flanks();
        let ([down, down_mean, down_square], [up, up_mean, up_square]) =
            (below.moments(), above.moments());
        let mass = down + up;
        let (down, up) = (down / mass, up / mass);
        let shift = up * up_mean - down * down_mean;
        let variance = up * up_square + down * down_square - shift * shift;
        [shift, variance.at_least(F::ZERO)]
    }

    /// The probability of lying below `value`.
    pub fn cdf(&self, value: F) -> F {
        let [below, above] = self.flanks();
        let (down, up) = (below.mass(), above.mass());
        let offset = (value - self.anchor()) / self.sd;
        let mass = if offset < F::ZERO {
            down - below.cut(-offset).mass()
        } else {
            down + above.cut(offset).mass()
        };
        (mass / (down + up)).at_least(F::ZERO).at_most(F::ONE)
    }

    /// The value below which the probability is `p`.
    pub fn quantile(&self, p: F) -> F {
        let [below, above] = self.flanks();
        let down = below.mass();
        let mass = p * (down + above.mass()) - down;
        let (flank, sd) = if mass < F::ZERO { (below, -self.sd) } else { (above, self.sd) };
        (self.anchor() + sd * flank.reach(mass.abs())).at_least(self.low).at_most(self.high)
    }

    fn flanks(&self) -> [Flank<F>; 2] {
        let (anchor, per_sd) = (self.anchor(), F::ONE / self.sd);
        let start = (anchor - self.center).abs() * per_sd;
        [anchor - self.low, self.high - anchor].map(|side| Flank { start, length: side * per_sd })
    }
}

/// The density exp(-u (start + u / 2)) for u from 0 to `length`: a standard normal's from `start`.
#[derive(Clone, Copy)]
struct Flank<F> {
    start: F,
    length: F,
}

impl<F: Real> Flank<F> {
    fn cut(self, length: F) -> Self {
        Self { length: length.at_most(self.length), ..self }
    }

    fn density_at_end(self) -> F {
        (-self.length * (self.start + F::of(0.5) * self.length)).exp()
    }

    fn is_short(self) -> bool {
        self.length * (self.start + self.length) <= F::ONE
    }

    fn mass(self) -> F {
        self.moments()[0]
    }

    /// The mass, and the means of u and u².
    #[inline]
    fn moments(self) -> [F; 3] {
        if self.length <= F::ZERO {
            [F::ZERO; 3]
        } else if self.is_short() {
            self.moments_by_series()
        } else {
            self.moments_by_tails()
        }
    }

    /// Integrates the density's Taylor series in u / length.
    #[inline(never)]
    fn moments_by_series(self) -> [F; 3] {
        let Self { start, length } = self;
        let (tilt, bend) = (start * length, length * length);
        let tolerance = F::EPSILON.at_least(F::of(1e-11));
        let (mut previous, mut term, mut order) = (F::ZERO, F::ONE, F::of(3.0));
        let mut inverses = [F::ONE, F::of(0.5), F::ONE / order];
        let mut sums = [F::ZERO; 3];
        // With tilt + bend ≤ 1 the terms fall like those of an exponential.
        while term.abs() + previous.abs() * bend > tolerance {
            sums.iter_mut().zip(inverses).for_each(|(sum, inverse)| *sum += term * inverse);
            (previous, term) = (term, -(tilt * inverses[0]) * term - bend * inverses[0] * previous);
            order += F::ONE;
            inverses = [inverses[1], inverses[2], F::ONE / order];
        }
        let per_mass = length / sums[0];
        [length * sums[0], sums[1] * per_mass, length * sums[2] * per_mass]
    }

    /// Takes the tail beyond the end from the tail beyond the start.
    #[inline(never)]
    fn moments_by_tails(self) -> [F; 3] {
        let Self { start, length } = self;
        let [mass, mean, square] = tail_moments(start);
        let fall = self.density_at_end();
        if fall < F::EPSILON * F::of(1e-3) {
            return [mass, mean, square];
        }
        let [far_mass, far_mean, far_square] = tail_moments(start + length);
        let lost = fall * far_mass / mass;
        let kept = F::ONE - lost;
        let far_square = far_square + length * (far_mean + far_mean + length);
        [
            mass * kept,
            (mean - lost * (far_mean + length)) / kept,
            (square - lost * far_square) / kept,
        ]
    }

    /// How far from the start the flank has gathered `mass`.
    #[inline(never)]
    fn reach(self, mass: F) -> F {
        let tolerance = F::EPSILON.at_least(F::of(1e-12)) * F::of(1e3);
        let left = if self.is_short() { None } else { Some(self.start.mills() - mass) };
        let (mut gathered, mut density) = (self.cut(F::ZERO), F::ONE);
        for _ in 0..20 {
            let step = match left {
                // The series that inverts the mass, to its third power.
                None => {
                    let (plain, z) =
                        ((mass - gathered.mass()) / density, self.start + gathered.length);
                    let third = plain * (F::ONE + F::of(2.0) * z * z) / F::of(6.0);
                    plain * (F::ONE + plain * (F::of(0.5) * z + third))
                }
                // Newton's method on the logarithm of the tail that is left, which is nearly linear.
                Some(left) => {
                    let mills = (self.start + gathered.length).mills();
                    let least = mass * F::EPSILON;
                    mills * ((mills * density).at_least(least) / left.at_least(least)).ln()
                }
            };
            gathered = self.cut((gathered.length + step).at_least(F::ZERO));
            // What a step of the series leaves is its fourth power.
            let size = step.abs() / gathered.length;
            let miss = if left.is_none() { size * size * (size * size) } else { size };
            if step == F::ZERO || miss <= tolerance {
                break;
            }
            density = gathered.density_at_end();
        }
        gathered.length
    }
}

/// The mass of an endless flank from `start`, and its means of u and u².
#[inline(never)]
fn tail_moments<F: Real>(start: F) -> [F; 3] {
    let mass = start.mills();
    if start < F::of(if F::EPSILON < F::of(1e-10) { 8.0 } else { 2.5 }) {
        let mean = F::ONE / mass - start;
        return [mass, mean, F::ONE - start * mean];
    }
    // Those differences cancel further out, but are the deeper levels of Laplace's fraction.
    let (mut second, mut depth) = (F::ZERO, F::of(16.0));
    while depth > F::ONE {
        second = depth / (start + second);
        depth -= F::ONE;
    }
    let mean = F::ONE / (start + second);
    [mass, mean, mean * second]
}
