use cogline_sim::brains::{Brain, BrainTypes, Mind};
use cogline_sim::input::{Field, Keys};
use cogline_sim::units::Direction;

use super::*;

cogline_sim::parts! {
    struct StalkerParts { body: one Hopper, lamp: optional Body }
}

/// Takes `steps` hops towards the nearest brain of the type `prey`, counting them in its memory.
struct Stalker {
    prey: String,
    steps: i64,
}

impl Brain for Stalker {
    const NAME: &'static str = "stalker";
    type Parts = StalkerParts;

    fn from_keys(keys: &mut Keys<'_>) -> Option<Self> {
        let (prey, steps) =
            (keys.required("prey").and_then(Field::text), keys.or("steps", 3, |steps| steps.integer(0..=9)));
        Some(Self { prey: prey?.to_owned(), steps: steps? })
    }

    fn think(&self, parts: &StalkerParts, mind: &mut Mind<'_>) {
        let Some(body) = parts.body.as_ref().filter(|body| body.is_planted(mind.now())) else { return };
        let [taken, ..] = mind.memory();
        if let Some(prey) = mind.nearest(&self.prey, Vector::centre_of(body.at())).filter(|_| taken < self.steps) {
            mind.hop(body, mind.step_towards(body.at(), prey.position.tile()).unwrap_or(Direction::North));
            mind.remember([taken + 1, 0, 0, 0]);
            parts.lamp.iter().for_each(|lamp| mind.push(lamp, Vector::new(0, 1000)));
        }
    }
}

fn types() -> BrainTypes {
    BrainTypes::new().with::<Stalker>()
}

fn scenario(entities: &[String], rest: &str) -> Scenario {
    Scenario::from_text(text(entities, rest)).brain_types(types())
}

fn stalk(entities: &[String], rest: &str) -> Simulation {
    let blueprint = scenario(entities, rest).load().unwrap().blueprint;
    let mut simulation = Simulation::new(blueprint, Options::new().brain_types(types())).unwrap();
    simulation.step(100).unwrap();
    simulation
}

fn stalker(keys: &str) -> String {
    hopper("s", (5, 0), &format!("brain = {{ type = 'stalker', id = 1, {keys} }}"))
}

#[test]
fn a_hosts_brain_keeps_its_memory_when_it_loses_a_part() {
    let lamp = floater("lamp", (0, 0), "brain = { type = 'stalker', id = 1, part = 'lamp' }");
    let entities = [lamp, stalker("prey = 'hero', steps = 4"), statue("hero", (20, 0))];
    assert_eq!(at(&stalk(&entities, &event(15, "remove = 'lamp'")), "s"), (9, 0));
}

#[test]
fn a_brain_in_the_margin_is_seen_and_a_dormant_one_is_not() {
    let regions = "regions = { chunk = 10, radius = 0, margin = 1, focus = [[0, 0]] }";
    let reached = [15, 25].map(|x| at(&stalk(&[stalker("prey = 'walker'"), walker("w", (x, 0), "S")], regions), "s"));
    assert_eq!(reached, [(8, 0), (5, 0)]);
}

#[test]
fn a_brain_does_not_find_itself() {
    assert_eq!(at(&stalk(&[stalker("prey = 'stalker'")], ""), "s"), (5, 0));
}

#[test]
fn a_hosts_keys_are_checked_like_the_built_in_ones() {
    assert_refused(scenario(&[stalker("prey = 'hero', stpes = 1")], ""), 2, "did you mean `steps`");
    assert_refused(scenario(&[stalker("prey = 'hero', steps = 10")], ""), 2, "limits of 0 to 9");
}

#[test]
fn a_type_that_the_simulation_was_not_given_is_named() {
    let blueprint = scenario(&[stalker("prey = 'hero'")], "").load().unwrap().blueprint;
    let error = Simulation::new(blueprint, Options::new()).map(drop).unwrap_err();
    assert!(error.to_string().contains("`stalker` is not registered"), "{error}");
}
