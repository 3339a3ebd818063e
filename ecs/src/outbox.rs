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
/// [`EventWriter`](crate::EventWriter), `&mut` [`Scatter`](crate::Scatter), a short `&mut [u64]` of sums, or a
/// tuple of those.
pub trait Outbox: Sealed {
    /// What the closure gets: a [`Sender`], `Commands`, a [`Tally`], or a tuple of those.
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

/// What a closure adds to a slice of sums through, in [`Query::par_for_each_with`](crate::Query::par_for_each_with).
///
/// ```
/// # use cogline_ecs::{Component, World};
/// #[derive(Component)]
/// struct Vote(usize);
///
/// let mut world = World::new();
/// world.spawn_batch([0, 1, 1].map(Vote));
/// let mut votes = [0; 2];
/// world.query::<&Vote>().par_for_each_with(&mut votes[..], |vote, votes| votes.add(vote.0, 1));
/// assert_eq!(votes, [1, 2]);
/// ```
#[derive(Debug)]
pub struct Tally(Vec<u64>);

impl Tally {
    /// Adds to one of the sums, which wrap round.
    ///
    /// # Panics
    /// If the slice has no such index.
    #[inline(always)]
    pub fn add(&mut self, index: usize, amount: u64) {
        self.0[index] = self.0[index].wrapping_add(amount);
    }
}

impl Sealed for &mut [u64] {}

impl Outbox for &mut [u64] {
    type Sender = Tally;

    fn sender(&mut self) -> Tally {
        // The spare room keeps two threads' sums out of one cache line.
        let mut sums = Vec::with_capacity(self.len() + 16);
        sums.resize(self.len(), 0);
        Tally(sums)
    }

    #[inline(always)]
    fn visit(_: &mut Tally, _: Entity) {}

    fn absorb(&mut self, senders: Vec<Tally>, _: bool) {
        for tally in senders {
            self.iter_mut().zip(tally.0).for_each(|(sum, part)| *sum = sum.wrapping_add(part));
        }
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
