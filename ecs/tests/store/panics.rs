//! User code that panics halfway: nothing is dropped twice, and the world stays usable.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cogline_ecs::{Commands, Component, EntityBuilder, Query, Schedule, World};

use crate::{Charge, Flag, small_worlds};

/// The `Arc`'s count tells how many are alive.
#[derive(Component)]
#[component(multi)]
struct Token {
    counter: Arc<()>,
    is_bomb: bool,
}

impl Drop for Token {
    fn drop(&mut self) {
        assert!(!self.is_bomb, "a drop panics");
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        assert!(!self.is_bomb, "a clone panics");
        token(&self.counter, false)
    }
}

#[derive(Component)]
struct Only(Token);

fn token(counter: &Arc<()>, is_bomb: bool) -> Token {
    Token { counter: counter.clone(), is_bomb }
}

fn alive(counter: &Arc<()>) -> usize {
    Arc::strong_count(counter) - 1
}

fn assert_panics<T>(work: impl FnOnce() -> T) {
    assert!(catch_unwind(AssertUnwindSafe(work)).is_err());
}

#[test]
fn a_panicking_drop_leaves_every_value_dropped_once() {
    for mut world in small_worlds() {
        let counter = Arc::default();
        let mut spawn = || {
            world.spawn(([false, true, false].map(|is_bomb| token(&counter, is_bomb)), Only(token(&counter, false))))
        };
        let [despawned, trimmed] = [spawn(), spawn()];
        assert_panics(|| world.despawn(despawned));
        assert_eq!((world.contains(despawned), alive(&counter)), (false, 4));
        assert_panics(|| world.retain_instances(trimmed, |token: &Token| !token.is_bomb));
        assert_eq!((world.instances::<Token>(trimmed).len(), alive(&counter)), (2, 3));

        for by_builder in [false, true] {
            world.insert(trimmed, Only(token(&counter, true))).unwrap();
            let new = Only(token(&counter, false));
            assert_panics(|| {
                if by_builder {
                    EntityBuilder::new().add(new).insert(&mut world, trimmed)
                } else {
                    world.insert(trimmed, new)
                }
            });
            assert_eq!(alive(&counter), 3);
        }
        drop(world);
        assert_eq!(alive(&counter), 0);
    }
}

#[test]
fn a_panicking_clone_leaves_the_original_whole() {
    let (mut world, counter) = (World::new(), Arc::default());
    let entity = world.spawn([token(&counter, false), token(&counter, true)]);
    assert_panics(|| world.clone_entity(entity));
    assert_panics(|| world.fork());
    assert_eq!((world.len(), alive(&counter)), (1, 2));
    world.instances_mut::<Token>(entity)[1].is_bomb = false;
}

#[test]
fn a_batch_keeps_what_its_iterator_gave_before_it_panicked() {
    let (mut world, counter) = (World::new(), Arc::default());
    assert_panics(|| {
        world.spawn_batch((0..100).map(|n| (Charge(1 / u32::from(n != 40)), Only(token(&counter, false)))))
    });
    assert_eq!((world.view::<(&Charge, &Only)>().count(), alive(&counter), world.spawn(Flag).id()), (40, 40, 41));
    drop(world);
    assert_eq!(alive(&counter), 0);
}

#[test]
fn a_batch_of_edits_keeps_those_before_its_iterator_panicked() {
    for mut world in small_worlds() {
        let ids: Vec<_> = world.spawn_batch((0..100).map(Charge)).collect();
        let first = |count| ids.iter().copied().inspect(move |id| assert!(id.id() <= count, "the list panics"));
        assert_panics(|| world.insert_batch(first(90).map(|id| (id, Flag))));
        assert_panics(|| world.remove_batch::<Flag>(first(30)));
        assert_panics(|| world.despawn_batch(first(10)));
        let holders: Vec<_> = world.memory().components.iter().map(|component| component.holders).collect();
        assert_eq!((world.len(), holders), (90, vec![90, 60]));
        assert!(world.view::<(&Charge, &Flag)>().iter().map(|(charge, _)| charge.0).eq(30..90));
    }
}

#[test]
fn a_panicking_drop_ends_a_batch_of_removals_with_every_value_dropped_once() {
    let (mut world, counter) = (World::new(), Arc::new(()));
    let ids: Vec<_> = world.spawn_batch((0..20).map(|index| Only(token(&counter, index == 7)))).collect();
    assert_panics(|| world.remove_batch::<Only>(ids));
    assert_eq!((alive(&counter), world.view::<&Only>().count()), (12, 12));
    drop(world);
    assert_eq!(alive(&counter), 0);
}

#[test]
fn a_panicking_hook_leaves_the_world_usable() {
    let mut world = World::new();
    world.on_remove::<Charge>(|_, _, charge, _| assert_ne!(charge.0, 13));
    world.on_add::<Flag>(|_, entity, _, commands| commands.despawn(entity));
    let unlucky = world.spawn(Charge(13));
    assert_panics(|| world.insert(unlucky, Flag));
    world.get_mut::<Charge>(unlucky).unwrap().0 = 1;
    world.insert(unlucky, Flag).unwrap();
    assert!(world.is_empty());
}

#[test]
fn the_commands_of_a_run_that_panicked_are_dropped_once_and_never_applied() {
    for mut world in small_worlds() {
        let counter = Arc::default();
        let (divisor, shared) = (world.spawn(Charge(0)), Arc::downgrade(&counter));
        let mut schedule = Schedule::new();
        schedule.add(move |commands: &mut Commands| _ = commands.spawn(token(&shared.upgrade().unwrap(), false)));
        schedule.add(|mut charges: Query<&mut Charge>| charges.par_for_each(|charge| charge.0 = 6 / charge.0));
        assert_panics(|| schedule.run(&mut world));
        world.insert(divisor, Charge(2)).unwrap();
        schedule.run(&mut world).unwrap();
        assert_eq!((world.len(), alive(&counter), world.get(divisor)), (2, 1, Some(&Charge(3))));
    }
}

#[test]
fn values_that_are_never_spawned_are_dropped_once() {
    let counter = Arc::default();
    let (mut commands, mut builder) = (Commands::new(), EntityBuilder::new());
    commands.spawn(token(&counter, false));
    builder.add((Flag, token(&counter, false)));
    assert_eq!(alive(&counter), 2);
    drop((commands, builder));
    assert_eq!(alive(&counter), 0);
}
