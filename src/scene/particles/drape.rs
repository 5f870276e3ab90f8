//! A region whose heights count from the ground.

use glam::DVec3;

use crate::geometry::Bounds;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault};

/// What a region needs in order to count its heights from the ground.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drape {
    /// The centre of the region's outline.
    pub center: DVec3,
    /// The bottom and the top of the part that is above the ground.
    heights: [f64; 2],
    /// The index of the upward axis.
    pub axis: usize,
}

impl Drape {
    /// The drape of a region with the bounds `own`, and a box of the world that holds all of the region that has
    /// terrain under it. `clearance` is the padded radius of the largest particles.
    pub(super) fn of(own: Bounds, clearance: f64, context: &Context) -> Checked<(Self, Bounds)> {
        let ground = context.terrain.ok_or_else(|| Fault::new("needs a `terrain`. Add one, or remove this key"))?;
        let axis = context.dimensions.count() - 1;
        if own.max[axis] <= 0.0 {
            return Err(Fault::new("counts heights from the ground, so this region lies under it. Raise it above 0"));
        }
        let bottom = own.min[axis].max(0.0);
        let top = own.max[axis].max(bottom + 2.0 * clearance);

        let mut bounds = own.intersection(ground.bounds());
        let (lowest, highest) = ground.height_range_under(own);
        if (0..axis).any(|level| bounds.size()[level] <= 0.0) || lowest > highest {
            let mend = "Move it; `scree inspect` shows where the terrain is";
            return Err(Fault::new(format!("needs terrain under the region, but there is none. {mend}")));
        }
        if (0..axis).any(|level| bounds.size()[level] < own.size()[level] - 2.0 * clearance) {
            context.warn("a region with `drape` reaches beyond the terrain, and gets no particles there".to_owned());
        }
        // The margin keeps rounding from leaving out a particle that touches the bottom or the top.
        bounds.min[axis] = lowest + bottom - clearance;
        bounds.max[axis] = highest + top + clearance;
        Ok((Self { center: own.center(), heights: [bottom, top], axis }, bounds))
    }

    /// A box of the world, with the region's heights over the ground in place of its own.
    pub(super) fn flattened(self, mut bounds: Bounds) -> Bounds {
        [bounds.min[self.axis], bounds.max[self.axis]] = self.heights;
        bounds
    }
}
