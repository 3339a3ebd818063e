//! The values of one component type in one segment.
//!
//! A column has a presence bitmap, and one of two forms. *By row*, the value of row `n` is in slot `n`. *Packed*, only
//! the rows that hold the type take slots. A multi-instance column is always packed; any other changes form with the
//! share of rows that hold it.
//!
//! Invariant: a slot holds a value exactly if it is among the `slots` of a row whose presence bit is set.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::{ptr, thread};

use super::bitmap::{Bitmap, rank};
use super::buffer::Buffer;
use super::packing::Packing;
use super::view::{BlockView, Reach, View};
use crate::change::{Mark, Stamp, Stamps};
use crate::component::Component;
use crate::kind::Instances;
use crate::reflect::{Descriptor, Erased};

/// A column is packed if fewer than one row in this many holds the type. It goes back at twice that share, so that it
/// does not flip to and fro.
const RARE: usize = 8;

pub struct Column {
    values: Buffer,
    present: Bitmap,
    holders: usize,
    /// A row below this has the slot of its number, and a word of the bitmap. It is 0 for a packed column.
    rows_in_place: usize,
    /// The same, but 0 for a column with stamps: such a row gains or loses its value by a change of its bit alone.
    simple_rows: usize,
    packing: Option<Box<Packing>>,
    stamps: Option<Box<Stamps>>,
    descriptor: Arc<Descriptor>,
}

impl Column {
    pub(crate) fn new(descriptor: &Arc<Descriptor>) -> Self {
        Self {
            values: Buffer::new(descriptor.layout, 0),
            present: Bitmap::default(),
            holders: 0,
            rows_in_place: 0,
            simple_rows: 0,
            packing: descriptor.is_multi.then(|| Box::new(Packing::new(true))),
            stamps: descriptor.is_tracked.then(Box::default),
            descriptor: Arc::clone(descriptor),
        }
    }

    #[inline(always)]
    pub(crate) fn present(&self) -> &Bitmap {
        &self.present
    }

    /// How many rows hold the type.
    #[inline(always)]
    pub(crate) fn holders(&self) -> usize {
        self.holders
    }

