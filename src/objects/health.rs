//! Telling the user of dynamic objects that have blown up, left the ground, or been pressed into each other.

use super::contact::Manifold;
use super::run::Objects;
use crate::error::Error;
use crate::scene::Role;
use crate::state::{BodyId, Party};

/// Only so many objects are named in warnings of their own.
const MAX_NAMED: usize = 5;
/// An overlap of this share of the thinner object's thickness, under a load, is more than a solve's error.
const DEEP_SHARE: f64 = 0.4;

impl Objects {
    pub(super) fn blow_up_of(&self, body: BodyId) -> Error {
        Error::Run(format!(
            "object \"{}\" blew up at step {}: its place or speed is out of all bounds. Look for an extreme `velocity`, \
             `spin`, `force`, spring, `mass` or density, or for something on a path that crushes it",
            self.world.name(Party::Object(self.world.scene.bodies[body].root)),
            self.run.step,
        ))
    }

    /// Warns once of each dynamic object that the terrain should carry, but that lies under it.
    pub(super) fn warn_of_strays(&mut self) {
        let world = &self.world;
        let run = &mut self.run;
        let (Some(terrain), Some(ground)) = (&world.scene.terrain, world.ground) else { return };
        let up = world.scene.dimensions.up();
        for &body in &run.bodies.awake {
            let rigid = &run.bodies.states[body].rigid;
            let index = world.scene.bodies[body].root;
            let root = &world.scene.objects[index];
            let height = terrain.heightmap.height_under(rigid.center);
            let level = height.unwrap_or(ground.min.dot(up));
            let is_under =
                rigid.center.dot(up) < level && root.shape.bounds(world.pose_on(index, rigid)).max.dot(up) < level;
            let should_be_carried =
                || root.role == Role::Solid && world.can_meet([Party::Object(index), Party::Terrain]);
            if !(is_under && should_be_carried() && run.strays.insert(body)) {
                continue;
            }
            let what = match height {
                Some(_) => {
                    "is under the terrain. It started there, came in by an edge or a hole, or was pressed through by an object on a path"
                }
                None => "has fallen off the terrain or through a hole. A `domain` with walls would keep it in",
            };
            if run.strays.len() <= MAX_NAMED {
                self.warnings.push(format!("at step {}, object \"{}\" {what}", run.step, root.name));
            } else if run.strays.len() == MAX_NAMED + 1 {
                self.warnings.push("more objects are below the terrain. The report has their positions".to_owned());
            }
        }
    }

    /// Warns once if two solids lie deep in each other.
    pub(super) fn warn_of_deep_overlaps(&mut self) {
        if self.run.has_warned_of_overlap {
            return;
        }
        let is_deep = |manifold: &&Manifold| {
            manifold.distance < -DEEP_SHARE * manifold.law.scale.thickness && manifold.is_loaded()
        };
        let Some(manifold) = self.run.bodies.manifolds.iter().find(is_deep) else { return };
        let [a, b] = manifold.key.parties.map(|party| self.world.name(party));
        self.warnings.push(format!(
            "at step {}, \"{a}\" and \"{b}\" overlap by {:.3} m, and are being moved apart. They started so, or something \
             on a path or far heavier has pressed them together. Move them, or let one ignore the other",
            self.run.step, -manifold.distance,
        ));
        self.run.has_warned_of_overlap = true;
    }
}
