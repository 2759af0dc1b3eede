//! The evidence that sigma is to one side of a bound, in a form that may be looked at at any time.
//!
//! It is the likelihood averaged over the alternatives, over the greatest likelihood at the bound.
//! Both range over an AR(1) coefficient φ = tanh z, and mu is integrated out. At the bound this never
//! exceeds a martingale of mean 1, so by Ville's inequality it ever reaches 1 / α with probability α.

use crate::math::Real;
use crate::precision::float::{exp, ln, rough_ln, sqrt};

/// An inverse-gamma prior for the variance, in units of the bound's: (ln weight − ln Γ(shape) +
/// shape ln scale, shape, scale).
type Alternative = (f32, f32, f32);

/// 85% on an SD near 0.6 of the bound, and the rest far below it.
const BELOW: [Alternative; 3] = [(-1.332, 10.0, 3.2), (-6.097, 1.0, 0.025), (-6.637, 0.5, 0.0015)];
/// 90% on an SD near twice the bound, and the rest far above it.
const ABOVE: [Alternative; 2] = [(5.793, 3.0, 9.0), (-1.521, 0.5, 15.0)];
/// The alternatives' prior probability of white noise. The rest is even in z.
const WHITE: f32 = 0.88;

/// The range of e²ᶻ, for coefficients from −0.9 to 0.997, and the length of that of z.
const LOWEST: f32 = 0.049_787;
const HIGHEST: f32 = 735.095;
const SPAN: f32 = 4.8;

/// The sufficient statistics of an AR(1), in units of the bound.
#[derive(Clone, Copy)]
pub struct Lagged {
    pub count: f32,
    /// About the mean.
    pub squares: f32,
    /// Of the differences between neighbours.
    pub successive: f32,
    /// The first and the last reading, less the mean.
    pub ends: (f32, f32),
}

impl Lagged {
    /// The sample variance.
    pub fn variance(&self) -> f32 {
        self.squares / (self.count - 1.0)
    }

    /// The sample's correlation between neighbours.
    pub fn lag_1(&self) -> f32 {
        (1.0 - 0.5 * self.successive / self.squares).at_least(-0.9).at_most(0.995)
    }

    /// The log evidence for the side of the bound that the sample variance is on.
    pub fn ln_evidence(&self) -> f32 {
        let alternatives: &[Alternative] = if self.variance() < 1.0 { &BELOW } else { &ABOVE };
        let profile = Profile::of(self);
        let (at_bound, half_degrees) = (profile.greatest_at_bound(), 0.5 * profile.m);
        // Each mean of v^(−(n − 1) / 2) exp(−squares / 2v) is a ratio of gamma functions, by Stirling.
        let mut terms = [(0.0, 0.0, 0.0); 3];
        for (term, &(ln_weight, shape, scale)) in terms.iter_mut().zip(alternatives) {
            let x = shape + half_degrees;
            let stirling = f32::LN_SQRT_TAU + 1.0 / (12.0 * x) - 0.5 * rough_ln(x);
            *term = (ln_weight + stirling - (x + at_bound), x, scale);
        }
        let odds = |ratio: f32| {
            let ((ln_factor, half_squares), mut sum) = (profile.at(ratio), 0.0);
            for &(fixed, x, scale) in terms.iter().take(alternatives.len()) {
                sum +=
                    exp((fixed + ln_factor - x * rough_ln((scale + half_squares) / x))
                        .at_most(80.0));
            }
            sum
        };
        // Only z near the sample's own counts for much, and leaving out the rest lowers the evidence.
        let lag_1 = self.lag_1();
        let spacing = (1.4 / sqrt(self.count * (1.0 - lag_1 * lag_1))).at_most(0.6);
        let growth = exp(2.0 * spacing);
        let (mut ratio, mut correlated) = ((1.0 + lag_1) / ((1.0 - lag_1) * growth), 0.0);
        for _ in 0..4 {
            if (LOWEST..=HIGHEST).contains(&ratio) {
                correlated += odds(ratio);
            }
            ratio *= growth;
        }
        ln(WHITE * odds(1.0) + (1.0 - WHITE) / SPAN * spacing * correlated)
    }
}

/// The likelihood in terms of r = (1 + φ) / (1 − φ). That of a variance v is v^(−m / 2) times
/// exp(`ln_factor` − `half_squares` / v).
#[derive(Clone, Copy)]
struct Profile {
    /// The count less 1.
    m: f32,
    /// The half squares are a / r + b r + c + d / (m + r).
    a: f32,
    b: f32,
    c: f32,
    d: f32,
}

impl Profile {
    fn of(&Lagged { count, squares, successive, ends: (first, last) }: &Lagged) -> Self {
        let (m, b) = (count - 1.0, 0.125 * successive);
        let (apart, together) =
            (0.25 * (first * first + last * last), 0.125 * (first + last) * (first + last));
        let a = (0.5 * squares - b - apart - together / m).at_least(0.0);
        Self { m, a, b, c: apart - together, d: together / m * count * count }
    }

