//! A growable list of values of one erased type: what holds a resource, a system's local state, or events.

use std::any::TypeId;
use std::sync::Arc;
use std::{mem, slice};

use super::buffer::Buffer;
use crate::error::Result;
use crate::reflect::{Description, Descriptor, Erased, TypeKey};

pub(crate) struct Values {
    buffer: Buffer,
    len: usize,
    descriptor: Arc<Descriptor>,
}

impl Values {
    pub fn new(descriptor: Arc<Descriptor>) -> Self {
        Self { buffer: Buffer::new(descriptor.layout, 0), len: 0, descriptor }
    }

    pub fn of<T: Send + Sync + 'static>(description: Description<T>) -> Self {
        Self::new(Arc::new(description.0))
    }

    /// A list of the type's default value, or an empty one if it has none.
    pub fn of_default(descriptor: &Arc<Descriptor>) -> Self {
        let mut values = Self::new(Arc::clone(descriptor));
        if let Some(make) = descriptor.default {
            // SAFETY: it writes a value of its type.
            unsafe { values.push_with(|slot| make(slot)) }
        }
        values
    }

    pub fn descriptor(&self) -> &Arc<Descriptor> {
        &self.descriptor
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn holds<T: 'static>(&self) -> bool {
        self.descriptor.key == TypeKey::Rust(TypeId::of::<T>())
    }

    #[inline]
    fn start<T: 'static>(&self) -> *mut T {
        assert!(self.holds::<T>());
        self.buffer.typed_slot(0)
    }

    /// Where the first value lies, for a caller that knows the type.
    #[inline(always)]
    pub fn first<T: 'static>(&self) -> *mut T {
        debug_assert!(self.holds::<T>() && self.len > 0);
        self.buffer.typed_slot(0)
    }

    #[inline]
    pub fn as_slice<T: 'static>(&self) -> &[T] {
        // SAFETY: `start` checks the type, and the first `len` slots hold values.
        unsafe { slice::from_raw_parts(self.start(), self.len) }
    }

    #[inline]
    pub fn as_mut_slice<T: 'static>(&mut self) -> &mut [T] {
        // SAFETY: as in `as_slice`.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }

    /// # Safety
    /// `write` puts one value of the list's type where it is told to, or panics.
    pub unsafe fn push_with(&mut self, write: impl FnOnce(*mut u8)) {
        if self.len == self.buffer.capacity() {
            self.buffer.grow((self.len * 2).max(1));
        }
        write(self.buffer.slot(self.len));
        self.len += 1;
    }

    pub fn push<T: 'static>(&mut self, value: T) {
        assert!(self.holds::<T>());
        // SAFETY: the type was just checked.
        unsafe { self.push_with(|slot| slot.cast::<T>().write(value)) }
    }

    pub fn take_all<T: 'static>(&mut self) -> Vec<T> {
        let start = self.start::<T>();
        // SAFETY: the slots hold values, and the list no longer counts them.
        (0..mem::take(&mut self.len)).map(|slot| unsafe { start.add(slot).read() }).collect()
    }

    /// Drops the first `count` values. If a `Drop` panics, the others leak.
    pub fn drop_first(&mut self, count: usize) {
        assert!(count <= self.len);
        let len = mem::take(&mut self.len);
        if let Some(drop) = self.descriptor.drop {
            // SAFETY: the slots hold values, and the list no longer counts them.
            unsafe { drop(self.buffer.slot(0), count) }
        }
        self.buffer.shift(count, 0, len - count);
        self.len = len - count;
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::new(Arc::clone(&self.descriptor));
        for slot in 0..self.len {
            self.descriptor.require_clone()?;
            // SAFETY: the slot holds a value, of a type that can be cloned.
            unsafe { copy.push_with(|to| self.descriptor.clone_value(self.buffer.slot(slot), to)) }
        }
        Ok(copy)
    }

    /// Where the first value is.
    pub fn as_ptr(&self) -> *const u8 {
        self.buffer.slot(0)
    }

    /// Forgets the values without dropping them, once they have been moved elsewhere.
    pub fn disown(&mut self) {
        self.len = 0;
    }

    /// As `push_with`, for a `write` that may fail instead.
    ///
    /// # Safety
    /// If `write` succeeds, it has put one value of the list's type where it is told to.
    pub unsafe fn try_push_with<E>(&mut self, write: impl FnOnce(*mut u8) -> Result<(), E>) -> Result<(), E> {
        let mut outcome = Ok(());
        // SAFETY: a slot that was not filled is given up at once.
        unsafe { self.push_with(|slot| outcome = write(slot)) }
        self.len -= usize::from(outcome.is_err());
        outcome
    }

    pub fn erased(&self) -> Erased<'_> {
        // SAFETY: the first `len` slots hold values.
        unsafe { Erased::new(&self.descriptor, self.buffer.slot(0), self.len) }
    }

    /// As `Erased::encode`.
    pub fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        self.erased().encode(out)
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        self.drop_first(self.len);
    }
}
