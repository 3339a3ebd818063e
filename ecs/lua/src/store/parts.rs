//! Values that are gathered first, so that an entity gets all of them or none.

use cogline_ecs::Entity;

use super::{Store, missing};
use crate::error::Result;
use crate::schema::{ColumnId, Type};

#[derive(Default)]
pub(crate) struct Parts {
    /// The index of each value's type, and where the value starts in `bytes`. A tag has one byte: set or clear.
    list: Vec<(usize, usize)>,
    bytes: Vec<u8>,
    /// The keys of the Lua values among them.
    pub object_keys: Vec<i64>,
}

impl Parts {
    /// Adds a value of zeros, to be filled in.
    #[inline]
    pub fn push(&mut self, ty: &Type) -> &mut [u8] {
        let start = self.bytes.len();
        self.list.push((ty.index, start));
        self.bytes.resize(start + ty.size.max(1), 0);
        &mut self.bytes[start..]
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.bytes.clear();
        self.object_keys.clear();
    }

    fn iter<'a>(&'a self, type_at: impl Fn(usize) -> &'a Type) -> impl Iterator<Item = (&'a Type, &'a [u8])> {
        self.list.iter().map(move |&(index, start)| {
            let ty = type_at(index);
            (ty, &self.bytes[start..start + ty.size.max(1)])
        })
    }
}

impl Store {
    /// Gives the parts to an entity, or to a new one.
    pub fn import<'a>(
        &mut self,
        target: Option<Entity>,
        parts: &'a Parts,
        type_at: impl Fn(usize) -> &'a Type + Copy,
    ) -> Result<Entity> {
        target.map_or(Ok(()), |entity| self.require(entity))?;
        let is_held = |column: ColumnId, among: usize| {
            target.is_some_and(|entity| self.holds(column, entity))
                || parts.iter(type_at).take(among).any(|(other, _)| other.column == column && !other.is_alias)
        };
        let (entity, mut has_aliases) = (target.unwrap_or(self.world.next_entity()), false);
        for (place, (ty, _)) in parts.iter(type_at).enumerate() {
            has_aliases |= ty.is_alias;
            if ty.is_alias && !is_held(ty.column, usize::MAX) {
                return Err(missing(entity, ty));
            } else if !ty.is_alias && !ty.is_multi && !ty.is_tag() && is_held(ty.column, place) {
                fail!("entity {} already has `{}`, which is not `multi`", entity.id(), ty.name);
            }
        }

        if target.is_none() {
            self.spawn()?;
        }
        for (ty, value) in parts.iter(type_at).filter(|(ty, _)| !ty.is_alias) {
            if ty.is_tag() {
                self.set_tag(ty.column, entity, value[0] != 0)?
            } else {
                self.add(ty.column, entity, value)?
            }
        }
        if has_aliases {
            let mut aliases = parts.iter(type_at).filter(|(ty, _)| ty.is_alias);
            aliases.try_for_each(|(ty, value)| self.write(ty, entity, 0, value))?;
        }
        Ok(entity)
    }

    /// Makes `values` the entity's instances of a type.
    pub fn replace(&mut self, ty: &Type, entity: Entity, values: &[u8]) -> Result {
        self.require(entity)?;
        let (old, new) = (self.count(ty.column, entity), values.len() / ty.size);
        if new > 1 && !ty.is_multi {
            fail!("`{}` is not `multi`, so an entity cannot have {new} of it", ty.name);
        } else if new != old {
            ty.whole_column()?;
        }
        (new..old).rev().try_for_each(|index| self.remove_instance(ty, entity, index))?;
        values.chunks(ty.size).enumerate().try_for_each(|(index, value)| {
            if index < old { self.write(ty, entity, index, value) } else { self.add(ty.column, entity, value) }
        })
    }
}
