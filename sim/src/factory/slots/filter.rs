//! What a slot is for, and which items it takes from outside.

use cogline_ecs::Resource;
use serde::{Deserialize, Serialize};

use crate::base::content::{CategoryId, FilterId, ItemId};
use crate::base::interned::Interned;
use crate::base::units::{Ratio, TICKS_PER_SECOND};

/// A slot's filter: one of the constants, or else the number of a [`FilterObject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct SlotFilter(u16);

impl SlotFilter {
    /// A chest's slot that takes anything.
    pub const ANY: Self = Self(0);
    /// An input slot, which takes only its own item.
    pub const OWN_ITEM: Self = Self(1);
    pub const OUTPUT: Self = Self(2);
    pub const STORE: Self = Self(3);
    pub const SOURCE: Self = Self(4);
    pub const SINK: Self = Self(5);
    /// An output slot for a fluid.
    pub const OUTFLOW: Self = Self(u16::MAX);
    const FIRST_OBJECT: u16 = 6;

    /// Whether it is one of those before the objects.
    #[inline(always)]
    pub(super) fn is_constant(self) -> bool {
        self.0 < Self::FIRST_OBJECT
    }
}

/// What a slot is for. Roles that the rules treat alike are neighbours, so that one comparison tells them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Filled and emptied from outside.
    Chest,
    /// Only emptied from outside.
    Output,
    /// Only emptied from outside, and never empty.
    Source,
    /// Only filled from outside.
    Input,
    /// Only filled from outside.
    Fuel,
    /// Only filled from outside, and never full.
    Sink,
    /// Only emptied through a port.
    Outflow,
    /// Out of reach.
    #[default]
    Store,
}

/// The filter of a slot that takes some items and not others.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum FilterObject {
    /// A stack of what the filter allows.
    Chest(FilterId),
    /// A few of what the filter allows.
    Fuel(FilterId),
    /// An input slot for one of several items, and the output slots that follow it.
    Choice {
        /// In order of item.
        admissions: Vec<Admission>,
        outputs: u32,
    },
    /// As the choice of another `filter`, but with the limits of a furnace of this speed.
    ChoiceLike { filter: SlotFilter, category: CategoryId, speed: Ratio },
}

impl FilterObject {
    /// How many items a slot for fuel holds.
    pub const FUEL_LIMIT: u16 = 5;
    /// And how much of a fluid.
    pub const FLUID_FUEL_LIMIT: u16 = 200;
}

/// One item that an input slot takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Admission {
    pub item: ItemId,
    pub limit: u16,
    /// The item is refused while the output slots hold anything but these.
    pub products: Vec<ItemId>,
}

/// All filter objects.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(name = "slot_filters", unhashed)]
pub(crate) struct SlotFilters(Interned<FilterObject, FilterObject>);

impl SlotFilters {
    /// How many objects a slot's 16 bits can tell apart.
    pub const LIMIT: usize = (SlotFilter::OUTFLOW.0 - SlotFilter::FIRST_OBJECT) as usize;

    /// How many more there may be.
    pub fn room(&self) -> usize {
        Self::LIMIT.saturating_sub(self.0.all().len())
    }

    pub fn intern(&mut self, object: FilterObject) -> SlotFilter {
        let number = match object {
            FilterObject::Chest(FilterId::ANY) => return SlotFilter::ANY,
            // Whether two are equal can depend on an unused recipe, and their numbers are part of the hash.
            FilterObject::Choice { .. } | FilterObject::ChoiceLike { .. } => self.0.add(object, Clone::clone),
            _ => self.0.intern(object, Clone::clone),
        };
        SlotFilter(SlotFilter::FIRST_OBJECT + number as u16)
    }

    /// The object of a filter that is none of the constants.
    #[inline(always)]
    pub fn object(&self, filter: SlotFilter) -> Option<&FilterObject> {
        self.0.all().get(usize::from(filter.0.checked_sub(SlotFilter::FIRST_OBJECT)?))
    }

    #[inline(always)]
    pub fn role(&self, filter: SlotFilter) -> Role {
        const CONSTANTS: [Role; 6] = [Role::Chest, Role::Input, Role::Output, Role::Store, Role::Source, Role::Sink];
        if let Some(&role) = CONSTANTS.get(usize::from(filter.0)) {
            return role;
        }
        match self.object(filter) {
            Some(FilterObject::Chest(_)) => Role::Chest,
            Some(FilterObject::Fuel(_)) => Role::Fuel,
            Some(FilterObject::Choice { .. } | FilterObject::ChoiceLike { .. }) => Role::Input,
            None if filter == SlotFilter::OUTFLOW => Role::Outflow,
            None => Role::Store,
        }
    }
}

/// An input slot holds enough for the crafts of this long: an inserter's swing there and back.
const BUFFER_MILLISECONDS: u128 = 1166;

/// For how many crafts an input slot holds the ingredients, at this speed of a recipe of this length.
pub(crate) fn buffered_crafts(speed: Ratio, time_ticks: Ratio) -> u16 {
    let (crafts, ticks) = speed.over(time_ticks);
    let scaled_crafts = BUFFER_MILLISECONDS * u128::from(TICKS_PER_SECOND) * u128::from(crafts);
    (1 + scaled_crafts.div_ceil(1000 * u128::from(ticks))).clamp(2, 100) as u16
}
