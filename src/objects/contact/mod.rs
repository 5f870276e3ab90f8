//! The contacts of dynamic objects, kept from one substep to the next.

mod pair;

use glam::DVec3;
use rayon::prelude::*;

pub use self::pair::{Pair, Point};
use super::gauge::Gauge;
use super::mover::Mover;
use super::sorted;
use super::stage::Stage;
use crate::geometry::Pose;
use crate::query::manifold::{ContactPoint, ContactSearch, goes_visiting, thin};
use crate::scene::Role;
use crate::state::Party;

/// Fewer pairs than this are not worth sharing among threads.
const PAIRS_PER_THREAD: usize = 256;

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
        is_solid(object).then(|| stage.shapes[object].bounds(pose).swept(travel).grown(slack))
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

/// The pair's contact as it is now, given what it was `before`.
fn examine(key: [Party; 2], before: Option<&Pair>, stage: &Stage, movers: &[Mover]) -> Option<Pair> {
    let (host, visitor) = match key.map(Party::object) {
        [Some(a), Some(b)] if !goes_visiting(&stage.shapes[a], &stage.shapes[b]) => (key[0], b),
        [visitor, _] => (key[1], visitor?),
    };
    let parties = [host, Party::Object(visitor)];
    let (gauge, carriers) = (stage.gauge(parties), parties.map(|party| stage.mover_of(party)));
    let loaded = before.iter().flat_map(|pair| &pair.points).filter(|point| point.force > 0.0);
    let loaded_normals: Vec<DVec3> = loaded.map(|point| point.normal).collect();
    let (mut probe, place) = aim_probe(host, visitor, &loaded_normals, stage, movers);

    // Things that hardly move keep their points, which is most of the cost of a pile.
    let is_slow = probe.travel.length() + probe.swing < gauge.skin();
    let poses = carriers.map(|mover| Pose { position: movers[mover].center, rotation: movers[mover].rotation });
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
        Party::Object(host) => probe.against_shape(&stage.shapes[host], stage.pose_of(host, movers)),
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

/// A probe that has found nothing yet, and the place whose motion it goes by: that of the smaller of the two.
fn aim_probe<'a>(
    host: Party,
    visitor: usize,
    loaded_normals: &'a [DVec3],
    stage: &'a Stage,
    movers: &[Mover],
) -> (ContactSearch<'a>, DVec3) {
    let parties = [host, Party::Object(visitor)];
    let (gauge, [host_mover, visitor_mover]) =
        (stage.gauge(parties), parties.map(|party| &movers[stage.mover_of(party)]));
    let smaller = host.object().filter(|&host| stage.gauges[host].size < stage.gauges[visitor].size).unwrap_or(visitor);
    let smaller_pose = stage.pose_of(smaller, movers);
    let place = smaller_pose.position;
    let velocity = visitor_mover.velocity_at(place) - host_mover.velocity_at(place);
    let turning = stage.swing(smaller, smaller_pose, visitor_mover.spin - host_mover.spin);
    let probe = ContactSearch {
        shape: &stage.shapes[visitor],
        pose: stage.pose_of(visitor, movers),
        travel: stage.pace.span * velocity,
        swing: turning + stage.swerve(host_mover, place) + stage.swerve(visitor_mover, place),
        margin: stage.margin(gauge),
        slop: gauge.skin(),
        loaded_normals,
        clear_of: Vec::new(),
        anchors: !host_mover.is_dynamic || (visitor_mover.is_dynamic && smaller == visitor),
        points: Vec::new(),
        distance: f64::INFINITY,
    };
    (probe, place)
}

/// The few of the probe's spots that carry the load, held to the plane in 2D.
fn points_of(probe: ContactSearch, stage: &Stage, gauge: Gauge) -> Vec<Point> {
    let mut spots = probe.points;
    if stage.is_planar {
        spots.retain(|spot| spot.normal.z.abs() < 0.999);
        for spot in &mut spots {
            let across = spot.normal.truncate().length();
            (spot.point.z, spot.normal, spot.gap) = (0.0, spot.normal.with_z(0.0) / across, spot.gap / across);
        }
    }
    let point =
        |spot: ContactPoint| Point { position: spot.point, normal: spot.normal, gap: spot.gap, ..Point::default() };
    thin(spots, gauge.skin()).into_iter().map(point).collect()
}
