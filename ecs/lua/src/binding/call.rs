//! One call of a world's method, and its arguments.

use cogline_ecs::Entity;

use super::stack::{Kind, Slot, Stack, TOP, Table};
use crate::error::Result;
use crate::schema::{Anchor, Type};
use crate::state::State;

// The anchors that `world.lua` makes. Positive ones come from `State`, and a name leads to the index of its type.
/// The values of Lua components, by key.
pub(super) const OBJECTS: Anchor = -1;
const MODULE: Anchor = -2;
const DEBUG_KEY: Anchor = -3;

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub stack: Stack,
    pub state: &'a State,
    /// The Lua values that the world keeps alive.
    pub anchors: Table,
    /// How many were given, the world included.
    pub arguments: Slot,
}

impl Stack {
    pub fn text_argument<'a>(self, slot: Slot, what: &str) -> Result<&'a str> {
        let text = self.string(slot).and_then(|bytes| str::from_utf8(bytes).ok());
        text.ok_or_else(|| error!("{what} must be a string of text, not {}", self.describe(slot)))
    }

    /// Like Lua's own functions, it takes a float that is whole.
    #[inline]
    pub fn integer_argument(self, slot: Slot, what: &str) -> Result<i64> {
        let whole =
            || (self.kind(slot) == Kind::NUMBER).then(|| self.number(slot)).filter(|float| float.fract() == 0.0);
        let integer = self.integer(slot).or_else(|| whole().map(|float| float as i64));
        integer.ok_or_else(|| error!("{what} must be an integer, not {}", self.describe(slot)))
    }

    pub fn table_argument(self, slot: Slot, what: &str) -> Result<Table> {
        self.table(slot).ok_or_else(|| error!("{what} must be a table, not {}", self.describe(slot)))
    }

    #[cold]
    pub fn describe(self, slot: Slot) -> String {
        match (self.integer(slot), self.kind(slot)) {
            (Some(integer), _) => integer.to_string(),
            (_, Kind::NUMBER) => format!("{:?}", self.number(slot)),
            (_, Kind::NIL) => "nil".to_owned(),
            _ => format!("a {}", self.kind_name(slot)),
        }
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn push_anchor(self, anchor: Anchor) {
        self.stack.get_at(self.anchors, anchor);
    }

    pub fn push_anchored_table(self, anchor: Anchor) -> Result<Table> {
        let kind = self.stack.get_at(self.anchors, anchor);
        self.stack.table_of_kind(self.stack.top(), kind).ok_or_else(|| error!("the world is not complete"))
    }

    /// The type that a name stands for, and whether the name ends in `[]`.
    #[inline]
    pub fn type_or_array(self, slot: Slot) -> Result<(&'a Type, bool)> {
        let stack = self.stack;
        stack.push_copy(slot);
        let code = (stack.get(self.anchors) == Kind::NUMBER).then(|| stack.number(TOP) as usize);
        stack.pop(1);
        match code.and_then(|code| Some((self.state.types.get(code / 2)?, code % 2 == 1))) {
            Some(found) => Ok(found),
            None => fail!("no component is named `{}`", stack.text_argument(slot, "a component's name")?),
        }
    }

    pub fn type_argument(self, slot: Slot) -> Result<&'a Type> {
        match self.type_or_array(slot)? {
            (ty, false) => Ok(ty),
            (ty, true) => fail!("this call takes `{0}`, not `{0}[]`", ty.name),
        }
    }

    #[inline]
    pub fn eid_argument(self, slot: Slot) -> Result<Entity> {
        Ok(Entity::from_id(self.stack.integer_argument(slot, "an eid")? as u64))
    }

    /// The entity of an eid or an iterator.
    #[inline]
    pub fn entity_argument(self, slot: Slot) -> Result<Entity> {
        match self.stack.integer(slot) {
            Some(eid) => Ok(Entity::from_id(eid as u64)),
            None if self.stack.kind(slot) == Kind::TABLE => self.iterator_argument(slot)?.entity(),
            None => self.eid_argument(slot),
        }
    }

    /// Whether `ecs.DEBUG` is set.
    pub fn is_debug(self) -> Result<bool> {
        let module = self.push_anchored_table(MODULE)?;
        self.push_anchor(DEBUG_KEY);
        self.stack.get(module);
        let is_debug = self.stack.is_truthy(TOP);
        self.stack.pop(2);
        Ok(is_debug)
    }

    /// Lets go of the Lua values that have left the store. It leaves the stack as it is.
    #[inline]
    pub fn let_go(self) {
        while let Some(key) = self.state.pop_released() {
            self.forget_object(key);
        }
    }

    pub fn forget_object(self, key: i64) {
        // An error on its way out may have left the stack full.
        if self.stack.reserve().is_ok() {
            if let Ok(objects) = self.push_anchored_table(OBJECTS) {
                self.stack.erase_at(objects, key);
            }
            self.stack.pop(1);
        }
    }
}
