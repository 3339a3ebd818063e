//! From the store to Lua. It allocates, so nothing here owns anything, and the store is borrowed for quiet calls only.

use std::ptr;

use cogline_ecs::Entity;

use super::call::{Call, OBJECTS};
use super::stack::{Stack, Table};
use crate::error::Result;
use crate::schema::{Element, Field, Form, Primitive, Type};

/// Values up to this size are copied to the C stack.
pub(super) const SMALL_VALUE: usize = 128;
/// The keys and values of this many fields fit on the stack.
const FIELDS_AT_ONCE: usize = 4;

#[inline(always)]
fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("a value is as long as its type")
}

impl Stack {
    #[inline(always)]
    pub fn push_primitive(self, primitive: Primitive, bytes: &[u8]) {
        match primitive {
            Primitive::Int => self.push_integer(i32::from_ne_bytes(first(bytes)).into()),
            Primitive::Int64 => self.push_integer(i64::from_ne_bytes(first(bytes))),
            Primitive::Dword => self.push_integer(u32::from_ne_bytes(first(bytes)).into()),
            Primitive::Word => self.push_integer(u16::from_ne_bytes(first(bytes)).into()),
            Primitive::Byte => self.push_integer(bytes[0].into()),
            Primitive::Float => self.push_number(f32::from_ne_bytes(first(bytes)).into()),
            Primitive::Double => self.push_number(f64::from_ne_bytes(first(bytes))),
            Primitive::Bool => self.push_bool(bytes[0] != 0),
            Primitive::Userdata => {
                self.push_pointer(ptr::with_exposed_provenance_mut(u64::from_ne_bytes(first(bytes)) as usize));
            }
        }
    }

    #[inline(always)]
    pub fn push_element(self, element: Element, bytes: &[u8]) {
        match element.len {
            None => self.push_primitive(element.primitive, bytes),
            Some(len) => self.push_array(element.primitive, len, bytes),
        }
    }

    pub fn push_zeros(self, element: Element) {
        let Some(len) = element.len else { return self.push_primitive(element.primitive, &[0; 8]) };
        let array = self.push_table(len, 0);
        for key in 1..=len as i64 {
            self.push_primitive(element.primitive, &[0; 8]);
            self.set_at(array, key);
        }
    }

    fn push_array(self, primitive: Primitive, len: usize, bytes: &[u8]) {
        let array = self.push_table(len, 0);
        for (key, bytes) in (1..).zip(bytes.chunks(primitive.scalar().size()).take(len)) {
            self.push_primitive(primitive, bytes);
            self.set_at(array, key);
        }
    }
}

impl Call<'_> {
    /// Runs `work`, which makes only quiet calls, on an instance in the store. Tells whether there is one.
    #[inline(always)]
    fn with_value(self, ty: &Type, entity: Entity, index: usize, work: impl FnOnce(&[u8])) -> Result<bool> {
        self.state.store(|store| Ok(store.read(ty, entity, index).map(work).is_some()))
    }

    /// As `with_value`, on a copy, so that `work` may allocate. It may leave a value on the stack first.
    #[inline(never)]
    fn with_copy(self, ty: &Type, entity: Entity, index: usize, work: impl FnOnce(&[u8])) -> Result<bool> {
        let mut small = [0; SMALL_VALUE];
        let copy = small.get_mut(..ty.size).unwrap_or_else(|| self.stack.push_buffer(ty.size));
        let is_found = self.with_value(ty, entity, index, |value| copy.copy_from_slice(value))?;
        Ok(is_found.then(|| work(copy)).is_some())
    }

    /// Reads an instance into a table, and tells whether there is one.
    #[inline(always)]
    pub fn fill_struct(self, table: Table, ty: &Type, fields: &[Field], entity: Entity, index: usize) -> Result<bool> {
        let stack = self.stack;
        if !ty.is_flat {
            let top = stack.top();
            let is_found = self.with_copy(ty, entity, index, |bytes| {
                for field in fields {
                    self.push_anchor(field.key);
                    stack.push_element(field.element, &bytes[field.offset..]);
                    stack.set(table);
                }
            });
            stack.set_top(top);
            return is_found;
        }
        for fields in fields.chunks(FIELDS_AT_ONCE) {
            let is_found = self.with_value(ty, entity, index, |bytes| {
                for field in fields {
                    self.push_anchor(field.key);
                    stack.push_primitive(field.element.primitive, &bytes[field.offset..]);
                }
            })?;
            if !is_found {
                return Ok(false);
            }
            fields.iter().for_each(|_| stack.set(table));
        }
        Ok(true)
    }

    /// Pushes an instance, or nil, and tells whether there is one.
    #[inline]
    pub fn push_value(self, ty: &Type, entity: Entity, index: usize) -> Result<bool> {
        let stack = self.stack;
        let base = stack.top();
        let is_found = match &ty.form {
            Form::Eid => {
                stack.push_integer(entity.id() as i64);
                true
            }
            Form::Tag => self.with_value(ty, entity, index, |_| stack.push_bool(true))?,
            Form::Scalar(element) if ty.is_flat => {
                self.with_value(ty, entity, index, |bytes| stack.push_primitive(element.primitive, bytes))?
            }
            Form::Scalar(element) => self.with_copy(ty, entity, index, |bytes| stack.push_element(*element, bytes))?,
            Form::Struct(fields) => self.fill_struct(stack.push_table(0, fields.len()), ty, fields, entity, index)?,
            Form::Raw => self.with_copy(ty, entity, index, |bytes| stack.push_string(bytes))?,
            Form::Object => {
                let objects = self.push_anchored_table(OBJECTS)?;
                self.with_value(ty, entity, index, |key| _ = stack.get_at(objects, i64::from_ne_bytes(first(key))))?
            }
        };
        if !is_found {
            stack.set_top(base);
            stack.push_nil();
        } else if !ty.is_flat {
            stack.keep_top_in(base + 1);
        }
        Ok(is_found)
    }

    /// Pushes an array of all the entity's instances.
    pub fn push_instances(self, ty: &Type, entity: Entity) -> Result {
        let count = self.state.store(|store| Ok(store.count(ty.column, entity)))?;
        let array = self.stack.push_table(count, 0);
        for index in 0..count {
            self.push_value(ty, entity, index)?;
            self.stack.set_at(array, index as i64 + 1);
        }
        Ok(())
    }
}
