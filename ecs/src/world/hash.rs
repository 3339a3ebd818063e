//! The state hash: xxh3 over the world's contents in an order that no layout or history can change.

use std::hash::Hasher;
use std::ops::Range;

use twox_hash::XxHash3_64;

use super::World;
use crate::entity::Entity;
use crate::error::Result;
use crate::reflect::Persistence;
use crate::storage::Store;

/// Small pieces are gathered to about this size, as xxh3 is slow on them one by one.
const BUFFER_BYTES: usize = 16 << 10;

#[derive(Default)]
struct Stream {
    hasher: XxHash3_64,
    buffer: Vec<u8>,
}

impl Stream {
    fn number(&mut self, number: u64) {
        self.buffer.extend_from_slice(&number.to_le_bytes());
        self.flush_if_full();
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.bytes(text.as_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        if bytes.len() < BUFFER_BYTES / 8 {
            self.buffer.extend_from_slice(bytes);
            self.flush_if_full();
        } else {
            self.flush();
            self.hasher.write(bytes);
        }
    }

    fn flush_if_full(&mut self) {
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.hasher.write(&self.buffer);
        self.buffer.clear();
    }

    fn finish(mut self) -> u64 {
        self.flush();
        self.hasher.finish()
    }
}

/// Hashes ascending ids as their longest stretches of consecutive numbers, of which most worlds have few.
#[derive(Default)]
struct IdStream {
    stream: Stream,
    stretch: Range<u64>,
}

impl IdStream {
    #[inline]
    fn push(&mut self, ids: &[Entity]) {
        let is_consecutive = ids[ids.len() - 1].id() - ids[0].id() == ids.len() as u64 - 1;
        for part in ids.chunks(if is_consecutive { ids.len() } else { 1 }) {
            if part[0].id() != self.stretch.end {
                self.end_stretch();
                self.stretch.start = part[0].id();
            }
            self.stretch.end = part[0].id() + part.len() as u64;
        }
    }

    fn end_stretch(&mut self) {
        self.stream.number(self.stretch.start);
        self.stream.number(self.stretch.end);
    }

    fn finish(mut self) -> u64 {
        self.end_stretch();
        self.stream.finish()
    }
}

fn hash_ids<'a>(lists: impl Iterator<Item = &'a [Entity]>) -> u64 {
    let mut stream = IdStream::default();
    lists.for_each(|ids| stream.push(ids));
    stream.finish()
}

impl World {
    /// Grows whenever a release gives some state another [`state_hash`](Self::state_hash). Keep it beside stored hashes.
    pub const HASH_VERSION: u32 = 1;

    /// A hash of the entities, their components, the resources and the next id. Transient and unhashed types are left out,
    /// and so is what depends on the schedule: change stamps, events and systems' locals.
    ///
    /// Equal states hash equally on every platform, in both layouts, however they came about.
    ///
    /// # Errors
    /// If it meets a type that is neither plain data nor `Serialize` and `Deserialize`, which the error names.
    pub fn state_hash(&self) -> Result<u64> {
        let (storage, mut stream) = (&self.storage, Stream::default());
        stream.number(storage.next_id);
        stream.number(hash_ids(storage.entity_runs().map(|run| storage.ids(&run))));
        stream.number(hash_ids(storage.dormant_runs().map(|run| storage.ids(&run))));
        for store in storage.stores_by_name() {
            if store.descriptor.persistence == Persistence::State && store.columns().any(|column| column.holders() > 0)
            {
                stream.text(&store.descriptor.name);
                self.hash_holders_and_values(store)?.into_iter().for_each(|hash| stream.number(hash));
            }
        }
        let mut resources: Vec<_> = self.resources.values().collect();
        resources.retain(|values| values.descriptor().persistence == Persistence::State);
        resources.sort_by_key(|values| values.descriptor().sort_key());
        for values in resources {
            stream.text(&values.descriptor().name);
            values.encode(&mut stream.buffer)?;
        }
        Ok(stream.finish())
    }

    /// Both in one walk, as merging interleaved tables costs more than hashing them.
    fn hash_holders_and_values(&self, store: &Store) -> Result<[u64; 2]> {
        let mut holders = IdStream::default();
        let (descriptor, mut values, mut counts) = (&store.descriptor, Stream::default(), Stream::default());
        for (segment, rows) in self.storage.holder_runs(store) {
            holders.push(self.storage.ids(&(segment, rows.clone())));
            let Some(column) = store.column(segment) else { continue };
            if descriptor.is_multi {
                rows.clone().filter_map(|row| column.slots(row)).for_each(|slots| counts.number(slots.len() as u64));
            }
            for slots in column.stretches(rows) {
                // SAFETY: the slots hold values, and a type that is encoded in memory has no padding.
                unsafe {
                    if descriptor.is_encoded_in_memory() {
                        values.bytes(std::slice::from_raw_parts(
                            column.value(slots.start),
                            slots.len() * descriptor.size(),
                        ));
                    } else {
                        descriptor.encode(column.value(slots.start), slots.len(), &mut values.buffer)?;
                        values.flush_if_full();
                    }
                }
            }
        }
        values.number(counts.finish());
        Ok([holders.finish(), values.finish()])
    }
}
