//! A loaded world goes on as the saved one would have.

use std::collections::HashMap;

use cogline_ecs::snapshot::{Loader, Saver};
use cogline_ecs::{Component, ComponentType, Entity, Error, Layout, Options, World};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use super::sample::*;

const LAYOUTS: [Layout; 2] = [Layout::Archetype, Layout::Sorted];

fn reload(world: &World) -> World {
    loader().load(&Saver::new().to_bytes(world).unwrap()).unwrap()
}

fn visiting_order(world: &mut World) -> Vec<Entity> {
    world.query::<Entity>().iter_mut().collect()
}

fn churn(world: &mut World, random: &mut SmallRng, steps: usize) {
    for _ in 0..steps {
        let entity = Entity::from_id(random.random_range(1..=world.next_entity().id()));
        let number = random.random_range(0..9);
        let label = Label { text: "x".repeat(number as usize), friend: Some(entity) };
        match random.random_range(0..14) {
            0 => _ = world.spawn((Position([number as f32, 0.0]), Tag)),
            1 => _ = world.spawn((Position([0.0, 1.0]), Tag, Cache(|| {}))),
            2 => _ = world.spawn((label, [machine(number), machine(1)])),
            3 => _ = world.spawn_batch((0..number).map(|index| (Position([index as f32, 2.0]),))),
            4..=7 => _ = world.despawn(entity),
            8 => _ = world.insert(entity, (machine(number),)),
            9 => _ = world.insert(entity, (label,)),
            10 => _ = world.remove::<Position>(entity),
            11 => _ = world.set_dormant(entity, number < 5),
            12 => _ = world.insert_bytes(entity, &scripted(), &[number as u8, 0, 1, 2, 3, 4]),
            _ => _ = world.get_mut::<Position>(entity).map(|mut position| position.0[1] += 1.0),
        }
    }
}

#[test]
fn a_random_world_goes_on_alike_after_a_load_into_either_layout() {
    for (seed, (from, to)) in (0..12).zip(LAYOUTS.into_iter().flat_map(|from| LAYOUTS.map(|to| (from, to))).cycle()) {
        let mut random = SmallRng::seed_from_u64(seed);
        let rows = [16, 100, 16_384][seed as usize % 3];
        let (mut world, mut systems) =
            (World::with_options(Options::new().layout(from).segment_rows(rows)), schedule());
        world.insert_resource(Books::default());
        for _ in 0..3 {
            systems.run(&mut world).unwrap();
            churn(&mut world, &mut random, 300);
        }
        let bytes = save(&world);
        let options = Options::new().layout(to).segment_rows([40, 16_384][seed as usize / 4 % 2]);
        let (mut loaded, mut new_systems) = (loader().options(options).load(&bytes).unwrap(), schedule());
        assert_eq!(loaded.state_hash().unwrap(), world.state_hash().unwrap());
        assert!(world.entities().all(|entity| loaded.is_dormant(entity) == world.is_dormant(entity)));
        assert!(from != to || save(&loaded) == bytes);

        for _ in 0..2 {
            churn(&mut loaded, &mut random.clone(), 100);
            churn(&mut world, &mut random, 100);
            systems.run(&mut world).unwrap();
            new_systems.run(&mut loaded).unwrap();
            assert_eq!(loaded.resource::<Books>(), world.resource::<Books>());
            assert_eq!(loaded.state_hash().unwrap(), world.state_hash().unwrap());
            assert!(from != to || visiting_order(&mut loaded) == visiting_order(&mut world));
        }
    }
}

#[test]
fn locals_unread_events_removals_and_changes_survive_even_two_loads() {
    let mut world = reload(&reload(&sample(Options::new())));
    schedule().run(&mut world).unwrap();
    assert_eq!(world.resource::<Books>().unwrap().lines[1], "2 [Ping(10)] [#2] [#1]");
    assert_eq!(world.events::<Ping>().last(), Some(&Ping(20)));
}

#[test]
fn a_reference_to_a_dead_entity_stays_dead_and_ids_go_on() {
    let mut world = sample(Options::new());
    let last = world.spawn((Tag,));
    world.despawn(last).unwrap();
    let mut world = reload(&world);
    assert_eq!(world.spawn((Tag,)).id(), 6);
    let friend = world.get::<Label>(Entity::from_id(3)).unwrap().friend.unwrap();
    assert!(friend.id() == 2 && !world.contains(friend) && !world.contains(last));
}

#[test]
fn relationships_work_after_a_load() {
    let mut world = reload(&sample(Options::new()));
    world.despawn(Entity::from_id(1)).unwrap();
    assert!(world.entities().eq([Entity::from_id(4)]));
}

#[test]
fn a_type_defined_at_run_time_loads_unannounced_as_the_same_type() {
    let world = reload(&sample(Options::new()));
    assert_eq!(world.bytes(Entity::from_id(3), &scripted()), Some(&[9, 0, 1, 1, 2, 2][..]));
}

