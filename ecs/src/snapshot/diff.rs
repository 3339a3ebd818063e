//! Where two states differ: entity, component, instance and field.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::{self, Display, Formatter, Write};

use super::state::{EntityState, State};
use super::text::Word;
use super::value::Value;
use crate::entity::Entity;

/// A diff with more changes is summarised, and shows only so many.
const SHOWN_CHANGES: usize = 20;
const SHOWN_CHARS: usize = 200;

/// What [`State::diff`] found.
///
/// It prints a line for each change. If there are many, it prints a summary and the first few; `{:#}` prints all, in full.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// Entities first, in id order, then resources.
    pub changes: Vec<Change>,
}

/// One difference.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Change {
    /// An entity's id and name, such as `#3 mill`, or `world`.
    pub subject: String,
    /// The type of the component or resource. It is empty for a change to the subject itself.
    pub component: String,
    /// Which instance, counting from 0, if the entity has several in either state.
    pub instance: Option<usize>,
    /// The path to the field, such as `ports[2].item`. It is empty for a whole value.
    pub field: String,
    /// The old value; `None` if it was added.
    pub before: Option<Value>,
    /// The new value; `None` if it was removed.
    pub after: Option<Value>,
}

impl State {
    /// What changed from this state to `after`.
    ///
    /// Entities are matched by name, and the rest by id. References to matched entities are equal, and an entity's new id
    /// is reported only if nothing else differs, so that one more entity does not bury the diff.
    pub fn diff(&self, after: &State) -> Diff {
        let mut pairs = match_entities(&self.entities, &after.entities);
        pairs.sort_by_key(|(before, after)| after.or(*before).map(|entity| entity.id));
        let olds = pairs.iter().filter_map(|&(old, new)| old.map(|old| (old.id, (old, new.map(|new| new.id)))));
        let news = after.entities.iter().map(|new| (new.id, new));
        let mut walk =
            Walk { olds: olds.collect(), news: news.collect(), here: Change::default(), changes: Vec::new() };
        pairs.iter().for_each(|&(before, after)| walk.entity(before, after));

        walk.here = Change { subject: "world".to_owned(), ..Change::default() };
        for name in self.resources.keys().chain(after.resources.keys()).collect::<BTreeSet<_>>() {
            walk.here.component.clone_from(name);
            walk.value(self.resources.get(name), after.resources.get(name));
        }
        walk.here.component.clear();
        let id = |entity: Entity| Value::Int(entity.id().into());
        walk.part(format_args!("next id"), Some(&id(self.next_entity)), Some(&id(after.next_entity)));
        if walk.changes.is_empty() {
            for (before, after) in pairs.into_iter().filter_map(|(before, after)| before.zip(after)) {
                walk.here.subject = after.title();
                walk.part(format_args!("id"), Some(&id(before.id)), Some(&id(after.id)));
            }
        }
        Diff { changes: walk.changes }
    }
}

type Pair<T> = (Option<T>, Option<T>);

/// Pairs items of equal keys, in order where a key repeats, and returns those that are left on each side.
fn pair_by<K: Ord, T: Copy>(sides: [Vec<T>; 2], key: impl Fn(T) -> Option<K>, pairs: &mut Vec<Pair<T>>) -> [Vec<T>; 2] {
    let [mut before, after] = sides;
    let mut waiting = BTreeMap::<_, VecDeque<_>>::new();
    after.iter().enumerate().for_each(|(index, &new)| waiting.entry(key(new)).or_default().push_back(index));
    waiting.remove(&None);
    let mut after: Vec<_> = after.into_iter().map(Some).collect();
    before.retain(|&old| {
        let partner = waiting.get_mut(&key(old)).and_then(VecDeque::pop_front);
        partner.map(|index| pairs.push((Some(old), after[index].take()))).is_none()
    });
    [before, after.into_iter().flatten().collect()]
}

fn unpaired<T>([before, after]: [Vec<T>; 2]) -> impl Iterator<Item = Pair<T>> {
    before.into_iter().map(|old| (Some(old), None)).chain(after.into_iter().map(|new| (None, Some(new))))
}

fn match_entities<'a>(before: &'a [EntityState], after: &'a [EntityState]) -> Vec<Pair<&'a EntityState>> {
    let mut pairs = Vec::new();
    let rest = pair_by(
        [before.iter().collect(), after.iter().collect()],
        |entity: &EntityState| entity.name.as_ref(),
        &mut pairs,
    );
    let rest = pair_by(rest, |entity| Some(entity.id), &mut pairs);
    pairs.extend(unpaired(rest));
    pairs
}

struct Walk<'a> {
    /// Each entity of the old state, with its id in the new one.
    olds: BTreeMap<Entity, (&'a EntityState, Option<Entity>)>,
    news: BTreeMap<Entity, &'a EntityState>,
    /// The place that is being compared.
    here: Change,
    changes: Vec<Change>,
}

