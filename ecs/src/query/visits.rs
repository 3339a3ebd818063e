//! The loops that run a query: one visit at a time for an iterator, or all at once for a closure.

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::ptr::NonNull;

use super::cursor::{Cursor, Runs};
use super::scan::{Scan, Span};
use super::term::Term;
use super::walk::{Batch, Walk};
use crate::dispatch::Dispatch;
use crate::entity::Entity;
use crate::storage::{ALL_IDS, SegmentId};

/// From so many segments on, it pays a `for` loop to have a walk enter them together.
const MANY_SEGMENTS: usize = 12;

/// A batch, and some runs that follow it.
type Batches<View> = (Cursor<View>, Runs<View>);

/// The visits that a query has still to make.
///
/// Whole segments are entered here. At the first that is not whole, or for a `for` loop over many, a [`Walk`] takes
/// over. It lies on the heap, and no call is lent any other field, so that the compiler can keep those in registers.
pub(super) struct Visits<'w, Q: Term> {
    cursor: Cursor<Q::View<'w>>,
    runs: Runs<Q::View<'w>>,
    scan: Scan<'w, Q>,
    /// The segments that are not yet entered, until there is a walk.
    span: Span<'w>,
    walk: Option<Owned>,
    walks: PhantomData<*mut Walk<'w, Q>>,
}

