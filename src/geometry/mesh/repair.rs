//! From triangles as files hold them to a surface that has an inside, where there is one.

use std::collections::HashMap;

use glam::{DVec3, I64Vec3};

use super::surface::Mesh;
use crate::geometry::Bounds;

type Triangle = [u32; 3];

/// Vertices that are nearer than this share of the mesh's size along each axis are one.
const WELD: f64 = 1e-7;

/// A part with less than this share of the cube of the mesh's size is flat.
const MIN_VOLUME: f64 = 1e-12;

/// Merges vertices that coincide, and drops the triangles that lose a corner by it.
pub fn weld(vertices: &[DVec3], triangles: &[Triangle]) -> (Vec<DVec3>, Vec<Triangle>) {
    let bounds = Bounds::of_points(triangles.iter().flatten().map(|&corner| vertices[corner as usize]));
    let cell_size = (2.0 * WELD * bounds.size().length()).max(f64::MIN_POSITIVE);
    // Only looked up, never walked, so its order does not reach the result.
    let mut in_cell: HashMap<I64Vec3, u32> = HashMap::new();
    let mut welded = Vec::new();
    let mut renamed = vec![None; vertices.len()];
    let mut place = |vertex: DVec3| {
        let scaled = (vertex - bounds.min) / cell_size;
        let own = scaled.as_i64vec3();
        // A twin is within half a cell, so it lies in one of the eight cells around the nearest corner.
        let low = (scaled - 0.5).floor().as_i64vec3();
        let around = (0..8).map(|bits| low + I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
        let known = std::iter::once(own).chain(around).find_map(|cell| in_cell.get(&cell).copied());
        known.unwrap_or_else(|| {
            in_cell.insert(own, welded.len() as u32);
            welded.push(vertex);
            welded.len() as u32 - 1
        })
    };
    let mut rename = |corner: u32| *renamed[corner as usize].get_or_insert_with(|| place(vertices[corner as usize]));
    let triangles = triangles.iter().map(|corners| corners.map(&mut rename));
    let triangles = triangles.filter(|&[a, b, c]| a != b && b != c && c != a).collect();
    (welded, triangles)
}

/// Drops repeats, makes neighbours wind the same way, and says whether the result encloses a volume.
pub fn close(vertices: &[DVec3], mut triangles: Vec<Triangle>) -> (Vec<Triangle>, bool) {
    // The same for the same three corners in any order.
    let corner_set =
        |&[a, b, c]: &Triangle| (a.min(b).min(c), u64::from(a) + u64::from(b) + u64::from(c), a.max(b).max(c));
    for triangle in &mut triangles {
        let lowest = (0..3).min_by_key(|&corner| triangle[corner]).unwrap_or(0);
        triangle.rotate_left(lowest);
    }
    triangles.sort_unstable_by_key(|triangle| (corner_set(triangle), *triangle));
    triangles.dedup();
    // Solids that share a face hold it once each way, so try the triangles as they are first.
    if encloses(vertices, &triangles) {
        return (triangles, true);
    }
    triangles.dedup_by_key(|triangle| corner_set(triangle));
    wind_alike(&mut triangles);
    let closed = encloses(vertices, &triangles);
    (triangles, closed)
}

/// One triangle's use of an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EdgeUse {
    ends: (u32, u32),
    ascending: bool,
    triangle: u32,
}

fn sorted_edges(triangles: &[Triangle]) -> Vec<EdgeUse> {
    let edges = triangles.iter().zip(0..).flat_map(|(&[a, b, c], triangle)| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| EdgeUse {
            ends: (from.min(to), from.max(to)),
            ascending: from < to,
            triangle,
        })
    });
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    edges
}

/// The ends of the first edge that is run more often one way than the other.
pub fn open_edge(triangles: &[Triangle]) -> Option<(u32, u32)> {
    let is_open = |uses: &&[EdgeUse]| 2 * uses.iter().filter(|edge| edge.ascending).count() != uses.len();
    sorted_edges(triangles).chunk_by(|a, b| a.ends == b.ends).find(is_open).map(|uses| uses[0].ends)
}

