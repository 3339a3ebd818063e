//! Hooks, relationships and commands.

use std::sync::{Arc, Mutex};

use cogline_ecs::{ChildOf, Commands, Component, Entity, Error, Links, Query, Schedule, World};

use crate::{Charge, Flag, Machine, small_worlds};

#[derive(Component, Debug, PartialEq)]
#[component(multi)]
struct Owes {
    #[component(target)]
    to: Entity,
    coins: u32,
}

#[test]
fn hooks_run_by_type_name_and_instance_and_see_the_whole_bundle() {
    for mut world in small_worlds() {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let [a, b, c, d] = [(); 4].map(|()| calls.clone());
        world.on_add::<Machine>(move |_, _, machine, _| a.lock().unwrap().push(format!("+m{}", machine.0)));
        world.on_remove::<Machine>(move |_, _, machine, _| b.lock().unwrap().push(format!("-m{}", machine.0)));
        world.on_remove::<Charge>(move |_, _, charge, _| c.lock().unwrap().push(format!("-c{}", charge.0)));
        world.on_add::<Charge>(move |world, entity, charge, _| {
            assert!(world.has::<Flag>(entity));
            d.lock().unwrap().push(format!("+c{}", charge.0));
        });
        let entity = world.spawn((Machine(1), Charge(1), Machine(2), Flag));
        world.insert(entity, Charge(2)).unwrap();
        world.remove_instance::<Machine>(entity, 0).unwrap();
        world.despawn(entity).unwrap();
        assert_eq!(calls.lock().unwrap().join(" "), "+c1 +m1 +m2 -c1 +c2 -m1 -c2 -m2");
    }
}

#[test]
fn a_hook_that_despawns_the_entity_being_spawned_does_so_before_spawn_returns() {
    let mut world = World::new();
    world.on_add::<Flag>(|_, entity, _, commands| commands.despawn(entity));
    let entity = world.spawn((Flag, Charge(1)));
    assert!(!world.contains(entity));
    assert_eq!(world.spawn_batch((0..20).map(|_| Flag)).len(), 20);
    assert!(world.is_empty() && world.take_skipped().is_empty());
}

#[test]
fn a_command_on_an_entity_that_is_gone_is_skipped_and_reported() {
    let mut world = World::new();
    let (entity, mut commands) = (world.spawn(()), Commands::new());
    commands.despawn(entity);
    commands.insert(entity, Flag);
    commands.despawn(Commands::new().spawn(Flag));
    commands.spawn(Flag);
    world.apply(&mut commands);
    assert!(matches!(world.take_skipped()[..], [Error::NoSuchEntity(gone), Error::NotSpawned] if gone == entity));
    assert_eq!(world.len(), 1);
}

#[test]
fn a_despawned_target_takes_only_the_links_that_name_it() {
    for mut world in small_worlds() {
        let [bank, friend] = [(); 2].map(|()| world.spawn(Charge(0)));
        let debtor = world.spawn([(bank, 1), (friend, 2), (bank, 3)].map(|(to, coins)| Owes { to, coins }));
        let count_debtors = |mut creditors: Query<(Entity, &mut Charge)>, debts: Links<Owes>| {
            creditors.par_for_each(|(creditor, count)| count.0 = debts.holders_of(creditor).len() as u32);
        };
        Schedule::new().add(count_debtors).run(&mut world).unwrap();
        assert_eq!(world.get(bank), Some(&Charge(1)));
        world.despawn(bank).unwrap();
        assert_eq!(world.instances::<Owes>(debtor), [Owes { to: friend, coins: 2 }]);
    }
}

#[test]
fn a_parent_takes_a_chain_of_descendants_of_any_length_with_it() {
    let mut world = World::new();
    let (root, bystander) = (world.spawn(()), world.spawn(()));
    let leaf = (0..30_000).fold(root, |parent, _| world.spawn(ChildOf(parent)));
    world.insert(root, ChildOf(leaf)).unwrap();
    assert_eq!(world.children(root), [Entity::from_id(3)]);
    world.despawn(root).unwrap();
    assert!(world.entities().eq([bystander]));
}

#[test]
fn a_sweep_names_the_outside_objects_that_nothing_holds() {
    for mut world in small_worlds() {
        let [_, dormant, gone] = [[5, 1], [3, 3], [4, 5]].map(|ids| world.spawn(ids.map(Machine)));
        world.set_dormant(dormant, true).unwrap();
        world.despawn(gone).unwrap();
        assert_eq!(world.sweep(0..7, |machine: &Machine| machine.0), [0, 2, 4, 6]);
    }
}
