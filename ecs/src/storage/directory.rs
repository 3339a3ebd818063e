//! From an entity's id to its segment and row.
//!
//! Recent ids, and old ones that still lie thickly, are in pages of 4,096. A page that thins out is freed,
//! and its last entities join one hash map, so memory follows the living and a lookup is O(1) either way.

use std::collections::HashMap;
use std::mem::{self, MaybeUninit};

use super::page::{ABSENT, PAGE_IDS, Page};
use super::shared::Shared;
use crate::entity::Entity;

/// The most rows that a segment can have.
pub(crate) const MAX_ROWS: usize = 1 << ROW_BITS;
const ROW_BITS: u32 = 14;
/// Below this, a page costs more than its entities would in the map.
const THIN_PAGE: u32 = PAGE_IDS as u32 / 16;
/// A lookup in the map is several times as slow. So thin pages stay while all pages together have no more than this many
/// places for each living entity, as in a world with a steady turnover.
const PLACES_PER_ENTITY: usize = 6;
/// Below this, a page goes in any case.
const BARE_PAGE: u32 = PAGE_IDS as u32 / 128;
/// The window of pages may be this many times as long as the pages in it.
const WINDOW_SLACK: u64 = 64;

/// The index of a segment in its world.
pub type SegmentId = u32;

/// A segment and a row in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location(u32);

impl Location {
    pub const MAX_SEGMENTS: usize = (u32::MAX >> ROW_BITS) as usize;
    /// Stands for an entity that does not live. No segment has its number.
    pub const NOWHERE: Self = Self(ABSENT);

    #[inline(always)]
    pub fn new(segment: SegmentId, row: usize) -> Self {
        Self(segment << ROW_BITS | row as u32)
    }

    #[inline(always)]
    pub fn segment(self) -> SegmentId {
        self.0 >> ROW_BITS
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize % MAX_ROWS
    }

    /// A number that only the 64 rows of its bitmap word share.
    #[inline(always)]
    pub fn word(self) -> u32 {
        self.0 / 64
    }
}

#[derive(Clone)]
pub(crate) struct Directory {
    /// The id of the window's first place.
    first_id: u64,
    /// How many places of the window have been given out. Its last page has the last of them.
    span: u64,
    /// The last page takes new ids, so it stays however thin it is.
    window: Vec<Page>,
    /// How many pages of the window are not freed.
    pages: usize,
    /// The most entities that were alive when a thin page was kept.
    living_when_kept: usize,
    /// Never walked, so its order does not matter.
    stragglers: Shared<HashMap<Entity, Location, foldhash::fast::RandomState>>,
}

impl Default for Directory {
    fn default() -> Self {
        Self {
            first_id: 0,
            span: 0,
            window: Vec::new(),
            pages: 0,
            living_when_kept: 0,
            stragglers: Shared::new(HashMap::default()),
        }
    }
}

impl Directory {
    /// The index of the entity's page and its place in it, if the window reaches it.
    #[inline(always)]
    fn place(&self, entity: Entity) -> Option<(usize, usize)> {
        let offset = entity.id().wrapping_sub(self.first_id);
        (offset < self.span).then_some(((offset / PAGE_IDS as u64) as usize, offset as usize % PAGE_IDS))
    }

    /// As `place`, unless the page has been freed.
    #[inline(always)]
    fn kept_place(&self, entity: Entity) -> Option<(usize, usize)> {
        self.place(entity).filter(|&(index, _)| !self.window[index].is_freed())
    }

    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Location> {
        let mut bits = self.place(entity).map_or(ABSENT, |(index, place)| {
            debug_assert!(index < self.window.len());
            // SAFETY: the window has a page for every place of its span.
            unsafe { self.window.get_unchecked(index) }.get(place)
        });
        if bits == ABSENT {
            bits = self.straggler(entity);
            if bits == ABSENT {
                return None;
            }
        }
        Some(Location(bits))
    }