    /// How many values there are.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.packing.as_ref().map_or(self.holders, |packing| packing.len)
    }

    #[inline(always)]
    pub(crate) fn is_by_row(&self) -> bool {
        self.packing.is_none()
    }

    /// Whether it is one plain array over a segment of so many rows.
    #[inline(always)]
    pub(crate) fn is_whole(&self, rows: usize) -> bool {
        self.holders == rows && self.packing.is_none()
    }

    #[inline(always)]
    pub(crate) fn stamps(&self) -> Option<&Stamps> {
        self.stamps.as_deref()
    }

    #[inline(always)]
    pub(crate) fn mark(&self, row: usize, now: Stamp) -> Mark<'_> {
        Mark { stamps: self.stamps(), row, now }
    }

    pub(crate) fn set_stamps(&mut self, row: usize, added_and_changed: (Stamp, Stamp)) {
        if let Some(stamps) = &mut self.stamps {
            stamps.set(row, added_and_changed);
        }
    }

    #[inline(always)]
    pub(crate) fn value(&self, slot: usize) -> *mut u8 {
        self.values.slot(slot)
    }

    #[inline(always)]
    pub(crate) fn typed_value<T>(&self, slot: usize) -> *mut T {
        self.values.typed_slot(slot)
    }

    /// The slots of the row's instances, if it has any.
    #[inline(always)]
    pub(crate) fn slots(&self, row: usize) -> Option<Range<usize>> {
        let present = self.present.word(row / 64);
        if present >> (row % 64) & 1 == 0 {
            return None;
        }
        Some(match &self.packing {
            None => row..row + 1,
            Some(packing) => packing.slots(row, 1, present),
        })
    }

    /// The slots of rows that all hold the type, in as few stretches as the form allows.
    pub(crate) fn stretches(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut next = rows.start;
        std::iter::from_fn(move || {
            let first = Some(next).filter(|&first| first < rows.end)?;
            let Some(packing) = &self.packing else {
                next = rows.end;
                return Some(first..next);
            };
            next = rows.end.min(first / 64 * 64 + 64);
            Some(packing.slots(first, next - first, self.present.word(first / 64)))
        })
    }

    /// How far a view of this column reaches. `T` is its type, here and in the other calls that make views.
    #[inline(always)]
    pub(crate) fn reach<T: Component>(&self) -> Reach {
        match self.packing {
            _ if T::Instances::IS_MULTI => Reach::Word,
            Some(_) => Reach::Row,
            None => Reach::Segment,
        }
    }

    /// A view for a row, which need not hold the type.
    #[inline(always)]
    pub(crate) fn view<T: Component>(&self, row: usize) -> View<T> {
        let Some(packing) = &self.packing else { return self.view_in_place() };
        let (word, holders) = (row / 64, self.present.word(row / 64));
        if T::Instances::IS_MULTI && packing.has_one_each(word) {
            let bits = packing.bits.as_ptr().wrapping_add(word * 64);
            return View::new(self.typed_value::<T>(0).wrapping_add(word * 64), || {
                BlockView::one_each(word, holders, bits)
            });
        }
        let block = packing.blocks.get(word).copied().unwrap_or_default();
        let start = block.start as usize;
        let values = match T::Instances::IS_MULTI {
            true => self.typed_value::<T>(start),
            false => self.typed_value::<T>(start + rank(holders, row % 64)).wrapping_sub(row),
        };
        View::new(values, || {
            let (bits, ends) = (packing.bits.as_ptr().wrapping_add(start), packing.ends.as_ptr().wrapping_add(start));
            BlockView::new(word, holders, block.len, bits, ends)
        })
    }

    #[inline(always)]
    fn view_in_place<T: Component>(&self) -> View<T> {
        View::new(self.typed_value(0), || BlockView::EMPTY)
    }

    /// A view for a row, if it holds the type.
    #[inline(always)]
    pub(crate) fn find<T: Component>(&self, row: usize) -> Option<View<T>> {
        if T::Instances::IS_MULTI {
            return self.present.contains(row).then(|| self.view(row));
        }
        if row >= self.rows_in_place {
            return self.find_packed(row).map(|values| View::new(values.cast(), || BlockView::EMPTY));
        }
        // SAFETY: a row in place has a word.
        unsafe { self.present.contains_unchecked(row) }.then(|| self.view_in_place())
    }

    /// Where row 0 would lie if this row's value were in place.
    #[cold]
    #[inline(never)]
    fn find_packed(&self, row: usize) -> Option<*mut u8> {
        self.slots(row).map(|slots| self.value(slots.start).wrapping_sub(row * self.values.item_size()))
    }

    /// Opens slots for `count` more instances after the row's own, and returns the first.
    ///
    /// # Safety
    /// The caller fills them before anything else uses the column. `count` is not 0, and unless the type is
    /// multi-instance it is 1 and the row is empty.
    #[inline(always)]
    pub(crate) unsafe fn open(&mut self, row: usize, count: usize, now: Stamp) -> usize {
        // SAFETY: as the caller promises.
        if unsafe { self.try_open(row) } { row } else { self.open_in_general(row, count, now) }
    }

    /// Opens the slot of a row by its number, if that takes no more than setting a clear bit.
    ///
    /// # Safety
    /// If it succeeds, the caller fills the slot before anything else uses the column.
    #[inline(always)]
    pub(crate) unsafe fn try_open(&mut self, row: usize) -> bool {
        self.try_flip::<true>(row)
    }

    /// Forgets a row's value, if that takes no more than clearing a set bit. It stays in its slot, to be moved out.
    #[inline(always)]
    pub(crate) fn try_close(&mut self, row: usize) -> bool {
        self.try_flip::<false>(row)
    }

    /// Leaves a row without a value, whether or not it had one, if that takes no more than clearing its bit.
    #[inline(always)]
    pub(super) fn try_vacate(&mut self, row: usize) -> bool {
        if self.is_by_row() {
            self.holders -= usize::from(self.present.remove(row));
        }
        self.is_by_row() || !self.present.contains(row)
    }

    /// Forgets the values in some words whose rows are not `alive`. The column lies by row.
    pub(super) fn keep_only(&mut self, alive: &Bitmap, words: Range<usize>) {
        debug_assert!(self.is_by_row());
        self.holders -= self.present.intersect(alive, words);
    }

    #[inline(always)]
    fn try_flip<const OPENS: bool>(&mut self, row: usize) -> bool {
        if row >= self.simple_rows {
            return false;
        }
        // SAFETY: a simple row has a word.
        let (word, bit) = (unsafe { self.present.word_unchecked(row / 64) }, 1 << (row % 64));
        if (*word & bit == 0) != OPENS {
            return false;
        }
        *word ^= bit;
        self.holders = if OPENS { self.holders + 1 } else { self.holders - 1 };
        true
    }

    /// How many rows in a row, from this one on and within its word, `try_open` or else `try_close` would succeed for.
    #[inline(always)]
    pub(super) fn flippable<const OPENS: bool>(&self, row: usize) -> usize {
        let present = self.present.word(row / 64);
        let alike = (if OPENS { !present } else { present } >> (row % 64)).trailing_ones() as usize;
        alike.min(self.simple_rows.saturating_sub(row))
    }

    /// Opens or closes `count` rows.
    ///
    /// # Safety
    /// `count` is from 1 to what `flippable` gives, and the values have been moved in or out.
    #[inline(always)]
    pub(super) unsafe fn flip<const OPENS: bool>(&mut self, row: usize, count: usize) {
        // SAFETY: a simple row has a word.
        unsafe { *self.present.word_unchecked(row / 64) ^= u64::MAX >> (64 - count) << (row % 64) };
        self.holders = if OPENS { self.holders + count } else { self.holders - count };
    }

    fn open_in_general(&mut self, row: usize, count: usize, now: Stamp) -> usize {
        self.choose_form(row + 1, 1);
        let present = self.present.word(row / 64);
        let slot = self.packing.as_mut().map_or(row, |packing| packing.open(&mut self.values, row, present, count));
        if self.present.contains(row) {
            self.mark(row, now).touch();
        } else {
            self.present.insert(row);
            self.holders += 1;
            self.set_stamps(row, (now, now));
        }
        slot
    }

    /// Picks the form for a column that is about to gain so many holders below row `end`. By row, it then has room.
    #[inline]
    fn choose_form(&mut self, end: usize, gain: usize) {
        if self.descriptor.is_multi {
            return;
        }
        let holders = self.holders + gain;
        match self.packing {
            None if end <= self.values.capacity() => {}
            None if end > 64 && holders * RARE < end && self.values.item_size() > 0 => self.pack(),
            None => self.values.grow(end.next_power_of_two()),
            Some(_) if holders * RARE / 2 >= end.max(self.present.span()) => self.unpack(end),
            Some(_) => {}
        }
        self.rows_in_place = if self.packing.is_none() { self.values.capacity() } else { 0 };
        self.simple_rows = if self.stamps.is_none() { self.rows_in_place } else { 0 };
        self.present.reserve(self.rows_in_place);
    }

    #[cold]
    fn pack(&mut self) {
        let (mut packing, mut packed) = (Packing::new(false), self.values.sibling(0));
        for row in self.present.rows() {
            let earlier_rows = self.present.word(row / 64) & !(u64::MAX << (row % 64));
            let slot = packing.open(&mut packed, row, earlier_rows, 1);
            packed.copy_from(slot, &self.values, row, 1);
        }
        (self.packing, self.values) = (Some(Box::new(packing)), packed);
    }

    #[cold]
    fn unpack(&mut self, end: usize) {
        let mut by_row = self.values.sibling(end.max(self.present.span()).next_power_of_two());
        for (row, slot) in self.present.rows().zip(self.all_slots().flatten()) {
            by_row.copy_from(row, &self.values, slot, 1);
        }
        (self.packing, self.values) = (None, by_row);
    }

    /// Makes room for values in new rows at the end, and returns where the first goes, if they can lie by row.
    pub(crate) fn reserve_rows(&mut self, rows: Range<usize>) -> Option<*mut u8> {
        self.choose_form(rows.end, rows.len());
        self.packing.is_none().then(|| self.value(rows.start))
    }

    /// # Safety
    /// `reserve_rows` made room for the rows, and each now has its value.
    pub(crate) unsafe fn commit_rows(&mut self, rows: Range<usize>, now: Stamp) {
        self.holders += rows.len();
        self.present.insert_range(rows.clone());
        if self.stamps.is_some() {
            rows.for_each(|row| self.set_stamps(row, (now, now)));
        }
    }

    /// Forgets some of the row's `slots`, whose values were moved out or dropped.
    #[inline(always)]
    pub(crate) fn close(&mut self, row: usize, slots: Range<usize>, now: Stamp) {
        if !self.try_close(row) {
            self.close_in_general(row, slots, now);
        }
    }

    fn close_in_general(&mut self, row: usize, slots: Range<usize>, now: Stamp) {
        let (present, is_last) = (self.present.word(row / 64), self.slots(row) == Some(slots.clone()));
        if let Some(packing) = &mut self.packing {
            packing.close(&mut self.values, row, present, slots, is_last);
        }
        if is_last {
            self.holders -= usize::from(self.present.remove(row));
        } else {
            self.mark(row, now).touch();
        }
    }

    /// Drops values, and returns a panic rather than unwinding, so that the caller can first restore the invariant.
    ///
    /// # Safety
    /// The slots hold values, and the caller refills or closes them.
    #[inline]
    pub(crate) unsafe fn drop_values(&mut self, slots: Range<usize>) -> thread::Result<()> {
        self.descriptor.drop.map_or(Ok(()), |drop| {
            // SAFETY: as the caller promises.
            catch_unwind(AssertUnwindSafe(|| unsafe { drop(self.value(slots.start), slots.len()) }))
        })
    }

    /// Moves the row's instances that are not `doomed` to the front, in order, and returns the slots of the others.
    pub(crate) fn move_to_back(&mut self, row: usize, doomed: &[bool]) -> Range<usize> {
        let slots = self.slots(row).unwrap_or_default();
        assert_eq!(slots.len(), doomed.len());
        let mut kept_end = slots.start;
        for (slot, _) in slots.clone().zip(doomed).filter(|&(_, &is_doomed)| !is_doomed) {
            if slot != kept_end {
                // SAFETY: these are two different slots of the row.
                unsafe { ptr::swap_nonoverlapping(self.value(slot), self.value(kept_end), self.values.item_size()) }
            }
            kept_end += 1;
        }
        kept_end..slots.end
    }

    /// Copies the bytes and stamps of one row of `source` to an empty row.
    ///
    /// # Safety
    /// The types are the same, and the caller sees to it that `source` does not drop the values too.
    pub(crate) unsafe fn adopt_row(&mut self, to: usize, source: &Self, from: usize) {
        let Some(slots) = source.slots(from) else { return };
        // SAFETY: the slots are filled at once.
        let slot = unsafe { self.open(to, slots.len(), Stamp::default()) };
        self.values.copy_from(slot, &source.values, slots.start, slots.len());
        if let Some(stamps) = source.stamps() {
            self.set_stamps(to, stamps.get(from));
        }
    }

    /// As `adopt_row`, for all living rows of the source's segment, which go to new rows from `first` on.
    ///
    /// # Safety
    /// As for `adopt_row`.
    pub(crate) unsafe fn adopt_rows(&mut self, first: usize, source: &Self, living: &[u16]) {
        let rows = first..first + living.len();
        // SAFETY: as the caller promises; `gather` fills every reserved row, as all living rows hold the type.
        unsafe {
            if source.is_whole(living.len()) && source.stamps.is_none() && self.reserve_rows(rows.clone()).is_some() {
                self.values.gather(first, &source.values, living);
                self.commit_rows(rows, Stamp::default());
            } else {
                rows.zip(living).for_each(|(to, &from)| self.adopt_row(to, source, from.into()));
            }
        }
    }

    /// Forgets all values without dropping them, once another column has adopted them.
    pub(crate) fn disown(&mut self) {
        self.present = Bitmap::default();
        (self.rows_in_place, self.simple_rows) = (0, 0);
    }

    fn clone_values_into(&self, copy: &Buffer) {
        for (done, slot) in self.all_slots().flatten().enumerate() {
            let clone = self.descriptor.clone.expect("a world is checked before it is forked");
            // SAFETY: the slot holds a value here, and is empty in the copy.
            let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { clone(self.value(slot), copy.slot(slot)) }));
            if let (Err(_), Some(drop)) = (&outcome, self.descriptor.drop) {
                // SAFETY: these slots of the copy were filled, and no column owns them yet.
                self.all_slots().flatten().take(done).for_each(|slot| unsafe { drop(copy.slot(slot), 1) });
            }
            outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
    }

    fn all_slots(&self) -> impl Iterator<Item = Range<usize>> {
        self.present.runs().flat_map(|rows| self.stretches(rows))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.values.bytes()
            + self.present.bytes()
            + self.packing.as_ref().map_or(0, |packing| size_of::<Packing>() + packing.bytes())
            + self.stamps().map_or(0, Stamps::bytes)
    }
}

