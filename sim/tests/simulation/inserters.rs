use crate::support::{Factory, SINK, arm, event, source};

#[test]
fn an_inserter_swings_for_half_its_cycle_rounded_up() {
    let mut factory = Factory::new(&[&source("ore"), SINK, &arm("ore", "out", "cycle = '7t'")]);
    assert_eq!(factory.trace([4, 5, 11, 12], |f| f.received("out", "ore")), [0, 1, 1, 2]);
}

#[test]
fn an_unhindered_inserter_grabs_once_a_cycle_from_tick_zero() {
    for cycle in [1, 2, 7] {
        let mut factory = Factory::new(&[&source("ore"), SINK, &arm("ore", "out", &format!("cycle = '{cycle}t'"))]);
        assert_eq!(factory.trace([1, 5 * cycle, 5 * cycle + 1], |f| f.item("ore").produced), [1, 5, 6]);
    }
}

#[test]
fn a_grab_is_the_least_of_hand_stock_and_room_summed_across_slots() {
    for (hand, stock, left) in [(12, 35, 23), (99, 14, 0), (99, 35, 18)] {
        let from = format!("name = 'a', chest = {{ slots = 4, contents.gear = {stock} }}");
        let to = "name = 'b', chest = { slots = 2, contents.gear = 3 }";
        let mut factory = Factory::new(&[&from, to, &arm("a", "b", &format!("cycle = '9t', hand = {hand}"))]);
        assert_eq!(factory.after(1).holds("a", "gear"), left);
        assert_eq!(factory.after(6).holds("b", "gear"), 3 + stock - left);
    }
}

#[test]
fn an_item_that_is_dropped_can_be_grabbed_on_the_same_tick() {
    let (first, second) = (arm("box", "out", "cycle = '4t'"), arm("ore", "box", "cycle = '4t'"));
    let mut factory = Factory::new(&[&source("ore"), "name = 'box', chest.slots = 1", SINK, &first, &second]);
    assert_eq!(factory.trace([4, 5], |f| f.received("out", "ore")), [0, 1]);
}

#[test]
fn a_grab_does_not_see_room_that_another_grab_of_its_tick_makes() {
    let (empties, fills) = (arm("box", "out", "cycle = '1h'"), arm("gear", "box", "cycle = '1h'"));
    let full = "name = 'box', chest = { slots = 1, contents.gear = 10 }";
    for arms in [[&empties, &fills], [&fills, &empties]] {
        let mut factory = Factory::new(&[&source("gear"), full, SINK, arms[0], arms[1]]);
        assert_eq!(factory.trace([1, 2], |f| f.item("gear").produced), [0, 1]);
    }
}

#[test]
fn a_grab_reserves_no_room_so_the_later_inserter_waits_with_its_rest() {
    let fill = |from| arm(from, "box", "cycle = '2t', hand = 7");
    let mut factory = Factory::with(
        &[
            &source("gear"),
            "name = 'box', chest.slots = 1",
            SINK,
            &fill("gear"),
            &fill("gear"),
            &format!("name = 'drain', {}", arm("box", "out", "cycle = '1h', hand = 2")),
        ],
        &(event(0, "disable", "drain") + &event(10, "enable", "drain")),
    );
    assert_eq!((factory.after(10).holds("box", "gear"), factory.item("gear").produced), (10, 14));
    assert_eq!(factory.trace([11, 12], |f| f.holds("box", "gear")), [8, 10]);
    assert_eq!(factory.item("gear").produced, 14);
}

#[test]
fn a_drop_fills_input_slots_before_chests() {
    let machine = "name = 'm', chest.slots = 1, assembler = { recipe = 'window' }";
    let mut factory = Factory::new(&[
        &source("plate"),
        machine,
        SINK,
        &arm("plate", "m", "cycle = '10s', hand = 10"),
        &arm("m", "out", "cycle = '2t', hand = 99"),
    ]);
    // Three crafts' plates stay in the input slot, where nothing can take them.
    assert_eq!((factory.after(305).holds("m", "plate"), factory.received("out", "plate")), (3, 7));
}

#[test]
fn a_rest_goes_above_the_limit_of_an_input_slot() {
    let feed = arm("plate", "m", "cycle = '2t', hand = 10");
    let mut factory = Factory::new(&[&source("plate"), "name = 'm', assembler.recipe = 'window'", &feed, &feed]);
    assert_eq!((factory.after(50).holds("m", "plate"), factory.item("plate").produced), (6, 6));
}

#[test]
fn a_drop_that_would_pass_the_largest_count_waits() {
    let recipe = "[recipes.heap]\ntime = '1s'\nin = { plate = 40000, glass = 1 }";
    let feed = arm("plate", "m", "cycle = '2t', hand = 40000");
    let mut factory = Factory::with(&[&source("plate"), "name = 'm', assembler.recipe = 'heap'", &feed, &feed], recipe);
    assert_eq!((factory.after(50).holds("m", "plate"), factory.item("plate").stock), (65_535, 80_000));
}

