use super::*;

#[test]
fn a_mistake_in_an_entity_is_one_error_with_its_line_and_cause() {
    let cases = [
        ("source.item = 'plat'", "did you mean `plate`?"),
        ("chest = { slot = 4 }", "did you mean `slots`?"),
        ("chests = { slots = 4 }", "did you mean `chest`?"),
        ("chest = {}", "needs the key `slots`"),
        ("chest.slots = 1.5", "whole number"),
        ("chest.slots = '2'", "not the string \"2\""),
        ("chest.slots = 65536", "1 to 65535"),
        ("chest = { slots = 2, contents = { coal = 51, ore = 1 } }", "`ore` do not fit"),
        ("chest = { slots = 1, filter = 'raw', contents = { gear = 1 } }", "`gear` does not pass"),
        ("chest = { slots = 1, filter = 'rav' }", "did you mean `raw`?"),
        ("store = { gears = 1 }", "did you mean `gear`?"),
        ("store = [{ gear = 1 }, { gear = 2 }]", "two of these stores"),
        ("inserter = { from = 'out', to = 'out', cycle = 24 }", "\"24t\", \"24s\", \"24min\" or \"24h\""),
        ("inserter = { from = 'out', to = 'out', cycle = '1,5s' }", "\"1.5s\""),
        ("inserter = { from = 'out', to = 'out', cycle = '5ms' }", "a duration with a unit"),
        ("inserter = { from = 'out', to = 'out', cycle = '0s' }", "longer than zero"),
        ("inserter = { from = 'out', to = 'out', cycle = '-1s' }", "negative"),
        ("inserter = { from = 'out', to = 'otu', cycle = '1s' }", "did you mean `out`?"),
        ("inserter = { from = 'out', cycle = '1s' }", "needs the key `to`"),
        ("inserter = { facing = 'east', cycle = '1s' }", "needs a position"),
        ("at = [5, 5], inserter = { facing = 'eats', cycle = '1s' }", "did you mean `east`?"),
        ("at = [5, 5], inserter = { facing = 'east', to = 'out', cycle = '1s' }", "not both"),
        ("assembler = { recipe = 'gear', power = '1kW' }", "neither `electric` nor `burner`"),
        ("assembler = { recipe = 'gear', speed = 0 }", "above zero"),
        ("assembler = { recipe = 'gear', speed = nan }", "above zero"),
        ("furnace.category = 'smelt'", "did you mean `smelting`?"),
        ("electric = [{}, { grid = 'other' }]", "same grid"),
        ("generator.power = '1e999W'", "limit"),
        ("generator.power = '5MJ'", "\"5MW\""),
        ("burner.contents = { coal = 6 }", "up to 5"),
        ("burner.contents = { ore = 1 }", "does not pass"),
        ("prototype = 'nothing'", "unknown prototype"),
        ("name = 'out'", "used twice"),
        ("name = \"a\\nb\"", "control character"),
        ("at = [1]", "two numbers"),
        ("at = [-1, 0], size = [2, 1]", "overlaps `out` on tile [0, 0]"),
        ("at = [0, 0], hopper.hop = '1s'", "taken by `out`"),
        ("at = [1, 1], hopper = [{ hop = '1s' }, { hop = '1s' }]", "only one"),
        ("name = 'v', at = [0, 0], vehicle = { speed = 1, route = ['v'] }", "cannot be a stop"),
        ("at = [0, 0], vehicle = { speed = 1, route = ['out'], cells = 2 }", "needs the key `range`"),
        ("at = [0, 0], vehicle = { speed = 1, route = ['out'], cells = 2, range = 1, charge = 3 }", "0 to 2"),
        (
            "name = 'v', at = [0, 0], vehicle = { speed = 1, route = ['out'] }, inserter = { from = 'v', to = 'out', cycle = '1s' }",
            "is a vehicle",
        ),
        ("store = { ore = 1, gear = 1 }, dock = { takes = 'ore', gives = 'gear', cell = 'plate' }", "`plate` is not"),
        ("name = \u{201c}box\u{201d}", "curly quotes"),
    ];
    for (body, words) in cases {
        assert_refused(scenario(&entities(&["name = 'out', at = [0, 0], sink = {}", body])), 3, words);
    }
}

