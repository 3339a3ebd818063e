//! Canonical MessagePack: equal values give equal bytes, whatever the seeds of their hash tables.
//!
//! `rmp_serde` reads what this writes. Its own writer will not do, as it cannot be told to sort.

use std::any::type_name;
use std::fmt;

use rmp::encode;
use serde::ser::{self, Serialize};

use crate::entity::SERDE_NAME;

/// How deeply values may nest. Readers refuse more, to spare their stack, so the writer does too.
pub(crate) const MAX_DEPTH: usize = 128;

/// Appends one value.
pub(crate) fn write<T: Serialize + ?Sized>(value: &T, out: &mut Vec<u8>) -> Result<(), String> {
    value.serialize(Writer { out, depth: 0, is_entity: false }).map_err(|failure| failure.0)
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Failure(String);

impl ser::Error for Failure {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self(cause.to_string())
    }
}

type Written<T = ()> = Result<T, Failure>;

#[inline]
fn done<T, E: fmt::Display>(outcome: Result<T, E>) -> Written {
    outcome.map(drop).map_err(ser::Error::custom)
}

/// Whether `T`, or what it refers to, has this name in whichever crate. Serde itself tells no set from a list.
fn is_named<T>(name: &str) -> bool {
    let path = type_name::<T>().split('<').next().unwrap_or_default();
    path.strip_suffix(name).is_some_and(|module| module.ends_with("::"))
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    depth: usize,
    is_entity: bool,
}

impl<'a> Writer<'a> {
    /// Starts a list or map, of so many entries if that is known.
    #[inline]
    fn open(self, is_map: bool, len: Option<usize>) -> Written<Entries<'a>> {
        if self.depth >= MAX_DEPTH {
            return Err(Failure(format!("it nests more than {MAX_DEPTH} deep")));
        }
        let mut entries = Entries { out: self.out, depth: self.depth + 1, is_map, starts: None, is_sorted: false };
        match len {
            Some(len) => entries.write_header(len)?,
            // A flattened field hides its type, and may be a hash map.
            None => (entries.starts, entries.is_sorted) = (Some(Vec::new()), is_map),
        }
        Ok(entries)
    }

    /// A variant with data is a map from its name to the data.
    fn variant(self, name: &str) -> Written<Self> {
        let Entries { out, depth, .. } = self.open(true, Some(1))?;
        done(encode::write_str(out, name))?;
        Ok(Self { out, depth, is_entity: false })
    }
}

struct Entries<'a> {
    out: &'a mut Vec<u8>,
    depth: usize,
    is_map: bool,
    /// Where each entry starts, if the header is still to be written.
    starts: Option<Vec<usize>>,
    is_sorted: bool,
}

impl Entries<'_> {
    #[inline]
    fn write_header(&mut self, len: usize) -> Written {
        let len = u32::try_from(len).map_err(|_| Failure("it has more than 2^32 entries".to_owned()))?;
        done(if self.is_map { encode::write_map_len(self.out, len) } else { encode::write_array_len(self.out, len) })
    }

    /// Writes an element, or a key.
    #[inline]
    fn start<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        if let Some(starts) = &mut self.starts {
            starts.push(self.out.len());
        }
        self.value(value)
    }

    #[inline]
    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        value.serialize(Writer { out: self.out, depth: self.depth, is_entity: false })
    }

    #[inline]
    fn close(mut self) -> Written {
        let Some(mut starts) = self.starts.take() else { return Ok(()) };
        starts.push(self.out.len());
        let written = self.out.split_off(starts[0]);
        let mut entries: Vec<_> = starts.windows(2).map(|at| &written[at[0] - starts[0]..at[1] - starts[0]]).collect();
        if self.is_sorted {
            entries.sort_unstable();
        }
        self.write_header(entries.len())?;
        entries.into_iter().for_each(|entry| self.out.extend_from_slice(entry));
        Ok(())
    }
}

macro_rules! scalars {
    ($($method:ident($kind:ty) => $write:ident),*) => {$(
        #[inline]
        fn $method(self, value: $kind) -> Written {
            done(encode::$write(self.out, value.into()))
        }
    )*};
}

impl<'a> ser::Serializer for Writer<'a> {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Entries<'a>;
    type SerializeTuple = Entries<'a>;
    type SerializeTupleStruct = Entries<'a>;
    type SerializeTupleVariant = Entries<'a>;
    type SerializeMap = Entries<'a>;
    type SerializeStruct = Entries<'a>;
    type SerializeStructVariant = Entries<'a>;

