//! cogline in its two layouts, through the same public calls that any user has.

use std::ops::Range;

use cogline_bench_harness::workloads::{ADD_REMOVE, ADD_REMOVE_ITERATE, DESPAWN, INSTANCES_ARRAY, RANDOM_GET};
use cogline_bench_harness::{
    Digest, InstanceStore, Pass, Roster, SavedStore, Shape, Store, component, components, for_each_component, rules,
};
use cogline_ecs::snapshot::{Loader, Saver};
use cogline_ecs::{All, Component, Entity, EntityBuilder, Layout, Query, Schedule, World};

use crate::results::{ARCHETYPE, SORTED};

/// Each layout with its name as a library.
pub(crate) const LAYOUTS: [(&str, Layout); 2] = [(ARCHETYPE, Layout::Archetype), (SORTED, Layout::Sorted)];

pub(crate) fn enter(roster: &mut Roster) {
    for (name, layout) in LAYOUTS {
        let (plain, bulk) =
            (move || Cogline::<false>(World::with_layout(layout)), move || Cogline::<true>(World::with_layout(layout)));
        roster.library(name).store(plain).saved_store(plain).instance_store(plain);
        roster
            .library(name)
            .form("batch calls")
            .only(&[DESPAWN, ADD_REMOVE, ADD_REMOVE_ITERATE, RANDOM_GET])
            .store(bulk);
        roster.library(name).form("instances as the key").only(&[INSTANCES_ARRAY]).instance_store(bulk);
    }
}

components!(#[derive(Component)]);
component!(
    #[derive(Component)]
    Boost(f32)
);
component!(
    #[derive(Component)]
    #[component(multi)]
    Part(u32)
);

/// With `BULK`, it uses the calls that take many entities or instances in one loop, where there are such.
pub(crate) struct Cogline<const BULK: bool = false>(pub World);

pub(crate) fn sum<T: Component + Digest>(world: &mut World) -> u64 {
    let mut sum = 0_u64;
    world.query::<&T>().for_each(|value| sum = sum.wrapping_add(value.digest()));
    sum
}

fn advance(mut bodies: Query<(&mut Position, &Velocity)>) {
    bodies.for_each(|(position, velocity)| rules::advance(&mut position.0, &velocity.0));
}

fn recharge(mut charges: Query<&mut Charge>) {
    charges.for_each(|charge| rules::recharge(&mut charge.0));
}

fn fall(mut velocities: Query<&mut Velocity>) {
    velocities.for_each(|velocity| rules::fall(&mut velocity.0));
}

impl<const BULK: bool> Store for Cogline<BULK> {
    type Id = Entity;

    fn spawn_batch(&mut self, indices: Range<u32>) {
        self.0.spawn_batch(indices.map(body));
    }

    fn spawn(&mut self, indices: Range<u32>, ids: &mut Vec<Entity>) {
        ids.extend(indices.map(|index| self.0.spawn(body(index))));
    }

    fn spawn_shaped(&mut self, index: u32, shape: Shape) {
        let mut builder = EntityBuilder::new();
        for_each_component!(shape, index, |component| builder.add(component));
        builder.spawn(&mut self.0).unwrap();
    }

    fn despawn(&mut self, ids: &[Entity]) {
        if BULK {
            assert_eq!(self.0.despawn_batch(ids.iter().copied()), ids.len());
        } else {
            ids.iter().for_each(|&id| self.0.despawn(id).unwrap());
        }
    }

    fn add_boosts(&mut self, ids: &[Entity]) {
        let boosts = ids.iter().enumerate().map(|(place, &id)| (id, Boost(rules::boost(place))));
        if BULK {
            assert_eq!(self.0.insert_batch(boosts), ids.len());
        } else {
            boosts.for_each(|(id, boost)| self.0.insert(id, boost).unwrap());
        }
    }

    fn remove_boosts(&mut self, ids: &[Entity]) {
        if BULK {
            assert_eq!(self.0.remove_batch::<Boost>(ids.iter().copied()), ids.len());
        } else {
            ids.iter().for_each(|&id| _ = self.0.remove::<Boost>(id).unwrap());
        }
    }

    fn read_positions(&mut self, ids: &[Entity]) -> u64 {
        let (mut positions, mut sum) = (self.0.query::<&Position>(), 0);
        if BULK {
            positions.for_each_of(ids.iter().copied(), |position| sum += rules::read(&position.0));
        } else {
            ids.iter().for_each(|&id| sum += rules::read(&positions.get(id).unwrap().0));
        }
        sum
    }

    fn advance(&mut self) -> Pass<Self> {
        Box::new(|Self(world)| advance(world.query()))
    }

    fn lift(&mut self) -> Pass<Self> {
        Box::new(|Self(world)| {
            let mut boosted = world.query::<(&mut Position, &Boost)>();
            boosted.for_each(|(position, boost)| rules::lift(&mut position.0, boost.0));
        })
    }

    fn recharge(&mut self) -> Pass<Self> {
        Box::new(|Self(world)| recharge(world.query()))
    }

    fn orbit(&mut self, _: usize) -> Pass<Self> {
        Box::new(|Self(world)| {
            let mut bodies = world.query::<(&mut Position, &mut Velocity)>();
            bodies.par_for_each(|(position, velocity)| rules::orbit(&mut position.0, &mut velocity.0));
        })
    }

    fn schedule(&mut self) -> Pass<Self> {
        let mut schedule = Schedule::new();
        schedule.add(advance).add(recharge).add(fall);
        Box::new(move |Self(world)| schedule.run(world).unwrap())
    }

    fn checksum(&mut self) -> u64 {
        let sums = [sum::<Position>, sum::<Velocity>, sum::<Charge>, sum::<Boost>];
        sums.iter().map(|sum| sum(&mut self.0)).fold(0, u64::wrapping_add)
    }
}

/// Uncompressed, as the peers' bytes are.
impl SavedStore for Cogline {
    fn save(&mut self) -> Vec<u8> {
        Saver::new().compress(false).to_bytes(&self.0).unwrap()
    }

    fn load(&self, bytes: &[u8]) -> Self {
        Self(Loader::new().component::<Position>().component::<Velocity>().load(bytes).unwrap())
    }
}

impl<const BULK: bool> InstanceStore for Cogline<BULK> {
    fn spawn_owner(&mut self, index: u32) {
        self.0.spawn((Owner(index), rules::parts(index).map(Part).collect::<Vec<_>>()));
    }

    fn credit_parts(&mut self) -> Pass<Self> {
        Box::new(|Self(world)| {
            world.query::<(&mut Part, &Owner)>().for_each(|(part, owner)| rules::credit(&mut part.0, owner.0));
        })
    }

    fn credit_owners(&mut self) -> Pass<Self> {
        Box::new(|Self(world)| {
            if BULK {
                let mut parts = world.query::<(&Part, &mut Owner)>();
                return parts.for_each(|(part, owner)| rules::credit(&mut owner.0, part.0));
            }
            world.query::<(&mut Owner, All<&Part>)>().for_each(|(owner, parts)| {
                parts.iter().for_each(|part| rules::credit(&mut owner.0, part.0));
            });
        })
    }

    fn checksum(&mut self) -> u64 {
        sum::<Owner>(&mut self.0).wrapping_add(sum::<Part>(&mut self.0))
    }
}
