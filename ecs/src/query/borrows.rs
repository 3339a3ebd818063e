//! The terms that borrow a component: `&T`, `&mut T`, and their array mode.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use super::term::{Place, ReadOnly, Term, Visit};
use crate::change::{Mark, Stamp};
use crate::component::{Component, RefMut};
use crate::kind::keying::Keying;
use crate::kind::{Instances, Single, Tracking};
use crate::storage::{Column, Regularity, SegmentId, Store, Word};
use crate::uses::{Mode, Uses};
use crate::world::World;

/// Array mode: `All<&T>` or `All<&mut T>` gives all of an entity's instances as one slice.
///
/// As a query's first component it visits each holder once. Later it filters nothing, and the slice may be empty.
pub struct All<Q>(PhantomData<Q>);

/// Replaces `segments` with those of a type that every match must hold, if they are fewer.
#[inline(always)]
pub(super) fn narrow_to<'w>(store: Option<&'w Store>, segments: &mut &'w [SegmentId]) {
    let own = store.map_or(&[][..], |store| &store.order);
    if own.len() < segments.len() {
        *segments = own;
    }
}

/// The type's column in a segment, if any row there holds it.
#[inline(always)]
pub(super) fn column_at<'w>(store: Option<&'w Store>, place: Place<'_>) -> Option<&'w Column> {
    store?.column(place.segment).filter(|column| column.holders() > 0)
}

#[inline(always)]
fn store_to_write<T: Component>(world: &World) -> Option<&Store> {
    world.storage.store::<T>().inspect(|store| store.invalidate_links(None))
}

/// Where the writes to a word's first row are recorded.
#[inline(always)]
fn first_mark<T: Component>(column: &Column, word: usize, now: Stamp) -> Mark<'_> {
    if T::Tracking::IS_TRACKED { column.mark(word * 64, now) } else { Mark::NOWHERE }
}