    scalars!(serialize_bool(bool) => write_bool, serialize_i8(i8) => write_sint, serialize_i16(i16) => write_sint,
        serialize_i32(i32) => write_sint, serialize_i64(i64) => write_sint, serialize_u8(u8) => write_uint,
        serialize_u16(u16) => write_uint, serialize_u32(u32) => write_uint, serialize_f32(f32) => write_f32,
        serialize_f64(f64) => write_f64, serialize_str(&str) => write_str, serialize_bytes(&[u8]) => write_bin);

    #[inline]
    fn serialize_u64(self, value: u64) -> Written {
        // No number takes this form, as it is never the shortest. So an id can be told without knowing the type.
        match i64::try_from(value) {
            Ok(id) if self.is_entity => done(encode::write_i64(self.out, id)),
            _ => done(encode::write_uint(self.out, value)),
        }
    }

    fn serialize_i128(self, value: i128) -> Written {
        self.serialize_bytes(&value.to_be_bytes())
    }

    fn serialize_u128(self, value: u128) -> Written {
        self.serialize_bytes(&value.to_be_bytes())
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let start = self.out.len();
        value.serialize(Writer { out: self.out, ..self })?;
        if self.out[start..] == [rmp::Marker::Null.to_u8()] {
            return Err(Failure("`Some(None)` or `Some(())` would load as `None`; use an enum or a bool".to_owned()));
        }
        Ok(())
    }

    fn serialize_unit(self) -> Written {
        done(encode::write_nil(self.out))
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.open(false, Some(0))?.close()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        value.serialize(Self { is_entity: name == SERDE_NAME, ..self })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Written {
        value.serialize(self.variant(variant)?)
    }

    fn serialize_seq(self, len: Option<usize>) -> Written<Entries<'a>> {
        self.open(false, len)
    }

    fn serialize_tuple(self, len: usize) -> Written<Entries<'a>> {
        self.open(false, Some(len))
    }

    fn serialize_tuple_struct(self, _: &str, len: usize) -> Written<Entries<'a>> {
        self.open(false, Some(len))
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, len: usize) -> Written<Entries<'a>> {
        self.variant(variant)?.open(false, Some(len))
    }

    fn serialize_map(self, len: Option<usize>) -> Written<Entries<'a>> {
        self.open(true, len)
    }

    fn serialize_struct(self, _: &str, len: usize) -> Written<Entries<'a>> {
        self.open(true, Some(len))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, len: usize) -> Written<Entries<'a>> {
        self.variant(variant)?.open(true, Some(len))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let (mut items, is_sorted) = (items.into_iter(), is_named::<I>("HashSet"));
        let mut entries = Entries { is_sorted, ..self.open(false, exact_len(&items).filter(|_| !is_sorted))? };
        items.try_for_each(|item| entries.start(&item))?;
        entries.close()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, pairs: I) -> Written {
        let (mut pairs, is_sorted) = (pairs.into_iter(), is_named::<I>("HashMap"));
        let mut entries = Entries { is_sorted, ..self.open(true, exact_len(&pairs).filter(|_| !is_sorted))? };
        pairs.try_for_each(|(key, value)| entries.start(&key).and_then(|()| entries.value(&value)))?;
        entries.close()
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

fn exact_len(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    most.filter(|&most| most == least)
}

macro_rules! entries {
    ($($kind:ident { $($method:ident($($key:ident)?) => $write:ident),* })*) => {$(
        impl ser::$kind for Entries<'_> {
            type Ok = ();
            type Error = Failure;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Written {
                $(self.start($key)?;)?
                self.$write(value)
            })*

            #[inline]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

entries! {
    SerializeSeq { serialize_element() => start }
    SerializeTuple { serialize_element() => start }
    SerializeTupleStruct { serialize_field() => start }
    SerializeTupleVariant { serialize_field() => start }
    SerializeMap { serialize_key() => start, serialize_value() => value }
    SerializeStruct { serialize_field(key) => value }
    SerializeStructVariant { serialize_field(key) => value }
}

/// Reads one value off the front of the input. A field that the type would pass over is an error.
pub(crate) fn read<T: serde::de::DeserializeOwned>(input: &mut &[u8]) -> Result<T, String> {
    let mut reader = rmp_serde::Deserializer::new(input);
    reader.set_max_depth(MAX_DEPTH + 1);
    let mut unknown = None;
    let value = serde_ignored::deserialize(&mut reader, |path| _ = unknown.get_or_insert_with(|| path.to_string()));
    match unknown {
        Some(field) => Err(unknown_field(&field)),
        None => value.map_err(|error| error.to_string()),
    }
}

pub(crate) fn unknown_field(field: &str) -> String {
    format!("it has no field `{field}` any more; rename or remove that with `Loader::migrate`")
}
