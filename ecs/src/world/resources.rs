//! Data of which a world holds one.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread::{self, ThreadId};

use super::World;
use crate::change::Stamp;
use crate::commands::Commands;
use crate::component::Resource;
use crate::error::{Error, Result};
use crate::reflect::short_name;
use crate::storage::Values;

pub(crate) fn missing<R>() -> Error {
    Error::MissingResource { resource: short_name(type_name::<R>()) }
}

/// When a resource was added, and when it last changed.
#[derive(Clone, Copy)]
pub(crate) struct ResourceStamps {
    pub added: Stamp,
    pub changed: Stamp,
}

pub(crate) struct StoredResource {
    /// It has one value.
    pub values: Values,
    pub stamps: ResourceStamps,
}

impl StoredResource {
    pub fn new(values: Values, now: Stamp) -> Self {
        Self { values, stamps: ResourceStamps { added: now, changed: now } }
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { values: self.values.try_clone()?, stamps: self.stamps })
    }
}

impl Deref for StoredResource {
    type Target = Values;

    #[inline]
    fn deref(&self) -> &Values {
        &self.values
    }
}

/// A value that only the thread that made it may touch, in a world that may go anywhere.
pub(crate) struct ThreadBound {
    value: ManuallyDrop<Box<UnsafeCell<dyn Any>>>,
    owner: ThreadId,
}

// SAFETY: the value is reached and dropped only on its own thread.
unsafe impl Send for ThreadBound {}
// SAFETY: as above.
unsafe impl Sync for ThreadBound {}

impl Drop for ThreadBound {
    fn drop(&mut self) {
        if thread::current().id() == self.owner {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.value) }
        }
    }
}

impl World {
    /// Adds a resource, and returns the one that it replaces.
    pub fn insert_resource<R: Resource>(&mut self, resource: R) -> Option<R> {
        if let Some(old) = self.resource_mut() {
            return Some(std::mem::replace(old, resource));
        }
        let mut values = Values::of(R::describe());
        values.push(resource);
        self.resources.insert(TypeId::of::<R>(), StoredResource::new(values, self.clock));
        None
    }

    /// Adds a resource's default, unless the world has one of that type.
    ///
    /// ```
    /// # use cogline_ecs::{Resource, World};
    /// #[derive(Resource, Default)]
    /// struct Lives(u32);
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Lives(3));
    /// world.init_resource::<Lives>();
    /// assert_eq!(world.resource::<Lives>().unwrap().0, 3);
    /// ```
    pub fn init_resource<R: Resource + Default>(&mut self) {
        if self.resource::<R>().is_none() {
            self.insert_resource(R::default());
        }
    }

    /// Takes a resource out.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.resources.remove(TypeId::of::<R>())?.values.take_all().pop()
    }

    /// The resource, if there is one.
    #[inline]
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        // SAFETY: the table keeps one value of each type, and a write needs the world to be borrowed mutably.
        self.resources.get(TypeId::of::<R>()).map(|stored| unsafe { &*stored.first::<R>() })
    }

    /// The resource, to write to. It counts as changed.
    #[inline]
    pub fn resource_mut<R: Resource>(&mut self) -> Option<&mut R> {
        let stored = self.resources.get_mut(TypeId::of::<R>())?;
        stored.stamps.changed = self.clock;
        // SAFETY: the table keeps one value of each type, and the world is borrowed mutably.
        Some(unsafe { &mut *stored.first::<R>() })
    }

    /// Lends a resource and the rest of the world together. The resource is out of the world meanwhile, and
    /// counts as changed.
    pub fn with_resource<R: Resource, T>(&mut self, work: impl FnOnce(&mut World, &mut R) -> T) -> Result<T> {
        let mut stored = self.resources.remove(TypeId::of::<R>()).ok_or_else(missing::<R>)?;
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self, &mut stored.values.as_mut_slice()[0])));
        stored.stamps.changed = self.clock;
        self.resources.insert(TypeId::of::<R>(), stored);
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Adds a resource of any type, which need not be `Send`, such as a window.
    ///
    /// Only this thread can reach it, and systems that take it run on the thread that runs the schedule. It is not
    /// hashed, saved or forked. If the world is dropped on another thread, it leaks.
    pub fn insert_non_send<R: 'static>(&mut self, resource: R) {
        let value: Box<UnsafeCell<dyn Any>> = Box::new(UnsafeCell::new(resource));
        self.thread_bound
            .insert(TypeId::of::<R>(), ThreadBound { value: ManuallyDrop::new(value), owner: thread::current().id() });
    }

    /// A resource from [`insert_non_send`](Self::insert_non_send).
    pub fn non_send<R: 'static>(&self) -> Result<&R> {
        // SAFETY: this is its thread, and a write needs the world to be borrowed mutably.
        self.non_send_pointer().map(|value| unsafe { &*value })
    }

    /// A resource from [`insert_non_send`](Self::insert_non_send), to write to.
    pub fn non_send_mut<R: 'static>(&mut self) -> Result<&mut R> {
        // SAFETY: this is its thread, and the world is borrowed mutably.
        self.non_send_pointer().map(|value| unsafe { &mut *value })
    }

    /// Drops a resource from [`insert_non_send`](Self::insert_non_send).
    pub fn remove_non_send<R: 'static>(&mut self) -> Result<()> {
        self.non_send_pointer::<R>()?;
        self.thread_bound.remove(&TypeId::of::<R>());
        Ok(())
    }

    pub(crate) fn non_send_pointer<R: 'static>(&self) -> Result<*mut R> {
        let bound = self.thread_bound.get(&TypeId::of::<R>()).ok_or_else(missing::<R>)?;
        if thread::current().id() != bound.owner {
            return Err(Error::WrongThread { resource: short_name(type_name::<R>()) });
        }
        Ok(bound.value.get().cast())
    }
}

impl Commands {
    /// Queues [`World::init_resource`].
    ///
    /// ```
    /// # use cogline_ecs::*;
    /// # #[derive(Resource, Default)] struct Score(u32);
    /// # #[derive(Resource)] struct Menu;
    /// fn start_game(commands: &mut Commands) {
    ///     commands.init_resource::<Score>();
    ///     commands.remove_resource::<Menu>();
    /// }
    /// ```
    pub fn init_resource<R: Resource + Default>(&mut self) {
        self.run(|world, _| {
            world.init_resource::<R>();
            Ok(())
        });
    }

    /// Queues [`World::remove_resource`].
    pub fn remove_resource<R: Resource>(&mut self) {
        self.run(|world, _| {
            world.remove_resource::<R>();
            Ok(())
        });
    }
}
