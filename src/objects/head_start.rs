//! Islands that take their step while the device is still moving the particles.
//!
//! A step needs the particles' pushes, but an island that had none in the last step will most likely have none in this
//! one. It is stepped on that guess. An island's result depends on its own members alone, so if it turns out to have
//! the same members and no push, the result stands to the last bit. Otherwise it is dropped.

use std::collections::BTreeMap;

use super::island::Island;
use crate::state::{BodyId, Push};

#[derive(Default)]
pub struct HeadStart<'a> {
    by_first_body: BTreeMap<BodyId, Island<'a>>,
}

impl<'a> HeadStart<'a> {
    /// Keeps islands that have taken the step without a push.
    pub fn of(islands: impl Iterator<Item = Island<'a>>) -> Self {
        Self { by_first_body: islands.map(|island| (island.members[0].body, island)).collect() }
    }

    /// The island of these bodies, which are in order, if the guess has held for it.
    pub fn claim(&mut self, bodies: &[BodyId], pushes: &BTreeMap<BodyId, Push>) -> Option<Island<'a>> {
        let island = self.by_first_body.remove(&bodies[0])?;
        let is_same = island.members.iter().map(|member| &member.body).eq(bodies);
        (is_same && !bodies.iter().any(|body| pushes.contains_key(body))).then_some(island)
    }
}
