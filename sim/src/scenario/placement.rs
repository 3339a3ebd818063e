//! What can be checked only with all entities in view: their total size, their tiles, and the links between them.

use ahash::{AHashMap, AHashSet};

use super::entity::{Need, PendingLink};
use super::population::EntitySpans;
use crate::blueprint::{Blueprint, EntityIndex, EntitySpec, Placed, Sites};
use crate::content::{Amount, Content, ItemId, RecipeId};
use crate::input::{Problems, Span};
use crate::limits;

/// Checks the entities against each other, and returns the map of buildings.
pub(super) fn check(
    blueprint: &Blueprint,
    spans: &EntitySpans,
    links: &[PendingLink],
    problems: &Problems,
) -> Option<Sites> {
    check_totals(blueprint, spans, problems)?;
    check_links(blueprint, links, problems);
    let sites = place_buildings(blueprint, spans, problems);
    place_hoppers(blueprint, spans, &sites, problems);
    Some(sites)
}

fn check_totals(blueprint: &Blueprint, spans: &EntitySpans, problems: &Problems) -> Option<()> {
    let mut totals = [
        (0, limits::PARTS, "components, slots and stops"),
        (0, limits::COVERED_TILES, "tiles under buildings"),
        (0, limits::TOTAL_POWER.0, "watts in all"),
    ];
    for (block, spans) in blueprint.blocks.iter().zip(spans) {
        for (spec, &span) in block.entities.iter().zip(spans) {
            let tiles = if spec.is_building() { u128::from(spec.size.width) * u128::from(spec.size.height) } else { 0 };
            for ((total, limit, what), each) in
                totals.iter_mut().zip([parts(spec, &blueprint.content), tiles, watts(spec)])
            {
                *total += each * u128::from(block.count);
                if *total > (*limit).into() {
                    problems.error(span, format!("this makes {total} {what}, past the limit of {limit}"));
                    return None;
                }
            }
        }
    }
    Some(())
}

fn parts(spec: &EntitySpec, content: &Content) -> u128 {
    let chests: usize = spec.chests.iter().map(|chest| 1 + usize::from(chest.slots)).sum();
    let recipes = spec.assemblers.iter().map(|assembler| &content[assembler.recipe]);
    let assemblers: usize = recipes.map(|recipe| 1 + recipe.inputs.len() + recipe.outputs.len()).sum();
    let with_a_slot = spec.sources.len() + spec.sinks.len() + spec.burners.len();
    let stops = spec.vehicle.as_ref().map_or(0, |vehicle| vehicle.route.len());
    let power = spec.electrics.len() + spec.generators.len() + spec.accumulators.len();
    let others = spec.store.len() + spec.inserters.len() + spec.docks.len() + spec.brains.len();
    (chests + assemblers + 3 * spec.furnaces.len() + 2 * with_a_slot + stops + power + others) as u128
}

fn watts(spec: &EntitySpec) -> u128 {
    let powers = (spec.assemblers.iter().map(|assembler| assembler.power))
        .chain(spec.furnaces.iter().map(|furnace| furnace.power))
        .chain(spec.inserters.iter().map(|inserter| inserter.power))
        .chain(spec.electrics.iter().map(|electric| electric.drain))
        .chain(spec.generators.iter().map(|generator| generator.power))
        .chain(spec.accumulators.iter().map(|accumulator| accumulator.power));
    powers.map(|power| u128::from(power.0)).sum()
}

fn check_links(blueprint: &Blueprint, links: &[PendingLink], problems: &Problems) {
    let mut checked_docks = AHashSet::new();
    for link in links {
        let Some(target) = blueprint.entity(link.target) else { continue };
        let name = || blueprint.names.label(link.target);
        let refuse = |complaint: &str| problems.error(link.span, format!("`{}` {complaint}", name()));
        match link.need {
            Need::Container if target.spec.vehicle.is_some() => {
                refuse("is a vehicle, which no inserter may name: its route loads and unloads it");
            }
            Need::Container if !target.spec.has_open_slots() => {
                let help =
                    || Some("an inserter reaches a chest, source, sink, assembler, furnace or burner".to_owned());
                problems.warn(link.span, format!("`{}` has no slots that an inserter can reach", name()), help);
            }
            Need::Stop { .. } if !target.spec.is_building() => {
                refuse("cannot be a stop: a stop is a building, which has `at` and does not move");
            }
            Need::Stop { cells } if checked_docks.insert((link.target, cells)) => {
                let docks = target.spec.docks.iter().map(|dock| (dock.gives, dock.cell));
                let recipes = target.spec.assemblers.iter().map(|assembler| assembler.recipe);
                if let Some(complaint) = mismatched_cells(docks, recipes, cells, &blueprint.content) {
                    refuse(&complaint);
                }
            }
            _ => {}
        }
    }
}

