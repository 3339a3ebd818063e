//! The names that a script can use, and how the values behind them lie in the store.

use cogline_ecs::{ComponentType, Scalar, Shape};

use crate::error::Result;

/// The index of a component type in the store. A struct and its aliases have the same.
pub(crate) type ColumnId = usize;

/// Where a Lua string or function is kept in the world's table of anchors.
pub(crate) type Anchor = i64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Primitive {
    Int,
    Int64,
    Dword,
    Word,
    Byte,
    Float,
    Double,
    Bool,
    Userdata,
}

impl Primitive {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "int" => Self::Int,
            "int64" => Self::Int64,
            "dword" => Self::Dword,
            "word" => Self::Word,
            "byte" => Self::Byte,
            "float" => Self::Float,
            "double" => Self::Double,
            "bool" => Self::Bool,
            "userdata" => Self::Userdata,
            _ => return None,
        })
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Int => Scalar::I32,
            Self::Int64 => Scalar::I64,
            Self::Dword => Scalar::U32,
            Self::Word => Scalar::U16,
            Self::Byte => Scalar::U8,
            Self::Float => Scalar::F32,
            Self::Double => Scalar::F64,
            Self::Bool => Scalar::Bool,
            Self::Userdata => Scalar::U64,
        }
    }

    /// What it takes, for an error message.
    pub fn expected(self) -> &'static str {
        match self {
            Self::Int | Self::Int64 => "an integer",
            Self::Dword => "an integer from 0 to 4294967295",
            Self::Word => "an integer from 0 to 65535",
            Self::Byte => "an integer from 0 to 255",
            Self::Float | Self::Double => "a number",
            Self::Bool => "a boolean",
            Self::Userdata => "a light userdata",
        }
    }
}

/// One primitive, or a C array of them.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub primitive: Primitive,
    pub len: Option<usize>,
}

impl Element {
    pub fn size(self) -> usize {
        self.primitive.scalar().size() * self.len.unwrap_or(1)
    }
}

pub(crate) struct Field {
    pub name: String,
    pub key: Anchor,
    pub offset: usize,
    pub element: Element,
}

pub(crate) enum Form {
    Eid,
    Tag,
    Scalar(Element),
    Struct(Vec<Field>),
    Raw,
    /// Any Lua value. The store holds its key in the world's table of objects.
    Object,
}

impl Form {
    pub fn is_flat(&self) -> bool {
        match self {
            Self::Scalar(element) => element.len.is_none(),
            Self::Struct(fields) => fields.iter().all(|field| field.element.len.is_none()),
            _ => false,
        }
    }
}

/// A registered type, an alias, or `eid`.
pub(crate) struct Type {
    /// Its place among the world's types.
    pub index: usize,
    pub name: String,
    pub key: Anchor,
    pub init: Option<Anchor>,
    pub form: Form,
    /// Meaningless for `eid`.
    pub column: ColumnId,
    /// The bytes of a stored value that the name stands for: all of them, unless it is an alias.
    pub offset: usize,
    pub size: usize,
    pub is_alias: bool,
    pub is_multi: bool,
    /// Whether it is a scalar or struct with no array in it.
    pub is_flat: bool,
}

impl Type {
    pub fn is_tag(&self) -> bool {
        matches!(self.form, Form::Tag)
    }

    pub fn is_eid(&self) -> bool {
        matches!(self.form, Form::Eid)
    }

    /// The column that its holders are in, or `None` for `eid`, which every entity has.
    pub fn holders(&self) -> Option<ColumnId> {
        (!self.is_eid()).then_some(self.column)
    }

    /// Its column, for a call that changes who holds it.
    pub fn whole_column(&self) -> Result<ColumnId> {
        match self.holders() {
            None => fail!("`eid` is read-only"),
            Some(_) if self.is_alias => fail!("`{}` is a field of a struct, not a whole component", self.name),
            Some(column) => Ok(column),
        }
    }

    pub fn tag_column(&self) -> Result<ColumnId> {
        if self.is_tag() { Ok(self.column) } else { fail!("`{}` is not a tag", self.name) }
    }

    pub fn require_instances(&self) -> Result {
        if self.is_tag() || self.is_eid() { fail!("`{}` has no instances to list", self.name) } else { Ok(()) }
    }
}

/// Describes a type to the store, and gives a struct's fields their offsets.
pub(crate) fn lay_out(name: &str, form: &mut Form, raw_size: usize, is_multi: bool) -> Result<ComponentType> {
    let start = ComponentType::define(name);
    let start = if is_multi { start.multi() } else { start };
    let add = |definition: cogline_ecs::Definition, name: &str, element: Element| match element.len {
        Some(len) => definition.array(name, element.primitive.scalar(), len),
        None => definition.field(name, element.primitive.scalar()),
    };
    let definition = match form {
        Form::Eid | Form::Tag => start,
        Form::Scalar(element) => add(start, "value", *element),
        Form::Struct(fields) => fields.iter().fold(start, |so_far, field| add(so_far, &field.name, field.element)),
        Form::Raw => start.array("bytes", Scalar::U8, raw_size),
        Form::Object => start.field("key", Scalar::I64).transient(),
    };
    let component = definition.build()?;
    if let (Form::Struct(fields), Shape::Struct { fields: placed, .. }) = (form, component.shape()) {
        fields.iter_mut().zip(placed).for_each(|(field, placed)| field.offset = placed.offset);
    }
    Ok(component)
}
