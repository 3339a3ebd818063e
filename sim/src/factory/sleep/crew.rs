//! Shares out the shards of a pass among threads.

use cogline_ecs::{Entity, Filter, IdRange, Query, Term};

use crate::factory::alarms::{Alarms, Bookings, Shard};

/// So many, that a thread whose shards have little to do can take over from another.
const PIECES_PER_THREAD: usize = 16;

/// What one thread gathers during a pass. It lies on cache lines of its own, as many visits write to it.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Lane<X> {
    pub entities: Vec<Entity>,
    /// The due entities of the shards in which some did not match.
    pub doubtful: Vec<Entity>,
    pub extra: X,
}

/// The shards of a pass, and a lane for each piece that they are cut into.
#[derive(Default)]
pub(super) struct Crew<X> {
    /// Borrowed from the alarms while the pass runs. There are none if nothing sleeps.
    pub shards: Vec<Shard>,
    lanes: Vec<Lane<X>>,
    /// How many lanes the latest run has used.
    pieces: usize,
}

impl<X> Crew<X> {
    pub fn used_lanes(&mut self) -> impl Iterator<Item = &mut Lane<X>> {
        self.lanes.iter_mut().take(self.pieces)
    }
}

impl<X: Default + Send> Crew<X> {
    /// Cuts a list that is in order of shard into pieces, and works on each shard's entries with its piece's lane.
    #[inline(always)]
    pub fn run<Q: Term, F: Filter, T: Sync>(
        &mut self,
        query: &mut Query<Q, F>,
        alarms: &Alarms,
        (mut list, is_large): (&[T], bool),
        shard_of: &(impl Fn(&T) -> u64 + Sync),
        work: impl Fn(&[T], &mut IdRange<Q, F>, &mut Bookings, &mut Lane<X>) + Sync,
    ) {
        let threads = alarms.sharing.threads(is_large);
        self.pieces = if threads > 1 { threads * PIECES_PER_THREAD } else { 1 };
        if self.lanes.len() < self.pieces {
            self.lanes.resize_with(self.pieces, Lane::default);
        }
        let length = if threads > 1 { list.len().div_ceil(self.pieces) } else { list.len() };
        let (mut shards, mut first_shard) = (&mut self.shards[..], 0);
        let jobs = self.lanes.iter_mut().map_while(|lane| {
            let last_shard = shard_of(list.get(length.wrapping_sub(1)).or(list.last())?);
            let more = list.iter().skip(length).take_while(|&entry| shard_of(entry) == last_shard).count();
            let piece = list.split_off(..list.len().min(length + more))?;
            let own_shards =
                shards.split_off_mut(..(last_shard + 1 - first_shard).min(shards.len() as u64) as usize)?;
            let first = std::mem::replace(&mut first_shard, last_shard + 1);
            Some((alarms.numbering().ids(first, last_shard), (piece, first, own_shards, lane)))
        });
        let _company = alarms.sharing.keep_company(threads);
        query.par_split_by_id(jobs, |range, (piece, first, shards, lane)| {
            for entries in piece.chunk_by(|a, b| shard_of(a) == shard_of(b)) {
                let shard = shards.get_mut((shard_of(&entries[0]) - first) as usize);
                work(entries, range, &mut Bookings::new(shard, alarms), lane);
            }
        });
    }
}
