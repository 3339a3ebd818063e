//! How the derives learn which traits a type has, with no attribute to say so.
//!
//! Method lookup tries a receiver with fewer added references first. Each method here exists once for types that have
//! the trait, and again, behind one more reference, for all types.
#![allow(missing_docs)]

use std::marker::PhantomData;

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Description, Field, Reflect, Shape};

pub struct Probe<T>(PhantomData<fn(T) -> T>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

macro_rules! detect {
    ($method:ident, $has:ident, $lacks:ident, $with:ident, $($bound:tt)+) => {
        pub trait $has<T> {
            fn $method(&self, description: Description<T>) -> Description<T>;
        }

        impl<T: $($bound)+ + 'static> $has<T> for Probe<T> {
            fn $method(&self, description: Description<T>) -> Description<T> {
                description.$with()
            }
        }

        pub trait $lacks<T> {
            fn $method(&self, description: Description<T>) -> Description<T> {
                description
            }
        }

        impl<T> $lacks<T> for &Probe<T> {}
    };
}

detect!(detect_clone, ProbeHasClone, ProbeLacksClone, with_clone, Clone);
detect!(detect_default, ProbeHasDefault, ProbeLacksDefault, with_default, Default);
detect!(detect_serde, ProbeHasSerde, ProbeLacksSerde, with_serde, Serialize + DeserializeOwned);

pub trait ProbeReflected {
    fn detect_shape(&self) -> Shape;
}

impl<T: Reflect> ProbeReflected for &&Probe<T> {
    fn detect_shape(&self) -> Shape {
        T::shape()
    }
}

pub trait ProbePod {
    fn detect_shape(&self) -> Shape;
}

impl<T: Pod> ProbePod for &Probe<T> {
    fn detect_shape(&self) -> Shape {
        // The width of these differs between platforms, and so would a hash of their bytes.
        let name = std::any::type_name::<T>().trim_start_matches('[');
        if name.starts_with("usize") || name.starts_with("isize") {
            Shape::Opaque
        } else {
            Shape::Bytes(size_of::<T>())
        }
    }
}

pub trait ProbeOpaque {
    fn detect_shape(&self) -> Shape {
        Shape::Opaque
    }
}

impl<T> ProbeOpaque for Probe<T> {}

pub fn struct_shape<T>(fields: Vec<(&str, usize, Shape)>) -> Shape {
    let fields =
        fields.into_iter().map(|(name, offset, shape)| Field { name: name.to_owned(), offset, shape }).collect();
    Shape::Struct { fields, size: size_of::<T>() }
}

pub fn enum_shape<T, Repr: Reflect>(variants: &[(&str, i64)]) -> Shape {
    let Shape::Scalar(repr) = Repr::shape() else { return Shape::Opaque };
    // A second `repr` can ask for more alignment, and so for padding.
    if size_of::<T>() != size_of::<Repr>() {
        return Shape::Opaque;
    }
    Shape::Enum { repr, variants: variants.iter().map(|&(name, number)| (name.to_owned(), number)).collect() }
}
