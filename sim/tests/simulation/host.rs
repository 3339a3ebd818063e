//! What a host does between ticks.

use std::sync::Arc;

use cogline_ecs::{Component, Query, Res};
use cogline_sim::scenario::Scenario;
use cogline_sim::{Clock, Error, Field, Options, Simulation};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::{Factory, SINK, arm, scenario, source};

const LINES: &str = "[[blocks]]\nname = 'line'\ncount = 3\nstep = [0, 2]
entities = [{ name = 'box', at = [9, 0], chest = { slots = 2, contents.gear = 3 } }, { at = [10, 0] }]\n";

impl Factory {
    fn put(&mut self, name: &str, item: &str, count: u32) -> Result<u32, Error> {
        self.0.put(self.0.entity(name)?, self.0.item(item)?, count)
    }

    fn take(&mut self, name: &str, item: &str, count: u32) -> Result<u32, Error> {
        self.0.take(self.0.entity(name)?, self.0.item(item)?, count)
    }

    fn set_recipe(&mut self, name: &str, instance: usize, recipe: &str) -> Result<(), Error> {
        self.0.set_recipe(self.0.entity(name)?, instance, self.0.recipe(recipe)?)
    }
}

#[test]
fn items_go_in_as_far_as_they_fit_and_come_out_as_far_as_they_are_there() {
    let mut factory = Factory::with(&[SINK, &source("ore"), "name = 'gears', assembler.recipe = 'gear'"], LINES);
    assert_eq!(factory.put("line[1].box", "gear", 100).unwrap(), 17);
    assert_eq!(factory.take("line[1].box", "gear", 12).unwrap(), 12);
    assert_eq!(factory.take("line[2].box", "gear", 12).unwrap(), 3);
    let gear = factory.item("gear");
    assert_eq!((gear.initial, gear.produced, gear.consumed, gear.stock), (9, 17, 15, 11));

    assert_eq!(factory.put("out", "sand", 200_000).unwrap(), 200_000);
    assert_eq!(factory.take("ore", "ore", 200_000).unwrap(), 200_000);
    assert_eq!((factory.received("out", "sand"), factory.item("ore").consumed), (200_000, 200_000));

    // The machine has gone to sleep by now, and its input takes the plates of four crafts.
    assert_eq!(factory.after(10).put("gears", "plate", 100).unwrap(), 8);
    assert_eq!(factory.take("gears", "plate", 1).unwrap(), 0);
    assert_eq!(factory.after(130).holds("gears", "gear"), 4);
}

#[test]
fn a_new_recipe_consumes_what_was_there_and_the_inserters_go_on() {
    let mut factory = Factory::new(&[
        SINK,
        "generator.power = '1MW'",
        "name = 'm', electric = {}, assembler = { recipe = 'gear', power = '1kW' }",
        &arm("m", "out", "cycle = '2t'"),
    ]);
    factory.put("m", "plate", 7).unwrap();
    let before = factory.after(10).0.hash().unwrap();
    factory.set_recipe("m", 0, "gear").unwrap();
    assert_eq!(factory.0.hash().unwrap(), before);

    factory.set_recipe("m", 0, "window").unwrap();
    assert_eq!((factory.item("plate").consumed, factory.item("plate").stock), (7, 0));
    assert_eq!(factory.after(100).grid("main").delivered.0, 10 * 1000);
    factory.set_recipe("m", 0, "mine").unwrap();
    assert_eq!((factory.after(290).received("out", "ore"), factory.item("gear").produced), (3, 0));
}

#[test]
fn a_built_entity_may_use_prototypes_new_filters_new_grids_and_its_own_name() {
    let mut factory = Factory::with(&[], "[prototypes.plant]\ngenerator = { power = '1kW', grid = 'island' }");
    factory.after(5).build("prototype = 'plant'").unwrap();
    let table = serde_json::json!({
        "name": "mine", "electric": { "grid": "island" }, "sink": {}, "assembler": { "recipe": "mine", "power": "1kW" },
        "inserter": { "from": "mine", "to": "mine", "cycle": "2t", "allow": ["raw"] },
    });
    let first = factory.0.build(table.clone()).unwrap();
    assert_eq!(factory.after(130).received("mine", "ore"), 2);

    factory.0.remove(first).unwrap();
    let second = factory.0.build(table).unwrap();
    assert_eq!((factory.0.entity("mine").unwrap(), factory.received("mine", "ore")), (second, 0));
}

