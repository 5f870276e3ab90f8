//! Cutting a face into triangles.

use glam::DVec3;

pub const MAX_CORNERS: usize = 2048;

/// Clips ears, so that a concave face keeps its outline. Always gives two triangles fewer than there are corners.
pub fn triangulate(vertices: &[DVec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let at = |corner: u32| vertices[corner as usize] - vertices[corners[0] as usize];
    let normal: DVec3 = corners.windows(2).map(|edge| at(edge[0]).cross(at(edge[1]))).sum();
    let turn = |a: u32, b: u32, c: u32| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal);
    let ear = |ring: &[u32], tip: usize| [ring.len() - 1, 0, 1].map(|step| ring[(tip + step) % ring.len()]);
    let bends_in = |tip: &usize| matches!(ear(corners, *tip), [a, b, c] if turn(a, b, c) <= 0.0);
    let dents: Vec<u32> = (0..corners.len()).filter(bends_in).map(|tip| corners[tip]).collect();

    let (mut ring, mut tip, mut passed_over) = (corners.to_vec(), 1, 0);
    // A face that crosses itself runs out of ears, and what is left of it becomes a fan, as a convex one does.
    while !dents.is_empty() && ring.len() > 3 && passed_over < ring.len() {
        let [a, b, c] = ear(&ring, tip);
        let blocks = |&dent: &u32| {
            [a, b, c].iter().all(|&corner| at(corner) != at(dent))
                && [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| turn(from, to, dent) >= 0.0)
        };
        if turn(a, b, c) > 0.0 && !dents.iter().any(blocks) {
            triangles.push([a, b, c]);
            ring.remove(tip);
            (tip, passed_over) = ((tip + ring.len() - 1) % ring.len(), 0);
        } else {
            (tip, passed_over) = ((tip + 1) % ring.len(), passed_over + 1);
        }
    }
    triangles.extend(ring[1..].windows(2).map(|edge| [ring[0], edge[0], edge[1]]));
}
