//! From saved values to values of their type as it is now.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::contents::SavedValues;
use super::schema::{Schema, integer};
use super::value::Value;
use super::wire::{Reader, damaged};
use crate::error::{Error, Result};
use crate::reflect::message_pack::{self, unknown_field};
use crate::reflect::{Descriptor, Scalar, TypeKey};
use crate::storage::Values;

pub(super) type Rewrite = dyn Fn(&mut Value) -> Result<(), String> + Send + Sync;

/// Values that are ready to be moved into a world, in order. Those that are left over leak.
pub(super) struct Supply<'a> {
    descriptor: Arc<Descriptor>,
    source: Source<'a>,
    left: usize,
}

enum Source<'a> {
    /// Valid values of a plain type, in their encoded form, and the bytes that each takes.
    Plain(std::borrow::Cow<'a, [u8]>, usize),
    /// The list no longer counts its values.
    Built(Values, usize),
}

impl<'a> Supply<'a> {
    pub fn new(saved: &SavedValues<'a>, descriptor: &Arc<Descriptor>, rewrites: &[&Rewrite]) -> Result<Self> {
        let conversion = Conversion { saved, descriptor, rewrites, schema: Schema::of(descriptor) };
        let source = if descriptor.is_plain() { conversion.plain()? } else { conversion.built()? };
        Ok(Self { descriptor: Arc::clone(descriptor), source, left: saved.count })
    }

    /// # Safety
    /// `to` has room for `count` values of the type.
    #[inline]
    pub unsafe fn move_to(&mut self, to: *mut u8, count: usize) {
        assert!(count <= self.left);
        // SAFETY: the last `left` values have not been moved yet.
        unsafe {
            match &self.source {
                Source::Plain(bytes, stride) => {
                    self.descriptor.decode_plain(&bytes[bytes.len() - self.left * stride..], count, to);
                }
                Source::Built(values, len) => {
                    let size = self.descriptor.size();
                    to.copy_from_nonoverlapping(values.as_ptr().add((len - self.left) * size), count * size);
                }
            }
        }
        self.left -= count;
    }

    pub fn into_values(mut self) -> Values {
        let mut values = Values::new(Arc::clone(&self.descriptor));
        while self.left > 0 {
            // SAFETY: the list is of the same type.
            unsafe { values.push_with(|slot| self.move_to(slot, 1)) }
        }
        values
    }
}

struct Conversion<'a, 'b> {
    saved: &'b SavedValues<'a>,
    descriptor: &'b Arc<Descriptor>,
    rewrites: &'b [&'b Rewrite],
    schema: Schema,
}

impl<'a> Conversion<'a, '_> {
    fn failure(&self, cause: String) -> Error {
        Error::Migration { name: self.descriptor.name.clone(), cause }
    }

    fn is_unchanged(&self) -> bool {
        self.rewrites.is_empty() && self.saved.schema == self.schema
    }

    fn next_value(&self, input: &mut Reader<'_>) -> Result<Value> {
        let mut value = self.saved.schema.value(input)?;
        self.rewrites.iter().try_for_each(|rewrite| rewrite(&mut value)).map_err(|cause| self.failure(cause))?;
        Ok(value)
    }

    /// The encoded form of the type's `Default`, if it has one.
    fn encoded_default(&self) -> Result<Vec<u8>> {
        let (mut default, mut bytes) = (Values::new(Arc::clone(self.descriptor)), Vec::new());
        if let Some(make) = self.descriptor.default {
            // SAFETY: it writes a value of its type.
            unsafe { default.push_with(|slot| make(slot)) }
        }
        default.encode(&mut bytes).map(|()| bytes)
    }

    fn plain(&self) -> Result<Source<'a>> {
        let stride = self.schema.stride();
        // The values of a type defined at run time are only ever bytes, so any will do.
        let is_checked = matches!(self.descriptor.key, TypeKey::Rust(_));
        let check = |bytes: &[u8]| if is_checked { self.schema.check(bytes, stride, 0) } else { Ok(()) };
        if self.is_unchanged() {
            check(self.saved.bytes).map_err(|cause| damaged(format_args!("in `{}`, {cause}", self.saved.name)))?;
            return Ok(Source::Plain(self.saved.bytes.into(), stride));
        }
        self.saved.check_weight()?;
        let (mut default, mut input, mut bytes) = (self.encoded_default()?, Reader(self.saved.bytes), Vec::new());
        default.resize(stride, 0);
        for index in 0..self.saved.count {
            bytes.extend_from_slice(&default);
            let to = &mut bytes[index * stride..][..self.schema.width()];
            put(&self.next_value(&mut input)?, &self.schema, to).map_err(|cause| self.failure(cause))?;
        }
        check(&bytes)
            .map_err(|cause| self.failure(format!("{cause}; give the type a `Default` for its new fields")))?;
        Ok(Source::Plain(bytes.into(), stride))
    }

    fn built(&self) -> Result<Source<'a>> {
        let mut values = Values::new(Arc::clone(self.descriptor));
        let mut push = |input: &mut &[u8]| {
            let codec = self.descriptor.codec.ok_or("it is neither plain data nor `Serialize` and `Deserialize`")?;
            // SAFETY: a codec that succeeds has written a value of its type.
            unsafe { values.try_push_with(|slot| (codec.decode)(input, slot)) }
        };
        self.saved.check_weight()?;
        let mut input = Reader(self.saved.bytes);
        for _ in 0..self.saved.count {
            let mut attempt = input;
            if self.is_unchanged() && push(&mut attempt.0).is_ok() {
                input = attempt;
                continue;
            }
            let mut value = self.next_value(&mut input)?;
            let mut push_value = |value: &Value| {
                let mut bytes = Vec::new();
                message_pack::write(value, &mut bytes).and_then(|()| push(&mut &bytes[..]))
            };
            if push_value(&value).is_err() {
                if let Ok(default) = Value::unpack(&mut Reader(&self.encoded_default()?), 0) {
                    add_missing_fields(&mut value, default);
                }
                push_value(&value).map_err(|cause| self.failure(cause))?;
            }
        }
        values.disown();
        Ok(Source::Built(values, self.saved.count))
    }
}

