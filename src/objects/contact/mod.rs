//! The contacts of dynamic objects, kept from one substep to the next.

mod clip;
mod facets;
mod piece;
mod probe;
mod staves;
mod thin;

use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::probe::{Probe, goes_visiting};
use super::mover::Mover;
use super::stage::{Gauge, Stage, swept};
use crate::geometry::Pose;
use crate::scene::{Role, turn_between};
use crate::state::Party;

/// Fewer pairs than this are not worth sharing among threads.
const PAIRS_PER_THREAD: usize = 256;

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
    seen: [Pose; 2],
    /// How far the two have moved since the points were found; infinite if they were moving fast even then.
    drift: f64,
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
    fn carried_on(&self, poses: [Pose; 2], place: DVec3, radius: f64, limit: f64) -> Option<Self> {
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
    fn inherit(&mut self, old: &Self) {
        (self.holding_torque, self.mean_load, self.blow) = (old.holding_torque, old.mean_load, old.blow);
        let middle =
            |pair: &Self| pair.points.iter().map(|point| point.position).sum::<DVec3>() / pair.points.len() as f64;
        // A patch that slides fast has moved further than its points are apart.
        let moved = if old.points.len() == self.points.len() { middle(self) - middle(old) } else { DVec3::ZERO };
        for old in old.points.iter().filter(|point| point.force > 0.0) {
            let distance = |point: &Point| point.position.distance_squared(old.position + moved);
            let alike = self.points.iter_mut().filter(|point| point.normal.dot(old.normal) > 0.9);
            if let Some(heir) = alike.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                heir.force += old.force;
                heir.shear += old.shear;
                heir.settled |= old.settled;
            }
        }
    }
}

/// Finds the contacts of the movers that are `stale` anew. `pairs` stays in the order of its parties.
pub fn refresh(pairs: &mut Vec<Pair>, stage: &Stage, movers: &[Mover], present: &[bool], stale: &[bool]) {
    let scene = &*stage.scene;
    let is_solid = |object: usize| present[object] && scene.objects[object].role == Role::Solid;
    let bounds = |object: usize| {
        let (mover, pose) = (&movers[scene.objects[object].body], stage.pose_of(object, movers));
        let travel = stage.pace.span * mover.velocity_at(pose.position);
        let slack = stage.swing(object, pose, mover.spin)
            + stage.swerve(mover, pose.position)
            + stage.margin(stage.gauges[object]);
        is_solid(object).then(|| swept(stage.shapes[object].bounds(pose), travel).grown(slack))
    };
    let mut wanted = stage.neighbours(bounds, |object| stale[scene.objects[object].body]);
    wanted.retain(|&parties| {
        stage.has_dynamic(parties) && parties.iter().all(|&party| party.object().is_none_or(is_solid))
    });
    let old = std::mem::take(pairs);
    let find = |&key: &[Party; 2]| {
        let before = old.binary_search_by_key(&key, |pair| sorted(pair.parties)).ok().map(|index| &old[index]);
        examine(key, before, stage, movers)
    };
    *pairs = match wanted.len() < 2 * PAIRS_PER_THREAD {
        true => wanted.iter().filter_map(find).collect(),
        false => wanted.par_iter().with_min_len(PAIRS_PER_THREAD).filter_map(find).collect(),
    };
    pairs.extend(old.into_iter().filter(|pair| !pair.movers.iter().any(|&mover| stale[mover])));
    pairs.sort_by_key(|pair| sorted(pair.parties));
}

pub fn sorted([a, b]: [Party; 2]) -> [Party; 2] {
    [a.min(b), a.max(b)]
}

fn examine(key: [Party; 2], before: Option<&Pair>, stage: &Stage, movers: &[Mover]) -> Option<Pair> {
    let shapes = &stage.shapes;
    let (host, visitor) = match key.map(Party::object) {
        [Some(a), Some(b)] if !goes_visiting(&shapes[a], &shapes[b]) => (key[0], b),
        [visitor, _] => (key[1], visitor?),
    };
    let parties = [host, Party::Object(visitor)];
    let (gauge, carriers) = (stage.gauge(parties), parties.map(|party| stage.mover_of(party)));
    let [host_mover, visitor_mover] = carriers.map(|mover| &movers[mover]);
    let smaller = host.object().filter(|&host| stage.gauges[host].size < stage.gauges[visitor].size).unwrap_or(visitor);
    let smaller_pose = stage.pose_of(smaller, movers);
    let place = smaller_pose.position;
    let velocity = visitor_mover.velocity_at(place) - host_mover.velocity_at(place);
    let turning = stage.swing(smaller, smaller_pose, visitor_mover.spin - host_mover.spin);
    let mut probe = Probe {
        shape: &shapes[visitor],
        pose: stage.pose_of(visitor, movers),
        travel: stage.pace.span * velocity,
        swing: turning + stage.swerve(host_mover, place) + stage.swerve(visitor_mover, place),
        margin: stage.margin(gauge),
        skin: gauge.skin(),
        before: before.map_or(&[], |pair| &pair.points),
        clear_of: Vec::new(),
        anchors: !host_mover.is_dynamic || (visitor_mover.is_dynamic && smaller == visitor),
        spots: Vec::new(),
        distance: f64::INFINITY,
    };
    // Things that hardly move keep their points, which is most of the cost of a pile.
    let is_slow = probe.travel.length() + probe.swing < gauge.skin();
    let poses = [host_mover, visitor_mover].map(|mover| Pose { position: mover.center, rotation: mover.rotation });
    let kept =
        before.filter(|_| is_slow).and_then(|pair| pair.carried_on(poses, place, 0.5 * gauge.size, gauge.skin()));
    // A point that is about to touch is looked at anew: it may be only a flush joint.
    let is_due = |pair: &Pair, point: &Point| {
        point.force == 0.0 && pair.closing_speed(movers, point) * stage.pace.span > point.gap.max(1e-3 * gauge.skin())
    };
    if let Some(pair) = kept.filter(|pair| !pair.points.iter().any(|point| is_due(pair, point))) {
        return Some(pair);
    }
    match host {
        Party::Object(host) => probe.against_shape(&shapes[host], stage.pose_of(host, movers)),
        Party::Terrain => probe.against_ground(&stage.scene.terrain.as_ref()?.heightmap),
        Party::Domain => stage.walls.iter().for_each(|&(origin, normal)| probe.against_plane(origin, normal)),
    }
    let mut pair = Pair {
        parties,
        movers: carriers,
        anchor: probe.anchors.into(),
        distance: probe.distance,
        points: points_of(probe, stage, gauge),
        mean_load: 0.0,
        seen: poses,
        drift: if is_slow { 0.0 } else { f64::INFINITY },
        holding_torque: DVec3::ZERO,
        blow: None,
    };
    before.inspect(|before| pair.inherit(before));
    Some(pair)
}

fn points_of(probe: Probe, stage: &Stage, gauge: Gauge) -> Vec<Point> {
    let mut spots = probe.spots;
    if stage.is_planar {
        spots.retain(|spot| spot.normal.z.abs() < 0.999);
        for spot in &mut spots {
            let across = spot.normal.truncate().length();
            (spot.point.z, spot.normal, spot.gap) = (0.0, spot.normal.with_z(0.0) / across, spot.gap / across);
        }
    }
    let point =
        |spot: probe::Spot| Point { position: spot.point, normal: spot.normal, gap: spot.gap, ..Point::default() };
    thin::thin(spots, gauge.skin()).into_iter().map(point).collect()
}
