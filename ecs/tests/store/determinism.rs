use std::sync::Mutex;

use cogline_ecs::{
    ChildOf, Commands, Component, Entity, Event, EventWriter, Instance, Layout, Options, Query, Scatter, Schedule,
    World,
};

use crate::{Charge, Flag, Machine, pool};

/// Runs `work` on equal states that were laid out in every way, on several numbers of threads, and returns the one result.
fn same_everywhere<T: PartialEq + std::fmt::Debug + Send>(entities: u32, work: impl Fn(&mut World) -> T + Sync) -> T {
    let setups = [
        (Layout::Sorted, 16_384, 1),
        (Layout::Archetype, 16_384, 2),
        (Layout::Archetype, 100, 7),
        (Layout::Sorted, 64, 3),
    ];
    let mut results = Vec::from(setups.map(|(layout, rows, threads)| {
        let mut world = World::with_options(Options::new().layout(layout).segment_rows(rows).always_split(threads > 1));
        for n in 0..entities {
            match n % 3 {
                0 => world.spawn((Machine(n), Machine(n + 1), Flag)),
                1 => world.spawn((Machine(n), Charge(0))),
                _ => world.spawn(Machine(n)),
            };
        }
        pool(threads).install(|| work(&mut world))
    }));
    results.dedup();
    assert_eq!(results.len(), 1, "{results:?}");
    results.remove(0)
}

/// The machines of `same_everywhere` in order of entity and instance, each with its entity's id.
fn machines(entities: u32) -> impl Iterator<Item = (u64, u32)> {
    (0..entities).flat_map(|n| (n..=n + u32::from(n % 3 == 0)).map(move |machine| (u64::from(n) + 1, machine)))
}

#[test]
fn a_float_sum_folds_fixed_ranges_of_ids() {
    let term = |machine: u32| 1.0 / (machine as f32 + 0.5);
    let sum = same_everywhere(40_000, |world| {
        world.query::<&Machine>().par_reduce(|| 0.0, |sum, machine| sum + term(machine.0), |a, b| a + b)
    });
    let range_sum = |range| {
        machines(40_000).filter(|(id, _)| id / 16_384 == range).fold(0.0, |sum, (_, machine)| sum + term(machine))
    };
    assert_eq!(sum, range_sum(0) + range_sum(1) + range_sum(2));
}

#[test]
fn a_scatter_brings_each_key_its_values_in_order_of_sender() {
    let (by_index, by_key) = same_everywhere(600, |world| {
        let (mut indexed, mut keyed) = (Scatter::new(), Scatter::new());
        world.query::<&Machine>().par_for_each_with((&mut indexed, &mut keyed), |machine, (indexed, keyed)| {
            indexed.send((machine.0 as usize % 41, machine.0));
            keyed.send((machine.0 % 2 == 0, machine.0));
        });
        let (mut by_index, by_key) = (vec![Vec::new(); 40], Mutex::new(Vec::new()));
        indexed.deliver_to(&mut by_index, |target, values| target.extend_from_slice(values));
        keyed.deliver(|key, values| by_key.lock().unwrap().extend(values.iter().filter(|_| key).copied()));
        assert!(indexed.is_empty());
        (by_index, by_key.into_inner().unwrap())
    });
    let sent = || machines(600).map(|(_, machine)| machine);
    assert_eq!(
        by_index,
        (0..40).map(|key| sent().filter(|machine| machine % 41 == key).collect::<Vec<_>>()).collect::<Vec<_>>()
    );
    assert_eq!(by_key, sent().filter(|machine| machine % 2 == 0).collect::<Vec<_>>());
}

#[test]
fn new_ids_and_events_follow_system_entity_instance_and_call() {
    #[derive(Event, Clone, Copy, PartialEq, Debug)]
    struct Ran(u32);

    fn in_parallel(mut machines: Query<&Machine>, commands: &mut Commands, mut events: EventWriter<Ran>) {
        machines.par_for_each_with((commands, &mut events), |machine, (commands, events)| {
            let parent = commands.spawn(Charge(machine.0));
            commands.spawn_with(move |spawned| Ok(ChildOf(spawned.get(parent)?)));
            events.send(Ran(machine.0));
        });
    }

    fn in_a_plain_loop(machines: Query<(&Machine, Instance)>, commands: &mut Commands) {
        for (machine, _) in machines {
            commands.spawn(Charge(machine.0));
        }
    }

    let (charges, events, _hash) = same_everywhere(300, |world| {
        Schedule::new().add(in_parallel).add(in_a_plain_loop).run(world).unwrap();
        world.view::<(Entity, &ChildOf)>().for_each(|(child, parent)| assert_eq!(parent.0.id() + 1, child.id()));
        let new = world.view::<(Entity, &Charge)>().in_id_order().iter().filter(|(entity, _)| entity.id() > 300);
        (
            new.map(|(_, charge)| charge.0).collect::<Vec<_>>(),
            world.events::<Ran>().to_vec(),
            world.state_hash().unwrap(),
        )
    });
    assert!(charges.into_iter().eq(machines(300).chain(machines(300)).map(|(_, machine)| machine)));
    assert!(events.into_iter().eq(machines(300).map(|(_, machine)| Ran(machine))));
}

