//! A path: its keys, and the pose and velocity between them.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::leg::{Key, Leg};
use super::orientation::Orientation;
use super::spins::Spins;
use super::wave::Wave;
use crate::geometry::{Bounds, Pose, turn_between};
use crate::scene::ease::Ease;
use crate::scene::fault::{Checked, Fault};

/// Each key ends a substep of the objects, so a loop that is short enough would never let a step end.
const MAX_KEYS_PER_STEP: f64 = 1000.0;

/// A loop's ends count as the same if they are this close, in m and in radians.
const MAX_LOOP_GAP: f64 = 1e-9;
const MAX_LOOP_TURN: f64 = 1e-6;

/// A key that is later than a time by no more than this share of it counts as reached.
const TIME_ROUNDING: f64 = 1e-12;

/// A pose for every moment.
#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    /// At least one, by rising time. Clones share them, since a recorded track is long.
    keys: Arc<[Key]>,
    looped: bool,
    /// Steady motion on top of the keys, in the frame that they are given in.
    velocity: DVec3,
    spin: DVec3,
    /// Sines on top of that, in the same frame.
    waves: Vec<Wave>,
    /// Where that frame is: in the world, or on the carrier if there is one.
    frame: Pose,
    carrier: Option<Arc<Path>>,
}

/// Where a time lies among the keys.
enum Progress {
    /// Before the first key, or after the last.
    Held(Key),
    /// After this share of a leg's time.
    Along(Leg, f64),
}

impl Path {
    pub(super) fn through(keys: Vec<Key>) -> Self {
        debug_assert!(!keys.is_empty() && keys.is_sorted_by(|earlier, later| earlier.time < later.time));
        Self {
            keys: keys.into(),
            looped: false,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            waves: Vec::new(),
            frame: Pose::IDENTITY,
            carrier: None,
        }
    }

    /// Stays in one place.
    pub fn still(pose: Pose) -> Self {
        Self::through(vec![Key {
            time: 0.0,
            position: pose.position,
            orientation: Orientation::Quaternion(pose.rotation),
            ease: Ease::Linear,
        }])
    }

