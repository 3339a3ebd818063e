//! Despawning entities whose components need no more than the clearing of a bit.

use std::ops::Range;

use super::{Location, SegmentId, Storage, compaction};
use crate::entity::Entity;

/// Entities that have left their rows, while their columns have yet to hear of it. Dropping it tells them, so also if
/// the user's iterator panics.
struct Sweep<'a> {
    storage: &'a mut Storage,
    segments: Vec<SegmentId>,
}

impl Storage {
    /// Clears an entity's bit in each column, up to the first that would need more. Returns whether there was none.
    #[inline(always)]
    pub fn try_close_all(&mut self, at: Location) -> bool {
        self.segments[at.segment() as usize].stores.iter().all(|&store| self.stores[store].try_vacate(at))
    }

    /// Despawns entities and counts them in `done`, up to the first that would need more, which it returns.
    ///
    /// Each only leaves its row. Afterwards a column loses 64 rows at a time, and a segment is compacted at most once.
    #[inline(always)]
    pub fn sweep(&mut self, entities: &mut impl Iterator<Item = Entity>, done: &mut usize) -> Option<Entity> {
        let mut sweep = Sweep { storage: self, segments: Vec::new() };
        for entity in entities {
            let Some(at) = sweep.storage.directory.get(entity) else { continue };
            let word = at.row() / 64;
            let Range { start, end } = sweep.storage.segment(at.segment()).swept_words;
            if !(start..end).contains(&word) && !sweep.take_in(at.segment(), word) {
                return Some(entity);
            }
            sweep.storage.leave_row(entity, at);
            *done += 1;
        }
        None
    }
}

impl Sweep<'_> {
    /// Widens the sweep to a word, unless a column of its segment would need more.
    #[inline(never)]
    fn take_in(&mut self, id: SegmentId, word: usize) -> bool {
        let Storage { segments, stores, .. } = &mut *self.storage;
        let segment = &mut segments[id as usize];
        if segment.swept_words.is_empty() {
            let is_simple = |&store: &usize| {
                let store = &mut stores[store];
                !store.needs_drop && store.private_column(id).is_some_and(|column| column.is_by_row())
            };
            if !segment.stores.iter().all(is_simple) {
                return false;
            }
            self.segments.push(id);
            segment.swept_words = word..word;
        }
        segment.swept_words = segment.swept_words.start.min(word)..segment.swept_words.end.max(word + 1);
        true
    }
}

impl Drop for Sweep<'_> {
    fn drop(&mut self) {
        let Storage { segments, stores, .. } = &mut *self.storage;
        for &id in &self.segments {
            let segment = &mut segments[id as usize];
            let words = std::mem::take(&mut segment.swept_words);
            for &store in &segment.stores {
                if let Some(column) = stores[store].column_mut(id) {
                    column.keep_only(&segment.rows.alive, words.clone());
                }
            }
        }
        for &id in &self.segments {
            // A segment that an earlier one has absorbed has no holes left.
            if compaction::is_due(&self.storage.segment(id).rows) {
                self.storage.compact(id);
            }
        }
    }
}
