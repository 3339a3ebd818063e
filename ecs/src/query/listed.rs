//! Visiting a list of entities.

use std::mem::MaybeUninit;

use super::Query;
use super::scan::Scan;
use super::term::{Filter, Term, Visit};
use crate::entity::Entity;
use crate::kind::keying::Start;
use crate::storage::{Location, Regularity, SegmentId};

/// How many entities are found before any is touched.
const GROUP: usize = 64;
/// Segments whose numbers differ by a multiple of this take turns in `Entered`.
const PLACES: usize = 128;

impl<Q: Term, F: Filter> Query<'_, Q, F> {
    /// Calls `visit` with the item that [`get_mut`](Self::get_mut) gives for each of the entities that matches, in the
    /// given order.
    ///
    /// In a large world this is faster than a loop of lookups. It finds each segment's columns once, and it
    /// finds a few entities before it touches any, so that their cache misses overlap.
    #[inline]
    pub fn for_each_of(&mut self, entities: impl IntoIterator<Item = Entity>, mut visit: impl FnMut(Q::Item<'_>)) {
        let (scan, mut entities) = (self.scan, entities.into_iter());
        let mut entered = Entered { tags: [Tag::NONE; PLACES], arrays: [MaybeUninit::uninit(); PLACES] };
        let mut group = [MaybeUninit::uninit(); GROUP];
        loop {
            let mut count = 0;
            while count < GROUP
                && let Some(entity) = entities.next()
            {
                let Some(at) = scan.scope.world.storage.directory.get(entity) else { continue };
                if let Some(arrays) = entered.arrays(at.segment()) {
                    <(Q, F)>::prefetch(arrays, Visit::row(0, at.row()));
                    group[count].write(Found::InArrays(at));
                } else {
                    // SAFETY: the query has the rights, and no item is alive.
                    unsafe { entered.enter(&scan, at.segment()) };
                    let Some((word, bit)) = scan.find_at(at) else { continue };
                    <(Q, F)>::prefetch(word, Visit::row(bit, 0));
                    group[count].write(Found::InWord(word, bit));
                }
                count += 1;
            }
            for found in &group[..count] {
                // SAFETY: the first `count` are written, match, and had their segments entered. The query has the
                // rights, and `visit` cannot keep an item.
                let (item, _) = unsafe {
                    match *found.assume_init_ref() {
                        Found::InWord(word, bit) => Scan::<(Q, F)>::first_item((word, bit)),
                        Found::InArrays(at) => match entered.arrays(at.segment()) {
                            Some(arrays) => {
                                <(Q, F)>::item::<Start>(arrays, Visit::regular(at.row(), Regularity::OneEach))
                            }
                            // A later entity's segment has taken its place.
                            None => Scan::<(Q, F)>::first_item(scan.find_at(at).expect("all of its segment matches")),
                        },
                    }
                };
                visit(item);
            }
            if count < GROUP {
                return;
            }
        }
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
enum Found<Word> {
    InArrays(Location),
    InWord(Word, usize),
}

/// A segment that has been entered, and whether all of its entities match, with every column a plain array.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Tag(u32);

impl Tag {
    const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    fn new(segment: SegmentId, has_arrays: bool) -> Self {
        Self(segment | u32::from(!has_arrays) << 31)
    }
}

/// Some of the segments that have been entered.
struct Entered<'w, Q: Term> {
    tags: [Tag; PLACES],
    arrays: [MaybeUninit<Q::InWord<'w>>; PLACES],
}

impl<'w, Q: Term> Entered<'w, Q> {
    #[inline(always)]
    fn arrays(&self, segment: SegmentId) -> Option<Q::InWord<'w>> {
        let place = segment as usize % PLACES;
        // SAFETY: the tag says that they are there.
        (self.tags[place] == Tag::new(segment, true)).then(|| unsafe { self.arrays[place].assume_init() })
    }

    /// Makes ready to visit a segment for which it has no `arrays`.
    ///
    /// # Safety
    /// As for `Scan::unshare`.
    #[inline(always)]
    unsafe fn enter(&mut self, scan: &Scan<'w, Q>, segment: SegmentId) {
        if self.tags[segment as usize % PLACES] != Tag::new(segment, false) {
            // SAFETY: as the caller promises.
            unsafe { self.enter_anew(scan, segment) }
        }
    }

    /// # Safety
    /// As for `enter`.
    #[inline(never)]
    unsafe fn enter_anew(&mut self, scan: &Scan<'w, Q>, segment: SegmentId) {
        // SAFETY: as the caller promises. What has been found lies in segments that are unshared already.
        unsafe { scan.unshare_segment(segment) };
        let place = segment as usize % PLACES;
        self.tags[place] = Tag::new(segment, false);
        if let Some((terms, rows)) = scan.enter(segment)
            && scan.scope.visible_count(rows) == rows.living
            && Q::is_whole(terms, rows.living)
        {
            self.tags[place] = Tag::new(segment, true);
            self.arrays[place].write(Q::in_word::<Start>(terms, 0));
        }
    }
}
