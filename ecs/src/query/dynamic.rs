//! Queries that are put together at run time, and give columns as slices.

use std::ops::Range;

use super::borrows::narrow_to;
use super::column_slice::ColumnSlice;
use super::scan::{Scope, Span};
use super::split;
use crate::change::{Stamp, Stamps};
use crate::component_type::ComponentType;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::storage::{Column, SegmentId, Store};
use crate::world::World;

/// A query over [`ComponentType`]s, which mixes types defined at run time with Rust types.
///
/// It visits *chunks*: entities that lie side by side, with a [`ColumnSlice`] for each `read` and `write`, in the order
/// of those calls. Where one chunk ends and the next begins depends on the layout and the threads.
///
/// ```
/// use cogline_ecs::{Component, ComponentType, DynamicQuery, EntityBuilder, Scalar, World};
///
/// #[derive(Component)]
/// struct Tint(u32);
///
/// let renderable = ComponentType::define("renderable").array("materials", Scalar::U32, 3).build()?;
/// let mut world = World::new();
/// let entity = EntityBuilder::new().add(Tint(7)).add_bytes(&renderable, &[0; 12])?.spawn(&mut world)?;
///
/// let query = DynamicQuery::new().read(&ComponentType::of::<Tint>()).write(&renderable);
/// query.par_for_each(&mut world, |_entities, [tints, mut renderables]| {
///     for (tint, materials) in tints.values::<Tint>()?.iter().zip(renderables.field_mut::<u32>("materials")?) {
///         materials.fill(tint.0);
///     }
///     Ok(())
/// })?;
/// assert_eq!(world.bytes(entity, &renderable), Some(bytemuck::cast_slice(&[7u32; 3])));
/// # Ok::<(), cogline_ecs::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DynamicQuery {
    /// Each with whether it is written.
    pub(crate) columns: Vec<(ComponentType, bool)>,
    pub(crate) filters: Vec<(ComponentType, Test)>,
    since: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    With,
    Without,
    Added,
    Changed,
}

impl Test {
    /// The rows of a word that pass.
    fn mask(self, column: Option<&Column>, word: usize, since: Stamp) -> u64 {
        let present = column.map_or(0, |column| column.present().word(word));
        let recent = |stamps: &Stamps| stamps.word_since(word, since, self == Self::Added);
        match self {
            Self::With => present,
            Self::Without => !present,
            Self::Added | Self::Changed => present & column.and_then(Column::stamps).map_or(0, recent),
        }
    }
}

impl DynamicQuery {
    /// A query that matches every entity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Matches only holders of the type, and gives its column.
    pub fn read(mut self, component: &ComponentType) -> Self {
        self.columns.push((component.clone(), false));
        self
    }

    /// Matches only holders of the type, and gives its column to write to.
    pub fn write(mut self, component: &ComponentType) -> Self {
        self.columns.push((component.clone(), true));
        self
    }

    /// Matches only holders of the type.
    pub fn with(mut self, component: &ComponentType) -> Self {
        self.filters.push((component.clone(), Test::With));
        self
    }

    /// Matches only entities that lack the type.
    pub fn without(mut self, component: &ComponentType) -> Self {
        self.filters.push((component.clone(), Test::Without));
        self
    }

    /// As the filter [`Added`](crate::Added), for a tracked type.
    pub fn added(mut self, component: &ComponentType) -> Self {
        self.filters.push((component.clone(), Test::Added));
        self
    }

    /// As the filter [`Changed`](crate::Changed), for a tracked type.
    pub fn changed(mut self, component: &ComponentType) -> Self {
        self.filters.push((component.clone(), Test::Changed));
        self
    }

    /// As [`Query::since`](crate::Query::since).
    pub fn since(self, stamp: Stamp) -> Self {
        Self { since: Some(stamp), ..self }
    }

