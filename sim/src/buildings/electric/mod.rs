//! A connection to a grid, which gives its entity a capacitor.

mod rules;
mod spec;

use cogline_ecs::snapshot::Loader;
use cogline_ecs::{Entity, IntoSystem, Schedule, World};

pub(crate) use self::rules::serve_quiet_ticks;
pub use self::spec::ElectricSpec;
use crate::base::error::Error;
use crate::base::units::Tick;
use crate::factory::ports::Mover;
use crate::factory::power::{Capacitor, needs_survey};
use crate::factory::{EntityText, Kind, Phase, Unit, Verdict, Verifier};

pub(super) struct Electrics;

impl Kind for Electrics {
    fn add_systems(&self, phase: Phase, schedule: &mut Schedule) {
        match phase {
            Phase::OpenBalances => _ = schedule.add(rules::open_balances.only_when(needs_survey)),
            Phase::Serve => _ = schedule.add(rules::serve_demand.only_when(rules::needs_serving)),
            _ => {}
        }
    }

    fn saved_types(&self, loader: Loader) -> Loader {
        loader.component::<Capacitor>()
    }

    fn verify(&self, verifier: &Verifier) -> Verdict {
        verifier
            .each::<Capacitor>("capacitor", &|capacitor, _| capacitor.grid().is_none_or(|grid| verifier.has_grid(grid)))
    }

    fn restore(&self, _: &mut World) -> Result<(), Error> {
        Ok(())
    }

    fn resume(&self, _: &mut World, _: Entity, _: Tick) {}

    fn mover(&self) -> Option<&dyn Mover> {
        None
    }

    fn describe(&self, entity: &mut EntityText) {
        entity.reword("capacitor", &["demand", "drain"], Unit::Power);
        entity.reword("capacitor", &["lost", "just_lost"], Unit::WorkTime);
        entity.reword("capacitor", &["grid"], Unit::Grid);
    }

    fn is_in_use(&self, _: &World) -> bool {
        true
    }

    fn needs_every_tick(&self, _: &World) -> bool {
        false
    }

    fn catch_up(&self, world: &mut World) {
        rules::catch_up(world);
    }
}
