//! The factory on bevy_ecs: a chain of systems with parallel queries, and change detection bypassed.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_utils::Parallel;
use cogline_bench_harness::workloads::factory::{Factory, Plan};

use super::inserter::{Bid, DROPS, GRABS, Inserter};
use super::machine::Machines;
use super::plant::{Plant, Spawn, Totals};
use super::power::Capacitor;

pub(super) struct BevyFactory {
    world: World,
    tick: Schedule,
}

impl BevyFactory {
    pub fn new(plan: &Plan) -> Self {
        let mut world = World::new();
        let plant = Plant::new(plan, |spawn| match spawn {
            Spawn::Container(ring) => _ = world.spawn(ring),
            Spawn::Machines(bundle) => _ = world.spawn(bundle),
            Spawn::Inserter(bundle) => _ = world.spawn(bundle),
        });
        world.insert_resource(plant);
        // Each system needs the one before it, so the parallel executor could only add to the cost.
        let mut tick = Schedule::default();
        tick.set_executor(SingleThreadedExecutor::new()).add_systems(
            (
                for_machines(Machines::ask_for_power),
                serve_demand,
                for_machines(Machines::work),
                move_items::<DROPS>,
                move_items::<GRABS>,
                |mut plant: ResMut<Plant>| plant.end_tick(),
            )
                .chain(),
        );
        Self { world, tick }
    }
}

type Sums<'s> = Local<'s, Parallel<Totals>>;
type Outboxes<'s> = Local<'s, Parallel<(Totals, Vec<Bid<Entity>>)>>;

fn for_machines(
    rule: impl Fn(&mut Machines, &mut Capacitor, &Plant, &mut Totals) + Sync,
) -> impl Fn(Query<(&mut Machines, &mut Capacitor)>, ResMut<Plant>, Sums) {
    move |mut machines, mut plant, mut sums| {
        let shared = &*plant;
        machines.par_iter_mut().for_each_init(
            || sums.borrow_local_mut(),
            |totals, (mut machines, mut capacitor)| {
                rule(machines.bypass_change_detection(), capacitor.bypass_change_detection(), shared, totals);
            },
        );
        sums.iter_mut().for_each(|totals| plant.totals.absorb(totals));
    }
}

fn serve_demand(mut capacitors: Query<&mut Capacitor>, mut plant: ResMut<Plant>, mut sums: Sums) {
    if let Some(fraction) = plant.ration() {
        capacitors.par_iter_mut().for_each_init(
            || sums.borrow_local_mut(),
            |totals, mut capacitor| capacitor.bypass_change_detection().receive(fraction, totals),
        );
        sums.iter_mut().for_each(|totals| plant.totals.absorb(totals));
    }
}

fn move_items<const GRAB: bool>(
    mut inserters: Query<(Entity, &mut Inserter, &mut Capacitor)>,
    plant: ResMut<Plant>,
    mut outboxes: Outboxes,
    mut bids: Local<Vec<Bid<Entity>>>,
) {
    let plant = plant.into_inner();
    inserters.par_iter_mut().for_each_init(
        || outboxes.borrow_local_mut(),
        |outbox, (entity, mut inserter, mut capacitor)| {
            let (inserter, capacitor) = (inserter.bypass_change_detection(), capacitor.bypass_change_detection());
            inserter.act_or_bid::<GRAB, _>(entity, capacitor, plant, outbox);
        },
    );
    for (totals, own_bids) in outboxes.iter_mut() {
        plant.totals.absorb(totals);
        bids.append(own_bids);
    }
    let mut totals = Bid::take_turns::<GRAB>(&mut bids, plant);
    plant.totals.absorb(&mut totals);
    for bid in bids.drain(..) {
        let (_, mut inserter, mut capacitor) = inserters.get_mut(bid.entity).unwrap();
        bid.settle::<GRAB>(inserter.bypass_change_detection(), capacitor.bypass_change_detection(), plant);
    }
}

impl Factory for BevyFactory {
    fn step(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.tick.run(&mut self.world));
    }

    fn item_totals(&self, item: usize) -> [u64; 2] {
        self.world.resource::<Plant>().item_totals(item)
    }

    fn energy_delivered(&self) -> u64 {
        self.world.resource::<Plant>().totals.delivered
    }
}
