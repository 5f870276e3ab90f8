//! A tube as convex pieces.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::piece::Piece;
use crate::geometry::{Pose, Shape};

const STAVES: usize = 64;

/// A tube in its place.
#[derive(Debug, Clone)]
pub struct Tube {
    pose: Pose,
    /// The radius and z of the inner rims, bottom first.
    bore: [DVec2; 2],
    wall: f64,
    /// The tube with its bore filled.
    filled: Shape,
}

/// One strip of the wall. Its inner face touches the bore along its middle.
pub struct Stave {
    pub piece: Piece<'static>,
    /// The way round the tube. No normal of the true surface has a part along it.
    pub around: DVec3,
}

impl Tube {
    pub fn of(shape: &Shape, pose: Pose) -> Option<Self> {
        let &Shape::Tube { radius_bottom, radius_top, height, wall } = shape else { return None };
        Some(Self {
            pose,
            bore: [DVec2::new(radius_bottom, -0.5 * height), DVec2::new(radius_top, 0.5 * height)],
            wall,
            filled: Shape::Cylinder { radius_bottom: radius_bottom + wall, radius_top: radius_top + wall, height },
        })
    }

    pub fn filled(&self) -> Piece<'_> {
        Piece::Whole(&self.filled, self.pose)
    }

    /// Whether a contact of the filled tube is on the outer wall, and so one of the tube itself.
    pub fn is_outside(&self, normal: DVec3, gap: f64) -> bool {
        gap > -0.5 * self.wall && (self.pose.rotation * DVec3::Z).dot(normal).abs() < 0.99
    }

    pub fn distance_from_axis(&self, point: DVec3) -> f64 {
        self.pose.to_local(point).truncate().length()
    }

    /// The staves within `margin` of a piece. One is centred on it, so that whatever rolls in the bore meets the
    /// true surface, with no seam to cross.
    pub fn staves_near(&self, piece: &Piece, margin: f64, only_centred: bool) -> Vec<Stave> {
        let offset = self.pose.to_local(piece.center()).truncate();
        let mut outward =
            if offset.length() > 1e-3 * self.bore[0].x.max(self.bore[1].x) { offset.normalize() } else { DVec2::X };
        let (half_turn, turn) = (DVec2::from_angle(0.5 * TAU / STAVES as f64), DVec2::from_angle(TAU / STAVES as f64));
        let spread = half_turn.y / half_turn.x;
        let slant = (self.bore[1] - self.bore[0]).normalize();
        let half_width = spread * (self.bore[0].x.max(self.bore[1].x) + self.wall);
        let mut staves = Vec::new();
        for _ in 0..if only_centred { 1 } else { STAVES } {
            let out = outward.extend(0.0);
            let around = outward.perp().extend(0.0);
            let at =
                |rim: DVec2, side: f64| self.pose.to_world(rim.x * (out + side * spread * around) + rim.y * DVec3::Z);
            let into_wall = self.pose.rotation * (slant.y * out - slant.x * DVec3::Z);
            let sideways = self.pose.rotation * around;
            let reach = |direction: DVec3| (piece.support(direction) - at(self.bore[0], 0.0)).dot(direction) + margin;
            if reach(into_wall) >= 0.0 && reach(sideways) >= -half_width && reach(-sideways) >= -half_width {
                let wall = DVec2::new(self.wall, 0.0);
                let section = [self.bore[1], self.bore[1] + wall, self.bore[0] + wall, self.bore[0]];
                let corners =
                    std::array::from_fn(|corner| at(section[corner % 4], if corner < 4 { -1.0 } else { 1.0 }));
                staves.push(Stave { piece: Piece::Stave(corners), around: sideways });
            }
            outward = turn.rotate(outward);
        }
        staves
    }
}
