//! Tables that a simulation reads and ticks never change. They are saved, but are no part of the hash.

use std::hash::Hash;
use std::sync::Arc;

use ahash::AHashMap;
use cogline_ecs::Resource;
use serde::{Deserialize, Serialize};

use crate::blueprint::Names;
use crate::content::Content;
use crate::input::Table;

/// Items, recipes and the like.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(name = "catalog", unhashed)]
pub(crate) struct Catalog {
    pub content: Arc<Content>,
}

/// The scenario's words for entities and prototypes.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(name = "directory", unhashed)]
pub(crate) struct Directory {
    pub names: Arc<Names>,
    pub prototypes: Arc<Table>,
}

/// What components of one kind have in common, kept once so that each component need only hold a number.
///
/// Kinds are numbered in order of first use, which neither unused content nor the order of definitions affects.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Kinds<Key, Kind> {
    keys: Arc<Vec<Key>>,
    kinds: Arc<Vec<Kind>>,
    #[serde(skip, default = "Arc::default")]
    numbers: Arc<AHashMap<Key, u32>>,
}

impl<Key, Kind> Default for Kinds<Key, Kind> {
    fn default() -> Self {
        Self { keys: Arc::default(), kinds: Arc::default(), numbers: Arc::default() }
    }
}

impl<Key: Clone + Eq + Hash, Kind: Clone> Kinds<Key, Kind> {
    pub fn all(&self) -> &[Kind] {
        &self.kinds
    }

    pub fn key(&self, number: u32) -> &Key {
        &self.keys[number as usize]
    }

    /// The number of the kind with this key, which is made if there is none yet.
    pub fn intern(&mut self, key: Key, make: impl FnOnce(&Key) -> Kind) -> u32 {
        if let Some(&number) = self.numbers().get(&key) {
            return number;
        }
        self.add(key, make)
    }

    /// The number of a new kind, even if another has the same key.
    pub fn add(&mut self, key: Key, make: impl FnOnce(&Key) -> Kind) -> u32 {
        let number = self.kinds.len() as u32;
        Arc::make_mut(self.numbers()).insert(key.clone(), number);
        Arc::make_mut(&mut self.kinds).push(make(&key));
        Arc::make_mut(&mut self.keys).push(key);
        number
    }

    /// They are not saved, so they are worked out on first use.
    fn numbers(&mut self) -> &mut Arc<AHashMap<Key, u32>> {
        if self.numbers.is_empty() {
            self.numbers = Arc::new(self.keys.iter().cloned().zip(0..).collect());
        }
        &mut self.numbers
    }
}
