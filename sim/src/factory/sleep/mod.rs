//! A pass over the entities that are due, a shard at a time.

mod crew;

use cogline_ecs::{Entity, Filter, IdRange, OneOf, Query, Term, Without, World};

use self::crew::Crew;
use super::alarms::{Alarms, Bookings, Due, Pass};
use super::entity::Disabled;
use super::slots::Slots;
use crate::base::resources::Resources;

/// With fewer entities than about this, a pass stays on one thread.
const VISITS_FOR_THREADS: usize = 128;

pub(crate) type Enabled<'w, Q> = Query<'w, Q, Without<Disabled>>;

/// The query of a pass that has a quick every-tick form. The due entities are listed, so only a scan has to read ids.
pub(crate) type ListedOrScanned<'w, Q> = OneOf<'w, (Enabled<'static, Q>, Enabled<'static, (Q, Entity)>)>;

/// One shard's part of a pass.
pub(crate) struct Round<'a, 'q, 'w, Q: Term, F: Filter> {
    range: &'a mut IdRange<'q, 'w, Q, F>,
    entities: &'a [Entity],
    doubtful: &'a mut Vec<Entity>,
}

impl<'q, Q: Term, F: Filter> Round<'_, 'q, '_, Q, F> {
    /// How many visits there may be.
    pub fn len(&self) -> usize {
        self.entities.len()
    }

    /// Visits those that match, in order of id. `look_ahead` may prefetch what a visit reaches outside its entity.
    #[inline(always)]
    pub fn visit(self, look_ahead: impl Fn(&Q::Item<'q>), visit: impl FnMut(Entity, Q::Item<'q>)) {
        if self.range.visit(self.entities, look_ahead, visit) < self.entities.len() {
            self.doubtful.extend(self.entities);
        }
    }
}

/// The buffers of a pass. A system keeps them as scratch, and calls `begin`, one or more visits, and `end`.
#[derive(Default)]
pub(crate) struct Rounds<X = ()> {
    due: Due,
    crew: Crew<X>,
    /// All that match, where nothing sleeps.
    everyone: Vec<Entity>,
    /// Those that were due, and that a host has made dormant. They stay due.
    dormant: Vec<Entity>,
}

impl<X: Default + Send> Rounds<X> {
    #[inline]
    pub fn begin(&mut self, pass: Pass, alarms: &mut Alarms) {
        self.crew.shards = self.due.take(pass, alarms);
    }

    /// Whether all that is due lies in one shard.
    pub fn is_one_shard(&self) -> bool {
        self.due.shards.len() == 1
    }

    /// Does the work of each shard that has due entities, in parallel. Where nothing sleeps, all that match are due.
    #[inline(always)]
    pub fn visit_shards<Q: Term, F: Filter>(
        &mut self,
        query: &mut Query<Q, F>,
        alarms: &Alarms,
        work: impl Fn(Round<Q, F>, &mut Bookings, &mut X) + Sync,
    ) {
        let Self { due, crew, everyone, dormant } = self;
        let numbering = alarms.numbering();
        if due.pass().is_none() {
            due.shards.extend(everyone.iter().map(|&entity| numbering.shard(entity)));
            due.shards.dedup();
        }
        let is_large = due.shards.len() > 1
            && (everyone.len() >= VISITS_FOR_THREADS || due.has_at_least(VISITS_FOR_THREADS, &crew.shards, alarms));
        let (due, everyone) = (&*due, &everyone[..]);
        crew.run(query, alarms, (&due.shards, is_large), &|&shard| shard, |shard, range, bookings, lane| {
            due.list(shard[0], bookings, &mut lane.entities);
            if !everyone.is_empty() {
                let later = &everyone[everyone.partition_point(|&entity| numbering.shard(entity) < shard[0])..];
                lane.entities.extend(later.iter().take_while(|&&entity| numbering.shard(entity) == shard[0]));
            }
            work(Round { range, entities: &lane.entities, doubtful: &mut lane.doubtful }, bookings, &mut lane.extra);
        });
        for lane in crew.used_lanes().filter(|lane| !lane.doubtful.is_empty()) {
            find_dormant(query, &mut lane.doubtful, dormant);
        }
    }

