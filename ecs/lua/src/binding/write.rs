//! From Lua to the store. Values are gathered with quiet and guarded calls only, since `Parts` owns memory.

use cogline_ecs::Entity;

use super::call::{Call, OBJECTS};
use super::read::SMALL_VALUE;
use super::stack::{Kind, Slot, Stack, TOP, Table};
use crate::error::{Error, Result};
use crate::schema::{Element, Field, Form, Primitive, Type};
use crate::store::{Parts, missing, object_keys};

/// What a call takes besides the type's own kind of value.
#[derive(Clone, Copy, Default)]
pub(super) struct Input {
    /// A string of the exact bytes.
    pub takes_bytes: bool,
    pub applies_init: bool,
    pub refuses_unknown_fields: bool,
}

impl Stack {
    /// `None` if the value does not fit.
    #[inline(always)]
    pub fn encode_primitive(self, primitive: Primitive, slot: Slot, kind: Kind, out: &mut [u8]) -> Option<()> {
        let number = || (kind == Kind::NUMBER).then(|| self.number(slot));
        match primitive {
            Primitive::Int => *out.first_chunk_mut()? = (self.integer(slot)? as i32).to_ne_bytes(),
            Primitive::Int64 => *out.first_chunk_mut()? = self.integer(slot)?.to_ne_bytes(),
            Primitive::Dword => *out.first_chunk_mut()? = u32::try_from(self.integer(slot)?).ok()?.to_ne_bytes(),
            Primitive::Word => *out.first_chunk_mut()? = u16::try_from(self.integer(slot)?).ok()?.to_ne_bytes(),
            Primitive::Byte => out[0] = self.integer(slot)?.try_into().ok()?,
            Primitive::Float => *out.first_chunk_mut()? = (number()? as f32).to_ne_bytes(),
            Primitive::Double => *out.first_chunk_mut()? = number()?.to_ne_bytes(),
            Primitive::Bool => out[0] = (kind == Kind::BOOLEAN).then(|| self.is_truthy(slot))?.into(),
            Primitive::Userdata => {
                let address = (kind == Kind::POINTER).then(|| self.pointer(slot).expose_provenance())?;
                *out.first_chunk_mut()? = (address as u64).to_ne_bytes();
            }
        }
        Some(())
    }

    #[inline(always)]
    fn encode_element(self, element: Element, slot: Slot, kind: Kind, out: &mut [u8], name: Name<'_>) -> Result {
        match element.len {
            None => self
                .encode_primitive(element.primitive, slot, kind, out)
                .ok_or_else(|| self.wrong_value(name, element.primitive.expected(), slot)),
            Some(len) => self.encode_array(element.primitive, len, slot, out, name),
        }
    }

    fn encode_array(self, primitive: Primitive, len: usize, slot: Slot, out: &mut [u8], name: Name<'_>) -> Result {
        let array = self.table(if slot == TOP { self.top() } else { slot });
        let array = array.ok_or_else(|| self.wrong_value(name, "an array", slot))?;
        if self.len(array) != len {
            fail!("`{name}` takes {len} elements, not {}", self.len(array));
        }
        for (key, out) in (1..).zip(out.chunks_mut(primitive.scalar().size()).take(len)) {
            if self.encode_primitive(primitive, TOP, self.get_at(array, key), out).is_none() {
                fail!("`{name}[{key}]` takes {}, not {}", primitive.expected(), self.describe(TOP));
            }
            self.pop(1);
        }
        Ok(())
    }

    #[cold]
    fn wrong_value(self, name: Name<'_>, expected: &str, slot: Slot) -> Error {
        error!("`{name}` takes {expected}, not {}", self.describe(slot))
    }
}

/// A component or one of its fields, for an error message.
#[derive(Clone, Copy)]
struct Name<'a>(&'a Type, Option<&'a Field>);

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.name)?;
        self.1.map_or(Ok(()), |field| write!(f, ".{}", field.name))
    }
}

