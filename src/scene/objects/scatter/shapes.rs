//! Shapes of random proportions.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Bounds, Mesh, Shape};
use crate::random::Random;
use crate::scene::values::Dimensions;

const ROCK_POINTS: usize = 16;

/// A kind of shape whose proportions are drawn at random.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DrawnKind {
    /// Of any diameter.
    Sphere,
    /// With three lengths of its own.
    Box,
    /// Longer than it is wide.
    Capsule,
    /// Tapered, with two diameters of its own.
    Cylinder,
    /// With its tip up.
    Cone,
    /// The convex hull of random points.
    Rock,
    /// The sphere of a 2D scene.
    Circle,
    /// The box of a 2D scene.
    Rect,
}

pub enum Shapes {
    One(Shape),
    /// Of these kinds, with lengths in this range.
    Drawn(Vec<DrawnKind>, [f64; 2]),
}

impl Shapes {
    pub fn widest(&self) -> f64 {
        match self {
            Self::One(shape) => 2.0 * shape.bounding_radius(),
            Self::Drawn(_, [_, longest]) => 2.0 * longest,
        }
    }

    pub fn draw(&self, random: &mut Random, dimensions: Dimensions) -> Shape {
        let (kinds, &[shortest, longest]) = match self {
            Self::One(shape) => return shape.clone(),
            Self::Drawn(kinds, size) => (kinds, size),
        };
        let mut size = DVec3::from([0; 3].map(|_| random.between(shortest, longest)));
        if dimensions == Dimensions::Two {
            size.z = size.x.min(size.y);
        }
        match kinds[random.index(kinds.len())] {
            DrawnKind::Sphere | DrawnKind::Circle => Shape::Sphere { radius: 0.5 * size.x },
            DrawnKind::Box | DrawnKind::Rect => Shape::Box { size },
            DrawnKind::Capsule => {
                let width = size.min_element().min(0.7 * size.max_element());
                Shape::Capsule { radius: 0.5 * width, height: size.max_element() - width }
            }
            DrawnKind::Cylinder => {
                Shape::Cylinder { radius_bottom: 0.5 * size.x, radius_top: 0.5 * size.y, height: size.z }
            }
            DrawnKind::Cone => Shape::Cylinder { radius_bottom: 0.5 * size.x, radius_top: 0.0, height: size.z },
            DrawnKind::Rock => rock(random, size, dimensions),
        }
    }
}

/// Random points of an ellipsoid, wrapped. In 2D it is a prism.
fn rock(random: &mut Random, size: DVec3, dimensions: Dimensions) -> Shape {
    let mut points = Vec::new();
    for _ in 0..ROCK_POINTS / 2 {
        let rim = direction(random).truncate().normalize_or_zero();
        points.extend(match dimensions {
            Dimensions::Two => [rim.extend(-1.0), rim.extend(1.0)],
            Dimensions::Three => [direction(random), direction(random)],
        });
    }
    // Stretched to the lengths that were drawn, since a few points do not reach them.
    let bounds = Bounds::of_points(points.iter().copied());
    points.iter_mut().for_each(|point| *point = (*point - bounds.center()) * size / bounds.size());
    Mesh::hull(&points).map_or(Shape::Box { size }, |hull| Shape::Hull(Arc::new(hull)))
}

/// Uniform on the unit sphere.
pub fn direction(random: &mut Random) -> DVec3 {
    let (z, (sine, cosine)) = (random.between(-1.0, 1.0), libm::sincos(random.between(0.0, TAU)));
    DVec3::new(cosine, sine, 0.0) * (1.0 - z * z).sqrt() + z * DVec3::Z
}
