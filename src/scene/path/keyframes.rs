//! A path: its keys, and the pose and velocity between them.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::orientation::Orientation;
use crate::geometry::{Bounds, Pose, turn_between};
use crate::scene::fault::{Checked, Fault};

/// Each key ends a substep of the objects, so a loop that is short enough would never let a step end.
const MAX_KEYS_PER_STEP: f64 = 1000.0;

/// A pose for every moment.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    /// At least one, by rising time.
    keys: Vec<Key>,
    looped: bool,
    /// Steady motion on top of the keys, in the frame that they are given in.
    velocity: DVec3,
    spin: DVec3,
    /// Where that frame is: in the world, or on the carrier if there is one.
    frame: Pose,
    carrier: Option<Arc<Path>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub time: f64,
    pub position: DVec3,
    pub orientation: Orientation,
}

impl Path {
    pub(super) fn through(keys: Vec<Key>) -> Self {
        Self { keys, looped: false, velocity: DVec3::ZERO, spin: DVec3::ZERO, frame: Pose::IDENTITY, carrier: None }
    }

    /// Stays in one place.
    pub fn still(pose: Pose) -> Self {
        Self::through(vec![Key {
            time: 0.0,
            position: pose.position,
            orientation: Orientation::Quaternion(pose.rotation),
        }])
    }

    /// Starts again from the first key whenever it reaches the last, which must be at the same position.
    pub fn looped(self, dt: f64) -> Checked<Self> {
        let (first, last) = (self.keys[0], self.keys[self.keys.len() - 1]);
        let turned = turn_between(first.orientation.rotation(), last.orientation.rotation()).length();
        if self.keys.len() < 2 || first.position.distance(last.position) > 1e-9 || turned > 1e-6 {
            return Err(Fault::new(
                "needs a path that ends where it starts, or it would jump. Add a last key with the first one's \
                 position and rotation (whole turns may be added)",
            ));
        }
        if (self.keys.len() - 1) as f64 * dt > MAX_KEYS_PER_STEP * (last.time - first.time) {
            return Err(Fault::new(format!(
                "would pass more than {MAX_KEYS_PER_STEP} keys in each step. Slow the path down, or lower `dt`"
            )));
        }
        Ok(Self { looped: true, ..self })
    }

    /// Also moves steadily, and spins steadily about its position.
    pub(in crate::scene) fn drifting(self, velocity: DVec3, spin: DVec3) -> Self {
        Self { velocity, spin, ..self }
    }

    /// Takes the keys to be in `frame`, which is itself in the frame of `carrier` if there is one.
    pub(in crate::scene) fn carried(self, carrier: Option<&Path>, frame: Pose) -> Self {
        Self { frame, carrier: carrier.cloned().map(Arc::new), ..self }
    }

    pub fn pose_at(&self, time: f64) -> Pose {
        let mut pose = match self.leg_at(time) {
            (key, None) => Pose { position: key.position, rotation: key.orientation.rotation() },
            (from, Some((to, share))) => Pose {
                position: from.position + (to.position - from.position) * share,
                rotation: from.orientation.towards(to.orientation, share),
            },
        };
        pose.position += self.velocity * time;
        pose.rotation = DQuat::from_scaled_axis(self.spin * time) * pose.rotation;
        let pose = self.frame * pose;
        self.carrier.as_ref().map_or(pose, |carrier| carrier.pose_at(time) * pose)
    }

    /// The velocity of the position, and the spin. At a key they are those of the leg that starts there.
    pub fn velocity_at(&self, time: f64) -> (DVec3, DVec3) {
        let (mut velocity, mut spin) = (self.velocity, self.spin);
        if let (from, Some((to, share))) = self.leg_at(time) {
            let turning = from.orientation.spin_towards(to.orientation, share) / (to.time - from.time);
            velocity += (to.position - from.position) / (to.time - from.time);
            spin += DQuat::from_scaled_axis(self.spin * time) * turning;
        }
        let (velocity, spin) = (self.frame.rotation * velocity, self.frame.rotation * spin);
        let Some(carrier) = &self.carrier else { return (velocity, spin) };
        let (frame, (frame_velocity, frame_spin)) = (carrier.pose_at(time), carrier.velocity_at(time));
        let swing = frame_spin.cross(self.pose_at(time).position - frame.position);
        (frame_velocity + swing + frame.rotation * velocity, frame_spin + frame.rotation * spin)
    }

