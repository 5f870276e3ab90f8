//! Which things are near enough to each other to be looked at.

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::Aabb;
use rapier3d_f64::parry::partitioning::{Bvh, BvhBuildStrategy};

use super::sorted;
use super::stage::Stage;
use crate::geometry::Bounds;
use crate::state::Party;

/// Objects, to be found by their boxes.
pub struct ObjectTree {
    objects: Vec<usize>,
    boxes: Bvh,
}

impl ObjectTree {
    pub fn new(boxes: impl Iterator<Item = (usize, Bounds)>) -> Self {
        let (objects, boxes): (_, Vec<_>) =
            boxes.map(|(object, bounds)| (object, Aabb::new(bounds.min, bounds.max))).unzip();
        Self { objects, boxes: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes) }
    }

    fn overlapping<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = usize> {
        self.boxes.intersect_aabb(region).map(|leaf| self.objects[leaf as usize])
    }
}

impl Stage {
    /// The pairs whose boxes overlap, whose filters let them meet, and of which a mobile object `asks`; in order.
    /// `bounds` gives the box of a mobile object, or None to leave it out.
    pub fn neighbours(
        &self,
        bounds: impl Fn(usize) -> Option<Bounds>,
        asks: impl Fn(usize) -> bool,
    ) -> Vec<[Party; 2]> {
        let boxes: Vec<(usize, Bounds)> =
            self.mobile.iter().filter_map(|&object| Some((object, bounds(object)?))).collect();
        let (mobile, mut found) = (ObjectTree::new(boxes.iter().copied()), Vec::new());
        for &(object, bounds) in boxes.iter().filter(|&&(object, _)| asks(object)) {
            let aabb = Aabb::new(bounds.min, bounds.max);
            let once = mobile.overlapping(&aabb).filter(|&other| other > object || !asks(other));
            let others = once.chain(self.fixed.overlapping(&aabb)).map(Party::Object);
            let near = others.chain(self.scenery_near(bounds));
            let own = Party::Object(object);
            let meets = |&other: &Party| {
                self.mover_of(other) != self.mover_of(own) && self.filters(own).meets(self.filters(other))
            };
            found.extend(near.filter(meets).map(|other| sorted([own, other])));
        }
        found.sort_unstable();
        found
    }

    /// Those of the terrain and the walls that a box may reach.
    fn scenery_near(&self, bounds: Bounds) -> impl Iterator<Item = Party> {
        let up = self.scene.dimensions.up();
        let terrain = self.ground.is_some_and(|ground| bounds.min.dot(up) <= ground.max.dot(up));
        let reaches = |&(origin, normal): &(DVec3, DVec3)| {
            (bounds.center() - origin).dot(normal) <= 0.5 * bounds.size().dot(normal.abs())
        };
        let domain = self.walls.iter().any(reaches);
        [terrain.then_some(Party::Terrain), domain.then_some(Party::Domain)].into_iter().flatten()
    }
}
