//! One page of the directory: the locations of 4,096 consecutive ids, as bits.

use std::ops::Range;
use std::ptr::NonNull;

use super::shared::Shared;

pub(super) const PAGE_IDS: usize = 4096;
/// In place of a location. No segment has the number that it would mean.
pub(super) const ABSENT: u32 = u32::MAX;

type Places = [u32; PAGE_IDS];

/// What every page reads whose ids are all alive and lie in consecutive rows.
static CONSECUTIVE: Places = {
    let mut places = [0; PAGE_IDS];
    let mut place = 0;
    while place < PAGE_IDS {
        places[place] = place as u32;
        place += 1;
    }
    places
};

/// What every freed page reads.
static NOBODY: Places = [ABSENT; PAGE_IDS];

/// A page needs no list of its own while one table takes all its ids and none has died. All kinds of page are read by
/// the same two loads and one addition.
#[derive(Clone)]
pub(super) struct Page {
    /// The address of `list`, or of one of the two statics.
    places: NonNull<Places>,
    /// What is added to a place's entry: the first location while the page is consecutive, and otherwise 0.
    first: u32,
    live: u32,
    list: Option<Shared<Places>>,
}

// SAFETY: `places` leads to a static or into `list`, and is written through only by way of `&mut self`.
unsafe impl Send for Page {}
// SAFETY: as above.
unsafe impl Sync for Page {}

impl Page {
    pub fn new() -> Self {
        Self { places: NonNull::from(&CONSECUTIVE), first: 0, live: 0, list: None }
    }

    pub fn freed() -> Self {
        Self { places: NonNull::from(&NOBODY), ..Self::new() }
    }

    #[inline(always)]
    pub fn is_freed(&self) -> bool {
        self.places == NonNull::from(&NOBODY)
    }

    #[inline(always)]
    pub fn live(&self) -> u32 {
        self.live
    }

    /// A location or `ABSENT`. A consecutive page does not know where it ends, so the place must have been given out.
    #[inline(always)]
    pub fn get(&self, place: usize) -> u32 {
        // SAFETY: it leads to a static, or into the list that this page keeps alive.
        let places = unsafe { self.places.as_ref() };
        places[place].wrapping_add(self.first)
    }

    /// Each living place, with its location.
    pub fn living(&self) -> impl Iterator<Item = (usize, u32)> {
        (0..PAGE_IDS).map(|place| (place, self.get(place))).filter(|&(_, bits)| bits != ABSENT).take(self.live as usize)
    }

    /// Fills places, above all that are filled, with consecutive locations.
    #[inline(always)]
    pub fn add(&mut self, places: Range<usize>, first: u32) {
        let added = places.len() as u32;
        if self.list.is_none() && places.start == 0 {
            self.first = first;
        } else if self.list.is_some() || places.start as u32 != self.live || first != self.first + self.live {
            self.list_mut()[places].iter_mut().zip(first..).for_each(|(entry, bits)| *entry = bits);
        }
        self.live += added;
    }

    #[inline(always)]
    pub fn relocate(&mut self, place: usize, to: u32) {
        if self.get(place) != to {
            self.list_mut()[place] = to;
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, place: usize) {
        self.list_mut()[place] = ABSENT;
        self.live -= 1;
    }

    #[inline(always)]
    fn list_mut(&mut self) -> &mut Places {
        if !self.list.as_ref().is_some_and(Shared::is_exclusive) {
            self.make_list();
        }
        // SAFETY: it leads into a list that no other page shares.
        unsafe { self.places.as_mut() }
    }

    /// Gives the page a list of its own, in which the places that were not given out are absent.
    #[cold]
    pub fn make_list(&mut self) {
        debug_assert!(!self.is_freed());
        let (first, live) = (self.first, self.live);
        let listed = || CONSECUTIVE.map(|place| if place < live { first + place } else { ABSENT });
        self.places = self.list.get_or_insert_with(|| Shared::new(listed())).address();
        self.first = 0;
    }

    /// The memory of its list.
    pub fn bytes(&self) -> usize {
        self.list.as_ref().map_or(0, |_| size_of::<Places>())
    }
}