    /// The key that holds at a time, and if it is on its way to another, that one and the share of the way gone.
    fn leg_at(&self, time: f64) -> (Key, Option<(Key, f64)>) {
        let key_time = self.key_time(time);
        let next = self.keys.partition_point(|key| key.time <= key_time);
        let from = self.keys[next.saturating_sub(1)];
        let to = self.keys.get(next).filter(|_| next > 0);
        (from, to.map(|&to| (to, (key_time - from.time) / (to.time - from.time))))
    }

    /// When it stops for good; infinite if it never does.
    pub fn end_time(&self) -> f64 {
        let endless = self.looped || self.velocity != DVec3::ZERO || self.spin != DVec3::ZERO;
        let own = if endless { f64::INFINITY } else { self.keys[self.keys.len() - 1].time };
        own.max(self.carrier.as_ref().map_or(0.0, |carrier| carrier.end_time()))
    }

    /// Whether its position goes straight from each key to the next, as it does unless it rides on something.
    pub fn is_straight(&self) -> bool {
        self.carrier.is_none()
    }

    /// The time among the keys that a time of the run stands for.
    fn key_time(&self, time: f64) -> f64 {
        let (first, last) = (self.keys[0].time, self.keys[self.keys.len() - 1].time);
        if self.looped && time > last { first + (time - first) % (last - first) } else { time }
    }

    /// The time of the first key after `time`, where the motion may change.
    pub fn next_key_after(&self, time: f64) -> Option<f64> {
        let key_time = self.key_time(time);
        // Rounding in a loop must not find the key that `time` stands on once more.
        let later = key_time + 1e-12 * time.max(1.0);
        let own = match self.keys.get(self.keys.partition_point(|key| key.time <= later)) {
            Some(key) => Some(time + (key.time - key_time)),
            None => self.looped.then(|| time + (self.keys[1].time - self.keys[0].time)),
        };
        own.into_iter().chain(self.carrier.as_ref().and_then(|carrier| carrier.next_key_after(time))).reduce(f64::min)
    }

    /// The highest speed of any point within `reach` of the position.
    pub fn top_speed(&self, reach: f64) -> f64 {
        let leg = |keys: &[Key]| {
            let way =
                keys[0].position.distance(keys[1].position) + reach * keys[0].orientation.angle_to(keys[1].orientation);
            way / (keys[1].time - keys[0].time)
        };
        let own =
            self.keys.windows(2).map(leg).fold(0.0, f64::max) + self.velocity.length() + reach * self.spin.length();
        own + self.carrier.as_ref().map_or(0.0, |carrier| carrier.top_speed(reach + self.furthest()))
    }

    /// At least the fastest that it turns against its carrier between the two keys around a time, in rad/s.
    pub fn top_spin_at(&self, time: f64) -> f64 {
        let (from, to) = self.leg_at(time);
        self.spin.length() + to.map_or(0.0, |(to, _)| from.orientation.angle_to(to.orientation) / (to.time - from.time))
    }

    /// Holds every position on the path, but for where a steady velocity takes it.
    pub fn bounds(&self) -> Bounds {
        match &self.carrier {
            Some(carrier) => carrier.bounds().grown(self.furthest()),
            None => Bounds::of_points(self.key_positions()),
        }
    }

    fn key_positions(&self) -> impl Iterator<Item = DVec3> {
        self.keys.iter().map(|key| self.frame.to_world(key.position))
    }

    /// How far the keys take it from its carrier.
    fn furthest(&self) -> f64 {
        self.key_positions().map(DVec3::length).fold(0.0, f64::max)
    }
}
