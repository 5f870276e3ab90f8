//! Following a point of contact while the two bodies move.
//!
//! On a corner, the point moves with the body. On something round it does not: a rolling ball touches the ground
//! right under its centre, however it has turned. Telling these apart gives the gap at the end of a substep exactly,
//! which is what lets a rolling or spinning body keep its energy.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::geometry::{Pose, Shape};
use crate::objects::rigid::{Displacement, RigidState};

/// A cap that is tilted by less than this (a sine) lies flat, and rests on fixed points of its rim.
const MIN_TILT: f64 = 0.05;
/// A point whose bearing from the axis agrees this well (a cosine) with the normal's is where a circle touches.
const SAME_BEARING: f64 = 0.995;

/// What fits a bore more closely than this share of its radius goes round no faster than if it had that much room.
const MIN_CLEARANCE_SHARE: f64 = 0.05;
/// A normal that has turned by less than this (a cosine) is that of the same contact.
const SAME_SIDE: f64 = 0.9;

/// Where two solids are nearest, and how far apart. The host is side 0, and the visitor is side 1.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Geometry {
    /// The point on each side's surface, beside that side's own body even across a periodic side.
    pub points: [DVec3; 2],
    /// From the host to the visitor.
    pub normal: DVec3,
    /// Along the normal; negative in an overlap.
    pub gap: f64,
}

/// The symmetry of a solid's surface, in world coordinates.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Outline {
    Faceted,
    /// A sphere or a capsule: every point lies `radius` from a point of its core.
    Rounded {
        radius: f64,
        is_sphere: bool,
    },
    /// A cylinder, a cone or a tube.
    Revolved {
        origin: DVec3,
        axis: DVec3,
    },
}

/// The kind of surface at one point of contact.
#[derive(Clone, Copy)]
enum Seat {
    Flat,
    Ball {
        radius: f64,
    },
    /// `radius` is negative in a tube's bore.
    Circle {
        center: DVec3,
        axis: DVec3,
        radius: f64,
    },
}

/// A point of contact after a move.
pub struct Followed {
    pub geometry: Geometry,
    /// The side whose surface decides where the point is, if either is round there.
    pub round_side: Option<usize>,
}

impl Outline {
    pub fn of(shape: &Shape, pose: Pose) -> Self {
        match *shape {
            Shape::Sphere { radius } => Self::Rounded { radius, is_sphere: true },
            Shape::Capsule { radius, .. } => Self::Rounded { radius, is_sphere: false },
            Shape::Cylinder { .. } | Shape::Tube { .. } => {
                Self::Revolved { origin: pose.position, axis: pose.rotation * DVec3::Z }
            }
            Shape::Box { .. } | Shape::Hull(_) | Shape::Mesh(_) => Self::Faceted,
        }
    }

    pub fn carry(&mut self, by: &Displacement) {
        if let Self::Revolved { origin, axis } = self {
            *origin += by.of_point(*origin);
            *axis = by.turn * *axis;
        }
    }

    fn seat(self, point: DVec3, outward: DVec3) -> Seat {
        match self {
            Self::Faceted => Seat::Flat,
            Self::Rounded { radius, .. } => Seat::Ball { radius },
            Self::Revolved { origin, axis } => {
                let radial = (point - origin).reject_from_normalized(axis);
                let leaning = outward.reject_from_normalized(axis);
                let radius = radial.length();
                let tilt = leaning.length();
                let agreement = radial.dot(leaning);
                if tilt > MIN_TILT && agreement.abs() > SAME_BEARING * radius * tilt {
                    Seat::Circle { center: point - radial, axis, radius: radius.copysign(agreement) }
                } else {
                    Seat::Flat
                }
            }
        }
    }
}

impl Seat {
    /// The point fixed in the body from which the point of contact lies along the normal.
    fn core(self, point: DVec3, outward: DVec3) -> DVec3 {
        match self {
            Self::Flat => point,
            Self::Ball { radius } => point - radius * outward,
            Self::Circle { center, .. } => center,
        }
    }

    /// How far the point of contact goes as the body moves and its outward normal changes.
    fn travel(self, point: DVec3, [outward, new_outward]: [DVec3; 2], by: &Displacement) -> DVec3 {
        let about_core = match self {
            Self::Flat => DVec3::ZERO,
            Self::Ball { radius } => radius * (new_outward - outward),
            Self::Circle { axis, radius, .. } => {
                let bearing = outward.reject_from_normalized(axis).normalize();
                radius * (new_outward.reject_from_normalized(by.turn * axis).normalize_or(bearing) - bearing)
            }
        };
        by.of_point(self.core(point, outward)) + about_core
    }
}

impl Geometry {
    /// Follows the point through a move of both bodies. `offset` takes the visitor to its image beside the host.
    /// Between two flat surfaces, the point is taken to be a corner of the `corner_side` on a face of the other.
    #[inline]
    pub fn follow(
        &self,
        outlines: &[Outline; 2],
        corner_side: usize,
        offset: DVec3,
        moves: [&Displacement; 2],
    ) -> Followed {
        if !matches!(outlines, [Outline::Faceted, Outline::Faceted]) {
            return self.follow_curves(outlines, corner_side, offset, moves);
        }
        let travels = [moves[0].of_point(self.points[0]), moves[1].of_point(self.points[1])];
        Followed { geometry: self.after(travels, moves[1 - corner_side].turn * self.normal, offset), round_side: None }
    }