#[test]
fn rivals_for_an_item_go_by_longest_wait_then_by_id_then_by_instance() {
    let take = |to| format!("{{ from = 'm', to = '{to}', cycle = '2t' }}");
    let sinks = ["a", "b", "c"].map(|name| format!("name = '{name}', sink = {{}}"));
    let (pair, single) = (format!("inserter = [{}, {}]", take("b"), take("a")), format!("inserter = {}", take("c")));
    let mut factory =
        Factory::new(&["name = 'm', assembler.recipe = 'mine'", &sinks[0], &sinks[1], &sinks[2], &pair, &single]);
    let shares = factory.trace([70, 130, 190, 250], |f| ["a", "b", "c"].map(|sink| f.received(sink, "ore")));
    assert_eq!(shares, [[0, 1, 0], [1, 1, 0], [1, 1, 1], [1, 2, 1]]);
}

#[test]
fn of_rivals_for_room_the_one_that_has_waited_longest_drops_first() {
    // A third inserter takes the box's one slot on tick 1; gears then arrive on tick 2, and ore on tick 5.
    let arms = [("ore", 10), ("gear", 4)].map(|(item, cycle)| arm(item, "box", &format!("cycle = '{cycle}t'")));
    let entities = [
        &source("ore"),
        &source("gear"),
        "name = 'one', chest = { slots = 1, contents.coal = 1 }",
        "name = 'box', chest.slots = 1",
        SINK,
        &arms[0],
        &arms[1],
        &arm("one", "box", "cycle = '2t'"),
        &format!("name = 'drain', {}", arm("box", "out", "cycle = '1h'")),
    ];
    let mut factory = Factory::with(&entities, &(event(0, "disable", "drain") + &event(20, "enable", "drain")));
    assert_eq!((factory.after(22).holds("box", "gear"), factory.holds("box", "ore")), (1, 0));
}

#[test]
fn the_instances_of_an_entity_take_turns() {
    let sources = "name = 's', source = [{ item = 'ore' }, { item = 'sand' }, { item = 'coal' }]";
    let mut factory = Factory::new(&[sources, SINK, &arm("s", "out", "cycle = '2t'")]);
    factory.after(16);
    assert_eq!(["ore", "sand", "coal"].map(|item| factory.received("out", item)), [3, 3, 2]);
}

#[test]
fn an_inserter_stays_with_a_chest_slot_until_it_is_empty() {
    let chest = "name = 'box', chest = { slots = 2, contents = { coal = 3, ore = 3 } }";
    let mut factory = Factory::new(&[chest, SINK, &arm("box", "out", "cycle = '2t'")]);
    assert_eq!(factory.trace([6, 8], |f| [f.received("out", "coal"), f.received("out", "ore")]), [[3, 0], [3, 1]]);
}

#[test]
fn deny_beats_allow_and_a_filter_may_be_a_tag() {
    let chest = "name = 'box', chest = { slots = 3, contents = { coal = 2, ore = 2, sand = 2 } }";
    let mut factory = Factory::new(&[chest, SINK, &arm("box", "out", "cycle = '2t', allow = ['raw'], deny = ['ore']")]);
    factory.after(30);
    assert_eq!(["coal", "ore", "sand"].map(|item| factory.received("out", item)), [0, 0, 2]);
}

#[test]
fn a_filtered_chest_takes_only_what_passes() {
    let chest = "name = 'a', chest = { slots = 2, contents = { coal = 2, ore = 2 } }";
    let mut factory =
        Factory::new(&[chest, "name = 'b', chest = { slots = 2, filter = 'raw' }", &arm("a", "b", "cycle = '2t'")]);
    assert_eq!((factory.after(30).holds("a", "coal"), factory.holds("b", "ore")), (2, 2));
}

#[test]
fn both_ends_may_be_one_entity() {
    let keys = "name = 'm', assembler.recipe = 'mine', furnace.category = 'smelting'";
    let mut factory = Factory::new(&[&format!("{keys}, {}", arm("m", "m", "cycle = '2t'"))]);
    // Ore appears on tick 59, is dropped on tick 60, and smelts on ticks 61 to 120.
    assert_eq!(factory.trace([120, 121], |f| f.item("plate").produced), [0, 1]);
}

#[test]
fn a_facing_inserter_reaches_any_tile_of_a_building_and_idles_without_one() {
    let entities = [
        "name = 'ore', at = [0, 0], size = [3, 3], source.item = 'ore'",
        "at = [4, 1], inserter = { facing = 'east', reach = 2, cycle = '2t' }",
        "at = [1, 3], inserter = { facing = 'south', cycle = '2t' }",
        "name = 'out', at = [6, 0], size = [1, 2], sink = {}",
    ];
    let mut factory = Factory::new(&entities);
    assert_eq!((factory.after(10).received("out", "ore"), factory.item("ore").produced), (5, 5));
}

#[test]
fn a_powered_inserter_draws_while_it_moves_and_slows_in_proportion() {
    let powered = format!("electric = {{}}, {}", arm("box", "out", "cycle = '3t', power = '8kW'"));
    let chest = "name = 'box', chest = { slots = 1, contents.ore = 30 }";
    // At three eighths of its power a cycle takes 8 ticks, and the first half of it 5 1/3.
    let mut factory = Factory::new(&["generator.power = '3kW'", chest, SINK, &powered]);
    assert_eq!(factory.trace([6, 7, 238, 239], |f| f.received("out", "ore")), [0, 1, 29, 30]);
    assert_eq!(factory.after(1000).grid("main").demanded.0, 30 * 8 * 8000);
}
