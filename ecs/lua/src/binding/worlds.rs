//! The methods for a world as a whole.

use std::collections::HashSet;

use cogline_ecs::Entity;

use super::call::{Call, OBJECTS};
use super::entry::{Handle, Results};
use super::stack::{Kind, Stack, TOP};
use crate::error::Result;
use crate::schema::{Element, Field, Form, Primitive};
use crate::store::REMOVED;

/// `(anchors, metatable)`
pub(super) fn create(stack: Stack) -> Results {
    Handle::push(stack, stack.table_argument(1, "the anchors")?, stack.table_argument(2, "the metatable")?);
    Ok(1)
}

pub(super) fn anchors(call: Call<'_>) -> Results {
    call.stack.push_copy(call.anchors.slot());
    Ok(1)
}

fn element(owner: &str, primitive: &str, len: Option<i64>) -> Result<Element> {
    let Some(primitive) = Primitive::parse(primitive) else {
        fail!(
            "`{owner}`: `{primitive}` is no type: use int, int64, dword, word, byte, float, double, bool or userdata"
        );
    };
    Ok(Element { primitive, len: len.map(usize::try_from).transpose()? })
}

/// Reads an array that has each field's name, type and length in turn.
fn fields(call: Call<'_>, owner: &str) -> Result<Vec<Field>> {
    let (stack, list) = (call.stack, call.stack.table_argument(4, "the fields")?);
    let field = |first| {
        (first..first + 3).for_each(|key| _ = stack.get_at(list, key));
        let name = stack.text_argument(-3, "a field's name")?.to_owned();
        let element = element(owner, stack.text_argument(-2, "a field's type")?, stack.integer(TOP))?;
        stack.pop(3);
        Ok(Field { name, key: call.state.new_anchor(), offset: 0, element })
    };
    (1..=stack.len(list) as i64).step_by(3).map(field).collect()
}

/// `(name, kind, fields or raw size, multi, init)`. Returns the size.
pub(super) fn define(call: Call<'_>) -> Results {
    let (stack, name) = (call.stack, call.stack.text_argument(2, "a component's name")?);
    let form = match stack.text_argument(3, "a component's type")? {
        "eid" if name == "eid" => Form::Eid,
        "tag" => Form::Tag,
        "raw" => Form::Raw,
        "lua" => Form::Object,
        "c" => Form::Struct(fields(call, name)?),
        primitive => Form::Scalar(element(name, primitive, None)?),
    };
    let raw_size = stack.integer(4).map_or(Ok(0), usize::try_from)?;
    let ty = call.state.define(name, form, raw_size, stack.is_truthy(5), stack.is_truthy(6))?;

    if let Some(init) = ty.init {
        stack.push_copy(6);
        stack.set_at(call.anchors, init);
    }
    let fields = if let Form::Struct(fields) = &ty.form { &fields[..] } else { &[] };
    for field in fields {
        stack.push_string(field.name.as_bytes());
        stack.set_at(call.anchors, field.key);
    }
    for named in (ty.index..=ty.index + fields.len()).map(|index| &call.state.types[index]) {
        stack.push_string(named.name.as_bytes());
        stack.set_at(call.anchors, named.key);
    }
    stack.push_integer(ty.size as i64);
    stack.push_integer(ty.index as i64);
    Ok(2)
}

pub(super) fn update(call: Call<'_>) -> Results {
    let tag = if call.stack.kind(2) == Kind::NIL { REMOVED } else { call.type_argument(2)?.whole_column()? };
    call.state.store(|store| store.delete_holders(tag)).map(|()| 0)
}

pub(super) fn dumpid(call: Call<'_>) -> Results {
    let (column, list) = (call.type_argument(2)?.holders(), call.stack.push_table(0, 0));
    let (mut last, mut len) = (Entity::NONE, 0);
    while let Some(entity) = call.state.store(|store| Ok(store.holder_after(column, last)))? {
        for _ in 0..call.state.store(|store| Ok(column.map_or(1, |column| store.count(column, entity))))? {
            len += 1;
            call.stack.push_integer(entity.id() as i64);
            call.stack.set_at(list, len);
        }
        last = entity;
    }
    Ok(1)
}

pub(super) fn clear(call: Call<'_>) -> Results {
    let column = call.type_argument(2)?.whole_column()?;
    call.state.store(|store| store.clear(column)).map(|()| 0)
}

pub(super) fn clearall(call: Call<'_>) -> Results {
    call.state.store(|store| store.renumber([])).and_then(|()| sweep_objects(call))
}

pub(super) fn generate_eid(call: Call<'_>) -> Results {
    call.state.store(|store| store.generate_eids()).map(|()| 0)
}

pub(super) fn swap(call: Call<'_>) -> Results {
    let (a, b) = (call.type_argument(2)?, call.type_argument(3)?);
    call.state.store(|store| store.swap(a, b)).map(|()| 0)
}

pub(super) fn propagate(call: Call<'_>) -> Results {
    let (link, tag) = (call.type_argument(2)?, call.type_argument(3)?.tag_column()?);
    call.state.store(|store| store.propagate(link, tag)).map(|()| 0)
}

pub(super) fn memory(call: Call<'_>) -> Results {
    let (reserved, used) = call.state.store(|store| Ok(store.memory()))?;
    call.stack.push_integer(reserved as i64);
    call.stack.push_integer(used as i64);
    Ok(2)
}

pub(super) fn collect(call: Call<'_>) -> Results {
    call.state.store(|store| {
        store.shrink();
        Ok(())
    })?;
    sweep_objects(call)
}

/// Lets go of the Lua values that no entity holds, such as those of entities that a host despawned.
pub(super) fn sweep_objects(call: Call<'_>) -> Results {
    // Under an `init`, there may be values that have yet to reach their entity.
    if call.state.gatherers.get() > 0 {
        return Ok(0);
    }
    let (stack, objects) = (call.stack, call.push_anchored_table(OBJECTS)?);
    let held: HashSet<_> = call.state.store(|store| Ok(store.object_keys().collect()))?;
    stack.push_nil();
    while stack.next(objects) {
        stack.pop(1);
        if let Some(key) = stack.integer(TOP).filter(|key| !held.contains(key)) {
            stack.erase_at(objects, key);
        }
    }
    Ok(0)
}
