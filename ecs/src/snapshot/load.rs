//! From a snapshot to a world: which type each saved name stands for, and everything but the entities.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use super::contents::{Contents, DEFINED, MULTI, SavedComponent, SavedLog, SavedValues, TRACKED, TRANSIENT};
use super::envelope;
use super::migrate::{Rewrite, Supply};
use super::placement::Placement;
use super::save::require_own_name;
use super::schema::Schema;
use super::value::Value;
use super::wire::damaged;
use crate::component::{Component, Event, Resource};
use crate::component_type::ComponentType;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::options::{Layout, Options};
use crate::reflect::{Description, Descriptor, TypeKey, without_lifetimes};
use crate::storage::{Log, SplitCell, Values};
use crate::world::{ChildOf, ChildOrder, ChildPlace, Claim, SavedLocal, StoredResource, SystemState, World};

/// Reads snapshots. Tell it once of the Rust types that they may hold, and use it any number of times.
///
/// Types defined at run time, [`ChildOf`] and systems' locals need no mention. A type's fields are matched by name: a new
/// one takes its value from the type's `Default`, or in plain data is zero; a number may change its type if it fits.
#[derive(Clone, Default)]
#[must_use]
pub struct Loader {
    components: Vec<Arc<Descriptor>>,
    pub(super) resources: Vec<Arc<Descriptor>>,
    pub(super) events: Vec<Arc<Descriptor>>,
    options: Option<Options>,
    /// What a saved name is now; nothing for a type that is discarded.
    names: BTreeMap<String, Option<String>>,
    /// In the order of their revisions.
    migrations: Vec<(String, u32, Arc<Rewrite>)>,
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = [&self.components, &self.resources, &self.events].into_iter().flatten();
        f.debug_tuple("Loader").field(&types.map(|descriptor| &descriptor.name).collect::<Vec<_>>()).finish()
    }
}

impl Loader {
    /// A loader that knows none of your types.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a component type. A transient one has no saved values, but its name orders tables, so add it too.
    pub fn component<T: Component>(self) -> Self {
        self.component_type(&ComponentType::of::<T>())
    }

    /// As [`component`](Self::component), for any type. One defined at run time takes the place of the saved definition.
    pub fn component_type(mut self, component: &ComponentType) -> Self {
        self.components.push(Arc::clone(&component.0));
        self
    }

    /// Adds a resource type.
    pub fn resource<R: Resource>(mut self) -> Self {
        self.resources.push(Arc::new(R::describe().0));
        self
    }

    /// Adds an event type.
    pub fn event<E: Event>(mut self) -> Self {
        self.events.push(Arc::new(E::describe().0));
        self
    }

    /// Sets the new world's options. Without them it gets the layout of the world that was saved.
    pub fn options(self, options: Options) -> Self {
        Self { options: Some(options), ..self }
    }

    /// Loads the type, or the state of the system, that was saved under the name `old` as the one now named `new`.
    pub fn rename(mut self, old: &str, new: &str) -> Self {
        self.names.insert(old.to_owned(), Some(new.to_owned()));
        self
    }

    /// Leaves out the type, or the state of the system, that was saved under this name.
    pub fn discard(mut self, name: &str) -> Self {
        self.names.insert(name.to_owned(), None);
        self
    }

    /// Rewrites each value of the type now called `name`, in snapshots from before a [`revision`](super::Saver::revision).
    /// Several functions run in the order of their revisions.
    pub fn migrate(
        mut self,
        name: &str,
        revision: u32,
        rewrite: impl Fn(&mut Value) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.migrations.push((name.to_owned(), revision, Arc::new(rewrite)));
        self.migrations.sort_by_key(|&(_, revision, _)| revision);
        self
    }

    /// The revision of its latest [migration](Self::migrate), or 0. Save with at least this one.
    pub fn latest_revision(&self) -> u32 {
        self.migrations.iter().map(|&(_, revision, _)| revision).max().unwrap_or(0)
    }

