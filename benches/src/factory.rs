//! The benchmark's factory as a scenario, run by the product's own simulation.

use cogline_bench_harness::Roster;
use cogline_bench_harness::workloads::factory::{
    self, ASSEMBLER_POWER, BASE_SUPPLY, Building, Factory, INSERTER_POWER, ITEMS, PEAK_SUPPLY, Plan, RECIPES, STACK,
};
use cogline_bench_harness::workloads::{FACTORY, FACTORY_SLEEPING};
use cogline_sim::scenario::Scenario;
use cogline_sim::{Options, Simulation};
use serde_json::{Map, Value, json};

use crate::layouts::LAYOUTS;

pub(crate) fn enter(roster: &mut Roster) {
    for (name, layout) in LAYOUTS {
        for (workload, sleep) in [(&FACTORY, false), (&FACTORY_SLEEPING, true)] {
            roster.library(name).case(workload, move |setup| {
                factory::case(setup, |plan| {
                    let options = Options::new().layout(layout).threads(setup.threads).sleep(sleep);
                    Product(Simulation::new(scenario(plan).load().unwrap().blueprint, options).unwrap())
                })
            });
        }
    }
}

struct Product(Simulation);

impl Factory for Product {
    fn step(&mut self, ticks: u64) {
        self.0.step(ticks).unwrap();
    }

    fn item_totals(&self, item: usize) -> [u64; 2] {
        let totals = self.0.item_totals(self.0.content().item_named(ITEMS[item]).unwrap());
        [totals.produced, totals.consumed]
    }

    fn energy_delivered(&self) -> u64 {
        self.0.content().grids().map(|(grid, _)| self.0.grid_figures(grid).delivered.0).sum()
    }
}

pub(crate) fn scenario(plan: &Plan) -> Scenario {
    let amounts = |amounts: &[(usize, u16)]| -> Map<_, _> {
        amounts.iter().map(|&(item, count)| (ITEMS[item].into(), count.into())).collect()
    };
    let recipes = RECIPES.iter().map(|recipe| {
        let table =
            json!({ "time": ticks(recipe.ticks), "in": amounts(recipe.inputs), "out": amounts(&[recipe.output]) });
        (ITEMS[recipe.output.0].into(), table)
    });
    let generator = |name, supply| json!({ "name": name, "generator": { "power": watts(supply * plan.line_count()) } });
    let events = factory::outages().flat_map(|(start, end)| {
        [json!({ "at": ticks(start), "disable": "peak" }), json!({ "at": ticks(end), "enable": "peak" })]
    });
    let entities = plan.lines.iter().enumerate().flat_map(|(line, buildings)| {
        buildings.iter().enumerate().map(move |(place, building)| entity(line, place, *building))
    });
    Scenario::from_json(json!({
        "ticks": 900,
        "items": ITEMS.iter().map(|&item| (item.into(), json!({ "stack": STACK }))).collect::<Map<_, _>>(),
        "recipes": recipes.collect::<Map<_, _>>(),
        "entities": [generator("base", BASE_SUPPLY), generator("peak", PEAK_SUPPLY)],
        "blocks": [{ "name": "lines", "count": plan.copies, "entities": entities.collect::<Vec<_>>() }],
        "events": events.collect::<Vec<_>>(),
    }))
}

fn entity(line: usize, place: usize, building: Building) -> Value {
    let name = |place: usize| format!("line-{line}-{place}");
    let mut entity = match building {
        Building::Source { item } => json!({ "source": { "item": ITEMS[item] } }),
        Building::Sink => json!({ "sink": {} }),
        Building::Chest { slots } => json!({ "chest": { "slots": slots } }),
        Building::Assemblers { recipe, count, quarters } => {
            let (recipe, speed) = (ITEMS[RECIPES[recipe].output.0], quarters as f64 / 4.0);
            let assembler = json!({ "recipe": recipe, "speed": speed, "power": watts(ASSEMBLER_POWER.working) });
            json!({ "assembler": vec![assembler; count], "electric": { "drain": watts(ASSEMBLER_POWER.drain) } })
        }
        Building::Inserter { from, to, cycle, hand } => json!({
            "inserter": {
                "from": name(from), "to": name(to), "cycle": ticks(cycle), "hand": hand,
                "power": watts(INSERTER_POWER.working),
            },
            "electric": { "drain": watts(INSERTER_POWER.drain) },
        }),
    };
    entity["name"] = name(place).into();
    entity
}

fn ticks(ticks: u64) -> String {
    format!("{ticks}t")
}

fn watts(watts: u64) -> String {
    format!("{watts}W")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factory_makes_motors_and_runs_short_of_power_only_in_an_outage() {
        let blueprint = scenario(&Plan::of(256)).load().unwrap().blueprint;
        let mut factory = Product(Simulation::new(blueprint, Options::new()).unwrap());
        let mut shortfall_after = |ticks| {
            factory.step(ticks);
            let figures = factory.0.grid_figures(factory.0.content().grids().next().unwrap().0);
            figures.demanded.0 - figures.delivered.0
        };
        let (warm, before_outage, after_outage) = (shortfall_after(600), shortfall_after(45), shortfall_after(15));
        assert_eq!(warm, before_outage);
        assert!(after_outage > before_outage);
        assert!(factory.item_totals(ITEMS.len() - 1)[1] > 0);
    }
}
