//! Finding objects by their boxes.

use std::collections::BTreeMap;

use crate::geometry::{Bounds, Node, build_tree, for_overlapping_pairs, overlapping};
use crate::scene::{Crowd, Object};
use crate::state::ObjectId;

/// A bounding-volume tree over some of a scene's objects.
///
/// Each crowd has a branch to itself that its members do not search, since all of them may overlap.
#[derive(Debug, Default)]
pub struct ObjectTree {
    branches: Vec<Branch>,
}

#[derive(Debug)]
struct Branch {
    crowd: Option<Crowd>,
    objects: Vec<ObjectId>,
    nodes: Vec<Node>,
}

impl ObjectTree {
    /// `objects` are all those of the scene.
    pub fn new(objects: &[Object], boxes: impl Iterator<Item = (ObjectId, Bounds)>) -> Self {
        let mut by_crowd: BTreeMap<Option<Crowd>, (Vec<ObjectId>, Vec<Bounds>)> = BTreeMap::new();
        for (object, bounds) in boxes {
            by_crowd.entry(objects[object].filters.crowd).or_default().extend([(object, bounds)]);
        }
        let branch =
            |(crowd, (objects, boxes)): (_, (_, Vec<Bounds>))| Branch { crowd, objects, nodes: build_tree(&boxes) };
        Self { branches: by_crowd.into_iter().map(branch).collect() }
    }

    /// The objects whose boxes overlap a region. Members of the asker's `own` crowd are left out.
    pub fn overlapping(&self, region: Bounds, own: Option<Crowd>) -> impl Iterator<Item = ObjectId> {
        let others = self.branches.iter().filter(move |branch| own.is_none() || branch.crowd != own);
        others.flat_map(move |branch| branch.overlapping(region))
    }

    /// Calls `visit` once with each two objects whose boxes overlap, unless they are of one crowd.
    pub fn for_overlapping_pairs(&self, mut visit: impl FnMut(ObjectId, ObjectId)) {
        for (index, Branch { crowd, objects, nodes }) in self.branches.iter().enumerate() {
            if crowd.is_none() {
                for_overlapping_pairs(nodes, |a, b| visit(objects[a], objects[b]));
            }
            for later in &self.branches[index + 1..] {
                for (leaf, bounds) in nodes.iter().filter_map(|node| Some((node.item? as usize, node.bounds))) {
                    later.overlapping(bounds).for_each(|other| visit(objects[leaf], other));
                }
            }
        }
    }

    /// The box around all of them.
    pub fn bounds(&self) -> Bounds {
        self.branches.iter().map(|branch| branch.nodes[0].bounds).fold(Bounds::EMPTY, Bounds::union)
    }
}

impl Branch {
    fn overlapping(&self, region: Bounds) -> impl Iterator<Item = ObjectId> {
        overlapping(&self.nodes, region).map(|leaf| self.objects[leaf])
    }
}
