//! The signed distance between two solids.
//!
//! A convex pair is measured on its Minkowski difference: by GJK from outside, by EPA from inside. Tubes and meshes are
//! unions of convex pieces, searched for the nearest or the deepest one. So `mesh` builds on `tube`, and `tube` on
//! `convex`: each handles its own kind of solid, and passes the other pairs down.

mod convex;
mod difference;
mod epa;
mod gjk;
mod mesh;
mod result;
mod shortcuts;
mod solid;
#[cfg(test)]
mod tests;
mod tube;

use super::{Pose, Shape};
pub use result::Separation;
pub use solid::Solid;
use solid::precision;

/// How two shapes lie to each other, unless they are more than `within` apart.
pub fn separation(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, within: f64) -> Option<Separation> {
    Solid::new(a, pose_a, false).separation(&Solid::new(b, pose_b, false), within)
}

/// The same for shapes that are held to the x-y plane.
pub fn planar_separation(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, within: f64) -> Option<Separation> {
    Solid::new(a, pose_a, true).separation(&Solid::new(b, pose_b, true), within)
}

impl Solid<'_> {
    /// How `other` lies to this solid, unless they are more than `within` apart.
    pub fn separation(&self, other: &Solid, within: f64) -> Option<Separation> {
        let touch = self.rounding().min(other.rounding()) + precision(self, other);
        mesh::nearer_than(self, other, within + touch)?.settled(touch, within)
    }
}
