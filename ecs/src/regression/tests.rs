use std::sync::atomic::{AtomicU64, Ordering};

use super::*;
use crate::snapshot::Loader;
use crate::{Commands, Component, IntoSystem, Layout, Local, Query, Schedule, Scratch, World};

#[derive(Component, Clone, Copy)]
#[component(multi)]
struct Wheel(u64);

#[derive(Component, Clone, Copy)]
struct Brake;

/// Two wheels turn; `disturb` is called at the end of each tick.
fn trace(layout: Layout, ticks: u64, disturb: impl Fn(&mut World, u64)) -> Trace {
    let mut world = World::with_layout(layout);
    world.spawn([Wheel(0), Wheel(5)]);
    let mut trace = Trace::new(&world).unwrap();
    for tick in 1..=ticks {
        world.query::<&mut Wheel>().for_each(|wheel| wheel.0 += tick % 7);
        disturb(&mut world, tick);
        trace.record(&world).unwrap();
    }
    trace
}

#[test]
fn a_trace_names_the_first_tick_and_only_the_types_that_differ_on_it() {
    let kept: Trace = trace(Layout::Sorted, 900, |_, _| {}).to_string().replace('\n', "\r\n").parse().unwrap();
    assert_eq!(kept.first_difference(&trace(Layout::Archetype, 700, |_, _| {})), None);
    let disturbed = trace(Layout::Sorted, 900, |world, tick| match tick {
        600 => _ = world.spawn(Brake),
        601 => world.query::<&mut Wheel>().for_each(|wheel| wheel.0 = 0),
        _ => {}
    });
    let parting = kept.first_difference(&disturbed.to_string().parse().unwrap()).unwrap();
    assert_eq!((parting.tick, parting.types.join(" ")), (600, "(entities) Brake".to_owned()));
}

#[test]
fn a_run_that_goes_round_a_cycle_has_a_trace_of_far_less_than_a_bit_a_tick() {
    assert!(trace(Layout::Sorted, 20_000, |_, _| {}).to_string().len() < 500);
}

#[test]
fn a_trace_that_is_cut_short_or_of_another_hash_version_is_refused() {
    let text = trace(Layout::Sorted, 50, |_, _| {}).to_string();
    for end in 0..text.trim_end().len() {
        assert!(matches!(text[..end].parse::<Trace>(), Err(TraceError::Damaged(_))), "{}", &text[..end]);
    }
    assert_eq!("hash version 999\n".parse::<Trace>().unwrap_err(), TraceError::HashVersion(999));
}

fn turn(mut wheels: Query<&mut Wheel>) {
    wheels.par_for_each(|wheel| wheel.0 += 1);
}

/// Hunts in forty wheels, every other one with a brake, with the suspect between two sound systems.
fn hunt_with<M>(suspect: impl IntoSystem<M> + Copy + Sync) -> Option<Divergence> {
    let fill = |world: &mut World| (0..20).for_each(|_| _ = (world.spawn(Wheel(0)), world.spawn((Wheel(0), Brake))));
    let add_systems = |schedule: &mut Schedule| _ = schedule.add(turn).add(suspect.named("suspect")).add(turn);
    find_nondeterminism(fill, add_systems, &Loader::new().component::<Wheel>().component::<Brake>(), 12).unwrap()
}

#[track_caller]
fn assert_caught(divergence: Option<Divergence>, setup: &str, tick: u64, system: &str) {
    let found = divergence.expect("the runs part");
    assert_eq!((&*found.setup.to_string(), found.tick, found.system.as_deref()), (setup, tick, Some(system)));
    assert!(found.diff.to_string().contains("Wheel"), "{found}");
}

#[test]
fn a_sound_world_has_no_divergence() {
    let count = |mut runs: Local<u64>, commands: &mut Commands| {
        *runs += 1;
        commands.spawn(Wheel(*runs));
    };
    assert!(hunt_with(count).is_none());
}

#[test]
fn a_system_that_depends_on_the_visiting_order_is_caught() {
    // A wheel stands at 9 between the two turns of the fifth tick.
    let number = |mut wheels: Query<&mut Wheel>| {
        let mut place = 0;
        wheels.for_each(|wheel| {
            place += 1;
            wheel.0 += if wheel.0 == 9 { place } else { 0 };
        });
    };
    assert_caught(hunt_with(number), "sorted layout, 1 thread", 5, "suspect");
}

#[test]
fn state_that_a_snapshot_lacks_is_caught_also_in_commands() {
    let count = |mut runs: Scratch<u64>, commands: &mut Commands| {
        *runs += 1;
        commands.spawn(Wheel(*runs / 3));
    };
    let setup = "archetype layout, 1 thread, saved and loaded on every tick";
    assert_caught(hunt_with(count), setup, 3, "suspect (commands)");
}

#[cfg(feature = "threads")]
#[test]
fn a_system_that_depends_on_the_number_of_threads_is_caught() {
    let share = |mut wheels: Query<&mut Wheel>| wheels.for_each(|wheel| wheel.0 /= rayon::current_num_threads() as u64);
    assert_caught(hunt_with(share), "archetype layout, 2 threads", 1, "suspect");
}

#[test]
fn a_fault_that_comes_only_once_is_still_reported_with_its_fields() {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    // The plain run makes twelve calls, so this is the third tick of the next one.
    let slip = |mut wheels: Query<&mut Wheel>| {
        let slips = CALLS.fetch_add(1, Ordering::Relaxed) == 14;
        wheels.for_each(|wheel| wheel.0 += u64::from(slips));
    };
    let found = hunt_with(slip).unwrap();
    assert_eq!((found.tick, found.system, found.diff.changes.len()), (3, None, 40));
}
