//! Random crowds of everything, under random events.

use cogline_ecs::Layout;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::*;

const SCRIPT: &str = "[brains.lua]\nsource = '''return { think = function(parts, mind)
    local ways = {}
    for way in pairs{ north = 1, south = 1, east = 1, west = 1 } do ways[#ways + 1] = way end
    mind.memory[1] = mind.memory[1] + mind.random(3)
    return { body = ways[mind.memory[1] % 4 + 1] }
end }'''\n";

/// A scenario of creatures on `share` of the tiles of a square.
pub fn crowd(seed: u64, side: i32, share: f64) -> String {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut rows = vec![vec!['.'; side as usize]; side as usize];
    let mut tiles: Vec<_> = (0..side).flat_map(|y| (0..side / 2).map(move |x| (2 * x, y))).collect();
    tiles.shuffle(&mut random);
    tiles.truncate((tiles.len() as f64 * share) as usize);
    let (mut entities, mut names) = (Vec::new(), Vec::new());
    for (number, &(x, y)) in tiles.iter().enumerate() {
        let (name, at, beside) = (format!("c{number}x0"), (x, y), (x + 1, y));
        let path: String = (0..3).map(|_| ['N', 'E', 'S', 'W'][random.random_range(0..4)]).collect();
        // Searches are slow in a debug build, so a large crowd has fewer of them.
        let creature = match random.random_range(0..side.max(14)) {
            0 => biped(&name, at, &format!("type = 'zombie', id = {number}, sight = 8")),
            1 => floater(&name, at, "brain = { type = 'familiar' }, carrier = {}"),
            2 => hopper(&name, at, &format!("log = {{ to = [{}, {}] }}", (x + 5) % side, (y + 2) % side)),
            3 | 4 => snake(&format!("c{number}x"), &[at, beside], ""),
            5 if cfg!(feature = "lua") => hopper(&name, at, "brain = { type = 'lua' }"),
            6 => {
                rows[y as usize][x as usize] = '#';
                continue;
            }
            7 | 8 => {
                hopper(&name, at, "brain = [{ type = 'wanderer', rest = '9t' }, { type = 'wanderer' }], carrier = {}")
            }
            _ => format!(
                "{}\n{}",
                walker(&name, at, &path),
                hopper(&format!("{name}b"), beside, "brain = { type = 'wanderer' }")
            ),
        };
        entities.push(creature.replace("10t", ["1t", "2t", "5t"][random.random_range(0..3)]));
        names.push(name);
    }
    let rows: Vec<String> = rows.iter().map(String::from_iter).collect();
    let mut rest = format!("seed = {seed}\nground.rows = {rows:?}\ncontrollers.hop = '2t'\n");
    if seed % 2 == 1 {
        rest += "regions = { chunk = 3, radius = 1, margin = 1 }\n";
    }
    rest += &event(0, "input.start = true");
    for tick in (2..80).step_by(4) {
        let (controller, name) = (random.random_range(1..3), &names[random.random_range(0..names.len())]);
        let action = match random.random_range(0..10) {
            verb @ 0..3 => format!("{} = '{name}'", ["remove", "disable", "enable"][verb]),
            3 => format!("input = {{ controller = {controller}, exit = true }}"),
            way => format!(
                "input = {{ controller = {controller}, start = true, direction = '{}' }}",
                ["east", "south"][way % 2]
            ),
        };
        rest += &event(tick, &action);
    }
    text(&entities, &(rest + if cfg!(feature = "lua") { SCRIPT } else { "" }))
}

/// Checks that no two hoppers share a tile, and returns how many hops they have made.
fn check_tiles(simulation: &Simulation) -> u32 {
    let (mut tiles, mut hops) = (Vec::new(), 0);
    simulation.world().view::<&Hopper>().including_dormant().for_each(|hopper| {
        tiles.push(hopper.at());
        hops += hopper.hops();
    });
    tiles.sort();
    assert!(tiles.windows(2).all(|pair| pair[0] != pair[1]), "two on one tile at tick {}", simulation.tick().0);
    hops
}

fn reload(simulation: &Simulation, options: Options) -> Simulation {
    Simulation::from_snapshot(&simulation.to_snapshot().unwrap(), options).unwrap()
}

#[test]
fn crowds_never_share_a_tile_and_a_resume_at_any_tick_changes_nothing() {
    for seed in 0..4 {
        let text = crowd(seed, 16, 0.3 + 0.15 * seed as f64);
        let other = || Options::new().threads(1).layout(Layout::Sorted);
        let (mut unbroken, mut resumed) = (start_with(&text, Options::new().threads(1)), start_with(&text, other()));
        for tick in 0..80 {
            resumed = reload(&resumed, other());
            unbroken.step(1).unwrap();
            resumed.step(1).unwrap();
            assert_eq!(unbroken.hash().unwrap(), resumed.hash().unwrap(), "seed {seed}, tick {tick}");
            check_tiles(&unbroken);
        }
        assert!(check_tiles(&unbroken) > 30, "seed {seed} hardly moved");
    }
}

#[test]
fn a_large_crowds_hash_ignores_threads_and_layout() {
    let text = crowd(8, 70, 0.7);
    let hashes = [(1, Layout::Archetype), (2, Layout::Sorted), (5, Layout::Archetype)].map(|(threads, layout)| {
        let mut simulation = start_with(&text, Options::new().threads(threads).layout(layout));
        simulation.step(12).unwrap();
        assert!(check_tiles(&simulation) > 2000);
        simulation.hash().unwrap()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}
