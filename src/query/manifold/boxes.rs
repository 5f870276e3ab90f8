//! Two boxes, by the separating axis test. They are the commonest pair, and this is several times faster than the
//! general search.
//!
//! If two convex polyhedra are apart, a face of one, or an edge of each, gives a direction along which they are. If
//! they overlap, the least overlap along those fifteen directions is their depth.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use crate::geometry::Pose;

/// Edges that cross at less than this (a sine) are parallel, and the faces' directions stand for theirs.
const MIN_CROSSING: f64 = 1e-3;

/// Each point of the visitor with its gap. Clipping a face by four sides gives at most eight, and crossing edges one
/// more.
pub type BoxPoints = ArrayVec<(DVec3, f64), 9>;

#[derive(Clone, Copy)]
struct Cuboid {
    center: DVec3,
    axes: DMat3,
    half_size: DVec3,
}

/// Both boxes, in the host's frame.
pub struct BoxPair {
    world_from_host: DMat3,
    origin: DVec3,
    host_half_size: DVec3,
    visitor: Cuboid,
    /// A face is preferred to other directions that are better by less than this, so that the choice does not flicker.
    preference: f64,
}

/// The direction along which the boxes are furthest apart.
#[derive(Clone, Copy)]
pub struct Axis {
    /// Their depth in an overlap. Otherwise it is at most their distance.
    pub distance: f64,
    /// In the world, from the host to the visitor.
    pub normal: DVec3,
    local_normal: DVec3,
    /// The axes of the host's and the visitor's edge, if it lies across two edges.
    edges: Option<(usize, usize)>,
}

impl BoxPair {
    pub fn new(host_size: DVec3, host: Pose, visitor_size: DVec3, visitor: Pose, preference: f64) -> Self {
        let world_from_host = DMat3::from_quat(host.rotation);
        let visitor = Cuboid {
            center: world_from_host.transpose() * (visitor.position - host.position),
            axes: DMat3::from_quat(host.rotation.conjugate() * visitor.rotation),
            half_size: 0.5 * visitor_size,
        };
        Self { world_from_host, origin: host.position, host_half_size: 0.5 * host_size, visitor, preference }
    }

    /// The best separating axis, with the visitor shifted. None as soon as the boxes are known to be more than `within`
    /// apart.
    pub fn axis(&self, shift: DVec3, within: f64) -> Option<Axis> {
        let Cuboid { center, axes, half_size } = self.shifted(shift);
        // These are the six directions of the faces.
        let sizes = axes.abs();
        let of_host = center.abs() - self.host_half_size - sizes * half_size;
        let seen_by_visitor = axes.transpose() * center;
        let of_visitor = seen_by_visitor.abs() - half_size - sizes.transpose() * self.host_half_size;
        let (host_face, visitor_face) = (of_host.max_position(), of_visitor.max_position());
        let (mut distance, mut direction) = if of_visitor[visitor_face] > of_host[host_face] + self.preference {
            (of_visitor[visitor_face], axes.col(visitor_face))
        } else {
            (of_host[host_face], DVec3::AXES[host_face])
        };
        if distance > within {
            return None;
        }
        // These are the nine directions across an edge of each box.
        let mut edges = None;
        let mut to_beat = distance + self.preference;
        for own in 0..3 {
            let (next, last) = ((own + 1) % 3, (own + 2) % 3);
            let edge = axes.col(own);
            let size = sizes.col(own);
            // Each component is for the direction across this edge and that axis of the host, before it is made a unit.
            let spans = DVec3::new(
                self.host_half_size.y * size.z + self.host_half_size.z * size.y,
                self.host_half_size.z * size.x + self.host_half_size.x * size.z,
                self.host_half_size.x * size.y + self.host_half_size.y * size.x,
            );
            let gaps = edge.cross(center).abs()
                - spans
                - half_size[next] * sizes.col(last)
                - half_size[last] * sizes.col(next);
            let sines = (DVec3::ONE - edge * edge).max(DVec3::ZERO).map(f64::sqrt);
            for other in 0..3 {
                if sines[other] > MIN_CROSSING && gaps[other] > to_beat * sines[other] {
                    distance = gaps[other] / sines[other];
                    to_beat = distance;
                    direction = DVec3::AXES[other].cross(edge).normalize();
                    edges = Some((other, own));
                }
            }
        }
        let local_normal = if direction.dot(center) < 0.0 { -direction } else { direction };
        (distance <= within).then(|| Axis {
            distance,
            normal: self.world_from_host * local_normal,
            local_normal,
            edges,
        })
    }

