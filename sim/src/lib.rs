//! A factory simulation on `cogline-ecs`.
//!
//! [`scenario`] reads a file into a [`blueprint`], and a [`Simulation`] runs that.

pub mod blueprint;
pub mod brains;
pub mod content;
pub mod input;
pub mod limits;
pub mod movement;
pub mod regression;
pub mod report;
pub mod scenario;
pub mod units;

mod alarm;
mod catalog;
mod clock;
mod controller;
mod counters;
mod creatures;
mod entity;
mod error;
mod events;
mod inserters;
mod lifecycle;
mod parallel;
mod power;
mod production;
mod regions;
mod resources;
mod session;
mod simulation;
mod slots;
mod status;
mod tasks;
mod timesheet;
mod vector;
mod vehicles;

pub use cogline_ecs::{Entity, Layout};

pub use self::clock::Clock;
pub use self::entity::{Building, Disabled};
pub use self::error::Error;
pub use self::power::GridFigures;
pub use self::session::{Session, Source};
pub use self::simulation::{
    EntityDetails, EntitySummary, Field, FieldValues, ItemSummary, Options, Part, Placement, Simulation, StatusEntry,
    StatusRow, Summary,
};
pub use self::slots::ItemTotals;
pub use self::status::Status;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;
