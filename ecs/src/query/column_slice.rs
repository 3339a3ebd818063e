//! A piece of a column whose type is known only at run time, checked as it is taken.

use std::any::{TypeId, type_name};
use std::ops::Range;
use std::slice;

use bytemuck::Pod;

use crate::change::Stamp;
use crate::component::Component;
use crate::component_type::ComponentType;
use crate::error::{Error, Result};
use crate::reflect::{Reflect, Shape, TypeKey};
use crate::storage::Column;

/// One type's values for a chunk of a [`DynamicQuery`](crate::DynamicQuery): one for each entity, or for a multi-instance type all instances.
///
/// Taking them mutably marks a tracked component as changed on every entity of the chunk.
pub struct ColumnSlice<'a> {
    component: &'a ComponentType,
    column: &'a Column,
    /// They all hold the type, and their slots are adjacent.
    rows: Range<usize>,
    written_at: Option<Stamp>,
}

impl<'a> ColumnSlice<'a> {
    /// # Safety
    /// The column is of this type, and the rows' slots are adjacent. For `'a` nothing else writes them, and if they are
    /// `written_at` some stamp, the column is unshared and nothing else reads them.
    pub(super) unsafe fn new(
        component: &'a ComponentType,
        column: &'a Column,
        rows: Range<usize>,
        written_at: Option<Stamp>,
    ) -> Self {
        Self { component, column, rows, written_at }
    }

    fn slots(&self) -> Range<usize> {
        self.column.stretches(self.rows.clone()).next().unwrap_or_default()
    }

    fn refuse<T>(&self, cause: String) -> Result<T> {
        Err(Error::bad_type(self.component.name(), cause))
    }

    fn start_writing(&mut self) -> Result<()> {
        let Some(now) = self.written_at else { return self.refuse("the query only reads it".to_owned()) };
        if self.column.stamps().is_some() {
            self.rows.clone().for_each(|row| self.column.mark(row, now).touch());
        }
        Ok(())
    }

    /// Where the values of the chunk's entity number `index` lie among all of them.
    pub fn instances(&self, index: usize) -> Range<usize> {
        let (first, own) = (self.slots().start, self.rows.clone().nth(index).and_then(|row| self.column.slots(row)));
        own.map_or(0..0, |slots| slots.start - first..slots.end - first)
    }

    fn typed<T: Component>(&self) -> Result<*mut [T]> {
        if self.component.0.key != TypeKey::Rust(TypeId::of::<T>()) {
            return self.refuse(format!("it is not `{}`", type_name::<T>()));
        }
        Ok(std::ptr::slice_from_raw_parts_mut(self.column.typed_value(self.slots().start), self.slots().len()))
    }

    /// The values of a Rust type.
    pub fn values<T: Component>(&self) -> Result<&[T]> {
        // SAFETY: the type was checked, and the chunk is lent to this slice.
        self.typed().map(|values| unsafe { &*values })
    }

    /// The values of a Rust type, to write to.
    pub fn values_mut<T: Component>(&mut self) -> Result<&mut [T]> {
        let values = self.typed()?;
        self.start_writing()?;
        // SAFETY: as in `values`, and the query writes the type.
        Ok(unsafe { &mut *values })
    }

    /// The bytes of all values, seen as numbers or any other `Pod` type.
    pub fn cast<P: Pod>(&self) -> Result<&[P]> {
        self.component.require_pod()?;
        if !self.component.size().is_multiple_of(size_of::<P>()) || self.component.0.layout.align() < align_of::<P>() {
            return self.refuse(format!("its size or alignment does not fit `{}`", type_name::<P>()));
        }
        let len = (self.slots().len() * self.component.size()).checked_div(size_of::<P>()).unwrap_or(0);
        // SAFETY: the bytes are initialised, aligned and whole values of `P`, and the chunk is lent to this slice.
        Ok(unsafe { slice::from_raw_parts(self.column.value(self.slots().start).cast(), len) })
    }

    /// As [`cast`](Self::cast), to write to.
    pub fn cast_mut<P: Pod>(&mut self) -> Result<&mut [P]> {
        let len = self.cast::<P>()?.len();
        self.start_writing()?;
        // SAFETY: as in `cast`; any bytes are a value, and the query writes the type.
        Ok(unsafe { slice::from_raw_parts_mut(self.column.value(self.slots().start).cast(), len) })
    }

    /// Where a field lies in a value, and how long a value is, both counted in `S`.
    fn place_of<S: Reflect>(&self, name: &str) -> Result<(Range<usize>, usize)> {
        let Some(field) = self.component.shape().fields().iter().find(|field| field.name == name) else {
            return self.refuse(format!("it has no field `{name}`"));
        };
        let (element, len) = match &field.shape {
            Shape::Array(element, len) => (&**element, *len),
            scalar => (scalar, 1),
        };
        if *element != S::shape() || size_of::<S>() == 0 || !field.offset.is_multiple_of(size_of::<S>()) {
            return self.refuse(format!("its field `{name}` does not hold `{}`", type_name::<S>()));
        }
        let first = field.offset / size_of::<S>();
        Ok((first..first + len, (self.component.size() / size_of::<S>()).max(1)))
    }

    /// One field of each value, as a slice of its elements. A field that is no array has one.
    pub fn field<S: Pod + Reflect>(&self, name: &str) -> Result<impl Iterator<Item = &[S]>> {
        let (place, stride) = self.place_of::<S>(name)?;
        Ok(self.cast::<S>()?.chunks_exact(stride).map(move |value| &value[place.clone()]))
    }

    /// As [`field`](Self::field), to write to.
    pub fn field_mut<S: Pod + Reflect>(&mut self, name: &str) -> Result<impl Iterator<Item = &mut [S]>> {
        let (place, stride) = self.place_of::<S>(name)?;
        Ok(self.cast_mut::<S>()?.chunks_exact_mut(stride).map(move |value| &mut value[place.clone()]))
    }
}
