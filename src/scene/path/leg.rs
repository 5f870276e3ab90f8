//! A path's keys, and the motion from one key to the next.

use glam::DVec3;

use super::orientation::Orientation;
use crate::geometry::Pose;
use crate::scene::ease::Ease;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub time: f64,
    pub position: DVec3,
    pub orientation: Orientation,
    /// How it is reached from the key before.
    pub ease: Ease,
}

/// The way from one key to the next.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub from: Key,
    pub to: Key,
}

impl Leg {
    pub fn duration(self) -> f64 {
        self.to.time - self.from.time
    }

    /// An upper bound on the angle turned through, in radians.
    pub fn angle(self) -> f64 {
        self.from.orientation.angle_to(self.to.orientation)
    }

    pub fn length(self) -> f64 {
        self.from.position.distance(self.to.position)
    }

    /// The highest speed of any point within `reach` of the position.
    pub fn top_speed(self, reach: f64) -> f64 {
        (self.length() + reach * self.angle()) / self.duration() * self.to.ease.top_pace()
    }

    pub fn pose_at(self, time_share: f64) -> Pose {
        let Self { from, to } = self;
        let way = to.ease.way_at(time_share);
        Pose {
            position: from.position + (to.position - from.position) * way,
            rotation: from.orientation.towards(to.orientation, way),
        }
    }

    pub fn velocity_at(self, time_share: f64) -> DVec3 {
        (self.to.position - self.from.position) / self.duration() * self.to.ease.pace_at(time_share)
    }

    /// The three parts of its spin, in radians for each duration of the leg.
    pub fn spins_at(self, time_share: f64) -> [DVec3; 3] {
        let Self { from, to } = self;
        let parts = from.orientation.spins_towards(to.orientation, to.ease.way_at(time_share));
        parts.map(|part| part * to.ease.pace_at(time_share))
    }

    /// Whether it speeds up and slows down. One that goes nowhere does not, whatever its key says.
    pub fn is_eased(self) -> bool {
        self.to.ease != Ease::Linear && self.top_speed(1.0) > 0.0
    }
}
