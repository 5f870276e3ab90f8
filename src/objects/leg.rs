//! A stretch of time in which a body's motion does not change abruptly.

use glam::{DQuat, DVec3};

use super::rigid::RigidState;
use super::world::World;
use crate::geometry::{Bounds, turn_between};
use crate::scene::{Motion, Path};
use crate::state::{BodyId, ObjectId, Passing, Stretch};

/// Beyond this many radians, two rotations no longer tell which way a body has turned between them.
const LARGE_TURN: f64 = 2.0;

/// For a body on a path, the time between two keys or a part of it. For a dynamic body, one of its substeps.
#[derive(Debug, Clone, Copy)]
pub struct Leg {
    pub start: f64,
    pub end: f64,
    pub from: RigidState,
    pub to: RigidState,
}

/// A bound on an object's motion: every point of its outline moves at `velocity`, give or take the speed `deviation`.
#[derive(Debug, Clone, Copy, Default)]
pub struct MotionBound {
    pub velocity: DVec3,
    pub deviation: f64,
}

impl MotionBound {
    pub fn top_speed(self) -> f64 {
        self.velocity.length() + self.deviation
    }
}

impl Leg {
    pub fn still(state: RigidState, start: f64, end: f64) -> Self {
        Self { start, end, from: state, to: state }
    }

    /// There must be no key between the two times.
    pub fn of_path(world: &World, path: &Path, start: f64, end: f64) -> Self {
        let [from, to] = [start, end].map(|time| RigidState::on_path(path, time, world.instant));
        Self { start, end, from, to }
    }

    /// A path from one time to another, cut at its keys.
    pub fn along<'a>(world: &'a World, path: &'a Path, start: f64, end: f64) -> impl Iterator<Item = Self> + 'a {
        path.legs(start, end, world.instant).map(|(start, end)| Self::of_path(world, path, start, end))
    }

    /// The state of the body whose leg it is.
    pub fn state_at(&self, world: &World, body: BodyId, time: f64) -> RigidState {
        let Self { start, end, from, to } = *self;
        let share = (time - start) / (end - start);
        match &world.scene.bodies[body].motion {
            // The leg may start or end at a key, so the velocity is read an instant towards its middle.
            Motion::Path(path) => RigidState::on_path(path, time, world.instant.copysign(0.5 - share)),
            Motion::Dynamic { .. } if time < end => RigidState {
                center: from.center + share * (to.center - from.center),
                rotation: DQuat::from_scaled_axis(share * self.turn()) * from.rotation,
                velocity: from.velocity.lerp(to.velocity, share),
                spin: from.spin.lerp(to.spin, share),
            },
            _ => to,
        }
    }

    /// Bounds the motion of one of its body's objects.
    pub fn motion_bound(&self, world: &World, object: ObjectId) -> MotionBound {
        let duration = self.end - self.start;
        let velocity = (self.to.center - self.from.center) / duration;
        let body = &world.scene.bodies[world.scene.objects[object].body];
        let arm = world.scene.objects[object].local.position.distance(body.center) + world.turning_radius(object);
        let deviation = match &body.motion {
            Motion::Fixed => 0.0,
            Motion::Dynamic { .. } => arm * self.turn().length() / duration,
            Motion::Path(path) if path.is_straight() => {
                arm * path.top_spin_at(self.start.midpoint(self.end))
                    + path.top_change_of_velocity(self.start, self.end)
            }
            Motion::Path(_) => body.top_speed + velocity.length(),
        };
        MotionBound { velocity, deviation }
    }

    /// A box that holds an object of its body throughout, and whatever has not yet parted from that object.
    pub fn bounds(&self, world: &World, object: ObjectId) -> Bounds {
        let bound = self.motion_bound(world, object);
        let duration = self.end - self.start;
        let shape = &world.scene.objects[object].shape;
        let pose = world.pose_on(object, &self.from);
        // However fast it turns, it stays within its body's reach of the centre.
        let deviation = match &world.scene.bodies[world.scene.objects[object].body] {
            body if body.is_dynamic() => (bound.deviation * duration).min(2.0 * body.reach),
            _ => bound.deviation * duration,
        };
        shape.bounds(pose).swept(bound.velocity * duration).grown(deviation + world.scales[object].release())
    }

    /// The same for several legs together.
    pub fn bounds_of_all(legs: &[Self], world: &World, object: ObjectId) -> Bounds {
        legs.iter().map(|leg| leg.bounds(world, object)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The leg as the measures take it.
    pub fn stretch_of(&self, body: BodyId) -> Stretch {
        let passing =
            |time, RigidState { center, rotation, velocity, spin }| Passing { time, center, rotation, velocity, spin };
        Stretch { body, ends: [passing(self.start, self.from), passing(self.end, self.to)] }
    }

    fn turn(&self) -> DVec3 {
        let by_spin = self.from.spin * (self.end - self.start);
        if by_spin.length() > LARGE_TURN { by_spin } else { turn_between(self.from.rotation, self.to.rotation) }
    }
}
