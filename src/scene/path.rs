//! Keyframed motion.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, Fault, Within, not_negative};
use super::values::{Context, Dimensions, Turn, Vector};
use crate::geometry::{Bounds, Pose, turn_between};

const MOST_KEYS: usize = 1_000_000;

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
struct Key {
    time: f64,
    position: DVec3,
    orientation: Orientation,
}

/// A rotation as it was written, since only angles can tell a full turn from none.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Orientation {
    /// In degrees, about the fixed x, y and z axes in that order.
    Angles(DVec3),
    Quaternion(DQuat),
}

/// Keys in order of time. Motion between two keys is at constant speed, and the first and last keys are held.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct PathSpec(Vec<KeySpec>);

/// Where something is at one time. What a key omits stays as it was.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct KeySpec {
    /// In s from the start of the run.
    time: f64,
    /// In m.
    position: Option<Vector>,
    /// In degrees about the fixed x, y and z axes, in that order. Each angle changes steadily: 0 to 360 is a full turn.
    rotation: Option<Turn>,
    /// `[x, y, z, w]`, in place of `rotation`. It is reached by the shortest turn.
    quaternion: Option<[f64; 4]>,
}

impl PathSpec {
    /// `start` fills in what the first key omits.
    pub fn resolve(&self, context: &Context, start: Pose) -> Checked<Path> {
        let orientation = match start.rotation == DQuat::IDENTITY {
            true => Orientation::NONE,
            false => Orientation::Quaternion(start.rotation),
        };
        self.resolve_from(context.dimensions, start.position, orientation, Ok)
    }

    /// `place` turns a position as written into the one that is meant.
    pub(super) fn resolve_from(
        &self,
        dimensions: Dimensions,
        mut position: DVec3,
        mut orientation: Orientation,
        place: impl Fn(DVec3) -> Checked<DVec3>,
    ) -> Checked<Path> {
        if !(1..=MOST_KEYS).contains(&self.0.len()) {
            return Err(Fault::new(format!("has {} keys, but needs 1 to {MOST_KEYS}", self.0.len())));
        }
        let mut keys: Vec<Key> = Vec::with_capacity(self.0.len());
        for (index, spec) in self.0.iter().enumerate() {
            let mut key = || {
                let time = not_negative("time", spec.time)?;
                if let Some(before) = keys.last().map(|key| key.time).filter(|&before| before >= time) {
                    return Err(Fault::at("time", format!("is {time}, but must be after the key before, at {before}")));
                }
                if let Some(given) = &spec.position {
                    position = given.resolve(dimensions).within("position")?;
                }
                orientation = Orientation::resolve(spec.rotation, spec.quaternion, dimensions)?.unwrap_or(orientation);
                Ok(Key { time, position: place(position).within("position")?, orientation })
            };
            let key = key().within(index)?;
            keys.push(key);
        }
        Ok(Path::through(keys))
    }
}

impl Orientation {
    pub const NONE: Self = Self::Angles(DVec3::ZERO);

    /// Reads the `rotation` and `quaternion` keys, of which at most one may be there.
    pub fn resolve(
        rotation: Option<Turn>,
        quaternion: Option<[f64; 4]>,
        dimensions: Dimensions,
    ) -> Checked<Option<Self>> {
        match (rotation, quaternion.map(DQuat::from_array)) {
            (None, None) => Ok(None),
            (Some(turn), None) => Ok(Some(Self::Angles(turn.resolve(dimensions).within("rotation")?))),
            (Some(_), Some(_)) => Err(Fault::at("quaternion", "says the same as `rotation`. Keep one of the two")),
            (None, Some(given)) if !given.length().is_normal() => {
                Err(Fault::at("quaternion", "has no length, so it is no rotation. [0, 0, 0, 1] turns nothing"))
            }
            (None, Some(given)) if dimensions == Dimensions::Two && (given.x != 0.0 || given.y != 0.0) => {
                Err(Fault::at("quaternion", "turns out of the plane of a 2D scene. Use `rotation`, with one angle"))
            }
            (None, Some(given)) => Ok(Some(Self::Quaternion(given.normalize()))),
        }
    }

    pub fn rotation(self) -> DQuat {
        match self {
            Self::Quaternion(rotation) => rotation,
            Self::Angles(degrees) => {
                let about = |axis: usize| DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians());
                about(2) * about(1) * about(0)
            }
        }
    }

    fn towards(self, end: Self, share: f64) -> DQuat {
        match (self, end) {
            (Self::Angles(from), Self::Angles(to)) => Self::Angles(from + (to - from) * share).rotation(),
            _ => DQuat::from_scaled_axis(share * turn_between(self.rotation(), end.rotation())) * self.rotation(),
        }
    }

    /// The rate of turning per whole way, at a share of it.
    fn spin_towards(self, end: Self, share: f64) -> DVec3 {
        let (Self::Angles(from), Self::Angles(to)) = (self, end) else {
            return turn_between(self.rotation(), end.rotation());
        };
        let (now, rates) = (from + (to - from) * share, (to - from).map(f64::to_radians));
        let turned = |later_angles: DVec3, rate: DVec3| Self::Angles(now * later_angles).rotation() * rate;
        turned(DVec3::Y + DVec3::Z, rates.x * DVec3::X) + turned(DVec3::Z, rates.y * DVec3::Y) + rates.z * DVec3::Z
    }

    /// At least the angle turned through on the way, in radians.
    fn angle_to(self, end: Self) -> f64 {
        match (self, end) {
            (Self::Angles(from), Self::Angles(to)) => (to - from).abs().element_sum().to_radians(),
            _ => turn_between(self.rotation(), end.rotation()).length(),
        }
    }
}

impl Path {
    fn through(keys: Vec<Key>) -> Self {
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
    pub fn looped(self) -> Checked<Self> {
        let (first, last) = (self.keys[0], self.keys[self.keys.len() - 1]);
        let turned = turn_between(first.orientation.rotation(), last.orientation.rotation()).length();
        if self.keys.len() < 2 || first.position.distance(last.position) > 1e-9 || turned > 1e-6 {
            return Err(Fault::new(
                "needs a path that ends where it starts, or it would jump. Add a last key with the first one's \
                 position and rotation (whole turns may be added)",
            ));
        }
        Ok(Self { looped: true, ..self })
    }

    /// Also moves steadily, and spins steadily about its position.
    pub(super) fn drifting(self, velocity: DVec3, spin: DVec3) -> Self {
        Self { velocity, spin, ..self }
    }

    /// Takes the keys to be in `frame`, which is itself in the frame of `carrier` if there is one.
    pub(super) fn carried(self, carrier: Option<&Path>, frame: Pose) -> Self {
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
