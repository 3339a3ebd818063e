//! The methods that take a pattern.

use super::call::Call;
use super::entry::{self, Results};
use super::express;
use super::stack::{Slot, TOP};
use crate::error::Result;
use crate::pattern::Pattern;

impl<'a> Call<'a> {
    fn pattern_argument(self, slot: Slot) -> Result<usize> {
        self.state.pattern_index(self.stack.text_argument(slot, "a pattern")?)
    }

    /// A pattern that picks entities, unlike an extension.
    fn query_argument(self, slot: Slot) -> Result<(usize, &'a Pattern)> {
        let index = self.pattern_argument(slot)?;
        Ok((index, self.state.pattern(index).require_primary()?))
    }
}

/// Returns the step function, the cursor and the iterator. The step function needs neither as an argument.
pub(super) fn select(call: Call<'_>) -> Results {
    let (stack, (index, pattern)) = (call.stack, call.query_argument(2)?);
    let iterator = call.push_iterator(Some(index))?;
    let (table, cursor) = (iterator.table.slot(), iterator.table.slot() + 1);
    let push_step = |step| {
        [1, call.anchors.slot(), table, cursor].into_iter().for_each(|slot| stack.push_copy(slot));
        stack.push_closure(step, 4);
    };
    express::push_chunk(call, pattern)?;
    let is_express = stack.is_truthy(TOP) && !iterator.is_debug();
    push_step(function!(|stack| entry::call_closure(stack, |call, table, cursor| {
        let is_found = call.iterator(table, cursor)?.step()?;
        if is_found {
            stack.push_copy(table.slot())
        } else {
            stack.push_nil()
        }
        Ok(1)
    })));
    if is_express {
        push_step(function!(|stack| entry::call_closure(stack, |call, table, cursor| {
            express::step(stack, call.state, call.iterator(table, cursor)?)
        })));
        stack.push_copy(table);
        stack.call(3)?;
    }
    stack.push_copy(cursor);
    stack.push_copy(table);
    Ok(3)
}

pub(super) fn first(call: Call<'_>) -> Results {
    let iterator = call.push_iterator(Some(call.query_argument(2)?.0))?;
    let is_found = iterator.step()?;
    call.stack.push_copy(iterator.table.slot());
    Ok(is_found.into())
}

pub(super) fn fetch(call: Call<'_>) -> Results {
    let entity = call.eid_argument(2)?;
    let pattern = call.stack.is_truthy(3).then(|| call.pattern_argument(3)).transpose()?;
    if !call.state.store(|store| Ok(store.world().contains(entity)))? {
        call.stack.push_nil();
        return Ok(1);
    }
    let iterator = call.push_iterator(None)?;
    iterator.place_on(entity)?;
    pattern.map_or(Ok(()), |pattern| iterator.extend(&call.state.pattern(pattern).terms))?;
    call.stack.push_copy(iterator.table.slot());
    Ok(1)
}

pub(super) fn extend(call: Call<'_>) -> Results {
    call.iterator_argument(2)?.extend(&call.state.pattern(call.pattern_argument(3)?).terms)?;
    call.stack.push_copy(2);
    Ok(1)
}

pub(super) fn submit(call: Call<'_>) -> Results {
    call.iterator_argument(2)?.submit().map(|()| 0)
}

pub(super) fn check(call: Call<'_>) -> Results {
    let (_, pattern) = call.query_argument(2)?;
    call.stack.push_bool(true);
    call.state.store(|store| Ok(pattern.visits(store).next().is_some().into()))
}

pub(super) fn count(call: Call<'_>) -> Results {
    let (_, pattern) = call.query_argument(2)?;
    call.stack.push_integer(call.state.store(|store| Ok(pattern.visits(store).count()))? as i64);
    Ok(1)
}

pub(super) fn filter(call: Call<'_>) -> Results {
    let (tag, (_, pattern)) = (call.type_argument(2)?.tag_column()?, call.query_argument(3)?);
    let keeps = call.stack.is_truthy(4);
    call.state.store(|store| {
        if !keeps {
            store.clear(tag)?;
        }
        let entities = pattern.visits(store).map(|visit| visit.entity);
        let matches: Vec<_> =
            entities.filter(|&entity| pattern.optional.iter().all(|&column| store.holds(column, entity))).collect();
        matches.into_iter().try_for_each(|entity| store.set_tag(tag, entity, true)).map(|()| 0)
    })
}
