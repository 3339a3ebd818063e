use cogline_sim::units::{Tick, Tile};

use super::*;

#[test]
fn a_hopper_claims_its_tile_at_take_off_and_lands_a_hop_later() {
    let mut simulation = run(&[walker("a", (0, 0), "ES")], "", 1);
    let hopper = *simulation.world().get::<Hopper>(entity(&simulation, "a")).unwrap();
    assert_eq!((hopper.at(), hopper.came_from()), (Tile::new(1, 0), Tile::new(0, 0)));
    assert_eq!([9, 10].map(|tick| hopper.is_planted(Tick(tick))), [false, true]);
    simulation.step(9).unwrap();
    assert_eq!(at(&simulation, "a"), (1, 0));
    simulation.step(1).unwrap();
    assert_eq!(at(&simulation, "a"), (1, 1));
}

#[test]
fn a_long_queue_moves_as_one_whichever_end_has_the_low_ids() {
    for (path, front, moved) in [("E", "q[2999].w", (3000, 0)), ("W", "q[0].w", (-1, 0))] {
        let block = format!(
            "[[blocks]]\nname = 'q'\ncount = 3000\nstep = [1, 0]\nentities = [{{ {} }}]",
            walker("w", (0, 0), path)
        );
        let mut simulation = start_with(&block, Options::new().threads(2));
        simulation.step(1).unwrap();
        assert_eq!(at(&simulation, front), moved);
        assert!(simulation.world().view::<&Hopper>().iter().all(|hopper| hopper.hops() == 1));
    }
}

#[test]
fn walls_buildings_and_the_edge_stop_a_queue() {
    let entities = [
        walker("a", (0, 0), "E"),
        walker("b", (1, 0), "E"),
        walker("c", (0, 1), "E"),
        walker("d", (0, 2), "E"),
        "at = [3, 1], sink = {}".into(),
    ];
    let simulation = run(&entities, "ground.rows = ['....#.', '......', '......']", 200);
    assert_eq!(["a", "b", "c", "d"].map(|name| at(&simulation, name)), [(2, 0), (3, 0), (2, 1), (5, 2)]);
}

#[test]
fn a_blocked_walker_keeps_its_letter_until_the_tile_is_freed() {
    for blocker in [hopper("rock", (1, 0), ""), "name = 'rock', at = [1, 0], sink = {}".into()] {
        let mut simulation = run(&[walker("a", (0, 0), "ES"), blocker], &event(25, "remove = 'rock'"), 25);
        assert_eq!(at(&simulation, "a"), (0, 0));
        simulation.step(1).unwrap();
        assert_eq!(at(&simulation, "a"), (1, 0));
    }
}

#[test]
fn two_never_swap_and_the_lower_id_wins_a_tile() {
    let entities =
        [walker("a", (0, 0), "E"), walker("b", (1, 0), "W"), walker("c", (7, 3), "N"), walker("d", (7, 1), "S")];
    let simulation = run(&entities, "", 1);
    assert_eq!(["a", "b", "c", "d"].map(|name| at(&simulation, name)), [(0, 0), (1, 0), (7, 2), (7, 1)]);
}

#[test]
fn a_loop_turns_ahead_of_an_outsider_with_a_lower_id() {
    let ring = [("a", (0, 0), "S"), ("b", (0, 1), "E"), ("c", (1, 1), "N"), ("d", (1, 0), "W")];
    let entities: Vec<_> =
        [("x", (-1, 0), "E")].iter().chain(&ring).map(|&(name, at, path)| walker(name, at, path)).collect();
    let simulation = run(&entities, "", 1);
    assert_eq!(["x", "a", "b", "c", "d"].map(|name| at(&simulation, name)), [(-1, 0), (0, 1), (1, 1), (1, 0), (0, 0)]);
}

#[test]
fn a_disabled_walker_stands_and_holds_its_tile() {
    let events = event(0, "disable = 'b'") + &event(33, "enable = 'b'");
    let mut simulation = run(&[walker("a", (0, 0), "E"), walker("b", (1, 0), "E")], &events, 33);
    assert_eq!([at(&simulation, "a"), at(&simulation, "b")], [(0, 0), (1, 0)]);
    simulation.step(1).unwrap();
    assert_eq!([at(&simulation, "a"), at(&simulation, "b")], [(1, 0), (2, 0)]);
}

#[test]
fn one_walker_among_many_that_stand_moves_alone() {
    let block = format!(
        "[[blocks]]\nname = 'rocks'\ncount = 50\nstep = [1, 0]\nentities = [{{ {} }}]",
        hopper("r", (0, 1), "")
    );
    let simulation = run(&[walker("a", (0, 0), "E")], &block, 21);
    assert_eq!([at(&simulation, "a"), at(&simulation, "rocks[2].r")], [(3, 0), (2, 1)]);
}
