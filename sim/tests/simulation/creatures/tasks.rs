use super::*;

fn log(at: (i32, i32), (x, y): (i32, i32)) -> String {
    hopper("log", at, &format!("log = {{ to = [{x}, {y}] }}"))
}

fn carrier(entity: String) -> String {
    entity + ", carrier = {}"
}

fn wanderer(name: &str, at: (i32, i32)) -> String {
    carrier(hopper(name, at, "brain = { type = 'wanderer' }"))
}

/// Runs until the log is at its goal, and returns where the carriers are. Checks that it never moves without them.
fn deliver(simulation: &mut Simulation, goal: (i32, i32)) -> [(i32, i32); 2] {
    let three = |simulation: &Simulation| ["log", "a", "b"].map(|name| at(simulation, name));
    for _ in 0..1000 {
        let before = three(simulation);
        simulation.step(1).unwrap();
        let after = three(simulation);
        let steps = [0, 1, 2].map(|one| (after[one].0 - before[one].0, after[one].1 - before[one].1));
        assert!(steps[0] == (0, 0) || steps == [steps[0]; 3], "{before:?} went to {after:?}");
        if after[0] == goal {
            return [after[1], after[2]];
        }
    }
    panic!("the log is stuck: {:?}", three(simulation));
}

#[test]
fn two_creatures_of_different_types_carry_a_log_and_then_go_their_ways() {
    let entities = [
        log((0, 0), (6, 2)),
        carrier(walker("a", (4, 3), "N")),
        carrier(biped("b", (-3, 1), "type = 'zombie', id = 1")),
    ];
    let mut simulation = run(&entities, "", 0);
    assert_eq!(deliver(&mut simulation, (6, 2)), [(7, 2), (5, 2)]);
    simulation.step(30).unwrap();
    assert_eq!(["log", "a"].map(|name| at(&simulation, name)), [(6, 2), (7, -1)]);
}

#[test]
fn the_three_take_the_way_that_is_wide_enough() {
    let ground = "ground.rows = ['.........', '.........', '#.###...#', '.........', '.........']";
    let mut simulation = run(&[log((1, 0), (1, 4)), wanderer("a", (0, 0)), wanderer("b", (2, 0))], ground, 0);
    assert_eq!(deliver(&mut simulation, (1, 4)), [(0, 4), (2, 4)]);
}

#[test]
fn if_one_of_the_three_is_blocked_none_moves() {
    let entities = [log((1, 0), (6, 0)), wanderer("a", (0, 0)), wanderer("b", (2, 0)), hopper("rock", (4, 0), "")];
    let mut simulation = run(&entities, &format!("ground.size = [9, 1]\n{}", event(100, "remove = 'rock'")), 100);
    assert_eq!(["a", "log", "b"].map(|name| at(&simulation, name).0), [1, 2, 3]);
    assert_eq!(deliver(&mut simulation, (6, 0)), [(5, 0), (7, 0)]);
}

#[test]
fn a_slow_carrier_sets_the_pace() {
    let entities = [log((1, 0), (9, 0)), wanderer("a", (0, 0)), wanderer("b", (2, 0)).replace("10t", "30t")];
    assert_eq!(at(&run(&entities, "", 61), "log"), (4, 0));
}

#[test]
fn losing_a_carrier_lets_go_of_the_other() {
    let entities = [log((1, 0), (20, 0)), carrier(walker("a", (0, 0), "S")), wanderer("b", (2, 0))];
    let simulation = run(&entities, &event(25, "remove = 'b'"), 51);
    assert_eq!([at(&simulation, "log"), at(&simulation, "a")], [(4, 0), (3, 3)]);
}

#[test]
fn the_nearest_carriers_are_called_and_a_spare_one_replaces_a_lost_one() {
    let entities =
        [log((1, 0), (9, 0)), carrier(statue("b", (5, 5))), wanderer("a", (0, 0)), wanderer("first", (2, 0))];
    let mut simulation = run(&entities, &event(25, "remove = 'first'"), 25);
    assert_eq!([at(&simulation, "log"), at(&simulation, "b")], [(4, 0), (5, 5)]);
    deliver(&mut simulation, (9, 0));
}

#[test]
fn a_floating_creature_carries_too() {
    let entities =
        [log((1, 0), (6, 0)), wanderer("a", (0, 0)), carrier(floater("b", (4, 3), "brain = { type = 'familiar' }"))];
    let mut simulation = run(&entities, "", 10);
    assert_eq!(at(&simulation, "log"), (1, 0));
    simulation.step(190).unwrap();
    assert_eq!(at(&simulation, "log"), (6, 0));
    assert_near(position(&simulation, "b"), (7.0, 0.0));
}

#[test]
fn a_haul_goes_on_beyond_the_regions() {
    let regions = "regions = { chunk = 4, radius = 0, margin = 0, focus = [[0, 0]] }";
    let mut simulation = run(&[log((1, 0), (20, 0)), wanderer("a", (0, 0)), wanderer("b", (2, 0))], regions, 0);
    deliver(&mut simulation, (20, 0));
    simulation.step(15).unwrap();
    assert!(simulation.world().is_dormant(entity(&simulation, "a")));
}

#[test]
fn a_log_that_can_get_no_nearer_lets_go() {
    let entities = [log((1, 0), (7, 0)), carrier(walker("a", (0, 0), "W")), wanderer("b", (2, 0))];
    let simulation = run(&entities, "ground.rows = ['.....#...']", 100);
    assert_eq!([at(&simulation, "log"), at(&simulation, "a")], [(3, 0), (0, 0)]);
}
