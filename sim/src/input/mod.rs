//! Reading what people write, with errors that name the file, the line and the cause. Knows nothing of factories.
//!
//! Text becomes a tree of [`Node`]s. [`Keys`] and [`Field`] read that tree into types; they return `None` after
//! recording an error in [`Problems`], so that reading goes on and all mistakes are reported together.

mod diagnostic;
mod field;
mod keys;
mod number;
mod parse;
mod problems;
mod suggest;
mod text;
mod value;

pub use self::diagnostic::{Diagnostic, InputError, Place};
pub use self::field::Field;
pub use self::keys::Keys;
pub use self::number::parse_ticks;
pub use self::problems::Problems;
pub(crate) use self::suggest::suggest;
pub(crate) use self::text::decode;
pub use self::value::{Entry, Node, Span, Table, Value};
