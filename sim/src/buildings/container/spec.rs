//! The keys of `chest`, `source` and `sink`.

use super::components::{Chest, ItemSource, Sink};
use crate::base::content::{Amount, FilterId, ItemId};
use crate::factory::links::Profile;
use crate::factory::reader::Reader;
use crate::factory::slots::{FilterObject, SlotFilter};
use crate::factory::{Estimator, IdMut, Needs, Site, Spec, SpecContext, Verdict, ensure};
use crate::input::Keys;

/// Slots that hold one stack each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChestSpec {
    /// How many slots; at least 1.
    pub slots: u16,
    /// What they take.
    pub filter: FilterId,
    /// What it starts with, in order of name. It fits the slots and passes the filter.
    pub contents: Vec<Amount<u32>>,
}

fn chest<'a>(reader: &mut Reader<'a, '_>, keys: &mut Keys<'a>) -> Option<ChestSpec> {
    let slots = keys.required("slots").and_then(|slots| slots.integer(1..=u16::MAX));
    let filter = keys.or("filter", FilterId::ANY, |filter| reader.catalog.filter(filter));
    let field = keys.optional("contents");
    let contents = field.map_or(Some(Vec::new()), |field| reader.contents(field, filter));
    let slots = slots?;
    let filter = filter?;
    let contents = contents?;

    let mut needed = 0;
    for amount in &contents {
        let item = &reader.catalog.content[amount.item];
        needed += u64::from(amount.count.div_ceil(item.stack.into()));
        if needed > slots.into() {
            let count = amount.count;
            let name = &item.name;
            let stack = item.stack;
            return field?.error(format!("{count} `{name}` do not fit: they stack to {stack}, and `slots` is {slots}"));
        }
    }
    Some(ChestSpec { slots, filter, contents })
}

impl Spec for ChestSpec {
    fn read<'a>(reader: &mut Reader<'a, '_>, entity: &mut Keys<'a>) -> Option<Vec<Self>> {
        reader.several(entity, "chest", chest)
    }

    fn ids(&mut self, each: &mut dyn FnMut(IdMut)) {
        each(IdMut::Filter(&mut self.filter));
        for amount in &mut self.contents {
            each(IdMut::Item(&mut amount.item));
        }
    }

    fn check(&self, context: &SpecContext) -> Verdict {
        let stacks = self
            .contents
            .iter()
            .map(|amount| u64::from(amount.count.div_ceil(context.content[amount.item].stack.into())));
        ensure(self.slots > 0 && stacks.sum::<u64>() <= self.slots.into(), || "a chest has too few slots".into())
    }

    fn needs(&self, _: &mut Estimator) -> Needs {
        Needs { slots: self.slots.into(), filters: 1, ..Needs::COMPONENT }
    }

    fn build(&self, site: &mut Site) {
        let content = site.content;
        let filter = site.filters.intern(FilterObject::Chest(self.filter));
        let mut stacks = self.contents.iter().flat_map(|&Amount { item, count }| {
            let stack = content[item].stack;
            (0..count).step_by(stack.into()).map(move |done| (item, (count - done).min(stack.into()) as u16, stack))
        });
        let ids = (0..self.slots).map(|_| {
            let (item, count, capacity) = stacks.next().unwrap_or((ItemId::NONE, 0, 0));
            site.ring.push(filter, item, count, capacity)
        });
        let first_slot = ids.reduce(|first, _| first).unwrap_or_default();
        site.builder.add(Chest { first_slot, slots: self.slots.into() });
    }

    fn profile(&self, profile: &mut Profile) {
        profile.has_open_slots = true;
    }
}

/// An endless supply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceSpec {
    /// What it gives.
    pub item: ItemId,
}

fn source<'a>(reader: &mut Reader<'a, '_>, keys: &mut Keys<'a>) -> Option<SourceSpec> {
    Some(SourceSpec { item: reader.catalog.item(keys.required("item")?)? })
}

impl Spec for SourceSpec {
    fn read<'a>(reader: &mut Reader<'a, '_>, entity: &mut Keys<'a>) -> Option<Vec<Self>> {
        reader.several(entity, "source", source)
    }

    fn ids(&mut self, each: &mut dyn FnMut(IdMut)) {
        each(IdMut::Item(&mut self.item));
    }

    fn needs(&self, _: &mut Estimator) -> Needs {
        Needs { slots: 1, ..Needs::COMPONENT }
    }

    fn build(&self, site: &mut Site) {
        let slot = site.ring.push(SlotFilter::SOURCE, self.item, 0, u16::MAX);
        site.ledger.add_meter(slot);
        site.builder.add(ItemSource { slot });
    }

    fn profile(&self, profile: &mut Profile) {
        profile.has_open_slots = true;
    }
}

/// Takes everything.
#[derive(Clone, Debug, PartialEq)]
pub struct SinkSpec;

impl Spec for SinkSpec {
    fn read<'a>(reader: &mut Reader<'a, '_>, entity: &mut Keys<'a>) -> Option<Vec<Self>> {
        reader.several(entity, "sink", |_, _| Some(Self))
    }

    fn ids(&mut self, _: &mut dyn FnMut(IdMut)) {}

    fn needs(&self, _: &mut Estimator) -> Needs {
        Needs { slots: 1, ..Needs::COMPONENT }
    }

    fn build(&self, site: &mut Site) {
        let slot = site.ring.push_sink(|sink| site.ledger.open_account(sink));
        site.builder.add(Sink { slot });
    }

    fn profile(&self, profile: &mut Profile) {
        profile.has_open_slots = true;
    }
}
