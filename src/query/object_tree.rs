//! Finding objects by their boxes.

use crate::geometry::{Bounds, Node, build_tree, overlapping};

/// A bounding-volume tree over some of a scene's objects.
#[derive(Debug, Default)]
pub struct ObjectTree {
    objects: Vec<usize>,
    nodes: Vec<Node>,
}

impl ObjectTree {
    pub fn new(boxes: impl Iterator<Item = (usize, Bounds)>) -> Self {
        let (objects, boxes): (_, Vec<_>) = boxes.unzip();
        Self { objects, nodes: build_tree(&boxes) }
    }

    /// The objects whose boxes overlap a region.
    pub fn overlapping(&self, region: Bounds) -> impl Iterator<Item = usize> {
        overlapping(&self.nodes, region).map(|leaf| self.objects[leaf])
    }
}
