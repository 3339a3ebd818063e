//! The plan of the factory that `factory` runs: many lines that make motors, on one grid.
//!
//! Lines differ in their speeds, so they do not move in step. Two inserters contend for one machine's room and two
//! for one chest's items, and the grid runs short for a quarter of every second.

use super::{Sampling, Workload};
use crate::{Case, Setup, mix};

/// A real tick loop, with nothing passed over.
pub const FACTORY: Workload = Workload::new(
    "factory",
    "Ticks of power, assemblers and inserters, visiting each on every tick; for each entity and tick",
    102_400,
    Sampling::OnePass,
);

/// What the simulation gains by sleeping. That is an algorithm and not the store, so it is not in the mean.
pub const FACTORY_SLEEPING: Workload = Workload {
    name: "factory-sleeping",
    about: "The same, where cogline passes over whatever waits and the peers do not; for each entity and tick",
    in_mean: false,
    ..FACTORY
};

/// The items' names; an item is a place in this list.
pub const ITEMS: [&str; 5] = ["iron", "copper", "gear", "wire", "motor"];
/// How many of any item one chest slot holds.
pub const STACK: u16 = 50;
/// The recipes; a recipe is a place in this list.
pub const RECIPES: [Recipe; 3] = [
    Recipe { ticks: 30, inputs: &[(0, 2)], output: (2, 1) },
    Recipe { ticks: 60, inputs: &[(1, 1)], output: (3, 2) },
    Recipe { ticks: 180, inputs: &[(2, 1), (3, 3)], output: (4, 1) },
];
/// In watts: what an assembler draws while it works, and what its entity always draws.
pub const ASSEMBLER_POWER: Draw = Draw { working: 150_000, drain: 5_000 };
/// The same for an inserter.
pub const INSERTER_POWER: Draw = Draw { working: 13_000, drain: 400 };
/// In watts for each line: the generator that is always on, and is too small alone.
pub const BASE_SUPPLY: u64 = 500_000;
/// The generator that is switched off in an outage.
pub const PEAK_SUPPLY: u64 = 1_000_000;

const PASS_TICKS: u64 = 60;
/// Long enough for the first motors to arrive.
const WARM_UP_TICKS: u64 = 600;

/// The first ticks of each outage, and the first after it.
pub fn outages() -> impl Iterator<Item = (u64, u64)> {
    (1..=1_000).map(|pass| (pass * PASS_TICKS - 15, pass * PASS_TICKS))
}

/// What a craft takes and gives, as items with their counts.
pub struct Recipe {
    /// Its time at speed 1.
    pub ticks: u64,
    /// The ingredients.
    pub inputs: &'static [(usize, u16)],
    /// The product.
    pub output: (usize, u16),
}

/// A consumer's power.
pub struct Draw {
    /// While it works.
    pub working: u64,
    /// Always.
    pub drain: u64,
}

/// One entity of a line, with the keys that a scenario file would give it.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Building {
    Source {
        item: usize,
    },
    Sink,
    Chest {
        slots: u32,
    },
    /// `count` assemblers on one entity. Their speed is in quarters.
    Assemblers {
        recipe: usize,
        count: usize,
        quarters: u64,
    },
    /// `from` and `to` are places in the line.
    Inserter {
        from: usize,
        to: usize,
        cycle: u64,
        hand: u16,
    },
}

/// The factory: `copies` times a block of different lines.
pub struct Plan {
    /// The lines of one block.
    pub lines: Vec<[Building; 16]>,
    /// How often the block repeats.
    pub copies: u64,
}

impl Plan {
    /// A factory of about `entities` entities, and at least one line.
    pub fn of(entities: u32) -> Self {
        let lines = u64::from(entities / 16).max(1);
        let copies = lines.div_ceil(64);
        Self { lines: (0..lines / copies).map(line).collect(), copies }
    }

    /// The lines in all.
    pub fn line_count(&self) -> u64 {
        self.lines.len() as u64 * self.copies
    }
}

fn line(variant: u64) -> [Building; 16] {
    let roll = |die: u64, sides: u64| mix(variant << 8 | die) % sides;
    let assemblers = |recipe, count| Building::Assemblers { recipe, count, quarters: 2 + roll(recipe as u64, 4) };
    let inserter = |die, from, to, hand| Building::Inserter { from, to, cycle: 26 + roll(die, 47), hand };
    let [iron, copper, gears, wires, chest, motors, sink] = [0, 1, 2, 3, 4, 5, 6];
    [
        Building::Source { item: 0 },
        Building::Source { item: 1 },
        assemblers(0, 1),
        assemblers(1, 2),
        Building::Chest { slots: 4 },
        assemblers(2, 3),
        Building::Sink,
        inserter(7, iron, gears, 1),
        inserter(8, iron, gears, 2),
        inserter(9, copper, wires, 2),
        inserter(10, gears, chest, 2),
        inserter(11, chest, motors, 1),
        inserter(12, chest, sink, 1),
        inserter(13, wires, motors, 2),
        inserter(14, wires, motors, 1),
        inserter(15, motors, sink, 1),
    ]
}

/// A library's running factory.
pub trait Factory: 'static {
    /// Runs so many ticks.
    fn step(&mut self, ticks: u64);

    /// How many of an item have been produced, and how many consumed.
    fn item_totals(&self, item: usize) -> [u64; 2];

    /// The energy that consumers have been given, in watt-ticks.
    fn energy_delivered(&self) -> u64;
}

/// Builds the plan for `setup` with `build`, and warms it up.
pub fn case<F: Factory>(setup: Setup, build: impl FnOnce(&Plan) -> F) -> Case {
    let plan = Plan::of(setup.size);
    let mut factory = build(&plan);
    factory.step(WARM_UP_TICKS);
    let checksum = |factory: &mut F| {
        let totals = (0..ITEMS.len()).flat_map(|item| factory.item_totals(item));
        totals.fold(factory.energy_delivered(), |hash, total| mix(hash) ^ total)
    };
    Case::new(factory, plan.line_count() * 16 * PASS_TICKS, |factory| factory.step(PASS_TICKS), checksum)
}
