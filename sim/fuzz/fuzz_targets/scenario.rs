//! Damages a valid scenario as a tree, so that every input gets past the TOML layer.
//!
//! Run it from `sim/` with `cargo +nightly fuzz run scenario`.
#![no_main]

use std::sync::LazyLock;

use cogline_sim::blueprint::{Blueprint, Placed};
use cogline_sim::report::{Recorder, Recording};
use cogline_sim::scenario::Scenario;
use cogline_sim::{Options, Simulation};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};

static VALID: LazyLock<Value> = LazyLock::new(|| toml::from_str(include_str!("everything.toml")).unwrap());

/// The JSON pointer of every value in the valid scenario.
static POINTERS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut pointers = vec![String::new()];
    let mut next = 0;
    while let Some(parent) = pointers.get(next).cloned() {
        match VALID.pointer(&parent).unwrap() {
            Value::Array(values) => pointers.extend((0..values.len()).map(|position| format!("{parent}/{position}"))),
            Value::Object(map) => pointers.extend(map.keys().map(|key| format!("{parent}/{key}"))),
            _ => {}
        }
        next += 1;
    }
    pointers
});

fuzz_target!(|bytes: &[u8]| {
    let Ok(scenario) = damage(&mut Unstructured::new(bytes)) else { return };
    match scenario.load() {
        Err(error) => assert!(!error.errors().is_empty() && error.to_string().starts_with("error")),
        Ok(loaded) => {
            loaded.warnings.iter().for_each(|warning| assert!(warning.to_string().starts_with("warning")));
            check(loaded.blueprint);
        }
    }
});

fn damage(input: &mut Unstructured<'_>) -> Result<Scenario> {
    let mut tree = VALID.clone();
    let mut overrides = Vec::new();
    for _ in 0..input.int_in_range(1..=6)? {
        let (target, donor) = (input.choose(&POINTERS)?, input.choose(&POINTERS)?);
        let value = match input.int_in_range(0..=5)? {
            0 => json!(input.choose(&[0_i64, 1, 2, -1, 1024, 65_535, 65_536, 100_000_000, 1 << 32, i64::MAX])?),
            1 => json!(input.arbitrary::<f64>()?),
            2 => json!(input.arbitrary::<&str>()?),
            3 => {
                json!(format!("{}{}", input.arbitrary::<f32>()?, input.choose(&["t", "s", "h", "W", "GW", "J", "GJ"])?))
            }
            _ => VALID.pointer(donor).cloned().unwrap_or_default(),
        };
        match (input.int_in_range(0..=7)?, tree.pointer_mut(target)) {
            (0, _) => overrides.push(format!(
                "{}{}",
                input.choose(&["", "row.", "row[1].", "bay."])?,
                input.arbitrary::<&str>()?
            )),
            (1, Some(node)) => *node = Value::Null,
            (2, Some(node)) => *node = json!([node, node]),
            (3..=5, Some(Value::Object(map))) => drop(map.insert(donor.rsplit('/').next().unwrap().to_owned(), value)),
            (3..=5, Some(Value::Array(values))) => values.push(value),
            (_, Some(node)) => *node = value,
            (_, None) => {}
        }
    }
    Ok(overrides.into_iter().fold(Scenario::from_json(tree), Scenario::set))
}

fn check(blueprint: Blueprint) {
    let count = blueprint.entity_count();
    for (position, entity) in blueprint.entities().enumerate().take(1000) {
        assert_eq!(entity.index.0 as usize, position);
        assert_eq!(blueprint.entity(entity.index).map(|found| found.at), Some(entity.at));
        if let Some(name) = blueprint.names.name(entity.index) {
            assert_eq!(blueprint.names.find(&name), Some(entity.index));
        }
        let ends = entity.spec.inserters.iter().flat_map(|inserter| entity.ends(inserter.ends, &blueprint.sites));
        assert!(ends.flatten().all(|end| (end.0 as usize) < count));
    }
    // What the reader accepts must build and run. Large factories would only make the fuzzer slow.
    let slots = |entity: Placed<'_>| entity.spec.chests.iter().map(|chest| usize::from(chest.slots)).sum::<usize>();
    if count < 100 && blueprint.entities().map(slots).sum::<usize>() < 2000 {
        let mut simulation = Simulation::new(blueprint, Options::new()).unwrap();
        let mut recorder = Recorder::new(&mut simulation, Recording::new());
        recorder.step(&mut simulation, 20).unwrap();
        simulation.verify().unwrap();
        recorder.html(&simulation, "");
    }
}
