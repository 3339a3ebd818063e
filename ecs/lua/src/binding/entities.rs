//! The methods for one entity.

use cogline_ecs::Entity;

use super::call::Call;
use super::entry::Results;
use super::stack::{Kind, Slot};
use super::write::Input;
use crate::error::Result;
use crate::schema::Type;
use crate::store::{REMOVED, missing};

const EXACT: Input = Input { takes_bytes: true, applies_init: false, refuses_unknown_fields: false };

impl Call<'_> {
    /// How `new` and its like take a value.
    fn initial_input(self) -> Result<Input> {
        Ok(Input { applies_init: true, refuses_unknown_fields: self.is_debug()?, ..EXACT })
    }

    /// Gives an entity, or a new one, the maps in some slots, and returns its eid.
    #[inline]
    fn import(self, target: Option<Entity>, maps: &[(Slot, Input)]) -> Results {
        let entity = self.with_parts(|parts| {
            for &(slot, input) in maps.iter().filter(|&&(slot, _)| self.stack.kind(slot) != Kind::NIL) {
                self.gather_map(parts, self.stack.table_argument(slot, "the components")?, input)?;
            }
            self.commit(target, parts)
        })?;
        self.stack.push_integer(entity.id() as i64);
        Ok(1)
    }

    fn require(self, entity: Entity) -> Result<Entity> {
        self.state.store(|store| store.require(entity)).map(|()| entity)
    }

    fn assign(self, ty: &Type, entity: Entity, index: usize, slot: Slot, input: Input) -> Results {
        if ty.is_tag() {
            let is_set = self.stack.is_truthy(slot);
            self.state.store(|store| store.set_tag(ty.column, entity, is_set))?;
        } else {
            self.write(ty, entity, index, slot, input)?;
        }
        Ok(0)
    }
}

pub(super) fn new(call: Call<'_>) -> Results {
    call.import(None, &[(2, call.initial_input()?)])
}

pub(super) fn import(call: Call<'_>) -> Results {
    call.stack.table_argument(3, "the components")?;
    call.import(Some(call.require(call.eid_argument(2)?)?), &[(3, call.initial_input()?)])
}

/// As `import`, after a template's map, which has been through `init` already.
pub(super) fn instantiate(call: Call<'_>) -> Results {
    call.import(Some(call.require(call.eid_argument(2)?)?), &[(3, EXACT), (4, call.initial_input()?)])
}

/// The bytes of a value, for a template.
pub(super) fn encode(call: Call<'_>) -> Results {
    call.push_encoded(call.type_argument(2)?, 3, EXACT).map(|()| 1)
}

pub(super) fn remove(call: Call<'_>) -> Results {
    let entity = call.entity_argument(2)?;
    call.stack.push_bool(true);
    call.state.store(|store| match store.world().contains(entity) {
        true => store.set_tag(REMOVED, entity, true).map(|()| 0),
        false => Ok(1),
    })
}

pub(super) fn exist(call: Call<'_>) -> Results {
    let entity = call.entity_argument(2)?;
    call.stack.push_bool(call.state.store(|store| Ok(store.world().contains(entity)))?);
    Ok(1)
}

pub(super) fn access(call: Call<'_>) -> Results {
    let (entity, (ty, is_array)) = (call.require(call.entity_argument(2)?)?, call.type_or_array(3)?);
    match (is_array, call.arguments > 3) {
        (true, true) => call.replace(ty, entity, 4).map(|()| 0),
        (true, false) => ty.require_instances().and_then(|()| call.push_instances(ty, entity)).map(|()| 1),
        (false, true) => call.assign(ty, entity, 0, 4, Input::default()),
        (false, false) if ty.is_tag() => {
            call.stack.push_bool(call.state.store(|store| Ok(store.holds(ty.column, entity)))?);
            Ok(1)
        }
        (false, false) => Ok(call.push_value(ty, entity, 0)?.into()),
    }
}

pub(super) fn readall(call: Call<'_>) -> Results {
    let (stack, entity) = (call.stack, call.require(call.entity_argument(2)?)?);
    let table = stack.table(2).unwrap_or_else(|| stack.push_table(0, 0));
    for ty in call.state.types.iter().filter(|ty| !ty.is_alias) {
        call.push_anchor(ty.key);
        call.push_value(ty, entity, 0)?;
        stack.set(table);
    }
    stack.push_copy(table.slot());
    Ok(1)
}

pub(super) fn object(call: Call<'_>) -> Results {
    let (ty, position) = (call.type_argument(2)?, call.stack.integer_argument(3, "a position")?);
    let seat = call.state.store(|store| {
        Ok(usize::try_from(position.saturating_sub(1)).ok().and_then(|place| match ty.holders() {
            Some(column) => store.roster(column).get(place).copied(),
            None => store.world().entities().nth(place).map(|entity| (entity, 0)),
        }))
    })?;
    let Some((entity, index)) = seat else { fail!("`{}` has no holder number {position}", ty.name) };
    if call.stack.kind(4) == Kind::NIL {
        return call.push_value(ty, entity, index).map(|_| 1);
    }
    call.assign(ty, entity, index, 4, EXACT)
}

pub(super) fn temporary(call: Call<'_>) -> Results {
    let (tag, ty, input) = (call.type_argument(2)?, call.type_argument(3)?, call.initial_input()?);
    let (tag_column, column) = (tag.tag_column()?, ty.whole_column()?);
    if ty.is_tag() && call.stack.kind(4) == Kind::NIL {
        call.stack.push_bool(true);
    } else {
        call.stack.push_copy(4);
    }
    call.with_parts(|parts| {
        call.gather(parts, ty, call.stack.top(), input)?;
        let target = call.state.store(|store| {
            let holders = match store.roster(column) {
                roster if ty.is_multi => roster.iter().filter(|(_, index)| *index == 0).count(),
                roster => roster.len(),
            };
            let tagged = store.roster(tag_column);
            if tagged.len() < holders {
                fail!("`{}` has fewer holders than `{}`", tag.name, ty.name);
            }
            Ok(tagged.get(holders).map(|&(entity, _)| entity))
        })?;
        parts.push(tag)[0] = 1;
        call.commit(target, parts).map(|_| 0)
    })
}

pub(super) fn add_instance(call: Call<'_>) -> Results {
    let (entity, ty) = (call.require(call.entity_argument(2)?)?, call.type_argument(3)?);
    ty.require_instances().and_then(|()| ty.whole_column())?;
    if call.stack.kind(4) == Kind::NIL {
        fail!("an instance of `{}` needs a value", ty.name);
    }
    call.stack.push_integer(call.append(ty, entity, 4, call.initial_input()?)? as i64 + 1);
    Ok(1)
}

pub(super) fn remove_instance(call: Call<'_>) -> Results {
    let entity = call.require(call.entity_argument(2)?)?;
    let (ty, number) = if call.stack.kind(3) == Kind::NIL {
        match call.iterator_argument(2)?.primary_instance()? {
            (ty, Some(index)) => (ty, index as i64 + 1),
            (ty, None) => fail!("the current instance of `{}` has been removed already", ty.name),
        }
    } else {
        (call.type_argument(3)?, call.stack.integer_argument(4, "an instance's index")?)
    };
    ty.require_instances()?;
    call.state.store(|store| match store.count(ty.column, entity) {
        0 => Err(missing(entity, ty)),
        count if (1..=count as i64).contains(&number) => {
            store.remove_instance(ty, entity, number as usize - 1).map(|()| 0)
        }
        count => fail!("entity {} has {count} of `{}`, so no instance {number}", entity.id(), ty.name),
    })
}
