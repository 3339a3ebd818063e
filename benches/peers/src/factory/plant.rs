//! The state of the factory that is not in components, and how a plan becomes entities.

use std::collections::VecDeque;

use cogline_bench_harness::workloads::factory::{
    ASSEMBLER_POWER, BASE_SUPPLY, Building, INSERTER_POWER, ITEMS, PEAK_SUPPLY, Plan, STACK, outages,
};

use super::inserter::{End, Inserter};
use super::machine::{Kind, Machines};
use super::power::Capacitor;
use super::slots::{Role, Slots};

/// The plant's sums, or what one thread has to add to them.
#[derive(Default)]
pub(super) struct Totals {
    pub produced: [u64; ITEMS.len()],
    pub consumed: [u64; ITEMS.len()],
    /// Wraps, since a thread's share may be negative.
    pub demand: u64,
    pub delivered: u64,
    /// The slots from which items have been grabbed in this tick.
    pub promises: Vec<u32>,
}

impl Totals {
    /// Moves `other` into this one, and leaves it its buffer.
    pub fn absorb(&mut self, other: &mut Self) {
        for item in 0..ITEMS.len() {
            self.produced[item] += std::mem::take(&mut other.produced[item]);
            self.consumed[item] += std::mem::take(&mut other.consumed[item]);
        }
        self.demand = self.demand.wrapping_add(std::mem::take(&mut other.demand));
        self.delivered += std::mem::take(&mut other.delivered);
        self.promises.append(&mut other.promises);
    }

    pub fn plus(mut self, mut other: Self) -> Self {
        self.absorb(&mut other);
        self
    }
}

/// The first slot of an entity's ring.
#[cfg_attr(feature = "bevy_ecs", derive(bevy_ecs::component::Component))]
pub(super) struct Ring(#[expect(dead_code, reason = "only reports read it")] u32);

pub(super) enum Spawn {
    Container(Ring),
    Machines((Ring, Machines, Capacitor)),
    Inserter((Inserter, Capacitor)),
}

#[derive(Default)]
#[cfg_attr(feature = "bevy_ecs", derive(bevy_ecs::resource::Resource))]
pub(super) struct Plant {
    pub now: u64,
    pub slots: Slots,
    pub machine_kinds: Vec<Kind>,
    pub totals: Totals,
    lines: u64,
    inserters: u32,
    outages: VecDeque<(u64, u64)>,
    was_short: bool,
}

impl Plant {
    pub fn new(plan: &Plan, mut spawn: impl FnMut(Spawn)) -> Self {
        let mut plant = Self { lines: plan.line_count(), outages: outages().collect(), ..Self::default() };
        for line in (0..plan.copies).flat_map(|_| &plan.lines) {
            let mut rings = Vec::new();
            for building in line {
                spawn(plant.build(*building, line, &mut rings));
            }
        }
        plant
    }

    /// `rings` holds the rings of the line so far; inserters come last in a line, and have none.
    fn build(&mut self, building: Building, line: &[Building], rings: &mut Vec<u32>) -> Spawn {
        let mut add_ring = |slots: Vec<_>| {
            rings.push(self.slots.add_ring(slots));
            rings[rings.len() - 1]
        };
        match building {
            Building::Source { item } => Spawn::Container(Ring(add_ring(vec![(Role::Source, item, 0)]))),
            Building::Sink => Spawn::Container(Ring(add_ring(vec![(Role::Sink, 0, 0)]))),
            Building::Chest { slots } => {
                Spawn::Container(Ring(add_ring(vec![(Role::Chest, 0, STACK); slots as usize])))
            }
            Building::Assemblers { recipe, count, quarters } => {
                let kind = Kind::new(recipe, quarters);
                let slots = kind.slots();
                let ring = add_ring(slots.repeat(count));
                let id = self.machine_kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
                    self.machine_kinds.push(kind);
                    self.machine_kinds.len() - 1
                });
                let machines = Machines::new(id as u16, (ring..).step_by(slots.len()).take(count));
                Spawn::Machines((Ring(ring), machines, Capacitor::new(ASSEMBLER_POWER.drain, &mut self.totals)))
            }
            Building::Inserter { from, to, cycle, hand } => {
                let links = || {
                    line.iter().filter_map(|other| match *other {
                        Building::Inserter { from, to, .. } => Some((from, to)),
                        _ => None,
                    })
                };
                let runs_out = !matches!(line[from], Building::Source { .. });
                let end = |place: usize, contested| End { ring: rings[place], slot: rings[place], contested };
                let source = end(from, runs_out && links().filter(|link| link.0 == from).count() > 1);
                let target = end(to, links().filter(|link| link.1 == to).count() > 1);
                self.inserters += 1;
                let inserter = Inserter::new(self.inserters, source, target, cycle as u16, hand);
                Spawn::Inserter((inserter, Capacitor::new(INSERTER_POWER.drain, &mut self.totals)))
            }
        }
    }

    /// The fraction of its demand that each capacitor must now receive. While all demand is met, none is visited.
    pub fn ration(&mut self) -> Option<u64> {
        if self.outages.front().is_some_and(|&(_, end)| end <= self.now) {
            self.outages.pop_front();
        }
        let is_out = self.outages.front().is_some_and(|&(start, _)| start <= self.now);
        let (supply, demand) = (self.lines * (BASE_SUPPLY + if is_out { 0 } else { PEAK_SUPPLY }), self.totals.demand);
        match (std::mem::replace(&mut self.was_short, supply < demand), supply < demand) {
            (_, true) => Some(((u128::from(supply) << 32) / u128::from(demand)) as u64),
            (true, false) => Some(1 << 32),
            (false, false) => {
                self.totals.delivered += demand;
                None
            }
        }
    }

    pub fn end_tick(&mut self) {
        self.slots.keep_promises(&mut self.totals.promises);
        self.now += 1;
    }

    pub fn item_totals(&self, item: usize) -> [u64; 2] {
        [self.totals.produced[item], self.totals.consumed[item]]
    }
}
