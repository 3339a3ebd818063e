//! Saving, loading, migrating and comparing.

mod comparing;
mod resuming;

use std::collections::{HashMap, HashSet};

use cogline_ecs::snapshot::{Loader, Saver};
use cogline_ecs::{
    Changed, ChildOf, Component, ComponentType, Entity, Event, EventReader, EventWriter, IntoSystem, Local, Options,
    Query, Reflect, Removed, ResMut, Resource, Scalar, Schedule, World,
};
use serde::{Deserialize, Serialize};

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[repr(i16)]
enum Phase {
    Idle = -3,
    Busy = 700,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(tracked)]
struct Position([f32; 2]);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(multi)]
struct Machine {
    is_on: bool,
    progress: u64,
    phase: Phase,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Label {
    text: String,
    friend: Option<Entity>,
}

#[derive(Component)]
struct Tag;

#[derive(Component)]
#[component(transient)]
struct Cache(fn());

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Books {
    lines: Vec<String>,
    stock: HashMap<u32, HashSet<String>>,
}

#[derive(Event, Clone, Copy, Debug, PartialEq)]
struct Ping(u32);

fn loader() -> Loader {
    let components = Loader::new().component::<Position>().component::<Machine>().component::<Label>();
    components.component::<Tag>().component::<Cache>().resource::<Books>().event::<Ping>()
}

fn save(world: &World) -> Vec<u8> {
    Saver::new().compress(false).to_bytes(world).unwrap()
}

fn machine(progress: u64) -> Machine {
    Machine { is_on: progress.is_multiple_of(2), progress, phase: if progress < 2 { Phase::Idle } else { Phase::Busy } }
}

fn scripted() -> ComponentType {
    ComponentType::define("scripted").field("flag", Scalar::U8).array("pair", Scalar::U16, 2).multi().build().unwrap()
}

/// Its reader runs before its writer, so events and removals are always left unread.
fn schedule() -> Schedule {
    fn audit(
        mut runs: Local<u32>,
        pings: EventReader<Ping>,
        removed: Removed<Position>,
        mut moved: Query<Entity, Changed<Position>>,
        mut books: ResMut<Books>,
    ) {
        *runs += 1;
        let mut moved: Vec<_> = moved.iter_mut().collect();
        moved.sort();
        books.lines.push(format!("{} {:?} {:?} {moved:?}", *runs, &pings[..], &removed[..]));
    }
    fn ping(mut count: Local<u32>, mut pings: EventWriter<Ping>) {
        *count += 10;
        pings.send(Ping(*count));
    }
    let mut schedule = Schedule::new();
    schedule.add(audit.named("audit")).add(ping.named("ping").after("audit"));
    schedule
}

/// A small world with one of everything that a snapshot holds. `version-1.snapshot` is of this world.
fn sample(options: Options) -> World {
    let mut world = World::with_options(options);
    world.insert_resource(Books { lines: Vec::new(), stock: [(7, ["iron".to_owned()].into())].into() });
    let mill = world.spawn((Position([1.5, -2.0]), [machine(1), machine(2)]));
    let doomed = world.spawn((Position([0.0, 0.0]),));
    let sign =
        world.spawn((Label { text: "mill \"A\"".to_owned(), friend: Some(doomed) }, ChildOf(mill), Cache(|| {})));
    let rock = world.spawn((Position([4.0, 4.0]), Tag));
    world.insert_bytes(sign, &scripted(), &[9, 0, 1, 1, 2, 2]).unwrap();
    world.set_dormant(rock, true).unwrap();
    schedule().run(&mut world).unwrap();
    world.despawn(doomed).unwrap();
    world.get_mut::<Position>(mill).unwrap().0[0] = 2.5;
    world
}
