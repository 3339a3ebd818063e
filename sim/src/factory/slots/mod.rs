//! Slots: every container of every entity, in one array.
//!
//! All the slots of an entity form one ring, which is known by its first slot. What may go into a slot and come out
//! of it is said by the slot's filter, so whatever moves items need know nothing of chests or machines.

mod accounts;
mod array;
mod bells;
mod end;
mod exhausted;
mod filter;
mod flags;
mod id;
mod ledger;
mod lending;
mod neighbourhood;
mod promises;
mod reader;
mod ring;
mod single_writer;
mod slot;
mod writer;

pub(crate) use self::accounts::{Receipts, add_receipt};
pub(crate) use self::array::{NewRing, Slots};
pub(crate) use self::end::{End, Hand};
pub(crate) use self::filter::{Admission, FilterObject, Role, SlotFilter, SlotFilters, buffered_crafts};
pub(crate) use self::id::SlotId;
pub use self::ledger::ItemTotals;
pub(crate) use self::ledger::Ledger;
pub(crate) use self::lending::{SlotPass, SlotResources, with_slots};
pub(crate) use self::neighbourhood::Neighbourhood;
pub(crate) use self::reader::{Shortfall, SlotReader};
pub(crate) use self::ring::{Ring, Store, ring_of};
pub(crate) use self::slot::Slot;
pub(crate) use self::writer::SlotWriter;
