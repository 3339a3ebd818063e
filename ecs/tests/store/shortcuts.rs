//! States in which a call takes a short cut that small random worlds seldom reach, and the ways out of them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use cogline_ecs::{All, Entity, Has, Options, World};

use crate::{Charge, Flag, Machine, pool, small_worlds};

#[test]
fn a_spawn_heeds_a_hook_or_a_fork_that_came_after_the_last_one() {
    let mut world = World::new();
    (0..3).for_each(|charge| _ = world.spawn(Charge(charge)));
    let fork = world.fork().unwrap();
    world.spawn(Charge(3));
    assert_eq!(fork.view::<&Charge>().count(), 3);
    assert_eq!(fork.memory().components[0].holders, 3);

    let heard = Arc::new(AtomicU32::new(0));
    let hook_heard = heard.clone();
    world.spawn(Charge(4));
    world.on_add::<Charge>(move |_, _, charge, _| _ = hook_heard.fetch_add(charge.0, Relaxed));
    world.spawn(Charge(5));
    assert_eq!(heard.load(Relaxed), 5);
    assert!(world.view::<&Charge>().iter().map(|charge| charge.0).eq(0..6));
}

#[test]
fn lookups_notice_the_first_loss_from_a_full_segment() {
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..40_000).map(Charge)).collect();
    let (despawned, stripped) = (5_000, 20_000);
    world.despawn(ids[despawned]).unwrap();
    world.remove::<Charge>(ids[stripped]).unwrap();
    let expected = |index| (index != despawned && index != stripped).then_some(Charge(index as u32));
    assert!((0..ids.len()).all(|index| world.get(ids[index]).copied() == expected(index)));
    let mut listed = Vec::new();
    world.query::<&Charge>().for_each_of(ids.iter().copied(), |charge| listed.push(*charge));
    assert!(listed.into_iter().eq((0..ids.len()).filter_map(expected)));
}

#[test]
fn a_list_may_reach_hundreds_of_segments_with_holes() {
    let mut world = World::with_options(Options::new().segment_rows(16));
    world.spawn_batch((1..=5_000).map(|id| (Charge(id), Flag)));
    world.despawn_batch((1..=5_000).step_by(16).map(Entity::from_id));
    let ids = (0..10_000).map(|step| step * 2_047 % 5_003);
    let mut found = Vec::new();
    world
        .query::<(&Charge, Has<Flag>)>()
        .for_each_of(ids.clone().map(Entity::from_id), |(charge, has_flag)| found.push((charge.0, has_flag)));
    assert!(
        found.into_iter().eq(ids.filter(|id| (1..=5_000).contains(id) && id % 16 != 1).map(|id| (id as u32, true)))
    );
}

#[test]
fn a_pick_sees_the_right_values_however_regular_the_rows_are() {
    // Each stretch of 128 is regular in another way.
    let machines = |id: u32| [1, 1, id % 3 + 1, 0, id % 2, 1][(id as usize - 1) / 128];
    let has_flag = |id: u32| [true, false, true, true, true, id.is_multiple_of(5)][(id as usize - 1) / 128];
    for mut world in small_worlds() {
        for (entity, id) in world.spawn_batch((1..=768).map(Charge)).zip(1..) {
            world.insert(entity, vec![Machine(id); machines(id) as usize]).unwrap();
            has_flag(id).then(|| world.insert(entity, Flag));
        }
        let (looked_at, mut picked) = (Mutex::new(Vec::new()), Vec::new());
        world
            .query::<(&Charge, All<&Machine>, Option<&Flag>)>()
            .pick(|&(&Charge(id), own, flag)| {
                assert_eq!((own, flag.is_some()), (&vec![Machine(id); machines(id) as usize][..], has_flag(id)));
                id % 9 == 0
            })
            .looking_ahead(|(charge, ..)| looked_at.lock().unwrap().push(charge.0))
            .par_for_each_with(&mut picked, |(charge, ..), picked| picked.send(charge.0));
        let mut looked_at = looked_at.into_inner().unwrap();
        looked_at.sort();
        assert!(picked.iter().copied().eq((9..=768).step_by(9)));
        assert_eq!(looked_at, picked);
    }
}

#[test]
fn any_number_of_threads_visits_each_entity_once() {
    for threads in [1, 2, 3, 7] {
        for mut world in small_worlds() {
            world.spawn_batch((0..1_000).map(Charge));
            let mut sums = [5, u64::MAX];
            pool(threads).install(|| {
                let mut charges = world.query::<&Charge>();
                charges
                    .par_for_each_with(&mut sums[..], |charge, sums| sums.add(charge.0 as usize % 2, charge.0.into()));
            });
            assert_eq!(sums, [5 + 499 * 500, 500 * 500 - 1]);
        }
    }
}
