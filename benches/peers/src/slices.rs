//! Plain arrays, as the limit: what each workload costs when it is written by hand for that one purpose.
//!
//! An id is an index, nothing is checked for staleness, and the components that no workload reads are left out.

use std::ops::Range;

use cogline_bench_harness::{Digest, InstanceStore, Pass, Roster, SavedStore, Shape, Store, rules};
use rayon::prelude::*;

pub(crate) fn enter(roster: &mut Roster) {
    roster.library("slices").store(Arrays::default).saved_store(Arrays::default).instance_store(Parts::default);
}

#[derive(Default)]
struct Arrays {
    /// These two are the entities that have both; a despawned one leaves its place to the next spawn.
    positions: Vec<[f32; 3]>,
    velocities: Vec<[f32; 3]>,
    free: Vec<u32>,
    /// By the same index; NaN for none.
    boosts: Vec<f32>,
    /// A position or a velocity whose entity lacks the other.
    unpaired: Vec<[f32; 3]>,
    charges: Vec<f32>,
}

impl Arrays {
    fn advance_all(&mut self) {
        let axes = self.positions.as_flattened_mut().iter_mut().zip(self.velocities.as_flattened());
        axes.for_each(|(position, velocity)| *position += velocity);
    }

    fn recharge_all(&mut self) {
        self.charges.iter_mut().for_each(rules::recharge);
    }
}

fn sum<'a, T: Digest + 'a>(values: impl IntoIterator<Item = &'a T>) -> u64 {
    values.into_iter().map(Digest::digest).fold(0, u64::wrapping_add)
}

impl Store for Arrays {
    type Id = u32;

    fn spawn_batch(&mut self, indices: Range<u32>) {
        self.positions.extend(indices.clone().map(rules::position));
        self.velocities.extend(indices.map(rules::velocity));
    }

    fn spawn(&mut self, indices: Range<u32>, ids: &mut Vec<u32>) {
        for index in indices {
            let (position, velocity) = (rules::position(index), rules::velocity(index));
            if let Some(id) = self.free.pop() {
                (self.positions[id as usize], self.velocities[id as usize]) = (position, velocity);
                ids.push(id);
            } else {
                ids.push(self.positions.len() as u32);
                self.positions.push(position);
                self.velocities.push(velocity);
            }
        }
    }

    fn spawn_shaped(&mut self, index: u32, shape: Shape) {
        match (shape.position, shape.velocity) {
            (true, true) => self.spawn_batch(index..index + 1),
            (true, false) => self.unpaired.push(rules::position(index)),
            (false, true) => self.unpaired.push(rules::velocity(index)),
            (false, false) => {}
        }
        self.charges.extend(shape.charge.then(|| rules::charge(index)));
    }

    fn despawn(&mut self, ids: &[u32]) {
        for &id in ids {
            self.velocities[id as usize] = [0.0; 3];
            self.free.push(id);
        }
    }

    fn add_boosts(&mut self, ids: &[u32]) {
        self.boosts.resize(self.positions.len(), f32::NAN);
        ids.iter().enumerate().for_each(|(place, &id)| self.boosts[id as usize] = rules::boost(place));
    }

    fn remove_boosts(&mut self, ids: &[u32]) {
        ids.iter().for_each(|&id| self.boosts[id as usize] = f32::NAN);
    }

    fn read_positions(&mut self, ids: &[u32]) -> u64 {
        ids.iter().map(|&id| rules::read(&self.positions[id as usize])).sum()
    }

    fn advance(&mut self) -> Pass<Self> {
        Box::new(Self::advance_all)
    }

    fn lift(&mut self) -> Pass<Self> {
        Box::new(|arrays| {
            let boosted = arrays.positions.iter_mut().zip(&arrays.boosts).filter(|(_, boost)| !boost.is_nan());
            boosted.for_each(|(position, boost)| rules::lift(position, *boost));
        })
    }

    fn recharge(&mut self) -> Pass<Self> {
        Box::new(Self::recharge_all)
    }

    fn orbit(&mut self, _: usize) -> Pass<Self> {
        Box::new(|arrays| {
            let bodies = arrays.positions.par_iter_mut().zip(&mut arrays.velocities);
            bodies.for_each(|(position, velocity)| rules::orbit(position, velocity));
        })
    }

    fn schedule(&mut self) -> Pass<Self> {
        Box::new(|arrays| {
            arrays.advance_all();
            arrays.recharge_all();
            arrays.velocities.iter_mut().for_each(rules::fall);
        })
    }

    fn checksum(&mut self) -> u64 {
        let bodies = sum(self.positions.iter().chain(&self.velocities).chain(&self.unpaired));
        let despawned = self.free.iter().flat_map(|&id| [&self.positions[id as usize], &self.velocities[id as usize]]);
        let scalars = sum(self.charges.iter().chain(self.boosts.iter().filter(|boost| !boost.is_nan())));
        bodies.wrapping_sub(sum(despawned)).wrapping_add(scalars)
    }
}

impl SavedStore for Arrays {
    fn save(&mut self) -> Vec<u8> {
        [bytemuck::cast_slice::<_, u8>(&self.positions), bytemuck::cast_slice(&self.velocities)].concat()
    }

    fn load(&self, bytes: &[u8]) -> Self {
        let column = |bytes: &[u8]| bytes.chunks_exact(12).map(bytemuck::pod_read_unaligned).collect();
        let (positions, velocities) = bytes.split_at(bytes.len() / 2);
        Self { positions: column(positions), velocities: column(velocities), ..Self::default() }
    }
}

#[derive(Default)]
struct Parts {
    owners: Vec<u32>,
    parts: Vec<u32>,
    owner_of_part: Vec<u32>,
}

impl InstanceStore for Parts {
    fn spawn_owner(&mut self, index: u32) {
        self.parts.extend(rules::parts(index));
        self.owner_of_part.resize(self.parts.len(), self.owners.len() as u32);
        self.owners.push(index);
    }

    fn credit_parts(&mut self) -> Pass<Self> {
        Box::new(|Self { owners, parts, owner_of_part }| {
            let owners = &owners[..];
            parts.iter_mut().zip(owner_of_part).for_each(|(part, owner)| rules::credit(part, owners[*owner as usize]));
        })
    }

    fn credit_owners(&mut self) -> Pass<Self> {
        Box::new(|Self { owners, parts, owner_of_part }| {
            let owners = &mut owners[..];
            parts
                .iter()
                .zip(owner_of_part)
                .for_each(|(part, owner)| rules::credit(&mut owners[*owner as usize], *part));
        })
    }

    fn checksum(&mut self) -> u64 {
        sum(self.owners.iter().chain(&self.parts))
    }
}
