//! Shapes as triangles with normals, for drawing and export.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, DVec3};

use super::{Mesh, Pose, Shape};

/// A mesh's faces are shaded as one curved surface where they meet at less than this angle's cosine (30°).
const CREASE_COSINE: f64 = 0.866;
/// A hull's faces are shaded as one only where they lie in one plane.
const COPLANAR_COSINE: f64 = 1.0 - 1e-9;

/// A surface in its shape's frame. Vertices are repeated along sharp edges, with a normal for each side.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tessellation {
    pub vertices: Vec<DVec3>,
    /// One outward unit normal for each vertex.
    pub normals: Vec<DVec3>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// A point of an outline and its normal, as (radius, z).
type OutlinePoint = (DVec2, DVec2);

/// Round shapes get `segments` sides about their axis, and their vertices lie on the true surface.
pub fn tessellate(shape: &Shape, segments: u32) -> Tessellation {
    tessellate_finely(shape, segments, f64::INFINITY)
}

/// The same, with every shape but a mesh and a hull cut into pairs of triangles whose sides are at most `cell` long.
pub fn tessellate_finely(shape: &Shape, segments: u32, cell: f64) -> Tessellation {
    let girth = PI * shape.bounds(Pose::IDENTITY).size().x;
    let segments = segments.max(4).max(pieces_of(girth, cell)).next_multiple_of(4);
    let mut surface = Tessellation::default();
    match *shape {
        Shape::Sphere { radius } => surface.revolve(&rounded_outline(radius, 0.0, segments), segments),
        Shape::Capsule { radius, height } => {
            surface.revolve(&divided(&rounded_outline(radius, height, segments), cell), segments);
        }
        Shape::Box { size } => surface.add_box(0.5 * size, cell),
        Shape::Cylinder { radius_bottom, radius_top, height } => {
            let low = -0.5 * height;
            let high = 0.5 * height;
            surface.revolve_corners(
                &[[0.0, low], [radius_bottom, low], [radius_top, high], [0.0, high]],
                segments,
                cell,
            );
        }
        Shape::Tube { radius_bottom, radius_top, height, wall } => {
            let bottom = [radius_bottom, -0.5 * height];
            let top = [radius_top, 0.5 * height];
            let outside = |[radius, z]: [f64; 2]| [radius + wall, z];
            surface.revolve_corners(&[bottom, outside(bottom), outside(top), top, bottom], segments, cell);
        }
        Shape::Hull(ref mesh) => surface.add_mesh(mesh, COPLANAR_COSINE),
        Shape::Mesh(ref mesh) => surface.add_mesh(mesh, CREASE_COSINE),
    }
    surface
}

fn pieces_of(length: f64, cell: f64) -> u32 {
    (length / cell).ceil().max(1.0) as u32
}

/// With more points wherever two are farther apart than `cell`, which only straight pieces are.
fn divided(outline: &[OutlinePoint], cell: f64) -> Vec<OutlinePoint> {
    let mut points = vec![outline[0]];
    for pair in outline.windows(2) {
        let [(from, normal), (to, _)] = [pair[0], pair[1]];
        let pieces = pieces_of(from.distance(to), cell);
        points.extend((1..pieces).map(|piece| (from.lerp(to, f64::from(piece) / f64::from(pieces)), normal)));
        points.push(pair[1]);
    }
    points
}

/// From the bottom pole of a capsule to its top one.
fn rounded_outline(radius: f64, height: f64, segments: u32) -> Vec<OutlinePoint> {
    let rings = segments / 4;
    let upper: Vec<OutlinePoint> = (0..=rings)
        .map(|ring| {
            let (sin, cos) = libm::sincos(FRAC_PI_2 * f64::from(ring) / f64::from(rings));
            let normal = if ring == rings { DVec2::Y } else { DVec2::new(cos, sin) };
            (radius * normal + 0.5 * height * DVec2::Y, normal)
        })
        .collect();
    let mirror = DVec2::new(1.0, -1.0);
    let mut outline: Vec<_> = upper.iter().rev().map(|&(point, normal)| (point * mirror, normal * mirror)).collect();
    // The two halves of a sphere share their equator.
    outline.extend(if height == 0.0 { &upper[1..] } else { &upper[..] });
    outline
}

impl Tessellation {
    fn add_vertex(&mut self, vertex: DVec3, normal: DVec3) -> u32 {
        self.vertices.push(vertex);
        self.normals.push(normal);
        self.vertices.len() as u32 - 1
    }

