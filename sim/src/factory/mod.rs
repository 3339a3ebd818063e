//! What all buildings share: slots, belts, power, ports, sleep and statuses, and the two traits that a building implements.
//! Nothing here imports a building.

pub(crate) mod alarms;
pub(crate) mod belts;
mod catalog;
mod describe;
mod entity;
pub(crate) mod events;
pub(crate) mod frame;
mod heading;
mod kind;
pub(crate) mod links;
mod names;
pub(crate) mod ports;
pub(crate) mod power;
pub(crate) mod reader;
mod site;
mod sites;
mod sleep;
pub(crate) mod slots;
mod spec;
mod status;
mod survey;
pub(crate) mod timesheet;
mod turn;
mod verify;
mod words;

pub(crate) use self::catalog::{Catalog, Directory};
pub(crate) use self::describe::{EntityText, Unit};
pub use self::entity::{Building, Disabled, EntityIndex, Link, Placement};
pub(crate) use self::entity::{Location, give_to_holders, holders, visit_holders};
pub(crate) use self::heading::{Edge, Heading};
pub(crate) use self::kind::{Kind, Metric, MetricSink, Phase};
pub use self::names::{BlockNames, NameList, Names};
pub(crate) use self::site::Site;
pub(crate) use self::sites::SiteMap;
pub use self::sites::Sites;
pub(crate) use self::sleep::{Enabled, ListedOrScanned, Round, Rounds, is_due};
pub(crate) use self::spec::{Estimator, IdMut, Needs, Spec, SpecContext};
pub use self::status::{Part, Status};
pub(crate) use self::survey::{LaneLoad, Node, Passage, Survey};
pub(crate) use self::turn::Turn;
pub(crate) use self::verify::{Verdict, Verifier, ensure, require};
pub(crate) use self::words::{Words, decimal, fields, joules, number, plainly, watts, word};