#[inline(always)]
fn mark_of(first: Mark<'_>, visit: Visit) -> Mark<'_> {
    Mark { row: first.row + visit.bit + visit.step, ..first }
}

/// The visited instance for the primary key, and the first for any other term.
///
/// # Safety
/// The visit matches.
#[inline(always)]
unsafe fn one<T: Component, K: Keying>(word: Word<T>, visit: Visit) -> *mut T {
    let is_multi = T::Instances::IS_MULTI;
    // SAFETY: the row holds the type, so its slots lie in the column.
    unsafe {
        word.values.add(if is_multi && !K::HAS_KEY {
            visit.slot
        } else {
            word.slots(visit.bit, visit.step, is_multi, visit.regularity).start
        })
    }
}

// SAFETY: it matches only rows that hold the type, and `USES` declares the borrow.
unsafe impl<T: Component> Term for &T {
    type Item<'a> = &'a T;
    type After<K: Keying> = K::AfterRead<T::Instances>;
    type InWorld<'w> = Option<&'w Store>;
    type InSegment<'w> = &'w Column;
    type InWord<'w> = Word<T>;
    const USES: Uses = Uses::of::<T>(Mode::Shared);

    #[inline(always)]
    fn in_world(world: &World) -> Option<&Store> {
        world.storage.store::<T>()
    }

    #[inline(always)]
    fn narrow<'w, K: Keying>(store: Self::InWorld<'w>, segments: &mut &'w [SegmentId]) {
        narrow_to(store, segments);
    }

    #[inline(always)]
    fn in_segment<'w, K: Keying>(store: Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        column_at(store, place)
    }

    #[inline(always)]
    fn is_whole(column: &Column, rows: usize) -> bool {
        !T::Instances::IS_MULTI && column.is_whole(rows)
    }

    #[inline(always)]
    fn skip(column: &Column, word: usize) -> usize {
        column.present().next_word(word, None)
    }

    #[inline(always)]
    fn mask<K: Keying>(column: &Column, word: usize) -> u64 {
        column.present().word(word)
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>(column: Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        column.word(word)
    }

    #[inline(always)]
    fn regularity(column: &Column, living: usize) -> Regularity {
        column.regularity(living)
    }

    #[inline(always)]
    fn prefetch(word: Word<T>, visit: Visit) {
        word.prefetch(visit.bit, visit.step, T::Instances::IS_MULTI);
    }

    #[inline(always)]
    fn repeating<K: Keying>(word: Word<T>) -> Option<Word<()>> {
        (T::Instances::IS_MULTI && !K::HAS_KEY).then(|| word.untyped())
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>(word: Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        // SAFETY: as the caller promises.
        unsafe { &*one::<T, K>(word, visit) }
    }
}

// SAFETY: it only reads.
unsafe impl<T: Component> ReadOnly for &T {}

// SAFETY: as for `&T`.
unsafe impl<T: Component> Term for &mut T {
    type Item<'a> = RefMut<'a, T>;
    type After<K: Keying> = K::AfterWrite<T::Instances>;
    type InWorld<'w> = Option<&'w Store>;
    type InSegment<'w> = (&'w Column, Stamp);
    type InWord<'w> = (Word<T>, Mark<'w>);
    const USES: Uses = Uses::of::<T>(Mode::Exclusive);

    #[inline(always)]
    fn in_world(world: &World) -> Option<&Store> {
        store_to_write::<T>(world)
    }

    #[inline(always)]
    fn narrow<'w, K: Keying>(store: Self::InWorld<'w>, segments: &mut &'w [SegmentId]) {
        narrow_to(store, segments);
    }

    #[inline(always)]
    unsafe fn unshare(store: Option<&Store>, segment: SegmentId) {
        // SAFETY: as the caller promises.
        store.inspect(|store| unsafe { store.unshare(segment) });
    }

    #[inline(always)]
    fn in_segment<'w, K: Keying>(store: Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some((column_at(store, place)?, place.now))
    }

    #[inline(always)]
    fn is_whole((column, _): Self::InSegment<'_>, rows: usize) -> bool {
        <&T>::is_whole(column, rows)
    }

    #[inline(always)]
    fn skip((column, _): Self::InSegment<'_>, word: usize) -> usize {
        column.present().next_word(word, None)
    }

    #[inline(always)]
    fn mask<K: Keying>((column, _): Self::InSegment<'_>, word: usize) -> u64 {
        column.present().word(word)
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>((column, now): Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        (column.word(word), first_mark::<T>(column, word, now))
    }

    #[inline(always)]
    fn regularity((column, _): Self::InSegment<'_>, living: usize) -> Regularity {
        column.regularity(living)
    }

    #[inline(always)]
    fn prefetch((word, _): Self::InWord<'_>, visit: Visit) {
        <&T>::prefetch(word, visit);
    }

    #[inline(always)]
    fn repeating<K: Keying>((word, _): Self::InWord<'_>) -> Option<Word<()>> {
        <&T>::repeating::<K>(word)
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>((word, first): Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        // SAFETY: as the caller promises.
        T::Tracking::lend(unsafe { &mut *one::<T, K>(word, visit) }, mark_of(first, visit))
    }
}

/// A word of a column that some rows may lack.
pub struct Slices<T> {
    word: Word<T>,
    present: u64,
}

impl<T> Clone for Slices<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slices<T> {}

impl<T: Component> Slices<T> {
    #[inline(always)]
    fn new(column: Option<&Column>, word: usize) -> Self {
        match column {
            Some(column) => Self { word: column.word(word), present: column.present().word(word) },
            None => Self { word: Word::by_row(NonNull::dangling().as_ptr()), present: 0 },
        }
    }

    /// Where the visited row's instances start, and how many there are.
    ///
    /// # Safety
    /// The column has not changed since `new`.
    #[inline(always)]
    unsafe fn of(self, visit: Visit) -> (*mut T, usize) {
        let bit = visit.bit + visit.step;
        let is_empty = match visit.regularity {
            Regularity::Unknown => self.present >> bit & 1 == 0,
            Regularity::NoGaps => self.present == 0,
            Regularity::OneEach => false,
        };
        if is_empty {
            return (NonNull::dangling().as_ptr(), 0);
        }
        // SAFETY: the row holds the type, so its slots lie in the column.
        unsafe {
            let slots = self.word.slots(bit, 0, T::Instances::IS_MULTI, visit.regularity);
            (self.word.values.add(slots.start), slots.end - slots.start)
        }
    }
}

// SAFETY: it borrows only from rows that hold the type, and `USES` declares the borrow.
unsafe impl<T: Component> Term for All<&T> {
    type Item<'a> = &'a [T];
    type After<K: Keying> = K::AfterRead<Single>;
    type InWorld<'w> = Option<&'w Store>;
    type InSegment<'w> = Option<&'w Column>;
    type InWord<'w> = Slices<T>;
    const USES: Uses = <&T>::USES;

    #[inline(always)]
    fn in_world(world: &World) -> Option<&Store> {
        world.storage.store::<T>()
    }

    #[inline(always)]
    fn narrow<'w, K: Keying>(store: Self::InWorld<'w>, segments: &mut &'w [SegmentId]) {
        if !K::HAS_KEY {
            narrow_to(store, segments);
        }
    }

    #[inline(always)]
    fn in_segment<'w, K: Keying>(store: Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some(column_at(store, place)).filter(|column| K::HAS_KEY || column.is_some())
    }

    #[inline(always)]
    fn is_whole(_: Option<&Column>, _: usize) -> bool {
        false
    }

    #[inline(always)]
    fn mask<K: Keying>(column: Option<&Column>, word: usize) -> u64 {
        column.filter(|_| !K::HAS_KEY).map_or(u64::MAX, |column| column.present().word(word))
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>(column: Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        Slices::new(column, word)
    }

    #[inline(always)]
    fn regularity(column: Option<&Column>, living: usize) -> Regularity {
        column.map_or(Regularity::NoGaps, |column| column.regularity(living))
    }

    #[inline(always)]
    fn prefetch(slices: Slices<T>, visit: Visit) {
        if slices.present != 0 {
            <&T>::prefetch(slices.word, visit);
        }
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>(slices: Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        // SAFETY: as the caller promises.
        unsafe {
            let (values, count) = slices.of(visit);
            slice::from_raw_parts(values, count)
        }
    }
}

// SAFETY: it only reads.
unsafe impl<T: Component> ReadOnly for All<&T> {}

// SAFETY: as for `All<&T>`.
unsafe impl<T: Component> Term for All<&mut T> {
    type Item<'a> = RefMut<'a, T, [T]>;
    type After<K: Keying> = K::AfterWrite<Single>;
    type InWorld<'w> = Option<&'w Store>;
    type InSegment<'w> = (Option<&'w Column>, Stamp);
    type InWord<'w> = (Slices<T>, Mark<'w>);
    const USES: Uses = <&mut T>::USES;

    #[inline(always)]
    fn in_world(world: &World) -> Option<&Store> {
        store_to_write::<T>(world)
    }

    #[inline(always)]
    fn narrow<'w, K: Keying>(store: Self::InWorld<'w>, segments: &mut &'w [SegmentId]) {
        All::<&T>::narrow::<K>(store, segments);
    }

    #[inline(always)]
    unsafe fn unshare(store: Option<&Store>, segment: SegmentId) {
        // SAFETY: as the caller promises.
        unsafe { <&mut T>::unshare(store, segment) }
    }

    #[inline(always)]
    fn in_segment<'w, K: Keying>(store: Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some((All::<&T>::in_segment::<K>(store, place)?, place.now))
    }

    #[inline(always)]
    fn is_whole(_: Self::InSegment<'_>, _: usize) -> bool {
        false
    }

    #[inline(always)]
    fn mask<K: Keying>((column, _): Self::InSegment<'_>, word: usize) -> u64 {
        All::<&T>::mask::<K>(column, word)
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>((column, now): Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        (Slices::new(column, word), column.map_or(Mark::NOWHERE, |column| first_mark::<T>(column, word, now)))
    }

    #[inline(always)]
    fn regularity((column, _): Self::InSegment<'_>, living: usize) -> Regularity {
        All::<&T>::regularity(column, living)
    }

    #[inline(always)]
    fn prefetch((slices, _): Self::InWord<'_>, visit: Visit) {
        All::<&T>::prefetch(slices, visit);
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>((slices, first): Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        // SAFETY: as the caller promises.
        let values = unsafe {
            let (values, count) = slices.of(visit);
            slice::from_raw_parts_mut(values, count)
        };
        let mark = if values.is_empty() { Mark::NOWHERE } else { mark_of(first, visit) };
        T::Tracking::lend(values, mark)
    }
}
