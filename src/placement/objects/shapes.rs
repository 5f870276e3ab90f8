//! Shapes of random proportions.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;

use crate::geometry::{Bounds, Mesh, Shape};
use crate::random::Random;
use crate::scene::{Dimensions, DrawnKind, ScatterShapes};

/// A rock is the convex hull of this many points.
const ROCK_POINTS: usize = 16;

/// A capsule is at most this wide for its length.
const MAX_CAPSULE_WIDTH: f64 = 0.7;

/// No shape that is drawn is wider than this.
pub fn widest(shapes: &ScatterShapes) -> f64 {
    match shapes {
        ScatterShapes::One(shape) => 2.0 * shape.bounding_radius(),
        ScatterShapes::Drawn { lengths: [_, longest], .. } => 2.0 * longest,
    }
}

pub fn draw(shapes: &ScatterShapes, random: &mut Random, dimensions: Dimensions) -> Shape {
    let (kinds, &[shortest, longest]) = match shapes {
        ScatterShapes::One(shape) => return shape.clone(),
        ScatterShapes::Drawn { kinds, lengths } => (kinds, lengths),
    };
    let mut size = DVec3::from([0; 3].map(|_| random.between(shortest, longest)));
    if dimensions == Dimensions::Two {
        size.z = size.x.min(size.y);
    }
    match kinds[random.index(kinds.len())] {
        DrawnKind::Sphere | DrawnKind::Circle => Shape::Sphere { radius: 0.5 * size.x },
        DrawnKind::Box | DrawnKind::Rect => Shape::Box { size },
        DrawnKind::Capsule => {
            let width = size.min_element().min(MAX_CAPSULE_WIDTH * size.max_element());
            Shape::Capsule { radius: 0.5 * width, height: size.max_element() - width }
        }
        DrawnKind::Cylinder => {
            Shape::Cylinder { radius_bottom: 0.5 * size.x, radius_top: 0.5 * size.y, height: size.z }
        }
        DrawnKind::Cone => Shape::Cylinder { radius_bottom: 0.5 * size.x, radius_top: 0.0, height: size.z },
        DrawnKind::Rock => rock(random, size, dimensions),
    }
}

/// The convex hull of random points on an ellipsoid. In 2D it is a prism.
fn rock(random: &mut Random, size: DVec3, dimensions: Dimensions) -> Shape {
    let mut points = Vec::new();
    for _ in 0..ROCK_POINTS / 2 {
        let rim = direction(random).truncate().normalize_or_zero();
        points.extend(match dimensions {
            Dimensions::Two => [rim.extend(-1.0), rim.extend(1.0)],
            Dimensions::Three => [direction(random), direction(random)],
        });
    }
    // So few points do not reach the lengths that were drawn, so they are stretched to them.
    let bounds = Bounds::of_points(points.iter().copied());
    points.iter_mut().for_each(|point| *point = (*point - bounds.center()) * size / bounds.size());
    Mesh::hull(&points).map_or(Shape::Box { size }, |hull| Shape::Hull(Arc::new(hull)))
}

/// A random direction, which is uniform on the unit sphere.
pub fn direction(random: &mut Random) -> DVec3 {
    // Slices of a sphere that are equally thick have equal areas, so the height is uniform.
    let z = random.between(-1.0, 1.0);
    let (sine, cosine) = libm::sincos(random.between(0.0, TAU));
    DVec3::new(cosine, sine, 0.0) * (1.0 - z * z).sqrt() + z * DVec3::Z
}
