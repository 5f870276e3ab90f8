//! A mesh's bounding-volume tree: building it, and the ways to search it.

use glam::DVec3;

use super::Mesh;
use crate::geometry::Bounds;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node {
    pub bounds: Bounds,
    /// The node that follows this one's subtree.
    pub skip: u32,
    /// A leaf's one triangle.
    pub triangle: Option<u32>,
}

/// Halves the triangles again and again across their longest extent, and leaves them in the order of the leaves.
pub fn build(vertices: &[DVec3], triangles: &mut Vec<[u32; 3]>) -> Vec<Node> {
    let bounds = |corners: [u32; 3]| Bounds::of_points(corners.map(|corner| vertices[corner as usize]));
    let mut leaves: Vec<_> = triangles.drain(..).map(|corners| (bounds(corners).center(), corners)).collect();
    let mut nodes = Vec::with_capacity(2 * leaves.len());
    split(&mut leaves, &mut nodes, triangles, &bounds);
    nodes
}

fn split(
    leaves: &mut [(DVec3, [u32; 3])],
    nodes: &mut Vec<Node>,
    ordered: &mut Vec<[u32; 3]>,
    bounds_of: &impl Fn([u32; 3]) -> Bounds,
) -> Bounds {
    let index = nodes.len();
    nodes.push(Node { bounds: Bounds::EMPTY, skip: 0, triangle: None });
    let bounds = if let [(_, corners)] = *leaves {
        nodes[index].triangle = Some(ordered.len() as u32);
        ordered.push(corners);
        bounds_of(corners)
    } else {
        let (axis, half) =
            (Bounds::of_points(leaves.iter().map(|leaf| leaf.0)).size().max_position(), leaves.len() / 2);
        // A total order, so that the tree does not depend on how the selection is implemented.
        leaves.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
        let (low, high) = leaves.split_at_mut(half);
        split(low, nodes, ordered, bounds_of).union(split(high, nodes, ordered, bounds_of))
    };
    (nodes[index].bounds, nodes[index].skip) = (bounds, nodes.len() as u32);
    bounds
}

impl Mesh {
    /// The triangles whose bounds overlap a local box.
    pub fn overlapping(&self, region: Bounds) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(next)?;
                let enters = node.bounds.overlaps(region);
                next = if enters { next + 1 } else { node.skip as usize };
                if let (true, Some(triangle)) = (enters, node.triangle) {
                    return Some(triangle as usize);
                }
            }
        })
    }

    /// The two children of a node that is no leaf.
    pub(in crate::geometry) fn children(&self, node: usize) -> [usize; 2] {
        [node + 1, self.nodes[node + 1].skip as usize]
    }

    /// What `measure` gives for the triangle of least cost. No triangle within a box may cost less than its `floor`.
    pub(super) fn least<T>(&self, floor: impl Fn(Bounds) -> f64, measure: impl Fn([DVec3; 3]) -> (f64, T)) -> T {
        let mut best = measure(self.triangle(0));
        // The tree is balanced, so its depth is at most the bits of a node's index.
        let (mut stack, mut height) = ([(f64::NEG_INFINITY, 0); u32::BITS as usize + 1], 1);
        while height > 0 {
            height -= 1;
            let (least_cost, node) = stack[height];
            if least_cost >= best.0 {
                continue;
            }
            if let Some(triangle) = self.nodes[node].triangle {
                let measured = measure(self.triangle(triangle as usize));
                if measured.0 < best.0 {
                    best = measured;
                }
            } else {
                let [a, b] = self.children(node).map(|child| (floor(self.nodes[child].bounds), child));
                (stack[height], stack[height + 1]) = if a.0 < b.0 { (b, a) } else { (a, b) };
                height += 2;
            }
        }
        best.1
    }
}
