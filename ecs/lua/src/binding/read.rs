//! From the store to Lua. All of it allocates, so nothing here owns anything.

use std::ptr;

use cogline_ecs::Entity;

use super::call::{Call, OBJECTS};
use super::stack::{Stack, Table};
use crate::error::Result;
use crate::schema::{Element, Field, Form, Primitive, Type};

/// Values up to this size are copied to the C stack.
const SMALL_VALUE: usize = 128;

#[inline(always)]
fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("a value is as long as its type")
}

impl Stack {
    #[inline(always)]
    fn push_primitive(self, primitive: Primitive, bytes: &[u8]) {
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

    fn push_array(self, primitive: Primitive, len: usize, bytes: &[u8]) {
        let array = self.push_table(len, 0);
        for (key, bytes) in (1..).zip(bytes.chunks(primitive.scalar().size()).take(len)) {
            self.push_primitive(primitive, bytes);
            self.set_at(array, key);
        }
    }
}

impl Call<'_> {
    /// Lends a copy of an instance, since Lua code may change the store while it is used.
    #[inline(always)]
    pub fn with_value<R>(
        self,
        ty: &Type,
        entity: Entity,
        index: usize,
        work: impl FnOnce(&[u8]) -> Result<R>,
    ) -> Result<Option<R>> {
        let mut small = [0; SMALL_VALUE];
        let copy = match small.get_mut(..ty.size) {
            Some(small) => small,
            None => self.stack.push_buffer(ty.size),
        };
        let found =
            self.state.store(|store| Ok(store.read(ty, entity, index).map(|value| copy.copy_from_slice(value))))?;
        found.map(|()| work(copy)).transpose()
    }

    #[inline(always)]
    pub fn fill_struct(self, table: Table, fields: &[Field], bytes: &[u8]) {
        for field in fields {
            self.push_anchor(field.key);
            self.stack.push_element(field.element, &bytes[field.offset..]);
            self.stack.set(table);
        }
    }

    /// Leaves an instance on top, or nil, and tells whether there is one. It may leave other values below it.
    #[inline]
    pub fn push_value(self, ty: &Type, entity: Entity, index: usize) -> Result<bool> {
        let stack = self.stack;
        if ty.is_eid() {
            stack.push_integer(entity.id() as i64);
            return Ok(true);
        }
        let found = self.with_value(ty, entity, index, |bytes| {
            match &ty.form {
                Form::Eid | Form::Tag => stack.push_bool(true),
                Form::Scalar(element) => stack.push_element(*element, bytes),
                Form::Struct(fields) => self.fill_struct(stack.push_table(0, fields.len()), fields, bytes),
                Form::Raw => stack.push_string(bytes),
                Form::Object => _ = stack.get_at(self.push_anchored_table(OBJECTS)?, i64::from_ne_bytes(first(bytes))),
            }
            Ok(())
        })?;
        if found.is_none() {
            stack.push_nil();
        }
        Ok(found.is_some())
    }

    /// Pushes an array of all the entity's instances.
    pub fn push_instances(self, ty: &Type, entity: Entity) -> Result {
        let count = self.state.store(|store| Ok(store.count(ty.column, entity)))?;
        let array = self.stack.push_table(count, 0);
        for index in 0..count {
            self.push_value(ty, entity, index)?;
            self.stack.set_at(array, index as i64 + 1);
            self.stack.set_top(array.slot());
        }
        Ok(())
    }

    /// Pops a value into the table, under the type's name.
    pub fn set_field(self, table: Table, ty: &Type) {
        self.push_anchor(ty.key);
        self.stack.push_copy(-2);
        self.stack.set(table);
        self.stack.pop(1);
    }
}
