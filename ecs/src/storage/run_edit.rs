//! Adding or removing one type on entities that follow each other in a segment, with one lookup for them all.

use super::{Column, Location, Storage, StoreId};
use crate::entity::Entity;

/// Consecutive rows that each gain a value if `OPENS`, and otherwise lose one. Their bits change when it is dropped.
pub(crate) struct RunEdit<'a, T, const OPENS: bool> {
    column: &'a mut Column,
    first_row: usize,
    first_value: *mut T,
    /// The entities of the rows that can be edited.
    ids: &'a [Entity],
    done: usize,
}

impl Storage {
    /// The run that starts at a living entity, if its edit concerns nobody else and only changes its bit.
    #[inline(always)]
    pub fn edit_run<T, const OPENS: bool>(
        &mut self,
        store: StoreId,
        location: Location,
    ) -> Option<RunEdit<'_, T, OPENS>> {
        let (rows, row) = (&self.segments[location.segment() as usize].rows, location.row());
        let column = self.stores[store].private_column(location.segment())?;
        let living = (rows.alive.word(row / 64) >> (row % 64)).trailing_ones() as usize;
        let ids = &rows.ids[row..row + living.min(column.flippable::<OPENS>(row))];
        (!ids.is_empty()).then(|| RunEdit {
            first_row: row,
            first_value: column.typed_value(row),
            column,
            ids,
            done: 0,
        })
    }
}

impl<T, const OPENS: bool> RunEdit<'_, T, OPENS> {
    /// How many rows have been edited.
    #[inline(always)]
    pub fn done(&self) -> usize {
        self.done
    }

    #[inline(always)]
    pub fn goes_on_with(&self, entity: Entity) -> bool {
        self.ids.get(self.done) == Some(&entity)
    }

    /// The slot of the next row.
    ///
    /// # Safety
    /// The store is that of `T`, the row is the first or `goes_on_with` has just said so, and the caller at once moves
    /// a value in or out.
    #[inline(always)]
    pub unsafe fn step(&mut self) -> *mut T {
        self.done += 1;
        self.first_value.wrapping_add(self.done - 1)
    }
}

impl<T, const OPENS: bool> Drop for RunEdit<'_, T, OPENS> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.done > 0 {
            // SAFETY: these rows were flippable, and each was edited.
            unsafe { self.column.flip::<OPENS>(self.first_row, self.done) }
        }
    }
}
