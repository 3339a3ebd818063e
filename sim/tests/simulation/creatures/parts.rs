use cogline_sim::brains::Membership;

use super::*;

#[test]
fn wrong_doubled_and_missing_parts_are_refused_with_their_line() {
    let part = |keys: &str| hopper("x", (5, 5), &format!("brain = {{ {keys} }}"));
    let mistakes = [
        (part("type = 'zombi'"), "did you mean `zombie`"),
        (part("type = 'hero', id = 'h', part = 'bdy'"), "did you mean `body`"),
        (part("type = 'hero', id = 'h'"), "only one `body`"),
        (part("type = 'hero', id = 'other'"), "has no `head`"),
        (part("type = 'hero', id = 'h', part = 'head'"), "add `body = {}`"),
        (part("type = 'snake', id = 'h', part = 'segment'"), "is a `hero` at scenario:2"),
        (part("type = 'walker'"), "needs the key `path`"),
        (part("type = 'walker', pth = 'E'"), "did you mean `path`"),
        (part("type = 'walker', path = 'EX'"), "letters N, E, S and W"),
        (part("type = 'wanderer', controller = 0"), "1 to 255"),
        (part("type = 'wanderer', controller = 1, id = 2"), "needs no `id`"),
        (floater("x", (5, 5), "brain = { type = 'wanderer' }"), "add `hopper"),
        (floater("x", (5, 5), HOPPER), "neither a `hopper`"),
        (hopper("x", (5, 5), "force = { x = 1 }"), "add `body = {}`"),
        (floater("x", (5, 5), "log = { to = [0, 0] }"), "add `hopper"),
    ];
    for (entity, words) in mistakes {
        assert_refused(Scenario::from_text(text(&[statue("h", (0, 0)), entity], "")), 4, words);
    }
}

#[test]
fn parts_that_disagree_on_a_key_are_refused() {
    let parts = biped("z", (0, 0), "type = 'zombie', id = 1, sight = 5").replacen("sight = 5", "sight = 6", 1);
    assert_refused(Scenario::from_text(text(&[parts], "")), 3, "another `sight` at scenario:2");
}

#[test]
fn copies_of_a_block_cannot_share_a_controller() {
    let part = hopper("w", (0, 0), "brain = { type = 'wanderer', controller = 1 }");
    assert_refused(
        Scenario::from_text(format!("blocks = [{{ count = 2, step = [1, 0], entities = [{{ {part} }}] }}]")),
        1,
        "only one `body`",
    );
}

#[test]
fn each_copy_of_a_block_has_its_own_brain_and_none_has_a_controllers_id() {
    let block = text(&[biped("z", (0, 0), "type = 'zombie', id = 1")], "");
    let simulation = run(&[], &format!("[[blocks]]\nname = 'b'\ncount = 2\nstep = [3, 0]\n{block}"), 1);
    let brain = |name| simulation.world().get::<Membership>(entity(&simulation, name)).unwrap().brain();
    assert_eq!(brain("b[1].z"), brain("b[1].z-head"));
    assert_ne!(brain("b[0].z"), brain("b[1].z"));
    assert_eq!(brain("b[0].z").controller(), None);
}

#[test]
fn a_block_adds_parts_to_a_brain_of_the_top_level() {
    let segment = hopper("s", (-1, 0), "brain = { type = 'snake', id = 's', part = 'segment' }");
    let block = format!("[[blocks]]\nname = 'tail'\ncount = 30\nstep = [-1, 0]\nentities = [{{ {segment} }}]");
    let simulation = run(&[walker("other", (0, 9), "E"), snake("s", &[(0, 0)], "path = 'N'")], &block, 11);
    assert_eq!(["s0", "tail[0].s", "tail[29].s"].map(|name| at(&simulation, name)), [(0, -2), (0, -1), (-28, 0)]);
}

#[test]
fn of_two_brains_on_one_hopper_the_first_has_its_way() {
    let both = hopper("a", (0, 0), "brain = [{ type = 'walker', path = 'S' }, { type = 'walker', path = 'E' }]");
    assert_eq!(at(&run(&[both, walker("b", (1, 1), "N")], "", 1), "b"), (1, 0));
}

#[test]
fn two_brains_on_one_body_both_push_it() {
    let both =
        floater("f", (8, 0), "brain = [{ type = 'familiar', distance = 2 }, { type = 'familiar', distance = 4 }]");
    assert_near(position(&run(&[statue("hero", (0, 0)), both], "", 300), "f"), (3.0, 0.0));
}

#[test]
fn a_brain_is_gone_with_its_last_part() {
    let entities = [statue("near", (-3, 0)), statue("far", (6, 0)), biped("z", (0, 0), "type = 'zombie', id = 1")];
    let mut simulation = run(&entities, &(event(0, "remove = 'near'") + &event(100, "remove = 'near-head'")), 100);
    assert_eq!(at(&simulation, "z"), (-2, 0));
    simulation.step(200).unwrap();
    assert_eq!(at(&simulation, "z"), (5, 0));
}
