//! The terms of whichever summary a [`Series`](crate::precision::Series) has chosen.

use rand_core::Rng;

use super::{Exact, Inexact, Nested, Node, Pooled, Setting, Terms};
use crate::precision::conditional::{Conditional, Knots, Normal, Weights};
use crate::precision::draw::standard_normal;
use crate::precision::marginal::Ladder;
use crate::precision::prior::LogPrior;

/// The terms of a [`Series`](crate::precision::Series).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant is named for its terms")]
pub enum AnyTerms<'a> {
    Exact(Exact<'a>),
    Inexact(Inexact<'a>),
    Pooled(Pooled<'a>),
    Nested(Nested<'a>),
}

impl Terms for AnyTerms<'_> {
    type Conditional = AnyConditional;
    type Marginal = Ladder;

    fn has_mu(&self) -> bool {
        !matches!(self, Self::Pooled(_))
    }

    fn mu_follows_sigma(&self) -> bool {
        matches!(self, Self::Inexact(_) | Self::Nested(_))
    }

    fn has_dear_rows(&self) -> bool {
        match self {
            Self::Exact(terms) => terms.has_dear_rows(),
            Self::Inexact(terms) => terms.has_dear_rows(),
            Self::Pooled(terms) => terms.has_dear_rows(),
            Self::Nested(terms) => terms.has_dear_rows(),
        }
    }

    fn interpolates_mu(&self) -> bool {
        matches!(self, Self::Inexact(_))
    }

    fn ln_marginal(&self, t: f32, sigma: f32) -> f32 {
        match self {
            Self::Exact(terms) => terms.ln_marginal(t, sigma),
            Self::Inexact(terms) => terms.ln_marginal(t, sigma),
            Self::Pooled(terms) => terms.ln_marginal(t, sigma),
            Self::Nested(terms) => terms.ln_marginal(t, sigma),
        }
    }

    fn mu_given(&self, t: f32, sigma: f32) -> AnyConditional {
        match self {
            Self::Exact(terms) => terms.mu_given(t, sigma).into(),
            Self::Inexact(terms) => terms.mu_given(t, sigma).into(),
            Self::Pooled(terms) => terms.mu_given(t, sigma).into(),
            Self::Nested(terms) => terms.mu_given(t, sigma).into(),
        }
    }

    fn gather_mu(&self, node: &Node, ladder: &mut Ladder) -> AnyConditional {
        let Self::Nested(terms) = self else { return self.mu_given(node.t, node.sigma) };
        terms.gather_mu(node, ladder).into()
    }

    fn draw_mu(&self, t: f32, sigma: f32, rng: &mut impl Rng) -> f32 {
        match self {
            Self::Nested(terms) => terms.draw_mu(t, sigma, rng),
            _ => self.mu_given(t, sigma).at(standard_normal(rng)),
        }
    }

    fn landmarks(&self) -> [f32; 3] {
        match self {
            Self::Exact(terms) => terms.landmarks(),
            Self::Inexact(terms) => terms.landmarks(),
            Self::Pooled(terms) => terms.landmarks(),
            Self::Nested(terms) => terms.landmarks(),
        }
    }

    fn without_prior(&self) -> (Self, LogPrior<'_>) {
        fn wrapped<T, P, U>((terms, prior): (T, P), wrap: fn(T) -> U) -> (U, P) {
            (wrap(terms), prior)
        }
        match self {
            Self::Exact(terms) => wrapped(terms.without_prior(), Self::Exact),
            Self::Inexact(terms) => wrapped(terms.without_prior(), Self::Inexact),
            Self::Pooled(terms) => wrapped(terms.without_prior(), Self::Pooled),
            Self::Nested(terms) => wrapped(terms.without_prior(), Self::Nested),
        }
    }

    fn setting(&self) -> &Setting {
        match self {
            Self::Exact(terms) => terms.setting(),
            Self::Inexact(terms) => terms.setting(),
            Self::Pooled(terms) => terms.setting(),
            Self::Nested(terms) => terms.setting(),
        }
    }

    fn whole(&self) -> Option<Self> {
        let Self::Nested(terms) = self else { return None };
        terms.whole().map(Self::Nested)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum AnyConditional {
    Normal(Normal),
    Knots(Knots),
}

impl Default for AnyConditional {
    fn default() -> Self {
        Self::Normal(Normal::default())
    }
}

impl From<Normal> for AnyConditional {
    fn from(normal: Normal) -> Self {
        Self::Normal(normal)
    }
}

impl From<Knots> for AnyConditional {
    fn from(knots: Knots) -> Self {
        Self::Knots(knots)
    }
}

impl AnyConditional {
    fn inner(&self) -> &dyn Conditional {
        match self {
            Self::Normal(normal) => normal,
            Self::Knots(knots) => knots,
        }
    }
}

impl Conditional for AnyConditional {
    fn at(&self, z: f32) -> f32 {
        self.inner().at(z)
    }

    fn score(&self, mu: f32) -> f32 {
        self.inner().score(mu)
    }

    fn between(three: [&Self; 3], weights: &Weights, allowed: f32) -> Option<Self> {
        let [Self::Knots(a), Self::Knots(b), Self::Knots(c)] = three else { return None };
        Knots::between([a, b, c], weights, allowed).map(Self::Knots)
    }

    fn mean(&self) -> f32 {
        self.inner().mean()
    }

    fn next_cdf(&self, x: f32, sigma: f32) -> f32 {
        self.inner().next_cdf(x, sigma)
    }

    fn spread(&self) -> f32 {
        self.inner().spread()
    }
}
