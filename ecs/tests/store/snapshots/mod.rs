//! Saving, loading, migrating and comparing.

mod comparing;
mod files;
mod migrating;
mod resuming;
mod sample;