/// Whether they have no open edge, and hold more than nothing.
fn encloses(vertices: &[DVec3], triangles: &[Triangle]) -> bool {
    let size = Bounds::of_points(vertices.iter().copied()).size().length();
    let is_solid = |volume: &f64| volume.abs() > MIN_VOLUME * size * size * size;
    open_edge(triangles).is_none()
        && volumes(vertices, triangles, &parts(vertices.len(), triangles)).iter().any(is_solid)
}

/// Flips the fewer triangles of each patch, so that neighbours run their shared edge in opposite directions.
fn wind_alike(triangles: &mut [Triangle]) {
    let mut neighbours = vec![Vec::new(); triangles.len()];
    for uses in sorted_edges(triangles).chunk_by(|a, b| a.ends == b.ends) {
        if let [a, b] = uses {
            let disagree = a.ascending == b.ascending;
            neighbours[a.triangle as usize].push((b.triangle as usize, disagree));
            neighbours[b.triangle as usize].push((a.triangle as usize, disagree));
        }
    }
    let mut reached = vec![false; triangles.len()];
    for first in 0..triangles.len() {
        if std::mem::replace(&mut reached[first], true) {
            continue;
        }
        // Each triangle of the patch, and whether it winds against the first.
        let mut patch = vec![(first, false)];
        let mut visited = 0;
        while let Some(&(triangle, flipped)) = patch.get(visited) {
            visited += 1;
            for &(neighbour, disagrees) in &neighbours[triangle] {
                if !std::mem::replace(&mut reached[neighbour], true) {
                    patch.push((neighbour, flipped != disagrees));
                }
            }
        }
        let flipped_are_fewer = 2 * patch.iter().filter(|(_, flipped)| *flipped).count() <= patch.len();
        for (triangle, _) in patch.into_iter().filter(|&(_, flipped)| flipped == flipped_are_fewer) {
            triangles[triangle].swap(1, 2);
        }
    }
}

/// The vertices that triangles use, in the order of their first use. The triangles are renumbered to match.
pub fn drop_unused(vertices: &[DVec3], triangles: &mut [Triangle]) -> Vec<DVec3> {
    let mut used = Vec::new();
    let mut renamed = vec![None; vertices.len()];
    for corner in triangles.iter_mut().flatten() {
        *corner = *renamed[*corner as usize].get_or_insert_with(|| {
            used.push(vertices[*corner as usize]);
            used.len() as u32 - 1
        });
    }
    used
}

/// For each vertex, the lowest vertex that triangles connect it to.
fn parts(vertex_count: usize, triangles: &[Triangle]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents: Vec<u32> = (0..vertex_count as u32).collect();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| root(&mut parents, corner));
        for joined in [a, b, c] {
            parents[joined as usize] = a.min(b).min(c);
        }
    }
    (0..vertex_count as u32).map(|vertex| root(&mut parents, vertex)).collect()
}

/// The signed volume of each part, at the index of the vertex that names it.
fn volumes(vertices: &[DVec3], triangles: &[Triangle], part_of: &[u32]) -> Vec<f64> {
    let mut volumes = vec![0.0; vertices.len()];
    for triangle in triangles {
        let part = part_of[triangle[0] as usize] as usize;
        let [a, b, c] = triangle.map(|corner| vertices[corner as usize] - vertices[part]);
        volumes[part] += a.dot(b.cross(c)) / 6.0;
    }
    volumes
}

/// Turns each part of a closed mesh outward. One that is wound against the largest and lies within others is a cavity.
pub fn face_outward(mesh: &mut Mesh) {
    let part_of = &parts(mesh.vertices.len(), &mesh.triangles);
    let volumes = volumes(&mesh.vertices, &mesh.triangles, part_of);
    let largest = volumes.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
    let part = |triangle: &Triangle| part_of[triangle[0] as usize] as usize;
    let against = |part: usize| volumes[part] * largest < 0.0;
    let mut cavity: Vec<bool> = (0..volumes.len()).map(against).collect();
    for (&vertex, &own) in mesh.vertices.iter().zip(part_of) {
        let own = own as usize;
        cavity[own] = cavity[own] && mesh.winding(vertex, |index| !against(part(&mesh.triangles[index]))) != 0;
    }
    for triangle in &mut mesh.triangles {
        let faces_inward = volumes[part(triangle)] < 0.0;
        if faces_inward != cavity[part(triangle)] {
            triangle.swap(1, 2);
        }
    }
}
