//! Groups of components that are given to an entity together.
#![allow(unsafe_code)]

use crate::component::Component;
use crate::error::{Error, Result};
use crate::kind::{Instances, Multi};
use crate::uses::{Mode, Uses, Verdict};

/// Components to give an entity: one component, a tuple of bundles, a `Vec` or array of instances of a multi-instance
/// type, or a struct of bundles with `#[derive(Bundle)]`.
///
/// Naming a multi-instance type twice gives two instances. Naming any other type twice does not compile.
///
/// # Safety
/// Only the derive may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle of them",
    note = "add `#[derive(Component)]` to each type; a `Vec` or array needs a `#[component(multi)]` type"
)]
pub unsafe trait Bundle: Send + Sync + 'static {
    #[doc(hidden)]
    const USES: Uses;

    /// Makes one call on `into` for each of `USES`, in order.
    #[doc(hidden)]
    fn put(self, into: &mut impl Put);
}

/// What takes a bundle apart.
#[doc(hidden)]
pub trait Put {
    fn one<T: Component>(&mut self, value: T);

    fn many<T: Component>(&mut self, values: Vec<T>) {
        values.into_iter().for_each(|value| self.one(value));
    }
}

/// Refuses a bundle that holds a single-instance type twice. Returns whether that must be asked again at run time.
///
/// Each public call evaluates it as a constant of its own, so that the compiler's message points at the user's line.
pub(crate) const fn is_undecided<B: Bundle>() -> bool {
    match B::USES.verdict() {
        Verdict::Clash(identity) => panic!("{}", identity.given_twice),
        verdict => matches!(verdict, Verdict::AskAtRunTime),
    }
}

#[inline(always)]
pub(crate) fn check<B: Bundle>(is_undecided: bool) -> Result<()> {
    let twice = is_undecided.then(|| B::USES.clash()).flatten();
    twice.map_or(Ok(()), |component| Err(Error::DuplicateComponent { component }))
}

// SAFETY: one use, one call.
unsafe impl<T: Component> Bundle for T {
    const USES: Uses = Uses::of::<T>(if T::Instances::IS_MULTI { Mode::Shared } else { Mode::Exclusive });

    #[inline(always)]
    fn put(self, into: &mut impl Put) {
        into.one(self);
    }
}

// SAFETY: one use, one call.
unsafe impl<T: Component<Instances = Multi>> Bundle for Vec<T> {
    const USES: Uses = T::USES;

    fn put(self, into: &mut impl Put) {
        into.many(self);
    }
}

// SAFETY: one use, one call.
unsafe impl<T: Component<Instances = Multi>, const N: usize> Bundle for [T; N] {
    const USES: Uses = T::USES;

    fn put(self, into: &mut impl Put) {
        into.many(self.into());
    }
}

macro_rules! tuple_bundle {
    ($($name:ident $index:tt),*) => {
        // SAFETY: `USES` and `put` both go through the parts in order.
        unsafe impl<$($name: Bundle),*> Bundle for ($($name,)*) {
            const USES: Uses = Uses::Many(&[$($name::USES),*]);

            #[inline(always)]
            fn put(self, _into: &mut impl Put) {
                $(self.$index.put(_into);)*
            }
        }
    };
}

for_all_tuples!(tuple_bundle);
