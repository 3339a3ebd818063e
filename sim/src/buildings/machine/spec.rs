//! The keys of `assembler` and `furnace`.

use cogline_ecs::World;

use super::bonus::{Tallies, Tuning};
use super::components::{Assembler, Furnace, MachineDue};
use super::craft::Craft;
use super::kind::{MachineKindId, MachineKinds, MachineSetup};
use crate::base::content::{CategoryId, Content, FilterId, Recipe, RecipeId};
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::{Power, Ratio};
use crate::factory::links::Profile;
use crate::factory::reader::Reader;
use crate::factory::slots::Store;
use crate::factory::{Estimator, IdMut, Location, Needs, Site, Spec, SpecContext, Verdict, ensure};
use crate::input::{Field, Keys};

/// Crafts one recipe.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AssemblerSpec {
    /// What it crafts.
    pub recipe: RecipeId,
    /// Never zero.
    pub speed: Ratio,
    /// What it draws while it works; zero if it needs no energy.
    pub power: Power,
    tuning: Tuning,
}

const MOST_PRODUCTIVITY: u16 = 100;

/// The keys `productivity` and `output_limit`, of a machine that can run these recipes.
fn tuning<'r>(keys: &mut Keys, recipes: impl Iterator<Item = &'r Recipe>) -> Option<Tuning> {
    let output_limit = keys.or("output_limit", None, |crafts| crafts.integer(1..=u16::MAX).map(Some));
    let productivity = keys.or("productivity", None, |field| {
        let productivity = Some(field.fraction(MOST_PRODUCTIVITY)?).filter(|share| share.numerator() > 0);
        for recipe in recipes {
            field.problems().count_values(recipe.outputs.len());
            if !(Tuning { productivity, ..Tuning::default() }).suits(recipe) {
                return field.error(too_productive(recipe));
            }
        }
        Some(productivity)
    });
    Some(Tuning { productivity: productivity?, output_limit: output_limit? })
}

pub(super) fn too_productive(recipe: &Recipe) -> String {
    format!("with this `productivity`, a craft of `{}` passes the limit of {} of one product", recipe.name, u16::MAX)
}

/// The recipes that a furnace picks from.
fn smelted(category: CategoryId, content: &Content) -> impl Iterator<Item = &Recipe> {
    content[category].smelts.iter().map(|&(_, recipe)| &content[recipe])
}

fn assembler<'a>(reader: &mut Reader<'a, '_>, keys: &mut Keys<'a>) -> Option<AssemblerSpec> {
    let recipe = keys.required("recipe").and_then(|recipe| reader.catalog.recipe(recipe));
    let speed = keys.or("speed", Ratio::ONE, Field::ratio);
    let power = reader.draw(keys);
    let tuning = tuning(keys, recipe.iter().map(|&recipe| &reader.catalog.content[recipe]));
    Some(AssemblerSpec { recipe: recipe?, speed: speed?, power: power?, tuning: tuning? })
}

impl Spec for AssemblerSpec {
    fn read<'a>(reader: &mut Reader<'a, '_>, entity: &mut Keys<'a>) -> Option<Vec<Self>> {
        reader.several(entity, "assembler", assembler)
    }

    fn ids(&mut self, each: &mut dyn FnMut(IdMut)) {
        each(IdMut::Recipe(&mut self.recipe));
    }

    fn check(&self, context: &SpecContext) -> Verdict {
        let recipe = &context.content[self.recipe];
        ensure(self.tuning.suits(recipe), || too_productive(recipe))?;
        ensure(self.speed.numerator() > 0, || "a machine has no speed".into())
    }

    fn needs(&self, estimator: &mut Estimator) -> Needs {
        let recipe = &estimator.content[self.recipe];
        Needs { slots: (recipe.inputs.len() + recipe.outputs.len()) as u64, ..Needs::powered(self.power) }
    }

    fn build(&self, site: &mut Site) {
        let setup =
            MachineSetup { speed: self.speed, power: self.power, store: site.store_limits, tuning: self.tuning };
        let kind = site.world.expect_resource_mut::<MachineKinds>().assembler(self.recipe, setup, site.content);
        let craft = lay_out(kind, site);
        site.builder.add(Assembler { craft });
    }

    fn connect(&self, world: &mut World, location: &Location, instance: usize) -> Result<(), Error> {
        if let Some(&Store { first_slot, .. }) = world.get(location.entity) {
            world.instances_mut::<Assembler>(location.entity)[instance].craft.first_store_slot = first_slot;
        }
        Ok(())
    }

    fn profile(&self, profile: &mut Profile) {
        profile.has_open_slots = true;
        profile.recipes.push(self.recipe);
    }
}

