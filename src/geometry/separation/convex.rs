//! Two convex solids.

use super::difference::Difference;
use super::result::Separation;
use super::solid::Solid;
use super::{epa, gjk};

/// None as soon as the distance is known to exceed `limit`.
pub fn separation(a: &Solid, b: &Solid, limit: f64) -> Option<Separation> {
    debug_assert!(a.is_convex() && b.is_convex());
    // The searches see the forms without their margins.
    let margins = a.margin + b.margin;
    let mut difference = Difference::new(a, b);
    let simplex = gjk::approach(&mut difference, limit + margins)?;
    let (distance, witness) = if simplex.distance > difference.tolerance {
        difference.snap_normal();
        (simplex.distance, simplex.nearest)
    } else {
        let inside = epa::expand(&mut difference, simplex.vertices(), limit + margins)?;
        difference.snap_normal();
        let way_out = -difference.gap * difference.normal;
        (difference.gap, inside.map_or(simplex.nearest, |inside| inside.nearest(way_out)))
    };
    // The witnesses go onto the two planes that bound the gap, opposite each other.
    let normal = difference.normal;
    let middle = witness.on_a - 0.5 * witness.point;
    let on_a = middle + (a.support(normal) - middle).dot(normal) * normal;
    let point_a = a.position + on_a + a.margin * normal;
    Some(Separation::new(distance - margins, normal, a.flatten(point_a)))
}