    /// Visits each due entity that matches, in parallel.
    #[inline(always)]
    pub fn visit<Q: Term, F: Filter>(
        &mut self,
        query: &mut Query<Q, F>,
        alarms: &Alarms,
        look_ahead: impl Fn(&Q::Item<'_>) + Sync,
        visit: impl Fn(Entity, Q::Item<'_>, &mut Bookings, &mut X) + Sync,
    ) {
        self.visit_shards(query, alarms, |round, bookings, extra| {
            round.visit(
                #[inline(always)]
                |item| look_ahead(item),
                #[inline(always)]
                |entity, item| visit(entity, item, bookings, extra),
            );
        });
    }

    /// As `visit`; where nothing sleeps, for all that match. It serves a pass that needs no quick every-tick form.
    #[inline(always)]
    pub fn visit_due_or_all<Q: Term, F: Filter>(
        &mut self,
        query: &mut Query<(Entity, Q), F>,
        alarms: &Alarms,
        visit: impl Fn(Entity, Q::Item<'_>, &mut Bookings, &mut X) + Sync,
    ) {
        self.everyone.clear();
        if self.due.pass().is_none() {
            query.for_each(|(entity, _)| self.everyone.push(entity));
            self.everyone.sort_unstable();
        }
        self.visit(query, alarms, |_| {}, |entity, (_, item), bookings, extra| visit(entity, item, bookings, extra));
    }

    /// Brings entities their entries of a list, in parallel. The list is in order of id, and all of its entities match.
    #[inline]
    pub fn deliver<Q: Term, F: Filter, T: Sync>(
        &mut self,
        query: &mut Query<Q, F>,
        alarms: &Alarms,
        (list, entity_of): (&[T], impl Fn(&T) -> Entity + Sync),
        receive: impl Fn(Entity, Q::Item<'_>, &[T], &mut Bookings) + Sync,
    ) {
        let shard_of = |entry: &T| alarms.numbering().shard(entity_of(entry));
        let is_large = list.len() >= VISITS_FOR_THREADS;
        self.crew.run(query, alarms, (list, is_large), &shard_of, |entries, range, bookings, lane| {
            let mut by_entity = entries.chunk_by(|a, b| entity_of(a) == entity_of(b));
            lane.entities.clear();
            lane.entities.extend(by_entity.clone().map(|own| entity_of(&own[0])));
            let visited = range.visit(
                &lane.entities,
                |_| {},
                |entity, item| receive(entity, item, by_entity.next().unwrap_or_default(), bookings),
            );
            debug_assert_eq!(visited, lane.entities.len());
        });
    }

    /// What the threads of the latest visits have gathered, in order of id.
    #[inline]
    pub fn extras(&mut self) -> impl Iterator<Item = &mut X> {
        self.crew.used_lanes().map(|lane| &mut lane.extra)
    }

    /// Hands in what the visits have booked.
    #[inline]
    pub fn end(&mut self, alarms: &mut Alarms) {
        self.due.give_back(std::mem::take(&mut self.crew.shards), alarms);
        if let Some(pass) = self.due.pass().filter(|_| !self.dormant.is_empty()) {
            self.dormant.drain(..).for_each(|entity| alarms.wake(pass, entity));
        }
    }
}

impl<T: Send> Rounds<Vec<T>> {
    /// Moves what the latest visits have gathered to the end of a list, in order of id.
    #[inline]
    pub fn gather(&mut self, list: &mut Vec<T>) {
        self.extras().filter(|extra| !extra.is_empty()).for_each(|extra| list.append(extra));
    }
}

#[cold]
fn find_dormant<Q: Term, F: Filter>(query: &mut Query<Q, F>, doubtful: &mut Vec<Entity>, dormant: &mut Vec<Entity>) {
    doubtful.retain(|&entity| !query.contains(entity));
    let all = query.reborrow().including_dormant();
    dormant.extend(doubtful.drain(..).filter(|&entity| all.contains(entity)));
}

/// Whether a pass has anyone to visit: the guard of its system.
#[inline(always)]
pub(crate) fn is_due(world: &World, pass: Pass) -> bool {
    world.expect_resource::<Slots>().alarms.is_due(pass)
}
