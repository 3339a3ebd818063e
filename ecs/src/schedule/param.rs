//! What a system can take as a parameter, and how tuples of parameters combine.

use std::marker::PhantomData;

use super::access::Access;
use crate::change::Stamp;
use crate::commands::Commands;
use crate::error::Result;
use crate::query::{self, Filter, Query, Scope, Term};
use crate::world::{SystemState, World};

/// What a parameter sees while its system runs.
#[derive(Clone, Copy)]
pub struct Context<'w> {
    pub(super) scope: Scope<'w>,
    pub(super) state: &'w SystemState,
}

impl<'w> Context<'w> {
    #[inline(always)]
    pub(super) fn new(world: &'w World, state: &'w SystemState, now: Stamp, is_in_id_order: bool) -> Self {
        Self { scope: Scope { since: state.last_run, now, is_in_id_order, ..Scope::of(world) }, state }
    }
}

/// What a parameter sees when its schedule first meets a world.
pub struct Binding<'w> {
    pub(super) world: &'w mut World,
    /// The index of the system's state in the world.
    pub(super) system: usize,
    /// How many `Local`s the system has had so far.
    pub(super) locals: usize,
}

/// A parameter of a system.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query<Q, F>`](Query) | entities |
/// | [`Res<R>`](crate::Res), [`ResMut<R>`](crate::ResMut), or an `Option` of either | a resource |
/// | [`NonSend<R>`](crate::NonSend), [`NonSendMut<R>`](crate::NonSendMut) | a resource that is not `Send` |
/// | `&mut` [`Commands`] | changes to make at the end of the stage |
/// | [`EventReader<E>`](crate::EventReader), [`EventWriter<E>`](crate::EventWriter) | events |
/// | [`Removed<T>`](crate::Removed) | the entities that have lost a component |
/// | [`Links<T>`](crate::Links) | the reverse lookup of a relationship |
/// | [`Hierarchy`](crate::Hierarchy) | children, ancestors and descendants |
/// | [`Reserver`](crate::Reserver) | ids for new entities |
/// | [`On<E>`](crate::On) | in an observer, its event |
/// | [`Local<T>`](crate::Local), [`Scratch<T>`](crate::Scratch) | state of the system's own: saved, and not saved |
/// | [`OneOf<(A, B)>`](OneOf) | parameters that conflict, one at a time |
/// | a tuple, or a struct with `#[derive(SystemParam)]` | several parameters |
///
/// In such a struct, a query's terms borrow for `'static`, and the struct is no more public than its fields' types.
///
/// ```
/// use cogline_ecs::{Commands, Component, Entity, Query, Schedule, SystemParam, World};
///
/// #[derive(Component)]
/// struct Health(u32);
///
/// #[derive(SystemParam)]
/// struct Undertaker<'w> {
///     bodies: Query<'w, (Entity, &'static Health)>,
///     commands: &'w mut Commands,
/// }
///
/// fn bury(undertaker: Undertaker) {
///     for (body, _) in undertaker.bodies.iter().filter(|(_, health)| health.0 == 0) {
///         undertaker.commands.despawn(body);
///     }
/// }
///
/// let mut world = World::new();
/// world.spawn_batch([Health(0), Health(3)]);
/// Schedule::new().add(bury).run(&mut world)?;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), cogline_ecs::Error>(())
/// ```
///
/// # Safety
/// Only this crate can implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a system's parameter",
    note = "use `Query`, `Res`, `ResMut`, `&mut Commands`, `Local` and the like, or `&mut World` alone"
)]
pub unsafe trait SystemParam {
    /// The parameter, borrowing for `'w`.
    type Item<'w>;

    /// What the system keeps for it between runs.
    #[doc(hidden)]
    type Kept: Default + Send + 'static;

    #[doc(hidden)]
    fn access() -> Result<Access>;

    #[doc(hidden)]
    fn bind(_: &mut Self::Kept, _: &mut Binding<'_>) {}

    /// `access` must have succeeded, `bind` must have seen this world, and for `'w` nothing may conflict with the access.
    #[doc(hidden)]
    unsafe fn fetch<'w>(kept: &'w mut Self::Kept, context: Context<'w>) -> Result<Self::Item<'w>>;

    /// Called at the end of the stage, or with no world if the stage was cut short.
    #[doc(hidden)]
    #[inline]
    fn finish(_: &mut Self::Kept, _: Option<&mut World>) {}
}

// SAFETY: the access lists every use of the terms.
unsafe impl<Q: Term, F: Filter> SystemParam for Query<'_, Q, F> {
    type Item<'w> = Query<'w, Q, F>;
    type Kept = ();

    fn access() -> Result<Access> {
        query::check::<(Q, F)>(const { query::is_undecided::<(Q, F)>() })?;
        Ok(Access::of_query(&<(Q, F)>::USES))
    }

    #[inline]
    unsafe fn fetch<'w>((): &'w mut (), context: Context<'w>) -> Result<Self::Item<'w>> {
        // SAFETY: as the caller promises.
        Ok(unsafe { Query::new(context.scope) })
    }
}

// SAFETY: it touches the world only in `finish`.
unsafe impl SystemParam for &mut Commands {
    type Item<'w> = &'w mut Commands;
    type Kept = Commands;

    fn access() -> Result<Access> {
        let mut access = Access::default();
        access.sends = true;
        access.has_commands = true;
        Ok(access)
    }

