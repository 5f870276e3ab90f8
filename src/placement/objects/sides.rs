//! The sides that a shape can lie on, and turning it onto one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::geometry::{Mesh, Shape, tessellate};
use crate::random::Random;
use crate::scene::Dimensions;

/// The end of a cylinder counts as a polygon with this many corners.
const RIM_CORNERS: u32 = 16;
/// Triangles whose normals agree to this many parts lie in one plane.
const NORMAL_PARTS: f64 = 1e6;
/// A side is chosen only if it is at least this share as firm as the firmest, so that nothing stands on a narrow end.
const FIRM_SHARE: f64 = 0.6;
/// A side whose normal agrees this well (a cosine) with a cylinder's axis is one of its ends.
const ALONG_AXIS: f64 = 1.0 - 1e-12;

/// The flat sides of a shape's convex hull, in its own frame.
pub struct Sides {
    dimensions: Dimensions,
    /// None for a ball, which lies any way up.
    sides: Option<Vec<Side>>,
}

struct Side {
    outward: DVec3,
    /// For each edge, the normal of the plane through it and the centre of mass, pointing to the side's middle.
    /// The shape tips over an edge once gravity points behind that plane.
    edge_normals: Vec<DVec3>,
}

impl Side {
    /// The sine of the angle by which it can tilt before it tips over. It is negative if it would tip at once.
    fn firmness(&self, local_down: DVec3) -> f64 {
        self.edge_normals.iter().map(|normal| normal.dot(local_down)).fold(1.0, f64::min)
    }
}

impl Sides {
    pub fn of(shape: &Shape, dimensions: Dimensions) -> Self {
        let is_planar = dimensions == Dimensions::Two;
        let sides = match shape {
            Shape::Sphere { .. } => None,
            Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Tube { .. } if is_planar => None,
            Shape::Capsule { .. } => Some(vec![Side { outward: DVec3::X, edge_normals: Vec::new() }]),
            Shape::Cylinder { .. } | Shape::Tube { .. } => {
                // The flat strips that stand for the curved side are no place to rest.
                Some(flat_sides(shape, false).into_iter().filter(|side| side.outward.abs().z > ALONG_AXIS).collect())
            }
            Shape::Box { .. } | Shape::Hull(_) | Shape::Mesh(_) => Some(flat_sides(shape, is_planar)),
        };
        Self { dimensions, sides }
    }

    /// A random rotation that lays one of the firmer sides on ground with this normal. None if it would tip off them
    /// all.
    pub fn any_rotation(&self, ground_normal: DVec3, random: &mut Random) -> Option<DQuat> {
        let heading = random.between(0.0, TAU);
        let Some(sides) = &self.sides else { return Some(DQuat::from_rotation_z(heading)) };
        let laid_on = |side: &Side| match self.dimensions {
            Dimensions::Two => DQuat::from_rotation_z(side.outward.truncate().angle_to(-ground_normal.truncate())),
            Dimensions::Three => {
                DQuat::from_axis_angle(ground_normal, heading) * DQuat::from_rotation_arc(side.outward, -ground_normal)
            }
        };
        let with_firmness = |side: &Side| {
            let rotation = laid_on(side);
            (rotation, side.firmness(rotation.conjugate() * -self.dimensions.up()))
        };
        let mut choices: Vec<(DQuat, f64)> = sides.iter().map(with_firmness).collect();
        let firmest = choices.iter().map(|&(_, firmness)| firmness).fold(0.0, f64::max);
        choices.retain(|&(_, firmness)| firmness > FIRM_SHARE * firmest);
        (!choices.is_empty()).then(|| choices[random.index(choices.len())].0)
    }
}

fn flat_sides(shape: &Shape, is_planar: bool) -> Vec<Side> {
    let mut center = shape.mass_properties().center;
    let mut corners = tessellate(shape, RIM_CORNERS).vertices;
    if is_planar {
        let half_depth = shape.bounding_radius();
        corners = corners.iter().flat_map(|corner| [corner.with_z(-half_depth), corner.with_z(half_depth)]).collect();
        center.z = 0.0;
    }
    let Some(hull) = Mesh::hull(&corners) else { return sides_of_sheet(shape) };

    let mut faces: BTreeMap<[i64; 3], (DVec3, BTreeSet<[u32; 2]>)> = BTreeMap::new();
    for (index, &[a, b, c]) in hull.triangles.iter().enumerate() {
        let outward = normal_of(hull.triangle(index));
        let key = (outward * NORMAL_PARTS).round().as_i64vec3().to_array();
        faces.entry(key).or_insert((outward, BTreeSet::new())).1.extend([[a, b], [b, c], [c, a]]);
    }
    let side = |(outward, edges): (DVec3, BTreeSet<[u32; 2]>)| {
        let rim = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
        let rim = rim.map(|ends| ends.map(|end| hull.vertices[end as usize] - center));
        // In 2D nothing can tip over an edge that runs along the plane.
        let rim = rim.filter(|[from, to]| !is_planar || from.z != to.z);
        Side { outward, edge_normals: rim.map(|[from, to]| from.cross(to).normalize_or_zero()).collect() }
    };
    // In 2D, the two ends of the prism are no sides.
    faces.into_values().filter(|(outward, _)| !is_planar || outward.z.abs() < 0.5).map(side).collect()
}

/// A mesh that is quite flat lies on either face.
fn sides_of_sheet(shape: &Shape) -> Vec<Side> {
    let Shape::Mesh(mesh) = shape else { return Vec::new() };
    let normal = normal_of(mesh.triangle(0));
    Vec::from([normal, -normal].map(|outward| Side { outward, edge_normals: Vec::new() }))
}

fn normal_of([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize()
}
