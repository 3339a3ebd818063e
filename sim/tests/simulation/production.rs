use crate::support::{Factory, SINK, arm, source};

#[test]
fn a_craft_works_on_the_tick_that_it_starts_and_its_products_appear_when_it_ends() {
    let mut factory = Factory::new(&["assembler.recipe = 'mine'"]);
    assert_eq!(factory.trace([59, 60, 119, 120], |f| f.item("ore").produced), [0, 1, 1, 2]);
}

#[test]
fn a_craft_consumes_its_ingredients_without_energy() {
    let machine = "name = 'm', electric = {}, assembler = { recipe = 'gear', power = '1kW' }";
    let mut factory = Factory::new(&[&source("plate"), machine, &arm("plate", "m", "cycle = '2t', hand = 2")]);
    assert_eq!(factory.trace([2, 3, 300], |f| f.item("plate").consumed), [0, 2, 2]);
    assert_eq!(factory.item("gear").produced, 0);
}

#[test]
fn the_long_run_rate_is_exactly_speed_over_time() {
    for (speed, in_ten_seconds) in [("0.7", 7), ("1.3", 13), ("61", 610), ("777.7", 7777)] {
        let miner = format!("name = 'm', assembler = {{ recipe = 'mine', speed = {speed} }}");
        let mut factory = Factory::new(&[&miner, SINK, &arm("m", "out", "cycle = '1t', hand = 50")]);
        let [before, after] = factory.trace([599, 600], |f| f.item("ore").produced);
        assert_eq!((before < after, after), (true, in_ten_seconds), "at speed {speed}");
    }
}

#[test]
fn a_very_fast_machine_is_held_back_only_by_its_slots() {
    let miner = "name = 'm', assembler = { recipe = 'mine', speed = 1000000 }";
    let mut factory = Factory::new(&[miner, SINK, &arm("m", "out", "cycle = '1t', hand = 50")]);
    assert_eq!(factory.after(10).item("ore").produced, 500);
}

#[test]
fn a_catalyst_in_a_store_goes_round_at_any_speed() {
    let recipe = "[recipes.stir]\ntime = '1t'\nin = { ore = 2 }\nout = { ore = 2 }";
    let keys = "store.ore = 3, assembler = [{ recipe = 'mine' }, { recipe = 'stir', speed = 1000000 }]";
    let [before, after] = Factory::with(&[keys], recipe).trace([130, 140], |f| f.item("ore").consumed);
    assert_eq!(after - before, 20_000_000);
}

#[test]
fn a_finished_craft_whose_products_do_not_fit_waits() {
    let mut factory = Factory::new(&[
        &source("plate"),
        "name = 'm', assembler.recipe = 'gear'",
        &arm("plate", "m", "cycle = '2t', hand = 9"),
    ]);
    // A stack of ten, and an eleventh that has been made but has not appeared.
    assert_eq!((factory.after(600).holds("m", "gear"), factory.item("plate").consumed), (10, 22));
}

#[test]
fn an_output_slot_holds_two_crafts_if_that_is_more_than_a_stack() {
    let mut factory =
        Factory::with(&["name = 'm', assembler.recipe = 'batch'"], "[recipes.batch]\ntime = '1t'\nout = { gear = 7 }");
    assert_eq!(factory.after(10).holds("m", "gear"), 14);
}

#[test]
fn an_input_slot_holds_the_crafts_of_a_little_over_a_second() {
    for (speed, crafts) in [("0.1", 2), ("1", 3), ("5", 7), ("6", 8), ("1000", 100)] {
        let machine = format!("name = 'm', assembler = {{ recipe = 'window', speed = {speed} }}");
        let mut factory = Factory::new(&[&source("plate"), &machine, &arm("plate", "m", "cycle = '2t', hand = 500")]);
        assert_eq!(factory.after(10).holds("m", "plate"), crafts, "at speed {speed}");
    }
}

#[test]
fn an_item_on_both_sides_has_an_input_slot_and_an_output_slot() {
    let recipe = "[recipes.breed]\ntime = '10t'\nin = { ore = 1 }\nout = { ore = 2 }";
    let one = "name = 'box', chest = { slots = 1, contents.ore = 1 }";
    let mut factory =
        Factory::with(&[one, "name = 'm', assembler.recipe = 'breed'", &arm("box", "m", "cycle = '2t'")], recipe);
    assert_eq!((factory.after(100).holds("m", "ore"), factory.item("ore").consumed), (2, 1));
}

