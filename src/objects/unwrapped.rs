//! The objects that do not wrap at periodic sides: those that are fixed, and those on paths.
//!
//! To a dynamic object, as to a particle, each of them stands in every period.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};

use super::periods::Periods;
use crate::geometry::{Bounds, Pose};
use crate::placement::PlacedScene;
use crate::query::{Images, ObjectTree};
use crate::scene::Crowd;
use crate::state::ObjectId;

#[derive(Default)]
pub struct Unwrapped {
    /// The objects, by their boxes where they stand.
    tree: ObjectTree,
    /// None unless some side is periodic.
    homes: Option<Homes>,
}

/// The same objects, by their images that reach the domain.
struct Homes {
    periods: Periods,
    tree: ObjectTree,
    images: BTreeMap<ObjectId, Images>,
    /// The most images that any of them has to each side.
    spread: DVec3,
}

impl Unwrapped {
    /// Each object comes with its pose, and a box that holds it.
    pub fn new(scene: &PlacedScene, placed: &[(ObjectId, Pose, Bounds)]) -> Self {
        let homes = scene.domain.as_ref().and_then(Periods::of).map(|periods| {
            let images_of = |&(index, pose, _): &(ObjectId, Pose, Bounds)| {
                let object = &scene.objects[index];
                (index, Images::of_object(scene, object, pose, scene.bodies[object.body].top_speed * scene.dt))
            };
            let images: BTreeMap<ObjectId, Images> = placed.iter().map(images_of).collect();
            let at_home = |&(object, _, bounds): &(ObjectId, Pose, Bounds)| {
                (object, bounds.shifted(periods.shift(images[&object].home.as_ivec3())))
            };
            let spread = images.values().map(|images| images.spread).fold(DVec3::ZERO, DVec3::max);
            Homes { periods, tree: ObjectTree::new(&scene.objects, placed.iter().map(at_home)), images, spread }
        });
        Self {
            tree: ObjectTree::new(&scene.objects, placed.iter().map(|&(object, _, bounds)| (object, bounds))),
            homes,
        }
    }

    /// The objects that overlap a box where they stand. Members of the asker's `own` crowd are left out.
    pub fn overlapping(&self, bounds: Bounds, own: Option<Crowd>) -> impl Iterator<Item = ObjectId> {
        self.tree.overlapping(bounds, own)
    }

    /// Calls `visit` with each object that some image of a box overlaps, and with that image.
    pub fn for_images_near(&self, bounds: Bounds, mut visit: impl FnMut(ObjectId, IVec3)) {
        let Some(Homes { periods, tree, images, spread }) = &self.homes else {
            return self.overlapping(bounds, None).for_each(|object| visit(object, IVec3::ZERO));
        };
        let counted = periods.cell_grown(*spread);
        let occupied = tree.bounds();
        let region = Bounds { min: counted.min.max(occupied.min), max: counted.max.min(occupied.max) };
        for image in periods.images_reaching(bounds, region) {
            let shifted = bounds.shifted(periods.shift(image));
            for object in tree.overlapping(shifted, None) {
                let Images { home, spread, .. } = images[&object];
                if periods.reaches(shifted, periods.cell_grown(spread)) {
                    visit(object, image - home.as_ivec3());
                }
            }
        }
    }
}
