//! Reading what people write, with errors that name the file, the line and the cause. Knows nothing of factories.

mod value;

pub use self::value::{Entry, Node, Span, Table, Value};
