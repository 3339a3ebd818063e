use cogline_sim::brains::{Controller, Input};
use cogline_sim::units::Direction;

use super::*;

fn hero_at(simulation: &Simulation, number: u8) -> Option<(i32, i32)> {
    let parts = simulation.controlled_parts(Controller::new(number).unwrap());
    parts.iter().find_map(|&part| simulation.world().get::<Hopper>(part)).map(|body| (body.at().x, body.at().y))
}

fn press(tick: u64, controller: u8, button: &str) -> String {
    event(tick, &format!("input = {{ controller = {controller}, {button} = true }}"))
}

#[test]
fn start_adds_one_hero_on_the_nearest_free_tile() {
    let head = "ground.rows = ['.#.', '...', '.#.']\ncontrollers.spawn = [1, 1]\n";
    let events = [press(0, 1, "start"), press(0, 2, "start"), press(1, 1, "start")].concat();
    let simulation = run(&[hopper("rock", (0, 1), "")], &format!("{head}{events}"), 5);
    assert_eq!([1, 2, 3].map(|number| hero_at(&simulation, number)), [Some((1, 1)), Some((2, 1)), None]);
    assert_eq!(simulation.world().len(), 5);
}

#[test]
fn start_does_nothing_on_ground_that_is_full() {
    let simulation = run(&[hopper("rock", (0, 0), "")], &format!("ground.rows = ['.#']\n{}", press(0, 1, "start")), 2);
    assert_eq!(hero_at(&simulation, 1), None);
}

#[test]
fn a_spawn_far_off_the_ground_means_the_nearest_tile_on_it() {
    let rest = format!("ground.size = [4, 4]\ncontrollers.spawn = [90000000, 2]\n{}", press(0, 1, "start"));
    assert_eq!(hero_at(&run(&[], &rest, 1), 1), Some((3, 2)));
}

#[test]
fn exit_removes_all_parts_and_frees_their_tiles() {
    let simulation = run(&[walker("w", (-1, 0), "E"), player((0, 0))], &press(30, 1, "exit"), 31);
    assert_eq!((simulation.world().len(), at(&simulation, "w")), (1, (0, 0)));
}

#[test]
fn a_controller_steers_only_its_own_brain() {
    let head = hopper("s", (0, 5), "brain = { type = 'snake', controller = 2, part = 'head' }");
    let simulation = run(&[player((0, 0)), head], &event(0, "input = { controller = 2, direction = 'west' }"), 21);
    assert_eq!([at(&simulation, "me"), at(&simulation, "s")], [(0, 0), (-3, 5)]);
}

#[test]
fn input_from_a_host_and_the_same_as_events_give_one_hash() {
    let entities = [biped("z", (6, 6), "type = 'zombie', id = 1")];
    let events = [press(3, 1, "start"), event(10, "input.direction = 'east'"), event(50, "input = {}")].concat();
    let mut hosted = run(&entities, "", 0);
    for tick in 0..90 {
        let input = match tick {
            3 => Input::START,
            10..50 => Input::towards(Direction::East),
            _ => Input::default(),
        };
        hosted.set_input(Controller::FIRST, input);
        hosted.step(1).unwrap();
    }
    assert_eq!(hero_at(&hosted, 1), Some((4, 0)));
    assert_eq!(hosted.hash().unwrap(), run(&entities, &events, 90).hash().unwrap());
}
