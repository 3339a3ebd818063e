//! Slots: every container of every entity, in one array.
//!
//! All the slots of an entity form one ring, which is known by its first slot. What may go into a slot and come out
//! of it is said by the slot's filter, so whatever moves items need know nothing of chests or machines.

mod array;
mod changes;
mod containers;
mod filter;
mod ledger;
mod stock;

pub(crate) use self::array::{NewRing, Slot, SlotId, Slots};
pub(crate) use self::changes::{Changes, Recent, Watch};
pub(crate) use self::containers::{Chest, Ring, Sink, Source, Store};
pub(crate) use self::filter::{Admission, FilterObject, Role, SlotFilter, SlotFilters};
pub use self::ledger::ItemTotals;
pub(crate) use self::ledger::Ledger;
pub(crate) use self::stock::{End, Hand, Shelves, Stock, StockParts};