    /// Turns an outline of straight pieces about z, with a sharp edge at each corner.
    fn revolve_corners(&mut self, corners: &[[f64; 2]], segments: u32, cell: f64) {
        for piece in corners.windows(2) {
            let from = DVec2::from(piece[0]);
            let to = DVec2::from(piece[1]);
            if let Some(along) = (to - from).try_normalize() {
                self.revolve(&divided(&[(from, -along.perp()), (to, -along.perp())], cell), segments);
            }
        }
    }

    fn revolve(&mut self, outline: &[OutlinePoint], segments: u32) {
        let first = self.vertices.len() as u32;
        for segment in 0..segments {
            let (sin, cos) = libm::sincos(TAU * f64::from(segment) / f64::from(segments));
            let turned = |v: DVec2| DVec3::new(v.x * cos, v.x * sin, v.y);
            for &(point, normal) in outline {
                self.add_vertex(turned(point), turned(normal));
            }
        }
        // A triangle with two corners on the axis would have no area.
        let is_off_axis = |ring: usize| outline[ring].0.x > 0.0;
        let index = |segment: u32, ring: usize| first + (segment % segments) * outline.len() as u32 + ring as u32;
        for segment in 0..segments {
            for ring in 0..outline.len() - 1 {
                let [a, b] = [segment, segment + 1].map(|segment| index(segment, ring));
                if is_off_axis(ring) {
                    self.triangles.push([a, b, b + 1]);
                }
                if is_off_axis(ring + 1) {
                    self.triangles.push([a, b + 1, a + 1]);
                }
            }
        }
    }

    fn add_box(&mut self, half: DVec3, cell: f64) {
        for axis in 0..3 {
            for sign in [-1.0, 1.0] {
                let normal = sign * DVec3::AXES[axis];
                let u = sign * DVec3::AXES[(axis + 1) % 3];
                let v = DVec3::AXES[(axis + 2) % 3];
                let [columns, rows] = [u, v].map(|along| pieces_of(2.0 * half.dot(along).abs(), cell));
                let across = |line: u32, pieces: u32| 2.0 * f64::from(line) / f64::from(pieces) - 1.0;
                for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
                    let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(right, up)| {
                        let at = across(column + right, columns) * u + across(row + up, rows) * v;
                        self.add_vertex((normal + at) * half, normal)
                    });
                    self.triangles.extend([[a, b, c], [a, c, d]]);
                }
            }
        }
    }

    fn add_mesh(&mut self, mesh: &Mesh, crease_cosine: f64) {
        let face = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
            (b - a).cross(c - a).normalize_or(DVec3::Z)
        };
        // Each vertex gets one copy for each set of faces that lie within the crease angle of the set's first.
        let mut copies: Vec<Vec<(DVec3, u32)>> = vec![Vec::new(); mesh.vertices.len()];
        for triangle in &mesh.triangles {
            let normal = face(triangle);
            let corners = triangle.map(|index| {
                let copies = &mut copies[index as usize];
                if let Some(&(_, copy)) = copies.iter().find(|(first, _)| first.dot(normal) >= crease_cosine) {
                    self.normals[copy as usize] += normal;
                    return copy;
                }
                let copy = self.add_vertex(mesh.vertices[index as usize], normal);
                copies.push((normal, copy));
                copy
            });
            self.triangles.push(corners);
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(DVec3::Z));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn surfaces_enclose_their_shapes_volume_and_face_outward() {
        let cases = [
            (Shape::Sphere { radius: 2.0 }, 32.0 / 3.0 * PI),
            (Shape::Box { size: DVec3::new(1.0, 2.0, 3.0) }, 6.0),
            (Shape::Capsule { radius: 1.0, height: 2.0 }, 10.0 / 3.0 * PI),
            (Shape::Cylinder { radius_bottom: 0.0, radius_top: 1.0, height: 3.0 }, PI),
            (Shape::Cylinder { radius_bottom: 2.0, radius_top: 1.0, height: 3.0 }, 7.0 * PI),
            (Shape::Tube { radius_bottom: 1.0, radius_top: 1.0, height: 2.0, wall: 1.0 }, 6.0 * PI),
        ];
        for (shape, expected) in cases {
            let surface = tessellate(&shape, 128);
            let mut volume = 0.0;
            for triangle in &surface.triangles {
                let [a, b, c] = triangle.map(|index| surface.vertices[index as usize]);
                volume += a.dot(b.cross(c)) / 6.0;
                let face = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&index| surface.normals[index as usize].dot(face) > 0.99), "{shape:?}");
            }
            assert!((volume / expected - 1.0).abs() < 2e-3, "{shape:?} encloses {volume}, not {expected}");
        }
    }
}
