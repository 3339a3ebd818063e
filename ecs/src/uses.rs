//! The component types that a query or bundle names, as a constant, so that the compiler can refuse one named twice.
#![allow(missing_docs)]

use std::any::{TypeId, type_name};

use crate::component::{Component, Identity};
use crate::component_type::ComponentType;
use crate::reflect::short_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only asks whether an entity holds it.
    Presence,
    /// Reads its change stamps.
    Stamps,
    /// A shared borrow; in a bundle, instances of a multi-instance type.
    Shared,
    /// A mutable borrow; in a bundle, the one value of a single-instance type.
    Exclusive,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub mode: Mode,
    pub type_id: fn() -> TypeId,
    pub describe: fn() -> ComponentType,
    path: fn() -> &'static str,
    identity: Option<Identity>,
}

impl Use {
    pub fn name(&self) -> String {
        short_name((self.path)())
    }

    const fn takes_values(&self) -> bool {
        matches!(self.mode, Mode::Shared | Mode::Exclusive)
    }
}

#[derive(Clone, Copy)]
pub enum Uses {
    One(Use),
    Many(&'static [Uses]),
}

impl Uses {
    pub const NOTHING: Self = Self::Many(&[]);

    pub const fn of<T: Component>(mode: Mode) -> Self {
        let (type_id, describe, path) = (TypeId::of::<T>, ComponentType::of::<T>, type_name::<T>);
        Self::One(Use { mode, type_id, describe, path, identity: T::IDENTITY })
    }

    pub const fn count(&self) -> usize {
        let Self::Many(parts) = self else { return 1 };
        let (mut count, mut index) = (0, 0);
        while index < parts.len() {
            count += parts[index].count();
            index += 1;
        }
        count
    }

    /// The use at this place, counting from the left.
    pub const fn get(&self, mut index: usize) -> &Use {
        match self {
            Self::One(only) => only,
            Self::Many(parts) => {
                let mut part = 0;
                while index >= parts[part].count() {
                    index -= parts[part].count();
                    part += 1;
                }
                parts[part].get(index)
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Use> + Clone {
        (0..self.count()).map(|index| self.get(index))
    }

    pub const fn count_in_mode(&self, mode: Mode) -> usize {
        let (mut count, mut index) = (0, 0);
        while index < self.count() {
            count += (self.get(index).mode as u8 == mode as u8) as usize;
            index += 1;
        }
        count
    }

    /// Looks for a type that is taken exclusively, and taken again.
    pub const fn verdict(&self) -> Verdict {
        let (count, mut verdict, mut pair) = (self.count(), Verdict::Sound, 0);
        while pair < count * count {
            let (a, b) = (self.get(pair / count), self.get(pair % count));
            if pair / count != pair % count && matches!(a.mode, Mode::Exclusive) && b.takes_values() {
                match (a.identity, b.identity) {
                    (Some(a), Some(b)) if same_text(a.key, b.key) => return Verdict::Clash(a),
                    (None, None) => verdict = Verdict::AskAtRunTime,
                    _ => {}
                }
            }
            pair += 1;
        }
        verdict
    }

    /// The name of a type that is taken exclusively, and taken again.
    pub fn clash(&self) -> Option<String> {
        let takers = |taken: &Use| {
            self.iter().filter(|other| other.takes_values() && (other.type_id)() == (taken.type_id)()).count()
        };
        self.iter().find(|taken| taken.mode == Mode::Exclusive && takers(taken) > 1).map(Use::name)
    }
}

pub enum Verdict {
    Sound,
    Clash(Identity),
    /// Two generic types are involved, which only their `TypeId`s can tell apart.
    AskAtRunTime,
}

const fn same_text(a: &str, b: &str) -> bool {
    let (a, b, mut index) = (a.as_bytes(), b.as_bytes(), 0);
    while index < a.len() && index < b.len() && a[index] == b[index] {
        index += 1;
    }
    index == a.len() && index == b.len()
}
