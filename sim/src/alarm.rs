//! Sleep: whatever waits is passed over until a tick comes, or until a ring of slots changes.
//!
//! An alarm may ring early and for nothing, for the rules then find nothing to do. It may never ring late. Alarms
//! are no part of the state: one that rings at once is always right, and that is what a loaded world starts with.

use cogline_ecs::Resource;

use crate::slots::{Changes, Watch};
use crate::units::Tick;

/// Alarms keep 16 bits of the tick, so they ring at least this often.
const LONGEST_SLEEP: Tick = Tick(1 << 14);

/// Whether alarms are heeded. Without them, every rule runs for every entity on every tick.
#[derive(Resource, Clone, Copy, Debug)]
#[resource(transient)]
pub(crate) struct Sleep(pub bool);

/// One of the passes that share an alarm, as a bit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pass(pub u8);

/// When an entity next needs looking at. It is small, since a pass reads the alarms of all its entities.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Alarm {
    watches: [Watch; 2],
    due: u16,
    passes: u8,
    /// The low bits of the tick on which it was set.
    set_on: u8,
}

impl Alarm {
    /// Rings at once, for every pass.
    pub fn ringing(now: Tick) -> Self {
        Self { watches: [Watch::NOTHING; 2], due: now.0 as u16, passes: u8::MAX, set_on: now.0 as u8 }
    }

    /// Whether its entity, or a ring that it watches, may have changed in any way since this point of the last tick.
    #[inline]
    pub fn is_disturbed(&self, now: Tick, changes: &Changes) -> bool {
        let has_changed = |watch: &Watch| changes.is_recent(*watch) | changes.is_recent(watch.opposite());
        (now.0 as u8).wrapping_sub(self.set_on) <= 1 || self.watches.iter().any(has_changed)
    }
}

/// Collects the reasons to wake into an [`Alarm`].
pub(crate) struct AlarmSetter {
    watches: [Watch; 2],
    sleep: Tick,
    passes: u8,
}

impl AlarmSetter {
    #[inline]
    pub fn new() -> Self {
        Self { watches: [Watch::NOTHING; 2], sleep: LONGEST_SLEEP, passes: 0 }
    }

    /// Wakes for a pass, this many ticks after the present one.
    #[inline]
    pub fn after(&mut self, ticks: Tick, pass: Pass) {
        self.passes |= pass.0;
        self.sleep = self.sleep.min(ticks);
    }

    /// Wakes for a pass when there is a change. With more to watch than an alarm holds, it stays awake.
    #[inline]
    pub fn on(&mut self, change: Watch, pass: Pass) {
        self.passes |= pass.0;
        match self.watches.iter_mut().find(|watch| [change, Watch::NOTHING].contains(watch)) {
            Some(watch) => *watch = change,
            None => self.sleep = Tick::ZERO,
        }
    }

    #[inline]
    pub fn set(self, now: Tick) -> Alarm {
        let due = now.0.wrapping_add(self.sleep.0) as u16;
        Alarm { watches: self.watches, due, passes: self.passes, set_on: now.0 as u8 }
    }
}

/// Tells which alarms ring in one pass.
#[derive(Clone, Copy)]
pub(crate) struct Bell<'a> {
    changes: &'a Changes,
    now: u16,
    pass: Pass,
    always: bool,
}

impl<'a> Bell<'a> {
    pub fn new(pass: Pass, now: Tick, changes: &'a Changes, sleep: Sleep) -> Self {
        Self { changes, now: now.0 as u16, pass, always: !sleep.0 }
    }

    #[inline(always)]
    pub fn rings(&self, alarm: &Alarm) -> bool {
        let is_due = || self.now.wrapping_sub(alarm.due) < 1 << 15;
        let has_changed = || self.changes.is_recent(alarm.watches[0]) | self.changes.is_recent(alarm.watches[1]);
        self.always || alarm.passes & self.pass.0 != 0 && is_due() | has_changed()
    }
}
