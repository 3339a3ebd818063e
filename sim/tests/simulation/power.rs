use crate::support::{Factory, SINK, arm, event, source};

fn miner(name: &str, power: &str, more: &str) -> String {
    format!("name = '{name}', assembler = {{ recipe = 'mine', power = '{power}' }}, {more}")
}

#[test]
fn demand_is_the_drain_and_the_power_of_what_can_work() {
    let machines = "assembler = [{ recipe = 'mine', power = '100W' }, { recipe = 'gear', power = '1kW' }]";
    let mut factory =
        Factory::new(&["generator.power = '1MW'", &format!("store.ore = 1, electric.drain = '10W', {machines}")]);
    // The miner makes one ore, and a second that does not fit.
    let figures = factory.after(500).grid("main");
    assert_eq!([figures.demanded.0, figures.generated.0], [500 * 10 + 120 * 100; 2]);
}

#[test]
fn in_a_shortage_every_consumer_gets_the_same_fraction() {
    let miners = [miner("a", "1kW", "electric = {}"), miner("b", "7kW", "electric = {}")];
    let mut factory = Factory::new(&["generator.power = '1kW'", &miners[0], &miners[1]]);
    assert_eq!(factory.trace([479, 480], |f| [f.holds("a", "ore"), f.holds("b", "ore")]), [[0, 0], [1, 1]]);
}

#[test]
fn shares_are_rounded_down_and_generators_give_only_what_is_delivered() {
    let load = "electric.drain = '10W'";
    let figures = Factory::new(&["generator.power = '20W'", load, load, load]).after(1).grid("main");
    assert_eq!([figures.available.0, figures.delivered.0, figures.generated.0], [20, 18, 18]);
}

#[test]
fn a_machine_slows_by_what_it_gets_after_the_drain() {
    let mut factory = Factory::new(&["generator.power = '3kW'", &miner("m", "4kW", "electric.drain = '2kW'")]);
    assert_eq!(factory.trace([239, 240], |f| f.holds("m", "ore")), [0, 1]);
}

#[test]
fn a_machine_without_power_of_its_own_works_through_a_blackout() {
    let keys = "name = 'm', electric = {}, assembler = [{ recipe = 'mine', power = '1kW' }, { recipe = 'mine' }]";
    assert_eq!(Factory::new(&[keys]).after(600).holds("m", "ore"), 10);
}

#[test]
fn work_goes_on_where_a_blackout_stopped_it() {
    let events = event(10, "disable", "plant") + &event(40_010, "enable", "plant");
    let mut factory =
        Factory::with(&["name = 'plant', generator.power = '1kW'", &miner("m", "1kW", "electric = {}")], &events);
    assert_eq!(factory.trace([40_059, 40_060], |f| f.holds("m", "ore")), [0, 1]);
}

#[test]
fn grids_share_nothing() {
    let miners = [miner("a", "1kW", "electric.grid = 'north'"), miner("b", "1kW", "electric = {}")];
    let mut factory = Factory::new(&["generator = { power = '1MW', grid = 'north' }", &miners[0], &miners[1]]);
    assert_eq!((factory.after(600).holds("a", "ore"), factory.holds("b", "ore")), (10, 0));
}

#[test]
fn an_accumulator_charges_from_the_surplus_up_to_its_power_and_capacity() {
    let accumulator = "accumulator = { capacity = '100J', power = '200W' }";
    for (drain, after_ten_ticks) in [(0, 2000), (950, 500), (1000, 0)] {
        let mut factory =
            Factory::new(&["generator.power = '1kW'", accumulator, &format!("electric.drain = '{drain}W'")]);
        assert_eq!(factory.after(10).grid("main").stored.0, after_ten_ticks);
        assert_eq!(factory.after(500).grid("main").stored.0, if drain < 1000 { 6000 } else { 0 });
    }
}

