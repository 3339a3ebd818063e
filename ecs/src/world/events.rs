//! Events, as the host sees them.

use std::any::TypeId;

use super::World;
use crate::component::Event;
use crate::storage::{Log, SplitCell, Values};

impl World {
    /// Sends an event to the systems that read its type.
    pub fn send<E: Event>(&mut self, event: E) {
        let now = self.clock;
        self.event_log::<E>().push(event, now);
    }

    /// The events that are still kept, oldest first.
    ///
    /// When a schedule that reads or writes the type starts to run, it drops those that every reading system has seen.
    /// So the events of one run can always be read here before the next.
    pub fn events<E: Event>(&self) -> &[E] {
        self.events.get(&TypeId::of::<E>()).map(|log| log.values.as_slice()).unwrap_or_default()
    }

    /// Takes out all events of a type, whether or not systems have seen them.
    pub fn take_events<E: Event>(&mut self) -> Vec<E> {
        self.event_log::<E>().take_all()
    }

    pub(crate) fn event_log<E: Event>(&mut self) -> &mut Log {
        self.events
            .entry(TypeId::of::<E>())
            .or_insert_with(|| SplitCell::new(Log::new(Values::of(E::describe()))))
            .get_mut()
    }
}
