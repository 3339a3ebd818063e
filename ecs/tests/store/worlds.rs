use cogline_ecs::{Component, ComponentType, World};

use crate::{Charge, Flag, Machine, small_worlds};

#[test]
fn a_rollback_issues_the_abandoned_ids_again_and_forgets_later_types() {
    for mut world in small_worlds() {
        let kept = world.spawn(Charge(1));
        let (checkpoint, hash) = (world.fork().unwrap(), world.state_hash().unwrap());
        for _ in 0..2 {
            assert_eq!(world.spawn((Flag, Machine(1))).id(), 2);
            world.query::<&mut Charge>().for_each(|charge| charge.0 += 1);
            assert_eq!(world.get(kept), Some(&Charge(2)));
            world.restore(&checkpoint).unwrap();
            assert_eq!((world.state_hash().unwrap(), world.view::<&Flag>().count()), (hash, 0));
        }
    }
}

#[test]
fn a_dormant_entity_serves_as_a_template_for_any_world() {
    let [mut world, mut other] = small_worlds();
    let template = world.spawn((Charge(1), Machine(2), Machine(3)));
    world.set_dormant(template, true).unwrap();
    let copy = world.copy_entity(template).unwrap().add(Machine(4)).spawn(&mut other).unwrap();
    assert_eq!(other.instances::<Machine>(copy), [2, 3, 4].map(Machine));
    assert!(world.view::<&Charge>().is_empty() && world.view::<&Charge>().including_dormant().contains(template));
}

#[test]
fn a_type_from_another_crate_needs_one_wrapper() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Vec2 {
        x: f32,
        y: f32,
    }
    #[derive(Component)]
    #[component(deref)]
    struct Position(Vec2);

    let mut world = World::new();
    let entity = world.spawn(Position(Vec2 { x: 1.0, y: 2.0 }));
    world.query::<&mut Position>().for_each(|position| position.x += position.y);
    assert_eq!(world.get::<Position>(entity).unwrap().x, 3.0);
    assert!(ComponentType::of::<Position>().is_plain());
}

#[test]
fn only_types_whose_every_byte_is_accounted_for_are_plain() {
    #[derive(Component)]
    #[repr(u8)]
    enum Small {
        _Only,
    }
    #[derive(Component)]
    #[repr(u8)]
    #[repr(align(4))]
    enum Padded {
        _Only,
    }
    #[derive(Component)]
    struct Index(usize);

    let types = [ComponentType::of::<Small>(), ComponentType::of::<Padded>(), ComponentType::of::<Index>()];
    assert_eq!(types.map(|component| component.is_plain()), [true, false, false]);
}
