//! Numbers that carry their own derivatives, so that the density reads like its formula.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

/// No term of the density depends on more coordinates than this.
pub(super) const SLOTS: usize = 4;

/// A value and its gradient.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dual {
    pub value: f64,
    pub gradient: [f64; SLOTS],
}

impl Dual {
    /// The coordinate that has this slot of the gradient.
    pub fn coordinate(value: f64, slot: usize) -> Self {
        Self { value, gradient: std::array::from_fn(|index| f64::from(index == slot)) }
    }

    /// A function of this number, given its value and slope.
    pub fn chain(self, value: f64, slope: f64) -> Self {
        Self { value, gradient: self.gradient.map(|part| slope * part) }
    }

    pub fn exp(self) -> Self {
        let value = self.value.exp();
        self.chain(value, value)
    }

    pub fn ln(self) -> Self {
        self.chain(self.value.ln(), self.value.recip())
    }

    pub fn sqrt(self) -> Self {
        let value = self.value.sqrt();
        self.chain(value, 0.5 / value)
    }

    pub fn recip(self) -> Self {
        self.chain(self.value.recip(), -self.value.powi(-2))
    }

    pub fn squared(self) -> Self {
        self.chain(self.value * self.value, 2.0 * self.value)
    }
}

impl From<f64> for Dual {
    fn from(value: f64) -> Self {
        Self { value, gradient: [0.0; SLOTS] }
    }
}

impl<T: Into<Self>> Add<T> for Dual {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let gradient = std::array::from_fn(|slot| self.gradient[slot] + other.gradient[slot]);
        Self { value: self.value + other.value, gradient }
    }
}

impl<T: Into<Self>> Mul<T> for Dual {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        self.chain(self.value * other.value, other.value) + other.chain(0.0, self.value)
    }
}

impl Neg for Dual {
    type Output = Self;

    fn neg(self) -> Self {
        self.chain(-self.value, -1.0)
    }
}

impl<T: Into<Self>> Sub<T> for Dual {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(-other.into())
    }
}

impl<T: Into<Self>> Div<T> for Dual {
    type Output = Self;

    fn div(self, other: T) -> Self {
        self.mul(other.into().recip())
    }
}

impl AddAssign for Dual {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Dual {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(0.0.into(), Add::add)
    }
}