impl Walk<'_> {
    fn entity(&mut self, before: Option<&EntityState>, after: Option<&EntityState>) {
        self.here =
            Change { subject: after.or(before).map(EntityState::title).unwrap_or_default(), ..Change::default() };
        let (Some(before), Some(after)) = (before, after) else {
            let whole = |entity: &EntityState| {
                let value = |instances: &[Value]| {
                    if let [only] = instances { only.clone() } else { Value::List(instances.to_vec()) }
                };
                Value::Fields(
                    entity.components.iter().map(|(name, instances)| (name.clone(), value(instances))).collect(),
                )
            };
            return self.changes.push(Change {
                before: before.map(whole),
                after: after.map(whole),
                ..self.here.clone()
            });
        };
        let [old, new] =
            [before, after].map(|entity| (entity.name.clone().map(Value::Word), Value::Bool(entity.is_dormant)));
        self.part(format_args!("name"), old.0.as_ref(), new.0.as_ref());
        self.part(format_args!("dormant"), Some(&old.1), Some(&new.1));
        for name in before.components.keys().chain(after.components.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = [before, after].map(|entity| entity.components.get(name).map_or(&[][..], Vec::as_slice));
            let count = old.len().max(new.len());
            self.here.component.clone_from(name);
            for index in 0..count {
                self.here.instance = (count > 1).then_some(index);
                self.value(old.get(index), new.get(index));
            }
        }
    }

    fn part(&mut self, step: fmt::Arguments<'_>, before: Option<&Value>, after: Option<&Value>) {
        let len = self.here.field.len();
        _ = self.here.field.write_fmt(step);
        self.value(before, after);
        self.here.field.truncate(len);
    }

    fn value(&mut self, before: Option<&Value>, after: Option<&Value>) {
        if let (Some(Value::List(old)), Some(Value::List(new))) = (before, after) {
            for index in 0..old.len().max(new.len()) {
                self.part(format_args!("[{index}]"), old.get(index), new.get(index));
            }
        } else if let (Some(old), Some(new)) = (before.and_then(Value::entries), after.and_then(Value::entries)) {
            let (mut pairs, dot) = (Vec::new(), if self.here.field.is_empty() { "" } else { "." });
            let rest =
                pair_by([old.iter().collect(), new.iter().collect()], |entry: &(String, _)| Some(&entry.0), &mut pairs);
            for (old, new) in pairs.into_iter().chain(unpaired(rest)) {
                let key = old.or(new).map_or("", |entry| &entry.0);
                self.part(format_args!("{dot}{key}"), old.map(|entry| entry.1), new.map(|entry| entry.1));
            }
        } else if !self.is_same(before, after) {
            let before = before.map(|value| titled(value, |id| Some(self.olds.get(&id)?.0)));
            let after = after.map(|value| titled(value, |id| self.news.get(&id).copied()));
            self.changes.push(Change { before, after, ..self.here.clone() });
        }
    }

    /// Values are compared as text, which is all that a parsed state keeps, and which tells `0.0` from `-0.0`.
    fn is_same(&self, before: Option<&Value>, after: Option<&Value>) -> bool {
        match (before, after) {
            (Some(Value::Int(old)), Some(Value::Int(new))) => old == new,
            (Some(Value::Entity(old)), Some(Value::Entity(new))) => {
                self.olds.get(old).and_then(|&(_, now)| now).unwrap_or(*old) == *new
            }
            _ => before.map(Value::to_string) == after.map(Value::to_string),
        }
    }
}

/// Adds its name to a reference to an entity that has one.
fn titled<'a>(value: &Value, find: impl Fn(Entity) -> Option<&'a EntityState>) -> Value {
    let entity = if let Value::Entity(id) = value { find(*id).filter(|entity| entity.name.is_some()) } else { None };
    entity.map_or_else(|| value.clone(), |entity| Value::Word(entity.title()))
}

impl Diff {
    /// Whether the two states are the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    fn write_summary(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut counts = BTreeMap::<String, usize>::new();
        for change in &self.changes {
            let outer_field = change.field.split(['.', '[']).next().unwrap_or_default();
            let kind = match path(&change.component, None, outer_field) {
                path if !path.is_empty() => path,
                _ => if change.before.is_none() { "entities added" } else { "entities removed" }.to_owned(),
            };
            *counts.entry(kind).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        writeln!(f, "{} differences:", self.changes.len())?;
        let rest: usize = counts.drain(SHOWN_CHANGES.min(counts.len())..).map(|(_, count)| count).sum();
        counts.extend((rest > 0).then(|| ("others".to_owned(), rest)));
        counts.iter().try_for_each(|(kind, count)| writeln!(f, "{count:8}  {kind}"))
    }
}

fn path(component: &str, instance: Option<usize>, field: &str) -> String {
    if component.is_empty() {
        return field.to_owned();
    }
    let instance = instance.map(|index| format!("[{index}]")).unwrap_or_default();
    format!("{}{instance}{}{field}", Word(component), if field.is_empty() || field.starts_with('[') { "" } else { "." })
}

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return writeln!(f, "no differences");
        } else if self.changes.len() > SHOWN_CHANGES {
            self.write_summary(f)?;
        }
        let shown = if f.alternate() { self.changes.len() } else { self.changes.len().min(SHOWN_CHANGES) };
        self.changes[..shown].iter().try_for_each(|change| change.fmt(f).and_then(|()| f.write_char('\n')))?;
        match self.changes.len() - shown {
            0 => Ok(()),
            more => writeln!(f, "and {more} more"),
        }
    }
}

/// One line. A long value that was added or removed is cut short, except by `{:#}`.
impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let path = path(&self.component, self.instance, &self.field);
        write!(f, "{}: {path}{}", self.subject, if path.is_empty() { "" } else { ": " })?;
        let (verb, text) = match (&self.before, &self.after) {
            (Some(before), Some(after)) => return write!(f, "{before} -> {after}"),
            (Some(before), None) => ("removed", before.to_string()),
            (None, after) => ("added", after.as_ref().map(Value::to_string).unwrap_or_default()),
        };
        match text.char_indices().nth(SHOWN_CHARS).filter(|_| !f.alternate()) {
            Some((end, _)) => write!(f, "{verb} {}...", &text[..end]),
            None => write!(f, "{verb} {text}"),
        }
    }
}
