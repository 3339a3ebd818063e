//! One entity: its prototype, its components, and the rules that hold between them.

use super::brain::BrainReader;
use super::catalog::Catalog;
use super::{components, creature, read_all, vehicle};
use crate::blueprint::{BodySpec, EntityIndex, EntitySpec, Link, NameList, Names};
use crate::brains::BrainTypes;
use crate::content::Amount;
use crate::input::{Field, Keys, Span, Table, Value, suggest};
use crate::limits;
use crate::units::{Power, Size};

/// What an entity must be for a link to it to make sense.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need {
    /// An end of an inserter.
    Container,
    /// A stop of a vehicle with this many cells.
    Stop { cells: u16 },
}

/// A link that can be checked only when all entities have been read.
pub(super) struct PendingLink {
    pub(super) target: EntityIndex,
    pub(super) need: Need,
    pub(super) span: Span,
}

pub(super) struct EntityReader<'a, 'c> {
    pub(super) catalog: Catalog<'c>,
    pub(super) brains: BrainReader<'a, 'c>,
    prototypes: &'a Table,
    names: &'c Names,
    siblings: Option<&'c NameList>,
    /// The first entity of the first copy; `None` if there are no copies.
    first: Option<EntityIndex>,
    links: Vec<PendingLink>,
    /// The first `power` of the entity that needs a supply.
    first_draw: Option<Field<'a>>,
    is_exhausted: bool,
}

/// The `name` of an entity or a block, and where it stands.
pub(super) fn name_of(table: Field<'_>) -> Option<(&str, Field<'_>)> {
    let field = Field::of_entry(table.as_table()?.get("name")?, table.problems());
    Some((field.name()?, field))
}

/// The entity that a name means outside any block.
pub(super) fn find_entity(field: Field<'_>, names: &Names, siblings: Option<&NameList>) -> Option<EntityIndex> {
    let name = field.text()?;
    names.find(name).or_else(|| {
        let help = || {
            let near = names.near(name);
            let known = names.top_level.iter().chain(siblings.into_iter().flat_map(NameList::iter));
            suggest(name, known.map(|(_, name)| name).chain(near.iter().map(String::as_str)))
        };
        field.problems().error_with_help(field.span(), format!("unknown entity `{name:.80}`"), help);
        None
    })
}

impl<'a, 'c> EntityReader<'a, 'c> {
    pub(super) fn new(catalog: Catalog<'c>, prototypes: &'a Table, names: &'c Names, types: &'c BrainTypes) -> Self {
        let (brains, links) = (BrainReader::new(types), Vec::new());
        Self {
            catalog,
            brains,
            prototypes,
            names,
            siblings: None,
            first: None,
            links,
            first_draw: None,
            is_exhausted: false,
        }
    }

    /// Reads the entities that follow as members of this block, or of the top level.
    pub(super) fn enter(&mut self, block: Option<usize>, first: Option<EntityIndex>) {
        self.siblings = block.map(|block| &self.names.blocks[block].members);
        self.first = first;
    }

    pub(super) fn into_links(self) -> Vec<PendingLink> {
        self.links
    }

    pub(super) fn read(&mut self, field: Field<'a>) -> Option<EntitySpec> {
        self.check_budget(field)?;
        let prototype = match field.as_table()?.get("prototype") {
            Some(name) => Some(self.prototype(Field::of_entry(name, field.problems()))?),
            None => None,
        };
        field.table_over(prototype, |keys| {
            keys.optional("name");
            keys.optional("prototype");
            self.read_components(keys)
        })
    }

    /// A prototype may be incomplete, and one that no entity uses may name content that this scenario lacks.
    pub(super) fn check_prototype(&mut self, field: Field<'a>) {
        field.key_as_name();
        if self.check_budget(field).is_some() {
            field.problems().check_form(|| drop(field.table(|keys| self.read_components(keys))));
        }
    }

    /// The entity that a name means here: this copy's if it has one, else the top level's.
    pub(super) fn link(&mut self, field: Field<'a>, need: Need) -> Option<Link> {
        let sibling = self.siblings.and_then(|siblings| siblings.number(field.text()?));
        let link = match sibling {
            Some(member) => Link::Sibling(member),
            None => Link::Fixed(find_entity(field, self.names, self.siblings)?),
        };
        if let Some(first) = self.first {
            self.links.push(PendingLink { target: link.resolve(first), need, span: field.span() });
        }
        Some(link)
    }

    /// The `power` of a machine or an inserter.
    pub(super) fn draw(&mut self, keys: &mut Keys<'a>) -> Option<Power> {
        keys.or("power", Power::ZERO, |field| {
            let power = field.power()?;
            self.first_draw = self.first_draw.or((power > Power::ZERO).then_some(field));
            Some(power)
        })
    }

