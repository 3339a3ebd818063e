//! The parameters that lend a resource, and know whether it has changed.

use std::any::TypeId;
use std::fmt;
use std::ops::{Deref, DerefMut};

use super::access::Access;
use super::param::{Context, SystemParam};
use crate::change::Stamp;
use crate::component::Resource;
use crate::error::Result;
use crate::uses::Mode;
use crate::world::{ResourceStamps, missing_resource};

/// A system's parameter that reads a resource.
pub struct Res<'w, R> {
    value: &'w R,
    stamps: &'w ResourceStamps,
    since: Stamp,
}

/// A system's parameter that writes a resource. Writing through it marks a change; reading does not.
pub struct ResMut<'w, R> {
    value: &'w mut R,
    stamps: &'w mut ResourceStamps,
    since: Stamp,
    now: Stamp,
}

/// Asks a [`Res`] or [`ResMut`] what has happened since its system last ran. Forks and snapshots keep the answers.
///
/// ```
/// use cogline_ecs::{DetectChanges, Res, Resource, Schedule, World};
///
/// #[derive(Resource, Default)]
/// struct Score(u32);
///
/// fn show(score: Res<Score>) {
///     if score.is_changed() {
///         println!("score: {}", score.0);
///     }
/// }
///
/// let mut world = World::new();
/// world.init_resource::<Score>();
/// Schedule::new().add(show).run(&mut world)?;
/// # Ok::<(), cogline_ecs::Error>(())
/// ```
// It is a trait, so that it hides no method of the resource's own from a program that does not import it.
pub trait DetectChanges {
    /// Whether the world has gained the resource. Replacing one is only a change.
    fn is_added(&self) -> bool;

    /// Whether it was added, replaced or written. A system does not see the writes of its own last run.
    fn is_changed(&self) -> bool;
}

macro_rules! lends_a_resource {
    ($($name:ident),*) => {$(
        impl<R> Deref for $name<'_, R> {
            type Target = R;

            #[inline]
            fn deref(&self) -> &R {
                self.value
            }
        }

        impl<R> DetectChanges for $name<'_, R> {
            fn is_added(&self) -> bool {
                self.stamps.added > self.since
            }

            fn is_changed(&self) -> bool {
                self.stamps.changed > self.since
            }
        }

        impl<R: fmt::Debug> fmt::Debug for $name<'_, R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.value).finish()
            }
        }

        // SAFETY: it is the optional parameter, with an error for `None`.
        unsafe impl<R: Resource> SystemParam for $name<'_, R> {
            type Item<'w> = $name<'w, R>;
            type Kept = ();

            fn access() -> Result<Access> {
                Option::<Self>::access()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn fetch<'w>(kept: &'w mut (), context: Context<'w>) -> Result<Self::Item<'w>> {
                // SAFETY: as the caller promises.
                unsafe { Option::<Self>::fetch(kept, context) }?.ok_or_else(missing_resource::<R>)
            }
        }
    )*};
}

lends_a_resource!(Res, ResMut);

impl<R: PartialEq> ResMut<'_, R> {
    /// Writes the value, and marks a change, only if it differs from the present one.
    ///
    /// ```
    /// # use cogline_ecs::*;
    /// #[derive(Resource, PartialEq)]
    /// enum Screen { Menu, Playing }
    ///
    /// fn start(mut screen: ResMut<Screen>) {
    ///     screen.set_if_different(Screen::Playing);
    /// }
    /// ```
    pub fn set_if_different(&mut self, value: R) {
        if **self != value {
            **self = value;
        }
    }
}

impl<R> DerefMut for ResMut<'_, R> {
    #[inline]
    fn deref_mut(&mut self) -> &mut R {
        self.stamps.changed = self.now;
        self.value
    }
}

// SAFETY: the access declares the read.
unsafe impl<R: Resource> SystemParam for Option<Res<'_, R>> {
    type Item<'w> = Option<Res<'w, R>>;
    type Kept = ();

    fn access() -> Result<Access> {
        Ok(Access::of_resource::<R>(Mode::Shared))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fetch<'w>((): &'w mut (), context: Context<'w>) -> Result<Self::Item<'w>> {
        let Some(stored) = context.scope.world.resources.get(TypeId::of::<R>()) else { return Ok(None) };
        // SAFETY: the table keeps one value of each type, and as the caller promises, nothing writes it.
        let value = unsafe { &*stored.first::<R>() };
        Ok(Some(Res { value, stamps: &stored.stamps, since: context.scope.since }))
    }
}

// SAFETY: the access declares the write.
unsafe impl<R: Resource> SystemParam for Option<ResMut<'_, R>> {
    type Item<'w> = Option<ResMut<'w, R>>;
    type Kept = ();

    fn access() -> Result<Access> {
        Ok(Access::of_resource::<R>(Mode::Exclusive))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fetch<'w>((): &'w mut (), Context { scope, .. }: Context<'w>) -> Result<Self::Item<'w>> {
        let Some(cell) = scope.world.resources.get(TypeId::of::<R>()) else { return Ok(None) };
        // SAFETY: as the caller promises, nothing else uses the resource.
        let stored = unsafe { cell.lend() };
        // SAFETY: as above, and the table keeps one value of each type.
        let value = unsafe { &mut *stored.first::<R>() };
        Ok(Some(ResMut { value, stamps: &mut stored.stamps, since: scope.since, now: scope.now }))
    }
}
