//! The reverse lookup of one relationship type: from a target to the entities that name it.
//!
//! A target can be overwritten through any `&mut`, so the index only notes what may have changed, and catches up when
//! it is next asked. It is derived data: never saved, and built anew in a fork.

use std::collections::BTreeSet;

use crate::entity::Entity;

const LAST: Entity = Entity::from_id(u64::MAX);

#[derive(Default)]
pub(crate) struct LinkIndex {
    /// (holder, target)
    forward: BTreeSet<(Entity, Entity)>,
    /// (target, holder)
    reverse: BTreeSet<(Entity, Entity)>,
    /// The holders that may have changed; `None` if any may have.
    stale: Option<Vec<Entity>>,
}

impl LinkIndex {
    pub fn invalidate_all(&mut self) {
        self.stale = None;
    }

    pub fn invalidate(&mut self, holder: Entity) {
        match &mut self.stale {
            Some(stale) if stale.len() < self.forward.len() + 64 => stale.push(holder),
            _ => self.invalidate_all(),
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.stale.as_ref().is_some_and(Vec::is_empty)
    }

    /// Catches up, given the (holder, target) pairs of one holder, or of all for `None`.
    pub fn refresh(&mut self, links_of: impl Fn(Option<Entity>) -> Vec<(Entity, Entity)>) {
        if let Some(stale) = self.stale.take() {
            for holder in stale {
                let old: Vec<_> = self.forward.range((holder, Entity::NONE)..=(holder, LAST)).copied().collect();
                for (_, target) in old {
                    self.forward.remove(&(holder, target));
                    self.reverse.remove(&(target, holder));
                }
                for (_, target) in links_of(Some(holder)) {
                    self.forward.insert((holder, target));
                    self.reverse.insert((target, holder));
                }
            }
        } else {
            let mut links = links_of(None);
            links.sort_unstable();
            links.dedup();
            // Most mutable queries change only payloads.
            if !self.forward.iter().eq(&links) {
                self.reverse = links.iter().map(|&(holder, target)| (target, holder)).collect();
                self.forward = links.into_iter().collect();
            }
        }
        self.stale = Some(Vec::new());
    }

    pub fn holders(&self, target: Entity) -> Vec<Entity> {
        self.reverse.range((target, Entity::NONE)..=(target, LAST)).map(|&(_, holder)| holder).collect()
    }
}
