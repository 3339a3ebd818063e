//! Parallel work that writes to something other than the visited entity.

use crate::entity::Entity;
use crate::outbox::{Outbox, Sealed, Sender};
use crate::threads;

/// Fewer messages than this are delivered on the calling thread.
const WORTH_SPLITTING: usize = 256;
/// Sorting a message is quicker than receiving it, so it takes more of them to pay for threads.
const WORTH_SORTING_APART: usize = 4096;
/// The most keys in a `Group`.
pub(crate) const GROUP_KEYS: usize = 16;
/// About how many messages one lane of a delivery sorts, so that they stay in the cache.
const LANE_MESSAGES: usize = 8192;

type Message<K, V> = (Entity, (K, V));

/// Carries `(key, value)` messages from parallel work to parallel receivers. Each key's values arrive together, on one
/// thread, in order of sending entity, instance and call.
///
/// Keep it from run to run, in a [`Scratch`](crate::Scratch), and it reuses its buffers.
///
/// ```
/// # use cogline_ecs::{Component, Entity, Scatter, World};
/// #[derive(Component)]
/// struct Attack { victim: Entity, damage: u32 }
/// #[derive(Component)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let victim = world.spawn(Health(10));
/// world.spawn_batch([2, 3].map(|damage| Attack { victim, damage }));
///
/// let mut hits = Scatter::new();
/// world.query::<&Attack>().par_for_each_with(&mut hits, |attack, hits| hits.send((attack.victim, attack.damage)));
/// world.query::<&mut Health>().par_receive(&mut hits, |health, hits| health.0 -= hits.iter().sum::<u32>());
/// assert_eq!(world.get::<Health>(victim).unwrap().0, 5);
/// ```
#[derive(Debug)]
pub struct Scatter<K, V> {
    filled: Vec<Vec<Message<K, V>>>,
    spare: Vec<Vec<Message<K, V>>>,
    always_split: bool,
}

impl<K, V> Default for Scatter<K, V> {
    fn default() -> Self {
        Self { filled: Vec::new(), spare: Vec::new(), always_split: false }
    }
}

impl<K: Copy + Ord + Send + Sync, V: Clone + Send + Sync> Scatter<K, V> {
    /// A scatter with no messages.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many messages wait.
    pub fn len(&self) -> usize {
        self.filled.iter().map(Vec::len).sum()
    }

    /// Whether no message waits.
    pub fn is_empty(&self) -> bool {
        self.filled.is_empty()
    }

    /// Calls `receive` once for each key, with its values, and leaves the scatter empty.
    pub fn deliver(&mut self, receive: impl Fn(K, &[V]) + Sync) {
        self.deliver_in_groups(|group| group.keys().for_each(|(key, values)| receive(key, values)));
    }

    pub(crate) fn deliver_in_groups(&mut self, receive: impl Fn(&Group<K, V>) + Sync) {
        self.deliver_by_lane(|_| (), |(), group| receive(group));
    }

    /// As [`deliver`](Self::deliver), with a way to send results: see [`Outbox`]. They arrive in order of key and call.
    pub fn deliver_with<O: Outbox>(&mut self, mut outbox: O, receive: impl Fn(K, &[V], &mut O::Sender) + Sync) {
        let senders = self.deliver_by_lane(
            |_| outbox.sender(),
            |sender, group| group.keys().for_each(|(key, values)| receive(key, values, sender)),
        );
        outbox.absorb(senders, self.always_split);
    }

    /// Splits the keys into ascending ranges, each with a `lane` that is made from the key that ends it.
    fn deliver_by_lane<L: Send>(
        &mut self,
        mut lane: impl FnMut(Option<K>) -> L,
        receive: impl Fn(&mut L, &Group<K, V>) + Sync,
    ) -> Vec<L> {
        let total = self.len();
        if total == 0 {
            return Vec::new();
        }
        let is_parallel = self.always_split || (total >= WORTH_SPLITTING && threads::count() > 1);
        let mut lists = std::mem::take(&mut self.filled);
        let sorts_apart = self.always_split || (is_parallel && total >= WORTH_SORTING_APART);
        threads::for_each_if(sorts_apart, &mut lists, |list| list.sort_by_key(|&(sender, (key, _))| (key, sender)));

        let lanes = (total / LANE_MESSAGES).max(if is_parallel { 4 * threads::count() } else { 1 });
        let ends = lane_ends(&lists, total, lanes);
        let starts = std::iter::once(None).chain(ends.iter().copied());
        let mut done: Vec<Option<L>> = ends.iter().map(|_| None).collect();
        let tasks = starts.zip(&ends).zip(&mut done).map(|((start, &end), done)| (start, end, lane(end), done));
        threads::for_each_if(is_parallel, tasks, |(start, end, mut lane, done)| {
            deliver_range(&lists, start, end, |group| receive(&mut lane, group));
            *done = Some(lane);
        });

        lists.iter_mut().for_each(Vec::clear);
        self.spare.append(&mut lists);
        done.into_iter().flatten().collect()
    }
}

