//! What is to be arranged, and how that can fail.

use super::ball::Ball;
use super::room::Room;
use super::wrap::Wrap;
use crate::geometry::Bounds;
use crate::scene::padded;

/// The fills of a scene, with their radii drawn.
pub struct Request<'a> {
    /// One for each fill.
    pub rooms: Vec<&'a Room>,
    /// For each fill, the radii of its particles.
    pub radii: &'a [Vec<f64>],
    pub obstacles: &'a [Ball],
    /// A box that holds every room.
    pub bounds: Bounds,
    pub wrap: Wrap,
}

/// Each names the index of the fill that is to blame.
pub enum Failure {
    /// One of its balls has no place in the room at all.
    NoPlace(usize),
    /// Its balls cannot be pushed apart.
    Jammed(usize),
}

impl Request<'_> {
    /// The balls of one fill, with no places yet.
    pub fn balls_of(&self, fill: usize) -> impl Iterator<Item = Ball> {
        self.radii[fill].iter().enumerate().map(move |(number, &radius)| Ball::new(fill, number, padded(radius)))
    }
}
