#![allow(unused)]
use cogline_ecs::*;

#[derive(Component)]
#[component(multi)]
struct Machine;

#[derive(Component)]
struct Charge(u32);

fn main() {
    let mut world = World::new();
    world.spawn((Machine, Machine, Charge(1)));
    world.query::<(&mut Machine, &mut Charge)>().for_each(|(_, charge)| charge.0 += 1);
    assert!(world.query::<(&mut Machine, &Charge)>().iter_mut().all(|(_, charge)| charge.0 == 3));
}