    #[inline]
    unsafe fn fetch<'w>(commands: &'w mut Commands, _: Context<'w>) -> Result<Self::Item<'w>> {
        Ok(commands)
    }

    #[inline]
    fn finish(commands: &mut Commands, world: Option<&mut World>) {
        match world {
            _ if commands.is_empty() => {}
            Some(world) => _ = world.apply(commands),
            None => *commands = Commands::new(),
        }
    }
}

/// What `#[derive(SystemParam)]` implements: a struct that is put together from a tuple of parameters.
#[doc(hidden)]
pub trait ParamStruct {
    type Fields: SystemParam;
    type Borrowing<'w>;

    fn assemble<'w>(fields: <Self::Fields as SystemParam>::Item<'w>) -> Self::Borrowing<'w>;
}

#[diagnostic::do_not_recommend]
// SAFETY: it is the tuple of its fields.
unsafe impl<P: ParamStruct> SystemParam for P {
    type Item<'w> = P::Borrowing<'w>;
    type Kept = <P::Fields as SystemParam>::Kept;

    fn access() -> Result<Access> {
        P::Fields::access()
    }

    fn bind(kept: &mut Self::Kept, binding: &mut Binding<'_>) {
        P::Fields::bind(kept, binding);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fetch<'w>(kept: &'w mut Self::Kept, context: Context<'w>) -> Result<Self::Item<'w>> {
        // SAFETY: as the caller promises.
        Ok(P::assemble(unsafe { P::Fields::fetch(kept, context) }?))
    }

    #[inline]
    fn finish(kept: &mut Self::Kept, world: Option<&mut World>) {
        P::Fields::finish(kept, world);
    }
}

/// Two, three or four parameters that conflict with each other, lent one at a time.
///
/// ```
/// # use cogline_ecs::{Component, OneOf, Query, With};
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Hero;
/// # #[derive(Component)] struct Camera;
/// fn follow(
///     mut positions: OneOf<(Query<&Position, With<Hero>>, Query<&mut Position, With<Camera>>)>,
/// ) -> cogline_ecs::Result<()> {
///     if let Some(hero) = positions.first()?.single().map(|position| position.0) {
///         positions.second()?.for_each(|camera| camera.0 = hero);
///     }
///     Ok(())
/// }
/// # cogline_ecs::Schedule::new().add(follow).run(&mut cogline_ecs::World::new()).unwrap();
/// ```
pub struct OneOf<'w, P: SystemParam> {
    kept: &'w mut P::Kept,
    context: Context<'w>,
    params: PhantomData<fn() -> P>,
}

macro_rules! one_of {
    ($($name:ident $index:tt $method:ident),*) => {
        // SAFETY: the access has that of every part, and only one part is lent at a time.
        unsafe impl<$($name: SystemParam),*> SystemParam for OneOf<'_, ($($name,)*)> {
            type Item<'w> = OneOf<'w, ($($name,)*)>;
            type Kept = ($($name::Kept,)*);

            fn access() -> Result<Access> {
                let mut access = Access::default();
                $(access.add_in_turn($name::access()?);)*
                Ok(access)
            }

            fn bind(kept: &mut Self::Kept, binding: &mut Binding<'_>) {
                <($($name,)*)>::bind(kept, binding);
            }

            unsafe fn fetch<'w>(kept: &'w mut Self::Kept, context: Context<'w>) -> Result<Self::Item<'w>> {
                Ok(OneOf { kept, context, params: PhantomData })
            }

            fn finish(kept: &mut Self::Kept, world: Option<&mut World>) {
                <($($name,)*)>::finish(kept, world);
            }
        }

        impl<$($name: SystemParam),*> OneOf<'_, ($($name,)*)> {$(
            /// Lends this parameter. It fails only for a resource that is missing.
            #[inline]
            pub fn $method(&mut self) -> Result<$name::Item<'_>> {
                // SAFETY: the system has the access, and `self` is borrowed mutably meanwhile.
                unsafe { $name::fetch(&mut self.kept.$index, self.context) }
            }
        )*}
    };
}

one_of!(A 0 first, B 1 second);
one_of!(A 0 first, B 1 second, C 2 third);
one_of!(A 0 first, B 1 second, C 2 third, D 3 fourth);

macro_rules! tuple_param {
    ($($name:ident $index:tt),*) => {
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple is one of them")]
        // SAFETY: the access has that of every part, and refuses parts that conflict.
        unsafe impl<$($name: SystemParam),*> SystemParam for ($($name,)*) {
            type Item<'w> = ($($name::Item<'w>,)*);
            type Kept = ($($name::Kept,)*);

            fn access() -> Result<Access> {
                let mut access = Access::default();
                $(access.add_beside($name::access()?)?;)*
                Ok(access)
            }

            fn bind(kept: &mut Self::Kept, binding: &mut Binding<'_>) {
                $($name::bind(&mut kept.$index, binding);)*
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn fetch<'w>(kept: &'w mut Self::Kept, context: Context<'w>) -> Result<Self::Item<'w>> {
                // SAFETY: the caller's promise covers each part.
                Ok(unsafe { ($($name::fetch(&mut kept.$index, context)?,)*) })
            }

            #[inline]
            fn finish(kept: &mut Self::Kept, mut world: Option<&mut World>) {
                $($name::finish(&mut kept.$index, world.as_deref_mut());)*
            }
        }
    };
}

for_all_tuples!(tuple_param);
