//! The iterator `v`: a table with a field for each term, and a cursor under an integer key.

use std::cell::Cell;
use std::ptr;

use cogline_ecs::Entity;

use super::call::Call;
use super::stack::{Kind, Slot, TOP, Table, Userdata};
use super::write::Input;
use crate::error::Result;
use crate::pattern::{Pattern, Term, Visit};
use crate::schema::{ColumnId, Form, Type};
use crate::state::State;
use crate::store::{Serial, Store, missing};

const CURSOR_KEY: i64 = 1;

/// What an iterator keeps for each term, under further integer keys.
#[derive(Clone, Copy)]
enum Private {
    /// The table that a struct is read into. The script may put another in the field, which is not ours to overwrite.
    Table,
    /// The serial of the instance that the term stands for; for `new`, 1 more than that of the one that it added.
    Serial,
    /// With `ecs.DEBUG`, the bytes of an `in` term as it was read.
    Original,
}

impl Private {
    fn key(self, place: usize) -> i64 {
        CURSOR_KEY + 1 + 3 * place as i64 + self as i64
    }
}

pub(super) fn own_table_key(place: usize) -> i64 {
    Private::Table.key(place)
}

/// Its companion is its world, so no other state can take the address of that one.
pub(super) struct Cursor {
    state: *const State,
    /// `fetch` has none.
    pattern: Option<usize>,
    /// The list of terms while this step is extended.
    extended: Cell<Option<usize>>,
    last: Cell<Visit>,
    epoch: Cell<u64>,
    has_ended: Cell<bool>,
    /// Serials are 0 in most loops, and are not stored until one is not.
    has_serials: Cell<bool>,
    is_debug: bool,
}

impl Userdata for Cursor {
    const MARK: u64 = 0xC061_11E0_C085_0002;
}

#[derive(Clone, Copy)]
pub(super) struct Iterator<'a> {
    call: Call<'a>,
    pub table: Table,
    cursor: &'a Cursor,
}

impl<'a> Call<'a> {
    /// Allocating. Pushes an iterator that is before the first entity, and then its cursor.
    pub fn push_iterator(self, pattern: Option<usize>) -> Result<Iterator<'a>> {
        let terms = pattern.map_or(0, |pattern| self.state.pattern(pattern).terms.len());
        let (is_debug, table) = (self.is_debug()?, self.stack.push_table(1 + 3 * terms, terms));
        let cursor = self.stack.push_userdata(Cursor {
            state: self.state,
            pattern,
            extended: Cell::default(),
            last: Cell::default(),
            epoch: Cell::default(),
            has_ended: Cell::default(),
            has_serials: Cell::default(),
            is_debug,
        });
        self.stack.push_copy(1);
        self.stack.set_companion(-2);
        self.stack.push_copy(TOP);
        self.stack.set_at(table, CURSOR_KEY);
        Ok(Iterator { call: self, table, cursor })
    }

    /// Pushes the iterator's cursor, which keeps it alive.
    pub fn iterator_argument(self, slot: Slot) -> Result<Iterator<'a>> {
        let table = self.stack.table_argument(slot, "an iterator")?;
        self.stack.get_at(table, CURSOR_KEY);
        self.iterator(table, TOP)
    }

    #[inline]
    pub fn iterator(self, table: Table, cursor: Slot) -> Result<Iterator<'a>> {
        match self.stack.userdata::<Cursor>(cursor) {
            Some(cursor) if ptr::eq(cursor.state, self.state) => Ok(Iterator { call: self, table, cursor }),
            Some(_) => fail!("the iterator belongs to another world"),
            None => fail!("the table is not an iterator"),
        }
    }
}