    /// Calls `visit` for each chunk, and stops at its first error.
    ///
    /// # Errors
    /// Also if a written type is named twice, a change filter's type is not tracked, or `N` is not the number of columns.
    pub fn for_each<const N: usize>(
        &self,
        world: &mut World,
        visit: impl FnMut(&[Entity], [ColumnSlice<'_>; N]) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the world is borrowed mutably.
        unsafe {
            let bound = Bound::new(self, Scope::of(world))?;
            bound.run(Span::whole(bound.segments), visit).map_err(|(_, error)| error)
        }
    }

    /// As [`for_each`](Self::for_each), on the current rayon pool. After an error, other chunks may still be visited.
    pub fn par_for_each<const N: usize>(
        &self,
        world: &mut World,
        visit: impl Fn(&[Entity], [ColumnSlice<'_>; N]) -> Result<()> + Sync,
    ) -> Result<()> {
        // SAFETY: the world is borrowed mutably.
        unsafe { self.par_for_each_in(Scope::of(world), visit) }
    }

    /// # Safety
    /// Nothing else writes what the query uses, or reads what it writes.
    pub(crate) unsafe fn par_for_each_in<const N: usize>(
        &self,
        scope: Scope<'_>,
        visit: impl Fn(&[Entity], [ColumnSlice<'_>; N]) -> Result<()> + Sync,
    ) -> Result<()> {
        // SAFETY: as the caller promises.
        let bound = unsafe { Bound::new(self, scope)? };
        let failures = std::sync::Mutex::new(Vec::new());
        split::run(&scope.world.storage, bound.segments, &|span| {
            // SAFETY: no two spans have an entity in common.
            if let (Err(failure), Ok(mut failures)) = (unsafe { bound.run(span, &visit) }, failures.lock()) {
                failures.push(failure);
            }
        });
        let first = failures.into_inner().into_iter().flatten().min_by_key(|&(entity, _)| entity);
        first.map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// A dynamic query, looked up in a world.
struct Bound<'w, const N: usize> {
    query: &'w DynamicQuery,
    scope: Scope<'w>,
    columns: [Option<&'w Store>; N],
    filters: Vec<(Option<&'w Store>, Test)>,
    segments: &'w [SegmentId],
}

impl<'w, const N: usize> Bound<'w, N> {
    /// # Safety
    /// For `'w`, nothing else writes what the query uses, or reads what it writes.
    unsafe fn new(query: &'w DynamicQuery, scope: Scope<'w>) -> Result<Self> {
        if query.columns.len() != N {
            let cause = format!("the query has {} columns, and its closure takes {N}", query.columns.len());
            return Err(Error::bad_type(query.columns.first().map_or("", |(component, _)| component.name()), cause));
        }
        let times_named = |component| query.columns.iter().filter(|(other, _)| other == component).count();
        if let Some((twice, _)) =
            query.columns.iter().find(|(component, is_written)| *is_written && times_named(component) > 1)
        {
            return Err(Error::BorrowConflict { name: twice.name().to_owned() });
        }
        let needs_stamps = |test: &Test| matches!(test, Test::Added | Test::Changed);
        if let Some((untracked, _)) =
            query.filters.iter().find(|(component, test)| needs_stamps(test) && !component.0.is_tracked)
        {
            return Err(Error::bad_type(untracked.name(), "change detection needs a tracked type"));
        }
        let storage = &scope.world.storage;
        let find = |component: &ComponentType| {
            // Slices rely on the layout, so that does not rest on a hash alone.
            let store = &storage.stores[storage.find(component.0.key)?];
            (store.descriptor.layout == component.0.layout).then_some(store)
        };
        let columns: [_; N] = std::array::from_fn(|index| find(&query.columns[index].0));
        let filters: Vec<_> = query.filters.iter().map(|(component, test)| (find(component), *test)).collect();
        let mut segments = &storage.order[..];
        let wanted = filters.iter().filter(|(_, test)| *test != Test::Without).map(|(store, _)| store);
        columns.iter().chain(wanted).for_each(|&store| narrow_to(store, &mut segments));
        for (store, _) in columns.iter().zip(&query.columns).filter(|(_, (_, is_written))| *is_written) {
            store.inspect(|store| {
                store.invalidate_links(None);
                // SAFETY: the caller has the right to write the type, and nothing is borrowed yet.
                segments.iter().for_each(|&segment| unsafe { store.unshare(segment) });
            });
        }
        let scope = Scope { since: query.since.unwrap_or(scope.since), ..scope };
        Ok(Self { query, scope, columns, filters, segments })
    }

    /// An error comes with the first entity of its chunk.
    ///
    /// # Safety
    /// No other call has an entity in common with this one.
    unsafe fn run(
        &self,
        span: Span<'_>,
        mut visit: impl FnMut(&[Entity], [ColumnSlice<'_>; N]) -> Result<()>,
    ) -> Result<(), (Entity, Error)> {
        for &segment in span.segments {
            let rows = &self.scope.world.storage.segment(segment).rows;
            let found = self.columns.map(|store| store.and_then(|store| store.column(segment)));
            if found.iter().any(Option::is_none) {
                continue;
            }
            let columns = found.map(|column| column.expect("none is missing"));
            let mask = |word: usize| {
                let column = |store: Option<&'w Store>| store?.column(segment);
                let passing =
                    self.filters.iter().map(|&(store, test)| test.mask(column(store), word, self.scope.since));
                let holding = columns.iter().map(|column| column.present().word(word));
                passing.chain(holding).fold(self.scope.visible(rows, word), |all, one| all & one)
            };
            let words = span.words.start..span.words.end.min(rows.len().div_ceil(64));
            for chunk in chunks(words, mask, columns.iter().all(|column| column.is_by_row())) {
                let slices = std::array::from_fn(|index| {
                    let (component, is_written) = &self.query.columns[index];
                    let written_at = is_written.then_some(self.scope.now);
                    // SAFETY: a chunk's slots are adjacent, `new` has the rights and has unshared, and the span is ours.
                    unsafe { ColumnSlice::new(component, columns[index], chunk.clone(), written_at) }
                });
                let entities = &rows.ids[chunk.clone()];
                visit(entities, slices).map_err(|error| (entities[0], error))?;
            }
        }
        Ok(())
    }
}

/// The stretches of set bits in some words. They cross from one word to the next only if `may_cross`.
fn chunks(words: Range<usize>, mask: impl Fn(usize) -> u64, may_cross: bool) -> Vec<Range<usize>> {
    let mut chunks: Vec<Range<usize>> = Vec::new();
    for word in words {
        let mut rest = mask(word);
        while rest != 0 {
            let first = rest.trailing_zeros();
            let rows = word * 64 + first as usize..word * 64 + (first + (rest >> first).trailing_ones()) as usize;
            rest &= rest.wrapping_add(1 << first);
            match chunks.last_mut() {
                Some(last) if may_cross && last.end == rows.start => last.end = rows.end,
                _ => chunks.push(rows),
            }
        }
    }
    chunks
}