    fn prototype(&self, name: Field<'a>) -> Option<&'a Table> {
        match self.prototypes.get(name.text()?) {
            Some(entry) => Field::of_entry(entry, name.problems()).as_table(),
            None => name.unknown("prototype", self.prototypes.entries().iter().map(|entry| &*entry.key)),
        }
    }

    fn check_budget(&mut self, field: Field<'_>) -> Option<()> {
        if !self.is_exhausted && field.problems().values_read() > limits::VALUES {
            self.is_exhausted = true;
            field.error::<()>(format!("with prototypes filled in, this passes the limit of {} values", limits::VALUES));
        }
        (!self.is_exhausted).then_some(())
    }

    fn read_components(&mut self, keys: &mut Keys<'a>) -> Option<EntitySpec> {
        self.first_draw = None;
        let at = keys.or("at", None, |at| at.tile().map(Some));
        let size = keys.or("size", Size::default(), |size| {
            size.pair(1..=limits::BUILDING_SIDE).map(|[width, height]| Size { width, height })
        });
        let chests = self.several(keys, "chest", components::chest);
        let sources = self.several(keys, "source", components::source);
        let sinks = self.several(keys, "sink", components::sink);
        let assemblers = self.several(keys, "assembler", components::assembler);
        let furnaces = self.several(keys, "furnace", components::furnace);
        let store = self.several(keys, "store", components::store).and_then(|stores| self.one_store(stores, keys));
        let inserters = self.several(keys, "inserter", components::inserter);
        let electrics = self.several(keys, "electric", components::electric);
        let burners = self.several(keys, "burner", components::burner);
        let generators = self.several(keys, "generator", components::generator);
        let accumulators = self.several(keys, "accumulator", components::accumulator);
        let vehicle = self.single(keys, "vehicle", vehicle::vehicle);
        let docks = self.several(keys, "dock", |reader, keys| vehicle::dock(reader, keys, store.as_deref()));
        let hopper = self.single(keys, "hopper", components::hopper);
        let body = self.single(keys, "body", |_, keys| creature::body(keys));
        let forces = self.several(keys, "force", |_, keys| creature::force(keys));
        let brains = self.several(keys, "brain", |reader, keys| reader.brains.draft(keys));
        let log = self.single(keys, "log", |_, keys| creature::log(keys, at.flatten()));
        let carrier = self.single(keys, "carrier", |_, _| Some(()));
        let (body, forces, brains) = (body?, forces?, brains?);
        if body.is_none() && !forces.is_empty() {
            return keys.field().error("a `force` pushes a free body: add `body = {}` to its entity");
        }
        let spec = EntitySpec {
            at: at?,
            size: size?,
            chests: chests?,
            sources: sources?,
            sinks: sinks?,
            assemblers: assemblers?,
            furnaces: furnaces?,
            store: store?,
            inserters: inserters?,
            electrics: electrics?,
            burners: burners?,
            generators: generators?,
            accumulators: accumulators?,
            vehicle: vehicle?,
            docks: docks?,
            hopper: hopper?,
            body: body.map(|body| BodySpec { forces, ..body }),
            brains: Vec::new(),
            log: log?,
            is_carrier: carrier?.is_some(),
        };
        if let Some(complaint) = creature::complaint(&spec, !brains.is_empty()) {
            return keys.field().error(complaint);
        }
        self.brains.add_entity(brains)?;
        self.check_combination(&spec, keys.field())?;
        Some(spec)
    }

    fn check_combination(&self, spec: &EntitySpec, entity: Field<'a>) -> Option<()> {
        if let Some(power) = self.first_draw.filter(|_| spec.electrics.is_empty() && spec.burners.is_empty()) {
            let problems = entity.problems();
            let message = "this entity draws `power`, but has neither `electric` nor `burner`";
            problems.error_with_help(entity.span(), message, || {
                Some(format!(
                    "add `electric = {{}}` or `burner = {{}}`; the power is at {}",
                    problems.describe(power.span())
                ))
            });
            return None;
        }
        let needs_position = [
            (spec.vehicle.is_some(), "a vehicle"),
            (spec.hopper.is_some(), "a hopper"),
            (spec.inserters.iter().any(|inserter| inserter.ends.is_facing()), "an inserter with `facing`"),
        ];
        if let Some((_, what)) = needs_position.into_iter().find(|&(needs, _)| needs && spec.at.is_none()) {
            return entity.error(format!("{what} needs a position: add `at = [x, y]` to its entity"));
        }
        if spec.electrics.iter().any(|electric| electric.grid != spec.electrics[0].grid) {
            return entity.error("an entity has one capacitor, so all its `electric` tables must name the same grid");
        }
        if spec.vehicle.is_some() && spec.hopper.is_some() {
            return entity.error("an entity cannot be both a `vehicle` and a `hopper`");
        }
        Some(())
    }

    /// The components of one type. Each table lies over the prototype's table; a prototype's array is replaced whole.
    fn several<T>(
        &mut self,
        keys: &mut Keys<'a>,
        key: &'static str,
        mut read: impl FnMut(&mut Self, &mut Keys<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let (tables, base) = match keys.layers(key) {
            (None, None) => return Some(Vec::new()),
            (Some(own), Some(inherited)) => {
                (own, if let Value::Table(base) = inherited.value() { Some(base) } else { None })
            }
            (Some(only), None) | (None, Some(only)) => (only, None),
        };
        if tables.one_or_more().len() > limits::INSTANCES {
            return tables
                .error(format!("this entity passes the limit of {} components of one type", limits::INSTANCES));
        }
        read_all(tables.one_or_more().map(|table| {
            self.check_budget(table)?;
            table.table_over(base, |keys| read(self, keys))
        }))
    }

    /// A component that gives the entity its position, of which there can be but one.
    fn single<T>(
        &mut self,
        keys: &mut Keys<'a>,
        key: &'static str,
        read: impl FnMut(&mut Self, &mut Keys<'a>) -> Option<T>,
    ) -> Option<Option<T>> {
        let mut all = self.several(keys, key, read)?;
        if all.len() > 1 {
            return keys.optional(key)?.error(format!("an entity is in one place, so it can have only one `{key}`"));
        }
        Some(all.pop())
    }

    fn one_store(&self, stores: Vec<Vec<Amount>>, keys: &mut Keys<'a>) -> Option<Vec<Amount>> {
        let name = |limit: &Amount| self.catalog.content[limit.item].name.as_str();
        let mut store = stores.concat();
        store.sort_by_key(name);
        match store.windows(2).find(|pair| pair[0].item == pair[1].item) {
            Some(pair) => keys.optional("store")?.error(format!("`{}` is in two of these stores", name(&pair[0]))),
            None => Some(store),
        }
    }
}
