//! Turning functions into systems.

use std::any::type_name;
use std::marker::PhantomData;

use super::access::{Access, Subject};
use super::param::{Binding, Context, SystemParam};
use crate::change::Stamp;
use crate::entity::Entity;
use crate::error::Result;
use crate::query::{ColumnSlice, DynamicQuery};
use crate::reflect::short_name;
use crate::uses::Mode;
use crate::world::{SystemState, World};

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a system may return: `()`, or a `Result<(), E>` of any error.
#[diagnostic::on_unimplemented(message = "a system must return `()` or `Result<(), E>`, not `{Self}`")]
pub trait Outcome {
    fn into_result(self) -> Result<(), Failure>;
}

impl Outcome for () {
    #[inline]
    fn into_result(self) -> Result<(), Failure> {
        Ok(())
    }
}

impl<E: Into<Failure>> Outcome for Result<(), E> {
    #[inline]
    fn into_result(self) -> Result<(), Failure> {
        self.map_err(Into::into)
    }
}

/// A function whose arguments are all [`SystemParam`]s. `Signature` only tells the implementations apart.
pub trait Function<Signature>: Send + 'static {
    type Params: SystemParam;
    type Output;

    fn call(&mut self, params: <Self::Params as SystemParam>::Item<'_>) -> Self::Output;
}