    /// The corners of the overlap of the two faces that look along the axis. For an axis across two edges, also the
    /// point at which those cross. Points that are more than `slop` deeper than the boxes overlap are beside the
    /// contact, and are left out.
    pub fn points(&self, shift: DVec3, axis: &Axis, slop: f64) -> BoxPoints {
        let host = Cuboid { center: DVec3::ZERO, axes: DMat3::IDENTITY, half_size: self.host_half_size };
        let visitor = self.shifted(shift);
        let normal = axis.local_normal;
        let facing = |cuboid: &Cuboid| (cuboid.axes.transpose() * normal).abs().max_element();
        let mut points = if facing(&host) >= facing(&visitor) {
            host.under(&visitor, normal)
        } else {
            visitor.under(&host, -normal).into_iter().map(|(point, gap)| (point + gap * normal, gap)).collect()
        };
        points.retain(|&mut (_, gap)| gap >= axis.distance - slop);
        if let Some((of_host, of_visitor)) = axis.edges
            && points.iter().all(|&(_, gap)| gap > axis.distance + self.preference)
            && let Some(crossing) = visitor.crossing(of_visitor, &host, of_host, normal)
        {
            points.push((crossing, axis.distance));
        }
        points.iter_mut().for_each(|(point, _)| *point = self.origin + self.world_from_host * *point);
        points
    }

    fn shifted(&self, shift: DVec3) -> Cuboid {
        Cuboid { center: self.visitor.center + self.world_from_host.transpose() * shift, ..self.visitor }
    }
}

impl Cuboid {
    /// The part of another box's facing side that lies over this one's, seen along `up`, with each corner's height.
    fn under(&self, other: &Self, up: DVec3) -> BoxPoints {
        let to_local = self.axes.transpose();
        let local_up = to_local * up;
        let axis = local_up.abs().max_position();
        let level = self.half_size[axis].copysign(local_up[axis]);
        // Each corner is moved along `up` into this face's plane, and keeps its height in that plane's axis.
        let flattened = |corner: DVec3| {
            let corner = to_local * (corner - self.center);
            let height = (corner[axis] - level) / local_up[axis];
            let foot = corner - height * local_up;
            DVec3::new(foot[(axis + 1) % 3], foot[(axis + 2) % 3], height)
        };
        let mut polygon: ArrayVec<DVec3, 8> = other.face(-up).into_iter().map(flattened).collect();
        for along in 0..2 {
            let limit = self.half_size[(axis + 1 + along) % 3];
            clip(&mut polygon, |corner| limit - corner[along]);
            clip(&mut polygon, |corner| limit + corner[along]);
        }
        let [out, first, second] = [0, 1, 2].map(|turn| self.axes.col((axis + turn) % 3));
        let middle = self.center + level * out;
        polygon.into_iter().map(|at| (middle + at.x * first + at.y * second + at.z * up, at.z)).collect()
    }

    /// The corners, in order round it, of the face that looks most nearly along a direction.
    fn face(&self, direction: DVec3) -> [DVec3; 4] {
        let local = self.axes.transpose() * direction;
        let axis = local.abs().max_position();
        let [out, first, second] =
            [0, 1, 2].map(|turn| self.axes.col((axis + turn) % 3) * self.half_size[(axis + turn) % 3]);
        let middle = self.center + out * local[axis].signum();
        [middle + first + second, middle - first + second, middle - first - second, middle + first - second]
    }

    /// The middle of the edge along one of its axes that lies furthest along a direction.
    fn edge(&self, axis: usize, direction: DVec3) -> DVec3 {
        let mut local = self.half_size.copysign(self.axes.transpose() * direction);
        local[axis] = 0.0;
        self.center + self.axes * local
    }

    /// The point at which one of its edges crosses one of the host's, seen along the normal. None if they end before.
    fn crossing(&self, own: usize, host: &Self, other: usize, normal: DVec3) -> Option<DVec3> {
        let (direction, host_direction) = (self.axes.col(own), host.axes.col(other));
        let middle = self.edge(own, -normal);
        let between = host.edge(other, normal) - middle;
        let sine = direction.cross(host_direction).dot(normal);
        let along = between.cross(host_direction).dot(normal) / sine;
        let along_host = between.cross(direction).dot(normal) / sine;
        (along.abs() <= self.half_size[own] && along_host.abs() <= host.half_size[other])
            .then(|| middle + along * direction)
    }
}

/// Keeps the part of a convex polygon where a linear function is not negative (Sutherland and Hodgman).
fn clip(polygon: &mut ArrayVec<DVec3, 8>, room: impl Fn(DVec3) -> f64) {
    if polygon.iter().all(|&corner| room(corner) >= 0.0) {
        return;
    }
    let corners = polygon.take();
    let mut from = corners[corners.len() - 1];
    for to in corners {
        let (before, after) = (room(from), room(to));
        // Only rounding in a polygon without area could make more corners than there is room for.
        if before * after < 0.0 {
            _ = polygon.try_push(from + (to - from) * (before / (before - after)));
        }
        if after >= 0.0 {
            _ = polygon.try_push(to);
        }
        from = to;
    }
}
