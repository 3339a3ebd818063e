//! The scenario reader: text in, a checked [`Blueprint`] or errors out.
//!
//! ```
//! use cogline_sim::scenario::Scenario;
//!
//! let text = r#"
//!     items.ore = { stack = 50 }
//!     entities = [{ name = "box", chest = { slots = 1 } }]
//! "#;
//! let loaded = Scenario::from_text(text).set("box.chest.contents.ore=20").load()?;
//! assert_eq!(loaded.blueprint.entity_count(), 1);
//! # Ok::<(), cogline_sim::input::InputError>(())
//! ```
//!
//! Reading goes in stages: files and includes become one document, overrides change it, its tables become types,
//! entities are checked against each other, and ids get their final order.

mod brain;
mod catalog;
mod components;
mod creature;
mod definitions;
mod document;
mod entity;
mod events;
mod files;
mod ground;
mod overrides;
mod placement;
mod population;
mod renumber;
#[cfg(test)]
mod tests;
mod vehicle;
mod warnings;

use std::path::PathBuf;

use self::catalog::Catalog;
use self::entity::EntityReader;
use self::files::Origin;
use self::overrides::Override;
use crate::blueprint::{Block, Blueprint, EntitySpec, Names};
use crate::brains::BrainTypes;
use crate::content::Content;
use crate::input::{Diagnostic, Field, InputError, Problems, Table};

/// A scenario that is yet to be read, with any overrides.
#[derive(Clone, Debug)]
pub struct Scenario {
    origin: Origin,
    overrides: Vec<Override>,
    brain_types: BrainTypes,
}

/// A scenario that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// What to build.
    pub blueprint: Blueprint,
    /// What is legal but surely a slip.
    pub warnings: Vec<Diagnostic>,
}

impl Scenario {
    fn new(origin: Origin) -> Self {
        Self { origin, overrides: Vec::new(), brain_types: BrainTypes::new() }
    }

    /// A TOML file. Its includes are relative to it.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::File(path.into()))
    }

    /// TOML text. Its includes are relative to the working directory.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::new(Origin::Text(text.into()))
    }

    /// The same tables as a JSON value. Errors name the path of keys in place of a line.
    pub fn from_json(value: serde_json::Value) -> Self {
        Self::new(Origin::Json(value))
    }

    /// Overrides a key, written as `path=value`: `recipes.gear.time=2s`, `line.count=10`, `line[3].box.chest.slots=4`.
    #[must_use]
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(Override::Written(assignment.into()));
        self
    }

    /// Overrides the key at `path` with a JSON value.
    #[must_use]
    pub fn set_json(mut self, path: impl Into<String>, value: serde_json::Value) -> Self {
        self.overrides.push(Override::Json(path.into(), value));
        self
    }

    /// The brain types that it may name, in place of the built-in ones alone.
    #[must_use]
    pub fn brain_types(self, brain_types: BrainTypes) -> Self {
        Self { brain_types, ..self }
    }

    /// Reads and checks it.
    ///
    /// # Errors
    /// Every mistake that was found, each with its file, line and cause.
    pub fn load(self) -> Result<Loaded, InputError> {
        let mut problems = Problems::default();
        let blueprint = files::read(self.origin, &mut problems).and_then(|mut root| {
            let exceptions = overrides::apply(self.overrides, &mut root, &mut problems)?;
            document::read(&root, &exceptions, self.brain_types, &problems)
        });
        let warnings = problems.finish()?;
        Ok(Loaded { blueprint: blueprint.expect("a stage that gives up records an error"), warnings })
    }
}

/// One entity's table, as a file would hold it.
#[derive(Clone, Debug)]
pub enum EntityTable<'a> {
    /// Its keys as a TOML document.
    Text(&'a str),
    /// Its keys as a JSON object.
    Json(serde_json::Value),
}

/// Reads an entity for a running simulation, and returns its name, which is free, and its spec.
///
/// Filters and grids that are new are added to `content`, unless it is refused. What only the world can tell is left
/// to the caller: whether its tiles are free, and whether what it links to is still there and of the right kind.
///
/// # Errors
/// Every mistake in the table.
pub fn read_entity(
    table: EntityTable<'_>,
    content: &mut Content,
    prototypes: &Table,
    names: &Names,
    brain_types: &BrainTypes,
) -> Result<(Option<String>, EntitySpec), InputError> {
    let mut problems = Problems::default();
    let node = match table {
        EntityTable::Text(text) => problems.parse_toml("entity", text),
        EntityTable::Json(value) => problems.parse_json("entity", value),
    };
    let rows_before = (content.filters.len(), content.grids.len());
    let entity = node.and_then(|node| {
        let field = Field::new("entity", &node, &problems);
        let name = entity::name_of(field);
        if let Some((name, field)) = name.filter(|(name, _)| names.find(name).is_some()) {
            field.error::<()>(format!("there is already an entity named `{name}`"));
        }
        let mut reader = EntityReader::new(Catalog::new(content), prototypes, names, brain_types);
        let mut alone = Block { count: 1, entities: vec![reader.read(field)?], ..Block::default() };
        reader.brains.finish(std::slice::from_mut(&mut alone))?;
        let spec = alone.entities.pop()?;
        Some((name.map(|(name, _)| name.to_owned()), spec))
    });
    problems.finish().inspect_err(|_| {
        content.filters.truncate(rows_before.0);
        content.grids.truncate(rows_before.1);
    })?;
    Ok(entity.expect("a stage that gives up records an error"))
}

/// Reads every value before it gives up on one, so that all their errors are recorded.
fn read_all<T>(results: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let mut is_whole = true;
    let mut values = Vec::with_capacity(results.size_hint().0);
    for result in results {
        is_whole &= result.is_some();
        values.extend(result);
    }
    is_whole.then_some(values)
}
