//! Shapes, and where they are.

mod area;
mod bounds;
mod clump;
mod disjoint_sets;
mod frustum;
mod highest;
mod hull;
mod mass;
mod mesh;
mod nearest;
mod polytope;
mod pose;
mod predicates;
mod principal;
mod queue;
mod ray;
mod samples;
mod separation;
mod shape;
mod tessellate;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod tree;

pub use area::{Area, Polygon};
pub use bounds::Bounds;
pub use clump::{Clump, ClumpSphere, MAX_CLUMP_SPHERES, SPHERE_INERTIA, ready as ready_clumps};
pub use disjoint_sets::leader;
pub use mass::inertia_of_point;
pub use mesh::Mesh;
pub use nearest::{blend, share_of_segment, weights_in_triangle};
pub use pose::{Pose, turn_between};
pub use principal::{principal_moments, trace};
pub use queue::Queue;
pub use ray::{Crossing, Ray, first_in_tree, with_slack};
pub use samples::{MAX_SAMPLE_LEVEL, MAX_SAMPLES};
pub use separation::{Separation, Solid, planar_separation, separation};
pub use shape::Shape;
pub use tessellate::{Tessellation, tessellate, tessellate_finely};
pub use tree::{Node, build_tree, for_overlapping_pairs, overlapping};
