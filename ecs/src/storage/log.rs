//! Values in the order that they happened, kept until every system that reads them has run: events and removals.

use std::collections::BTreeSet;

use super::values::Values;
use crate::change::Stamp;
use crate::error::Result;

pub(crate) struct Log {
    pub values: Values,
    /// Each stamp at which values were added, ascending, with the index of the first of them.
    pub starts: Vec<(Stamp, usize)>,
    /// The keys of the systems that read it.
    pub readers: BTreeSet<String>,
}

impl Log {
    pub fn new(values: Values) -> Self {
        Self { values, starts: Vec::new(), readers: BTreeSet::new() }
    }

    pub fn push<T: 'static>(&mut self, value: T, now: Stamp) {
        if self.starts.last().is_none_or(|&(last, _)| last < now) {
            self.starts.push((now, self.values.len()));
        }
        self.values.push(value);
    }

    /// How many stamps, and how many values, are from `stamp` or earlier.
    fn up_to(&self, stamp: Stamp) -> (usize, usize) {
        let stamps = self.starts.partition_point(|&(start, _)| start <= stamp);
        (stamps, self.starts.get(stamps).map_or(self.values.len(), |&(_, index)| index))
    }

    pub fn since<T: 'static>(&self, stamp: Stamp) -> &[T] {
        &self.values.as_slice()[self.up_to(stamp).1..]
    }

    pub fn forget_up_to(&mut self, stamp: Stamp) {
        let (stamps, values) = self.up_to(stamp);
        // Emptied first, so that it matches the values even if a `Drop` panics.
        let mut starts = std::mem::take(&mut self.starts);
        self.values.drop_first(values);
        starts.drain(..stamps);
        starts.iter_mut().for_each(|(_, index)| *index -= values);
        self.starts = starts;
    }

    pub fn take_all<T: 'static>(&mut self) -> Vec<T> {
        self.starts.clear();
        self.values.take_all()
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { values: self.values.try_clone()?, starts: self.starts.clone(), readers: self.readers.clone() })
    }
}
