//! Each operation, on the world and on the model.

use std::sync::atomic::Ordering::Relaxed;

use cogline_ecs::{All, ChildOf, Commands, Entity, EntityBuilder, Instance, On, Query, Reserver, With, Without, World};
use rand::Rng;
use rand::seq::SliceRandom;

use super::naive::Row;
use super::{Heat, Likes, Note, Trial};
use crate::{Charge, Flag, Machine};

type Operation = fn(&mut Trial);

/// Each with its usual weight.
pub const PLAIN: [(Operation, usize); 11] = [
    (Trial::spawn_bundles, 4),
    (Trial::spawn_options, 1),
    (Trial::spawn_batch, 1),
    (Trial::despawn, 8),
    (Trial::despawn_stretch, 1),
    (Trial::toggle_charge, 10),
    (Trial::charge_stretch, 1),
    (Trial::toggle_dormant, 1),
    (Trial::write_in_parallel, 1),
    (Trial::write_to_listed, 1),
    (Trial::regroup_or_fork, 1),
];

/// Those that bring in instances, drops, watchers or relationships, any of which turns some short cuts off.
pub const RICH: [(Operation, usize); 16] = [
    (Trial::spawn, 12),
    (Trial::spawn_and_order_children, 2),
    (Trial::clone_tree, 2),
    (Trial::trigger_upward, 2),
    (Trial::reserve_in_disjoint_queries, 1),
    (Trial::take_or_remove_bundle, 4),
    (Trial::spawn_from_template, 2),
    (Trial::edit_machines, 14),
    (Trial::edit_notes, 8),
    (Trial::edit_heats, 10),
    (Trial::edit_cells, 6),
    (Trial::link, 6),
    (Trial::toggle_dormant, 2),
    (Trial::clone_or_move, 3),
    (Trial::command_in_parallel, 1),
    (Trial::compare_changes, 1),
];

