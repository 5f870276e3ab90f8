//! The stretch of a ray's whole line that lies within a convex solid.

use glam::DVec3;

use super::line::{Crossing, Ray};
use crate::geometry::Bounds;
use crate::geometry::frustum::Frustum;

/// The normals point out of the solid. An end may lie behind the ray's origin, or infinitely far away.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub entry: Crossing,
    pub exit: Crossing,
}

impl Span {
    const WHOLE_LINE: Self = Self {
        entry: Crossing { distance: f64::NEG_INFINITY, normal: DVec3::ZERO },
        exit: Crossing { distance: f64::INFINITY, normal: DVec3::ZERO },
    };

    /// The span between two planes that are square to an axis.
    fn of_slab(ray: Ray, axis: usize, low: f64, high: f64) -> Option<Self> {
        let start = ray.origin[axis];
        let rate = ray.direction[axis];
        if rate == 0.0 {
            return (low..=high).contains(&start).then_some(Self::WHOLE_LINE);
        }
        let at_low = Crossing { distance: (low - start) / rate, normal: -DVec3::AXES[axis] };
        let at_high = Crossing { distance: (high - start) / rate, normal: DVec3::AXES[axis] };
        Some(if rate > 0.0 { Self { entry: at_low, exit: at_high } } else { Self { entry: at_high, exit: at_low } })
    }

    pub fn of_box(ray: Ray, bounds: Bounds) -> Option<Self> {
        let slab = |axis: usize| Self::of_slab(ray, axis, bounds.min[axis], bounds.max[axis]);
        slab(0)?.intersection(slab(1)?)?.intersection(slab(2)?)
    }

    pub fn of_sphere(ray: Ray, center: DVec3, radius: f64) -> Option<Self> {
        let middle = (center - ray.origin).dot(ray.direction);
        let nearest = ray.at(middle) - center;
        let squared = radius * radius - nearest.length_squared();
        let at = |further: f64| Crossing {
            distance: middle + further,
            normal: (nearest + further * ray.direction) / radius,
        };
        (squared >= 0.0).then(|| Self { entry: at(-squared.sqrt()), exit: at(squared.sqrt()) })
    }

    pub fn of_frustum(ray: Ray, frustum: Frustum) -> Option<Self> {
        let half_height = 0.5 * frustum.height;
        Self::of_slab(ray, 2, -half_height, half_height)?.intersection(Self::of_cone(ray, frustum)?)
    }

    /// The span within the endless cone or cylinder that a frustum is cut from. Beyond the tip, it may be the mirrored
    /// cone.
    fn of_cone(ray: Ray, Frustum { radius_bottom, radius_top, height }: Frustum) -> Option<Self> {
        let slope = if radius_top == radius_bottom { 0.0 } else { (radius_top - radius_bottom) / height };
        // Counting from the point that is nearest to the middle keeps the squares small, however far the ray has come.
        let middle = -ray.origin.dot(ray.direction);
        let start = ray.at(middle);
        let radius = radius_bottom.midpoint(radius_top) + slope * start.z;
        let widening = slope * ray.direction.z;
        // The point at t is inside where |xy|² ≤ (radius + widening t)², which is where a t² + 2 b t + c ≤ 0.
        let a = ray.direction.truncate().length_squared() - widening * widening;
        let b = start.truncate().dot(ray.direction.truncate()) - radius * widening;
        let c = start.truncate().length_squared() - radius * radius;
        if a == 0.0 && b == 0.0 {
            return (c <= 0.0).then_some(Self::WHOLE_LINE);
        }
        let discriminant = b * b - a * c;
        if discriminant < 0.0 && a > 0.0 {
            return None;
        }
        // This form of the two roots loses no digits where a is small.
        let q = -(b + discriminant.max(0.0).sqrt().copysign(b));
        let roots = if q == 0.0 { [0.0; 2] } else { [q / a, c / q] };
        let [low, high] = [roots[0].min(roots[1]), roots[0].max(roots[1])].map(|root| {
            let outward = (start + root * ray.direction).truncate().normalize_or_zero();
            Crossing { distance: middle + root, normal: outward.extend(-slope).normalize_or_zero() }
        });
        // A line that is steeper than the cone's side stays within it for ever, on the side where it widens.
        Some(match (a < 0.0, widening > 0.0) {
            (false, _) => Self { entry: low, exit: high },
            (true, true) => Self { entry: high, ..Self::WHOLE_LINE },
            (true, false) => Self { exit: low, ..Self::WHOLE_LINE },
        })
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let entry = if other.entry.distance > self.entry.distance { other.entry } else { self.entry };
        let exit = if other.exit.distance < self.exit.distance { other.exit } else { self.exit };
        (entry.distance <= exit.distance).then_some(Self { entry, exit })
    }

    /// From the earlier entry to the later exit, for the parts of one convex solid.
    pub fn joined(self, other: Self) -> Self {
        let entry = if other.entry.distance < self.entry.distance { other.entry } else { self.entry };
        let exit = if other.exit.distance > self.exit.distance { other.exit } else { self.exit };
        Self { entry, exit }
    }

    /// What is left before and after a span that lies within this one.
    pub fn without(self, hole: Self) -> [Option<Self>; 2] {
        let before = Self { exit: hole.entry.reversed(), ..self };
        let after = Self { entry: hole.exit.reversed(), ..self };
        [before, after].map(|piece| (piece.entry.distance < piece.exit.distance).then_some(piece))
    }

    /// The first of its two ends that is not behind the ray's origin.
    pub fn first_ahead(self) -> Option<Crossing> {
        [self.entry, self.exit].into_iter().find(|end| end.distance >= 0.0)
    }
}