    /// Starts again from the first key whenever it reaches the last, which must be at the same position.
    pub fn looped(self, dt: f64) -> Checked<Self> {
        let first = self.first_key();
        let last = self.last_key();
        let turned = turn_between(first.orientation.rotation(), last.orientation.rotation()).length();
        if self.keys.len() < 2 || first.position.distance(last.position) > MAX_LOOP_GAP || turned > MAX_LOOP_TURN {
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

    pub(in crate::scene) fn oscillating(self, waves: Vec<Wave>) -> Self {
        Self { waves, ..self }
    }

    /// Takes the keys to be in `frame`, which is itself in the frame of `carrier` if there is one.
    pub(in crate::scene) fn carried(self, carrier: Option<&Path>, frame: Pose) -> Self {
        Self { frame, carrier: carrier.cloned().map(Arc::new), ..self }
    }

    fn first_key(&self) -> Key {
        self.keys[0]
    }

    fn last_key(&self) -> Key {
        self.keys[self.keys.len() - 1]
    }

    pub fn pose_at(&self, time: f64) -> Pose {
        let mut in_frame = match self.progress_at(time) {
            Progress::Held(key) => Pose { position: key.position, rotation: key.orientation.rotation() },
            Progress::Along(leg, share) => leg.pose_at(share),
        };
        in_frame.position += self.velocity * time;
        for wave in &self.waves {
            in_frame.position += wave.shift_at(time);
        }
        in_frame.rotation = DQuat::from_scaled_axis(self.spin * time) * in_frame.rotation;
        let on_carrier = self.frame * in_frame;
        self.carrier.as_ref().map_or(on_carrier, |carrier| carrier.pose_at(time) * on_carrier)
    }

    /// The velocity of the position, and the spin. At a key they are those of the leg that starts there.
    pub fn velocity_at(&self, time: f64) -> (DVec3, DVec3) {
        let mut velocity_in_frame = self.velocity;
        let mut spin_in_frame = self.spin;
        if let Progress::Along(leg, share) = self.progress_at(time) {
            let [x, y, z] = leg.spins_at(share);
            let turning = (x + y + z) / leg.duration();
            velocity_in_frame += leg.velocity_at(share);
            // The steady spin acts after the keys' rotation, so it carries their axis round with it.
            spin_in_frame += DQuat::from_scaled_axis(self.spin * time) * turning;
        }
        for wave in &self.waves {
            velocity_in_frame += wave.velocity_at(time);
        }
        let own_velocity = self.frame.rotation * velocity_in_frame;
        let own_spin = self.frame.rotation * spin_in_frame;
        let Some(carrier) = &self.carrier else { return (own_velocity, own_spin) };

        // A point at r on the carrier moves at v + ω × r, to which its own motion adds.
        let world_from_carrier = carrier.pose_at(time);
        let (carrier_velocity, carrier_spin) = carrier.velocity_at(time);
        let swing = carrier_spin.cross(self.pose_at(time).position - world_from_carrier.position);
        let velocity = carrier_velocity + swing + world_from_carrier.rotation * own_velocity;
        (velocity, carrier_spin + world_from_carrier.rotation * own_spin)
    }

    /// The parts of its spin: those of its carriers, then its steady spin, then those of its keys.
    pub(super) fn spins_at(&self, time: f64) -> Spins {
        let (mut spins, world_from_frame) = match &self.carrier {
            Some(carrier) => (carrier.spins_at(time), carrier.pose_at(time).rotation * self.frame.rotation),
            None => (Spins::default(), self.frame.rotation),
        };
        spins.add(world_from_frame * self.spin);
        if let Progress::Along(leg, share) = self.progress_at(time) {
            let world_from_keys = world_from_frame * DQuat::from_scaled_axis(self.spin * time);
            for part in leg.spins_at(share).into_iter().rev() {
                spins.add(world_from_keys * part / leg.duration());
            }
        }
        spins
    }

    fn progress_at(&self, time: f64) -> Progress {
        let key_time = self.key_time(time);
        let reached = self.keys.partition_point(|key| key.time <= key_time);
        if reached == 0 {
            return Progress::Held(self.first_key());
        }
        if reached == self.keys.len() {
            return Progress::Held(self.last_key());
        }
        let leg = Leg { from: self.keys[reached - 1], to: self.keys[reached] };
        Progress::Along(leg, (key_time - leg.from.time) / leg.duration())
    }

    /// When it stops for good; infinite if it never does.
    pub fn end_time(&self) -> f64 {
        let endless = self.looped || !self.waves.is_empty() || self.velocity != DVec3::ZERO || self.spin != DVec3::ZERO;
        let own = if endless { f64::INFINITY } else { self.last_key().time };
        own.max(self.carrier.as_ref().map_or(0.0, |carrier| carrier.end_time()))
    }

    /// Whether its position goes straight from each key to the next, as it does unless it oscillates or rides on
    /// something.
    pub fn is_straight(&self) -> bool {
        self.carrier.is_none() && self.waves.is_empty()
    }

    /// The time among the keys that a time of the run stands for.
    fn key_time(&self, time: f64) -> f64 {
        let first = self.first_key().time;
        let last = self.last_key().time;
        if self.looped && time > last { first + (time - first) % (last - first) } else { time }
    }

    /// The time of the first key after `time`, where the motion may change. Its carriers' keys count too.
    pub fn next_key_after(&self, time: f64) -> Option<f64> {
        let of_carrier = self.carrier.as_ref().and_then(|carrier| carrier.next_key_after(time));
        self.next_own_key_after(time).into_iter().chain(of_carrier).reduce(f64::min)
    }

    pub(super) fn next_own_key_after(&self, time: f64) -> Option<f64> {
        let key_time = self.key_time(time);
        // Rounding in a loop must not find the key that `time` stands on once more.
        let later = key_time + TIME_ROUNDING * time.max(1.0);
        match self.keys.get(self.keys.partition_point(|key| key.time <= later)) {
            Some(key) => Some(time + (key.time - key_time)),
            None => self.looped.then(|| time + (self.keys[1].time - self.keys[0].time)),
        }
    }

    /// The first key after `time`, or `end` if that comes first. A key within `instant` of either counts as on it.
    pub fn end_of_leg(&self, time: f64, end: f64, instant: f64) -> f64 {
        self.next_key_after(time + instant).filter(|&key| key < end - instant).unwrap_or(end)
    }

    /// The start and the end of each piece into which its keys cut a span of time.
    pub fn legs(&self, mut time: f64, end: f64, instant: f64) -> impl Iterator<Item = (f64, f64)> {
        std::iter::from_fn(move || {
            let start = time;
            time = self.end_of_leg(start, end, instant);
            (start < end).then_some((start, time))
        })
    }

    pub(super) fn carrier(&self) -> Option<&Self> {
        self.carrier.as_deref()
    }

    pub(super) fn waves(&self) -> &[Wave] {
        &self.waves
    }

    pub(super) fn key_count(&self) -> usize {
        self.keys.len()
    }

    pub(super) fn last_key_time(&self) -> f64 {
        self.last_key().time
    }

    /// How long its own loop takes, if it is one.
    pub(super) fn period(&self) -> Option<f64> {
        self.looped.then(|| self.last_key().time - self.first_key().time)
    }

    pub(super) fn keys_turn(&self) -> bool {
        self.keys.iter().any(|key| key.orientation != self.first_key().orientation)
    }

    pub(super) fn has_eased_keys(&self) -> bool {
        self.own_legs().any(Leg::is_eased)
    }

    /// How long the leg around a time takes, if that leg is eased.
    pub(super) fn own_eased_leg_at(&self, time: f64) -> Option<f64> {
        match self.progress_at(time) {
            Progress::Along(leg, _) if leg.is_eased() => Some(leg.duration()),
            _ => None,
        }
    }

    fn own_legs(&self) -> impl Iterator<Item = Leg> {
        self.keys.windows(2).map(|ends| Leg { from: ends[0], to: ends[1] })
    }

    pub(super) fn has_steady_spin(&self) -> bool {
        self.spin != DVec3::ZERO
    }

    /// An upper bound on the speed relative to its carrier of any point within `reach` of the position.
    pub(super) fn top_speed_on_carrier(&self, reach: f64) -> f64 {
        let of_keys = self.own_legs().map(|leg| leg.top_speed(reach)).fold(0.0, f64::max);
        let of_waves: f64 = self.waves.iter().map(Wave::top_speed).sum();
        of_keys + self.velocity.length() + reach * self.spin.length() + of_waves
    }

    /// An upper bound on its angular speed relative to its carrier between the two keys around a time, in rad/s.
    pub fn top_spin_at(&self, time: f64) -> f64 {
        match self.progress_at(time) {
            Progress::Held(_) => self.spin.length(),
            Progress::Along(leg, _) => self.spin.length() + leg.angle() / leg.duration() * leg.to.ease.top_pace(),
        }
    }

    /// An upper bound on how much easing changes its velocity between two times, which must have no key between them.
    pub fn top_change_of_velocity(&self, start: f64, end: f64) -> f64 {
        let Progress::Along(leg, _) = self.progress_at(start.midpoint(end)) else { return 0.0 };
        leg.length() / leg.duration() * leg.to.ease.top_change_of_pace((end - start) / leg.duration())
    }

    /// A box around every position on the path, without the drift of any steady velocity.
    pub fn bounds(&self) -> Bounds {
        match &self.carrier {
            Some(carrier) => carrier.bounds().grown(self.furthest()),
            None => self
                .waves
                .iter()
                .fold(Bounds::of_points(self.key_positions()), |bounds, wave| bounds.grown(wave.reach())),
        }
    }

    fn key_positions(&self) -> impl Iterator<Item = DVec3> {
        self.keys.iter().map(|key| self.frame.to_world(key.position))
    }

    /// How far the keys and the sines take it from its carrier.
    pub(super) fn furthest(&self) -> f64 {
        self.key_positions().map(DVec3::length).fold(0.0, f64::max) + self.waves.iter().map(Wave::reach).sum::<f64>()
    }
}
