//! Pushing overlapping spheres apart until none touches another.

use glam::DVec3;
use rayon::prelude::*;

use super::ball::Ball;
use super::grid::Grid;
use super::room::Room;
use super::wrap::Wrap;
use crate::geometry::Bounds;
use crate::scene::values::Dimensions;

/// Each push overshoots by this factor, which spreads a crowd far faster than exact pushes do.
const OVERSHOOT: f64 = 1.9;

/// Pushes aim this share of a radius beyond touching, so that the last overlaps end rather than just shrink.
const SLACK: f64 = 0.002;

/// A sphere watches whatever is within this share of its radius.
const SKIN: f64 = 0.4;

/// Sweeps over the pairs between two searches for them.
const SWEEPS: usize = 24;

/// It gives up after this many searches without progress.
const PATIENCE: usize = 6;

/// The centre of `ball` must lie at least `level` along `normal`.
struct Plane {
    ball: usize,
    normal: DVec3,
    level: f64,
}

/// Moves and reorders `balls` until nothing overlaps, or returns the index of the room that is the most jammed.
pub fn push_apart(balls: &mut [Ball], rooms: &[&Room], bounds: Bounds) -> Result<(), usize> {
    let wrap = rooms[0].wrap;
    let (mut best, mut stalled) = (f64::INFINITY, 0);
    loop {
        confine(balls, rooms);
        balls.iter_mut().for_each(|ball| ball.position = wrap.inside(ball.position));
        let pairs = find_pairs(balls, bounds, wrap);
        let planes = find_planes(balls, rooms);
        let mut strain = vec![0.0; rooms.len()];
        for sweep in 0..SWEEPS {
            strain.fill(0.0);
            push_pairs(balls, &pairs, wrap, &mut strain);
            push_off_planes(balls, &planes, &mut strain);
            let total: f64 = strain.iter().sum();
            match (sweep, total > 0.0) {
                // Only the first sweep is sure to have seen every pair.
                (0, false) => return Ok(()),
                (0, true) if total < 0.9 * best => (best, stalled) = (total, 0),
                (0, true) => stalled += 1,
                (_, false) => break,
                (_, true) => {}
            }
            confine(balls, rooms);
        }
        // Small crowds are cheap, and often find a way out by chance.
        if stalled > PATIENCE + 50_000 / balls.len().max(250) {
            let worst = strain.iter().copied().fold(0.0, f64::max);
            return Err(strain.iter().rposition(|&strain| strain > 0.25 * worst).unwrap_or(rooms.len() - 1));
        }
    }
}

fn confine(balls: &mut [Ball], rooms: &[&Room]) {
    for ball in balls {
        if let Some(room) = ball.room() {
            ball.position = rooms[room].confine(ball.position, ball.radius);
        }
    }
}

/// Sorts the balls by place, and lists the pairs that touch or nearly do.
fn find_pairs(balls: &mut [Ball], bounds: Bounds, wrap: Wrap) -> Vec<Vec<[u32; 2]>> {
    const BATCH: usize = 4096;
    let mut grid = Grid::new(balls.iter().map(|ball| ball.radius), bounds, wrap);
    balls.par_sort_by_cached_key(|ball| grid.order(ball.position, ball.radius));
    balls.iter().enumerate().for_each(|(index, ball)| grid.insert(index, ball.position, ball.radius));
    let balls = &*balls;
    let search = |(batch, chunk): (usize, &[Ball])| {
        let mut pairs = Vec::new();
        for (index, ball) in (batch * BATCH..).zip(chunk) {
            let gap = SKIN * ball.radius;
            // Larger balls come first, so the smaller of a pair finds it.
            grid.for_near(ball.position, ball.radius + gap, grid.level_of(ball.radius), |other| {
                if other < index && ball.is_within(gap, &balls[other], &wrap) {
                    pairs.extend(ball.room().or(balls[other].room()).map(|_| [index as u32, other as u32]));
                }
            });
        }
        pairs
    };
    balls.par_chunks(BATCH).enumerate().map(search).collect()
}

fn find_planes(balls: &[Ball], rooms: &[&Room]) -> Vec<Plane> {
    let mut planes = Vec::new();
    for (index, ball) in balls.iter().enumerate() {
        let Some(room) = ball.room().map(|room| rooms[room]) else { continue };
        for mut face in room.solids.faces(ball.position, (2.0 + SKIN) * ball.radius) {
            if room.dimensions == Dimensions::Two {
                face.normal = face.normal.with_z(0.0).normalize_or(DVec3::Y);
            }
            let level = ball.position.dot(face.normal) + (ball.radius - face.distance);
            planes.push(Plane { ball: index, normal: face.normal, level });
        }
    }
    planes
}

/// Adds each overlap, as a share of the radii, to the `strain` of its room.
fn push_pairs(balls: &mut [Ball], pairs: &[Vec<[u32; 2]>], wrap: Wrap, strain: &mut [f64]) {
    for &[i, j] in pairs.iter().flatten() {
        let (a, b) = (&balls[i as usize], &balls[j as usize]);
        let (offset, reach) = (wrap.offset(a.position, b.position), a.radius + b.radius);
        let squared = offset.length_squared();
        if squared >= reach * reach {
            continue;
        }
        let distance = squared.sqrt();
        let overlap = reach - distance + SLACK * a.radius;
        let direction = if distance > 0.0 { offset / distance } else { DVec3::X };
        // The smaller ball gives way.
        let give = |ball: &Ball, other: &Ball| if ball.room().is_some() { other.radius * other.radius } else { 0.0 };
        let (give_a, give_b) = (give(a, b), give(b, a));
        let push = direction * ((OVERSHOOT * overlap).min(overlap + SKIN * a.radius) / (give_a + give_b));
        strain[a.room().max(b.room()).unwrap_or_default()] += overlap / reach;
        balls[i as usize].position -= give_a * push;
        balls[j as usize].position += give_b * push;
    }
}

fn push_off_planes(balls: &mut [Ball], planes: &[Plane], strain: &mut [f64]) {
    for plane in planes {
        let ball = &mut balls[plane.ball];
        let overlap = plane.level - ball.position.dot(plane.normal);
        if overlap > 0.0 {
            strain[ball.room().unwrap_or_default()] += overlap / ball.radius + SLACK;
            ball.position += plane.normal * (overlap + SLACK * ball.radius);
        }
    }
}
