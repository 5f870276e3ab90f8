//! What particles and objects meet of a mesh in a 2D scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::surface::Mesh;
use crate::geometry::Bounds;

impl Mesh {
    /// From now on, distances to the mesh are those to its slice through z = 0.
    pub fn with_section(mut self) -> Self {
        self.section = self.walls_on_slice().map(Arc::new);
        self
    }

    /// A mesh with the same slice, whose inside goes on above the plane. The test for inside sends a ray upwards, and
    /// needs that. None if this mesh reaches above the plane already.
    pub fn raised_above_plane(&self) -> Option<Self> {
        let Bounds { min, max } = self.bounds();
        if max.z > 0.0 {
            return None;
        }
        if min.z < 0.0 {
            let mirrored: Vec<DVec3> = self.vertices.iter().map(|vertex| vertex.with_z(0.0 - vertex.z)).collect();
            return Self::new(&mirrored, &self.triangles).map(|mesh| Self { closed: self.closed, ..mesh });
        }
        let up = (max - min).max_element() * DVec3::Z;
        let ends = self.corners().flat_map(|corners| [corners, corners.map(|corner| corner + up)]);
        let sides = self.outline().into_iter().flat_map(|[a, b]| quad([a, b, b + up, a + up]));
        Self::of_corners(&ends.chain(sides).collect::<Vec<_>>())
    }

    /// The slice, drawn out so far both ways that nothing which fits inside it can reach its ends.
    /// None for a flat mesh, and for a solid that is no extrusion, whose inside would be lost.
    pub fn drawn_out(&self) -> Option<Self> {
        let Bounds { min, max } = self.bounds();
        let depth = (max - min).truncate().max_element();
        if min.z == max.z {
            return None;
        }
        if self.is_extruded() {
            let moved = |vertex: &DVec3| vertex.with_z(if vertex.z == max.z { depth } else { -depth });
            let vertices: Vec<DVec3> = self.vertices.iter().map(moved).collect();
            return Self::new(&vertices, &self.triangles).map(|mesh| Self { closed: self.closed, ..mesh });
        }
        if self.closed {
            return None;
        }
        let wall = |[a, b]: [DVec3; 2]| quad([a.with_z(-depth), b.with_z(-depth), b.with_z(depth), a.with_z(depth)]);
        Self::of_corners(&self.outline().into_iter().flat_map(wall).collect::<Vec<_>>())
    }

    fn of_corners(corners: &[[DVec3; 3]]) -> Option<Self> {
        let triangles: Vec<[u32; 3]> =
            (0..corners.len() as u32).map(|index| [0, 1, 2].map(|k| 3 * index + k)).collect();
        Self::new(corners.as_flattened(), &triangles)
    }

    /// Upright triangles that stand on the slice. A point in the plane is as far from them as from the slice, and in
    /// the same direction. None if the mesh is flat or only a corner of it reaches the plane, since the mesh itself
    /// then serves.
    fn walls_on_slice(&self) -> Option<Self> {
        let size = self.bounds().size();
        if size.z == 0.0 {
            return None;
        }
        let walls: Vec<[DVec3; 3]> = match self.is_extruded() {
            // Its sides serve as they are.
            true => self.corners().filter(|corners| !is_level(corners)).collect(),
            false => self.outline().into_iter().map(|[a, b]| [a, b, a.with_z(a.distance(b))]).collect(),
        };
        Self::of_corners(&walls)
    }

    /// Whether the mesh is an outline that has been drawn out along z, with or without its two ends.
    fn is_extruded(&self) -> bool {
        let outline_at = |height: f64| {
            let level = self.vertices.iter().filter(|vertex| vertex.z == height);
            let mut points: Vec<[u64; 2]> = level.map(|vertex| bits_of(*vertex)).collect();
            points.sort_unstable();
            points
        };
        let bottom = outline_at(self.bounds().min.z);
        let is_upright = |corners: [DVec3; 3]| {
            let [a, b, c] = corners.map(bits_of);
            a == b || b == c || c == a
        };
        2 * bottom.len() == self.vertices.len()
            && bottom == outline_at(self.bounds().max.z)
            && self.corners().all(|corners| is_level(&corners) || is_upright(corners))
    }

    /// The segments in which the triangles cross the plane, and the rim of those that lie in it.
    fn outline(&self) -> Vec<[DVec3; 2]> {
        let mut segments = Vec::new();
        let mut edges_in_plane: BTreeMap<[u32; 2], u32> = BTreeMap::new();
        for (index, &[a, b, c]) in self.triangles.iter().enumerate() {
            let Some([from, to, _]) = self.slice(index) else { continue };
            if is_level(&self.triangle(index)) {
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    *edges_in_plane.entry([from.min(to), from.max(to)]).or_default() += 1;
                }
            } else {
                segments.push([from, to]);
            }
        }
        let rim = edges_in_plane.into_iter().filter(|&(_, uses)| uses == 1);
        segments.extend(rim.map(|(ends, _)| ends.map(|end| self.vertices[end as usize])));
        segments
    }

    fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        (0..self.triangles.len()).map(|index| self.triangle(index))
    }
}

fn quad([a, b, c, d]: [DVec3; 4]) -> [[DVec3; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

fn is_level([a, b, c]: &[DVec3; 3]) -> bool {
    a.z == b.z && b.z == c.z
}

/// The bits of x and y. Adding 0 makes every zero positive.
fn bits_of(point: DVec3) -> [u64; 2] {
    [point.x, point.y].map(|coordinate| (coordinate + 0.0).to_bits())
}
