use super::{LIGHT, Workload};
use crate::{Case, Setup, Shape, Store};

/// What it costs a query to step from one archetype to the next.
pub const FRAGMENTED: Workload =
    Workload::new("fragmented", "Updates one `f32` across 26 small archetypes; for each entity", 26 * 20, LIGHT);

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    for index in 0..setup.size {
        let extras = (u64::from(index) * 26 / u64::from(setup.size)) as u8;
        store.spawn_shaped(index, Shape { charge: true, extras, ..Shape::default() });
    }
    let recharge = store.recharge();
    Case::new(store, setup.size.into(), recharge, S::checksum)
}