impl<'w, Q: Term> Visits<'w, Q> {
    /// All matches, in the order that the scope asks for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(scan: Scan<'w, Q>) -> Self {
        let mut visits = Self::of(scan, Span::whole(scan.segments()));
        if scan.scope.is_in_id_order && scan.scope.world.storage.spans_tables(visits.span.segments) {
            visits.span.segments = &[];
            visits.walk = Some(Owned::new(Walk::in_id_order(scan, ALL_IDS)));
        }
        visits
    }

    /// The matches in a span, table by table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(scan: Scan<'w, Q>, span: Span<'w>) -> Self {
        Self { cursor: Cursor::EMPTY, runs: Runs::NONE, scan, span, walk: None, walks: PhantomData }
    }

    /// The matches among some ids, in id order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn among(scan: Scan<'w, Q>, ids: RangeInclusive<Entity>) -> Self {
        Self { walk: Some(Owned::new(Walk::in_id_order(scan, ids))), ..Self::of(scan, Span::whole(&[])) }
    }

    /// The walk, which first takes over what is left of the span.
    ///
    /// # Safety
    /// `walk` is that of visits of this type, and the borrow ends before it is dropped or borrowed again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn walk<'b>(
        scan: &Scan<'w, Q>,
        span: &mut Span<'w>,
        walk: &mut Option<Owned>,
    ) -> Option<&'b mut Walk<'w, Q>> {
        if !span.segments.is_empty() {
            *walk = Some(Owned::new(Walk::plain(*scan, span.clone())));
            span.segments = &[];
        }
        // SAFETY: as the caller promises.
        Some(unsafe { walk.as_ref()?.value.cast().as_mut() })
    }

    /// The next batch, which may be empty.
    ///
    /// The more there is in a loop, the less the compiler does for it, so this is kept out of the loop.
    ///
    /// # Safety
    /// `walk` is that of visits of this type, and its earlier batches are not used again.
    #[inline(never)]
    unsafe fn next_batch(
        scan: &Scan<'w, Q>,
        span: &mut Span<'w>,
        walk: &mut Option<Owned>,
    ) -> Option<Batches<Q::View<'w>>> {
        if span.segments.len() < MANY_SEGMENTS
            && let Some(run) = scan.next_whole(span)
        {
            return Some((Cursor::at_run(run), Runs::NONE));
        }
        // SAFETY: as the caller promises.
        let walk = unsafe { Self::walk(scan, span, walk) }?;
        if let [first, later @ ..] = walk.whole_segments() {
            return Some((Cursor::at_run(first.clone()), Runs::new(later)));
        }
        Some((Cursor::at(walk.next()?), Runs::NONE))
    }

    /// Whether the present batch has no visit left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_spent(&self) -> bool {
        self.cursor.is_spent()
    }

    /// Begins the next batch, which may be empty. It returns whether there was one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn refill(&mut self) -> bool {
        // SAFETY: the walk has not moved on since it found them.
        if let Some(run) = unsafe { self.runs.next() } {
            self.cursor = Cursor::at_run(run);
            return true;
        }
        // The call is lent copies, since a field that is lent can no longer live in a register.
        let (scan, mut span, mut walk) = (self.scan, self.span.clone(), self.walk.take());
        // SAFETY: the walk is this one's, and its earlier batches are spent.
        let next = unsafe { Self::next_batch(&scan, &mut span, &mut walk) };
        (self.span.segments, self.walk) = (span.segments, walk);
        let Some(next) = next else {
            // It is spent already, but this the compiler can see.
            self.cursor = Cursor::EMPTY;
            return false;
        };
        (self.cursor, self.runs) = next;
        true
    }

    /// The next visit of the present batch.
    ///
    /// # Safety
    /// As for `Term::item`, apart from the visit's matching.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn take(&mut self) -> Option<Q::Item<'w>> {
        if self.is_spent() {
            return None;
        }
        // SAFETY: the batch is the walk's latest. It has only matches, and the rest is as the caller promises.
        unsafe {
            let (view, index) = self.cursor.next();
            Some(Scan::<Q>::item(view, index))
        }
    }

    /// # Safety
    /// As for `take`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn next(&mut self) -> Option<Q::Item<'w>> {
        while self.is_spent() && self.refill() {}
        // SAFETY: as the caller promises.
        unsafe { self.take() }
    }

    /// Makes all visits that are left. Runs use the widest vector instructions that there are.
    ///
    /// # Safety
    /// As for `next`, for as long as `visit` keeps an item.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn fold<B>(mut self, mut folded: B, mut visit: impl FnMut(B, Q::Item<'w>) -> B) -> B {
        // A slice of instances is mostly short. Wide vectors add cases to the loop over it, which are mispredicted.
        let dispatch =
            if Q::GIVES_SLICES { Dispatch::PORTABLE } else { self.scan.scope.world.storage.options.dispatch };
        let mut found_earlier = self.cursor.rest();
        let mut batch = found_earlier.as_ref();
        // SAFETY: a batch has only matches, with their views, and the rest is as the caller promises.
        unsafe {
            loop {
                match batch {
                    Some(&Batch::List(view, rows)) if !Scan::<Q>::REPEATS => {
                        for &row in &*rows {
                            folded = visit(folded, Scan::<Q>::item(view, row.into()));
                        }
                    }
                    Some(&Batch::Stops(views, stops)) => {
                        for stop in &*stops {
                            folded =
                                visit(folded, Scan::<Q>::item(*views.add(stop.view as usize), stop.index as usize));
                        }
                    }
                    _ => {
                        (folded, self.span.segments) = dispatch.run(
                            &(&self.scan, batch, &self.span),
                            &mut visit,
                            #[inline(always)]
                            move |&(&scan, batch, span), visit| {
                                Self::fold_runs(scan, batch, span.clone(), folded, visit)
                            },
                        );
                    }
                }
                found_earlier = self.runs.next().map(|(view, rows)| Batch::Run(view, rows));
                batch = match &found_earlier {
                    Some(run) => Some(run),
                    None => Self::walk(&self.scan, &mut self.span, &mut self.walk).and_then(Walk::next),
                };
                if batch.is_none() {
                    return folded;
                }
            }
        }
    }

    /// Visits the batch if it is a run, and then whole segments. It returns the segments that are left.
    ///
    /// # Safety
    /// As for `fold`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fold_runs<B>(
        scan: Scan<'w, Q>,
        batch: Option<&Batch<Q::View<'w>>>,
        mut span: Span<'w>,
        mut folded: B,
        visit: &mut impl FnMut(B, Q::Item<'w>) -> B,
    ) -> (B, &'w [SegmentId]) {
        let mut run = match batch {
            Some(Batch::Run(view, indices)) => Some((*view, indices.clone())),
            _ => scan.next_whole(&mut span),
        };
        while let Some((view, indices)) = run {
            for index in indices {
                // SAFETY: a run has only matches, and the rest is as the caller promises.
                folded = visit(folded, unsafe { Scan::<Q>::item(view, index) });
            }
            run = scan.next_whole(&mut span);
        }
        (folded, span.segments)
    }

    /// # Safety
    /// The caller has the right to all of the terms' uses in these visits, and has called `unshare`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn for_each(self, mut visit: impl FnMut(Q::Item<'_>)) {
        // SAFETY: as the caller promises, and `visit` cannot keep an item.
        unsafe {
            self.fold(
                (),
                #[inline(always)]
                move |(), item| visit(item),
            );
        }
    }
}

/// A box that does not know its type. Dropping it is a call by value, and does not keep the world borrowed.
struct Owned {
    value: NonNull<()>,
    free: unsafe fn(NonNull<()>),
}

impl Owned {
    /// Dropping `T` must only free memory, since what it borrows may be gone by then.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new<T>(value: Box<T>) -> Self {
        unsafe fn free<T>(value: NonNull<()>) {
            // SAFETY: `new` took it from a box of this type.
            drop(unsafe { Box::from_raw(value.cast::<T>().as_ptr()) });
        }
        Self { value: NonNull::from(Box::leak(value)).cast(), free: free::<T> }
    }
}

impl Drop for Owned {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        // SAFETY: the function is that of the value's type, and the value is not used again.
        unsafe { (self.free)(self.value) }
    }
}
