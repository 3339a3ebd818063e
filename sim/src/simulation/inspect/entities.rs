//! Rewrites an entity's components. A field with no rule here is shown as it is, so none can go missing.

use ahash::AHashMap;
use cogline_ecs::Entity;
use cogline_ecs::snapshot::{EntityState, Value};

use super::words::{Words, decimal, fields, joules, number, plainly, watts, word};
use crate::brains::{BrainTypes, Breeds, Membership};
use crate::clock::WorkTime;
use crate::content::{FilterId, GridId, ItemId};
use crate::error::Error;
use crate::inserters::{Inserter, InserterKinds};
use crate::movement::Vector;
use crate::production::{Assembler, Craft, Furnace, MachineKinds};
use crate::resources::Resources;
use crate::slots::{End, FilterObject, Ledger, Sink, Slot, SlotFilters, SlotId};
use crate::units::{Energy, Power};
use crate::vehicles;

/// What an entity's slots are listed as.
pub(super) const SLOT: &str = "slot";

impl Words<'_> {
    pub fn entity(&self, entity: Entity) -> Result<EntityState, Error> {
        let (mut state, own_slots) = (EntityState::of(self.world, entity)?, self.own_slots(entity));
        state.name = Some(self.label(entity)).filter(|label| *label != entity.to_string());
        state.components.remove("ring");
        for (component, instances) in &mut state.components {
            for (instance, value) in instances.iter_mut().enumerate() {
                if let Some(craft) = value.get("craft").filter(|_| matches!(&**component, "assembler" | "furnace")) {
                    *value = craft.clone();
                }
                if let Value::Fields(fields) = value {
                    for (field, value) in fields {
                        *value = self.reword(component, field, value, &own_slots).unwrap_or_else(|| value.clone());
                    }
                }
                self.expand(entity, component, instance, value);
                self.name_entities(value);
            }
        }
        if !own_slots.is_empty() {
            state.components.insert(SLOT.to_owned(), self.ring(entity).map(|slot| self.slot(slot)).collect());
        }
        Ok(state)
    }

    /// The words for a field, if its number alone says what it means.
    fn reword(&self, component: &str, field: &str, value: &Value, own_slots: &AHashMap<SlotId, u32>) -> Option<Value> {
        let int = value.as_int();
        let point = |one: i64| {
            let [x, y] = ["x", "y"].map(|axis| Some(word(decimal(value.get(axis)?.as_int()?, one.into()))));
            Some(Value::List(vec![x?, y?]))
        };
        Some(match (component, field) {
            ("chest" | "store" | "burner" | "assembler" | "furnace", "first_slot" | "first_store_slot")
            | ("source" | "sink", "slot")
            | ("dock", "takes" | "gives" | "cell") => {
                own_slots.get(&SlotId(int? as u32)).map_or_else(|| word("none"), |&place| number(place))
            }
            ("assembler" | "furnace", "due") | ("inserter", "swing_end") | ("capacitor", "lost" | "just_lost") => {
                word(decimal(int?, WorkTime::TICK.0.into()) + "t")
            }
            ("furnace", "ingredient") => word(self.item(ItemId(int? as u16))),
            ("burner", "filter") | ("stop", "load" | "unload") => self.filter(FilterId(int? as u16)),
            ("capacitor" | "generator" | "accumulator", "grid") => self.grid(u16::try_from(int?).ok().map(GridId)),
            ("capacitor", "demand" | "drain") | ("generator" | "accumulator", "power") => watts(Power(int? as u64)),
            ("accumulator", "stored" | "capacity") | ("burner", "energy") => joules(Energy(int? as u64)),
            ("vehicle", "range_left" | "range_of_a_cell") => word(decimal(int?, vehicles::TILE.into())),
            ("vehicle", "from") => point(vehicles::TILE)?,
            ("body", "position" | "velocity") | ("force", "push") => point(Vector::TILE)?,
            ("building" | "hopper" | "stop" | "reach" | "log", "at" | "from" | "to" | "side") => point(1)?,
            _ => return None,
        })
    }

    /// Puts what a component points at in place of the pointer.
    fn expand(&self, entity: Entity, component: &str, instance: usize, value: &mut Value) -> Option<()> {
        let world = self.world;
        let (gone, new): (&[&str], _) = match component {
            "assembler" => {
                (&["kind", "ingredient"], self.machine(&world.instances::<Assembler>(entity).get(instance)?.craft))
            }
            "furnace" => (&["kind"], self.machine(&world.instances::<Furnace>(entity).get(instance)?.craft)),
            "inserter" => {
                (&["kind", "source", "target", "hand"], self.inserter(world.instances(entity).get(instance)?))
            }
            "brain" => (&["breed", "part"], self.brain(world.instances(entity).get(instance)?)?),
            "stop" => (&["ring"], Vec::new()),
            "sink" => {
                let received = world.the::<Ledger>().received(world.instances::<Sink>(entity).get(instance)?.slot);
                let mut received: Vec<_> = received.iter().map(|&(item, count)| (self.item(item), count)).collect();
                received.sort_unstable();
                let received =
                    (!received.is_empty()).then(|| fields(received.iter().map(|&(item, n)| (item, number(n)))));
                (&[], received.map(|received| ("received", received)).into_iter().collect())
            }
            _ => return None,
        };
        let Value::Fields(fields) = value else { return None };
        fields.retain(|(name, _)| !gone.contains(&name.as_str()));
        fields.splice(..0, new.into_iter().map(|(name, value)| (name.to_owned(), value)));
        Some(())
    }

    fn machine(&self, craft: &Craft) -> Vec<(&'static str, Value)> {
        let kinds = self.world.the::<MachineKinds>();
        let recipe = craft.recipe(&kinds[craft.kind]).map_or("none", |recipe| &self.content[recipe].name);
        vec![
            ("recipe", word(recipe)),
            ("speed", word(kinds.speed(craft.kind))),
            ("power", watts(kinds[craft.kind].power)),
        ]
    }

    fn inserter(&self, inserter: &Inserter) -> Vec<(&'static str, Value)> {
        let kind = &self.world.the::<InserterKinds>()[inserter.kind];
        let end = |end: End| match self.place(end.slot) {
            Some((entity, place)) => word(format_args!("{} slot {place}", self.label(entity))),
            None => word("nothing"),
        };
        vec![
            ("from", end(inserter.source)),
            ("to", end(inserter.target)),
            ("cycle", word(format_args!("{}t", kind.cycle().0))),
            ("hand", number(kind.hand)),
            ("power", watts(kind.power)),
            ("filter", self.filter(kind.filter)),
            ("holds", word(self.amount(inserter.hand.count.into(), inserter.hand.item))),
        ]
    }

    fn brain(&self, membership: &Membership) -> Option<Vec<(&'static str, Value)>> {
        let breed = self.world.the::<Breeds>().list().get(membership.breed as usize)?;
        let part = self.world.resource::<BrainTypes>()?.get(&breed.kind)?.rules().get(membership.part as usize)?.name;
        Some(vec![("type", plainly(&breed.label)), ("part", word(part))])
    }

    fn slot(&self, slot: &Slot) -> Value {
        let filters = self.world.the::<SlotFilters>();
        let mut value = fields([
            ("role", word(format!("{:?}", filters.role(slot.filter)).to_lowercase())),
            ("holds", word(self.amount(slot.count().into(), slot.item()))),
            ("limit", number(slot.capacity())),
        ]);
        if let Some(&(FilterObject::Chest(filter) | FilterObject::Fuel(filter))) = filters.object(slot.filter) {
            value.set("filter", self.filter(filter));
        }
        value
    }

    pub(super) fn name_entities(&self, value: &mut Value) {
        match value {
            Value::Entity(entity) => *value = word(self.label(*entity)),
            Value::List(items) => items.iter_mut().for_each(|item| self.name_entities(item)),
            Value::Fields(fields) => fields.iter_mut().for_each(|(_, field)| self.name_entities(field)),
            _ => {}
        }
    }
}
