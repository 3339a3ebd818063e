use super::*;

fn warnings(bodies: &[&str]) -> Vec<String> {
    let loaded = scenario(&entities(bodies)).load().unwrap_or_else(|error| panic!("{error}"));
    loaded.warnings.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_warned(bodies: &[&str], words: &str) {
    let warnings = warnings(bodies);
    assert!(matches!(&warnings[..], [only] if only.starts_with("warning") && only.contains(words)), "{warnings:#?}");
}

#[test]
fn an_inserter_that_faces_nothing_is_warned_of() {
    let row = [
        "at = [0, 0], source.item = 'ore'",
        "at = [1, 0], inserter = { facing = 'east', cycle = '1s' }",
        "at = [2, 0], sink = {}",
    ];
    assert_warned(&row[..2], "drop into on tile [2, 0]");
    assert_warned(&row[1..], "take from on tile [0, 0]");
    assert!(warnings(&row).is_empty());
}

#[test]
fn a_grid_with_no_generator_is_warned_of() {
    assert_warned(&["generator.power = '1MW'", "electric.grid = 'mian'"], "did you mean `main`?");
    assert!(warnings(&["generator.power = '1MW'", "electric = {}"]).is_empty());
}

#[test]
fn a_store_item_that_nothing_supplies_is_warned_of() {
    assert_warned(&["store.plate = 9, assembler.recipe = 'gear'"], "supplies `plate`");
    assert!(warnings(&["store.plate = 9, assembler.recipe = 'gear', furnace.category = 'smelting'"]).is_empty());
}

#[test]
fn a_store_limit_is_warned_of_exactly_when_it_can_block_both_sides() {
    for (made, used, limit) in
        (1..5).flat_map(|made| (1..5).flat_map(move |used| (1..9).map(move |limit| (made, used, limit))))
    {
        let mut count = 0;
        let blocks = (0..99).any(|_| {
            count %= used;
            count += made;
            count > limit
        });
        let text = format!(
            "items.a.stack = 9
             recipes = {{ make = {{ time = '1s', out.a = {made} }}, use = {{ time = '1s', in.a = {used} }} }}
             entities = [{{ store.a = {limit}, assembler = [{{ recipe = 'make' }}, {{ recipe = 'use' }}] }}]"
        );
        let warnings = Scenario::from_text(text).load().unwrap().warnings;
        assert_eq!(warnings.len(), usize::from(blocks), "made {made}, used {used}, limit {limit}");
    }
}
