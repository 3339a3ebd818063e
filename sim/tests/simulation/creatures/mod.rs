//! Hoppers, free bodies, and the brains and tasks that steer them.

mod bodies;
mod controllers;
pub mod crowds;
mod hopping;
#[cfg(feature = "lua")]
mod lua;
mod mods;
mod parts;
mod regions;
mod tasks;
mod types;

use cogline_ecs::Entity;
use cogline_sim::movement::{Body, Hopper, Vector};
use cogline_sim::scenario::Scenario;
use cogline_sim::{Options, Simulation};

const HOPPER: &str = r#"hopper = { hop = "10t" }"#;

/// One entity for each line of `entities`, the first on line 2, and then `rest`.
fn text(entities: &[String], rest: &str) -> String {
    let rows: String =
        entities.iter().flat_map(|bodies| bodies.lines()).map(|body| format!("{{ {body} }},\n")).collect();
    format!("entities = [\n{rows}]\n{rest}")
}

#[track_caller]
fn start_with(text: &str, options: Options) -> Simulation {
    let loaded = Scenario::from_text(text).load().unwrap_or_else(|error| panic!("{error}"));
    Simulation::new(loaded.blueprint, options).unwrap()
}

#[track_caller]
fn run(entities: &[String], rest: &str, ticks: u64) -> Simulation {
    let mut simulation = start_with(&text(entities, rest), Options::new().threads(1));
    simulation.step(ticks).unwrap();
    simulation
}

/// Asserts that the scenario has one error, on this line, which says these words.
#[track_caller]
fn assert_refused(scenario: Scenario, line: usize, words: &str) {
    let Err(error) = scenario.load() else { panic!("accepted, but should say {words:?}") };
    let [only] = error.errors() else { panic!("more than one error:\n{error}") };
    assert_eq!(only.place.as_ref().and_then(|place| place.line), Some(line), "{error}");
    assert!(error.to_string().contains(words), "lacks {words:?}:\n{error}");
}

/// A named hopper with these other keys.
fn hopper(name: &str, (x, y): (i32, i32), more: &str) -> String {
    format!(r#"name = "{name}", at = [{x}, {y}], {HOPPER}, {more}"#)
}

/// A named free body with these other keys.
fn floater(name: &str, (x, y): (i32, i32), more: &str) -> String {
    format!(r#"name = "{name}", at = [{x}, {y}], body = {{}}, {more}"#)
}

fn walker(name: &str, at: (i32, i32), path: &str) -> String {
    hopper(name, at, &format!(r#"brain = {{ type = "walker", path = "{path}" }}"#))
}

/// A body `name` and a head `name-head`, whose `brain` tables both have these keys.
fn biped(name: &str, at: (i32, i32), keys: &str) -> String {
    let head = floater(&format!("{name}-head"), at, &format!(r#"brain = {{ {keys}, part = "head" }}"#));
    format!("{head}\n{}", hopper(name, at, &format!("brain = {{ {keys} }}")))
}

/// A hero without a controller, which stands still.
fn statue(name: &str, at: (i32, i32)) -> String {
    biped(name, at, &format!(r#"type = "hero", id = "{name}""#))
}

/// The hero of controller 1.
fn player(at: (i32, i32)) -> String {
    biped("me", at, r#"type = "hero", controller = 1"#)
}

/// Segments `name0`, `name1`, ... from the head on.
fn snake(name: &str, tiles: &[(i32, i32)], keys: &str) -> String {
    let part = |(number, &at): (usize, _)| {
        let part = if number == 0 { format!(r#"part = "head", {keys}"#) } else { r#"part = "segment""#.to_owned() };
        hopper(&format!("{name}{number}"), at, &format!(r#"brain = {{ type = "snake", id = "{name}", {part} }}"#))
    };
    tiles.iter().enumerate().map(part).collect::<Vec<_>>().join("\n")
}

fn event(tick: u64, action: &str) -> String {
    format!("[[events]]\nat = \"{tick}t\"\n{action}\n")
}

fn entity(simulation: &Simulation, name: &str) -> Entity {
    simulation.names().find(name).unwrap().entity()
}

#[track_caller]
fn at(simulation: &Simulation, name: &str) -> (i32, i32) {
    let tile = simulation.world().get::<Hopper>(entity(simulation, name)).unwrap().at();
    (tile.x, tile.y)
}

/// Where a free body is, in tiles from the middle of tile `[0, 0]`.
#[track_caller]
fn position(simulation: &Simulation, name: &str) -> (f64, f64) {
    let Vector { x, y } = simulation.world().get::<Body>(entity(simulation, name)).unwrap().position();
    (x as f64 / Vector::TILE as f64 - 0.5, y as f64 / Vector::TILE as f64 - 0.5)
}

#[track_caller]
fn assert_near(got: (f64, f64), want: (f64, f64)) {
    assert!((got.0 - want.0).hypot(got.1 - want.1) < 0.02, "{got:?} is not near {want:?}");
}
