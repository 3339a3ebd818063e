use cogline_ecs::{All, Bundle, Component, Entity, EntityBuilder, Error, Instance, Layout, Options, World};

use crate::{Charge, Flag, Machine, small_worlds};

#[test]
fn several_instances_drain_one_sibling_in_their_order() {
    for mut world in small_worlds() {
        let stations: Vec<_> = (0..300).map(|_| world.spawn((Machine(3), Charge(5), Machine(4), Machine(2)))).collect();
        world.query::<(&mut Machine, &mut Charge)>().par_for_each(|(machine, charge)| {
            machine.0 = machine.0.min(charge.0);
            charge.0 -= machine.0;
        });
        for station in stations {
            assert_eq!(world.instances::<Machine>(station), [Machine(3), Machine(2), Machine(0)]);
        }
    }
}

#[test]
fn array_mode_gives_none_one_or_many_and_grouping_skips_none() {
    for mut world in small_worlds() {
        for count in 0..3 {
            world.spawn((Charge(count), vec![Machine(1); count as usize]));
        }
        world
            .query::<(&Charge, All<&mut Machine>)>()
            .for_each(|(charge, machines)| assert_eq!(machines.len(), charge.0 as usize));
        assert_eq!(world.query::<(&Charge, All<&Machine>)>().count(), 3);
        assert_eq!(world.query::<(All<&Machine>, &Charge)>().count(), 2);
    }
}

#[test]
fn tables_run_in_the_order_of_their_names_and_regroup_moves_entities_between_them() {
    let order = |world: &World| world.view::<Entity>().iter().map(Entity::id).collect::<Vec<_>>();
    let mut world = World::new();
    let [flagged, ..] = [world.spawn(Flag), world.spawn((Charge(0), Flag)), world.spawn(Charge(0)), world.spawn(Flag)];
    assert_eq!(order(&world), [3, 2, 1, 4]);
    world.insert(flagged, Charge(0)).unwrap();
    assert_eq!(order(&world), [3, 2, 1, 4]);
    world.regroup();
    assert_eq!(order(&world), [3, 1, 2, 4]);
}

#[test]
fn the_vector_loop_and_the_portable_loop_give_the_same_bits() {
    #[derive(Component)]
    struct Body([f32; 3]);

    let hashes = [false, true].map(|portable| {
        let mut world = World::with_options(Options::new().portable(portable));
        world.spawn_batch((0..1000).map(|n| (Body([n as f32 / 7.0, 0.1, -3.3]), Charge(n))));
        world
            .query::<(&mut Body, &Charge)>()
            .for_each(|(body, charge)| body.0 = body.0.map(|x| x * 1.1 + charge.0 as f32 / 3.0));
        assert_eq!(world.get::<Body>(Entity::from_id(10)).unwrap().0[0], 9.0f32 / 7.0 * 1.1 + 3.0);
        world.state_hash().unwrap()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn zero_sized_and_over_aligned_components_get_aligned_references() {
    #[derive(Component, Clone)]
    #[component(multi)]
    #[repr(align(256))]
    struct Wide(u8);
    #[derive(Component, Clone)]
    #[repr(align(512))]
    struct Nothing;

    for mut world in small_worlds() {
        for n in 0..200 {
            EntityBuilder::new().add((Flag, Wide(n), Wide(n), Nothing)).spawn(&mut world).unwrap();
        }
        world.spawn(Nothing);
        let mut visits = 0;
        world.query::<(&Nothing, All<&Wide>)>().for_each(|(nothing, wide)| {
            assert_eq!((std::ptr::from_ref(nothing).addr() % 512, wide.as_ptr().addr() % 256), (0, 0));
            visits += 1;
        });
        assert_eq!(visits, 201);
        world.clear();
        assert!(world.is_empty());
    }
}

#[derive(Component)]
struct Generic<T>(T);

#[test]
#[should_panic(expected = "`Generic<u8>` is borrowed twice")]
fn a_generic_type_that_is_borrowed_twice_is_refused_at_run_time() {
    let mut world = World::new();
    world.query::<(&mut Generic<u8>, &Generic<u16>)>();
    world.query::<(&mut Generic<u8>, Option<&Generic<u8>>)>();
}

#[test]
fn a_single_type_given_twice_is_an_error_that_changes_nothing() {
    let mut world = World::new();
    let error = EntityBuilder::new().add(Charge(1)).add(Charge(2)).spawn(&mut world).unwrap_err();
    assert!(error.to_string().contains("only one `Charge`"), "{error}");
    let entity = world.spawn(());
    assert!(matches!(world.insert(entity, (Generic(1u8), Generic(2u8))), Err(Error::DuplicateComponent { .. })));
    assert_eq!((entity.id(), world.has::<Generic<u8>>(entity)), (1, false));
}

#[test]
fn a_derived_bundle_is_the_tuple_of_its_fields() {
    #[derive(Bundle)]
    struct Station {
        charge: Charge,
        machines: Vec<Machine>,
    }

    let mut world = World::new();
    let station = world.spawn((Station { charge: Charge(1), machines: vec![Machine(2)] }, Machine(3)));
    assert_eq!((world.get(station), world.instances(station)), (Some(&Charge(1)), &[Machine(2), Machine(3)][..]));
}

#[test]
fn lookups_of_several_entities_refuse_a_repeated_one() {
    let mut world = World::new();
    let [a, b] = [1, 2].map(|charge| world.spawn(Charge(charge)));
    let mut query = world.query::<&mut Charge>();
    assert!(query.get_many_mut([a, a]).is_none() && query.single().is_none());
    let [first, second] = query.get_many_mut([a, b]).unwrap();
    std::mem::swap(first, second);
    world.despawn(b).unwrap();
    assert_eq!(world.query::<&Charge>().single(), Some(&Charge(2)));
}

#[test]
fn twenty_thousand_instances_on_one_entity_come_once_each_and_in_order() {
    let mut world = World::with_layout(Layout::Sorted);
    let [_, crowded, _] = [(); 3].map(|()| world.spawn(Machine(0)));
    (1..20_000).for_each(|n| world.insert(crowded, Machine(n)).unwrap());
    let visits = world.view::<(Entity, &Machine, Instance)>().iter().filter(|&(entity, ..)| entity == crowded);
    assert!(visits.map(|(_, machine, index)| (machine.0, index)).eq((0..20_000).zip(0..)));
    assert!(world.memory().total_bytes() < 20_000 * 40);
}