    /// The log factor and the half squares.
    #[inline(never)]
    fn at(&self, r: f32) -> (f32, f32) {
        let (Self { m, a, b, c, d }, per_r) = (*self, 1.0 / r);
        let ln_factor = 0.5 * (m * rough_ln(0.25 * (r + per_r) + 0.5) - rough_ln(1.0 + m * per_r));
        (ln_factor, (a * per_r + b * r + c + d / (m + r)).at_least(0.0))
    }

    /// The log likelihood at the bound, for the coefficient that suits it best.
    fn greatest_at_bound(&self) -> f32 {
        // Quiet readings have a mode at either sign of φ. The negative one counts only if they alternate.
        let Self { m, a, b, .. } = *self;
        let root = 0.5 * m + sqrt(0.25 * m * m + 4.0 * a * b);
        let positive = self.climb((0.5 * root + 0.25) / b);
        if a < b { self.climb(2.0 * a / root).at_least(positive) } else { positive }
    }

    /// The value at the mode that is uphill from `r`, by Newton's method in ln r.
    #[inline(never)]
    fn climb(&self, mut r: f32) -> f32 {
        let Self { m, a, b, d, .. } = *self;
        let within = |r: f32| r.at_least(LOWEST).at_most(HIGHEST);
        r = within(r);
        for _ in 0..12 {
            let (share, per_sum, falling, rising) = (r / (1.0 + r), 1.0 / (m + r), a / r, b * r);
            let of_ends = d * per_sum * (r * per_sum);
            let slope = m * (share - 0.5 + 0.5 * per_sum) + (falling - rising) + of_ends;
            let bend = (falling + rising) - m * share * (1.0 - share) - of_ends * (m - r) * per_sum;
            let step = (slope / bend.at_least(0.1)).at_least(-1.0).at_most(1.0);
            let last = r;
            r = within(r * (2.0 + step) / (2.0 - step));
            if step * slope < 0.02 || r == last {
                break;
            }
        }
        let (ln_factor, half_squares) = self.at(r);
        ln_factor - half_squares
    }
}

#[cfg(test)]
mod tests {
    use rand_distr::{Distribution, StandardNormal};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::SeedableRng;

    use super::{Lagged, Profile};

    /// The log likelihood of an AR(1) of unit variance, with its mean integrated out.
    fn ln_likelihood(series: &[f64], phi: f64) -> f64 {
        let (m, fresh) = (series.len() as f64 - 1.0, 1.0 - phi * phi);
        let shocks = series.windows(2).map(|pair| pair[1] - phi * pair[0]);
        let squares = series[0].powi(2) + shocks.clone().map(|e| e * e).sum::<f64>() / fresh;
        let pull = series[0] + (1.0 - phi) * shocks.sum::<f64>() / fresh;
        let precision = 1.0 + m * (1.0 - phi).powi(2) / fresh;
        -0.5 * (m * libm::log(fresh) + libm::log(precision) + squares - pull * pull / precision)
    }

    /// Too low a maximum would overstate the evidence.
    #[test]
    fn the_climb_finds_the_greatest_likelihood_that_a_scan_does() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for case in 0..1400 {
            let count = [3, 4, 6, 10, 30, 100, 400][case % 7];
            let phi: f64 = [0.0, 0.5, 0.9, 0.99, -0.8][case % 5];
            let sd = [0.02, 0.3, 0.6, 0.8, 1.0, 1.3, 2.0, 5.0][case % 8];
            let (mut series, mut level) = ([0.0; 400], 0.0);
            let series = &mut series[..count];
            for value in series.iter_mut() {
                let shock: f64 = StandardNormal.sample(&mut rng);
                level = phi * level + libm::sqrt(1.0 - phi * phi) * shock;
                *value = sd * level;
            }
            let mean = series.iter().sum::<f64>() / count as f64;
            series.iter_mut().for_each(|value| *value -= mean);
            let lagged = Lagged {
                count: count as f32,
                squares: series.iter().map(|value| value * value).sum::<f64>() as f32,
                successive: series.windows(2).map(|two| (two[1] - two[0]).powi(2)).sum::<f64>()
                    as f32,
                ends: (series[0] as f32, series[count - 1] as f32),
            };
            let scan =
                (0..=480).map(|at| ln_likelihood(series, libm::tanh(0.01 * f64::from(at) - 1.5)));
            let greatest = scan.fold(f64::MIN, f64::max);
            let miss = f64::from(Profile::of(&lagged).greatest_at_bound()) - greatest;
            assert!(
                miss.abs() < 0.05 + 1e-3 * greatest.abs(),
                "case {case}: {miss} from {greatest}"
            );
        }
    }
}