impl Call<'_> {
    /// Lends an empty list of parts. If `work` fails, the Lua values in it are let go.
    #[inline(always)]
    pub fn with_parts<R>(self, work: impl FnOnce(&mut Parts) -> Result<R>) -> Result<R> {
        let mut parts = self.state.spare_parts.take().unwrap_or_default();
        self.state.gatherers.update(|count| count + 1);
        let outcome = work(&mut parts);
        self.state.gatherers.update(|count| count - 1);
        if outcome.is_err() {
            parts.object_keys.iter().for_each(|&key| self.forget_object(key));
        }
        parts.clear();
        self.state.spare_parts.set(Some(parts));
        outcome
    }

    #[inline(always)]
    fn encode_struct(self, ty: &Type, fields: &[Field], table: Table, out: &mut [u8]) -> Result {
        let stack = self.stack;
        for field in fields {
            self.push_anchor(field.key);
            let (mut kind, mut pushed) = (stack.get(table), 1);
            if kind == Kind::NIL && stack.has_metatable(table.slot()) {
                self.push_anchor(field.key);
                (kind, pushed) = (stack.get_guarded(table)?, 3);
            }
            stack.encode_element(field.element, TOP, kind, &mut out[field.offset..], Name(ty, Some(field)))?;
            stack.pop(pushed);
        }
        Ok(())
    }

    fn refuse_unknown_fields(self, ty: &Type, fields: &[Field], table: Table) -> Result {
        self.stack.push_nil();
        while self.stack.next(table) {
            self.stack.pop(1);
            let name = self.stack.string(TOP);
            if !fields.iter().any(|field| Some(field.name.as_bytes()) == name) {
                let name = name.map_or_else(|| self.stack.describe(TOP).into(), String::from_utf8_lossy);
                fail!("`{}` has no field `{name}`", ty.name);
            }
        }
        Ok(())
    }

    /// Adds the value in a slot, which is counted from the bottom, to the parts.
    #[inline]
    pub fn gather(self, parts: &mut Parts, ty: &Type, slot: Slot, input: Input) -> Result {
        let stack = self.stack;
        let Some(init) = ty.init.filter(|_| input.applies_init) else { return self.encode(parts, ty, slot, input) };
        self.push_anchor(init);
        stack.push_copy(slot);
        stack.call(1)?;
        self.encode(parts, ty, stack.top(), input).map(|()| stack.pop(1))
    }

    #[inline]
    fn encode(self, parts: &mut Parts, ty: &Type, slot: Slot, input: Input) -> Result {
        let (stack, name, out) = (self.stack, Name(ty, None), parts.push(ty));
        let kind = stack.kind(slot);
        match &ty.form {
            Form::Eid => fail!("`eid` is read-only"),
            Form::Tag => stack.encode_element(Element { primitive: Primitive::Bool, len: None }, slot, kind, out, name),
            Form::Object => {
                let key = self.state.new_object_key();
                out.copy_from_slice(&key.to_ne_bytes());
                parts.object_keys.push(key);
                stack.set_guarded(self.push_anchored_table(OBJECTS)?, key, slot).map(|()| stack.pop(1))
            }
            form if kind == Kind::STRING && (input.takes_bytes || matches!(form, Form::Raw)) => {
                let bytes = stack.string(slot).unwrap_or_default();
                if bytes.len() != ty.size {
                    fail!("a string for `{name}` must be its {} bytes, not {}", ty.size, bytes.len());
                }
                out.copy_from_slice(bytes);
                Ok(())
            }
            Form::Raw => Err(stack.wrong_value(name, "a string", slot)),
            Form::Scalar(element) => stack.encode_element(*element, slot, kind, out, name),
            Form::Struct(fields) => {
                let table = stack.table(slot).ok_or_else(|| stack.wrong_value(name, "a table", slot))?;
                if input.refuses_unknown_fields {
                    self.refuse_unknown_fields(ty, fields, table)?;
                }
                self.encode_struct(ty, fields, table, out)
            }
        }
    }

    fn gather_array(self, parts: &mut Parts, ty: &Type, slot: Slot, input: Input) -> Result {
        let stack = self.stack;
        ty.require_instances()?;
        let array =
            stack.table(slot).ok_or_else(|| error!("`{}[]` takes an array, not {}", ty.name, stack.describe(slot)))?;
        (1..=stack.len(array) as i64).try_for_each(|key| {
            stack.get_at(array, key);
            self.gather(parts, ty, stack.top(), input).map(|()| stack.pop(1))
        })
    }

    /// Adds a map of names to values, as `new` takes.
    #[inline]
    pub fn gather_map(self, parts: &mut Parts, map: Table, input: Input) -> Result {
        // All pairs are taken first: an `init` may change the map, and `next` would then raise.
        let (stack, base) = (self.stack, self.stack.top());
        let mut end = base;
        stack.push_nil();
        while stack.next(map) {
            stack.reserve()?;
            stack.push_copy(-2);
            end += 2;
        }
        for key in (base + 1..end).step_by(2) {
            match self.type_or_array(key)? {
                (ty, false) => self.gather(parts, ty, key + 1, input)?,
                (ty, true) => {
                    self.push_anchor(ty.key);
                    if stack.get(map) != Kind::NIL {
                        fail!("give `{0}` or `{0}[]`, not both", ty.name);
                    }
                    stack.pop(1);
                    ty.whole_column()?;
                    self.gather_array(parts, ty, key + 1, input)?;
                }
            }
        }
        stack.set_top(base);
        Ok(())
    }

    /// Allocating. Overwrites an instance.
    pub fn write(self, ty: &Type, entity: Entity, index: usize, slot: Slot, input: Input) -> Result {
        if matches!(ty.form, Form::Object) {
            let objects = self.push_anchored_table(OBJECTS)?;
            let key =
                self.state.store(|store| Ok(store.read(ty, entity, index).and_then(|key| object_keys(key).next())))?;
            self.stack.push_copy(slot);
            self.stack.set_at(objects, key.ok_or_else(|| missing(entity, ty))?);
            return Ok(());
        }
        self.with_parts(|parts| {
            self.encode(parts, ty, slot, input)?;
            self.state.store(|store| store.write(ty, entity, index, parts.bytes()))
        })
    }

    /// As `write`, with a shorter way for the common case. It may leave values on the stack.
    #[inline(always)]
    pub fn write_field(self, ty: &Type, entity: Entity, index: usize, slot: Slot, kind: Kind) -> Result {
        let mut small = [0; SMALL_VALUE];
        let Some(out) = small.get_mut(..ty.size) else { return self.write(ty, entity, index, slot, Input::default()) };
        match (&ty.form, self.stack.table_of_kind(slot, kind)) {
            (Form::Struct(fields), Some(table)) => self.encode_struct(ty, fields, table, out)?,
            (Form::Scalar(element), _) => self.stack.encode_element(*element, slot, kind, out, Name(ty, None))?,
            _ => return self.write(ty, entity, index, slot, Input::default()),
        }
        self.state.store(|store| store.write(ty, entity, index, out))
    }

    /// Adds an instance, and returns its index.
    pub fn append(self, ty: &Type, entity: Entity, slot: Slot, input: Input) -> Result<usize> {
        self.with_parts(|parts| {
            self.gather(parts, ty, slot, input)?;
            self.commit(Some(entity), parts)?;
            self.state.store(|store| Ok(store.count(ty.column, entity).saturating_sub(1)))
        })
    }

    /// Replaces all instances with an array.
    pub fn replace(self, ty: &Type, entity: Entity, slot: Slot) -> Result {
        self.with_parts(|parts| {
            self.gather_array(parts, ty, slot, Input::default())?;
            self.state.store(|store| store.replace(ty, entity, parts.bytes()))
        })
    }

    #[inline]
    pub fn commit(self, target: Option<Entity>, parts: &Parts) -> Result<Entity> {
        self.state.store(|store| store.import(target, parts, |index| &self.state.types[index]))
    }

    /// Pushes the bytes that a value would be stored as.
    pub fn push_encoded(self, ty: &Type, slot: Slot, input: Input) -> Result {
        self.with_parts(|parts| {
            self.encode(parts, ty, slot, input)?;
            self.stack.push_string_guarded(parts.bytes())
        })
    }
}
