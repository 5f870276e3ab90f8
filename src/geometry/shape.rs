//! The solids that objects are made of.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::{Bounds, Mesh, Pose};

/// A solid in its own frame, centred on the origin, with axis z.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Sphere {
        radius: f64,
    },
    Box {
        size: DVec3,
    },
    /// `height` lies between the two cap centres.
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius_bottom: f64,
        radius_top: f64,
        height: f64,
    },
    /// A hollow tapered cylinder, open at both ends. The radii are inner ones, and the wall reaches `wall` further out.
    Tube {
        radius_bottom: f64,
        radius_top: f64,
        height: f64,
        wall: f64,
    },
    /// A closed convex mesh.
    Hull(Arc<Mesh>),
    Mesh(Arc<Mesh>),
}

/// The mass of a shape at a density of 1, and how it is spread.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MassProperties {
    pub volume: f64,
    pub center: DVec3,
    /// About `center`, in the shape's axes.
    pub inertia: DMat3,
}

impl Shape {
    /// The tightest axis-aligned box around the shape at `pose`.
    pub fn bounds(&self, pose: Pose) -> Bounds {
        unimplemented!()
    }

    /// The radius of the smallest sphere about the origin that holds the shape.
    pub fn bounding_radius(&self) -> f64 {
        unimplemented!()
    }

    /// The point of the shape's convex hull that lies furthest along a local direction.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        unimplemented!()
    }

    /// From a local point to the surface; negative inside.
    pub fn signed_distance(&self, point: DVec3) -> f64 {
        unimplemented!()
    }

    pub fn mass_properties(&self) -> MassProperties {
        unimplemented!()
    }
}
