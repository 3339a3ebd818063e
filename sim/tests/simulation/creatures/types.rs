use super::*;

fn stick(tick: u64, direction: &str) -> String {
    event(tick, &format!("input = {{ direction = '{direction}' }}"))
}

#[test]
fn a_heros_head_leans_first_and_its_body_hops_after_it() {
    let mut simulation = run(&[player((0, 0))], &(stick(0, "south") + &event(100, "input = {}")), 2);
    assert!(position(&simulation, "me-head").1 > 0.05);
    assert_eq!(at(&simulation, "me"), (0, 0));
    simulation.step(198).unwrap();
    // The stick was held for ten hops' time, and then the spring brings the head to rest over the body.
    assert_eq!(at(&simulation, "me"), (0, 10));
    assert_near(position(&simulation, "me-head"), (0.0, 10.0));
}

#[test]
fn a_hero_goes_on_without_its_head_or_its_body() {
    let headless = run(&[player((0, 0))], &(event(0, "remove = 'me-head'") + &stick(0, "east")), 21);
    assert_eq!(at(&headless, "me"), (3, 0));
    let bodiless = run(&[player((0, 0))], &(event(0, "remove = 'me'") + &stick(0, "east")), 60);
    assert!(position(&bodiless, "me-head").0 > 5.0);
}

#[test]
fn a_zombie_finds_the_way_round_a_wall_to_the_nearest_hero() {
    let entities = [statue("far", (11, 0)), statue("near", (4, 0)), biped("z", (2, 0), "type = 'zombie', id = 1")];
    let ground = "ground.rows = ['...#........', '.#.#........', '.###........', '............']";
    let mut simulation = run(&entities, ground, 400);
    assert_eq!(at(&simulation, "z"), (4, 1));
    simulation.step(100).unwrap();
    assert_eq!(at(&simulation, "z"), (4, 1));
}

#[test]
fn a_zombie_stands_still_with_no_hero_in_sight() {
    let entities = [statue("far", (6, 0)), biped("z", (0, 0), "type = 'zombie', id = 1, sight = 5")];
    assert_eq!(at(&run(&entities, "", 100), "z"), (0, 0));
}

#[test]
fn of_two_heroes_equally_near_the_first_is_chased() {
    let entities = [statue("east", (4, 0)), statue("west", (-4, 0)), biped("z", (0, 0), "type = 'zombie', id = 1")];
    assert_eq!(at(&run(&entities, "", 100), "z"), (3, 0));
}

#[test]
fn a_snakes_segments_follow_its_head() {
    let simulation = run(&[snake("s", &[(2, 0), (1, 0), (0, 0)], "path = 'ESS'")], "", 11);
    assert_eq!(["s0", "s1", "s2"].map(|name| at(&simulation, name)), [(3, 1), (3, 0), (2, 0)]);
}

#[test]
fn no_outsider_cuts_into_a_snake() {
    let mut simulation = run(&[walker("w", (2, 1), "N"), snake("s", &[(2, 0), (1, 0), (0, 0)], "path = 'E'")], "", 11);
    assert_eq!(["w", "s0", "s2"].map(|name| at(&simulation, name)), [(2, 1), (4, 0), (2, 0)]);
    simulation.step(10).unwrap();
    assert_eq!(at(&simulation, "w"), (2, 0));
}

#[test]
fn a_snake_closes_the_gap_of_a_lost_segment() {
    let rest = "ground.size = [8, 1]\n".to_owned() + &event(5, "remove = 's1'");
    let simulation = run(&[snake("s", &[(3, 0), (2, 0), (1, 0), (0, 0)], "path = 'E'")], &rest, 100);
    assert_eq!(["s0", "s2", "s3"].map(|name| at(&simulation, name)), [(7, 0), (6, 0), (5, 0)]);
}

#[test]
fn a_familiar_comes_to_its_distance_from_either_side() {
    let familiar = |name, at| floater(name, at, "brain = { type = 'familiar', distance = 2.5 }");
    let simulation = run(&[statue("hero", (0, 0)), familiar("far", (9, 0)), familiar("close", (0, 1))], "", 300);
    assert_near(position(&simulation, "far"), (2.5, 0.0));
    assert_near(position(&simulation, "close"), (0.0, 2.5));
}

#[test]
fn wanderers_go_all_ways_and_follow_the_seed() {
    let steps = |seed: u64| {
        let wanderer = hopper("w", (0, 0), "brain = { type = 'wanderer' }");
        let rest =
            format!("seed = {seed}\n[[blocks]]\nname = 'b'\ncount = 200\nstep = [3, 0]\nentities = [{{ {wanderer} }}]");
        let simulation = run(&[], &rest, 1);
        (0..200)
            .map(|copy| at(&simulation, &format!("b[{copy}].w")))
            .zip(0..)
            .map(|((x, y), copy)| (x - 3 * copy, y))
            .collect::<Vec<_>>()
    };
    let first = steps(1);
    for way in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        assert!((30..70).contains(&first.iter().filter(|&&step| step == way).count()), "{way:?}");
    }
    assert_eq!(first, steps(1));
    assert_ne!(first, steps(2));
}

#[test]
fn a_wanderer_rests_after_each_hop() {
    let simulation = run(&[hopper("w", (0, 0), "brain = { type = 'wanderer', rest = '15t' }")], "", 100);
    assert_eq!(simulation.world().get::<Hopper>(entity(&simulation, "w")).unwrap().hops(), 4);
}
