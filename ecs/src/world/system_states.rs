//! What each system remembers between runs.
//!
//! It lives in the world, under the system's name, so that a fork, a rollback or a snapshot takes it along, and so that
//! one schedule can run on several worlds.

use std::any::{TypeId, type_name};
use std::sync::{Arc, Weak};

use serde::de::DeserializeOwned;

use super::World;
use crate::change::Stamp;
use crate::error::{Error, Result};
use crate::reflect::{Description, message_pack, short_name};
use crate::storage::{Log, SplitCell, Values};

pub(crate) struct SystemState {
    /// The system's name, with a number if several have that name.
    pub key: String,
    pub last_run: Stamp,
    /// One value for each `Local` parameter.
    pub locals: Vec<SplitCell<Values>>,
    /// The system that it belongs to. In a fork there is none, until a system of its name runs.
    claim: Option<Weak<()>>,
}

impl SystemState {
    pub fn new(key: String) -> Self {
        Self { key, last_run: Stamp::default(), locals: Vec::new(), claim: None }
    }
}

/// A `Local` as a snapshot had it. Its type is only known once its system runs.
#[derive(Clone)]
pub(crate) struct SavedLocal(pub Vec<u8>);

impl SavedLocal {
    pub fn into_values(self) -> Values {
        let mut values = Values::of(Description::<Self>::new().with_clone());
        values.push(self);
        values
    }

    #[cold]
    pub fn read<T: DeserializeOwned>(saved: &Values) -> Result<T> {
        message_pack::read(&mut &saved.as_slice::<Self>()[0].0[..])
            .map_err(|cause| Error::Migration { name: format!("Local<{}>", short_name(type_name::<T>())), cause })
    }
}

#[derive(Default)]
pub(crate) struct SystemStates {
    pub list: Vec<SystemState>,
    /// Replaced whenever an index into the list may have changed its meaning, which makes schedules look again.
    pub edition: Arc<()>,
}

impl SystemStates {
    /// The index of the state of the system that holds `token`.
    pub fn claim(&mut self, name: &str, token: &Arc<()>) -> usize {
        let is_ours =
            |state: &SystemState| state.claim.as_ref().is_some_and(|claim| claim.as_ptr() == Arc::as_ptr(token));
        if let Some(index) = self.list.iter().position(is_ours) {
            return index;
        }
        let mut number = 1;
        let index = loop {
            let key = if number == 1 { name.to_owned() } else { format!("{name}#{number}") };
            match self.list.iter().position(|state| state.key == key) {
                Some(index) if self.list[index].claim.is_some() => number += 1,
                Some(index) => break index,
                None => {
                    self.list.push(SystemState::new(key));
                    break self.list.len() - 1;
                }
            }
        };
        self.list[index].claim = Some(Arc::downgrade(token));
        index
    }

    pub fn fork(&self) -> Result<Self> {
        let fork = |state: &SystemState| {
            let locals =
                state.locals.iter().map(|local| local.try_clone().map(SplitCell::new)).collect::<Result<_>>()?;
            Ok(SystemState { locals, last_run: state.last_run, ..SystemState::new(state.key.clone()) })
        };
        Ok(Self { list: self.list.iter().map(fork).collect::<Result<_>>()?, edition: Arc::default() })
    }

    /// Leaves each state with the system that had the state of that key in `earlier`.
    pub fn inherit_claims(&mut self, earlier: &Self) {
        for state in &mut self.list {
            state.claim =
                earlier.list.iter().find(|other| other.key == state.key).and_then(|other| other.claim.clone());
        }
    }
}

/// Names the events of one type, or the removals of one component type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LogId {
    Events(TypeId),
    Removals(TypeId),
}

impl World {
    /// Forgets the systems that no longer exist, which would otherwise keep events from being dropped.
    pub(crate) fn forget_dropped_systems(&mut self) {
        let is_dropped = |state: &mut SystemState| state.claim.as_ref().is_some_and(|claim| claim.strong_count() == 0);
        for dropped in self.systems.list.extract_if(.., is_dropped) {
            self.systems.edition = Arc::default();
            for log in self.events.values_mut() {
                log.get_mut().readers.remove(&dropped.key);
            }
            for store in &mut self.storage.stores {
                store.removed.take_if(|log| log.readers.remove(&dropped.key) && log.readers.is_empty());
            }
        }
    }

    /// Drops what every reader of a log has seen.
    pub(crate) fn trim_log(&mut self, id: LogId) {
        let log: Option<&mut Log> = match id {
            LogId::Events(event) => self.events.get_mut(&event).map(SplitCell::get_mut),
            LogId::Removals(component) => {
                let store = self.storage.find(crate::reflect::TypeKey::Rust(component));
                store.and_then(|store| self.storage.stores[store].removed.as_deref_mut())
            }
        };
        let Some(log) = log.filter(|log| log.values.len() > 0) else { return };
        let readers = self.systems.list.iter().filter(|state| log.readers.contains(&state.key));
        let is_live = |state: &&SystemState| state.claim.as_ref().is_none_or(|claim| claim.strong_count() > 0);
        let seen_by_all = readers.filter(is_live).map(|state| state.last_run).min();
        log.forget_up_to(seen_by_all.unwrap_or(self.clock));
    }
}
