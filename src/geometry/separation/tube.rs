//! A tube against another solid.
//!
//! A tube is exactly the union of its staves, one for every angle, each cut off by a plane that touches the bore. The
//! search narrows down the angle: a stave cut a little further in covers a whole sector, and so bounds its distance.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DVec2, DVec3};

use super::convex;
use super::result::{NearestPiece, Separation};
use super::shortcuts::shortcut_or;
use super::solid::{Form, Solid, precision};
use crate::geometry::Queue;
use crate::geometry::frustum::Frustum;

/// The search over angles stops at this multiple of the error in each stave's own distance.
const ANGLE_SEARCH_SLACK: f64 = 100.0;

/// Only a stretch of equally good angles takes this many, and then the answer is known from the first.
const MAX_SPLITS: usize = 64;

#[derive(Clone, Copy)]
struct Sector {
    toward: DVec2,
    half_angle: f64,
    /// Where the other solid comes nearest to it.
    witness: DVec3,
}

/// The separation of two solids that are tubes or convex, if its distance is at most `limit`.
pub fn nearer_than(a: &Solid, b: &Solid, limit: f64) -> Option<Separation> {
    shortcut_or(a, b, limit, || match (a.form, b.form) {
        (Form::Tube { bore, wall }, _) => from_tube(a, bore, wall, b, limit),
        (_, Form::Tube { bore, wall }) => from_tube(b, bore, wall, a, limit).map(Separation::swapped),
        _ => convex::separation(a, b, limit),
    })
}

fn from_tube(tube: &Solid, bore: Frustum, wall: f64, other: &Solid, limit: f64) -> Option<Separation> {
    if tube.offset(other.position)?.distance - other.radius > limit {
        return None;
    }
    let outside = bore.widened(wall);
    let stave = |toward: DVec2, shrink: f64, limit: f64| {
        let bore = Frustum { radius_bottom: shrink * bore.radius_bottom, radius_top: shrink * bore.radius_top, ..bore };
        nearer_than(&Solid { form: Form::Stave { bore, outside, toward }, ..*tube }, other, limit)
    };
    let across = |point: DVec3| tube.to_local(point - tube.position).truncate();
    let first = across(other.position).normalize_or(DVec2::X);
    let mut nearest = NearestPiece::within(limit);
    nearest.offer(stave(first, 1.0, limit));

    let tolerance = ANGLE_SEARCH_SLACK * precision(tube, other);
    let revolved = matches!(other.form, Form::Point | Form::Segment { .. } | Form::Frustum(_) | Form::Tube { .. });
    let off_axis = |side: f64| across(other.position + side * other.radius * other.rotation.z_axis).length();
    // Against a round solid on the same axis, every stave is as near as the first.
    if revolved && off_axis(-1.0).max(off_axis(1.0)) <= tolerance {
        return nearest.found;
    }

    let mut sectors = Queue::with_capacity(16);
    let add = |sectors: &mut Queue<Sector>, toward: DVec2, half_angle: f64, limit: f64| {
        // The chord across a sector lies at cos(half_angle) of the bore's radius.
        if let Some(bound) = stave(toward, libm::cos(half_angle), limit) {
            sectors.push(bound.distance, Sector { toward, half_angle, witness: bound.point_b });
        }
    };
    for quarter in 0..4 {
        add(&mut sectors, turned(first, f64::from(quarter) * FRAC_PI_2), FRAC_PI_4, nearest.limit);
    }
    for _ in 0..MAX_SPLITS {
        let Some((floor, sector)) = sectors.pop().filter(|&(floor, _)| nearest.could_gain(floor, tolerance)) else {
            break;
        };
        // The stave that faces the witness is the best one for that point, which usually ends the search early.
        let facing = across(sector.witness).normalize_or(sector.toward);
        let in_sector = facing.dot(sector.toward) >= libm::cos(sector.half_angle);
        nearest.offer(stave(if in_sector { facing } else { sector.toward }, 1.0, nearest.limit));
        if nearest.could_gain(floor, tolerance) {
            let half_angle = 0.5 * sector.half_angle;
            for side in [-1.0, 1.0] {
                add(&mut sectors, turned(sector.toward, side * half_angle), half_angle, nearest.limit);
            }
        }
    }
    nearest.found
}

fn turned(direction: DVec2, angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle)).rotate(direction)
}