impl<V: Clone + Send + Sync> Scatter<usize, V> {
    /// As [`deliver`](Self::deliver), where each key is an index into `targets`. Keys past the end are ignored.
    pub fn deliver_to<T: Send>(&mut self, mut targets: &mut [T], receive: impl Fn(&mut T, &[V]) + Sync) {
        let mut first = 0;
        let lane = |end: Option<usize>| {
            let len = end.map_or(usize::MAX, |end| end - first).min(targets.len());
            first += len;
            (first - len, targets.split_off_mut(..len).unwrap_or_default())
        };
        self.deliver_by_lane(lane, |(first, targets), group| {
            for (key, values) in group.keys() {
                if let Some(target) = targets.get_mut(key - *first) {
                    receive(target, values);
                }
            }
        });
    }
}

/// The keys that cut the sorted lists into about equal lanes, from a sample. The last lane has no end.
fn lane_ends<K: Copy + Ord, V>(lists: &[Vec<Message<K, V>>], total: usize, lanes: usize) -> Vec<Option<K>> {
    const SAMPLES_PER_LANE: usize = 8;
    let mut ends = Vec::new();
    if lanes > 1 {
        let step = total.div_ceil(lanes * SAMPLES_PER_LANE).max(1);
        let mut sample: Vec<K> =
            lists.iter().flat_map(|list| list.iter().step_by(step)).map(|&(_, (key, _))| key).collect();
        sample.sort_unstable();
        ends.extend(sample.into_iter().step_by(SAMPLES_PER_LANE).skip(1).map(Some));
        ends.dedup();
    }
    ends.push(None);
    ends
}

fn deliver_range<K: Copy + Ord, V: Clone>(
    lists: &[Vec<Message<K, V>>],
    start: Option<K>,
    end: Option<K>,
    mut receive: impl FnMut(&Group<K, V>),
) {
    let mut messages: Vec<&Message<K, V>> = Vec::new();
    for list in lists {
        let place = |bound: K| list.partition_point(|&(_, (key, _))| key < bound);
        messages.extend(&list[start.map_or(0, place)..end.map_or(list.len(), place)]);
    }
    messages.sort_by_key(|&&(sender, (key, _))| (key, sender));
    let mut group = Group { keys: Vec::with_capacity(GROUP_KEYS), values: Vec::with_capacity(2 * GROUP_KEYS) };
    for &(_, (key, ref value)) in messages {
        if group.keys.last().is_none_or(|last| last.0 != key) {
            if group.keys.len() == GROUP_KEYS {
                receive(&group);
                group.keys.clear();
                group.values.clear();
            }
            group.keys.push((key, group.values.len()));
        }
        group.values.push(value.clone());
    }
    receive(&group);
}

/// A few consecutive keys, with all their values.
pub(crate) struct Group<K, V> {
    /// Each with where its values start.
    keys: Vec<(K, usize)>,
    values: Vec<V>,
}

impl<K: Copy, V> Group<K, V> {
    #[inline(always)]
    pub fn keys(&self) -> impl Iterator<Item = (K, &[V])> {
        self.keys.iter().enumerate().map(|(index, &(key, start))| {
            (key, &self.values[start..self.keys.get(index + 1).map_or(self.values.len(), |next| next.1)])
        })
    }
}

impl<K, V> Sealed for &mut Scatter<K, V> {}

impl<K: Send, V: Send> Outbox for &mut Scatter<K, V> {
    type Sender = Sender<(K, V)>;

    fn sender(&mut self) -> Self::Sender {
        Sender { visited: Entity::NONE, sent: self.spare.pop().unwrap_or_default() }
    }

    #[inline(always)]
    fn visit(sender: &mut Self::Sender, entity: Entity) {
        sender.visited = entity;
    }

    fn absorb(&mut self, senders: Vec<Self::Sender>, always_split: bool) {
        self.always_split = always_split;
        for sender in senders {
            if sender.sent.is_empty() { &mut self.spare } else { &mut self.filled }.push(sender.sent);
        }
    }
}
