#![allow(unused)]
use cogline_ecs::*;

#[derive(Component)]
#[component(multi)]
struct Machine;

#[derive(Component)]
struct Charge(u32);

fn main() {
    let mut world = World::new();
    let mut query = world.query::<&mut Charge>();
    let first = query.get_mut(Entity::from_id(1));
    let second = query.get_mut(Entity::from_id(1));
    drop((first, second));
}
