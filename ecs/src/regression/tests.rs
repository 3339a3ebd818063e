use super::*;
use crate::{Component, Layout, World};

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
