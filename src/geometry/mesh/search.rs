//! The ways to search a mesh's tree.

use glam::DVec3;

use super::Mesh;
use crate::geometry::{Bounds, overlapping};

impl Mesh {
    /// The triangles whose bounds overlap a local box.
    pub fn overlapping(&self, region: Bounds) -> impl Iterator<Item = usize> {
        overlapping(&self.nodes, region)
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
            if let Some(triangle) = self.nodes[node].item {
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
