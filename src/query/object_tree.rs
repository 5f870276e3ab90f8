//! Finding objects by their boxes.

use crate::geometry::{Bounds, Node, build_tree, for_overlapping_pairs, overlapping};
use crate::state::ObjectId;

/// A bounding-volume tree over some of a scene's objects.
#[derive(Debug, Default)]
pub struct ObjectTree {
    objects: Vec<ObjectId>,
    nodes: Vec<Node>,
}

impl ObjectTree {
    pub fn new(boxes: impl Iterator<Item = (ObjectId, Bounds)>) -> Self {
        let (objects, boxes): (_, Vec<_>) = boxes.unzip();
        Self { objects, nodes: build_tree(&boxes) }
    }

    /// The objects whose boxes overlap a region.
    pub fn overlapping(&self, region: Bounds) -> impl Iterator<Item = ObjectId> {
        overlapping(&self.nodes, region).map(|leaf| self.objects[leaf])
    }

    /// Calls `visit` once with each two objects whose boxes overlap.
    pub fn for_overlapping_pairs(&self, mut visit: impl FnMut(ObjectId, ObjectId)) {
        for_overlapping_pairs(&self.nodes, |a, b| visit(self.objects[a], self.objects[b]));
    }

    /// The box around all of them.
    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }
}
