//! What holds for every factory. `COGLINE_SEEDS=N` tries more of them.

use cogline_sim::scenario::Scenario;
use cogline_sim::{Layout, Options, Simulation};

use crate::random::{RandomFactory, TICKS};
use crate::support::Factory;

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("COGLINE_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

fn start(factory: &RandomFactory, options: Options) -> Simulation {
    Factory::load(Scenario::from_text(factory.text()), options).0
}

/// Steps them side by side, and compares their hashes on every tick.
fn assert_alike(seed: u64, simulations: &mut [Simulation]) {
    while simulations[0].tick().0 < TICKS {
        simulations.iter_mut().for_each(|simulation| simulation.step(1).unwrap());
        let hashes: Vec<_> = simulations.iter().map(|simulation| simulation.hash().unwrap()).collect();
        assert!(hashes.iter().all(|&hash| hash == hashes[0]), "seed {seed}, {:?}: {hashes:x?}", simulations[0].tick());
    }
}

#[test]
fn items_and_energy_are_conserved_and_rings_and_the_free_list_stay_intact() {
    let (mut moved, mut discharged) = (0, 0);
    for seed in seeds(24) {
        let mut simulation = start(&RandomFactory::new(seed), Options::new());
        for _ in 0..TICKS / 5 {
            simulation.step(5).unwrap();
            simulation.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        }
        let summary = simulation.summary().unwrap();
        for item in summary.items.values() {
            assert_eq!(item.initial + item.produced - item.consumed, item.stock, "seed {seed}");
            moved += item.consumed;
        }
        for (grid, _) in simulation.content().grids() {
            let figures = simulation.grid_figures(grid);
            assert!(figures.delivered <= figures.demanded && figures.generated <= figures.available, "seed {seed}");
            assert!(
                figures.stored <= figures.capacity && figures.stored + figures.discharged <= figures.charged,
                "seed {seed}"
            );
            if summary.entities == simulation.names().top_level().count() {
                assert_eq!(figures.stored + figures.discharged, figures.charged, "seed {seed}");
            }
            discharged += figures.discharged.0;
        }
    }
    assert!(moved > 1000 && discharged > 1000, "the factories do too little to show anything");
}

#[test]
fn sleeping_changes_no_hash_and_no_status() {
    for seed in seeds(12) {
        let factory = RandomFactory::new(seed);
        let mut simulations = [true, false].map(|sleep| start(&factory, Options::new().sleep(sleep)));
        simulations.iter_mut().for_each(|simulation| simulation.track_status(true));
        assert_alike(seed, &mut simulations);
        let [asleep, awake] = simulations.map(|simulation| {
            let mut rows = Vec::new();
            simulation.for_each_status(|row| {
                assert_eq!(row.times.iter().map(|(_, time)| time.0).sum::<u64>(), TICKS, "seed {seed}");
                rows.push((row.entity, row.status, row.since, row.times.to_vec()));
            });
            rows
        });
        assert_eq!(asleep, awake, "seed {seed}");
    }
}

#[test]
fn the_hash_ignores_threads_layout_and_tracking() {
    for seed in seeds(2) {
        let factory = RandomFactory::new(seed);
        let split = Options::new().always_split(true);
        let options = [Options::new(), split.clone().threads(3), split.threads(2).layout(Layout::Sorted)];
        let mut simulations = options.map(|options| start(&factory, options));
        simulations[2].track_status(true);
        assert_alike(seed, &mut simulations);
    }
}

#[test]
fn the_hash_ignores_unused_content_and_the_order_of_definitions() {
    for seed in seeds(3) {
        let mut factory = RandomFactory::new(seed);
        let plain = start(&factory, Options::new());
        factory
            .items
            .extend(["Acorn = { stack = 3, fuel = '1J', tags = ['solid'] }", "ash = { stack = 3 }"].map(String::from));
        factory.recipes.push("Air = { time = '1t', in = { a = 1 }, out = { ash = 1 } }".to_owned());
        factory
            .recipes
            .push("Ash = { time = '1t', category = 'oven', in = { Acorn = 1 }, out = { ash = 1 } }".to_owned());
        factory.shuffle_definitions(seed);
        assert_alike(seed, &mut [plain, start(&factory, Options::new())]);
    }
}

#[test]
fn a_fork_goes_on_as_its_parent_does() {
    for seed in seeds(4) {
        let mut parent = start(&RandomFactory::new(seed), Options::new());
        parent.track_status(true);
        parent.step(seed * 13 % TICKS).unwrap();
        let fork = Simulation::from_world(parent.world().fork().unwrap(), Options::new()).unwrap();
        assert_alike(seed, &mut [parent, fork]);
    }
}
