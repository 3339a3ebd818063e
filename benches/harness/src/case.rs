//! One library's world, ready to do one workload.

use std::hint::black_box;

use crate::heap;

/// What a case is built for.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The number of entities.
    pub size: u32,
    /// The threads that parallel work may use.
    pub threads: usize,
}

/// A world, the work to time on it, and the checksum of the result.
pub struct Case {
    subject: Box<dyn Subject>,
    operations: u64,
}

impl Case {
    /// One call of `pass` does `operations` units of work, by which its time is divided. Whatever is not the
    /// library's memory, such as a list of ids, belongs in the closures and not in `world`.
    pub fn new<W: 'static>(
        world: W,
        operations: u64,
        pass: impl FnMut(&mut W) + 'static,
        checksum: impl FnOnce(&mut W) -> u64 + 'static,
    ) -> Self {
        Self { subject: Box::new(Parts { pass, checksum, world }), operations: operations.max(1) }
    }

    /// The units of work in one pass.
    pub fn operations(&self) -> u64 {
        self.operations
    }

    /// Does the work `passes` times.
    pub fn run(&mut self, passes: u64) {
        self.subject.run(passes);
    }

    pub(crate) fn finish(self) -> Outcome {
        self.subject.finish()
    }
}

pub(crate) struct Outcome {
    pub checksum: u64,
    pub bytes: Option<usize>,
}

trait Subject {
    fn run(&mut self, passes: u64);
    fn finish(self: Box<Self>) -> Outcome;
}

// The world comes last so that it is dropped last: the closures may hold queries into it.
struct Parts<P, C, W> {
    pass: P,
    checksum: C,
    world: W,
}

impl<P: FnMut(&mut W), C: FnOnce(&mut W) -> u64, W> Subject for Parts<P, C, W> {
    fn run(&mut self, passes: u64) {
        for _ in 0..passes {
            (self.pass)(black_box(&mut self.world));
        }
    }

    fn finish(self: Box<Self>) -> Outcome {
        let Parts { pass, checksum, mut world } = *self;
        drop(pass);
        let checksum = checksum(&mut world);
        Outcome { checksum, bytes: heap::freed_by_dropping(world) }
    }
}
