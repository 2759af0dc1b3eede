//! The evidence that sigma is to one side of a bound, in a form that may be looked at at any time.
//!
//! It is the likelihood averaged over the alternatives, over the greatest likelihood at the bound.
//! Both range over an AR(1) coefficient φ = tanh z, and mu is integrated out. At the bound this never
//! exceeds a martingale of mean 1, so by Ville's inequality it ever reaches 1 / α with probability α.

use crate::math::Real;
use crate::precision::float::{exp, ln, sqrt};

/// An inverse-gamma prior for the variance, in units of the bound's: (ln weight − ln Γ(shape) +
/// shape ln scale, shape, scale).
type Alternative = (f32, f32, f32);

/// 85% on an SD near 0.6 of the bound, and the rest far below it.
const BELOW: [Alternative; 3] = [(-1.332, 10.0, 3.2), (-6.097, 1.0, 0.025), (-6.637, 0.5, 0.0015)];
/// 90% on an SD near twice the bound, and the rest far above it.
const ABOVE: [Alternative; 2] = [(5.793, 3.0, 9.0), (-1.521, 0.5, 15.0)];
/// The alternatives' prior probability of white noise. The rest is even in z.
const WHITE: f32 = 0.88;

/// z covers coefficients from −0.9 to 0.997.
const LOWEST: f32 = -1.5;
const HIGHEST: f32 = 3.3;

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
        let at_bound = self.greatest_at_bound();
        // Each mean of v^(−(n − 1) / 2) exp(−squares / 2v) is a ratio of gamma functions, by Stirling.
        let mut terms = [(0.0, 0.0, 0.0); 3];
        for (term, &(ln_weight, shape, scale)) in terms.iter_mut().zip(alternatives) {
            let x = shape + 0.5 * (self.count - 1.0);
            *term = (
                ln_weight + f32::LN_SQRT_TAU + 1.0 / (12.0 * x) - 0.5 * ln(x) - at_bound,
                x,
                scale,
            );
        }
        let odds = |z: f32| {
            let (ln_factor, squares) = self.whitened(z);
            let odds = |&(fixed, x, scale): &(f32, f32, f32)| {
                exp((fixed + ln_factor - x * (1.0 + ln((scale + 0.5 * squares) / x))).at_most(80.0))
            };
            terms.iter().take(alternatives.len()).map(odds).sum::<f32>()
        };
        // Only z near the sample's own counts for much, and leaving out the rest lowers the evidence.
        let lag_1 = self.lag_1();
        let centre = 0.5 * ln((1.0 + lag_1) / (1.0 - lag_1));
        let spacing = (1.4 / sqrt(self.count * (1.0 - lag_1 * lag_1))).at_most(0.6);
        let near = [-1.0, 0.0, 1.0, 2.0].map(|steps| centre + steps * spacing);
        let correlated: f32 =
            near.into_iter().filter(|z| (LOWEST..=HIGHEST).contains(z)).map(odds).sum();
        ln(WHITE * odds(0.0) + (1.0 - WHITE) * spacing / (HIGHEST - LOWEST) * correlated)
    }

    /// The log likelihood at the bound, for the coefficient that suits it best.
    fn greatest_at_bound(&self) -> f32 {
        let at = |z: f32| {
            let (ln_factor, squares) = self.whitened(z);
            ln_factor - 0.5 * squares
        };
        let (mut z, mut best) = (0.0, f32::MIN);
        for step in 0_u8..=8 {
            let here = LOWEST + f32::from(step) * ((HIGHEST - LOWEST) / 8.0);
            let value = at(here);
            if value > best {
                (z, best) = (here, value);
            }
        }
        // Then climb by parabolas.
        for reach in [0.25, 0.05] {
            let (left, right) = (at(z - reach), at(z + reach));
            let bend = (2.0 * best - left - right).at_least(1e-6);
            let steps = (0.5 * (right - left) / bend).at_least(-2.0).at_most(2.0);
            z = (z + steps * reach).at_least(LOWEST).at_most(HIGHEST);
            best = at(z);
        }
        best
    }

    /// With φ = tanh z the log likelihood of a variance v is the first, less ½ ((n − 1) ln v + the
    /// second / v).
    #[inline(never)]
    fn whitened(&self, z: f32) -> (f32, f32) {
        let (n, (first, last)) = (self.count, self.ends);
        let rate = 2.0 / (1.0 + exp(2.0 * z));
        let (phi, fresh) = (1.0 - rate, rate * (2.0 - rate));
        let of_mean = n * rate + 2.0 * phi;
        let squares = rate * rate * self.squares
            + phi * self.successive
            + phi
                * rate
                * (first * first + last * last - phi * (first + last) * (first + last) / of_mean);
        let ln_factor = -0.5 * ((n - 1.0) * ln(fresh) + ln(of_mean / (2.0 - rate)));
        (ln_factor, (squares / fresh).at_least(0.0))
    }
}
