//! Turns the caller's pointers into references.

use crate::status::{BayesletStatus, Result};
use bayeslet_core::wire::Record;
use core::slice;

pub fn given<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(BayesletStatus::NullPointer)
}

/// Runs `work`, and writes its result to `out`.
#[inline(always)]
pub fn output<T>(out: Option<&mut T>, work: impl FnOnce() -> Result<T>) -> BayesletStatus {
    BayesletStatus::of(|| {
        let out = given(out)?;
        *out = work()?;
        Ok(())
    })
}

/// # Safety
/// `start` is null, or valid for reading `length` values during `'a`.
pub unsafe fn array<'a, T>(start: *const T, length: usize) -> Result<&'a [T]> {
    check(start, length)?;
    // SAFETY: the caller's promise, and the check.
    Ok(unsafe { slice::from_raw_parts(start, length) })
}

/// # Safety
/// `start` is null, or valid for `length` values that nothing else uses during `'a`.
pub unsafe fn array_mut<'a, T>(start: *mut T, length: usize) -> Result<&'a mut [T]> {
    check(start, length)?;
    // SAFETY: the caller's promise, and the check.
    Ok(unsafe { slice::from_raw_parts_mut(start, length) })
}

fn check<T>(start: *const T, length: usize) -> Result {
    if start.is_null() {
        Err(BayesletStatus::NullPointer)
    } else if length > isize::MAX as usize / size_of::<T>() || !start.is_aligned() {
        // Such as a negative length, or floats in an array of bytes.
        Err(BayesletStatus::InvalidArgument)
    } else {
        Ok(())
    }
}

/// What an opaque struct really holds.
#[repr(C)]
struct Slot<T> {
    mark: u32,
    value: T,
}

/// Tells a state from zeroed or erased memory. It fits in an instruction on each target.
const INITIALISED: u32 = 0xb5;

/// An opaque struct in which C keeps a Rust value.
///
/// # Safety
/// Any bytes are a valid `Self`, and only [`State::set`] writes the mark.
pub unsafe trait State: Sized {
    type Value;

    const FITS: () = assert!(
        size_of::<Slot<Self::Value>>() <= size_of::<Self>()
            && align_of::<Slot<Self::Value>>() <= align_of::<Self>()
    );

    #[inline(always)]
    fn set(&mut self, value: Self::Value) {
        let () = Self::FITS;
        // SAFETY: the slot fits.
        unsafe { (&raw mut *self).cast::<Slot<_>>().write(Slot { mark: INITIALISED, value }) }
    }

    /// As `set`, with no clone on the stack.
    #[inline(always)]
    fn set_to_copy(&mut self, value: &Self::Value)
    where
        Self::Value: Record,
    {
        // SAFETY: a record owns nothing beyond its own bytes, so a copy of them is a clone.
        self.set(unsafe { core::ptr::read(value) });
    }

    #[inline(always)]
    fn get(state: Option<&Self>) -> Result<&Self::Value> {
        let slot = (&raw const *given(state)?).cast::<Slot<Self::Value>>();
        // SAFETY: the slot fits, and the mark says that `set` has filled it.
        unsafe {
            if (*slot).mark == INITIALISED {
                Ok(&(*slot).value)
            } else {
                Err(BayesletStatus::NotInitialised)
            }
        }
    }

    #[inline(always)]
    fn get_mut(state: Option<&mut Self>) -> Result<&mut Self::Value> {
        Self::get(state.as_deref())?;
        // SAFETY: as for `get`.
        Ok(unsafe { &mut (*(&raw mut *given(state)?).cast::<Slot<Self::Value>>()).value })
    }

    /// Fills the state with what `make` gives.
    #[inline(always)]
    fn init(
        state: Option<&mut Self>,
        make: impl FnOnce() -> Result<Self::Value>,
    ) -> BayesletStatus {
        BayesletStatus::of(|| {
            let state = given(state)?;
            make().map(|value| state.set(value))
        })
    }

    /// Merges `other` into `state`. The same one twice would count each reading twice.
    ///
    /// # Safety
    /// Each pointer is null or valid.
    unsafe fn merge<E: Into<BayesletStatus>>(
        state: *mut Self,
        other: *const Self,
        merge: fn(&mut Self::Value, &Self::Value) -> core::result::Result<(), E>,
    ) -> BayesletStatus {
        if !state.is_null() && core::ptr::eq(state, other) {
            return BayesletStatus::InvalidArgument;
        }
        // SAFETY: the caller's promise, and they differ.
        let (state, other) = unsafe { (state.as_mut(), other.as_ref()) };
        BayesletStatus::of(|| merge(Self::get_mut(state)?, Self::get(other)?).map_err(E::into))
    }
}
