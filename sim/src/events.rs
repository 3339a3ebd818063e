//! Events: what a scenario has happen at the start of a tick. One that names an entity that is gone does nothing.

use std::sync::Arc;

use cogline_ecs::{Resource, World};
use serde::{Deserialize, Serialize};

use crate::blueprint::{Action, Event};
use crate::clock::Clock;
use crate::resources::Resources;
use crate::units::Tick;
use crate::{controller, lifecycle};

/// The scenario's events, in order of time. They are saved, but are no part of the hash.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(name = "agenda", unhashed)]
pub(crate) struct Agenda {
    events: Arc<[Event]>,
}

impl Agenda {
    pub fn new(events: Vec<Event>) -> Self {
        Self { events: events.into() }
    }

    /// The events of this tick and later ones.
    pub fn from(&self, tick: Tick) -> &[Event] {
        &self.events[self.events.partition_point(|event| event.at < tick)..]
    }

    /// Adds events, each ahead of those that there are for its tick.
    pub fn add_ahead(&mut self, events: impl Iterator<Item = Event>) {
        let mut events: Vec<Event> = events.chain(self.events.iter().cloned()).collect();
        events.sort_by_key(|event| event.at);
        self.events = events.into();
    }
}

pub(crate) fn apply_events(world: &mut World) {
    let (now, events) = (world.the::<Clock>().now, &world.the::<Agenda>().events);
    let due = events.partition_point(|event| event.at < now)..events.partition_point(|event| event.at <= now);
    if due.is_empty() {
        return;
    }
    // A removal looks through all inserters and vehicles, so those of one tick share that.
    let mut removed = Vec::new();
    for event in &Arc::clone(events)[due] {
        match event.action {
            Action::Enable(index) => lifecycle::enable(world, index.entity()),
            Action::Disable(index) => lifecycle::disable(world, index.entity()),
            Action::Remove(index) => removed.push(index.entity()),
            Action::Input(controller, input) => controller::set_input(world, controller, input),
        }
    }
    lifecycle::remove(world, &removed);
}
