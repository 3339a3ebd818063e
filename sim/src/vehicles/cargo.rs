//! Unloading and loading. Both follow the inserters' rules for slots, happen at once and wait for nothing.

use super::Stop;
use crate::content::FilterId;
use crate::slots::{End, Hand, Role, Slot, SlotId, Stock};

/// Unloads and then loads the chests of a vehicle's ring, as its stop says.
pub(super) fn exchange(cargo: SlotId, stop: &Stop, stock: &Stock) {
    if stop.unload != Stop::NOTHING {
        unload(cargo, stop.ring, stop.unload, stock);
    }
    if stop.load != Stop::NOTHING {
        load(cargo, stop.ring, stop.load, stock);
    }
}

fn unload(cargo: SlotId, building: SlotId, filter: FilterId, stock: &Stock) {
    let mut target = End::of(building);
    for slot in stock.slots.ring(cargo).filter(|slot| stock.role(slot) == Role::Chest) {
        let mut hand = Hand { item: slot.item(), count: slot.count() };
        if hand.count > 0 && stock.allows(filter, hand.item) {
            stock.put(&mut target, &mut hand);
            stock.take(cargo, slot, slot.count() - hand.count);
        }
    }
}

fn load(cargo: SlotId, building: SlotId, filter: FilterId, stock: &Stock) {
    for slot in stock.slots.ring(building) {
        // A source gives again and again, until the cargo is full.
        while stock.available(slot) > 0 && stock.allows(filter, slot.item()) {
            let (item, count) = (slot.item(), stock.available(slot));
            let mut hand = Hand { item, count };
            let limit = |slot: &Slot, role| if role == Role::Chest { stock.limit(slot, item) } else { 0 };
            stock.fill(&mut End::of(cargo), cargo, &mut hand, limit);
            stock.take(building, slot, count - hand.count);
            if hand.count > 0 {
                break;
            }
        }
    }
}
