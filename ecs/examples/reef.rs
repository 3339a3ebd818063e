//! A reef: fish graze, each feeds its several parasites, and both breed and starve.
//!
//! It runs twice, in the two layouts, and ends in the same state.

use cogline_ecs::{
    All, Commands, Component, Entity, Event, EventReader, EventWriter, Layout, Query, Res, ResMut, Resource, Schedule,
    World,
};

#[derive(Component)]
struct Fish {
    energy: i32,
}

#[derive(Component)]
#[component(multi)]
struct Parasite {
    eaten: i32,
}

#[derive(Resource)]
struct Reef {
    algae: i32,
    starved: u32,
}

#[derive(Event)]
struct Starved;

fn graze(mut fish: Query<&mut Fish>, reef: Res<Reef>) {
    let share = reef.algae / fish.count().max(1) as i32;
    fish.par_for_each(|fish| fish.energy += share - 2);
}

/// The parasites of one fish feed in the order in which they came, while it has anything left.
fn feed_parasites(mut parasites: Query<(&mut Parasite, &mut Fish)>) {
    parasites.par_for_each(|(parasite, host)| {
        let bite = host.energy.clamp(0, 1);
        host.energy -= bite;
        parasite.eaten += bite;
    });
}

fn breed_parasites(mut parasites: Query<(Entity, &mut Parasite)>, commands: &mut Commands) {
    parasites.par_for_each_with(commands, |(host, parasite), commands| {
        if parasite.eaten == 12 {
            parasite.eaten = 0;
            commands.insert(host, Parasite { eaten: 0 });
        }
    });
}

fn live_or_die(mut fish: Query<(Entity, &mut Fish)>, commands: &mut Commands, mut starved: EventWriter<Starved>) {
    fish.par_for_each_with((commands, &mut starved), |(entity, fish), (commands, starved)| {
        if fish.energy <= 0 {
            commands.despawn(entity);
            starved.send(Starved);
        } else if fish.energy > 60 {
            fish.energy -= 30;
            let parasites = (0..entity.id() % 3).map(|_| Parasite { eaten: 0 });
            commands.spawn((Fish { energy: 30 }, parasites.collect::<Vec<_>>()));
        }
    });
}

fn count_the_dead(starved: EventReader<Starved>, mut reef: ResMut<Reef>) {
    reef.starved += starved.len() as u32;
}

fn main() -> cogline_ecs::Result<()> {
    let mut schedule = Schedule::new();
    schedule.add(graze).add(feed_parasites).add(breed_parasites).stage("fate").add(live_or_die).add(count_the_dead);
    println!("{}", schedule.plan()?);

    for layout in [Layout::Archetype, Layout::Sorted] {
        let mut world = World::with_layout(layout);
        world.insert_resource(Reef { algae: 50_000, starved: 0 });
        world.spawn_batch((0..2_000).map(|number| Fish { energy: 10 + number % 40 }));
        for _day in 0..100 {
            schedule.run(&mut world)?;
        }
        let most = world.view::<All<&Parasite>>().iter().map(<[_]>::len).max().unwrap_or(0);
        let starved = world.resource::<Reef>().map_or(0, |reef| reef.starved);
        let hash = world.state_hash()?;
        println!(
            "{layout:?}: {} fish, {starved} starved, up to {most} parasites on one; hash {hash:016x}",
            world.len()
        );
    }
    Ok(())
}
