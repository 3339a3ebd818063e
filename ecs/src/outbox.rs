//! How parallel work hands out results in an order that does not depend on threads.
//!
//! Each piece of a query writes to a sender of its own, which tags every value with the entity being visited. One
//! entity's visits all lie in one piece, so a stable sort by that tag gives the order of id, instance and call.

use crate::entity::Entity;

/// What a closure sends values through, in [`Query::par_for_each_with`](crate::Query::par_for_each_with).
#[derive(Debug)]
pub struct Sender<T> {
    pub(crate) visited: Entity,
    pub(crate) sent: Vec<(Entity, T)>,
}

impl<T> Default for Sender<T> {
    fn default() -> Self {
        Self { visited: Entity::NONE, sent: Vec::new() }
    }
}

impl<T> Sender<T> {
    /// Sends a value.
    #[inline]
    pub fn send(&mut self, value: T) {
        self.sent.push((self.visited, value));
    }

    /// The values of all senders, in order of visited entity.
    pub(crate) fn merge(senders: impl IntoIterator<Item = Self>) -> impl Iterator<Item = T> {
        let mut senders = senders.into_iter();
        let mut all = senders.next().unwrap_or_default().sent;
        senders.for_each(|sender| all.extend(sender.sent));
        all.sort_by_key(|&(visited, _)| visited);
        all.into_iter().map(|(_, value)| value)
    }
}

/// Where parallel work can send values: `&mut Vec<T>`, `&mut` [`Commands`](crate::Commands), `&mut`
/// [`EventWriter`](crate::EventWriter), `&mut` [`Scatter`](crate::Scatter), or a tuple of those.
pub trait Outbox: Sealed {
    /// What the closure gets: a [`Sender`], or `Commands`, or a tuple of those.
    type Sender: Send;

    #[doc(hidden)]
    fn sender(&mut self) -> Self::Sender;

    #[doc(hidden)]
    fn visit(sender: &mut Self::Sender, entity: Entity);

    /// Takes the senders back. With `always_split`, the world is set to use threads for any amount of work.
    #[doc(hidden)]
    fn absorb(&mut self, senders: Vec<Self::Sender>, always_split: bool);
}

pub trait Sealed {}

impl<T> Sealed for &mut Vec<T> {}

impl<T: Send> Outbox for &mut Vec<T> {
    type Sender = Sender<T>;

    fn sender(&mut self) -> Sender<T> {
        Sender::default()
    }

    #[inline(always)]
    fn visit(sender: &mut Sender<T>, entity: Entity) {
        sender.visited = entity;
    }

    fn absorb(&mut self, senders: Vec<Sender<T>>, _: bool) {
        self.extend(Sender::merge(senders));
    }
}

macro_rules! tuple_outbox {
    ($($name:ident $index:tt),*) => {
        impl<$($name: Outbox),*> Sealed for ($($name,)*) {}

        #[allow(clippy::unused_unit, reason = "the empty tuple is one of them")]
        impl<$($name: Outbox),*> Outbox for ($($name,)*) {
            type Sender = ($($name::Sender,)*);

            #[inline]
            fn sender(&mut self) -> Self::Sender {
                ($(self.$index.sender(),)*)
            }

            #[inline(always)]
            fn visit(_sender: &mut Self::Sender, _entity: Entity) {
                $($name::visit(&mut _sender.$index, _entity);)*
            }

            fn absorb(&mut self, senders: Vec<Self::Sender>, _always_split: bool) {
                #[allow(unused_mut)]
                let mut _lists = ($(Vec::<$name::Sender>::new(),)*);
                for _sender in senders {
                    $(_lists.$index.push(_sender.$index);)*
                }
                $(self.$index.absorb(_lists.$index, _always_split);)*
            }
        }
    };
}

for_all_tuples!(tuple_outbox);
