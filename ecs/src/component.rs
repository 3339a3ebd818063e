//! The traits of what a world stores: components, resources and events.

use crate::kind::{Instances, Tracking};
use crate::reflect::Description;

/// Data that an entity can hold. Derive it, for any `Send + Sync + 'static` type.
///
/// | `#[component(..)]` | Meaning |
/// |---|---|
/// | `multi` | An entity may hold several, which keep the order in which they were added. |
/// | `tracked` | Writes are recorded, for [`Added`](crate::Added), [`Changed`](crate::Changed) and [`Removed`](crate::Removed). |
/// | `transient` | Left out of the state hash and of snapshots. |
/// | `unhashed` | Left out of the state hash, but saved. |
/// | `name = "x"` | The stable name, in place of the type's own. |
/// | `deref` | For a wrapper round another crate's type: adds `Deref` and `DerefMut`. |
/// | `target`, on an [`Entity`](crate::Entity) field | A relationship. The link is dropped when its target is despawned. |
/// | `target = despawn_holder` | A relationship whose holder is despawned with its target. |
///
/// A type is *plain data* if it has no `Drop` and each field is [`Reflect`](crate::Reflect) or `bytemuck::Pod`. The
/// store then hashes, saves and copies it by its fields alone. Any other type is hashed and saved through serde and
/// copied through `Clone`, if it has them.
///
/// ```
/// use cogline_ecs::{Component, Entity};
///
/// #[derive(Component)]
/// #[component(multi, tracked)]
/// struct Owes {
///     #[component(target)]
///     creditor: Entity,
///     coins: u32,
/// }
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a component", note = "add `#[derive(Component)]` to it")]
pub trait Component: Send + Sync + Sized + 'static {
    /// Whether an entity may hold several.
    type Instances: Instances;
    /// Whether writes are recorded.
    type Tracking: Tracking;

    #[doc(hidden)]
    const IDENTITY: Option<Identity> = None;

    /// What the store may do with the values.
    fn describe() -> Description<Self> {
        Description::new()
    }
}

/// A mutable borrow of `U`, which is the component `T` or a slice of it: `&mut U`, or [`Mut<U>`](crate::Mut) if `T` is
/// tracked.
pub type RefMut<'a, T, U = T> = <<T as Component>::Tracking as Tracking>::Ref<'a, U>;

/// Tells component types apart at compile time, where `TypeId`s cannot be compared.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Identity {
    pub key: &'static str,
    pub borrowed_twice: &'static str,
    pub given_twice: &'static str,
}

/// Data of which a world holds one. Derive it; `#[resource(..)]` takes `transient`, `unhashed`, `name` and `deref`, as
/// for a [`Component`].
#[diagnostic::on_unimplemented(message = "`{Self}` is not a resource", note = "add `#[derive(Resource)]` to it")]
pub trait Resource: Send + Sync + Sized + 'static {
    /// What the store may do with the value.
    fn describe() -> Description<Self> {
        Description::new()
    }
}

/// A message from one system to others. Derive it; `#[event(..)]` takes `transient`, `unhashed`, `name` and `deref`, as
/// for a [`Component`].
#[diagnostic::on_unimplemented(message = "`{Self}` is not an event", note = "add `#[derive(Event)]` to it")]
pub trait Event: Send + Sync + Sized + 'static {
    /// What the store may do with the values.
    fn describe() -> Description<Self> {
        Description::new()
    }
}