#[test]
fn the_machines_of_one_entity_act_in_instance_order() {
    let (mine, smelt) = ("{ recipe = 'mine' }", "{ recipe = 'plate' }");
    // Ore appears on tick 59. A machine after the miner starts on that tick, and one before it on the next.
    for (machines, done) in [([mine, smelt], 119), ([smelt, mine], 120)] {
        let mut factory = Factory::new(&[&format!("store.ore = 5, assembler = [{}]", machines.join(", "))]);
        assert_eq!(factory.trace([done - 1, done], |f| f.item("plate").produced), [0, 1]);
    }
}

#[test]
fn a_store_is_neither_filled_nor_emptied_from_outside() {
    let miner = "name = 'm', store.ore = 2, assembler = [{ recipe = 'mine' }, { recipe = 'window' }]";
    let mut factory = Factory::new(&[
        miner,
        SINK,
        &source("ore"),
        &arm("m", "out", "cycle = '2t'"),
        &arm("ore", "m", "cycle = '2t'"),
    ]);
    assert_eq!((factory.after(600).holds("m", "ore"), factory.item("ore").produced), (2, 2));
}

#[test]
fn a_furnace_picks_its_recipe_from_its_input() {
    let chest = "name = 'box', chest = { slots = 3, contents = { gear = 1, ore = 3, sand = 4 } }";
    let arms = [arm("box", "f", "cycle = '2t'"), arm("f", "out", "cycle = '2t'")];
    let mut factory = Factory::new(&[chest, "name = 'f', furnace.category = 'smelting'", SINK, &arms[0], &arms[1]]);
    factory.after(600);
    assert_eq!(
        [factory.received("out", "plate"), factory.received("out", "glass"), factory.holds("box", "gear")],
        [3, 2, 1]
    );
}

#[test]
fn a_furnace_whose_output_is_not_empty_takes_only_what_smelts_into_that() {
    let chest = |name, item| format!("name = '{name}', chest = {{ slots = 1, contents.{item} = 2 }}");
    let mut factory = Factory::new(&[
        &chest("a", "ore"),
        &chest("b", "sand"),
        &chest("c", "ore"),
        "name = 'f', furnace.category = 'smelting'",
        &arm("a", "f", "cycle = '2t'"),
    ]);
    assert_eq!(factory.after(200).holds("f", "plate"), 2);
    for from in ["b", "c"] {
        factory.build(&arm(from, "f", "cycle = '2t'")).unwrap();
    }
    assert_eq!((factory.after(400).holds("f", "plate"), factory.holds("b", "sand")), (4, 2));
}

#[test]
fn a_furnace_smelts_from_the_store_and_into_it() {
    let keys = "name = 'm', store = { ore = 2, plate = 4 }, assembler = [{ recipe = 'mine' }, { recipe = 'gear' }], furnace.category = 'smelting'";
    // Plates appear on ticks 118 and 178, and the gear is made on ticks 179 to 208.
    assert_eq!(Factory::new(&[keys]).trace([208, 209], |f| f.holds("m", "gear")), [0, 1]);
}

#[test]
fn an_unused_recipe_that_tells_two_furnaces_apart_changes_no_hash() {
    // Both take 3 ore or 4 sand, but one would take 36 twigs and the other 40.
    let furnaces = ["furnace.category = 'smelting'", "furnace = { category = 'smelting', speed = 1.1 }"];
    let unused = "char = { time = '2t', category = 'smelting', in = { twig = 1 }, out = { coal = 1 } }";
    let [without, with] = ["", unused].map(|more| Factory::with(&furnaces, more).0.hash().unwrap());
    assert_eq!(without, with);
}

#[test]
fn a_furnace_that_smelts_in_a_circle_still_ends_its_tick() {
    let recipes = "[recipes.there]\ntime = '1t'\ncategory = 'loop'\nin = { ore = 1 }\nout = { sand = 1 }\n\
                   [recipes.back]\ntime = '1t'\ncategory = 'loop'\nin = { sand = 1 }\nout = { ore = 1 }";
    let keys =
        "store = { ore = 1, sand = 1 }, assembler.recipe = 'mine', furnace = { category = 'loop', speed = 100000000 }";
    assert!(Factory::with(&[keys], recipes).after(100).item("sand").produced > 100);
}
