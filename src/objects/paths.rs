//! Where the objects on paths get to in one step.

use super::leg::Leg;
use super::rigid::RigidState;
use super::unwrapped::Unwrapped;
use super::world::World;
use crate::geometry::Bounds;
use crate::state::ObjectId;

#[derive(Default)]
pub struct Paths {
    /// Every such object that is present, by a box that holds it in this step and the next. Contacts are found at the
    /// end of a substep for the one that follows, which may belong to the next step.
    pub tree: Unwrapped,
    /// The objects that move in this step.
    pub moving: Vec<Travel>,
}

pub struct Travel {
    pub object: ObjectId,
    pub bounds: Bounds,
    /// No point of its outline goes further.
    pub length: f64,
}

impl Paths {
    pub fn new(world: &World, present: &[bool], start: f64, end: f64) -> Self {
        let mut boxes = Vec::new();
        let mut moving = Vec::new();
        for &body in &world.kinematic {
            let Some(path) = world.path_of(body) else { continue };
            let legs: Vec<Leg> = Leg::along(world, path, start, end).collect();
            let next_legs: Vec<Leg> = Leg::along(world, path, end, end + world.scene.dt).collect();
            let moves = legs.iter().any(|leg| leg.from.is_moving() || leg.to.is_moving() || leg.from != leg.to);
            for &object in world.traits[body].objects.iter().filter(|&&object| present[object]) {
                let bounds = Leg::bounds_of_all(&legs, world, object);
                let pose = world.pose_on(object, &RigidState::on_path(path, start, world.instant));
                boxes.push((object, pose, bounds.union(Leg::bounds_of_all(&next_legs, world, object))));
                if moves {
                    let length = legs
                        .iter()
                        .map(|leg| leg.motion_bound(world, object).top_speed() * (leg.end - leg.start))
                        .sum();
                    moving.push(Travel { object, bounds, length });
                }
            }
        }
        Self { tree: Unwrapped::new(&world.scene, &boxes), moving }
    }
}