/// Picks a recipe from its input item.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FurnaceSpec {
    /// Where it picks from. The category has at least one recipe with one ingredient.
    pub category: CategoryId,
    /// The ingredients of those recipes.
    pub filter: FilterId,
    /// Never zero.
    pub speed: Ratio,
    /// What it draws while it works; zero if it needs no energy.
    pub power: Power,
    tuning: Tuning,
}

fn furnace<'a>(reader: &mut Reader<'a, '_>, keys: &mut Keys<'a>) -> Option<FurnaceSpec> {
    let smelting = keys.required("category").and_then(|category| reader.catalog.smelting(category));
    let speed = keys.or("speed", Ratio::ONE, Field::ratio);
    let power = reader.draw(keys);
    let tuning = tuning(keys, smelting.iter().flat_map(|&(category, _)| smelted(category, reader.catalog.content)));
    let (category, filter) = smelting?;
    Some(FurnaceSpec { category, filter, speed: speed?, power: power?, tuning: tuning? })
}

impl Spec for FurnaceSpec {
    fn read<'a>(reader: &mut Reader<'a, '_>, entity: &mut Keys<'a>) -> Option<Vec<Self>> {
        reader.several(entity, "furnace", furnace)
    }

    fn ids(&mut self, each: &mut dyn FnMut(IdMut)) {
        each(IdMut::Category(&mut self.category));
        each(IdMut::Filter(&mut self.filter));
    }

    fn check(&self, context: &SpecContext) -> Verdict {
        for recipe in smelted(self.category, context.content).take_while(|_| self.tuning.productivity.is_some()) {
            ensure(self.tuning.suits(recipe), || too_productive(recipe))?;
        }
        ensure(self.speed.numerator() > 0, || "a machine has no speed".into())
    }

    fn needs(&self, estimator: &mut Estimator) -> Needs {
        let outputs = estimator.most_products(self.category).max(1);
        Needs { slots: 1 + outputs as u64, filters: 1, ..Needs::powered(self.power) }
    }

    fn build(&self, site: &mut Site) {
        let setup =
            MachineSetup { speed: self.speed, power: self.power, store: site.store_limits, tuning: self.tuning };
        let kinds = site.world.expect_resource_mut::<MachineKinds>();
        let kind = kinds.furnace(self.category, setup, site.content, site.filters);
        let craft = lay_out(kind, site);
        site.builder.add(Furnace { craft });
    }

    fn check_room(&self, world: &World, _: usize) -> Result<(), Error> {
        world.expect_resource::<MachineKinds>().check_room()
    }

    fn connect(&self, world: &mut World, location: &Location, instance: usize) -> Result<(), Error> {
        if let Some(&Store { first_slot, .. }) = world.get(location.entity) {
            world.instances_mut::<Furnace>(location.entity)[instance].craft.first_store_slot = first_slot;
        }
        Ok(())
    }

    fn profile(&self, profile: &mut Profile) {
        profile.has_open_slots = true;
    }
}

/// Adds a machine's slots. The store's come later in the ring, so the machine is pointed at them afterwards.
fn lay_out(kind: MachineKindId, site: &mut Site) -> Craft {
    site.needs_ring = true;
    site.add_once(MachineDue);
    if site.world.expect_resource::<MachineKinds>()[kind].has_bonus() {
        site.add_once(Tallies::default());
    }
    let first_slot = site.world.expect_resource::<MachineKinds>()[kind].add_slots(&mut site.ring);
    Craft::new(kind, first_slot)
}
