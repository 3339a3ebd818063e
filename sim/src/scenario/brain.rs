//! The keys of `brain`.

use super::entity::EntityReader;
use crate::blueprint::BrainSpec;
use crate::input::{Entry, Field, Keys, Node, Span, Table};

pub(super) fn brain<'a>(_: &mut EntityReader<'a, '_>, keys: &mut Keys<'a>) -> Option<BrainSpec> {
    let id = keys.or("id", None, |id| id.integer(0..=u64::MAX).map(Some));
    let part = keys.or("part", "body", Field::name);
    let Some(kind) = keys.required("type").and_then(|kind| kind.choice(&[("walker", "walker")])) else {
        // Which other keys are right depends on the type.
        keys.rest();
        return None;
    };
    let path = keys.required("path")?;
    if path.text()?.is_empty() || !path.text()?.chars().all(|letter| "NESW".contains(letter)) {
        return path.error("a path is one or more of the letters N, E, S and W");
    }
    let node = Node { value: path.value().clone(), span: Span::default() };
    let settings = Table::from_iter([Entry { key: "path".into(), span: Span::default(), node }]);
    Some(BrainSpec { kind: kind.to_owned(), id: id?, part: part?.to_owned(), settings })
}
