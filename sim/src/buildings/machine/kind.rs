//! What machines of one kind have in common: their slots, their power and their plans.
//!
//! An input slot's limit is the ingredients of `clamp(1 + ceil(1.166 s x speed / time), 2, 100)` crafts. An output
//! slot holds one stack or two crafts' products, whichever is more, unless the machine has an `output_limit`. One for a
//! fluid holds the products of as many crafts as an input slot has ingredients for.

use std::collections::BTreeMap;
use std::ops::{Deref, Index};
use std::sync::Arc;

use ahash::AHashMap;
use cogline_ecs::{Reflect, Resource};
use serde::{Deserialize, Serialize};

use super::bonus::{Bonus, Tuning};
use super::plan::{CraftTime, Plan, SlotUse};
use crate::base::content::{Amount, CategoryId, Content, ItemId, RecipeId};
use crate::base::error::Error;
use crate::base::interned::Interned;
use crate::base::search::find_sorted;
use crate::base::units::{Power, Ratio};
use crate::factory::slots::{Admission, FilterObject, NewRing, SlotFilter, SlotFilters, SlotId, buffered_crafts};

/// Furnaces of a category with more recipes than this share their plans, at a small cost for each craft.
const LARGE_CATEGORY: usize = 64;
/// The most plans that all kinds of furnace together may have.
const MOST_PLANS: usize = 5_000_000;

/// Names a [`MachineKind`].
#[derive(Reflect, Clone, Copy, Debug)]
pub(crate) struct MachineKindId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Task {
    Recipe(RecipeId),
    Category(CategoryId),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Key {
    task: Task,
    speed: Ratio,
    power: Power,
    store: Vec<Amount>,
    #[serde(default)]
    tuning: Tuning,
}

impl Key {
    /// What furnaces must have in common to share their plans.
    fn family(&self) -> Family {
        (self.task, self.store.clone(), self.tuning)
    }
}

type Family = (Task, Vec<Amount>, Tuning);

/// What sets a kind of machine apart, besides its recipe or category.
#[derive(Clone, Copy)]
pub(crate) struct MachineSetup<'a> {
    pub speed: Ratio,
    pub power: Power,
    pub store: &'a [Amount],
    pub tuning: Tuning,
}

impl MachineSetup<'_> {
    fn key(self, task: Task) -> Key {
        Key { task, speed: self.speed, power: self.power, store: self.store.to_vec(), tuning: self.tuning }
    }
}

/// One of a machine's own slots, as it is when the machine is built.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct OwnSlot {
    filter: SlotFilter,
    item: ItemId,
    capacity: u16,
}

/// One recipe or category at one speed and power, beside one store.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MachineKind {
    pub power: Power,
    /// An assembler's one plan, or a furnace's, in order of ingredient.
    pub(super) plans: Arc<[Plan]>,
    /// A furnace of a large category has no plans of its own, but those of an earlier kind.
    #[serde(default)]
    loan: Option<Loan>,
    /// Whether it picks its plan, as a furnace does.
    pub(super) picks: bool,
    /// The items of the store that a furnace can smelt, in the store's order.
    pub(super) stored_ingredients: Vec<ItemId>,
    /// Inputs, then outputs.
    slots: Vec<OwnSlot>,
    #[serde(default)]
    has_bonus: bool,
}

/// The plans of a kind of furnace with the same category and store. Only their durations are wrong for the borrower.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Loan {
    lender: u32,
    /// The borrower's own.
    speed: Ratio,
    #[serde(skip)]
    plans: Arc<[Plan]>,
}

impl MachineKind {
    /// How long one of its plans takes.
    #[inline(always)]
    pub(super) fn duration(&self, plan: &Plan, content: &Content) -> CraftTime {
        let Some(loan) = &self.loan else { return plan.duration };
        let (crafts, ticks) = loan.speed.over(content[plan.recipe].time_ticks);
        CraftTime::new(crafts, ticks)
    }

    /// A furnace like this one, which is kind number `lender`, at another speed or power.
    fn lend(&self, lender: u32, key: &Key, category: CategoryId, filters: &mut SlotFilters) -> Self {
        let mut slots = self.slots.clone();
        slots[0].filter =
            filters.intern(FilterObject::ChoiceLike { filter: slots[0].filter, category, speed: key.speed });
        Self {
            power: key.power,
            plans: Arc::default(),
            loan: Some(Loan { lender, speed: key.speed, plans: Arc::clone(&self.plans) }),
            picks: true,
            stored_ingredients: self.stored_ingredients.clone(),
            has_bonus: self.has_bonus,
            slots,
        }
    }

    /// Adds a machine's own slots to its entity's ring, and gives the first.
    pub fn add_slots(&self, ring: &mut NewRing) -> SlotId {
        let ids = self.slots.iter().map(|slot| ring.push(slot.filter, slot.item, 0, slot.capacity));
        ids.reduce(|first, _| first).unwrap_or_default()
    }

