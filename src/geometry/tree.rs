//! Bounding-volume trees over boxes.

use glam::DVec3;

use super::Bounds;

/// A tree is a list of these in depth-first order, so that it can be walked without a stack.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Node {
    pub bounds: Bounds,
    /// The node that follows this one's subtree.
    pub skip: u32,
    /// A leaf's one item: in a mesh, a triangle.
    pub item: Option<u32>,
}

/// Halves the boxes again and again across their longest extent. A leaf's item is an index into `boxes`.
pub fn build_tree(boxes: &[Bounds]) -> Vec<Node> {
    let mut leaves: Vec<(DVec3, u32)> = boxes.iter().map(|bounds| bounds.center()).zip(0..).collect();
    let mut nodes = Vec::with_capacity(2 * leaves.len());
    if !leaves.is_empty() {
        split(&mut leaves, boxes, &mut nodes);
    }
    nodes
}

fn split(leaves: &mut [(DVec3, u32)], boxes: &[Bounds], nodes: &mut Vec<Node>) -> Bounds {
    let index = nodes.len();
    nodes.push(Node { bounds: Bounds::EMPTY, skip: 0, item: None });
    let bounds = if let [(_, item)] = *leaves {
        nodes[index].item = Some(item);
        boxes[item as usize]
    } else {
        let axis = Bounds::of_points(leaves.iter().map(|leaf| leaf.0)).size().max_position();
        let half = leaves.len() / 2;
        // A total order, so that the tree does not depend on how the selection is implemented.
        leaves.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
        let (low, high) = leaves.split_at_mut(half);
        split(low, boxes, nodes).union(split(high, boxes, nodes))
    };
    nodes[index].bounds = bounds;
    nodes[index].skip = nodes.len() as u32;
    bounds
}

/// The items whose boxes overlap a region.
pub fn overlapping(nodes: &[Node], region: Bounds) -> impl Iterator<Item = usize> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let node = nodes.get(next)?;
            let enters = node.bounds.overlaps(region);
            next = if enters { next + 1 } else { node.skip as usize };
            if let (true, Some(item)) = (enters, node.item) {
                return Some(item as usize);
            }
        }
    })
}

/// Calls `visit` once with each two items whose boxes overlap.
pub fn for_overlapping_pairs(nodes: &[Node], mut visit: impl FnMut(usize, usize)) {
    for (index, leaf) in nodes.iter().enumerate() {
        let Some(item) = leaf.item else { continue };
        // Whole subtrees follow a leaf, and the leaves before it have met it already.
        let mut next = index + 1;
        while let Some(node) = nodes.get(next) {
            let enters = node.bounds.overlaps(leaf.bounds);
            next = if enters { next + 1 } else { node.skip as usize };
            if let (true, Some(other)) = (enters, node.item) {
                visit(item as usize, other as usize);
            }
        }
    }
}
