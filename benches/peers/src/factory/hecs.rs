//! The factory on hecs: each pass hands batches of a query to rayon.

use cogline_bench_harness::workloads::factory::{Factory, Plan};
use hecs::{Entity, Query, World};
use rayon::prelude::*;

use super::inserter::{Bid, DROPS, GRABS, Inserter};
use super::machine::Machines;
use super::plant::{Plant, Spawn, Totals};
use super::power::Capacitor;

const BATCH: u32 = 4096;

pub(super) struct HecsFactory {
    world: World,
    plant: Plant,
    /// One for each batch, kept for their buffers.
    outboxes: Vec<Outbox>,
    bids: Vec<Bid<Entity>>,
}

/// Aligned so that neighbours do not share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct Outbox((Totals, Vec<Bid<Entity>>));

impl HecsFactory {
    pub fn new(plan: &Plan) -> Self {
        let mut world = World::new();
        let plant = Plant::new(plan, |spawn| match spawn {
            Spawn::Container(ring) => _ = world.spawn((ring,)),
            Spawn::Machines(bundle) => _ = world.spawn(bundle),
            Spawn::Inserter(bundle) => _ = world.spawn(bundle),
        });
        Self { world, plant, outboxes: Vec::new(), bids: Vec::new() }
    }

    fn pass<Q: Query>(&mut self, visit: impl Fn(Q::Item<'_>, &Plant, &mut (Totals, Vec<Bid<Entity>>)) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let Self { world, plant, outboxes, bids } = self;
        let batches: Vec<_> = world.query_mut::<Q>().into_iter_batched(BATCH).collect();
        outboxes.resize_with(outboxes.len().max(batches.len()), Outbox::default);
        batches.into_par_iter().zip(&mut *outboxes).for_each(|(batch, outbox)| {
            batch.for_each(|item| visit(item, plant, &mut outbox.0));
        });
        for Outbox((totals, own_bids)) in outboxes {
            plant.totals.absorb(totals);
            bids.append(own_bids);
        }
    }

    fn move_items<const GRAB: bool>(&mut self) {
        self.pass::<(Entity, &mut Inserter, &mut Capacitor)>(|(entity, inserter, capacitor), plant, outbox| {
            inserter.act_or_bid::<GRAB, _>(entity, capacitor, plant, outbox);
        });
        let mut totals = Bid::take_turns::<GRAB>(&mut self.bids, &self.plant);
        self.plant.totals.absorb(&mut totals);
        let mut inserters = self.world.view_mut::<(&mut Inserter, &mut Capacitor)>();
        for bid in self.bids.drain(..) {
            let (inserter, capacitor) = inserters.get_mut(bid.entity).unwrap();
            bid.settle::<GRAB>(inserter, capacitor, &mut self.plant);
        }
    }

    fn tick(&mut self) {
        self.pass::<(&mut Machines, &mut Capacitor)>(|(machines, capacitor), plant, (totals, _)| {
            machines.ask_for_power(capacitor, plant, totals);
        });
        if let Some(fraction) = self.plant.ration() {
            self.pass::<&mut Capacitor>(|capacitor, _, (totals, _)| capacitor.receive(fraction, totals));
        }
        self.pass::<(&mut Machines, &mut Capacitor)>(|(machines, capacitor), plant, (totals, _)| {
            machines.work(capacitor, plant, totals);
        });
        self.move_items::<DROPS>();
        self.move_items::<GRABS>();
        self.plant.end_tick();
    }
}

impl Factory for HecsFactory {
    fn step(&mut self, ticks: u64) {
        // Inside the pool, a pass starts without waking this thread and putting it to sleep again.
        rayon::scope(|_| (0..ticks).for_each(|_| self.tick()));
    }

    fn item_totals(&self, item: usize) -> [u64; 2] {
        self.plant.item_totals(item)
    }

    fn energy_delivered(&self) -> u64 {
        self.plant.totals.delivered
    }
}