    /// As `get` for each of some ascending ids, with [`Location::NOWHERE`] for `None`. They must fit in the buffer.
    pub fn locate<'a>(&self, entities: &[Entity], buffer: &'a mut [MaybeUninit<Location>]) -> &'a [Location] {
        let buffer = &mut buffer[..entities.len()];
        let page_of = |entity: Option<&Entity>| Some(self.kept_place(*entity?)?.0);
        let one_page = page_of(entities.first()).filter(|&first| page_of(entities.last()) == Some(first));
        let places = entities.iter().zip(&mut *buffer);
        match one_page {
            Some(index) => {
                let (page, first_id) = (&self.window[index], self.first_id);
                for (entity, place) in places {
                    place.write(Location(page.get(entity.id().wrapping_sub(first_id) as usize % PAGE_IDS)));
                }
            }
            None => places.for_each(|(&entity, place)| _ = place.write(self.get(entity).unwrap_or(Location::NOWHERE))),
        }
        // SAFETY: every place has been written, and `MaybeUninit` has the layout of its contents.
        unsafe { &*(std::ptr::from_ref(buffer) as *const [Location]) }
    }

    #[cold]
    #[inline(never)]
    fn straggler(&self, entity: Entity) -> u32 {
        match self.kept_place(entity) {
            Some(_) => ABSENT,
            None => self.stragglers.get(&entity).map_or(ABSENT, |location| location.0),
        }
    }

    /// Adds `count` consecutive ids, above all others, in consecutive rows.
    #[inline(always)]
    pub fn push(&mut self, first: Entity, at: Location, count: usize) {
        let (mut id, mut bits, mut left) = (first.id(), at.0, count);
        while left > 0 {
            if id.wrapping_sub(self.first_id) != self.span || self.span.is_multiple_of(PAGE_IDS as u64) {
                self.extend_to(id);
            }
            let place = self.span as usize % PAGE_IDS;
            let taken = left.min(PAGE_IDS - place);
            self.window.last_mut().expect("a page takes new ids").add(place..place + taken, bits);
            self.span += taken as u64;
            id += taken as u64;
            bits += taken as u32;
            left -= taken;
        }
    }

    /// Makes `id` the next that the last page takes.
    #[cold]
    fn extend_to(&mut self, id: u64) {
        if let Some(last) = self.window.last_mut()
            && id - self.first_id != self.span
            && !self.span.is_multiple_of(PAGE_IDS as u64)
        {
            last.make_list();
        }
        if self.window.is_empty() || self.pages_before(id) >= self.window.len() as u64 {
            self.open_page(id);
        }
        self.span = id - self.first_id;
    }

    fn pages_before(&self, id: u64) -> u64 {
        (id - self.first_id) / PAGE_IDS as u64
    }

    fn open_page(&mut self, id: u64) {
        if let Some(last) = self.window.len().checked_sub(1) {
            self.evict_below(last, THIN_PAGE);
        }
        // One old page must not hold open a window over all the ids since.
        let mut start = 0;
        while start < self.window.len()
            && (self.window[start].is_freed()
                || self.pages_before(id) - start as u64 > (self.pages as u64 + 1) * WINDOW_SLACK)
        {
            self.evict(start);
            start += 1;
        }
        self.window.drain(..start);
        self.first_id = if self.window.is_empty() { id } else { self.first_id + (start * PAGE_IDS) as u64 };
        self.window.resize_with(self.pages_before(id) as usize, Page::freed);
        self.window.push(Page::new());
        self.pages += 1;
    }

    /// Records that a living entity has moved.
    #[inline]
    pub fn relocate(&mut self, entity: Entity, to: Location) {
        match self.kept_place(entity) {
            Some((index, place)) => self.window[index].relocate(place, to.0),
            None => _ = self.stragglers.get_mut().insert(entity, to),
        }
    }

    /// Forgets a living entity, which leaves so many.
    #[inline(always)]
    pub fn remove(&mut self, entity: Entity, living: usize) {
        let Some((index, place)) = self.kept_place(entity) else { return self.remove_straggler(entity) };
        let page = &mut self.window[index];
        page.remove(place);
        if page.live() < THIN_PAGE && index + 1 < self.window.len() {
            self.thin_out(index, living);
        }
    }

    /// Frees what is to be freed, now that a thin page has lost another entity.
    #[inline(never)]
    fn thin_out(&mut self, index: usize, living: usize) {
        if self.pages * PAGE_IDS > PLACES_PER_ENTITY * living {
            self.evict(index);
            // Those that were kept are looked for only when the living have halved, so that the search costs little.
            if living < self.living_when_kept / 2 {
                self.living_when_kept = 0;
                (0..self.window.len() - 1).for_each(|index| self.evict_below(index, THIN_PAGE));
            }
        } else {
            self.living_when_kept = self.living_when_kept.max(living);
            self.evict_below(index, BARE_PAGE);
        }
    }

    fn evict_below(&mut self, index: usize, live: u32) {
        if self.window[index].live() < live {
            self.evict(index);
        }
    }

    #[inline(never)]
    fn remove_straggler(&mut self, entity: Entity) {
        let stragglers = self.stragglers.get_mut();
        stragglers.remove(&entity);
        if stragglers.len() < stragglers.capacity() / 8 {
            stragglers.shrink_to_fit();
        }
    }

    #[cold]
    fn evict(&mut self, index: usize) {
        if self.window[index].is_freed() {
            return;
        }
        let page = mem::replace(&mut self.window[index], Page::freed());
        self.pages -= 1;
        let first_id = self.first_id + (index * PAGE_IDS) as u64;
        let living = page.living().map(|(place, bits)| (Entity::from_id(first_id + place as u64), Location(bits)));
        self.stragglers.get_mut().extend(living);
    }

    pub fn bytes(&self) -> usize {
        self.window.iter().map(Page::bytes).sum::<usize>()
            + self.window.capacity() * size_of::<Page>()
            + self.stragglers.capacity() * (size_of::<(Entity, Location)>() + 1)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_what_a_map_finds_through_gaps_deaths_moves_and_copies() {
        for seed in 0..12 {
            let mut random = SmallRng::seed_from_u64(seed);
            let (mut directory, mut map, mut next) = (Directory::default(), BTreeMap::new(), 1);
            let mut copies = Vec::new();
            let mut row = 0;
            for _ in 0..12 {
                next += [0, 0, 0, 1, 700, 4096, 9000, 1 << 40][random.random_range(0..8)];
                row += [0, 0, 5][random.random_range(0..3)];
                let count = [1, 300, 4096, 5000][random.random_range(0..4)];
                directory.push(Entity::from_id(next), Location(row), count as usize);
                map.extend((next..next + u64::from(count)).zip(row..));
                (next, row) = (next + u64::from(count), row + count);
                copies.push((directory.clone(), map.clone()));

                let chance = [0.0, 0.0, 0.1, 0.98][random.random_range(0..4)];
                let chosen: Vec<u64> = map.keys().copied().filter(|_| random.random_bool(chance)).collect();
                for id in chosen {
                    if random.random_bool(0.02) {
                        map.insert(id, 7);
                        directory.relocate(Entity::from_id(id), Location(7));
                    } else {
                        map.remove(&id);
                        directory.remove(Entity::from_id(id), map.len());
                    }
                }
            }
            copies.push((directory, map));
            for (directory, map) in &copies {
                for id in map.keys().flat_map(|&id| [id - 1, id, id + 1]) {
                    assert_eq!(directory.get(Entity::from_id(id)).map(|at| at.0), map.get(&id).copied(), "seed {seed}");
                }
            }
        }
    }
}