    /// The world that a snapshot holds. It has no hooks.
    ///
    /// # Errors
    /// If the snapshot is damaged, holds values of types that are neither known nor discarded, or has a value that
    /// does not fit its type any more.
    pub fn load(&self, snapshot: &[u8]) -> Result<World> {
        let body = envelope::open(snapshot)?;
        let contents = Contents::read(&body)?;
        let known = self.known_components();
        let mut unknown = Vec::new();
        let components = self.resolve(&contents.components, |saved| &saved.values, &known, &mut unknown)?;
        let resources = self.resolve(&contents.resources, |saved| saved, &self.resources, &mut unknown)?;
        let events = self.resolve(&contents.events, |saved| &saved.0, &self.events, &mut unknown)?;
        if !unknown.is_empty() {
            return Err(Error::UnknownTypes { names: unknown });
        }

        let mut world = World::with_options(self.options.unwrap_or(Options::new().layout(contents.layout)));
        world.clock = contents.clock;
        self.load_entities(&mut world, &contents, &components)?;
        let rust_type = |descriptor: &Descriptor| match descriptor.key {
            TypeKey::Rust(type_id) => Ok(type_id),
            TypeKey::Defined(_) => Err(damaged("only a component can be defined at run time")),
        };
        for (saved, descriptor) in resources {
            let values = self.supply(&contents, saved, &descriptor)?.into_values();
            let mut stored = StoredResource::new(values, contents.clock);
            if let Some(&stamps) = contents.sections.resource_stamps.get(saved.name) {
                stored.stamps = stamps;
            }
            world.resources.insert(rust_type(&descriptor)?, stored);
        }
        for ((saved, log), descriptor) in events {
            let values = self.supply(&contents, saved, &descriptor)?.into_values();
            world.events.insert(rust_type(&descriptor)?, SplitCell::new(self.log(values, log)));
        }
        self.load_systems(&mut world, &contents)?;
        Ok(world)
    }