#[test]
fn accumulators_give_only_what_generators_cannot_and_never_charge_each_other() {
    let accumulators = "accumulator = [{ capacity = '10J', power = '60W' }, { capacity = '1kJ', power = '20W' }]";
    let entities =
        ["name = 'big', generator.power = '1kW'", "generator.power = '70W'", accumulators, "electric.drain = '100W'"];
    let mut factory = Factory::with(&entities, &event(20, "disable", "big"));
    assert_eq!(factory.trace([20, 30], |f| f.grid("main").stored.0), [600 + 400, 1000 - 300]);
    assert_eq!(factory.grid("main").charged.0, 1000);
}

#[test]
fn free_generators_come_first_and_burner_generators_share_by_what_they_can_give() {
    let burning = |name, power| format!("name = '{name}', generator.power = '{power}', burner.contents.twig = 5");
    let entities =
        [&burning("small", "2kW"), &burning("large", "6kW"), "generator.power = '1kW'", "electric.drain = '5kW'"];
    // Of the 4 kW that are left, one gives 1 kW and the other 3 kW.
    let mut factory = Factory::new(&entities);
    assert_eq!(
        factory.trace([1, 60, 61], |f| [f.holds("small", "twig"), f.holds("large", "twig")]),
        [[4, 4], [4, 2], [3, 1]]
    );
}

#[test]
fn a_burner_generator_burns_nothing_without_a_load_and_gives_all_of_its_fuel_with_one() {
    let plant = "name = 'plant', generator.power = '1MW', burner.contents.twig = 5";
    let events = event(0, "disable", "load") + &event(100, "enable", "load");
    let mut factory = Factory::with(&[plant, "name = 'load', electric.drain = '130kW'"], &events);
    assert_eq!(factory.trace([100, 101], |f| f.holds("plant", "twig")), [5, 2]);
    // The last 40,000 watt-ticks are handed out as a fraction of the demand, which rounds down.
    assert!((299_999..=300_000).contains(&factory.after(200).grid("main").generated.0));
}

#[test]
fn a_burner_consumes_a_whole_item_when_it_first_needs_it() {
    let mut factory = Factory::new(&[&miner("m", "2kW", "burner.contents.twig = 4")]);
    assert_eq!(factory.trace([1, 30, 31], |f| f.item("twig").consumed), [1, 1, 2]);
    assert_eq!(factory.after(600).holds("m", "ore"), 2);
}

#[test]
fn a_fuel_slot_takes_five_of_what_its_filter_passes_and_gives_nothing_back() {
    let chest = "name = 'box', chest = { slots = 3, contents = { coal = 9, ore = 9, twig = 9 } }";
    let mut factory = Factory::new(&[
        chest,
        "name = 'b', burner.filter = 'twig'",
        SINK,
        &arm("box", "b", "cycle = '2t'"),
        &arm("b", "out", "cycle = '2t'"),
    ]);
    factory.after(100);
    assert_eq!(["coal", "ore", "twig"].map(|item| factory.holds("box", item)), [9, 9, 4]);
}

#[test]
fn a_fuel_in_the_store_replaces_the_burners_slot() {
    let keys = "name = 'm', store.twig = 2, burner = {}, assembler = [{ recipe = 'gather' }, { recipe = 'mine', power = '1kW' }]";
    let recipe = "[recipes.gather]\ntime = '2s'\nout = { twig = 1 }";
    let mut factory = Factory::with(&[keys, &source("coal"), &arm("coal", "m", "cycle = '2t'")], recipe);
    assert_eq!(factory.trace([179, 180, 300], |f| f.holds("m", "ore")), [0, 1, 2]);
    assert_eq!(factory.item("coal").produced, 0);
}

#[test]
fn with_electric_too_a_burner_makes_up_only_what_the_grid_does_not_give() {
    let mut factory =
        Factory::new(&["generator.power = '3kW'", &miner("m", "4kW", "electric = {}, burner.contents.twig = 5")]);
    assert_eq!((factory.after(180).holds("m", "ore"), factory.item("twig").consumed), (3, 3));
}
