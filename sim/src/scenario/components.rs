//! The keys of each component. A reader asks for all its keys before it gives up on one.

use super::entity::{EntityReader, Need};
use super::read_all;
use crate::blueprint::{
    AccumulatorSpec, AssemblerSpec, BurnerSpec, ChestSpec, ElectricSpec, Ends, FurnaceSpec, GeneratorSpec, HopperSpec,
    InserterSpec, SinkSpec, SourceSpec,
};
use crate::content::{Amount, FilterId};
use crate::input::{Field, Keys};
use crate::units::{Power, Ratio};

pub(super) fn chest<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<ChestSpec> {
    let slots = keys.required("slots").and_then(|slots| slots.integer(1..=u16::MAX));
    let filter = keys.or("filter", FilterId::ANY, |filter| reader.catalog.filter(filter));
    let field = keys.optional("contents");
    let contents = field.map_or(Some(Vec::new()), |field| contents(reader, field, filter));
    let (slots, filter, contents) = (slots?, filter?, contents?);

    let mut needed = 0;
    for amount in &contents {
        let item = &reader.catalog.content[amount.item];
        needed += u64::from(amount.count.div_ceil(item.stack.into()));
        if needed > slots.into() {
            let (count, name, stack) = (amount.count, &item.name, item.stack);
            return field?.error(format!("{count} `{name}` do not fit: they stack to {stack}, and `slots` is {slots}"));
        }
    }
    Some(ChestSpec { slots, filter, contents })
}

/// Items that must pass a filter, if that could be read. A count of zero is as good as none.
fn contents(reader: &EntityReader<'_, '_>, field: Field<'_>, filter: Option<FilterId>) -> Option<Vec<Amount<u32>>> {
    let amounts = field.entries()?.map(|entry| {
        let (item, count) = (reader.catalog.item_of_key(entry), entry.integer(0..=u32::MAX));
        let (item, count, filter) = (item?, count?, &reader.catalog.content[filter?]);
        if !filter.allows(item) {
            return entry.error(format!("`{}` does not pass this component's filter ({})", entry.key(), filter.name));
        }
        Some(Amount { item, count })
    });
    let mut amounts = read_all(amounts)?;
    amounts.retain(|amount| amount.count > 0);
    Some(amounts)
}

pub(super) fn source<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<SourceSpec> {
    Some(SourceSpec { item: reader.catalog.item(keys.required("item")?)? })
}

pub(super) fn sink(_: &mut EntityReader<'_, '_>, _: &mut Keys<'_>) -> Option<SinkSpec> {
    Some(SinkSpec)
}

pub(super) fn assembler<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<AssemblerSpec> {
    let recipe = keys.required("recipe").and_then(|recipe| reader.catalog.recipe(recipe));
    let speed = keys.or("speed", Ratio::ONE, Field::ratio);
    let power = reader.draw(keys);
    Some(AssemblerSpec { recipe: recipe?, speed: speed?, power: power? })
}

pub(super) fn furnace<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<FurnaceSpec> {
    let smelting = keys.required("category").and_then(|category| reader.catalog.smelting(category));
    let speed = keys.or("speed", Ratio::ONE, Field::ratio);
    let power = reader.draw(keys);
    let (category, filter) = smelting?;
    Some(FurnaceSpec { category, filter, speed: speed?, power: power? })
}

pub(super) fn store<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<Vec<Amount>> {
    read_all(keys.rest().into_iter().map(|limit| {
        let (item, count) = (reader.catalog.item_of_key(limit), limit.integer(1..=u16::MAX));
        Some(Amount { item: item?, count: count? })
    }))
}

pub(super) fn inserter<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<InserterSpec> {
    let cycle = keys.required("cycle").and_then(Field::duration);
    let hand = keys.or("hand", 1, |hand| hand.integer(1..=u16::MAX));
    let power = reader.draw(keys);
    let filter = reader.catalog.lists(keys.optional("allow"), keys.optional("deny"));
    let ends = ends(reader, keys);
    Some(InserterSpec { cycle: cycle?, hand: hand?, power: power?, filter: filter?, ends: ends? })
}

fn ends<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<Ends> {
    let reach = keys.or("reach", 1, |reach| reach.integer(1..=u16::MAX));
    match ["from", "to", "facing"].map(|key| keys.optional(key)) {
        [None, None, None] => keys.field().error("`inserter` needs either `from` and `to`, or `facing`"),
        [None, None, Some(facing)] => Some(Ends::Facing { direction: facing.direction()?, reach: reach? }),
        [_, _, Some(facing)] => facing.error("an inserter has either `from` and `to`, or `facing`, but not both"),
        [_, _, None] => {
            let [from, to] = ["from", "to"].map(|key| reader.link(keys.required(key)?, Need::Container));
            Some(Ends::Named { from: from?, to: to? })
        }
    }
}

pub(super) fn electric<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<ElectricSpec> {
    let grid = reader.catalog.grid(keys.optional("grid"), keys.field());
    let drain = keys.or("drain", Power::ZERO, Field::power);
    Some(ElectricSpec { grid: grid?, drain: drain? })
}

pub(super) fn burner<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<BurnerSpec> {
    let filter = reader.catalog.fuels(keys.optional("filter"), keys.field());
    let contents = keys.or("contents", None, |field| match contents(reader, field, filter)?[..] {
        [] => Some(None),
        [Amount { item, count }] if count <= BurnerSpec::SLOT_LIMIT.into() => {
            Some(Some(Amount { item, count: count as u16 }))
        }
        _ => field.error(format!("a burner has one slot, which holds up to {} of one fuel", BurnerSpec::SLOT_LIMIT)),
    });
    Some(BurnerSpec { filter: filter?, contents: contents? })
}

pub(super) fn generator<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<GeneratorSpec> {
    let power = keys.required("power").and_then(Field::power);
    let grid = reader.catalog.grid(keys.optional("grid"), keys.field());
    Some(GeneratorSpec { power: power?, grid: grid? })
}

pub(super) fn accumulator<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<AccumulatorSpec> {
    let capacity = keys.required("capacity").and_then(Field::energy);
    let power = keys.required("power").and_then(Field::power);
    let grid = reader.catalog.grid(keys.optional("grid"), keys.field());
    Some(AccumulatorSpec { capacity: capacity?, power: power?, grid: grid? })
}

pub(super) fn hopper(_: &mut EntityReader<'_, '_>, keys: &mut Keys<'_>) -> Option<HopperSpec> {
    Some(HopperSpec { hop: keys.required("hop")?.duration()? })
}
