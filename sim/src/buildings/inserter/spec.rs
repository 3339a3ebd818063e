//! The keys of `inserter`.

use cogline_ecs::World;

use super::arm::Inserter;
use super::kind::{InserterKind, InserterKinds};
use super::reach::Reach;
use super::refuel::Refuels;
use super::sleep::InserterDue;
use crate::base::content::FilterId;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::{Direction, Power, Tick, Tile};
use crate::buildings::belt::read_stack;
use crate::factory::links::{FacedTile, Need, Profile};
use crate::factory::reader::Reader;
use crate::factory::slots::{End, SlotId, ring_of};
use crate::factory::{
    EntityIndex, Estimator, IdMut, Link, Location, Needs, Site, SiteMap, Sites, Spec, SpecContext, Turn, Verdict,
    ensure,
};
use crate::input::{Field, Keys};

/// Moves items from one entity to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InserterSpec {
    /// From one grab to the next: at least 1 tick, and it fits in 32 bits.
    pub cycle: Tick,
    /// The most that it carries; at least 1.
    pub hand: u16,
    /// What it draws while it moves; zero if it needs no energy.
    pub power: Power,
    /// What `allow` and `deny` together let through.
    pub filter: FilterId,
    /// Where it takes and drops.
    pub ends: Ends,
    full_hand: bool,
    waits: bool,
    refuels: bool,
    stack: u8,
}

impl InserterSpec {
    /// Whether it feeds its entity's burner.
    pub(crate) fn refuels(&self) -> bool {
        self.refuels
    }
}

/// How an inserter finds its source and its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ends {
    /// By name. Neither is a vehicle.
    Named {
        /// The source.
        from: Link,
        /// The target.
        to: Link,
    },
    /// By position. The inserter's entity has an `at`.
    Facing {
        /// Where the target lies.
        direction: Direction,
        /// Tiles to either end; at least 1.
        reach: u16,
    },
}

impl Ends {
    /// Whether the ends are found by position.
    pub fn is_facing(self) -> bool {
        matches!(self, Self::Facing { .. })
    }

    /// The source's tile and the target's, for an inserter on the tile `at` that finds them by position.
    pub(crate) fn tiles(self, at: Tile) -> Option<[Tile; 2]> {
        let Self::Facing { direction, reach } = self else { return None };
        Some([-1, 1].map(|side| at.towards(direction, side * i32::from(reach))))
    }

    /// The source and the target; `None` where the inserter faces nothing.
    pub(crate) fn resolve(
        self,
        at: Option<Tile>,
        first_of_copy: EntityIndex,
        sites: &Sites,
    ) -> [Option<EntityIndex>; 2] {
        if let Self::Named { from, to } = self {
            return [from, to].map(|link| Some(link.resolve(first_of_copy)));
        }
        at.and_then(|at| self.tiles(at)).map_or([None; 2], |tiles| tiles.map(|tile| sites.get(tile)))
    }
}

fn inserter<'a>(reader: &mut Reader<'a, '_>, keys: &mut Keys<'a>) -> Option<InserterSpec> {
    let cycle = keys.required("cycle").and_then(Field::duration);
    let hand = keys.or("hand", 1, |hand| hand.integer(1..=u16::MAX));
    let power = reader.draw(keys);
    let filter = reader.catalog.lists(keys.optional("allow"), keys.optional("deny"));
    let ends = ends(reader, keys);
    let [full_hand, waits, refuels] = ["full_hand", "waits", "refuels"].map(|key| keys.or(key, false, Field::boolean));
    let stack = read_stack(keys);
    Some(InserterSpec {
        cycle: cycle?,
        hand: hand?,
        power: power?,
        filter: filter?,
        ends: ends?,
        full_hand: full_hand?,
        waits: waits?,
        refuels: refuels?,
        stack: stack?,
    })
}

