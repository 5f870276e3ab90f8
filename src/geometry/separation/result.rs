//! What a search for the distance finds.

use glam::DVec3;

/// How two things lie to each other. Always `point_b = point_a + distance * normal`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Separation {
    /// The gap; or, if negative, the shortest move that parts a convex pair, or the deepest pair of convex pieces.
    /// Exactly 0 for things that touch to within rounding.
    pub distance: f64,
    /// From a to b: the way that b must go to get clear.
    pub normal: DVec3,
    pub point_a: DVec3,
    pub point_b: DVec3,
}

impl Separation {
    pub fn new(distance: f64, normal: DVec3, point_a: DVec3) -> Self {
        Self { distance, normal, point_a, point_b: point_a + distance * normal }
    }

    /// With a and b exchanged.
    pub fn swapped(self) -> Self {
        Self { normal: -self.normal, point_a: self.point_b, point_b: self.point_a, ..self }
    }

    /// With a distance that is within `tolerance` of 0 made 0. None if it is then beyond `within`.
    pub fn settled(self, tolerance: f64, within: f64) -> Option<Self> {
        let settled = if self.distance.abs() <= tolerance { Self::new(0.0, self.normal, self.point_a) } else { self };
        (settled.distance <= within + tolerance).then_some(settled)
    }
}

/// The nearest of the pieces tried so far.
pub struct NearestPiece {
    pub found: Option<Separation>,
    /// The distance that a further piece has to beat.
    pub limit: f64,
}

impl NearestPiece {
    pub fn within(limit: f64) -> Self {
        Self { found: None, limit }
    }

    pub fn offer(&mut self, separation: Option<Separation>) {
        if let Some(separation) = separation
            && self.could_gain(separation.distance, 0.0)
        {
            self.found = Some(separation);
            self.limit = separation.distance;
        }
    }

    /// Whether pieces that are no nearer than `floor` could improve the answer by more than `tolerance`.
    pub fn could_gain(&self, floor: f64, tolerance: f64) -> bool {
        if self.found.is_some() { floor < self.limit - tolerance } else { floor <= self.limit }
    }
}