    /// Whether any of its plans needs [`Tallies`](super::bonus::Tallies).
    pub fn has_bonus(&self) -> bool {
        self.has_bonus
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    pub(super) fn plan(&self, ingredient: ItemId) -> Option<&Plan> {
        if !self.picks {
            return self.plans.first();
        }
        let plans = self.loan.as_ref().map_or(&self.plans, |loan| &loan.plans);
        find_sorted(plans, ingredient, |plan| plan.ingredient)
    }

    fn assembler(key: &Key, recipe: RecipeId, content: &Content) -> Self {
        let plan = plan(key, recipe, 0, content);
        let slots = plan.ports.iter().filter(|port| !port.in_store).map(|port| {
            let filter = match port.takes {
                1.. => SlotFilter::OWN_ITEM,
                0 if content[port.item].is_fluid => SlotFilter::OUTFLOW,
                0 => SlotFilter::OUTPUT,
            };
            OwnSlot { filter, item: port.item, capacity: port.capacity }
        });
        let slots = slots.collect();
        Self {
            power: key.power,
            has_bonus: plan.bonus.is_some(),
            plans: Arc::new([plan]),
            loan: None,
            picks: false,
            stored_ingredients: Vec::new(),
            slots,
        }
    }

    /// A furnace has one input slot, and as many output slots as any of its recipes needs, but at least one.
    fn furnace(key: &Key, category: CategoryId, content: &Content, filters: &mut SlotFilters) -> Self {
        let smelts = content[category].smelts.iter();
        let plans: Vec<_> =
            smelts.map(|&(ingredient, recipe)| Plan { ingredient, ..plan(key, recipe, 1, content) }).collect();
        let products = |plan: &Plan| -> Vec<_> {
            plan.ports.iter().filter(|port| !port.in_store && port.gives > 0).map(|port| port.item).collect()
        };
        let admissions = plans.iter().filter_map(|plan| {
            let input = plan.ports.iter().find(|port| !port.in_store && port.takes > 0)?;
            Some(Admission { item: input.item, limit: input.capacity, products: products(plan) })
        });
        let outputs = plans.iter().map(|plan| products(plan).len()).fold(1, usize::max);
        let input = filters.intern(FilterObject::Choice { admissions: admissions.collect(), outputs: outputs as u32 });
        let slots = std::iter::once(input).chain(std::iter::repeat_n(SlotFilter::OUTPUT, outputs));
        let stored =
            key.store.iter().map(|limit| limit.item).filter(|&item| content[category].recipe_for(item).is_some());
        Self {
            power: key.power,
            picks: true,
            stored_ingredients: stored.collect(),
            slots: slots.map(|filter| OwnSlot { filter, item: ItemId::NONE, capacity: 0 }).collect(),
            has_bonus: plans.iter().any(|plan| plan.bonus.is_some()),
            plans: plans.into(),
            loan: None,
        }
    }
}

/// The plan of a recipe, for a machine whose output slots come after at least `input_slots` others.
fn plan(key: &Key, id: RecipeId, input_slots: u32, content: &Content) -> Plan {
    let recipe = &content[id];
    let (crafts, ticks) = key.speed.over(recipe.time_ticks);
    let buffered_crafts = buffered_crafts(key.speed, recipe.time_ticks);

    // Ports by whether they are in the store, and by the position of their slot there or among the machine's own.
    let mut ports = BTreeMap::new();
    let mut own_slots = 0;
    let most = |(item, product)| Amount { item, count: key.tuning.most(product).min(u16::MAX.into()) as u16 };
    let outputs: Vec<_> = recipe.products().map(most).collect();
    for (amounts, is_input) in [(&recipe.inputs, true), (&outputs, false)] {
        for (position, &Amount { item, count }) in amounts.iter().enumerate() {
            let output_capacity = || match key.tuning.output_limit {
                // The last craft needs room for the most that it can give.
                Some(crafts) => recipe.outputs[position].count.saturating_mul(crafts - 1).saturating_add(count),
                None if content[item].is_fluid => count.saturating_mul(buffered_crafts),
                None => count.saturating_mul(2).max(content[item].stack),
            };
            let (place, capacity) = match key.store.iter().position(|limit| limit.item == item) {
                Some(position) => ((true, position as u32), key.store[position].count),
                None if is_input => ((false, own_slots), count.saturating_mul(buffered_crafts)),
                None => ((false, own_slots), output_capacity()),
            };
            own_slots += u32::from(!place.0);
            let port = ports.entry(place).or_insert(SlotUse {
                item,
                takes: 0,
                gives: 0,
                capacity,
                in_store: place.0,
                steps: 0,
            });
            *(if is_input { &mut port.takes } else { &mut port.gives }) = count;
        }
        own_slots = own_slots.max(input_slots);
    }

    let mut reached = [0, 0];
    let ports = ports.into_iter().map(|((in_store, position), port)| {
        let before = std::mem::replace(&mut reached[usize::from(in_store)], position);
        SlotUse { steps: position - before, ..port }
    });
    Plan {
        recipe: id,
        ingredient: ItemId::NONE,
        duration: CraftTime::new(crafts, ticks),
        ports: ports.collect(),
        bonus: Bonus::of(recipe, key.tuning).map(Box::new),
    }
}

/// All kinds of machine that have been built.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(name = "machine_kinds", unhashed)]
#[serde(transparent)]
pub(crate) struct MachineKinds(Interned<Key, MachineKind>, #[serde(skip)] Arc<FurnaceBook>);

/// What is known of the kinds of furnace that have plans of their own.
#[derive(Clone, Default)]
struct FurnaceBook {
    /// For each large category and store, the kind that lends its plans.
    lenders: AHashMap<Family, u32>,
    plans: usize,
}

impl FurnaceBook {
    fn note(&mut self, number: u32, key: &Key, kind: &MachineKind) {
        self.plans += kind.plans.len();
        if kind.plans.len() > LARGE_CATEGORY {
            self.lenders.entry(key.family()).or_insert(number);
        }
    }
}

impl MachineKinds {
    pub fn speed(&self, id: MachineKindId) -> Ratio {
        self.0.key(id.0).speed
    }

    pub fn tuning(&self, id: MachineKindId) -> Tuning {
        self.0.key(id.0).tuning
    }

    pub fn get(&self, id: MachineKindId) -> Option<&MachineKind> {
        self.0.all().get(id.0 as usize)
    }

    pub fn assembler(&mut self, recipe: RecipeId, setup: MachineSetup, content: &Content) -> MachineKindId {
        let key = setup.key(Task::Recipe(recipe));
        MachineKindId(self.0.intern(key, |key| MachineKind::assembler(key, recipe, content)))
    }

    /// What a kind of furnace picks from.
    pub fn category(&self, id: MachineKindId) -> Option<CategoryId> {
        if let Task::Category(category) = self.0.key(id.0).task { Some(category) } else { None }
    }

    /// The same kind at twice the speed, if that can be written.
    pub fn twice_as_fast(&mut self, id: MachineKindId, content: &Content, filters: &mut SlotFilters) -> MachineKindId {
        let Key { task, speed, power, store, tuning } = self.0.key(id.0).clone();
        let doubled = speed.numerator().checked_mul(2).and_then(|top| Ratio::new(top, speed.denominator()));
        let speed = doubled.or(Ratio::new(speed.numerator(), speed.denominator() / 2)).unwrap_or(speed);
        let setup = MachineSetup { speed, power, store: &store, tuning };
        match task {
            Task::Recipe(recipe) => self.assembler(recipe, setup, content),
            Task::Category(category) => self.furnace(category, setup, content, filters),
        }
    }

    /// An assembler's kind, with another recipe.
    pub fn with_recipe(&mut self, kind: MachineKindId, recipe: RecipeId, content: &Content) -> MachineKindId {
        let Key { speed, power, store, tuning, .. } = self.0.key(kind.0).clone();
        self.assembler(recipe, MachineSetup { speed, power, store: &store, tuning }, content)
    }

    pub fn furnace(
        &mut self,
        category: CategoryId,
        setup: MachineSetup,
        content: &Content,
        filters: &mut SlotFilters,
    ) -> MachineKindId {
        let key = setup.key(Task::Category(category));
        if let Some(number) = self.0.number(&key) {
            return MachineKindId(number);
        }
        let kind = match self.1.lenders.get(&key.family()) {
            Some(&lender) => self[lender as usize].lend(lender, &key, category, filters),
            None => MachineKind::furnace(&key, category, content, filters),
        };
        Arc::make_mut(&mut self.1).note(self.0.all().len() as u32, &key, &kind);
        MachineKindId(self.0.add(key, |_| kind))
    }

    /// Refuses any more furnaces once their kinds have too many plans.
    pub fn check_room(&self) -> Result<(), Error> {
        if self.1.plans > MOST_PLANS {
            return Err(Error::Limit { what: "recipes over all kinds of furnace", limit: MOST_PLANS });
        }
        Ok(())
    }

    /// Gives borrowers their plans again, after a load.
    pub fn restore(&mut self) {
        let mut book = FurnaceBook::default();
        for number in 0..self.len() {
            if let Some(Loan { lender, speed, .. }) = self[number].loan {
                let plans = self.0.all().get(lender as usize).map(|lender| Arc::clone(&lender.plans));
                self.0.all_mut()[number].loan = Some(Loan { lender, speed, plans: plans.unwrap_or_default() });
            } else if self[number].picks {
                book.note(number as u32, self.0.key(number as u32), &self[number]);
            }
        }
        self.1 = Arc::new(book);
    }
}

impl Deref for MachineKinds {
    type Target = [MachineKind];

    fn deref(&self) -> &[MachineKind] {
        self.0.all()
    }
}

impl Index<MachineKindId> for [MachineKind] {
    type Output = MachineKind;

    #[inline(always)]
    fn index(&self, id: MachineKindId) -> &MachineKind {
        &self[id.0 as usize]
    }
}
