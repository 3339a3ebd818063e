use cogline_ecs::{Changed, Component, Entity, IntoSystem, Query, Res, ResMut, Resource, Schedule};

use crate::small_worlds;

#[derive(Component, PartialEq)]
#[component(tracked)]
struct Level(u32);

#[derive(Resource, Default)]
struct Seen(Vec<Vec<u64>>);

#[derive(Resource)]
struct Looking(bool);

fn look(changed: Query<Entity, Changed<Level>>, mut seen: ResMut<Seen>) {
    seen.0.push(changed.in_id_order().iter().map(Entity::id).collect());
}

#[test]
fn a_system_that_was_passed_over_sees_each_change_once_and_only_real_ones() {
    fn cap(mut levels: Query<&mut Level>) {
        levels.par_for_each(|mut level| level.set_if_different(Level(level.0.min(100))));
    }

    for mut world in small_worlds() {
        world.spawn_batch((0..300).map(|_| Level(0)));
        world.insert_resource(Seen::default());
        let mut schedule = Schedule::new();
        schedule.add(look.run_if(|looking: Res<Looking>| looking.0)).add(cap);
        for (is_looking, written) in [(true, None), (false, Some(7)), (false, Some(200)), (true, None), (true, None)] {
            world.insert_resource(Looking(is_looking));
            written.inspect(|&id| world.get_mut::<Level>(Entity::from_id(id)).unwrap().0 = 500);
            schedule.run(&mut world).unwrap();
        }
        assert_eq!(world.resource::<Seen>().unwrap().0, [(1..=300).collect(), vec![7, 200], vec![]]);
    }
}

#[test]
fn a_host_asks_for_changes_since_a_stamp() {
    for mut world in small_worlds() {
        let [_, written] = [0, 0].map(|level| world.spawn(Level(level)));
        let stamp = world.stamp();
        world.query::<&mut Level>().get_mut(written).unwrap().0 = 1;
        assert!(world.view_filtered::<Entity, Changed<Level>>().since(stamp).iter().eq([written]));
    }
}
