//! Every way of reading the world, against the model.

use std::sync::atomic::Ordering::Relaxed;

use cogline_ecs::{
    Added, All, Changed, Entity, Has, Instance, Layout, Or, Query, Removed, ResMut, Resource, Schedule, With, Without,
};

use super::naive::Row;
use super::{Heat, Likes, Note, Trial};
use crate::{Charge, Flag, Machine};

#[derive(Resource, Default, Debug, PartialEq)]
#[resource(transient)]
struct Seen {
    added: Vec<Entity>,
    changed: Vec<Entity>,
    removed: Vec<Entity>,
}

pub fn watcher() -> Schedule {
    fn watch(
        added: Query<Entity, Added<Heat>>,
        changed: Query<Entity, Changed<Heat>>,
        removed: Removed<Heat>,
        mut seen: ResMut<Seen>,
    ) {
        seen.added = added.including_dormant().in_id_order().iter().collect();
        seen.changed = changed.including_dormant().par_collect(Some);
        seen.removed = removed.to_vec();
        seen.removed.sort();
    }
    let mut schedule = Schedule::new();
    schedule.add(watch);
    schedule
}

/// Checks that all ways to run a query give the expected visits.
macro_rules! assert_visits {
    ($world:expr, $terms:ty, $filter:ty, $pick:expr, $expected:expr) => {{
        let expected: Vec<_> = $expected.collect();
        let mut query = $world.view_filtered::<(Entity, $terms), $filter>();
        let pick = |(entity, item): <(Entity, $terms) as cogline_ecs::Term>::Item<'_>| (entity, $pick(item));
        let mut plain = Vec::new();
        query.for_each(|item| plain.push(pick(item)));
        assert_eq!(query.iter().map(pick).collect::<Vec<_>>(), plain);
        if $world.layout() == Layout::Archetype {
            plain.sort_by_key(|&(entity, _)| entity);
        }
        assert_eq!(plain, expected);
        assert_eq!(query.in_id_order().iter().map(pick).collect::<Vec<_>>(), expected);
        assert_eq!(query.par_collect(|item| Some(pick(item))), expected);
        assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()));
        let mut firsts = Vec::new();
        query.for_each_of($world.entities().chain([Entity::NONE]), |item| firsts.push(pick(item)));
        assert!(firsts.iter().eq(expected.chunk_by(|a, b| a.0 == b.0).map(|visits| &visits[0])));
        let listed: Vec<_> = $world.entities().collect();
        let mut lanes: Vec<_> = listed.chunks(37).map(|_| Vec::new()).collect();
        let pieces = listed.chunks(37).zip(&mut lanes);
        let jobs = pieces.map(|(piece, lane)| (piece[0]..=piece[piece.len() - 1], (piece, lane)));
        query.par_split_by_id(jobs, |range, (piece, lane)| {
            let count = range.visit(piece, |_| {}, |entity, item| lane.push((entity, pick(item))));
            assert_eq!(count, lane.len());
        });
        assert!(lanes.into_iter().flatten().eq(firsts.into_iter().map(|first| (first.0, first))));
        for visits in expected.chunk_by(|a, b| a.0 == b.0) {
            assert_eq!(query.get(visits[0].0).map(pick).as_ref(), visits.first());
        }
    }};
}

