//! Telling the user of dynamic objects that have blown up or left the ground.

use super::Objects;
use crate::error::{Error, Result};
use crate::scene::Role;
use crate::state::Party;

/// Beyond these, in m, m/s and rad/s, the numbers mean nothing.
const FURTHEST: f64 = 1e12;
const FASTEST: f64 = 1e8;
const MAX_NAMED: usize = 5;

impl Objects {
    pub(super) fn check_for_blow_up(&self) -> Result<()> {
        let mut movers = self.run.movers.iter();
        let wild = movers.position(|mover| {
            let is_sane =
                mover.center.length() < FURTHEST && mover.velocity.length().max(mover.spin.length()) < FASTEST;
            mover.is_dynamic
                && !(is_sane && mover.velocity.is_finite() && mover.spin.is_finite() && mover.rotation.is_finite())
        });
        let Some(body) = self.run.solver.blown_up().or(wild) else { return Ok(()) };
        Err(Error::Run(format!(
            "object \"{}\" blew up at step {}: its place or speed is out of all bounds. Look for an extreme `velocity`, \
             `spin`, `mass` or density, or for something on a path that crushes it",
            self.stage.name(Party::Object(self.stage.scene.bodies[body].root)),
            self.run.step,
        )))
    }

    /// Warns once of each dynamic object that the terrain should carry, but that lies under it.
    pub(super) fn watch_for_strays(&mut self) {
        let (stage, run) = (&self.stage, &mut self.run);
        let (Some(terrain), Some(ground)) = (&stage.scene.terrain, stage.ground) else { return };
        let up = stage.scene.dimensions.up();
        for (index, body) in stage.scene.bodies.iter().enumerate() {
            let (mover, root, party) = (&run.movers[index], &stage.scene.objects[body.root], Party::Object(body.root));
            if !(mover.is_dynamic && mover.is_moving && root.role == Role::Solid) {
                continue;
            }
            let height = terrain.heightmap.height_under(mover.center);
            let is_under = |level: f64| {
                mover.center.dot(up) < level
                    && root.shape.bounds(stage.pose_of(body.root, &run.movers)).max.dot(up) < level
            };
            if !is_under(height.unwrap_or(ground.min.dot(up)))
                || !stage.filters(party).meets(stage.filters(Party::Terrain))
                || !run.strays.insert(index)
            {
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

    /// Warnings that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
