//! Golden files: what a scenario's run is expected to be, and how a run differs from that.

mod compare;
mod folder;
mod record;

pub use self::compare::compare;
pub use self::folder::{Files, Folder};
pub use self::record::Record;
