//! Patterns such as `"a:in b?update c:absent"`: their text, and the entities that they match.

use std::cell::Cell;

use cogline_ecs::Entity;

use crate::error::Result;
use crate::schema::{Anchor, ColumnId, Form, Type};
use crate::store::{Serial, Store};

/// All that a pattern asks of one name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub type_index: usize,
    pub is_array: bool,
    pub is_required: bool,
    pub is_optional: bool,
    pub is_absent: bool,
    pub reads: bool,
    pub writes: bool,
    pub adds: bool,
}

impl Term {
    fn parse<'t>(text: &str, find: impl Fn(&str) -> Result<&'t Type>) -> Result<(Self, &'t Type)> {
        let (name, mode) = text.find([':', '?']).map_or((text, ":exist"), |at| text.split_at(at));
        let (is_array, is_optional) = (name.ends_with("[]"), mode.starts_with('?'));
        let ty = find(name.strip_suffix("[]").unwrap_or(name))?;
        let mut term =
            Self { type_index: ty.index, is_array, is_optional, is_required: !is_optional, ..Self::default() };
        let mode = &mode[1..];
        match mode {
            "exist" | "absent" if is_optional => fail!("`{text}` cannot be optional"),
            "exist" => term.reads = ty.is_eid(),
            "in" => term.reads = true,
            "absent" | "update" | "out" | "new" if ty.is_eid() => fail!("`eid` takes only `in` or `exist`"),
            "absent" => (term.is_absent, term.is_required) = (true, false),
            "update" => (term.reads, term.writes) = (true, true),
            "out" => term.writes = true,
            "new" if ty.is_tag() => fail!("the tag `{name}` is set with `?out`, not `new`"),
            "new" => {
                ty.whole_column()?;
                (term.adds, term.is_required) = (true, false);
            }
            _ => fail!("`{mode}` is no mode: use exist, absent, in, update, out or new"),
        }
        if is_array {
            ty.require_instances()?;
            if !matches!(mode, "in" | "update") || matches!(ty.form, Form::Raw) {
                fail!("`{text}`: array mode is `in` or `update`, on a scalar, struct or Lua type");
            }
        }
        if matches!(ty.form, Form::Raw) {
            term.writes = false;
        }
        Ok((term, ty))
    }

    /// Whether the iterator has a field for it.
    pub fn has_field(self) -> bool {
        self.reads || self.writes || self.adds
    }

    /// Adds the term to a list, or its modes to the one of its name.
    pub fn merge_into(self, terms: &mut Vec<Self>, name: &str) -> Result {
        let Some(same) = terms.iter_mut().find(|other| other.type_index == self.type_index) else {
            terms.push(self);
            return Ok(());
        };
        if same.is_array != self.is_array {
            fail!("`{name}` and `{name}[]` cannot be used together");
        }
        same.is_required |= self.is_required;
        same.is_optional |= self.is_optional;
        same.is_absent |= self.is_absent;
        same.reads |= self.reads;
        same.writes |= self.writes;
        same.adds |= self.adds;
        Ok(())
    }
}

/// One step of a loop: an entity, and an instance of the primary.
#[derive(Clone, Copy, Default)]
pub(crate) struct Visit {
    pub entity: Entity,
    pub serial: Serial,
}

#[derive(Default)]
pub(crate) struct Pattern {
    pub text: String,
    pub terms: Vec<Term>,
    /// Whether the first term could lead a loop. An extension's need not.
    can_lead: bool,
    primary: Option<ColumnId>,
    /// The primary's column, if a loop takes a step for each instance.
    pub repeated: Option<ColumnId>,
    /// Each column that a match must have, or lack.
    filters: Vec<(ColumnId, bool)>,
    pub optional: Vec<ColumnId>,
    /// The Lua code that steps its loops, once one has begun.
    pub chunk: Cell<Option<Anchor>>,
}

impl Pattern {
    pub fn parse<'t>(text: &str, find: impl Fn(&str) -> Result<&'t Type>) -> Result<Self> {
        let mut pattern = Self { text: text.to_owned(), ..Self::default() };
        for word in text.split_ascii_whitespace() {
            let (term, ty) = Term::parse(word, &find)?;
            if pattern.terms.is_empty() {
                (pattern.can_lead, pattern.primary) = (term.is_required, ty.holders());
                pattern.repeated = ty.holders().filter(|_| ty.is_multi && !term.is_array);
            } else if let Some(column) = ty.holders().filter(|_| !term.is_array && !term.adds) {
                if term.is_optional {
                    pattern.optional.push(column);
                } else {
                    pattern.filters.push((column, term.is_required));
                }
            }
            term.merge_into(&mut pattern.terms, &ty.name)?;
        }
        if pattern.terms.is_empty() { fail!("it is empty") } else { Ok(pattern) }
    }

    pub fn require_primary(&self) -> Result<&Self> {
        if !self.can_lead {
            fail!("pattern \"{}\": the first term cannot be optional, `absent` or `new`", self.text);
        }
        Ok(self)
    }

    #[inline]
    fn passes(&self, store: &Store, entity: Entity) -> bool {
        self.filters.iter().all(|&(column, is_wanted)| store.holds(column, entity) == is_wanted)
    }

    /// The first match after `last`, as the store is now.
    #[inline]
    pub fn next(&self, store: &Store, last: Visit) -> Option<Visit> {
        if let Some(column) = self.repeated
            && let Some(serial) = store.serial_after(column, last.entity, last.serial)
            && self.passes(store, last.entity)
        {
            return Some(Visit { serial, ..last });
        }
        let mut entity = store.holder_after(self.primary, last.entity)?;
        while !self.passes(store, entity) {
            entity = store.holder_after(self.primary, entity)?;
        }
        Some(Visit { entity, serial: self.primary.map_or(0, |column| store.serial(column, entity, 0)) })
    }

    pub fn visits<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = Visit> {
        std::iter::successors(self.next(store, Visit::default()), |&last| self.next(store, last))
    }
}