impl<'a> Iterator<'a> {
    #[inline]
    fn pattern(self) -> Option<&'a Pattern> {
        self.cursor.pattern.map(|index| self.call.state.pattern(index))
    }

    #[inline]
    fn own_terms(self) -> &'a [Term] {
        self.pattern().map_or(&[], |pattern| &pattern.terms)
    }

    #[inline]
    fn terms(self) -> &'a [Term] {
        self.cursor.extended.get().map_or_else(|| self.own_terms(), |index| self.call.state.term_list(index))
    }

    #[inline]
    fn type_of(self, term: Term) -> &'a Type {
        &self.call.state.types[term.type_index]
    }

    /// The entity that it is on, or nobody if ids have started afresh since.
    pub fn entity(self) -> Result<Entity> {
        if self.cursor.has_ended.get() {
            fail!("the iterator's loop has ended");
        }
        let is_current = self.call.state.store(|store| Ok(store.epoch == self.cursor.epoch.get()))?;
        Ok(if is_current { self.cursor.last.get().entity } else { Entity::NONE })
    }

    /// The primary, and the index of its current instance unless that was removed.
    pub fn primary_instance(self) -> Result<(&'a Type, Option<usize>)> {
        let Some(&term) = self.own_terms().first().filter(|term| !term.is_array) else {
            fail!("the iterator has no current instance: name the component and the index");
        };
        let (ty, last) = (self.type_of(term), self.cursor.last.get());
        Ok((ty, self.call.state.store(|store| Ok(store.index_of(ty.column, last.entity, last.serial)))?))
    }

    #[inline]
    fn note_serial(self, place: usize, serial: Serial) {
        if serial != 0 || self.cursor.has_serials.get() {
            self.cursor.has_serials.set(true);
            self.call.stack.push_integer(serial as i64);
            self.call.stack.set_at(self.table, Private::Serial.key(place));
        }
    }

    #[inline]
    fn noted_serial(self, place: usize) -> Serial {
        if !self.cursor.has_serials.get() {
            return 0;
        }
        self.call.stack.get_at(self.table, Private::Serial.key(place));
        self.call.stack.integer(TOP).map_or(0, |serial| serial.max(0) as Serial)
    }

    pub fn place_on(self, entity: Entity) -> Result {
        self.cursor.last.set(Visit { entity, serial: 0 });
        self.call.state.store(|store| Ok(store.epoch)).map(|epoch| self.cursor.epoch.set(epoch))
    }

    /// Its pattern and place, if it is on an entity and nothing about this step is out of the ordinary.
    #[inline(always)]
    pub fn plain_position(self, store: &Store) -> Option<(&'a Pattern, Visit)> {
        let (cursor, last) = (self.cursor, self.cursor.last.get());
        let is_plain = !(cursor.has_ended.get() || cursor.has_serials.get() || cursor.extended.get().is_some())
            && cursor.epoch.get() == store.epoch
            && !store.has_lost_instances(last.entity);
        Some((self.pattern().filter(|_| is_plain)?, last))
    }

    #[inline(always)]
    pub fn move_to(self, visit: Option<Visit>) {
        match visit {
            Some(visit) => self.cursor.last.set(visit),
            None => self.cursor.has_ended.set(true),
        }
    }

    pub fn is_debug(self) -> bool {
        self.cursor.is_debug
    }

    /// Allocating. Writes back, and moves to the next match if there is one.
    #[inline]
    pub fn step(self) -> Result<bool> {
        let (cursor, stack) = (self.cursor, self.call.stack);
        let Some(pattern) = self.pattern().filter(|_| !cursor.has_ended.get()) else { return Ok(false) };
        let base = stack.top();
        self.write_back(self.terms(), base)?;
        if let Some(extended) = cursor.extended.take() {
            self.retract(&pattern.terms, self.call.state.term_list(extended));
        }
        let next = self.call.state.store(|store| {
            cursor.epoch.set(store.epoch);
            Ok(pattern.next(store, cursor.last.get()))
        })?;
        self.move_to(next);
        if next.is_none() {
            return Ok(false);
        }
        for (place, &term) in pattern.terms.iter().enumerate().filter(|(_, term)| term.has_field()) {
            self.load(place, term, pattern.repeated, base)?;
        }
        Ok(true)
    }

    /// Takes away the fields of an extension.
    #[cold]
    fn retract(self, own: &[Term], extended: &[Term]) {
        for (place, &term) in extended.iter().enumerate() {
            if term.has_field() && !own.get(place).is_some_and(|own| own.has_field()) {
                self.call.push_anchor(self.type_of(term).key);
                self.call.stack.push_nil();
                self.call.stack.set(self.table);
                self.call.stack.erase_at(self.table, Private::Table.key(place));
                self.call.stack.erase_at(self.table, Private::Original.key(place));
            }
        }
    }

    /// Notes which instance a term stands for: the current one of a repeated primary, and otherwise the first.
    #[inline(always)]
    fn choose_instance(self, place: usize, ty: &Type, repeated: Option<ColumnId>) -> Result<Option<usize>> {
        let last = self.cursor.last.get();
        let (serial, index) = self.call.state.store(|store| {
            Ok(if repeated.is_some() && repeated == ty.holders() {
                (last.serial, store.index_of(ty.column, last.entity, last.serial))
            } else {
                (store.serial(ty.column, last.entity, 0), Some(0))
            })
        })?;
        self.note_serial(place, serial);
        Ok(index)
    }

    /// Sets a term's field. `base` is the top of the stack.
    #[inline(always)]
    fn load(self, place: usize, term: Term, repeated: Option<ColumnId>, base: Slot) -> Result {
        let (call, stack, ty, entity) = (self.call, self.call.stack, self.type_of(term), self.cursor.last.get().entity);
        call.push_anchor(ty.key);
        if term.is_array {
            call.push_instances(ty, entity)?;
        } else if term.adds {
            self.note_serial(place, 0);
            self.push_blank(term, ty);
        } else {
            match (self.choose_instance(place, ty, repeated)?, &ty.form) {
                (Some(index), Form::Struct(fields)) => {
                    if !call.fill_struct(
                        self.push_own_table(place, fields.len(), base + 2),
                        ty,
                        fields,
                        entity,
                        index,
                    )? {
                        stack.pop(1);
                        stack.push_nil();
                    }
                }
                (_, Form::Raw) if call.state.store(|store| Ok(store.holds(ty.column, entity)))? => {
                    stack.push_bool(true)
                }
                (None, _) | (_, Form::Raw) => stack.push_nil(),
                (_, Form::Tag) if !term.reads => stack.push_nil(),
                (Some(index), _) => _ = call.push_value(ty, entity, index)?,
            }
        }
        stack.set(self.table);
        if self.is_watched(term, ty) {
            self.push_field_bytes(ty)?;
            stack.set_at(self.table, Private::Original.key(place));
            stack.set_top(base);
        }
        Ok(())
    }

    /// `slot` is the first free one.
    #[inline(always)]
    fn push_own_table(self, place: usize, fields: usize, slot: Slot) -> Table {
        let stack = self.call.stack;
        stack.table_of_kind(slot, stack.get_at(self.table, Private::Table.key(place))).unwrap_or_else(|| {
            stack.pop(1);
            let table = stack.push_table(0, fields);
            stack.push_copy(TOP);
            stack.set_at(self.table, Private::Table.key(place));
            table
        })
    }

    /// Pushes what the field of a `new` term starts as.
    fn push_blank(self, term: Term, ty: &Type) {
        match &ty.form {
            Form::Struct(fields) => _ = self.call.stack.push_table(0, fields.len()),
            Form::Scalar(element) if !term.is_optional => self.call.stack.push_zeros(*element),
            _ => self.call.stack.push_nil(),
        }
    }

    #[inline(always)]
    fn is_watched(self, term: Term, ty: &Type) -> bool {
        self.cursor.is_debug
            && term.reads
            && !(term.writes || term.adds || term.is_array)
            && matches!(ty.form, Form::Scalar(_) | Form::Struct(_))
    }

    #[inline(always)]
    fn push_field(self, ty: &Type) -> Kind {
        self.call.push_anchor(ty.key);
        self.call.stack.get(self.table)
    }

    /// Leaves the bytes of a field on top, or nil.
    fn push_field_bytes(self, ty: &Type) -> Result {
        if self.push_field(ty) == Kind::NIL {
            return Ok(());
        }
        self.call.push_encoded(ty, self.call.stack.top(), Input::default())
    }

    #[cold]
    fn require_unchanged(self, place: usize, ty: &Type) -> Result {
        let stack = self.call.stack;
        self.push_field_bytes(ty)?;
        stack.get_at(self.table, Private::Original.key(place));
        if stack.string(TOP) != stack.string(-2) {
            fail!("`{}` is an `in` term, and was changed", ty.name);
        }
        stack.pop(2);
        Ok(())
    }

    /// Allocating.
    pub fn submit(self) -> Result {
        self.entity()?;
        self.write_back(self.terms(), self.call.stack.top())
    }

    #[inline(always)]
    fn write_back(self, terms: &[Term], base: Slot) -> Result {
        let (cursor, entity) = (self.cursor, self.cursor.last.get().entity);
        for (place, &term) in terms.iter().enumerate().filter(|(_, term)| term.writes || term.adds || cursor.is_debug) {
            if !self
                .call
                .state
                .store(|store| Ok(store.epoch == cursor.epoch.get() && store.world().contains(entity)))?
            {
                break;
            }
            let ty = self.type_of(term);
            if term.writes || term.adds {
                self.store(place, term, ty, base + 1)?;
            } else if self.is_watched(term, ty) {
                self.require_unchanged(place, ty)?;
            }
            self.call.stack.set_top(base);
        }
        Ok(())
    }

    /// Writes one term back. `slot` is the first free one.
    #[inline(always)]
    fn store(self, place: usize, term: Term, ty: &Type, slot: Slot) -> Result {
        let (call, entity, kind) = (self.call, self.cursor.last.get().entity, self.push_field(ty));
        if ty.is_tag() {
            let is_primary = place == 0 && self.cursor.pattern.is_some();
            return match kind {
                Kind::NIL if !is_primary => Ok(()),
                Kind::NIL | Kind::BOOLEAN => {
                    let is_set = call.stack.is_truthy(slot);
                    call.state.store(|store| store.set_tag(ty.column, entity, is_set))
                }
                _ => fail!("the tag `{}` takes a boolean, not {}", ty.name, call.stack.describe(slot)),
            };
        } else if kind == Kind::NIL {
            return Ok(());
        } else if term.is_array {
            return call.replace(ty, entity, slot);
        }
        let Some(serial) = self.noted_serial(place).checked_sub(term.adds.into()) else {
            return self.add(place, ty, slot);
        };
        let index = call.state.store(|store| Ok(store.index_of(ty.column, entity, serial)))?;
        index.map_or(Ok(()), |index| call.write_field(ty, entity, index, slot, kind))
    }

    fn add(self, place: usize, ty: &Type, slot: Slot) -> Result {
        let (call, entity) = (self.call, self.cursor.last.get().entity);
        if let (Form::Struct(_), Some(table)) = (&ty.form, call.stack.table(slot)) {
            call.stack.push_nil();
            if !call.stack.next(table) && !call.stack.has_metatable(slot) {
                return Ok(());
            }
        }
        let index =
            call.append(ty, entity, slot, Input { refuses_unknown_fields: self.cursor.is_debug, ..Input::default() })?;
        self.note_serial(place, 1 + call.state.store(|store| Ok(store.serial(ty.column, entity, index)))?);
        Ok(())
    }

    /// Allocating. Adds terms for this step.
    pub fn extend(self, more: &[Term]) -> Result {
        let (call, entity, old) = (self.call, self.entity()?, self.terms());
        let list = call.state.merge(old, more)?;
        let terms = call.state.term_list(list).iter().enumerate();
        let fresh =
            terms.filter(|&(place, term)| term.has_field() && !old.get(place).is_some_and(|old| old.has_field()));
        call.state.store(|store| {
            store.require(entity)?;
            let is_fresh = |term: &&Term| fresh.clone().any(|(_, other)| other.type_index == term.type_index);
            let needed = more.iter().filter(|term| term.reads && term.is_required && !term.is_array).filter(is_fresh);
            let mut types = needed.map(|&term| self.type_of(term));
            types
                .find(|ty| !ty.is_eid() && !store.holds(ty.column, entity))
                .map_or(Ok(()), |ty| Err(missing(entity, ty)))
        })?;

        self.cursor.extended.set(Some(list));
        let (repeated, base) = (self.pattern().and_then(|pattern| pattern.repeated), call.stack.top());
        for (place, &term) in fresh {
            let ty = self.type_of(term);
            if !term.reads && !term.adds {
                self.choose_instance(place, ty, repeated)?;
            } else if term.reads || (matches!(ty.form, Form::Struct(_)) && self.push_field(ty) == Kind::NIL) {
                call.stack.set_top(base);
                self.load(place, term, repeated, base)?;
            } else {
                self.note_serial(place, 0);
            }
            call.stack.set_top(base);
        }
        Ok(())
    }
}
