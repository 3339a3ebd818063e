//! The buildings in `snapshots/` that are made of plain components, against the figures in their comments.

use cogline_sim::Options;
use cogline_sim::scenario::Scenario;

use crate::support::Factory;

const SECOND: u64 = 60;

fn load(name: &str) -> Factory {
    Factory::load(
        Scenario::from_file(format!("{}/../snapshots/{name}.toml", env!("CARGO_MANIFEST_DIR"))),
        Options::new(),
    )
}

fn departures(factory: &Factory) -> u64 {
    factory.entity("station").departures.unwrap()
}

#[test]
fn the_charging_station_stores_charge_caps_departures_and_outlasts_a_blackout() {
    let mut factory = load("charging-station");
    assert_eq!(factory.after(49 * SECOND).holds("station", "cell"), 24);
    assert_eq!(factory.trace([53 * SECOND - 1, 53 * SECOND, 74 * SECOND - 1, 74 * SECOND], departures), [0, 1, 7, 8]);
    let [a, b, c, d] = factory.trace([200, 400, 620, 820].map(|seconds| seconds * SECOND), departures);
    assert_eq!([b - a, d - c], [30, 5]);
}

#[test]
fn the_condensing_turbine_hands_back_its_water_and_wastes_nothing_under_a_light_load() {
    let mut factory = load("condensing-turbine");
    let figures = |f: &Factory| [f.item("steam").consumed, f.received("river", "water")];
    let [before, after] = factory.trace([25 * SECOND, 125 * SECOND], figures);
    assert_eq!([after[0] - before[0], after[1] - before[1]], [2000, 1980]);
    let one_heat = 3_000_000 * SECOND;
    assert_eq!(factory.grid("main").delivered.0.div_ceil(one_heat), factory.item("heat").consumed);
}

#[test]
fn the_barrel_route_carries_water_one_way_and_the_same_barrels_back() {
    let mut factory = load("barrel-route");
    let [before, after] = factory.trace([25 * SECOND, 125 * SECOND], |f| f.received("cistern", "water"));
    assert_eq!(after - before, 2500);
    // At this point of the round the filler has one barrel in hand, and the emptier is done.
    assert_eq!(factory.item("empty-barrel").stock + factory.item("full-barrel").stock + 1, 30);
}

#[test]
fn the_burner_assembler_takes_plates_and_coal_through_one_ring_and_gives_only_gears() {
    let mut factory = load("burner-assembler");
    let [before, after] =
        factory.trace([10 * SECOND, 130 * SECOND], |f| [f.received("shop", "gear"), f.item("coal").consumed]);
    assert_eq!([after[0] - before[0], after[1] - before[1]], [120, 3]);
    assert_eq!((factory.entity("shop").received.unwrap().len(), factory.holds("workshop", "coal")), (1, 5));
}