#[test]
fn a_built_creature_walks_and_a_built_vehicle_must_suit_its_dock() {
    let station = "name = 'station', at = [9, 9], store = { sand = 1, glass = 1, twig = 8 }, assembler.recipe = 'charge', \
        dock = { takes = 'sand', gives = 'glass', cell = 'twig' }";
    let recipe = "charge = { time = '1s', in = { sand = 1, twig = 2 }, out = { glass = 1 } }";
    let mut factory = Factory::with(&[station], recipe);
    factory
        .after(5)
        .build("name = 'w'\nat = [0, 0]\nhopper.hop = '10t'\nbrain = { type = 'walker', path = 'E' }")
        .unwrap();
    assert_eq!(factory.after(35).entity("w").at, Some([3, 0]));

    let cart =
        |cells| format!("at = [5, 5]\nvehicle = {{ speed = 1, route = ['station'], cells = {cells}, range = 9 }}");
    assert!(factory.build(&cart(3)).unwrap_err().to_string().contains("uses 2 cells"));
    factory.build(&cart(2)).unwrap();
    // A drive of 340 ticks, and a second to charge.
    assert_eq!(factory.after(460).entity("station").departures, Some(1));
}

#[test]
fn a_refused_call_changes_nothing_and_says_why() {
    let truck = "name = 'truck', at = [5, 5], chest.slots = 1, vehicle = { speed = 1, route = ['line[0].box'] }";
    let mut factory = Factory::with(&[SINK, truck, "name = 'gone'", "name = 'm', assembler.recipe = 'gear'"], LINES);
    factory.0.remove(factory.0.entity("gone").unwrap()).unwrap();
    let state = |sim: &Simulation| (sim.summary().unwrap(), sim.content().clone(), sim.names().clone());
    let before = state(&factory.0);
    let refusals = [
        (factory.build("name = 'out'").err(), "`out` is the name of an entity already"),
        (factory.build("name = 'line[1].box'").err(), "already"),
        (factory.build("name = 'gone'\nat = [9, 2]\nelectric.grid = 'new'").err(), "taken"),
        (factory.build("name = 'new'\nchest = { slots = 1, filter = 'raw', slot = 2 }").err(), "unknown key"),
        (factory.build(&arm("gone", "out", "cycle = '1s'")).err(), "`gone` has been removed"),
        (factory.build(&arm("truck", "out", "cycle = '1s'")).err(), "`truck` is a vehicle"),
        (factory.build("at = [0, 0]\nvehicle = { speed = 1, route = ['out'] }").err(), "`out` cannot be a stop"),
        (factory.put("line[1].bx", "gear", 1).err(), "did you mean `line[1].box`?"),
        (factory.put("out", "gaer", 1).err(), "did you mean `gear`?"),
        (factory.take("line[2].#1", "gear", 1).err(), "`line[2].#1` has no slots"),
        (factory.take("#99", "gear", 1).err(), "unknown entity"),
        (factory.set_recipe("out", 0, "gear").err(), "`out` has no assembler"),
        (factory.set_recipe("m", 1, "gear").err(), "it has 1"),
    ];
    for (error, expected) in refusals {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(state(&factory.0), before);
}

#[test]
fn one_entity_and_one_field_of_all_can_be_read() {
    let mut factory = Factory::with(&["name = 'm', at = [1, 2], assembler.recipe = 'gear'", SINK], LINES);
    factory.put("line[1].box", "gear", 4).unwrap();
    factory.put("out", "gear", 5).unwrap();
    let sim = &factory.0;
    let details = serde_json::to_value(sim.details(sim.entity("m").unwrap()).unwrap()).unwrap();
    assert_eq!((&details["at"], &details["statuses"][0]["missing"]), (&serde_json::json!([1, 2]), &"plate".into()));

    let read = |name| sim.field(sim.field_named(name).unwrap());
    let gears = read("contents:gear");
    assert_eq!((gears.ids, gears.values), (vec![1, 2, 3, 5, 7], vec![0, 0, 3, 7, 3]));
    assert_eq!(read("y").values, [2, 0, 0, 2, 2, 4, 4]);
    assert_eq!(read("received:gear").values, [5]);
    assert_eq!(cogline_sim::Status::NAMES[sim.field(Field::Status).values[0] as usize], "no_ingredient");
}

#[test]
fn the_hosts_systems_run_in_each_tick_on_the_hosts_pool() {
    #[derive(Component, Clone, Copy)]
    struct Wear(u64);

    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let options = Options::new().pool(Arc::clone(&pool)).always_split(true).systems(move |schedule| {
        let pool = Arc::clone(&pool);
        schedule.add(move |mut worn: Query<&mut Wear>, clock: Res<Clock>| {
            assert!(pool.current_thread_index().is_some());
            worn.for_each(|wear| wear.0 += clock.now.0);
        });
    });
    let mut factory = Factory::load(Scenario::from_text(scenario(&[SINK], "")), options);
    let out = factory.0.entity("out").unwrap();
    factory.0.world_mut().insert(out, Wear(0)).unwrap();
    factory.after(3).0.track_status(true);
    assert_eq!(factory.after(5).0.world().get::<Wear>(out).unwrap().0, 1 + 2 + 3 + 4);
}

#[test]
fn random_actions_keep_the_books_and_wake_whatever_sleeps() {
    let machine = |name: &str, more: &str| {
        let assembler = "{ recipe = 'gear', power = '1kW', speed = 9 }";
        format!("name = '{name}', electric = {{}}, assembler = [{assembler}, {assembler}], {more}")
    };
    let entities = [
        "generator.power = '3kW'",
        SINK,
        &source("plate"),
        &machine("a", "at = [0, 0], burner = {}"),
        &machine("b", "chest.slots = 1, furnace.category = 'smelting'"),
        &machine("c", "store = { plate = 9, gear = 4 }"),
        "at = [3, 0], chest.slots = 1, vehicle = { speed = 30, route = [{ stop = 'a', load = 'gear' }] }",
        &arm("plate", "a", "cycle = '3t'"),
        &arm("a", "b", "cycle = '5t'"),
        &arm("b", "c", "cycle = '2t'"),
        &arm("c", "out", "cycle = '4t'"),
    ];
    let play = |seed, sleep| {
        let mut factory = Factory::load(Scenario::from_text(scenario(&entities, "")), Options::new().sleep(sleep));
        let mut random = SmallRng::seed_from_u64(seed);
        for step in 1..150 {
            let name = ["a", "b", "c"].choose(&mut random).unwrap();
            let item = ["plate", "gear", "ore", "glass", "twig"].choose(&mut random).unwrap();
            let recipe = ["mine", "gear", "window", "plate"].choose(&mut random).unwrap();
            match random.random_range(0..5) {
                0 => factory.set_recipe(name, random.random_range(0..2), recipe).unwrap(),
                1 => factory.0.set_enabled(factory.0.entity(name).unwrap(), random.random_bool(0.8)).unwrap(),
                2 => _ = factory.take(name, item, 20).unwrap(),
                _ => _ = factory.put(name, item, 20).unwrap(),
            }
            factory.after(step * 4);
        }
        factory.0.summary().unwrap()
    };
    (0..4).for_each(|seed| assert_eq!(play(seed, true), play(seed, false), "seed {seed}"));
}

#[test]
fn a_bundle_means_the_same_without_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let (main, content) = (folder.path().join("main.toml"), folder.path().join("content.toml"));
    std::fs::write(&content, "items.'a \"b\" \\ é'.stack = 5\nrecipes.r = { time = '4.15s', out.'a \"b\" \\ é' = 1 }")
        .unwrap();
    std::fs::write(&main, "include = ['content.toml']\nentities = [{ assembler = { recipe = 'r', speed = 8.3 } }]")
        .unwrap();
    let run = |scenario| Factory::load(scenario, Options::new()).after(90).0.summary().unwrap();
    let (expected, text) = (run(Scenario::from_file(&main)), Scenario::from_file(&main).bundle().unwrap());
    drop(folder);
    assert_eq!(expected.items["a \"b\" \\ é"].produced, 3);
    assert_eq!(run(Scenario::from_text(text)), expected);
}
