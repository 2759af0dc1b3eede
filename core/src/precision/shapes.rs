//! The kinds of noise that a series is compared with, each of unit variance.

use super::float::{exp, rough_ln};
use crate::math::Real;

/// How many octaves a shape describes.
pub const LEVELS: usize = 7;

/// White noise with these shares of its variance in a slow wander.
const WANDERS: [f32; 2] = [0.62, 0.27];

/// This share is in a lag, if a little rounding or white noise follows the filter.
const ROUNDED: f32 = 0.94;

/// One kind of noise, at one time scale.
pub struct Shape {
    /// The Allan variance of means of m = 1, 2, 4, ... values, times m. White noise has 1 throughout.
    pub allan: [f32; LEVELS],
    /// The log of its prior odds against white noise.
    pub ln_prior: f32,
    kind: Kind,
    count: f32,
}

#[derive(Clone, Copy)]
enum Kind {
    /// This share is an AR(1) with coefficient 1 − `rate`, and the rest is white.
    Lag { rate: f32, share: f32 },
    /// The mean of the last so many white values.
    Boxcar { length: f32 },
}

/// Visits white noise, and then at each octave of time that a series of `count` values could show: a
/// first-order lag, a moving average, and white noise with a wander.
///
/// The priors were set by simulation, for coverage on all of these at little cost on white noise.
pub fn for_each_shape(count: f32, visit: &mut dyn FnMut(&Shape)) {
    let mut visit = |kind, allan, ln_prior| visit(&Shape { allan, ln_prior, kind, count });
    visit(Kind::Lag { rate: 1.0, share: 0.0 }, [1.0; LEVELS], 0.0);
    let (mut rate, mut ln_filter, mut ln_wander) = (0.75, -3.5, -6.2);
    while rate * count > 0.33 && rate > 1e-3 {
        // A long series can tell time scales that are only half an octave apart.
        if count >= 100.0 && rate > 0.1 {
            visit(Kind::Lag { rate: 0.72 * rate, share: 1.0 }, lag(0.72 * rate), ln_filter);
        }
        let (lag, length) = (lag(rate), 1.5 / rate);
        visit(Kind::Lag { rate, share: 1.0 }, lag, ln_filter);
        if length < count {
            visit(Kind::Boxcar { length }, boxcar(length), ln_filter - 0.15);
        }
        let mixed = |share: f32| lag.map(|lag| 1.0 + share * (lag - 1.0));
        if rate < 0.3 && rate > 0.04 && rate * count > 2.0 {
            visit(Kind::Lag { rate, share: ROUNDED }, mixed(ROUNDED), ln_filter - 1.2);
        }
        if rate < 0.3 && rate * count > 5.4 {
            for share in WANDERS {
                visit(Kind::Lag { rate, share }, mixed(share), ln_wander);
            }
        }
        (rate, ln_filter, ln_wander) =
            (0.5 * rate, ln_filter + 0.22, (ln_wander + 0.7).at_most(-3.4));
    }
}

impl Shape {
    /// That of the whole series.
    pub fn variance_of_mean(&self) -> f32 {
        let count = self.count;
        match self.kind {
            Kind::Lag { share: 0.0, .. } => 1.0 / count,
            Kind::Lag { rate, share } => {
                let forgotten = 1.0 - exp(count * rough_ln(1.0 - rate));
                let lag = (2.0 - rate - 2.0 * (1.0 - rate) * forgotten / (count * rate)) / rate;
                (1.0 + share * (lag - 1.0)) / count
            }
            Kind::Boxcar { length } => (length - (length * length - 1.0) / (3.0 * count)) / count,
        }
    }
}

/// By doubling, in a form with no cancellation. `covariance` is that of neighbouring means, times m.
fn lag(mut rate: f32) -> [f32; LEVELS] {
    let (mut allan, mut covariance) = (rate, 1.0 - rate);
    // Written out, since firmware that is built for size does not unroll loops.
    let mut next = || {
        let (this, lost) = (allan, covariance * rate * (2.0 - 0.5 * rate));
        (allan, covariance, rate) = (allan + lost, 2.0 * covariance - lost, rate * (2.0 - rate));
        this
    };
    [next(), next(), next(), next(), next(), next(), next()]
}

/// Below its length a moving average is a random walk.
fn boxcar(length: f32) -> [f32; LEVELS] {
    let mut m = 0.5;
    [(); LEVELS].map(|()| {
        m *= 2.0;
        if m < length {
            (2.0 * m * m + 1.0) / (3.0 * length)
        } else {
            length - (length * length - 1.0) / (2.0 * m)
        }
    })
}