#[test]
fn the_hash_ignores_registration_padding_and_transients_and_sees_every_field() {
    #[derive(Component)]
    struct Padded {
        small: u8,
        large: u64,
    }
    #[derive(Component)]
    #[component(transient)]
    struct Cache(Vec<u8>);

    let hash = |small, large, prepare: fn(&mut World), finish: fn(&mut World, Entity)| {
        let mut world = World::new();
        prepare(&mut world);
        let entity = world.spawn((Padded { small, large }, Machine(1), Machine(2)));
        world.spawn(Machine(3));
        finish(&mut world, entity);
        world.state_hash().unwrap()
    };
    let plain = hash(1, 2, |_| {}, |_, _| {});
    assert_eq!(plain, hash(1, 2, |world| (world.register::<Flag>(), world.register::<Machine>()).1, |_, _| {}));
    assert_eq!(plain, hash(1, 2, |_| {}, |world, entity| world.insert(entity, Cache(vec![1])).unwrap()));
    let different = [
        hash(0, 2, |_| {}, |_, _| {}),
        hash(1, 3, |_| {}, |_, _| {}),
        hash(1, 2, |_| {}, |world, entity| world.set_dormant(entity, true).unwrap()),
        hash(1, 2, |_| {}, |world, entity| world.instances_mut::<Machine>(entity).reverse()),
        hash(
            1,
            2,
            |_| {},
            |world, entity| {
                world.remove_instance::<Machine>(entity, 1).unwrap();
                world.replace_instances(Entity::from_id(2), [Machine(2), Machine(3)]).unwrap();
            },
        ),
        hash(
            1,
            2,
            |_| {},
            |world, _| {
                let passing = world.spawn(());
                world.despawn(passing).unwrap();
            },
        ),
    ];
    assert!(!different.contains(&plain));
}

#[test]
fn a_type_that_cannot_be_hashed_is_named() {
    #[derive(Component)]
    struct Socket(Box<u8>);

    let mut world = World::new();
    world.spawn(Socket(Box::new(1)));
    assert!(world.state_hash().unwrap_err().to_string().starts_with("`Socket` cannot be hashed"));
    assert!(world.fork().unwrap_err().to_string().starts_with("`Socket` cannot be copied"));
}

#[test]
fn what_a_delivery_sends_on_arrives_in_order_of_key() {
    let sums = same_everywhere(600, |world| {
        let (mut scatter, mut sums) = (Scatter::new(), Vec::new());
        world.query::<&Machine>().par_for_each_with(&mut scatter, |machine, out| out.send((machine.0 % 41, machine.0)));
        scatter.deliver_with(&mut sums, |key, values, out| out.send((key, values.iter().sum::<u32>())));
        sums
    });
    let sum = |key| machines(600).map(|(_, machine)| machine).filter(|machine| machine % 41 == key).sum();
    assert_eq!(sums, (0..41).map(|key| (key, sum(key))).collect::<Vec<_>>());
}

#[test]
fn a_picked_pass_visits_exactly_the_entities_that_pass_the_test() {
    let is_picked = |id: u64| id % 7 < 2 && !(128..400).contains(&id);
    let sent = same_everywhere(600, |world| {
        world.despawn(Entity::from_id(7)).unwrap();
        let (mut query, mut sent) = (world.query::<(cogline_ecs::All<&mut Machine>, Entity)>(), Vec::new());
        query.pick(|(_, entity)| is_picked(entity.id())).par_for_each(|(machines, _)| machines[0].0 += 1000);
        let marked = query.pick(|(machines, _)| machines[0].0 >= 1000);
        marked.par_for_each_with(&mut sent, |(_, entity), out| out.send(entity.id()));
        sent
    });
    assert_eq!(sent, (1..=600).filter(|&id| id != 7 && is_picked(id)).collect::<Vec<_>>());
}