macro_rules! function {
    ($($name:ident $index:tt),*) => {
        impl<Func, Output, $($name: SystemParam),*> Function<fn($($name),*) -> Output> for Func
        where
            Func: Send + 'static,
            // The first bound finds the parameters' types, and the second lets them borrow for any time.
            for<'f> &'f mut Func: FnMut($($name),*) -> Output + FnMut($($name::Item<'_>),*) -> Output,
        {
            type Params = ($($name,)*);
            type Output = Output;

            #[inline(always)]
            fn call(&mut self, _params: ($($name::Item<'_>,)*)) -> Output {
                // A call with only one bound in sight, so that the compiler need not choose.
                #[inline(always)]
                fn call<Output, $($name),*>(mut function: impl FnMut($($name),*) -> Output, _params: ($($name,)*)) -> Output {
                    function($(_params.$index),*)
                }
                call(self, _params)
            }
        }
    };
}

for_all_tuples!(function);

/// Work that shares the world: a system, or a run condition. It gives whether to go on.
pub(super) trait Step: Send {
    fn access(&self) -> Result<Access>;

    fn bind(&mut self, _: &mut Binding<'_>) {}

    /// It takes the parts of a `Context`, as those travel in registers.
    ///
    /// # Safety
    /// As for `SystemParam::fetch`.
    unsafe fn run(
        &mut self,
        world: &World,
        state: &SystemState,
        now: Stamp,
        in_id_order: bool,
    ) -> Result<bool, Failure>;

    fn finish(&mut self, _: Option<&mut World>) {}
}

struct FunctionStep<F: Function<S>, S, I> {
    function: F,
    kept: <F::Params as SystemParam>::Kept,
    interpret: I,
    signature: PhantomData<fn() -> S>,
}

impl<F: Function<S>, S: 'static, I: Fn(F::Output) -> Result<bool, Failure> + Send + 'static> FunctionStep<F, S, I> {
    fn boxed(function: F, interpret: I) -> Box<dyn Step> {
        Box::new(Self { function, kept: Default::default(), interpret, signature: PhantomData })
    }
}

impl<F: Function<S>, S, I: Fn(F::Output) -> Result<bool, Failure> + Send> Step for FunctionStep<F, S, I> {
    fn access(&self) -> Result<Access> {
        F::Params::access()
    }

    fn bind(&mut self, binding: &mut Binding<'_>) {
        F::Params::bind(&mut self.kept, binding);
    }

    unsafe fn run(
        &mut self,
        world: &World,
        state: &SystemState,
        now: Stamp,
        in_id_order: bool,
    ) -> Result<bool, Failure> {
        let context = Context::new(world, state, now, in_id_order);
        // SAFETY: as the caller promises.
        let params = unsafe { F::Params::fetch(&mut self.kept, context) }?;
        (self.interpret)(self.function.call(params))
    }

    fn finish(&mut self, world: Option<&mut World>) {
        F::Params::finish(&mut self.kept, world);
    }
}

struct DynamicStep<F, const N: usize>(DynamicQuery, F);

impl<F: Fn(&[Entity], [ColumnSlice<'_>; N]) -> Result<()> + Send + Sync, const N: usize> Step for DynamicStep<F, N> {
    fn access(&self) -> Result<Access> {
        let columns = self
            .0
            .columns
            .iter()
            .map(|(component, is_written)| (component, if *is_written { Mode::Exclusive } else { Mode::Shared }));
        // No other parameter runs beside the query, so a look at stamps needs no more than one at presence.
        let mut access = Access::default();
        for (component, mode) in columns.chain(self.0.filters.iter().map(|(component, _)| (component, Mode::Presence)))
        {
            access.add(Subject::Component(component.0.key), component.name().to_owned(), mode);
        }
        Ok(access)
    }

    unsafe fn run(
        &mut self,
        world: &World,
        state: &SystemState,
        now: Stamp,
        in_id_order: bool,
    ) -> Result<bool, Failure> {
        let context = Context::new(world, state, now, in_id_order);
        // SAFETY: as the caller promises.
        unsafe { self.0.par_for_each_in(context.scope, &self.1) }?;
        Ok(true)
    }
}

impl DynamicQuery {
    /// A system that runs [`par_for_each`](Self::par_for_each), side by side with those that it does not conflict with.
    pub fn into_system<const N: usize>(
        self,
        name: &str,
        visit: impl Fn(&[Entity], [ColumnSlice<'_>; N]) -> Result<()> + Send + Sync + 'static,
    ) -> System {
        System::new(name.to_owned(), vec![Box::new(DynamicStep(self, visit))], None)
    }
}

type Exclusive = Box<dyn FnMut(&mut World) -> Result<(), Failure> + Send>;

/// A system with its name, order and run conditions, as the methods of [`IntoSystem`] return it.
#[must_use]
pub struct System {
    pub(super) name: String,
    /// Its conditions, and then the system itself unless that is exclusive.
    pub(super) steps: Vec<Box<dyn Step>>,
    pub(super) exclusive: Option<Exclusive>,
    pub(super) after: Vec<String>,
    pub(super) before: Vec<String>,
}

impl System {
    fn new(name: String, steps: Vec<Box<dyn Step>>, exclusive: Option<Exclusive>) -> Self {
        Self { name, steps, exclusive, after: Vec::new(), before: Vec::new() }
    }
}

/// What a [`Schedule`](crate::Schedule) can run: a function of up to twelve [`SystemParam`]s, or an *exclusive* one of
/// `&mut World` alone. It returns `()` or a `Result<(), E>`. `Marker` only tells the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "each parameter must be a `Query`, `Res`, `ResMut`, `&mut Commands` or the like, or there is one `&mut World`",
    note = "it must return `()` or `Result<(), E>`"
)]
pub trait IntoSystem<Marker>: Sized {
    /// The system, named after its function.
    fn into_system(self) -> System;

    /// Sets the name, by which other systems, errors and snapshots know it.
    fn named(self, name: &str) -> System {
        System { name: name.to_owned(), ..self.into_system() }
    }

    /// Runs it after every system of that name has finished. Their commands still wait for the end of their stage.
    fn after(self, name: &str) -> System {
        let mut system = self.into_system();
        system.after.push(name.to_owned());
        system
    }

    /// Finishes it before any system of that name starts.
    fn before(self, name: &str) -> System {
        let mut system = self.into_system();
        system.before.push(name.to_owned());
        system
    }

    /// Runs it only if `condition`, a function of [`SystemParam`]s, returns true just before. A system that is passed
    /// over misses no change or event: it sees them when it next runs.
    fn run_if<S: 'static>(self, condition: impl Function<S, Output = bool>) -> System {
        let mut system = self.into_system();
        let conditions = system.steps.len() - usize::from(system.exclusive.is_none());
        system.steps.insert(conditions, FunctionStep::boxed(condition, Ok));
        system
    }
}

impl IntoSystem<()> for System {
    fn into_system(self) -> System {
        self
    }
}

fn function_name<F>() -> String {
    short_name(&type_name::<F>().replace("::{{closure}}", "_closure"))
}

impl<F: Function<S, Output: Outcome>, S: 'static> IntoSystem<(S,)> for F {
    fn into_system(self) -> System {
        let step = FunctionStep::boxed(self, |outcome: F::Output| outcome.into_result().map(|()| true));
        System::new(function_name::<F>(), vec![step], None)
    }
}

impl<F: FnMut(&mut World) -> O + Send + 'static, O: Outcome> IntoSystem<(World, O)> for F {
    fn into_system(mut self) -> System {
        System::new(function_name::<F>(), Vec::new(), Some(Box::new(move |world| self(world).into_result())))
    }
}
