//! Cutting a face into triangles.

use glam::DVec3;

pub const MAX_CORNERS: usize = 2048;

/// Clips ears, so that a concave face keeps its outline. Always gives two triangles fewer than there are corners.
pub fn triangulate(vertices: &[DVec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    debug_assert!((3..=MAX_CORNERS).contains(&corners.len()));
    let at = |corner: u32| vertices[corner as usize] - vertices[corners[0] as usize];
    // The triangles of a fan sum to the face's area vector, whether the face is convex or not.
    let normal: DVec3 = corners.windows(2).map(|edge| at(edge[0]).cross(at(edge[1]))).sum();
    // Positive where the way from a through b to c turns as the whole face does.
    let turn = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal);
    // Only a reflex corner, which bends inward, can lie within an ear.
    let reflex_corners: Vec<u32> =
        (0..corners.len()).filter(|&tip| turn(ear(corners, tip)) <= 0.0).map(|tip| corners[tip]).collect();

    let mut ring = corners.to_vec();
    let mut tip = 1;
    let mut passed_over = 0;
    // A face that crosses itself runs out of ears, and what is left of it becomes a fan, as a convex one does.
    while !reflex_corners.is_empty() && ring.len() > 3 && passed_over < ring.len() {
        let [a, b, c] = ear(&ring, tip);
        let lies_within = |&reflex: &u32| {
            let is_corner = [a, b, c].iter().any(|&corner| at(corner) == at(reflex));
            !is_corner && [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| turn([from, to, reflex]) >= 0.0)
        };
        if turn([a, b, c]) > 0.0 && !reflex_corners.iter().any(lies_within) {
            triangles.push([a, b, c]);
            ring.remove(tip);
            tip = (tip + ring.len() - 1) % ring.len();
            passed_over = 0;
        } else {
            tip = (tip + 1) % ring.len();
            passed_over += 1;
        }
    }
    triangles.extend(ring[1..].windows(2).map(|edge| [ring[0], edge[0], edge[1]]));
}

/// The corner at `tip`, between the one before it and the one after it.
fn ear(ring: &[u32], tip: usize) -> [u32; 3] {
    let count = ring.len();
    [ring[(tip + count - 1) % count], ring[tip], ring[(tip + 1) % count]]
}
