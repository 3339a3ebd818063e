//! Two kinds of cell: copy-on-write, and one whose borrows the schedule keeps apart.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Names the contents of a [`Shared`] cell from when it is cloned until it is next written. No two contents share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Edition(u64);

impl Edition {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// A value that forks of a world share until one of them writes to it.
pub(crate) struct Shared<T> {
    value: Arc<Dated<T>>,
    /// Known to have no other owner. Reading this is cheaper than asking the `Arc`.
    is_exclusive: AtomicBool,
}

#[derive(Clone)]
struct Dated<T> {
    value: T,
    edition: Edition,
}

impl<T: Clone> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: Arc::new(Dated { value, edition: Edition::new() }), is_exclusive: AtomicBool::new(true) }
    }

    #[inline(always)]
    pub fn is_exclusive(&self) -> bool {
        self.is_exclusive.load(Relaxed)
    }

    pub fn edition(&self) -> Edition {
        self.value.edition
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        if !*self.is_exclusive.get_mut() {
            self.unshare();
        }
        // SAFETY: there is no other owner, and making one needs a borrow of `self`.
        unsafe { &mut (*Arc::as_ptr(&self.value).cast_mut()).value }
    }

    #[inline(always)]
    pub fn get_if_exclusive(&mut self) -> Option<&mut T> {
        if *self.is_exclusive.get_mut() { Some(self.get_mut()) } else { None }
    }

    /// As `get_mut`, as an address that stays good until the cell is cloned or dropped.
    pub fn address(&mut self) -> NonNull<T> {
        self.get_mut();
        // SAFETY: the `Arc` is alive, and so the address of a field in it is not null.
        unsafe { NonNull::new_unchecked(&raw mut (*Arc::as_ptr(&self.value).cast_mut()).value) }
    }

    #[cold]
    fn unshare(&mut self) {
        Arc::make_mut(&mut self.value).edition = Edition::new();
        *self.is_exclusive.get_mut() = true;
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        self.is_exclusive.store(false, Relaxed);
        Self { value: Arc::clone(&self.value), is_exclusive: AtomicBool::new(false) }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value.value
    }
}

/// A part of a world that a query or system may write to through `&World`.
///
/// Such a borrow always stems from a `&mut World`, split by type, so no safe `&World` can see the write.
#[derive(Default)]
pub(crate) struct SplitCell<T>(UnsafeCell<T>);

// SAFETY: whoever calls `lend` rules out any other access.
unsafe impl<T: Send + Sync> Sync for SplitCell<T> {}

impl<T> SplitCell<T> {
    pub fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    /// # Safety
    /// Nothing else uses the cell while the borrow lasts.
    #[inline(always)]
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn lend(&self) -> &mut T {
        // SAFETY: as the caller promises.
        unsafe { &mut *self.0.get() }
    }
}

impl<T> Deref for SplitCell<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: whoever calls `lend` rules out this call.
        unsafe { &*self.0.get() }
    }
}