#[test]
fn transient_components_are_left_out_and_need_not_be_known() {
    let mut world = World::new();
    let ids = [world.spawn((Tag, Cache(|| {}))), world.spawn((Tag,)), world.spawn((Tag, Cache(|| {})))];
    let mut loaded = Loader::new().component::<Tag>().load(&save(&world)).unwrap();
    assert_eq!(visiting_order(&mut loaded), ids);
    assert!(reload(&world).get::<Cache>(ids[0]).is_none());
}

#[test]
fn the_order_of_registration_does_not_change_the_bytes() {
    let build = |types: &[ComponentType]| {
        let mut world = World::new();
        types.iter().for_each(|component| world.register_type(component).unwrap());
        world.spawn((Tag, machine(1)));
        world.spawn((Position([1.0, 2.0]),));
        save(&world)
    };
    let types =
        [ComponentType::of::<Position>(), scripted(), ComponentType::of::<Tag>(), ComponentType::of::<Machine>()];
    assert_eq!(build(&types), build(&[]));
}

#[test]
fn hash_tables_hash_and_save_alike_whatever_their_seeds() {
    let build = |last: u32| {
        let mut world = World::new();
        let stock = (0..30).map(|key| (key, (0..9).chain([last]).map(|item| item.to_string()).collect())).collect();
        world.insert_resource(Books { lines: vec!["b".to_owned(), "a".to_owned()], stock });
        world
    };
    assert_eq!(build(9).state_hash().unwrap(), build(9).state_hash().unwrap());
    assert_ne!(build(9).state_hash().unwrap(), build(10).state_hash().unwrap());
    assert_eq!(save(&build(9)), save(&build(9)));
    assert_eq!(reload(&build(9)).resource::<Books>(), build(9).resource::<Books>());
}

#[test]
fn every_kind_of_serde_value_comes_back() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Unit;
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(multi)]
    enum Odd {
        Bare,
        One(Box<Odd>),
        Wide(i128, u128, u64, i64, char, (), Unit, Result<f32, f64>, [Entity; 2]),
        Flat {
            first: Option<u8>,
            #[serde(flatten)]
            rest: HashMap<String, i8>,
        },
    }
    let ids = [Entity::NONE, Entity::from_id(u64::MAX)];
    let values = [
        Odd::One(Box::new(Odd::Bare)),
        Odd::Wide(i128::MIN, u128::MAX, u64::MAX, i64::MIN, 'é', (), Unit, Err(0.1), ids),
        Odd::Flat { first: None, rest: [("a".to_owned(), -1), ("b".to_owned(), 2)].into() },
    ];
    let mut world = World::new();
    let entity = world.spawn((values.clone(),));
    let loader = Loader::new().component::<Odd>();
    for loader in [loader.clone(), loader.migrate("Odd", 1, |_| Ok(()))] {
        assert_eq!(loader.load(&save(&world)).unwrap().instances::<Odd>(entity), values);
    }
}

#[test]
fn what_could_not_be_loaded_again_is_refused_by_name() {
    #[derive(Component)]
    struct Handle(Box<u8>);
    #[derive(Component, Serialize, Deserialize)]
    struct Maybe(Option<Option<u8>>);
    #[derive(Component, Serialize, Deserialize)]
    struct Chain(Vec<Chain>);
    #[derive(Component)]
    #[component(name = "Tag")]
    struct Impostor;

    fn outcome(bundle: impl cogline_ecs::Bundle) -> Result<Vec<u8>, Error> {
        let mut world = World::new();
        world.spawn(bundle);
        Saver::new().to_bytes(&world)
    }
    let chain = |depth| (1..depth).fold(Chain(Vec::new()), |inner, _| Chain(vec![inner]));
    let outcomes = [
        outcome((Handle(Box::new(1)),)),
        outcome((Maybe(Some(None)),)),
        outcome((chain(129),)),
        outcome((Tag, Impostor)),
    ];
    for (outcome, culprit) in outcomes.into_iter().zip(["Handle", "Maybe", "Chain", "Tag"]) {
        assert!(matches!(outcome, Err(Error::NotEncodable { name, .. }) if name == culprit), "{culprit}");
    }
    Loader::new().component::<Chain>().load(&outcome((chain(128),)).unwrap()).unwrap();
}

#[test]
fn a_type_first_used_after_a_checkpoint_can_be_used_again_after_the_rollback() {
    let mut world = World::new();
    world.spawn((Tag,));
    for checkpoint in [world.fork().unwrap(), reload(&world)] {
        let abandoned = world.spawn((machine(1),));
        world.restore(&checkpoint).unwrap();
        assert_eq!(world.query::<&Machine>().iter_mut().count(), 0);
        assert_eq!(world.spawn((machine(2),)), abandoned);
        assert_eq!(world.instances::<Machine>(abandoned), [machine(2)]);
        world.restore(&checkpoint).unwrap();
    }
}