#[test]
fn a_mistake_elsewhere_is_one_error_with_its_line_and_cause() {
    let cases = [
        ("tick = 5", "did you mean `ticks`?"),
        ("includes = []", "did you mean `include`?"),
        ("items.a.stack = 0", "1 to 65535"),
        ("items.a = { stack = 1, fuel = 4 }", "\"4MJ\""),
        ("recipes.a.time = '0s'", "longer than zero"),
        ("recipes.a = { time = '1s', out = { b = 1 } }", "unknown item `b`"),
        ("prototypes.unused.chest.slot = 1", "did you mean `slots`?"),
        ("prototypes.unused.hopper.hop = 1", "with a unit"),
        ("events = [{ at = '1s' }]", "exactly one of"),
        (
            "events = [{ at = '1s', remove = 'b[2].a' }]\nblocks = [{ name = 'b', count = 2, entities = [{ name = 'a' }] }]",
            "`b[1].a`",
        ),
        (
            "entities = [{ name = 'b[0].a' }]\nblocks = [{ name = 'b', count = 2, entities = [{ name = 'a' }] }]",
            "also the name",
        ),
        ("blocks = [{ name = 'b', count = 9, entities = [{ at = [0, 0] }] }]", "`b[1].#0` overlaps `b[0].#0`"),
        ("ground.rows = ['..', '.']", "has 1 tiles"),
        ("entities = [{ at = [1, 0], hopper.hop = '1s' }]\nground.rows = ['.#']", "wall"),
        ("entities = { sink = {} }", "must be an array"),
    ];
    for (text, words) in cases {
        assert_refused(Scenario::from_text(text), 1, words);
    }
}

#[test]
fn a_vehicles_cells_must_be_what_its_dock_charges() {
    let station = "name = 's', at = [0, 0], store = { ore = 1, gear = 1, plate = 9 }, assembler.recipe = 'gear', \
                   dock = { takes = 'ore', gives = 'gear', cell = 'plate' }";
    let with_cells = |cells| {
        let truck = format!("at = [9, 9], vehicle = {{ speed = 1, cells = {cells}, range = 5, route = ['s'] }}");
        scenario(&entities(&[station, &truck]))
    };
    blueprint(with_cells(2));
    assert_refused(with_cells(3), 3, "uses 2 cells");
}

#[test]
fn a_furnace_refuses_a_category_with_two_recipes_for_one_item() {
    let text = format!(
        "{}{CONTENT}slag = {{ time = '1s', category = 'smelting', in.ore = 1 }}",
        entities(&["furnace.category = 'smelting'"])
    );
    assert_refused(Scenario::from_text(text), 2, "`plate` and `slag`");
}

#[test]
fn several_mistakes_are_reported_at_once_in_the_order_of_the_file() {
    let text = entities(&["chest = { slots = 0, filter = 'x' }", "sink = {}", "source.item = 'y'"]) + "seed = -1";
    let error = scenario(&text).load().unwrap_err();
    let lines: Vec<_> = error.errors().iter().map(|error| error.place.as_ref().unwrap().line.unwrap()).collect();
    assert_eq!(lines, [2, 2, 4, 6]);
}

#[test]
fn a_mistake_in_a_prototype_is_reported_once_however_many_use_it() {
    let text = format!("prototypes.p.source.item = 'or'\n{}", entities(&["prototype = 'p'"; 50]));
    assert_refused(scenario(&text), 1, "did you mean `ore`?");
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let error = scenario(&entities(&["source.item = 'or'"; 500])).load().unwrap_err();
    assert_eq!(error.errors().len(), 30);
    assert!(error.to_string().ends_with("there are more errors than these 30"));
}

#[test]
fn a_scenario_past_a_limit_is_refused_before_it_is_expanded() {
    let cases = [
        "count = 4000000000, entities = [{}]",
        "count = 20000000, entities = [{}, {}]",
        "count = 1000000, entities = [{ chest.slots = 65535 }]",
        "count = 1000, step = [1024, 0], entities = [{ at = [0, 0], size = [1024, 1024] }]",
        "count = 1000000, step = [1000, 0], entities = [{ at = [0, 0] }]",
        "count = 2000000, entities = [{ generator.power = '1000GW' }]",
    ];
    for block in cases {
        assert_refused(Scenario::from_text(format!("blocks = [{{ name = 'b', {block} }}]")), 1, "limit");
    }
    assert_refused(Scenario::from_text(format!("a = {}{}", "[".repeat(70), "]".repeat(70))), 1, "limit");
}

#[test]
fn a_large_prototype_cannot_make_reading_quadratic() {
    let text = format!("prototypes.p.at = '{}'\n{}", "x".repeat(3_200_000), entities(&["prototype = 'p'"; 600]));
    let error = Scenario::from_text(text).load().unwrap_err();
    assert!(error.errors().iter().any(|error| error.message.contains("limit of 50000000 values")));
}

#[test]
fn an_error_never_carries_a_control_character_to_the_terminal() {
    let text = "items.\"a\\u001b[2Jb\".stack = 1\nentities = [{ source.item = \"a\\u001b[2Jc\" }]";
    assert!(!Scenario::from_text(text).load().unwrap_err().to_string().contains('\u{1b}'));
}