    /// As [`load`](Self::load), from a file.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<World> {
        let path = path.as_ref();
        self.load(&fs::read(path).map_err(|cause| Error::File { path: path.to_owned(), cause })?)
    }

    /// Those that it was told of, and the store's own.
    pub(super) fn known_components(&self) -> Vec<Arc<Descriptor>> {
        let mut known = self.components.clone();
        known.push(ComponentType::of::<ChildOf>().0);
        known.push(ComponentType::of::<ChildOrder>().0);
        known.push(ComponentType::of::<ChildPlace>().0);
        known
    }

    pub(super) fn name_now<'a>(&'a self, saved: &'a str) -> Option<&'a str> {
        self.names.get(saved).map_or(Some(saved), Option::as_deref)
    }

    /// A system's key is its name, then `?` for one of its conditions, and a number if several have that name.
    fn key_now(&self, saved: &str) -> Option<String> {
        let unnumbered = saved.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok());
        let name = unnumbered.map_or(saved, |(name, _)| name);
        let name = name.strip_suffix('?').unwrap_or(name);
        match (self.names.get(saved), self.names.get(name)) {
            (Some(key), _) => key.clone(),
            (None, Some(now)) => Some(format!("{}{}", now.as_ref()?, &saved[name.len()..])),
            (None, None) => Some(saved.to_owned()),
        }
    }

    fn load_systems(&self, world: &mut World, contents: &Contents<'_>) -> Result<()> {
        let mut taken = BTreeSet::new();
        for saved in &contents.systems {
            let Some(key) = self.key_now(saved.key) else { continue };
            if !taken.insert(key.clone()) {
                return Err(Error::Migration { name: key, cause: "two saved systems would get that name".to_owned() });
            }
            let mut system = SystemState::new(key);
            system.last_run = saved.last_run;
            system.locals =
                saved.locals.iter().map(|local| SplitCell::new(SavedLocal(local.to_vec()).into_values())).collect();
            if let Some(owner) = contents.sections.owners.get(saved.key) {
                system.origin = owner.origin.filter(|_| system.key == saved.key);
                system.claim = if owner.is_gone { Claim::Abandoned } else { Claim::Awaited };
            }
            world.systems.list.push(system);
        }
        world.systems.read_removals = contents.components.iter().any(|saved| saved.removals.is_some());
        Ok(())
    }

    /// Pairs what is saved with its type, and notes the names that have values but no type.
    fn resolve<'s, 'a, S>(
        &self,
        saved: &'s [S],
        values: impl Fn(&S) -> &SavedValues<'a>,
        known: &[Arc<Descriptor>],
        unknown: &mut Vec<String>,
    ) -> Result<Vec<(&'s S, Arc<Descriptor>)>> {
        let mut pairs = Vec::new();
        let mut taken = BTreeSet::new();
        let mut filled = HashSet::new();
        for item in saved {
            let values = values(item);
            let Some(name) = self.name_now(values.name) else { continue };
            // Some compilers put lifetimes into the names that release 0.1.0 saved.
            let is_named = |name: &str| known.iter().any(|descriptor| descriptor.name == name);
            let name = if is_named(name) || values.is(DEFINED) { name.to_owned() } else { without_lifetimes(name) };
            let clash = |cause: &str| Err(Error::Migration { name: name.clone(), cause: cause.to_owned() });
            if !taken.insert(name.clone()) {
                return clash("two saved types would get that name");
            }
            let mut candidates = known.iter().filter(|descriptor| descriptor.name == name);
            match candidates.next() {
                Some(descriptor) => {
                    candidates.try_for_each(|other| require_own_name(descriptor, other))?;
                    // A store that was filled twice would count values that it does not have.
                    if !filled.insert(descriptor.key) {
                        return clash("its Rust type is also loaded under another name");
                    }
                    pairs.push((item, Arc::clone(descriptor)));
                }
                None if values.is(DEFINED) => pairs.push((item, define(&name, values)?.0)),
                None if values.count > 0 => unknown.push(name),
                None => {}
            }
        }
        Ok(pairs)
    }

    fn supply<'a>(
        &self,
        contents: &Contents<'_>,
        saved: &SavedValues<'a>,
        now: &Arc<Descriptor>,
    ) -> Result<Supply<'a>> {
        let due = self
            .migrations
            .iter()
            .filter(|(name, revision, _)| *name == now.name && contents.revision < (*revision).into());
        Supply::new(saved, now, &due.map(|(_, _, rewrite)| &**rewrite).collect::<Vec<_>>())
    }

    fn log(&self, values: Values, saved: &SavedLog<'_>) -> Log {
        let readers = saved.readers.iter().filter_map(|reader| self.key_now(reader)).collect();
        Log { values, starts: saved.starts.clone(), readers }
    }

    fn load_entities(
        &self,
        world: &mut World,
        contents: &Contents<'_>,
        components: &[(&SavedComponent<'_>, Arc<Descriptor>)],
    ) -> Result<()> {
        let storage = &mut world.storage;
        let mut stores = BTreeMap::new();
        for (saved, descriptor) in components {
            stores.insert(saved.values.name, storage.register_type(&ComponentType(Arc::clone(descriptor)))?);
        }
        let placement = Placement::new(storage, contents, &stores)?;
        for (saved, descriptor) in components {
            let store = stores[saved.values.name];
            if !descriptor.is_multi && saved.values.count > saved.holders.iter().map(|stretch| stretch.len()).sum() {
                let cause = "an entity holds several, and it is no longer `multi`".to_owned();
                return Err(Error::Migration { name: descriptor.name.clone(), cause });
            }
            placement.fill(storage, store, saved, self.supply(contents, &saved.values, descriptor)?, contents.clock);
            if let Some((entities, log)) = &saved.removals {
                let mut values = Values::of(Description::<Entity>::new().with_clone());
                entities.iter().for_each(|&entity| values.push(entity));
                storage.stores[store].removed = Some(Box::new(self.log(values, log)));
                storage.watch(store);
            }
        }
        if contents.layout == Layout::Sorted && storage.options.layout != Layout::Sorted {
            storage.regroup();
        }
        Ok(())
    }
}

/// Makes a type that was defined at run time again.
fn define(name: &str, saved: &SavedValues<'_>) -> Result<ComponentType> {
    let malformed = || damaged(format_args!("the definition of `{name}` is malformed"));
    let Schema::Struct(fields) = &saved.schema else { return Err(malformed()) };
    let mut definition = ComponentType::define(name);
    for (name, field) in fields {
        definition = match field {
            Schema::Scalar(scalar) => definition.field(name, *scalar),
            Schema::Array(element, len) => match **element {
                Schema::Scalar(scalar) => definition.array(name, scalar, *len),
                _ => return Err(malformed()),
            },
            _ => return Err(malformed()),
        };
    }
    definition = if saved.is(MULTI) { definition.multi() } else { definition };
    definition = if saved.is(TRACKED) { definition.tracked() } else { definition };
    definition = if saved.is(TRANSIENT) { definition.transient() } else { definition };
    definition.build().map_err(|_| malformed())
}
