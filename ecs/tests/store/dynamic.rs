use std::collections::BTreeSet;

use cogline_ecs::{
    ColumnSlice, Component, ComponentType, DynamicQuery, Entity, EntityBuilder, Scalar, Schedule, World,
};

use crate::{Charge, Flag, Machine, small_worlds};

fn renderable(materials: usize) -> ComponentType {
    ComponentType::define("renderable")
        .field("layer", Scalar::U8)
        .array("materials", Scalar::U32, materials)
        .build()
        .unwrap()
}

#[test]
fn a_defined_type_is_as_dense_as_a_rust_struct_and_has_the_same_reflection() {
    #[derive(Component)]
    #[repr(C)]
    struct Renderable {
        layer: u8,
        materials: [u32; 3],
    }

    assert_eq!(renderable(3).shape(), ComponentType::of::<Renderable>().shape());
    let mut world = World::new();
    for _ in 0..1024 {
        EntityBuilder::new().add_bytes(&renderable(3), &[0; 16]).unwrap().spawn(&mut world).unwrap();
    }
    assert!(world.memory().components[0].bytes < 1024 * 17);
}

#[test]
fn a_run_time_query_mixes_defined_and_rust_types_in_a_schedule() {
    for mut world in small_worlds() {
        let renderable = renderable(2);
        for n in 0..400 {
            let mut builder = EntityBuilder::new();
            builder.add(vec![Machine(n); 1 + n as usize % 3]).add_bytes(&renderable, &[0; 12]).unwrap();
            (n % 7 == 0).then(|| builder.add(Flag));
            builder.spawn(&mut world).unwrap();
        }
        let query = DynamicQuery::new()
            .read(&ComponentType::of::<Machine>())
            .write(&renderable)
            .without(&ComponentType::of::<Flag>());
        let system = query.into_system("paint", |_, [machines, mut renderables]| {
            for (index, materials) in renderables.field_mut::<u32>("materials")?.enumerate() {
                let own = &machines.values::<Machine>()?[machines.instances(index)];
                materials.copy_from_slice(&[own[0].0, own.len() as u32]);
            }
            Ok(())
        });
        Schedule::new().add(system).run(&mut world).unwrap();
        for n in 0..400 {
            let value: &[u32] =
                bytemuck::cast_slice(world.bytes(Entity::from_id(u64::from(n) + 1), &renderable).unwrap());
            assert_eq!(value, if n % 7 == 0 { [0; 3] } else { [0, n, 1 + n % 3] });
        }
    }
}

#[test]
fn misuse_of_a_type_is_an_error_that_names_it_and_never_gives_other_data() {
    let mut world = World::new();
    let entity =
        EntityBuilder::new().add(Charge(1)).add_bytes(&renderable(2), &[0; 12]).unwrap().spawn(&mut world).unwrap();
    let reads = DynamicQuery::new().read(&renderable(2));
    let errors = [
        (world.insert_bytes(entity, &renderable(2), &[0; 3]), "12 bytes, not 3"),
        (world.insert_bytes(entity, &renderable(3), &[0; 16]), "another type of that name"),
        (reads.for_each(&mut world, |_, [mut column]| column.cast_mut::<u32>().map(drop)), "only reads"),
        (reads.for_each(&mut world, |_, [column]| column.field::<f32>("materials").map(drop)), "does not hold `f32`"),
        (reads.for_each(&mut world, |_, [column]| column.values::<Charge>().map(drop)), "is not"),
        (reads.clone().write(&renderable(2)).for_each(&mut world, |_, [_, _]| Ok(())), "borrowed twice"),
        (ComponentType::define("renderable").array("huge", Scalar::U64, usize::MAX).build().map(drop), "at most"),
    ];
    for (outcome, cause) in errors {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("`renderable`"), "{message}");
    }
    assert_eq!(world.bytes(entity, &renderable(3)), None);
}

#[test]
fn a_run_time_query_sees_the_changes_of_a_defined_type() {
    let level = ComponentType::define("level").field("value", Scalar::U8).multi().tracked().build().unwrap();
    for mut world in small_worlds() {
        let mut spawn = |_| EntityBuilder::new().add_bytes(&level, &[0]).unwrap().spawn(&mut world).unwrap();
        let [_, written, grown] = [0; 3].map(&mut spawn);
        let (stamp, gained) = (world.stamp(), world.spawn(()));
        world.bytes_mut(written, &level).unwrap()[0] = 1;
        [grown, gained].into_iter().for_each(|entity| world.insert_bytes(entity, &level, &[2]).unwrap());
        let mut matches = |query: DynamicQuery| {
            let mut found = Vec::new();
            let collect = |entities: &[Entity], []: [ColumnSlice<'_>; 0]| {
                found.extend_from_slice(entities);
                Ok(())
            };
            query.since(stamp).for_each(&mut world, collect).map(|()| BTreeSet::from_iter(found))
        };
        assert_eq!(matches(DynamicQuery::new().changed(&level)).unwrap(), [written, grown, gained].into());
        assert_eq!(matches(DynamicQuery::new().added(&level)).unwrap(), [gained].into());
        assert!(matches(DynamicQuery::new().changed(&renderable(1))).is_err());
    }
}