fn ends<'a>(reader: &mut Reader<'a, '_>, keys: &mut Keys<'a>) -> Option<Ends> {
    let reach = keys.or("reach", 1, |reach| reach.integer(1..=u16::MAX));
    match ["from", "to", "facing"].map(|key| keys.optional(key)) {
        [None, None, None] => keys.field().error("`inserter` needs either `from` and `to`, or `facing`"),
        [None, None, Some(facing)] => Some(Ends::Facing { direction: facing.direction()?, reach: reach? }),
        [_, _, Some(facing)] => facing.error("an inserter has either `from` and `to`, or `facing`, but not both"),
        [_, _, None] => {
            let [from, to] = ["from", "to"].map(|key| reader.link(keys.required(key)?, Need::Container));
            Some(Ends::Named { from: from?, to: to? })
        }
    }
}

impl InserterSpec {
    fn kind(&self) -> InserterKind {
        InserterKind {
            power: self.power,
            swing_there: Tick(self.cycle.0.div_ceil(2)),
            swing_back: Tick(self.cycle.0 / 2),
            hand: self.hand,
            filter: self.filter,
            full_hand: self.full_hand,
            waits: self.waits,
            refuels: self.refuels,
            piles: self.stack - 1,
        }
    }
}

impl Spec for InserterSpec {
    fn read<'a>(reader: &mut Reader<'a, '_>, entity: &mut Keys<'a>) -> Option<Vec<Self>> {
        reader.several(entity, "inserter", inserter)
    }

    fn ids(&mut self, each: &mut dyn FnMut(IdMut)) {
        each(IdMut::Filter(&mut self.filter));
    }

    fn check(&self, context: &SpecContext) -> Verdict {
        if let Ends::Named { from, to } = self.ends {
            context.check_link(from)?;
            context.check_link(to)?;
        }
        ensure((1..=u32::MAX.into()).contains(&self.cycle.0), || "an inserter's cycle is zero or too long".into())?;
        ensure(self.hand > 0, || "an inserter's hand is zero".into())
    }

    fn needs(&self, _: &mut Estimator) -> Needs {
        Needs::powered(self.power)
    }

    fn build(&self, site: &mut Site) {
        let kind = site.world.expect_resource_mut::<InserterKinds>().intern(self.kind());
        site.builder.add(Inserter::new(kind, site.now));
        if let Some([from, to]) = site.location.at.and_then(|at| self.ends.tiles(at)) {
            site.builder.add(Reach { inserter: site.instance as u32, from, to });
        }
        if self.refuels {
            site.add_once(Refuels);
        }
        site.add_once(InserterDue);
    }

    fn check_room(&self, world: &World, instance: usize) -> Result<(), Error> {
        if world.expect_resource::<InserterKinds>().has_room(&self.kind(), instance) {
            return Ok(());
        }
        Err(Error::Limit { what: "kinds of inserter", limit: InserterKinds::LIMIT })
    }

    fn connect(&self, world: &mut World, location: &Location, instance: usize) -> Result<(), Error> {
        let ends = self.ends.resolve(location.at, location.first_of_copy, &world.expect_resource::<SiteMap>().0);
        let [source, target] = ends.map(|end| end.map_or(SlotId::NONE, |end| ring_of(world, end.entity())));
        let inserter = &mut world.instances_mut::<Inserter>(location.entity)[instance];
        inserter.source = End::of(source);
        inserter.target = End::of(target);
        if let Some([from, to]) = location.at.and_then(|at| self.ends.tiles(at)) {
            super::aim_at_belts(world, location.entity, Reach { inserter: instance as u32, from, to });
        }
        Ok(())
    }

    fn facing(&self) -> Option<Direction> {
        match self.ends {
            Ends::Facing { direction, .. } => Some(direction),
            Ends::Named { .. } => None,
        }
    }

    fn turn(&mut self, turn: Turn) {
        if let Ends::Facing { direction, .. } = &mut self.ends {
            *direction = turn.direction(*direction);
        }
    }

    fn profile(&self, profile: &mut Profile) {
        let Some([source, target]) = self.ends.tiles(Tile::default()) else { return };
        profile.needs_position = Some("an inserter with `facing`");
        profile.faced_tiles.push(FacedTile { key: "inserter", verb: "take from", offset: source });
        profile.faced_tiles.push(FacedTile { key: "inserter", verb: "drop into", offset: target });
    }
}