    /// The geometry with each side's point moved, and with a new normal.
    #[inline]
    fn after(&self, [of_host, of_visitor]: [DVec3; 2], normal: DVec3, offset: DVec3) -> Self {
        let between = self.points[1] + offset - self.points[0];
        let gap = self.gap + (of_visitor - of_host).dot(normal) + between.dot(normal - self.normal);
        Self { points: [self.points[0] + of_host, self.points[1] + of_visitor], normal, gap }
    }

    fn follow_curves(
        &self,
        outlines: &[Outline; 2],
        corner_side: usize,
        offset: DVec3,
        moves: [&Displacement; 2],
    ) -> Followed {
        let outwards = [self.normal, -self.normal];
        let seats = [0, 1].map(|side| outlines[side].seat(self.points[side], outwards[side]));
        let (normal, round_side) = match seats {
            [Seat::Flat, Seat::Flat] => (moves[1 - corner_side].turn * self.normal, None),
            [Seat::Circle { radius, .. }, _] if radius < 0.0 => (self.normal_in_bore(0, seats, offset, moves), Some(1)),
            [_, Seat::Circle { radius, .. }] if radius < 0.0 => (self.normal_in_bore(1, seats, offset, moves), Some(0)),
            [Seat::Flat, _] => (moves[0].turn * self.normal, Some(1)),
            [_, Seat::Flat] => (moves[1].turn * self.normal, Some(0)),
            _ if outlines.iter().all(|outline| matches!(outline, Outline::Rounded { is_sphere: true, .. })) => {
                let centers = [0, 1].map(|side| seats[side].core(self.points[side], outwards[side]));
                let between =
                    (centers[1] + offset - centers[0]) + moves[1].of_point(centers[1]) - moves[0].of_point(centers[0]);
                // Balls that a move takes far into each other, or through, are still measured from the side they came.
                let normal = between.normalize_or_zero();
                (if normal.dot(self.normal) > SAME_SIDE { normal } else { self.normal }, Some(corner_side))
            }
            // Convex things are never nearer than they are along a fixed direction, so this errs on the safe side.
            _ => (self.normal, Some(corner_side)),
        };
        let of_host = seats[0].travel(self.points[0], [self.normal, normal], moves[0]);
        let of_visitor = seats[1].travel(self.points[1], [-self.normal, -normal], moves[1]);
        Followed { geometry: self.after([of_host, of_visitor], normal, offset), round_side }
    }

    /// How fast the normal turns, in rad/s, if the point lies in a tube's bore. Otherwise it is 0.
    pub fn orbit_rate(&self, outlines: &[Outline; 2], offset: DVec3, states: [&RigidState; 2]) -> f64 {
        let outwards = [self.normal, -self.normal];
        let seat = |side: usize| outlines[side].seat(self.points[side], outwards[side]);
        let rate_in = |(tube, other, to_tube): (usize, usize, DVec3)| match seat(tube) {
            Seat::Circle { center, axis, radius } if radius < 0.0 => {
                let core = seat(other).core(self.points[other], outwards[other]);
                let from_axis = (core + to_tube - center).reject_from_normalized(axis).length();
                let velocity = states[other].velocity_at(core) - states[tube].velocity_at(center);
                velocity.dot(axis.cross(self.normal).normalize()).abs() / from_axis.max(-MIN_CLEARANCE_SHARE * radius)
            }
            _ => 0.0,
        };
        rate_in((0, 1, offset)).max(rate_in((1, 0, -offset)))
    }

    /// The normal goes round a tube's axis with whatever lies in the bore.
    fn normal_in_bore(&self, tube: usize, seats: [Seat; 2], offset: DVec3, moves: [&Displacement; 2]) -> DVec3 {
        let Seat::Circle { center, axis, .. } = seats[tube] else { return self.normal };
        let (other, outward, to_tube) = if tube == 0 { (1, -self.normal, offset) } else { (0, self.normal, -offset) };
        let core = seats[other].core(self.points[other], outward);
        let from_axis = core + to_tube - center;
        let new_from_axis = from_axis + moves[other].of_point(core) - moves[tube].of_point(center);
        let bearing = from_axis.reject_from_normalized(axis).normalize_or_zero();
        let new_bearing = new_from_axis.reject_from_normalized(moves[tube].turn * axis).normalize_or_zero();
        // A plug that touches all round has its core on the axis, and no bearing.
        let is_beside_wall = bearing.dot(outward.reject_from_normalized(axis).normalize_or_zero()) > SAME_BEARING;
        if !is_beside_wall || bearing.dot(new_bearing) <= 0.0 {
            return self.normal;
        }
        DQuat::from_rotation_arc(moves[tube].turn * bearing, new_bearing) * (moves[tube].turn * self.normal)
    }
}