impl Trial {
    pub fn compare(&mut self) {
        let (world, naive) = (&self.world, &self.naive);
        assert!(world.entities().eq(naive.rows.keys().copied()));
        assert_eq!((world.len(), world.next_entity().id()), (naive.rows.len(), naive.spawned + 1));
        for entity in (0..naive.spawned + 2).map(Entity::from_id) {
            assert_eq!(world.contains(entity), naive.rows.contains_key(&entity));
            let expected = naive.rows.get(&entity).cloned().unwrap_or_default();
            let found = Row {
                charge: world.get::<Charge>(entity).map(|charge| charge.0),
                has_flag: world.has::<Flag>(entity),
                machines: world.instances::<Machine>(entity).iter().map(|machine| machine.0).collect(),
                notes: world.instances::<Note>(entity).iter().map(|note| note.0.clone()).collect(),
                heats: world.instances::<Heat>(entity).iter().map(|heat| heat.0).collect(),
                cells: world.bytes(entity, &self.cell).map_or(Vec::new(), |bytes| bytemuck::cast_slice(bytes).to_vec()),
                likes: world.instances::<Likes>(entity).iter().map(|likes| likes.0).collect(),
                parent: world.parent(entity),
                is_dormant: world.is_dormant(entity),
                ..expected
            };
            assert_eq!(&found, naive.rows.get(&entity).unwrap_or(&Row::default()), "entity {entity}");
            if entity.id() % 16 == 0 {
                let holders = naive.rows.iter().filter(|(_, row)| row.likes.contains(&entity));
                assert_eq!(world.holders_of::<Likes>(entity), holders.map(|(&holder, _)| holder).collect::<Vec<_>>());
                let next = naive.rows.range(entity..).find(|(_, row)| !row.cells.is_empty());
                assert_eq!(world.seek(Some(&self.cell), entity), next.map(|(&next, _)| next));
            }
        }
        let notes: usize = naive.rows.values().map(|row| row.notes.len()).sum();
        assert_eq!(self.notes_by_hooks.load(Relaxed), notes as i64);
        self.compare_queries();
    }

    fn compare_queries(&self) {
        let (world, awake) = (&self.world, || self.naive.awake());
        let numbers = |machines: &[Machine]| machines.iter().map(|machine| machine.0).collect::<Vec<_>>();
        assert_visits!(
            world,
            (&Charge, Has<Flag>),
            (),
            |(charge, has_flag): (&Charge, bool)| (charge.0, has_flag),
            awake().filter_map(|(entity, row)| Some((entity, (row.charge?, row.has_flag))))
        );
        assert_visits!(
            world,
            Option<&Charge>,
            With<Flag>,
            |charge: Option<&Charge>| charge.map(|charge| charge.0),
            awake().filter(|(_, row)| row.has_flag).map(|(entity, row)| (entity, row.charge))
        );
        assert_visits!(
            world,
            (&Machine, Instance, Option<&Charge>),
            Without<Flag>,
            |(machine, index, charge): (&Machine, usize, Option<&Charge>)| (
                machine.0,
                index,
                charge.map(|charge| charge.0)
            ),
            awake().filter(|(_, row)| !row.has_flag).flat_map(|(entity, row)| {
                row.machines.iter().enumerate().map(move |(index, &machine)| (entity, (machine, index, row.charge)))
            })
        );
        assert_visits!(
            world,
            (&Charge, All<&Machine>),
            (),
            |(charge, machines): (&Charge, &[Machine])| (charge.0, numbers(machines)),
            awake().filter_map(|(entity, row)| Some((entity, (row.charge?, row.machines.clone()))))
        );
        assert_visits!(
            world,
            (All<&Machine>, &Heat),
            Or<(With<Flag>, With<Note>)>,
            |(machines, heat): (&[Machine], &Heat)| (numbers(machines), heat.0),
            awake()
                .filter(|(_, row)| !row.machines.is_empty() && (row.has_flag || !row.notes.is_empty()))
                .filter_map(|(entity, row)| Some((entity, (row.machines.clone(), *row.heats.first()?))))
        );
    }

    pub fn compare_changes(&mut self) {
        self.world.insert_resource(Seen::default());
        self.watcher.run(&mut self.world).unwrap();
        let mut expected = Seen { removed: std::mem::take(&mut self.naive.lost_heat), ..Seen::default() };
        expected.removed.sort();
        for (&entity, row) in &mut self.naive.rows {
            expected.added.extend((row.is_heat_added && !row.heats.is_empty()).then_some(entity));
            expected.changed.extend((row.is_heat_changed && !row.heats.is_empty()).then_some(entity));
            (row.is_heat_added, row.is_heat_changed) = (false, false);
        }
        assert_eq!(self.world.remove_resource::<Seen>().unwrap(), expected);
    }
}
