//! The types that a simulation's snapshot may hold. A rename, or a change of meaning, is registered here too.

use cogline_ecs::snapshot::Loader;

use crate::brains::{Breeds, Membership};
use crate::catalog::{Catalog, Directory};
use crate::clock::Clock;
use crate::controller::Controllers;
use crate::entity::{Building, Disabled};
use crate::events::Agenda;
use crate::inserters::{Inserter, InserterAlarm, InserterDue, InserterKinds, Reach};
use crate::movement::{Acceleration, Body, Force, Hopper, Land};
use crate::power::{Accumulator, Burner, Capacitor, Generator, Grids};
use crate::production::{Assembler, Furnace, MachineAlarm, MachineDue, MachineKinds};
use crate::regions::{Regions, Restless};
use crate::slots::{Chest, Ledger, Ring, Sink, SlotFilters, Slots, Source, Store};
use crate::tasks::{Carrier, Log};
use crate::vehicles::{Dock, DockQueue, Stop, Vehicle};

/// Adds them to the host's own.
pub(super) fn add_to(loader: Loader) -> Loader {
    macro_rules! each {
        ($loader:expr, $method:ident: $($kind:ty),+) => { $loader$(.$method::<$kind>())+ };
    }
    let loader = each!(loader, component: Building, Disabled, Ring, Chest, Source, Sink, Store, Inserter, Reach);
    let loader = each!(loader, component: Assembler, Furnace, Capacitor, Burner, Generator, Accumulator);
    let loader = each!(loader, component: Vehicle, Stop, Dock, DockQueue);
    let loader = each!(loader, component: Hopper, Body, Force, Membership, Restless, Log, Carrier);
    // These have no saved values, but they decide which table an entity is in.
    let loader = each!(loader, component: InserterAlarm, InserterDue, MachineAlarm, MachineDue, Acceleration);
    let loader = each!(loader, resource: Clock, Slots, Ledger, Grids, Catalog, Directory, Agenda);
    each!(loader, resource: SlotFilters, MachineKinds, InserterKinds, Land, Breeds, Regions, Controllers)
}