impl Trial {
    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit.max(1))
    }

    fn numbers(&mut self) -> Vec<u32> {
        let most = if self.below(30) == 0 { 70 } else { 4 };
        (0..self.below(most)).map(|_| self.below(1000) as u32).collect()
    }

    /// Any id, alive or not.
    fn any(&mut self) -> Entity {
        Entity::from_id(self.below(self.naive.spawned as usize + 2) as u64)
    }

    fn stretch(&mut self, len: usize) -> Vec<Entity> {
        let from = self.any();
        self.naive.rows.range(from..).take(len).map(|(&entity, _)| entity).collect()
    }

    fn living(&mut self) -> Entity {
        self.stretch(1).pop().unwrap_or_else(|| {
            self.world.spawn(());
            self.naive.spawn(Row::default())
        })
    }

    fn row(&mut self, entity: Entity) -> &mut Row {
        self.naive.rows.get_mut(&entity).unwrap()
    }

    fn spawn(&mut self) {
        let (machines, heats, has_flag) = (self.numbers(), self.numbers(), self.random.random::<bool>());
        let charge = (self.below(3) == 0).then_some(7);
        let mut builder = EntityBuilder::new();
        builder.add(machines.iter().copied().map(Machine).collect::<Vec<_>>());
        builder.add(heats.iter().copied().map(Heat).collect::<Vec<_>>());
        charge.map(|charge| builder.add(Charge(charge)));
        has_flag.then(|| builder.add(Flag));
        let expected = self.naive.spawn(Row { machines, heats, has_flag, charge, ..Row::default() });
        assert_eq!(builder.spawn(&mut self.world).unwrap(), expected);
    }

    fn spawn_bundles(&mut self) {
        for charge in 0..self.below(4) as u32 {
            let (charged, machines) = (Row { charge: Some(charge), ..Row::default() }, self.numbers());
            let (entity, row) = match self.below(if self.is_rich { 5 } else { 3 }) {
                0 => (self.world.spawn(Charge(charge)), charged),
                1 => (self.world.spawn((Flag, Charge(charge))), Row { has_flag: true, ..charged }),
                2 => (self.world.spawn(Flag), Row { has_flag: true, ..Row::default() }),
                3 => {
                    let bundle = (machines.iter().copied().map(Machine).collect::<Vec<_>>(), Charge(charge));
                    (self.world.spawn(bundle), Row { machines, ..charged })
                }
                _ => {
                    let row = Row { notes: vec!["new".into()], heats: vec![3], ..charged };
                    (self.world.spawn((Note("new".into()), Charge(charge), Heat(3))), row)
                }
            };
            assert_eq!(entity, self.naive.spawn(row));
        }
    }

    fn spawn_batch(&mut self) {
        let (charges, has_flag) = (0..self.below(150) as u32, self.random.random::<bool>());
        let spawned = if has_flag {
            self.world.spawn_batch(charges.clone().map(|charge| (Flag, Charge(charge))))
        } else {
            self.world.spawn_batch(charges.clone().map(|_| ()))
        };
        let row = |charge| Row { charge: has_flag.then_some(charge), has_flag, ..Row::default() };
        assert!(spawned.eq(charges.map(|charge| self.naive.spawn(row(charge))).collect::<Vec<_>>()));
    }

    fn spawn_options(&mut self) {
        let row = |number: u32| Row {
            charge: number.is_multiple_of(3).then_some(number),
            has_flag: number.is_multiple_of(2),
            ..Row::default()
        };
        let rows: Vec<_> = (0..self.below(30) as u32).map(row).collect();
        let spawned =
            self.world.spawn_batch(rows.iter().map(|row| (row.charge.map(Charge), row.has_flag.then_some(Flag))));
        assert!(spawned.eq(rows.into_iter().map(|row| self.naive.spawn(row)).collect::<Vec<_>>()));
    }

    fn take_or_remove_bundle(&mut self) {
        let entity = self.living();
        if self.random.random() {
            self.world.entity_mut(entity).unwrap().remove::<(Note, Charge, Heat)>().unwrap();
            self.row(entity).notes.clear();
            self.row(entity).charge = None;
            return self.naive.set_heats(entity, Vec::new());
        }
        let taken = self.world.take_bundle::<(Machine, Option<(Charge, Flag)>, Machine)>(entity).ok();
        let row = self.row(entity);
        let expected = (row.machines.len() >= 2).then(|| {
            let pair = row.charge.take_if(|_| row.has_flag).map(|charge| (Charge(charge), Flag));
            row.has_flag &= pair.is_none();
            (Machine(row.machines.remove(0)), pair, Machine(row.machines.remove(0)))
        });
        assert_eq!(taken, expected);
    }

    fn spawn_from_template(&mut self) {
        let entity = self.living();
        let mut builder = self.world.copy_entity(entity).unwrap().try_clone().unwrap();
        builder.set((Charge(4), Note("own".into()))).remove::<(Machine, Flag)>();
        let template = Row { is_dormant: false, ..self.row(entity).clone() };
        let row = Row { charge: Some(4), notes: vec!["own".into()], machines: Vec::new(), has_flag: false, ..template };
        assert_eq!(builder.spawn(&mut self.world).unwrap(), self.naive.spawn(row));
    }

    fn despawn(&mut self) {
        let entity = self.any();
        assert_eq!(self.world.despawn(entity).is_ok(), self.naive.despawn(entity));
    }

    fn despawn_stretch(&mut self) {
        let mut entities = self.stretch(90);
        entities.retain(|entity| entity.id() % 11 != 0);
        entities.extend([self.any(), self.any()]);
        if self.random.random() {
            entities.shuffle(&mut self.random);
        }
        let living = entities.iter().filter(|&&entity| self.naive.despawn(entity)).count();
        if self.random.random() {
            assert_eq!(self.world.despawn_batch(entities), living);
        } else {
            assert_eq!(entities.into_iter().filter(|&entity| self.world.despawn(entity).is_ok()).count(), living);
        }
    }

    fn toggle_charge(&mut self) {
        let (entity, charge) = (self.living(), self.below(1000) as u32);
        if self.random.random() {
            self.world.insert(entity, Charge(charge)).unwrap();
            self.row(entity).charge = Some(charge);
        } else {
            assert_eq!(self.world.remove::<Charge>(entity).ok(), self.row(entity).charge.take().map(Charge));
        }
    }

    fn charge_stretch(&mut self) {
        let mut entities = self.stretch(140);
        self.random.random::<bool>().then(|| entities.reverse());
        let named = entities.iter().copied().chain([Entity::NONE]);
        if self.below(3) == 0 {
            let holders = entities.iter().filter_map(|&entity| self.row(entity).charge.take()).count();
            return assert_eq!(self.world.remove_batch::<Charge>(named), holders);
        }
        let charges = named.clone().map(|entity| (entity, Charge(entity.id() as u32)));
        assert_eq!(self.world.insert_batch(charges), entities.len());
        entities.iter().for_each(|&entity| self.row(entity).charge = Some(entity.id() as u32));
        if self.is_rich {
            assert_eq!(self.world.insert_batch(named.map(|entity| (entity, Machine(2)))), entities.len());
            entities.iter().for_each(|&entity| self.row(entity).machines.push(2));
        }
    }

    fn edit_machines(&mut self) {
        let (entity, numbers, index) = (self.living(), self.numbers(), self.below(4));
        let (choice, machines) = (self.below(6), &mut self.naive.rows.get_mut(&entity).unwrap().machines);
        let instances: Vec<_> = numbers.iter().copied().map(Machine).collect();
        match choice {
            0 | 1 => {
                self.world.insert(entity, instances).unwrap();
                machines.extend(numbers);
            }
            2 => {
                self.world.replace_instances(entity, instances).unwrap();
                *machines = numbers;
            }
            3 => {
                self.world.retain_instances(entity, |machine: &Machine| machine.0.is_multiple_of(3)).unwrap();
                machines.retain(|machine| machine % 3 == 0);
            }
            4 => {
                let expected = (index < machines.len()).then(|| Machine(machines.remove(index)));
                assert_eq!(self.world.remove_instance(entity, index).ok(), expected);
            }
            _ => assert_eq!(self.world.remove(entity).ok(), machines.drain(..).next().map(Machine)),
        }
    }

    fn edit_notes(&mut self) {
        let (entity, text) = (self.living(), self.below(100).to_string());
        if self.below(3) > 0 {
            self.world.insert(entity, Note(text.clone())).unwrap();
            self.row(entity).notes.push(text);
        } else {
            self.world.retain_instances(entity, |note: &Note| note.0 < text).unwrap();
            self.row(entity).notes.retain(|note| *note < text);
        }
    }

    fn edit_heats(&mut self) {
        let (entity, numbers) = (self.living(), self.numbers());
        let mut heats = self.row(entity).heats.clone();
        match self.below(4) {
            0 => {
                self.world.replace_instances(entity, numbers.iter().copied().map(Heat)).unwrap();
                heats = numbers;
            }
            1 if !heats.is_empty() => {
                assert_eq!(self.world.remove_instance::<Heat>(entity, 0).unwrap().0, heats.remove(0))
            }
            2 if !heats.is_empty() => {
                self.world.get_mut::<Heat>(entity).unwrap().0 = 5;
                heats[0] = 5;
            }
            // A borrow that only reads is no change.
            _ => return assert_eq!(self.world.instances_mut::<Heat>(entity).len(), heats.len()),
        }
        self.naive.set_heats(entity, heats);
    }

    fn edit_cells(&mut self) {
        let (entity, volts) = (self.living(), [self.below(999) as u16, 2, 3]);
        if self.random.random() || self.row(entity).cells.is_empty() {
            self.world.insert_bytes(entity, &self.cell, bytemuck::bytes_of(&volts)).unwrap();
            self.row(entity).cells.push(volts);
        } else {
            self.world.remove_instance_of(entity, &self.cell, 0).unwrap();
            self.row(entity).cells.remove(0);
        }
    }

    fn link(&mut self) {
        let (holder, target) = (self.living(), self.living());
        match self.below(5) {
            0 => {
                self.world.insert(holder, ChildOf(target)).unwrap();
                self.row(holder).parent = Some(target);
            }
            1 => {
                self.world.instances_mut::<Likes>(holder).fill(Likes(target));
                self.row(holder).likes.fill(target);
            }
            2 if !self.row(holder).is_dormant => {
                self.world.query::<All<&mut Likes>>().get_mut(holder).unwrap_or_default().fill(Likes(target));
                self.row(holder).likes.fill(target);
            }
            _ => {
                self.world.insert(holder, Likes(target)).unwrap();
                self.row(holder).likes.push(target);
            }
        }
    }

    fn spawn_and_order_children(&mut self) {
        let parent = self.living();
        for charge in 0..self.below(3) as u32 {
            self.world.entity_mut(parent).unwrap().with_child((Charge(charge), Likes(parent)));
            self.naive.spawn(Row { charge: Some(charge), likes: vec![parent], parent: Some(parent), ..Row::default() });
        }
        let mut order = self.naive.children(parent);
        order.iter().for_each(|&child| self.row(child).place = None);
        order.shuffle(&mut self.random);
        order.truncate(self.below(5));
        self.world.order_children(parent, order.iter().copied()).unwrap();
        (0..).zip(&order).for_each(|(place, &child)| self.row(child).place = Some(place));
        self.row(parent).order = order;
        assert_eq!(self.world.children(parent), self.naive.children(parent));
    }

    fn clone_tree(&mut self) {
        let child = self.living();
        let root = self.row(child).parent.unwrap_or(child);
        let tree = self.naive.tree(root);
        assert!(self.world.descendants(root).eq(tree[1..].iter().copied()));
        let first = self.naive.spawned + 1;
        let copy = |entity: &Entity| {
            (first..).zip(&tree).find(|(_, old)| *old == entity).map_or(*entity, |(id, _)| Entity::from_id(id))
        };
        assert_eq!(self.world.clone_tree(root).unwrap(), copy(&root));
        for entity in &tree {
            let mut row = Row { is_dormant: false, ..self.row(*entity).clone() };
            row.likes.iter_mut().chain(&mut row.order).chain(&mut row.parent).for_each(|id| *id = copy(id));
            self.naive.spawn(row);
        }
    }

    fn trigger_upward(&mut self) {
        #[derive(cogline_ecs::Event)]
        struct Alarm(usize);

        let raise = |mut alarm: On<Alarm>, commands: &mut Commands| {
            alarm.0 += 1;
            commands.insert(alarm.target(), Flag);
        };
        let mut path = vec![self.living()];
        // A rollback can take the observer away.
        if self.world.trigger(Entity::NONE, Alarm(0)).unwrap().0 == 0 {
            self.world.add_observer(raise).unwrap();
        }
        while let Some(parent) = self.row(path[path.len() - 1]).parent.filter(|parent| !path.contains(parent)) {
            path.push(parent);
        }
        assert!(self.world.ancestors(path[0]).eq(path[1..].iter().copied()));
        assert_eq!(self.world.trigger_up::<ChildOf, _>(path[0], Alarm(0)).unwrap().0, path.len());
        path.into_iter().for_each(|entity| self.row(entity).has_flag = true);
    }

    fn reserve_in_disjoint_queries(&mut self) {
        let system =
            |flagged: Query<&Charge, With<Flag>>, mut others: Query<&mut Charge, Without<Flag>>, mut ids: Reserver| {
                let highest = flagged.iter().map(|charge| charge.0).max().unwrap_or(0);
                others.iter_slices_mut().flatten().for_each(|charge| charge.0 = (charge.0 + highest) % 1000);
                ids.reserve_entity()
            };
        let highest =
            self.naive.awake().filter(|(_, row)| row.has_flag).filter_map(|(_, row)| row.charge).max().unwrap_or(0);
        for row in self.naive.rows.values_mut().filter(|row| !row.has_flag && !row.is_dormant) {
            row.charge = row.charge.map(|charge| (charge + highest) % 1000);
        }
        assert_eq!(self.world.run_system_once(system).unwrap(), self.naive.spawn(Row::default()));
    }

    fn toggle_dormant(&mut self) {
        let entity = self.living();
        self.row(entity).is_dormant ^= true;
        self.world.set_dormant(entity, self.naive.rows[&entity].is_dormant).unwrap();
    }

    fn clone_or_move(&mut self) {
        let entity = self.living();
        let row = self.row(entity).clone();
        if self.random.random() {
            assert_eq!(self.world.clone_entity(entity).unwrap(), self.naive.spawn(Row { is_dormant: false, ..row }));
        } else {
            let mut other = World::new();
            let there = self.world.move_entity(entity, &mut other).unwrap();
            let mut family = self.naive.tree(entity);
            family[1..].sort();
            let first = self.naive.spawned + 1;
            let new_id = |old: &Entity| (first..).zip(&family).find(|(_, member)| *member == old).map(|(id, _)| id);
            let new_id = |old: &Entity| new_id(old).map_or(Entity::NONE, Entity::from_id);
            let rows: Vec<_> = family.iter().map(|member| self.naive.rows[member].clone()).collect();
            self.naive.despawn(entity);
            assert_eq!(other.move_entity(there, &mut self.world).unwrap(), new_id(&entity));
            for mut row in rows {
                row.likes.iter_mut().chain(&mut row.order).chain(&mut row.parent).for_each(|id| *id = new_id(id));
                if row.parent.take_if(|parent| *parent == Entity::NONE).is_some() {
                    row.place = None;
                }
                self.naive.spawn(row);
            }
        }
    }

    fn write_in_parallel(&mut self) {
        self.world.query::<(&mut Machine, Instance, &mut Charge)>().par_for_each(|(machine, index, charge)| {
            charge.0 = (charge.0 * 3 + machine.0) % 1000;
            machine.0 += index as u32;
        });
        self.world.query::<&mut Heat>().par_for_each(|mut heat| {
            if heat.0 % 7 == 0 {
                heat.0 += 1;
            }
        });
        for row in self.naive.rows.values_mut().filter(|row| !row.is_dormant) {
            if let Some(charge) = &mut row.charge {
                for (index, machine) in (0..).zip(&mut row.machines) {
                    *charge = (*charge * 3 + *machine) % 1000;
                    *machine += index;
                }
            }
            for heat in row.heats.iter_mut().filter(|heat| **heat % 7 == 0) {
                *heat += 1;
                row.is_heat_changed = true;
            }
        }
    }

    /// Some entities come twice, and some are gone.
    fn write_to_listed(&mut self) {
        let mut entities: Vec<_> = (0..self.below(200)).map(|_| self.any()).collect();
        let mut charges = self.world.query::<&mut Charge>();
        if entities.len().is_multiple_of(2) {
            charges.for_each_of(entities.iter().copied(), |charge| charge.0 += 1);
        } else {
            entities.sort();
            entities.dedup();
            let jobs = entities.chunks(150).map(|piece| (piece[0]..=piece[piece.len() - 1], piece));
            charges.par_split_by_id(jobs, |range, piece| {
                // The items are kept while others are found, which may copy their segments from a fork.
                let mut kept = Vec::new();
                piece.chunks(140).for_each(|list| _ = range.visit(list, |_| {}, |_, charge| kept.push(charge)));
                kept.into_iter().for_each(|charge| charge.0 += 1);
            });
        }
        for entity in entities {
            if let Some(Row { charge: Some(charge), is_dormant: false, .. }) = self.naive.rows.get_mut(&entity) {
                *charge += 1;
            }
        }
    }

    fn command_in_parallel(&mut self) {
        let mut commands = Commands::new();
        self.world.query::<&Machine>().par_for_each_with(&mut commands, |machine, commands| {
            if machine.0 % 50 == 0 {
                let new = commands.spawn(Charge(machine.0));
                commands.insert(new, Flag);
            }
        });
        self.world.apply(&mut commands);
        let machines = self.naive.awake().flat_map(|(_, row)| row.machines.clone());
        for machine in machines.filter(|machine| machine % 50 == 0).collect::<Vec<_>>() {
            self.naive.spawn(Row { charge: Some(machine), has_flag: true, ..Row::default() });
        }
    }

    fn regroup_or_fork(&mut self) {
        match (self.below(3), &self.checkpoint) {
            (0, _) => self.world.regroup(),
            (1, Some((world, naive, notes))) => {
                self.world.restore(world).unwrap();
                self.naive = naive.clone();
                self.notes_by_hooks.store(*notes, Relaxed);
            }
            _ => {
                self.checkpoint =
                    Some((self.world.fork().unwrap(), self.naive.clone(), self.notes_by_hooks.load(Relaxed)))
            }
        }
    }
}
