//! Changes to a world's structure that wait until nothing is borrowed.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::bundle::{Bundle, is_undecided};
use crate::component::{Component, Event, Resource};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::outbox::{Outbox, Sealed, Sender};
use crate::world::{EntityBuilder, World};

pub(crate) type Command = Box<dyn FnOnce(&mut World, &mut Spawned) -> Result<()> + Send + Sync>;

/// A list of changes to make later: at the end of a stage for a system's, or by [`World::apply`].
///
/// They run in order of system, visited entity, instance and call, so new entities get the same ids on any number of
/// threads. One that cannot be carried out is skipped, and reported by [`World::take_skipped`].
///
/// ```
/// # use cogline_ecs::{ChildOf, Commands, Component, World};
/// #[derive(Component)]
/// struct Ship;
///
/// let mut commands = Commands::new();
/// let ship = commands.spawn(Ship);
/// let turret = commands.spawn_with(move |spawned| Ok(ChildOf(spawned.get(ship)?)));
///
/// let mut world = World::new();
/// let spawned = world.apply(&mut commands);
/// assert_eq!(world.parent(spawned.get(turret)?), Some(spawned.get(ship)?));
/// # Ok::<(), cogline_ecs::Error>(())
/// ```
#[derive(Default)]
pub struct Commands(Sender<Command>);

/// An entity that [`Commands`] will spawn, and that has no id yet. Later commands of the same list can name it.
#[derive(Clone, Copy)]
pub struct Pending(u64);

/// What a command acts on: an [`Entity`] or a [`Pending`] one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Target {
    /// An entity that has its id.
    Entity(Entity),
    /// An entity that an earlier command spawns.
    Pending(Pending),
}

/// The ids that [`Pending`] entities have got.
#[derive(Default)]
pub struct Spawned(HashMap<u64, Entity, ahash::RandomState>);

impl Spawned {
    /// The id of an entity that has been spawned by now.
    pub fn get(&self, target: impl Into<Target>) -> Result<Entity> {
        match target.into() {
            Target::Entity(entity) => Ok(entity),
            Target::Pending(pending) => self.0.get(&pending.0).copied().ok_or(Error::NotSpawned),
        }
    }
}

impl Commands {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether there is nothing to do.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.sent.is_empty()
    }

    /// Queues [`World::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle) -> Pending {
        self.spawn_with(|_| Ok(bundle))
    }

    /// Queues a spawn whose components name entities that are still pending.
    pub fn spawn_with<B: Bundle>(
        &mut self,
        bundle: impl FnOnce(&Spawned) -> Result<B> + Send + Sync + 'static,
    ) -> Pending {
        self.push_spawn(|world, spawned| world.try_spawn(bundle(spawned)?, const { is_undecided::<B>() }))
    }

    /// Queues [`EntityBuilder::spawn`].
    pub fn spawn_built(&mut self, mut builder: EntityBuilder) -> Pending {
        self.push_spawn(move |world, _| builder.spawn(world))
    }

    /// Queues [`World::despawn`].
    pub fn despawn(&mut self, target: impl Into<Target>) {
        self.edit(target, World::despawn);
    }

    /// Queues [`World::insert`].
    pub fn insert(&mut self, target: impl Into<Target>, bundle: impl Bundle) {
        self.edit(target, |world, entity| world.insert(entity, bundle));
    }

    /// Queues [`World::remove`].
    pub fn remove<T: Component>(&mut self, target: impl Into<Target>) {
        self.edit(target, |world, entity| world.remove::<T>(entity).map(drop));
    }

    /// Queues [`World::remove_instance`]. The index counts the instances that there are when the command runs.
    pub fn remove_instance<T: Component>(&mut self, target: impl Into<Target>, index: usize) {
        self.edit(target, move |world, entity| world.remove_instance::<T>(entity, index).map(drop));
    }

    /// Queues [`World::set_dormant`].
    pub fn set_dormant(&mut self, target: impl Into<Target>, is_dormant: bool) {
        self.edit(target, move |world, entity| world.set_dormant(entity, is_dormant));
    }

    /// Queues [`World::insert_resource`].
    pub fn insert_resource(&mut self, resource: impl Resource) {
        self.run(|world, _| {
            world.insert_resource(resource);
            Ok(())
        });
    }

    /// Queues [`World::send`].
    pub fn send(&mut self, event: impl Event) {
        self.run(|world, _| {
            world.send(event);
            Ok(())
        });
    }

    /// Queues anything else.
    pub fn run(&mut self, command: impl FnOnce(&mut World, &Spawned) -> Result<()> + Send + Sync + 'static) {
        self.0.send(Box::new(|world, spawned| command(world, spawned)));
    }

    fn edit(
        &mut self,
        target: impl Into<Target>,
        edit: impl FnOnce(&mut World, Entity) -> Result<()> + Send + Sync + 'static,
    ) {
        let target = target.into();
        self.run(move |world, spawned| edit(world, spawned.get(target)?));
    }

    fn push_spawn(
        &mut self,
        spawn: impl FnOnce(&mut World, &Spawned) -> Result<Entity> + Send + Sync + 'static,
    ) -> Pending {
        // The number depends on timing, so it only ever serves as a key, and nothing shows it.
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let pending = Pending(NEXT.fetch_add(1, Relaxed));
        self.0.send(Box::new(move |world, spawned| {
            let entity = spawn(world, spawned)?;
            spawned.0.insert(pending.0, entity);
            Ok(())
        }));
        pending
    }

    pub(crate) fn append(&mut self, mut later: Self) {
        later.drain().for_each(|command| self.0.send(command));
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Command> {
        self.0.sent.drain(..).map(|(_, command)| command)
    }
}

impl Sealed for &mut Commands {}

impl Outbox for &mut Commands {
    type Sender = Commands;

    fn sender(&mut self) -> Commands {
        Commands::new()
    }

    #[inline(always)]
    fn visit(sender: &mut Commands, entity: Entity) {
        sender.0.visited = entity;
    }

    fn absorb(&mut self, senders: Vec<Commands>, _: bool) {
        Sender::merge(senders.into_iter().map(|commands| commands.0)).for_each(|command| self.0.send(command));
    }
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Pending> for Target {
    fn from(pending: Pending) -> Self {
        Self::Pending(pending)
    }
}

impl fmt::Debug for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Commands({})", self.0.sent.len())
    }
}
