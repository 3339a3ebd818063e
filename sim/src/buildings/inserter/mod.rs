//! Inserters move items from one ring of slots to another. Within a tick all drops come before all grabs.
//!
//! Most rings have one inserter that drops into them and one that takes from them, and those act on the spot, on
//! whichever thread visits them. Where several share an end they take their turns afterwards.

mod arm;
mod collect;
mod kind;
mod pass;
mod reach;
mod refuel;
mod sketch;
mod sleep;
mod spec;
mod step;
mod visit;

use cogline_ecs::snapshot::{Loader, Value};
use cogline_ecs::{Entity, IntoSystem, Schedule, World};

use self::arm::Inserter;
use self::kind::InserterKinds;
use self::reach::Reach;
use self::refuel::Refuels;
pub(super) use self::sketch::sketch;
use self::sleep::InserterDue;
pub use self::spec::{Ends, InserterSpec};
use self::step::{DropStep, GrabStep};
use crate::base::clock::WorkTime;
use crate::base::content::ItemId;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::Tick;
use crate::buildings::belt::{HIGHEST_STACK, is_sound_end, note_end, reach_belt};
use crate::factory::alarms::{Alarms, Pass};
use crate::factory::ports::{Mover, Port, Repair, Side};
use crate::factory::slots::Slots;
use crate::factory::timesheet::{WorkerFinder, timesheet_system, worker_finder};
use crate::factory::{
    EntityText, Kind, Phase, Turn, Unit, Verdict, Verifier, Words, give_to_holders, is_due, number, require,
    visit_holders, watts, word,
};

pub(super) struct Inserters;

impl Kind for Inserters {
    fn add_systems(&self, phase: Phase, schedule: &mut Schedule) {
        match phase {
            Phase::Timesheets => _ = schedule.add(timesheet_system::<Inserter>().named("fill_in_inserter_timesheets")),
            Phase::Insert => {
                schedule.add(pass::run::<DropStep>.named("drop_items").only_when(|world| is_due(world, Pass::Drop)));
                // Hosts may order their systems by this name. Rings wake inserters by themselves.
                schedule.add((|| {}).named("wake_inserters").only_when(|_| false));
                schedule.add(pass::run::<GrabStep>.named("grab_items").only_when(|world| is_due(world, Pass::Grab)));
                schedule
                    .add(pass::take_grabbed_items.only_when(|world| world.expect_resource::<Slots>().has_promises()));
                schedule.add(refuel::refuel.only_when(has_stokers));
            }
            _ => {}
        }
    }

    fn saved_types(&self, loader: Loader) -> Loader {
        let inserters =
            loader.component::<Inserter>().component::<Reach>().component::<Refuels>().resource::<InserterKinds>();
        inserters.component::<InserterDue>()
    }

    fn verify(&self, verifier: &Verifier) -> Verdict {
        require::<InserterKinds>(verifier.world)?;
        let kinds = verifier.world.expect_resource::<InserterKinds>();
        verifier.each::<Inserter>("inserter", &|inserter, _| {
            let has_ends = is_sound_end(verifier, inserter.source) && is_sound_end(verifier, inserter.target);
            kinds.get(inserter.kind).is_some_and(|kind| kind.piles < HIGHEST_STACK)
                && has_ends
                && verifier.has_hand(inserter.hand)
        })?;
        verifier.each::<Reach>("inserter", &|reach, entity| {
            (reach.inserter as usize) < verifier.world.instances::<Inserter>(entity).len()
        })
    }

    fn restore(&self, world: &mut World) -> Result<(), Error> {
        let mut ends = Vec::new();
        visit_holders::<Inserter>(world, None, &mut |_, inserters| {
            let all = inserters.iter().flat_map(|arm| [(arm.source, Side::Source), (arm.target, Side::Target)]);
            ends.extend(all.filter(|(end, _)| end.is_on_belt()));
        });
        for (end, side) in ends {
            note_end(world, end, side);
        }
        give_to_holders::<Inserter>(world, InserterDue)
    }

    fn resume(&self, world: &mut World, entity: Entity, pause: Tick) {
        for inserter in world.instances_mut::<Inserter>(entity) {
            inserter.postpone(WorkTime::of(pause));
        }
    }

    fn mover(&self) -> Option<&dyn Mover> {
        Some(self)
    }

    fn describe(&self, entity: &mut EntityText) {
        entity.reword("inserter", &["swing_end"], Unit::WorkTime);
        entity.expand("inserter", &["kind", "source", "target", "hand"], setup);
        entity.reword("reach", &["from", "to"], Unit::TILE);
    }

    fn is_in_use(&self, world: &World) -> bool {
        !world.view::<&Inserter>().including_dormant().is_empty()
    }

    fn needs_every_tick(&self, world: &World) -> bool {
        has_stokers(world)
    }

    fn prepare(&self, world: &mut World) {
        world.insert_resource(InserterKinds::default());
    }