/// A dock that charged more or fewer cells than a vehicle has would make or destroy them.
/// Each dock is given as its `gives` and its `cell`.
pub(crate) fn mismatched_cells(
    docks: impl Iterator<Item = (ItemId, ItemId)>,
    recipes: impl Iterator<Item = RecipeId>,
    cells: u16,
    content: &Content,
) -> Option<String> {
    let count = |side: &[Amount], item: ItemId| {
        side.iter().find(|amount| amount.item == item).map_or(0, |amount| u32::from(amount.count))
    };
    let docks: AHashSet<_> = docks.collect();
    let mut cell_items: AHashMap<ItemId, Vec<ItemId>> = AHashMap::new();
    docks.into_iter().for_each(|(gives, cell)| cell_items.entry(gives).or_default().push(cell));
    recipes.map(|recipe| &content[recipe]).find_map(|recipe| {
        recipe.outputs.iter().find_map(|given| {
            let used = cell_items.get(&given.item)?.iter().map(|&cell| count(&recipe.inputs, cell));
            let used = used.filter(|&used| used != u32::from(cells) * u32::from(given.count)).min()?;
            let (name, each) = (&recipe.name, f64::from(used) / f64::from(given.count));
            Some(format!(
                "charges with `{name}`, which uses {each} cells a vehicle, but this vehicle's `cells` is {cells}"
            ))
        })
    })
}

fn place_buildings(blueprint: &Blueprint, spans: &EntitySpans, problems: &Problems) -> Sites {
    let mut sites = Sites::default();
    each_until_refused(blueprint, spans, problems, |entity| {
        let at = entity.at.filter(|_| entity.spec.is_building())?;
        let (tile, other) = sites.insert(at, entity.spec.size, entity.index).err()?;
        Some((format!("overlaps `{}` on tile {tile}", blueprint.names.label(other)), Some(other)))
    });
    sites
}

fn place_hoppers(blueprint: &Blueprint, spans: &EntitySpans, sites: &Sites, problems: &Problems) {
    let mut hoppers = AHashMap::new();
    each_until_refused(blueprint, spans, problems, |entity| {
        let at = entity.at.filter(|_| entity.spec.hopper.is_some())?;
        if blueprint.ground.as_ref().is_some_and(|ground| !ground.is_open(at)) {
            return Some((format!("starts on tile {at}, which is a wall or off the ground"), None));
        }
        let other = sites.get(at).or_else(|| hoppers.insert(at, entity.index))?;
        Some((format!("starts on tile {at}, which is taken by `{}`", blueprint.names.label(other)), Some(other)))
    });
}

/// Visits every entity, and reports the first complaint about each spec: its later copies would say the same.
fn each_until_refused(
    blueprint: &Blueprint,
    spans: &EntitySpans,
    problems: &Problems,
    mut complain: impl FnMut(Placed<'_>) -> Option<(String, Option<EntityIndex>)>,
) {
    for (block, block_spans) in blueprint.blocks.iter().zip(spans) {
        let mut is_refused = vec![false; block.entities.len()];
        for entity in block.placed() {
            let member = entity.member();
            if is_refused[member] {
                continue;
            }
            if let Some((complaint, other)) = complain(entity) {
                is_refused[member] = true;
                let message = format!("`{}` {complaint}", blueprint.names.label(entity.index));
                let help = || Some(format!("that one is at {}", problems.describe(span_of(other?, blueprint, spans)?)));
                problems.error_with_help(block_spans[member], message, help);
            }
        }
    }
}

fn span_of(index: EntityIndex, blueprint: &Blueprint, spans: &EntitySpans) -> Option<Span> {
    let block = blueprint.blocks.partition_point(|block| block.first <= index).checked_sub(1)?;
    Some(spans[block][blueprint.entity(index)?.member()])
}
