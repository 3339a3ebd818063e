//! Inserters in a frame.

use cogline_ecs::All;

use super::arm::Inserter;
use super::kind::InserterKinds;
use super::reach::Reach;
use crate::base::content::Amount;
use crate::base::resources::Resources;
use crate::factory::Disabled;
use crate::factory::frame::{Canvas, ThingKind};
use crate::factory::power::{Capacitor, shift};
use crate::factory::slots::{Hand, SlotReader};
use crate::factory::timesheet::{Worker, present_status};

type Parts<'a> = (&'a Inserter, All<&'a Reach>, Option<&'a Capacitor>, Option<&'a Disabled>);

pub(crate) fn sketch(canvas: &mut Canvas) {
    let kinds = canvas.world.expect_resource::<InserterKinds>();
    let reader = SlotReader::of(canvas.world).remembering();
    let own_time = canvas.clock();
    canvas.claim::<Parts>(|thing, (inserter, reaches, capacitor, disabled)| {
        let kind = &kinds[inserter.kind];
        let Hand { item, count } = inserter.hand;
        thing.kind = ThingKind::Inserter;
        thing.status = Some(present_status(inserter.wish(kinds, &reader), capacitor, disabled.is_some()));
        thing.progress = inserter.swing(kind, shift(capacitor, kind.power, own_time(disabled)));
        thing.hand = (count > 0).then_some(Amount { item, count });
        if let Some(reach) = reaches.first().filter(|reach| reach.inserter == 0) {
            thing.facing = Some(reach.way());
            thing.reach = reach.tiles();
        }
    });
}