    fn enrol(&self, world: &World, only: Option<Entity>, alarms: &mut Alarms) {
        visit_holders::<Inserter>(world, only, &mut |entity, inserters| {
            for inserter in inserters {
                sleep::enrol(entity, inserter.source, inserter.target, alarms);
            }
        });
    }

    fn turn(&self, world: &mut World, entity: Entity, turn: Turn) {
        for reach in world.instances_mut::<Reach>(entity) {
            let (way, tiles) = (reach.way(), i32::from(reach.tiles()));
            let own_tile = reach.from.towards(way, tiles);
            reach.from = own_tile.towards(turn.direction(way), -tiles);
            reach.to = own_tile.towards(turn.direction(way), tiles);
        }
    }

    fn workers<'w>(&self, world: &'w World, finders: &mut Vec<WorkerFinder<'w>>) {
        finders.push(worker_finder::<Inserter>(world));
    }

    /// One that can swing no faster gets a larger hand.
    fn hasten(&self, world: &mut World, entity: Entity) {
        for instance in 0..world.instances::<Inserter>(entity).len() {
            let old = world.instances::<Inserter>(entity)[instance].kind;
            let kinds = world.expect_resource_mut::<InserterKinds>();
            let mut kind = kinds[old];
            if kind.swing_back.0 < 2 {
                kind.hand = kind.hand.saturating_mul(2);
            }
            kind.swing_there = Tick(kind.swing_there.0.div_ceil(2));
            kind.swing_back = Tick(kind.swing_back.0 / 2);
            if kinds.has_room(&kind, 0) {
                let faster = kinds.intern(kind);
                world.instances_mut::<Inserter>(entity)[instance].kind = faster;
            }
        }
    }
}

impl Mover for Inserters {
    fn ports(&self, world: &World, only: Option<Entity>, each: &mut dyn FnMut(Entity, Port)) {
        visit_holders::<Inserter>(world, only, &mut |entity, inserters| {
            for inserter in inserters {
                each(entity, Port::of(inserter.source, Side::Source));
                each(entity, Port::of(inserter.target, Side::Target));
            }
        });
        visit_holders::<Reach>(world, only, &mut |entity, reaches| {
            for reach in reaches {
                each(entity, Port::Tile(reach.from));
                each(entity, Port::Tile(reach.to));
            }
        });
    }

    /// An inserter whose target is gone keeps its load.
    fn repair(&self, world: &mut World, entity: Entity, repair: &mut Repair) {
        let mut reaches = world.instances::<Reach>(entity).to_vec().into_iter().peekable();
        for (instance, inserter) in (0..).zip(world.instances_mut::<Inserter>(entity)) {
            let reach = reaches.next_if(|reach| reach.inserter == instance);
            repair.end(&mut inserter.source, Side::Source, reach.map(|reach| reach.from));
            repair.end(&mut inserter.target, Side::Target, reach.map(|reach| reach.to));
        }
        for reach in world.instances::<Reach>(entity).to_vec() {
            aim_at_belts(world, entity, reach);
        }
    }

    fn held_items(&self, world: &World, only: Option<Entity>, each: &mut dyn FnMut(ItemId, u64)) {
        visit_holders::<Inserter>(world, only, &mut |_, inserters| {
            for inserter in inserters {
                each(inserter.hand.item, inserter.hand.count.into());
            }
        });
    }
}

fn has_stokers(world: &World) -> bool {
    !world.view::<&Refuels>().is_empty()
}

/// Points an inserter at the belts on its tiles, if there are any.
fn aim_at_belts(world: &mut World, entity: Entity, reach: Reach) {
    let Inserter { mut source, mut target, .. } = world.instances(entity)[reach.inserter as usize];
    reach_belt(world, &mut source, Side::Source, reach.from, reach.way());
    reach_belt(world, &mut target, Side::Target, reach.to, reach.way());
    let inserter = &mut world.instances_mut::<Inserter>(entity)[reach.inserter as usize];
    (inserter.source, inserter.target) = (source, target);
}

fn setup(words: &Words, inserter: &Inserter) -> Vec<(&'static str, Value)> {
    let kind = &words.world.expect_resource::<InserterKinds>()[inserter.kind];
    let mut fields = vec![
        ("from", words.end(inserter.source)),
        ("to", words.end(inserter.target)),
        ("cycle", word(format_args!("{}t", kind.cycle().0))),
        ("hand", number(kind.hand)),
        ("power", watts(kind.power)),
        ("filter", words.filter(kind.filter)),
        ("holds", words.hand(inserter.hand)),
    ];
    let flags = [("full_hand", kind.full_hand), ("waits", kind.waits), ("refuels", kind.refuels)];
    fields.extend(flags.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| (key, Value::Bool(true))));
    fields.extend((kind.piles > 0).then(|| ("stack", number(kind.piles + 1))));
    fields
}
