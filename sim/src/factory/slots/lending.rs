//! How the slots are lent to the threads of a pass.

use std::ops::Deref;

use cogline_ecs::{Res, ResMut, SystemParam, World};

use super::array::Slots;
use super::filter::SlotFilters;
use super::ledger::Ledger;
use super::neighbourhood::Neighbourhood;
use super::reader::SlotReader;
use super::writer::SlotWriter;
use crate::base::content::Content;
use crate::base::resources::Resources;
use crate::factory::catalog::Catalog;

/// The resources that a system asks for in order to move items.
#[derive(SystemParam)]
pub(crate) struct SlotResources<'w> {
    pub slots: ResMut<'w, Slots>,
    ledger: ResMut<'w, Ledger>,
    filters: Res<'w, SlotFilters>,
    catalog: Res<'w, Catalog>,
}

/// The slots and the ledger, lent to the threads of one pass. Changes go through a [`writer`](Self::writer).
#[derive(Clone, Copy)]
pub(crate) struct SlotPass<'a> {
    reader: SlotReader<'a>,
    ledger: &'a Ledger,
}

impl<'a> SlotPass<'a> {
    fn new(slots: &'a mut Slots, ledger: &'a mut Ledger, filters: &'a SlotFilters, content: &'a Content) -> Self {
        slots.writers.begin_pass();
        ledger.prepare();
        Self { reader: SlotReader::new(slots, filters, content), ledger }
    }

    pub fn of(SlotResources { slots, ledger, filters, catalog }: &'a mut SlotResources) -> Self {
        Self::new(slots, ledger, filters, &catalog.content)
    }

    /// As [`SlotReader::remembering`].
    pub fn remembering(self) -> Self {
        Self { reader: self.reader.remembering(), ..self }
    }

    /// A writer for one job that may run beside others: one entity, or the turns at one ring. No two writers of a pass
    /// may change the same ring, and a debug build panics if they do.
    #[inline(always)]
    pub fn writer(&self) -> SlotWriter<'a> {
        SlotWriter::new(self.reader, self.ledger, None)
    }

    /// A writer for a job of one shard, which must then [settle](Neighbourhood::settle).
    #[inline(always)]
    pub fn writer_in<'b>(&self, neighbourhood: &'b Neighbourhood) -> SlotWriter<'b>
    where
        'a: 'b,
    {
        SlotWriter::new(self.reader, self.ledger, Some(neighbourhood))
    }
}

impl<'a> Deref for SlotPass<'a> {
    type Target = SlotReader<'a>;

    fn deref(&self) -> &SlotReader<'a> {
        &self.reader
    }
}

/// Lends the slots and the ledger outside a system.
pub(crate) fn with_slots<T>(world: &mut World, act: impl FnOnce(&World, &SlotWriter) -> T) -> T {
    let mut slots = world.take_resource::<Slots>();
    let mut ledger = world.take_resource::<Ledger>();
    let content = &world.expect_resource::<Catalog>().content;
    let result = act(world, &SlotPass::new(&mut slots, &mut ledger, world.expect_resource(), content).writer());
    world.insert_resource(slots);
    world.insert_resource(ledger);
    result
}
