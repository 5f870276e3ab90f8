//! Finding what a load, a surface or a barrier is measured on.

use super::measure::Target;
use crate::scene::advice::unknown;
use crate::scene::context::Context;
use crate::scene::domain::Side;
use crate::scene::fault::{Checked, Fault};
use crate::scene::objects::{ObjectList, Role};
use crate::scene::roster::{Roster, RosterEntry};
use crate::state::ObjectId;

const TERRAIN: &str = "terrain";
const SIDES: [&str; 6] =
    ["domain.x.low", "domain.x.high", "domain.y.low", "domain.y.high", "domain.z.low", "domain.z.high"];

impl Target {
    pub(super) fn find(name: &str, context: &Context, listed: &ObjectList, roster: &Roster) -> Checked<Self> {
        let sides = &SIDES[..2 * context.dimensions.count()];
        if let Ok(object) = roster.find_object(name) {
            return Ok(Self::Objects(family_of(object, listed)));
        }
        if name == TERRAIN {
            let missing = || Fault::new("is the terrain, but the scene has none. Add a `terrain`, or name an object");
            return context.terrain.map(|_| Self::Terrain).ok_or_else(missing);
        }
        let Some(side) = sides.iter().position(|&side| side == name) else {
            let objects = roster.objects.iter().map(RosterEntry::name);
            return Err(unknown("object or side", name, objects.chain([TERRAIN]).chain(sides.iter().copied())));
        };
        match context.domain.map(|domain| domain.sides.as_flattened()[side]) {
            Some(Side::Wall) => Ok(Self::Side(side)),
            _ => Err(Fault::new(format!("{name} is no wall, so nothing touches it. Give the `domain` a wall there"))),
        }
    }

    /// Refuses objects that no particle can press on.
    pub(super) fn check_solid(&self, listed: &ObjectList, roster: &Roster) -> Checked<()> {
        let Self::Objects(family) = self else { return Ok(()) };
        let stops_particles =
            |&object: &ObjectId| listed.meets_particles(object) && roster.objects[object.index()].role == Role::Solid;
        if family.iter().any(stops_particles) {
            return Ok(());
        }
        let name = roster.objects[family[0].index()].name();
        Err(Fault::new(format!("particles pass through \"{name}\", so it bears nothing. Name a solid that they meet")))
    }
}

/// An object and all that descend from it. One pass finds them, since parents are listed before their children.
fn family_of(head: ObjectId, listed: &ObjectList) -> Vec<ObjectId> {
    let mut family = vec![head];
    for (id, object) in ObjectId::enumerate(&listed.objects).skip(head.index()) {
        if object.parent.is_some_and(|parent| family.binary_search(&parent).is_ok()) {
            family.push(id);
        }
    }
    family
}
