//! Which things are near enough to each other to be looked at.

use glam::DVec3;

use super::sorted;
use super::stage::Stage;
use crate::geometry::Bounds;
use crate::query::ObjectTree;
use crate::state::Party;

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
            let once = mobile.overlapping(bounds).filter(|&other| other > object || !asks(other));
            let others = once.chain(self.fixed.overlapping(bounds)).map(Party::Object);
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
