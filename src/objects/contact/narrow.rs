//! Finding one pair's points, for as far ahead as the pair's longest substep.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::broad::Mover;
use super::manifold::Manifold;
use super::outline::{Geometry, Outline};
use crate::geometry::Pose;
use crate::objects::world::World;
use crate::query::manifold::{ContactPoint, ContactSearch, SAME_CONTACT, thin};
use crate::state::Party;

/// In 2D, a normal with more than this part along z is that of a face which the plane does not have.
const OUT_OF_PLANE: f64 = 0.999;
/// A gap below this share of the slop is rounding.
const ROUNDING_SHARE: f64 = 1e-3;
/// More patches than this seldom bear a load between two solids.
const MAX_LOADED_NORMALS: usize = 16;

/// Brings a manifold up to date, given how its host and its visitor move.
pub fn examine(world: &World, manifold: &mut Manifold, movers: [&Mover; 2]) {
    examine_within(world, manifold, movers, world.margin(manifold.law.scale, manifold.law.horizon), 0);
}

/// The same with a given margin. In 3D, the points are thinned only if there are more than `room`.
pub fn examine_within(world: &World, manifold: &mut Manifold, movers: [&Mover; 2], margin: f64, room: usize) {
    let [host, Party::Object(visitor)] = manifold.parties else { unreachable!("a visitor is an object") };
    let law = manifold.law;
    let offset = manifold.offset;
    let pose_of = |party: Party, mover: &Mover| match party.object() {
        Some(object) if world.object_traits[object].is_fixed => world.scene.objects[object].start,
        Some(object) => world.pose_on(object, &mover.state),
        None => Pose::IDENTITY,
    };
    let own_poses = [pose_of(host, movers[0]), pose_of(Party::Object(visitor), movers[1])];
    let host_pose = own_poses[0];
    let visitor_pose = Pose { position: own_poses[1].position + offset, ..own_poses[1] };

    // The motion that counts is that at the smaller of the two.
    let smaller_host = host.object().filter(|&host| world.scales[host].size < world.scales[visitor].size);
    let (smaller, smaller_pose) = smaller_host.map_or((visitor, visitor_pose), |host| (host, host_pose));
    let places = [smaller_pose.position, smaller_pose.position - offset];
    let travel = law.horizon * (movers[1].state.velocity_at(places[1]) - movers[0].state.velocity_at(places[0]));
    let swing = world.swing(smaller, smaller_pose, movers[1].state.spin - movers[0].state.spin, law.horizon)
        + movers[0].swerve(places[0], law.horizon)
        + movers[1].swerve(places[1], law.horizon);
    manifold.place = places[0];

    // Things that hardly move keep their points, which saves most of the cost of a pile.
    let slop = law.slop;
    let is_slow = travel.length() + swing < slop;
    let loaded_normals = loaded_normals(manifold);
    if is_slow && manifold.moved_since_search <= slop && !is_about_to_touch(manifold, movers, &loaded_normals) {
        return;
    }

    let mut search = ContactSearch::new(&world.shapes[visitor], visitor_pose, slop, &loaded_normals);
    search.travel = travel;
    search.swing = swing;
    search.margin = margin;
    match (host, &world.scene.terrain) {
        (Party::Object(host), _) => search.against_shape(&world.shapes[host], host_pose),
        (Party::Terrain, Some(terrain)) => search.against_ground(&terrain.heightmap),
        _ => world.walls.iter().for_each(|&(origin, normal)| search.against_plane(origin, normal)),
    }
    let mut found = search.points;
    if world.is_planar {
        found.retain(|point| point.normal.z.abs() < OUT_OF_PLANE);
        found.iter_mut().for_each(flatten);
    }
    if world.is_planar || (!search.is_thin && found.len() > room) {
        found = thin(found, slop);
    }
    manifold.replace_points(found.into_iter().map(|found| Geometry {
        points: [found.on_host, found.on_visitor - offset],
        normal: found.normal,
        gap: found.gap,
    }));
    manifold.take_ground_types(world);
    manifold.distance = search.distance;
    manifold.moved_since_search = if is_slow { 0.0 } else { f64::INFINITY };
    let host_outline = host.object().map_or(Outline::Faceted, |host| Outline::of(&world.shapes[host], host_pose));
    manifold.outlines = [host_outline, Outline::of(&world.shapes[visitor], own_poses[1])];
}

fn loaded_normals(manifold: &Manifold) -> ArrayVec<DVec3, MAX_LOADED_NORMALS> {
    let mut normals = ArrayVec::new();
    for point in manifold.points.iter().filter(|point| point.is_loaded()) {
        if normals.last() != Some(&point.geometry.normal) && !normals.is_full() {
            normals.push(point.geometry.normal);
        }
    }
    normals
}

/// Whether a patch that bears no load is about to close. The pair is then examined again, since that patch may be only
/// the seam between two flush surfaces.
fn is_about_to_touch(manifold: &Manifold, movers: [&Mover; 2], loaded_normals: &[DVec3]) -> bool {
    let rounding = ROUNDING_SHARE * manifold.law.slop;
    manifold.points.iter().map(|point| &point.geometry).any(|geometry| {
        let is_new = loaded_normals.iter().all(|normal| normal.dot(geometry.normal) <= SAME_CONTACT);
        let closing = || manifold.closing_speed(geometry, movers.map(|mover| &mover.state));
        is_new && closing() * manifold.law.horizon > geometry.gap.max(rounding)
    })
}

/// Holds a point to the plane of a 2D scene.
fn flatten(point: &mut ContactPoint) {
    let in_plane = point.normal.truncate().length();
    point.on_host.z = 0.0;
    point.on_visitor.z = 0.0;
    point.normal = point.normal.with_z(0.0) / in_plane;
    point.gap /= in_plane;
}
