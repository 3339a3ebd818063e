//! A deterministic entity component system, sorted by entity id, in which an entity can hold several components of one
//! type.
//!
//! Its goals, in order: the same result on any number of threads; speed; and a size that can be read in a day or two.
//!
//! ```
//! use cogline_ecs::{All, Component, World};
//!
//! #[derive(Component)]
//! #[component(multi)]
//! struct Assembler { progress: u32 }
//!
//! #[derive(Component)]
//! struct Capacitor { charge: u32 }
//!
//! let mut world = World::new();
//! let station = world.spawn((Capacitor { charge: 2 }, [0, 0, 0].map(|progress| Assembler { progress })));
//!
//! // Three visits, in order, each with the one capacitor.
//! world.query::<(&mut Assembler, &mut Capacitor)>().par_for_each(|(assembler, capacitor)| {
//!     if capacitor.charge > 0 {
//!         capacitor.charge -= 1;
//!         assembler.progress += 1;
//!     }
//! });
//!
//! // One visit, with a slice of three.
//! let assemblers = world.view::<All<&Assembler>>().get(station).unwrap();
//! assert!(assemblers.iter().map(|assembler| assembler.progress).eq([1, 1, 0]));
//! ```
//!
//! Start at [`World`], [`Component`], [`Query`] and [`Schedule`]. The `threads` feature, on by default, brings in rayon.

// The derives name this crate, also when it uses them itself.
extern crate self as cogline_ecs;

#[macro_use]
mod tuples;

mod bundle;
mod change;
mod commands;
mod component;
mod component_type;
mod dispatch;
mod entity;
mod entity_commands;
mod error;
mod inline_call;
pub mod kind;
mod options;
mod outbox;
mod query;
mod reflect;
pub mod regression;
mod scatter;
mod schedule;
pub mod snapshot;
mod stopwatch;
mod storage;
mod threads;
mod type_map;
mod uses;
mod world;

pub use bundle::Bundle;
pub use change::{Mut, Stamp};
pub use cogline_ecs_derive::{Bundle, Component, Event, QueryData, Reflect, Resource, SystemParam, SystemSet};
pub use commands::{Commands, Pending, Spawned, Target};
pub use component::{Component, Event, RefMut, Resource};
pub use component_type::{ComponentType, Definition};
pub use dispatch::prefetch;
pub use entity::{Batch, Entity};
pub use entity_commands::EntityCommands;
pub use error::{Error, Result};
pub use options::{Layout, Options};
pub use outbox::{Outbox, Sender, Tally};
pub use query::{
    Added, All, Changed, ColumnSlice, Combinations, DynamicQuery, Filter, Has, IdRange, Instance, Iter, Or, Picked,
    Query, ReadItem, ReadIter, ReadOnly, Sliced, Term, With, Without,
};
pub use reflect::{Description, Field, OnTargetDespawn, Reflect, Scalar, Shape};
pub use scatter::Scatter;
pub use schedule::{
    DetectChanges, EventReader, EventWriter, Hierarchy, IntoSystem, Links, Local, NonSend, NonSendMut, On, OneOf, Plan,
    Removed, Res, ResMut, Reserver, Schedule, Scratch, System, SystemParam, SystemSet, SystemTime, Watch,
    any_with_component, every, not, on_event, resource_added, resource_changed, resource_equals, resource_exists,
    run_once,
};
pub use threads::{is_serial, serially};
pub use world::{
    ChildOf, ChildSpawner, ComponentMemory, EntityBuilder, EntityMut, EntityRef, MemoryUse, Restored, World,
};

/// What the derives' output uses. It is no part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::bundle::{Put, Stock, Take};
    pub use crate::component::Identity;
    pub use crate::kind::keying::Keying;
    pub use crate::query::{Lending, Place, Reading, TermStruct, Visit};
    pub use crate::reflect::detect::*;
    pub use crate::schedule::ParamStruct;
    pub use crate::storage::{BlockView, Reach, SegmentId};
    pub use crate::uses::Uses;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/store.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/snapshots.md")]
struct SnapshotGuide;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct PackageReadme;
