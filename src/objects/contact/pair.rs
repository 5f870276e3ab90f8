//! What is known of the contact between two solids.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::geometry::{Pose, turn_between};
use crate::objects::mover::Mover;
use crate::query::manifold::SAME_CONTACT;
use crate::state::Party;

/// Two solids that touch or soon may, of which at least one is dynamic.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pair {
    /// Normals point from the first to the second.
    pub parties: [Party; 2],
    /// The movers that carry them.
    pub movers: [usize; 2],
    /// The side on whose surface the points lie.
    pub anchor: usize,
    /// Infinite if they are out of each other's reach.
    pub distance: f64,
    /// Those that share a normal come together.
    pub points: Vec<Point>,
    /// The normal force, as a mean over the last substep, without any blow.
    pub mean_load: f64,
    /// Each side's centre and rotation when the gaps were last brought up to date.
    pub(super) seen: [Pose; 2],
    /// How far the two have moved since the points were found; infinite if they were moving fast even then.
    pub(super) drift: f64,
    /// The torque on the second side with which rolling resistance keeps it still.
    pub holding_torque: DVec3,
    /// An impact that the solver has stopped within the last substep.
    #[serde(skip)]
    pub blow: Option<Blow>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Point {
    pub position: DVec3,
    pub normal: DVec3,
    pub gap: f64,
    /// Along the normal, in the last substep.
    pub force: f64,
    /// The friction on the first side, in the last substep.
    pub shear: DVec3,
    /// Whether it has borne a load for more than one substep.
    pub settled: bool,
}

/// When and how fast a point will touch.
#[derive(Debug, Clone, Copy)]
pub struct Blow {
    /// From the start of the substep.
    pub delay: f64,
    pub position: DVec3,
    pub normal: DVec3,
    pub speed: f64,
    /// The part of that speed that it gains on the way.
    pub gain: f64,
}

impl Pair {
    pub fn load(&self) -> f64 {
        self.points.iter().map(|point| point.force).sum()
    }

    pub fn closing_speed(&self, movers: &[Mover], point: &Point) -> f64 {
        let [first, second] = self.movers.map(|mover| movers[mover].velocity_at(point.position));
        (first - second).dot(point.normal)
    }

    /// None for a point that bears a load already, or that is not on its way to touch.
    pub fn coming_blow(&self, movers: &[Mover], point: &Point) -> Option<Blow> {
        if point.force > 0.0 {
            return None;
        }
        let [first, second] = self.movers.map(|mover| movers[mover].free_fall());
        let (speed_now, gap) = (self.closing_speed(movers, point), point.gap.max(0.0));
        let speed = (speed_now * speed_now + 2.0 * (first - second).dot(point.normal) * gap).sqrt();
        (speed_now + speed > 0.0).then(|| {
            let (delay, anchor) = (2.0 * gap / (speed_now + speed), &movers[self.movers[self.anchor]]);
            let position = point.position + delay * (anchor.velocity + 0.5 * delay * anchor.free_fall());
            Blow { delay, position, normal: point.normal, speed, gain: speed - speed_now }
        })
    }

    /// The same points with their gaps as they are now, unless the two have moved by more than `limit` near `place`.
    pub(super) fn carried_on(&self, poses: [Pose; 2], place: DVec3, radius: f64, limit: f64) -> Option<Self> {
        let shifts = [0, 1].map(|side| poses[side].position - self.seen[side].position);
        let turns = [0, 1].map(|side| turn_between(self.seen[side].rotation, poses[side].rotation));
        let way = |side: usize| {
            shifts[side].length() + turns[side].length() * (place.distance(poses[side].position) + radius)
        };
        let drift = self.drift + way(0) + way(1);
        if drift > limit {
            return None;
        }
        let mut pair = Self { seen: poses, drift, ..self.clone() };
        let least_gap = |pair: &Self| pair.points.iter().map(|point| point.gap).reduce(f64::min).unwrap_or(0.0);
        for point in &mut pair.points {
            let moved = |side: usize| shifts[side] + turns[side].cross(point.position - self.seen[side].position);
            point.gap += (moved(1) - moved(0)).dot(point.normal);
            point.position += shifts[self.anchor];
        }
        pair.distance += least_gap(&pair) - least_gap(self);
        Some(pair)
    }

    /// Gives each old point's load to the nearest new one, so that the solver starts from its last answer.
    pub(super) fn inherit(&mut self, old: &Self) {
        (self.holding_torque, self.mean_load, self.blow) = (old.holding_torque, old.mean_load, old.blow);
        let middle =
            |pair: &Self| pair.points.iter().map(|point| point.position).sum::<DVec3>() / pair.points.len() as f64;
        // A patch that slides fast has moved further than its points are apart.
        let moved = if old.points.len() == self.points.len() { middle(self) - middle(old) } else { DVec3::ZERO };
        for old in old.points.iter().filter(|point| point.force > 0.0) {
            let distance = |point: &Point| point.position.distance_squared(old.position + moved);
            let alike = self.points.iter_mut().filter(|point| point.normal.dot(old.normal) > SAME_CONTACT);
            if let Some(heir) = alike.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                heir.force += old.force;
                heir.shear += old.shear;
                heir.settled |= old.settled;
            }
        }
    }
}
