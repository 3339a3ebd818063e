//! Sleep and skipped ticks change nothing: whatever a host does, the result is that of the every-tick form.

use cogline_sim::scenario::Scenario;
use cogline_sim::units::Tick;
use cogline_sim::{Entity, Options, Simulation, Status};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::properties::seeds;
use crate::random::{RandomFactory, TICKS};
use crate::support::{Factory, SINK, arm, event, scenario, source};

/// Long enough for several turns of the timing wheel.
const CALM_TICKS: u64 = 1500;

const FLUIDS: &str = "
boil = { time = '0.2s', in = { water = 20 }, out = { steam = 90 } }
wash = { time = '1s', in = { steam = 30 }, out = { ore = 1 } }
[items.water]
fluid = true
[items.steam]
fluid = true
";

fn pick<T: Copy>(random: &mut SmallRng, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

/// The keys of an inserter's table, and then those of its entity.
fn slow_arm(random: &mut SmallRng, ends: &str) -> String {
    let (cycle, hand) = (pick(random, &[1, 20, 47, 90, 600]), pick(random, &[1, 1, 3, 7]));
    let more = pick(random, &["", "", ", power = '700W'", ", full_hand = true", ", waits = true"]);
    format!("inserter = {{ {ends}, cycle = '{cycle}t', hand = {hand}{more} }}, electric.drain = '30W'")
}

/// A slow factory, in which nothing happens on most ticks, on a grid that charges, discharges and runs short.
fn calm_factory(random: &mut SmallRng) -> String {
    let mut machine = || format!("speed = {}, power = '2kW'", pick(random, &["0.1", "0.7", "1", "3"]));
    let (kiln, press, drill) = (machine(), machine(), machine());
    let mut entities = vec![
        format!("name = 'plant', generator.power = '{}W'", random.random_range(2_000..12_000)),
        format!("name = 'spare', generator.power = '{}W'", random.random_range(1..3_000)),
        source("ore"),
        format!("{SINK}, at = [30, 0]"),
        format!("name = 'kiln', at = [3, 2], electric.drain = '90W', furnace = {{ category = 'smelting', {kiln} }}"),
        format!("name = 'press', electric = {{}}, assembler = {{ recipe = 'gear', {press} }}"),
        "name = 'rack', at = [5, 2], chest.slots = 1".to_owned(),
    ];
    for (from, to) in [("ore", "kiln"), ("kiln", "rack"), ("rack", "press"), ("rack", "out"), ("press", "out")] {
        for _ in 0..pick(random, &[0, 1, 1, 1, 2]) {
            entities.push(slow_arm(random, &format!("from = '{from}', to = '{to}'")));
        }
    }
    for _ in 0..random.random_range(0..4) {
        let (capacity, power) = (random.random_range(1..9_000), random.random_range(1..4_000));
        entities.push(format!("accumulator = {{ capacity = '{capacity}J', power = '{power}W' }}"));
    }
    let drill = format!("electric = {{}}, assembler = {{ recipe = 'mine', {drill} }}");
    let extras = [
        "at = [9, 9], chest.slots = 1, vehicle = { speed = 9, route = [{ stop = 'rack', load = 'plate' }, \
         { stop = 'out', unload = true }] }",
        "at = [0, 20], hopper.hop = '70t', brain = { type = 'walker', path = 'ESWN' }",
        &format!("at = [2, 2], {drill}, chute.facing = 'east'"),
        &format!("at = [3, 3], {drill}, chute.facing = 'north'"),
    ];
    entities.extend(extras.into_iter().filter(|_| random.random_bool(0.4)).map(str::to_owned));
    if random.random_bool(0.4) {
        // A drill fills a belt. One inserter feeds the kiln from it, and another puts the rack's plates on it.
        entities.extend((0..8).map(|x| format!("at = [{x}, 0], belt = {{ facing = 'east', speed = 7.5 }}")));
        entities.push(format!("at = [0, -1], {drill}, chute.facing = 'south'"));
        for (x, facing) in [(3, "south"), (5, "north")] {
            entities.push(format!("at = [{x}, 1], {}", slow_arm(random, &format!("facing = '{facing}'"))));
        }
    }
    if random.random_bool(0.3) {
        // One machine boils what trickles in, and waits for another to use the steam.
        let rate = pick(random, &[7, 60, 900]);
        let ports = "port = [{ flow = 'in', sides = 'west' }, { flow = 'out', sides = 'east' }]";
        entities.extend([
            format!("at = [0, 6], pipe = {{ feed = 'water', rate = {rate} }}"),
            format!("at = [1, 6], electric = {{}}, assembler = {{ recipe = 'boil', power = '1kW' }}, {ports}"),
            "at = [2, 6], pipe = {}".to_owned(),
            "name = 'bath', at = [3, 6], assembler.recipe = 'wash', port = { flow = 'in', sides = 'west' }".to_owned(),
            slow_arm(random, "from = 'bath', to = 'kiln'"),
        ]);
    }
    let mut more = FLUIDS.to_owned();
    for _ in 0..random.random_range(0..8) {
        let (action, name) = (pick(random, &["disable", "enable"]), pick(random, &["plant", "plant", "spare", "kiln"]));
        more += &event(random.random_range(0..CALM_TICKS), action, name);
    }
    scenario(&entities.iter().map(String::as_str).collect::<Vec<_>>(), &more)
}

/// Small chests that are nearly always full, so that a grab hangs on the room that it sees. Most inserters work on
/// the chests beside them, and some reach far, so that rivals lie in one shard and in several.
fn web_of_chests(random: &mut SmallRng) -> String {
    const CHESTS: usize = 12;
    let mut entities = vec![source("gear"), SINK.to_owned()];
    for chest in 0..CHESTS {
        entities.push(format!("name = 'c{chest}', chest = {{ slots = 1, contents.gear = 10 }}"));
        for is_taking in [false, true] {
            let far = format!("c{}", random.random_range(0..CHESTS));
            let (own, other) = (format!("c{chest}"), pick(random, &[&*far, &far, "c0", "gear", "out"]).to_owned());
            let is_taking = other == "out" || is_taking && other != "gear";
            let (from, to) = if is_taking { (own, other) } else { (other, own) };
            let keys = format!("cycle = '{}t', hand = {}", random.random_range(1..5), random.random_range(1..4));
            entities.push(arm(&from, &to, &keys));
        }
    }
    scenario(&entities.iter().map(String::as_str).collect::<Vec<_>>(), "")
}

/// Does something that a host can do, and says what came of it. Equal dice do the same to equal simulations.
fn meddle(
    simulation: &mut Simulation,
    checkpoint: &mut Simulation,
    options: &Options,
    random: &mut SmallRng,
) -> String {
    let entities: Vec<_> = simulation.world().entities().collect();
    let Some(&entity) = entities.choose(random) else { return String::new() };
    let (item, _) = simulation.content().items().choose(random).unwrap();
    let (recipe, _) = simulation.content().recipes().choose(random).unwrap();
    let outcome = match random.random_range(0..15) {
        0..3 => simulation.put(entity, item, 3),
        3..6 => simulation.take(entity, item, 3),
        6..9 => simulation.set_enabled(entity, random.random_bool(0.7)).map(|()| 0),
        9 => simulation.set_recipe(entity, 0, recipe).map(|()| 0),
        10 => simulation.remove(entity).map(|()| 0),
        11 => {
            let at = format!("at = [{}, {}]", random.random_range(0..8), random.random_range(-1..4));
            let keys = [
                "chest.slots = 1",
                "inserter = { facing = 'south', cycle = '30t' }",
                "accumulator = { capacity = '900J', power = '1kW' }",
                "generator = { power = '500W' }",
            ];
            simulation.build(format!("{at}\n{}", pick(random, &keys)).as_str()).map(|_| 0)
        }
        12 if random.random_bool(0.8) => simulation.fork().map(|fork| *checkpoint = fork).map(|()| 0),
        12 => simulation.roll_back(checkpoint).map(|()| 0),
        13 => simulation.turn(entity, 2).map(|()| 0),
        _ => {
            *simulation = Simulation::from_snapshot(&simulation.to_snapshot().unwrap(), options.clone()).unwrap();
            simulation.track_status(true);
            Ok(0)
        }
    };
    format!("{outcome:?}")
}

type Times = (Entity, Status, Tick, Vec<(Status, Tick)>);

fn timesheets(simulation: &Simulation) -> Vec<Times> {
    let mut rows = Vec::new();
    simulation.for_each_status(|row| rows.push((row.entity, row.status, row.since, row.times.to_vec())));
    rows
}

/// Runs a scenario with and without sleep, in steps of these lengths, with a host that meddles between some of them.
/// Gives the simulation at its end.
fn assert_sleep_changes_nothing(seed: u64, text: &str, ticks: u64, steps: &[u64]) -> Simulation {
    let threads = if seed % 4 == 3 { Options::new().always_split(true).threads(2) } else { Options::new() };
    let mut runs = [threads, Options::new().sleep(false)].map(|options| {
        let mut simulation = Factory::load(Scenario::from_text(text), options.clone()).0;
        let checkpoint = simulation.fork().unwrap();
        simulation.track_status(true);
        (simulation, checkpoint, options, SmallRng::seed_from_u64(seed))
    });
    let (mut done, mut random) = (0, SmallRng::seed_from_u64(seed));
    while done < ticks {
        let (step, meddles) = (pick(&mut random, steps), random.random_bool(0.3));
        let [asleep, awake] = runs.each_mut().map(|(simulation, checkpoint, options, dice)| {
            let outcome = meddles.then(|| meddle(simulation, checkpoint, options, dice));
            simulation.step(step).unwrap();
            (outcome, simulation.hash().unwrap(), timesheets(simulation))
        });
        done += step;
        assert_eq!(asleep, awake, "seed {seed}, after {done} ticks");
    }
    let [(asleep, ..), _] = runs;
    asleep.verify().unwrap();
    asleep
}

#[test]
fn a_crowded_factory_is_the_same_on_every_tick_whatever_a_host_does() {
    for seed in seeds(6) {
        assert_sleep_changes_nothing(seed, &RandomFactory::new(seed).text(), TICKS, &[1]);
    }
}

#[test]
fn a_calm_factory_is_the_same_after_steps_of_any_length() {
    let (mut ran_short, mut discharged) = (0, 0);
    for seed in seeds(24) {
        let text = calm_factory(&mut SmallRng::seed_from_u64(seed));
        let factory = Factory(assert_sleep_changes_nothing(seed, &text, CALM_TICKS, &[1, 1, 2, 7, 30, 100, 300]));
        let grid = factory.grid("main");
        ran_short += u32::from(grid.delivered < grid.demanded);
        discharged += u32::from(grid.discharged.0 > 0);
    }
    assert!(ran_short > 1 && discharged > 1, "the grids do too little to show anything");
}

#[test]
fn inserters_take_the_same_turns_whether_their_rivals_lie_in_their_shard_or_not() {
    for seed in seeds(24) {
        let text = web_of_chests(&mut SmallRng::seed_from_u64(seed));
        let forms = [Options::new().always_split(true).threads(2), Options::new(), Options::new().sleep(false)];
        let [split, whole, awake] = forms.map(|options| {
            Factory::load(Scenario::from_text(&text), options).trace([1, 2, 3, 10, 60], |f| f.0.hash().unwrap())
        });
        assert_eq!([split, whole], [awake, awake], "seed {seed}");
    }
}

#[test]
fn a_grab_sees_no_room_that_another_has_made_on_its_tick_even_if_its_turn_comes_later() {
    // Ids from 4 to 7 share a shard. Its inserters alone reach the box, but one has a rival in the next shard.
    let entities = [
        SINK,
        "name = 'yard', chest = { slots = 1, contents.gear = 10 }",
        "name = 'box', chest = { slots = 1, contents.gear = 9 }",
        &arm("box", "out", "cycle = '20t'"),
        &arm("yard", "box", "cycle = '20t', hand = 2"),
        "name = 'nothing'",
        "name = 'more-nothing'",
        &arm("yard", "out", "cycle = '20t'"),
    ];
    let mut factory = Factory::load(Scenario::from_text(scenario(&entities, "")), Options::new().always_split(true));
    // The box has room for one until the tick is over, so each of the yard's inserters takes one.
    factory.after(1);
    assert_eq!((factory.holds("box", "gear"), factory.holds("yard", "gear")), (8, 8));
}

#[test]
fn a_swing_that_ends_on_a_failed_tick_is_not_forgotten() {
    use cogline_ecs::IntoSystem;

    let options = Options::new().systems(|schedule| {
        let fail = |world: &mut cogline_ecs::World| match world.resource::<cogline_sim::Clock>().unwrap().now {
            Tick(10) => Err("the host has failed"),
            _ => Ok(()),
        };
        schedule.add(fail.before("drop_items"));
    });
    let text = scenario(&[&source("gear"), "name = 'box', chest.slots = 1", &arm("gear", "box", "cycle = '20t'")], "");
    let mut factory = Factory::load(Scenario::from_text(text), options);
    factory.0.step(11).unwrap_err();
    // The drop that was due on the failed tick comes on the next.
    assert_eq!(factory.trace([11, 12], |f| f.holds("box", "gear")), [0, 1]);
}

#[test]
fn a_consumer_that_a_host_makes_dormant_in_a_shortage_gets_no_more() {
    let consumer = "electric.drain = '1MW'";
    let busy = arm("gear", "out", "cycle = '2t'");
    let mut factory = Factory::new(&[consumer, consumer, "generator.power = '1MW'", &source("gear"), SINK, &busy]);
    factory.after(10).0.world_mut().set_dormant(Entity::from_id(1), true).unwrap();
    // Each had half of the megawatt, and the one that is left keeps its half.
    assert_eq!(factory.after(110).grid("main").delivered.0, 10 * 1_000_000 + 100 * 500_000);
}

#[test]
fn a_factory_that_outgrows_its_small_shards_goes_on_as_one_that_never_sleeps() {
    let line = [&*source("gear"), SINK, &arm("gear", "out", "cycle = '20t'")];
    let text = scenario(&line, "[[blocks]]\nname = 'field'\ncount = 2500\nentities = [{}]\n");
    let [asleep, awake] = [Options::new().threads(2), Options::new().sleep(false)].map(|options| {
        let mut factory = Factory::load(Scenario::from_text(&text), options);
        factory.after(15).0.world_mut().spawn_batch((0..80_000).map(|_| ()));
        factory.build(&arm("gear", "out", "cycle = '6t'")).unwrap();
        factory.trace([16, 31, 300], |f| f.0.hash().unwrap())
    });
    assert_eq!(asleep, awake);
}

#[test]
fn a_blocked_factory_wakes_when_a_host_makes_room() {
    let mut factory =
        Factory::new(&[&source("gear"), "name = 'box', chest.slots = 1", &arm("gear", "box", "cycle = '20t'")]);
    assert_eq!(factory.after(10_000_000).holds("box", "gear"), 10);
    let (chest, gear) = (factory.0.entity("box").unwrap(), factory.0.content().item_named("gear").unwrap());
    factory.0.take(chest, gear, 4).unwrap();
    // It grabs at once, and drops half a cycle later.
    assert_eq!(
        factory.trace([10, 11, 71, 999].map(|ticks| 10_000_000 + ticks), |f| f.holds("box", "gear")),
        [6, 7, 10, 10]
    );
}

#[test]
fn a_system_of_the_host_sees_every_tick() {
    use std::sync::{Arc, Mutex};

    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let options = Options::new().systems(move |schedule| {
        let log = Arc::clone(&log);
        schedule.add(move |world: &mut cogline_ecs::World| log.lock().unwrap().push(world.state_hash().unwrap()));
    });
    let text = calm_factory(&mut SmallRng::seed_from_u64(1));
    for options in [options.clone(), options.sleep(false)] {
        Factory::load(Scenario::from_text(&text), options).after(300);
    }
    let seen = seen.lock().unwrap();
    assert_eq!(seen[..300], seen[300..]);
}
