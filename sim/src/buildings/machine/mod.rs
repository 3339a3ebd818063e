//! Machines: assemblers, which craft one recipe, and furnaces, which pick theirs from what they are given.

mod bonus;
mod components;
mod craft;
mod kind;
mod plan;
mod recipe;
mod rules;
mod sketch;
mod spec;
mod survey;

use cogline_ecs::snapshot::{Loader, Value};
use cogline_ecs::{Entity, IntoSystem, Schedule, World};

use self::bonus::Tallies;
pub(crate) use self::components::Assembler;
use self::components::{Furnace, MachineDue};
use self::craft::Craft;
use self::kind::MachineKinds;
pub(crate) use self::recipe::change_recipe;
pub(super) use self::sketch::sketch;
pub use self::spec::{AssemblerSpec, FurnaceSpec};
use crate::base::clock::WorkTime;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::Tick;
use crate::factory::alarms::{Alarms, Pass, Watch};
use crate::factory::links::Profile;
use crate::factory::ports::Mover;
use crate::factory::slots::ring_of;
use crate::factory::timesheet::{WorkerFinder, timesheet_system, worker_finder};
use crate::factory::{
    EntityText, Kind, Part, Phase, Survey, Unit, Verdict, Verifier, Words, give_to_holders, is_due, require,
    visit_holders, watts, word,
};

pub(super) struct Machines;

impl Kind for Machines {
    fn add_systems(&self, phase: Phase, schedule: &mut Schedule) {
        match phase {
            Phase::Demand => _ = schedule.add(rules::ask_for_power.only_when(|world| is_due(world, Pass::Ask))),
            Phase::Timesheets => {
                schedule.add(timesheet_system::<Assembler>().named("fill_in_timesheets"));
                schedule.add(timesheet_system::<Furnace>().named("fill_in_furnace_timesheets"));
            }
            Phase::Produce => _ = schedule.add(rules::produce.only_when(|world| is_due(world, Pass::Produce))),
            _ => {}
        }
    }

    fn saved_types(&self, loader: Loader) -> Loader {
        let machines = loader.component::<Assembler>().component::<Furnace>().resource::<MachineKinds>();
        machines.component::<Tallies>().component::<MachineDue>()
    }

    fn verify(&self, verifier: &Verifier) -> Verdict {
        require::<MachineKinds>(verifier.world)?;
        let kinds = verifier.world.expect_resource::<MachineKinds>();
        let is_sound = |craft: &Craft, entity| {
            let has_tallies = verifier.world.has::<Tallies>(entity);
            kinds.get(craft.kind).is_some_and(|kind| has_tallies || !kind.has_bonus())
                && verifier.owns(entity, &[craft.first_slot, craft.first_store_slot])
        };
        verifier.each::<Tallies>("bonus", &|tallies, _| {
            tallies.crafts.iter().all(|(job, _)| verifier.has_recipe(job.recipe))
        })?;
        verifier.each::<Assembler>("assembler", &|assembler, entity| is_sound(&assembler.craft, entity))?;
        verifier.each::<Furnace>("furnace", &|furnace, entity| is_sound(&furnace.craft, entity))
    }

    fn restore(&self, world: &mut World) -> Result<(), Error> {
        world.expect_resource_mut::<MachineKinds>().restore();
        give_to_holders::<Assembler>(world, MachineDue)?;
        give_to_holders::<Furnace>(world, MachineDue)
    }

    fn resume(&self, world: &mut World, entity: Entity, pause: Tick) {
        for assembler in world.instances_mut::<Assembler>(entity) {
            assembler.craft.postpone(WorkTime::of(pause));
        }
        for furnace in world.instances_mut::<Furnace>(entity) {
            furnace.craft.postpone(WorkTime::of(pause));
        }
    }

    fn mover(&self) -> Option<&dyn Mover> {
        None
    }

    fn describe(&self, entity: &mut EntityText) {
        for machine in ["assembler", "furnace"] {
            entity.flatten(machine, "craft");
            entity.reword(machine, &["first_slot", "first_store_slot"], Unit::OwnSlot);
            entity.reword(machine, &["due"], Unit::WorkTime);
        }
        entity.expand::<Tallies>("bonus", &["crafts"], |words, tallies| {
            let counts =
                tallies.crafts.iter().map(|(job, count)| format!("{count} {}", words.content[job.recipe].name));
            vec![("crafts", Value::List(counts.map(word).collect()))]
        });
        entity.reword("furnace", &["ingredient"], Unit::Item);
        entity.expand::<Assembler>("assembler", &["kind", "ingredient"], |words, machine| setup(words, &machine.craft));
        entity.expand::<Furnace>("furnace", &["kind"], |words, machine| setup(words, &machine.craft));
    }

    fn is_in_use(&self, world: &World) -> bool {
        !world.view::<&MachineDue>().including_dormant().is_empty()
    }

    fn needs_every_tick(&self, _: &World) -> bool {
        false
    }

    fn prepare(&self, world: &mut World) {
        world.insert_resource(MachineKinds::default());
    }

    fn enrol(&self, world: &World, only: Option<Entity>, alarms: &mut Alarms) {
        let mut enrol = |entity, part| {
            let sheets = Pass::Timesheets(part);
            [Pass::Ask, Pass::Produce, sheets].into_iter().for_each(|pass| alarms.enrol(pass, entity));
            alarms.subscribe(entity, ring_of(world, entity).index(), Watch::either(Pass::Ask) | Watch::either(sheets));
        };
        visit_holders::<Assembler>(world, only, &mut |entity, _| enrol(entity, Part::Assembler));
        visit_holders::<Furnace>(world, only, &mut |entity, _| enrol(entity, Part::Furnace));
    }

    fn workers<'w>(&self, world: &'w World, finders: &mut Vec<WorkerFinder<'w>>) {
        finders.push(worker_finder::<Assembler>(world));
        finders.push(worker_finder::<Furnace>(world));
    }

    fn profile(&self, world: &World, entity: Entity, profile: &mut Profile) {
        let kinds = world.expect_resource::<MachineKinds>();
        for Assembler { craft } in world.instances(entity) {
            profile.recipes.extend(craft.recipe(&kinds[craft.kind]));
        }
    }

    fn survey(&self, world: &World, survey: &mut Survey) {
        survey::survey(world, survey);
    }

    fn hasten(&self, world: &mut World, entity: Entity) {
        survey::hasten(world, entity);
    }
}

fn setup(words: &Words, craft: &Craft) -> Vec<(&'static str, Value)> {
    let kinds = words.world.expect_resource::<MachineKinds>();
    let kind = &kinds[craft.kind];
    let recipe = craft.recipe(kind).map_or("none", |recipe| &words.content[recipe].name);
    let mut fields =
        vec![("recipe", word(recipe)), ("speed", word(kinds.speed(craft.kind))), ("power", watts(kind.power))];
    let tuning = kinds.tuning(craft.kind);
    fields.extend(tuning.productivity.map(|productivity| ("productivity", word(productivity))));
    fields.extend(tuning.output_limit.map(|crafts| ("output_limit", word(crafts))));
    fields
}
