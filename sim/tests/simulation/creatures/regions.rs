use cogline_sim::units::Tile;

use super::*;

/// Chunk 0 is x = 0 to 9 and acts; chunks -1 and 1 are the margin.
const REGIONS: &str = "regions = { chunk = 10, radius = 0, margin = 1, focus = [[0, 0]] }\n";

fn is_dormant(simulation: &Simulation, name: &str) -> bool {
    simulation.world().is_dormant(entity(simulation, name))
}

#[test]
fn near_brains_act_those_in_the_margin_stand_and_the_rest_are_dormant() {
    let entities = [walker("near", (5, 0), "S"), walker("margin", (15, 0), "S"), walker("far", (25, 0), "S")];
    let simulation = run(&entities, REGIONS, 21);
    let state = ["near", "margin", "far"].map(|name| (at(&simulation, name).1, is_dormant(&simulation, name)));
    assert_eq!(state, [(3, false), (0, false), (0, true)]);
    assert_eq!(at(&run(&entities, "", 21), "far"), (25, 3));
}

#[test]
fn a_dormant_creature_holds_its_tile() {
    let rest = "regions = { chunk = 10, radius = 0, margin = 0, focus = [[0, 0]] }";
    let simulation = run(&[walker("near", (7, 0), "E"), walker("far", (10, 0), "E")], rest, 100);
    assert_eq!((at(&simulation, "near"), is_dormant(&simulation, "far")), ((9, 0), true));
}

#[test]
fn creatures_wake_whole_when_a_hero_comes_and_sleep_when_it_has_gone() {
    let entities = [player((0, 0)), snake("s", &[(31, 5), (30, 5), (29, 5)], "path = 'SN'")];
    let rest = "regions = { chunk = 10, radius = 0, margin = 1 }\n".to_owned() + &event(0, "input.direction = 'east'");
    let mut simulation = run(&entities, &rest, 1);
    let mut seen = Vec::new();
    while at(&simulation, "me").0 < 60 {
        let dormant = ["s0", "s1", "s2"].map(|name| is_dormant(&simulation, name));
        assert!(dormant.iter().all(|&part| part == dormant[0]), "torn apart: {dormant:?}");
        seen.push((dormant[0], at(&simulation, "s0")));
        simulation.step(1).unwrap();
    }
    seen.dedup();
    assert_eq!(seen, [(true, (31, 5)), (false, (31, 5)), (false, (31, 6)), (true, (31, 6))]);
}

#[test]
fn a_creature_on_a_border_acts_whole() {
    let simulation = run(&[snake("s", &[(11, 0), (10, 0), (9, 0)], "path = 'E'")], REGIONS, 50);
    assert_eq!(["s0", "s1", "s2"].map(|name| at(&simulation, name).0), [12, 11, 10]);
}

#[test]
fn brains_that_share_an_entity_are_one_creature() {
    let part = |id, part| format!("{{ type = 'snake', id = '{id}', part = '{part}', path = 'S' }}");
    let entities = [
        hopper("near", (5, 0), &format!("brain = {}", part("a", "head"))),
        hopper("shared", (50, 0), &format!("brain = [{}, {}]", part("a", "segment"), part("b", "segment"))),
        hopper("far", (90, 0), &format!("brain = {}", part("b", "head"))),
    ];
    assert_eq!(at(&run(&entities, REGIONS, 1), "far"), (90, 1));
}

#[test]
fn a_host_moves_the_focus() {
    let mut simulation = run(&[walker("a", (5, 0), "S"), walker("b", (505, 0), "S")], REGIONS, 10);
    simulation.set_focus(&[Tile::new(500, 0)]);
    simulation.step(20).unwrap();
    assert_eq!([at(&simulation, "a"), at(&simulation, "b")], [(5, 1), (505, 2)]);
}

#[test]
fn a_dormant_creature_can_be_removed() {
    let mut simulation = run(
        &[walker("a", (505, 0), "E"), walker("b", (506, 0), "W")],
        &(REGIONS.to_owned() + &event(5, "remove = 'b'")),
        10,
    );
    assert!(is_dormant(&simulation, "a"));
    simulation.set_focus(&[Tile::new(500, 0)]);
    simulation.step(1).unwrap();
    assert_eq!(at(&simulation, "a"), (506, 0));
}

#[test]
fn a_machine_on_a_far_creature_keeps_running() {
    let content = "items.ore = { stack = 50 }\nrecipes.dig = { time = '1s', out = { ore = 1 } }";
    let digger = walker("a", (500, 0), "E") + ", assembler = { recipe = 'dig' }";
    let simulation = run(&[digger], &format!("{REGIONS}{content}"), 185);
    let (ore, _) = simulation.content().items().find(|(_, item)| item.name == "ore").unwrap();
    assert_eq!((simulation.item_totals(ore).produced, at(&simulation, "a")), (3, (500, 0)));
}
