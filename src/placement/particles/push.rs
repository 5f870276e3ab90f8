//! How a ball is pushed off another, off a solid, and back into its room.

use glam::DVec3;

use super::ball::Ball;
use super::room::Room;
use super::wrap::Wrap;
use crate::scene::Dimensions;

/// Each push overshoots by this factor, which spreads the balls far faster than exact pushes do.
pub const OVERSHOOT: f64 = 1.9;

/// Pushes aim this share of a radius beyond touching, so that the last overlaps end rather than just shrink.
pub const SLACK: f64 = 0.002;

/// A sphere watches whatever is within this share of its radius.
pub const WATCHED_GAP: f64 = 0.4;

/// A sphere watches the solids and sides that are within this many radii of its centre.
pub const WATCHED_RADII: f64 = 2.0 + WATCHED_GAP;

/// The centre of `ball` must lie at least `level` along `normal`.
pub struct Plane {
    pub ball: usize,
    pub normal: DVec3,
    pub level: f64,
}

/// Moves two balls apart if they overlap, and adds the overlap, as a share of the radii, to the `strain` of its room.
/// The gap that it leaves is at most `max_gap` times the radius of `a`, which is never much larger than that of `b`.
#[inline(always)]
pub fn push_pair(a: &mut Ball, b: &mut Ball, max_gap: f64, wrap: &Wrap, strain: &mut [f64]) {
    let offset = wrap.offset(a.position, b.position);
    let reach = a.radius + b.radius;
    let squared = offset.length_squared();
    if squared >= reach * reach {
        return;
    }
    let distance = squared.sqrt();
    let overlap = reach - distance + SLACK * a.radius;
    let direction = if distance > 0.0 { offset / distance } else { DVec3::X };
    // The smaller ball gives way.
    let give = |ball: &Ball, other: &Ball| if ball.room().is_some() { other.radius * other.radius } else { 0.0 };
    let give_a = give(a, b);
    let give_b = give(b, a);
    let parting = (OVERSHOOT * overlap).min(overlap + max_gap * a.radius);
    let push = direction * (parting / (give_a + give_b));
    strain[a.room().max(b.room()).unwrap_or_default()] += overlap / reach;
    a.position -= give_a * push;
    b.position += give_b * push;
}

pub fn confine(ball: &mut Ball, rooms: &[&Room]) {
    if let Some(room) = ball.room() {
        ball.position = rooms[room].confine(ball.position, ball.radius);
    }
}

pub fn find_planes(balls: &[Ball], rooms: &[&Room]) -> Vec<Plane> {
    let mut planes = Vec::new();
    for (index, ball) in balls.iter().enumerate() {
        let Some(room) = ball.room().map(|room| rooms[room]).filter(|room| !room.solids.is_empty()) else { continue };
        for mut face in room.solids.faces(ball.position, WATCHED_RADII * ball.radius) {
            if room.dimensions == Dimensions::Two {
                face.normal = face.normal.with_z(0.0).normalize_or(DVec3::Y);
            }
            let level = ball.position.dot(face.normal) + (ball.radius - face.distance);
            planes.push(Plane { ball: index, normal: face.normal, level });
        }
    }
    planes
}

pub fn push_off_planes(balls: &mut [Ball], planes: &[Plane], strain: &mut [f64]) {
    for plane in planes {
        let ball = &mut balls[plane.ball];
        let overlap = plane.level - ball.position.dot(plane.normal);
        if overlap > 0.0 {
            strain[ball.room().unwrap_or_default()] += overlap / ball.radius + SLACK;
            ball.position += plane.normal * (overlap + SLACK * ball.radius);
        }
    }
}
