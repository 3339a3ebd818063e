#![allow(unused)]
use cogline_ecs::*;

#[derive(Component)]
#[component(multi)]
struct Machine;

#[derive(Component)]
struct Charge(u32);

fn main() {
    let mut world = World::new();
    let mut kept = Vec::new();
    world.query::<(&Machine, &mut Charge)>().for_each(|(_, charge)| kept.push(charge));
}