/// Only the outermost fields are filled in, as below them a struct cannot be told from a map or an enum.
fn add_missing_fields(value: &mut Value, default: Value) {
    if let (Value::Fields(_), Value::Fields(defaults)) = (&value, default) {
        for (name, default) in defaults {
            if value.get(&name).is_none() {
                value.set(&name, default);
            }
        }
    }
}

/// Writes a value over the encoded form of a plain type. Parts that the value lacks stay as they are.
fn put(value: &Value, schema: &Schema, to: &mut [u8]) -> Result<(), String> {
    let misfit = || format!("{value} does not fit");
    match (schema, value) {
        (Schema::Struct(fields), _) if matches!(&fields[..], [(name, _)] if name == "0") => {
            put(value, &fields[0].1, to)
        }
        (Schema::Struct(fields), Value::Fields(parts)) => {
            parts.iter().try_for_each(|(name, part)| put_field(name, part, fields, to))
        }
        (Schema::Struct(fields), Value::List(parts)) => {
            parts.iter().enumerate().try_for_each(|(index, part)| put_field(&index.to_string(), part, fields, to))
        }
        // A newtype has become a tuple.
        (Schema::Struct(fields), _) if fields.first().is_some_and(|(name, _)| name == "0") => {
            put_field("0", value, fields, to)
        }
        (Schema::Array(element, len), Value::List(parts)) if parts.len() <= *len => {
            let width = element.width();
            parts.iter().enumerate().try_for_each(|(index, part)| put(part, element, &mut to[index * width..][..width]))
        }
        (Schema::Enum(repr, variants), Value::Word(name) | Value::Text(name)) => {
            let (_, number) =
                variants.iter().find(|(known, _)| known == name).ok_or(format!("it has no variant `{name}`"))?;
            to.copy_from_slice(&number.to_le_bytes()[..repr.size()]);
            Ok(())
        }
        (Schema::Bytes(len), Value::Bytes(bytes)) if bytes.len() == *len => {
            to.copy_from_slice(bytes);
            Ok(())
        }
        (Schema::Scalar(scalar), _) => {
            to.copy_from_slice(&scalar_bits(value, *scalar).ok_or_else(misfit)?.to_le_bytes()[..scalar.size()]);
            Ok(())
        }
        _ => Err(misfit()),
    }
}

fn put_field(name: &str, value: &Value, fields: &[(String, Schema)], to: &mut [u8]) -> Result<(), String> {
    let index = fields.iter().position(|(known, _)| known == name).ok_or_else(|| unknown_field(name))?;
    let (offset, schema) = (fields[..index].iter().map(|(_, field)| field.width()).sum(), &fields[index].1);
    put(value, schema, &mut to[offset..][..schema.width()]).map_err(|cause| format!("in `{name}`, {cause}"))
}

/// A number changes its type only if it stays exactly the same number.
fn scalar_bits(value: &Value, scalar: Scalar) -> Option<u64> {
    match (scalar, value) {
        (Scalar::Bool, &Value::Bool(flag)) => Some(flag.into()),
        (Scalar::Entity, Value::Entity(entity)) => Some(entity.id()),
        (Scalar::Entity, &Value::Int(id)) => id.try_into().ok(),
        (Scalar::F32, Value::F32(number)) => Some(number.to_bits().into()),
        (Scalar::F32, &Value::F64(number)) => {
            (f64::from(number as f32) == number).then(|| (number as f32).to_bits().into())
        }
        (Scalar::F32, &Value::Int(number)) => {
            (number as f32 as i128 == number).then(|| (number as f32).to_bits().into())
        }
        (Scalar::F64, &Value::F32(number)) => Some(f64::from(number).to_bits()),
        (Scalar::F64, Value::F64(number)) => Some(number.to_bits()),
        (Scalar::F64, &Value::Int(number)) => (number as f64 as i128 == number).then(|| (number as f64).to_bits()),
        (Scalar::Bool, _) => None,
        (_, &Value::Int(number)) => (integer(scalar, &number.to_le_bytes()) == number).then_some(number as u64),
        _ => None,
    }
}
