//! The keys of `vehicle` and `dock`.

use super::entity::{EntityReader, Need};
use super::read_all;
use crate::blueprint::{BatterySpec, DockSpec, StopSpec, VehicleSpec};
use crate::content::{Amount, FilterId};
use crate::input::{Field, Keys, Value};

pub(super) fn vehicle<'a>(reader: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<VehicleSpec> {
    let speed = keys.required("speed").and_then(Field::ratio);
    let battery = battery(keys);
    let need = Need::Stop { cells: battery.flatten().map_or(0, |battery| battery.cells) };
    let field = keys.required("route")?;
    let route = read_all(field.list()?.map(|field| stop(reader, field, need)))?;
    if route.is_empty() {
        return field.error("a route needs at least one stop");
    }
    Some(VehicleSpec { speed: speed?, route, battery: battery? })
}

fn battery(keys: &mut Keys<'_>) -> Option<Option<BatterySpec>> {
    let Some(cells) = keys.optional("cells") else {
        return match keys.optional("charge").or(keys.optional("range")) {
            Some(stray) => stray.error(format!("`{}` means nothing without `cells`", stray.key())),
            None => Some(None),
        };
    };
    let cells = cells.integer(1..=u16::MAX);
    let most = cells.unwrap_or(u16::MAX);
    let charge = keys.or("charge", most, |charge| charge.integer(0..=most));
    let range = keys.required("range").and_then(Field::ratio);
    Some(Some(BatterySpec { cells: cells?, charge: charge?, range: range? }))
}

fn stop<'a>(reader: &mut EntityReader<'a, '_>, field: Field<'a>, need: Need) -> Option<StopSpec> {
    if !matches!(field.value(), Value::Table(_)) {
        return Some(StopSpec { stop: reader.link(field, need)?, unload: None, load: None });
    }
    field.table(|keys| {
        let stop = keys.required("stop").and_then(|stop| reader.link(stop, need));
        let [unload, load] = ["unload", "load"].map(|key| {
            keys.or(key, None, |cargo| match cargo.value() {
                Value::Bool(all) => Some(all.then_some(FilterId::ANY)),
                _ => reader.catalog.filter(cargo).map(Some),
            })
        });
        Some(StopSpec { stop: stop?, unload: unload?, load: load? })
    })
}

/// `store` is the entity's store, if that could be read.
pub(super) fn dock<'a>(
    reader: &mut EntityReader<'a, '_>,
    keys: &mut Keys<'a>,
    store: Option<&[Amount]>,
) -> Option<DockSpec> {
    let [takes, gives, cell] = ["takes", "gives", "cell"].map(|key| {
        let field = keys.required(key)?;
        let (item, name, store) = (reader.catalog.item(field)?, field.text()?, store?);
        if store.binary_search_by_key(&name, |limit| &reader.catalog.content[limit.item].name).is_err() {
            return field.error(format!("a dock's items must be in its entity's `store`, and `{name}` is not"));
        }
        Some(item)
    });
    Some(DockSpec { takes: takes?, gives: gives?, cell: cell? })
}