impl Column {
    /// The row's instances; none if it does not hold the type.
    pub(crate) fn values_of(&self, row: usize) -> Erased<'_> {
        let slots = self.slots(row).unwrap_or_default();
        // SAFETY: a row's slots hold values.
        unsafe { Erased::new(&self.descriptor, self.value(slots.start), slots.len()) }
    }

    /// All values in the order of their rows, in the longest stretches.
    pub(crate) fn all_values(&self) -> impl Iterator<Item = Erased<'_>> {
        let stretches = self.present().runs().flat_map(|rows| self.stretches(rows));
        // SAFETY: the slots of present rows hold values.
        stretches.map(|slots| unsafe { Erased::new(&self.descriptor, self.value(slots.start), slots.len()) })
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        let mut values = self.values.sibling(self.values.capacity());
        if self.descriptor.is_plain() {
            values.copy_from(0, &self.values, 0, self.values.capacity());
        } else {
            self.clone_values_into(&values);
        }
        Self {
            values,
            present: self.present.clone(),
            holders: self.holders,
            rows_in_place: self.rows_in_place,
            simple_rows: self.simple_rows,
            packing: self.packing.clone(),
            stamps: self.stamps.clone(),
            descriptor: Arc::clone(&self.descriptor),
        }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        if let Some(drop) = self.descriptor.drop {
            // SAFETY: these slots hold values, and nothing uses them again.
            self.all_slots().for_each(|slots| unsafe { drop(self.value(slots.start), slots.len()) });
        }
    }
}
