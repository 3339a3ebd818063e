//! A faster step for loops over plain numbers.
//!
//! Lua's own instructions reach a table's field several times faster than its C API. So such a loop gets a step function
//! written in Lua, which moves the fields, and [`step`] only takes and returns bare values. In any unusual case it
//! returns nothing, and the general step takes over; a write that it made by then is merely made again.

use super::call::Call;
use super::entry::Results;
use super::iterator::{Iterator, own_table_key};
use super::read::SMALL_VALUE;
use super::stack::{Slot, Stack};
use crate::error::Result;
use crate::pattern::{Pattern, Term};
use crate::schema::{Form, Primitive, Type};
use crate::state::State;

/// A C function may push this many without asking for room.
const MOST_VALUES: usize = 16;

/// The terms that have a field, each with its place and type.
#[inline(always)]
fn fields<'a>(state: &'a State, pattern: &'a Pattern) -> impl std::iter::Iterator<Item = (usize, Term, &'a Type)> {
    let terms = pattern.terms.iter().enumerate().filter(|(_, term)| term.has_field());
    terms.map(|(place, &term)| (place, term, &state.types[term.type_index]))
}

/// A chunk that takes the general step, [`step`] and the iterator, and returns a step function. `None` if the pattern
/// needs the general step every time.
fn source(state: &State, pattern: &Pattern) -> Option<String> {
    let (mut setup, mut guard, mut reattach) = (String::new(), "true".to_owned(), String::new());
    let (mut read, mut written) = (Vec::new(), Vec::new());
    for (place, term, ty) in fields(state, pattern) {
        if !(ty.is_flat || ty.is_eid()) || ty.is_multi || !term.is_required || term.is_array || term.adds {
            return None;
        }
        let (own, field, start) = (format!("own{place}"), format!("v[{:?}]", ty.name), read.len());
        if let Form::Struct(members) = &ty.form {
            setup += &format!("local {own} = {{}}; v[{}] = {own}\n", own_table_key(place));
            reattach += &format!("{field} = {own}\n");
            read.extend(members.iter().map(|member| format!("{own}[{:?}]", member.name)));
            if term.writes {
                guard += &format!(" and {field} == {own}");
            }
        } else {
            read.push(field);
        }
        if term.writes {
            written.extend_from_slice(&read[start..]);
        }
    }
    let values: Vec<_> = (0..read.len()).map(|index| format!("value{index}")).collect();
    let (values, places, written) = (values.join(", "), read.join(", "), written.join(", "));
    (pattern.repeated.is_none() && (1..=MOST_VALUES).contains(&read.len())).then(|| {
        format!(
            "local general, express, v = ...
            {setup}
            return function()
                if {guard} then
                    local {values} = express({written})
                    if value0 ~= nil then
                        {places} = {values}
                        {reattach}
                        return v
                    end
                end
                return general()
            end"
        )
    })
}

/// Pushes the pattern's chunk, which is compiled once, or false.
pub(super) fn push_chunk(call: Call<'_>, pattern: &Pattern) -> Result {
    if let Some(anchor) = pattern.chunk.get() {
        call.push_anchor(anchor);
        return Ok(());
    }
    match source(call.state, pattern) {
        Some(source) => call.stack.load(&source, c"=[ecs] select")?,
        None => call.stack.push_bool(false),
    }
    let anchor = call.state.new_anchor();
    call.stack.set_guarded(call.anchors, anchor, call.stack.top())?;
    pattern.chunk.set(Some(anchor));
    Ok(())
}

/// Calls `each` with every primitive of a flat type and its offset, until it returns `None`.
#[inline(always)]
fn for_each_primitive(ty: &Type, mut each: impl FnMut(Primitive, usize) -> Option<()>) -> Option<()> {
    match &ty.form {
        Form::Struct(members) => members.iter().try_for_each(|member| each(member.element.primitive, member.offset)),
        Form::Scalar(element) => each(element.primitive, 0),
        _ => None,
    }
}

/// Takes the values of the written terms, and returns those of the next match. It makes only quiet calls.
#[inline(always)]
pub(super) fn step(stack: Stack, state: &State, iterator: Iterator<'_>) -> Results {
    state.store(|store| {
        let mut attempt = || {
            let (pattern, last) = iterator.plain_position(store)?;
            let mut slot: Slot = 0;
            for (_, _, ty) in fields(state, pattern).filter(|(_, term, _)| term.writes) {
                let mut value = [0; SMALL_VALUE];
                for_each_primitive(ty, |primitive, offset| {
                    slot += 1;
                    stack.encode_primitive(primitive, slot, stack.kind(slot), &mut value[offset..])
                })?;
                store.write(ty, last.entity, 0, &value[..ty.size]).ok()?;
            }
            let (visit, mut pushed) = (pattern.next(store, last), 0);
            if visit.is_some_and(|visit| store.has_lost_instances(visit.entity)) {
                return None;
            }
            iterator.move_to(visit);
            let entity = visit?.entity;
            for (_, _, ty) in fields(state, pattern) {
                if ty.is_eid() {
                    stack.push_integer(entity.id() as i64);
                    pushed += 1;
                    continue;
                }
                let value = store.read(ty, entity, 0)?;
                for_each_primitive(ty, |primitive, offset| {
                    stack.push_primitive(primitive, &value[offset..]);
                    pushed += 1;
                    Some(())
                });
            }
            Some(pushed)
        };
        Ok(attempt().unwrap_or(0))
    })
}
