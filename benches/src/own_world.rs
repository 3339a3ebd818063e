//! A world that the user describes, ticked in both layouts to learn which suits it.
//!
//! Every entity has a position and a velocity, and archetypes differ by which of eight further components they have.
//! A tick is one query over all entities, one join for each further component in use, one query over the instances,
//! and the changes.

use anyhow::Result;
use clap::value_parser;
use cogline_bench_harness::workloads::Sampling;
use cogline_bench_harness::{
    Case, Effort, InstanceStore, Measurement, Pass, Roster, Setup, Shape, Store, Workload, for_each_component, measure,
    mix, rules,
};
use cogline_ecs::{Component, Entity, EntityBuilder, Layout, With, World};

use crate::layouts::{
    Boost, Charge, Cogline, Extra0, Extra1, Extra2, Extra3, Extra4, Extra5, Extra6, Extra7, LAYOUTS, Owner, Part,
    Position, Velocity,
};
use crate::output::{self, Format, Table, figure, times};

/// The description.
#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// Living entities
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(1..=50_000_000))]
    entities: u32,
    /// Different sets of components among them
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u32).range(1..=256))]
    archetypes: u32,
    /// Entities of one archetype that are spawned in a row
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    run_length: u32,
    /// The most instances of a multi-instance component; each entity has from one to so many
    #[arg(long, default_value_t = 0, value_parser = value_parser!(u32).range(..=1_000))]
    instances: u32,
    /// Entities that gain or lose a component on each tick
    #[arg(long, default_value_t = 100)]
    changes: u32,
    /// Entities that are despawned and replaced on each tick
    #[arg(long, default_value_t = 100)]
    respawns: u32,
    /// Visit the entities in creation order, as drawing or a priority rule might need
    #[arg(long)]
    in_id_order: bool,
}

/// Ticks that run before the timing, so that it sees a world with holes in it.
const AGEING_TICKS: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Timed {
    Queries,
    Changes,
    Tick,
}

/// Times the world in both layouts, and says which is better.
pub fn run(&args: &Args, format: Format) -> Result<()> {
    let mut table = Table::new("", ["Your world", LAYOUTS[0].0, LAYOUTS[1].0]);
    let mut tick = Vec::new();
    for (timed, what) in [(Timed::Queries, "Queries"), (Timed::Changes, "Changes"), (Timed::Tick, "A whole tick")] {
        tick = time(args, timed)?;
        table.row([what.to_owned()].into_iter().chain(tick.iter().map(|row| format!("{} µs", figure(row.ns / 1e3)))));
    }
    let bytes = tick.iter().map(|row| row.bytes.map_or("-".into(), figure));
    table.row(["Bytes for each entity".to_owned()].into_iter().chain(bytes));
    table.print(format)?;
    output::print(&advice(tick[0].ns, tick[1].ns))
}

fn advice(archetype_ns: f64, sorted_ns: f64) -> String {
    match sorted_ns / archetype_ns {
        ratio @ 1.1.. => format!("Choose Layout::Archetype, the default: its tick is {} as fast.", times(ratio)),
        ratio @ ..0.9 => format!("Choose Layout::Sorted: its tick is {} as fast.", times(1.0 / ratio)),
        _ => "Either will do: they are within a tenth. Layout::Sorted visits in creation order for free.".into(),
    }
}

fn time(args: Args, timed: Timed) -> Result<Vec<Measurement>> {
    let workload = Workload::new("world", "", args.entities, Sampling::Repeat { operations: 10 });
    let mut roster = Roster::default();
    for (name, layout) in LAYOUTS {
        roster.library(name).case(&workload, move |_| case(args, layout, timed));
    }
    Ok(measure(
        &workload,
        &roster.contenders(&workload),
        Setup { size: args.entities, threads: 1 },
        Effort::Samples(9),
    )?)
}

