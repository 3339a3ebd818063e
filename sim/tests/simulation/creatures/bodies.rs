use super::*;

fn ball(keys: &str) -> [String; 1] {
    [format!("name = 'ball', at = [0, 0], {keys}")]
}

#[test]
fn a_body_without_drag_keeps_its_velocity() {
    assert_near(position(&run(&ball("body = { drag = 0, velocity = [3, -1.5] }"), "", 120), "ball"), (6.0, -3.0));
}

#[test]
fn drag_takes_its_share_each_tick() {
    // Half a tile a tick, halved before each step: 1/4 + 1/8 + ...
    assert_near(position(&run(&ball("body = { drag = 0.5, velocity = [30, 0] }"), "", 60), "ball"), (0.5, 0.0));
}

#[test]
fn forces_add_up_and_do_not_pile_up_between_ticks() {
    let simulation = run(&ball("body = { drag = 0 }, force = [{ x = 50 }, { x = -14, y = 18 }]"), "", 20);
    // 36 tiles a second squared is 0.01 a tick squared, and 1 + 2 + ... + 20 is 210.
    assert_near(position(&simulation, "ball"), (2.1, 1.05));
}

#[test]
fn a_body_at_top_speed_stops_at_a_wall_and_slides_along_it() {
    let simulation =
        run(&ball("body = { drag = 0, velocity = [60, 6] }"), "ground.rows = ['..#.', '..#.', '..#.']", 15);
    assert_near(position(&simulation, "ball"), (1.5, 1.5));
}

#[test]
fn a_building_stops_a_body_and_a_hopper_does_not() {
    let [ball] = ball("body = { drag = 0, velocity = [-10, 0] }");
    let simulation = run(&[ball, hopper("rock", (-1, 0), ""), "at = [-4, 0], sink = {}".into()], "", 60);
    assert_near(position(&simulation, "ball"), (-3.5, 0.0));
}

#[test]
fn a_disabled_body_hangs_still() {
    let simulation = run(&ball("body = { drag = 0, velocity = [6, 0] }"), &event(10, "disable = 'ball'"), 60);
    assert_near(position(&simulation, "ball"), (1.0, 0.0));
}
