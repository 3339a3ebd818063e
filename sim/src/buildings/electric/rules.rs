//! Each grid shares out what its suppliers can give among the capacitors on it.

use cogline_ecs::{Entity, Has, Query, Res, ResMut, Scratch, Without, World};

use crate::base::clock::Clock;
use crate::base::content::GridId;
use crate::base::resources::Resources;
use crate::base::units::Energy;
use crate::buildings::burner::Burner;
use crate::factory::power::{Balance, Balances, Capacitor, Demand, Grids, Portion};
use crate::factory::slots::Slots;
use crate::factory::{Catalog, Disabled};

/// Starts each grid's balance afresh, for the suppliers' surveys.
pub(super) fn open_balances(catalog: Res<Catalog>, mut balances: ResMut<Balances>) {
    balances.by_grid.clear();
    balances.by_grid.resize(catalog.content.grids().len(), Balance::default());
}

type Consumers<'w> = Query<'w, (&'static mut Capacitor, Has<Burner>, Entity), Without<Disabled>>;

/// Decides what each consumer gets and each rank gives. While all demand is met it visits no consumer.
pub(super) fn serve_demand(
    mut consumers: Consumers,
    (mut demand, mut balances, mut grids): (ResMut<Demand>, ResMut<Balances>, ResMut<Grids>),
    (slots, clock): (Res<Slots>, Res<Clock>),
    mut delivered: Scratch<Vec<u64>>,
) {
    let balances = &mut *balances;
    balances.catch_up(&mut grids, clock.now);
    ration(&mut balances.by_grid, &demand);
    let portions = || balances.by_grid.iter().map(Balance::portion);
    let shares_stand =
        balances.is_surveyed && !demand.has_changed() && portions().eq(balances.portions.iter().copied());
    demand.note_served();

    let is_short = balances.by_grid.iter().any(|balance| balance.fraction.is_some());
    let was_short = std::mem::replace(&mut balances.was_short, is_short);
    if is_short && was_short && shares_stand {
        consumers.par_for_each(|(capacitor, has_burner, _)| {
            if !has_burner {
                capacitor.repeat(1);
            }
        });
    } else if is_short || was_short {
        delivered.clear();
        delivered.resize(balances.by_grid.len(), 0);
        balances.portions.clear();
        balances.portions.extend(portions());
        let portions = &balances.portions;
        if slots.alarms.tracks_status() {
            share_out(&mut consumers, portions, &mut delivered, |entity| slots.alarms.wake_timesheets(entity));
        } else {
            share_out(&mut consumers, portions, &mut delivered, |_| {});
        }
        balances.by_grid.iter_mut().zip(&*delivered).for_each(|(balance, &sum)| balance.delivered = Energy(sum));
    }

    balances.by_grid.iter_mut().for_each(Balance::call_on_suppliers);
    balances.is_draw_due = balances.put_off_accumulators(1) == 0;
    balances.record(&mut grids, 1);
    // A sum that has stopped at its limit cannot be kept up by differences.
    let is_exact = balances.by_grid.iter().all(|balance| balance.capacity.max(balance.stored) < Energy(u64::MAX));
    balances.is_surveyed = balances.may_put_off && is_exact;
    balances.look_ahead(clock.now.next());
}

/// How many ticks from now on are like the last that was served, as things stand.
#[inline]
fn steady_ticks(world: &World) -> u64 {
    if world.expect_resource::<Demand>().has_changed() {
        return 0;
    }
    world.expect_resource::<Balances>().steady_ticks(world.expect_resource::<Clock>().now)
}

/// The guard of [`serve_demand`].
pub(super) fn needs_serving(world: &World) -> bool {
    steady_ticks(world) == 0
}

/// Brings the grids' figures up to the present tick.
pub(super) fn catch_up(world: &mut World) {
    with_balances(world, |_, _| {});
}

/// Lends the balances, brought up to the present tick, beside the rest of the world.
fn with_balances<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Balances) -> T) -> T {
    let mut balances = std::mem::take(world.expect_resource_mut::<Balances>());
    let now = world.expect_resource::<Clock>().now;
    balances.catch_up(world.expect_resource_mut(), now);
    let outcome = work(world, &mut balances);
    *world.expect_resource_mut() = balances;
    outcome
}

/// Gives each consumer its share, and sums those up by grid. One with a burner takes its energy when that has burnt.
#[inline(always)]
fn share_out(
    consumers: &mut Consumers,
    portions: &[Portion],
    delivered: &mut [u64],
    note_change: impl Fn(Entity) + Sync,
) {
    consumers.par_for_each_with(
        delivered,
        #[inline(always)]
        move |(capacitor, has_burner, entity), delivered| {
            let Some(portion) = portions.get(capacitor.grid_index()) else { return };
            let share = portion.of(capacitor.demand);
            delivered.add(capacitor.grid_index(), share.0);
            if !has_burner && capacitor.receive(share) {
                note_change(entity);
            }
        },
    );
}

/// Says whether every grid's fraction is as it was.
#[inline]
fn ration(by_grid: &mut [Balance], demand: &Demand) -> bool {
    let mut is_as_before = true;
    for (index, balance) in by_grid.iter_mut().enumerate() {
        let before = balance.fraction;
        balance.ration(demand.of(GridId(index as u16)));
        is_as_before &= balance.fraction == before;
    }
    is_as_before
}

/// Serves the grids for up to `most` ticks in which no demand changes and nothing burns, all at once. Says for how many;
/// after fewer than `most`, the next tick has to be run.
#[inline]
pub(crate) fn serve_quiet_ticks(world: &mut World, most: u64) -> u64 {
    match steady_ticks(world) {
        0 => with_balances(world, |world, balances| serve_alike(world, balances, most)),
        ticks => ticks.min(most),
    }
}

fn serve_alike(world: &mut World, balances: &mut Balances, most: u64) -> u64 {
    let ticks = plan_quiet_ticks(balances, world.expect_resource(), most);
    if ticks > 0 {
        balances.record(world.expect_resource_mut(), ticks);
    }
    if ticks > 0 && balances.was_short {
        world.query_filtered::<&mut Capacitor, Without<Disabled>>().par_for_each(|capacitor| capacitor.repeat(ticks));
    }
    // The balances may now be those of a tick that has yet to be served.
    balances.forget_steady_ticks();
    ticks
}

/// Balances the grids for the next tick, and says how many ticks like it there can be.
fn plan_quiet_ticks(balances: &mut Balances, demand: &Demand, most: u64) -> u64 {
    if !balances.is_surveyed || balances.was_short && demand.has_changed() || !ration(&mut balances.by_grid, demand) {
        return 0;
    }
    balances.by_grid.iter_mut().for_each(Balance::call_on_suppliers);
    balances.put_off_accumulators(most)
}