fn case(args: Args, layout: Layout, timed: Timed) -> Case {
    let mut store = Cogline(World::with_layout(layout));
    let mut population = Population { args, living: Vec::new(), builder: EntityBuilder::new(), spawned: 0, draws: 0 };
    population.living = (0..args.entities).map(|_| population.spawn(&mut store.0)).collect();
    (0..AGEING_TICKS).for_each(|_| population.change(&mut store.0));
    let mut queries = queries(args, &mut store);
    let pass = move |store: &mut Cogline| {
        if timed != Timed::Changes {
            queries.iter_mut().for_each(|query| query(store));
        }
        if timed != Timed::Queries {
            population.change(&mut store.0);
        }
    };
    Case::new(store, 1, pass, |store| mix(Store::checksum(store)) ^ InstanceStore::checksum(store))
}

fn queries(args: Args, store: &mut Cogline) -> Vec<Pass<Cogline>> {
    let joins = [join::<Extra0>, join::<Extra1>, join::<Extra2>, join::<Extra3>];
    let joins = joins.into_iter().chain([join::<Extra4>, join::<Extra5>, join::<Extra6>, join::<Extra7>]);
    let extras_in_use = args.archetypes.next_power_of_two().ilog2() as usize;
    let mut queries = vec![join::<Position>(args.in_id_order), store.lift(), store.credit_parts()];
    queries.extend(joins.take(extras_in_use).map(|join| join(args.in_id_order)));
    queries
}

/// Moves the entities that have a `T`.
fn join<T: Component>(in_id_order: bool) -> Pass<Cogline> {
    Box::new(move |Cogline(world)| {
        let bodies = world.query_filtered::<(&mut Position, &Velocity), With<T>>();
        let mut bodies = if in_id_order { bodies.in_id_order() } else { bodies };
        bodies.for_each(|(position, velocity)| rules::advance(&mut position.0, &velocity.0));
    })
}

struct Population {
    args: Args,
    living: Vec<Entity>,
    builder: EntityBuilder,
    spawned: u32,
    draws: u64,
}

impl Population {
    fn draw(&mut self, sides: u32) -> u32 {
        self.draws += 1;
        (mix(self.draws) % u64::from(sides)) as u32
    }

    fn spawn(&mut self, world: &mut World) -> Entity {
        let index = self.spawned;
        self.spawned = index.wrapping_add(1);
        let extras = (mix((index / self.args.run_length).into()) % u64::from(self.args.archetypes)) as u8;
        let shape = Shape { position: true, velocity: true, charge: false, extras };
        for_each_component!(shape, index, |component| self.builder.add(component));
        if self.args.instances > 0 {
            let parts: Vec<Part> = (0..=self.draw(self.args.instances)).map(Part).collect();
            self.builder.add((Owner(index), parts));
        }
        self.builder.spawn(world).unwrap()
    }

    fn change(&mut self, world: &mut World) {
        for _ in 0..self.args.changes {
            let place = self.draw(self.args.entities) as usize;
            if world.remove::<Boost>(self.living[place]).is_err() {
                world.insert(self.living[place], Boost(1.0)).unwrap();
            }
        }
        for _ in 0..self.args.respawns {
            let place = self.draw(self.args.entities) as usize;
            world.despawn(self.living[place]).unwrap();
            self.living[place] = self.spawn(world);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_names_the_faster_layout_unless_it_is_close() {
        assert_eq!(advice(10.0, 30.0), "Choose Layout::Archetype, the default: its tick is 3.00× as fast.");
        assert_eq!(advice(20.0, 10.0), "Choose Layout::Sorted: its tick is 2.00× as fast.");
        assert!(advice(10.0, 10.5).starts_with("Either"));
    }

    #[test]
    fn both_layouts_end_a_described_world_in_the_same_state() {
        let args = Args {
            entities: 200,
            archetypes: 40,
            run_length: 2,
            instances: 3,
            changes: 5,
            respawns: 5,
            in_id_order: true,
        };
        let rows = time(args, Timed::Tick).unwrap();
        assert_eq!(rows[0].checksum, rows[1].checksum);
    }
}
